//! What a second look, or the fixer, says of a finding.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Opinion {
    /// The reviewer that made the check, or the fixer.
    pub by: String,
    pub stance: Stance,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    /// A fresh call tried to refute the finding, and did not.
    Upholds,
    Refutes,
    /// The fixer holds the finding to be wrong.
    Disputes,
    /// The check did not happen.
    Unchecked,
}

impl Stance {
    /// Goes before the reason.
    pub fn label(self) -> &'static str {
        match self {
            Self::Upholds => "upheld by a check",
            Self::Refutes => "refuted by a check",
            Self::Disputes => "disputed by the fixer",
            Self::Unchecked => "not checked",
        }
    }
}

/// A fixer's reason to leave a finding as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dispute {
    /// The finding's id.
    pub id: String,
    /// Why it is wrong.
    pub reason: String,
}

impl Dispute {
    /// From `ID: REASON`.
    pub fn read(text: &str) -> Option<Self> {
        let (id, reason) = text.split_once(':')?;
        let (id, reason) = (id.trim_matches(MARKUP), reason.trim_start_matches("**").trim());
        (!id.is_empty() && !reason.is_empty())
            .then(|| Self { id: id.into(), reason: reason.into() })
    }

    /// From the lines `DISPUTE ID: REASON` of a fixer's last words.
    pub fn all_in(text: &str) -> Vec<Self> {
        let claims =
            text.lines().filter_map(|it| it.trim_start_matches(MARKUP).strip_prefix("DISPUTE "));
        claims.filter_map(Self::read).collect()
    }
}

/// What agents put around such a line. A quoted line is not their own, so `>` is not among them.
const MARKUP: [char; 4] = [' ', '*', '`', '-'];

#[cfg(test)]
mod tests {
    use super::Dispute;

    #[test]
    fn a_dispute_is_a_line_of_its_own_with_a_reason() {
        let text =
            "I DISPUTE a1: no\n- **DISPUTE `b2`:** It is: bound.\r\nDISPUTE c3:\n> DISPUTE d4: no";
        let only = Dispute { id: "b2".into(), reason: "It is: bound.".into() };
        assert_eq!(Dispute::all_in(text), [only]);
    }
}
