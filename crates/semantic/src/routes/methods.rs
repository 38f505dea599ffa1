//! The methods that one declaration answers.

use syntax::ir::{Chain, Node, Span};
use syntax::text::pattern::patterns;
use syntax::text::words::words;

use super::addresses::{Address, METHODS};
use super::route::Route;

patterns! {
    LISTED = r#"(?i)methods?\s*[=:(]\s*([\[({][^\])}]*|[\w."']+)|(api_view\([^)]*)"#;
}

/// Each with its handler, if the declaration names one.
pub fn of<'p>(route: &Route<'p>, address: &Address<'p>) -> Vec<(&'static str, Option<&'p Node>)> {
    if let Some(method) = address.method {
        return vec![(method, route.answer)];
    }
    let built = route.declaration.and_then(|it| by_calls(&it.as_call()?.arguments.last()?.value));
    built.unwrap_or_else(|| {
        let source = &route.place.file.source;
        // Gorilla lists them in a later call.
        let code = route
            .declaration
            .map_or("", |it| source.bare(Span::new(it.span.start, source.line_end(it.span.end))));
        let listed = words(&LISTED.captured(code).concat());
        let mut methods: Vec<_> =
            METHODS.into_iter().filter(|it| listed.iter().any(|word| word == it)).collect();
        let is_flask = route.verb.ends_with("_route") && route.answer.is_none();
        methods.extend(methods.is_empty().then_some(if is_flask { "get" } else { "any" }));
        methods.into_iter().map(|it| (it, route.answer)).collect()
    })
}

/// As in `get(list).post(create)` and `web::get().to(list)`.
fn by_calls(node: &Node) -> Option<Vec<(&'static str, Option<&Node>)>> {
    let mut found: Vec<(_, Option<&Node>)> = Vec::new();
    for (link, call) in Chain::of(node).calls() {
        match METHODS.into_iter().find(|it| link.name.rsplit(['.', ':']).next() == Some(it)) {
            Some(method) => found.push((method, call.positional(0))),
            None if link.name == "to" => found.last_mut()?.1 = call.positional(0),
            None => {}
        }
    }
    (!found.is_empty()).then_some(found)
}
