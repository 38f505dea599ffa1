//! What an outside reviewer or fixer is told, cut to what one prompt can hold.

mod background;
mod context;
pub(crate) mod guidelines;
mod patch;
mod purpose;
mod splitting;

use std::collections::HashSet;

use cycle::backend::{Backend, Background, Brief, Document, Reach, Task};
use cycle::change::Tree;
use cycle::{Error, Finding, Omitted, Result};
use guidelines::Guidelines;
use indexmap::IndexSet;
use patch::Patch;
pub(crate) use patch::why_dull;
use worktree::git::Base;

use crate::config::Settings;
use crate::secrets::masked;
use crate::sides::{Focus, Sides};
use crate::waivers::{Dismissal, dismissals};
use crate::workspace::Workspace;

/// The names of the files in other parts only give a reviewer its bearings.
const MAX_NAMED: usize = 200;
/// Edits with a longer diff are new work, and are briefed as fully as a change.
const SMALL_FIX_BYTES: usize = 6_000;
/// The most of a change's other files that the check of one finding is shown.
const CHECK_BYTES: usize = 20_000;

pub(crate) struct Briefing<'a> {
    settings: &'a Settings,
    sides: &'a Sides,
    /// What every prompt holds.
    base: Brief,
    patches: Vec<Patch<'a>>,
    guidelines: Guidelines,
    purpose: Vec<String>,
    dismissed: Vec<Dismissal>,
    is_small_fix: bool,
}

/// What of a back end shapes its prompts.
#[derive(Clone, Copy)]
pub(crate) struct Reader {
    pub reach: Reach,
    /// `None` for a command.
    pub capacity: Option<usize>,
}

impl Reader {
    pub fn of(backend: &dyn Backend) -> Self {
        Self { reach: backend.reach(), capacity: backend.model().map(|model| model.capacity) }
    }
}

/// The prompts of one review.
#[derive(Default)]
pub(crate) struct Parts {
    pub briefs: Vec<Brief>,
    pub too_large: Vec<Omitted>,
}

/// A change, as far as a briefing is about it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    pub focus: &'a Focus,
    pub base: &'a Base,
    pub sides: &'a Sides,
}

fn patches<'a>(settings: &Settings, focus: &'a Focus, sides: &'a Sides) -> Vec<Patch<'a>> {
    let wanted = focus.files(sides).filter(|file| !settings.exclude().is_match(file.path()));
    wanted.map(|file| Patch::of(settings, sides, file)).collect()
}

impl<'a> Briefing<'a> {
    pub fn new(task: Task, subject: Subject<'a>, cycle: u32) -> Result<Self> {
        let Subject { workspace, settings, focus, base, sides } = subject;
        let tree = sides.new.id().to_owned();
        Ok(Self {
            settings,
            sides,
            base: Brief { mode: settings.policy.mode, cycle, tree, ..Brief::default() },
            patches: patches(settings, focus, sides),
            guidelines: guidelines::read(task, settings, sides)?,
            purpose: purpose::read(workspace, &settings.request, base),
            dismissed: dismissals(workspace, settings),
            is_small_fix: false,
        })
    }

    /// For a later review, of `edits` alone. They lead from the tree that was reviewed to this one.
    pub fn of_edits(&self, focus: &'a Focus, edits: &'a Sides, is_fix: bool) -> Self {
        let patches = patches(self.settings, focus, edits);
        let size: usize = patches.iter().filter(|it| !it.is_dull).map(|it| it.diff.len()).sum();
        let (is_small_fix, guidelines) =
            (is_fix && size <= SMALL_FIX_BYTES, self.guidelines.clone());
        Self {
            settings: self.settings,
            sides: edits,
            base: Brief { is_of_edits: true, ..self.base.clone() },
            patches,
            guidelines: if is_small_fix { guidelines.for_reviewers_only() } else { guidelines },
            purpose: if is_small_fix { Vec::new() } else { self.purpose.clone() },
            dismissed: self.dismissed.clone(),
            is_small_fix,
        }
    }

    pub fn whole(&self) -> Brief {
        self.with(self.patches.iter())
    }

    /// The files that are worth a model's tokens.
    pub fn worthy(&self) -> impl Iterator<Item = &str> {
        self.patches.iter().filter(|patch| !patch.is_dull).map(|patch| patch.path)
    }

