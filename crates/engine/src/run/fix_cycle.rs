//! One cycle: choosing what to fix, and handing it down the chain of fixers.

use cycle::machine::Scope;
use cycle::{Finding, Result};

use super::Run;
use crate::config::BUILTIN;
use crate::record::{Record, Verdict};
use crate::secrets::mask_finding;
use crate::sides::Sides;

impl Run<'_> {
    pub(super) fn fix_cycle(&mut self, scope: Scope) -> Result<()> {
        let mut targets = self.last_review()?.findings;
        targets.retain(|finding| scope.covers(finding));
        let mut sides = self.sides()?;
        let plan = match self.panel.settings.uses_builtin_fixer {
            true => self.plan_builtin_fixes(&sides, &targets)?,
            false => None,
        };
        let has_next_fixer = self.panel.settings.outside_fixer.is_some();
        if plan.is_none() && !has_next_fixer {
            return self.recorder.record(Record::NoFix);
        }
        let cycle = self.recorder.history.cycles() + 1;
        self.recorder.record(Record::CycleStarted { cycle, scope, issues: targets.len() })?;

        let mut verdict = Verdict::NoEdit;
        if let Some(plan) = plan {
            verdict = self.apply_builtin_fixes(plan, &sides)?;
            if has_next_fixer {
                sides = self.sides()?;
                targets = self.still_open(targets, &sides);
            }
        }
        let targets = Vec::from_iter(targets.into_iter().map(Finding::with_every_path));
        if self.panel.settings.is_fixed_by_host() && !targets.is_empty() {
            return self.hand_over(&sides, targets);
        }
        if let Some(fixer) = self.outside_fixer.clone().filter(|_| !targets.is_empty()) {
            let own = self.fix_with(&*fixer, &sides, &targets)?;
            verdict = if own.is_kept() { own } else { verdict };
        }
        self.recorder.record(Record::CycleEnded {
            tree: self.workspace.last_look()?.tree.clone(),
            tests_fail_regardless: verdict == Verdict::KeptFailing,
        })
    }

    /// Built-in findings are looked up again, as the fixes may have moved them.
    pub(super) fn still_open(&self, targets: Vec<Finding>, sides: &Sides) -> Vec<Finding> {
        let analysis = self.panel.analyse(sides);
        let current = |target: Finding| match target.reviewer.as_str() {
            BUILTIN => analysis.findings.iter().find(|it| it.id == target.id).cloned(),
            _ => Some(target),
        };
        let mut open: Vec<Finding> = targets.into_iter().filter_map(current).collect();
        open.iter_mut().for_each(mask_finding);
        open
    }
}
