#!/usr/bin/env python3
"""Score the built-in reviewer on real public history. docs/accuracy.md has the method."""

import argparse
import csv
import json
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
FLOW_CWES = {22, 78, 79, 89, 90, 94, 502, 601, 643}

# A finding matches a label of its own CWE, or of another in one of these groups.
RELATED_CWES = [
    {16, 215, 489, 942}, {20, 915}, {22, 23, 29, 36, 73}, {77, 78, 88}, {79, 80, 83, 87}, {89, 564, 943}, {90, 91, 643},
    {94, 95, 917, 1336}, {200, 209, 256, 312, 532, 538, 548}, {252, 390, 391}, {259, 321, 798},
    {284, 285, 287, 306, 636, 639, 862, 863}, {295, 345, 347}, {307, 400, 770}, {326, 327, 328, 916}, {330, 338},
    {362, 367, 662}, {611, 776}, {614, 1004}, {730, 1333},
]  # fmt: skip
NEAR_LINES = 10

Json = dict[str, Any]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def clone_of(repos: Path, repo: str) -> Path:
    folder = repos / repo.replace("/", "+")
    return folder / "repo" if any((folder / "repo" / it).exists() for it in ("HEAD", ".git")) else folder


def require_clones(repos: Path, rows: list[dict[str, str]]) -> None:
    missing = sorted({r["repo"] for r in rows if not clone_of(repos, r["repo"]).exists()})
    if missing:
        sys.exit(f"{len(missing)} clones are missing: {' '.join(missing)}")


def review(binary: str, clone: Path, *selection: str) -> list[Json] | None:
    """The findings of one review, or None if it did not finish."""
    command = [binary, "-C", str(clone), "review", "--format", "json", *selection]
    try:
        done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=300)
    except subprocess.TimeoutExpired:
        print(f"error   {clone} {' '.join(selection)}: timed out")
        return None
    if done.returncode not in (0, 1):
        print(f"error   {clone} {' '.join(selection)}: {done.stderr.strip()[-200:]}")
        return None
    findings: list[Json] = json.loads(done.stdout)["findings"]
    return findings


def matching(findings: list[Json], case: dict[str, str], severities: set[str]) -> list[Json]:
    return [f for f in findings if f["kind"] == case["kind"] and f["severity"] in severities]


def is_located(finding: Json, case: dict[str, str]) -> bool:
    # A break or a cycle has no one right file: the definition, the re-export or any member.
    if case["kind"] in ("breaking", "architecture"):
        return True
    return case["path"] in {finding["path"], *(step["path"] for step in finding["trace"])}


def score_cases(args: argparse.Namespace) -> Json:
    cases = [c for c in read_table(args.table) if args.kind in (None, c["kind"])]
    require_clones(args.repos, cases)
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        clone, commit = clone_of(args.repos, case["repo"]), case["commit"]
        old, new = (f"{commit}^", commit) if case["direction"] == "forward" else (commit, f"{commit}^")
        checks = [(old, new, case["expect"])]
        if case["direction"] == "reverse" and case["kind"] in ("security", "performance"):
            checks.append((new, old, "pass"))
        for start, end, expect in checks:
            findings = review(args.binary, clone, "--from", start, "--to", end)
            if findings is None:
                right = False
            elif expect == "pass":
                right = not matching(findings, case, {"critical"})
            else:
                severities = {"critical", "warning"} if expect == "flag" else {"critical"}
                right = any(is_located(f, case) for f in matching(findings, case, severities))
            count = tally[case["kind"]]
            count["clean" if expect == "pass" else "faulty"] += 1
            count["passed" if expect == "pass" else "caught"] += right
            if not right:
                label = "blocked" if expect == "pass" else "missed "
                print(f"{label} {case['repo']} {start[:10]}..{end[:10]} {case['path']}: {case['what']}")
    return tally


def answers(finding: Json, label: dict[str, str], near: int = NEAR_LINES) -> bool:
    cwes = set(map(int, label["cwe"].split(",")))
    if not any(finding["cwe"] in group and group & cwes for group in (cwes, *RELATED_CWES)):
        return False
    first, _, last = label["lines"].partition("-")
    lines = [it["line"] or 0 for it in (finding, *finding["trace"]) if it["path"] in label["path"].split(",")]
    return any(not first or int(first) - near <= line <= int(last or first) + near for line in lines)


