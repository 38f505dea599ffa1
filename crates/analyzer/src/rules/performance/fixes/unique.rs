//! Rewrites the `filter` that keeps the first of each value.

use syntax::ir::Span;

use crate::fixes::{Edit, Fix};
use crate::rules::performance::fault::Fault;

/// `all.filter((it, at, all) => all.indexOf(it) === at)` is `Array.from(new Set(all))`.
pub fn by_set(fault: &Fault<'_>) -> Option<Fix> {
    let (search, searched) = (fault.operation.at, fault.operation.subject);
    let callback = search.opening();
    let filter =
        callback.user().filter(|it| it.name() == Some("filter") && it.arguments().count() == 1)?;
    let (list, [item, position, rest @ ..]) = (filter.receiver()?, &callback.function().params[..])
    else {
        return None;
    };
    let found = format!("{}.indexOf({})", searched.text(), item.name);
    let test = callback.result().text().replace(' ', "").replace("===", "==");
    let is_plain = callback.children().count() == 1
        && [format!("{found}=={}", position.name), format!("{}=={found}", position.name)]
            .contains(&test)
        && (searched.is_same(list) || rest.first().is_some_and(|it| it.name == searched.text()))
        && filter
            .text_between(list.span().end, callback.span().start)
            .trim_start()
            .starts_with('.');
    let edits = vec![
        Edit::insert(filter.span().start, "Array.from(new Set("),
        Edit::replace(Span::new(list.span().end, filter.span().end), "))"),
    ];
    let is_text = list.item_key_type() == Some("string");
    is_plain.then(|| {
        Fix::to(search.file(), edits).unless(is_text, "no item is `NaN`, which a set would keep")
    })
}
