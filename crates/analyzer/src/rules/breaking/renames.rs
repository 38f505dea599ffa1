//! Tells when a removed name has only been renamed.

use semantic::project::mentions::offsets;
use syntax::declarations::Exposure;
use syntax::file::Declaration;
use syntax::ir::Span;

use super::api::{Api, Offer};

/// The one new name in the scope whose code is that of `gone`.
pub fn successor<'p>(
    [old, new]: [&Api<'_, 'p>; 2],
    gone: Declaration<'p>,
    before: &[Declaration<'p>],
    after: &[Declaration<'p>],
) -> Option<Offer<'p>> {
    let (old_names, code) = (old.names(before), nameless(gone));
    let added = new.names(after).into_iter().filter(|it| !old_names.contains(it));
    let mut alike = added.flat_map(|it| new.find(after, it)).filter(|offer| {
        let is_alike = |it: &Declaration<'_>| it.kind == gone.kind && nameless(*it) == code;
        offer.exposure > Exposure::Private
            && new.follow(offer.declaration).found.iter().any(is_alike)
    });
    alike.next().filter(|_| alike.next().is_none() && !code.is_empty())
}

/// The code from the name on, without layout and without that name.
fn nameless(item: Declaration<'_>) -> String {
    let source = &item.file.source;
    let code = source.code(Span::new(item.name_span.end, item.span.end));
    let name = source.code(item.name_span);
    let (mut parts, mut start) = (String::new(), 0);
    for at in offsets(code.as_bytes(), name) {
        parts += &code[start..at];
        start = at + name.len();
    }
    parts += &code[start..];
    parts.retain(|it| !it.is_whitespace() && !",;".contains(it));
    parts
}
