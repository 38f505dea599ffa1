//! Fixes for a value that is a page's markup all by itself, or that a template is told not to escape.

use semantic::project::Project;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::{patterns, span_of};
use taint::{Flow, StepKind};

use super::markup::Context;
use super::{Edit, Fix, Hole, Origins, writer};

patterns! {
    /// Each group is what turns escaping off.
    RAW = r"(?x) (\s*\|\s*safe\b) \s*-?\}\} | (<%-) | (\{\{\{) [^{}]* (\}\}\}) | \b(th:utext|v-html)= | \{(@html\s+)";
    ADDS_MARKUP = r"(?i)[<&]|(\|\s*|\b)(nl2br|linebreaks\w*|urlize|markdown\w*|to_?json|stringify)\s*[(|]";
    RENDERED = r"(?i)html|markup|markdown|render|svg";
}

const ESCAPING: [(&str, &str); 5] =
    [("<%-", "<%="), ("{{{", "{{"), ("}}}", "}}"), ("th:utext", "th:text"), ("v-html", "v-text")];
const ASSUMES: &str = "the value is plain text, and holds no markup that is meant to be shown";

pub fn show_as_text(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let (flow, origins) = (flows.first()?, Origins { project, flows });
    let file = flow.sink.file;
    let mut holes =
        flows.iter().flat_map(|it| &it.steps).filter(|it| matches!(it.kind, StepKind::Embedded(_)));
    if holes.any(|it| file.language != Language::Template || it.place.file != file) {
        return None;
    }
    if let Some(edits) = in_template(flow.sink, flows.iter().all(|it| escapes_unasked(it))) {
        if ADDS_MARKUP.is_match(file.source.code(flow.sink.span).trim_start_matches('<')) {
            return None;
        }
        let is_text = flows
            .iter()
            .all(|it| passed(it).is_some_and(|(file, value)| is_plain(origins, file, value)));
        return Some(Fix::to(file, edits).unless(is_text, ASSUMES));
    }
    let node =
        file.module.ancestors(flow.sink.span).into_iter().find(|it| it.span == flow.sink.span)?;
    let (value, edits) = match &node.kind {
        NodeKind::Assign(assign)
            if assign.target.last_name().is_some_and(|it| it == "innerHTML") =>
        {
            let (end, code) = (assign.target.span.end, file.source.code(assign.target.span));
            let is_set = code.ends_with("innerHTML") && !super::strings::is_string(&assign.value);
            let edit = Edit::replace(
                Span::new(end.checked_sub("innerHTML".len() as u32)?, end),
                "textContent",
            );
            (&assign.value, is_set.then(|| vec![edit])?)
        }
        NodeKind::Call(call)
            if taint::models::of(file.language).template.first(&flow.callee).is_none() =>
        {
            let [only] = &call.arguments[..] else { return None };
            let hole = Hole { span: only.value.span, is_operand: false, assumes: None };
            let is_sent = call.method().is_some_and(|it| {
                matches!(it.1.as_str(), "send" | "end" | "write" | "print" | "println")
            }) || super::called_name(call)
                .is_some_and(|it| it.to_lowercase().ends_with("response"));
            (&only.value, writer(file.language).filter(|_| is_sent)?.escape_html(file, &[hole])?)
        }
        _ => return None,
    };
    is_plain(origins, file, value).then(|| Fix::to(file, edits).assuming(ASSUMES))
}

fn is_plain<'p>(origins: Origins<'p>, file: &'p File, value: &'p Node) -> bool {
    let origin = origins.of(file, value);
    origin.adds_only(|it| !it.contains(['<', '&']))
        && !origin.names.iter().any(|it| RENDERED.is_match(it.as_str()))
}

/// The value that the call which fills in the template gives for the variable at the sink.
fn passed<'p>(flow: &Flow<'p>) -> Option<(&'p File, &'p Node)> {
    let hole = flow.steps.iter().rfind(|it| matches!(it.kind, StepKind::Embedded(_)))?.place;
    let name = hole.file.source.code(hole.span);
    let place = rendering(flow)?;
    let call = place.call()?;
    let in_record = |it: &'p Argument| match &it.value.kind {
        NodeKind::Record(entries) => {
            entries.iter().find(|it| it.0.as_text().is_some_and(|it| it == name)).map(|it| &it.1)
        }
        _ => None,
    };
    Some((place.file, call.keyword(name).or_else(|| call.arguments.iter().find_map(in_record))?))
}

fn rendering<'p>(flow: &Flow<'p>) -> Option<Place<'p>> {
    let mut places = flow.steps.iter().filter(|it| it.kind == StepKind::Passed).map(|it| it.place);
    places.rfind(|it| it.file != flow.sink.file)
}

/// Flask and Django do in an HTML file. Jinja on its own does not.
fn escapes_unasked(flow: &Flow<'_>) -> bool {
    let (template, call) = (flow.sink.file, rendering(flow).and_then(|it| it.call()));
    let is_shortcut = |it: &Call| match super::called_name(it) {
        Some("render") => it.method().is_none(),
        name => name.is_some_and(|it| it == "render_template"),
    };
    call.is_some_and(is_shortcut)
        && template.path.ends_with(".html")
        && !template.source.code(Span::new(0, flow.sink.span.start)).contains("autoescape")
}

fn in_template(Place { file, span }: Place<'_>, escapes_unasked: bool) -> Option<Vec<Edit>> {
    let source = &file.source;
    if file.language != Language::Template
        && !syntax::languages::javascript::components::is_component(&file.path)
    {
        return None;
    }
    let start = source.line_start(span.start);
    let shifted = |it: Span| Span::new(start + it.start, start + it.end);
    let is_near = |it: &Span| it.start <= span.end + 2 && span.start <= it.end + 2;
    let mut marks = RAW.captures_iter(source.whole_lines(span).as_bytes());
    let found =
        marks.find(|it| it.get(0).map(span_of).map(shifted).is_some_and(|it| is_near(&it)))?;
    let edit = |it: Span| match source.code(it) {
        code if code.ends_with("safe") && !escapes_unasked => {
            Edit::replace(it, code.replace("safe", "escape"))
        }
        code => Edit::replace(it, ESCAPING.iter().find(|own| own.0 == code).map_or("", |it| it.1)),
    };
    let edits: Vec<_> =
        found.iter().skip(1).flatten().map(span_of).map(shifted).map(edit).collect();
    // The markup up to the mark, whose own `<` opens no tag.
    let before = source
        .code(Span::new(0, edits[0].span.start.min(span.start)))
        .replace("<%", "")
        .replace("%>", "");
    let is_directive = edits[0].text.contains("text");
    (is_directive || matches!(Context::after(&before), Context::Text | Context::Attribute))
        .then_some(edits)
}
