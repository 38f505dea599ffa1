//! One cycle: choosing what to fix, and handing it to the fixer.

use cycle::backend::{Brief, Fixer};
use cycle::machine::Scope;
use cycle::{Finding, Result};

use super::Run;
use super::transaction::Work;
use crate::record::{Record, Verdict};
use crate::sides::Sides;

impl Run<'_> {
    pub(super) fn fix_cycle(&mut self, scope: Scope) -> Result<()> {
        let mut targets = self.last_review()?.findings;
        targets.retain(|finding| scope.covers(finding));
        let cycle = self.recorder.history.cycles() + 1;
        let started = Record::CycleStarted { cycle, scope, issues: targets.len() };
        let sides = self.sides()?;

        let verdict = match self.fixer.clone() {
            Some(fixer) => {
                self.recorder.record(started)?;
                self.fix_with(&*fixer, &sides, &targets)?
            }
            None => {
                let Some(plan) = self.plan_builtin_fixes(&sides, &targets)? else {
                    return self.recorder.record(Record::NoFix);
                };
                self.recorder.record(started)?;
                self.apply_builtin_fixes(plan, &sides)?
            }
        };
        self.recorder.record(Record::CycleEnded {
            tree: self.workspace.working_tree_id()?,
            tests_fail_regardless: verdict == Verdict::KeptFailing,
        })
    }

    fn fix_with(
        &mut self,
        fixer: &dyn Fixer,
        sides: &Sides,
        targets: &[Finding],
    ) -> Result<Verdict> {
        let history = &self.recorder.history;
        let mut verdicts = history.attempts().into_iter().filter_map(|attempt| attempt.verdict);
        let rejected = match verdicts.rfind(|verdict| **verdict != Verdict::Abandoned) {
            Some(Verdict::RolledBack { why, output }) => {
                Some(format!("{why}\n{output}").trim_end().to_owned())
            }
            _ => None,
        };
        let brief = Brief {
            findings: targets.to_vec(),
            rejected,
            ..self.panel.brief(sides, history.cycles() + 1)
        };
        self.transact(Work::Outside { fixer, brief: &brief }, sides, targets)
    }
}
