//! Gives a route the guards of another.

use syntax::Language;
use syntax::file::Place;
use syntax::ir::{NodeKind, Span};
use syntax::text::pattern::patterns;
use syntax::text::words::{has_word, names_in};

use crate::fixes::{Edit, Fix, append_argument};

patterns! {
    DEFINITION = r"(?m)^[ \t]*(async )?def ";
    DEPENDENCY = r"\b(Depends\([\w.]+\))";
}

/// `route` is where it is declared. The guards may lie in another file, or in the old one.
pub fn add(route: Place<'_>, guards: &[Place<'_>]) -> Option<Fix> {
    let each = guards.iter().map(|it| written(*it)).collect::<Option<Vec<_>>>()?;
    let (file, source, first) = (route.file, &route.file.source, each.first()?);
    let is_known = |code: &&str| {
        let names: Vec<_> =
            names_in(code).take(if code.starts_with("Depends") { 2 } else { 1 }).collect();
        names.iter().all(|it| has_word(source.bare_text(), it))
    };
    let is_new = |code: &&str| !source.whole_lines(route.span).contains(code);
    if !each
        .iter()
        .all(|it| is_known(it) && is_new(it) && it.starts_with('@') == first.starts_with('@'))
    {
        return None;
    }
    let indentation = source.indentation(route.span.start);
    let lines = || each.iter().map(|it| format!("{indentation}{it}\n")).collect::<String>();
    let is_decorated = source.whole_lines(route.span).trim_start().starts_with('@');
    let edit = match file.language {
        // What registers the route must be outermost, or it would register the bare function.
        Language::Python if first.starts_with('@') => {
            let start = source.line_start(route.span.start) as usize;
            Edit::insert(DEFINITION.find_at(source.text.as_bytes(), start)?.start() as u32, lines())
        }
        Language::Python if is_decorated && each.iter().all(|it| it.starts_with("Depends")) => {
            let function = file.module.functions.iter().flat_map(|it| &it.decorators);
            let mut marks =
                function.filter(|it| source.line(it.span.start) == source.line(route.span.start));
            let mark = marks
                .find(|it| it.as_call().is_some_and(|it| it.keyword("dependencies").is_none()))?;
            append_argument(
                Place { file, span: mark.span },
                &format!("dependencies=[{}]", each.join(", ")),
            )?
        }
        _ if first.starts_with('@') && is_decorated => {
            Edit::insert(source.line_start(route.span.start), lines())
        }
        Language::JavaScript if !first.starts_with('@') => {
            let call = route.call().filter(|it| it.arguments.len() > 1)?;
            let path = call.positional(0).filter(|it| it.as_text().is_some())?;
            let next = call.positional(1)?.span.start;
            let gap = source.code(Span::new(path.span.end, next));
            Edit::insert(next, each.iter().flat_map(|it| [it, gap]).collect::<String>())
        }
        _ => return None,
    };
    let names: Vec<_> = each.iter().map(|it| format!("`{it}`")).collect();
    let assumes = format!("the route is only for callers who pass {}", names.join(" and "));
    Some(Fix::to(file, vec![edit]).assuming(assumes))
}

/// The code of a decorator on a line of its own, of a dependency, or of a middleware beside a path.
fn written(guard: Place<'_>) -> Option<&str> {
    let (source, line) = (&guard.file.source, guard.file.source.whole_lines(guard.span));
    let bare = source
        .bare(Span::new(source.line_start(guard.span.start), source.line_end(guard.span.end)))
        .trim();
    if let Some(dependency) = DEPENDENCY
        .captured(line)
        .into_iter()
        .find(|it| it.contains(source.code(guard.span)) || source.code(guard.span).contains(it))
    {
        return Some(dependency);
    }
    if bare.starts_with('@') && source.before_on_line(guard.span.start).trim().len() <= 1 {
        return Some(bare)
            .filter(|it| !it.contains('\n') && it.matches('(').count() == it.matches(')').count());
    }
    let around = guard.file.module.ancestors(guard.span);
    around.iter().rev().find_map(|node| {
        let NodeKind::Call(call) = &node.kind else { return None };
        let (path, others) = call.arguments.split_first()?;
        let is_route =
            path.value.as_text().is_some() && call.method().is_some_and(|it| it.1 != "use");
        let (_, before_handler) = others.split_last().filter(|_| is_route)?;
        let own = before_handler.iter().find(|it| it.value.span.contains(guard.span))?;
        Some(source.code(own.value.span)).filter(|it| !it.contains('\n'))
    })
}
