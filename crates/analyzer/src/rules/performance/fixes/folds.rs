//! Rewrites a `reduce` that copies its result in each pass.

use syntax::Language;
use syntax::ir::*;
use syntax::text::words::has_word;

use super::builder::pushed;
use super::site::Site;
use crate::fixes::{Edit, Fix};
use crate::rules::performance::code::Code;
use crate::rules::performance::fault::Fault;

pub fn in_place(fault: &Fault<'_>) -> Option<Fix> {
    let (whole, value) = (fault.operation.subject, fault.operation.at);
    let (start, callback) = (whole.callback_argument()?, whole.opening());
    let fold =
        start.user().filter(|it| it.name() == Some("reduce") && it.arguments().count() == 2)?;
    let is_result = callback.result() == value || callback.returned().contains(&value);
    // Whatever else held the result would see it change.
    let is_only_read = |it: Code<'_>| {
        it == whole
            || callback.returned().contains(&it)
            || it.parent().is_some_and(|own| {
                matches!(own.syntax(), NodeKind::Field(..) | NodeKind::Index(..))
            }) && it.method_call().is_none()
                && it.function_id() == callback.function_id()
    };
    if !is_result
        || value.function_id() != callback.function_id()
        || !whole.mentions().all(is_only_read)
    {
        return None;
    }
    // The copy of one group for each of its items is as quadratic.
    let copies_part = |it: Code<'_>| {
        let mut around = it.ancestors().take_while(|own| *own != value);
        it != whole
            && value.contains(it)
            && around.any(|own| {
                matches!(own.syntax(), NodeKind::Spread(_)) || own.name() == Some("concat")
            })
    };
    if whole.mentions().any(copies_part) {
        return None;
    }
    let exact = flattened(fold, start, whole, value)
        .or_else(|| from_entries(fold, start, whole, value))
        .or_else(|| pushed_and_returned(start, whole, value));
    // A spread defines a key, where `Object.assign` sets it.
    let is_alike = value.name() == Some("assign");
    exact.map(|it| Fix::to(whole.file(), it)).or_else(|| {
        let fix = Fix::to(whole.file(), assigned(start, whole, value)?);
        Some(fix.unless(is_alike, "no key is `__proto__`"))
    })
}

/// `reduce((all, it) => ({ ...all, [key]: value }), {})` is `Object.fromEntries` of a `map`.
fn from_entries<'a>(
    fold: Code<'a>,
    start: Code<'a>,
    whole: Code<'a>,
    value: Code<'a>,
) -> Option<Vec<Edit>> {
    let (callback, items) = (whole.opening(), fold.receiver()?);
    let (NodeKind::Record(entries), [_, item]) = (value.syntax(), &callback.function().params[..])
    else {
        return None;
    };
    let [_, (key, part)] = &entries[..] else { return None };
    let code = |it: &Node| value.source().code(it.span);
    let entry = format!("{{...{},[{}]:{}}}", whole.text(), code(key), code(part));
    let squeezed = |it: &str| it.replace(char::is_whitespace, "").replace(",}", "}");
    // The entries' type has any string for a key.
    let types = squeezed(
        &[(items.span().end, callback.span().start), (start.span().end, fold.span().end)]
            .map(|(from, to)| fold.text_between(from, to))
            .concat(),
    );
    let is_plain = start.text() == "{}"
        && squeezed(value.text()) == squeezed(&entry)
        && whole.mentions().count() == 1
        && callback.children().count() == 1
        && callback.result() == value
        && !callback.text().starts_with("function")
        && item.ty.is_none()
        && has_word(callback.text().split("=>").next()?, &item.name)
        && (matches!(&*types, ".reduce()" | ".reduce(,)")
            || types.starts_with(".reduce") && types.contains("Record<string,"));
    let rest = format!(".map(({}) => [{}, {}]))", item.name, code(key), code(part));
    is_plain.then(|| {
        vec![
            Edit::insert(fold.span().start, "Object.fromEntries("),
            Edit::replace(Span::new(items.span().end, fold.span().end), rest),
        ]
    })
}

