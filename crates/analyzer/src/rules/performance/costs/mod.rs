//! The contents of `models/costs`: what each language's containers are, and what their operations
//! cost. A list of words or calls is one string, with blanks between its entries.

pub mod spellings;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use syntax::file::File;
use syntax::text::pattern::Pattern;

use self::spellings::Spellings;

macro_rules! table {
    ($name:literal) => {
        LazyLock::new(|| parse(include_str!(concat!("../../../../models/costs/", $name, ".toml"))))
    };
}

pub static NAMES: LazyLock<Names> = table!("names");
/// By each language's first extension.
static LANGUAGES: [(&str, LazyLock<Costs>); 5] = [
    ("py", table!("python")),
    ("js", table!("javascript")),
    ("go", table!("go")),
    ("java", table!("java")),
    ("rs", table!("rust")),
];

fn parse<T: DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).expect("the tests load every embedded model")
}

pub fn of(file: &File) -> Option<&'static Costs> {
    LANGUAGES.iter().find(|it| file.language.extensions().contains(&it.0)).map(|it| &*it.1)
}

/// What the last word of a name tells, in any language.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Names {
    /// Things that a programmer or an operator lists.
    pub few: Words,
    /// Things of which there are as many as there is data.
    pub many: Words,
    /// First words of a name for the few that someone singles out from many.
    pub picked: Words,
    /// Words that leave the meaning to the word before them.
    pub containers: Words,
    /// There is one of these for each of what the word before them names.
    pub aspects: Words,
    /// Numbers that count the input.
    pub counts: Words,
    /// Strings and integers.
    pub scalars: Words,
    /// Plurals that are usually the names of strings.
    pub texts: Words,
    pub requests: Words,
    /// Objects through which a database is reached.
    pub stores: Words,
    /// The whole names of a store's methods that read from it.
    pub lookups: Pattern,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    List,
    Tuple,
    Linked,
    Deque,
    Text,
    Bytes,
    Builder,
    /// A set or a map.
    Keyed,
    /// An iterator, or a collection of which no more is known.
    Iterable,
    /// No container at all.
    Single,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Cost {
    /// Reads items until one is equal to the argument, and tells whether one was.
    Membership,
    /// Any other search for an equal item.
    Search,
    /// A search of one collection for each item of another.
    SearchEach,
    Removal,
    /// Walks from the start to a position.
    Seek,
    /// Moves every item after a position to make room.
    Insertion,
    /// Moves every item after a position to close the gap.
    Extraction,
    /// Copies the container to add to it.
    Rebuild,
    /// Copies the container to drop its first items.
    Shrink,
    /// Rebuilds one result for each item of the argument.
    RebuildEach,
    Copy,
    /// Reads every item to give one value.
    Total,
    Sort,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Costs {
    #[serde(default)]
    pub language: Language,
    pub containers: BTreeMap<Kind, Container>,
    pub calls: Vocabulary,
    #[serde(rename = "operation")]
    pub operations: Vec<Priced>,
    pub fixes: Spellings,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    /// Assigning to a name makes it the function's own.
    pub assignment_declares: bool,
    /// The kinds that the operator `in` searches.
    pub in_searches: Vec<Kind>,
    /// The kinds that `a + b` and templates copy.
    pub sum_copies: Vec<Kind>,
    /// Of those, the kinds that `a += b` extends in place.
    pub extended_in_place: Vec<Kind>,
    /// Of those, the kinds that are extended in place if `a` is a local variable.
    pub extended_in_place_locally: Vec<Kind>,
    /// The kinds that spreading and `calls.joins` copy.
    pub join_copies: Vec<Kind>,
    /// Operators such as `|` make a new set or map.
    pub keyed_operators: bool,
    /// The first list that is spread into a new one lends it its spare room.
    pub first_spread_is_reused: bool,
    /// The kinds of which a slice is a copy.
    pub slice_copies: Vec<Kind>,
    /// A value with no type and a plural name that has a list's method is taken for a list.
    pub plurals_are_lists: bool,
    /// The method that removes a value also removes at a position, if it is given an `int`.
    pub removes_by_position: bool,
    /// Objects whose methods work on their first argument.
    pub namespaces: Words,
    /// Types that stand for their first argument.
    pub wrappers: Words,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Container {
    /// Calling one of these, or one of its static methods, also makes such a container.
    pub types: Words,
    pub makers: Calls,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vocabulary {
    /// Give as many items as their subject has, or some of them.
    pub views: Calls,
    /// Views that are of their subject's kind.
    pub clones: Calls,
    /// Views whose kind is named in the call.
    pub collectors: Calls,
    /// Take a start and perhaps an end.
    pub slices: Calls,
    /// Give no more items than their argument says.
    pub limits: Calls,
    /// Count up to their last argument.
    pub ranges: Calls,
    pub splits: Calls,
    /// A field of the same name counts too.
    pub lengths: Calls,
    /// Tell whether any items are left.
    pub emptiness: Calls,
    pub appends: Calls,
    /// Add all the items of their argument.
    pub extends: Calls,
    /// Remove and give an item at one end.
    pub takes: Calls,
    pub clears: Calls,
    /// Make a new container of all their operands.
    pub joins: Calls,
    pub equalities: Calls,
    /// Ask a set or a map for one key.
    pub lookups: Calls,
    /// Run a callback for each item.
    pub iterations: Calls,
    /// As `iterations`, but only on an iterator: optional values have these methods too.
    pub adaptors: Calls,
    /// Iterations whose callback takes the result so far, then an item.
    pub folds: Calls,
    /// Iterations whose callback tells whether an item is wanted.
    pub predicates: Calls,
    /// Predicates that keep the items for which the callback holds.
    pub filters: Calls,
    /// Register a callback for one of `events`.
    pub subscriptions: Calls,
    /// Happen once for each part of the input.
    pub events: Words,
    /// Give a whole input, or its next part.
    pub reads: Calls,
    /// Read from a database, whatever their receiver is called.
    pub queries: Calls,
}

/// Calls whose work is in proportion to the size of their subject.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Priced {
    pub cost: Cost,
    pub calls: Calls,
    /// The kinds on which they cost that much.
    pub on: Vec<Kind>,
    /// How many arguments they have beside the subject, if that tells them from others.
    pub arguments: Option<usize>,
    /// The subject must be the result of one of these.
    pub after: Option<Calls>,
    /// Nothing cheaper has these calls, so the subject's kind need not be known.
    #[serde(default)]
    pub implies_kind: bool,
    /// The container that is searched is the argument, and the receiver holds what is looked for.
    #[serde(default)]
    pub searches_argument: bool,
    /// Takes no position, and works at the front.
    #[serde(default)]
    pub at_front: bool,
    /// The runtime makes it so fast that it never blocks.
    #[serde(default)]
    pub is_mild: bool,
}

#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Words(FxHashSet<String>);

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(str::to_owned).collect())
    }
}

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

/// `.name` is a method, whose subject is its receiver. `name` and `owner.name` are functions, whose
/// subject is their first argument that is no callback.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Calls(FxHashMap<String, Vec<Option<String>>>);

impl From<String> for Calls {
    fn from(text: String) -> Self {
        let mut calls = Self::default();
        for entry in text.split_whitespace() {
            let parts = entry.split_once('.').filter(|_| entry != "..");
            let (owner, name) = parts.map_or((None, entry), |it| (Some(it.0), it.1));
            calls.0.entry(name.to_owned()).or_default().push(owner.map(str::to_owned));
        }
        calls
    }
}

impl Calls {
    /// What may stand before `name`: nothing, an owner, or any object, which is the empty owner.
    pub fn owners(&self, name: &str) -> &[Option<String>] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

/// The costs that one rule reports.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Search,
    Shift,
    Copy,
}

impl Cost {
    pub fn family(self) -> Family {
        use Cost::*;
        match self {
            Membership | Search | SearchEach | Removal | Seek => Family::Search,
            Insertion | Extraction => Family::Shift,
            Rebuild | RebuildEach | Shrink | Copy | Total | Sort => Family::Copy,
        }
    }
}
