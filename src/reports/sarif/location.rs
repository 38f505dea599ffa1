//! Places, as SARIF spells them.

use engine::repo_path;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::reports::issues::Place;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn artifact(path: &str) -> Value {
    // A reviewer may name an absolute path in a trace, and `//` would make that a host.
    let bytes = repo_path::to_bytes(path.trim_start_matches('/'));
    json!({"uri": percent_encode(&bytes, ESCAPED).to_string(), "uriBaseId": "%SRCROOT%"})
}

pub fn location(place: &Place) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": artifact(&place.path),
        "region": {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        },
    }})
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_uri_spells_the_bytes_of_the_name() {
        let uri = |path| super::artifact(path)["uri"].clone();
        assert_eq!(uri("c:/a b#1%/я\u{10ffe9}.py"), "c%3A/a%20b%231%25/%D1%8F%E9.py");
        assert_eq!(uri("//host/a.py"), "host/a.py");
    }
}
