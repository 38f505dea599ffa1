//! Runs every rule's cases under rewrites that keep their meaning.

mod aliases;
mod comments;
mod hoisting;
mod locals;
mod names;
mod order;
mod reexports;
mod script;

use std::collections::{BTreeMap, BTreeSet};

use cycle::{Finding, Kind, Side};
use review_cycle_analyzer::Rule;
use script::Language::{Go, Java, JavaScript, Python, Rust};
use script::{Edit, Language, Script};

use crate::markdown::Case;
use crate::rules::{findings, for_each_case, same, same_places};
use crate::sides::{Files, Sides, texts};

const ALL: &[Language] = &[Python, JavaScript, Go, Java, Rust];

#[test]
fn comments_about_safety_change_no_finding() {
    check_comments(comments::SAFETY);
}

#[test]
fn comments_about_deprecation_change_no_finding() {
    check_comments(comments::DEPRECATION);
}

fn check_comments(remark: &str) {
    check(ALL, |rule, script, _| match rule.name {
        // These take a comment at the place as its author's reason, and their explanations say so.
        "swallowed-error" | "unused-import" => comments::above_functions(script, remark).into(),
        _ => comments::everywhere(script, remark).into(),
    });
}

#[test]
fn renamed_locals_change_no_finding() {
    check(ALL, |rule, script, _| renamed_locals(rule, script).into());
}

#[test]
fn aliased_imports_change_no_finding() {
    check(ALL, |_, script, files| {
        let stem = cycle::files::file_name(script.path).split('.').next().unwrap();
        let is_wanted = |name: &str| {
            let mut others = texts(files).filter(|(path, _)| *path != script.path);
            script.language == Python
                && others.any(|(_, text)| text.contains(stem) && text.contains(name))
        };
        aliases::rewrite(script, &is_wanted).into()
    });
}

#[test]
fn hoisted_arguments_change_no_finding() {
    check(ALL, |_, script, _| hoisting::rewrite(script).into());
}

#[test]
fn reordered_functions_change_no_finding() {
    // A finding that speaks for several functions stands at whichever comes first.
    check_by(per_file, ALL, |_, script, _| order::rewrite(script).into());
}

#[test]
fn reexports_change_no_finding() {
    check(&[Python, JavaScript, Rust], |rule, script, files| {
        // To these rules, which module imports which is the meaning.
        if matches!(rule.kind, Kind::Architecture | Kind::Breaking) || rule.name == "unused-import"
        {
            return Rewrite::default();
        }
        let is_own = |name: &str| files.keys().any(|it| it.split(['/', '.']).next() == Some(name));
        let (edits, added) = reexports::rewrite(script, &is_own);
        Rewrite { edits, added }
    });
}

#[test]
fn renaming_locals_makes_no_old_fault_new() {
    check_as_change(|_, script| locals::to_similar(script));
    check_as_change(renamed_locals);
}

