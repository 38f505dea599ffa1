#!/usr/bin/env python3
"""Writes the fuzzers' first inputs into corpus/, from the project's own tests and docs."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCE = re.compile(r"^```(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
RUST_STRING = re.compile(r'r#"(.*?)"#|"((?:[^"\\]|\\.)*)"', re.DOTALL)
SIGNS = {"diff": "", "unchanged": " ", "deleted": "-"}

PLACE = {"artifactLocation": {"uri": "a%20b.py", "uriBaseId": "R"}, "region": {"startLine": 2}}
RULE = {"id": "a", "messageStrings": {"m": {"text": "{0}"}}, "properties": {"tags": ["cwe-89"]}}
RESULT = {
    "ruleIndex": 0,
    "level": "error",
    "message": {"id": "m", "arguments": ["b"]},
    "properties": {"security-severity": "8.1"},
    "locations": [{"physicalLocation": PLACE}],
    "codeFlows": [{"threadFlows": [{"locations": [{"location": {"physicalLocation": PLACE}}]}]}],
}
RUN = {
    "tool": {"driver": {"rules": [RULE]}},
    "invocations": [{"executionSuccessful": True}],
    "originalUriBaseIds": {"R": {"uri": "file:///repository/"}},
    "results": [RESULT],
}


def changes() -> Iterator[str]:
    for rule in ROOT.glob("crates/analyzer/tests/rules/*/*.md"):
        for case in re.split(r"^## ", rule.read_text(), flags=re.MULTILINE)[1:]:
            yield "".join(as_diff(info.split(), body) for info, body in FENCE.findall(case))


def as_diff(info: list[str], body: str) -> str:
    if "fix" in info:
        return ""
    sign = next((SIGNS[word] for word in info if word in SIGNS), "+")
    lines = (re.sub(r"[ #/-]* <- .*", "", line) for line in body.splitlines())
    return f"@@ {info[-1]}\n" + "".join(f"{sign + line or ' '}\n" for line in lines)


def texts() -> Iterator[str]:
    yield "report\n" + json.dumps({"version": "2.1.0", "runs": [RUN]})
    for reader in ROOT.glob("crates/backends/src/reports/**/*.rs"):
        for raw, escaped in RUST_STRING.findall(reader.read_text().partition("#[test]")[2]):
            yield "report\n" + (raw or escaped.replace("\\\n", "").replace("\\n", "\n"))
    for page in ROOT.glob("docs/*.md"):
        fences = FENCE.findall(page.read_text())
        yield from (f"configuration\n{body}" for info, body in fences if info == "toml")
    for path, comment in {"a.py": "#", "a.tsx": "//", "a.rs": "//", "a.sql": "--"}.items():
        yield f"{path}\n{comment} review-cycle: allow(xss) ours\npassword = 'Tulip4Harbour' /* `a` */"


def main() -> None:
    for target, inputs in {"change": changes(), "text": texts()}.items():
        folder = ROOT / "fuzz/corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        for data in map(str.encode, inputs):
            (folder / hashlib.sha256(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main()
