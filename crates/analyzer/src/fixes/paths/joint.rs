//! Finds where a name is joined to a folder of the program's.

use std::collections::BTreeMap;

use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::patterns;
use syntax::text::words::last_word;
use taint::{Flow, StepKind};

use crate::fixes::{Piece, parts_of, whole_string};

patterns! {
    JOINER = r"^((os\.)?path\.(join|resolve)|join|resolve|(pathlib\.)?Path|(file)?path\.Join|(new )?(java\.io\.)?File|Paths\.get|Path\.of)$";
    SEPARATOR = r"^(os\.(path\.)?sep|path\.sep|File\.separator(Char)?)$";
    FOLDER = r"(dir|directory|dirname|folder|root|cwd|^home)$";
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// The folder is the first arguments.
    Arguments,
    /// The folder is the object of a method, or the left side of `/`.
    Object,
    String,
}

pub struct Joint<'p> {
    pub file: &'p File,
    pub form: Form,
    /// The joined path.
    pub whole: &'p Node,
    /// The operands that name the folder.
    pub folder: Vec<&'p Node>,
    /// The rest of the folder, which stands in one string with the name.
    pub lead: Vec<Piece<'p>>,
    /// The operands or holes that hold the foreign data.
    pub names: Vec<&'p Node>,
}

impl<'p> Joint<'p> {
    /// For each flow, the last place at which a folder is put before its data.
    pub fn all(flows: &[&Flow<'p>]) -> Option<Vec<Self>> {
        let mut all = BTreeMap::<_, Self>::new();
        for flow in flows {
            let holes =
                flow.steps.iter().rev().filter(|it| matches!(it.kind, StepKind::Embedded(_)));
            let mut joint = holes.filter_map(|it| Self::at(it.place)).next()?;
            let key = (&joint.file.path, joint.whole.span);
            if let Some(mut other) = all.remove(&key) {
                if other.names[0].span < joint.names[0].span {
                    std::mem::swap(&mut other, &mut joint);
                }
                joint.names.extend(other.names);
                joint.names.sort_by_key(|it| it.span);
                joint.names.dedup_by_key(|it| it.span);
            }
            all.insert(key, joint);
        }
        Some(all.into_values().collect())
    }

    pub fn at(Place { file, span }: Place<'p>) -> Option<Self> {
        let (source, around) = (&file.source, file.module.ancestors(span));
        let spread = around
            .iter()
            .rfind(|it| it.span != span)
            .filter(|it| matches!(it.kind, NodeKind::Spread(_)));
        let hole = *spread.or_else(|| around.iter().find(|it| it.span == span))?;
        let operand = whole_string(file, span).unwrap_or(hole);
        let lead = lead(file, operand, hole);
        let mut outer = around.iter().copied().rev().skip_while(|it| it.span != operand.span);
        let parent = outer.find(|it| it.span != operand.span);
        let is_slash =
            |it: &Node| it.as_call().and_then(Call::method).is_some_and(|it| it.1 == "__truediv__");
        let joined = parent.and_then(|parent| match &parent.kind {
            NodeKind::Call(call)
                if is_slash(parent) && call.positional(0)?.span == operand.span =>
            {
                let rest = outer.take_while(|it| {
                    it.span.start == parent.span.start && (is_slash(it) || it.span == parent.span)
                });
                let whole = rest.filter(|it| is_slash(it)).last().unwrap_or(parent);
                Some((Form::Object, whole, vec![call.method()?.0]))
            }
            NodeKind::Call(call) => {
                let at = call.arguments.iter().position(|it| it.value.span == operand.span)?;
                let earlier = call.arguments[..at].iter().map(|it| &it.value);
                let method = if file.language == Language::Java { "resolve" } else { "joinpath" };
                match call.method().filter(|it| it.1 == method) {
                    Some((object, _)) => {
                        Some((Form::Object, parent, vec![object])).filter(|_| at == 0)
                    }
                    None => (at > 0 && JOINER.is_match(source.code(call.callee.span)))
                        .then(|| (Form::Arguments, parent, earlier.collect())),
                }
            }
            _ => None,
        });
        let (form, whole, folder) =
            joined.or((!lead.is_empty()).then_some((Form::String, operand, Vec::new())))?;
        let is_spread = |it: &&Node| matches!(it.kind, NodeKind::Spread(_));
        let goes_up = source.code(Span::new(span.end, whole.span.end)).contains("..");
        let is_root = matches!(folder[..], [only] if only.as_text().is_some_and(|it| it == "/" || it.is_empty()));
        (!goes_up
            && !is_root
            && !folder.iter().any(is_spread)
            && (file.language == Language::JavaScript || !is_spread(&hole)))
        .then_some(Self { file, form, whole, folder, lead, names: vec![hole] })
    }

    /// The code of the function that joins.
    pub fn joiner(&self) -> &'p str {
        self.whole.as_call().map_or("", |it| self.file.source.code(it.callee.span))
    }

    /// Whether an absolute name takes the folder's place.
    pub fn lets_names_start_over(&self) -> bool {
        self.form != Form::String
            && (self.file.language == Language::Python || self.joiner().ends_with("resolve"))
    }
}

/// The folder in the part of `string` before `hole`, without its last slash.
fn lead<'p>(file: &'p File, string: &'p Node, hole: &Node) -> Vec<Piece<'p>> {
    let mut pieces = Vec::new();
    for part in parts_of(string)
        .into_iter()
        .take_while(|it| !it.span.contains(hole.span) || it.as_text().is_some())
    {
        match part.as_text() {
            Some(text) => pieces.extend(text.chars().map(Piece::Char)),
            None if SEPARATOR.is_match(file.source.code(part.span)) => {
                pieces.push(Piece::Char('/'))
            }
            None => pieces.push(Piece::Hole(part)),
        }
    }
    let is_folder = |it: &Node| {
        let name = it.as_call().map_or(it, |call| &call.callee).last_name();
        name.is_some_and(|it| FOLDER.is_match(last_word(it)))
    };
    let end = match pieces.last() {
        Some(Piece::Hole(last)) if is_folder(last) => pieces.len(),
        _ => pieces.iter().rposition(|it| matches!(it, Piece::Char('/'))).unwrap_or(0),
    };
    // An address is no folder.
    let is_address = pieces.windows(2).any(|it| matches!(it, [Piece::Char(':'), Piece::Char('/')]));
    pieces.truncate(if is_address { 0 } else { end });
    pieces
}
