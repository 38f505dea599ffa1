"""A throwaway repository for the tests that drive review-cycle with other projects' real clients."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("REVIEW_CYCLE", PROJECT / "target/debug/review-cycle")).resolve()

SAFE = """\
import sqlite3
from flask import request


def find():
    db = sqlite3.connect("shop.db")
    name = request.args["name"]
    return db.execute("SELECT * FROM items WHERE name = ?", (name,)).fetchall()
"""
INJECTION = SAFE.replace(
    '"SELECT * FROM items WHERE name = ?", (name,)',
    "f\"SELECT * FROM items WHERE name = '{name}'\"",
)


@dataclass
class Repo:
    root: Path
    env: dict[str, str]

    def write(self, path: str, text: str) -> None:
        (self.root / path).write_text(text)

    def read(self, path: str) -> str:
        return (self.root / path).read_text()

    def sh(self, script: str, code: int = 0) -> str:
        done = subprocess.run(["sh", "-ec", script], cwd=self.root, env=self.env, capture_output=True, text=True, check=False)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture
def repo(tmp_path: Path) -> Repo:
    """With a new file `shop.py` that holds an injection."""
    env = {"HOME": str(tmp_path), "PATH": f"{BINARY.parent}:{os.environ['PATH']}", "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    repo = Repo(tmp_path / "repo", env)
    repo.root.mkdir()
    repo.write("review-cycle.toml", "[[tests]]\ncommand = 'touch ~/tested; while [ -e ~/hold ]; do sleep 0.1; done'\n")
    repo.sh("git init -q -b main; git add .; git commit -qm start")
    repo.write("shop.py", INJECTION)
    return repo
