//! Tests that a joined path is still inside its folder. Links are not followed, so those that the
//! folder's owner has made go on working.

use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::words::has_word;

use super::joint::{Form, Joint};
use crate::fixes::imports::{Wanted, java, javascript};
use crate::fixes::layout::{Statement, fresh_name, is_repeatable};
use crate::fixes::refusal::{Refusal, Tested};
use crate::fixes::{Edit, Fix, Piece, java_type_of, writer};

/// If `is_strict`, the folder itself is refused too.
pub fn after(joint: &Joint<'_>, is_strict: bool, is_request: bool) -> Option<Fix> {
    let (file, mut edits) = (joint.file, Vec::new());
    let holes =
        joint.lead.iter().filter_map(|it| if let Piece::Hole(it) = it { Some(*it) } else { None });
    let operands: Vec<_> = joint.folder.iter().copied().chain(holes).collect();
    if !operands.iter().all(|it| is_repeatable(it) && !file.source.code(it.span).contains('\n')) {
        return None;
    }
    let mut folder: Vec<_> =
        joint.folder.iter().map(|it| file.source.code(it.span).to_owned()).collect();
    match joint.lead[..] {
        [] => {}
        [Piece::Hole(only)] if joint.form == Form::String && is_added(file, only) => {
            folder.push(file.source.code(only.span).to_owned());
        }
        _ => {
            let like = crate::fixes::layout::quoted_like(file, "\"");
            folder.push(writer(file.language)?.string(&file.source, &joint.lead, &like)?);
        }
    }
    let path = tested(joint, &operands, &mut edits)?;
    let condition = match file.language {
        Language::Python => in_python(joint, &path.name, &folder, is_strict, &mut edits)?,
        Language::JavaScript => {
            let module = javascript::node_module(file, "path", &mut edits)?;
            let folder = match (joint.joiner().ends_with("join"), &folder[..]) {
                (true, [_, _, ..]) => format!("{module}.join({})", folder.join(", ")),
                _ => folder.join(", "),
            };
            let full = format!("{module}.resolve({})", path.name);
            let full = if is_strict { full } else { format!("({full} + {module}.sep)") };
            format!("!{full}.startsWith({module}.resolve({folder}) + {module}.sep)")
        }
        Language::Java if !is_strict => in_java(joint, &path.name, &folder, &mut edits)?,
        _ => return None,
    };
    let refusal =
        Refusal { status: is_request.then_some(404), message: "Path is outside its folder" };
    path.refused_if(&condition, refusal, edits)
}

/// An operand of `+` is text, or in Java becomes text. A hole of a template may be anything.
fn is_added(file: &File, hole: &Node) -> bool {
    file.language != Language::Java
        || java_type_of(file, hole).is_some_and(|it| it.name == "String")
}

/// The variable that is given the path, or else a new one.
fn tested<'p>(joint: &Joint<'p>, folder: &[&Node], edits: &mut Vec<Edit>) -> Option<Tested<'p>> {
    let (file, value, module) = (joint.file, joint.whole, &joint.file.module);
    let assigned = |it: &Node| match &Statement::around(file, it.span)?.node.kind {
        NodeKind::Assign(assign) if assign.value.span == it.span => {
            assign.target.as_name().cloned()
        }
        _ => None,
    };
    let is_free = |name: &Name| !folder.iter().any(|it| module.mentions(it, &|own| own == name));
    if let Some(name) = assigned(value).filter(is_free) {
        return Some(Tested {
            file,
            value,
            name: name.into(),
            declaration: None,
            is_named_here: true,
        });
    }
    // An earlier path with no variable may be getting one too. Python lets a later statement reuse it.
    let statement = Statement::around(file, value.span)?.node;
    let around = module.ancestors(statement.span).into_iter().rfind(|it| it.span != statement.span);
    let scope = around.filter(|_| file.language != Language::Python).unwrap_or(statement);
    let mut rivals = Vec::new();
    module.walk(scope, &mut |node| {
        if node.span.end <= value.span.start && node.as_text().is_none() && rivals.len() < 20 {
            let other = Joint::at(Place { file, span: node.span })
                .filter(|it| subject(it) == subject(joint))
                .map(|it| it.whole);
            rivals.extend(
                other
                    .filter(|it| assigned(it).is_none() && it.span != value.span)
                    .filter(|it| module.function_at(it.span) == module.function_at(value.span))
                    .map(|it| it.span),
            );
            rivals.sort();
            rivals.dedup();
        }
    });
    let name = fresh_name(file, value.span, &format!("{} path", subject(joint)), rivals.len())?;
    let ty = match (file.language, java_class(joint)) {
        (Language::Java, "Path") => java::spelled(file, "java.nio.file.Path", edits),
        (_, "File") => joint.joiner().trim_start_matches("new "),
        (_, other) => other,
    };
    Some(Tested::in_variable(file, value, name, ty))
}

