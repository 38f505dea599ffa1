//! A run of calls and fields, such as `db.table("a").where(b).delete()`.

use rustc_hash::FxHashSet;

use super::{Call, Function, Name, Node, NodeKind, Span};

pub struct Chain<'f> {
    /// What the first link is taken from. A plain function is both the root and a link.
    pub root: &'f Node,
    pub links: Vec<Link<'f>>,
}

pub struct Link<'f> {
    pub name: &'f str,
    pub call: Option<&'f Call>,
    /// From the root for the first call, and from its own name for a later one.
    pub span: Span,
}

impl<'f> Chain<'f> {
    pub fn of(node: &'f Node) -> Self {
        let (mut root, mut links) = (node, Vec::new());
        loop {
            match &root.kind {
                NodeKind::Await(inner) => root = inner,
                NodeKind::Field(object, name) => {
                    links.push(Link { name, call: None, span: root.span });
                    root = object;
                }
                NodeKind::Call(call) => {
                    let name = call.callee.last_name().map_or("", |it| it.as_str());
                    let object = call.method().map(|(object, _)| object);
                    let start = match object.and_then(Node::as_call) {
                        Some(_) => call.callee.span.end.saturating_sub(name.len() as u32),
                        None => root.span.start,
                    };
                    links.push(Link {
                        name,
                        call: Some(call),
                        span: Span::new(start, root.span.end),
                    });
                    root = object.unwrap_or(&call.callee);
                }
                _ => break,
            }
        }
        links.reverse();
        Self { root, links }
    }

    pub fn calls(&self) -> impl Iterator<Item = (&Link<'f>, &'f Call)> {
        self.links.iter().filter_map(|link| Some((link, link.call?)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.links.iter().any(|link| link.name == name)
    }
}

/// The value of a key in a record.
pub fn entry<'f>(record: &'f Node, key: &str) -> Option<&'f Node> {
    let NodeKind::Record(entries) = &record.kind else { return None };
    entries
        .iter()
        .find(|(own, _)| own.as_text().is_some_and(|it| it == key))
        .map(|(_, value)| value)
}

/// A call that no other call is chained to.
pub struct WholeChain<'f> {
    pub node: &'f Node,
    pub chain: Chain<'f>,
    /// The variable that takes its value.
    pub variable: Option<&'f Name>,
    pub is_awaited: bool,
}

impl Function {
    /// Visits its own nodes and annotations, without those of the functions in it.
    pub fn walk_own<'f>(&'f self, visit: &mut dyn FnMut(&'f Node)) {
        self.decorators.iter().chain(&self.body).for_each(|node| node.walk(visit));
    }

    pub fn chains(&self) -> Vec<WholeChain<'_>> {
        let (mut chains, mut seen) = (Vec::new(), FxHashSet::default());
        let (mut assigned, mut awaited) = (None, None);
        self.walk_own(&mut |node| match &node.kind {
            NodeKind::Assign(assign) => {
                let name = assign.target.bound_names().first().copied();
                assigned = name.map(|it| (assign.value.span, it));
            }
            NodeKind::Await(inner) => {
                awaited = Some(inner.span);
                assigned.iter_mut().filter(|it| it.0 == node.span).for_each(|it| it.0 = inner.span);
            }
            NodeKind::Call(call) if !seen.contains(&std::ptr::from_ref(&**call)) => {
                let chain = Chain::of(node);
                seen.extend(chain.calls().map(|(_, call)| std::ptr::from_ref(call)));
                let variable = assigned.filter(|it| it.0 == node.span).map(|it| it.1);
                chains.push(WholeChain {
                    node,
                    chain,
                    variable,
                    is_awaited: awaited == Some(node.span),
                });
            }
            _ => {}
        });
        chains
    }
}