def score_labelled(args: argparse.Namespace) -> Json:
    labels = read_table(args.table)
    require_clones(args.repos, labels)
    trees: dict[tuple[str, str, str], list[dict[str, str]]] = defaultdict(list)
    for label in labels:
        trees[label["set"], label["repo"], label["faulty"]].append(label)
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, repo, commit), own in trees.items():
        repos = sorted({it[1] for it in trees if it[0] == name}, key=str.lower)
        count = tally[f"{name}, set aside" if repo in repos[2::3] else name]
        findings = review(args.binary, clone_of(args.repos, repo), "--all", "--to", commit) or []
        findings = [it for it in findings if it["severity"] != "suggestion"]
        faults = [it for it in own if it["expect"] == "found"]
        count["reported"] += len(findings)
        for label in own:
            near = [it for it in findings if answers(it, label)]
            if label in faults:
                count.update(faults=1, found=bool(near), blocked=any(it["severity"] == "critical" for it in near))
            else:
                # The finding of a real fault nearby springs no trap.
                is_sprung = any(answers(it, label, 0) or not any(answers(it, fault) for fault in faults) for it in near)
                count.update(traps=1, sprung=is_sprung)
    return {name: {key: int(value) for key, value in count.items()} for name, count in sorted(tally.items())}


def score_ordinary(args: argparse.Namespace) -> Json:
    rows = read_table(args.table)
    require_clones(args.repos, rows)
    tally = Counter(commits=len(rows), blocked=0, warned=0, errors=0)
    seconds = []
    for row in rows:
        commit, started = row["commit"], time.perf_counter()
        findings = review(args.binary, clone_of(args.repos, row["repo"]), "--from", f"{commit}^", "--to", commit)
        seconds.append(time.perf_counter() - started)
        if findings is None:
            tally["errors"] += 1
            continue
        critical = [f for f in findings if f["severity"] == "critical"]
        tally["blocked"] += bool(critical)
        tally["warned"] += any(f["severity"] == "warning" for f in findings)
        for kind in {f["kind"] for f in critical}:
            tally[f"blocked for {kind}"] += 1
        for f in critical:
            print(f"blocked {row['repo']} {commit[:10]} {f['rule']} {f['path']}:{f['line']} {f['message']}")
    seconds.sort()
    return {**tally, "median_s": round(seconds[len(seconds) // 2], 3), "max_s": round(seconds[-1], 3)}


def score_owasp(args: argparse.Namespace) -> Json:
    require_clones(args.repos, [{"repo": args.suite}])
    clone = clone_of(args.repos, args.suite)

    def git(*words: str) -> str:
        return subprocess.check_output(["git", "-C", str(clone), *words], text=True)

    key = next(n for n in git("ls-tree", "--name-only", "HEAD").split() if n.startswith("expectedresults"))
    findings = review(args.binary, clone, "--all", "--to", "HEAD")
    if findings is None:
        sys.exit("the review did not finish")
    flagged = {
        (name, f["cwe"])
        for f in findings
        if f["severity"] != "suggestion"
        for place in (f, *f["trace"])
        for name in re.findall(r"BenchmarkTest\d+", place["path"] or "")
    }
    counts: dict[tuple[str, int], Counter[tuple[str, bool]]] = defaultdict(Counter)
    for name, category, real, label, *_ in csv.reader(git("show", f"HEAD:{key}").strip().splitlines()[1:]):
        counts[category, int(label)][real, (name, int(label)) in flagged] += 1
    scores = {}
    for (category, cwe), n in sorted(counts.items()):
        found, false = (n[real, True] / (n[real, True] + n[real, False]) for real in ("true", "false"))
        scores[cwe] = 100 * (found - false)
        print(f"{category:16} CWE-{cwe:<4} found {found:4.0%}  false {false:4.0%}")
    flow = [score for cwe, score in scores.items() if cwe in FLOW_CWES]
    return {"score": round(sum(scores.values()) / len(scores), 1), "flow_score": round(sum(flow) / len(flow), 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/review-cycle")
    parser.add_argument("--repos", type=Path, required=True, help="folder of clones named owner+name")
    commands = parser.add_subparsers(required=True)
    cases = commands.add_parser("cases", help="changes with a known fault, and look-alikes")
    cases.add_argument("--table", type=Path, default=HERE / "cases.tsv")
    cases.add_argument("--kind", choices=["security", "performance", "data-loss", "breaking", "architecture"])
    cases.set_defaults(score=score_cases)
    labelled = commands.add_parser("labelled", help="whole trees with faults that others have labelled")
    labelled.add_argument("--table", type=Path, required=True)
    labelled.set_defaults(score=score_labelled)
    ordinary = commands.add_parser("ordinary", help="how often everyday commits are blocked")
    ordinary.add_argument("--table", type=Path, default=HERE / "ordinary.tsv")
    ordinary.set_defaults(score=score_ordinary)
    owasp = commands.add_parser("owasp", help="the OWASP Benchmark score")
    owasp.add_argument("--suite", default="OWASP-Benchmark/BenchmarkJava")
    owasp.set_defaults(score=score_owasp)
    args = parser.parse_args()
    print(json.dumps(args.score(args)))


if __name__ == "__main__":
    main()
