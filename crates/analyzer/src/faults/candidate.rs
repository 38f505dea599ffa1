//! A fault on one side of the change, before it is known to be new.

use cycle::{Severity, Side};
use syntax::file::Place;

use crate::fixes::Fix;

pub type Trace<'p> = Vec<(Place<'p>, String)>;

pub struct Candidate<'p> {
    pub place: Place<'p>,
    pub side: Side,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub trace: Trace<'p>,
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
    pub fn warning(place: Place<'p>, message: String, help: &str) -> Self {
        Self { severity: Severity::Warning, ..Self::new(place, message, help.to_owned()) }
    }

    /// Known by `what`, wherever it moves and however its code is edited.
    pub fn known_as(self, what: String) -> Self {
        Self {
            identity: Identity { code: what.clone(), cause: what, ..Identity::default() },
            ..self
        }
    }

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
}
