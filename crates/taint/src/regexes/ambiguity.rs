//! How the time of a backtracking engine grows with the text, by the ambiguity of the automaton.
//!
//! After Weber and Seidl: it is exponential if a state has two ways back to itself on one text, and
//! polynomial if one text leads from a state to itself, to another, and from that to itself.

use regex_syntax::ParserBuilder;
use rustc_hash::FxHashSet;

use super::automaton::{Automaton, Characters};
use super::dialect::in_own_dialect;

/// The steps of one pattern's search. Past them, it is taken to be linear.
const MAX_STEPS: usize = 300_000;
const POSSESSIVE: [&str; 4] = ["*+", "++", "?+", "}+"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    Linear,
    /// Quadratic, but only because a search starts again at each character.
    Restarting,
    Polynomial,
    Exponential,
}

/// With `is_whole`, the pattern must match all of the text. One that cannot be read counts as linear.
pub fn growth(source: &str, flags: &str, is_whole: bool) -> Growth {
    let mut parser = ParserBuilder::new();
    parser.case_insensitive(flags.contains('i')).dot_matches_new_line(flags.contains('s'));
    parser.ignore_whitespace(source.trim_start_matches(' ').starts_with('\n'));
    let is_possessive = POSSESSIVE.iter().any(|marks| {
        source.match_indices(marks).any(|(at, _)| !source[..at].ends_with(['\\', '[']))
    });
    let repeats = source.contains(['*', '+', '{']) && !is_possessive;
    let hir = repeats.then(|| parser.build().parse(&in_own_dialect(source, true)).ok()).flatten();
    let automaton = hir.and_then(|it| Automaton::of(&it, is_whole));
    automaton.map_or(Growth::Linear, |it| Search::new(it).growth(is_whole || flags.contains('y')))
}

struct Search {
    automaton: Automaton,
    /// The states that each leads to, before a match is certain.
    reached: Vec<FxHashSet<usize>>,
    steps: usize,
}

impl Search {
    fn new(mut automaton: Automaton) -> Self {
        // One more state stands for the search that moves on through the text.
        let start = automaton.reads.len();
        automaton.reads.push(Characters::ALL);
        automaton.next.push([&[start][..], &automaton.unanchored].concat());
        automaton.is_done.push(false);
        automaton.next.iter_mut().for_each(|next| next.retain(|it| !automaton.is_done[*it]));
        let reached = |from: usize| {
            let (mut found, mut pending) = (FxHashSet::default(), vec![from]);
            while let Some(state) = pending.pop() {
                pending.extend(automaton.next[state].iter().filter(|it| found.insert(**it)));
            }
            found
        };
        Self { reached: (0..=start).map(reached).collect(), automaton, steps: 0 }
    }

    fn growth(mut self, is_anchored: bool) -> Growth {
        let start = self.reached.len() - 1;
        let loops = Vec::from_iter((0..start).filter(|it| self.reached[*it].contains(it)));
        let pairs = || loops.iter().flat_map(|first| loops.iter().map(|second| (*first, *second)));
        if loops.iter().any(|it| self.has_two_ways_back(*it)) {
            Growth::Exponential
        } else if pairs().any(|(first, second)| self.share_a_text(first, second)) {
            Growth::Polynomial
        } else if !is_anchored && loops.iter().any(|it| self.share_a_text(start, *it)) {
            Growth::Restarting
        } else {
            Growth::Linear
        }
    }

    fn has_two_ways_back(&mut self, state: usize) -> bool {
        let next = &self.automaton.next[state];
        let mut ways = next.iter().enumerate().filter(|it| self.reached[*it.1].contains(&state));
        ways.any(|(at, it)| next[..at].contains(it)) || self.leads([state; 2], [state; 2], true)
    }

    fn share_a_text(&mut self, first: usize, second: usize) -> bool {
        self.reached[first].contains(&second)
            && !self.reached[second].contains(&first)
            && self.leads([first, first, second], [first, second, second], false)
    }

    /// Whether one text takes each state of `from` to that of `to`, if need be by different ways.
    fn leads<const N: usize>(&mut self, from: [usize; N], to: [usize; N], must_part: bool) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![(from, !must_part)]);
        while let Some((states, has_parted)) = pending.pop().filter(|_| self.steps < MAX_STEPS) {
            let mut moves = vec![(states, Characters::ALL)];
            for (index, (state, goal)) in states.into_iter().zip(to).enumerate() {
                let onward = self.automaton.next[state].iter();
                let onward = onward.filter(|it| self.reached[**it].contains(&goal));
                self.steps += moves.len() * self.automaton.next[state].len();
                let step = |&(states, reads): &([usize; N], Characters)| {
                    let automaton = &self.automaton;
                    onward.clone().filter_map(move |&next| {
                        let mut states = states;
                        states[index] = next;
                        Some((states, reads.shared(automaton.reads[next])?))
                    })
                };
                moves = moves.iter().flat_map(step).collect();
            }
            for (next, _) in moves {
                let next = (next, has_parted || next[0] != next[1]);
                if next == (to, true) {
                    return true;
                }
                pending.extend(seen.insert(next).then_some(next));
            }
        }
        false
    }
}
