//! Request data within a value, and the way that it took.

use std::rc::Rc;

use syntax::file::Place;
use syntax::ir::Name;

use super::is_name;
use crate::models::{Kinds, Provenance};

const MAX_STEPS: usize = 24;
/// Among so many, the parts of one input and the ways that they took are no longer told apart.
const MANY_TAINTS: usize = 8;

#[derive(Clone)]
pub struct Taint<'p> {
    pub origin: Origin<'p>,
    pub key: Name,
    /// The kinds of sink that it has been made safe for.
    pub cleared: Kinds,
    /// The places within those kinds at which it has been put into a string.
    pub places: Kinds,
    /// Still a map or an object, which no sink reads as text.
    pub structured: bool,
    /// It may not be here at all, or a schema that is not understood may have limited it.
    pub is_doubtful: bool,
    /// A check that is not understood has looked it over.
    pub is_vetted: bool,
    pub provenance: Provenance,
    /// It was stored under a name and read by a computed key, which may have chosen another.
    pub is_guessed: bool,
    pub steps: Rc<[Step<'p>]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'p> {
    Source(Place<'p>),
    /// Whatever taint the caller has at this position among its arguments.
    Placeholder(usize),
}

#[derive(Clone, Copy)]
pub struct Step<'p> {
    pub place: Place<'p>,
    pub kind: StepKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepKind {
    /// The place is a hole in a string that resembles these kinds.
    Embedded(Kinds),
    Passed,
    Returned,
}

impl<'p> Taint<'p> {
    pub fn new(origin: Origin<'p>, structured: bool) -> Self {
        Self {
            origin,
            key: Name::default(),
            cleared: 0,
            places: 0,
            structured,
            is_doubtful: false,
            is_vetted: false,
            provenance: Provenance::Request,
            is_guessed: false,
            steps: Rc::new([]),
        }
    }

    pub fn then(mut self, steps: &[Step<'p>]) -> Self {
        self.steps = self.steps.iter().chain(steps).take(MAX_STEPS).copied().collect();
        self
    }

    /// The taint of one part of a value that has this taint as a whole.
    pub fn of_part(&self, key: Option<&Name>) -> Self {
        // That it is the one chosen, and also has this field, is one guess too many.
        let is_doubtful = self.is_doubtful || self.is_guessed && key.is_some_and(|it| is_name(it));
        let part = Self { is_doubtful, ..self.clone() };
        match self.structured {
            true => Self { structured: false, key: key.cloned().unwrap_or_default(), ..part },
            false => part,
        }
    }

    pub fn first_hole(&self) -> Option<Place<'p>> {
        let mut holes = self.steps.iter().filter(|step| matches!(step.kind, StepKind::Embedded(_)));
        holes.next().map(|step| step.place)
    }

    /// Whether the two are to be merged, among `count` others.
    pub fn is_kin(&self, other: &Self, count: usize) -> bool {
        // Such sources are everywhere, and a few of them show a doubt as well as all.
        let is_suspected = |it: &Self| {
            it.is_doubtful
                && it.provenance != Provenance::Request
                && matches!(it.origin, Origin::Source(_))
        };
        let is_alike =
            is_suspected(self) && is_suspected(other) && self.provenance == other.provenance;
        self.structured == other.structured
            && (count >= MANY_TAINTS && self.origin == other.origin
                || count >= MANY_TAINTS / 4 && is_alike)
    }

    /// Makes it as dangerous as `other` too. Returns whether that adds anything.
    pub fn widen(&mut self, other: Self) -> bool {
        let before = (self.cleared, self.places, self.is_vetted);
        if self.cleared & !other.cleared != 0 {
            self.steps = other.steps;
        }
        if self.key != other.key {
            self.key = Name::default();
        }
        self.cleared &= other.cleared;
        self.places |= other.places;
        self.is_vetted &= other.is_vetted;
        self.is_doubtful &= other.is_doubtful;
        before != (self.cleared, self.places, self.is_vetted)
    }

    /// Taints that differ only in the route they took are one.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.origin, self.cleared, self.places, self.structured, self.is_vetted)
            == (other.origin, other.cleared, other.places, other.structured, other.is_vetted)
            && self.key == other.key
            && self.first_hole() == other.first_hole()
    }
}
