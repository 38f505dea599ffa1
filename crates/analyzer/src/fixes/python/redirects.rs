//! Keeps a redirect on the site, with Django's own test.

use syntax::ir::NodeKind;
use syntax::text::words::has_word;
use taint::{Flow, StepKind};

use crate::fixes::imports::Wanted;
use crate::fixes::{Edit, usual_quote};

const TEST: &str = "url_has_allowed_host_and_scheme";

/// For `return redirect(TARGET)` in a view, where the request gives the whole target.
pub fn same_site(flows: &[&Flow<'_>]) -> Option<Vec<Edit>> {
    let (sink, source) = (flows[0].sink, &flows[0].sink.file.source);
    let module = &sink.file.module;
    let function = &module.functions[module.function_at(sink.span)];
    let statement = module.ancestors(sink.span).into_iter().rfind(|it| it.span != sink.span)?;
    let is_whole = |it: &&Flow<'_>| {
        it.site == sink && !it.steps.iter().any(|it| matches!(it.kind, StepKind::Embedded(_)))
    };
    let is_fixable = flows[0].callee.starts_with("django.")
        && flows.iter().all(is_whole)
        && function.params.iter().any(|it| it.name == "request")
        && matches!(statement.kind, NodeKind::Return(_))
        && source.starts_line(statement.span.start);
    let [target] = &sink.call().filter(|_| is_fixable)?.arguments[..] else { return None };
    let (code, indent) = (source.code(target.value.span), source.indentation(statement.span.start));
    let mut edits = Wanted::member("django.utils.http", TEST).import(sink.file, sink.span)?;
    let (name, mut lines) = (target.value.as_name().map_or("target", |it| it.as_str()), Vec::new());
    if name != code {
        if has_word(source.code(function.span), name) || code.contains('\n') {
            return None;
        }
        lines.push(format!("{name} = {code}"));
        edits.push(Edit::replace(target.value.span, name));
    }
    let quote = usual_quote(source);
    let step = if indent.contains('\t') { "\t" } else { "    " };
    lines.push(format!("if {name} and not {TEST}({name}, {{request.get_host()}}):"));
    lines.push(format!("{step}{name} = {quote}/{quote}"));
    edits.push(Edit::insert(
        statement.span.start,
        lines.iter().map(|it| format!("{it}\n{indent}")).collect::<String>(),
    ));
    Some(edits)
}
