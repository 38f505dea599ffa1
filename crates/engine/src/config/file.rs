//! The format of `review-cycle.toml` and of the user's own configuration file.

use std::num::NonZeroU64;
use std::time::Duration;

use cycle::change::plain_text;
use cycle::words::nearest;
use cycle::{Budget, Error, Mode, Result, Score};
use globset::GlobSet;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use super::globs;
use super::team::{Checking, Grading, House};

const FORMAT: i64 = 1;

/// The settings of review-cycle. Patterns start at the root, and a folder stands for all it holds.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "review-cycle.toml")]
pub(crate) struct ConfigFile {
    /// The version of this file's format. It is 1.
    #[serde(rename = "format")]
    #[schemars(range(max = FORMAT))]
    _format: Option<NonZeroU64>,
    /// `autonomous` fixes criticals unasked, `human` always asks, `quick` has one cycle.
    pub mode: Option<Mode>,
    /// The old side is the merge base of HEAD and this revision.
    pub base: Option<String>,
    /// `builtin`, `host`, an agent such as `codex`, `anthropic:MODEL`, `openai:MODEL` or `cmd:COMMAND`.
    #[schemars(length(min = 1))]
    pub reviewers: Option<Reviewers>,
    /// A name as for `reviewers`, or a list of `builtin` and one other.
    pub fixer: Option<Fixers>,
    /// Files that are added to prompts.
    pub guidelines: Option<Vec<String>>,
    /// What one run may use. A repository can only lower the user's own.
    pub budget: BudgetEntry,
    /// Programs and endpoints. Only in the user's own file.
    pub backends: Option<backends::Setups>,
    /// Paths that no reviewer is given.
    pub exclude: Option<Globs>,
    /// The score that approves at once.
    #[schemars(range(min = 0, max = 10))]
    pub threshold: Option<Bar>,
    /// No lower score passes unasked.
    #[schemars(range(min = 0, max = 10))]
    pub min_score: Option<Bar>,
    /// The most cycles before the run asks.
    pub max_cycles: Option<u32>,
    /// The severity of a source file that no reviewer could read.
    pub not_reviewed: Option<NotReviewed>,
    /// For each request to a reviewer, such as "10m".
    pub reviewer_timeout: Option<Timeout>,
    /// For each attempt by a fixer.
    pub fixer_timeout: Option<Timeout>,
    /// For each test command.
    pub test_timeout: Option<Timeout>,
    /// These take the place of the detected tests.
    pub tests: Option<Vec<TestEntry>>,
    /// Findings that are listed apart and block nothing.
    pub waivers: Vec<WaiverEntry>,
    /// Severities by rule and path. The last entry that covers a finding counts.
    pub severities: Vec<Grading>,
    /// The team's own rules.
    pub rules: Vec<House>,
    /// The project's own linters and type checkers. They run once they are trusted.
    pub checks: Vec<Checking>,
    /// Which imports are allowed.
    pub architecture: Architecture,
    /// Your own sources, sinks and sanitizers, by language.
    pub models: Option<Models>,
}

