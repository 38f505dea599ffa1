//! Turns faults into findings, with ids that unrelated edits leave as they are.

use std::collections::{HashMap, HashSet};

use cycle::{Finding, TraceStep, digest};
use syntax::file::Place;

use crate::faults::candidate::{Candidate, Trace};
use crate::fixes::Fix;
use crate::rules::{Faults, Rule};

const REVIEWER: &str = "builtin";

pub struct Found {
    pub finding: Finding,
    pub fix: Option<Fix>,
}

/// Sorts the faults, makes one finding of those that say the same, and gives each its id.
pub fn identify(mut faults: Faults<'_>) -> Vec<Found> {
    faults.sort_by_key(|(rule, fault)| (fault.place.key(), rule.name, fault.severity));
    let mut groups: Vec<(&Rule, Candidate<'_>, Vec<Trace<'_>>)> = Vec::new();
    for (rule, fault) in faults {
        match groups.last_mut() {
            Some((earlier_rule, earlier, others))
                if (rule.name, fault.place, &fault.identity.code)
                    == (earlier_rule.name, earlier.place, &earlier.identity.code) =>
            {
                others.extend((fault.trace != earlier.trace).then_some(fault.trace));
            }
            _ => groups.push((rule, fault, Vec::new())),
        }
    }
    groups.sort_by_key(|(_, fault, _)| fault.severity);
    let (mut copies, mut ids) = (HashMap::<_, usize>::new(), HashSet::new());
    let identified = groups.into_iter().map(|(rule, fault, others)| {
        let identity = &fault.identity;
        let base = digest(&[rule.name, &fault.place.file.path, &identity.function, &identity.code]);
        let copy = copies.entry(base.clone()).or_default();
        let id = loop {
            *copy += 1;
            let id = digest(&[&base, &copy.to_string()]);
            if ids.insert(id.clone()) {
                break id;
            }
        };
        Found { finding: finding_of(rule, &fault, &others, id), fix: fault.fix }
    });
    identified.collect()
}

fn finding_of(rule: &Rule, fault: &Candidate<'_>, others: &[Trace<'_>], id: String) -> Finding {
    let (source, span) = (&fault.place.file.source, fault.place.span);
    let step = |(place, message): &(Place<'_>, String)| TraceStep {
        path: place.file.path.clone(),
        side: fault.side,
        line: Some(place.file.source.line(place.span.start)),
        message: message.clone(),
    };
    let other_path = |trace: &Trace<'_>| {
        let mut steps = Vec::from_iter(trace.iter().map(step));
        steps.iter_mut().take(1).for_each(|it| it.message.insert_str(0, "another path: "));
        steps
    };
    Finding {
        id,
        rule: Some(rule.name.to_owned()),
        cwe: rule.cwe,
        path: Some(fault.place.file.path.clone()),
        side: fault.side,
        line: Some(source.line(span.start)),
        end_line: Some(source.line(span.end)),
        column: Some(source.column(span.start)),
        end_column: Some(source.column(span.end)),
        help: Some(fault.help.clone()),
        trace: fault.trace.iter().map(step).collect(),
        other_paths: others.iter().flat_map(other_path).collect(),
        ..Finding::new(fault.severity, rule.kind, REVIEWER, fault.message.clone())
    }
}
