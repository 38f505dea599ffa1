//! Reads a secret from the environment.

use semantic::project::Project;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::{patterns, span_of};
use syntax::text::words::words;

use crate::fixes::imports::Wanted;
use crate::fixes::layout::{is_typescript, quoted_like};
use crate::fixes::{Edit, Fix, called_name, is_for_browser};

patterns! {
    /// Files in which `${NAME}` stands for a variable.
    EXPANDED = r"(^|/)((application|bootstrap)[\w.-]*\.(ya?ml|properties)|(docker-)?compose[\w.-]*\.ya?ml)$";
    FALLBACK = r"\$\{([\w.]+)(:-?)$";
    SETTING = r#"^\s*(?:- )?([\w.-]+)\s*[:=]\s*["']?$"#;
    READS_ENVIRONMENT = r"(?i)env|^config$";
    GO_CONSTANT = r"(?m)^\s*const (\([^)]*|[^(\n]*)\z";
}

pub fn to_environment(project: &Project<'_>, secret: Place<'_>) -> Option<Fix> {
    let (file, name, edits) = match EXPANDED.is_match(&secret.file.path) {
        true => in_settings(secret).map(|(name, edit)| (secret.file, name, vec![edit]))?,
        false => {
            let file = project.file(&secret.file.path).ok()?;
            in_code(file, secret.span).map(|(name, edits)| (file, name, edits))?
        }
    };
    let assumes = format!(
        "`{name}` is set wherever the program runs, to a new value if this one was ever pushed"
    );
    Some(Fix::to(file, edits).assuming(assumes))
}

fn in_settings(Place { file, span }: Place<'_>) -> Option<(String, Edit)> {
    let source = &file.source;
    let (start, before) = (source.line_start(span.start), source.before_on_line(span.start));
    let after = source.code(Span::new(span.end, source.line_end(span.end)));
    if let Some(found) = FALLBACK.captures(before.as_bytes()).filter(|_| after.starts_with('}')) {
        let mark = start + span_of(found.get(2)?).start;
        return Some((
            FALLBACK.captured(before)[0].to_owned(),
            Edit::replace(Span::new(mark, span.end), ""),
        ));
    }
    let key = *SETTING
        .captured(before)
        .first()
        .filter(|_| after.trim_matches(['"', '\'', ' ']).is_empty())?;
    // Spring would take the variable of a key's own name for a reference to itself.
    let name = format!("APP_{}", variable(key));
    let name = if key == variable(key) { key.to_owned() } else { name };
    Some((name.clone(), Edit::replace(span, format!("${{{name}}}"))))
}

fn variable(name: &str) -> String {
    words(name).join("_").to_uppercase()
}

/// The key or the variable under which `node` holds what lies at `span`.
fn key_around(node: &Node, span: Span) -> Option<&str> {
    let name = match &node.kind {
        NodeKind::Record(entries) => {
            entries.iter().find(|it| it.1.span.contains(span))?.0.as_text()
        }
        NodeKind::Assign(assign) => assign.target.last_name(),
        _ => None,
    };
    name.map(Name::as_str)
}

/// One variable of the environment cannot stand for both.
fn has_other_text(file: &File, name: &Name, literal: &Node) -> bool {
    let mut found = false;
    file.module.walk_function(TOP_LEVEL, &mut |node| {
        found |= matches!(&node.kind, NodeKind::Assign(it) if it.target.last_name() == Some(name)
            && it.value.as_text().is_some_and(|own| !own.is_empty() && Some(own) != literal.as_text()));
    });
    found
}

fn in_code(file: &File, secret: Span) -> Option<(String, Vec<Edit>)> {
    let (source, around) = (&file.source, file.module.ancestors(secret));
    let literal = *around.last().filter(|it| it.as_text().is_some())?;
    let parent = *around.iter().rfind(|it| it.span != literal.span)?;
    let is_it = |it: &Node| it.span == literal.span;
    let (name, replaced) = match &parent.kind {
        NodeKind::Binary(Operator::Or, read, _)
            if READS_ENVIRONMENT.is_match(source.code(read.span)) =>
        {
            let name = read.last_name().or_else(|| read.as_call()?.positional(0)?.as_text())?;
            (name.to_string(), parent.span)
        }
        NodeKind::Call(call) if READS_ENVIRONMENT.is_match(source.code(call.callee.span)) => {
            let key = call.positional(0).filter(|it| !is_it(it) && call.arguments.len() == 2)?;
            let name = key.as_text()?.to_string();
            // A project's own reader may look in more places, and keeps doing so.
            if !matches!(called_name(call), Some("get" | "getenv" | "getOrDefault")) {
                let fallback = Edit::replace(Span::new(key.span.end, literal.span.end), "");
                return (!matches!(file.language, Language::Go | Language::Java))
                    .then_some((name, vec![fallback]));
            }
            (name, parent.span)
        }
        NodeKind::Call(call) => {
            let keyword = call.arguments.iter().find(|it| is_it(&it.value))?.keyword.as_deref();
            let owner =
                call.callee.root_name().filter(|it| !matches!(it.as_str(), "self" | "this"));
            let owner = owner.map_or("app", |it| it.as_str());
            (variable(&format!("{owner} {}", keyword.unwrap_or("secret"))), literal.span)
        }
        NodeKind::Assign(assign) => {
            let name = assign.target.last_name().filter(|it| !has_other_text(file, it, literal))?;
            (variable(name), literal.span)
        }
        // Two services may both have a `password`.
        NodeKind::Record(_) => {
            let mut keys = around.iter().rev().filter_map(|it| key_around(it, literal.span));
            let own = keys.next()?;
            let owner = keys.next().filter(|it| own != variable(own) && *it != "exports");
            (variable(&format!("{} {own}", owner.unwrap_or_default())), literal.span)
        }
        NodeKind::Class(id) => {
            let mut fields = file.module.classes[*id].fields.iter();
            (variable(&fields.find(|it| it.value.as_ref().is_some_and(is_it))?.name), literal.span)
        }
        _ => return None,
    };
    let (before, is_plain) = (
        source.before_on_line(replaced.start),
        source.code(literal.span).starts_with(['"', '\'', '`']),
    );
    let (mut edits, read) = match file.language {
        _ if !is_plain || before.trim_start().starts_with('@') => return None,
        Language::Python => {
            (Wanted::module("os").import(file, secret)?, format!("os.environ[\"{name}\"]"))
        }
        Language::JavaScript if !is_for_browser(file) => (
            Vec::new(),
            format!("process.env.{name}{}", if is_typescript(file) { " as string" } else { "" }),
        ),
        Language::Go
            if !GO_CONSTANT.is_match(
                source.bare(Span::new(0, source.line_start(replaced.start))).to_owned() + before,
            ) =>
        {
            (Wanted::module("os").import(file, secret)?, format!("os.Getenv(\"{name}\")"))
        }
        Language::Java => (Vec::new(), format!("System.getenv(\"{name}\")")),
        _ => return None,
    };
    edits.push(Edit::replace(replaced, quoted_like(file, &read)));
    name.starts_with(char::is_alphabetic).then_some((name, edits))
}
