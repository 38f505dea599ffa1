//! Keeps secrets out of all that is shown, journalled or sent. Masking keeps lines and columns.

use cycle::Finding;

pub(crate) fn masked(text: &str) -> String {
    analyzer::mask(text).into_owned()
}

pub(crate) fn mask_finding(finding: &mut Finding) {
    let steps = finding.trace.iter_mut().map(|step| &mut step.message);
    for text in [&mut finding.message].into_iter().chain(&mut finding.help).chain(steps) {
        *text = masked(text);
    }
}
