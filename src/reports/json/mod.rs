//! The JSON report. Scripts depend on these keys, so they are spelled out apart from inner types.

mod findings;
mod grounds;
mod routes;
mod steps;

use std::collections::HashMap;

use cycle::{Mode, Severity};
use engine::History;
use schemars::{JsonSchema, Schema};
use serde::Serialize;

use super::document::{Document, Outcome};
use super::workflow_commands::respell_brackets;
use findings::{Coverage, Finding, Waived};
use grounds::Grounds;
use routes::Route;
use steps::{Decision, Fix, Question, Test, Usage};

const VERSION: u32 = 1;

/// The result of a review or a run. Every key is always present, and new keys may be added.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(transform = require_every_key)]
pub struct Report {
    /// The version of this format, which is 1.
    pub version: u32,
    /// The run's id. Null for `review` and for an empty change.
    pub run: Option<String>,
    pub mode: Option<Mode>,
    pub outcome: Outcome,
    /// The old side's commit id.
    pub base: Option<String>,
    /// The id of the tree that was last reviewed.
    pub tree: Option<String>,
    /// Cycles used.
    pub cycles: u32,
    /// The last review's score.
    #[schemars(range(min = 0, max = 10))]
    pub score: Option<f64>,
    /// How many of `findings` are critical.
    pub critical_count: usize,
    /// Those of the last review, most severe first.
    pub findings: Vec<Finding>,
    /// Findings that cost no score and block nothing.
    pub waived: Vec<Waived>,
    /// A sentence for each waiver that names no rule or, in a whole tree, matches nothing.
    pub idle_waivers: Vec<String>,
    pub coverage: Coverage,
    pub grounds: Option<Grounds>,
    /// The routes that the change adds or opens.
    pub routes: Vec<Route>,
    /// Files to `git add`: their version in the index still holds a fault that the run fixed.
    pub unstaged: Vec<String>,
    /// Each step of an outside reviewer or fixer.
    pub usage: Vec<Usage>,
    /// Each test command that executed tests.
    pub tests: Vec<Test>,
    /// Each attempt by a fixer.
    pub fixes: Vec<Fix>,
    /// Each answer that was given.
    pub decisions: Vec<Decision>,
    /// What the run is waiting for.
    pub question: Option<Question>,
    /// What the host's subagents are to answer, while the outcome is `awaiting-review`.
    pub briefs: Vec<engine::Ticket>,
    /// Whether `undo` took the run back.
    pub undone: bool,
    /// Set when the outcome is `error`.
    pub error: Option<Error>,
}

/// Why the job could not be done.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Error {
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl From<&Document<'_>> for Report {
    fn from(document: &Document<'_>) -> Self {
        let Document { review, history, .. } = *document;
        // The calling agent is given every path of what it is to fix.
        let handed = history.and_then(History::handed_over).into_iter().flat_map(|it| &it.findings);
        let traces: HashMap<&str, _> = handed.map(|it| (it.id.as_str(), &it.trace)).collect();
        let as_handed = |finding: &cycle::Finding| {
            let trace = traces.get(finding.id.as_str()).copied().unwrap_or(&finding.trace);
            Finding { trace: list(trace.clone()), ..finding.into() }
        };
        Self {
            version: VERSION,
            run: history.map(|history| history.id().to_owned()),
            mode: document.policy.map(|policy| policy.mode),
            outcome: document.outcome,
            base: document.base_commit().map(str::to_owned),
            tree: review.map(|review| review.tree.clone()),
            cycles: history.map_or(0, History::cycles),
            score: review.map(|review| review.score.into()),
            critical_count: review.map_or(0, |review| review.count(Severity::Critical)),
            findings: review.iter().flat_map(|review| &review.findings).map(as_handed).collect(),
            waived: list(review.iter().flat_map(|review| &review.waived)),
            idle_waivers: review.map(|it| it.idle_waivers.clone()).unwrap_or_default(),
            coverage: review.map(|review| Coverage::from(&review.coverage)).unwrap_or_default(),
            grounds: document.grounds().map(Grounds::from),
            routes: list(review.iter().flat_map(|review| &review.routes)),
            unstaged: document.unstaged().to_vec(),
            usage: list(document.spent.iter().copied()),
            tests: history.into_iter().flat_map(History::test_runs).flat_map(Test::all).collect(),
            fixes: list(history.into_iter().flat_map(History::attempts)),
            decisions: list(history.into_iter().flat_map(History::decisions)),
            question: history.and_then(Question::open_in),
            briefs: history.map(History::briefs).unwrap_or_default().to_vec(),
            undone: history.is_some_and(History::is_undone),
            error: (document.error)
                .map(|error| Error { message: error.message.clone(), hint: error.hint.clone() }),
        }
    }
}

pub fn render(document: &Document<'_>) -> String {
    printed(&serde_json::json!(Report::from(document)))
}

/// What `review-cycle routes` prints.
pub fn routes(all: &[cycle::Route]) -> String {
    printed(&serde_json::json!({ "version": VERSION, "routes": list::<_, Route>(all) }))
}

pub(super) fn printed(json: &serde_json::Value) -> String {
    respell_brackets(&format!("{json:#}\n"), r"\u005b")
}

fn list<T, Wire: From<T>>(items: impl IntoIterator<Item = T>) -> Vec<Wire> {
    items.into_iter().map(Wire::from).collect()
}

/// Left alone, schemars takes a key that may be null for one that may be missing.
fn require_every_key(schema: &mut Schema) {
    let properties = schema.get("properties").and_then(|it| it.as_object());
    let keys = properties.into_iter().flat_map(|it| it.keys().cloned()).collect();
    schema.insert("required".to_owned(), keys);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn the_schema_requires_every_key_and_lets_some_be_null() {
        let schema = schemars::schema_for!(super::Report).to_value();
        for object in schema["$defs"].as_object().unwrap().values().chain([&schema]) {
            let keys = object["properties"].as_object().map(|it| Vec::from_iter(it.keys()));
            assert_eq!(object["required"], json!(keys));
        }
        assert_eq!(schema["properties"]["run"]["type"], json!(["string", "null"]));
    }
}