/// What the path is named after.
fn subject<'p>(joint: &Joint<'p>) -> &'p str {
    let name = joint.names[0].last_name().map_or("", |it| it.as_str());
    let is_telling = name.len() > 2
        && !["name", "path", "file", "url"].iter().any(|it| name.to_lowercase().ends_with(it));
    if is_telling { name } else { "file" }
}

fn in_python(
    joint: &Joint<'_>,
    path: &str,
    folder: &[String],
    is_strict: bool,
    edits: &mut Vec<Edit>,
) -> Option<String> {
    let (file, at) = (joint.file, joint.whole.span);
    let has_os = file.source.text.lines().any(|it| it == "import os.path");
    if !has_os {
        edits.extend(Wanted::module("os").import(file, at)?);
    }
    let folder = match folder {
        [only] => format!("os.path.abspath({only})"),
        _ => format!("os.path.abspath(os.path.join({}))", folder.join(", ")),
    };
    if is_strict {
        return Some(format!("not os.path.abspath({path}).startswith({folder} + os.sep)"));
    }
    // FastAPI has a `Path` of its own.
    Some(match Wanted::member("pathlib", "Path").import(file, at) {
        Some(import) => {
            edits.extend(import);
            format!("not Path(os.path.abspath({path})).is_relative_to({folder})")
        }
        None => format!("os.path.commonpath([os.path.abspath({path}), {folder}]) != {folder}"),
    })
}

fn java_class(joint: &Joint<'_>) -> &'static str {
    match joint.form {
        Form::String => "String",
        _ if has_word(joint.joiner(), "File") && joint.form == Form::Arguments => "File",
        _ => "Path",
    }
}

fn in_java(
    joint: &Joint<'_>,
    path: &str,
    folder: &[String],
    edits: &mut Vec<Edit>,
) -> Option<String> {
    let (file, all) = (joint.file, folder.join(", "));
    let made = format!("new {}", joint.joiner().trim_start_matches("new "));
    let (path, folder) = match (java_class(joint), joint.form, folder) {
        ("String", ..) => {
            let paths = java::spelled(file, "java.nio.file.Paths", edits);
            (format!("{paths}.get({path})"), format!("{paths}.get({all})"))
        }
        ("File", _, [only]) => {
            let ty = java_type_of(file, joint.folder[0]).map(Type::short_name);
            let folder = match ty.or(joint.folder[0].as_text().map(|_| "String")) {
                Some("File") => only.clone(),
                Some("String") => format!("{made}({only})"),
                // This takes either type.
                _ => format!("{made}({only}, \".\")"),
            };
            (format!("{path}.toPath()"), format!("{folder}.toPath()"))
        }
        ("File", ..) => (format!("{path}.toPath()"), format!("{made}({all}).toPath()")),
        (_, Form::Object, [only]) => (path.to_owned(), only.clone()),
        (_, Form::Object, [object, rest]) => (path.to_owned(), format!("{object}.resolve({rest})")),
        _ => (path.to_owned(), format!("{}({all})", joint.joiner())),
    };
    let full = ".toAbsolutePath().normalize()";
    // `URI` has a `resolve` too.
    let object = joint.folder.first().filter(|_| joint.form == Form::Object);
    let is_path = |it: &&Node| {
        java_type_of(file, it)
            .map_or(file.source.text.contains("java.nio.file"), |ty| ty.short_name() == "Path")
    };
    object.is_none_or(is_path).then(|| format!("!{path}{full}.startsWith({folder}{full})"))
}
