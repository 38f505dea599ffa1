//! Finding the test commands of the projects that a change touches.

mod compiled;
mod node;
mod python;
mod scripts;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cycle::change::Tree;
use cycle::files::extension;
use indexmap::IndexSet;
use worktree::platform::PATH_LIST_SEPARATOR;
use worktree::repo_path::{self, ancestors};

use super::TestCommand;

struct Project<'a> {
    root: &'a Path,
    tree: &'a dyn Tree,
}

struct Ecosystem {
    extensions: &'static [&'static str],
    /// The commands, if a project of this kind has its top at the folder.
    at: fn(&Project<'_>, &str) -> Vec<TestCommand>,
}

const ECOSYSTEMS: [Ecosystem; 5] = [
    Ecosystem { extensions: &["rs"], at: compiled::cargo },
    Ecosystem { extensions: &["go"], at: compiled::go },
    Ecosystem { extensions: &["java", "kt", "scala", "groovy"], at: compiled::jvm },
    Ecosystem { extensions: &["py", "pyi"], at: python::at },
    Ecosystem {
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"],
        at: node::at,
    },
];

/// Each path goes to the nearest project of its own language, else of any, else to `make`.
pub(super) fn commands(root: &Path, tree: &dyn Tree, touched: &[&str]) -> Vec<TestCommand> {
    let project = Project { root, tree };
    let mut asked = std::collections::BTreeMap::new();
    let mut ask = |ecosystem: usize, folder: &str| -> Vec<TestCommand> {
        let found = asked.entry((ecosystem, folder.to_owned()));
        found.or_insert_with(|| (ECOSYSTEMS[ecosystem].at)(&project, folder)).clone()
    };
    let language =
        |path: &str| ECOSYSTEMS.iter().position(|it| it.extensions.contains(&extension(path)));
    // A note or a data file beside code is tested by that code's project.
    let has_code = touched.iter().any(|path| language(path).is_some());
    let paths: BTreeSet<&str> = touched
        .iter()
        .copied()
        .filter(|path| language(path).is_some() || !has_code || cycle::files::is_source(path))
        .collect();

    let mut commands = IndexSet::new();
    for path in paths {
        let own = language(path).and_then(|own| nearest(path, |folder| ask(own, folder)));
        let any = |folder: &str| (0..ECOSYSTEMS.len()).flat_map(|it| ask(it, folder)).collect();
        let found = own
            .or_else(|| nearest(path, any))
            .or_else(|| nearest(path, |folder| compiled::make(&project, folder)));
        commands.extend(found.into_iter().flatten());
    }
    commands.into_iter().collect()
}

/// The command, detected or given, as it can be run with nobody to press a key.
pub(super) fn unattended(root: &Path, tree: &dyn Tree, command: TestCommand) -> TestCommand {
    let (command, spelled_out) = node::spelled_out(&Project { root, tree }, command);
    let once = scripts::without_watching(&spelled_out);
    let command = TestCommand { may_stop_early: scripts::may_stop_early(&once), ..command };
    if once == spelled_out && !node::lacks_manager(&command.script) {
        return command;
    }
    let programs = |top| repo_path::on_disk(root, top).join("node_modules/.bin");
    let path = path_with(upward(&command.dir).map(programs));
    TestCommand { instead: Some(once), ..command.with("PATH", &path) }
}

pub(crate) fn path_with(folders: impl IntoIterator<Item = PathBuf>) -> String {
    let first = folders.into_iter().map(|it| format!("{}{PATH_LIST_SEPARATOR}", it.display()));
    first.chain(std::env::var("PATH")).collect()
}

fn nearest(path: &str, at: impl FnMut(&str) -> Vec<TestCommand>) -> Option<Vec<TestCommand>> {
    ancestors(path).map(at).find(|found| !found.is_empty())
}

impl Project<'_> {
    fn has(&self, folder: &str, name: &str) -> bool {
        self.tree.contains(&repo_path::join(folder, name))
    }

    fn text(&self, folder: &str, name: &str) -> Option<String> {
        self.tree.text(&repo_path::join(folder, name))
    }

    fn mentions(&self, folder: &str, name: &str, words: &str) -> bool {
        self.text(folder, name).is_some_and(|text| text.contains(words))
    }
}

/// `folder`, then each folder that holds it.
pub(crate) fn upward(folder: &str) -> impl Iterator<Item = &str> {
    Some(folder).filter(|folder| !folder.is_empty()).into_iter().chain(ancestors(folder))
}