    /// `analysis` is that of the whole change.
    pub fn for_model(
        &self,
        reader: Reader,
        analysis: &analyzer::Report,
        earlier: &[Finding],
    ) -> Result<Parts> {
        let room = self.room(reader)?;
        let worthy = self.patches.iter().filter(|patch| !patch.is_dull);
        let (fitting, too_large): (Vec<_>, Vec<_>) =
            worthy.partition(|it| it.withheld.is_none() && it.diff.len() <= room);
        // The last quarter is for the code around it.
        let groups = self.split(&fitting, room / 4 * 3);
        let part_of = |finding: &Finding| {
            let holds = |group: &Vec<&Patch<'_>>| {
                group.iter().any(|it| finding.path.as_deref() == Some(it.path))
            };
            groups.iter().position(holds).unwrap_or_default()
        };
        let brief = |(part, group): (usize, &Vec<&Patch<'_>>)| {
            let earlier = Vec::from_iter(earlier.iter().filter(|it| part_of(it) == part).cloned());
            let mut brief = self.informed(reader, group, &earlier);
            self.add_judgements(&mut brief, reader, analysis);
            Brief { earlier, ..brief }
        };
        let omit = |patch: &Patch<'_>| Omitted {
            path: patch.path.to_owned(),
            reason: patch.withheld.clone().unwrap_or_else(|| {
                format!("its diff of {} bytes is over `max-input-bytes`", patch.diff.len())
            }),
        };
        let briefs = groups.iter().enumerate().map(brief).collect();
        Ok(Parts { briefs, too_large: too_large.into_iter().map(omit).collect() })
    }

    /// Along the imports, and then by folder, as the files of one package need none.
    fn split<'p>(&self, patches: &[&'p Patch<'p>], room: usize) -> Vec<Vec<&'p Patch<'p>>> {
        let sizes = Vec::from_iter(patches.iter().map(|it| it.diff.len()));
        let mut links = Vec::new();
        if sizes.iter().sum::<usize>() > room {
            let paths = Vec::from_iter(patches.iter().map(|it| it.path));
            let folder = |at: usize| paths[at].rsplit_once('/').map(|it| it.0);
            links = analyzer::surroundings::imports_among(&*self.sides.new, &paths);
            links.extend(
                (1..paths.len()).map(|at| (at - 1, at)).filter(|it| folder(it.0) == folder(it.1)),
            );
        }
        let groups = splitting::split(&sizes, &links, room).into_iter();
        groups.map(|group| group.into_iter().map(|at| patches[at]).collect()).collect()
    }

    /// The finding's own file comes first.
    pub fn for_check(&self, reader: Reader, finding: Finding) -> Result<Brief> {
        let (mut room, mut for_others) = (self.room(reader)?, CHECK_BYTES);
        let is_own = |patch: &Patch<'_>| finding.paths().any(|path| path == patch.path);
        let mut patches =
            Vec::from_iter(self.patches.iter().filter(|it| is_own(it) || !it.is_dull));
        patches.sort_by_key(|patch| !is_own(patch));
        patches.retain(|it| {
            (is_own(it) || take(&mut for_others, it.diff.len())) && take(&mut room, it.diff.len())
        });
        let findings = vec![finding];
        let brief = self.informed(reader, &patches, &findings);
        Ok(Brief { findings, ..brief })
    }

    /// The files that the findings point at come first.
    pub fn for_fix(&self, reader: Reader, findings: Vec<Finding>) -> Result<Brief> {
        if reader.capacity.is_none() {
            return Ok(Brief { findings, ..self.whole() });
        }
        let mut room = self.room(reader)?;
        let pointed: IndexSet<&str> = findings.iter().flat_map(Finding::paths).collect();
        let mut patches: Vec<_> = self.patches.iter().collect();
        patches.retain(|patch| !patch.is_dull || pointed.contains(patch.path));
        patches.sort_by_key(|patch| !pointed.contains(patch.path));
        let sees_files = reader.reach != Reach::Prompt;
        let mut files = self.documents(pointed.iter().copied().filter(|_| !sees_files), &mut room);
        patches.retain(|patch| take(&mut room, patch.diff.len()));
        let others =
            patches.iter().map(|it| it.path).filter(|it| !sees_files && !pointed.contains(it));
        files.extend(self.documents(others, &mut room));
        let mut brief = self.with(patches.into_iter());
        let nested = brief.guidelines.split_off(self.guidelines.general.len());
        brief.guidelines.extend(nested.into_iter().filter(|it| take(&mut room, it.text.len())));
        brief.background.purpose.retain(|text| take(&mut room, text.len()));
        Ok(Brief { findings, files, ..brief })
    }

    fn with<'p>(&self, patches: impl Iterator<Item = &'p Patch<'p>>) -> Brief {
        let (paths, diff): (Vec<String>, String) =
            patches.map(|patch| (patch.path.to_owned(), patch.diff.as_str())).unzip();
        let shown: HashSet<&str> = paths.iter().map(String::as_str).collect();
        let others = self.patches.iter().map(|it| it.path).filter(|path| !shown.contains(path));
        let left_out = others.take(MAX_NAMED).map(str::to_owned).collect();
        let nested = self.guidelines.nested_for(&paths);
        let guidelines = self.guidelines.general.iter().chain(nested).cloned().collect();
        let background = Background { purpose: self.purpose.clone(), ..Background::default() };
        Brief { paths, diff, left_out, guidelines, background, ..self.base.clone() }
    }

    fn room(&self, reader: Reader) -> Result<usize> {
        let capacity = reader.capacity.unwrap_or(usize::MAX);
        let taken: usize = self.guidelines.general.iter().map(|it| it.text.len()).sum();
        if taken > capacity / 2 {
            return Err(Error::new(
                format!(
                    "the guidelines take {taken} of the {capacity} bytes that a prompt may hold"
                ),
                "name fewer under `guidelines`, or raise `max-input-bytes` in your own configuration",
            ));
        }
        Ok(capacity - taken)
    }

    /// Those of the files that there is room for, each once.
    fn documents<'p>(
        &self,
        paths: impl Iterator<Item = &'p str>,
        room: &mut usize,
    ) -> Vec<Document> {
        let mut seen = HashSet::new();
        let read = paths.filter(|path| seen.insert(*path)).filter_map(|path| {
            let text = self.sides.new.text(path).filter(|text| take(room, text.len()))?;
            let text = masked(&text);
            Some(Document { path: path.to_owned(), text })
        });
        read.collect()
    }
}

fn take(room: &mut usize, size: usize) -> bool {
    room.checked_sub(size).map(|left| *room = left).is_some()
}
