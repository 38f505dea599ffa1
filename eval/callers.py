#!/usr/bin/env python3
"""How often is a fault found when its request data starts in an unchanged file? docs/accuracy.md has the method."""

import argparse
import json
import random
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from measure import commit_all, git, run
from score import Json, clone_of, require_clones

PROJECTS = {
    "django-helpdesk/django-helpdesk": "360bace463c7",
    "healthchecks/healthchecks": "29b5ec251059",
    "benbusby/whoogle-search": "13e52132e3b4",
    "louislam/uptime-kuma": "6398a9581d1c",
    "C4illin/ConvertX": "84e954948bb3",
    "sanluan/PublicCMS": "b0235a6701ed",
    "traccar/traccar": "9e5c458ad0bf",
    "usememos/memos": "76a762924306",
    "concourse/concourse": "95872ce1a3af",
    "rust-lang/docs.rs": "ad3fc7932dcc",
}
READ = re.compile(r"(\.(py|[jt]sx?|java|go|rs|toml)|go\.mod|(package|tsconfig)\.json|Mapper\w*\.xml)$")
FRONT_END = re.compile(r"static/|webapp/|^web/|frontend/|-web/")


class Plant(NamedTuple):
    # Matches the head of a function, up to the start of its body's first line.
    head: str
    # Runs the parameter that the head names.
    sink: str


SCRIPT = Plant(
    r"^\s*(?!if|for|while|switch|catch)(?:(?:export|default|static|async|function|const) )*[\w.]+(?:: | = )?"
    r"(?:async )?(?:function ?)?\((?P<name>\w+)[^\n()]*\)[^\n()]* \{\n",
    "eval({name});\n",
)
PLANTS = {
    ".py": Plant(
        r"^\s*(?:async )?def \w+\((?:self, |cls, )?(?!self\b|cls\b)(?P<name>\w+).*\).*:\n(?=\n*(?P<indent> +)\S)",
        "{indent}eval({name})\n",
    ),
    ".js": SCRIPT,
    ".ts": SCRIPT,
    ".java": Plant(
        r"^\s*(?:public|private|protected) [\w<>\[\], ]+ \w+\(.*?String (?P<name>\w+).*\{\n(?!\s*(?:super|this)\()",
        "Runtime.getRuntime().exec({name});\n",
    ),
    ".go": Plant(r"^func .*?[(,] ?(?P<name>\w+) string[,)].*\{\n", "planted.Command({name})\n"),
    ".rs": Plant(
        r"^\s*(?:pub\S* )?(?:async )?fn \w+.*?(?P<name>\w+): (?:&str|String).*\{\n",
        "std::process::Command::new({name});\n",
    ),
}


def plant(file: Path, only: int | None = None) -> dict[int, int]:
    """Puts a sink into each function, or into one. Returns the functions' numbers by their sinks' lines."""
    head, sink = PLANTS[file.suffix]
    text = file.read_text(encoding="utf-8", errors="replace")
    # A change to a generated file is not reviewed.
    if text.startswith("// Code generated "):
        return {}
    if file.suffix == ".go":
        text = re.sub(r"(?m)^package \w+$", r'\g<0>; import planted "os/exec"', text, count=1)
    planted, done, numbers = "", 0, {}
    for number, found in enumerate(re.finditer(head, text, re.MULTILINE)):
        if only in (None, number):
            planted += text[done : found.end()]
            numbers[planted.count("\n") + 1], done = number, found.end()
            planted += sink.format(**found.groupdict())
    if numbers:
        file.write_text(planted + text[done:], encoding="utf-8")
    return numbers


def check_out(clone: Path, commit: str, folder: Path) -> list[str]:
    paths = git(clone, "ls-tree", "-r", "-z", "--name-only", commit).split("\0")
    paths = [path for path in paths if READ.search(path) and not FRONT_END.search(path)]
    archive = subprocess.check_output(["git", "--literal-pathspecs", "archive", commit, *paths], cwd=clone)
    subprocess.run(["tar", "-xo", "-C", folder], input=archive, check=True)
    commit_all(folder)
    return paths


def traces(binary: Path, folder: Path, *selection: str) -> list[list[Json]]:
    """Of the flows that end in code or a command. The planted sinks are then taken out."""
    _, report = run(folder, [binary, "review", "--format", "json", *selection])
    git(folder, "checkout", "--quiet", "--", ".")
    findings = json.loads(report)["findings"]
    return [it["trace"] for it in findings if it["rule"] in ("code-injection", "command-injection")]


def score(binary: Path, folder: Path, paths: list[str], most: int) -> tuple[int, int]:
    """How many sinks were tried, and how many of them were found."""
    files = [path for path in paths if Path(path).suffix in PLANTS and (folder / path).is_file()]
    numbers = {(path, line): number for path in files for line, number in plant(folder / path).items()}
    crossing = [trace for trace in traces(binary, folder, "--all") if trace[0]["path"] != trace[-1]["path"]]
    reached = sorted({(trace[-1]["path"], trace[-1]["line"]) for trace in crossing} & numbers.keys())
    tried, found = random.Random(1).sample(reached, min(most, len(reached))), 0
    for path, line in tried:
        plant(folder / path, numbers[path, line])
        if traces(binary, folder):
            found += 1
        else:
            print(f"missed  {path}: function {numbers[path, line]}")
    return len(tried), found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default="target/release/review-cycle")
    parser.add_argument("--repos", type=Path, required=True, help="folder of clones named owner+name")
    parser.add_argument("--most", type=int, default=40, help="sinks to try in each project")
    args = parser.parse_args()
    require_clones(args.repos, [{"repo": repo} for repo in PROJECTS])
    for repo, commit in PROJECTS.items():
        with tempfile.TemporaryDirectory() as scratch:
            paths = check_out(clone_of(args.repos, repo), commit, Path(scratch))
            tried, found = score(args.binary.absolute(), Path(scratch), paths, args.most)
            print(f"{repo}: {found} of {tried}", flush=True)


if __name__ == "__main__":
    main()
