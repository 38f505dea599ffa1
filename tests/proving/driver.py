"""Asks the views of Flask or Django."""

import json
import runpy
import sys
from collections.abc import Callable

import django.conf
import django.test
import flask


def in_flask(view: Callable[[], object], text: str) -> str:
    with APP.test_request_context(query_string={"q": text}):
        answer = APP.make_response(view())
        return f"{answer.status_code} {b''.join(answer.response).decode()}"


def in_django(view: Callable[..., django.http.HttpResponse], text: str) -> str:
    answer = view(django.test.RequestFactory().get("/", {"q": text}))
    return f"{answer.status_code} {answer.get('Location', answer.content.decode())}"


def answers(name: str, inputs: list[str]) -> list[str]:
    view, found = runpy.run_path(name)["view"], []
    for text in inputs:
        try:
            found.append((in_flask if sys.argv[1] == "flask" else in_django)(view, text))
        except Exception as error:  # noqa: BLE001
            found.append(type(error).__name__)
    return found


APP = flask.Flask(__name__)
urlpatterns: list[object] = []
django.conf.settings.configure(ALLOWED_HOSTS=["testserver"], ROOT_URLCONF=__name__)
django.setup()
print(json.dumps({name: answers(name, inputs) for name, inputs in json.load(sys.stdin).items()}))