pub fn configuration_schema() -> Schema {
    schemars::schema_for!(ConfigFile)
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TestEntry {
    /// A shell command.
    pub command: Filled,
    /// It runs only if the change touches these.
    pub paths: Option<Globs>,
    /// Where it runs, relative to the root.
    pub dir: Option<String>,
    /// In place of `test-timeout`.
    pub timeout: Option<Timeout>,
    /// An LCOV or Cobertura file that the command writes, relative to where it runs.
    pub coverage: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WaiverEntry {
    /// A finding's rule, or its kind if it has none.
    pub rule: Filled,
    /// Without these, the waiver holds everywhere.
    pub paths: Option<Globs>,
    /// One finding's id. Without it, the waiver covers every finding of the rule.
    pub finding: Option<Filled>,
    /// Why the finding is acceptable.
    pub reason: Filled,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a name, or a list of names")]
pub(crate) enum Fixers {
    One(String),
    Chain(Vec<String>),
}

impl Fixers {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Chain(names) => names,
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BudgetEntry {
    /// Tokens in and out, of all agents and models.
    tokens: Option<NonZeroU64>,
    /// Their reported cost, in US dollars.
    cost: Option<Dollars>,
    /// The time of outside reviewers, fixers and tests, such as "15m".
    time: Option<Timeout>,
}

impl From<BudgetEntry> for Budget {
    fn from(entry: BudgetEntry) -> Self {
        Self {
            tokens: entry.tokens.map(NonZeroU64::get),
            cost: entry.cost.map(|cost| cost.0),
            seconds: entry.time.map(|time| time.0.as_secs_f64()),
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Architecture {
    /// Patterns. Each layer may import only those after it.
    pub layers: Vec<Layer>,
    /// Imports that are forbidden, whatever the layers.
    pub forbidden: Vec<Forbidden>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ForbiddenEntry {
    /// The importing files.
    from: Globs,
    /// The files that they must not import.
    to: Option<Globs>,
    /// The libraries that they must not import.
    #[serde(default)]
    libraries: Vec<String>,
    /// Importing files that are exempt.
    except: Option<Globs>,
    /// Shown with the finding.
    reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum NotReviewed {
    Warning,
    Critical,
}

/// Declares a value that is checked as it is read, so that the error has a line number.
macro_rules! checked {
    ($name:ident($inner:ty) from $raw:ty, $check:expr) => {
        checked!($name($inner) from $raw, $check, described as $raw);
    };
    ($name:ident($inner:ty) from $raw:ty, $check:expr, described as $shown:ty) => {
        #[derive(Clone, Debug)]
        pub(crate) struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(
                source: D,
            ) -> std::result::Result<Self, D::Error> {
                ($check)(<$raw>::deserialize(source)?).map(Self).map_err(serde::de::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                generator.subschema_for::<$shown>()
            }
        }
    };
}

pub(super) use checked;

checked!(
    Models(analyzer::CustomModels) from toml::Table,
    |table| analyzer::CustomModels::read(&table),
    described as serde_json::Map<String, serde_json::Value>
);
checked!(Bar(Score) from f64, Score::reaching);
checked!(Globs(GlobSet) from Vec<String>, globs::compile);
checked!(Layer((String, GlobSet)) from String, |pattern: String| {
    globs::compile([&pattern]).map(|files| (pattern, files))
});
checked!(Forbidden(analyzer::ForbiddenImport) from ForbiddenEntry, |entry: ForbiddenEntry| {
    let ForbiddenEntry { from, to, libraries, except, reason } = entry;
    let [to, except] = [to, except].map(|globs| globs.map(|it| it.0).unwrap_or_default());
    match to.is_empty() && libraries.is_empty() {
        true => Err("say what is forbidden, with `to` or `libraries`"),
        false => Ok(analyzer::ForbiddenImport { from: from.0, to, libraries, except, reason }),
    }
});
checked!(Timeout(Duration) from String, |text: String| {
    let duration = humantime::parse_duration(&text).ok().filter(|duration| !duration.is_zero());
    duration.ok_or(format!("`{text}` is not a time such as \"90s\" or \"10m\""))
});
checked!(Dollars(f64) from f64, |amount: f64| {
    Some(amount).filter(|it| it.is_finite() && *it > 0.0).ok_or("this must be an amount above 0")
});
checked!(Filled(String) from String, |text: String| {
    Some(text).filter(|text| !text.trim().is_empty()).ok_or("this must not be empty")
});
checked!(Reviewers(Vec<String>) from Vec<String>, |names: Vec<String>| {
    Some(names).filter(|names| !names.is_empty()).ok_or("name at least one reviewer")
});

impl ConfigFile {
    /// `origin` names the file in errors.
    pub fn parse(bytes: &[u8], origin: &str) -> Result<Self> {
        let text = plain_text(bytes);
        refuse_newer_format(&text, origin)?;
        toml::from_str(&text).map_err(|cause| {
            let start = cause.span().map_or(0, |span| span.start.min(text.len()));
            let line = text.as_bytes()[..start].iter().filter(|byte| **byte == b'\n').count() + 1;
            let (problem, hint) = explain(cause.message());
            Error::new(format!("{origin}:{line}: {problem}"), hint)
        })
    }
}

/// First, as a newer file's keys would pass for mistakes, or mean something else.
fn refuse_newer_format(text: &str, origin: &str) -> Result<()> {
    let table = text.parse::<toml::Table>().unwrap_or_default();
    match table.get("format").and_then(toml::Value::as_integer) {
        Some(format) if format > FORMAT => Err(Error::new(
            format!("{origin} is in format {format}, for a newer review-cycle"),
            format!("upgrade review-cycle: this one reads format {FORMAT}"),
        )),
        _ => Ok(()),
    }
}

/// Serde quotes the unknown word first and the known ones after it.
fn explain(message: &str) -> (String, String) {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let what = match message.split(" `").next() {
        Some("unknown field") => "key",
        Some("unknown variant") => "value",
        _ => {
            let hint = "mend that line; docs/configuration.md describes each key";
            return (message.replace("field `", "key `"), hint.to_owned());
        }
    };
    let (typed, known) =
        quoted.split_first().map_or(("", &[][..]), |(typed, known)| (typed, known));
    let hint = match nearest(typed, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("the {what}s here are {}", known.join(", ")),
    };
    (format!("unknown {what} `{typed}`"), hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        let error = ConfigFile::parse(text.as_bytes(), "f").unwrap_err();
        format!("{} / {}", error.message, error.hint)
    }

    #[test]
    fn errors_name_the_line_and_the_nearest_word() {
        assert_eq!(
            error("\nreviwers = []"),
            "f:2: unknown key `reviwers` / did you mean `reviewers`?"
        );
        assert_eq!(error("mode = 'quik'"), "f:1: unknown value `quik` / did you mean `quick`?");
        assert!(error("[[tests]]\ncomand = 'x'").ends_with("did you mean `command`?"));
        assert!(error("[[waivers]]\nrule = 'xss'").contains("missing key `reason`"));
        assert!(error("[[waivers]]\nrule = 'xss'\nreason = ' '").starts_with("f:3: this must not"));
        assert!(error("test-timeout = 'soon'").contains("`soon` is not a time"));
        assert!(error("[[architecture.forbidden]]\nfrom = ['a']").contains("`to` or `libraries`"));
        assert!(error("threshold = 11").contains("not a score from 0 to 10"));
        assert!(error("exclude = ['a[']").contains("unclosed"));
    }

    #[test]
    fn a_file_saved_on_windows_is_read() {
        let file =
            ConfigFile::parse(b"\xef\xbb\xbfmode = 'quick'\r\nthreshold = 9\r\n", "f").unwrap();
        assert_eq!(file.mode, Some(Mode::Quick));
        assert_eq!(file.threshold.unwrap().0, Score::from_tenths(90));
    }
}
