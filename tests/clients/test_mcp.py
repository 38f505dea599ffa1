"""The MCP server, driven by the official client library in both revisions of the protocol."""

import json
import subprocess
from typing import Any

import anyio
import pytest
from conftest import BINARY, INJECTION, SAFE, Repo
from mcp import Client, StdioServerParameters
from mcp.types import ElicitRequestParams, ElicitResult

REVISIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
pytestmark = pytest.mark.anyio


@pytest.fixture(params=REVISIONS)
def mode(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


class Person:
    """Gives these replies in turn."""

    def __init__(self, *replies: str) -> None:
        self.replies = list(replies)
        self.forms: list[ElicitRequestParams] = []

    async def __call__(self, _context: object, form: ElicitRequestParams) -> ElicitResult:
        self.forms.append(form)
        reply = self.replies.pop(0)
        if reply in ("cancel", "decline"):
            return ElicitResult(action=reply)
        return ElicitResult(action="accept", content={"answer": reply, "reason": "Seen."})


def connect(repo: Repo, mode: str, person: Person | None = None) -> Client:
    server = StdioServerParameters(command=str(BINARY), args=["mcp"], cwd=repo.root, env=repo.env)
    return Client(server, mode=mode, elicitation_callback=person)


async def call(client: Client, tool: str, **arguments: object) -> dict[str, Any]:
    """The client checks each result against the tool's output schema."""
    result = await client.call_tool(tool, arguments)
    assert bool(result.is_error) == (result.structured_content.get("outcome") == "error")
    return result.structured_content


async def until_exists(repo: Repo, name: str) -> None:
    with anyio.fail_after(60):
        while not (repo.root.parent / name).exists():
            await anyio.sleep(0.05)


def hold_reviews(repo: Repo) -> None:
    script = "echo $$ > ~/pid; touch ~/reviewing; while [ -e ~/hold ]; do sleep 0.1; done; echo No issues found."
    repo.sh("touch ~/hold; mkdir -p ~/.config/review-cycle")
    repo.write("../.config/review-cycle/config.toml", f"reviewers = ['cmd:{script}']\n")


async def test_a_human_mode_run_is_completed_by_elicitation(repo: Repo, mode: str) -> None:
    person = Person("fix-critical", "approve")
    async with connect(repo, mode, person) as client:
        assert client.protocol_version == REVISIONS[mode]
        run = await call(client, "start_run", mode="human", wait_seconds=120)
        assert (run["outcome"], run["score"], repo.read("shop.py")) == ("approved", 10, SAFE)
        assert [it["via"] for it in run["decisions"]] == ["elicitation"] * 2
        assert "shop.py:8" in person.forms[0].message
        options = person.forms[0].requested_schema["properties"]["answer"]["oneOf"]
        assert [it["const"] for it in options] == ["fix-critical", "fix-all", "approve-anyway", "abort"]

        assert (await call(client, "undo"))["undone"]
        assert repo.read("shop.py") == INJECTION


async def test_a_cancel_leaves_the_question_open(repo: Repo, mode: str) -> None:
    person = Person("cancel", "decline", "approve-anyway")
    async with connect(repo, mode, person) as client:
        run = await call(client, "start_run", mode="human", strict=True)
        assert (run["outcome"], run["decisions"]) == ("awaiting-decision", [])
        assert (await call(client, "poll_run"))["outcome"] == "awaiting-decision"
        assert len(person.forms) == 1
        assert (await call(client, "answer"))["outcome"] == "awaiting-decision"
        assert (await call(client, "answer"))["outcome"] == "approved-anyway"
    assert "via elicitation: Seen." in repo.sh("review-cycle verify --strict")


async def test_an_answer_from_the_agent_is_recorded_as_such(repo: Repo, mode: str) -> None:
    async with connect(repo, mode) as client:
        await call(client, "start_run", mode="human", strict=True)
        assert "not offered" in (await call(client, "answer", answer="approve"))["error"]["message"]
        run = await call(client, "answer", answer="approve-anyway")
        assert run["decisions"][0]["via"] == "agent"
    assert "not by a person" in repo.sh("review-cycle verify --strict", 1)


async def test_a_long_run_is_polled(repo: Repo, mode: str) -> None:
    repo.sh("touch ~/hold")
    async with connect(repo, mode) as client:
        run = await call(client, "start_run", wait_seconds=0)
        assert run["outcome"] == "unfinished"
        assert "at work" in (await call(client, "start_run"))["error"]["message"]
        repo.sh("rm ~/hold")
        assert (await call(client, "poll_run", run=run["run"], wait_seconds=120))["outcome"] == "auto-approved"


async def test_a_client_that_leaves_takes_an_unjudged_fix_with_it(repo: Repo, mode: str) -> None:
    repo.sh("touch ~/hold")
    async with connect(repo, mode) as client:
        await call(client, "start_run", wait_seconds=0)
        await until_exists(repo, "tested")
    assert repo.read("shop.py") == INJECTION
    repo.sh("rm ~/hold; review-cycle resume")
    assert repo.read("shop.py") == SAFE


@pytest.mark.parametrize("tool", ["start_run", "poll_run"])
async def test_a_cancelled_call_stops_its_run(repo: Repo, mode: str, tool: str) -> None:
    repo.sh("touch ~/hold")
    async with connect(repo, mode) as client:
        if tool == "poll_run":
            await call(client, "start_run", wait_seconds=0)
        async with anyio.create_task_group() as calls:

            async def cancel(*_: object, **__: object) -> None:
                if (repo.root.parent / "tested").exists():
                    calls.cancel_scope.cancel()

            await client.call_tool(tool, {"wait_seconds": 60}, progress_callback=cancel)
        run = await call(client, "poll_run", wait_seconds=60)
        assert (run["error"]["message"], repo.read("shop.py")) == ("interrupted", INJECTION)
        repo.sh("rm ~/hold; review-cycle verify", 1)
        assert (await call(client, "answer", wait_seconds=120))["outcome"] == "auto-approved"


async def test_a_cancelled_review_ends_its_reviewer(repo: Repo, mode: str) -> None:
    hold_reviews(repo)
    async with connect(repo, mode) as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "review", {"wait_seconds": 60})
            await until_exists(repo, "reviewing")
            calls.cancel_scope.cancel()
        assert "interrupted" in (await call(client, "poll_run", run="review-1", wait_seconds=60))["error"]["message"]
        # A killed process stays listed, as a zombie, until the system reaps it.
        repo.sh("for _ in $(seq 100); do ps -o stat= -p $(cat ~/pid) | grep -qv Z || exit 0; sleep 0.1; done; exit 1")


