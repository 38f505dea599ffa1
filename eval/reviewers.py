#!/usr/bin/env python3
"""Score any reviewer on a table of labelled changes. docs/models.md has the method.

The table's columns are separated by tabs:
  commit     a commit with one parent
  direction  `reverse` for a fix, which is reviewed backwards and so brings its fault;
             `forward` for a commit that should pass
  paths      optional, with commas between them: the review is narrowed to these, so that
             the tests of a fix do not give its fault away
  repo       with --repos: `owner/name`
"""

import argparse
import json
import math
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from score import HERE, clone_of, read_table, require_clones

Json = dict[str, Any]
Z_95 = 1.96


@dataclass
class Result:
    is_faulty: bool
    criticals: int
    warnings: int
    refuted: int
    input_tokens: int
    output_tokens: int
    seconds: float


def review(args: argparse.Namespace, case: dict[str, str]) -> Json:
    sides = [f"{case['commit']}^", case["commit"]]
    old, new = sides if case["direction"] == "forward" else reversed(sides)
    clone = clone_of(args.repos, case["repo"]) if args.repos else args.repo
    command = [args.binary, "-C", str(clone), "review", "--format", "json", "--from", old, "--to", new]
    command += [word for name in args.reviewer for word in ("--reviewer", name)]
    command += [] if args.reuse else ["--no-cache"]
    command += ["--", *filter(None, (case.get("paths") or "").split(","))]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    report: Json = json.loads(done.stdout) if done.stdout else {"error": {"message": done.stderr}}
    return report


def measure(args: argparse.Namespace, case: dict[str, str]) -> Result | None:
    """None if the review did not happen."""
    started = time.monotonic()
    report = review(args, case)
    seconds = time.monotonic() - started
    title = f"{case.get('repo') or ''} {case['commit'][:10]} {case['direction']}".strip()
    if report["error"]:
        print(f"{title}: error: {report['error']['message'].strip()}")
        return None
    # review-cycle's own findings, such as `not-reviewed`, are no reviewer's.
    findings = [it for it in report["findings"] if it["severity"] != "suggestion" and it["reviewer"] != "review-cycle"]
    print(f"{title}: {report['outcome']}")
    for it in findings:
        print(f"    {it['severity']} {it['path']}:{it['line']} {it['message']}")
    return Result(
        is_faulty=case["direction"] == "reverse",
        criticals=sum(it["severity"] == "critical" for it in findings),
        warnings=sum(it["severity"] == "warning" for it in findings),
        refuted=sum(any(view["stance"] == "refutes" for view in it.get("opinions", [])) for it in findings),
        input_tokens=sum(step["input_tokens"] for step in report["usage"]),
        output_tokens=sum(step["output_tokens"] for step in report["usage"]),
        seconds=seconds,
    )


def share(hits: list[bool]) -> str:
    """With Wilson's 95% interval."""
    count, total = sum(hits), len(hits)
    if not total:
        return "no such change"
    middle, weight = count + Z_95**2 / 2, total + Z_95**2
    spread = Z_95 * math.sqrt(count * (total - count) / total + Z_95**2 / 4)
    return f"{count} of {total} ({abs(middle - spread) / weight:.0%} to {(middle + spread) / weight:.0%})"


def summarise(results: list[Result], errors: int) -> None:
    faulty = [it for it in results if it.is_faulty]
    ordinary = [it for it in results if not it.is_faulty]
    rows = {
        "faults found": share([it.criticals + it.warnings > 0 for it in faulty]),
        "faults blocked": share([it.criticals > 0 for it in faulty]),
        "ordinary blocked": share([it.criticals > 0 for it in ordinary]),
        "on ordinary": f"{sum(it.criticals for it in ordinary)} critical, {sum(it.warnings for it in ordinary)} warning",
        "refuted": f"{sum(it.refuted for it in faulty)} on faults, {sum(it.refuted for it in ordinary)} on ordinary",
        "tokens": f"{sum(it.input_tokens for it in results)} in, {sum(it.output_tokens for it in results)} out",
        "seconds": f"{sum(it.seconds for it in results):.0f}",
        "errors": f"{errors}, left out of the above",
    }
    print("", *(f"{name:17} {value}" for name, value in rows.items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--repo", type=Path, help="the one repository that holds the commits")
    where.add_argument("--repos", type=Path, help="a folder of clones, each named owner+name")
    parser.add_argument("--reviewer", action="append", required=True, help="as for review-cycle (repeatable)")
    parser.add_argument("--table", type=Path, default=HERE / "logic.tsv")
    parser.add_argument("--binary", default="review-cycle")
    parser.add_argument("--reuse", action="store_true", help="take saved reviews, whose tokens are then not counted")
    args = parser.parse_args()
    cases = read_table(args.table)
    for number, case in enumerate(cases, start=2):
        if not case.get("commit") or case.get("direction") not in ("forward", "reverse"):
            sys.exit(f"{args.table}:{number}: a row needs a `commit`, and `forward` or `reverse` as its `direction`")
        if args.repos and not case.get("repo"):
            sys.exit(f"{args.table}:{number}: with --repos, a row needs a `repo`")
    if args.repos:
        require_clones(args.repos, cases)
    results = [result for case in cases if (result := measure(args, case))]
    summarise(results, len(cases) - len(results))
    sys.exit(len(results) < len(cases))


if __name__ == "__main__":
    main()
