//! What work costs, and how much it may.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Cached ones included.
    pub input_tokens: u64,
    /// Reasoning included.
    pub output_tokens: u64,
    /// In US dollars, where the back end reports it.
    pub cost: Option<f64>,
    pub seconds: f64,
}

impl Usage {
    pub fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            input_tokens: sum.input_tokens.saturating_add(next.input_tokens),
            output_tokens: sum.output_tokens.saturating_add(next.output_tokens),
            cost: sum.cost.into_iter().chain(next.cost).reduce(|a, b| a + b),
            seconds: sum.seconds + next.seconds,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    pub seconds: Option<f64>,
}

impl Budget {
    /// The first limit that `usage` has reached, in words.
    pub fn spent_by(self, usage: Usage) -> Option<String> {
        let tokens = self.tokens.filter(|limit| usage.tokens() >= *limit);
        let cost = self.cost.filter(|limit| usage.cost.is_some_and(|cost| cost >= *limit));
        let seconds = self.seconds.filter(|limit| usage.seconds >= *limit);
        (tokens.map(|limit| format!("{limit} tokens")))
            .or(cost.map(|limit| format!("${limit}")))
            .or(seconds.map(|limit| format!("{limit} s")))
    }

    /// Each of its limits, and where it has none, that of `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.or(other.tokens),
            cost: self.cost.or(other.cost),
            seconds: self.seconds.or(other.seconds),
        }
    }

    /// The lower of each limit.
    pub fn within(self, other: Self) -> Self {
        let lower = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::min);
        Self {
            tokens: self.tokens.into_iter().chain(other.tokens).min(),
            cost: lower(self.cost, other.cost),
            seconds: lower(self.seconds, other.seconds),
        }
    }
}
