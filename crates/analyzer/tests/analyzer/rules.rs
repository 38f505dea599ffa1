//! Runs each rule's Markdown cases, and the examples in its explanation.

use std::collections::{BTreeMap, BTreeSet};

use cycle::Finding;
use review_cycle_analyzer::{Fixes, Rule, rules, syntax_error};
use similar::{ChangeTag, TextDiff};

use crate::forms;
use crate::markdown::{Case, cases};
use crate::sides::Sides;

/// Each folder of `tests/rules` is a test, which runs its files, one for each rule.
macro_rules! folders {
    ($($test:ident = $folder:literal),*) => {
        const FOLDERS: &[&str] = &[$($folder),*];
        $(#[test]
        fn $test() {
            run(&[$folder], check);
        })*
    };
}

folders!(
    cases_in_python_and_javascript = "python-javascript",
    cases_in_go = "go",
    cases_in_java = "java",
    cases_in_rust = "rust",
    cases_in_any_language = "any"
);

fn cases_in(folder: &str) -> Vec<(String, Case)> {
    let folder = format!("{}/tests/rules/{folder}", env!("CARGO_MANIFEST_DIR"));
    let mut all = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let rule = path.file_stem().unwrap().to_str().unwrap();
        let cases = cases(&std::fs::read_to_string(&path).unwrap());
        all.extend(cases.into_iter().map(|case| (rule.to_owned(), case)));
    }
    all.sort_by(|a, b| a.0.cmp(&b.0));
    all
}

pub fn for_each_case(check: impl FnMut(&Rule, &Case) -> Result<(), String>) {
    run(FOLDERS, check);
}

/// The variable `RULE` keeps it to the rules whose names hold that text.
fn run(folders: &[&str], mut check: impl FnMut(&Rule, &Case) -> Result<(), String>) {
    let wanted = std::env::var("RULE").unwrap_or_default();
    assert!(rules().iter().any(|it| it.name.contains(&wanted)), "RULE={wanted} matches no rule");
    let mut failures = Vec::new();
    for folder in folders {
        for (name, case) in cases_in(folder).iter().filter(|(name, _)| name.contains(&wanted)) {
            let rule = review_cycle_analyzer::rule(name).unwrap();
            let failure = check(rule, case).err();
            failures.extend(failure.map(|why| format!("{folder}/{name}.md: {}\n{why}", case.name)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn every_rule_has_cases_and_a_fix_among_them_if_it_claims_one() {
    let all: Vec<_> = FOLDERS.iter().flat_map(|folder| cases_in(folder)).collect();
    for rule in rules() {
        let own: Vec<_> = all.iter().filter(|(name, _)| name == rule.name).collect();
        assert!(!own.is_empty(), "{}", rule.name);
        assert_eq!(
            own.iter().any(|(_, case)| !case.fixes.is_empty()),
            rule.fixable,
            "{}",
            rule.name
        );
    }
}

#[test]
fn every_explanation_has_a_faulty_and_a_good_example() {
    for rule in rules() {
        let sections = cases(rule.explanation);
        let [faulty, good, waiver] = &sections[..] else {
            panic!("{} needs three sections", rule.name)
        };
        assert_eq!(
            [&faulty.name, &good.name, &waiver.name],
            ["Faulty", "Good", "When to waive it"]
        );
        let found = findings(rule, &faulty.sides);
        assert_eq!(
            found.iter().map(|it| it.severity).collect::<Vec<_>>(),
            [rule.severity],
            "{}",
            rule.name
        );
        let report = good.sides.review();
        assert!(
            !report.coverage.reviewed.is_empty() && report.findings.is_empty(),
            "{}: {report:?}",
            rule.name
        );
    }
}

pub fn findings(rule: &Rule, sides: &Sides) -> Vec<Finding> {
    let report = sides.review();
    assert_eq!(report.coverage.skipped, []);
    report.findings.into_iter().filter(|it| it.rule.as_deref() == Some(rule.name)).collect()
}

pub fn same<T: PartialEq + std::fmt::Debug>(
    what: &str,
    actual: T,
    expected: T,
) -> Result<(), String> {
    if actual == expected {
        Ok(())
    } else {
        Err(format!("{what}: {actual:?}\nexpected: {expected:?}"))
    }
}

pub fn same_places(found: &BTreeSet<String>, marked: &BTreeSet<String>) -> Result<(), String> {
    let (unexpected, missing) = (found - marked, marked - found);
    if found == marked {
        Ok(())
    } else {
        Err(format!("unexpected: {unexpected:?}, missing: {missing:?}"))
    }
}

fn check(rule: &Rule, case: &Case) -> Result<(), String> {
    let found = findings(rule, &case.sides);
    let places: BTreeSet<_> =
        found.iter().map(|it| format!("{} {}", it.place().unwrap(), it.severity.name())).collect();
    same_places(&places, &case.expected)?;

    let ids: Vec<_> = found.iter().map(|it| it.id.as_str()).collect();
    let fixes = case.sides.fix(&ids);
    same_lines("fixes", &case.sides, &fixes, &case.fixes)?;
    let (fixed, left) = cleared(rule, &case.sides, &ids, &fixes)?;
    same("fixed a second time", fixed.fix(&left).fixed, Vec::new())?;

    let proposed = case.sides.accept(&left);
    if !case.proposals.is_empty() {
        same_lines("proposals", &case.sides, &proposed, &case.proposals)?;
    }
    if !proposed.fixed.is_empty() {
        let mut sides = case.sides.clone();
        sides.new.extend(proposed.files);
        let uncleared =
            (findings(rule, &sides).len() + proposed.fixed.len()).saturating_sub(ids.len());
        same("left after accepting", uncleared, 0)?;
    }
    forms::check(&case.sides, rule, &found, &fixes.files)
}

fn same_lines(
    what: &str,
    sides: &Sides,
    fixes: &Fixes,
    expected: &BTreeMap<String, String>,
) -> Result<(), String> {
    let lines =
        |(path, bytes): (&String, &Vec<u8>)| (path.clone(), changed_lines(&sides.new[path], bytes));
    let changed: BTreeMap<_, _> = fixes.files.iter().map(lines).collect();
    if changed == *expected {
        return Ok(());
    }
    Err(changed
        .iter()
        .fold(format!("other {what}:"), |all, (path, lines)| format!("{all}\n{path}\n{lines}")))
}

/// The sides with the fixes in, and the ids that got no fix. No other finding may be left.
fn cleared<'i>(
    rule: &Rule,
    sides: &Sides,
    ids: &[&'i str],
    fixes: &Fixes,
) -> Result<(Sides, Vec<&'i str>), String> {
    let mut fixed = sides.clone();
    fixed.new.extend(fixes.files.clone());
    same(
        "syntax error",
        fixes.files.iter().find_map(|(path, bytes)| syntax_error(path, bytes)),
        None,
    )?;
    let left: Vec<_> =
        ids.iter().copied().filter(|id| !fixes.fixed.iter().any(|it| it == id)).collect();
    // A check that a fix adds for one place may guard a later one too.
    let after = findings(rule, &fixed);
    same(
        "left after fixing",
        after.iter().map(|it| it.id.as_str()).find(|it| !left.contains(it)),
        None,
    )?;
    Ok((fixed, left))
}

fn changed_lines(before: &[u8], after: &[u8]) -> String {
    let (before, after) = (String::from_utf8_lossy(before), String::from_utf8_lossy(after));
    let diff = TextDiff::from_lines(&*before, &*after);
    let changes = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    changes
        .map(|change| format!("{}{}", change.tag(), change.value().trim_end()))
        .collect::<Vec<_>>()
        .join("\n")
}
