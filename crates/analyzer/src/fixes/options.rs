//! Edits to the call at a sink, and to what it needs.

use syntax::file::{File, Place};
use syntax::ir::{Constant, NodeKind, Span, TOP_LEVEL};

use super::Edit;

/// How often code reads the name. What binds it does not count.
pub fn uses_of(file: &File, name: &str) -> usize {
    let (mut mentions, mut bindings) = (0, 0);
    file.module.walk_function(TOP_LEVEL, &mut |node| match &node.kind {
        NodeKind::Name(other) => mentions += usize::from(other == name),
        NodeKind::Assign(assign) => {
            bindings += assign.target.bound_names().into_iter().filter(|it| *it == name).count();
        }
        _ => {}
    });
    mentions.saturating_sub(bindings)
}

/// Writes `off` for an option that is true in the call, or else in just one place of its file.
pub fn switch_off(call: Place<'_>, names: &[&str], off: &str) -> Option<Vec<Edit>> {
    let mut found = Vec::new();
    call.file.module.walk_function(TOP_LEVEL, &mut |node| {
        let options: Vec<_> = match &node.kind {
            NodeKind::Call(it) => {
                it.arguments.iter().map(|it| (it.keyword.as_ref(), &it.value)).collect()
            }
            NodeKind::Record(entries) => {
                entries.iter().map(|(key, it)| (key.as_text(), it)).collect()
            }
            _ => return,
        };
        for (name, value) in options {
            if name.is_some_and(|it| names.contains(&it.as_str()))
                && matches!(value.kind, NodeKind::Constant(Constant::Bool(true)))
            {
                found.push(value.span);
            }
        }
    });
    let inside = found.iter().find(|it| call.span.contains(**it));
    let span = inside.or(found.first().filter(|_| found.len() == 1))?;
    Some(vec![Edit::replace(*span, off)])
}

/// Adds an argument to the call that `place` is, on a line of its own if the last one has.
pub fn append_argument(place: Place<'_>, code: &str) -> Option<Edit> {
    let (source, end) = (&place.file.source, place.span.end.checked_sub(1)?);
    let inside = source.bare(Span::new(place.span.start, end)).trim_end();
    let at = place.span.start + inside.trim_end_matches(',').len() as u32;
    let gap = match place.call()?.arguments.last() {
        None => String::new(),
        Some(last) if source.starts_line(end) => {
            format!(",\n{}", source.indentation(last.value.span.start))
        }
        Some(_) => ", ".to_owned(),
    };
    (source.code(Span::new(end, end + 1)) == ")").then(|| Edit::insert(at, gap + code))
}

pub fn is_for_browser(file: &File) -> bool {
    syntax::patterns! { BROWSER = r#"\b(window|document|localStorage)\.|["'](use client|react|vue|@angular/core)["']"#; }
    BROWSER.is_match(file.source.bare_text())
        || !["js", "cjs", "mjs", "ts", "mts"].contains(&cycle::files::extension(&file.path))
}
