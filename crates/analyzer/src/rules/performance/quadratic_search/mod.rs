mod fix;
mod hashing;
mod lists;
mod searches;
mod sizes;

use cycle::{Kind, Severity};
use rayon::prelude::*;

use self::lists::Lists;
use self::searches::{Repetition, Search};
use self::sizes::Size;
use crate::candidate::Candidate;
use crate::file::Place;
use crate::fixes::Fix;
use crate::ir::NodeKind;
use crate::rules::{Check, Rule};
use crate::scope::Side;

pub static RULE: Rule = Rule {
    name: "quadratic-search",
    kind: Kind::Performance,
    severity: Severity::Critical,
    cwe: Some(407),
    summary: "A list is searched once for each item of a loop",
    fixable: true,
    explanation: EXPLANATION,
    check: Check::EachSide(check),
};

const EXPLANATION: &str = r#"A search reads a list item by item, so a search in a loop costs the product of the two sizes: unnoticed
with a hundred items, minutes with a hundred thousand. A set or a map answers in constant time. It is
critical when both sizes can grow with the input, a warning when only one is known to, and not reported
when either is fixed.

## Faulty

```python
def unpaid(orders, payments):
    paid_ids = [payment.order_id for payment in payments]
    return [order for order in orders if order.id not in paid_ids]
```

## Good

```python
def unpaid(orders, payments):
    paid_ids = {payment.order_id for payment in payments}
    return [order for order in orders if order.id not in paid_ids]
```

## When to waive it

When one of the collections has a small bound that the code does not show, or its items can be compared
but not hashed.
"#;

fn check<'p>(side: &Side<'p>) -> Vec<Candidate<'p>> {
    let in_file = side.files.par_iter().flat_map_iter(|&file| {
        let lists = Lists::new(file);
        searches::in_loops(file)
            .iter()
            .filter_map(|search| judge(&lists, search))
            .collect::<Vec<_>>()
    });
    in_file.collect()
}

fn judge<'p>(lists: &Lists<'p>, search: &Search<'p>) -> Option<Candidate<'p>> {
    let file = lists.file;
    if !search.implies_list(lists.names) && !lists.is_list(search.list) {
        return None;
    }
    let repeating = search.repeating_loops(&file.module);
    let size_of = |it: &Repetition<'p>| match &it.node.kind {
        NodeKind::Loop(repeat) => lists.passes(repeat),
        _ => it.over.map_or(Size::Unknown, |over| lists.size(over)),
    };
    let repetition = repeating.iter().max_by_key(|it| size_of(it))?;
    let severity = match (size_of(repetition), lists.size(search.list)) {
        (Size::Grows, Size::Grows) => Severity::Critical,
        (Size::Grows, Size::Unknown) | (Size::Unknown, Size::Grows) => Severity::Warning,
        _ => return None,
    };

    let list = file.source.excerpt(search.list.span);
    let over = repetition.over.map(|over| file.source.excerpt(over.span));
    let message = match &over {
        Some(over) => format!(
            "`{list}` is searched for each item of `{over}`: the work is the product of their sizes"
        ),
        None => format!(
            "`{list}` is searched on each pass of a loop: the work is its size times the passes"
        ),
    };
    let index =
        if search.is_membership { "a set of" } else { "a map, by the key that is compared, of" };
    let help = format!(
        "Build {index} `{list}` before the loop and look items up there: the work is then the sum of the sizes."
    );
    let place = Place { file, span: search.node.span };
    let head = Place { file, span: repetition.over.unwrap_or(repetition.node).span };
    let trace = vec![
        (head, "the loop runs once for each item".to_owned()),
        (place, format!("each pass reads through `{list}`")),
    ];
    let fix = fix::search_a_set(lists, search, repeating[0]).map(|edits| Fix::to(file, edits));
    let mut fault = Candidate { severity, trace, fix, ..Candidate::new(place, message, help) };
    fault.identity.cause = file.source.normalised(search.list.span);
    Some(fault)
}
