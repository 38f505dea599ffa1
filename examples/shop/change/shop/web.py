"""The shop as a WSGI application."""

from collections.abc import Callable
from urllib.parse import parse_qs

from shop import catalogue


def application(
    environ: dict[str, str], start_response: Callable[..., object]
) -> list[bytes]:
    db = catalogue.connect()
    page = f"<h1>{len(catalogue.names(db))} products</h1>"
    if environ["PATH_INFO"] == "/search":
        term = parse_qs(environ["QUERY_STRING"])["q"][0]
        matches = catalogue.count_matches(db, term)
        page = f"<h1>{matches} found for {term}</h1>"
    start_response("200 OK", [("Content-Type", "text/html")])
    return [page.encode()]
