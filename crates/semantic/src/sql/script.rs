//! Splits a script for any database's client into the statements that run on the way forward.

use std::ops::Range;

use syntax::ir::Span;
use syntax::text::pattern::patterns;

use super::tokens;

patterns! {
    /// The comment by which a migration tool starts the up or the down part of a file.
    DIRECTION = r"(?ix) ^[-\#\s]+ (?:\+\w+\s+|migrate:|//\s*@|!)? (?:up|ups|down|downs|undo)
        (?:\s+migration|\s+\w*transaction\S*)?\s*$ | ^-+\s*create\ above\s*/\s*drop\ below";
    UP = r"(?i)\bups?\b";
    /// How MySQL, Firebird and Db2 choose what ends a statement.
    DELIMITER = r"(?ix) ^(?: delimiter[\ \t]+(\S+) | set[\ \t]+term[\ \t]+([^\s;^]+|[;^])\S*
        | --\#set[\ \t]+terminator[\ \t]+(\S+) )";
    /// A line that ends a batch in SQL Server, or a statement in Oracle.
    BATCH_END = r"(?i)^(?:go(?:[ \t]+\d+)?[ \t;]*(?:--[^\n]*)?|/[ \t]*)(?:\r?\n|$)";
    /// A line for the client, in which a quote opens nothing. In psql, `\\` leads back to SQL.
    COMMAND = r"(?ix) ^(?: \\[a-z!?] | [.:!][a-z!] | [\#@] | // | (?:prompt|rem|remark)\s )
        [^\n]*? (?:\s\\\\\s|\n|$)";
    /// psql's and MySQL's ways to send a statement with no semicolon.
    SEND = r"^\\(?:g|G|gx|gset|gexec|watch)\b";
    /// The rows that follow `COPY ... FROM stdin`.
    HAS_ROWS = r"(?is)^\\?copy\b.*\bfrom\s+stdin\b";
    ROWS_END = r"(?m)^\\\.\r?$";
    /// At the start of a line these start a statement. SQL Server needs no semicolon, and neither
    /// do the many commands of clients.
    START = r"(?ix) ^(?: drop\s+(?:table|database|schema) | (?:alter|create|rename)\s+table
        | create\s+(?:or\s+\w+\s+)?(?:function|proc|procedure|trigger|view|index|unique)
        | truncate | delete\s+from | insert\s+into | update\s+\S+\s+(?:\w+\s+)?set | print\s+n?'\w*
        )\b";
    NOT_START = r"(?i)^truncate\s*(?:[(,=]|(?:partition|subpartition|on|or)\b)";
}

pub struct Statement {
    /// In lower case, with any quotes.
    pub words: Vec<String>,
    spans: Vec<Span>,
}

impl Statement {
    const BLANK: Self = Self { words: Vec::new(), spans: Vec::new() };

    /// From the word at `start` to the end.
    pub fn span_from(&self, start: usize) -> Span {
        let ends = self.spans.get(start).zip(self.spans.last());
        ends.map(|(first, last)| Span::new(first.start, last.end)).unwrap_or_default()
    }

    fn first(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    fn last(&self) -> &str {
        self.words.last().map_or("", String::as_str)
    }

    fn defines(&self, kinds: &[&str]) -> bool {
        let head = self.words.iter().map(String::as_str).take(10);
        let mut head = head.take_while(|it| !matches!(*it, "table" | "view" | "("));
        matches!(head.next(), Some("create" | "alter")) && head.any(|it| kinds.contains(&it))
    }

    /// A routine's body does not run when the routine is created.
    fn defines_routine(&self) -> bool {
        self.defines(&["function", "procedure", "proc", "trigger", "event", "package"])
    }

    /// Whether what looks like another statement may be a part of this one.
    fn may_embed(&self) -> bool {
        const HOSTS: [&str; 9] =
            ["audit", "deny", "explain", "grant", "merge", "noaudit", "prepare", "revoke", "with"];
        HOSTS.contains(&self.first())
            || self.defines_routine()
            || self.defines(&["rule", "publication", "extension", "task", "pipe"])
    }
}

struct Splitter<'s> {
    sql: &'s str,
    done: Vec<Statement>,
    current: Statement,
    delimiter: &'s str,
    is_down: bool,
    /// Open in the current statement.
    brackets: usize,
    blocks: usize,
}

pub fn statements(sql: &str) -> Vec<Statement> {
    let sql = &tokens::with_plain_blanks(sql);
    let (done, current) = (Vec::new(), Statement::BLANK);
    let mut splitter =
        Splitter { sql, done, current, delimiter: ";", is_down: false, brackets: 0, blocks: 0 };
    let mut at = 0;
    while let Some(token) = tokens::next(sql, at) {
        at = splitter.take(token);
    }
    splitter.end();
    splitter.done
}

