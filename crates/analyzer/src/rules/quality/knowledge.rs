//! The contents of `models/quality.toml`.

use std::sync::LazyLock;

use serde::Deserialize;
use syntax::text::pattern::Pattern;

pub static KNOWLEDGE: LazyLock<Knowledge> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../models/quality.toml"))
        .expect("the tests load every embedded model")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Knowledge {
    pub errors: Errors,
    pub awaits: Awaits,
    pub debugging: Debugging,
    pub imports: Imports,
    pub tests: Tests,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Errors {
    /// The source text of an empty handler that takes any error, or any failure of input and output.
    pub broad: Pattern,
    /// A name for the error that says that it is ignored on purpose.
    pub excused: Pattern,
    /// Functions whose failure may be ignored. This and `effects` see `_` between a name's words.
    pub cleanup: Pattern,
    /// Functions whose failure loses work.
    pub effects: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Awaits {
    /// Callees of JavaScript whose answer comes as a promise.
    pub promises: Pattern,
    /// The methods of SQLAlchemy's `AsyncSession` that are coroutines.
    pub session: Pattern,
    /// Callees, with dots between their parts, that do nothing until they are awaited.
    pub library: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Debugging {
    /// Callees, with dots between their parts.
    pub calls: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imports {
    /// Names that are in use without being mentioned.
    pub implicit: Pattern,
    /// Modules whose loading has no effect that a program may rely on.
    pub inert: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tests {
    /// Source text. Its one group that matches is what focuses the test.
    pub focused: Pattern,
    pub skipped: Vec<Skip>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skip {
    /// One of the language's extensions.
    pub language: String,
    /// Source text that skips a test whatever the conditions, with the groups `mark` and `name`.
    pub pattern: Pattern,
}
