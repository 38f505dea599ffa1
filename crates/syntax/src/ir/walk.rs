//! Traversals of the IR.

use super::{Function, FunctionId, Module, Name, Node, NodeKind, Span, TOP_LEVEL};

impl Node {
    /// Visits the direct parts in source order. Functions and classes are not entered.
    pub fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Node)) {
        use NodeKind::*;
        match &self.kind {
            Constant(_) | Name(_) | Function(_) | Class(_) | Import(_) | Break | Continue => {}
            Field(inner, _)
            | Formatted { value: inner, .. }
            | Not(inner)
            | Await(inner)
            | Spread(inner)
            | Yield(inner)
            | Comprehension(_, inner) => visit(inner),
            Index(left, right) | Binary(_, left, right) => {
                visit(left);
                visit(right);
            }
            Call(call) => {
                visit(&call.callee);
                call.arguments.iter().for_each(|argument| visit(&argument.value));
            }
            Template(nodes) | Collection(_, nodes) | Block(nodes) | Unknown(nodes) => {
                nodes.iter().for_each(visit);
            }
            Record(entries) => entries.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            Assign(assign) => {
                visit(&assign.target);
                visit(&assign.value);
            }
            If { condition, then, otherwise } => {
                [&**condition, then].into_iter().chain(otherwise.as_deref()).for_each(visit);
            }
            Switch { subject, arms } => {
                visit(subject);
                arms.iter().flat_map(|arm| arm.values.iter().chain([&arm.body])).for_each(visit);
            }
            Loop(repeat) => {
                let each = repeat.each.iter().flat_map(|(item, collection)| [item, collection]);
                each.chain(&repeat.condition).chain([&repeat.body]).for_each(visit);
            }
            Try { body, handlers, finally } => {
                [&**body].into_iter().chain(handlers).chain(finally.as_deref()).for_each(visit);
            }
            Return(value) | Throw(value) => value.as_deref().into_iter().for_each(visit),
        }
    }

    /// Visits this node and all below it. Functions and classes are not entered.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Node)) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }
}

impl Module {
    /// As [`Node::each_child`], but the parts of a function or class count as its children.
    pub fn each_child<'a>(&'a self, node: &'a Node, visit: &mut dyn FnMut(&'a Node)) {
        match node.kind {
            NodeKind::Function(id) => self.each_part_of(id, visit),
            NodeKind::Class(id) => {
                let class = &self.classes[id];
                let values = class.fields.iter().filter_map(|field| field.value.as_ref());
                class.decorators.iter().chain(&class.bases).chain(values).for_each(&mut *visit);
                class.methods.iter().for_each(|&method| self.each_part_of(method, visit));
            }
            _ => node.each_child(visit),
        }
    }

    pub fn each_part_of<'a>(&'a self, id: FunctionId, visit: &mut dyn FnMut(&'a Node)) {
        let function = &self.functions[id];
        let params =
            function.params.iter().flat_map(|param| param.decorators.iter().chain(&param.default));
        function.decorators.iter().chain(params).chain(&function.body).for_each(visit);
    }

    /// Visits `node` and all below it, nested functions and classes included.
    pub fn walk<'a>(&'a self, node: &'a Node, visit: &mut dyn FnMut(&'a Node)) {
        visit(node);
        self.each_child(node, &mut |child| self.walk(child, visit));
    }

    pub fn walk_function<'a>(&'a self, id: FunctionId, visit: &mut dyn FnMut(&'a Node)) {
        self.each_part_of(id, &mut |node| self.walk(node, visit));
    }

    pub fn mentions(&self, node: &Node, wanted: &dyn Fn(&Name) -> bool) -> bool {
        let mut found = false;
        self.walk(node, &mut |inner| found |= inner.as_name().is_some_and(wanted));
        found
    }

    /// The nodes around `span`, from a top-level statement down to the innermost.
    pub fn ancestors(&self, span: Span) -> Vec<&Node> {
        let mut chain = Vec::new();
        let mut next = self.functions[TOP_LEVEL].body.iter().find(|node| node.span.contains(span));
        while let Some(node) = next.take() {
            chain.push(node);
            self.each_child(node, &mut |child| {
                // A name that a definition binds may share the definition's span.
                if child.span.contains(span) && next.is_none_or(|found| found.as_name().is_some()) {
                    next = Some(child);
                }
            });
        }
        chain
    }

    /// The top level first.
    pub fn entries(&self) -> impl Iterator<Item = (FunctionId, &Function)> {
        self.functions.iter().enumerate().filter(|(_, function)| function.is_entry())
    }

    pub fn function_at(&self, span: Span) -> FunctionId {
        let around = self.functions.iter().rposition(|function| function.span.contains(span));
        around.unwrap_or(TOP_LEVEL)
    }

    /// The function, then those that enclose it, ending with the top level.
    pub fn scopes(&self, id: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(id), |&inner| self.functions[inner].parent)
    }

    /// The function that holds this one and lies in no other. The top level has none.
    pub fn outermost(&self, id: FunctionId) -> Option<FunctionId> {
        self.scopes(id).take_while(|it| *it != TOP_LEVEL).last()
    }

    /// Such as `Cart.total.round`; empty at the top level.
    pub fn qualified_name(&self, id: FunctionId) -> String {
        let mut parts = Vec::new();
        for function in self.scopes(id).map(|scope| &self.functions[scope]) {
            parts.push(function.name.as_str());
            parts.extend(function.class.map(|class| self.classes[class].name.as_str()));
        }
        parts.retain(|part| !part.is_empty());
        parts.reverse();
        parts.join(".")
    }

    /// Whether its own function has a handler for what the code throws.
    pub fn is_caught(&self, code: Span) -> bool {
        let around = self.ancestors(code).into_iter().rev();
        around.take_while(|it| !matches!(it.kind, NodeKind::Function(_))).any(|it| match &it.kind {
            NodeKind::Try { body, handlers, .. } => {
                body.span.contains(code) && !handlers.is_empty()
            }
            _ => false,
        })
    }
}
