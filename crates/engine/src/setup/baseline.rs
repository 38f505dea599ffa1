//! Writing the baseline.

use cycle::{Error, Result};
use worktree::OrFail;

use crate::config::Sources;
use crate::request::{Request, Selection};
use crate::review::Review;
use crate::ui::Ui;
use crate::waivers::Source;
pub use crate::waivers::baseline::FILE_NAME as BASELINE;
use crate::waivers::baseline::{Baseline, Entry};
use crate::workspace::Workspace;

/// The findings of the whole working tree, which a baseline could record.
pub struct Stock {
    request: Request,
    pub review: Option<Review>,
}

impl Workspace {
    pub fn has_baseline(&self) -> bool {
        self.repo.home().join(BASELINE).exists()
    }

    /// By the built-in reviewer and the checks.
    pub fn take_stock(&self, ui: &dyn Ui) -> Result<Stock> {
        let request = Request {
            selection: Selection::All { to: None },
            mode: Some(cycle::Mode::Autonomous),
            leaves_out_reviewers: true,
            ..Request::default()
        };
        Ok(Stock { review: self.review(&request, ui)?.review, request })
    }

    /// Drops what is fixed, and if it `may_grow` adds what is open. Gives the numbers of entries before and after.
    pub fn write_baseline(&self, stock: &Stock, may_grow: bool) -> Result<(usize, usize)> {
        let review = stock
            .review
            .as_ref()
            .ok_or_else(|| Error::new("there are no files to record", "add some first"))?;
        let settings = Sources::read(self, &stock.request, None)?.settle(&stock.request)?;
        let tree = self.repo.tree(Some(&review.tree))?;
        let old = Baseline::in_force(self, &settings, &tree)?.findings;
        let kept =
            review.waived.iter().filter(|it| it.source == Source::Baseline).map(|it| &it.finding);
        let added = review.recordable().filter(|_| may_grow);
        let mut baseline = Baseline::of(kept.chain(added), &tree);
        // Nothing is known of a file that could not be read, and such a file may stop a type checker.
        let skipped = &review.coverage.skipped;
        let is_broken = skipped.iter().any(|it| it.supported);
        let is_unknown = |entry: &Entry| {
            skipped.iter().any(|it| it.path == entry.path)
                || is_broken && analyzer::rule(&entry.rule).is_err()
        };
        baseline.findings.retain(|it| !is_unknown(it) || may_grow && !old.contains(it));
        baseline.findings.extend(old.iter().filter(|it| is_unknown(it)).cloned());
        let (path, counts) =
            (self.repo.root()?.join(BASELINE), (old.len(), baseline.findings.len()));
        std::fs::write(&path, baseline.text()).or_fail("write", &path)?;
        Ok(counts)
    }
}
