//! Reads a command line as a shell would, so that a fix can pass its words as a list.

use super::{Piece, pieces, string_of};
use crate::file::File;
use crate::ir::{Call, Node, NodeKind};
use crate::taint::{Flow, StepKind};
use crate::words::last_word;

/// Part of a shell, or programs that run their arguments: a list would break them or mend nothing.
const SHELLS: [&str; 26] = [
    ".",
    "alias",
    "awk",
    "bash",
    "cd",
    "cmd",
    "command",
    "dash",
    "env",
    "eval",
    "exec",
    "exit",
    "export",
    "for",
    "if",
    "powershell",
    "set",
    "sh",
    "source",
    "ssh",
    "su",
    "time",
    "type",
    "ulimit",
    "xargs",
    "zsh",
];
const INTERPRETERS: [&str; 5] = ["node", "perl", "php", "python", "ruby"];
/// A value of such a name is meant to be split into several words.
const PLURALS: [&str; 9] =
    ["args", "arguments", "cmd", "command", "files", "flags", "options", "opts", "params"];

/// One argument, without its quotes.
pub type Word<'a> = Vec<Piece<'a>>;

/// A call with an argument that is a command line that is put together in the same function.
pub struct Command<'f> {
    pub file: &'f File,
    pub node: &'f Node,
    pub call: &'f Call,
    /// The argument, or what is assigned to the variable that it names.
    pub string: &'f Node,
    /// The holes of `string` that hold request data.
    pub tainted: Vec<&'f Node>,
}

impl<'f> Command<'f> {
    pub fn of(flows: &[&Flow<'f>], argument: usize) -> Option<Self> {
        Self::at(flows, |call| call.positional(argument))
    }

    /// As `of`, for the line that `choose` finds in the call.
    pub fn at(flows: &[&Flow<'f>], choose: impl Fn(&'f Call) -> Option<&'f Node>) -> Option<Self> {
        let flow = flows.first().filter(|flow| flow.site == flow.sink)?;
        let file = flow.sink.file;
        let node =
            file.module.ancestors(flow.sink.span).into_iter().rfind(|it| it.as_call().is_some())?;
        let call = node.as_call()?;
        let string = string_of(file, choose(call)?)?;
        let mut tainted = Vec::new();
        for flow in flows {
            let holes: Vec<_> =
                flow.steps.iter().filter(|it| matches!(it.kind, StepKind::Embedded(_))).collect();
            let (last, earlier) = holes.split_last()?;
            // Data that came inside other text may be several words.
            if last.place.file != file || earlier.iter().any(|it| has_spaces(it.place)) {
                return None;
            }
            let mut parts = string.string_parts().into_iter();
            tainted.push(
                parts.find(|it| it.as_text().is_none() && it.span.contains(last.place.span))?,
            );
        }
        Some(Self { file, node, call, string, tainted })
    }

    /// The program and its arguments, if the shell does nothing but split the line.
    pub fn words(&self) -> Option<Vec<Word<'f>>> {
        let (mut words, mut word, mut quote) = (Vec::new(), None::<Word<'f>>, None);
        for piece in pieces(&self.file.source, self.string) {
            match (&piece, quote) {
                (Piece::Break(_), _) => {}
                (&Piece::Char(c), Some(open)) if c == open => quote = None,
                (Piece::Char('$' | '`' | '\\'), Some('"')) => return None,
                (&Piece::Char(c @ ('\'' | '"')), None) => {
                    quote = Some(c);
                    word.get_or_insert_default();
                }
                (Piece::Char(' ' | '\t'), None) => words.extend(word.take()),
                (&Piece::Char(c), None) if !is_plain(c) => return None,
                (Piece::Hole(hole), _) if !self.is_one_word(hole, quote.is_some()) => return None,
                _ => word.get_or_insert_default().push(piece),
            }
        }
        words.extend(word);
        let texts: Vec<_> = words.iter().map(|it| text_of(it)).collect();
        let program = texts.first()?.as_deref()?;
        let is_shell = |word: &str| SHELLS.contains(&word.rsplit('/').next().unwrap_or(word));
        let has = |test: &dyn Fn(&str) -> bool| texts.iter().flatten().any(|it| test(it));
        let runs_text =
            has(&|it| INTERPRETERS.iter().any(|name| it.contains(name)) || is_shell(it))
                && has(&|it| matches!(it, "-c" | "-e" | "-r"))
                || program == "sudo" && has(&is_shell);
        (quote.is_none() && !program.contains('=') && !is_shell(program) && !runs_text)
            .then_some(words)
    }

    /// Whether each tainted hole is one word outside any quotes, so that quoting it is enough.
    pub fn can_be_quoted(&self) -> bool {
        let (mut quote, mut line) = (None, String::new());
        for piece in pieces(&self.file.source, self.string) {
            match piece {
                Piece::Char(c @ ('\'' | '"')) if quote.is_none_or(|open| open == c) => {
                    quote = quote.xor(Some(c));
                }
                Piece::Char(c) => line.push(c),
                Piece::Hole(hole) if self.is_tainted(hole) => {
                    let command = line.rsplit(['|', ';', '&', '\n']).next().unwrap_or_default();
                    let is_argument = command.trim_start().contains(' ')
                        && !command
                            .split_whitespace()
                            .any(|it| it == "-c" || it != "cd" && SHELLS.contains(&it));
                    if quote.is_some() || !is_argument || !self.is_one_word(hole, false) {
                        return false;
                    }
                }
                _ => line.push('x'),
            }
        }
        !line.contains(['\\', '`']) && !line.contains("<<")
    }

    fn is_tainted(&self, hole: &Node) -> bool {
        self.tainted.iter().any(|it| it.span == hole.span)
    }

    /// Outside quotes, what the program itself supplies may be several words, or already quoted.
    fn is_one_word(&self, hole: &Node, is_quoted: bool) -> bool {
        let key = hole.last_name().or_else(|| hole.as_call()?.positional(0)?.as_text());
        let word = key.map(|it| last_word(it)).unwrap_or_default();
        let is_single = if self.is_tainted(hole) {
            !PLURALS.contains(&word.as_str()) && !self.file.source.code(hole.span).contains("join(")
        } else {
            hole.as_call().is_none()
                && ["dir", "file", "filename", "id", "path", "port"].contains(&word.as_str())
        };
        !matches!(hole.kind, NodeKind::Formatted { .. }) && (is_quoted || is_single)
    }
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "-_./:=,+@%".contains(c)
}

fn text_of(word: &[Piece<'_>]) -> Option<String> {
    word.iter().map(|it| if let Piece::Char(c) = it { Some(*c) } else { None }).collect()
}

fn has_spaces(hole: crate::file::Place<'_>) -> bool {
    let around = hole.file.module.ancestors(hole.span);
    let string = around.iter().rfind(|it| it.span != hole.span);
    string.is_none_or(|it| {
        it.string_parts().iter().filter_map(|it| it.as_text()).any(|it| it.contains(' '))
    })
}
