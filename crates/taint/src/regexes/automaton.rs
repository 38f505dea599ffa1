//! A pattern as an automaton with one state for each character that it reads (Glushkov's).
//!
//! A step is listed once for each way to take it, since a backtracking engine tries them all.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::dialect::is_lookaround;

/// A count up to this is written out, at most thrice. A larger one is as good as none.
const LARGEST_COUNT: u32 = 30;
const MAX_STATES: usize = 600;

/// The ASCII characters, and a few that stand for all the others.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Characters(u128, u16);

const OTHERS: [char; 12] =
    ['\u{a0}', 'é', 'É', 'ω', 'я', 'א', 'ع', '٣', 'क', '\u{2028}', '字', '😀'];

impl Characters {
    pub const ALL: Self = Self(u128::MAX, u16::MAX);

    fn of(holds: impl Fn(char) -> bool) -> Self {
        let ascii =
            (0..128_u8).filter(|it| holds(char::from(*it))).fold(0, |all, it| all | 1 << it);
        let others = OTHERS.iter().enumerate().filter(|it| holds(*it.1));
        Self(ascii, others.fold(0, |all, it| all | 1 << it.0))
    }

    pub fn shared(self, other: Self) -> Option<Self> {
        Some(Self(self.0 & other.0, self.1 & other.1)).filter(|it| *it != Self::default())
    }

    /// Only a line break could stop a run of these.
    fn is_nearly_all(self) -> bool {
        self.0.count_zeros() <= 2 && self.0 | 1 << b'\n' | 1 << b'\r' == u128::MAX
    }
}

#[derive(Default)]
pub struct Automaton {
    pub reads: Vec<Characters>,
    pub next: Vec<Vec<usize>>,
    /// The states at which a match is certain, so that nothing before them is tried again.
    pub is_done: Vec<bool>,
    /// The first states of a match that may start at any character.
    pub unanchored: Vec<usize>,
}

/// A part of the pattern. Each state comes with whether an assertion stands between it and that edge.
#[derive(Clone, Default)]
struct Part {
    first: Vec<(usize, bool)>,
    last: Vec<(usize, bool)>,
    /// If it can be empty: whether only under an assertion.
    empty: Option<bool>,
}

impl Automaton {
    /// `None` if the pattern is too large to judge.
    pub fn of(hir: &Hir, must_end: bool) -> Option<Self> {
        let mut automaton = Self::default();
        let whole = automaton.part(hir);
        automaton.is_done = vec![false; automaton.reads.len()];
        for (state, is_conditional) in whole.last {
            let runs_to_end =
                automaton.reads[state].is_nearly_all() && automaton.next[state].contains(&state);
            automaton.is_done[state] |= !(is_conditional || must_end) || runs_to_end;
        }
        let free = whole.first.into_iter().filter(|it| !it.1 && whole.empty != Some(false));
        automaton.unanchored = free.map(|it| it.0).collect();
        (automaton.reads.len() <= MAX_STATES).then_some(automaton)
    }

    fn state(&mut self, reads: Characters) -> Part {
        self.reads.push(reads);
        self.next.push(Vec::new());
        let only = vec![(self.reads.len() - 1, false)];
        Part { first: only.clone(), last: only, empty: None }
    }

    fn part(&mut self, hir: &Hir) -> Part {
        let empty = |is_conditional| Part { empty: Some(is_conditional), ..Part::default() };
        match hir.kind() {
            _ if self.reads.len() > MAX_STATES || is_lookaround(hir) => empty(true),
            HirKind::Look(_) => empty(true),
            HirKind::Literal(text) => {
                String::from_utf8_lossy(&text.0).chars().fold(empty(false), |before, own| {
                    let letter = self.state(Characters::of(|it| it == own));
                    self.then(before, letter)
                })
            }
            HirKind::Class(Class::Unicode(class)) => self.state(Characters::of(|letter| {
                let ranges = class.ranges();
                ranges
                    .get(ranges.partition_point(|it| it.end() < letter))
                    .is_some_and(|it| it.start() <= letter)
            })),
            HirKind::Alternation(choices) => choices.iter().fold(Part::default(), |mut all, it| {
                let choice = self.part(it);
                all.first.extend(choice.first);
                all.last.extend(choice.last);
                Part { empty: all.empty.into_iter().chain(choice.empty).min(), ..all }
            }),
            HirKind::Repetition(it) => {
                let most = it.max.filter(|it| *it <= LARGEST_COUNT);
                let (copies, least) =
                    (most.map_or(it.min.clamp(1, 2), |it| it.min(3)), it.min.min(3));
                // The last copy comes first, as each optional one holds those after it.
                (0..copies).rev().fold(empty(false), |after, copy| {
                    let once = self.part(&it.sub);
                    if most.is_none() && copy + 1 == copies {
                        self.link(&once, &once);
                    }
                    let rest = self.then(once, after);
                    Part { empty: if copy < least { rest.empty } else { Some(false) }, ..rest }
                })
            }
            kind => kind.subs().iter().fold(empty(false), |before, it| {
                let after = self.part(it);
                self.then(before, after)
            }),
        }
    }

    fn link(&mut self, before: &Part, after: &Part) {
        for (from, _) in &before.last {
            self.next[*from].extend(after.first.iter().map(|it| it.0));
        }
    }

    fn then(&mut self, before: Part, after: Part) -> Part {
        self.link(&before, &after);
        let through = |edge: &[(usize, bool)], empty: Option<bool>| {
            let passed = empty.into_iter().flat_map(|is_conditional| {
                edge.iter().map(move |it| (it.0, it.1 || is_conditional))
            });
            Vec::from_iter(passed)
        };
        Part {
            first: [before.first.clone(), through(&after.first, before.empty)].concat(),
            last: [after.last.clone(), through(&before.last, after.empty)].concat(),
            empty: before.empty.zip(after.empty).map(|it| it.0 || it.1),
        }
    }
}
