//! Reads a command line as a shell would, so that a fix can pass its words as a list.

use semantic::project::Project;
use syntax::file::File;
use syntax::ir::{Call, Node, NodeKind, Span};
use syntax::text::words::last_word;
use taint::{Flow, StepKind};

use super::emptiness::is_never_empty;
use super::fragments::enclosing;
use super::origins::Origin;
use super::programs::{is_operand, needs_its_operand, runs_arguments, runs_input, takes_as_data};
use super::{Edit, Fix, Origins, Piece, pieces, string_of, whole_string};

/// The last words of the names of what is one argument, and has no blanks or wildcards.
const SINGLES: &str = "address archive author branch city code commit count date dest destination dir \
    directory domain email file filename folder format height host hostname id image ip key name number \
    package path pid port ref repo revision service size slug source src tag target url user username \
    version width word";
/// A value of such a name is meant to be split into several words.
const PLURALS: &str =
    "args arguments cmd command extra files flags glob list options opts params pattern";

/// Stands for a value in the text of a line.
const HOLE: char = '§';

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
    origins: Origins<'f>,
}

impl<'f> Command<'f> {
    pub fn of(
        project: &'f Project<'f>,
        flows: &'f [&'f Flow<'f>],
        argument: usize,
    ) -> Option<Self> {
        Self::at(project, flows, |call| call.positional(argument))
    }

