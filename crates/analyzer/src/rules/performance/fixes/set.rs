//! Replaces a test of membership in a list with one in a set.

use syntax::Language;
use syntax::ir::*;

use super::site::{NewNames, Site};
use crate::fixes::{Edit, Fix, edited};
use crate::rules::performance::code::{Code, Role};
use crate::rules::performance::costs::spellings::fill;
use crate::rules::performance::costs::{Cost, Kind};
use crate::rules::performance::fault::Fault;
use crate::rules::performance::work::Operation;

/// One mention of the list.
enum Use<'a> {
    Test(Test<'a>),
    /// A statement that adds one item at the end, and that item.
    Append(Code<'a>, Code<'a>),
    Other,
}

struct Test<'a> {
    search: Code<'a>,
    /// With any comparison of its result.
    whole: Code<'a>,
    list: Code<'a>,
    item: Code<'a>,
    is_negated: bool,
    /// A set is sure to find what the list did.
    is_hashable: bool,
}

const HASHES: &str = "each item has a hash, and equal items the same";

pub fn look_up(fault: &Fault<'_>, names: &mut NewNames) -> Option<Fix> {
    let list = fault.operation.subject;
    let test = Test::of(list)?;
    let is_list = list.spellings().is_typed || list.is_surely_list();
    let rewritten = match list.variable() {
        _ if !is_list || !test.is_hashable => None,
        None => hoist(fault, &test, names),
        Some(_) => convert(list),
    };
    if let Some(edits) = rewritten {
        return Some(Fix::to(list.file(), edits));
    }
    let fix = add_beside(fault, &test, names)?;
    Some(fix.unless(is_list, &format!("`{}` is always a list", list.text())))
}

/// Java's `containsAll`, `removeAll` and `retainAll` search a list for each item of another.
pub fn for_all(fault: &Fault<'_>) -> Option<Fix> {
    let (call, list) = (fault.operation.at, fault.operation.subject);
    let is_searched = match call.name()? {
        "containsAll" => call.receiver() == Some(list),
        "removeAll" | "retainAll" => call.arguments().next() == Some(list),
        _ => false,
    };
    let mut edits = list.import(&["java.util HashSet".to_owned()]).filter(|_| is_searched)?;
    edits.extend(Edit::wrap(list.span(), "new HashSet<>(", ")"));
    Some(Fix::to(list.file(), edits).unless(list.item_key_type().is_some(), HASHES))
}

impl<'a> Use<'a> {
    fn of(mention: Code<'a>) -> Self {
        Test::of(mention).map(Self::Test).or_else(|| Self::append(mention)).unwrap_or(Self::Other)
    }

    fn append(mention: Code<'a>) -> Option<Self> {
        let (statement, items): (_, Vec<_>) = match mention.method_call() {
            Some(call) => (
                call,
                call.arguments()
                    .filter(|_| matches!(call.name(), Some("append" | "push" | "add")))
                    .collect(),
            ),
            // Both mentions in `list = append(list, item)`.
            None => {
                let statement = mention
                    .ancestors()
                    .take(3)
                    .find(|it| matches!(it.syntax(), NodeKind::Assign(_)))?;
                let (target, value) = statement.pair().filter(|it| it.0.is_same(mention))?;
                let extends = matches!(value.syntax(), NodeKind::Collection(..))
                    && value.child(0)?.viewed()?.is_same(target);
                (statement, value.arguments().filter(|_| extends).collect())
            }
        };
        let [item] = items[..] else { return None };
        (statement.is_statement() && !matches!(item.syntax(), NodeKind::Spread(_)))
            .then_some(Self::Append(statement, item))
    }
}

