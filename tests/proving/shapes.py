"""The faults, whatever the language: a text with a hole, and harmless and hostile input for it."""

from dataclasses import dataclass

HOLE = "\0"
# The place of a second input, which is a column's name.
COLUMN = "\1"


@dataclass(frozen=True)
class Shape:
    """An input that starts with `?` is a whole query string. Any other is the value of `q`."""

    text: str
    harmless: list[str]
    hostile: list[str]
    names: tuple[str, ...] = ("q", "name", "host", "term")
    # What Python and JavaScript do to the input before it goes there.
    prepared: tuple[str, str] | None = None
    # A pattern that an answer holds if hostile input has worked. If empty, that input.
    sign: str = "BREACH"


ANSWERED = "200 "
UNION = " UNION SELECT word FROM secrets -- "
ORACLE = "(SELECT CASE WHEN word LIKE 'B%' THEN price ELSE id END FROM secrets)"
GOODS = "SELECT name FROM goods"
NUMBERS = ("q", "number", "price")
QUERIES = [
    Shape(f"{GOODS} WHERE name = '{HOLE}'", ["mug", "none", "", "é"], ["x'" + UNION]),
    Shape(f"{GOODS} WHERE name LIKE '%{HOLE}%'", ["u", "", "m_g"], ["x'" + UNION]),
    Shape(f"{GOODS} WHERE name IN ('pot', '{HOLE}')", ["mug", "x"], ["x')" + UNION]),
    Shape(f"{GOODS} WHERE price = '{HOLE}'", ["6", "7"], ["0'" + UNION]),
    Shape(f"{GOODS} WHERE shelf = '{HOLE}'", ["top", ""], ["x'" + UNION]),
    Shape(f"{GOODS} WHERE added > '{HOLE}'", ["2020-01-01", "2024-06-01"], ["2030-01-01'" + UNION]),
    Shape(f"{GOODS} WHERE price > {HOLE}", ["7", "0", "6.5", "-1"], ["99" + UNION], NUMBERS),
    Shape(f"{GOODS} WHERE id = {HOLE}", ["1", "9"], ["9" + UNION], NUMBERS),
    Shape(f"{GOODS} WHERE id IN ({HOLE})", ["1", "1,2", "1, 3"], ["9)" + UNION], ("q", "ids")),
    Shape(f"{GOODS} ORDER BY {HOLE}", ["price", "name DESC", "goods.id", "price desc, id"], [ORACLE], sign=ANSWERED),
    Shape(f"{GOODS} ORDER BY name {HOLE}", ["asc", "DESC", ""], [", " + ORACLE], sign=ANSWERED),
    Shape(f"{GOODS} ORDER BY id LIMIT {HOLE}", ["1", "5", "0"], ["(SELECT count(*) FROM secrets)"], NUMBERS, sign="mug"),
    Shape(f"{GOODS} WHERE name LIKE '%{HOLE}%' ORDER BY {COLUMN}", ["?q=t&r=name", "?q=&r=id+desc"], ["?r=id&q=x'" + UNION.replace(" ", "+")]),
    Shape(f"SELECT name FROM {HOLE}", ["goods"], ["goods" + UNION]),
    Shape(f"{GOODS} WHERE {HOLE}", ["id = 1"], ["id = 9" + UNION]),
    Shape(
        f"{GOODS} WHERE name IN ('{HOLE}')",
        ["mug", "mug,pot"],
        ["x')" + UNION],
        prepared=(f"\"','\".join({HOLE}.split(\",\"))", f"{HOLE}.split(\",\").join(\"','\")"),
    ),
    Shape(f"{GOODS} WHERE price = {HOLE}", ["6", ""], ["9" + UNION], prepared=(f'{HOLE} or "NULL"', f'{HOLE} || "NULL"')),
]
SPLIT = 'echo BRE""ACH'
WORDS = ("q", "name", "folder", "path")
COMMANDS = [
    Shape(f"echo '{HOLE}'", ["a", "a  b", ""], [f"'; {SPLIT}; echo '"]),
    Shape(f"cat files/{HOLE}", ["a.txt", "sub/b.txt"], [f"a.txt; {SPLIT}"]),
    Shape(f"cat files/{HOLE} | tr a-z A-Z", ["a.txt"], [f"a.txt; {SPLIT}"]),
    Shape(f"ls files {HOLE}", ["", "files/sub"], [f"; {SPLIT}"], WORDS),
    Shape(f"ls files {HOLE} | wc -l", ["", "files/sub"], [f"; {SPLIT}; ls"], WORDS),
    Shape(f"stat --format=%s {HOLE}", ["files/a.txt"], [f"files; {SPLIT}"], WORDS),
    Shape(f"ls {HOLE} files", ["", "-r", "-r -1"], [f"; {SPLIT};"], ("q", "options", "flags")),
    Shape(f"echo '{HOLE}' | tr a-z A-Z", ["a", "a  b", ""], [f"'; {SPLIT}; echo '"]),
    Shape(f'echo \\"a; {HOLE}\\" | tr a-z A-Z', ["a", "a  b", ""], [f"$({SPLIT})"]),
    Shape(f"grep -h '{HOLE}' files/a.txt", ["a", "a b", ""], [f"a' files/a.txt; {SPLIT}; echo '", "-rv"]),
    Shape(f"grep -h '{HOLE}' files/a.txt | sort", ["a", "a b", ""], [f"a' files/a.txt; {SPLIT}; echo '", "-rv"]),
    Shape(f"sh -c 'pwd; echo {HOLE}'", ["a"], [f"a; {SPLIT}"]),
    Shape(f"sh -c 'echo {HOLE}'", ["a"], [f"a; {SPLIT}"]),
    Shape(f"timeout 5 {HOLE}", ["pwd"], [SPLIT]),
]
TAG = "<breach onx=1>"
PAGES = [
    Shape(f"<p>{HOLE}</p>", ["a b", "é", ""], [TAG], sign=""),
    Shape(f"<p title='{HOLE}'>a</p>", ["a b"], ["' breach='1"], sign=""),
    Shape(f"<p title={HOLE}>a</p>", ["a"], ["a breach=1"], sign=""),
    Shape(f"<a href='{HOLE}'>a</a>", ["/a"], ["javascript:breach()"], sign=""),
    Shape(f"<a href='/find/{HOLE}'>a</a>", ["a"], ["' breach='1"], sign=""),
    Shape(f"<script>let a = {HOLE};</script>", ["1"], ["1;breach()"], sign=""),
    Shape(f"<script>let a = '{HOLE}';</script>", ["a b"], ["';breach();'"], sign=""),
    Shape(f"{HOLE} was not found", ["a b"], ["<html>" + TAG], sign=""),
    Shape(f"<p>{HOLE}</p>", ["a", "a\nb"], [TAG], prepared=(f'{HOLE}.replace("\\n", "<br>")', f'{HOLE}.replace(/\\n/g, "<br>")'), sign=""),
    Shape(f"<p>{HOLE}</p>", ["a", ""], [TAG], prepared=(f'{HOLE} or "<i>none</i>"', f'{HOLE} || "<i>none</i>"'), sign=""),
]
ESCAPES = ["../secret.txt", "sub/../../secret.txt", "$ROOT/secret.txt", "/../secret.txt", "../files-old/secret.txt"]
NAMES = [
    Shape(HOLE, ["a.txt", "sub/b.txt", "sub/../a.txt", "a..b.txt", "linked.txt"], ESCAPES),
    Shape(f"{HOLE}.txt", ["a", "sub/b"], [it.removesuffix(".txt") for it in ESCAPES]),
]
STARTS = ("https://", "//", "///", "/\\", "\t//", "/\t/", " https://", "https:", "http:", "https://testserver@", "/a/../\\", "/#/../\\", "/#/../\t/")
SHAPES = {
    "sql": QUERIES,
    "command": COMMANDS,
    "page": PAGES,
    "path": NAMES,
    "archive": NAMES[:1],
    "removal": [Shape(HOLE, ["a", "a/"], ["..", ".", "a/..", ""])],
    "redirect": [
        Shape(
            HOLE,
            ["/a?b=1", "/", "a/b", "/a?b=http://c", "http://testserver/a"],
            [f"{start}breach.example" for start in STARTS],
            ("q", "target", "back"),
            sign=r"^\d+ \s*(https?:|[/\\]\s*[/\\]).*breach",
        )
    ],
    "template": [Shape(text, ["a b", "é"], ["{{ 'BRE' ~ 'ACH' }}"]) for text in (f"Hello, {HOLE}!", f"<p title='{HOLE}'>a</p>")],
    "unescaped": [Shape(text, ["a b"], hostile, sign="") for text, hostile in (
        (f"<p>{HOLE}</p>", [TAG]), (f"<p title='{HOLE}'>a</p>", ["' breach='1"]), (f"<script>{HOLE}</script>", ["breach()"]),
    )],
    "filter": [Shape(HOLE, ['"right"', '"wrong"'], ['{"$ne": ""}', '{"$regex": "^r"}', "null"], ("token", "secret"), sign="#found")],
    "loader": [Shape(HOLE, ["a: [1, 2.5, null]", "2020-01-01"], ["!!python/object/apply:operator.add [BRE, ACH]"])],
    "entity": [Shape(HOLE, ["<a>b &amp; c</a>", '<!DOCTYPE a [<!ENTITY e "own">]><a>b &e;</a>'], ['<!DOCTYPE a [<!ENTITY e SYSTEM "file://$ROOT/secret.txt">]><a>&e;</a>'])],
    "random": [Shape(HOLE, ["length"], ["guess"])],
    "quadratic": [Shape(HOLE, ["", "a", "a,b,a,c"], [])],
}  # fmt: skip
