//! The language-neutral form of a source file. Checks read this, never a syntax tree.

mod bindings;
mod chain;
mod node;
mod walk;

pub use bindings::{Bindings, Definition};
pub use chain::{Chain, Link, WholeChain, entry};
pub use node::*;

pub type Name = smol_str::SmolStr;
pub type FunctionId = usize;
pub type ClassId = usize;
pub type ImportId = usize;

/// The function that holds a file's top-level statements.
pub const TOP_LEVEL: FunctionId = 0;
/// The name of what a module exports as a whole.
pub const DEFAULT_EXPORT: &str = "default";
/// The name in an import or export of everything that another module offers.
pub const EVERYTHING: &str = "*";
/// The type of a field or a parameter that a framework limits to harmless values.
pub const CHECKED_TYPE: &str = "#checked";
/// The type of a text field that a validator looks over, to an effect that is not known.
pub const VETTED_TYPE: &str = "#vetted";
/// The types of a text that must hold a match of a pattern, and of one that must be a match. Their
/// argument is named `/pattern/`, or by the constant that holds it.
pub const PATTERN_TYPES: [&str; 2] = ["#holding", "#matching"];

/// Byte offsets into a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn at(offset: u32) -> Self {
        Self::new(offset, offset)
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

#[derive(Debug, Default)]
pub struct Module {
    /// Each function comes after the one that encloses it.
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// For each name that an import gives to something that is called otherwise, its own name.
    pub aliases: rustc_hash::FxHashMap<Name, Name>,
    /// In order. A string that stands alone as a statement is one too.
    pub comments: Vec<Span>,
    /// Test code in a file that is not a test. It is not lowered.
    pub tests: Vec<Span>,
    /// Blocks, with their braces, that declare nothing for other files.
    pub closed_blocks: Vec<Span>,
    /// The handlers that take any error, each with the name that it gives to it.
    pub caught: Vec<(Span, Name)>,
    /// Why a part of the file is not in the module.
    pub gap: Option<&'static str>,
}

impl Module {
    /// What its library or module calls the thing that this file knows as `name`.
    pub fn original<'a>(&'a self, name: &'a str) -> &'a str {
        self.aliases.get(name).map_or(name, Name::as_str)
    }

    /// The last part of a type's name, however it is imported.
    pub fn type_name<'a>(&'a self, ty: &'a Type) -> &'a str {
        self.aliases.get(&ty.name).map_or(ty.short_name(), Name::as_str)
    }

    /// Its text with its closed blocks emptied, which is far quicker to parse. Offsets stay.
    pub fn skeleton(&self, text: &str) -> String {
        let mut bytes = text.to_owned().into_bytes();
        for block in &self.closed_blocks {
            if let Some([b'{', inside @ .., b'}']) =
                bytes.get_mut(block.start as usize..block.end as usize)
            {
                inside.fill(b' ');
            }
        }
        String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
    }
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    pub parent: Option<FunctionId>,
    pub class: Option<ClassId>,
    /// What the body calls the object of a method. It is not among `params`.
    pub receiver: Option<Name>,
    pub is_constructor: bool,
    /// Reading a field of this name calls the function.
    pub is_getter: bool,
    pub is_private: bool,
    /// It has no body, so a call goes to the classes that implement it. One whose only parameter
    /// `is_rest` gets the arguments under this function's names for them.
    pub is_abstract: bool,
    pub params: Vec<Param>,
    pub returns: Option<Type>,
    pub decorators: Vec<Node>,
    pub body: Vec<Node>,
}

impl Function {
    /// Any other is a closure, which runs as part of the function around it.
    pub fn is_entry(&self) -> bool {
        self.class.is_some() || self.parent.is_none_or(|parent| parent == TOP_LEVEL)
    }
}

#[derive(Debug, Default)]
pub struct Param {
    pub name: Name,
    pub span: Span,
    pub ty: Option<Type>,
    pub default: Option<Node>,
    pub decorators: Vec<Node>,
    /// Collects the arguments that no other parameter takes.
    pub is_rest: bool,
}

/// A class, a struct or an interface.
#[derive(Debug, Default)]
pub struct Class {
    pub name: Name,
    /// What it extends and implements.
    pub bases: Vec<Node>,
    pub decorators: Vec<Node>,
    pub fields: Vec<Field>,
    pub methods: Vec<FunctionId>,
    pub role: ClassRole,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ClassRole {
    #[default]
    Class,
    /// Implemented by the classes that list it among their `bases`.
    Interface,
    /// Implemented by every class that has its methods.
    StructuralInterface,
    /// Its values are a fixed few, so they carry no request data.
    Enumeration,
    /// More methods and bases for the class that this file knows by the same name. It binds no name.
    Extension,
}

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Option<Node>,
}

/// A declared type, without any "or null".
#[derive(Clone, Debug)]
pub struct Type {
    /// As written, with dots between the parts.
    pub name: Name,
    pub arguments: Vec<Type>,
}

impl Type {
    pub fn named(name: impl Into<Name>) -> Self {
        Self { name: name.into(), arguments: Vec::new() }
    }

    pub fn short_name(&self) -> &str {
        self.name.rsplit(['.', '/']).next().unwrap_or_default()
    }
}

#[derive(Debug)]
pub struct Import {
    /// The module, as written.
    pub specifier: Name,
    /// The name taken from it, or `None` for the module itself.
    pub member: Option<Name>,
    pub span: Span,
    pub timing: Timing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Runs while the importing module loads.
    Eager,
    Lazy,
    /// Never runs.
    TypeOnly,
}

/// A name that the module offers to other packages.
#[derive(Debug)]
pub struct Export {
    pub name: Name,
    pub span: Span,
    pub origin: Exported,
}

#[derive(Debug)]
pub enum Exported {
    Local(Name),
    Import(ImportId),
    /// The field of the same name in the default export.
    FieldOfDefault,
}
