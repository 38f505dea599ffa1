//! npm, pnpm and yarn.

use serde_json::Value;

use super::{Project, TestCommand, upward};

const LOCK_FILES: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("package-lock.json", "npm"),
];

pub(super) fn at(project: &Project<'_>, folder: &str) -> Vec<TestCommand> {
    let manifest = manifest(project, folder);
    // `npm init` writes a test script that only fails.
    if manifest["scripts"]["test"]
        .as_str()
        .is_none_or(|script| script.contains("no test specified"))
    {
        return Vec::new();
    }
    let manager = upward(folder).find_map(|top| manager(project, top)).unwrap_or("npm");
    // Several runners would otherwise watch for changes and never end.
    vec![TestCommand::new(format!("{manager} test"), folder).with("CI", "true")]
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
