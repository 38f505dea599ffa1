"""Asks the views of Flask, Django or FastAPI."""

import functools
import os
import runpy
import sys
from typing import Any
from urllib.parse import unquote_plus

import django.conf
import django.test
import fastapi.testclient
import flask


@functools.lru_cache(1)
def program(name: str) -> dict[str, Any]:
    return runpy.run_path(f"{name}.py")


def in_flask(name: str, query: str) -> str:
    # The same text is also posted as JSON.
    body = '{"q": ' + unquote_plus(query.removeprefix("q=")) + "}"
    with APP.test_request_context(query_string=query, base_url="http://testserver", data=body, content_type="application/json"):
        answer = APP.make_response(program(name)["view"]())
        return f"{answer.status_code} {answer.location or b''.join(answer.response).decode()}"


def in_django(name: str, query: str) -> str:
    answer = program(name)["view"](django.test.RequestFactory().get(f"/?{query}"))
    return f"{answer.status_code} {answer.get('Location', answer.content.decode())}"


def in_fastapi(name: str, query: str) -> str:
    app = fastapi.FastAPI()
    app.include_router(program(name)["router"])
    answer = fastapi.testclient.TestClient(app, follow_redirects=False).get(f"/{name}?{query}")
    return f"{answer.status_code} {answer.headers.get('Location', answer.text)}"


APP = flask.Flask(__name__, root_path=os.getcwd())
urlpatterns: list[object] = []
django.conf.settings.configure(ALLOWED_HOSTS=["testserver"], ROOT_URLCONF=__name__)
django.setup()
for line in sys.stdin.readlines():
    try:
        text = {"flask": in_flask, "django": in_django, "fastapi": in_fastapi}[sys.argv[1]](*line.split())
    except Exception:  # noqa: BLE001
        text = "500"
    print(text.encode().hex())
