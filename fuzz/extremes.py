#!/usr/bin/env python3
"""Reviews each file of shapes.py, and prints the outcome, the processor time and the memory."""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from shapes import Files, all_shapes

# With these, the rules about published APIs and imports run too.
MANIFESTS = {
    "package.json": '{"name": "a", "version": "1.0.0", "main": "a.ts"}',
    "pyproject.toml": '[project]\nname = "a"\nversion = "1.0.0"',
    "Cargo.toml": '[package]\nname = "a"\nversion = "1.0.0"\n[lib]\npath = "a.rs"',
    "go.mod": "module example.org/a",
}


def lay_out(root: Path, files: Files) -> None:
    for path, text in (MANIFESTS | files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run(["git", "add", *MANIFESTS], cwd=root, check=True)
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
    subprocess.run(["git", *identity, "commit", "-qm", "old"], cwd=root, check=True)


def outcome(status: int, output: bytes) -> str | None:
    """`None` if the review crashed or ran out of time."""
    if os.waitstatus_to_exitcode(status) not in (0, 1, 2):
        return None
    review = json.loads(output)
    if review["error"]:
        return f"error: {review['error']['message']}"
    skipped = review["coverage"]["skipped"]
    return f"skipped: {skipped[0]['reason']}" if skipped else f"{len(review['findings'])} found"


def measure(binary: Path, files: Files, seconds: int) -> tuple[str | None, float, int]:
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryFile() as output:
        lay_out(Path(root), files)
        command = [str(binary), "review", "--format", "json"]
        child = subprocess.Popen(command, cwd=root, stdout=output, stderr=subprocess.DEVNULL)
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (seconds, seconds))
        _, status, usage = os.wait4(child.pid, 0)
        output.seek(0)
        return outcome(status, output.read()), usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("pattern", nargs="?", default="", help="only the shapes that match it")
    parser.add_argument("--seconds", type=int, default=20, help="processor time for one review")
    arguments = parser.parse_args()
    failures = 0
    for name, files in all_shapes():
        if re.search(arguments.pattern, name):
            result, seconds, mebibytes = measure(arguments.binary.resolve(), files, arguments.seconds)
            failures += result is None
            print(f"{seconds:5.2f} s {mebibytes:5} MiB  {name:42} {result or 'FAILED':.70}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
