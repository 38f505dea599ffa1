#!/usr/bin/env python3
"""Compare `backtracking-regex` with recheck, on the regular expressions in some clones. docs/accuracy.md has the method."""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from score import review

LITERAL = re.compile(r"[=(,:] ?/((?:[^/\\\[\n*]|\\.|\[(?:[^\]\\\n]|\\.)+\])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)+\])*)/([gim]*)[.,;)]")
JUDGE = """
const { checkSync } = require(process.argv[1]);
const verdict = ([source, flags]) => checkSync(source, flags, { checker: "automaton", timeout: 3000 });
const all = JSON.parse(require("fs").readFileSync(0)).map(verdict);
console.log(JSON.stringify(all.map((it) => it.status === "vulnerable" ? it.complexity.type : it.status)));
"""


def literals(clone: Path) -> set[tuple[str, str]]:
    command = ["git", "-C", str(clone), "grep", "-Ih", "/[gim]*[.,;)]", "HEAD", "--", "*.js", "*.ts"]
    lines = subprocess.run(command, check=False, capture_output=True, text=True, errors="replace").stdout.splitlines()
    found = {(it[1], it[2]) for line in lines if len(line) < 300 for it in LITERAL.finditer(line)}
    return {it for it in found if re.search(r"[*+]", it[0])}


def reported(binary: str, patterns: list[tuple[str, str]]) -> set[int]:
    """In a published package, every pattern that is not linear is reported."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "package.json").write_text('{"name": "patterns"}')
        (folder / "index.js").write_text("".join(f"exports.p{at} = /{it[0]}/{it[1]};\n" for at, it in enumerate(patterns)))
        subprocess.run(["git", "init", "--quiet", name], check=True)
        return {it["line"] - 1 for it in review(binary, folder, "--all") or [] if it["rule"] == "backtracking-regex"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/review-cycle")
    parser.add_argument("--recheck", type=Path, required=True, help="the folder of the npm package")
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("clones", type=Path, nargs="+")
    args = parser.parse_args()
    patterns = random.Random(1).sample(sorted(set().union(*map(literals, args.clones))), args.sample)
    judged = subprocess.check_output(["node", "-e", JUDGE, str(args.recheck.resolve())], input=json.dumps(patterns), text=True)
    known = [(pattern, verdict) for pattern, verdict in zip(patterns, json.loads(judged)) if verdict != "unknown"]
    ours = reported(args.binary, [pattern for pattern, _ in known])
    for at, (pattern, verdict) in enumerate(known):
        if (verdict != "safe") != (at in ours):
            print(f"{verdict:12} /{pattern[0]}/{pattern[1]}")
    print(json.dumps(Counter(f"{verdict}, {'reported' if at in ours else 'passed'}" for at, (_, verdict) in enumerate(known))))


if __name__ == "__main__":
    main()
