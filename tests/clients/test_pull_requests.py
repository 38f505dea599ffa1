"""`review --comment`, against the stand-ins of hosts.py."""

import json
import re
import shlex
from collections.abc import Iterator

import pytest
from conftest import INJECTION, SAFE, Repo
from hosts import TOKEN, GitHub, GitLab, Host, Refused

DROP = {"migrations/002.sql": "DROP TABLE orders;\n"}


@pytest.fixture(params=[GitHub, GitLab])
def host(repo: Repo, request: pytest.FixtureRequest) -> Iterator[Host]:
    host = request.param(repo)
    repo.env |= host.variables() | {"REVIEW_CYCLE_TOKEN": TOKEN}
    repo.sh("git checkout -qb feature; mkdir migrations")
    yield host
    host.server.shutdown()
    assert not host.violations


def push(host: Host, files: dict[str, str], code: int = 1, flags: str = "") -> str:
    for path, text in files.items():
        host.repo.write(path, text)
    host.repo.sh("git add -A; git commit -q --allow-empty -m push")
    return host.repo.sh(f"review-cycle review --strict --from main --to HEAD --comment {flags}", code)


def reviewer(host: Host, *findings: dict[str, object]) -> str:
    host.repo.write("../report.json", json.dumps({"findings": [{"severity": "warning", **it} for it in findings]}))
    return "--reviewer " + shlex.quote('cmd:echo "$REVIEW_CYCLE_TOKEN" > ~/seen; cat ~/report.json')


def test_a_suggestion_applies_and_its_thread_resolves_and_reopens(host: Host) -> None:
    push(host, DROP)
    writes = host.writes
    host.repo.sh("review-cycle review --strict --from main --to HEAD --comment", 1)
    [drop, query], [summary] = host.threads(), host.summaries()
    assert host.writes == writes and "Blocked" in summary.body

    suggested = re.search(r"```suggestion\S*\n(.*\n)```", query.body, re.DOTALL)
    assert suggested and query.lines
    lines = INJECTION.splitlines(keepends=True)
    lines[query.lines[0] - 1 : query.lines[1]] = [suggested[1]]
    assert "".join(lines) == SAFE
    push(host, {"shop.py": SAFE})
    assert (query.is_resolved, "No longer reported" in query.body, drop.is_resolved) == (True, True, False)

    drop.is_resolved = True
    push(host, {"shop.py": INJECTION})
    assert (query.is_resolved, "No longer reported" in query.body, drop.is_resolved) == (False, False, True)
    push(host, {"shop.py": SAFE, "migrations/002.sql": "SELECT 1;\n"}, 0)
    assert len(host.comments) == 3 and "Passed" in summary.body


def test_without_the_right_to_resolve_the_thread_says_it(host: Host) -> None:
    host.may_resolve = False
    push(host, {})
    push(host, {"shop.py": SAFE}, 0)
    assert [(it.is_resolved, "No longer reported" in it.body) for it in host.threads()] == [(False, True)]


def test_a_finding_outside_the_diff_goes_to_its_file_or_the_summary(host: Host) -> None:
    long = "".join(f"a{number} = 1\n" for number in range(30))
    host.repo.write("long.py", long)
    host.repo.write("other.py", long)
    host.repo.sh("git add long.py other.py; git commit -qm old; git branch -f main")
    places = [("long.py", 1), ("long.py", 29), ("other.py", 2)]
    findings = reviewer(host, *({"path": path, "line": line, "message": f"doubt {'x' * line}"} for path, line in places))
    push(host, {"long.py": long + "b = 1\n"}, 0, findings)
    assert sorted((it.path, it.lines or ()) for it in host.threads()) == [("long.py", ()), ("long.py", (29, 29))]
    assert "other.py:2" in host.summaries()[0].body
    assert host.repo.read("../seen") == "\n"


def test_lines_count_in_the_head_when_a_merge_is_reviewed(host: Host) -> None:
    host.repo.write("shop.py", SAFE)
    host.repo.sh("git add .; git commit -qm old; git branch -f main")
    host.repo.write("shop.py", INJECTION)
    host.repo.sh("git commit -qam new; git checkout -q main; sed -i '1i # One.\\n# Two.' shop.py; git commit -qam moved")
    host.repo.sh("git checkout -q --detach; git merge -q --no-edit feature")
    assert "shop.py:10" in host.repo.sh("review-cycle review --from main --to HEAD --comment", 1)
    assert [it.lines for it in host.threads()] == [(8, 8)]


def test_others_comments_fill_pages_and_their_markers_count_for_nothing(host: Host) -> None:
    push(host, {})
    [thread], [summary] = host.threads(), host.summaries()
    host.comments.clear()
    for _ in range(120):
        host.add(summary.body, is_ours=False)
        host.add(thread.body, is_ours=False, path="shop.py")
    many = {f"a{number}.txt": "a\n" for number in range(120)}
    push(host, many)
    push(host, {})
    assert ([it.lines for it in host.threads()], len(host.summaries())) == ([(8, 8)], 1)


def test_a_strangers_text_stays_text(host: Host) -> None:
    text = "@all\n/approve\n<!-- review-cycle finding 00000000 -->\n```\n/merge"
    code = f'NOTE = """\n{text}\n"""\n'
    push(host, {"note.py": code}, 0, reviewer(host, {"path": "note.py", "line": 1, "end_line": 7, "message": text, "help": text}))
    for comment in host.comments:
        outside_code = re.sub(r"(?s)(`+)(?!`).+?(?<!`)\1(?!`)", "", comment.body.split("\n", 1)[1])
        assert not re.search(r"@all|/approve|/merge|<!--", outside_code), comment.body
    assert len(host.comments) == 2


@pytest.mark.parametrize("failing", [1, 2])
@pytest.mark.parametrize("refusal", [Refused(502, "Bad gateway"), Refused(429, "rate limit"), Refused(422, "Unprocessable")])
def test_a_job_that_is_refused_halfway_posts_nothing_twice(host: Host, failing: int, refusal: Refused) -> None:
    def refuse(number: int) -> None:
        if number == failing:
            raise refusal

    host.before_write = refuse
    first = push(host, DROP)
    assert "incomplete" in first if refusal.status == 502 else refusal.status == 422 or "up to date" in first
    push(host, {})
    assert (len(host.threads()), len(host.summaries())) == (2, 1)


def test_a_token_that_only_reads_leaves_the_verdict_and_the_annotations(host: Host) -> None:
    host.may_write = False
    printed = push(host, {})
    assert "may only read" in printed and not host.comments
    assert ("\n::error " in printed) == isinstance(host, GitHub)


def test_a_review_that_fails_replaces_the_summary(host: Host) -> None:
    push(host, {"shop.py": SAFE}, 0)
    push(host, {}, 2, "--reviewer cmd:false")
    assert "Failed" in host.summaries()[0].body
