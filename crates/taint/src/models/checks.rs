//! The fields that say what makes data safe.

use serde::Deserialize;
use syntax::text::pattern::Pattern;

use super::{Context, Operands};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sanitizer {
    /// None at all means every kind.
    #[serde(default)]
    pub kinds: Vec<String>,
    /// The places within those kinds at which its result still does harm.
    #[serde(default)]
    pub except: Vec<String>,
    /// Must match the first argument, a constant.
    pub with: Option<Pattern>,
    /// Must match the code of the call.
    pub with_code: Option<Pattern>,
    #[serde(default)]
    pub when: Context,
    /// It fails on anything unsafe, so its operand is itself safe afterwards.
    #[serde(default)]
    pub validates: bool,
    /// What it validates, in place of its first argument.
    pub operand: Option<Operands>,
    /// Only this part of the result is clean.
    pub part: Option<String>,
    /// It stops some attacks only, so what it gives is a warning.
    #[serde(default)]
    pub doubtful: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guard {
    pub checks: Operands,
    /// The operand is safe when the result is false, not when it is true.
    #[serde(default)]
    pub negated: bool,
    /// The result that tells is the second of two, such as an error after a value.
    #[serde(default)]
    pub second_result: bool,
    /// It tests for a type, so it shows nothing about an operand that is a library's object.
    #[serde(default)]
    pub tests_type: bool,
    /// It shows something only about the part of an input that decides, as a URL's host does.
    #[serde(default)]
    pub tests_deciding_part: bool,
    /// It makes the input that the operand came from safe, wherever else that has gone, but only
    /// for these kinds. None at all means the operand itself, for every kind.
    #[serde(default)]
    pub kinds: Vec<String>,
    /// The places at which what it accepts still does harm.
    #[serde(default)]
    pub except: Vec<String>,
    /// Must match the code of the call.
    pub with_code: Option<Pattern>,
    #[serde(default)]
    pub when: Context,
    /// It stops some attacks only, so what it accepts is a warning.
    #[serde(default)]
    pub doubtful: bool,
}

/// A call that tests whether a text starts with another.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prefix {
    pub checks: Operands,
    pub prefix: Operands,
    /// It does not return unless the text does.
    #[serde(default)]
    pub raises: bool,
}

/// A call whose result stands for the pattern that it is given.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compiler {
    pub pattern: Operands,
    /// Its arguments are texts to find, each followed by its replacement.
    #[serde(default)]
    pub pairs: bool,
}

/// A call that tests a text against a pattern.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Matcher {
    pub checks: Operands,
    pub pattern: Operands,
    #[serde(default)]
    pub reads: Reading,
    /// Its result holds the text that matched.
    #[serde(default)]
    pub extracts: bool,
}

/// A call that gives a pattern to an engine that backtracks.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Backtracking {
    pub pattern: Operands,
    pub text: Option<Operands>,
    #[serde(default)]
    pub reads: Reading,
}

/// A call that replaces whatever matches a pattern.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replacer {
    pub text: Operands,
    pub pattern: Operands,
    pub replacement: Option<Operands>,
    #[serde(default)]
    pub reads: Reading,
    /// It stops after the first match, unless the pattern has the flag `g`.
    #[serde(default)]
    pub once: bool,
    #[serde(default)]
    pub when: Context,
}

/// How a call reads its pattern. One that was compiled is always a regular expression.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    /// A regular expression, to be found anywhere.
    #[default]
    Search,
    /// One that must match at the start.
    Start,
    /// One that must match the whole text.
    Whole,
    /// Plain text, or a list of such.
    Text,
    /// Any one of its characters.
    Characters,
}

/// A call that checks data against a schema, and returns it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Validation {
    /// In place of the first argument. The schema is the first operand that is one.
    pub data: Option<Operands>,
    /// The field of the result that holds the data.
    pub holds: Option<String>,
}

/// A call that builds a schema, from the schemas among its operands.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constraint {
    pub admits: Admitted,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Admitted {
    /// What its operands do, or else any string.
    Same,
    /// Numbers, dates, identifiers or listed values.
    Inert,
    /// What the pattern among its arguments does.
    Matching,
    /// An object with the fields that its argument lists.
    Fields,
    /// A list of what its last operand does.
    Items,
    /// What any one of its operands, or of their items, does.
    Either,
}

/// A call that finds a record. An id that has found one is probably one that the program made.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    /// It does not return unless it finds one.
    #[serde(default)]
    pub raises: bool,
}
