//! Keeps a name from the request inside the folder that it is joined to.

use semantic::project::Project;
use syntax::Language;
use syntax::file::File;
use syntax::ir::{Call, Node, Span};
use taint::models::Provenance;
use taint::{Flow, StepKind};

use super::imports::Wanted;
use super::{Edit, Fix, usual_quote};

/// A call that joins a folder of the program's to names, and whose result goes straight to the sink.
struct Join<'p> {
    file: &'p File,
    node: &'p Node,
    call: &'p Call,
    names: Vec<&'p Node>,
}

pub fn contain<'p>(project: &Project<'_>, flows: &[&Flow<'p>]) -> Option<Fix> {
    let (join, sink) = (Join::of(flows)?, flows[0].sink.call()?);
    let file = join.file;
    let joiner = file.source.code(join.call.callee.span);
    let imports = |name: &str| {
        file.module.imports.iter().any(|it| it.specifier.split('.').next() == Some(name))
    };
    let is_given = |it: &Node| {
        it.span == join.node.span
            || it.as_name().is_some_and(|name| holds(project, file, name, join.node))
    };
    // To confine a name can leave the folder itself, which must not be removed.
    if !sink.arguments.iter().any(|it| is_given(&it.value))
        || REMOVES.is_match(flows[0].callee.as_str())
    {
        return None;
    }
    let rooted =
        |before: &str| join.names.iter().flat_map(|it| Edit::wrap(it.span, before, ")")).collect();
    let edits = match (file.language, joiner) {
        (Language::Python, "os.path.join") if imports("flask") => join.in_flask(sink)?,
        // Django's helper keeps the result within its first argument, and no deeper.
        (Language::Python, "os.path.join")
            if imports("django") && join.call.arguments.len() == 2 =>
        {
            join.replaced(Wanted::member("django.utils._os", "safe_join"))?
        }
        (Language::JavaScript, "path.join") => {
            let quote = usual_quote(&file.source);
            rooted(&format!("path.join({quote}/{quote}, "))
        }
        (Language::Go, "filepath.Join") => rooted("filepath.Join(\"/\", "),
        _ => return None,
    };
    Some(Fix::to(file, edits))
}

syntax::patterns! {
    REMOVES = r"(?i)\.(rm|rmtree|remove_?all|rimraf|emptydir|rmdir|rename|move)(sync)?$|^rimraf|^fs.*\.remove";
}

fn holds(project: &Project<'_>, file: &File, name: &str, value: &Node) -> bool {
    let bindings = project.bindings(file, file.module.function_at(value.span));
    let definitions = bindings.map_or(&[][..], |it| it.definitions(name));
    matches!(definitions, [syntax::ir::Definition::Assigned(_, it)] if it.value_of(name).is_some_and(|it| it.span == value.span))
}

impl<'p> Join<'p> {
    fn of(flows: &[&Flow<'p>]) -> Option<Self> {
        let (file, mut joined, mut names) =
            (flows.first()?.sink.file, None::<&'p Node>, Vec::new());
        for flow in flows {
            let hole =
                flow.steps.iter().rfind(|it| matches!(it.kind, StepKind::Embedded(_)))?.place;
            let around = file.module.ancestors(hole.span);
            let node = around
                .into_iter()
                .rfind(|it| it.span != hole.span && it.as_call().is_some())
                .filter(|_| hole.file == file)?;
            let name = node
                .as_call()?
                .arguments
                .iter()
                .skip(1)
                .map(|it| &it.value)
                .find(|it| it.span == hole.span)?;
            if flow.provenance != Provenance::Request
                || flow.site != flow.sink
                || joined.replace(node).is_some_and(|it| it.span != node.span)
            {
                return None;
            }
            names.push(name);
        }
        names.sort_by_key(|it| it.span);
        names.dedup_by_key(|it| it.span);
        let (node, is_spread) =
            (joined?, |it: &&Node| matches!(it.kind, syntax::ir::NodeKind::Spread(_)));
        let is_plain = !file.source.code(node.span).contains("..")
            && !file.source.code(node.span).contains('\n')
            && !names.iter().any(is_spread);
        is_plain.then_some(Self { file, node, call: node.as_call()?, names })
    }

    /// The frameworks' helpers refuse any later part that is absolute, so each must be known.
    fn replaced(&self, helper: Wanted<'_>) -> Option<Vec<Edit>> {
        let is_known = |it: &Node| {
            self.names.iter().any(|name| name.span == it.span)
                || it.as_text().is_some_and(|it| !it.starts_with('/'))
        };
        let mut edits = helper.import(self.file, self.node.span)?;
        edits.push(Edit::replace(self.call.callee.span, "safe_join"));
        self.call.arguments[1..].iter().all(|it| is_known(&it.value)).then_some(edits)
    }

    fn in_flask(&self, sink: &Call) -> Option<Vec<Edit>> {
        let (file, span) = (self.file, self.node.span);
        let is_sent = sink.callee.as_name().is_some_and(|it| it == "send_file")
            && sink.arguments[0].value.span == span;
        if let (true, [folder, name]) =
            (is_sent && sink.positional(1).is_none(), &self.call.arguments[..])
        {
            let mut edits = Wanted::member("flask", "send_from_directory").import(file, span)?;
            let operands =
                file.source.code(Span::new(folder.value.span.start, name.value.span.end));
            edits.extend([
                Edit::replace(sink.callee.span, "send_from_directory"),
                Edit::replace(span, operands),
            ]);
            return Some(edits);
        }
        let mut edits = self.replaced(Wanted::member("werkzeug.utils", "safe_join"))?;
        edits.extend(Wanted::member("flask", "abort").import(file, span)?);
        edits.push(Edit::insert(span.end, " or abort(404)"));
        Some(edits)
    }
}
