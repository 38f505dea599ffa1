//! The formats in which runners and runtimes say which lines ran.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use quick_xml::events::Event;
use regex::Regex;
use serde::Deserialize;

use super::Executed;
use crate::patterns::pattern;

/// By the report's own name for each file.
pub(super) type Report = BTreeMap<String, Executed>;

static GO_BLOCK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)\r?$"));

/// LCOV, Cobertura or Go's cover profile.
pub(super) fn read(text: &str) -> Report {
    let mut report = Report::new();
    let mut count = |file: &str, line: &str, hits: &str| {
        if let Ok(line) = line.parse() {
            *report.entry(file.replace('\\', "/")).or_default().entry(line).or_default() |=
                hits != "0";
        }
    };
    if text.starts_with("mode: ") {
        for (_, [file, first, last, hits]) in GO_BLOCK.captures_iter(text).map(|it| it.extract()) {
            let [first, last] = [first, last].map(|it| it.parse::<usize>().unwrap_or_default());
            (first..=last).for_each(|line| count(file, &line.to_string(), hits));
        }
    } else if text.starts_with('<') {
        let (mut reader, mut file) = (quick_xml::Reader::from_str(text), String::new());
        while let Ok(event) = reader.read_event() {
            let (Event::Start(tag) | Event::Empty(tag)) = &event else {
                if event == Event::Eof {
                    break;
                }
                continue;
            };
            let value = |name| {
                let attribute = tag.try_get_attribute(name).ok()??;
                Some(
                    attribute
                        .normalized_value(quick_xml::XmlVersion::Implicit1_0)
                        .ok()?
                        .into_owned(),
                )
            };
            file = value("filename").unwrap_or(file);
            if let Some((line, hits)) = value("number").zip(value("hits")) {
                count(&file, &line, &hits);
            }
        }
    } else {
        let mut file = "";
        for line in text.lines() {
            file = line.strip_prefix("SF:").unwrap_or(file);
            if let Some([line, hits, ..]) =
                line.strip_prefix("DA:").map(|it| Vec::from_iter(it.split(','))).as_deref()
            {
                count(file, line, hits);
            }
        }
    }
    report
}

/// What Node writes for each process into `NODE_V8_COVERAGE`.
#[derive(Deserialize)]
pub(super) struct V8Report {
    pub result: Vec<Script>,
}

#[derive(Deserialize)]
pub(super) struct Script {
    pub url: String,
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct Function {
    ranges: Vec<Counted>,
}

/// Offsets are in UTF-16 units.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Counted {
    start_offset: usize,
    end_offset: usize,
    count: u64,
}

impl Script {
    /// `None` if what ran was compiled from `text`, so that its offsets mean nothing there.
    pub fn executed(&self, text: &str) -> Option<Executed> {
        let ranges = Vec::from_iter(self.functions.iter().flat_map(|it| &it.ranges));
        let units = |text: &str| text.encode_utf16().count();
        // Node drops the byte order mark of an ES module, and keeps that of a script.
        let text = [text, text.trim_start_matches(cycle::change::BYTE_ORDER_MARK)]
            .into_iter()
            .find(|it| ranges.first().is_some_and(|whole| whole.end_offset == units(it)))?;
        let mut offset = 0;
        let lines = (1..).zip(text.split_inclusive('\n')).filter_map(|(number, line)| {
            offset += units(line);
            let code = Some(line.trim_start()).filter(|it| !it.is_empty())?;
            let start = offset - units(code);
            let around =
                ranges.iter().filter(|it| (it.start_offset..it.end_offset).contains(&start));
            Some((number, around.min_by_key(|it| it.end_offset - it.start_offset)?.count > 0))
        });
        Some(lines.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_formats_say_the_same() {
        let lcov = "TN:\r\nSF:src\\a&b.go\r\nDA:3,2,sum\r\nDA:4,0\r\nend_of_record\r\n";
        let go = "mode: set\nsrc/a&b.go:3.9,3.20 1 1\nsrc/a&b.go:3.20,4.2 1 0\n";
        let cobertura = r#"<?xml version="1.0"?><coverage><class filename="src/a&amp;b.go">
            <lines><line number="3" hits="2"/><line hits="0" number="4"></line></lines></class></coverage>"#;
        let expected = Report::from([("src/a&b.go".to_owned(), [(3, true), (4, false)].into())]);
        assert_eq!([lcov, go, cobertura].map(read), [(); 3].map(|()| expected.clone()));
    }
}
