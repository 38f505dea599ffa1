//! The table `fixes` of `models/costs`. In a template, `$name` is a hole and a tab indents.

use std::collections::BTreeMap;

use regex::Captures;
use serde::Deserialize;
use syntax::text::pattern::patterns;

use super::{Calls, Kind, Words};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spellings {
    /// What stands between the words of a variable's name. With nothing, each starts with a capital.
    pub joins_words: String,
    pub has_braces: bool,
    /// A fix must know the types that it writes.
    pub is_typed: bool,
    /// A value that is stored twice must be cloned, and a closure cannot outlive what it reads.
    pub borrows: bool,
    pub text_may_be_null: bool,
    pub hashes_everything: bool,
    /// The types whose equal values hash alike, and which are equal to themselves.
    pub hashable: Words,
    /// Calls without effects that give such a value.
    pub scalar_makers: Calls,
    /// Marks in a written type that the front end leaves out, and a fix would need.
    pub indirections: Vec<String>,
    /// Calls that have used up an iterator when they return.
    pub consumers: Calls,
    pub set: Set,
    pub map: Map,
    pub deque: Option<Deque>,
    pub builders: BTreeMap<Kind, Builder>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Set {
    /// Here and below, each is a module, or a module and its member with a blank between.
    pub imports: Vec<String>,
    pub declare: String,
    /// In place of `declare`, if the loop adds items.
    pub declare_growing: Option<String>,
    /// In place of either, if the list is empty before the loop.
    pub declare_empty: Option<String>,
    pub add: String,
    /// None if a set is asked as a list is.
    pub test: Option<String>,
    /// An expression that makes a set of a list, if a variable can change its type.
    pub convert: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Map {
    pub imports: Vec<String>,
    /// Groups the items by their key, in their order.
    pub declare: String,
    /// In place of `declare`, in TypeScript.
    pub declare_typed: Option<String>,
    /// The items with one key.
    pub bucket: String,
    /// The calls whose result is the same without the items that fail the test.
    pub narrowable: Calls,
    /// The operators and methods that compare as a map does, with their negations.
    pub exact: Words,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Deque {
    pub imports: Vec<String>,
    pub convert: Option<String>,
    /// The deque's words for a list's types and methods.
    pub rename: BTreeMap<String, String>,
    /// None if it is written as for a list.
    pub take: Option<String>,
    pub insert: Option<String>,
    /// Makes a list again.
    pub restore: String,
    /// The other calls that do the same on both.
    pub shared: Calls,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Builder {
    pub imports: Vec<String>,
    /// Adds to the container itself, in place of the other three.
    pub push: Option<String>,
    pub declare: String,
    pub add: String,
    pub finish: String,
}

pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    patterns! { unicode: HOLE = r"\$([a-z]+)"; }
    let value =
        |hole: &Captures<'_>| values.iter().find(|it| it.0 == &hole[1]).map_or("", |it| it.1);
    HOLE.replace_all(template, value).into_owned()
}
