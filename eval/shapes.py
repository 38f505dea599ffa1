"""Python projects that grow in one direction each. All hold faults, so that no work can be spared."""

from collections.abc import Callable
from typing import NamedTuple

Files = dict[str, str]

HEADER = "import os\n\nfrom flask import request\n\n"
FAULT = 'def view():\n    os.system("report " + request.args["name"])\n'


class Shape(NamedTuple):
    name: str
    size: int
    # The committed files, and the change to them.
    build: Callable[[int], tuple[Files, Files]]


def function(name: str, value: str) -> str:
    return (
        f"def {name}(rows, label):\n    names = {{}}\n    for row in rows:\n        if row.is_open:\n"
        f'            names[row.key] = f"{{label}}: {{row.name}}"\n    return {value}\n\n\n'
    )


def many_files(count: int) -> tuple[Files, Files]:
    def module(n: int) -> str:
        parent = f"from app.part{n // 200}.module{n // 2} import step{n // 2}_0\n\n" if n else ""
        value = f"step{n // 2}_0(names, label)" if n else "names"
        return HEADER + parent + "".join(function(f"step{n}_{i}", value) for i in range(10)) + FAULT

    return {"app/__init__.py": ""}, {f"app/part{n // 100}/module{n}.py": module(n) for n in range(count)}


def many_changed_lines(count: int) -> tuple[Files, Files]:
    """One line in each of `count` functions, in a project of 20,000 functions."""

    def module(n: int, edited: int) -> str:
        values = (f'os.system(label + " {i}")' if i < edited else "names" for i in range(n * 100, n * 100 + 100))
        return HEADER + "".join(function(f"step{n}_{i}", value) for i, value in enumerate(values))

    old = {f"app/module{n}.py": module(n, 0) for n in range(200)}
    new = {f"app/module{n}.py": module(n, count) + FAULT for n in range(count // 100)}
    return old, new


def long_function(lines: int) -> tuple[Files, Files]:
    """Every five lines add a variable, a branch and a loop. Request data passes through them all."""
    steps = "".join(
        f"    text{n + 1} = text{n}.strip()\n    if options.mode{n}:\n        text{n + 1} = text{n}\n"
        f"    for row in options.rows{n}:\n        total += row.price\n"
        for n in range(lines // 5)
    )
    start = 'def view(options):\n    total = 0\n    text0 = request.args["name"]\n'
    return {"app/__init__.py": ""}, {"app/long.py": f"{HEADER}{start}{steps}    os.system(text{lines // 5})\n"}


def deep_calls(depth: int) -> tuple[Files, Files]:
    """One chain of calls, 100 to a file. Request data enters at every tenth level, and a sink is five below."""

    def level(n: int) -> str:
        body = {0: '    text = request.args["name"]\n', 5: "    os.system(text)\n"}.get(n % 10, "")
        call = f"level{n + 1}(text.strip())" if n + 1 < depth else "text"
        return f"def level{n}(text):\n{body}    return {call}\n\n\n"

    def module(start: int) -> str:
        end = start + 100
        below = f"from app.from{end} import level{end}\n\n" if end < depth else ""
        return HEADER + below + "".join(map(level, range(start, end)))

    return {"app/__init__.py": ""}, {f"app/from{start}.py": module(start) for start in range(0, depth, 100)}


SHAPES = [
    Shape("Files", 500, many_files),
    Shape("Changed lines", 2000, many_changed_lines),
    Shape("Lines of one function", 2000, long_function),
    Shape("Depth of calls", 1000, deep_calls),
]
