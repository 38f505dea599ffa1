//! Narrows a scan for one key to the items that have it. The scan keeps its test, so order,
//! duplicates and early exits are as they were.

use syntax::ir::*;

use super::site::{NewNames, Site};
use super::staleness::may_go_stale;
use crate::fixes::Edit;
use crate::rules::performance::code::{Code, Form};
use crate::rules::performance::costs::Kind;
use crate::rules::performance::costs::spellings::fill;
use crate::rules::performance::fault::Fault;
use crate::rules::performance::work::KeyTest;

pub fn narrow<'a>(fault: &Fault<'a>, test: KeyTest<'a>, names: &mut NewNames) -> Option<Vec<Edit>> {
    let (list, item, spellings) = (fault.operation.subject, test.own.root(), test.own.spellings());
    let site = Site::of(fault).filter(|it| it.owns(list) && it.is_eager(fault))?;
    if site.may_change(test.own) || site.may_change(test.wanted) || may_go_stale(site, test) {
        return None;
    }
    let is_alone = list.mentions().filter(|it| site.statement.contains(*it)).count() == 1;
    let is_list =
        list.kind().map_or(!spellings.is_typed && list.is_named_as_list(), |it| it == Kind::List);
    if !(is_alone && is_list && item != test.own && is_plain_scan(test) && compares_as_a_map(test))
    {
        return None;
    }
    let (key_type, element) = if spellings.is_typed { types(list, test)? } else { ("", "") };
    let property = test.own.name()?;
    let property = property
        .strip_prefix("get")
        .filter(|it| it.starts_with(char::is_uppercase))
        .unwrap_or(property);
    let map = site.new_name(&[list.name()?, "by", property], names)?;
    let is_typescript = cycle::files::extension(&list.file().path).contains('t');
    let declare = match &spellings.map.declare_typed {
        Some(typed) if is_typescript => list.kind().map(|_| typed)?,
        _ => &spellings.map.declare,
    };
    let values = [
        ("map", map.as_str()),
        ("list", list.text()),
        ("item", item.text()),
        ("key", test.own.text()),
        ("wanted", test.wanted.text()),
        ("type", key_type),
        ("element", element),
    ];
    let mut edits = list.import(&spellings.map.imports)?;
    let (span, mut bucket) = (scanned(list, test)?, fill(&spellings.map.bucket, &values));
    // A line that starts with a bracket would continue the one above.
    if bucket.starts_with('(')
        && list.source().starts_line(span.start)
        && test.scan.whole().is_statement()
    {
        bucket.insert(0, ';');
    }
    edits.extend([site.before(&fill(declare, &values)), Edit::replace(span, bucket)]);
    Some(edits)
}

/// The code that the items with the key take the place of.
fn scanned<'a>(list: Code<'a>, test: KeyTest<'a>) -> Option<Span> {
    let over = test.scan.over?;
    let view = over
        .receiver()
        .filter(|it| *it == list && over.node().as_call().is_some())
        .and(over.name());
    let before = list.source().before_on_line(over.span().start);
    match (view, list.spellings().borrows) {
        _ if list.text_between(list.span().end, list.span().end + 1) == "?" => None,
        (Some("iter"), true) => Some(over.span()),
        (Some("stream"), false) => Some(list.span()),
        (None, true) if over == list && before.ends_with(" in &") => {
            Some(Span::new(over.span().start - 1, over.span().end))
        }
        // A list that is lent for writing gives items that can be changed.
        (None, true) if over == list && before.ends_with(" in ") => list
            .param()
            .filter(|it| !list.source().code(it.1.span).contains("mut "))
            .map(|_| over.span()),
        (None, false) if over == list => Some(over.span()),
        _ => None,
    }
}

