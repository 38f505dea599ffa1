//! Secrets that are known by the name or the call that they are given to.

use std::ops::Range;

use cycle::files;
use syntax::text::pattern::patterns;

use super::knowledge::KNOWLEDGE;
use super::secret::{Confidence, Secret, after, before};
use super::values::{Purpose, judge, judge_login};
use super::variables::is_env_file;

const MAX_NAME: usize = 120;
const MAX_VALUE: usize = 4096;

patterns! {
    /// The start of a table of values that the program will not run with, or of its settings for tests.
    UNUSED = r"(?x) (?i:placeholder|insecure|weak|forbidden|banned)\w*(:[^=\n]*)?\s*=\s*\{[^{}]*$
        | \bclass\ Test(ing)?(Config|Settings)\w*[(:].*(\n([\ \t].*)?)*$";
    /// The end of a name, from the word that makes it worth a look.
    NAME_END = format!(r"(?i:{})[\w.-]*", KNOWLEDGE.names.hint);
    ASSIGNS = r#"^(?:\\?["'])?\]?(?:[ \t]*:[ \t]*(?:[&\w][\w&' \[\];.<>|]{0,24}|[\w.]+\[[^\n]*?\]|"[\w\[\] |.]+") =|[ \t]+string[ \t]*=|[ \t]*(?:=>|[=!]==?|[:?]=|=|:))[ \t]*"#;
    COMPARES = r#"^["']?\]?[ \t]*[=!]="#;
    LOGIN_PASSWORD = r"(?i)(?:^|\.)(?:password|passwd|pwd)$";
    /// As in XML attributes, and in lists of variables in YAML and JSON.
    PAIRS = r#"^["']?,?\s+[+-]?\s*"?value"?[ \t]*[=:][ \t]*"#;
    CALLS = r"^\(\s*";
    SETTER = r"(?:^|\.)(?:set|with|Set|With)";
    LOOKS_UP = r#"(?i)(?:env\w*|get\w*|config|default|env\.str)\(\s*["']$"#;
    SECOND_ARGUMENT = r#"^["'],\s*(?:default\s*=\s*)?"#;
    OR_ELSE = r#"^["']?[\])]*\s*(?:\|\||\?\?|or\b|\.(?:unwrap_or|unwrap_or_else|orElse)\((?:\|_?\|)?)\s*"#;
    EXPANSION_DEFAULT = r"^:[-=]?";
    /// The quote that opens a literal, after any conversion to bytes or to a string type.
    OPENS = r#"^(?:\(?\s*)(?:(?:\[\]byte|String::from|Buffer\.from|SecretStr|Some)\()?[bru]?\\?["'`]"#;
    /// Only a key is wanted as bytes, never its name.
    BYTES = r#"(?:\[\]byte\(|Buffer\.from\(|\Wb)["'`]$"#;
    /// The literal is only a part of the value.
    GOES_ON = r#"^[ \t]*(?:\+[ \t]*[A-Za-z_(]|%|\.format|\.join|==)"#;
    UNQUOTED = r#"^[^\s"'`&*!\[{|>=][^\s"'`]*"#;
    IN_CONNECTION_STRING = r#"^[^\s"'`;&<)\\]+"#;
    CODE = r"^[\w.:]*[(\[]|^[A-Za-z_]\w*(?:\.[A-Za-z_]\w{0,23})+[,;)]*$|[,;]$";
}

/// Whether a value can stand without quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Code,
    Configuration,
    /// A `.env` file.
    Variables,
}

impl Syntax {
    pub fn of(path: &str) -> Self {
        match files::extension(path) {
            _ if is_env_file(path) => Self::Variables,
            "sh" | "bash" | "zsh" => Self::Configuration,
            "html" | "json" | "jsonc" | "json5" | "toml" | "tf" => Self::Code,
            _ if files::is_source(path) => Self::Code,
            _ => Self::Configuration,
        }
    }
}

pub fn named(text: &str, syntax: Syntax) -> impl Iterator<Item = Secret> {
    // The environment overrides each field of such a class.
    let has_defaults = text.contains("BaseSettings)");
    NAME_END.find_iter(text.as_bytes()).filter_map(move |end| {
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
        let start = end.start()
            - before(text, end.start(), MAX_NAME).iter().rev().take_while(in_name).count();
        let start = start + usize::from(start < end.start() && text[..start].ends_with('\\'));
        let name = text.get(start..end.end()).filter(|name| name.len() <= MAX_NAME)?;
        let purpose = Purpose::of(name).filter(|_| !UNUSED.is_match(before(text, start, 400)))?;
        let (range, is_fallback) = value_of(text, start..end.end(), syntax)?;
        let value = text.get(range.clone())?;
        let is_fallback = is_fallback || has_defaults && purpose == Purpose::Signing;
        let is_used = match is_fallback || BYTES.is_match(before(text, range.start, 16)) {
            true => letters(value) != letters(name),
            false => is_the_key_itself(name, value),
        };
        let is_compared = COMPARES.is_match(after(text, end.end(), 12))
            && !before(text, start, 8).ends_with(b"typeof ")
            && LOGIN_PASSWORD.is_match(name);
        let mut confidence = judge(value, purpose, is_used)
            .or_else(|| judge_login(value).filter(|_| is_compared))?;
        if purpose == Purpose::Credential && is_published(text, &range) {
            confidence = Confidence::Weak;
        }
        let subject = format!("The {} `{}`", purpose.noun(), name.trim_start_matches(['-', '.']));
        Some(Secret::new(text, range, subject, confidence))
    })
}

