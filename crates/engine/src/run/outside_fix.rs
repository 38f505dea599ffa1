//! Briefing an outside fixer, and letting it work.

use cycle::backend::{Backend, Brief, Errand, FixerExit, Reach, Task};
use cycle::{Finding, Result};

use super::transaction::Work;
use super::{Run, replacements};
use crate::briefing::Reader;
use crate::config::BUILTIN;
use crate::record::{Record, Verdict};
use crate::secrets::{masked, masked_error};
use crate::sides::Sides;
use crate::spending::{Meter, Spent, metered};

impl Run<'_> {
    pub(super) fn fix_with(
        &mut self,
        fixer: &dyn Backend,
        sides: &Sides,
        targets: &[Finding],
    ) -> Result<Verdict> {
        let briefing = self.panel.briefing(Task::Fix, sides, self.recorder.history.cycles() + 1)?;
        let brief = Brief {
            rejected: self.last_rejection(),
            ..briefing.for_fix(Reader::of(fixer), targets.to_vec())?
        };
        if fixer.reach() != Reach::Prompt {
            return self.transact(Work::Outside { fixer, brief: &brief }, sides, targets);
        }
        // It writes nothing itself, so a person's edits meanwhile are never taken for its own.
        let (edits, exit) = match self.call_fixer(fixer, &brief)? {
            FixerExit::Proposed(proposal) => {
                let root = self.workspace.repo.root()?;
                match replacements::edits(&proposal, root, &*sides.new, &self.recorder.files)? {
                    Ok(edits) => (edits, FixerExit::Done),
                    Err(why) => {
                        (Vec::new(), FixerExit::Failed { why: masked(&why), output: String::new() })
                    }
                }
            }
            other => (Vec::new(), other),
        };
        self.transact(
            Work::Planned { fixer: self.outside_fixer_name(), edits: &edits, exit },
            sides,
            targets,
        )
    }

    pub(super) fn outside_fixer_name(&self) -> String {
        self.panel.settings.outside_fixer.clone().unwrap_or_default()
    }

    pub(super) fn call_fixer(&mut self, fixer: &dyn Backend, brief: &Brief) -> Result<FixerExit> {
        let (by, root) = (self.outside_fixer_name(), self.workspace.repo.root()?);
        let job = |meter: &Meter| fixer.fix(brief, root, meter);
        let (exit, usage) = metered(self.ui, &format!("Fixing with {by}"), [job], || {}).remove(0);
        let (cycle, task) = (brief.cycle, Errand::Fix);
        let step = Spent { cycle, task, by: by.clone(), usage, reused: false };
        self.recorder.record(Record::Spent(step))?;
        let (exit, disputes) = exit.map_err(masked_error)?;
        self.dispute(&by, disputes, &brief.findings)?;
        Ok(match exit {
            FixerExit::Failed { why, output } => {
                FixerExit::Failed { why: masked(&why), output: masked(&output) }
            }
            other => other,
        })
    }

    fn last_rejection(&self) -> Option<String> {
        let attempts = self.recorder.history.attempts().into_iter();
        let mut verdicts = attempts.filter(|it| it.fixer != BUILTIN).filter_map(|it| it.verdict);
        match verdicts.rfind(|verdict| **verdict != Verdict::Abandoned)? {
            Verdict::RolledBack { why, output } => {
                Some(format!("{why}\n{output}").trim_end().to_owned())
            }
            _ => None,
        }
    }
}
