//! Spells fixes in Python.

use syntax::file::File;
use syntax::ir::*;
use syntax::text::Source;

use crate::fixes::imports::{Wanted, uses_library};
use crate::fixes::{Edit, Hole, Piece, Writer};

/// By the framework that a file imports: the module whose `escape` it would use.
const ESCAPERS: [(&str, &str); 4] = [
    ("django", "django.utils.html"),
    ("flask", "markupsafe"),
    ("quart", "markupsafe"),
    ("markupsafe", "markupsafe"),
];
const STANDARD_ESCAPER: &str = "html";

pub struct Python;

impl Writer for Python {
    fn string(&self, source: &Source, pieces: &[Piece<'_>], like: &str) -> Option<String> {
        let opening = &like[like.find(['"', '\'']).unwrap_or(like.len())..];
        let preferred =
            ["\"\"\"", "'''", "'"].into_iter().find(|it| opening.starts_with(it)).unwrap_or("\"");
        // Before Python 3.12, a hole cannot hold its string's quote, a backslash or a line break.
        let fits = |quote: &&str| {
            let clashes = |code: &str| {
                code.contains(quote)
                    || code.contains(['\\', '\n', '#'])
                    || code.starts_with(['{', 'l']) && code.contains(':')
            };
            !pieces
                .iter()
                .any(|it| matches!(it, Piece::Hole(hole) if clashes(source.code(hole.span))))
        };
        let quote = [preferred, "\"", "'"].into_iter().find(fits)?;
        // A line that a backslash continued has no brackets around it.
        let keeps_lines = !like.contains("\\\n");
        let mut code = String::new();
        for line in pieces.chunk_by(|_, next| !(keeps_lines && matches!(next, Piece::Break(_)))) {
            if let Some(Piece::Break(indentation)) = line.first() {
                code.extend(["\n", indentation]);
            }
            code += &literal(source, line, quote);
        }
        Some(if like.starts_with('(') && code.contains('\n') && quote.len() == 1 {
            bracketed(&code, like)
        } else {
            code
        })
    }

    fn sequence(&self, items: &[String]) -> String {
        format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
    }

    fn bound(&self, file: &File, value: &Node, is_bare: bool) -> String {
        let (code, around) = (file.source.code(value.span), file.module.ancestors(value.span));
        // Only a string can be added to one.
        let parent = around.into_iter().rfind(|it| it.span != value.span);
        let is_operand =
            parent.is_some_and(|it| matches!(it.kind, NodeKind::Binary(Operator::Add, ..)));
        if is_bare || is_operand { code.to_owned() } else { format!("str({code})") }
    }

    fn escape_html(&self, file: &File, holes: &[Hole]) -> Option<Vec<Edit>> {
        let uses = |library| uses_library(file, library);
        let place = holes.first()?.span;
        let import = |module, name| {
            Some((module, name, Wanted::member(module, "escape").named(name).import(file, place)?))
        };
        let known = ESCAPERS.iter().map(|it| it.1).chain([STANDARD_ESCAPER]);
        let imported = known.filter_map(|it| import(it, "escape")).find(|it| it.2.is_empty());
        let usual = ESCAPERS.iter().find(|it| uses(it.0)).map_or(STANDARD_ESCAPER, |it| it.1);
        let (module, name, mut edits) = imported
            .or_else(|| ["escape", "escape_html"].into_iter().find_map(|it| import(usual, it)))?;
        for hole in holes {
            edits.extend(match (module, hole.is_operand) {
                // Adding a string to `Markup` would escape that string.
                ("markupsafe", true) => Edit::wrap(hole.span, format!("str({name}("), "))"),
                // The standard function takes only strings, and a hole takes anything.
                (STANDARD_ESCAPER, false) => Edit::wrap(hole.span, format!("{name}(str("), "))"),
                _ => Edit::wrap(hole.span, format!("{name}("), ")"),
            });
        }
        Some(edits)
    }

    fn statement(&self, _source: &Source, code: &str) -> String {
        code.to_owned()
    }

    fn declaration(&self, _source: &Source, name: &str, value: &str) -> String {
        format!("{name} = {value}")
    }
}

fn literal(source: &Source, pieces: &[Piece<'_>], quote: &str) -> String {
    let has_holes = pieces.iter().any(|it| matches!(it, Piece::Hole(_)));
    let mut code = format!("{}{quote}", if has_holes { "f" } else { "" });
    for (index, piece) in pieces.iter().enumerate() {
        let ends_early =
            |c| quote.starts_with(c) && (quote.len() == 1 || index + 1 == pieces.len());
        match *piece {
            Piece::Hole(hole) => code.extend(["{", source.code(hole.span), "}"]),
            Piece::Char(c @ ('{' | '}')) if has_holes => code.extend([c, c]),
            Piece::Char(c @ ('\n' | '\t')) if quote.len() > 1 => code.push(c),
            Piece::Char(c @ ('\n' | '\t' | '\r' | '\\')) => code.extend(c.escape_default()),
            Piece::Char(c) if ends_early(c) => code.extend(['\\', c]),
            Piece::Char(c) => code.push(c),
            Piece::Break(_) => {}
        }
    }
    code + quote
}

/// Puts `code` in brackets that are laid out like those that `like` starts with.
fn bracketed(code: &str, like: &str) -> String {
    let inside = &like[1..];
    let opening = &inside[..inside.len() - inside.trim_start().len()];
    let closing = opening.strip_suffix("    ").unwrap_or_default();
    format!("({opening}{code}{closing})")
}
