//! A fault on one side of the change, before it is known to be new.

use cycle::{Finding, Severity, Side, TraceStep};

use crate::file::Place;
use crate::fixes::Fix;
use crate::rules::Rule;

const REVIEWER: &str = "builtin";

pub struct Candidate<'p> {
    pub place: Place<'p>,
    pub side: Side,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub trace: Vec<(Place<'p>, String)>,
    pub identity: Identity,
    pub fix: Option<Fix>,
    /// It is no more than a warning only because a check that is not understood stands in the way.
    pub is_vetted: bool,
}

/// What tells a fault from others and stays the same under unrelated edits.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub function: String,
    /// The faulty code, normalised.
    pub code: String,
    /// What makes it a fault, such as which input reaches it.
    pub cause: String,
    /// The function in which the cause lies.
    pub origin: String,
}

impl<'p> Candidate<'p> {
    /// A critical on the new side, known by the code at `place`.
    pub fn new(place: Place<'p>, message: String, help: String) -> Self {
        let function = place.file.function_name_at(place.span);
        let code = place.normalised();
        let identity = Identity { origin: function.clone(), function, cause: code.clone(), code };
        let (side, severity) = (Side::New, Severity::Critical);
        Self {
            place,
            side,
            severity,
            message,
            help,
            trace: Vec::new(),
            identity,
            fix: None,
            is_vetted: false,
        }
    }

    pub fn to_finding(&self, rule: &Rule, id: String) -> Finding {
        let (source, span) = (&self.place.file.source, self.place.span);
        let step = |(place, message): &(Place<'_>, String)| TraceStep {
            path: place.file.path.clone(),
            side: self.side,
            line: Some(place.file.source.line(place.span.start)),
            message: message.clone(),
        };
        Finding {
            id,
            rule: Some(rule.name.to_owned()),
            cwe: rule.cwe,
            path: Some(self.place.file.path.clone()),
            side: self.side,
            line: Some(source.line(span.start)),
            end_line: Some(source.line(span.end)),
            column: Some(source.column(span.start)),
            end_column: Some(source.column(span.end)),
            help: Some(self.help.clone()),
            trace: self.trace.iter().map(step).collect(),
            ..Finding::new(self.severity, rule.kind, REVIEWER, self.message.clone())
        }
    }
}
