//! The fields of a model file. An unknown field is an error.

use std::collections::BTreeMap;

use serde::Deserialize;
use syntax::text::pattern::Pattern;

use super::table::{KnownPaths, Table};
use super::*;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    pub kind: Vec<SinkKind>,
    pub alias: Table<Alias>,
    pub source: Table<Source>,
    pub sink: Table<Sink>,
    pub misuse: Table<Misuse>,
    pub sanitizer: Table<Sanitizer>,
    pub defence: Table<Defence>,
    pub flow: Table<Flow>,
    pub guard: Table<Guard>,
    pub prefix: Table<Prefix>,
    /// Calls that resolve the `..` parts of a path.
    pub normaliser: Table<Listed>,
    pub compiler: Table<Compiler>,
    pub matcher: Table<Matcher>,
    pub replacer: Table<Replacer>,
    pub pattern: Table<Backtracking>,
    /// A library's names for texts, such as the separator of paths.
    pub constant: Table<Alias>,
    pub schema: Table<Validation>,
    pub constraint: Table<Constraint>,
    pub lookup: Table<Lookup>,
    /// Calls that run a function, their receiver or an argument, with the arguments after it.
    pub forwarder: Table<Listed>,
    pub render: Table<Render>,
    /// Calls that give the module, or the member of their first argument, that a computed text names.
    pub reflection: Table<Listed>,
    pub parameters: Parameters,
    pub disarm: Table<Disarm>,
    /// Calls that never return.
    pub exit: Table<Listed>,
    /// Calls that return an error, which is never nil or false.
    pub failure: Table<Listed>,
    /// Calls that look their first argument up in the repository's `.properties` files.
    pub setting: Table<Listed>,
    /// Parameter types that hold request data, converted to their type argument if they have one.
    pub extractor: Table<Listed>,
    /// Sinks that read their text as a template, which escaping for HTML does not make safe.
    pub template: Table<Listed>,
    pub handler: Table<Handler>,
    /// Defaults and decorators by which a framework supplies a parameter that is not input.
    pub injected: Table<Listed>,
    pub convention: Vec<Convention>,
    pub driver: Vec<Driver>,
    pub collections: Collections,
    /// What these were read from.
    #[serde(skip)]
    pub text: &'static str,
    #[serde(skip)]
    pub known: std::sync::OnceLock<KnownPaths>,
    #[serde(skip)]
    pub index: KindIndex,
    /// The last names of the sinks that a parameter can harm.
    #[serde(skip)]
    pub parameter_sinks: std::sync::OnceLock<rustc_hash::FxHashSet<String>>,
    /// The paths that aliases lead to.
    #[serde(skip)]
    pub types: std::sync::OnceLock<rustc_hash::FxHashSet<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listed {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alias {
    pub is: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    #[serde(default)]
    pub from: Provenance,
    /// It is a source only in a file that matches, which spares following what cannot matter there.
    pub file: Option<Pattern>,
    /// A map or an object, whose parts are the strings.
    #[serde(default)]
    pub structured: bool,
    /// The call writes the data to this operand, whose declared type converts it.
    pub into: Option<Destination>,
    /// It is dangerous only for these kinds. None at all means every kind.
    #[serde(default)]
    pub kinds: Vec<String>,
    /// It is harmless for these kinds.
    #[serde(default)]
    pub except: Vec<String>,
    /// Often harmless, so what it reaches is a warning.
    #[serde(default)]
    pub doubtful: bool,
    /// It is a source only where this is known to be met.
    pub version: Option<Requirement>,
    /// It is no source if some file of the project holds these words, as one that changes a default.
    pub unless_mentioned: Option<String>,
}

/// Who chose a piece of data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Provenance {
    #[default]
    Request,
    /// The name of an entry, or the target of a link.
    Archive,
    /// From a socket, a queue or another window.
    Message,
    /// From a database, or from the server that a page asks.
    Stored,
    /// Of a function whose callers are not in the repository.
    Parameter,
    /// The text of an error that the program did not expect.
    Error,
    /// Nothing is known but that the old side escaped or checked it.
    Defended,
}

impl Provenance {
    /// Nearly every function has such data, so it is not followed into other files.
    pub fn is_suspicion(self) -> bool {
        matches!(self, Self::Parameter | Self::Error)
    }
}

/// A call that fills in a template. Its other arguments hold the values, by name or as records.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Render {
    /// It gives one value, after its name, to whichever template its function names.
    #[serde(default)]
    pub keyed: bool,
}

