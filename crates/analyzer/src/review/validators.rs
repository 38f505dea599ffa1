//! Holds the flows of a JavaScript handler against the schema that its route names, since a
//! middleware or the framework checks the request before the handler sees it.

use semantic::names::Symbol;
use semantic::project::Project;
use semantic::routes::Survey;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::patterns;
use syntax::text::words::snake;
use taint::Flow;
use taint::models::Provenance;

/// From a registration through a schema to the schemas that it is made of.
const NAMES_FOLLOWED: usize = 3;

patterns! {
    LIBRARY = r"^(z|Joi|joi|yup|v|t|Type|zod|valibot|@hapi/joi|@sinclair/typebox)\b";
    PROCEDURE = r"^\w*([pP]rocedure|[aA]ctionClient)\b|^t\.procedure\b";
    INERT = r#"(?x) \b(uuid|guid|cuid2|ulid|number|Number|int|Integer|boolean|Boolean|date|alphanum|hex|enum|nativeEnum|picklist|literal|valid|oneOf
        | is(UUID|Int|Float|Numeric|MongoId|In|Boolean|Alpha|Alphanumeric|ISO8601|Slug) | to(Int|Float))\(
        | \benum: | \b(type|format):\s*["'](integer|number|boolean|uuid)"#;
    TEXT = r#"\b(string|String|email|isString|isEmail|trim|escape)\(|type:\s*["']string"#;
    UNREAD = r"\b(regex|pattern|matches|refine|superRefine|custom\w*|transform|or|union|any|unknown)\b";
    /// Schemas that refuse or drop the keys that they do not name.
    CLOSED = r"\.strict\(|strictObject|additionalProperties:\s*false";
    RIGHT = r"(?i)\b(roles?|is_?admin|permissions)\s*:|passthrough|\.unknown\(";
    WHITELIST = r"whitelist:\s*true";
    SECTION = r"(?i)\b(query|param|header|cookie|body|json)(s|string)?\b";
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Open,
    Doubtful,
    Safe,
}

/// Drops the flows that a schema rules out, and doubts those that it may.
pub fn apply<'p>(project: &'p Project<'p>, flows: &mut Vec<Flow<'p>>) {
    let survey = Survey::new(project);
    flows.retain_mut(|flow| {
        let is_judged = flow.source.file.language == Language::JavaScript
            && flow.provenance == Provenance::Request
            && !flow.is_misuse;
        let verdict = if is_judged { judge(project, &survey, flow) } else { Verdict::Open };
        flow.is_doubtful |= verdict == Verdict::Doubtful;
        verdict != Verdict::Safe
    });
}

fn judge<'p>(project: &'p Project<'p>, survey: &Survey<'p>, flow: &Flow<'p>) -> Verdict {
    let Place { file, span } = flow.source;
    let origin = file.source.bare(span);
    if flow.kind == "fields" && file.source.whole_lines(span).contains("@Body()") {
        let strips = project
            .mentioning(&file.path, "whitelist")
            .iter()
            .any(|it| WHITELIST.is_match(&it.bytes));
        let is_typed = file
            .module
            .functions
            .iter()
            .flat_map(|it| &it.params)
            .any(|it| it.span == span && it.ty.as_ref().is_some_and(|it| it.name != "any"));
        return if strips && is_typed { Verdict::Safe } else { Verdict::Open };
    }
    let registrations = registrations(survey, flow.source);
    // The handler is given only what the schema has made of the request.
    let is_parsed = origin.contains(".req.valid(")
        || registrations
            .iter()
            .flatten()
            .any(|it| PROCEDURE.is_match(it.file.source.bare(it.span)));
    let verdict = |registration: &Vec<Place<'p>>| {
        let mut found = Found::default();
        for place in registration {
            let node = place
                .file
                .module
                .ancestors(place.span)
                .into_iter()
                .rfind(|it| it.span.contains(place.span));
            node.into_iter().for_each(|it| {
                found.read(project, place.file, it, &flow.key, None, NAMES_FOLLOWED)
            });
        }
        let own = section(origin);
        let declared =
            found.declarations.iter().filter(|it| is_parsed || it.0.is_none() || it.0 == own);
        let by_field = declared.map(|(place, code)| match () {
            () if UNREAD.is_match(code) => Verdict::Doubtful,
            // A schema that names no part of the request is most often the body's.
            () if !INERT.is_match(code) && !(flow.kind == "nosql" && TEXT.is_match(code)) => {
                Verdict::Open
            }
            () if place.is_none() && !is_parsed && own != Some("body") => Verdict::Doubtful,
            () => Verdict::Safe,
        });
        let is_closed = |it: &(&str, bool)| {
            (is_parsed || it.1 || CLOSED.is_match(it.0)) && !RIGHT.is_match(it.0)
        };
        match by_field.max() {
            Some(verdict) => verdict,
            None if flow.kind == "fields" && found.objects.first().is_some_and(is_closed) => {
                Verdict::Safe
            }
            None if is_parsed => Verdict::Doubtful,
            None => Verdict::Open,
        }
    };
    registrations.iter().map(verdict).min().unwrap_or(if is_parsed {
        Verdict::Doubtful
    } else {
        Verdict::Open
    })
}

