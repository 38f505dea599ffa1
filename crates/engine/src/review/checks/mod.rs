//! The project's own linters and type checkers. Each runs on both sides, and what only the new side has counts.

mod running;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use cycle::change::Tree;
use cycle::files::file_name;
use cycle::{Error, Finding, Result, Severity, Side, digest};
use serde::{Deserialize, Serialize};
use worktree::git::GitTree;
use worktree::repo_path::is_within;

use self::running::{Complaints, Replaced};
use super::{Panel, places};
use crate::config::Check;
use crate::sides::Sides;

const TOPIC: &str = "checks";

/// One check's account of a change.
pub(crate) struct Checked {
    pub name: String,
    pub findings: Vec<Finding>,
    /// The changed files that it read.
    pub read: Vec<String>,
}

/// What a finding keeps when lines are added above it.
#[derive(Serialize, Deserialize)]
struct Mark {
    path: String,
    complaint: String,
    code: String,
}

fn marks(findings: &[Finding], tree: &GitTree) -> Vec<Mark> {
    let mut texts = HashMap::new();
    let mark = |finding: &Finding| {
        let path = finding.path.clone().unwrap_or_default();
        let lines: &Vec<String> = texts.entry(path.clone()).or_insert_with(|| {
            tree.text(&path)
                .iter()
                .flat_map(|it| it.lines())
                .map(|it| digest(&[it.trim()]))
                .collect()
        });
        let code =
            finding.line.and_then(|it| lines.get(it as usize - 1)).cloned().unwrap_or_default();
        // A message may name other lines.
        let words = finding.message.replace(|it: char| it.is_ascii_digit(), "");
        Mark { path, complaint: digest(&[finding.rule_or_kind(), &words]), code }
    };
    findings.iter().map(mark).collect()
}

/// Each old finding cancels one new one: on the same code, else in the same file, else on code that moved.
fn introduced(found: &[Finding], before: &[Mark], sides: &Sides) -> Vec<Finding> {
    let renamed = |it: &Mark| Mark {
        path: sides.new_name(&it.path).unwrap_or_default().to_owned(),
        complaint: it.complaint.clone(),
        code: it.code.clone(),
    };
    let mut old = Vec::from_iter(before.iter().map(renamed));
    let mut new = Vec::from_iter(marks(found, &sides.new).into_iter().zip(found));
    let keys: [fn(&Mark) -> String; 3] = [
        |it| digest(&[&it.complaint, &it.path, &it.code]),
        |it| digest(&[&it.complaint, &it.path]),
        |it| digest(&[&it.complaint, &it.code]),
    ];
    for key in keys {
        let mut unmatched: HashMap<_, Vec<Mark>> = HashMap::new();
        old.into_iter().for_each(|mark| unmatched.entry(key(&mark)).or_default().push(mark));
        new.retain(|(mark, _)| unmatched.get_mut(&key(mark)).and_then(Vec::pop).is_none());
        old = unmatched.into_values().flatten().collect();
    }
    new.into_iter().map(|(_, finding)| finding.clone()).collect()
}

impl Check {
    fn concerns(&self, path: &str) -> bool {
        is_within(path, &self.dir) && self.reads.as_ref().is_none_or(|it| it.is_match(path))
    }

    /// The changed files that it is given on one side.
    fn files<'s>(&self, sides: &'s Sides, side: Side) -> Vec<&'s str> {
        let names = sides
            .files
            .iter()
            .filter_map(|it| if side == Side::Old { &it.old } else { &it.new }.as_deref());
        names.filter(|it| self.concerns(it) && sides.tree(side).contains(it)).collect()
    }
}

