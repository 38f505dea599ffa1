use serde::{Deserialize, Serialize};

use crate::{Finding, Severity};

/// From 0 to 10, held in tenths so that comparisons are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "f64", try_from = "f64")]
pub struct Score(u8);

/// Absorbs the error of writing tenths in binary: 8.2 * 10 must not be cut to 81.
const SLACK: f64 = 1e-9;

impl Score {
    pub const PERFECT: Self = Self(100);

    pub const fn from_tenths(tenths: u8) -> Self {
        Self(tenths)
    }

    /// The lowest score that reaches `bar`.
    pub fn reaching(bar: f64) -> Result<Self, String> {
        Ok(Self((in_range(bar)? * 10.0 - SLACK).ceil() as u8))
    }

    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let (mut cost, mut suggestions) = (0_usize, 0);
        for finding in findings {
            match finding.severity {
                Severity::Critical => cost += 30,
                Severity::Warning => cost += 10,
                Severity::Suggestion => suggestions += 1,
            }
        }
        Self(100_usize.saturating_sub(cost + suggestions.min(5)) as u8)
    }
}

fn in_range(number: f64) -> Result<f64, String> {
    if (0.0..=10.0).contains(&number) {
        Ok(number)
    } else {
        Err(format!("{number} is not a score from 0 to 10"))
    }
}

/// Cuts down to one decimal, never rounding up.
impl TryFrom<f64> for Score {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        Ok(Self((in_range(number)? * 10.0 + SLACK).floor() as u8))
    }
}

impl From<Score> for f64 {
    fn from(score: Score) -> Self {
        f64::from(score.0) / 10.0
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/10", f64::from(*self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;

    fn score(criticals: usize, warnings: usize, suggestions: usize) -> String {
        let findings: Vec<Finding> = Severity::ALL
            .into_iter()
            .zip([criticals, warnings, suggestions])
            .flat_map(|(severity, count)| {
                vec![Finding::new(severity, Kind::Correctness, "test", String::new()); count]
            })
            .collect();
        Score::of(&findings).to_string()
    }

    #[test]
    fn findings_cost_by_severity() {
        assert_eq!(score(0, 0, 0), "10/10");
        assert_eq!(score(1, 1, 1), "5.9/10");
        assert_eq!(score(0, 0, 40), "9.5/10");
        assert_eq!(score(4, 0, 0), "0/10");
    }

    #[test]
    fn a_given_score_is_cut_and_a_bar_is_raised() {
        assert_eq!(Score::try_from(9.499), Ok(Score(94)));
        assert_eq!(Score::reaching(9.41), Ok(Score(95)));
        for tenths in 0..=100 {
            let number = f64::from(Score(tenths));
            assert_eq!(Score::try_from(number), Ok(Score(tenths)));
            assert_eq!(Score::reaching(number), Ok(Score(tenths)));
        }
        for number in [-0.1, 10.1, f64::NAN] {
            assert!(Score::try_from(number).is_err());
        }
    }
}
