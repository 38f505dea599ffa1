//! Reads token counts, which every vendor splits up in its own way.

use cycle::Usage;
use serde_json::Value;

/// Adds up the numbers at these JSON pointers.
pub(crate) fn count(counts: &Value, input: &[&str], output: &[&str]) -> Usage {
    let sum = |pointers: &[&str]| {
        pointers.iter().filter_map(|it| counts.pointer(it)?.as_u64()).fold(0, u64::saturating_add)
    };
    Usage { input_tokens: sum(input), output_tokens: sum(output), ..Usage::default() }
}