impl<'a> Test<'a> {
    /// The test of which `list` is the subject: also `indexOf` compared with "not found".
    fn of(list: Code<'a>) -> Option<Self> {
        let search = list.user().or(list.parent())?;
        let operation = Operation::at(search)
            .filter(|it| matches!(it.cost, Cost::Membership | Cost::Search))
            .filter(|it| it.subject == list && it.key_test.is_none())?;
        let (item, spellings) = (*operation.keys.first()?, list.spellings());
        let is_tuple = matches!(item.syntax(), NodeKind::Collection(..));
        // Values that are compared for equality are of one type, so evidence on either side will do.
        let is_scalar = || {
            (item.is_scalar() || list.has_scalar_items() && !is_tuple)
                && !item.may_be_container()
                && !list.may_hold_containers()
        };
        // An optional call has another result when the list is missing.
        if list.text_between(list.span().end, search.span().end).starts_with('?')
            || list.source().before_on_line(list.span().start).ends_with('*')
        {
            return None;
        }
        let test =
            Self { search, whole: search, list, item, is_negated: false, is_hashable: is_scalar() };
        if item.may_be_container() && !spellings.hashes_everything && !spellings.is_typed {
            return None;
        }
        if operation.cost == Cost::Membership {
            let is_hashable = spellings.hashes_everything || spellings.is_typed || test.is_hashable;
            return Some(Self { is_hashable, ..test });
        }
        // Unlike a set, `indexOf` never finds NaN.
        let whole = search
            .parent()
            .filter(|_| search.name() == Some("indexOf") && spellings.set.test.is_some())?;
        let NodeKind::Binary(operator, ..) = whole.syntax() else { return None };
        let is_negated = match (operator, whole.child(1)?.text()) {
            (Operator::Equal, "-1") | (Operator::Less, "0") => true,
            (Operator::NotEqual | Operator::Greater, "-1") | (Operator::GreaterOrEqual, "0") => {
                false
            }
            _ => return None,
        };
        Some(Self { whole, is_negated, ..test })
    }

    fn in_set(&self, set: &str, ty: &str) -> Option<Edit> {
        let Some(template) = &self.list.spellings().set.test else {
            return Some(Edit::replace(self.list.span(), set));
        };
        let test = fill(
            template,
            &[("set", set), ("type", ty), ("item", self.search.last_argument_text()?)],
        );
        Some(Edit::replace(
            self.whole.span(),
            if self.is_negated { format!("!{test}") } else { test },
        ))
    }
}

/// Turns an expression that makes a list into one that makes a set.
fn as_set(list: Code<'_>, template: &str) -> Vec<Edit> {
    let (span, (before, after)) = (list.span(), template.split_once("$list").unwrap_or_default());
    let has_literals = !list.spellings().has_braces;
    match list.syntax() {
        _ if list.is_empty_container() => vec![Edit::replace(span, fill(template, &[]))],
        NodeKind::Collection(Shape::List, _) | NodeKind::Comprehension(Shape::List, _)
            if has_literals =>
        {
            vec![
                Edit::replace(Span::new(span.start, span.start + 1), "{"),
                Edit::replace(Span::new(span.end - 1, span.end), "}"),
            ]
        }
        NodeKind::Call(call)
            if has_literals && call.callee.as_name().is_some_and(|it| it == "list") =>
        {
            vec![Edit::replace(call.callee.span, "set")]
        }
        _ => Edit::wrap(span, before, after),
    }
}

/// Makes the variable itself a set, if nothing needs its order or its duplicates.
fn convert(list: Code<'_>) -> Option<Vec<Edit>> {
    let (variable, template) = (list.variable()?, list.spellings().set.convert.as_ref()?);
    let value = list.only_value().filter(|_| {
        variable.owner != TOP_LEVEL && list.annotation().is_none() && !list.has_too_many_mentions()
    })?;
    let definition = value.parent().filter(|it| matches!(it.syntax(), NodeKind::Assign(_)))?;
    // Another name for the same list may see it change, and a cast would no longer fit.
    if !matches!(
        value.syntax(),
        NodeKind::Collection(Shape::List, _) | NodeKind::Comprehension(..) | NodeKind::Call(_)
    ) || value.callee(true).is_some()
        || !matches!(list.text_between(value.span().end, definition.span().end), "" | ";")
    {
        return None;
    }
    let mut edits = as_set(value, template);
    for mention in list.mentions().filter(|it| Some(*it) != definition.child(0)) {
        edits.push(match Use::of(mention) {
            Use::Test(test) => test.in_set(variable.name, "").filter(|_| test.is_hashable)?,
            Use::Append(call, _) => {
                Edit::replace(call.node().as_call()?.callee.span, format!("{}.add", variable.name))
            }
            Use::Other => return None,
        });
    }
    Some(edits)
}