pub fn arguments(text: &str) -> impl Iterator<Item = Secret> {
    let uses = &KNOWLEDGE.uses;
    [
        (&uses.signing, Purpose::Signing, false),
        (&uses.password, Purpose::Password, false),
        (&uses.login, Purpose::Password, true),
    ]
    .into_iter()
    .flat_map(move |(pattern, purpose, is_login)| {
        pattern.find_iter(text.as_bytes()).filter_map(move |lead| {
            let range = literal(text, lead.end())?;
            let value = text.get(range.clone())?;
            let confidence =
                judge(value, purpose, true).or_else(|| judge_login(value).filter(|_| is_login))?;
            Some(Secret::new(text, range, format!("A {}", purpose.noun()), confidence))
        })
    })
}

fn letters(text: &str) -> String {
    text.replace(['_', '-', '.', ' '], "").to_ascii_lowercase()
}

/// Tells `JWT_SECRET = "swordfish"` from `JWT_SECRET = "auth.jwt.secret"`, which names a setting.
fn is_the_key_itself(name: &str, value: &str) -> bool {
    let values = &KNOWLEDGE.values;
    KNOWLEDGE.names.unmistakable.is_match(name)
        && !value.contains(['.', '/', ':', ' '])
        && (!values.label.is_match(value) || values.made_up.is_match(value))
}

fn is_published(text: &str, range: &Range<usize>) -> bool {
    let around = [before(text, range.start, 200), after(text, range.end, 200)];
    around.iter().any(|text| KNOWLEDGE.values.published.is_match(text))
}

/// The value that the text gives to a name, and whether it is a fallback for a missing setting.
fn value_of(text: &str, name: Range<usize>, syntax: Syntax) -> Option<(Range<usize>, bool)> {
    let (lead, rest) = (before(text, name.start, 40), after(text, name.end, 120));
    let past = |length: usize| name.end + length;
    let until = |start: usize, end: u8| {
        let mut value = after(text, start, MAX_VALUE).iter().take_while(|it| !b"\n\"".contains(it));
        Some(start..start + value.position(|byte| *byte == end)?)
    };
    if lead.ends_with(b"${") {
        return Some((until(past(EXPANSION_DEFAULT.end(rest)?), b'}')?, true));
    }
    if lead.ends_with(b"<") && rest.starts_with(b">") {
        return Some((until(past(1), b'<')?, false));
    }
    let second_argument = SECOND_ARGUMENT.end(rest).filter(|_| LOOKS_UP.is_match(lead));
    if let Some(length) = second_argument.or_else(|| OR_ELSE.end(rest)) {
        return Some((literal(text, past(length))?, true));
    }
    if let Some(length) = CALLS.end(rest) {
        let is_setter = SETTER.is_match(text.get(name.clone())?);
        return Some((literal(text, past(length)).filter(|_| is_setter)?, false));
    }
    let is_instruction = lead.ends_with(b"ENV ") && rest.starts_with(b" ");
    let start =
        past(PAIRS.end(rest).or_else(|| ASSIGNS.end(rest)).or(is_instruction.then_some(1))?);
    let unquoted = || {
        let ahead = after(text, start, MAX_VALUE);
        let length = if start == past(1) && lead.last().is_some_and(|it| b";?&".contains(it)) {
            IN_CONNECTION_STRING.end(ahead)?
        } else {
            UNQUOTED.end(ahead).filter(|_| syntax != Syntax::Code)?
        };
        (!CODE.is_match(&ahead[..length])).then_some(start..start + length)
    };
    Some((literal(text, start).or_else(unquoted)?, false))
}

/// The contents of the string literal at `offset`.
fn literal(text: &str, offset: usize) -> Option<Range<usize>> {
    let start = offset + OPENS.end(after(text, offset, 120))?;
    let (quote, contents) = (text.as_bytes()[start - 1], after(text, start, MAX_VALUE));
    let length = contents.iter().position(|byte| [quote, b'\n'].contains(byte))?;
    let is_whole = !GOES_ON.is_match(after(text, start + length + 1, 16));
    // The code may itself be in a string, as in JSON output.
    let escape = usize::from(contents[..length].ends_with(b"\\"));
    (contents[length] == quote && is_whole).then_some(start..start + length - escape)
}