/// The case's new side is the old one, and the rewrite is the change.
fn check_as_change(rename: fn(&Rule, &Script<'_>) -> Vec<Edit>) {
    for_each_case(|rule, case| {
        let old = case.sides.new.clone();
        let new = Version::of(&old, ALL, |script| rename(rule, script).into()).files;
        let found = findings(rule, &Sides { old, new, ..Sides::default() });
        same("new after renaming", Vec::from_iter(found.iter().map(Finding::place)), Vec::new())
    });
}

/// Some rules are about what a value is called: a secret, a token, an error, a flag that asks for
/// no certificate check, a collection of orders.
fn renamed_locals(rule: &Rule, script: &Script<'_>) -> Vec<Edit> {
    let reads_names = [
        "committed-secret",
        "weak-hash",
        "weak-randomness",
        "swallowed-error",
        "disabled-tls-check",
        "fail-open-check",
        "self-granted-right",
        "lost-owner-check",
        "missing-owner-check",
        "plaintext-password",
        "unbounded-query",
        "missing-transaction",
        "unsigned-webhook",
        "unthrottled-login",
    ]
    .contains(&rule.name)
        || ["quadratic-", "secret-in-"].iter().any(|it| rule.name.starts_with(it));
    if reads_names { locals::to_similar(script) } else { locals::to_meaningless(script) }
}

#[derive(Default)]
struct Rewrite {
    edits: Vec<Edit>,
    /// Paths and texts.
    added: Vec<(String, String)>,
}

impl From<Vec<Edit>> for Rewrite {
    fn from(edits: Vec<Edit>) -> Self {
        Self { edits, added: Vec::new() }
    }
}

/// One side of a case, rewritten.
struct Version {
    files: Files,
    /// For each byte of an edited file, the offset that it comes from.
    origins: BTreeMap<String, Vec<usize>>,
    languages: BTreeSet<Language>,
}

impl Version {
    fn of(files: &Files, wanted: &[Language], rewrite: impl Fn(&Script<'_>) -> Rewrite) -> Self {
        let (origins, languages) = Default::default();
        let mut version = Self { files: files.clone(), origins, languages };
        let scripts = texts(files).filter_map(|(path, text)| Script::parse(path, text));
        for script in scripts.filter(|it| wanted.contains(&it.language)) {
            let Rewrite { edits, added } = rewrite(&script);
            if !edits.is_empty() {
                let (text, origins) = script.apply(edits);
                let written = added.into_iter().chain([(script.path.to_owned(), text)]);
                version.files.extend(written.map(|(path, text)| (path, text.into_bytes())));
                version.origins.insert(script.path.to_owned(), origins);
                version.languages.insert(script.language);
            }
        }
        version
    }

    /// As a case's mark gives it, in the files before the rewrite.
    fn original_place(&self, finding: &Finding, original: &Files) -> String {
        let (path, mut line) = (finding.path.as_ref().unwrap(), finding.line.unwrap() as usize);
        if let Some(origins) = self.origins.get(path) {
            let lines = self.files[path].split_inclusive(|it| *it == b'\n');
            let start: usize = lines.take(line - 1).map(<[u8]>::len).sum();
            let origin = origins[start + finding.column.unwrap_or(1) as usize - 1];
            line = 1 + original[path][..origin].iter().filter(|it| **it == b'\n').count();
        }
        format!("{path}:{line} {}", finding.severity.name())
    }
}

/// Without the lines, but as many.
fn per_file(places: &BTreeSet<String>) -> BTreeSet<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for (path, rest) in places.iter().filter_map(|it| it.split_once(':')) {
        *counts.entry((path, rest.trim_start_matches(char::is_numeric))).or_default() += 1;
    }
    counts.iter().map(|((path, severity), count)| format!("{path}: {count}{severity}")).collect()
}

fn check(languages: &[Language], rewrite: impl Fn(&Rule, &Script<'_>, &Files) -> Rewrite) {
    check_by(BTreeSet::clone, languages, rewrite);
}

/// Rewrites both sides of each case. The rewrite must find work in each of the languages.
fn check_by(
    compared: fn(&BTreeSet<String>) -> BTreeSet<String>,
    languages: &[Language],
    rewrite: impl Fn(&Rule, &Script<'_>, &Files) -> Rewrite,
) {
    let mut rewritten = BTreeSet::new();
    for_each_case(|rule, Case { sides, expected, .. }| {
        let [old, new] = [&sides.old, &sides.new]
            .map(|files| Version::of(files, languages, |script| rewrite(rule, script, files)));
        if old.origins.is_empty() && new.origins.is_empty() {
            return Ok(());
        }
        rewritten.extend(new.languages.iter().copied());
        let both = Sides { old: old.files.clone(), new: new.files.clone(), ..sides.clone() };
        let place = |finding: &Finding| match finding.side {
            Side::Old => old.original_place(finding, &sides.old),
            Side::New => new.original_place(finding, &sides.new),
        };
        let places = findings(rule, &both).iter().map(place).collect();
        same_places(&compared(&places), &compared(expected)).map_err(|why| {
            let is_named = |(path, _): &(&str, &str)| why.contains(path);
            let shown = texts(&new.files)
                .filter(is_named)
                .map(|(path, text)| format!("\n{path}, rewritten:\n{text}"));
            format!("{why}{}", shown.collect::<String>())
        })
    });
    assert!(
        rewritten.len() == languages.len() || std::env::var_os("RULE").is_some(),
        "{rewritten:?}"
    );
}
