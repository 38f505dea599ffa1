//! Related writes of which only the first may happen.

use cycle::{Kind, Severity};
use semantic::project::Project;
use semantic::records::Access;
use syntax::file::File;
use syntax::ir::{Name, Node, NodeKind};
use syntax::text::pattern::patterns;

use crate::faults::candidate::Candidate;
use crate::rules::data_loss::is_application;
use crate::rules::in_each_file;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-transaction",
    kind: Kind::Correctness,
    severity: Severity::Warning,
    cwe: Some(662),
    summary: "Related writes to two tables have no transaction",
    fixable: false,
    explanation: EXPLANATION,
    check: Check::EachSide(|side| in_each_file(side, find)),
};

const EXPLANATION: &str = r#"If the second write fails, the first stays: an order with no items, or money that left one account and reached no
other. The rule reports two writes to different models that follow each other in one function and share a value, if
the function speaks of no transaction. Logs and notifications are left alone.

## Faulty

```js orders.js
export async function place(cart) {
  const order = await prisma.order.create({ data: { total: cart.total } });
  await prisma.payment.create({ data: { orderId: order.id } });
}
```

## Good

```js orders.js
export async function place(cart) {
  await prisma.$transaction(async (tx) => {
    const order = await tx.order.create({ data: { total: cart.total } });
    await tx.payment.create({ data: { orderId: order.id } });
  });
}
```

## When to waive it

When the first write is right without the second, or every caller opens a transaction.
"#;

const HELP: &str = "Make both writes in one transaction.";

patterns! {
    TRANSACTION = r"(?i)transact|atomic|\b(tx|trx|txn)\b|\bbegin\b|\bcommit\b|\b(Mono|Flux)\b|\.batch\(|\bsession\b\s*[,})]";
    ASIDE = r"(^|_)(log|audit|event|history|notification|activity|metric|stat|usage|cache|session|token)(_|$)";
}

fn find<'p>(project: &'p Project<'p>, file: &'p File) -> Vec<Candidate<'p>> {
    let module = &file.module;
    let fault = |id: usize| {
        let mut writes = project.accesses(file, id);
        writes.retain(|it| {
            it.action.writes()
                && it.library.is_none_or(|it| !it.waits_for_commit)
                && !it.model.is_empty()
                && !ASIDE.is_match(it.subject())
        });
        let pairs = writes.iter().enumerate().flat_map(|(at, second)| {
            writes[at.saturating_sub(4)..at].iter().map(move |first| (first, second))
        });
        let (first, second) = pairs.into_iter().find(|(first, second)| {
            first.subject() != second.subject()
                && follows(first, second)
                && is_related(first, second)
        })?;
        let outermost = &module.functions[module.outermost(id)?];
        let class = outermost.class.iter().flat_map(|it| &module.classes[*it].decorators);
        let mut around =
            class.chain(&outermost.decorators).map(|it| it.span).chain([outermost.span]);
        if around.any(|it| TRANSACTION.is_match(file.source.bare(it)))
            || !is_application(file)
            || !project.mentioning(&file.path, "ATOMIC_REQUESTS").is_empty()
        {
            return None;
        }
        let message = format!(
            "If this write to `{}` fails, the one to `{}` stays",
            second.model, first.model
        );
        let trace = vec![
            (first.place, "this is committed at once".to_owned()),
            (second.place, "this is committed apart from it".to_owned()),
        ];
        Some(Candidate { trace, ..Candidate::warning(second.place, message, HELP) })
    };
    (0..module.functions.len()).filter_map(fault).collect()
}

/// Whether a way leads from the first to the second.
fn follows(first: &Access<'_>, second: &Access<'_>) -> bool {
    let around = first.place.file.module.ancestors(first.place.span);
    let is_apart = |pair: &[&Node]| {
        let (choice, branch) = (pair[0], pair[1]);
        let mut leaves = false;
        branch.walk(&mut |it| {
            leaves |= matches!(it.kind, NodeKind::Return(_)) && it.span.end >= first.place.span.end
        });
        matches!(choice.kind, NodeKind::If { .. } | NodeKind::Switch { .. } | NodeKind::Try { .. })
            && !branch.span.contains(second.place.span)
            && (leaves || choice.span.contains(second.place.span))
    };
    !around.windows(2).any(is_apart)
}

/// The second uses the first one's result, or a variable by which the first chose its rows.
fn is_related(first: &Access<'_>, second: &Access<'_>) -> bool {
    let module = &first.place.file.module;
    let is_shared = |name: &Name| {
        first.variable == Some(name)
            || first.filter.iter().any(|it| module.mentions(it, &|own| own == name))
    };
    let is_error = |name: &Name| matches!(name.as_str(), "err" | "ctx" | "_" | "self" | "this");
    module.mentions(second.node, &|it| !is_error(it) && is_shared(it))
}