impl Panel<'_> {
    /// For the checks that the change concerns.
    pub fn checked(&self, sides: &Sides) -> Result<Rc<Vec<Checked>>> {
        if let Some(known) = self.checks.borrow().get(sides.new.id()) {
            return Ok(Rc::clone(known));
        }
        let holds = |tree: &GitTree, dir: &str| tree.paths().iter().any(|it| is_within(it, dir));
        let is_astray = |it: &&Check| {
            !it.dir.is_empty() && !holds(&sides.new, &it.dir) && !holds(&sides.old, &it.dir)
        };
        if let Some(Check { name, dir, .. }) = self.settings.checks.iter().find(is_astray) {
            let message = format!("the check `{name}` is to run in `{dir}`, which holds no file");
            return Err(Error::new(message, "mend its `dir` in review-cycle.toml"));
        }
        let is_due = |check: &&Check| sides.paths().any(|it| check.concerns(it));
        let all = self.settings.checks.iter().filter(is_due).map(|it| self.check_change(it, sides));
        let all = Rc::new(all.collect::<Result<Vec<_>>>()?);
        self.checks.borrow_mut().insert(sides.new.id().to_owned(), Rc::clone(&all));
        Ok(all)
    }

    /// What the checks report after an edit, and did not before it.
    pub fn newly_checked(&self, before: &Sides, after: &Sides) -> Result<Vec<Finding>> {
        let all = |sides| {
            self.checked(sides)
                .map(|it| Vec::from_iter(it.iter().flat_map(|it| it.findings.clone())))
        };
        let now = all(after)?;
        if now.is_empty() {
            return Ok(now);
        }
        let edit = Sides::between(&before.new, Rc::clone(&after.new))?;
        Ok(introduced(&now, &marks(&all(before)?, &before.new), &edit))
    }

    fn check_change(&self, check: &Check, sides: &Sides) -> Result<Checked> {
        let files = check.files(sides, Side::New);
        let Complaints { findings: found, are_partial } =
            self.run_check(check, &sides.new, &files, &self.old_settings(check, sides))?;
        let mut findings = self.not_on_old_side(check, sides, &found)?;
        if are_partial && findings.is_empty() {
            let place = found.first().and_then(Finding::place).unwrap_or_default();
            let message = format!(
                "the check `{}` stops at an old error in {place}, before it checks the change",
                check.name
            );
            return Err(Error::new(
                message,
                "mend that file, or exclude it in the tool's own settings",
            ));
        }
        for finding in
            findings.iter_mut().filter(|it| check.blocks && it.severity == Severity::Warning)
        {
            finding.severity = Severity::Critical;
        }
        places::settle(&mut findings, sides);
        let named: BTreeSet<_> = found.iter().filter_map(|it| it.path.as_deref()).collect();
        let read = files
            .into_iter()
            .filter(|it| named.contains(it) || check.reads.is_some() && !are_partial);
        Ok(Checked { name: check.name.clone(), findings, read: read.map(str::to_owned).collect() })
    }

    /// Under `--strict` a change cannot turn a check off in the tool's own settings.
    fn old_settings<'s>(&self, check: &Check, sides: &'s Sides) -> Replaced<'s> {
        let request = &self.settings.request;
        let tool = check.tool.filter(|_| request.strict && !request.accept_new_waivers);
        let edited = sides
            .paths()
            .filter(|it| tool.is_some_and(|tool| tool.is_configured_by(file_name(it))));
        let old =
            |path| (path, sides.old.contains(path).then(|| sides.old.read(path).ok()).flatten());
        let replaced = Replaced::from_iter(edited.map(old));
        if !replaced.is_empty() {
            self.ui.note(&format!(
                "`{}` runs with the old side's settings. `--accept-new-waivers` takes the change's.",
                check.name
            ));
        }
        replaced
    }

    /// A saved result may be of other dependencies, so it can clear the change but not blame it.
    fn not_on_old_side(
        &self,
        check: &Check,
        sides: &Sides,
        found: &[Finding],
    ) -> Result<Vec<Finding>> {
        let files = check.files(sides, Side::Old);
        let has_old_side = sides.old.paths().iter().any(|it| check.concerns(it));
        if found.is_empty() || !has_old_side {
            return Ok(found.to_vec());
        }
        let facts = self.workspace.store.shared_facts(TOPIC);
        let key =
            format!("{}-{}", sides.old.id(), digest(&[&check.dir, &check.script_for(&files)]));
        let saved =
            facts.get::<Vec<Mark>>(&key).ok().flatten().map(|it| introduced(found, &it, sides));
        let is_fresh = !self.checked_old_sides.borrow_mut().insert(key.clone());
        if let Some(new) =
            saved.filter(|it| is_fresh || it.is_empty() && !self.settings.request.no_cache)
        {
            return Ok(new);
        }
        let before =
            self.run_check(check, &sides.old, &files, &Replaced::new()).unwrap_or_else(|error| {
                let first_line = error.message.lines().next().unwrap_or_default();
                self.ui.note(&format!(
                    "On the old side {first_line}, so all that it reports now counts as new."
                ));
                Complaints::default()
            });
        let before = marks(&before.findings, &sides.old);
        // A repository that cannot be written to only loses the saving.
        drop(facts.put(&key, &before).and_then(|()| facts.trim()));
        Ok(introduced(found, &before, sides))
    }
}
