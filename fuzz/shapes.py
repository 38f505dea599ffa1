"""Files that a fuzzer is slow to find: the deepest, longest and widest of each kind."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

Files = dict[str, str]
Shape = tuple[str, Files]

# Within the limit on nesting, past it, and for most shapes past that on size too.
DEPTHS = (300, 30_000, 100_000)
MANY = 10_000


@dataclass(frozen=True)
class Language:
    path: str
    # `@` stands for the definitions, for a function's body, for an expression or for a type.
    file: str
    function: str
    assignment: str
    typed: str
    condition: str
    loop: str
    closure: tuple[str, str]
    collection: tuple[str, str]
    request: str
    fault: str

    def holding(self, definitions: str) -> Files:
        return {self.path: self.file.replace("@", definitions)}

    def define(self, name: str, body: str) -> str:
        return self.function.replace("NAME", name).replace("@", body)

    def running(self, body: str) -> Files:
        return self.holding(self.define("f", f"{self.assign(self.request)}{body}{self.fault}"))

    def assign(self, value: str, name: str = "x") -> str:
        return self.assignment.replace("NAME", name).replace("@", value)


LANGUAGES = [
    Language(
        "a.py", "import os\nfrom flask import request\n@", "def NAME(x):\n@", " NAME = @\n",
        " y: @ = x\n", "if x == N:\n  x = g(x)\n ", "", ("lambda: ", ""), ("[", "]"),
        "request.args['a']", " os.system('ls ' + x)\n",
    ),
    Language(
        "a.ts", "import cp from 'child_process'\nimport { Request } from 'express'\n@",
        "export function NAME(x, r: Request) {\n@}\n",
        "NAME = @;\n", "let y: @ = x;\n", "if (x == N) { x = g(x); }", "for (const y of x) {",
        ("() => ", ""), ("[", "]"), "r.query.a", "cp.exec('ls ' + x);\n",
    ),
    Language(
        "a.go", 'package a\nimport ("net/http"; "os/exec")\n@',
        "func NAME(x string, r *http.Request) {\n@}\n", "NAME = @\n", "var y @ = x\n",
        "if x == N { x = g(x) }", "for _, y := range x {", ("func() any { return ", "}"),
        ("[]any{", "}"), 'r.FormValue("a")', 'exec.Command("sh", "-c", "ls " + x).Run()\n',
    ),
    Language(
        "A.java", "import javax.servlet.http.*;\npublic class A {\n@}\n",
        "public void NAME(String x, HttpServletRequest r) {\n@}\n", "NAME = @;\n", "@ y = x;\n",
        "if (x == N) { x = g(x); }", "for (var y : x) {", ("() -> ", ""), ("new A[] {", "}"),
        'r.getParameter("a")', 'Runtime.getRuntime().exec("ls " + x);\n',
    ),
    Language(
        "a.rs", "use axum::extract::Path;\nuse std::process::Command;\n@",
        "pub fn NAME(Path(p): Path<String>) {\n@}\n", "let NAME = @;\n", "let y: @ = x;\n",
        "if x == N { x = g(x); }", "for y in x {", ("|| ", ""), ("vec![", "]"), "p",
        'Command::new("sh").arg("-c").arg(format!("ls {x}"));\n',
    ),
]  # fmt: skip


def numbered(text: str, count: int, between: str = "") -> str:
    """`N` counts from 0, and `M` is the next number, round in a ring."""
    each = (text.replace("N", str(n)).replace("M", str((n + 1) % count)) for n in range(count))
    return between.join(each)


def deep(it: Language, depth: int) -> Iterator[Shape]:
    def nested(before: str, after: str, inside: str = "x") -> str:
        return before * depth + inside + after * depth

    is_python = it.path.endswith(".py")
    expressions = {
        "brackets": nested("(", ")"),
        "unclosed brackets": nested("(", ""),
        "collections": nested(*it.collection),
        "unary operators": nested("- ", ""),
        "negations": nested("not " if is_python else "!", ""),
        "sums": nested("", " + x"),
        "conjunctions": nested("", " and x" if is_python else " && x"),
        "comparisons": nested("", " < x"),
        "arguments": nested("g(", ")"),
        "call chain": nested("", ".a()"),
        "field chain": nested("", ".a"),
        "indexes": nested("x[", "]"),
        "closures": nested(*it.closure),
        "called closures": nested(f"({it.closure[0]}", f"{it.closure[1]})()"),
    }
    yield from ((name, it.running(it.assign(value))) for name, value in expressions.items())
    generic = nested("A[", "]", "B") if it.path[-2:] in ("py", "go") else nested("A<", ">", "B")
    yield "types", it.running(it.typed.replace("@", generic))
    branches = numbered(it.condition, min(depth, 2 * MANY), "el" if is_python else " else ")
    yield "else-if chain", it.running(f" {branches.rstrip()}\n")
    if is_python:
        levels = range(1, min(depth, 2000))
        loops = "".join(f"{' ' * level}for y in x:\n" for level in levels)
        yield "loops", it.running(f"{loops}{' ' * (len(levels) + 1)}x = x + y\n")
    else:
        yield "blocks", it.running(nested("{", "}", "") + "\n")
        levels = range(min(depth, MANY))
        yield "loops", it.running(f"{it.loop * len(levels)}x = x + y;{'}' * len(levels)}\n")


def wide(it: Language) -> Iterator[Shape]:
    start, end = it.collection
    yield "long string", it.running(it.assign('"' + "a" * 4_000_000 + '"'))
    yield "long number", it.running(it.assign("9" * 4_000_000))
    yield "long name", it.running(it.assign("a" * 4_000_000))
    yield "long list", it.running(it.assign(start + numbered("N", 200_000, ",") + end))
    yield "many arguments", it.running(it.assign(f"g({'x,' * 100_000}x)"))
    yield "many variables", it.running(numbered(it.assign("x", "vN"), 5 * MANY))
    yield "many branches", it.running(numbered(f" {it.condition.rstrip()}\n", MANY))
    yield "many faults", it.running(it.fault * (MANY // 2))
    yield "faults on one line", it.running(it.fault.replace("\n", ";") * (MANY // 2) + "g()\n")
    body = it.assign(it.request) + it.assign("fM(x)", "y") + it.fault
    ring = (it.define(f"f{n}", body.replace("fM", f"f{(n + 1) % 5000}")) for n in range(5000))
    yield "ring of functions", it.holding("".join(ring))
    noise = random.Random(0).choices([*"(){}[]<>,;:.=\n", " if ", " x ", " for "], k=300_000)
    yield "noise", it.holding("".join(noise))
    yield "too large", it.running(it.assign("x") * 2_000_000)


def in_languages() -> Iterator[Shape]:
    for it in LANGUAGES:
        for depth in DEPTHS:
            yield from ((f"{it.path}: {depth} {name}", files) for name, files in deep(it, depth))
        yield from ((f"{it.path}: {name}", files) for name, files in wide(it))


def in_one_language(depth: int) -> Iterator[tuple[str, str, str]]:
    def nested(before: str, inside: str, after: str) -> str:
        return before * depth + inside + after * depth

    yield "a.ts", "ambiguous arrows", "x = " + nested("(a = ", "1", ")")
    yield "a.ts", "ambiguous async", "x = " + nested("async(a = ", "1", ")")
    yield "a.ts", "ambiguous generics", "x = " + nested("f<(", "1", ")")
    yield "a.ts", "ambiguous defaults", "x = " + nested("f<(a=", "1", ")")
    yield "a.ts", "ambiguous choices", "x = " + nested("a ? (b) : c => ", "1", "")
    yield "a.ts", "namespaces", nested("export namespace a {", "", "}")
    yield "a.ts", "object types", "export type A = " + nested("{a:", "B", "}")
    yield "a.js", "patterns", "export const " + nested("[", "a", "]") + " = b"
    yield "a.js", "templates", "x = " + nested("`${", "a", "}`")
    yield "a.jsx", "elements", "x = " + nested("<a>", "", "</a>")
    yield "a.jsx", "element names", "x = <" + nested("a.", "a", "") + "/>"
    yield "a.py", "f-strings", "x = " + nested("f'{", "a", "}'")
    yield "a.py", "patterns", "match x:\n case " + nested("[", "a", "]") + ": pass"
    yield "a.py", "comprehensions", "x = [a " + nested("for a in a ", "", "") + "]"
    yield "a.py", "quoted types", "def f(a: '" + nested("A[", "B", "]") + "'): pass"
    yield "a.py", "decorators", nested("@a\n", "def f(): pass", "")
    yield "a.go", "pointers", "package a\ntype A " + nested("*", "B", "")
    yield "a.go", "structs", "package a\ntype A " + nested("struct{ A ", "B", "}")
    yield "a.go", "new of values", "package a\n" + "var a = new(1)\n" * (depth // 2)
    yield "A.java", "classes", nested("public class A {", "", "}")
    yield "A.java", "casts", "class A { B b = " + nested("(B) ", "c", "") + "; }"
    yield "A.java", "annotations", nested("@A(", "1", ")") + " class A {}"
    yield "a.rs", "modules", nested("pub mod a {", "", "}")
    yield "a.rs", "imports", "pub use " + nested("a::{", "b", "}") + ";"
    yield "a.rs", "paths", "pub use " + nested("a::", "b", "") + ";"
    yield "a.rs", "references", "pub fn f(" + nested("&", "a", "") + ": " + "& " * depth + "A) {}"
    yield "a.rs", "comments", nested("/*", "", "*/")
    yield "a.rs", "conditions", "#[cfg(" + nested("not(", "test", ")") + ")] fn f() {}"
    yield "migrations/1.sql", "brackets", "DELETE FROM a WHERE " + nested("(", "1", ")")
    yield "migrations/1.sql", "queries", nested("WITH a AS (", "DELETE FROM a", ")")
    yield "migrations/1.sql", "blocks", nested("BEGIN ", "DROP TABLE a;", "END;")
    yield "migrations/1.sql", "drops", numbered("DROP TABLE aN;\n", depth // 10)
    yield "migrations/1.sql", "quotes", numbered("DO $aN$ ", depth)
    yield "a.xml", "mapper", '<mapper namespace="A"><select id="a">' + nested("<if>", "${a}", "</if>")


def in_data() -> Iterator[Shape]:
    depth = max(DEPTHS)
    arrays, objects = "[" * depth + "]" * depth, '{"a":' * depth + "1" + "}" * depth
    aliases = "a0: &a0 [x]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(60)
    )
    entities = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 9}">' for n in range(60))
    tables = {"arrays": f"a = {arrays}", "keys": "a." * depth + "a = 1"}
    texts = {
        ".json": {"arrays": arrays, "objects": objects, "exports": f'{{"exports":{objects}}}'},
        ".toml": tables,
        ".yaml": {"arrays": arrays, "lists": "- " * depth, "aliases": aliases},
        ".xml": {"elements": "<a>" * depth, "entities": f"<!DOCTYPE a [{entities}]><a>&a60;</a>"},
    }
    sources = {"a.ts": "import 'b'", "a.py": "import b", "src/lib.rs": "", "A.java": "class A {}"}
    for path in (
        "package.json", "tsconfig.json", ".dependency-cruiser.json", "pyproject.toml",
        "Cargo.toml", "review-cycle.toml", "pom.xml", "db/changelog/a.xml", "db/changelog/a.yaml",
        "db/changelog/a.json",
    ):  # fmt: skip
        for name, text in texts[path[path.rindex(".") :]].items():
            mark = "# databaseChangeLog\n" if path.endswith("yaml") else ""
            yield f"{path}: {name}", {**sources, path: mark + text}
    yield "a.txt: one long line", {"a.txt": "password = 'Tulip4Harbour' " * 100_000}


def all_shapes() -> Iterator[Shape]:
    yield from in_languages()
    for depth in DEPTHS:
        for path, name, text in in_one_language(depth):
            yield f"{path}: {depth} {name}", {path: text}
    yield from in_data()
