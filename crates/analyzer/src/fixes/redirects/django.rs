//! Keeps a redirect on the site, with Django's own test.

use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::words::has_word;

use crate::fixes::Edit;
use crate::fixes::imports::Wanted;
use crate::fixes::layout::{Statement, quoted_like};

const TEST: &str = "url_has_allowed_host_and_scheme";

/// For a redirect in a view. `default` is where the program goes if the request names no target.
pub fn same_site(
    Place { file, span }: Place<'_>,
    target: &Node,
    default: Option<&Node>,
) -> Option<Vec<Edit>> {
    let (source, function) = (&file.source, &file.module.functions[file.module.function_at(span)]);
    function.params.iter().find(|it| it.name == "request")?;
    let statement =
        Statement::around(file, span).filter(|it| matches!(it.node.kind, NodeKind::Return(_)))?;
    let mut edits = Wanted::member("django.utils.http", TEST).import(file, span)?;
    let (name, code) =
        (target.as_name().map_or("target", |it| it.as_str()), source.code(target.span));
    let mut lines = String::new();
    if name != code {
        if has_word(source.code(function.span), name) || code.contains('\n') {
            return None;
        }
        lines = format!("{name} = {code}\n");
        edits.push(Edit::replace(target.span, name));
    }
    let default = default.map_or(quoted_like(file, "\"/\""), |it| source.code(it.span).to_owned());
    lines +=
        &format!("if {name} and not {TEST}({name}, {{request.get_host()}}):\n\t{name} = {default}");
    edits.push(statement.before(&lines));
    Some(edits)
}

/// The text, setting or route in `request.GET.get("next", HOME)` and in `request.GET.get("next") or HOME`.
pub fn default_of<'f>(file: &'f File, target: &'f Node) -> Option<&'f Node> {
    let function = &file.module.functions[file.module.function_at(target.span)];
    let value =
        match target.as_name().map(|it| Bindings::of(function).definitions(it).to_vec()).as_deref()
        {
            Some([Definition::Assigned(_, assign)]) => &assign.value,
            _ => target,
        };
    let default = match &value.kind {
        NodeKind::Binary(Operator::Or, _, default) => default,
        _ => value
            .as_call()
            .filter(|it| it.method().is_some_and(|it| it.1 == "get"))?
            .positional(1)?,
    };
    let code = file.source.code(default.span);
    let is_own = default.as_text().is_some_and(|it| !it.is_empty())
        || code.starts_with("settings.")
        || code.starts_with("reverse(") && !code.contains([',', '\n']);
    is_own.then_some(default)
}
