//! Statements and expressions. They share one type, since some languages do not tell them apart.

use super::{ClassId, FunctionId, ImportId, Name, Span, Type};

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub kind: NodeKind,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Constant(Constant),
    Name(Name),
    Field(Box<Node>, Name),
    Index(Box<Node>, Box<Node>),
    Call(Box<Call>),
    /// A string with holes: text constants and the values between them.
    Template(Vec<Node>),
    /// A hole with a conversion, a width or the like.
    Formatted {
        value: Box<Node>,
        as_number: bool,
    },
    Binary(Operator, Box<Node>, Box<Node>),
    Not(Box<Node>),
    Await(Box<Node>),
    Spread(Box<Node>),
    /// Also a pattern, and the several results of one call.
    Collection(Shape, Vec<Node>),
    /// Keys and values; also a pattern. The key of a `Spread` means nothing.
    Record(Vec<(Node, Node)>),
    /// Collects the values that the body of the inner loop takes.
    Comprehension(Shape, Box<Node>),
    Function(FunctionId),
    Class(ClassId),
    Import(ImportId),
    Assign(Box<Assign>),
    /// Its value is that of its last node.
    Block(Vec<Node>),
    If {
        condition: Box<Node>,
        then: Box<Node>,
        otherwise: Option<Box<Node>>,
    },
    Switch {
        subject: Box<Node>,
        arms: Vec<Arm>,
    },
    Loop(Box<Loop>),
    Try {
        body: Box<Node>,
        handlers: Vec<Node>,
        finally: Option<Box<Node>>,
    },
    Return(Option<Box<Node>>),
    Yield(Box<Node>),
    Throw(Option<Box<Node>>),
    Break,
    Continue,
    /// Anything else. Its parts run, and nothing is known of its value.
    Unknown(Vec<Node>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Null,
    Bool(bool),
    Integer(i64),
    Text(Name),
    Regex(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Adds numbers or joins strings.
    Add,
    Subtract,
    Multiply,
    /// Of two integers, it gives an integer.
    Quotient,
    /// Also fills in a format string that is not a literal.
    Remainder,
    /// Any other operator that gives a number.
    Arithmetic,
    And,
    /// In a pattern, the right side is a default.
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// The right side holds the left.
    In,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    List,
    Tuple,
    Set,
    Map,
    /// Computed on demand, and used up by reading.
    Stream,
    /// A pattern for a call's results. If their positions are not known, the first takes the value.
    Results,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Node,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub keyword: Option<Name>,
    pub value: Node,
}

#[derive(Clone, Debug)]
pub struct Assign {
    pub target: Node,
    pub ty: Option<Type>,
    pub value: Node,
    /// The target's names end with the enclosing block.
    pub is_block_scoped: bool,
}

#[derive(Clone, Debug)]
pub struct Arm {
    /// The values that select this arm. None at all makes it the default.
    pub values: Vec<Node>,
    pub body: Node,
    pub falls_through: bool,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// The pattern that takes each item, and the collection.
    pub each: Option<(Node, Node)>,
    pub condition: Option<Node>,
    pub body: Node,
}

impl NodeKind {
    pub fn at(self, span: Span) -> Node {
        Node { span, kind: self }
    }

    pub fn text(text: &str) -> Self {
        Self::Constant(Constant::Text(text.into()))
    }

    pub fn nothing() -> Self {
        Self::Unknown(Vec::new())
    }

    pub fn assign(target: Node, value: Node) -> Self {
        Self::Assign(Box::new(Assign { target, ty: None, value, is_block_scoped: false }))
    }

    pub fn binary(operator: Operator, left: Node, right: Node) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    pub fn call(callee: Node, arguments: impl IntoIterator<Item = Node>) -> Self {
        let arguments = arguments.into_iter().map(|value| Argument { keyword: None, value });
        Self::Call(Box::new(Call { callee, arguments: arguments.collect() }))
    }

    pub fn branch(condition: Node, then: Node, otherwise: Option<Node>) -> Self {
        let (condition, then) = (Box::new(condition), Box::new(then));
        Self::If { condition, then, otherwise: otherwise.map(Box::new) }
    }

    pub fn repeat(each: Option<(Node, Node)>, condition: Option<Node>, body: Node) -> Self {
        Self::Loop(Box::new(Loop { each, condition, body }))
    }
}

impl Node {
    pub fn as_name(&self) -> Option<&Name> {
        if let NodeKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    pub fn as_text(&self) -> Option<&Name> {
        if let NodeKind::Constant(Constant::Text(text)) = &self.kind { Some(text) } else { None }
    }

    /// Those of a collection, or else the node alone.
    pub fn items(&self) -> &[Node] {
        match &self.kind {
            NodeKind::Collection(_, items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let NodeKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    /// Whether it stands for no code at all, as the value of a bare declaration does.
    pub fn is_nothing(&self) -> bool {
        matches!(&self.kind, NodeKind::Unknown(parts) if parts.is_empty())
    }

    /// `c` for `c`, `a.b.c` and `a["c"]`.
    pub fn last_name(&self) -> Option<&Name> {
        match &self.kind {
            NodeKind::Name(name) | NodeKind::Field(_, name) => Some(name),
            NodeKind::Index(_, key) => key.as_text(),
            _ => None,
        }
    }

    /// `a` for `a.b[c].d()`.
    pub fn root_name(&self) -> Option<&Name> {
        match &self.kind {
            NodeKind::Field(inner, _) | NodeKind::Index(inner, _) | NodeKind::Await(inner) => {
                inner.root_name()
            }
            NodeKind::Call(call) => call.callee.root_name(),
            _ => self.as_name(),
        }
    }

    /// The names that this node binds when it is a pattern.
    pub fn bound_names(&self) -> Vec<&Name> {
        match &self.kind {
            NodeKind::Name(name) => vec![name],
            NodeKind::Collection(_, items) => items.iter().flat_map(Self::bound_names).collect(),
            NodeKind::Record(entries) => {
                entries.iter().flat_map(|(_, value)| value.bound_names()).collect()
            }
            NodeKind::Spread(inner) | NodeKind::Binary(Operator::Or, inner, _) => {
                inner.bound_names()
            }
            _ => Vec::new(),
        }
    }

    /// The operands of a string that is put together with `+` and templates, in order.
    pub fn string_parts(&self) -> Vec<&Node> {
        match &self.kind {
            NodeKind::Template(parts) => parts.iter().collect(),
            NodeKind::Binary(Operator::Add, left, right) => {
                let mut parts = left.string_parts();
                match right.kind {
                    // A sum in brackets may be one of numbers.
                    NodeKind::Binary(..) => parts.push(right),
                    _ => parts.extend(right.string_parts()),
                }
                parts
            }
            _ => vec![self],
        }
    }
}

impl Assign {
    /// The code that gives `name` its value: also `y` for `b` in `a, b = x, y`.
    pub fn value_of(&self, name: &str) -> Option<&Node> {
        match (&self.target.kind, &self.value.kind) {
            (NodeKind::Name(own), _) if own == name => Some(&self.value),
            (NodeKind::Collection(_, names), NodeKind::Collection(_, values))
                if names.len() == values.len() =>
            {
                values.get(names.iter().position(|it| it.as_name().is_some_and(|own| own == name))?)
            }
            _ => None,
        }
    }
}

impl Call {
    /// The object and the name of a method call.
    pub fn method(&self) -> Option<(&Node, &Name)> {
        if let NodeKind::Field(object, name) = &self.callee.kind {
            Some((object, name))
        } else {
            None
        }
    }

    pub fn positional(&self, index: usize) -> Option<&Node> {
        let mut unnamed = self.arguments.iter().filter(|argument| argument.keyword.is_none());
        unnamed.nth(index).map(|argument| &argument.value)
    }

    pub fn keyword(&self, name: &str) -> Option<&Node> {
        let named = self.arguments.iter().find(|given| given.keyword.as_deref() == Some(name));
        named.map(|argument| &argument.value)
    }
}
