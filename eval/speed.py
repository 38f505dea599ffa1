#!/usr/bin/env python3
"""Measure the speed of review-cycle, beside ruff's. docs/performance.md has the method."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Command, Cost, commit_all, git, median, repeated, run, write
from score import clone_of, require_clones
from shapes import SHAPES

DJANGO, NEXT_DJANGO = "5.2", "5.2.1"
PROJECTS = {
    "JavaScript, TypeScript": "Mintplex-Labs/anything-llm",
    "Go": "golang/tools",
    "Java": "alibaba/nacos",
    "Rust": "rust-lang/cargo",
}
LOOP_FILES = 20_000
LOOP_CYCLES = 6


def table(*headings: str) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def verdict(target: str, holds: bool) -> str:
    return f"{target}: {'met' if holds else 'MISSED'}"


def django_source(version: str, downloads: Path, scratch: Path) -> Path:
    def archives() -> list[Path]:
        return list(downloads.glob(f"[Dd]jango-{version}.tar.gz"))

    if not archives():
        pip: Command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", downloads]
        subprocess.run([*pip, "--no-binary", "django", f"django=={version}"], check=True)
    folder = scratch / version
    folder.mkdir()
    subprocess.run(["tar", "-xof", archives()[0], "--strip-components=1", "-C", folder], check=True)
    return folder


def five_file_changes(old: Path, new: Path) -> list[list[Path]]:
    """The modules that the next release changed, in the order of their paths, five at a time."""
    modules = sorted(path.relative_to(old) for path in old.glob("django/**/*.py"))
    changed = [path for path in modules if (old / path).read_bytes() != (new / path).read_bytes()]
    return [changed[start : start + 5] for start in range(0, len(changed) - 4, 5)]


def advice(args: argparse.Namespace, tree: Path, edited: Path) -> Cost:
    event = {"hook_event_name": "PostToolUse", "session_id": "speed", "cwd": tree, "tool_input": {"file_path": edited}}
    fed = json.dumps(event, default=str)
    return median([run(tree, [args.binary, "hook"], (0,), fed)[0] for _ in range(args.repeats)])


def django(args: argparse.Namespace, scratch: Path) -> None:
    tree, later = (django_source(version, args.downloads, scratch) for version in (DJANGO, NEXT_DJANGO))
    commit_all(tree)
    lint: Command = [args.ruff, "check", "--no-cache", "--select", "S,PERF"]
    review: Command = [args.binary, "review"]
    # In turns, so that a change in the machine's load meets both.
    turns = [(run(tree, lint)[0], run(tree, [*review, "--all"])[0]) for _ in range(args.repeats)]
    ruff, whole = median([it[0] for it in turns]), median([it[1] for it in turns])
    changes, edits = [], []
    for paths in five_file_changes(tree, later):
        for path in paths:
            shutil.copyfile(later / path, tree / path)
        changes.append(median([run(tree, review)[0] for _ in range(args.repeats)]))
        edits += [advice(args, tree, path) for path in paths]
        git(tree, "checkout", "--quiet", "--", ".")

    def against_ruff(work: str, cost: Cost, most: float) -> None:
        ratio = cost.wall / ruff.wall
        holds = ratio <= most and cost.mebibytes < 1024
        row(work, cost.cells(), f"{ratio:.2f}", verdict(f"at most {most:g}, under 1 GiB", holds))

    table(f"Django {DJANGO}", "Wall, s", "CPU, s", "Peak, MiB", "Times ruff's wall", "Target")
    row("`ruff check --no-cache --select S,PERF`", ruff.cells(), "1.00", "")
    against_ruff("`review --all`", whole, 3)
    against_ruff(f"`review` of five files, median of {len(changes)} changes", median(changes), 1)
    against_ruff("`review` of five files, slowest change", max(changes), 1)
    for which, cost in ((f"median of {len(edits)} files", median(edits)), ("slowest file", max(edits))):
        row(f"Advice after an edit, {which}", cost.cells(), "", verdict("at most 0.1 s", cost.wall <= 0.1))


def ordinary(args: argparse.Namespace, scratch: Path) -> None:
    score = Path(__file__).resolve().with_name("score.py")
    cost, output = run(scratch, [sys.executable, score, "--binary", args.binary, "--repos", args.repos, "ordinary"], (0,))
    result = json.loads(output.splitlines()[-1])
    holds = result["median_s"] < 0.25 and result["max_s"] < 3 and not result["errors"]
    table("Ordinary commits", "Median, s", "Slowest, s", "Mean CPU, s", "Peak, MiB", "Target")
    row(
        "{commits}, of which {blocked} blocked, {warned} warned, {errors} failed".format(**result),
        f"{result['median_s']:.2f} | {result['max_s']:.2f} | {cost.cpu / result['commits']:.2f} | {cost.mebibytes:.0f}",
        verdict("under 0.25 and 3", holds),
    )


def scaling(args: argparse.Namespace, scratch: Path) -> None:
    table("Ten times the", "Sizes", "Findings", "Wall, s", "CPU, s", "Peak, MiB", "Largest ratio", "Target")
    for shape in SHAPES:
        costs, findings, is_whole = [], [], True
        for size in (shape.size, shape.size * 10):
            folder = scratch / f"{shape.name} {size}"
            old, new = shape.build(size)
            write(folder, old)
            commit_all(folder)
            write(folder, new)
            git(folder, "add", "--all")
            cost, report = repeated(folder, [args.binary, "review"], args.repeats)
            costs.append(cost)
            findings.append(len(report["findings"]))
            # To give up on a file would be quick too.
            is_whole &= not report["coverage"]["skipped"] and findings[-1] > 0
        small, large = costs
        ratio = max(after / before for before, after in zip(small, large))
        row(
            shape.name,
            f"{shape.size:,} → {shape.size * 10:,} | {findings[0]:,} → {findings[1]:,}",
            f"{small.wall:.2f} → {large.wall:.2f} | {small.cpu:.2f} → {large.cpu:.2f}",
            f"{small.mebibytes:.0f} → {large.mebibytes:.0f} | {ratio:.1f}",
            verdict("at most 12", ratio <= 12 and is_whole),
        )


def loop(args: argparse.Namespace, scratch: Path) -> None:
    """Each cycle's fix fails the tests and is rolled back. A run of one cycle is subtracted."""
    write(scratch, {f"part{n // 100}/module{n}.py": f"NUMBER = {n}\n" for n in range(LOOP_FILES)})
    commit_all(scratch)
    write(scratch, {"view.py": 'import os\nfrom flask import request\ndef view():\n    os.system(request.args["a"])\n'})
    fixer, test = 'cmd:echo "EDIT = $$" >> part0/module0.py', "! grep -q EDIT part0/module0.py"

    def cost_of(cycles: int) -> Cost:
        command = [args.binary, "run", "--fixer", fixer, "--test", test, "--max-cycles", str(cycles)]
        cost, output = run(scratch, [*command, "--format", "json"], (3,))
        attempts = sum(step["step"] == "fix" for step in json.loads(output)["usage"])
        if attempts != cycles:
            sys.exit(f"the run made {attempts} attempts at a fix, not {cycles}")
        shutil.rmtree(scratch / ".git" / "review-cycle")
        return cost

    one, many = (median([cost_of(cycles) for _ in range(args.repeats)]) for cycles in (1, LOOP_CYCLES))
    extra = LOOP_CYCLES - 1
    cycle = Cost((many.wall - one.wall) / extra, (many.cpu - one.cpu) / extra, many.mebibytes)
    table(f"The loop among {LOOP_FILES:,} files", "Wall, s", "CPU, s", "Peak, MiB", "Target")
    row("One more cycle", cycle.cells(), verdict("under 0.3", cycle.wall < 0.3))