async def test_a_long_review_reports_progress_and_is_polled(repo: Repo, mode: str) -> None:
    hold_reviews(repo)

    async def release(_progress: float, _total: float | None, message: str | None) -> None:
        if message and message.startswith("Reviewing with"):
            repo.sh("rm -f ~/hold")

    async with connect(repo, mode) as client:
        review = await call(client, "review", wait_seconds=0)
        assert review["outcome"] == "unfinished"
        assert (await call(client, "poll_run", wait_seconds=0))["run"] == review["run"]
        result = await client.call_tool("poll_run", {"run": review["run"], "wait_seconds": 60}, progress_callback=release)
        assert result.structured_content["outcome"] == "passed"


async def test_a_large_result_is_capped(repo: Repo, mode: str) -> None:
    for number in range(300):
        repo.write(f"shop{number}.py", INJECTION)
    async with connect(repo, mode) as client:
        review = await call(client, "review", wait_seconds=120)
    assert len(json.dumps(review, separators=(",", ":"))) <= 40_000
    assert review["critical_count"] == len(review["findings"]) + review["left_out"]["/findings"] == 301


def test_the_oldest_revision_is_asked_with_an_enum(repo: Repo) -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen([BINARY, "mcp"], cwd=repo.root, env=repo.env, stdin=pipe, stdout=pipe, text=True) as server:

        def exchange(*messages: dict[str, object]) -> dict[str, Any]:
            assert server.stdin and server.stdout
            server.stdin.writelines(json.dumps({"jsonrpc": "2.0"} | it) + "\n" for it in messages)
            server.stdin.flush()
            return dict(json.loads(server.stdout.readline()))

        client = {"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}, "clientInfo": {"name": "a", "version": "1"}}
        assert exchange({"id": 1, "method": "initialize", "params": client})["result"]["protocolVersion"] == "2025-06-18"
        start = {"name": "start_run", "arguments": {"mode": "human", "wait_seconds": 120}}
        form = exchange({"method": "notifications/initialized"}, {"id": 2, "method": "tools/call", "params": start})
        answer = form["params"]["requestedSchema"]["properties"]["answer"]
        assert (answer["enum"][-1], answer["enumNames"][-1], "oneOf" in answer) == ("abort", "Abort", False)
        run = exchange({"id": form["id"], "result": {"action": "accept", "content": {"answer": "abort"}}})
        assert run["result"]["structuredContent"]["outcome"] == "aborted"


async def test_the_caller_can_be_the_fixer(repo: Repo, mode: str) -> None:
    repo.sh("rm shop.py; mkdir migrations; echo 'DROP TABLE orders;' > migrations/2.sql")
    async with connect(repo, mode) as client:
        assert (await call(client, "start_run", fix_myself=True))["outcome"] == "awaiting-manual-fix"
        repo.write("migrations/2.sql", "CREATE TABLE notes (id INTEGER);\n")
        assert (await call(client, "answer"))["outcome"] == "auto-approved"


async def test_review_and_explain_change_nothing(repo: Repo, mode: str) -> None:
    async with connect(repo, mode) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["review", "start_run", "poll_run", "answer", "brief", "hand_in", "undo", "explain"]
        review = await call(client, "review")
        assert review == json.loads(repo.sh("review-cycle review --format json 2>/dev/null", 1))
        assert (await call(client, "explain", rule=review["findings"][0]["rule"]))["cwe"] == 89
        assert (await call(client, "review", staged=True))["outcome"] == "nothing-to-review"
        for tool, arguments, cause in [
            ("review", {"reviewer": "cmd:true"}, "unknown field `reviewer`"),
            ("review", {"staged": True, "all": True}, "no one change"),
            ("review", {"directory": ".."}, "not in a git repository"),
            ("explain", {"rule": "nothing"}, "no built-in rule"),
            ("poll_run", {}, "no run yet"),
        ]:
            assert cause in (await call(client, tool, **arguments))["error"]["message"]
    assert repo.read("shop.py") == INJECTION


async def test_a_subagents_reply_is_handed_in_and_a_finding_is_disputed(repo: Repo, mode: str) -> None:
    async with connect(repo, mode) as client:
        run = await call(client, "start_run", review_by_subagent=True, intent="Search by name", wait_seconds=120)
        assert (run["outcome"], [it["task"] for it in run["briefs"]]) == ("awaiting-review", ["review"])
        for wanted in ("Search by name", "## The edits"):
            brief = run["briefs"][0]["id"]
            assert wanted in (await call(client, "brief", id=brief))["prompt"]
            assert "not the JSON" in (await call(client, "hand_in", id=brief, reply="Fine."))["error"]["message"]
            assert await call(client, "hand_in", id=brief, reply='{"findings": []}') == {"briefs": []}
            run = await call(client, "answer", wait_seconds=120)
        assert (run["outcome"], run["grounds"]["host"]) == ("auto-approved", "handed-in")

        repo.sh("mkdir migrations")
        repo.write("migrations/2.sql", "DROP TABLE orders;\n")
        run = await call(client, "start_run", fix_myself=True, wait_seconds=120)
        disputes = [{"id": run["findings"][0]["id"], "reason": "The table is empty."}]
        run = await call(client, "answer", disputes=disputes, wait_seconds=120)
        assert run["question"]["reason"] == "disputed"