/// Keeps the list, and a set beside it for the time of the loop.
fn add_beside<'a>(fault: &Fault<'a>, test: &Test<'a>, names: &mut NewNames) -> Option<Fix> {
    let (list, spellings) = (test.list, test.list.spellings());
    let site = Site::of(fault).filter(|it| it.is_eager(fault))?;
    let is_owned = site.owns(list);
    let is_outside = list
        .variable()
        .map_or(list.is_own_field(), |it| !site.statement.contains(list.at(it.declaration)));
    if !is_owned && (spellings.borrows || !is_outside || list.has_too_many_mentions()) {
        return None;
    }
    let known = match spellings.is_typed {
        true => list.item_key_type().or_else(|| {
            test.item
                .key_type()
                .filter(|_| spellings.borrows && !test.search.text().contains("Some("))
        }),
        false => Some(""),
    };
    let ty = known.or((list.file().language == Language::Java).then_some("Object"))?;
    let set = site.new_name(&[list.name()?, "set"], names)?;
    let (mut edits, mut grows, mut is_hashable) =
        (list.import(&spellings.set.imports)?, false, true);
    for mention in list.mentions().filter(|it| site.statement.contains(*it)) {
        match Use::of(mention) {
            Use::Test(test) => {
                is_hashable &= test.is_hashable;
                edits.push(test.in_set(&set, ty)?);
            }
            Use::Append(statement, item) => {
                edits.push(add_item(statement, item, &set)?);
                grows = true;
            }
            Use::Other if mention.is_measured() && !mention.is_reset() => {}
            // The loop, or a closure that it calls, may change the list.
            Use::Other => return None,
        }
    }
    let earlier = list.mentions().take_while(|it| !site.statement.contains(*it)).count();
    let starts_empty = earlier == 1
        && list.variable().is_some_and(|it| it.role == Role::Local)
        && list
            .values()
            .iter()
            .all(|it| it.is_empty_container() && it.function_id() == site.statement.function_id())
        && site.statement.repetitions().iter().all(|it| !it.keeps(list));
    let declare = (spellings.set.declare_empty.as_ref().filter(|_| starts_empty))
        .or(spellings.set.declare_growing.as_ref().filter(|_| grows))
        .unwrap_or(&spellings.set.declare);
    edits.push(site.before(&fill(declare, &[("set", &set), ("list", list.text()), ("type", ty)])));
    let stays = format!(
        "`{}` is there before the loop, and nothing else changes it meanwhile",
        list.text()
    );
    let hashes =
        if list.file().language == Language::JavaScript { "no item is `NaN`" } else { HASHES };
    Some(
        Fix::to(list.file(), edits)
            .unless(is_owned, &stays)
            .unless(known.is_some() && is_hashable, hashes),
    )
}

/// The line that adds to the set what `statement` adds to the list.
fn add_item<'a>(statement: Code<'a>, item: Code<'a>, set: &str) -> Option<Edit> {
    let site = Site::around(statement)
        .filter(|it| it.statement.span().start == statement.span().start && item.is_repeatable())?;
    let spellings = item.spellings();
    let add = |item: &str| fill(&spellings.set.add, &[("set", set), ("item", item)]);
    if !spellings.borrows {
        return site.after(&add(item.text()));
    }
    // The list takes the item away, so the set comes first.
    let written = statement.last_argument_text()?;
    let is_moved = written == item.text() && item.node().as_call().is_none();
    Some(site.before(&add(&if is_moved {
        format!("{written}.clone()")
    } else {
        written.to_owned()
    })))
}

/// Builds once, before the loop, a list that is written out in the search itself.
fn hoist<'a>(fault: &Fault<'a>, test: &Test<'a>, names: &mut NewNames) -> Option<Vec<Edit>> {
    let (list, spellings) = (test.list, test.list.spellings());
    let (items, template) = (list.viewed()?, spellings.set.convert.as_ref()?);
    let key = match list.syntax() {
        NodeKind::Comprehension(..) => list.child(0)?.children().last()?,
        _ => list
            .arguments()
            .next()
            .filter(|it| list.name() == Some("map") && it.children().count() == 1)?
            .result(),
    };
    let site = Site::of(fault)
        .filter(|it| it.owns(items) && key.is_repeatable() && list.kind() == Some(Kind::List))?;
    if items.mentions().filter(|it| site.statement.contains(*it)).count() > 1
        || site.may_change(key)
    {
        return None;
    }
    let owner = items.name()?;
    let set = site.new_name(
        &[owner.strip_suffix('s').unwrap_or(owner), &format!("{}s", key.name()?)],
        names,
    )?;
    let value = edited(list.source(), list.span(), &as_set(list, template));
    let declaration =
        fill(&spellings.set.declare.replace(template, "$list"), &[("set", &set), ("list", &value)]);
    Some(vec![site.before(&declaration), test.in_set(&set, "")?])
}
