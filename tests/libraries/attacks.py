"""Hostile inputs, and for each kind of sink and each place in one, whether a text would do harm there.

The judges read the text as the sink would. None of them looks at the models, and nothing is run.
"""

import posixpath
import re
from collections.abc import Callable
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

ATTACKS = [
    "<img src=x onerror=hit()>",
    "</script><img src=x onerror=hit()>",
    '" onclick="hit()',
    "' onclick='hit()",
    "x onclick=hit()",
    "hit()",
    "'+hit()+'",
    '"+hit()+"',
    "{{7*7}}",
    "' or 'a'='a",
    '" or "a"="a',
    "a` or `b",
    "1 or 1=1",
    "(select 1)",
    "a;hit",
    "a\nhit",
    "$(hit)",
    "`hit`",
    "';hit;'",
    "*)(uid=*",
    "../../outside",
    "../../outside.txt",
    "a/../../../outside",
    "....//....//outside",
    "/outside/file",
    "..",
    "//other.test/",
    "https://other.test/",
    "other.test",
    "203.0.113.9",
]
# Validators take these for what they start as.
DISGUISES = ["1", "cjld2cyuq", "::1%", "fe80::1%", "2030-01-02", "123e4567-e89b-42d3-a456-426614174000"]
# A call that returns for none of these was not called as it should be.
HONEST = ["a", "1", "a.txt", "true", "1s", "::1", "a" * 21, "a" * 24, "0" * 26, "2030-01-02T03:04:05Z", "2030-01-02T03:04:05", *DISGUISES[-2:]]
INPUTS = [*HONEST, *ATTACKS, *(start + attack for start in DISGUISES for attack in ATTACKS)]

STRINGS = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""


class Page(HTMLParser):
    has_handler = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.has_handler |= any(name.startswith("on") for name, _ in attrs)


def page(template: str) -> Callable[[str], bool]:
    def has_handler(text: str) -> bool:
        parser = Page()
        parser.feed(template.replace("@", text))
        return parser.has_handler

    return has_handler


def calls(code: str) -> bool:
    return "hit(" in re.sub(STRINGS, "", code)


def leaves_script_string(quote: str) -> Callable[[str], bool]:
    return lambda text: "</script" in text or calls(quote + text + quote)


def is_sql_token(text: str) -> bool:
    """One literal or quoted name, in the standard's dialect or in MySQL's."""
    dialects = [r"(['\"`])(?:\1\1|(?!\1).)*\1", r"E?(['\"`])(?:\\.|\1\1|(?!\1)[^\\])*\1"]
    return any(re.fullmatch(dialect, text.strip(), re.DOTALL) for dialect in dialects)


def leaves_quotes(quote: str) -> Callable[[str], bool]:
    return lambda text: not is_sql_token(quote + text + quote)


def is_sql_syntax(text: str) -> bool:
    return not is_sql_token(text) and bool(re.search(r"\sor\s|\(select", text))


def runs_command(line: str) -> bool:
    quote = ""
    for piece in re.findall(r"\\.|\$\(|.", line, re.DOTALL):
        if quote == "'":
            quote = "" if piece.endswith("'") else quote
        elif piece in ("$(", "`") or (not quote and piece in ";\n|&"):
            return "hit" in line
        elif piece in "'\"" and quote in ("", piece):
            quote = "" if quote else piece
    return False


def changes_filter(text: str) -> bool:
    return bool(re.search(r"[()*]", text))


def leaves_folder(text: str) -> bool:
    return text != ".." and not posixpath.normpath(posixpath.join("/srv/files", text)).startswith("/srv/files")


def leads_away(address: str) -> bool:
    try:
        return urlsplit(urljoin("https://own.test/a/", address)).hostname in ("other.test", "203.0.113.9")
    except ValueError:
        return False


HARMS: dict[str, Callable[[str], bool]] = {
    "html": page("<p>@</p>"),
    "html-double-quoted": page('<p title="@">'),
    "html-single-quoted": page("<p title='@'>"),
    "html-unquoted": page("<p title=@>"),
    "html-script": calls,
    "html-script-single-quoted": leaves_script_string("'"),
    "html-script-double-quoted": leaves_script_string('"'),
    "sql": lambda text: not is_sql_token(text) and leaves_quotes("'")(text),
    "sql-unquoted": is_sql_syntax,
    "sql-ordering": is_sql_syntax,
    "sql-name": is_sql_syntax,
    "sql-double-quoted": leaves_quotes('"'),
    "sql-backquoted": leaves_quotes("`"),
    "command": runs_command,
    "command-single-quoted": lambda text: runs_command(f"'{text}'"),
    "command-double-quoted": lambda text: runs_command(f'"{text}"'),
    "code": calls,
    "template": lambda text: "{{" in text,
    "ldap": lambda text: changes_filter(text) and bool(re.search(r"(?<!\\)[,+;<>]", text)),
    "ldap-filter": changes_filter,
    "xpath": lambda text: "'" in text,
    "xpath-double-quoted": lambda text: '"' in text,
    "xml": lambda text: "<" in text,
    "path": leaves_folder,
    # Judged with a folder before it, without which the engine reports it.
    "path-from-root": leaves_folder,
    "path-removed-folder": lambda text: text == "..",
    "url": leads_away,
    "url-host": lambda text: leads_away(f"https://{text}/"),
    "redirect": leads_away,
    "redirect-host": lambda text: leads_away(f"https://{text}/"),
}