    /// As `of`, for the line that `choose` finds in the call.
    pub fn at(
        project: &'f Project<'f>,
        flows: &'f [&'f Flow<'f>],
        choose: impl Fn(&'f Call) -> Option<&'f Node>,
    ) -> Option<Self> {
        let flow = flows.first().filter(|flow| flow.site == flow.sink)?;
        let file = flow.sink.file;
        let node =
            file.module.ancestors(flow.sink.span).into_iter().rfind(|it| it.as_call().is_some())?;
        let call = node.as_call()?;
        Self::with_line(Origins { project, flows }, file, node, string_of(file, choose(call)?)?)
    }

    /// For a line that is put together apart from the call that runs it, so that it can only be quoted.
    pub fn elsewhere(project: &'f Project<'f>, flows: &'f [&'f Flow<'f>]) -> Option<Self> {
        let flow = flows.first()?;
        let hole = flow.steps.iter().rfind(|it| matches!(it.kind, StepKind::Embedded(_)))?.place;
        let node = flow
            .sink
            .file
            .module
            .ancestors(flow.sink.span)
            .into_iter()
            .rfind(|it| it.as_call().is_some())?;
        let string = whole_string(hole.file, hole.span)?;
        // An item of a list is only part of a line.
        let is_whole = match enclosing(hole.file, string)? {
            Node { kind: NodeKind::Return(_) | NodeKind::Assign(_), .. } => true,
            other => flow
                .steps
                .iter()
                .any(|it| it.kind == StepKind::Passed && it.place.span == other.span),
        };
        Self::with_line(Origins { project, flows }, hole.file, node, string).filter(|_| is_whole)
    }

    fn with_line(
        origins: Origins<'f>,
        file: &'f File,
        node: &'f Node,
        string: &'f Node,
    ) -> Option<Self> {
        let (flows, call) = (origins.flows, node.as_call()?);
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
        Some(Self { file, node, call, string, tainted, origins })
    }

    /// The line, with `--` before request data that the program would take for an option.
    fn ended(&self, mut line: Vec<Piece<'f>>) -> Vec<Piece<'f>> {
        if let Some((at, _)) = self.end_of_options(&line) {
            line.splice(at..at, "-- ".chars().map(Piece::Char));
        }
        line
    }

    /// The edit that does the same to the code.
    pub fn ending(&self) -> Option<Vec<Edit>> {
        let line = pieces(&self.file.source, self.string);
        let Some((_, hole)) = self.end_of_options(&line) else { return Some(Vec::new()) };
        let before = self.file.source.code(Span::new(self.string.span.start, hole.span.start));
        let before = before.trim_end_matches(['+', ' ']).strip_suffix(['{', '"', '\''])?;
        let before = before.strip_suffix(['"', '\'']).unwrap_or(before);
        before
            .ends_with(' ')
            .then(|| vec![Edit::insert(self.string.span.start + before.len() as u32, "-- ")])
    }

    /// The position of the first such word and its hole, unless options follow it.
    fn end_of_options(&self, line: &[Piece<'f>]) -> Option<(usize, &'f Node)> {
        let is_end = |it: char| "|;&\n()".contains(it);
        line.iter().enumerate().find_map(|(at, piece)| {
            let &Piece::Hole(hole) = piece else { return None };
            let at = at - usize::from(matches!(line[..at].last(), Some(Piece::Char('\'' | '"'))));
            let (before, after) = (text_of(&line[..at]), text_of(&line[at..]));
            let earlier = Vec::from_iter(before.rsplit(is_end).next()?.split_whitespace());
            let is_unquoted = ['\'', '"'].iter().all(|it| before.matches(*it).count() % 2 == 0);
            let is_last = !after.split(is_end).next()?.contains(" -");
            let is_open = before.ends_with(' ') && is_unquoted && is_operand(&earlier)?;
            (self.is_tainted(hole) && is_open && is_last).then_some((at, hole))
        })
    }

    /// The program and its arguments, if the shell does nothing but split the line.
    pub fn words(&self) -> Option<Vec<Word<'f>>> {
        let (mut words, mut word, mut quote) = (Vec::new(), None::<Word<'f>>, None);
        for piece in self.ended(pieces(&self.file.source, self.string)) {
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
                (&Piece::Hole(hole), _) => {
                    let earlier: Vec<_> = words.iter().map(|it: &Word<'_>| text_of(it)).collect();
                    let earlier: Vec<_> = earlier.iter().map(String::as_str).collect();
                    let lead = text_of(word.as_deref().unwrap_or_default());
                    if !self.is_one_word(hole, quote.is_some(), &lead)
                        || self.is_tainted(hole) && !takes_as_data(&earlier, &lead)
                    {
                        return None;
                    }
                    word.get_or_insert_default().push(piece);
                }
                _ => word.get_or_insert_default().push(piece),
            }
        }
        words.extend(word);
        let program = text_of(words.first()?);
        let is_program =
            !program.contains(['=', HOLE]) && program != "cd" && !runs_arguments(&program);
        // The shell's own status for a missing program, and Go's way to add arguments later.
        let function = self
            .file
            .source
            .bare(self.file.module.functions[self.file.module.function_at(self.node.span)].span);
        let expects_shell = ["== 127", "!= 127", ".Args"].iter().any(|it| function.contains(it));
        (quote.is_none() && is_program && !expects_shell).then_some(words)
    }

    /// If each tainted hole is data within one word, so that quoting it is enough: the quote that each stands in.
    pub fn quotes(&self) -> Option<Vec<Option<char>>> {
        let (mut quote, mut line, mut quotes) = (None, String::new(), Vec::new());
        for piece in self.ended(pieces(&self.file.source, self.string)) {
            match piece {
                Piece::Char(c @ ('\'' | '"')) if quote.is_none_or(|open| open == c) => {
                    quote = quote.xor(Some(c));
                }
                Piece::Char('$') if quote == Some('"') => return None,
                Piece::Char(c) if quote.is_some() && !is_plain(c) && !"\\`".contains(c) => {
                    line.push('_')
                }
                Piece::Char(c) => line.push(c),
                Piece::Hole(hole) if self.is_tainted(hole) => {
                    let command =
                        line.rsplit(['|', ';', '&', '\n', '(']).next().unwrap_or_default();
                    let (earlier, lead) = command.rsplit_once(' ').unwrap_or_default();
                    let earlier: Vec<_> =
                        earlier.split_whitespace().skip_while(|it| it.contains('=')).collect();
                    if earlier.first().is_some_and(|it| it.contains(HOLE))
                        || !takes_as_data(&earlier, lead)
                        || !self.is_one_word(hole, quote.is_some(), lead)
                    {
                        return None;
                    }
                    quotes.push(quote);
                    line.push(HOLE);
                }
                Piece::Hole(_) => line.push(HOLE),
                Piece::Break(_) => {}
            }
        }
        // What is piped into a shell is code, however it was quoted on the way.
        let mut piped = line.split('|').skip(1).filter_map(|it| it.split_whitespace().next());
        let is_read = !line.contains(['\\', '`']) && !line.contains("<<") && !line.contains("((");
        (is_read && !piped.any(runs_input)).then_some(quotes)
    }

    /// For a line that needs its shell, as one with a pipe does: `"$1"` is one word and never code.
    /// The script that `line` becomes, and the holes that are its parameters.
    pub fn with_parameters(&self, line: &[Piece<'f>]) -> Option<(Vec<Piece<'f>>, Vec<&'f Node>)> {
        let quotes = self.quotes()?;
        if text_of(line).contains(['$', '{']) || self.tainted.len() > 9 {
            return None;
        }
        let (mut script, mut holes) = (Vec::new(), Vec::new());
        for piece in self.ended(line.to_vec()) {
            match piece {
                Piece::Hole(hole) if self.is_tainted(hole) => {
                    holes.push(hole);
                    let (at, word) = (holes.len(), format!("\"${}\"", holes.len()));
                    let word = match quotes.get(at - 1)? {
                        Some('"') => format!("${at}"),
                        Some(_) => format!("'{word}'"),
                        None if self.may_vanish(hole) => format!("${{{at}:+{word}}}"),
                        None => word,
                    };
                    script.extend(word.chars().map(Piece::Char));
                }
                _ => script.push(piece),
            }
        }
        Some((script, holes))
    }

    /// `drops_empty` says that the edits leave out a bare word that is empty, as the shell did.
    pub fn fix(&self, edits: Vec<Edit>, drops_empty: bool) -> Fix {
        let doubt = |fix: Fix, (hole, is_alone): (&'f Node, bool)| {
            let code = self.file.source.code(hole.span);
            let is_one =
                !self.is_tainted(hole) || is_named(&self.origins.of(self.file, hole), SINGLES);
            let is_there = drops_empty || !is_alone || !self.may_vanish(hole);
            fix.unless(is_one, &format!("`{code}` is one argument, never several"))
                .unless(is_there, &format!("`{code}` is never empty"))
        };
        self.leading_holes().into_iter().fold(Fix::to(self.file, edits), doubt)
    }

    /// Whether the hole is a word that is gone when its value is empty, and the program would notice.
    pub fn may_vanish(&self, hole: &'f Node) -> bool {
        let line: String = text_of(&pieces(&self.file.source, self.string));
        self.leading_holes().iter().any(|it| it.0.span == hole.span && it.1)
            && !needs_its_operand(&line, HOLE)
            && !is_never_empty(self.origins, self.file, hole)
    }

    /// The hole that is all of `word`, if it may vanish.
    pub fn vanishing(&self, word: &[Piece<'f>]) -> Option<&'f Node> {
        if let [Piece::Hole(only)] = *word {
            Some(only).filter(|it| self.may_vanish(it))
        } else {
            None
        }
    }

    /// How many of the holes may vanish.
    pub fn vanishing_holes(&self) -> usize {
        self.leading_holes().iter().filter(|it| self.may_vanish(it.0)).count()
    }

    pub fn may_lose_a_word(&self) -> bool {
        self.vanishing_holes() > 0
    }

    /// The holes that start a word outside quotes, each with whether nothing but holes follows in it.
    fn leading_holes(&self) -> Vec<(&'f Node, bool)> {
        let mut all = pieces(&self.file.source, self.string);
        all.retain(|it| !matches!(it, Piece::Break(_)));
        let is_end = |it: Option<&Piece<'_>>| {
            it.is_none_or(|it| matches!(it, Piece::Char(' ' | '\t' | '\n' | '|' | ';' | '&' | ')')))
        };
        let (mut quote, mut holes) = (None, Vec::new());
        for (at, piece) in all.iter().enumerate() {
            match *piece {
                Piece::Char(c @ ('\'' | '"')) if quote.is_none_or(|open| open == c) => {
                    quote = quote.xor(Some(c))
                }
                Piece::Hole(hole) if quote.is_none() && is_end(all[..at].last()) => {
                    holes.push((
                        hole,
                        is_end(all[at..].iter().find(|it| !matches!(it, Piece::Hole(_)))),
                    ));
                }
                _ => {}
            }
        }
        holes
    }

    fn is_tainted(&self, hole: &Node) -> bool {
        self.tainted.iter().any(|it| it.span == hole.span)
    }

    /// Whether the shell leaves a harmless value as it is. `lead` is the text before it in its word.
    fn is_one_word(&self, hole: &'f Node, is_quoted: bool, lead: &str) -> bool {
        if matches!(hole.kind, NodeKind::Formatted { .. }) {
            return false;
        }
        let origin = self.origins.of(self.file, hole);
        if is_quoted {
            return origin.is_unescaped(|text| !text.contains(['\'', '"', '$', '`', '\\']));
        }
        let is_word = |text: &str| text.chars().all(is_plain);
        let is_known = if self.is_tainted(hole) {
            origin.adds_only(is_word)
        } else {
            origin.is_unescaped(is_word)
        };
        // For request data of another name, the fix is a proposal.
        let is_single = self.is_tainted(hole) || is_named(&origin, SINGLES) || !lead.is_empty();
        is_known && !is_named(&origin, PLURALS) && is_single
    }
}

fn is_named(origin: &Origin, words: &str) -> bool {
    let mut own = origin.names.iter().map(|it| last_word(it));
    own.any(|own| words.split_whitespace().any(|it| it == own))
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "-_./:=,+@%".contains(c)
}

fn text_of(word: &[Piece<'_>]) -> String {
    let shown = word.iter().filter(|it| !matches!(it, Piece::Break(_)));
    shown.map(|it| if let Piece::Char(c) = it { *c } else { HOLE }).collect()
}

fn has_spaces(hole: syntax::file::Place<'_>) -> bool {
    let around = hole.file.module.ancestors(hole.span);
    let string = around.iter().rfind(|it| it.span != hole.span);
    string.is_none_or(|it| {
        it.string_parts().iter().filter_map(|it| it.as_text()).any(|it| it.contains(' '))
    })
}
