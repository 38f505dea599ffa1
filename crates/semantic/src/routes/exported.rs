//! Routes that a file makes by its name and its exports, as in Next.js and SvelteKit.

use syntax::file::{File, Place};
use syntax::ir::{DEFAULT_EXPORT, NodeKind, Span};
use syntax::text::paths::{parent, stem};
use syntax::text::pattern::patterns;

use super::addresses::by_file_name;
use super::context::Context;
use super::endpoint::Endpoint;
use super::layer::{Layer, Role, unwrap};
use super::prefixes::joined;
use crate::names::Symbol;

patterns! {
    SERVER_ACTIONS = r#"^\s*["']use server["']"#;
}

pub fn is_by_file(file: &File) -> bool {
    matches!(stem(&file.path), "route" | "+server" | "+page.server")
        || file.path.contains("pages/api/")
        || SERVER_ACTIONS.is_match(file.source.bare_text())
}

pub fn endpoints(cx: Context<'_>) -> Vec<Endpoint<'_>> {
    let file = cx.file;
    let export = |name: &str| cx.project.member(Symbol::Module(file), name);
    let line = |span: Span| Place { file, span }.first_line();
    let mut found = Vec::new();
    for address in by_file_name(file) {
        let endpoint = Endpoint::new(
            address.method.unwrap_or_default(),
            address.path.unwrap_or_default(),
            address.place,
        );
        found.push((export(&endpoint.method), endpoint));
    }
    let has_server_actions = SERVER_ACTIONS.is_match(file.source.bare_text());
    for own in &file.module.exports {
        let (name, place) = (own.name.as_str(), line(own.span));
        if let Some((_, rest)) =
            file.path.split_once("pages/api/").filter(|_| name == DEFAULT_EXPORT)
        {
            let path = joined(["api", parent(rest), stem(rest).trim_end_matches("index")]);
            found.push((export(name), Endpoint::new("any", path, place)));
        } else if has_server_actions {
            found.push((
                export(name),
                Endpoint::new("post", format!("{}#{name}", file.path), place),
            ));
        } else if name == "actions"
            && stem(&file.path) == "+page.server"
            && let Symbol::Value(_, record) = export(name)
            && let NodeKind::Record(actions) = &record.kind
        {
            let folders = parent(&file.path).split('/').skip_while(|it| *it != "routes").skip(1);
            let page = joined(folders.filter(|it| !it.starts_with('(')));
            for (key, action) in actions {
                let path = format!("{page}?/{}", key.as_text().cloned().unwrap_or_default());
                found.push((
                    cx.project.resolve(file, action),
                    Endpoint::new("post", path, line(key.span)),
                ));
            }
        }
    }
    found.into_iter().filter_map(|(symbol, endpoint)| answered_by(cx, symbol, endpoint)).collect()
}

fn answered_by<'p>(
    cx: Context<'p>,
    symbol: Symbol<'p>,
    mut endpoint: Endpoint<'p>,
) -> Option<Endpoint<'p>> {
    let symbol = match symbol {
        Symbol::Value(file, value) => {
            let (layers, handler) = unwrap(Context { file, ..cx }, value);
            endpoint.layers = layers;
            // As in `authActionClient.schema(…).action(…)`.
            let builder = value.root_name().and_then(|it| it.strip_suffix("ActionClient"));
            endpoint.layers.extend(builder.map(|it| {
                let role = Role::of(&format!("{it}Procedure"));
                Layer::with_role(
                    Context { file, ..cx },
                    value.span,
                    &format!("{it}ActionClient"),
                    role,
                )
            }));
            cx.project.resolve(file, handler)
        }
        // The export of a type.
        Symbol::Unknown | Symbol::Class(_) if endpoint.path.contains('#') => return None,
        other => other,
    };
    match symbol {
        Symbol::Function(file, id) => endpoint.code.push((file, id)),
        _ => endpoint.is_unclear = true,
    }
    Some(endpoint)
}
