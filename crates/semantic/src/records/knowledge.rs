//! The contents of `models/records.toml`. Unless a field says otherwise, its pattern sees a name in
//! lower case with `_` between the words.

use std::sync::LazyLock;

use serde::Deserialize;
use syntax::text::pattern::Pattern;

pub static KNOWLEDGE: LazyLock<Knowledge> = LazyLock::new(|| {
    toml::from_str(include_str!("../../models/records.toml"))
        .expect("the tests load every embedded model")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Knowledge {
    pub names: Names,
    pub library: Vec<Library>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Names {
    /// Source text without which a function reaches no record.
    pub hint: Pattern,
    /// Links whose arguments choose rows.
    pub filters: Pattern,
    /// The keys of an argument that choose none.
    pub options: Pattern,
    /// Words in a query that bound what it holds at once.
    pub limits: Pattern,
    /// Links that take a record's id with no name for it.
    pub keyed: Pattern,
    /// Links that give a number in place of rows.
    pub totals: Pattern,
    /// Calls that run the SQL which they are given.
    pub runs: Pattern,
    /// Links by which SQL gives one row.
    pub single: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Library {
    pub name: String,
    /// That of its language. Without one it serves all.
    pub extension: Option<String>,
    /// Must match the file's text.
    pub file: Option<Pattern>,
    /// Matches a chain as it is spelled, with empty brackets. The group `model` may name the model.
    pub chain: Pattern,
    /// Links whose first argument names the model.
    pub named_by: Option<Pattern>,
    /// Must match the code of such an argument, which then is no local variable.
    pub models: Option<Pattern>,
    pub one: Option<Pattern>,
    pub many: Pattern,
    pub create: Option<Pattern>,
    pub update: Pattern,
    pub delete: Pattern,
    /// Those of the above that reach every row unless they have a filter.
    pub every: Pattern,
    /// The arguments of an update or a delete are never its filter.
    #[serde(default)]
    pub writes_take_values: bool,
    /// Nothing is sent until the call is awaited.
    #[serde(default)]
    pub is_lazy: bool,
    /// Writes share a transaction unless the code commits between them.
    #[serde(default)]
    pub waits_for_commit: bool,
}