/// `reduce((all, it) => all.concat(parts), [])` is `flatMap((it) => parts)`.
fn flattened<'a>(
    fold: Code<'a>,
    start: Code<'a>,
    whole: Code<'a>,
    value: Code<'a>,
) -> Option<Vec<Edit>> {
    let (callback, arguments) = (whole.opening(), Vec::from_iter(value.arguments()));
    let ([_, item], [parts]) = (&callback.function().params[..], &arguments[..]) else {
        return None;
    };
    let is_plain = start.text() == "[]"
        && value.name() == Some("concat")
        && value.receiver() == Some(whole)
        && whole.mentions().count() == 1
        && callback.children().count() == 1
        && callback.result() == value
        && !callback.text().starts_with("function")
        && !matches!(parts.syntax(), NodeKind::Spread(_) | NodeKind::Record(_));
    let call = match parts.text() == item.name {
        true => "flat()".to_owned(),
        false => format!("flatMap(({}) => {})", item.name, parts.text()),
    };
    let method = fold.child(0)?.span().end.checked_sub("reduce".len() as u32)?;
    is_plain.then(|| vec![Edit::replace(Span::new(method, fold.span().end), call)])
}

/// `{ ...all, rest }` and `Object.assign({}, all, rest)` are `Object.assign(all, rest)`.
fn assigned<'a>(start: Code<'a>, whole: Code<'a>, value: Code<'a>) -> Option<Vec<Edit>> {
    let (span, name) = (value.span(), whole.text());
    let before =
        value.text_between(span.start, whole.span().start).replace(char::is_whitespace, "");
    let mut edits = match &*before {
        "Object.assign({}," => {
            let first = value.arguments().next()?.span().start;
            vec![Edit::replace(Span::new(first, whole.span().start), "")]
        }
        "{..." => {
            let rest = value.text_between(whole.span().end, span.end).strip_prefix(',')?;
            let is_bracketed = value.source().before_on_line(span.start).ends_with("=> (")
                && value.text_between(span.end, span.end + 1) == ")";
            let span = if is_bracketed { Span::new(span.start - 1, span.end + 1) } else { span };
            vec![Edit::replace(span, format!("Object.assign({name}, {{{rest})"))]
        }
        _ => return None,
    };
    // The caller may hold the first value.
    if !matches!(start.syntax(), NodeKind::Record(_)) {
        edits.extend(Edit::wrap(start.span(), "{ ...", " }"));
    }
    Some(edits)
}

/// `return [...all, item];` is `all.push(item); return all;`.
fn pushed_and_returned<'a>(start: Code<'a>, whole: Code<'a>, value: Code<'a>) -> Option<Vec<Edit>> {
    let is_fresh = |_: &Code<'a>| matches!(start.syntax(), NodeKind::Collection(..));
    let result = value.parent().filter(|it| it.text().starts_with("return ")).filter(is_fresh)?;
    let site = Site::around(result).filter(|it| it.statement == result)?;
    let push = format!("{}.push({});", whole.text(), pushed(whole, value)?);
    Some(vec![site.before(&push), Edit::replace(value.span(), whole.text())])
}

/// `all.concat(parts)` and `[...all, ...parts]`, where that is assigned or returned, as a `push`.
pub fn spread(fault: &Fault<'_>) -> Option<Fix> {
    let (whole, at) = (fault.operation.subject, fault.operation.at);
    let value = if matches!(at.syntax(), NodeKind::Assign(_)) { at.child(1)? } else { at };
    let (name, code) = (whole.text(), value.text());
    let joined = code
        .strip_prefix(&format!("{name}.concat("))
        .and_then(|it| it.strip_suffix(')'))
        .filter(|_| value.arguments().count() == 1);
    let spread = || {
        code.strip_prefix(&format!("[...{name}, ..."))?
            .strip_suffix(']')
            .filter(|_| value.joined().len() == 2)
    };
    let parts = joined.or_else(spread).filter(|_| whole.file().language == Language::JavaScript)?;
    let (parent, push) = (value.parent()?, format!("{name}.push(...{parts})"));
    let edits = match parent.syntax() {
        NodeKind::Assign(assign)
            if assign.target.as_name().is_some_and(|it| it == name) && parent.is_statement() =>
        {
            vec![Edit::replace(Span::new(assign.target.span.start, value.span().end), push)]
        }
        NodeKind::Return(_) if parent.text().starts_with("return ") => {
            let site = Site::around(parent).filter(|it| it.statement == parent)?;
            vec![site.before(&format!("{push};")), Edit::replace(value.span(), name)]
        }
        NodeKind::Return(_) => {
            vec![Edit::replace(value.span(), format!("{{ {push}; return {name}; }}"))]
        }
        _ => return None,
    };
    let assumes = format!(
        "`{parts}` is an array of at most some thousand items, and nothing else holds `{name}`"
    );
    Some(Fix::to(whole.file(), edits).assuming(assumes))
}
