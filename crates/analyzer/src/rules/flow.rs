//! Turns the taint engine's flows into a rule's faults.

use std::collections::{HashMap, HashSet};

use cycle::Severity;
use semantic::project::Project;
use syntax::file::Place;
use taint::models::Provenance;
use taint::{Flow, Step, StepKind, UNSEEN_SINK};

use crate::faults::candidate::{Candidate, Identity};
use crate::fixes::{self, Fix};
use crate::rules::excerpt::Excerpt;

/// Each fix may read its whole file, so the faults past this many bytes of reading get none.
const MAX_BYTES_READ_FOR_FIXES: usize = 32 << 20;

/// Stands for every kind that a project's own models define.
pub const CUSTOM_KINDS: &str = "*";

/// Given every flow that ends at one place.
type Fixer = for<'p> fn(&Project<'_>, &[&Flow<'p>]) -> Option<Fix>;

pub struct FlowCheck {
    /// The kind of sink, as the models name it.
    pub kind: &'static str,
    /// Completes "Request data ...", or for a misuse, the code that is quoted. `KIND` is the kind.
    pub outcome: &'static str,
    /// In place of `outcome`, where one kind has both flows and misuses.
    pub misuse: Option<&'static str>,
    pub help: &'static str,
    pub fix: Option<Fixer>,
}

impl FlowCheck {
    /// One for each input that reaches each place.
    pub fn candidates<'p>(&self, project: &Project<'_>, flows: &[Flow<'p>]) -> Vec<Candidate<'p>> {
        let is_own = |flow: &&Flow<'p>| match self.kind {
            CUSTOM_KINDS => !taint::models::is_built_in(flow.kind),
            kind => flow.kind == kind,
        };
        let mut flows: Vec<_> = flows.iter().filter(is_own).collect();
        // Where the real sink is found, it is the better place to report.
        let is_seen = |flow: &&Flow<'p>| flow.callee != UNSEEN_SINK;
        let seen = flows.iter().copied().filter(is_seen).flat_map(|flow| &flow.steps);
        let seen: HashSet<_> = seen.map(|step| step.place.key()).collect();
        flows.retain(|flow| is_seen(flow) || !seen.contains(&flow.site.key()));
        // A parameter is a source only for want of a caller that shows a real one.
        let reached = flows.iter().filter(|it| !is_suspicion(it)).map(|it| it.sink.key());
        let reached: HashSet<_> = reached.collect();
        flows.retain(|it| {
            it.provenance != Provenance::Parameter || !reached.contains(&it.sink.key())
        });
        flows.sort_by_key(|flow| {
            (flow.site.key(), flow.is_doubtful, flow.is_vetted, flow.source.key(), flow.steps.len())
        });
        let (mut candidates, mut read) = (Vec::new(), HashMap::<&str, usize>::new());
        for group in flows.chunk_by(|a, b| a.site == b.site) {
            // What is only suspected adds nothing to a known source, and gives a fix nothing to go by.
            let known: Vec<_> = group.iter().copied().filter(|it| !is_suspicion(it)).collect();
            let (is_fixable, group) = (
                !known.is_empty() || group[0].is_misuse && self.misuse.is_none(),
                if known.is_empty() { &group[..1] } else { &known[..] },
            );
            let file = group[0].site.file;
            let read = read.entry(&file.path).or_default();
            *read += file.source.text.len();
            let fix = || fixes::of_language(project, group).or_else(|| self.fix?(project, group));
            let fix = (is_fixable && is_seen(&group[0]) && *read <= MAX_BYTES_READ_FOR_FIXES)
                .then(fix)
                .flatten();
            let code = code_of(group);
            let mut known = Vec::new();
            for flow in group {
                let mut candidate = self.candidate(flow);
                candidate.identity.code.clone_from(&code);
                // A value may have been left raw in one hole already. One more is a new fault.
                let hole = flow
                    .steps
                    .iter()
                    .find(is_hole)
                    .filter(|_| flow.provenance == Provenance::Defended);
                let key = (candidate.identity.clone(), hole.map(|step| step.place));
                if !known.contains(&key) {
                    known.push(key);
                    candidates.push(Candidate { fix: fix.clone(), ..candidate });
                }
            }
        }
        candidates
    }

    fn candidate<'p>(&self, flow: &Flow<'p>) -> Candidate<'p> {
        let Place { file, span } = flow.source;
        let source = if span.start < span.end {
            flow.source.excerpt()
        } else {
            file.source.whole_lines(span).trim().to_owned()
        };
        let outcome = self.outcome.replace("KIND", flow.kind);
        let severity =
            if flow.is_doubtful || flow.is_vetted { Severity::Warning } else { Severity::Critical };
        if flow.is_misuse {
            let message = format!("`{source}` {}", self.misuse.unwrap_or(&outcome));
            let candidate = Candidate::new(flow.site, message, self.help.to_owned());
            let identity = Identity { cause: flow.key.to_string(), ..candidate.identity };
            return Candidate { severity, identity, ..candidate };
        }
        let caveat = if flow.is_vetted {
            ", after a check that could not be shown to be enough"
        } else {
            ""
        };
        let (subject, cause) = match flow.provenance {
            Provenance::Request => {
                (format!("Request data from `{source}`"), "comes from the request")
            }
            Provenance::Archive => (
                format!("The name `{source}` in an archive"),
                "is chosen by whoever made the archive",
            ),
            Provenance::Message => {
                (format!("A message from `{source}`"), "is chosen by its sender")
            }
            Provenance::Stored => {
                (format!("Stored data from `{source}`"), "may hold what a user once sent")
            }
            Provenance::Parameter => (
                format!("The parameter `{source}`"),
                "is chosen by callers that are not in the repository",
            ),
            Provenance::Error => {
                ("The text of an unexpected error".to_owned(), "catches any error")
            }
            Provenance::Defended => (
                format!("`{source}`, no longer escaped or checked,"),
                "was escaped or checked before this change",
            ),
        };
        let message = format!("{subject} {outcome}{caveat}");
        let mut trace = vec![(flow.source, format!("`{source}` {cause}"))];
        trace.extend(flow.steps.iter().map(describe));
        trace.dedup_by_key(|(place, _)| {
            (&place.file.path, place.file.source.line(place.span.start))
        });
        trace.push((flow.sink, format!("it {outcome}")));
        let candidate = Candidate::new(flow.site, message, self.help.to_owned());
        let identity = Identity {
            cause: if flow.key.is_empty() {
                flow.source.normalised()
            } else {
                flow.key.to_string()
            },
            origin: flow.source.file.function_name_at(flow.source.span),
            ..candidate.identity
        };
        let is_vetted = flow.is_vetted && !flow.is_doubtful;
        Candidate { severity, trace, identity, is_vetted, ..candidate }
    }
}

