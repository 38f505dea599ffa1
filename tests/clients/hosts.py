"""Stand-ins for GitHub and GitLab that keep comments, and refuse what the real hosts are documented to refuse.

GitHub's requests are also checked against its published REST and GraphQL schemas, in the folder that OCTOKIT names.
"""

import itertools
import json
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import graphql
import jsonschema
from conftest import Repo

TOKEN = "not-a-real-token"
Json = dict[str, Any]


class Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


@dataclass
class Comment:
    id: int
    body: str
    is_ours: bool = True
    # None for a comment on the whole pull request.
    path: str | None = None
    lines: tuple[int, int] | None = None
    is_resolved: bool = False


@dataclass
class Host:
    repo: Repo
    comments: list[Comment] = field(default_factory=list)
    may_write: bool = True
    may_resolve: bool = True
    # Called with the number of each write before it takes effect. It may raise Refused.
    before_write: Callable[[int], None] = lambda _: None
    writes: int = 0
    violations: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.ids = itertools.count(3_000_000_000)
        host = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")
                url = urlsplit(self.path)
                try:
                    if self.headers["authorization"] != f"Bearer {TOKEN}":
                        raise Refused(401, "Bad credentials")
                    status, reply = 200, host.serve(self.command, url.path, body)
                except Refused as refusal:
                    status, reply = refusal.status, {"message": refusal.message}
                except (AssertionError, KeyError, jsonschema.ValidationError) as violation:
                    host.violations.append(repr(violation))
                    status, reply = 500, {}
                if isinstance(reply, list):
                    query = dict(parse_qsl(url.query))
                    size, page = min(int(query.get("per_page", 20)), 100), int(query.get("page", 1))
                    reply = reply[(page - 1) * size : page * size]
                self.send_response(status)
                if "rate limit" in str(reply):
                    self.send_header("retry-after", "1")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            do_GET = do_POST = do_PUT = do_PATCH = answer

            def log_message(self, *_: object) -> None:
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def serve(self, method: str, path: str, body: Json) -> Json | list[Json]:
        raise NotImplementedError

    def variables(self) -> dict[str, str]:
        raise NotImplementedError

    def head(self) -> str:
        return self.repo.sh("git rev-parse feature").strip()

    def patches(self) -> dict[str, str]:
        parts = self.repo.sh("git diff --no-renames main...feature").split("diff --git a/")[1:]
        return {part.split(" b/")[0]: part[part.index("@@") :] for part in parts}

    def shown(self, path: str) -> dict[int, tuple[int, int | None]]:
        """For each new line in the diff, its hunk and its old number."""
        lines = {}
        hunks = re.findall(r"^@@ -(\d+)\S* \+(\d+).*\n((?:[^@\n].*\n)*)", self.patches().get(path, ""), re.MULTILINE)
        for number, (old, new, text) in enumerate(hunks):
            olds, news = itertools.count(int(old)), itertools.count(int(new))
            for line in text.splitlines():
                before = next(olds) if line[0] in " -" else None
                if line[0] in " +":
                    lines[next(news)] = (number, before)
        return lines

    def begin_write(self) -> None:
        if not self.may_write:
            raise Refused(403, "Resource not accessible by integration")
        self.writes += 1
        self.before_write(self.writes)

    def add(self, body: str, **place: str | tuple[int, int] | None) -> Json:
        self.comments.append(Comment(next(self.ids), body, **place))
        return {"id": self.comments[-1].id}

    def own(self, number: str) -> Comment:
        [comment] = [it for it in self.comments if it.id == int(number)]
        assert comment.is_ours
        return comment

    def threads(self) -> list[Comment]:
        return [it for it in self.comments if it.path and it.is_ours]

    def summaries(self) -> list[Comment]:
        return [it for it in self.comments if not it.path and it.is_ours]


@cache
def rest_paths() -> Json:
    return json.loads((Path(os.environ["OCTOKIT"]) / "openapi/generated/api.github.com.json").read_text())["paths"]


@cache
def graphql_schema() -> graphql.GraphQLSchema:
    return graphql.build_schema((Path(os.environ["OCTOKIT"]) / "graphql-schema/schema.graphql").read_text(), assume_valid=True)


