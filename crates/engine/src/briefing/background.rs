//! Fills the room that a diff leaves in a model's prompt with what a good reviewer would want.

use analyzer::surroundings::{self, Bond, Spot};
use cycle::backend::{Brief, Reach};
use cycle::{Finding, Side};

use super::context::{Context, describe};
use super::patch::Patch;
use super::{Briefing, Reader, take};
use crate::secrets::{mask_finding, masked};

/// The code around a change may take this, and twice the size of its diff.
const CONTEXT_BYTES: usize = 16_000;
/// The same after a small fix.
const FIX_CONTEXT_BYTES: usize = 4_000;
const MAX_CONTEXT_BYTES: usize = 80_000;
/// What the rest of the changed files may take beyond that.
const WHOLE_FILES_BYTES: usize = 30_000;
/// Of each list of facts.
const MAX_ITEMS: usize = 30;

impl Briefing<'_> {
    /// The brief for these patches. The code at `findings` is shown as that of the patches is.
    pub(super) fn informed(
        &self,
        reader: Reader,
        patches: &[&Patch<'_>],
        findings: &[Finding],
    ) -> Brief {
        let mut brief = self.with(patches.iter().copied());
        let mut room = self.room(reader).unwrap_or_default().saturating_sub(brief.diff.len());
        let nested =
            self.guidelines.nested_for(&brief.paths).filter(|it| take(&mut room, it.text.len()));
        brief.guidelines = self.guidelines.general.iter().chain(nested).cloned().collect();
        brief.background.purpose = fitting(self.purpose.iter().cloned(), &mut room);

        let spots = spots(patches, findings);
        let mut around = surroundings::of(self.sides.change(), &self.settings.analyzer, &spots);
        let mut budget = CONTEXT_BYTES;
        if self.is_small_fix {
            around.passages.retain(|it| it.bond <= Bond::UsedThere);
            budget = FIX_CONTEXT_BYTES;
        } else {
            let facts = around.routes.iter().take(MAX_ITEMS).map(describe);
            let facts = facts.chain(around.accesses.into_iter().take(MAX_ITEMS));
            brief.background.facts = fitting(facts.map(|it| masked(&it)), &mut room);
        }
        let budget = (budget + 2 * brief.diff.len()).min(MAX_CONTEXT_BYTES).min(room);
        let mut context = Context::new(self.sides, patches, budget);
        context.add(&spots, around.passages);
        if reader.reach == Reach::Prompt && !self.is_small_fix {
            context.add_whole_files(WHOLE_FILES_BYTES.min(room - budget));
        }
        (brief.diff, brief.background.passages) = context.draw();
        brief
    }

    /// What people and the analyzer have said of the brief's files.
    pub(super) fn add_judgements(
        &self,
        brief: &mut Brief,
        reader: Reader,
        analysis: &analyzer::Report,
    ) {
        let Brief { background, paths, diff, guidelines, .. } = brief;
        let texts = background.passages.iter().chain(&background.purpose).chain(&background.facts);
        let used: usize = texts.chain(guidelines.iter().map(|it| &it.text)).map(String::len).sum();
        let mut room = reader.capacity.unwrap_or_default().saturating_sub(diff.len() + used);
        let is_here = |path: &str| paths.iter().any(|it| it == path);

        let dismissed = self.dismissed.iter().filter(|it| paths.iter().any(|path| it.covers(path)));
        background.dismissed =
            fitting(dismissed.take(MAX_ITEMS).map(|it| masked(&it.text)), &mut room);
        let here = analysis.findings.iter().filter(|it| it.paths().any(is_here));
        for mut finding in
            here.take(MAX_ITEMS).filter(|it| take(&mut room, it.message.len())).cloned()
        {
            mask_finding(&mut finding);
            let is_reported = self.settings.uses_builtin_reviewer();
            // A rule that could block only warns when it is not sure.
            if finding.kind.always_blocks() && !(is_reported && finding.is_critical()) {
                background.doubts.push(finding);
            } else if is_reported {
                background.known.push(finding);
            }
        }
        let unread = analysis.coverage.skipped.iter().filter(|it| is_here(&it.path));
        background.unread = fitting(unread.take(MAX_ITEMS).map(|it| it.path.clone()), &mut room);
    }
}

fn fitting(texts: impl Iterator<Item = String>, room: &mut usize) -> Vec<String> {
    texts.filter(|text| take(room, text.len())).collect()
}

/// Those of the findings come first, as they do in the budget.
fn spots(patches: &[&Patch<'_>], findings: &[Finding]) -> Vec<Spot> {
    let pointed = findings.iter().filter(|it| it.is_critical()).flat_map(Finding::lines);
    let pointed = pointed.filter(|(side, ..)| *side == Side::New);
    let mut spots = Vec::from_iter(pointed.map(|(side, path, lines)| Spot {
        side,
        path: path.to_owned(),
        lines,
    }));
    spots.sort_by(|a, b| (&a.path, a.lines.start()).cmp(&(&b.path, b.lines.start())));
    spots.extend(patches.iter().flat_map(|patch| patch.spots()));
    spots
}
