//! Chooses the code that a model is shown beyond the diff, the most relevant first, within a budget.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::ops::RangeInclusive;

use analyzer::surroundings::{Bond, Passage, Spot};
use cycle::change::Tree;
use cycle::files::is_source;
use cycle::{Route, Side};

use super::patch::Patch;
use super::take;
use crate::diff;
use crate::secrets::masked;
use crate::sides::Sides;

/// Around lines that are in no function which can be shown whole.
const MARGIN: u32 = 12;
/// Imports and constants are mostly within these.
const HEAD: u32 = 40;
/// A line's number and mark.
const GUTTER: usize = 8;

#[derive(Default)]
struct Sheet {
    lines: Vec<String>,
    /// Indices of the lines that the budget has paid for.
    chosen: HashSet<usize>,
    /// Of those that the prompt holds so far.
    drawn: HashSet<usize>,
}

pub(super) struct Context<'a> {
    sides: &'a Sides,
    patches: &'a [&'a Patch<'a>],
    sheets: HashMap<String, Sheet>,
    passages: Vec<Passage>,
    left: usize,
}

impl<'a> Context<'a> {
    pub fn new(sides: &'a Sides, patches: &'a [&'a Patch<'a>], budget: usize) -> Self {
        Self { sides, patches, sheets: HashMap::new(), passages: Vec::new(), left: budget }
    }

    /// `passages` are those around `spots`, the closest first.
    pub fn add(&mut self, spots: &[Spot], passages: Vec<Passage>) {
        let (holders, others): (Vec<_>, Vec<_>) =
            passages.into_iter().partition(|it| it.bond == Bond::Holds);
        holders.into_iter().for_each(|it| self.choose(it));
        for spot in spots.iter().filter(|it| it.side == Side::New && is_source(&it.path)) {
            let (first, last) = spot.lines.clone().into_inner();
            let holds = |it: &Passage| {
                it.path == spot.path && it.lines.contains(&first) && it.lines.contains(&last)
            };
            if self.left > 0 && !self.passages.iter().any(holds) {
                self.choose_lines(
                    &spot.path,
                    first.saturating_sub(MARGIN)..=last.saturating_add(MARGIN),
                );
            }
        }
        others.into_iter().for_each(|it| self.choose(it));
    }

    /// For a reader that can open no file: the rest of the changed source, or else its beginning.
    pub fn add_whole_files(&mut self, budget: usize) {
        self.left += budget;
        for last in [HEAD, u32::MAX] {
            for patch in self.patches.iter().filter(|it| is_source(it.path)) {
                self.choose_lines(patch.path, 1..=last);
            }
        }
    }

    fn choose_lines(&mut self, path: &str, lines: RangeInclusive<u32>) {
        self.choose(Passage {
            path: path.to_owned(),
            lines,
            bond: Bond::Holds,
            role: String::new(),
        });
    }

    fn choose(&mut self, passage: Passage) {
        let sheet = self.sheets.entry(passage.path.clone()).or_insert_with(|| {
            let text = masked(&self.sides.new.text(&passage.path).unwrap_or_default());
            let patch = self.patches.iter().filter(|it| it.path == passage.path);
            let chosen = patch.flat_map(|it| it.shown.iter().cloned().flatten()).collect();
            Sheet { lines: text.lines().map(str::to_owned).collect(), chosen, ..Sheet::default() }
        });
        let fresh = Vec::from_iter(sheet.indices(&passage).filter(|it| !sheet.chosen.contains(it)));
        let size: usize = fresh.iter().map(|index| sheet.lines[*index].len() + GUTTER).sum();
        if !fresh.is_empty() && take(&mut self.left, size + passage.path.len() + passage.role.len())
        {
            sheet.chosen.extend(fresh);
            self.passages.push(passage);
        }
    }

    /// The diff with the chosen lines that adjoin its hunks, and the others under their titles.
    pub fn draw(mut self) -> (String, Vec<String>) {
        let mut diff = String::new();
        for patch in self.patches {
            match self.sheets.get_mut(patch.path).filter(|_| patch.withheld.is_none()) {
                Some(sheet) => {
                    let body = diff::body(self.sides, patch.file, &|it| sheet.chosen.contains(&it));
                    sheet.drawn.extend(body.shown.into_iter().flatten());
                    diff += &(diff::header(patch.file) + &body.text);
                }
                None => diff += &patch.diff,
            }
        }
        let draw = |passage: &Passage| {
            let sheet = self.sheets.get_mut(&passage.path)?;
            let mut lines = String::new();
            for index in sheet.indices(passage).filter(|it| sheet.drawn.insert(*it)) {
                let _ = writeln!(lines, "{:>5}  {}", index + 1, sheet.lines[index]);
            }
            let role =
                if passage.role.is_empty() { String::new() } else { format!(": {}", passage.role) };
            (!lines.is_empty()).then(|| format!("{}{role}\n{lines}", passage.path))
        };
        (diff, self.passages.iter().filter_map(draw).collect())
    }
}

impl Sheet {
    fn indices(&self, passage: &Passage) -> std::ops::Range<usize> {
        let (first, last) = passage.lines.clone().into_inner();
        (first as usize).saturating_sub(1)..(last as usize).min(self.lines.len())
    }
}

pub(super) fn describe(route: &Route) -> String {
    let Route { method, path, file, line, guards, possible_guards, .. } = route;
    let guards = match (guards.join(", "), possible_guards.join(", ")) {
        (sure, _) if !sure.is_empty() => format!("is guarded by {sure}"),
        (_, possible) if !possible.is_empty() => format!("may be guarded by {possible}"),
        _ => "has no guard that was recognised".to_owned(),
    };
    format!("{file}:{line} {method} {path} {guards}")
}
