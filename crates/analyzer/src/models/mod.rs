//! What is known about libraries, read from the TOML files that are embedded in the binary.

mod schema;
mod table;

use regex::Regex;
pub use schema::*;

/// The models in the named files under `models/`, read on first use.
macro_rules! embedded {
    ($($file:literal),*) => {{
        static MODELS: std::sync::LazyLock<Models> = std::sync::LazyLock::new(|| {
            let text = concat!(
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/models/common.toml")),
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/models/", $file, ".toml")),)*
            );
            Models::parse(text).expect("the tests load every embedded model")
        });
        &MODELS
    }};
}
pub(crate) use embedded;

/// A set of kinds of sink, by their positions in the models.
pub type Kinds = u64;

impl Models {
    pub fn parse(text: &str) -> Result<Self, String> {
        let models: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        if models.kind.len() > Kinds::BITS as usize {
            return Err(format!("there can be at most {} kinds", Kinds::BITS));
        }
        let unknown = (models.sink.entries().map(|sink| &sink.kind))
            .chain(models.sanitizer.entries().flat_map(|sanitizer| &sanitizer.kinds))
            .chain(models.disarm.entries().map(|disarm| &disarm.kind))
            .chain(models.handler.entries().flat_map(|handler| &handler.returns))
            .find(|name| models.kind_named(name) == 0)
            .map(|name| format!("unknown kind `{name}`"));
        unknown.map_or(Ok(models), Err)
    }

    /// Whether `path` is a type that aliases lead to, such as that of a request.
    pub fn is_type(&self, path: &str) -> bool {
        self.alias.entries().any(|alias| alias.is == path)
    }

    pub fn kind_named(&self, name: &str) -> Kinds {
        self.kinds_where(|kind| kind.name == name)
    }

    /// The kinds whose language `text` seems to be written in.
    pub fn kinds_resembling(&self, text: &str) -> Kinds {
        self.kinds_where(|kind| kind.text.as_ref().is_some_and(|it| it.is_match(text)))
    }

    /// The kinds that the options in `code` make harmless.
    pub fn kinds_disarmed_by(&self, code: &str) -> Kinds {
        self.kinds_where(|kind| kind.harmless.as_ref().is_some_and(|it| it.is_match(code)))
    }

    fn kinds_where(&self, test: impl Fn(&SinkKind) -> bool) -> Kinds {
        let chosen = self.kind.iter().enumerate().filter(|(_, kind)| test(kind));
        chosen.fold(0, |kinds, (index, _)| kinds | 1 << index)
    }
}

/// For patterns that are written in this crate's source.
pub fn fixed_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the tests use every fixed pattern")
}
