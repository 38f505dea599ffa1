//! What is known about libraries, read from the TOML files that are embedded in the binary.

mod checks;
mod custom;
mod flows;
mod frameworks;
mod kinds;
mod requirement;
mod schema;
mod table;

pub use checks::*;
pub use custom::CustomModels;
pub use flows::*;
pub use frameworks::*;
pub use kinds::*;
pub use requirement::Requirement;
pub use schema::*;
use syntax::Language;
use table::KnownPaths;

/// The models in the named files under `models/`, read on first use.
macro_rules! embedded {
    ($($file:literal),*) => {{
        static MODELS: std::sync::LazyLock<$crate::models::Models> = std::sync::LazyLock::new(|| {
            let text = concat!(
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/models/common.toml")),
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/models/", $file, ".toml")),)*
            );
            $crate::models::Models::parse(text).expect("the tests load every embedded model")
        });
        &MODELS
    }};
}

/// What is known about the libraries of a language.
pub fn of(language: Language) -> &'static Models {
    match language {
        Language::Python => embedded!(
            "python/core",
            "python/flows",
            "python/checks",
            "python/clients",
            "python/crypto",
            "python/databases",
            "python/files",
            "python/interpreters",
            "python/servers",
            "python/sessions",
            "python/django",
            "python/fastapi",
            "python/flask",
            "python/pages",
            "python/records",
            "python/disclosure",
            "python/protocols"
        ),
        Language::JavaScript | Language::Template => embedded!(
            "javascript/core",
            "javascript/flows",
            "javascript/checks",
            "javascript/schemas",
            "javascript/browser",
            "javascript/clients",
            "javascript/crypto",
            "javascript/databases",
            "javascript/files",
            "javascript/interpreters",
            "javascript/servers",
            "javascript/frameworks",
            "javascript/pages",
            "javascript/records",
            "javascript/disclosure"
        ),
        Language::Go => embedded!(
            "go/core",
            "go/flows",
            "go/checks",
            "go/files",
            "go/clients",
            "go/interpreters",
            "go/servers",
            "go/frameworks",
            "go/databases",
            "go/builders",
            "go/cryptography",
            "go/pages",
            "go/records",
            "go/disclosure"
        ),
        Language::Java => embedded!(
            "java/core",
            "java/flows",
            "java/checks",
            "java/files",
            "java/interpreters",
            "java/network",
            "java/cryptography",
            "java/databases",
            "java/servlets",
            "java/spring",
            "java/jaxrs",
            "java/pages",
            "java/records",
            "java/disclosure"
        ),
        Language::Rust => embedded!(
            "rust/core",
            "rust/flows",
            "rust/checks",
            "rust/system",
            "rust/servers",
            "rust/databases",
            "rust/interpreters",
            "rust/cryptography"
        ),
        Language::Sql | Language::Prisma | Language::Plain => embedded!(),
    }
}

/// Whether the embedded models define this kind, and not a project's own.
pub fn is_built_in(kind: &str) -> bool {
    of(Language::Plain).kind_named(kind) != 0
}

impl Models {
    pub fn parse(text: &'static str) -> Result<Self, String> {
        let mut models = Self { text, ..toml::from_str(text).map_err(|error| error.to_string())? };
        models.index_kinds()?;
        let unknown = (models.sink.entries().map(|sink| &sink.kind))
            .chain(models.sanitizer.entries().flat_map(|it| it.kinds.iter().chain(&it.except)))
            .chain(models.sink.entries().flat_map(|sink| &sink.place))
            .chain(models.misuse.entries().map(|misuse| &misuse.kind))
            .chain(models.guard.entries().flat_map(|it| it.kinds.iter().chain(&it.except)))
            .chain(models.source.entries().flat_map(|it| it.kinds.iter().chain(&it.except)))
            .chain(models.defence.entries().map(|defence| &defence.kind))
            .chain(models.disarm.entries().map(|disarm| &disarm.kind))
            .chain(models.handler.entries().flat_map(|handler| &handler.returns))
            .chain(models.kind.iter().flat_map(|kind| &kind.within))
            .find(|name| models.kind_named(name) == 0)
            .map(|name| format!("unknown kind `{name}`"));
        unknown.map_or(Ok(models), Err)
    }

    /// Whether `path` is a type that aliases lead to, such as that of a request.
    pub fn is_type(&self, path: &str) -> bool {
        let list = || self.alias.entries().map(|alias| alias.is.clone()).collect();
        self.types.get_or_init(list).contains(path)
    }

    /// Whether some model names `path` or something in it, other than by a leading `*`.
    pub fn knows(&self, path: &str) -> bool {
        let known = self.known.get_or_init(|| {
            let patterns = (self.alias.patterns().chain(self.source.patterns()))
                .chain(self.sink.patterns().chain(self.misuse.patterns()))
                .chain(self.sanitizer.patterns().chain(self.flow.patterns()))
                .chain(self.guard.patterns().chain(self.handler.patterns()))
                .chain(self.disarm.patterns().chain(self.exit.patterns()))
                .chain(self.extractor.patterns().chain(self.injected.patterns()))
                .chain(self.defence.patterns().chain(self.prefix.patterns()))
                .chain(self.compiler.patterns().chain(self.matcher.patterns()))
                .chain(self.replacer.patterns().chain(self.normaliser.patterns()))
                .chain(self.setting.patterns().chain(self.schema.patterns()))
                .chain(self.render.patterns().chain(self.reflection.patterns()));
            KnownPaths::of(patterns)
        });
        known.holds(path)
    }

    /// Whether a call of `path` is a source, a sink, a sanitizer or a guard.
    pub fn describes(&self, path: &str) -> bool {
        self.source.first(&format!("{path}()")).is_some()
            || self.sink.first(path).is_some()
            || self.sanitizer.first(path).is_some()
            || self.guard.first(path).is_some()
    }
}
