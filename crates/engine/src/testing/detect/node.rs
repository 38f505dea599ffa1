//! npm, pnpm and yarn.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use worktree::platform::find_program;

use super::{Project, TestCommand, scripts, upward};
use crate::patterns::pattern;

const LOCK_FILES: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("package-lock.json", "npm"),
];

/// How many scripts deep one script may call another.
const DEPTH: usize = 4;

static CALL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:npm|pnpm|yarn)(?: run(?:-script)?)? (\S+?)(?: --)?( |;|$)"));

pub(super) fn at(project: &Project<'_>, folder: &str) -> Vec<TestCommand> {
    // `npm init` writes a test script that only prints and fails.
    if manifest(project, folder)["scripts"]["test"].as_str().is_none_or(scripts::only_prints) {
        return Vec::new();
    }
    let manager = upward(folder).find_map(|top| manager(project, top)).unwrap_or("npm");
    vec![TestCommand::new(format!("{manager} test"), folder)]
}

/// The command, and its script with the text of those in `package.json` for each call of one.
pub(super) fn spelled_out(project: &Project<'_>, command: TestCommand) -> (TestCommand, String) {
    let mut script = command.script.clone();
    if !CALL.is_match(&script) {
        return (command, script);
    }
    let manifest = manifest(project, &command.dir);
    let text_of = |call: &Captures<'_>| {
        let text = |prefix: &str| manifest["scripts"][format!("{prefix}{}", &call[1])].as_str();
        let first = text("pre").map(|it| format!("{it} && ")).unwrap_or_default();
        text("").map_or(call[0].to_owned(), |own| format!("{first}{own}{}", &call[2]))
    };
    for _ in 0..DEPTH {
        script = CALL.replace_all(&script, text_of).into_owned();
    }
    // Several runners watch for changes unless this is set.
    (command.with("CI", "true"), script)
}

/// Its scripts can still run, with what another manager has installed.
pub(super) fn lacks_manager(script: &str) -> bool {
    ["yarn", "pnpm"].iter().any(|it| script == format!("{it} test") && find_program(it).is_none())
}

fn manifest(project: &Project<'_>, folder: &str) -> Value {
    let parsed =
        project.text(folder, "package.json").and_then(|text| serde_json::from_str(&text).ok());
    parsed.filter(Value::is_object).unwrap_or_default()
}

fn manager(project: &Project<'_>, folder: &str) -> Option<&'static str> {
    let manifest = manifest(project, folder);
    let declared = manifest["packageManager"].as_str().and_then(|name| name.split('@').next());
    let by_name = LOCK_FILES.iter().find(|(_, manager)| declared == Some(manager));
    let by_lock = || LOCK_FILES.iter().find(|(lock, _)| project.has(folder, lock));
    by_name.or_else(by_lock).map(|(_, manager)| *manager)
}