/// Whether the test is the first thing that happens to each item, and nothing needs its position.
fn is_plain_scan(test: KeyTest<'_>) -> bool {
    let (scan, item) = (test.scan, test.own.root());
    let takes_only_items = match scan.form {
        Form::Callback => {
            scan.code.function().params.len() == 1
                && scan.whole().applies(&item.spellings().map.narrowable).is_some()
        }
        _ => scan.code.child(0).is_some_and(|it| {
            it.node().as_name() == item.node().as_name()
                && !it.source().before_on_line(it.span().start).ends_with('&')
        }),
    };
    let is_work = |it: Code<'_>| match it.syntax() {
        NodeKind::Assign(assign) => {
            assign.target.as_name() != assign.value.as_name() || assign.target.as_name().is_none()
        }
        _ => {
            matches!(it.syntax(), NodeKind::Call(_) | NodeKind::Binary(..))
                && !it.contains(test.whole)
        }
    };
    let body = if scan.form == Form::Loop { scan.code.children().last() } else { Some(scan.code) };
    let mut earlier =
        body.into_iter().flat_map(Code::descendants).take_while(|it| *it != test.whole);
    let guard = test
        .whole
        .ancestors()
        .find(|it| matches!(it.syntax(), NodeKind::If { .. }) && scan.code.contains(*it));
    let counts = guard.is_some_and(|own| {
        let is_assignment =
            |it: &Code<'_>| matches!(it.syntax(), NodeKind::Assign(it) if !it.is_block_scoped);
        let skips =
            own.child(1).is_some_and(|it| matches!(it.result().syntax(), NodeKind::Continue));
        !skips && scan.code.descendants().filter(is_assignment).any(|it| !own.contains(it))
    });
    // Where a loop's variable outlives the loop, the one that fills the map would overwrite it.
    let is_shared = item.costs().language.assignment_declares
        && item
            .opening()
            .descendants()
            .any(|it| it.node().as_name() == item.node().as_name() && !scan.code.contains(it));
    // An earlier operand may be what makes the key safe to read.
    let is_guarded = test.whole.ancestors().take_while(|it| *it != scan.code).any(|it| {
        matches!(it.syntax(), NodeKind::Binary(Operator::And | Operator::Or, ..))
            && it.child(1).is_some_and(|later| later.contains(test.whole))
    });
    takes_only_items
        && !is_guarded
        && test.own.is_repeatable()
        && test.wanted.is_repeatable()
        && test.own.free_variables().all(|it| it == item)
        && !is_shared
        && !counts
        && !earlier.any(is_work)
}

fn compares_as_a_map(test: KeyTest<'_>) -> bool {
    let (own, wanted, spellings) = (test.own, test.wanted, test.own.spellings());
    let (first, second) = if own.span() < wanted.span() { (own, wanted) } else { (wanted, own) };
    let between = own
        .text_between(first.span().end, second.span().start)
        .trim_matches([' ', '\n', '\t', '.', '(']);
    let is_hashable = spellings.hashes_everything
        || (own.is_scalar() || wanted.is_scalar())
            && !own.may_be_container()
            && !wanted.may_be_container();
    // An operator may compare numbers of two types, which differ as keys.
    let is_operator = !between.contains(char::is_alphabetic) && between != ",";
    let agree = || own.key_type().is_some() && own.key_type() == wanted.key_type();
    spellings.map.exact.has(between)
        && is_hashable
        && (!spellings.is_typed || !is_operator || agree())
}

/// The types of the key and of the items, where the declaration names them.
fn types<'a>(list: Code<'a>, test: KeyTest<'a>) -> Option<(&'a str, &'a str)> {
    let declare = &list.spellings().map.declare;
    let key = if declare.contains("$type") { test.own.key_type()? } else { "" };
    let declared = || {
        list.item_type().filter(|it| {
            it.0.is_in_file_of(list) && it.1.arguments.is_empty() && !it.1.name.contains('/')
        })
    };
    let element = match (declare.contains("$element"), list.spellings().indirections.is_empty()) {
        (false, _) => "",
        (true, true) => &declared()?.1.name,
        (true, false) => list.written_item_type()?,
    };
    Some((key, element))
}
