//! The most that a path can stand for, if what may be unset is.

use syntax::ir::*;

use crate::rules::data_loss::knowledge::KNOWLEDGE;
use crate::rules::data_loss::values::Values;

/// Stands for a part of which nothing is known.
const UNKNOWN: &str = "\0";
/// How many nodes are looked at for one path.
const BUDGET: usize = 200;

#[derive(Clone, Default)]
pub struct WorstPath<'f> {
    text: String,
    /// The value that may be empty, if it is the first or the last part of the path.
    pub empty_start: Option<&'f Node>,
    pub empty_end: Option<&'f Node>,
}

pub enum Reach {
    Root,
    Home,
    WorkingDirectory,
    /// A path at the root that was meant to lie in a folder.
    Unanchored,
    /// The folder that holds the one that was meant.
    Parent,
    Empty,
}

impl<'f> WorstPath<'f> {
    fn of(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    fn empty(cause: &'f Node) -> Self {
        Self { text: String::new(), empty_start: Some(cause), empty_end: Some(cause) }
    }

    fn followed_by(self, next: Self) -> Self {
        let is_filler = |text: &str| text.trim_matches(['/', '*']).is_empty();
        Self {
            empty_start: self.empty_start.or(next.empty_start.filter(|_| self.text.is_empty())),
            empty_end: next.empty_end.or(self.empty_end.filter(|_| is_filler(&next.text))),
            text: self.text + &next.text,
        }
    }

    fn joined(self, next: Self) -> Self {
        // Joining skips an empty part, so the rest is relative and not at the root.
        match self.text.is_empty() {
            true => self.followed_by(next),
            false => self.followed_by(Self::of("/")).followed_by(next),
        }
    }

    pub fn reach(&self) -> Option<Reach> {
        let folder = self.text.trim_end_matches(['/', '\\', '*']);
        Some(match folder {
            "" if self.text.is_empty() => self.empty_end.map(|_| Reach::Empty)?,
            "" if self.text.starts_with('*') => self.empty_end.map(|_| Reach::WorkingDirectory)?,
            "" | "C:" => Reach::Root,
            "~" | "$HOME" => Reach::Home,
            "." => Reach::WorkingDirectory,
            _ if self.empty_start.is_some() && folder.starts_with('/') => Reach::Unanchored,
            _ if self.empty_end.is_some() && self.text.trim_end_matches('*').ends_with('/') => {
                Reach::Parent
            }
            _ => return None,
        })
    }
}

pub struct Evaluator<'v, 'f> {
    values: &'v Values<'f>,
    /// Whether the code tests a variable or an expression, which then counts as sound.
    is_checked: &'v dyn Fn(&Node) -> bool,
    budget: usize,
}

impl<'v, 'f> Evaluator<'v, 'f> {
    pub fn new(values: &'v Values<'f>, is_checked: &'v dyn Fn(&Node) -> bool) -> Self {
        Self { values, is_checked, budget: BUDGET }
    }

