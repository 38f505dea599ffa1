from urllib.parse import urlencode

from shop.web import application


def get(path: str, **query: str) -> str:
    environ = {"PATH_INFO": path, "QUERY_STRING": urlencode(query)}
    return b"".join(application(environ, lambda *_: None)).decode()