impl Splitter<'_> {
    /// Returns where to go on.
    fn take(&mut self, token: Range<usize>) -> usize {
        let Some(word) = self.sql.get(token.clone()) else { return token.end };
        let (rest, is_between) = (&self.sql[token.start..], self.current.words.is_empty());
        let before = self.sql[..token.start].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);

        if self.delimiter != ";" && rest.starts_with(self.delimiter) {
            self.end();
            return token.start + self.delimiter.len();
        }
        if starts_line && let Some(end) = self.change_delimiter(token.start) {
            return end;
        }
        if tokens::is_comment(word) {
            if DIRECTION.is_match(word) {
                self.end();
                self.is_down = !UP.is_match(word);
            }
            return token.end;
        }
        // MySQL runs what stands in `/*! */`.
        if rest.starts_with("*/") {
            return token.start + 2;
        }
        let batch_end = starts_line.then(|| BATCH_END.end(rest.as_bytes())).flatten();
        if batch_end.is_some() || word == "\\" && SEND.is_match(rest) {
            self.end();
        }
        let may_command = is_between || word == "\\" && (starts_line || SEND.is_match(rest));
        let command = || may_command.then(|| COMMAND.end(rest.as_bytes())).flatten();
        if let Some(length) = batch_end.or_else(command) {
            return self.past_rows(token.start..token.start + length);
        }
        if word == ";" {
            return self.semicolon(token);
        }
        let may_start = starts_line && self.brackets == 0 && START.is_match(rest);
        if may_start && !NOT_START.is_match(rest) && !self.current.may_embed() {
            self.end();
        }
        match self.dollar_quoted(word, token.end) {
            Some((text, end)) => {
                self.push(format!("'{}'", text.replace('\'', "''")), token.start..end)
            }
            None => {
                let word = word.strip_suffix(self.delimiter).unwrap_or(word);
                self.push(word.to_owned(), token.start..token.start + word.len())
            }
        }
    }

    /// Inside `COPY`, and as the name of a column, the word means something else.
    fn change_delimiter(&mut self, at: usize) -> Option<usize> {
        let is_sql = ["alter", "copy", "create", "insert", "select", "update", "delete", "with"];
        let found = DELIMITER.captures(&self.sql.as_bytes()[at..])?;
        let chosen = found.iter().skip(1).flatten().next()?;
        if is_sql.contains(&self.current.first()) {
            return None;
        }
        self.end();
        self.delimiter = self.sql.get(at + chosen.start()..at + chosen.end())?;
        Some(at + found.get(0)?.end())
    }

    fn semicolon(&mut self, token: Range<usize>) -> usize {
        if self.blocks > 0 {
            // Keeps `END; IF` apart from `END IF`.
            return self.push(String::new(), token.end..token.end);
        }
        let start = self.current.spans.first().map_or(token.start, |span| span.start as usize);
        self.end();
        self.past_rows(start..token.end)
    }

    /// The end of the statement or command, and of any rows that follow it.
    fn past_rows(&self, statement: Range<usize>) -> usize {
        let (sql, end) = (self.sql.as_bytes(), statement.end);
        let rows = HAS_ROWS.is_match(&sql[statement]).then(|| ROWS_END.end(&sql[end..]));
        // psql takes the end of the file for that of the rows.
        rows.map_or(end, |length| length.map_or(sql.len(), |length| end + length))
    }

    /// The text that `tag` opens, and its end. The block after `DO` runs, so it is no text.
    fn dollar_quoted(&self, tag: &str, at: usize) -> Option<(&str, usize)> {
        let is_tag = tag.len() > 1 && tag.starts_with('$') && tag.ends_with('$');
        let is_value = self.current.first() == "create"
            || matches!(self.current.last(), "as" | "is" | "execute" | "=" | "(" | "," | "select");
        // Some tools write a variable so, as in `$schema$.orders`.
        let rest = Some(&self.sql[at..]).filter(|it| is_tag && is_value && !it.starts_with('.'))?;
        let text = &rest[..rest.find(tag)?];
        Some((text, at + text.len() + tag.len()))
    }

    fn push(&mut self, word: String, place: Range<usize>) -> usize {
        let word = word.to_lowercase();
        if self.current.defines_routine() {
            self.blocks = match (word.as_str(), self.current.last() == "end") {
                ("begin" | "case", false) | ("if" | "loop" | "while" | "repeat", true) => {
                    self.blocks + 1
                }
                ("end", _) => self.blocks.saturating_sub(1),
                _ => self.blocks,
            };
        }
        self.brackets =
            (self.brackets + usize::from(word == "(")).saturating_sub(usize::from(word == ")"));
        self.current.words.push(word);
        self.current.spans.push(Span::new(place.start as u32, place.end as u32));
        place.end
    }

    fn end(&mut self) {
        let statement = std::mem::replace(&mut self.current, Statement::BLANK);
        (self.brackets, self.blocks) = (0, 0);
        if !self.is_down && !statement.words.is_empty() && !statement.defines_routine() {
            self.done.push(statement);
        }
    }
}
