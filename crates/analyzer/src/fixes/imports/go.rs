//! Keeps a file's imports in step with its code: one too many or too few does not compile.

use rustc_hash::FxHashMap;
use syntax::file::File;
use syntax::ir::{Bindings, Import, Span, TOP_LEVEL};
use syntax::languages::go::import_paths::{has_host, package_name};
use syntax::languages::go::parse;
use syntax::text::Source;

use crate::fixes::Edit;

/// The name under which `html` is imported if its own is taken.
pub const ESCAPER_ALIAS: &str = "stdhtml";
/// The names that fixes use, and their packages.
const USED: [(&str, &str); 3] = [("fmt", "fmt"), ("html", "html"), (ESCAPER_ALIAS, "html")];

pub fn tidy(before: &File, after: &File) -> Vec<Edit> {
    let (old, new) = (selections(&before.source), selections(&after.source));
    let count = |uses: &Selections<'_>, name| uses.get(name).map_or(0, Vec::len);
    let is_imported = |name| after.module.imports.iter().any(|it| name_in(after, it) == name);
    let needed =
        USED.into_iter().filter(|it| count(&new, it.0) > count(&old, it.0) && !is_imported(it.0));
    let mut edits: Vec<_> = needed.map(|(name, package)| added(after, name, package)).collect();
    let is_unused = |name| old.contains_key(name) && !new.contains_key(name);
    let unused = after.module.imports.iter().filter(|it| is_unused(name_in(after, it)));
    let keeps_group = !edits.is_empty();
    edits.extend(unused.map(|it| removed(&after.source, it, keeps_group)));
    edits
}

/// `crypto/rand` for `math/rand`, in a file that uses only what both have.
pub fn secure_random(file: &File) -> Option<Vec<Edit>> {
    let import = file.module.imports.iter().find(|it| it.specifier == "math/rand")?;
    let name = name_in(file, import);
    let only_reads = selections(&file.source).get(name)?.iter().all(|it| *it == "Read");
    (only_reads && name_of(file, "crypto/rand").is_none())
        .then(|| vec![added(file, name, "crypto/rand"), removed(&file.source, import, true)])
}

/// Imports a package for a new function, which the variables of others cannot hide it from.
pub fn at_top_level(file: &File, name: &str, package: &str) -> Option<Vec<Edit>> {
    let is_taken = !Bindings::of(&file.module.functions[TOP_LEVEL]).definitions(name).is_empty();
    match name_of(file, package) {
        Some(own) => (own == name).then(Vec::new),
        None => (!is_taken).then(|| vec![super::Wanted::module(package).named(name).deferred()]),
    }
}

/// The name by which the file knows a package.
pub fn name_of<'f>(file: &'f File, package: &str) -> Option<&'f str> {
    let import = file.module.imports.iter().find(|it| it.specifier == package)?;
    Some(name_in(file, import)).filter(|name| !matches!(*name, "_" | "."))
}

fn name_in<'f>(file: &'f File, import: &'f Import) -> &'f str {
    let alias = file.source.code(import.span).split(['"', '`']).next().map(str::trim);
    alias.filter(|it| !it.is_empty()).unwrap_or_else(|| package_name(&import.specifier))
}

type Selections<'s> = FxHashMap<&'s str, Vec<&'s str>>;

/// Each `b` of an `a.b`, by `a`. The IR would not do, since it drops some types.
fn selections(source: &Source) -> Selections<'_> {
    let mut found = Selections::default();
    let Ok(tree) = parse(&source.text) else { return found };
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        if matches!(node.kind(), "selector_expression" | "qualified_type")
            && let Some((object, member)) =
                source.text.get(node.byte_range()).and_then(|it| it.rsplit_once('.'))
        {
            found.entry(object).or_default().push(member);
        }
        pending.extend(node.named_children(&mut node.walk()));
    }
    found
}

/// Imports a standard package, in order among the first group of them.
pub(super) fn added(file: &File, name: &str, package: &str) -> Edit {
    let (source, imports) = (&file.source, &file.module.imports);
    let alias = if name == package_name(package) { String::new() } else { format!("{name} ") };
    let spec = format!("{alias}\"{package}\"");
    let below = |offset| source.line_end(offset) + 1;
    let grouped: Vec<_> = imports.iter().filter(|it| source.starts_line(it.span.start)).collect();
    let are_adjacent = |a: &&Import, b: &&Import| {
        source.start_of_comments_above(b.span.start) == below(a.span.end)
    };
    let is_standard = |it: &&Import| !has_host(&it.specifier);
    let standard = grouped.chunk_by(are_adjacent).find(|run| run.iter().any(is_standard));
    match (standard, grouped.first(), imports.last()) {
        (Some(run), ..) => {
            let at = match run.iter().rfind(|it| it.specifier.as_str() <= package) {
                Some(earlier) => below(earlier.span.end),
                None => source.start_of_comments_above(run[0].span.start),
            };
            Edit::insert(at, format!("\t{spec}\n"))
        }
        (None, Some(first), _) => {
            Edit::insert(source.start_of_comments_above(first.span.start), format!("\t{spec}\n\n"))
        }
        (None, None, Some(last)) => Edit::insert(below(last.span.end), format!("import {spec}\n")),
        (None, None, None) => {
            let clause = source.text.find("\npackage ").map_or(0, |at| at + 1);
            Edit::insert(below(clause as u32), format!("\nimport {spec}\n"))
        }
    }
}

/// Removes an import's line, and unless `keeps_group`, the brackets or blank line that it leaves over.
fn removed(source: &Source, import: &Import, keeps_group: bool) -> Edit {
    let mut lines =
        Span::new(source.line_start(import.span.start), source.line_end(import.span.end) + 1);
    let around = |lines: Span| {
        [lines.start.saturating_sub(1), lines.end].map(|at| source.whole_lines(Span::at(at)).trim())
    };
    let with_above =
        |lines: Span| Span::new(source.line_start(lines.start.saturating_sub(1)), lines.end);
    let with_below = |lines: Span| Span::new(lines.start, source.line_end(lines.end) + 1);
    if !keeps_group {
        if around(lines) == ["import (", ")"] {
            lines = with_above(with_below(lines));
        }
        lines = match around(lines) {
            ["" | "import (", ""] => with_below(lines),
            ["", ")"] => with_above(lines),
            _ => lines,
        };
    }
    Edit::replace(lines, "")
}
