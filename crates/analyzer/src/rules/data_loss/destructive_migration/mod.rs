//! Replays a database's migrations, and reports the new steps that lose data.

mod calls;
mod code;
pub mod layout;
mod liquibase;
mod losses;
mod operands;
mod outline;
mod prisma;
mod schema;

use std::collections::BTreeSet;
use std::ops::Range;

use cycle::{Kind, Severity, files};
pub use layout::is_migration;
use losses::{Context, Loss};
use schema::Schema;
use syntax::file::{File, Place};
use syntax::ir::Span;

use crate::change::scope::{Scope, Side};
use crate::faults::candidate::{Candidate, Identity};
use crate::faults::compare::introduced;
use crate::rules::{Check, Rule};
use semantic::sql::{RowCopy, Step, Steps, is_computed};

pub static RULE: Rule = Rule {
    name: "destructive-migration",
    kind: Kind::DataLoss,
    severity: Severity::Critical,
    cwe: None,
    summary: "A migration drops, empties, overwrites or narrows stored data",
    fixable: false,
    explanation: include_str!("explanation.md"),
    check: Check::Change(check),
};

/// How many steps before and after one are searched for what makes it harmless.
const REACH: usize = 2000;

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let new = faults(scope, &scope.new, &|file, steps| inserted(scope, file, steps));
    let old = if new.is_empty() { Vec::new() } else { faults(scope, &scope.old, &|_, _| None) };
    introduced(scope, &old, new).into_iter().chain(prisma::losses(scope)).collect()
}

/// The steps that a change adds to a file that holds many migrations, if it leaves the rest alone.
fn inserted(scope: &Scope<'_>, file: &File, new: &Steps) -> Option<Range<usize>> {
    let holds_many = layout::is_changelog_format(&file.path)
        || !layout::is_numbered(&file.path)
        || file.source.text.to_lowercase().contains("liquibase formatted");
    let path = scope.new.counterpart(&file.path).filter(|_| holds_many)?;
    let old = layout::steps(scope.old.project, layout::load(scope.old.project, &[path]).first()?);
    let start = old.iter().zip(new).take_while(|(old, new)| old.1 == new.1).count();
    let end = start + new.len().checked_sub(old.len())?;
    old[start..].iter().zip(&new[end..]).all(|(old, new)| old.1 == new.1).then_some(start..end)
}

type Inserted<'a> = &'a dyn Fn(&File, &Steps) -> Option<Range<usize>>;

fn faults<'p>(scope: &Scope<'p>, side: &Side<'p>, inserted: Inserted<'_>) -> Vec<Candidate<'p>> {
    let (project, is_own) = (side.project, |path: &str| {
        !side.project.is_test(path)
            && !files::is_vendored(path)
            && !scope.settings.exclude.is_match(path)
    });
    let paths = || project.tree.paths().iter().map(String::as_str);
    let changelogs =
        paths().filter(|it| layout::is_changelog_format(it) && side.is_changed(it) && is_own(it));
    let sources = side
        .files
        .iter()
        .map(|file| file.path.as_str())
        .filter(|it| !layout::is_changelog_format(it));
    let mut changed = layout::load(project, &sources.chain(changelogs).collect::<Vec<_>>());
    changed.retain(|file| {
        !layout::is_squashed(file)
            && layout::steps(project, file).iter().any(|it| it.1.may_lose_data())
    });

    let mut faults = Vec::new();
    for series in changed.iter().map(|file| layout::series(&file.path)).collect::<BTreeSet<_>>() {
        let folder = syntax::text::paths::parent(&series);
        let members = paths()
            .filter(|it| it.starts_with(folder) && layout::series(it) == series && is_own(it));
        let mut history = layout::load(project, &members.collect::<Vec<_>>());
        layout::sort(&mut history);
        // What existed has run, whatever its number.
        history.sort_by_key(|file| side.counterpart(&file.path).is_none());
        let mut replay = Replay::default();
        for file in history {
            let (steps, has_run) =
                (layout::steps(project, file), side.counterpart(&file.path).is_some());
            let new = match changed.contains(&file) {
                true => inserted(file, &steps).unwrap_or(0..steps.len()),
                false => 0..0,
            };
            let losses = replay.run(&steps, new);
            faults.extend(
                losses.into_iter().filter_map(|(span, loss)| describe(Place { file, span }, loss)),
            );
            if has_run {
                replay.settle();
            }
        }
    }
    faults
}

#[derive(Default)]
struct Replay {
    schema: Schema,
    copies: Vec<RowCopy>,
}

impl Replay {
    fn settle(&mut self) {
        self.schema.settle();
        self.copies.clear();
    }

    /// Judges only the steps in `own`. Those before them have run.
    fn run(&mut self, steps: &Steps, own: Range<usize>) -> Vec<(Span, Loss)> {
        let mut losses = Vec::new();
        for (index, (span, step)) in steps.iter().enumerate() {
            if index > 0 && index == own.start {
                self.settle();
            }
            if own.contains(&index) {
                let before = &steps[own.start.max(index.saturating_sub(REACH))..index];
                let after = &steps[index + 1..own.end.min(index + REACH)];
                let context = Context { schema: &self.schema, before, after, copies: &self.copies };
                losses.extend(context.losses(step).into_iter().map(|loss| (*span, loss)));
            }
            self.follow_copies(step);
            self.schema.apply(step);
        }
        losses
    }

    fn follow_copies(&mut self, step: &Step) {
        match step {
            Step::Copy(copy) => self.copies.push(copy.clone()),
            Step::DropTable { table, .. } => {
                for copy in self.copies.extract_if(.., |it| it.from == *table) {
                    if self.schema.state(table).holds_data() {
                        self.schema.hand_over(table, &copy.to);
                    }
                }
                self.copies.retain(|it| it.to != *table);
            }
            Step::RenameTable { from, to } => {
                let names = self.copies.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]);
                names.filter(|it| *it == from).for_each(|it| it.clone_from(to));
            }
            _ => {}
        }
    }
}

fn describe(place: Place<'_>, loss: Loss) -> Option<Candidate<'_>> {
    // The code that runs migrations drops whatever it is told to.
    if is_computed(&loss.subject) && !layout::is_numbered(&place.file.path) {
        return None;
    }
    let identity =
        Identity { code: loss.subject.clone(), cause: loss.subject, ..Identity::default() };
    Some(Candidate {
        identity,
        severity: loss.severity,
        ..Candidate::new(place, loss.message, loss.help.to_owned())
    })
}
