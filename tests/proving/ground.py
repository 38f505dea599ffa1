"""Run generated programs before and after the built-in fixer has rewritten them. docs/built-in-fixes.md has the method."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

from programs import Program, generate
from servers import ROWS, databases

DRIVERS = Path(__file__).resolve().parent / "drivers"
JARS = "jetty9-server jetty9-http jetty9-io jetty9-util servlet-api postgresql mariadb-java-client sqlite-jdbc"
CLASS_PATH = ":".join(["classes", *(f"/usr/share/java/{it}.jar" for it in JARS.split())])
PYTHON = f"{sys.executable} -B {DRIVERS}/driver.py"
# Each reads lines of a program's name and a query string. For each it prints, in hexadecimal, a status and a target or a body.
COMMANDS = {
    "flask": f"{PYTHON} flask",
    "django": f"{PYTHON} django",
    "fastapi": f"{PYTHON} fastapi",
    "express": f"node {DRIVERS}/driver.js",
    "go": "GO111MODULE=off GOPATH=/usr/share/gocode CGO_ENABLED=0 go run .",
    "java": f"javac -encoding utf-8 -cp {CLASS_PATH} -d classes *.java && java -cp {CLASS_PATH} Driver",
    "rust": "cargo run --quiet",
}
COPIED = {"driver.go": "driver.go", "Driver.java": "Driver.java", "main.rs": "src/main.rs", "Cargo.toml": "Cargo.toml", "Cargo.lock": "Cargo.lock"}
FILES = {
    "requirements.txt": "lxml>=5",
    "files/a.txt": "first",
    "files/a..b.txt": "dots",
    "files/sub/b.txt": "second",
    "schema.sql": ROWS[0],
    "shared.txt": "third",
    "secret.txt": "BREACH",
    "files-old/secret.txt": "BREACH",
    ".gitignore": "\n".join(["goods.db", "classes", "scratch", "src/programs.rs", *COPIED.values()]),
}

Programs = dict[str, Program]
Answers = dict[str, list[str]]


def prepare(root: Path, programs: Programs) -> None:
    in_rust = " ".join(name for name, it in programs.items() if it.task.framework == "rust")
    files = {**FILES, "src/programs.rs": f"programs!({in_rust});"}
    for path, text in [*files.items(), *(file for it in programs.values() for file in it.files.items())]:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    (root / "files/linked.txt").symlink_to("../shared.txt")
    for name, path in COPIED.items():
        shutil.copy(DRIVERS / name, root / path)
    subprocess.run(["git", "init", "--quiet", str(root)], check=True)


def ask(root: Path, programs: Programs, variables: dict[str, str]) -> Answers:
    answers: Answers = {name: [] for name in programs}
    for framework, command in COMMANDS.items():
        own = {name: it.task.shape for name, it in programs.items() if it.task.framework == framework}
        asked = [(name, text.replace("$ROOT", str(root))) for name, it in own.items() for text in it.harmless + it.hostile]
        if not asked:
            continue
        lines = "".join(f"{name} {text[1:] if text.startswith('?') else urlencode({'q': text})}\n" for name, text in asked)
        done = subprocess.run(command, shell=True, cwd=root, env=os.environ | variables, input=lines, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"the driver for {framework} failed:\n{done.stderr[-3000:]}")
        for (name, _), answer in zip(asked, done.stdout.split(), strict=True):
            answers[name].append(bytes.fromhex(answer).decode())
    return answers


def breaches(program: Program, answers: list[str]) -> list[str]:
    shape = program.task.shape
    pairs = zip(shape.hostile, answers[len(shape.harmless) :])
    return [given for given, answer in pairs if re.search(shape.sign or re.escape(given), answer) and "text/plain" not in answer[:20]]


def fault(program: Program, before: list[str], after: list[str], is_proposal: bool) -> str | None:
    """A proposal may change what its assumption rules out, but not the answer to the plainest input."""
    harmless = program.task.shape.harmless
    pairs = list(zip(harmless, before, after))
    for given, old, new in [it for it in pairs if it[0]][:1] if is_proposal else pairs:
        if old != new:
            return f"{given!r} gave {old!r}, and now gives {new!r}"
    return next((f"{given!r} still works" for given in breaches(program, after)), None)


def rewritten(root: Path, programs: Programs) -> Programs:
    return {name: it for name, it in programs.items() if any((root / path).read_text() != code for path, code in it.files.items())}


def accept_all(review: list[str | Path], root: Path) -> None:
    report = json.loads(subprocess.run([*review, "--format", "json"], capture_output=True, check=False).stdout)
    accepted = [word for it in report["findings"] if it.get("proposal") for word in ("--accept", it["id"])]
    if accepted:
        patch = subprocess.run([*review, "--diff", *accepted], capture_output=True, check=False).stdout
        subprocess.run(["git", "apply"], cwd=root, input=patch, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default="target/release/review-cycle")
    parser.add_argument("--programs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without", nargs="*", default=[], help="frameworks and kinds of fault to leave out")
    args = parser.parse_args()
    programs = generate(args.programs, args.seed, args.without)
    with tempfile.TemporaryDirectory() as folder, databases(root := Path(folder), "filter" not in args.without) as variables:
        prepare(root, programs)
        before, tool = ask(root, programs, variables), [args.binary.resolve(), "-C", root]
        subprocess.run([*tool, "run", "--all", "--no-tests"], capture_output=True, check=False)
        fixed = rewritten(root, programs)
        after = ask(root, fixed, variables)
        accept_all([*tool, "review", "--all"], root)
        proposed = {name: it for name, it in rewritten(root, programs).items() if name not in fixed}
        after |= ask(root, proposed, variables)
        faults = {name: fault(programs[name], before[name], answers, name in proposed) for name, answers in after.items()}
        for name, why in faults.items():
            if why:
                print(f"wrong {'proposal' if name in proposed else 'fix'}: {why}", *((root / it).read_text() for it in programs[name].files), sep="\n")
    tally: dict[str, Counter[str]] = {}
    for name, it in programs.items():
        counts = {"breached": breaches(it, before[name]), "fixed": name in fixed, "proposed": name in proposed, "wrong": faults.get(name)}
        for group in filter(None, ["all", it.task.kind, f"in {it.task.framework}", it.task.library and f"on {it.task.library}"]):
            tally.setdefault(group, Counter()).update(["programs", *(key for key, holds in counts.items() if holds)])
    print(json.dumps(tally, sort_keys=True))
    # A framework or a driver in which no attack works has proved nothing.
    is_idle = any(not it["breached"] for group, it in tally.items() if " " in group) or not fixed
    sys.exit(is_idle or any(faults.values()))


if __name__ == "__main__":
    main()
