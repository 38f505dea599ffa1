//! Scripts whose language only a `#!` line tells.
//!
//! Front ends and rules go by a file's extension. So a review sees each changed script under a name
//! that has one, and its results get the real names back.

use cycle::change::{Change, ChangedFile, Tree};
use cycle::{Coverage, files};
use semantic::workers::read_each;
use syntax::Language;
use syntax::text::pattern::patterns;

use crate::{Fixes, Report, Settings};

/// Stands before the added extension. No path holds it, and so no import can name a script.
const MARK: char = '\0';

patterns! {
    unicode: ADDED = r"\x00(\.[a-z]+)?";
}

/// The name by which the file's front end is found, if its own does not serve.
pub fn alias(path: &str, bytes: &[u8]) -> Option<String> {
    let program = files::interpreter(bytes).filter(|_| is_candidate(path))?;
    let extension = match program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') {
        _ if program.starts_with("python2") => return None,
        "python" | "pythonw" | "pypy" | "uv" | "pipx" => "py",
        "node" | "nodejs" | "zx" => "js",
        "deno" | "bun" | "tsx" | "ts-node" | "ts-node-script" | "ts-node-esm" => "ts",
        "java" => "java",
        "rust-script" => "rs",
        _ => return None,
    };
    Some(format!("{path}{MARK}.{extension}"))
}

/// A template of a script is no script yet, and Cython's `#!` line names Python.
fn is_candidate(path: &str) -> bool {
    let is_vague = files::is_shell(path) || matches!(files::extension(path), "cgi" | "fcgi");
    let is_template = files::is_template(path) || files::extension(path) == "in";
    files::may_hold_source(path)
        && Language::of(path).is_none()
        && (is_vague || !files::is_source(path) && !is_template)
}

fn real_name(path: &str) -> &str {
    path.split(MARK).next().unwrap_or(path)
}

/// Runs `work` on the change with its scripts renamed.
pub fn with_aliases<T>(
    change: Change<'_>,
    settings: &Settings,
    work: impl FnOnce(Change<'_>) -> T,
) -> T {
    let mut files = change.files.to_vec();
    let old = rename(change.old, settings, &mut files, |file| &mut file.old);
    let new = rename(change.new, settings, &mut files, |file| &mut file.new);
    if old.is_empty() && new.is_empty() {
        return work(change);
    }
    let (old, new) = (Renamed::new(change.old, &old), Renamed::new(change.new, &new));
    work(Change { old: &old, new: &new, files: &files })
}

pub fn restore_in_report(report: &mut Report) {
    for finding in &mut report.findings {
        let steps = finding.trace.iter_mut().flat_map(|it| [&mut it.path, &mut it.message]);
        let own = [finding.path.as_mut(), Some(&mut finding.message), finding.help.as_mut()];
        own.into_iter().flatten().chain(steps).for_each(restore);
    }
    report.proposals.iter_mut().for_each(|it| restore(&mut it.path));
    let Coverage { reviewed, skipped, unparsed, .. } = &mut report.coverage;
    let skipped = skipped.iter_mut().map(|file| &mut file.path);
    let crash = report.crash.iter_mut().map(|error| &mut error.message);
    reviewed.iter_mut().chain(unparsed).chain(skipped).chain(crash).for_each(restore);
}

pub fn restored_in_fixes(fixes: Fixes) -> Fixes {
    let files = fixes.files.into_iter().map(|(path, bytes)| (real_name(&path).to_owned(), bytes));
    Fixes { files: files.collect(), ..fixes }
}

fn restore(text: &mut String) {
    if text.contains(MARK) {
        *text = ADDED.replace_all(text, "").into_owned();
    }
}

/// Returns the aliases that it gave on one side.
fn rename(
    tree: &dyn Tree,
    settings: &Settings,
    files: &mut [ChangedFile],
    side: fn(&mut ChangedFile) -> &mut Option<String>,
) -> Vec<String> {
    let mut names: Vec<_> = files.iter_mut().filter_map(|file| side(file).as_mut()).collect();
    names.retain(|path| is_candidate(path) && !settings.exclude.is_match(path.as_str()));
    let paths: Vec<&str> = names.iter().map(|path| path.as_str()).collect();
    let aliases = read_each(tree, &paths, |at, bytes| alias(paths[at], &bytes.ok()?));
    for (name, alias) in names.into_iter().zip(&aliases) {
        alias.iter().for_each(|alias| name.clone_from(alias));
    }
    aliases.into_iter().flatten().collect()
}

struct Renamed<'t> {
    tree: &'t dyn Tree,
    paths: Vec<String>,
}

impl<'t> Renamed<'t> {
    fn new(tree: &'t dyn Tree, aliases: &[String]) -> Self {
        let mut paths = tree.paths().to_vec();
        // The mark sorts first, so the order stays.
        for alias in aliases {
            if let Ok(at) = tree.paths().binary_search_by(|it| it.as_str().cmp(real_name(alias))) {
                paths[at].clone_from(alias);
            }
        }
        Self { tree, paths }
    }
}

impl Tree for Renamed<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self.tree.read(real_name(path))
    }

    fn read_many(&self, paths: &[&str]) -> Vec<Result<Vec<u8>, String>> {
        self.tree.read_many(&paths.iter().map(|path| real_name(path)).collect::<Vec<_>>())
    }

    fn is_bulky(&self, path: &str) -> bool {
        self.tree.is_bulky(real_name(path))
    }
}
