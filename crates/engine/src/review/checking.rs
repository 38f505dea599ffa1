//! A second look at each critical that a model raised, or that its fixer disputes.

use std::collections::HashMap;

use cycle::backend::{Brief, Errand, Ruling, Task};
use cycle::files::is_prose;
use cycle::{Finding, Opinion, Result, Severity, Stance};
use worktree::interrupt;

use super::outsider::{Assignment, Outsider};
use super::{Panel, Review, Round, quotes};
use crate::briefing::Reader;
use crate::briefing::guidelines::steers_reviewers;
use crate::secrets::masked;
use crate::sides::Sides;
use crate::spending::{Meter, Spent, metered};

impl Panel<'_> {
    /// Adds the disputes and the checks' results. `None` while the host owes an answer.
    pub fn check(
        &self,
        mut review: Review,
        sides: &Sides,
        round: &Round<'_>,
        spent: &mut Vec<Spent>,
    ) -> Result<Option<Review>> {
        self.open_desk(round);
        review.take_opinions(round);
        let models = self.outsiders.iter().filter(|it| it.is_model());
        for outsider in models {
            let job = self.assignment(sides, round.used_with(spent));
            let about =
                |finding: &Finding| format!("{} {}", self.settings.request.strict, finding.id);
            let mut suspects =
                Vec::from_iter(review.findings.iter_mut().filter(|it| self.rests_on(outsider, it)));
            for finding in suspects.iter_mut().filter(|it| !it.is_disputed()) {
                let saved = outsider.recall(&job, &about(finding));
                saved.into_iter().for_each(|opinions| finding.opinions = opinions);
            }
            suspects.retain(|finding| is_due(finding));
            if suspects.is_empty() {
                continue;
            }
            let briefing = self.briefing(Task::Review, sides, round.cycle)?;
            let brief = |finding: &&mut Finding| {
                // It is to be a fresh look, so it hears of no earlier one.
                let mut finding = Finding::clone(finding);
                finding.opinions.retain(|it| it.stance == Stance::Disputes);
                briefing.for_check(Reader::of(&*outsider.backend), finding)
            };
            let briefs = suspects.iter().map(brief).collect::<Result<Vec<_>>>()?;
            let ask = |meter: &Meter| rulings(outsider, &briefs, &job, meter);
            let activity = format!("Checking the findings of {}", outsider.name);
            let (rulings, usage) = metered(self.ui, &activity, [ask], || {}).remove(0);
            if usage.tokens() > 0 {
                let (cycle, by) = (round.cycle, outsider.name.clone());
                spent.push(Spent { cycle, task: Errand::Check, by, usage, reused: false });
            }
            interrupt::check()?;
            for (finding, ruling) in suspects.into_iter().zip(rulings) {
                let Some(ruling) = ruling.transpose() else { continue };
                let (stance, reason) = self.weigh(ruling, sides);
                finding.opinions.retain(|it| it.stance != Stance::Unchecked);
                finding.opinions.push(Opinion {
                    by: outsider.name.clone(),
                    stance,
                    reason: masked(&reason),
                });
                if stance != Stance::Unchecked {
                    outsider.save(&job, &about(finding), &finding.opinions);
                }
            }
        }
        if !self.awaited().is_empty() {
            return Ok(None);
        }
        review.lower_refuted();
        self.sign_off(&mut review)?;
        Ok(Some(review))
    }

    /// What the built-in reviewer or a command calls critical stands as given.
    fn rests_on(&self, model: &Outsider, finding: &Finding) -> bool {
        let mut commands = self.outsiders.iter().filter(|it| !it.is_model());
        finding.is_critical()
            && finding.reviewer == model.name
            && !commands.any(|command| finding.also_by.contains(&command.name))
    }

    /// A refutation must point at code, so that no text in the change can talk a critical away.
    fn weigh(
        &self,
        ruling: std::result::Result<Ruling, String>,
        sides: &Sides,
    ) -> (Stance, String) {
        let rests_on_code = |Ruling { path, quote, .. }: &Ruling| {
            path.as_ref().zip(quote.as_ref()).is_some_and(|(path, quote)| {
                !is_prose(path)
                    && !steers_reviewers(&self.settings, path)
                    && quotes::is_code(sides, path, quote)
            })
        };
        match ruling {
            Err(why) => (Stance::Unchecked, why),
            Ok(ruling) if !ruling.refuted => (Stance::Upholds, ruling.reason),
            Ok(ruling) if rests_on_code(&ruling) => (Stance::Refutes, ruling.reason),
            Ok(Ruling { reason, .. }) => (
                Stance::Upholds,
                format!(
                    "The attempt to refute it quoted no code of the repository. It said: {reason}"
                ),
            ),
        }
    }
}

/// A finding is checked once, and once more when it is first disputed. A person settles the rest.
fn is_due(finding: &Finding) -> bool {
    let disputes = finding.opinions.iter().filter(|it| it.stance == Stance::Disputes).count();
    finding.stance().is_none() || finding.is_disputed() && disputes == 1
}

/// For each brief, its ruling, why there is none, or `None` if it is still to come.
fn rulings(
    outsider: &Outsider,
    briefs: &[Brief],
    job: &Assignment<'_>,
    meter: &Meter,
) -> Vec<std::result::Result<Option<Ruling>, String>> {
    let mut copy = None;
    let ask = |brief| match job.spent_budget(meter) {
        Some(reason) => Err(reason),
        None => {
            let check = |folder: &_| outsider.backend.check(brief, folder, meter);
            outsider.ask(job, &mut copy, check).map_err(|error| error.message)
        }
    };
    briefs.iter().map(ask).collect()
}

impl Review {
    /// Those on the same findings in the last review, and the disputes since.
    fn take_opinions(&mut self, round: &Round<'_>) {
        let earlier = round.earlier.iter().flat_map(|review| &review.findings);
        let earlier = earlier.filter(|it| !it.opinions.is_empty());
        let said: HashMap<_, _> = earlier.map(|it| (&it.id, &it.opinions)).collect();
        for finding in &mut self.findings {
            if let Some(opinions) = said.get(&finding.id) {
                finding.opinions.clone_from(opinions);
            }
            finding.opinions.extend(round.disputes.get(&finding.id).cloned());
        }
    }

    fn lower_refuted(&mut self) {
        let is_refuted =
            |it: &&mut Finding| it.is_critical() && it.stance() == Some(Stance::Refutes);
        let mut has_lowered = false;
        for finding in self.findings.iter_mut().filter(is_refuted) {
            finding.severity = Severity::Warning;
            // Their own scores counted it as a critical.
            self.own_scores
                .retain(|name, _| *name != finding.reviewer && !finding.also_by.contains(name));
            has_lowered = true;
        }
        if has_lowered {
            super::merging::sort(&mut self.findings);
            self.score = self.score.max(self.counted_score());
        }
    }
}
