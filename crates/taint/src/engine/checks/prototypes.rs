//! JavaScript functions that go down into an object by keys of which they refuse none.

use semantic::names::Symbol;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::{Function, FunctionId, Name, Node, NodeKind, TOP_LEVEL};
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;

use crate::engine::Engine;

patterns! {
    REFUSES = r#"__proto__|["']prototype["']|Object\.create\(null\)|Object\.freeze\(Object\.prototype"#;
    TAKES_KEYS = r"\bfor\s*\([^;)]*\sin\s|\b(keys|entries|ownKeys|forOwn|forIn|getOwnPropertyNames)\(";
}

impl<'p> Engine<'p> {
    pub(crate) fn check_prototypes(&mut self, file: &'p File) {
        if file.language != Language::JavaScript {
            return;
        }
        for (id, function) in file.module.functions.iter().enumerate() {
            if id != TOP_LEVEL
                && let Some(write) = unguarded_write(file, id, function)
                && !self.refuses_keys(file, id)
            {
                self.note_misuse(Place { file, span: write.span }, "prototype", "copy", true);
            }
        }
    }

    /// In its own code, or in a list or a helper that it names.
    fn refuses_keys(&self, file: &'p File, id: FunctionId) -> bool {
        let refuses = |file: &File, span| REFUSES.is_match(file.source.bare(span));
        let mut found = refuses(file, file.module.functions[id].span);
        file.module.walk_function(id, &mut |node| {
            found |= match node.as_name().map(|_| self.project.resolve(file, node)) {
                Some(Symbol::Function(file, id)) => refuses(file, file.module.functions[id].span),
                Some(Symbol::Value(file, value)) => refuses(file, value.span),
                _ => false,
            };
        });
        found
    }
}

/// `object` and `key` for `object[key]`.
fn computed(node: &Node) -> Option<(&Name, &Node)> {
    let NodeKind::Index(object, key) = &node.kind else { return None };
    object.as_name().zip(Some(&**key).filter(|it| !matches!(it.kind, NodeKind::Constant(_))))
}

/// The write of a function that also reads what the same object has under a computed key, and goes
/// on with that: by calling itself, or in a loop along a path.
fn unguarded_write<'p>(file: &'p File, id: FunctionId, function: &'p Function) -> Option<&'p Node> {
    let module = &file.module;
    // As in `const merge = exports.merge = function`, a function goes by what it is assigned to.
    let is_own = |name: &str| {
        name == function.name
            || has_word(
                file.source
                    .before_on_line(function.span.start)
                    .split('(')
                    .next()
                    .unwrap_or_default(),
                name,
            )
    };
    let (mut assignments, mut recursions) = (Vec::new(), Vec::new());
    module.walk_function(id, &mut |node| match &node.kind {
        NodeKind::Assign(assign) => assignments.push((node, &**assign)),
        NodeKind::Call(call) if call.callee.last_name().is_some_and(|it| is_own(it)) => {
            recursions.push(&**call)
        }
        _ => {}
    });
    let reads = |node: &Node, object: &Name| {
        let mut found = false;
        node.walk(&mut |it| found |= computed(it).is_some_and(|it| it.0 == object));
        found
    };
    let code = || file.source.bare(function.span);
    let goes_down = |object: &Name| {
        // The variables that hold a part of the object.
        let mut parts: Vec<&Name> = Vec::new();
        let holds_part = |node: &Node, parts: &[&Name]| {
            reads(node, object) || module.mentions(node, &|it| parts.contains(&it))
        };
        for (_, assign) in &assignments {
            parts.extend(assign.target.as_name().filter(|_| holds_part(&assign.value, &parts)));
        }
        let mut given = recursions.iter().flat_map(|it| it.arguments.iter().take(2));
        let is_merged =
            given.any(|it| holds_part(&it.value, &parts)) && TAKES_KEYS.is_match(code());
        let definitions = assignments.iter().filter(|it| it.1.target.as_name() == Some(object));
        let moves_on =
            definitions.count() > 1 || function.params.iter().any(|it| it.name == *object);
        let is_walked = parts.contains(&object) && moves_on && code().contains(".split(");
        is_merged || is_walked
    };
    let writes = assignments.iter().filter_map(|(node, it)| Some((*node, computed(&it.target)?.0)));
    writes
        .rev()
        .find(|(_, object)| {
            (!recursions.is_empty() || code().contains(".split(")) && goes_down(object)
        })
        .map(|it| it.0)
}
