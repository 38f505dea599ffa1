//! What a report says about the change as a whole.

use cycle::Score;

use super::outline::{Section, Shape};
use super::words::{patterns, says_nothing};

patterns! {
    /// The label must start its line or cell, which leaves out parts' scores and earlier ones.
    SCORE = r"(?m)(?:^|[|·])[^\w\n]*(?:(?:overall|final|total|review|code|quality)[\ _]){0,3}(?:score|grade|rating|overall)
        [^\w(]*(?:[a-f][+-]?\ *\(|\()?\ *(?<number>[0-9]{1,3}(?:\.[0-9]+)?)(?:\ *(?:/|out\ of)\ *(?<scale>100|10)\b|\ *$)";
    CRITICALS = r"(?m)(?:^|[|·,])[^\w\n]*critical(?:[\ _](?:issues?|findings?|count))?\ *:\ *([0-9]{1,3})\b";
    VERDICT = r"(?m)^[^\w\n]*(?:(?:final|overall|review)\ )?(?:verdict|decision)\b\W*(.+)";
    AGAINST = r"^(?:request(?:s|ing|ed)?[\ _-]changes|changes[\ _-](?:requested|required)|reject|block(?:ed)?\b|fail
        |no[\ -](?:go|ship)\b|(?:do\ )?not\ (?:merge|ship|approved?|ready)|needs?[\ _](?:changes|work|fixes))";
    FOR = r"^(?:approved?|pass(?:ed)?|lgtm|ship|ready\ to\ merge)\b";
    CONDITION = r"\b(?:with|after|once|if|unless|pending|provided|but)\b";
}

#[derive(Default)]
pub(super) struct Summary {
    pub score: Option<Score>,
    pub criticals: usize,
    /// A verdict against the change.
    pub objection: Option<String>,
    /// It approves without conditions, or says only that it found nothing.
    pub is_clean: bool,
}

impl Summary {
    pub fn of(document: &Section) -> Self {
        let mut text = String::new();
        write(document, &mut text);
        let mut scores = SCORE.captures_iter(&text).filter_map(|found| {
            let number: f64 = found["number"].parse().ok()?;
            let is_percent = found.name("scale").is_some_and(|it| it.as_str() == "100");
            Score::try_from(if is_percent { number / 10.0 } else { number }).ok()
        });
        let criticals = CRITICALS.captures_iter(&text).filter_map(|found| found[1].parse().ok());
        let verdicts: Vec<_> = VERDICT.captures_iter(&text).map(|it| it[1].to_owned()).collect();
        let approves = |verdict: &String| FOR.is_match(verdict) && !CONDITION.is_match(verdict);
        let is_one_line = text.trim().lines().count() == 1;
        Self {
            score: scores.next(),
            criticals: criticals.last().unwrap_or(0),
            objection: verdicts.iter().find(|verdict| AGAINST.is_match(verdict)).cloned(),
            is_clean: verdicts.iter().any(approves) || is_one_line && says_nothing(&text),
        }
    }
}

fn write(section: &Section, text: &mut String) {
    *text += &format!("{}\n", section.title);
    for block in &section.blocks {
        // Only a row of two cells is a label and its value.
        if !matches!(&block.shape, Shape::Row(cells) if cells.len() > 2) {
            *text += &format!("{}\n", block.text);
        }
    }
    section.children.iter().for_each(|child| write(child, text));
}
