//! Where a value stands in a statement, and whether a parameter means the same there.

use semantic::project::Project;
use syntax::text::pattern::patterns;
use syntax::text::words::last_word;

use super::columns::holds_text;

/// Stands for a value or a hole in the outline of a statement.
pub const GAP: char = '§';

patterns! {
    unicode:
    /// What can follow a whole value.
    END = r"(?ix)^( \s*($|[,);]) | \s+( § | (and|or|order|group|having|limit|offset|where|returning|union
        |then|escape|for|fetch|join|left|inner|set)\b ) )";
    COMPARISON = r"(?ix) ([^-=<>@\#][=<>] | [<>]= | <> | \bbetween | \bbetween\s+\S+\s+and) \s*$";
    /// A comparison whose other side is a column and nothing more.
    WITH_COLUMN = r"(?ix) (^ | , | \b(where|and|or|not|on|set|when|update)\b) [\s(]* (\w+\.)*(?<column>\w+)
        (\s*(?<operator>[<>!]?= | <> | [<>]) | \s+(not\s+)?between (\s+\S+\s+and)?) \s*$";
    PATTERN = r"(?i)(\bi?like|\|\||\b(lower|upper|trim)\s*\()\s*$";
    COUNT = r"(?i)\b(limit|offset)\s+$";
    ROWS = r"(?i)(\((?<columns>[^()]*)\))?\s*\bvalues\s*(\((?s:.)*\)\s*,\s*)?$";
    AMONG = r"(?i)(?<column>\w*)\s+(not\s+)?in\s*$";
    CLAUSE = r"(?i)\b(set|update|where|and|or|on|when)\b";
    SETS = r"(?i)\bset\b";
    /// Statements in which a name may stand for a computed value, which has no declared type.
    COMPUTES_COLUMNS = r"(?i)having|^\s*with\b|\b(from|join)\s*\(";
}

const TEXT_COLUMNS: &str = "address author body city comment country description email firstname \
    lastname login message name note password path phone slug subject text title url username";
const NUMBER_COLUMNS: &str = "age amount balance cost count day id level month no num number pin pk \
    position price qty quantity rank rating salary score size stock total uid userid version weight year";

/// Those with which a caller may well compare a fraction.
const MEASURES: &str = "amount balance cost price rating salary score size total weight";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// An operand of `=` or `<>`.
    Equal,
    /// An operand of `<`, `BETWEEN` or the like.
    Ordered,
    /// An item of `IN`.
    Listed,
    /// The new value of a column.
    Written,
    /// Where nothing but text can stand, as after `LIKE`.
    Text,
    /// After `LIMIT` or `OFFSET`.
    Count,
}

pub struct Position {
    pub role: Role,
    /// The column that gives the value its type.
    column: Option<String>,
}

impl Position {
    /// `before` and `after` are the outline around the value. They may be only part of `statement`.
    pub fn of(before: &str, after: &str, statement: &str) -> Option<Self> {
        if PATTERN.is_match(before) || after.trim_start().starts_with("||") {
            let is_whole = END.is_match(after) || after.trim_start().starts_with("||");
            return is_whole.then_some(Self { role: Role::Text, column: None });
        }
        if !END.is_match(after) {
            None
        } else if COUNT.is_match(before) {
            Some(Self { role: Role::Count, column: None })
        } else if COMPARISON.is_match(before) {
            Some(Self::compared(before, statement))
        } else {
            Self::listed(before)
        }
    }

    fn compared(before: &str, statement: &str) -> Self {
        let found = WITH_COLUMN.captures(before);
        let is_written = match CLAUSE.find_iter(before).last() {
            Some(clause) => ["set", "update"].contains(&clause.as_str().to_lowercase().as_str()),
            None => SETS.is_match(statement),
        };
        let role = match found.as_ref().and_then(|it| it.name("operator")).map(|it| it.as_str()) {
            _ if is_written => Role::Written,
            Some("=" | "!=" | "<>") => Role::Equal,
            _ => Role::Ordered,
        };
        let is_alias = |column: &String| {
            let words: Vec<_> = syntax::text::words::names_in(statement).collect();
            words.windows(2).any(|it| it[0].eq_ignore_ascii_case("as") && it[1] == column)
        };
        let column = found.map(|it| it["column"].to_owned());
        let column = column.filter(|it| !COMPUTES_COLUMNS.is_match(statement) && !is_alias(it));
        Self { role, column }
    }

    /// An item of `VALUES` or of `IN`.
    fn listed(before: &str) -> Option<Self> {
        before.trim_end().strip_suffix(['(', ','])?;
        let (mut depth, mut index) = (0, 0);
        let (open, _) = before.char_indices().rfind(|&(_, c)| {
            depth += i32::from(c == ')') - i32::from(c == '(');
            index += usize::from(c == ',' && depth == 0);
            depth < 0
        })?;
        if let Some(found) = AMONG.captures(&before[..open]) {
            return Some(Self { role: Role::Listed, column: Some(found["column"].to_owned()) });
        }
        let columns = ROWS.captures(&before[..open])?.name("columns");
        let column = columns.and_then(|it| it.as_str().split(',').nth(index));
        Some(Self { role: Role::Written, column: column.map(|it| it.trim().to_owned()) })
    }

    /// Whether a bound string does what a quoted one did. One that `is_typed` fits only text.
    pub fn takes_text(&self, project: &Project<'_>, is_typed: bool) -> bool {
        let is_text =
            |it: &String| holds_text(project, it).unwrap_or_else(|| is_among(it, TEXT_COLUMNS));
        self.role == Role::Text
            || self.role != Role::Count && (!is_typed || self.column.iter().any(is_text))
    }

    /// Whether no caller would send a fraction.
    pub fn takes_whole_number(&self) -> bool {
        let is_whole = |it: &String| {
            (self.role == Role::Equal || is_among(it, NUMBER_COLUMNS)) && !is_among(it, MEASURES)
        };
        self.role == Role::Count || self.column.iter().any(is_whole)
    }

    /// Whether the column, or the value, is named like a number or a list of them.
    pub fn is_of_numbers(&self, names: &[impl AsRef<str>]) -> bool {
        let mut names = names.iter().map(AsRef::as_ref).take(1).chain(self.column.as_deref());
        names.any(|it| is_among(it.strip_suffix('s').unwrap_or(it), NUMBER_COLUMNS))
    }

    /// Whether a request's text that stood here without quotes was a number, and a column makes it
    /// one again. Elsewhere it may well have been `NULL`, `true` or a list.
    pub fn takes_number(&self, names: &[impl AsRef<str>]) -> bool {
        let Some(column) = &self.column else { return false };
        let mut names = names.iter().map(AsRef::as_ref).take(1).chain([column.as_str()]);
        self.role == Role::Ordered
            || self.role == Role::Equal && names.any(|it| is_among(it, NUMBER_COLUMNS))
    }
}

fn is_among(name: &str, words: &str) -> bool {
    words.split_whitespace().any(|it| it == last_word(name))
}

/// Whether the program's own text keeps its meaning when it is bound, not put between quotes.
pub fn is_plain_in_quotes(text: &str) -> bool {
    !text.contains(['\'', '"', '\\'])
}

pub fn is_number(text: &str) -> bool {
    text.parse::<i64>().is_ok()
}