/// Which parameters are sources, by the source at `#parameter`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parameters {
    /// For these kinds a caller may give the whole text by design, so only a part of one counts.
    pub embedded: Vec<String>,
    /// The places at which a library takes names that its caller's code spells out.
    pub not_at: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sink {
    pub kind: String,
    /// The place within that kind at which everything that it is given stands.
    pub place: Option<String>,
    #[serde(default)]
    pub argument: usize,
    /// The same argument, when it is given by name.
    #[serde(default)]
    pub keywords: Vec<String>,
    /// Where the text is if the argument is a record.
    #[serde(default)]
    pub fields: Vec<String>,
    /// It is a sink only for a string whose constant part matches the kind's `text`.
    #[serde(default)]
    pub needs_text: bool,
    /// It is assigned to, not called.
    #[serde(default)]
    pub assigned: bool,
    /// In place of `argument`.
    pub operands: Option<Operands>,
    /// Data anywhere inside an object or a list counts, not only a string.
    #[serde(default)]
    pub deep: bool,
    /// Only data that can be an object counts, not what has been made a string.
    #[serde(default)]
    pub objects_only: bool,
    /// Only an object counts whose keys the sender chooses, as it is given or in one of `fields`.
    #[serde(default)]
    pub open_objects: bool,
    #[serde(default)]
    pub when: Context,
    /// It is a sink in spite of `when` if one of these options has this truth value. If an option's
    /// value is not known, that is a warning.
    #[serde(default)]
    pub or_options: BTreeMap<String, bool>,
    /// It is no sink if it is given this option, and a warning if its options cannot be seen.
    pub unless_option: Option<String>,
    /// Where `when` does not hold, the call is a defence of its operand.
    #[serde(default)]
    pub defends: bool,
    /// Often harmless, so it is a warning.
    #[serde(default)]
    pub doubtful: bool,
}

/// A use of a library that is a fault whatever the input.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Misuse {
    pub kind: String,
    /// Must match the constant in `argument` or `option`, or the assigned one. A constant that is
    /// not a string reads `true`, `false`, `null` or as a number, and a library's name as its path.
    pub value: Option<Pattern>,
    #[serde(default)]
    pub argument: usize,
    /// A keyword argument, or a key at any depth of a literal record among the arguments.
    pub option: Option<String>,
    /// It is a fault also if `option` is not given.
    #[serde(default)]
    pub or_absent: bool,
    /// It is assigned to, not called.
    #[serde(default)]
    pub assigned: bool,
    /// To name it is enough.
    #[serde(default)]
    pub named: bool,
    #[serde(default)]
    pub when: Context,
    /// Often harmless, so it is a warning.
    #[serde(default)]
    pub doubtful: bool,
}

/// What the code of a call, and of the function around it, must and must not match.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Context {
    pub code: Option<Pattern>,
    pub not_code: Option<Pattern>,
    /// Must match the code of what a method is called on.
    pub receiver: Option<Pattern>,
    /// Must match the code after the callee, which leaves out the earlier calls of a chain.
    pub arguments: Option<Pattern>,
    pub function: Option<Pattern>,
    pub not_function: Option<Pattern>,
    /// Must match the innermost assignment, return or record entry around it, or else its lines.
    pub statement: Option<Pattern>,
    pub not_statement: Option<Pattern>,
    /// Must match the name of the innermost function that has one.
    pub name: Option<Pattern>,
    /// Must match the whole file.
    pub file: Option<Pattern>,
    pub not_file: Option<Pattern>,
    /// Must match the file's path.
    pub path: Option<Pattern>,
    /// Must be known to be met, by the nearest manifest or lock file.
    pub version: Option<Requirement>,
    pub not_version: Option<Requirement>,
}

/// The safe twin of a sink. A value that a change takes from here to the sink is a source.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Defence {
    pub kind: String,
    /// This argument and those after it are kept as data.
    #[serde(default)]
    pub argument: usize,
    /// It is assigned to, not called.
    #[serde(default)]
    pub assigned: bool,
    #[serde(default)]
    pub when: Context,
}

/// A call or an assignment whose operands may match the kind's `harmless`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Disarm {
    pub kind: String,
    #[serde(default)]
    pub covers: Extent,
    /// Its operands do not matter.
    #[serde(default)]
    pub always: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    /// The sinks that the function reaches after it.
    #[default]
    Later,
    /// Those before it too.
    Function,
    /// Only a sink that is its own receiver.
    Receiver,
}