/// The call, and the statement that builds its string: `run(query)` alone tells little.
fn code_of(group: &[&Flow<'_>]) -> String {
    let site = group[0].site;
    let hole = group[0].steps.iter().rev().find(is_hole).map(|step| step.place);
    let string = hole.filter(|hole| !site.contains(*hole)).and_then(|hole| {
        let around = hole.file.module.ancestors(hole.span);
        let string = around.iter().rev().find(|node| node.span != hole.span)?;
        Some(hole.file.source.normalised(string.span))
    });
    site.normalised() + &string.unwrap_or_default()
}

fn is_suspicion(flow: &Flow<'_>) -> bool {
    matches!(flow.provenance, Provenance::Parameter | Provenance::Stored)
        || flow.is_misuse && flow.is_doubtful
}

fn is_hole(step: &&Step<'_>) -> bool {
    matches!(step.kind, StepKind::Embedded(_))
}

fn describe<'p>(step: &Step<'p>) -> (Place<'p>, String) {
    let code = step.place.excerpt();
    let message = match step.kind {
        StepKind::Embedded(_) => format!("`{code}` is put into a string"),
        StepKind::Passed => format!("it is passed to `{code}`"),
        StepKind::Returned => format!("`{code}` returns it"),
    };
    (step.place, message)
}
