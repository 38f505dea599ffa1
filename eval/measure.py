"""Runs commands and measures what they cost."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

Command = list[str | Path]

# The user's git settings and review-cycle configuration must not move the figures.
ENVIRONMENT = os.environ | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "XDG_CONFIG_HOME": os.devnull + "-none",
    "GIT_AUTHOR_NAME": "speed",
    "GIT_AUTHOR_EMAIL": "speed@example.invalid",
    "GIT_COMMITTER_NAME": "speed",
    "GIT_COMMITTER_EMAIL": "speed@example.invalid",
}


class Cost(NamedTuple):
    wall: float
    # Child processes included.
    cpu: float
    # Of the largest process.
    mebibytes: float

    def cells(self) -> str:
        return f"{self.wall:.2f} | {self.cpu:.2f} | {self.mebibytes:.0f}"


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs)))


def run(folder: Path, command: Command, exits: tuple[int, ...] = (0, 1), fed: str = "") -> tuple[Cost, bytes]:
    """The cost of one run, and its standard output."""
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        given.write(fed)
        given.seek(0)
        started = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdin=given, stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode not in exits:
            sys.exit(f"{command} ended with {child.returncode}:\n{errors.read().decode(errors='replace')[-2000:]}")
        mebibytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
        return Cost(wall, usage.ru_utime + usage.ru_stime, mebibytes), output.read()


def repeated(folder: Path, command: Command, times: int) -> tuple[Cost, dict[str, Any]]:
    """The median cost of a review, and its report."""
    runs = [run(folder, [*command, "--format", "json"]) for _ in range(times)]
    return median([cost for cost, _ in runs]), json.loads(runs[0][1])


def git(folder: Path, *words: str) -> str:
    return subprocess.check_output(["git", "-c", "gc.auto=0", *words], cwd=folder, env=ENVIRONMENT, text=True)


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def commit_all(folder: Path) -> None:
    """Makes the folder a repository like a fresh clone: one pack, and an index that is up to date."""
    git(folder, "init", "--quiet", "--initial-branch=main")
    # Git reads a file again at every command if it is as young as the index.
    time.sleep(1)
    git(folder, "-c", "core.looseCompression=0", "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--message", "Start")
    git(folder, "repack", "-a", "-d", "--quiet")
