//! Escapes a value that stands between quotes in a page's script.

use semantic::project::Project;
use syntax::Language;
use syntax::text::pattern::patterns;
use taint::{Flow, StepKind};

use super::imports::{Wanted, uses_library};
use super::layout::quoted_like;
use super::markup::VALUE;
use super::strings::{text_around, whole_string};
use super::{Edit, Fix, Origins};

patterns! {
    unicode:
    /// A script so far, in which every string is closed but one that starts a variable's or a key's value.
    OPEN_STRING = r#"(?isx) <script> ( [^"'`/<\\] | "[^"\\<\n]*" | '[^'\\<\n]*' )* [=:]\s*["'] $"#;
    /// What could make markup, code or an address of the string again.
    REREADS = r"(?i)html|write|eval|function\s*\(\s*['\x22\w]|location|href|src|open|append|timeout|interval|\$\(";
}

pub fn escape_in_string(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let mend = |flow: &&Flow<'_>| {
        let mut holes = flow.steps.iter().filter(|it| matches!(it.kind, StepKind::Embedded(_)));
        let hole = holes.next().filter(|_| holes.next().is_none())?.place;
        let (file, span) = (hole.file, hole.span);
        let (before, after) = text_around(whole_string(file, span)?, span, VALUE)?;
        let script = &before[OPEN_STRING.find(&before)?.start()..];
        let (rest, _) = after
            .split_once("</script>")
            .filter(|_| after.starts_with(&script[script.len() - 1..]))?;
        let value = file.module.ancestors(span).into_iter().find(|it| it.span == span)?;
        let is_raw = Origins { project, flows }
            .of(file, value)
            .adds_only(|it| !it.contains(['\\', '"', '\'']));
        let (mut edits, start, end) = match file.language {
            _ if !is_raw
                || taint::models::of(file.language).template.first(&flow.callee).is_some() =>
            {
                return None;
            }
            Language::Python if uses_library(file, "django") => (
                Wanted::member("django.utils.html", "escapejs").import(file, span)?,
                "escapejs(",
                ")".to_owned(),
            ),
            Language::Python if uses_library(file, "flask") => {
                let import =
                    Wanted::member("jinja2.utils", "htmlsafe_json_dumps").import(file, span)?;
                (import, "str(htmlsafe_json_dumps(str(", ")))[1:-1]".to_owned())
            }
            Language::JavaScript => {
                let [tag, quote] = [r#""\\u003c""#, r#""\\u0027""#].map(|it| quoted_like(file, it));
                (
                    Vec::new(),
                    "JSON.stringify(String(",
                    format!(")).replace(/</g, {tag}).replace(/'/g, {quote}).slice(1, -1)"),
                )
            }
            _ => return None,
        };
        edits.extend(Edit::wrap(span, start, &end));
        let is_data = !REREADS.is_match(script) && !REREADS.is_match(rest);
        Some(
            Fix::to(file, edits)
                .unless(is_data, "the script makes no markup, code or address of this string"),
        )
    };
    Fix::all(flows.iter().map(mend))
}
