//! Spells fixes in JavaScript and TypeScript.

use syntax::file::File;
use syntax::ir::*;
use syntax::text::Source;

use crate::fixes::layout::{helper, is_typescript};
use crate::fixes::{Edit, Hole, Piece, Writer};

const ESCAPER: &str = "escapeHtml";
const ENTITIES: [(&str, &str); 5] =
    [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];

pub struct JavaScript;

impl Writer for JavaScript {
    fn string(&self, source: &Source, pieces: &[Piece<'_>], like: &str) -> Option<String> {
        let mut code = String::new();
        for line in pieces.chunk_by(|_, next| !matches!(next, Piece::Break(_))) {
            if let Some(Piece::Break(indentation)) = line.first() {
                code.extend([" +\n", indentation]);
            }
            let has = |c| line.iter().any(|it| matches!(it, Piece::Char(other) if *other == c));
            let needs_template = has('\n') || line.iter().any(|it| matches!(it, Piece::Hole(_)));
            let usual = usual_quote(source);
            let quote = if needs_template {
                '`'
            } else {
                [usual, '"', '\''].into_iter().find(|it| !has(*it)).unwrap_or(usual)
            };
            code += &literal(source, line, if like.is_empty() { '`' } else { quote });
        }
        Some(code)
    }

    fn sequence(&self, items: &[String]) -> String {
        format!("[{}]", items.join(", "))
    }

    /// A request can send an object or a list, which `mysql` and others would expand into SQL.
    fn bound(&self, file: &File, value: &Node, _is_bare: bool) -> String {
        format!("String({})", file.source.code(value.span))
    }

    fn escape_html(&self, file: &File, holes: &[Hole]) -> Option<Vec<Edit>> {
        let top = Bindings::of(&file.module.functions[TOP_LEVEL]);
        let is_library = |name: &&str| {
            matches!(top.definitions(name), [Definition::Assigned(_, it)]
                if matches!(it.value.kind, NodeKind::Import(id) if file.module.imports[id].specifier == "escape-html"))
        };
        let is_own = |name: &&str| name.eq_ignore_ascii_case(ESCAPER);
        let existing = top.names().filter(|name| is_library(name) || is_own(name)).min();
        let mut edits = Vec::new();
        if existing.is_none() {
            edits.extend(own_escaper(file)?);
        }
        let call = format!("{}(", existing.unwrap_or(ESCAPER));
        edits.extend(holes.iter().flat_map(|hole| Edit::wrap(hole.span, &call, ")")));
        Some(edits)
    }

    fn statement(&self, source: &Source, code: &str) -> String {
        let has_semicolons = source.text.lines().any(|line| line.ends_with(';'));
        format!("{code}{}", if has_semicolons { ";" } else { "" })
    }

    fn declaration(&self, source: &Source, name: &str, value: &str) -> String {
        self.statement(source, &format!("const {name} = {value}"))
    }
}

/// That of the file's first string, which is usually an import's.
fn usual_quote(source: &Source) -> char {
    let is_code = |line: &&str| !line.trim_start().starts_with(['/', '*']) && !line.contains('`');
    source
        .text
        .lines()
        .filter(is_code)
        .flat_map(str::chars)
        .find(|c| matches!(c, '"' | '\''))
        .unwrap_or('"')
}

fn literal(source: &Source, pieces: &[Piece<'_>], quote: char) -> String {
    let mut code = String::from(quote);
    for piece in pieces {
        match *piece {
            Piece::Hole(hole) => code.extend(["${", source.code(hole.span), "}"]),
            Piece::Char('{') if quote == '`' && code.ends_with('$') => code += "\\{",
            Piece::Char(c @ ('\r' | '\\')) => code.extend(c.escape_default()),
            Piece::Char(c) if c == quote => code.extend(['\\', c]),
            Piece::Char(c) => code.push(c),
            Piece::Break(_) => {}
        }
    }
    code.push(quote);
    code
}

pub fn template(source: &Source, pieces: &[Piece<'_>]) -> String {
    literal(source, pieces, '`')
}

fn own_escaper(file: &File) -> Option<Vec<Edit>> {
    let quote = usual_quote(&file.source);
    let replacements =
        ENTITIES.map(|(mark, entity)| format!("\n\t\t.replace(/{mark}/g, {quote}{entity}{quote})"));
    let signature = if is_typescript(file) { "(value: unknown): string" } else { "(value)" };
    let body = format!("return String(value){};", replacements.concat());
    helper(file, ESCAPER, &format!("function {ESCAPER}{signature} {{\n\t{body}\n}}"))
}
