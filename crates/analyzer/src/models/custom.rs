//! A project's own sources, sinks and sanitizers, laid over the embedded models.

use super::Models;
use crate::languages::{self, Language};
use crate::pattern::Pattern;

/// The names in configuration, each with a file of that language.
const LANGUAGES: [(&str, &str); 5] =
    [("python", ".py"), ("javascript", ".js"), ("go", ".go"), ("java", ".java"), ("rust", ".rs")];

#[derive(Clone, Default)]
pub struct CustomModels(Vec<Extension>);

#[derive(Clone)]
struct Extension {
    language: Option<usize>,
    /// The entries alone, which may also name the project's own functions.
    own: &'static Models,
    all: &'static Models,
}

impl CustomModels {
    /// Each key is a language, and its value has the form of a model file.
    pub fn read(table: &toml::Table) -> Result<Self, String> {
        let extension = |(name, entries): (&String, &toml::Value)| {
            let (_, file) = LANGUAGES.iter().find(|(known, _)| known == name).ok_or_else(|| {
                format!(
                    "unknown field `{name}`, expected one of `{}`",
                    LANGUAGES.map(|it| it.0).join("`, `")
                )
            })?;
            let embedded = languages::of(file).map_or("", |language| language.models().text);
            let text = toml::to_string(entries).map_err(|error| error.to_string())?;
            let own = Pattern::checking(|| toml::from_str::<Models>(&text));
            let own = own.map_err(|error| error.message().to_owned())?;
            // Read once for each command, and needed until it ends.
            let all = Models::parse(format!("{embedded}\n{text}").leak())?;
            let [own, all] = [own, all].map(|models| &*Box::leak(Box::new(models)));
            Ok(Extension { language: languages::index_of(file), own, all })
        };
        table.iter().map(extension).collect::<Result<_, String>>().map(Self)
    }

    /// All models for a file, and the project's own among them.
    pub(crate) fn of(
        &self,
        path: &str,
        language: &dyn Language,
    ) -> (&'static Models, Option<&'static Models>) {
        match self.0.iter().find(|it| it.language == languages::index_of(path)) {
            Some(extension) => (extension.all, Some(extension.own)),
            None => (language.models(), None),
        }
    }
}

impl std::fmt::Debug for CustomModels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "models for {} languages", self.0.len())
    }
}
