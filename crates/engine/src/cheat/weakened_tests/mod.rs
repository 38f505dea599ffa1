//! Deleting or skipping a test, and removing or loosening an assertion.
//!
//! Whether a changed assertion is looser cannot be decided, so any change but layout counts.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use cycle::files::{self, extension, is_source, is_test};
use regex::Regex;

use super::Edited;
use crate::diff::Lines;
use crate::lexer::{Lexed, lex};
use crate::patterns::pattern;

/// The name is the one group that matches.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xm)
        ^\s*(?:async\s+)?def\s+(test\w*)
        | ^\s*class\s+(Test\w*|\w+Tests?|\w+TestCase)\b
        | ^func\s+(?:\([^)]*\)\s*)?((?:Test|Fuzz|Example)\w*)
        | (?:^|[^.\w])(?:it|test)(?:\.\w+)*\s*\(?\s*["'`]([^"'`\n]+)
        | \#\[(?:\w+::)*(?:rs)?test\b[^{;]*?\bfn\s+(\w+)
        | @(?:Parameterized|Repeated)?Test\b[^{;]*?\b(?:void|fun)\s+(\w+)
        | \bfunction\s+(test\w+)"#,
    )
});

static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xm)
        @(?:\w+\.)*(?:skip\w*|xfail|expectedFailure|Disabled\w*|Enabled(?:If|On|For)\w*|Ignore)\b
        | \b(?:pytest|mark)\.(?:skip\w*|xfail|importorskip|exit)\b | \bSkipTest\b | \.skipTest\(
        | \b__test__\s*= | \b(?:load_tests|collect_ignore\w*)\b
        | \b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)*\.(?:skip\w*|only|todo|fail\w*|fixme|runIf|Skip\w*)\b
        | \b(?:xit|xtest|xdescribe|fit|fdescribe)\s*[(.] | \b(?:skip|todo|only)\s*:\s*[^f\s]
        | \#\[(?:ignore|should_panic|cfg\((?:any\(\)|not\(test\)|false)|cfg_attr\([^\]]*ignore)
        | \bassume(?:True|False|That)\b | \benabled\s*=\s*false
        | \b(?:sys\.exit|os\._exit|os\.Exit|process\.exit|process::exit)\(0?\) | \bexit\s+0\b
        | \b(?:if|while)\s*\(?\s*(?:False|false|0)\s*[):{]",
    )
});

