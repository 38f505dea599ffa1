"""The hook definitions, run by the real pre-commit framework."""

import shutil
import sys

import pytest
from conftest import INJECTION, PROJECT, SAFE, Repo

PRE_COMMIT = f"{sys.executable} -m pre_commit"


@pytest.fixture
def hooked(repo: Repo) -> Repo:
    """`language: system` spares a build here; everything else is the published definition."""
    source = repo.root.parent / "source"
    source.mkdir()
    shutil.copy(PROJECT / ".pre-commit-hooks.yaml", source)
    repo.sh("cd ~/source; git init -q; git add .; git commit -qm hooks; git tag v1")
    hooks = "[{id: review-cycle, language: system}, {id: review-cycle-push, language: system}]"
    repo.write(".pre-commit-config.yaml", f"repos:\n- repo: {source}\n  rev: v1\n  hooks: {hooks}\n")
    repo.sh("git add .pre-commit-config.yaml; git commit -qm hooks")
    repo.sh("git init -q --bare ~/remote; git remote add origin ~/remote; git push -q origin main")
    repo.sh(f"{PRE_COMMIT} validate-manifest ~/source/.pre-commit-hooks.yaml; {PRE_COMMIT} install -t pre-commit -t pre-push")
    return repo


def test_a_faulty_commit_is_blocked_and_a_clean_one_passes(hooked: Repo) -> None:
    assert "sql-injection" in hooked.sh("git add .; git commit -m search", 1)
    hooked.write("shop.py", SAFE)
    assert "Passed" in hooked.sh("git add .; git commit -m search")
    assert "pre-commit, pre-push" in hooked.sh("review-cycle doctor")


def test_a_faulty_push_is_blocked_and_a_clean_one_passes(hooked: Repo) -> None:
    assert "sql-injection" in hooked.sh("git add .; git commit -nqm search; git push origin main", 1)
    hooked.write("shop.py", SAFE)
    assert "Passed" in hooked.sh("git commit -qam mend; git push origin main")


def test_a_range_given_to_the_framework_is_reviewed(hooked: Repo) -> None:
    assert hooked.read("shop.py") == INJECTION
    hooked.sh("git add .; git commit -nqm search")
    assert "sql-injection" in hooked.sh(f"{PRE_COMMIT} run --from-ref HEAD~ --to-ref HEAD", 1)