class GitHub(Host):
    def variables(self) -> dict[str, str]:
        return {"GITHUB_API_URL": self.url, "GITHUB_REPOSITORY": "team/shop", "GITHUB_REF": "refs/pull/7/merge"}

    def serve(self, method: str, path: str, body: Json) -> Json | list[Json]:
        if path == "/graphql":
            return self.execute(body)
        [operation] = [it[method.lower()] for name, it in rest_paths().items() if self.fits(name, path)]
        if method != "GET":
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            jsonschema.validate(body, schema | {"additionalProperties": False})
            self.begin_write()
        match method, path.removeprefix("/repos/team/shop/").split("/"):
            case "GET", ["pulls", "7"]:
                return {"head": {"sha": self.head()}}
            case "GET", ["pulls", "7", "files"]:
                return [{"filename": name, "patch": patch} for name, patch in self.patches().items()]
            case "POST", ["issues", "7", "comments"]:
                return self.add(self.checked(body["body"]))
            case "PATCH", [_, "comments", number]:
                self.own(number).body = self.checked(body["body"])
                return {}
            case "POST", ["pulls", "7", "comments" | "reviews"]:
                assert body["commit_id"] == self.head() and ("comments" not in body or body["event"] == "COMMENT")
                placed = [(self.checked(it["body"]), it["path"], self.lines(it)) for it in body.get("comments", [body])]
                return [self.add(text, path=name, lines=lines) for text, name, lines in placed][0]
        raise AssertionError(path)

    @staticmethod
    def fits(template: str, path: str) -> bool:
        pattern = re.sub(r"\{\w+\}", r"\\d+", template.replace("{owner}/{repo}", "team/shop"))
        return bool(re.fullmatch(pattern, path))

    @staticmethod
    def checked(text: str) -> str:
        if len(text) > 65_536:
            raise Refused(422, "Body is too long")
        return text

    def lines(self, comment: Json) -> tuple[int, int] | None:
        if comment.get("subject_type") == "file" and comment["path"] in self.patches():
            return None
        shown, last = self.shown(comment["path"]), comment["line"]
        first = comment.get("start_line", last)
        if first not in shown or last not in shown or shown[first][0] != shown[last][0] or comment.get("start_line", 0) >= last:
            raise Refused(422, "Line could not be resolved")
        return first, last

    def execute(self, request: Json) -> Json:
        def page(nodes: list[Json]) -> Callable[..., Json]:
            def resolve(_: object, first: int, after: str | None = None, **__: object) -> Json:
                assert first <= 100
                end = int(after or 0) + first
                return {"nodes": nodes[end - first : end], "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": str(end)}}

            return resolve

        def node(comment: Comment) -> Json:
            return {"fullDatabaseId": str(comment.id), "body": comment.body, "viewerDidAuthor": comment.is_ours}

        def resolver(is_resolved: bool) -> Callable[..., Json]:
            def resolve(_: object, **arguments: Json) -> Json:
                self.own(arguments["input"]["threadId"][1:]).is_resolved = is_resolved
                return {"thread": {"id": arguments["input"]["threadId"]}}

            return resolve

        if request["query"].startswith("mutation") and not (self.may_write and self.may_resolve):
            return {"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}]}
        threads = [{"id": f"T{it.id}", "isResolved": it.is_resolved, "comments": page([node(it)])} for it in self.comments if it.path]
        pull = {"reviewThreads": page(threads), "comments": page([node(it) for it in self.comments if not it.path])}
        root = {"repository": {"pullRequest": pull}, "resolveReviewThread": resolver(True), "unresolveReviewThread": resolver(False)}
        result = graphql.graphql_sync(graphql_schema(), request["query"], root, variable_values=request["variables"])
        assert not result.errors, result.errors
        return {"data": result.data}


class GitLab(Host):
    def variables(self) -> dict[str, str]:
        return {"CI_API_V4_URL": self.url, "CI_MERGE_REQUEST_PROJECT_ID": "3", "CI_MERGE_REQUEST_IID": "7"}

    def serve(self, method: str, path: str, body: Json) -> Json | list[Json]:
        if method != "GET":
            self.begin_write()
            assert not re.search(r"^/[a-z]", body.get("body", ""), re.MULTILINE), "a quick action"
        version = {"base_commit_sha": "base", "start_commit_sha": "start", "head_commit_sha": self.head()}
        match method, path.removeprefix("/projects/3/merge_requests/7").split("/")[1:]:
            case "GET", ["user"]:
                return {"id": 1}
            case "GET", ["versions"]:
                return [version]
            case "GET", ["diffs"]:
                return [{"old_path": name, "new_path": name, "diff": patch} for name, patch in self.patches().items()]
            case "GET", ["discussions"]:
                return [{"id": f"D{it.id}", "notes": [self.note(it)]} for it in self.comments]
            case "POST", ["notes"]:
                return self.add(body["body"])
            case "PUT", [*_, "notes", number]:
                self.own(number).body = body["body"]
                return {}
            case "PUT", ["discussions", name]:
                if not self.may_resolve:
                    raise Refused(403, "403 Forbidden")
                self.own(name[1:]).is_resolved = body["resolved"]
                return {}
            case "POST", ["discussions"]:
                position = body["position"]
                assert [position[f"{it}_sha"] for it in ("base", "start", "head")] == list(version.values())
                return self.add(body["body"], path=position["new_path"], lines=self.lines(position, body["body"]))
        raise AssertionError(path)

    @staticmethod
    def note(comment: Comment) -> Json:
        note = {"id": comment.id, "body": comment.body, "author": {"id": 1 if comment.is_ours else 2}}
        return note | ({"position": {"new_path": comment.path}, "resolved": comment.is_resolved} if comment.path else {})

    def lines(self, position: Json, text: str) -> tuple[int, int] | None:
        assert position["old_path"] in self.patches()
        if position["position_type"] == "file":
            return None
        shown, line = self.shown(position["new_path"]), position["new_line"]
        if line not in shown or shown[line][1] != position.get("old_line"):
            raise Refused(400, "line_code can't be blank")
        above = re.search(r"```suggestion:-(\d+)\+0", text)
        return line - int(above[1] if above else 0), line
