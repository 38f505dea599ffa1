//! A run's question in a few plain lines, for a host that shows it in a dialogue of its own.

use cycle::{Answer, Stance};
use engine::{History, Review, Status};
use serde_json::{Value, json};

use super::{finding, join, narrator, review, safe};

const LISTED_FINDINGS: usize = 5;
const LINE_WIDTH: usize = 240;

pub struct Asking<'a> {
    pub text: String,
    pub options: &'a [Answer],
}

impl<'a> Asking<'a> {
    pub fn about(history: &'a History) -> Option<Self> {
        let (Status::Waiting(question), Some(review)) = (history.status(), history.review()) else {
            return None;
        };
        let lead = match narrator::why_asked(question.reason, review, history) {
            Some(why) => format!("{}\n{why}", narrator::needs_decision(question, review)),
            None => format!("Review {}: {}.", review.score, review::tally(review)),
        };
        let grounds = safe(&history.grounds()?.to_string());
        Some(Self {
            text: join([lead, findings_in_brief(review), grounds]),
            options: &question.options,
        })
    }

    /// The input of Claude Code's tool.
    pub fn for_ask_user_question(&self) -> Value {
        let option = |it: &Answer| json!({"label": it.label(), "description": it.effect()});
        json!({"questions": [{
            "question": format!("{}\nWhat should happen?", self.text),
            "header": "Review",
            "multiSelect": false,
            "options": self.options.iter().map(option).collect::<Vec<_>>(),
        }]})
    }
}

pub fn findings_in_brief(review: &Review) -> String {
    let listed = review.findings.iter().take(LISTED_FINDINGS).map(|it| {
        let against =
            it.opinions.iter().rfind(|it| matches!(it.stance, Stance::Refutes | Stance::Disputes));
        let against = against.map(|it| safe(&format!("  {}: {}", it.stance.label(), it.reason)));
        let lines = [format!("- {} {}", it.severity.name(), finding::summary(it))]
            .into_iter()
            .chain(against);
        join(lines.map(|line| console::truncate_str(&line, LINE_WIDTH, "…").into_owned()))
    });
    let rest = review.findings.len().saturating_sub(LISTED_FINDINGS);
    join(listed.chain((rest > 0).then(|| format!("- {rest} more, in `review-cycle show`"))))
}
