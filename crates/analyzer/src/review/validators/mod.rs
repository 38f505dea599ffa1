//! Holds the flows of a JavaScript handler against the schema that its route names, since a
//! middleware or the framework checks the request before the handler sees it.

mod schemas;

use rustc_hash::FxHashMap;
use semantic::project::Project;
use semantic::routes::{Endpoint, Survey};
use syntax::Language;
use syntax::file::Place;
use syntax::ir::{Node, NodeKind};
use syntax::text::pattern::patterns;
use taint::Flow;
use taint::models::Provenance;

use self::schemas::{Declaration, Schemas, Section};

patterns! {
    PROCEDURE = r"^\w*([pP]rocedure|[aA]ctionClient)\b|^t\.procedure\b";
    INERT = r#"(?x) \b(uuid|guid|cuid2|ulid|number|Number|int|Integer|boolean|Boolean|date|alphanum|hex|enum|nativeEnum|picklist|literal|valid|oneOf
        | is(UUID|Int|Float|Numeric|MongoId|In|Boolean|Alpha|Alphanumeric|ISO8601|Slug) | to(Int|Float))\(
        | \benum: | \b(type|format):\s*["'](integer|number|boolean|uuid)"#;
    TEXT = r#"\b(string|String|email|isString|isEmail|trim|escape)\(|type:\s*["']string"#;
    /// What may narrow or widen a declaration in a way that its words do not tell.
    UNREAD = r"(?xi) \b(regex|pattern|matches|\w*refine|custom\w*|transform|or|not|if|when|union|alternatives|anyOf|any|unknown|object|record|tuple|properties)\b";
    RIGHT = r"(?i)\b(roles?|is_?admin|permissions)\s*:|passthrough|\.unknown\(";
    WHITELIST = r"whitelist:\s*true";
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Open,
    Doubtful,
    Safe,
}

/// Drops the flows that a schema rules out, and doubts those that it may.
pub fn apply<'p>(project: &'p Project<'p>, flows: &mut Vec<Flow<'p>>) {
    let (survey, mut endpoints) = (Survey::new(project), FxHashMap::default());
    flows.retain_mut(|flow| {
        let file = flow.source.file;
        if file.language != Language::JavaScript
            || flow.provenance != Provenance::Request
            || flow.is_misuse
        {
            return true;
        }
        let endpoints = endpoints.entry(file).or_insert_with(|| survey.endpoints(&[file]));
        let routes = registrations(endpoints, flow.source);
        let verdict = routes.iter().map(|it| judge(project, flow, it)).min();
        flow.is_doubtful |= verdict == Some(Verdict::Doubtful);
        verdict != Some(Verdict::Safe) && !is_whitelisted(project, flow)
    });
}

/// For each route that the code answers, the call that declares it and the middleware before it.
fn registrations<'p>(
    endpoints: &[Endpoint<'p>],
    Place { file, span }: Place<'p>,
) -> Vec<Vec<Place<'p>>> {
    let runs_it = |it: &&Endpoint<'p>| {
        it.code
            .iter()
            .any(|&(own, id)| own == file && file.module.functions[id].span.contains(span))
    };
    let places = |it: &Endpoint<'p>| {
        it.layers.iter().filter(|it| !it.is_within).map(|it| it.place).chain([it.place]).collect()
    };
    let mut found = Vec::from_iter(endpoints.iter().filter(runs_it).map(places));
    if found.is_empty() {
        let is_handler =
            |it: &Node| matches!(it.kind, NodeKind::Function(_)) && it.span.contains(span);
        let takes_it = |it: &&Node| {
            it.as_call().is_some_and(|it| it.arguments.iter().any(|it| is_handler(&it.value)))
        };
        let call = file.module.ancestors(span).into_iter().rfind(takes_it);
        found.push(Vec::from_iter(call.map(|it| Place { file, span: it.span })));
    }
    found
}

fn judge<'p>(project: &'p Project<'p>, flow: &Flow<'p>, registration: &[Place<'p>]) -> Verdict {
    let code = |it: &Place<'p>| it.file.source.bare(it.span);
    // The handler is given only what the schema has made of the request.
    let is_parsed = code(&flow.source).contains(".req.valid(")
        || registration.iter().any(|it| PROCEDURE.is_match(code(it)));
    let (schemas, own) =
        (Schemas::read(project, registration, &flow.key), Section::named_in(code(&flow.source)));
    let by_declaration = |it: &Declaration<'p>| {
        let is_enough = INERT.is_match(it.code) || flow.kind == "nosql" && TEXT.is_match(it.code);
        match (is_enough, it.section) {
            _ if UNREAD.is_match(it.code) => Verdict::Doubtful,
            (false, _) => Verdict::Open,
            // A schema that names no section is most often the body's.
            (true, None) if !is_parsed && own != Some(Section::Body) => Verdict::Doubtful,
            (true, _) => Verdict::Safe,
        }
    };
    let declarations = schemas
        .declarations
        .iter()
        .filter(|it| is_parsed || it.section.is_none() || it.section == own);
    declarations.map(by_declaration).min().unwrap_or(match schemas.outermost {
        Some(it)
            if flow.kind == "fields" && (is_parsed || it.is_closed) && !RIGHT.is_match(it.code) =>
        {
            Verdict::Safe
        }
        _ if is_parsed => Verdict::Doubtful,
        _ => Verdict::Open,
    })
}

/// Whether Nest strips a body of the fields that its class lacks.
fn is_whitelisted(project: &Project<'_>, flow: &Flow<'_>) -> bool {
    let Place { file, span } = flow.source;
    let mut params = file.module.functions.iter().flat_map(|it| &it.params);
    flow.kind == "fields"
        && file.source.whole_lines(span).contains("@Body()")
        && params.any(|it| it.span == span && it.ty.as_ref().is_some_and(|it| it.name != "any"))
        && project
            .mentioning(&file.path, "whitelist")
            .iter()
            .any(|it| WHITELIST.is_match(&it.bytes))
}
