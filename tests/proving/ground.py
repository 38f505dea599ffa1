"""Run generated programs before and after the built-in fixer has rewritten them. docs/fixes.md has the method."""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from programs import Program, generate

HERE = Path(__file__).resolve().parent
TOOLS = Path(os.environ.get("LIBRARY_TOOLS", HERE.parents[1] / "target/libraries"))
EXTENSIONS = {"flask": "py", "django": "py", "express": "js", "go": "go"}
FILES = {"files/a.txt": "first", "files/a..b.txt": "dots", "files/sub/b.txt": "second", "secret.txt": "BREACH"}

Answers = dict[str, list[str]]


def prepare(root: Path) -> None:
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "go.mod").write_text("module ground\n\ngo 1.19\n")
    (root / ".gitignore").write_text("goods.db\ndriver.go\n")
    (root / "driver.go").write_text((HERE / "driver.go").read_text())
    with sqlite3.connect(root / "goods.db") as db:
        db.execute("CREATE TABLE goods (id INTEGER, name TEXT, price INTEGER)")
        db.execute("INSERT INTO goods VALUES (1, 'mug', 6), (2, 'pot', 24), (3, 'tin', NULL)")
    subprocess.run(["git", "init", "--quiet", str(root)], check=True)


def ask(root: Path, programs: dict[str, Program]) -> Answers:
    """Each driver reads inputs by the name of a program, and gives its answers: a status, then a target or a body."""
    drivers = {
        "flask": [sys.executable, "-B", str(HERE / "driver.py"), "flask"],
        "django": [sys.executable, "-B", str(HERE / "driver.py"), "django"],
        "express": ["node", str(HERE / "driver.js")],
        "go": ["go", "run", "."],
    }
    environment = {**os.environ, "NODE_PATH": str(TOOLS / "node_modules"), "CGO_ENABLED": "0"}
    answers: Answers = {}
    for framework, command in drivers.items():
        own = {name: it.shape.harmless + it.shape.hostile for name, it in programs.items() if it.framework == framework}
        inputs = json.dumps(own).replace("$ROOT", str(root))
        done = subprocess.run(command, cwd=root, env=environment, input=inputs, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"the driver for {framework} failed:\n{done.stderr[-2000:]}")
        answers |= json.loads(done.stdout)
    return answers


def breaches(program: Program, answers: list[str]) -> list[str]:
    pairs = zip(program.shape.hostile, answers[len(program.shape.harmless) :])
    if program.kind == "page":
        return [given for given, answer in pairs if given in answer]
    return [given for given, answer in pairs if "BREACH" in answer or program.kind == "redirect" and "breach" in answer]


def fault(program: Program, before: list[str], after: list[str]) -> str | None:
    for given, old, new in zip(program.shape.harmless, before, after):
        if old != new:
            return f"{given!r} gave {old!r}, and now gives {new!r}"
    return next((f"{given!r} still works" for given in breaches(program, after)), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default="target/release/review-cycle")
    parser.add_argument("--programs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    programs = {f"p{at}.{EXTENSIONS[it.framework]}": it for at, it in enumerate(generate(args.programs, args.seed))}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        prepare(root)
        written = {name: it.code.replace("NAME", name) for name, it in programs.items()}
        for name, code in written.items():
            (root / name).write_text(code)
        before = ask(root, programs)
        subprocess.run([args.binary.resolve(), "-C", root, "run", "--all", "--no-tests"], capture_output=True, check=False)
        fixed = {name: it for name, it in programs.items() if (root / name).read_text() != written[name]}
        after = ask(root, fixed)
        wrong = {name: why for name, it in fixed.items() if (why := fault(it, before[name], after[name]))}
        for name, why in wrong.items():
            print(f"wrong: {why}\n{(root / name).read_text()}")
    tally: dict[str, Counter[str]] = {}
    for name, it in programs.items():
        counts = {"programs": 1, "breached": bool(breaches(it, before[name])), "fixed": name in fixed, "wrong": name in wrong}
        tally.setdefault(it.kind, Counter()).update({key: int(count) for key, count in counts.items()})
    print(json.dumps(tally))
    sys.exit(bool(wrong) or not all(it["fixed"] and it["breached"] for it in tally.values()))


if __name__ == "__main__":
    main()
