//! Makes each summary once, and those of a recursion until they reach a fixed point.

use std::mem::take;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::summary::{CallShape, Summary};
use crate::engine::Engine;
use crate::values::Callee;

#[derive(Default)]
pub struct Summaries<'p> {
    known: FxHashMap<CallShape<'p>, Known<'p>>,
    /// How many summaries each function has had.
    counts: FxHashMap<Callee<'p>, usize>,
    /// Those being made, and those that used an estimate for one of them.
    unsettled: Vec<CallShape<'p>>,
    /// What a recursive call is taken to do, from the last round.
    estimates: FxHashMap<CallShape<'p>, Option<Rc<Summary<'p>>>>,
    /// Of the summary being made.
    gaps: Gaps,
}

/// What a summary may still lack.
#[derive(Clone, Copy, Default)]
struct Gaps {
    /// The first of [`Summaries::unsettled`] for which it used an estimate.
    first_estimated: Option<usize>,
    /// Some estimate has turned out too small.
    is_stale: bool,
}

#[derive(Clone)]
struct Known<'p> {
    /// `None` while it is being made.
    summary: Option<Rc<Summary<'p>>>,
    gaps: Gaps,
}

impl Gaps {
    fn add(&mut self, other: Self) {
        self.first_estimated = self.first_estimated.into_iter().chain(other.first_estimated).min();
        self.is_stale |= other.is_stale;
    }
}

impl<'p> Summaries<'p> {
    pub fn count_of(&self, callee: Callee<'p>) -> usize {
        self.counts.get(&callee).copied().unwrap_or(0)
    }
}

impl<'p> Engine<'p> {
    /// `None` if nothing is known of the call yet.
    pub(crate) fn summary(&mut self, shape: CallShape<'p>) -> Option<Rc<Summary<'p>>> {
        let all = &mut self.summaries;
        let known = match all.known.get(&shape) {
            Some(Known { summary: None, gaps }) => {
                all.gaps.add(*gaps);
                return all.estimates.entry(shape).or_default().clone();
            }
            Some(known) => known.clone(),
            None => self.make_summary(shape),
        };
        self.summaries.gaps.add(known.gaps);
        known.summary
    }

    fn make_summary(&mut self, shape: CallShape<'p>) -> Known<'p> {
        let all = &mut self.summaries;
        let place = all.unsettled.len();
        let gaps = Gaps { first_estimated: Some(place), ..Gaps::default() };
        all.known.insert(shape.clone(), Known { summary: None, gaps });
        all.unsettled.push(shape.clone());
        *all.counts.entry(shape.callee).or_default() += usize::from(!shape.is_quiet);
        let outer = take(&mut all.gaps);
        self.calls += 1;
        let (summary, mut gaps) = loop {
            let summary = Rc::new(self.apart(|engine| engine.summarise(&shape)));
            let all = &mut self.summaries;
            let mut gaps = take(&mut all.gaps);
            if let Some(estimate) = all.estimates.get_mut(&shape)
                && summary.weight() > estimate.as_ref().map_or(0, |it| it.weight())
            {
                (*estimate, gaps.is_stale) = (Some(summary.clone()), true);
            }
            if !gaps.is_stale || gaps.first_estimated.is_some_and(|first| first < place) {
                break (summary, gaps);
            }
            all.unsettled.drain(place + 1..).for_each(|member| _ = all.known.remove(&member));
        };
        self.calls -= 1;
        let all = &mut self.summaries;
        all.gaps = outer;
        if gaps.first_estimated.is_none_or(|first| first >= place) {
            gaps.first_estimated = None;
            for member in all.unsettled.drain(place..) {
                all.estimates.remove(&member);
                if let Some(known) = all.known.get_mut(&member) {
                    known.gaps = Gaps::default();
                }
            }
        }
        let known = Known { summary: Some(summary), gaps };
        all.known.insert(shape, known.clone());
        known
    }
}
