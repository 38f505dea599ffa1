//! The bookkeeping that every front end needs while it lowers a file.

use super::ParseError;
use crate::ir::*;
use crate::text::words::names_in;

/// Every later pass recurses over the IR, and relies on this bound.
const MAX_DEPTH: usize = 1000;

pub struct Builder {
    pub module: Module,
    /// The function being lowered.
    pub current: FunctionId,
    /// The timing of imports in the statement being lowered.
    pub timing: Timing,
    depth: usize,
    too_deep_at: Option<u32>,
    /// How many imports there were when aliases were last looked for.
    imports_seen: usize,
}

impl Builder {
    pub fn new(text: &str) -> Self {
        let top = Function { span: Span::new(0, text.len() as u32), ..Function::default() };
        Self {
            module: Module { functions: vec![top], ..Module::default() },
            current: TOP_LEVEL,
            timing: Timing::Eager,
            depth: 0,
            too_deep_at: None,
            imports_seen: 0,
        }
    }

    pub fn finish(mut self, body: Vec<Node>) -> Result<Module, ParseError> {
        body.iter().for_each(|statement| self.note_aliases(statement));
        self.module.functions[TOP_LEVEL].body = body;
        match self.too_deep_at {
            Some(offset) => {
                Err(ParseError { offset, message: format!("nested over {MAX_DEPTH} levels deep") })
            }
            None => Ok(self.module),
        }
    }

    /// Starts a function, so that those inside it have a parent. Pair with `end_function`.
    pub fn begin_function(&mut self) {
        self.module.functions.push(Function { parent: Some(self.current), ..Function::default() });
        self.current = self.module.functions.len() - 1;
    }

    pub fn end_function(&mut self, function: Function) -> FunctionId {
        let id = self.current;
        let parent = self.module.functions[id].parent;
        self.module.functions[id] = Function { parent, ..function };
        self.current = parent.unwrap_or(TOP_LEVEL);
        id
    }

    /// Reserves an id, so that methods can name their class before it is complete.
    pub fn begin_class(&mut self) -> ClassId {
        self.module.classes.push(Class::default());
        self.module.classes.len() - 1
    }

    pub fn import(&mut self, specifier: &str, member: Option<&str>, span: Span) -> ImportId {
        let in_function = self.current != TOP_LEVEL && self.timing == Timing::Eager;
        let timing = if in_function { Timing::Lazy } else { self.timing };
        let (specifier, member) = (specifier.into(), member.map(Name::from));
        self.module.imports.push(Import { specifier, member, span, timing });
        self.module.imports.len() - 1
    }

    fn note_aliases(&mut self, statement: &Node) {
        let Module { imports, aliases, .. } = &mut self.module;
        self.imports_seen = imports.len();
        statement.walk(&mut |node| {
            let NodeKind::Assign(assign) = &node.kind else { return };
            let NodeKind::Import(id) = assign.value.kind else { return };
            let Import { specifier, member, .. } = &imports[id];
            let own = member.as_ref().filter(|it| *it != DEFAULT_EXPORT).unwrap_or(specifier);
            let names = match &assign.target.kind {
                NodeKind::Record(entries) => {
                    entries.iter().map(|(key, it)| (it, key.as_text().map(Name::as_str))).collect()
                }
                _ => vec![(&assign.target, names_in(own).next_back())],
            };
            let names = names.into_iter().filter_map(|(local, own)| local.as_name().zip(own));
            // A front end may make up a name for a whole path.
            let is_alias =
                |(local, own): &(&Name, &str)| local != own && !local.contains([':', '.', '/']);
            aliases.extend(names.filter(is_alias).map(|it| (it.0.clone(), it.1.into())));
        });
    }
}

pub trait Lowering: Sized {
    fn builder(&mut self) -> &mut Builder;

    /// Lowers one level of nesting, unless that would pass the limit.
    fn nested(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> NodeKind) -> Node {
        let builder = self.builder();
        if builder.depth >= MAX_DEPTH {
            builder.too_deep_at.get_or_insert(span.start);
            return NodeKind::nothing().at(span);
        }
        builder.depth += 1;
        let node = lower(self).at(span);
        let builder = self.builder();
        builder.depth -= 1;
        if builder.module.imports.len() > builder.imports_seen
            && matches!(node.kind, NodeKind::Assign(_) | NodeKind::Block(_))
        {
            builder.note_aliases(&node);
        }
        node
    }

    fn with_timing<T>(&mut self, timing: Timing, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.builder().timing, timing);
        let lowered = lower(self);
        self.builder().timing = outer;
        lowered
    }
}

/// `name = value`, for a definition or an import.
pub fn bind(name: &str, value: NodeKind, span: Span) -> NodeKind {
    NodeKind::assign(NodeKind::Name(name.into()).at(Span::at(span.start)), value.at(span))
}

/// Joins operands as a balanced tree, so that a long flat list does not nest deeply.
pub fn balanced(operator: Operator, mut operands: Vec<Node>) -> Node {
    if operands.len() <= 1 {
        return operands.pop().unwrap_or(NodeKind::nothing().at(Span::default()));
    }
    let right = balanced(operator, operands.split_off(operands.len() / 2));
    let left = balanced(operator, operands);
    let span = Span::new(left.span.start, right.span.end);
    NodeKind::binary(operator, left, right).at(span)
}
