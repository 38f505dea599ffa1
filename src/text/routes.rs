//! Tables of routes.

use cycle::Route;
use cycle::words::count;

use super::{FAINT, join, paint, safe};

/// A first review of a whole tree adds every route.
const MAX_IN_SUMMARY: usize = 20;

pub fn guards(route: &Route) -> String {
    let possible = route.possible_guards.iter().map(|it| format!("perhaps {it}"));
    let names: Vec<_> = route.guards.iter().cloned().chain(possible).collect();
    let names = if names.is_empty() { "no guard".to_owned() } else { names.join(", ") };
    if route.is_opened { format!("{names} (was guarded)") } else { names }
}

pub fn table(routes: &[Route], indent: &str) -> String {
    let rows: Vec<_> = routes
        .iter()
        .map(|it| [it.method.clone(), it.path.clone(), guards(it)].map(|cell| safe(&cell)))
        .collect();
    let widths = [0, 1, 2].map(|at| {
        rows.iter().map(|it| console::measure_text_width(&it[at])).max().unwrap_or_default().min(48)
    });
    let line = |(cells, route): (&[String; 3], &Route)| {
        let cells = cells
            .iter()
            .zip(widths)
            .map(|(cell, width)| console::pad_str(cell, width, console::Alignment::Left, None));
        let place = paint(FAINT, &format!("{}:{}", safe(&route.file), route.line));
        format!("{indent}{}  {place}", cells.collect::<Vec<_>>().join("  "))
    };
    join(rows.iter().zip(routes).map(line))
}

/// Those with no guard come first.
pub fn summary(routes: &[Route]) -> String {
    if routes.is_empty() {
        return String::new();
    }
    let mut shown = routes.to_vec();
    shown.sort_by_key(|it| (!it.is_opened, !it.guards.is_empty()));
    let rest = shown.split_off(shown.len().min(MAX_IN_SUMMARY)).len();
    let more = if rest > 0 {
        format!("  and {rest} more, which `review-cycle routes` lists")
    } else {
        String::new()
    };
    join([
        format!("The change adds or opens {}:", count(routes.len(), "route")),
        table(&shown, "  "),
        more,
    ])
}
