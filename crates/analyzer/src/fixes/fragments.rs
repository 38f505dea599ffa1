//! Finds the pieces of a query that a function builds in several statements.

use syntax::file::File;
use syntax::ir::*;

/// A piece of SQL, and the statement that adds it.
#[derive(Clone, Copy)]
pub struct Fragment<'f> {
    pub statement: &'f Node,
    pub string: &'f Node,
}

/// A variable that gets its value once and then only grows: a string, or a list.
pub struct Accumulator<'f> {
    pub name: &'f Name,
    pub start: Fragment<'f>,
    pub additions: Vec<Fragment<'f>>,
    /// Where it is read for anything else.
    pub uses: Vec<&'f Node>,
}

impl<'f> Accumulator<'f> {
    /// The variable that `mention` names, if it belongs to the function around that.
    pub fn of(file: &'f File, mention: &'f Node) -> Option<Self> {
        let (name, module) = (mention.as_name()?, &file.module);
        let function = module.function_at(mention.span);
        let bindings = Bindings::of(&module.functions[function]);
        let &Definition::Assigned(statement, assign) = bindings.definitions(name).first()? else {
            return None;
        };
        let start = Fragment { statement, string: &assign.value };
        let (mut additions, mut uses) = (Vec::<Fragment<'f>>::new(), Vec::new());
        module.walk_function(function, &mut |node| {
            additions.extend(addition(node, name));
            let is_target = |it: &Fragment<'_>| {
                it.statement.span.contains(node.span) && !it.string.span.contains(node.span)
            };
            if node.as_name() == Some(name)
                && !is_target(&start)
                && !additions.iter().any(is_target)
            {
                uses.push(node);
            }
        });
        let is_local = |it: &Fragment<'_>| module.function_at(it.statement.span) == function;
        let is_in_scope =
            enclosing(file, statement).is_none_or(|it| it.span.contains(mention.span));
        (assign.target.as_name().is_some() && is_in_scope && additions.iter().all(is_local))
            .then_some(Self { name, start, additions, uses })
    }

    /// The items that it starts with, if it is a list.
    pub fn first_items(&self) -> Option<&'f [Node]> {
        match &self.start.string.kind {
            NodeKind::Collection(Shape::List, items) => Some(items),
            _ => None,
        }
    }
}

/// `name += string`, or `name.append(string)`.
fn addition<'f>(statement: &'f Node, name: &Name) -> Option<Fragment<'f>> {
    let (target, string) = match &statement.kind {
        NodeKind::Assign(assign) => match &assign.value.kind {
            NodeKind::Binary(Operator::Add, old, string) if old.as_name() == Some(name) => {
                (&assign.target, &**string)
            }
            _ => return None,
        },
        NodeKind::Call(call) => match (call.method()?, &call.arguments[..]) {
            ((list, method), [only]) if matches!(method.as_str(), "append" | "push") => {
                (list, &only.value)
            }
            _ => return None,
        },
        _ => return None,
    };
    let is_one = !matches!(string.kind, NodeKind::Spread(_) | NodeKind::Collection(..));
    (target.as_name() == Some(name) && is_one).then_some(Fragment { statement, string })
}

pub fn enclosing<'f>(file: &'f File, node: &Node) -> Option<&'f Node> {
    file.module.ancestors(node.span).into_iter().rfind(|it| it.span != node.span)
}

/// The fragments that hold the values of the query that `argument` gives, in order.
pub struct Query<'f> {
    /// The statement that starts them.
    pub start: &'f Node,
    pub fragments: Vec<Fragment<'f>>,
    /// The text around them, where they are the items of a list that is joined.
    pub frame: Vec<&'f Node>,
}

impl<'f> Query<'f> {
    pub fn of(file: &'f File, argument: &'f Node) -> Option<Self> {
        let text = Accumulator::of(file, argument).filter(|it| it.uses.len() == 1);
        let fragments = match &text {
            Some(text) => [text.start].into_iter().chain(text.additions.iter().copied()).collect(),
            None if argument.as_name().is_some() => return None,
            None => vec![Fragment { statement: argument, string: argument }],
        };
        let is_before = |it: &Fragment<'_>| it.statement.span.start <= argument.span.start;
        if !fragments.iter().all(is_before) {
            return None;
        }
        let (mut frame, mut lists) =
            (Vec::from_iter(fragments.iter().map(|it| it.string)), Vec::new());
        for fragment in &fragments {
            find_lists(file, fragment.string, &[], &mut frame, &mut lists);
        }
        let Some(list) = lists.first() else {
            return Some(Self { start: text?.start.statement, fragments, frame: Vec::new() });
        };
        frame.extend(list.first_items()?);
        (lists.len() == 1).then(|| Self {
            start: list.start.statement,
            fragments: list.additions.clone(),
            frame,
        })
    }
}

/// Follows the holes of `string` through variables with one use, such as a `where`. `way` leads to it.
fn find_lists<'f>(
    file: &'f File,
    string: &'f Node,
    way: &[&'f Node],
    frame: &mut Vec<&'f Node>,
    lists: &mut Vec<Accumulator<'f>>,
) {
    for hole in string.string_parts() {
        let way = [way, &[hole]].concat();
        let inner = match (&hole.kind, Accumulator::of(file, hole)) {
            (NodeKind::If { then, otherwise: Some(it), .. }, _) if it.as_text().is_some() => then,
            (_, Some(it)) if it.additions.is_empty() && it.uses.len() == 1 => it.start.string,
            _ => {
                lists.extend(joined_list(file, &way));
                continue;
            }
        };
        if inner.span.start < hole.span.end {
            frame.push(inner);
            find_lists(file, inner, &way, frame, lists);
        }
    }
}

/// The list that the last hole of `way` joins, if each of its items is sure to end up in the first just once.
fn joined_list<'f>(file: &'f File, way: &[&'f Node]) -> Option<Accumulator<'f>> {
    let (joining, call) = (way.last()?.span, way.last()?.as_call()?);
    let (object, _) = call.method().filter(|(_, method)| *method == "join")?;
    let mention = if object.as_text().is_some() { call.positional(0)? } else { object };
    let list = Accumulator::of(file, mention)?;
    let mut tests = Vec::new();
    for hole in way {
        for node in file.module.ancestors(hole.span) {
            match &node.kind {
                _ if node.span.contains(list.start.statement.span) || node.span == hole.span => {}
                NodeKind::If { condition, then, .. } if then.span.contains(hole.span) => tests
                    .push(is_test_for_items(file, condition, list.name).then_some(condition.span)?),
                NodeKind::If { .. } | NodeKind::Loop(_) | NodeKind::Switch { .. } => return None,
                _ => {}
            }
        }
    }
    let is_known =
        |it: &&Node| it.span == mention.span || tests.iter().any(|t| t.contains(it.span));
    let is_complete = list.additions.iter().all(|it| it.statement.span.end <= joining.start);
    (is_complete && list.uses.iter().all(is_known)).then_some(list)
}

fn is_test_for_items(file: &File, condition: &Node, list: &str) -> bool {
    let code = file.source.normalised(condition.span);
    let size = code.trim_end_matches(">0").trim_end_matches(".length");
    size == list || size.strip_prefix("len") == Some(list)
}
