//! Keeps a name from a request or an archive inside the folder that it is joined to.

mod check;
mod helpers;
mod joint;

use super::strings::{text_around, whole_string};
use semantic::project::Project;
use syntax::Language;
use syntax::ir::Span;
use syntax::text::pattern::patterns;
use taint::models::Provenance;
use taint::{Flow, StepKind};

use self::joint::Joint;
use super::layout::quoted_like;
use super::{Fix, Origins, append_argument};

patterns! {
    /// A name that leads to the folder itself would make these remove or move all of it.
    REMOVES = r"(?i)\.(rm|rmtree|remove_?all|rimraf|emptydir|rmdir|removedirs|rename|move|delete(directory|recursively|quietly)|forcedelete|cleandirectory)(sync)?$|^rimraf|^fs.*\.remove";
    REMOVES_IF_EMPTY = r"^os\.Remove$|^java\..*\.delete(IfExists)?$";
    /// What can make `..` of harmless characters.
    DECODES = r"(?i)decodeURI|unquote|unescape|URLDecoder";
    MAKES_LINKS = r"(?i)\.(sym)?link(sync)?\(|create(symbolic)?link\(";
}

pub fn contain<'p>(project: &Project<'_>, flows: &[&Flow<'p>]) -> Option<Fix> {
    let flow = flows.first()?;
    if flow.callee.starts_with("tarfile.") && flow.callee.contains(".extract") {
        return filtered(flow);
    }
    let (origins, removes) = (Origins { project, flows }, REMOVES.is_match(flow.callee.as_str()));
    let is_strict = removes || flows.iter().any(|it| gets_suffix(it));
    let is_request = flows.iter().all(|it| it.provenance == Provenance::Request);
    let mend =
        |joint: &Joint<'p>| {
            // The program's own part of the name may be meant to lead elsewhere.
            let is_inside = |text: &str| {
                let starts_over =
                    joint.lets_names_start_over() && text.len() > 1 && text.starts_with('/');
                !(text.contains("..") || starts_over)
            };
            let mut names = joint.names.iter().map(|it| origins.of(joint.file, it));
            let (source, whole) = (&joint.file.source, joint.whole.span);
            let function = &joint.file.module.functions[joint.file.module.function_at(whole)];
            let later = [
                source.before_on_line(whole.start),
                source.bare(Span::new(whole.end, function.span.end.max(whole.end))),
            ];
            let at_sink = (flow.sink.file != joint.file || !flow.sink.span.contains(whole))
                .then(|| flow.sink.file.source.code(flow.sink.span));
            let is_decoded = later.into_iter().chain(at_sink).any(|it| DECODES.is_match(it));
            if is_decoded || !names.all(|it| it.texts.iter().all(|text| is_inside(text))) {
                return None;
            }
            let edits = match joint.file.language {
                _ if is_strict => None,
                Language::Python if is_request => helpers::of_framework(project, joint, flow),
                Language::JavaScript | Language::Go => helpers::rooted(project, joint),
                _ => None,
            };
            let fix = edits.map(|it| Fix::to(joint.file, it));
            let fix = fix.or_else(|| check::after(joint, is_strict, is_request))?;

            let fix = fix.unless(
                !REMOVES_IF_EMPTY.is_match(flow.callee.as_str()),
                "a caller may remove the folder itself once it is empty",
            );
            let makes_links = MAKES_LINKS.is_match(source.bare(function.span));
            Some(fix.unless(
                !makes_links,
                "the links that this code makes cannot lead out of the folder",
            ))
        };
    Fix::all(Joint::all(flows)?.iter().map(mend))
}

/// As in `join(folder, name) + ".json"`, where the folder itself would become its neighbour.
fn gets_suffix(flow: &Flow<'_>) -> bool {
    let last =
        flow.steps.iter().rfind(|it| matches!(it.kind, StepKind::Embedded(_))).map(|it| it.place);
    let around = last
        .filter(|it| Joint::at(*it).is_none())
        .and_then(|it| text_around(whole_string(it.file, it.span)?, it.span, "x"));
    around.is_some_and(|(_, after)| !after.is_empty() && !after.starts_with('/'))
}

fn filtered(flow: &Flow<'_>) -> Option<Fix> {
    let (file, call) = (flow.sink.file, flow.sink.call()?);
    let edit = append_argument(flow.sink, &quoted_like(file, "filter=\"data\""))?;
    let edits = call.keyword("filter").is_none().then(|| vec![edit])?;
    Some(Fix::to(file, edits).assuming(
        "the archives need no owners, devices or links to other folders, and Python is 3.11.4 or has the backport",
    ))
}
