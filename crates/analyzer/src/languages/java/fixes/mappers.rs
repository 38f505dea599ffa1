//! Turns MyBatis's `${a}`, which is text of the statement, into `#{a}`, which is a parameter.

use crate::fixes::{Edit, is_in_sql_fragment};
use crate::ir::Span;
use crate::pattern::patterns;
use crate::taint::{Flow, StepKind};

patterns! {
    unicode:
    PROPERTY = r"^\$\{\s*([\w.]+)\s*\}$";
    /// A comparison, as XML or a Java string spells it. A lone `>` after a word or a quote ends a tag.
    BEFORE_COMPARED = r"(?i)(=|&[lg]t;|\s<|\s<?>|\blike)\s*$";
    BEFORE_LISTED = r"[(,]\s*$";
    AFTER_VALUE = r#"^[\s,)<"]"#;
}

pub fn bind(flows: &[&Flow<'_>]) -> Option<Vec<Edit>> {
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

    let mut value = format!("#{{{}}}", &PROPERTY.captures(source.code(hole.span))?[1]);
    let before = source.code(Span::new(statement.start, hole.span.start));
    let after = source.code(Span::new(hole.span.end, statement.end));
    let opening = ["'%", "'"].into_iter().find(|it| before.ends_with(it)).unwrap_or_default();
    let closing = ["%'", "'"].into_iter().find(|it| after.starts_with(it)).unwrap_or_default();
    let (before, after) = (before.strip_suffix(opening)?, after.strip_prefix(closing)?);
    let is_value =
        BEFORE_COMPARED.is_match(before) || (!opening.is_empty() && BEFORE_LISTED.is_match(before));
    if !is_value || opening.is_empty() != closing.is_empty() || !AFTER_VALUE.is_match(after) {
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