    /// The paths that follow `rm -r` in a command line.
    pub fn removed_by_shell(&mut self, command: &'f Node) -> Vec<WorstPath<'f>> {
        let mut words = vec![WorstPath::default()];
        for part in command.string_parts() {
            let pieces = match part.as_text() {
                Some(text) => text.replace(['"', '\''], "").split(' ').map(WorstPath::of).collect(),
                None => vec![self.path(part)],
            };
            let mut pieces = pieces.into_iter();
            let joined =
                words.pop().zip(pieces.next()).map(|(start, rest)| start.followed_by(rest));
            words.extend(joined.into_iter().chain(pieces));
        }
        let words = words.into_iter().skip_while(|it| it.text != "rm").skip(1);
        let (options, paths): (Vec<_>, Vec<_>) = words
            .take_while(|it| !it.text.starts_with(['&', '|', ';', '>']))
            .partition(|it| it.text.starts_with('-'));
        let is_recursive =
            options.iter().any(|it| it.text.contains(['r', 'R']) && it.text != "--force");
        if is_recursive { paths } else { Vec::new() }
    }

    pub fn path(&mut self, node: &'f Node) -> WorstPath<'f> {
        self.budget = self.budget.saturating_sub(1);
        if self.budget == 0 || (self.is_checked)(node) {
            return WorstPath::of(UNKNOWN);
        }
        self.known_path(node).unwrap_or_else(|| WorstPath::of(UNKNOWN))
    }

    fn known_path(&mut self, node: &'f Node) -> Option<WorstPath<'f>> {
        match &node.kind {
            NodeKind::Constant(Constant::Text(text)) => Some(WorstPath::of(text)),
            NodeKind::Template(_) | NodeKind::Binary(Operator::Add, ..) => node
                .string_parts()
                .into_iter()
                .map(|it| self.path(it))
                .reduce(WorstPath::followed_by),
            NodeKind::Binary(Operator::Or, _, default) => Some(self.default(node, default)),
            NodeKind::Await(inner) => Some(self.path(inner)),
            NodeKind::Call(call) => self.call(node, call),
            NodeKind::Field(object, _) | NodeKind::Index(object, _)
                if KNOWLEDGE.folders.environments.is_match(self.values.dotted(object)) =>
            {
                KNOWLEDGE
                    .folders
                    .root_variables
                    .is_match(node.last_name()?.as_str())
                    .then(|| WorstPath::of("~"))
            }
            _ => match self.values.definitions(node) {
                [Definition::Param(param)] => Some(self.default(node, param.default.as_ref()?)),
                // Go's calls give an error as well.
                [Definition::Assigned(_, assign)] if assign.value.as_call().is_some() => {
                    (assign.target.bound_names().first().copied() == node.as_name())
                        .then(|| self.path(&assign.value))
                }
                [Definition::Assigned(_, assign)]
                    if let Some(value) = assign.value_of(node.as_name()?)
                        && !matches!(value.kind, NodeKind::Import(_)) =>
                {
                    Some(self.path(value))
                }
                _ if self.is_own(node) => Some(self.path(self.values.resolved(node))),
                _ => self
                    .values
                    .project
                    .constant_text(self.values.file, node)
                    .map(|it| WorstPath::of(&it)),
            },
        }
    }

    /// Whether `node` names a value in this file. Another file may test its own values.
    fn is_own(&self, node: &'f Node) -> bool {
        !std::ptr::eq(self.values.resolved(node), node)
    }

    /// The path of `whole` when it falls back on `default`.
    fn default(&mut self, whole: &'f Node, default: &'f Node) -> WorstPath<'f> {
        let path = self.path(default);
        if path.text.is_empty() { WorstPath::empty(whole) } else { path }
    }

    fn call(&mut self, node: &'f Node, call: &'f Call) -> Option<WorstPath<'f>> {
        let (folders, callee) = (&KNOWLEDGE.folders, self.values.dotted(&call.callee));
        let name = callee.rsplit('.').next().unwrap_or_default();
        let first = call.positional(0);
        let is_lookup = folders.lookups.is_match(&callee);
        let key = first.and_then(Node::as_text).filter(|_| is_lookup);
        if folders.roots.is_match(&callee)
            || key.is_some_and(|it| folders.root_variables.is_match(it.as_str()))
        {
            return Some(WorstPath::of("~"));
        }
        if folders.empty_if_unset.is_match(&callee) {
            return Some(WorstPath::empty(node));
        }
        if is_lookup {
            return Some(self.default(node, call.positional(1).or(call.keyword("default"))?));
        }
        if folders.defaults.is_match(name) {
            return Some(first.map_or(WorstPath::empty(node), |it| self.default(node, it)));
        }
        let is_join =
            folders.joins.is_match(name) && (name != "get" || callee.ends_with("Paths.get"));
        if !is_join && !folders.anchored.is_match(name) && !folders.unchanged.is_match(name) {
            return None;
        }
        let receiver = call.method().map(|(object, _)| object).filter(|it| !self.is_namespace(it));
        let given = (0..).map_while(|index| call.positional(index));
        let parts = receiver.into_iter().chain(given).take(if is_join { usize::MAX } else { 1 });
        let mut path = parts.map(|it| self.path(it)).reduce(WorstPath::joined)?;
        if path.text.is_empty() && folders.anchored.is_match(name) {
            path.text.push('.');
        }
        Some(path)
    }

    /// Whether `node` is a module or a class, such as `os.path`, and not a value.
    fn is_namespace(&self, node: &'f Node) -> bool {
        let is_variable = self.values.definitions(node).iter().any(|it| match it {
            Definition::Assigned(_, own) => {
                !matches!(Chain::of(&own.value).root.kind, NodeKind::Import(_))
            }
            _ => true,
        });
        !is_variable && KNOWLEDGE.folders.namespaces.is_match(self.values.dotted(node))
    }
}
