"""Each known tool, for real: `init` finds it, an old complaint passes, and a new one is found at its place."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import Repo

WORKFLOW = "on: issues\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
UNTRUSTED = "      - run: echo ${{ github.event.issue.%s }}\n"
TYPED = {"a.py": "def f(x: int) -> int:\n    return x\n", "b.py": "from a import f\n\nf(1)\nold: int = ''\n"}
RETYPED = {"a.py": "def f(x: str) -> str:\n    return x\n"}
SCRIPTS = {"a.ts": "export const f = (x: number) => x;\n", "b.ts": "import { f } from './a';\nconst old: number = '';\nf(1);\n"}
RESCRIPTED = {"a.ts": "export const f = (x: string) => x;\n"}
GO = {"go.mod": "module example.invalid/a\n\ngo 1.19\n"}
PRINTS = 'package a\n\nimport "fmt"\n\nfunc A() { fmt.Printf("%d", "old") }\n'
PRINTS_MORE = {"a.go": PRINTS + 'func B() { fmt.Printf("%s", 1) }\n'}


@dataclass
class Case:
    tool: str
    program: str
    old: dict[str, str]
    new: dict[str, str]
    place: str


CASES = [
    Case("ruff", "ruff", {"ruff.toml": "lint.select = ['F']\n", "a.py": "import os\n"}, {"a.py": "import re\nimport os\n"}, "a.py:1"),
    Case("mypy", "mypy", TYPED | {"mypy.ini": "[mypy]\n"}, RETYPED, "b.py:3"),
    Case("pyright", "pyright", TYPED | {"pyrightconfig.json": "{}"}, RETYPED, "b.py:3"),
    Case("tsc", "tsc", SCRIPTS | {"tsconfig.json": "{}"}, RESCRIPTED, "b.ts:3"),
    Case(
        "tsc",
        "tsc",
        {f"web/{path}": text for path, text in SCRIPTS.items()}
        | {"web/tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}', "web/tsconfig.app.json": "{}"},
        {"web/a.ts": RESCRIPTED["a.ts"]},
        "web/b.ts:3",
    ),
    Case(
        "eslint",
        "eslint",
        {"eslint.config.mjs": "export default [{ rules: { 'no-var': 'error' } }];\n", "a.js": "var a;\n"},
        {"a.js": "var b;\nvar a;\n"},
        "a.js:1",
    ),
    Case("biome", "biome", {"biome.json": "{}", "a.js": "export const a = (x) => x == 1;\n"}, {"b.js": "\nexport const b = (x) => x == 2;\n"}, "b.js:2"),
    Case(
        "clippy",
        "cargo",
        {"Cargo.toml": "[package]\nname = 'a'\nedition = '2021'\n", "src/lib.rs": "pub fn a() -> u8 { return 1; }\n"},
        {"src/lib.rs": "pub fn b() -> u8 { return 2; }\npub fn a() -> u8 { return 1; }\n"},
        "src/lib.rs:1",
    ),
    Case("go-vet", "go", GO | {"a.go": PRINTS}, PRINTS_MORE, "a.go:6"),
    Case("go-vet", "go", GO | {"a.go": "package a\n\nfunc A() {}\n", "b.go": "package a\n\nfunc B() { A() }\n"}, {"a.go": "package a\n"}, "b.go:3"),
    Case(
        "golangci-lint",
        "golangci-lint",
        GO | {".golangci.yml": "version: '2'\n", "a.go": "package a\n\nfunc a() {}\n"},
        {"a.go": "package a\n\nfunc b() {}\nfunc a() {}\n"},
        "a.go:3",
    ),
    Case("shellcheck", "shellcheck", {".shellcheckrc": "", "my ü.sh": "#!/bin/sh\ncd a\n"}, {"my ü.sh": "#!/bin/sh\ncd b\ncd a\n"}, "my ü.sh:2"),
    *(
        Case(tool, tool, {f".github/{tool}.yml": settings, ".github/workflows/a.yml": WORKFLOW + UNTRUSTED % "title"},
             {".github/workflows/a.yml": WORKFLOW + UNTRUSTED % "title" + UNTRUSTED % "body"}, ".github/workflows/a.yml:8")
        for tool, settings in [("actionlint", ""), ("zizmor", "rules: {}\n")]
    ),
    Case("hadolint", "hadolint", {".hadolint.yaml": "ignored: []\n", "Dockerfile": "FROM a\n"}, {"Dockerfile": "FROM a\nWORKDIR b\n"}, "Dockerfile:2"),
    Case(
        "ast-grep",
        "ast-grep",
        {"sgconfig.yml": "ruleDirs: [rules]\n", "rules/a.yml": "id: quiet\nlanguage: python\nseverity: error\nmessage: Log it\nrule: {pattern: print($A)}\n", "a.py": "print(1)\n"},
        {"a.py": "print(2)\nprint(1)\n"},
        "a.py:1",
    ),
    Case(
        "semgrep",
        "semgrep",
        {".semgrep.yml": "rules: [{id: quiet, languages: [python], severity: ERROR, message: Log it, pattern: print(...)}]\n", "a.py": "print(1)\n"},
        {"a.py": "print(2)\nprint(1)\n"},
        "a.py:1",
    ),
]
# These are large, so CI does without them.
OPTIONAL = {"golangci-lint", "hadolint", "semgrep"}


def write(repo: Repo, files: dict[str, str]) -> None:
    for path, text in files.items():
        (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
        repo.write(path, text)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.tool)
def test_only_the_new_complaint_counts(repo: Repo, case: Case) -> None:
    if case.tool in OPTIONAL and not shutil.which(case.program):
        pytest.skip(f"{case.program} is not installed")
    repo.env |= {"LANG": "C.UTF-8", "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}
    (repo.root / "shop.py").unlink()
    write(repo, case.old | {".gitignore": "target\nCargo.lock\n*.tsbuildinfo\n"})
    assert f"Added and trusted {case.tool}" in repo.sh("review-cycle init --checks --no-hooks")
    repo.sh("git add -A; git commit -qm old")
    write(repo, case.new)

    # The working tree is checked in place, and the index in a copy.
    for command in ["review-cycle review", "git add -A; touch later; review-cycle review --staged"]:
        report = json.loads(repo.sh(f"{command} --format json 2>/dev/null || true"))
        assert not report["error"], report["error"]
        found = [f"{it['path']}:{it['line']}" for it in report["findings"] if it["reviewer"] == case.tool]
        assert found == [case.place], report["findings"]
        assert report["coverage"]["checked"][case.tool] == list(case.new)
        assert not report["coverage"]["skipped"]


def with_mypy(repo: Repo, old: dict[str, str]) -> None:
    (repo.root / "shop.py").unlink()
    write(repo, old | {"review-cycle.toml": "[[checks]]\nname = 'mypy'\nblocks = true\n"})
    repo.sh("review-cycle trust; git add -A; git commit -qm old")
    repo.write("b.py", "b: int = 'text'\n")


def test_a_change_cannot_turn_a_strict_check_off(repo: Repo) -> None:
    with_mypy(repo, {"a.py": "a = 1\n"})
    repo.write("mypy.ini", "[mypy]\nignore_errors = True\n")
    assert "b.py:1" in repo.sh("review-cycle review --strict --trust", 1)
    repo.sh("review-cycle review --strict --trust --accept-new-waivers")


def test_a_check_that_stops_at_an_old_error_is_no_pass(repo: Repo) -> None:
    with_mypy(repo, {"a.py": "print 'old'\n"})
    assert "stops at an old error in a.py:1" in repo.sh("review-cycle review", 2)


def test_the_baseline_keeps_what_a_stopped_check_did_not_reach(repo: Repo) -> None:
    with_mypy(repo, {"a.py": "a = 1\n"})
    assert "has 1 finding" in repo.sh("review-cycle baseline")
    repo.write("a.py", "def (:\n")
    assert "has 1 finding" in repo.sh("review-cycle baseline")
