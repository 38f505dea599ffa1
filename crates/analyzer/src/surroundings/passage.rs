//! The pieces in which code is shown: whole functions and whole statements of the top level.

use std::ops::RangeInclusive;

use semantic::project::Project;
use syntax::file::File;
use syntax::ir::{FunctionId, NodeKind, Span, TOP_LEVEL};

/// A longer function is shown only around the lines that matter.
const MAX_WHOLE_LINES: u32 = 200;
/// The same for code that the change did not touch.
const MAX_NEIGHBOUR_LINES: u32 = 70;
const MARGIN: u32 = 20;

/// What a passage is to the spots, the closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bond {
    Holds,
    /// One of their own lines names it.
    UsedThere,
    Guards,
    Uses,
    /// Another line of their function calls it.
    Called,
}

#[derive(Clone, Debug)]
pub struct Passage {
    pub path: String,
    pub lines: RangeInclusive<u32>,
    pub bond: Bond,
    /// The bond in words.
    pub role: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Unit<'p> {
    pub file: &'p File,
    pub span: Span,
    pub function: Option<FunctionId>,
}

pub(super) fn lines_of(file: &File, span: Span) -> RangeInclusive<u32> {
    file.source.line(span.start)..=file.source.line(span.end.saturating_sub(1).max(span.start))
}

/// In order, and with no overlap.
pub(super) fn joined(mut ranges: Vec<RangeInclusive<u32>>) -> Vec<RangeInclusive<u32>> {
    ranges.sort_by_key(|it| *it.start());
    ranges.dedup_by(|next, last| {
        let overlaps = next.start() <= last.end();
        if overlaps {
            *last = *last.start()..=*last.end().max(next.end());
        }
        overlaps
    });
    ranges
}

/// `ranges` are [`joined`].
pub(super) fn touches(ranges: &[RangeInclusive<u32>], lines: &RangeInclusive<u32>) -> bool {
    let next = ranges.partition_point(|it| it.end() < lines.start());
    ranges.get(next).is_some_and(|it| it.start() <= lines.end())
}

fn length(lines: &RangeInclusive<u32>) -> u32 {
    lines.end() + 1 - lines.start()
}

impl<'p> Unit<'p> {
    pub fn of_function(file: &'p File, id: FunctionId) -> Self {
        let function = &file.module.functions[id];
        let starts = function.decorators.iter().map(|it| it.span.start);
        let span = Span::new(starts.fold(function.span.start, u32::min), function.span.end);
        Self { file, span, function: Some(id) }
    }

    /// The statement of the top level that holds `span`.
    pub fn of_statement(file: &'p File, span: Span) -> Option<Self> {
        let mut statements = file.module.functions[TOP_LEVEL].body.iter();
        let span = statements.find(|it| it.span.contains(span))?.span;
        Some(Self { file, span, function: None })
    }

    /// The outermost function around `span` that can be shown whole, or else the innermost.
    pub fn holding(file: &'p File, span: Span) -> Option<Self> {
        let scopes = file.module.scopes(file.module.function_at(span));
        let units = scopes.filter(|id| *id != TOP_LEVEL).map(|id| Self::of_function(file, id));
        units
            .reduce(|inner, outer| if outer.is_showable() { outer } else { inner })
            .or_else(|| Self::of_statement(file, span))
    }

    /// Those that hold some line of `ranges`, in order.
    pub fn around(file: &'p File, ranges: &[RangeInclusive<u32>]) -> Vec<Self> {
        let functions = (1..file.module.functions.len()).map(|id| Self::of_function(file, id));
        let statements = file.module.functions[TOP_LEVEL].body.iter().filter(|statement| {
            let mut is_plain = true;
            statement.walk(&mut |it| {
                is_plain &= !matches!(it.kind, NodeKind::Import(_) | NodeKind::Class(_));
            });
            is_plain
        });
        let statements = statements.map(|it| Self { file, span: it.span, function: None });
        let is_touched = |it: &Self| it.is_showable() && touches(ranges, &lines_of(file, it.span));
        let mut units: Vec<Self> = functions.filter(is_touched).collect();
        let held: Vec<_> = units.iter().map(|it| it.span).collect();
        units.extend(
            statements
                .filter(|it| is_touched(it) && !held.iter().any(|own| it.span.contains(*own))),
        );
        units.sort_by_key(|it| (it.span.start, std::cmp::Reverse(it.span.end)));
        units.dedup_by(|inner, outer| outer.span.contains(inner.span));
        units
    }

    pub fn key(self) -> (&'p str, Span) {
        (&self.file.path, self.span)
    }

    fn is_showable(self) -> bool {
        length(&lines_of(self.file, self.span)) <= MAX_WHOLE_LINES
    }

    /// The function of the same name on the other side.
    pub fn counterpart_in(self, project: &'p Project<'p>) -> Option<Self> {
        let name = self.file.module.qualified_name(self.function?);
        let file = project.file(&self.file.path).ok()?;
        let id =
            (1..file.module.functions.len()).find(|it| file.module.qualified_name(*it) == name);
        Some(Self::of_function(file, id?))
    }

    /// What other code calls it. Empty if it has no name.
    pub fn name(self) -> &'p str {
        let module = &self.file.module;
        let own = self.function.map(|id| &module.functions[id]).map(|it| match it.class {
            Some(class) if it.is_constructor => module.classes[class].name.as_str(),
            _ => it.name.as_str(),
        });
        let assigned = || {
            let mut statements = module.functions[TOP_LEVEL].body.iter();
            match &statements.find(|it| it.span.contains(self.span))?.kind {
                NodeKind::Assign(assign) => Some(assign.target.last_name()?.as_str()),
                _ => None,
            }
        };
        own.filter(|it| !it.is_empty()).or_else(assigned).unwrap_or_default()
    }

    /// With the comment above it.
    pub fn lines(self) -> RangeInclusive<u32> {
        let start = self.file.source.start_of_comments_above(self.span.start);
        lines_of(self.file, Span::new(start, self.span.end))
    }

    /// Of a long neighbour, its beginning.
    pub fn passage(self, bond: Bond, role: &str) -> Passage {
        let (start, end) = self.lines().into_inner();
        let end = if bond == Bond::Holds { end } else { end.min(start + MAX_NEIGHBOUR_LINES) };
        Passage { path: self.file.path.clone(), lines: start..=end, bond, role: role.to_owned() }
    }

    /// Of a long neighbour, what is near `line`.
    pub fn passage_about(self, line: u32, bond: Bond, role: &str) -> Passage {
        let whole = self.lines();
        let lines = match length(&whole) <= MAX_NEIGHBOUR_LINES {
            true => whole,
            false => {
                line.saturating_sub(MARGIN).max(*whole.start())..=(line + MARGIN).min(*whole.end())
            }
        };
        Passage { lines, ..self.passage(bond, role) }
    }
}
