//! The fields that describe request handlers, database drivers and types.

use std::collections::BTreeSet;

use serde::Deserialize;
use syntax::ir::Name;
use syntax::text::pattern::Pattern;

/// A call or a decorator that makes a function serve requests.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handler {
    /// Must match the code of the registration.
    pub with_code: Option<Pattern>,
    /// The library paths of the first parameters.
    #[serde(default)]
    pub params: Vec<String>,
    /// Its groups capture, in the route, the names of the parameters that take any text.
    pub route_inputs: Option<Pattern>,
    /// Its groups capture the names of those that take one segment of the path.
    pub route_segments: Option<Pattern>,
    /// The path of the sources that say what an input which is a string can do.
    pub text: Option<String>,
    /// Likewise for one of `route_segments`.
    pub segment: Option<String>,
    /// Matches the code of the parameters that take the request's body.
    pub body_inputs: Option<Pattern>,
    /// Every parameter is input, converted to its declared type.
    #[serde(default)]
    pub typed_inputs: bool,
    /// The kind of sink that a returned string goes to.
    pub returns: Option<String>,
    /// Must match the code of the registration for `returns` to hold.
    pub returns_with: Option<Pattern>,
}

/// Parameter names that tell what the parameters are.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Convention {
    pub names: Vec<Vec<String>>,
    /// Must match the function's name.
    pub function: Option<Pattern>,
    pub params: Vec<String>,
    /// The path of each parameter after those.
    pub rest: Option<String>,
    /// The kind of sink that the chunks which such a function returns go to, if they look like it.
    pub returns: Option<String>,
}

/// How a database library takes bound parameters.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Driver {
    pub modules: Vec<String>,
    pub placeholder: Placeholder,
    pub binding: Binding,
    /// The methods that take parameters in this way.
    pub methods: Vec<String>,
    /// `LIMIT` and `OFFSET` accept a number that is bound as a string.
    #[serde(default)]
    pub text_limits: bool,
    /// Double quotes make a string, not an identifier.
    #[serde(default)]
    pub double_quoted_text: bool,
    #[serde(default)]
    pub strings: Strings,
}

/// What the database makes of a string that is bound.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strings {
    /// It takes the type of its column, as a quoted one does.
    #[default]
    Converted,
    /// It is text, and fits no other column.
    Typed,
    /// The library serves several databases, of which PostgreSQL takes it only as text.
    TypedOnPostgres,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Placeholder {
    #[serde(rename = "?")]
    Question,
    #[serde(rename = "%s")]
    Percent,
    #[serde(rename = "$1")]
    Numbered,
    #[serde(rename = ":name")]
    Named,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Binding {
    /// A sequence after the query.
    Sequence,
    /// One argument each, after the query.
    Arguments,
    /// One argument each, in the call that runs the prepared statement.
    NextCall,
    /// The `replacements` option.
    Replacements,
    /// Keywords of a `bindparams` call on the result.
    Bindparams,
    /// It depends on the database behind the library.
    Unknown,
}

/// What a language's types hold.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Collections {
    pub text_types: BTreeSet<Name>,
    /// Types in which a handler is given a request's body unconverted, as a stream or a JSON tree.
    pub body_types: BTreeSet<Name>,
    /// Types that the language enforces, and whose values cannot carry an attack.
    pub inert_types: BTreeSet<Name>,
    /// Collections whose last type argument is the type of their items.
    pub typed_containers: BTreeSet<Name>,
    /// Iterating over a map gives its keys.
    pub iterates_keys: bool,
}
