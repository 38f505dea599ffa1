//! Fixes that need no statement of their own.

use semantic::project::Project;
use syntax::Language;
use syntax::file::File;
use syntax::ir::{Call, Definition, Node, Span};
use taint::Flow;

use super::joint::{Form, Joint};
use crate::fixes::imports::{Wanted, uses_library};
use crate::fixes::layout::quoted_like;
use crate::fixes::{Edit, go, parts_of};

/// A name that is resolved against `/` has no `..` left.
pub fn rooted(project: &Project<'_>, joint: &Joint<'_>) -> Option<Vec<Edit>> {
    let (file, joiner) = (joint.file, joint.joiner());
    if let Some(call) = joint.whole.as_call().filter(|_| joint.form == Form::Arguments) {
        let before = format!("{joiner}({}, ", quoted_like(file, "\"/\""));
        let holds_name = |it: &&Node| joint.names.iter().any(|name| it.span.contains(name.span));
        let operands = call.arguments.iter().map(|it| &it.value).filter(holds_name);
        return (joiner.ends_with("oin") && joint.lead.is_empty())
            .then(|| operands.flat_map(|it| Edit::wrap(it.span, &before, ")")).collect());
    }
    let parts = parts_of(joint.whole);
    let is_segment = |name: &&Node| {
        let Some(at) = parts.iter().position(|it| std::ptr::eq(*it, *name)) else { return false };
        let text = |at: usize| parts.get(at).map(|it| it.as_text().map_or("x", |it| it.as_str()));
        text(at.wrapping_sub(1)).is_some_and(|it| it.ends_with('/'))
            && text(at + 1).is_none_or(|it| it.is_empty() || it.starts_with(['.', '/']))
            && go::is_text(project, file, name)
    };
    if file.language != Language::Go || !joint.names.iter().all(is_segment) {
        return None;
    }
    let mut edits =
        Wanted::module("path/filepath").named("filepath").import(file, joint.whole.span)?;
    edits.extend(
        joint.names.iter().flat_map(|it| Edit::wrap(it.span, "filepath.Join(\"/\", ", ")[1:]")),
    );
    Some(edits)
}

/// For an `os.path.join` whose result goes straight to the sink.
pub fn of_framework(
    project: &Project<'_>,
    joint: &Joint<'_>,
    flow: &Flow<'_>,
) -> Option<Vec<Edit>> {
    let (file, call, sink) = (joint.file, joint.whole.as_call()?, flow.sink.call()?);
    // A path that is the folder of another gets one test for both.
    let is_folder = |name: &str| file.source.bare_text().contains(&format!("join({name},"));
    let is_given = |it: &Node| {
        it.span == joint.whole.span
            || it
                .as_name()
                .is_some_and(|name| holds(project, file, name, joint.whole) && !is_folder(name))
    };
    // The helpers refuse any later part that is absolute or goes up, so each must be known.
    let is_known = |it: &Node| {
        joint.names.iter().any(|name| it.span.contains(name.span))
            || it.as_text().is_some_and(|it| !it.starts_with('/') && !it.contains(".."))
    };
    let is_plain = joint.joiner() == "os.path.join"
        && joint.lead.is_empty()
        && flow.sink.file == file
        && sink.arguments.iter().any(|it| is_given(&it.value))
        && call.arguments[1..].iter().all(|it| is_known(&it.value));
    match is_plain {
        true if uses_library(file, "flask") => in_flask(joint, call, sink),
        // Django's helper keeps the result within its first argument, and no deeper.
        true if uses_library(file, "django") && call.arguments.len() == 2 => {
            safely_joined(joint, call, "django.utils._os")
        }
        _ => None,
    }
}

fn holds(project: &Project<'_>, file: &File, name: &str, value: &Node) -> bool {
    let bindings = project.bindings(file, file.module.function_at(value.span));
    let definitions = bindings.map_or(&[][..], |it| it.definitions(name));
    matches!(definitions, [Definition::Assigned(_, it)] if it.value_of(name).is_some_and(|it| it.span == value.span))
}

fn safely_joined(joint: &Joint<'_>, call: &Call, module: &str) -> Option<Vec<Edit>> {
    let mut edits = Wanted::member(module, "safe_join").import(joint.file, joint.whole.span)?;
    edits.push(Edit::replace(call.callee.span, "safe_join"));
    Some(edits)
}

fn in_flask(joint: &Joint<'_>, call: &Call, sink: &Call) -> Option<Vec<Edit>> {
    let (file, span) = (joint.file, joint.whole.span);
    let is_sent = sink.callee.as_name().is_some_and(|it| it == "send_file")
        && sink.arguments[0].value.span == span
        // For a missing file, it raises an error that the handler does not expect.
        && !file.module.is_caught(span);
    if let (true, [folder, name]) = (is_sent && sink.positional(1).is_none(), &call.arguments[..]) {
        let mut edits = Wanted::member("flask", "send_from_directory").import(file, span)?;
        let operands = file.source.code(Span::new(folder.value.span.start, name.value.span.end));
        edits.extend([
            Edit::replace(sink.callee.span, "send_from_directory"),
            Edit::replace(span, operands),
        ]);
        return Some(edits);
    }
    let mut edits = safely_joined(joint, call, "werkzeug.utils")?;
    edits.extend(Wanted::member("flask", "abort").import(file, span)?);
    edits.push(Edit::insert(span.end, " or abort(404)"));
    Some(edits)
}
