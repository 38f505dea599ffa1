//! Makes a deque of a list that never leaves its function and is used only at its ends.

use syntax::ir::*;

use crate::fixes::Edit;
use crate::rules::performance::code::Code;
use crate::rules::performance::costs::spellings::{Deque, fill};
use crate::rules::performance::costs::{Cost, Family, Kind};
use crate::rules::performance::fault::Fault;
use crate::rules::performance::work::Operation;

pub fn convert(fault: &Fault<'_>) -> Option<Vec<Edit>> {
    let list = fault.operation.subject;
    let deque = list
        .spellings()
        .deque
        .as_ref()
        .filter(|_| fault.is_at_front() && list.kind() == Some(Kind::List))?;
    let value = list
        .only_value()
        .filter(|it| it.function_id() != TOP_LEVEL && !list.has_too_many_mentions())?;
    let definition = value.parent().filter(|it| matches!(it.syntax(), NodeKind::Assign(_)))?;
    let mut edits = list.import(&deque.imports)?;
    edits.extend(declaration(definition, value, deque)?);
    for mention in list.mentions().filter(|it| Some(*it) != definition.child(0)) {
        edits.extend(usage(mention, deque)?);
    }
    Some(edits)
}

/// Renames the first word of the stretch that the deque has another for.
fn renamed(code: Code<'_>, span: Span, deque: &Deque) -> Option<Edit> {
    let mut start = span.start;
    code.source()
        .code(span)
        .split(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '_')
        .find_map(|word| {
            let own = Span::new(start, start + word.len() as u32);
            start = own.end + 1;
            deque.rename.get(word).map(|name| Edit::replace(own, name))
        })
}

fn declaration<'a>(definition: Code<'a>, value: Code<'a>, deque: &Deque) -> Option<Vec<Edit>> {
    let (calls, target) = (&value.costs().calls, definition.child(0)?);
    let written = [
        Span::new(definition.span().start, target.span().start),
        Span::new(target.span().end, value.span().start),
    ];
    let annotation = written.into_iter().find_map(|it| renamed(value, it, deque));
    let is_collected = value.applies(&calls.collectors).is_some();
    let made = match value.syntax() {
        _ if is_collected && annotation.is_some() && !value.text().contains("::<") => Vec::new(),
        NodeKind::Call(call)
            if value.constructed_kind().is_some() && value.name() != Some("from") =>
        {
            // A number is a capacity, which not every deque takes.
            let takes_items = value.arguments().all(|it| {
                it.kind().is_some_and(|own| own != Kind::Single) || !it.spellings().is_typed
            });
            vec![
                renamed(value, call.callee.span, deque)
                    .filter(|_| takes_items || value.spellings().borrows)?,
            ]
        }
        // Anything else may be a list that others hold too.
        NodeKind::Call(_) if value.callee(true).is_some() && !value.spellings().borrows => {
            return None;
        }
        NodeKind::Collection(Shape::List, _) | NodeKind::Comprehension(..) | NodeKind::Call(_) => {
            let (template, is_array) = (
                deque.convert.as_ref()?,
                value.spellings().borrows && value.text().starts_with('['),
            );
            let (before, after) = template.split_once("$list").filter(|_| !is_array)?;
            match value.text() {
                "[]" => vec![Edit::replace(value.span(), fill(template, &[]))],
                _ => Edit::wrap(value.span(), before, after),
            }
        }
        _ => return None,
    };
    Some(made.into_iter().chain(annotation).collect())
}

/// What one mention needs, if it means the same for a deque.
fn usage(mention: Code<'_>, deque: &Deque) -> Option<Option<Edit>> {
    let list = ("list", mention.text());
    if let Some(call) = mention.user() {
        let shift = Operation::at(call)
            .filter(|it| it.cost.family() == Family::Shift && it.subject == mention);
        let Some(shift) = shift else {
            mention.given_to(&deque.shared)?;
            let method =
                Span::new(mention.span().end, call.child(0)?.span().end.max(mention.span().end));
            return Some(renamed(mention, method, deque));
        };
        let template = if shift.cost == Cost::Insertion { &deque.insert } else { &deque.take };
        let item = ("item", call.last_argument_text().unwrap_or_default());
        let is_at_front = shift.keys.iter().all(|it| it.integer() == Some(0));
        return is_at_front.then(|| {
            template.as_ref().map(|it| Edit::replace(call.span(), fill(it, &[list, item])))
        });
    }
    let parent = mention.parent()?;
    let is_same = match parent.syntax() {
        NodeKind::Return(_) => {
            return Some(Some(Edit::replace(mention.span(), fill(&deque.restore, &[list]))));
        }
        NodeKind::Not(_) => true,
        // A deque cannot change while it is gone through.
        NodeKind::Loop(repeat) if repeat.each.is_some() => {
            mention.mentions().filter(|it| parent.contains(*it)).count() == 1
        }
        NodeKind::Loop(_) | NodeKind::If { .. } => parent.child(0) == Some(mention),
        NodeKind::Binary(Operator::And, ..) => parent.parent().is_some_and(|it| {
            matches!(it.syntax(), NodeKind::Loop(_) | NodeKind::If { .. })
                && it.child(0) == Some(parent)
        }),
        NodeKind::Index(..) => matches!(parent.child(1)?.text(), "0" | "-1"),
        _ => false,
    };
    is_same.then_some(None)
}
