//! Reads one text. Its first line is `report`, `configuration`, or the name of a source file.

#![no_main]

mod mutation;

use std::path::Path;

use cycle::change::plain_text;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutation::mutate(data, size, max_size, seed)
});

fuzz_target!(|data: &[u8]| {
    let Some(end) = data.iter().position(|byte| *byte == b'\n') else { return };
    match (&data[..end], &data[end + 1..]) {
        (b"report", text) => report(text),
        (b"configuration", text) => engine::fuzzing::configuration(text),
        (path, text) => engine::fuzzing::source(&plain_text(path), &plain_text(text)),
    }
});

fn report(text: &[u8]) {
    let report = backends::read_report(text, "cmd:fuzz", Path::new("/repository"));
    for finding in report.iter().flat_map(|report| &report.findings) {
        assert!(finding.line != Some(0) && finding.line <= finding.end_line);
    }
}
