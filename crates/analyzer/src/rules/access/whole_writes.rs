//! A role that is written with the rest of a body, because the body's schema has a field for it.

use semantic::names::Symbol;
use semantic::project::Project;
use semantic::routes::Endpoint;
use syntax::file::{File, Place};
use syntax::ir::{Class, Node, NodeKind, entry};
use syntax::text::pattern::patterns;
use syntax::text::words::{has_word, snake, words};

use super::generic_views::GenericView;
use super::handling::Stage;

patterns! {
    RIGHT = r"^(roles?|role_id|admin|is_(admin|staff|superuser)|permissions|email_verified)$";
    OF_USER = r"(^|_)(user|account|profile|me|register|registration|sign_?up)(_|$)";
    COPIES = r"^(assign|merge|copy_properties|sqlmodel_update|model_validate)$";
    DUMPS = r"^(model_dump|dict)$";
    NOT_BOUND = r"JsonIgnore|READ_ONLY|read_only|@Exclude|@InitBinder";
}

pub fn is_right(field: &str) -> bool {
    RIGHT.is_match(snake(field))
}

pub fn is_of_user(class: &str) -> bool {
    OF_USER.is_match(snake(class))
}

/// The field, the model and the place at which the request's schema is named.
pub fn right_in<'p>(
    project: &'p Project<'p>,
    endpoint: &Endpoint<'p>,
    stages: &[Stage<'p>],
) -> Option<(String, &'p str, Place<'p>)> {
    if let Some((model, fields)) =
        GenericView::of(endpoint).and_then(|it| it.written_fields(project))
    {
        let code = fields.file.source.bare(fields.span);
        let listed = code.split(['"', '\'']).find(|it| is_right(it));
        let field = listed
            .or(code.contains("__all__").then_some("is_superuser").filter(|_| model == "User"))?;
        let is_bound = !fields.file.source.bare_text().contains("read_only");
        return (is_bound && is_of_user(model)).then(|| (field.to_owned(), model, fields));
    }
    let handler = stages.first()?;
    handler.file.module.functions[handler.id].params.iter().find_map(|param| {
        let place = Place { file: handler.file, span: param.span };
        let Symbol::Class((file, id)) =
            project.resolve_path(handler.file, &param.ty.as_ref()?.name)
        else {
            return None;
        };
        let class = &file.module.classes[id];
        let field = fields_of(project, file, class, 3).into_iter().find(|it| is_right(it))?;
        let own = words(field).pop()?;
        let is_handled = stages.iter().any(|it| has_word(&words(it.code()).join(" "), &own));
        let is_open =
            handler.takes(&param.name) && param.default.is_none() && is_of_user(&class.name);
        (is_open
            && !is_handled
            && !NOT_BOUND.is_match(file.source.bare_text())
            && stages.iter().any(|it| writes_whole(project, it)))
        .then(|| (field.to_owned(), class.name.as_str(), place))
    })
}

fn fields_of<'p>(
    project: &'p Project<'p>,
    file: &'p File,
    class: &'p Class,
    depth: usize,
) -> Vec<&'p str> {
    let inherited =
        class.bases.iter().filter(|_| depth > 0).flat_map(|it| match project.resolve(file, it) {
            Symbol::Class((file, id)) => {
                fields_of(project, file, &file.module.classes[id], depth - 1)
            }
            _ => Vec::new(),
        });
    class.fields.iter().map(|it| it.name.as_str()).chain(inherited).collect()
}

fn writes_whole<'p>(project: &'p Project<'p>, stage: &Stage<'p>) -> bool {
    let is_input = |it: &Node| it.as_name().is_some() && stage.has_input(it);
    let is_whole = |node: &Node| {
        let NodeKind::Record(entries) = &node.kind else { return is_input(node) };
        entry(node, "data").is_some_and(is_input)
            || entries.iter().any(|it| matches!(&it.1.kind, NodeKind::Spread(it) if is_input(it)))
    };
    let mut writes = project.accesses_within(stage.file, stage.id);
    writes.retain(|it| it.action.writes());
    let mut found = false;
    stage.file.module.walk_function(stage.id, &mut |node| {
        let Some(call) = node.as_call() else { return };
        let name = call.callee.last_name().map(|it| snake(it)).unwrap_or_default();
        let mut given = call.arguments.iter().map(|it| &it.value);
        found |= if DUMPS.is_match(&name) {
            call.keyword("include").is_none() && call.method().is_some_and(|it| is_input(it.0))
        } else if COPIES.is_match(&name) {
            given.any(is_whole)
        } else {
            writes.iter().any(|it| it.place.span.contains(node.span))
                && given.next_back().is_some_and(is_whole)
        };
    });
    found
}
