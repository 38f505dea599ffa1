"""SARIF, against the schema of version 2.1.0. `SARIF_SCHEMA` names a copy of it."""

import json
import os
from pathlib import Path
from typing import Any

from conftest import INJECTION, Repo
from jsonschema.validators import validator_for


def valid_run(repo: Repo, command: str, code: int) -> dict[str, Any]:
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text("utf-8-sig"))
    kind = validator_for(schema)
    validator = kind(schema, format_checker=kind.FORMAT_CHECKER)
    log = json.loads(repo.sh(f"review-cycle {command} --format sarif 2>/dev/null", code))
    validator.validate(log)
    assert not validator.is_valid(log | {"version": "2"})
    return log["runs"][0]


def test_flows_fixes_waivers_and_unread_files(repo: Repo) -> None:
    repo.write("заказ #1.py", INJECTION.rstrip() + "  # review-cycle: allow(sql-injection) Operators only.\n")
    repo.write("tool.rb", "puts 1\n")
    run = valid_run(repo, "review", 1)
    assert run["results"][0]["codeFlows"] and run["results"][0]["fixes"]
    assert run["results"][-1]["suppressions"] and run["invocations"][0]["toolExecutionNotifications"]


def test_the_least_that_a_reviewer_can_say(repo: Repo) -> None:
    findings = [{"severity": "warning", "message": "a"}, {"severity": "critical", "message": "b", "path": "shop.py", "line": 900}]
    repo.write("../report", json.dumps({"findings": findings}))
    assert len(valid_run(repo, "review --reviewer 'cmd:cat ~/report'", 1)["results"]) == 2


def test_a_clean_run_and_an_error(repo: Repo) -> None:
    assert valid_run(repo, "run", 0)["results"] == []
    assert valid_run(repo, "review --base missing", 2)["invocations"][0]["executionSuccessful"] is False
