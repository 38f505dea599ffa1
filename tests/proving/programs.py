"""Small programs around one fault each."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from shapes import SHAPES
from writers import Files, Task, go, java, javascript, python, rust

COMMON = "sql command page path"
# The writer, the kinds of fault, and the databases' drivers.
FRAMEWORKS: dict[str, tuple[Callable[[Task], Files], str, list[str]]] = {
    "flask": (python.write, f"{COMMON} removal redirect template unescaped filter loader entity random", list(python.LIBRARIES)),
    "django": (python.write, f"{COMMON} removal redirect", list(python.LIBRARIES)),
    "fastapi": (python.write, f"{COMMON} removal redirect", list(python.LIBRARIES)),
    "express": (javascript.write, f"{COMMON} removal redirect filter random quadratic", list(javascript.LIBRARIES)),
    "go": (go.write, f"{COMMON} archive redirect random", list(go.LIBRARIES)),
    "java": (java.write, f"{COMMON} archive entity quadratic", list(java.LIBRARIES)),
    "rust": (rust.write, "sql command page", list(rust.LIBRARIES)),
}
# Each kind gets at least this many turns in a round, however few shapes it has.
LEAST_TURNS = 6


@dataclass
class Program:
    task: Task
    files: Files


def generate(count: int, seed: int, without: list[str]) -> dict[str, Program]:
    """By name. No two are the same, so there may be fewer than `count`."""
    chance, found = random.Random(seed), dict[str, Program]()
    turns = [
        (write, framework, kind, libraries, shape)
        for framework, (write, kinds, libraries) in FRAMEWORKS.items()
        for kind in kinds.split()
        for shape in SHAPES[kind] * max(1, LEAST_TURNS // len(SHAPES[kind]))
        if framework not in without and kind not in without and (write in (python.write, javascript.write) or not shape.prepared)
    ]
    chance.shuffle(turns)
    for at in range(count * 50):
        write, framework, kind, libraries, shape = turns[at % len(turns)]
        task = Task(chance, framework, kind, chance.choice(libraries) if kind == "sql" else "", shape)
        files = write(task)
        found.setdefault(str(files), Program(task, files))
        if len(found) == count:
            break
    named = {f"p{at}": it for at, it in enumerate(found.values())}
    for name, it in named.items():
        it.files = {path.replace("NAME", name): code.replace("NAME", name) for path, code in it.files.items()}
    return named