def languages(args: argparse.Namespace, scratch: Path) -> None:
    require_clones(args.repos, [{"repo": repo} for repo in PROJECTS.values()])
    table("`review --all`", "Project", "Commit", "Files reviewed", "Their lines", "Wall, s", "CPU, s", "Peak, MiB")
    for language, repo in PROJECTS.items():
        clone = clone_of(args.repos, repo)
        cost, report = repeated(scratch, [args.binary, "-C", clone, "review", "--all", "--to", "HEAD"], 1)
        reviewed = {f"HEAD:{path}" for path in report["coverage"]["reviewed"]}
        counts = (line.split("\0") for line in git(clone, "grep", "-z", "--count", "", "HEAD").splitlines())
        lines = sum(int(count) for path, count in counts if path in reviewed)
        commit = git(clone, "rev-parse", "--short=10", "HEAD").strip()
        row(language, repo, commit, f"{len(reviewed):,}", f"{lines:,}", cost.cells())


PARTS = {part.__name__: part for part in (django, scaling, loop, languages, ordinary)}


def program(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"`{name}` is not a program")
    return Path(found).absolute()


def absolute(name: str) -> Path:
    return Path(name).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=list(PARTS), action="append", help="repeatable; default: all")
    parser.add_argument("--binary", type=program, default="target/release/review-cycle")
    parser.add_argument("--ruff", type=program, default=shutil.which("ruff"))
    parser.add_argument("--repos", type=absolute, help="folder of clones named owner+name")
    parser.add_argument("--downloads", type=absolute, default="target/speed", help="where Django's archives are kept")
    parser.add_argument("--repeats", type=int, default=3, help="the median run counts")
    args = parser.parse_args()
    parts = args.part or list(PARTS)
    if "django" in parts and args.ruff is None:
        parser.error("the part `django` needs ruff on PATH, or --ruff")
    if {"languages", "ordinary"} & set(parts) and args.repos is None:
        parser.error("the parts `languages` and `ordinary` need --repos")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](args, Path(scratch))


if __name__ == "__main__":
    main()
