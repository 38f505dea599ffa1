#!/usr/bin/env python3
"""Count the criticals of whole trees that get a fix or a proposal. docs/built-in-fixes.md has the method."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from score import Json, clone_of, read_table, require_clones, review

KINDS = ("security", "performance")


def criticals(binary: str, clone: Path, commit: str) -> dict[str, Json]:
    findings = review(binary, clone, "--all", "--to", commit)
    if findings is None:
        sys.exit(f"the review of {clone} did not finish")
    return {it["id"]: it for it in findings if it["severity"] == "critical" and it["kind"] in KINDS}


def after_patch(binary: str, clone: Path, commit: str, patch: bytes) -> dict[str, Json]:
    """The patch goes into a throwaway repository that borrows the clone's objects."""
    with tempfile.TemporaryDirectory() as folder:

        def git(*words: str, given: bytes = b"") -> str:
            return subprocess.check_output(["git", "-C", folder, *words], input=given).decode().strip()

        git("init", "--quiet")
        objects = git("-C", str(clone.resolve()), "rev-parse", "--path-format=absolute", "--git-path", "objects")
        Path(folder, ".git/objects/info/alternates").write_text(objects + "\n")
        git("read-tree", commit)
        git("apply", "--cached", "--whitespace=nowarn", given=patch)
        author = ["-c", "user.name=fixes", "-c", "user.email=fixes@localhost"]
        return criticals(binary, Path(folder), git(*author, "commit-tree", "-m", "Fix", git("write-tree", "--missing-ok")))


def outcomes(binary: str, clone: Path, commit: str) -> tuple[list[tuple[Json, str]], bytes]:
    """Each critical as `fixed`, `proposed` or `left`, and any that the patch adds as `added`; then the patch."""
    before = criticals(binary, clone, commit)
    command = [binary, "-C", str(clone), "review", "--all", "--to", commit, "--diff"]
    patch = subprocess.run(command, capture_output=True, check=False).stdout if before else b""
    after = after_patch(binary, clone, commit, patch) if patch else before
    # A critical whose code the patch only rewrote has a new id, and is not fixed.
    places = Counter((it["rule"], it["path"]) for key, it in after.items() if key not in before)
    found = []
    for key, it in before.items():
        is_rewritten = key not in after and places[it["rule"], it["path"]] > 0
        places[it["rule"], it["path"]] -= is_rewritten
        is_fixed = key not in after and not is_rewritten
        found.append((it, "fixed" if is_fixed else "proposed" if it["proposal"] else "left"))
    added = [(it, "added") for key, it in after.items() if key not in before and places[it["rule"], it["path"]] > 0]
    return found + added, patch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/review-cycle")
    parser.add_argument("--repos", type=Path, required=True, help="folder of clones named owner+name")
    parser.add_argument("--table", type=Path, required=True)
    parser.add_argument("--keep", type=Path, help="folder for the patches and findings of the trees that are not set aside")
    args = parser.parse_args()
    labels = read_table(args.table)
    require_clones(args.repos, labels)
    sets = {it["set"] for it in labels}
    aside = {repo for name in sets for repo in sorted({it["repo"] for it in labels if it["set"] == name}, key=str.lower)[2::3]}
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    seen: set[tuple[str, str]] = set()
    for repo, commit in dict.fromkeys((it["repo"], it["faulty"]) for it in labels):
        found, patch = outcomes(args.binary, clone_of(args.repos, repo), commit)
        # Several trees of one repository share most of their findings.
        found = [it for it in found if (repo, it[0]["id"]) not in seen]
        seen.update((repo, it["id"]) for it, _ in found)
        for finding, outcome in found:
            for group in ["set aside"] if repo in aside else ["studied", f"studied: {finding['rule']}"]:
                tally[group][outcome] += 1
        if args.keep and found and repo not in aside:
            args.keep.mkdir(parents=True, exist_ok=True)
            kept = {"repo": repo, "commit": commit, "findings": found, "patch": patch.decode(errors="replace")}
            (args.keep / f"{repo.replace('/', '+')}-{commit[:8]}.json").write_text(json.dumps(kept))
    print(json.dumps(tally, sort_keys=True))


if __name__ == "__main__":
    main()
