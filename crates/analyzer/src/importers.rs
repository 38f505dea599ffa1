//! Finds the unchanged files from which changed code can be called.

use std::collections::BTreeSet;

use rayon::prelude::*;
use regex::bytes::Regex;

use crate::file::File;
use crate::languages;
use crate::project::Project;

const MAX_LEVELS: usize = 4;
const MAX_IMPORTERS: usize = 400;

/// Direct importers of `files` first, then theirs. Only paths that are `wanted` are read.
pub fn of<'p>(
    project: &'p Project<'_>,
    files: &[&'p File],
    wanted: impl Fn(&str) -> bool,
) -> Vec<&'p File> {
    let mut reached: BTreeSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let importable = reached.iter().filter(|path| project.resolver(path).is_some());
    let languages: BTreeSet<_> = importable.map(|path| languages::index_of(path)).collect();
    let mut others: Vec<_> = project.tree.paths().iter().map(String::as_str).collect();
    others.retain(|path| {
        languages.contains(&languages::index_of(path)) && !reached.contains(path) && wanted(path)
    });
    if others.is_empty() {
        return Vec::new();
    }
    let contents = project.tree.read_many(&others);

    let (mut importers, mut level) = (Vec::new(), files.to_vec());
    for _ in 0..MAX_LEVELS {
        let Some(mention) = mention_of(project, &level) else { break };
        let importer = |(path, bytes): (&&str, &Result<Vec<u8>, String>)| {
            let bytes =
                bytes.as_ref().ok().filter(|it| !reached.contains(path) && mention.is_match(it))?;
            let file = project.file_from(path, bytes)?;
            project.imported_paths(file).any(|target| reached.contains(target)).then_some(file)
        };
        level = others.par_iter().zip(&contents).filter_map(importer).collect();
        level.truncate(MAX_IMPORTERS - importers.len());
        reached.extend(level.iter().map(|file| file.path.as_str()));
        importers.extend(&level);
        if importers.len() == MAX_IMPORTERS {
            break;
        }
    }
    importers
}

/// Matches a line that may import one of `files`, or that continues a list of imported names.
fn mention_of(project: &Project<'_>, files: &[&File]) -> Option<Regex> {
    let word =
        |file: &&File| Some(regex::escape(project.resolver(&file.path)?.import_word(&file.path)));
    let words = Vec::from_iter(files.iter().filter_map(word).collect::<BTreeSet<_>>()).join("|");
    let pattern = format!(
        r"(?m-u)(?:\b(?:import|from|require)\b.*\b(?:{words})\b|^\s*(?:{words})(?:,|\s+as\s|\s*$))"
    );
    // Too many or too unusual words for one pattern: then any file may be an importer.
    (!files.is_empty()).then(|| Regex::new(&pattern).or_else(|_| Regex::new("")).ok())?
}
