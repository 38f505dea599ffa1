"""The shop as a WSGI application."""

from collections.abc import Callable

from shop import catalogue


def application(
    environ: dict[str, str], start_response: Callable[..., object]
) -> list[bytes]:
    db = catalogue.connect()
    page = f"<h1>{len(catalogue.names(db))} products</h1>"
    start_response("200 OK", [("Content-Type", "text/html")])
    return [page.encode()]