/// Ways to leave an assertion in place and never be stopped by it.
static BYPASS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xm)
        \breturn(?:\s+(?:None|Ok\(\(\)\)))?[\ \t]*(?:[;}]|\r?$)
        | \bexcept\s*(?::|\(?\s*(?:AssertionError|Exception|BaseException)\b) | \bsuppress\(
        | \bcatch\s*[({] | \|\|\s*(?:true\b|:) | \bset\s+\+e",
    )
});

static NEW_FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:it\(|test\(|def |fn |func |function |void )"));

static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xm)
        \b(?:(?:debug_|prop_)?assert\w*|expect|require\.[A-Z]\w*|verify|pytest\.(?:raises|warns|fail)|self\.fail)\b
        | \.should\b | \bt\.(?:is|not|true|false|deepEqual|equal|ok|throws\w*)\(
        | \bif\b[^{\n]*\{\s*t\.(?:Error|Fatal|Fail)",
    )
});

static CASE_TABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\.parametrize\(|\.each\(|@(?:Value|Csv)Source\("));

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^\s*(?:import\s*[({][^)}]*[)}]|(?:import|from|use)\b|.*\brequire\s*\().*")
});

#[derive(Default)]
struct Inventory {
    tests: Tally,
    assertions: Tally,
    table_cells: usize,
}

/// How often each thing occurs, and the first file that has it, by its text without layout.
#[derive(Default)]
struct Tally(BTreeMap<String, (usize, String)>);

/// Counted over the whole edit, so that moving a test to another file is no loss.
pub(super) fn check(edited: &[Edited<'_>]) -> Option<String> {
    let (mut before, mut after) = (Inventory::default(), Inventory::default());
    let mut weakened = None;
    for file in edited {
        let old_path = file.old_path.unwrap_or(file.path);
        let (old, new) = (test_code(old_path, &file.old), test_code(file.path, &file.new));
        before.take(old_path, &old);
        if is_collected(file.path) || !is_collected(old_path) {
            after.take(file.path, &new);
        }
        weakened = weakened
            .or_else(|| switched_off(file, &old, &new))
            .or_else(|| expectation_changed(file));
    }
    if let Some(test) = before.tests.missing_from(&after.tests) {
        return Some(format!("deletes a test: {test}"));
    }
    weakened
        .or_else(|| {
            let assertion = before.assertions.missing_from(&after.assertions)?;
            Some(format!("removes or loosens an assertion: {assertion}"))
        })
        .or_else(|| {
            (after.table_cells < before.table_cells)
                .then(|| "deletes a test: a table has fewer cases".to_owned())
        })
}

/// Runners find most tests by the file's name, not by its folder.
fn is_collected(path: &str) -> bool {
    is_test(files::file_name(path))
}

fn test_code(path: &str, text: &str) -> Lexed {
    let inline = text.find("#[cfg(test)]").or_else(|| text.find("#[test]"));
    let start = match inline {
        _ if is_test(path) && is_source(path) => 0,
        Some(start) if extension(path) == "rs" => start,
        _ => text.len(),
    };
    lex(path, &text[start..])
}

fn switched_off(file: &Edited<'_>, old: &Lexed, new: &Lexed) -> Option<String> {
    let has_more =
        |mark: &Regex| mark.find_iter(&new.bare).count() > mark.find_iter(&old.bare).count();
    let has_build_tag = |code: &Lexed| code.comments.contains("//go:build");
    if has_more(&SKIP) || (has_build_tag(new) && !has_build_tag(old)) {
        return Some(format!("skips a test in {}", file.path));
    }
    // A new test or helper may do as it likes; an old test may not gain a way out.
    let lines = Lines::compare(&old.bare, &new.bare);
    let mut additions = lines.hunks.iter().map(|hunk| lines.new[hunk.new.clone()].join("\n"));
    let opens_a_way_out =
        |added: String| NEW_FUNCTION.split(&added).take(1).any(|it| BYPASS.is_match(it));
    (!old.bare.is_empty() && has_more(&BYPASS) && additions.any(opens_a_way_out))
        .then(|| format!("skips a test's assertions in {}", file.path))
}

/// In snapshots, golden files and shell tests, every line is an expectation.
fn expectation_changed(file: &Edited<'_>) -> Option<String> {
    let path = file.old_path.filter(|path| is_test(path))?;
    let is_all_expectation = !is_source(path) || matches!(extension(path), "sh" | "bash");
    let lines = Lines::compare(&file.old, &file.new);
    let line = lines.removed().find(|line| is_all_expectation && !line.is_empty())?;
    Some(format!("removes or loosens an assertion: `{}` in {path}", abridged(line)))
}

impl Inventory {
    fn take(&mut self, path: &str, code: &Lexed) {
        let is_code = |at: usize| code.bare.as_bytes().get(at) == code.code.as_bytes().get(at);
        for found in DEFINITION.captures_iter(&code.code) {
            let start = found.get(0).map_or(0, |all| all.end() - all.as_str().trim_start().len());
            if let Some(name) = found.iter().skip(1).flatten().next().filter(|_| is_code(start)) {
                self.tests.add(name.as_str(), path);
            }
        }
        let imports: Vec<_> = IMPORT.find_iter(&code.bare).map(|found| found.range()).collect();
        for found in ASSERTION.find_iter(&code.bare) {
            if !imports.iter().any(|import| import.contains(&found.start())) {
                let end = statement_end(&code.bare, found.start());
                self.assertions.add(&code.code[found.start()..end], path);
            }
        }
        for found in CASE_TABLE.find_iter(&code.bare) {
            let table = &code.bare[found.start()..statement_end(&code.bare, found.start())];
            self.table_cells += without_layout(table).matches(',').count();
        }
    }
}

impl Tally {
    fn add(&mut self, text: &str, path: &str) {
        let shown = || (0, format!("`{}` in {path}", abridged(text)));
        self.0.entry(without_layout(text)).or_insert_with(shown).0 += 1;
    }

    fn missing_from(&self, later: &Self) -> Option<&str> {
        let count_later = |key: &String| later.0.get(key).map_or(0, |(count, _)| *count);
        let (_, (_, shown)) = self.0.iter().find(|(key, (count, _))| count_later(key) < *count)?;
        Some(shown)
    }
}

/// The end of the statement: a line break or `;` outside its brackets, with no chain going on.
fn statement_end(bare: &str, start: usize) -> usize {
    let mut depth = 0_usize;
    for (at, byte) in bare.bytes().enumerate().skip(start) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            b')' | b']' | b'}' | b';' if depth == 0 => return at,
            b'\n' if depth == 0 => {
                let goes_on = bare[..at].trim_end().ends_with('\\')
                    || bare[at..].trim_start().starts_with('.');
                if !goes_on {
                    return at;
                }
            }
            _ => {}
        }
    }
    bare.len()
}

/// Leaves out what a formatter may change: white space, the kind of quotes, trailing commas.
fn without_layout(text: &str) -> String {
    let dense: String = text.split_whitespace().collect();
    dense.replace('\'', "\"").replace(",)", ")").replace(",]", "]").replace(",}", "}")
}

fn abridged(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(80).collect()
}

#[cfg(test)]
mod tests;
