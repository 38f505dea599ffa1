//! Turns MyBatis's `${a}`, which is text of the statement, into `#{a}`, which is a parameter.

use syntax::ir::Span;
use syntax::text::pattern::patterns;
use taint::StepKind;
use taint::models::Strings;

use crate::fixes::position::{GAP, Position, Role, is_number, is_plain_in_quotes};
use crate::fixes::{Edit, Origins, is_in_sql_fragment, types_text};

patterns! {
    unicode:
    PROPERTY = r"^\$\{\s*([\w.]+)\s*\}$";
    /// Tags, and the quotes of a Java string.
    WRAPPING = r#"</?[a-zA-Z][^<>]*>|<!\[CDATA\[|\]\]>|@\w+\(|"\s*[+)]|""#;
    VALUE = r"[#$]\{[^{}]*\}|'[^']*'";
}

pub fn bind(origins: Origins<'_>) -> Option<Vec<Edit>> {
    let flows = origins.flows;
    let hole = flows.first()?.sink;
    let (source, module) = (&hole.file.source, &hole.file.module);
    // Request data that came inside another piece of SQL is no single value.
    let mut steps = flows.iter().flat_map(|flow| flow.steps.iter()).filter(|it| it.place != hole);
    let is_fragment = steps.any(|it| {
        matches!(it.kind, StepKind::Embedded(_)) && is_in_sql_fragment(it.place.file, it.place.span)
    });
    let statement = module.functions[module.function_at(hole.span)].span;
    // A statement of this type takes no parameters.
    if is_fragment || source.code(statement).contains("\"STATEMENT\"") {
        return None;
    }

    let property = PROPERTY.captures(source.code(hole.span))?.get(1)?.as_str();
    let mut value = format!("#{{{property}}}");
    let before = source.code(Span::new(statement.start, hole.span.start));
    let after = source.code(Span::new(hole.span.end, statement.end));
    let opening = ["'%", "'"].into_iter().find(|it| before.ends_with(it)).unwrap_or_default();
    let closing = ["%'", "'"].into_iter().find(|it| after.starts_with(it)).unwrap_or_default();
    let (before, after) = (before.strip_suffix(opening)?, after.strip_prefix(closing)?);
    let (before, after) = (outline(before), outline(after));
    let position = Position::of(&before, &after, &[before.as_str(), &after].concat())?;
    let is_typed = types_text(origins.project, hole.file, Strings::TypedOnPostgres);
    let origin = origins.of_passed();
    let is_same = match opening {
        "" => !is_typed && position.takes_number(&[property]) && origin.adds_only(is_number),
        _ => {
            position.takes_text(origins.project, is_typed)
                && origin.is_unescaped(is_plain_in_quotes)
        }
    };
    // A null was written as nothing, and `LIKE '%%'` finds every row.
    let is_never_null =
        source.code(statement).replace(' ', "").contains(&format!("{property}!=null"));
    let is_unmatched = position.role == Role::Equal
        && !before.trim_end().ends_with("!=")
        && !before.trim_end().ends_with('>');
    if !is_same || !(is_never_null || is_unmatched) || opening.is_empty() != closing.is_empty() {
        return None;
    }
    // With two arguments, the usual databases all know this function.
    if opening.contains('%') {
        value = format!("CONCAT('%', {value})");
    }
    if closing.contains('%') {
        value = format!("CONCAT({value}, '%')");
    }
    let (start, end) =
        (hole.span.start - opening.len() as u32, hole.span.end + closing.len() as u32);
    Some(vec![Edit::replace(Span::new(start, end), value)])
}

fn outline(code: &str) -> String {
    let text = WRAPPING.replace_all(code, " ").replace("&lt;", "<").replace("&gt;", ">");
    VALUE.replace_all(&text, GAP.to_string()).into_owned()
}