/// For each route that the code answers, the call that declares it and the middleware before it.
fn registrations<'p>(survey: &Survey<'p>, Place { file, span }: Place<'p>) -> Vec<Vec<Place<'p>>> {
    let holds = |(own, id): &(&File, FunctionId)| {
        *own == file && file.module.functions[*id].span.contains(span)
    };
    let endpoints = survey.endpoints(&[file]).into_iter().filter(|it| it.code.iter().any(holds));
    let mut found = Vec::from_iter(endpoints.map(|it| {
        it.layers.iter().filter(|it| !it.is_within).map(|it| it.place).chain([it.place]).collect()
    }));
    if found.is_empty() {
        let takes_it = |it: &&Node| {
            it.as_call().is_some_and(|it| {
                it.arguments.iter().any(|it| {
                    matches!(it.value.kind, NodeKind::Function(_)) && it.value.span.contains(span)
                })
            })
        };
        found.extend(
            file.module
                .ancestors(span)
                .into_iter()
                .rfind(takes_it)
                .map(|it| vec![Place { file, span: it.span }]),
        );
    }
    found
}

fn section(code: &str) -> Option<&'static str> {
    let word = SECTION.captured(code).first()?.to_lowercase();
    Some(
        ["query", "param", "header", "cookie"].into_iter().find(|it| *it == word).unwrap_or("body"),
    )
}

fn is_schema<'p>(project: &'p Project<'p>, file: &'p File, node: &'p Node) -> bool {
    match &node.kind {
        NodeKind::Call(_) => LIBRARY.is_match(project.dotted(file, Chain::of(node).root)),
        _ => ["type", "enum", "properties"].iter().any(|it| entry(node, it).is_some()),
    }
}

fn is_object(schema: &Node) -> bool {
    let first = Chain::of(schema).calls().next().map(|it| it.0.name.to_lowercase());
    first.is_some_and(|it| it.ends_with("object")) || entry(schema, "properties").is_some()
}

#[derive(Default)]
struct Found<'p> {
    /// Each with the part of the request that it is for, if that is named.
    declarations: Vec<(Option<&'static str>, &'p str)>,
    /// Each with whether its library refuses other keys by default.
    objects: Vec<(&'p str, bool)>,
}

impl<'p> Found<'p> {
    fn read(
        &mut self,
        project: &'p Project<'p>,
        file: &'p File,
        node: &'p Node,
        key: &str,
        mut part: Option<&'static str>,
        names: usize,
    ) {
        let code = file.source.bare(node.span);
        if is_object(node) && is_schema(project, file, node) {
            self.objects.push((
                code,
                project.dotted(file, Chain::of(node).root).to_lowercase().starts_with("joi"),
            ));
        }
        match &node.kind {
            NodeKind::Name(_) | NodeKind::Field(..)
                if names > 0
                    && let Symbol::Value(holder, value) = project.resolve(file, node)
                    && !std::ptr::eq(value, node) =>
            {
                return self.read(project, holder, value, key, part, names - 1);
            }
            NodeKind::Record(entries) => {
                for (name, value) in entries {
                    let (name, code) =
                        (name.as_text().map_or("", |it| it.as_str()), file.source.bare(value.span));
                    if name == key && is_schema(project, file, value) && !is_object(value) {
                        self.declarations.push((part, code));
                    } else if !matches!(name, "response" | "output") {
                        self.read(project, file, value, key, part.or(section(name)), names);
                    }
                }
                return;
            }
            NodeKind::Call(call) => {
                let chain = Chain::of(node);
                let first = chain.calls().next().and_then(|it| it.1.positional(0)?.as_text());
                let start = chain.root.as_name().map_or("", |it| file.module.original(it));
                if matches!(start, "body" | "param" | "query" | "check")
                    && first.is_some_and(|it| it == key)
                {
                    // These only note what is wrong.
                    let is_acted_on =
                        !project.mentioning(&file.path, "validationResult").is_empty();
                    return self.declarations.extend(is_acted_on.then(|| (section(start), code)));
                }
                // A function that gives a list of validators.
                if let Some((holder, id)) = project.callee(file, call).filter(|_| names > 0) {
                    holder.module.functions[id].walk_own(&mut |it| {
                        if let NodeKind::Return(Some(list)) = &it.kind {
                            self.read(project, holder, list, key, part, names - 1);
                        }
                    });
                }
                if call.method().is_some_and(|it| it.1 == "output") {
                    return call
                        .callee
                        .each_child(&mut |it| self.read(project, file, it, key, part, names));
                }
                let named = call
                    .arguments
                    .iter()
                    .filter_map(|it| it.value.as_text())
                    .filter(|it| !it.contains('/'));
                let callee = call
                    .callee
                    .last_name()
                    .map(|it| snake(it).replace('_', " "))
                    .filter(|it| it.starts_with("valid"));
                part = part.or_else(|| {
                    named.map(|it| it.to_string()).chain(callee).find_map(|it| section(&it))
                });
                // The routes before it in a chain have their own schemas.
                if call.positional(0).and_then(Node::as_text).is_some_and(|it| it.starts_with('/'))
                {
                    return call
                        .arguments
                        .iter()
                        .for_each(|it| self.read(project, file, &it.value, key, part, names));
                }
            }
            _ => {}
        }
        node.each_child(&mut |it| self.read(project, file, it, key, part, names));
    }
}
