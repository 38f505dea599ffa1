//! Safe twins of loaders, parsers and generators.

use syntax::file::File;
use syntax::ir::{Node, NodeKind, Span, TOP_LEVEL};
use syntax::languages::syntax_tree::span;
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;
use taint::Flow;

use super::placement::Outline;
use crate::fixes::imports::java::spelled;
use crate::fixes::{Edit, Fix};

const NO_OUTSIDE: &[&str] = &[
    r#"setFeature("http://xml.org/sax/features/external-general-entities", false)"#,
    r#"setFeature("http://xml.org/sax/features/external-parameter-entities", false)"#,
    r#"setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false)"#,
];
/// No setting that all of StAX's implementations know keeps out only an external DTD.
const NO_DTD: &[&str] = &[r#"setProperty("javax.xml.stream.supportDTD", false)"#];

/// What makes a parser out of a factory, and the settings that the factory needs first.
const FACTORIES: [(&str, &[&str]); 4] = [
    ("newDocumentBuilder", NO_OUTSIDE),
    ("newSAXParser", NO_OUTSIDE),
    ("createXMLStreamReader", NO_DTD),
    ("createXMLEventReader", NO_DTD),
];

patterns! {
    unicode:
    PLAIN_GENERATOR = r"^(new Random\(\)|ThreadLocalRandom\.current\(\))\.|^Math\.random\(\)$";
}

/// A safe loader builds only maps, lists and scalars, so the file must ask for nothing else.
pub fn safe_yaml(flow: &Flow<'_>) -> Option<Vec<Edit>> {
    let file = flow.sink.file;
    let wants_objects = ["loadAs", "dump"].iter().any(|it| has_word(&file.source.text, it));
    let made =
        only_call(file, "new Yaml()").filter(|_| flow.callee.contains("Yaml") && !wants_objects)?;
    let mut edits = Vec::new();
    let constructor = spelled(file, "org.yaml.snakeyaml.constructor.SafeConstructor", &mut edits);
    let options = spelled(file, "org.yaml.snakeyaml.LoaderOptions", &mut edits);
    edits.push(Edit::insert(made.span.end - 1, format!("new {constructor}(new {options}())")));
    Some(edits)
}

pub fn keep_entities_inside(flow: &Flow<'_>) -> Option<Fix> {
    let (file, module) = (flow.sink.file, &flow.sink.file.module);
    // A setting that lets them in was made on purpose.
    if ["disallow-doctype-decl", "-entities", "setValidating(true"]
        .iter()
        .any(|it| file.source.text.contains(it))
    {
        return None;
    }
    let mut found = Vec::new();
    module.walk_function(module.function_at(flow.sink.span), &mut |node| {
        if let Some((factory, method)) = node.as_call().and_then(|it| it.method())
            && let Some(&(_, settings)) = FACTORIES.iter().find(|it| it.0 == method)
        {
            found.push((factory, settings));
        }
    });
    let [(factory, settings)] = found[..] else { return None };
    let (outline, code) = (Outline::of(file)?, file.source.code(factory.span));
    let (mut name, mut lines, mut edits) = (code, Vec::new(), Vec::new());
    if let NodeKind::Call(made) = &factory.kind {
        let class = file.source.code(made.method()?.0.span);
        if !class.ends_with("Factory") || has_word(&file.source.text, "factory") {
            return None;
        }
        name = "factory";
        lines.push(format!("{class} {name} = {code};"));
        edits.push(Edit::replace(factory.span, name));
    }
    lines.extend(settings.iter().map(|it| format!("{name}.{it};")));
    edits.extend(outline.before(outline.statement(factory.span)?, &lines)?);
    Some(
        Fix::to(file, edits)
            .unless(settings != NO_DTD, "the documents declare no entities of their own"),
    )
}

/// A generator that was given a seed is meant to repeat itself, and is left alone.
pub fn secure_generator(flow: &Flow<'_>) -> Option<Vec<Edit>> {
    let (file, at) = (flow.sink.file, flow.sink.span);
    let mut edits = Vec::new();
    let secure = format!("new {}()", spelled(file, "java.security.SecureRandom", &mut edits));
    let found = PLAIN_GENERATOR.captures(file.source.code(at));
    edits.push(match found.map(|it| it.get(1)) {
        Some(Some(made)) => {
            Edit::replace(Span::new(at.start, at.start + made.len() as u32), secure)
        }
        Some(None) => Edit::replace(at, format!("{secure}.nextDouble()")),
        None => {
            let (made, outline) = (only_call(file, "new Random()")?, Outline::of(file)?);
            let variable = outline.at(made.span)?.parent()?.child_by_field_name("name")?;
            let user = file.source.code(at).trim_start_matches("this.").split('.').next()?;
            (file.source.code(span(variable)) == user).then(|| Edit::replace(made.span, secure))?
        }
    });
    Some(edits)
}

/// The call whose code this is, if the file has just one.
fn only_call<'f>(file: &'f File, code: &str) -> Option<&'f Node> {
    let mut found = Vec::<&Node>::new();
    file.module.walk_function(TOP_LEVEL, &mut |node| {
        if node.as_call().is_some() && file.source.code(node.span) == code {
            found.push(node);
        }
    });
    // A field's value is also the body of the function that runs it.
    found.iter().all(|it| it.span == found[0].span).then(|| found.first().copied())?
}
