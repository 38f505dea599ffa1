//! The SQL that code outside migrations runs.

use std::collections::BTreeSet;

use syntax::file::File;
use syntax::ir::*;
use syntax::text::pattern::patterns;

use super::destructive_migration::is_migration;
use super::knowledge::KNOWLEDGE;
use super::values::Values;
use crate::change::scope::Scope;
use semantic::sql::Steps;
use syntax::text::words::{names_in, snake};

patterns! {
MAY_DESTROY = r"(?i)delete\s+from|truncate|drop\s+(table|database|schema)|update\s+\S+\s+(\w+\s+)?set\b";
MAY_RUN_CONSTANT = r#"(?i)(exec|query|update|run|raw|sql|prepare|none|batch)\w*!?\(\s*([^\s"'`)]|`\$)"#;
}

/// Whether it holds such SQL, or a call that may run SQL which is written elsewhere.
pub fn may_destroy(file: &File) -> bool {
    let code = file.source.bare_text();
    MAY_DESTROY.is_match(code) || MAY_RUN_CONSTANT.is_match(code)
}

/// The unchanged files that may run SQL which the change edits in a constant.
pub fn users_of_edited_sql<'p>(scope: &Scope<'p>) -> Vec<&'p File> {
    let (project, mut paths) = (scope.new.project, BTreeSet::new());
    for file in scope.new.files.iter().filter(|it| MAY_DESTROY.is_match(it.source.bare_text())) {
        let old = scope.old_version(file);
        let Some(kept) = old.map(|it| sql_constants(it)) else { continue };
        for (name, _) in sql_constants(file).difference(&kept) {
            paths.extend(project.mentioning(&file.path, name).iter().map(|it| it.path.as_str()));
        }
    }
    paths.retain(|it| !scope.new.is_changed(it) && scope.is_product(it));
    project.files(&Vec::from_iter(paths))
}

/// The name and the code of each variable, field and entry whose SQL may lose data.
fn sql_constants(file: &File) -> BTreeSet<(&str, &str)> {
    let fields = file.module.classes.iter().flat_map(|it| &it.fields);
    let mut named: Vec<_> = fields.filter_map(|it| Some((&it.name, it.value.as_ref()?))).collect();
    file.module.functions[TOP_LEVEL].walk_own(&mut |node| match &node.kind {
        NodeKind::Assign(it) => named.extend(it.target.last_name().zip(Some(&it.value))),
        NodeKind::Record(entries) => {
            named.extend(entries.iter().filter_map(|(key, value)| Some((key.as_text()?, value))))
        }
        _ => {}
    });
    named.retain(|(_, value)| !matches!(value.kind, NodeKind::Function(_) | NodeKind::Class(_)));
    let spelled = named.into_iter().filter_map(|(name, value)| {
        Some((names_in(name).next_back()?, file.source.bare(value.span)))
    });
    spelled.filter(|(_, code)| MAY_DESTROY.is_match(code)).collect()
}

/// Whether the file's queries run against data that matters, other than as a migration.
pub fn is_application(file: &File) -> bool {
    !is_migration(file) && !KNOWLEDGE.paths.resets.is_match(file.path.to_lowercase())
}

/// The steps of the strings that the function hands to a database whole.
pub fn run_by<'f>(values: &Values<'f>, function: &'f Function) -> Steps {
    let mut steps = Vec::new();
    function.walk_own(&mut |node| {
        let Some(call) = node.as_call().filter(|it| is_run(it)) else { return };
        // A context or a connection may come first.
        let given =
            call.arguments.iter().take(2).map(|it| entry(&it.value, "text").unwrap_or(&it.value));
        let mut texts = given
            .filter(|it| it.as_call().is_none_or(|inner| !is_run(inner)))
            .filter_map(|it| Some((it, values.text(it)?)));
        if let Some((source, text)) =
            texts.next().or_else(|| Some((node, values.tagged_text(call)?)))
        {
            steps.extend(values.sql(source, &text));
        }
    });
    steps
}

fn is_run(call: &Call) -> bool {
    call.callee.last_name().is_some_and(|it| KNOWLEDGE.names.runs.is_match(snake(it)))
}
