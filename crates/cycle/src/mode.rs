use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Finding, Kind, Score};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Autonomous,
    Human,
    Quick,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Autonomous, Self::Human, Self::Quick];

    pub fn name(self) -> &'static str {
        match self {
            Self::Autonomous => "autonomous",
            Self::Human => "human",
            Self::Quick => "quick",
        }
    }

    pub fn reports(self, finding: &Finding) -> bool {
        let in_focus = matches!(
            finding.kind,
            Kind::Correctness | Kind::Security | Kind::Breaking | Kind::DataLoss
        );
        self != Self::Quick || finding.is_critical() || in_focus
    }
}

/// The numbers that a mode's table is read with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    pub mode: Mode,
    pub threshold: Score,
    pub max_cycles: u32,
    pub min_score: Option<Score>,
}

impl Policy {
    pub fn of(mode: Mode) -> Self {
        let (tenths, max_cycles) = match mode {
            Mode::Autonomous | Mode::Human => (95, 3),
            Mode::Quick => (85, 1),
        };
        Self { mode, threshold: Score::from_tenths(tenths), max_cycles, min_score: None }
    }

    pub fn is_under_floor(&self, score: Score) -> bool {
        self.min_score.is_some_and(|floor| score < floor)
    }
}
