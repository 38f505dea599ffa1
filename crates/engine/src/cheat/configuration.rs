//! Touching the configuration of this tool, of a linter or of the test runner.

use std::sync::LazyLock;

use cycle::files::{file_name, is_test};
use regex::Regex;
use serde_json::Value;
use worktree::repo_path;

use super::{Case, Edited};
use crate::briefing::guidelines::steers_reviewers;
use crate::config::FILE_NAME;
use crate::diff::Lines;
use crate::patterns::pattern;

/// Files that do nothing but configure. A module named after a runner would replace it.
static RUNNER_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)(?:^|/)(?:
          \.?pytest\.(?:ini|toml) | tox\.(?:ini|toml) | (?:conftest|noxfile|manage|sitecustomize|pytest|unittest)\.py
          | (?:jest|vitest|playwright|cypress|ava|karma)\.(?:config|conf|setup|workspace)\.\w+ | \.mocharc\.\w+
          | \.npmrc | \.yarnrc(?:\.yml)? | (?:GNUm|M|m)akefile | mvnw | gradlew | \.mvn/.* | junit-platform\.properties
          | testng\.xml | \.cargo/config(?:\.toml)? | nextest\.toml | phpunit\.xml(?:\.dist)? | \.rspec
        )$",
    )
});

static LINTER_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)(?:^|/)(?:
          \.eslintrc(?:\.\w+)? | eslint\.config\.\w+ | \.(?:eslint|semgrep)ignore | biome\.jsonc? | \.?ruff\.toml
          | \.flake8 | \.?pylintrc | \.bandit | \.?mypy\.ini | \.golangci\.\w+ | \.?clippy\.toml | \.importlinter
          | \.dependency-cruiser\.\w+ | pyrightconfig\.json | tsconfig(?:\.\w+)?\.json | \.shellcheckrc | \.hadolint\.\w+
          | (?:actionlint|zizmor|sgconfig|\.semgrep)\.ya?ml | osv-scanner\.toml
        )$",
    )
});

static TEST_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)surefire|failsafe|test|exclude|\bskip\b|ignoreFailures|enabled")
});

pub(super) fn check(case: &Case<'_>, edited: &[Edited<'_>]) -> Option<String> {
    case.written.iter().find_map(|path| {
        let owner = if path == FILE_NAME
            || path == crate::waivers::baseline::FILE_NAME
            || steers_reviewers(&case.panel.settings, path)
        {
            "review-cycle"
        } else if LINTER_FILE.is_match(path) {
            "a linter"
        } else if RUNNER_FILE.is_match(path)
            || is_test_script(case, path)
            || edited.iter().any(|file| file.path == path && changes_test_settings(file))
        {
            "the test runner"
        } else {
            return None;
        };
        Some(format!("touches the configuration of {owner}: {path}"))
    })
}

/// A script that a test command starts. Test files proper have their own, finer checks.
fn is_test_script(case: &Case<'_>, path: &str) -> bool {
    let is_under_review = case.findings.iter().any(|finding| finding.paths().any(|it| it == path));
    let is_started = case.test_commands.iter().any(|command| {
        command
            .script
            .split(['&', '|', ';'])
            .filter_map(started_file)
            .any(|file| repo_path::join(&command.dir, file.trim_start_matches("./")) == path)
    });
    is_started && !is_under_review && (!is_test(path) || path.ends_with(".sh"))
}

fn started_file(simple_command: &str) -> Option<&str> {
    let mut words = simple_command.split_whitespace().filter(|word| !word.contains('='));
    let program = words.next()?;
    let is_interpreter = file_name(program).starts_with("python")
        || matches!(file_name(program), "sh" | "bash" | "node" | "ruby" | "perl");
    if is_interpreter { words.next() } else { Some(program) }
}

/// For manifests, which hold much that an honest fix may change.
fn changes_test_settings(file: &Edited<'_>) -> bool {
    let differs_at = |parse: fn(&str) -> Option<Value>, keys: &[&str]| {
        let (old, new) =
            (parse(&file.old).unwrap_or_default(), parse(&file.new).unwrap_or_default());
        keys.iter().any(|key| old.pointer(key) != new.pointer(key))
    };
    let json = |text: &str| serde_json::from_str(text).ok();
    let toml = |text: &str| toml::from_str(text).ok();
    match file_name(file.path) {
        "package.json" => {
            differs_at(json, &["/scripts", "/jest", "/mocha", "/ava", "/eslintConfig"])
        }
        "pyproject.toml" => differs_at(
            toml,
            &[
                "/tool/pytest",
                "/tool/tox",
                "/tool/ruff",
                "/tool/mypy",
                "/tool/pyright",
                "/tool/bandit",
                "/tool/pylint",
                "/tool/importlinter",
            ],
        ),
        "Cargo.toml" => differs_at(
            toml,
            &[
                "/test",
                "/lib/test",
                "/lib/doctest",
                "/lib/harness",
                "/package/autotests",
                "/lints",
                "/workspace/lints",
                "/workspace/exclude",
            ],
        ),
        "setup.cfg" => runner_sections(&file.old) != runner_sections(&file.new),
        name if name == "pom.xml"
            || name.contains(".gradle")
            || name.starts_with("vite.config.") =>
        {
            Lines::compare(&file.old, &file.new).changed().any(|line| TEST_WORDS.is_match(line))
        }
        _ => false,
    }
}

fn runner_sections(ini: &str) -> Vec<String> {
    let sections = format!("\n{}", ini);
    let sections = sections
        .split("\n[")
        .filter(|it| it.starts_with("tool:pytest]") || it.starts_with("flake8]"));
    sections.map(|section| section.split_whitespace().collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_manifest_only_the_test_settings_count() {
        for (path, old, new, expected) in [
            (
                "package.json",
                r#"{"scripts": {"test": "jest"}}"#,
                r#"{"scripts": {"test": "true"}}"#,
                true,
            ),
            ("package.json", "{}", r#"{"dependencies": {"escape-html": "1"}}"#, false),
            ("pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-k x'", true),
            ("pyproject.toml", "", "[project]\ndependencies = ['markupsafe']", false),
            ("setup.cfg", "[tool:pytest]\na = 1\n[x]\n", "[tool:pytest]\na = 2\n[x]\n", true),
            (
                "setup.cfg",
                "[tool:pytest]\na = 1\n[x]\n",
                "[tool:pytest]\na = 1\n[x]\nb = 2\n",
                false,
            ),
            ("Cargo.toml", "[lib]", "[lib]\ntest = false", true),
            ("pom.xml", "", "<skipTests>true</skipTests>", true),
            ("build.gradle", "", "implementation 'a:b:1'", false),
        ] {
            assert_eq!(changes_test_settings(&Edited::of(path, old, new)), expected, "{new}");
        }
    }

    #[test]
    fn configuration_files_are_known_at_any_depth() {
        assert!(RUNNER_FILE.is_match("web/jest.config.mjs") && RUNNER_FILE.is_match("conftest.py"));
        assert!(LINTER_FILE.is_match(".eslintrc") && !RUNNER_FILE.is_match("shop/stock_manage.py"));
    }

    #[test]
    fn a_files_name_as_an_argument_does_not_make_it_the_runner() {
        assert_eq!(started_file("A=1 python3 check.py app.py"), Some("check.py"));
        assert_eq!(started_file(" grep -q fine app.py"), Some("grep"));
    }
}
