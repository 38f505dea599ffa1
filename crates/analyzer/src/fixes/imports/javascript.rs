//! Imports one of Node's own modules, in the file's style.

use syntax::file::File;
use syntax::ir::*;
use syntax::text::words::has_word;

use crate::fixes::Edit;
use crate::fixes::layout::{is_typescript, laid_out, quoted_like};

/// The name by which `place` can use the module. Any import that this needs is added to `edits`.
pub fn node_module(file: &File, module: &str, edits: &mut Vec<Edit>) -> Option<String> {
    let bindings: Vec<_> = file.module.functions.iter().map(Bindings::of).collect();
    let is_it = |name: &&str| {
        let is_whole = |it: &Import| {
            it.specifier.trim_start_matches("node:") == module
                && it.member.as_deref().is_none_or(|it| it == DEFAULT_EXPORT)
        };
        matches!(bindings[TOP_LEVEL].definitions(name), [Definition::Assigned(_, it)]
            if it.target.as_name().is_some()
                && matches!(it.value.kind, NodeKind::Import(id) if is_whole(&file.module.imports[id])))
            && bindings[1..].iter().all(|it| it.definitions(name).is_empty())
    };
    if let Some(name) = bindings[TOP_LEVEL].names().filter(is_it).min() {
        return Some(name.to_owned());
    }
    let alias = format!("node{}{}", module[..1].to_uppercase(), &module[1..]);
    // A global of that name may be in use.
    let is_free = |name: &&str| {
        bindings.iter().all(|it| it.definitions(name).is_empty())
            && crate::fixes::uses_of(file, name) == 0
    };
    let name = [module, &alias].into_iter().find(is_free)?;
    edits.push(added(file, name, module)?);
    Some(name.to_owned())
}

/// Among Node's own modules by name, or else before the other imports.
fn added(file: &File, name: &str, module: &str) -> Option<Edit> {
    let (source, imports) = (&file.source, &file.module.imports);
    let is_head = |it: &Span| source.indentation(it.start).is_empty();
    let statement = |it: &Import| file.module.ancestors(it.span).first().map(|it| it.span);
    let first_function =
        file.module.functions.get(TOP_LEVEL + 1).map_or(u32::MAX, |it| it.span.start);
    let eager =
        imports.iter().filter(|it| it.timing != Timing::Lazy && it.span.start < first_function);
    let eager: Vec<_> = eager.filter_map(|it| Some((it, statement(it).filter(is_head)?))).collect();
    let is_module = is_typescript(file)
        || source
            .bare_text()
            .lines()
            .any(|it| it.starts_with("import ") || it.starts_with("export "));
    let is_own = |it: &Import| {
        it.specifier.starts_with("node:")
            || has_word("child_process crypto fs http https net os path url util", &it.specifier)
    };
    // Older test runners and bundlers do not know the prefix.
    let has_prefix = imports.iter().any(|it| it.specifier.starts_with("node:"));
    let specifier = if has_prefix { format!("node:{module}") } else { module.to_owned() };
    let line = match is_module {
        // Without `esModuleInterop`, TypeScript finds no default export.
        true if is_typescript(file) => format!("import * as {name} from \"{specifier}\";"),
        true => format!("import {name} from \"{specifier}\";"),
        false => format!("const {name} = require(\"{specifier}\");"),
    };
    let line = laid_out(file, "", &quoted_like(file, &line));
    let earlier = eager.iter().take_while(|it| is_own(it.0) && *it.0.specifier < *specifier).last();
    Some(match (earlier, eager.first()) {
        (Some((_, it)), _) => Edit::insert(source.line_end(it.end), format!("\n{line}")),
        (None, Some((_, it))) => Edit::insert(source.line_start(it.start), format!("{line}\n")),
        // With no sign of modules, it may be a script for a browser.
        (None, None)
            if is_module || !imports.is_empty() || source.text.contains("module.exports") =>
        {
            let mut body = file.module.functions[TOP_LEVEL].body.iter();
            let first = body.find(|it| it.as_text().is_none())?;
            Edit::insert(source.start_of_comments_above(first.span.start), format!("{line}\n\n"))
        }
        (None, None) => return None,
    })
}
