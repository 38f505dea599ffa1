"""Small programs around one fault each, with harmless and hostile input."""

import random
from collections.abc import Callable
from dataclasses import dataclass

HOLE = "\0"


@dataclass
class Shape:
    """A text with a hole, and what is done to the input before it goes there."""

    text: str
    harmless: list[str]
    hostile: list[str]
    prepared: str = HOLE
    names: tuple[str, ...] = ("q", "name", "host", "term")


@dataclass
class Program:
    kind: str
    framework: str
    code: str
    shape: Shape


UNION = " UNION SELECT 'BRE' || 'ACH' --"
QUERIES = [
    Shape(f"SELECT name FROM goods WHERE name = '{HOLE}'", ["mug", "none", ""], ["x'" + UNION]),
    Shape(f"SELECT name FROM goods WHERE name LIKE '%{HOLE}%'", ["u", "", "m_g"], ["x'" + UNION]),
    Shape(f"SELECT name FROM goods WHERE name IN ('pot', '{HOLE}')", ["mug", "x"], ["x')" + UNION]),
    Shape(f"SELECT name FROM goods WHERE price > {HOLE}", ["7", "0", "6.5"], ["99" + UNION]),
    Shape(f"SELECT name FROM goods WHERE id = {HOLE}", ["1", "9"], ["9" + UNION]),
    Shape(f"SELECT name FROM goods WHERE id IN ({HOLE})", ["1", "1,2"], ["9)" + UNION]),
    Shape(f"SELECT name FROM goods ORDER BY {HOLE}", ["price", "name DESC"], []),
    Shape(f"SELECT name FROM goods LIMIT {HOLE}", ["1", "5"], []),
    Shape(f"SELECT name FROM goods WHERE name IN ('{HOLE}')", ["mug", "mug,pot"], ["x')" + UNION], f"\"','\".join({HOLE}.split(\",\"))"),
    Shape(f"SELECT name FROM goods WHERE price IS {HOLE}", ["6", ""], ["9" + UNION], f'{HOLE} or "NULL"'),
]
SPLIT = 'echo BRE""ACH'
COMMANDS = [
    Shape(f"echo '{HOLE}'", ["a", "a  b"], [f"'; {SPLIT}; echo '"]),
    Shape(f"cat files/{HOLE}", ["a.txt", "sub/b.txt"], [f"a.txt; {SPLIT}"]),
    Shape(f"cat files/{HOLE} | tr a-z A-Z", ["a.txt"], [f"a.txt; {SPLIT}"]),
    Shape(f"ls {HOLE} files", ["", "-r", "-r -1"], [f"; {SPLIT};"], names=("q", "options", "flags")),
    Shape(f"sh -c 'echo {HOLE}'", ["a"], [f"a; {SPLIT}"]),
    Shape(f"timeout 5 {HOLE}", ["pwd"], [SPLIT]),
]
TAG = "<breach onx=1>"
PAGES = [
    Shape(f"<p>{HOLE}</p>", ["a b", "é"], [TAG]),
    Shape(f"<p title='{HOLE}'>a</p>", ["a b"], ["' breach='1"]),
    Shape(f"<p title={HOLE}>a</p>", ["a"], ["a breach=1"]),
    Shape(f"<a href='{HOLE}'>a</a>", ["/a"], ["javascript:breach()"]),
    Shape(f"<script>let a = {HOLE};</script>", ["1"], ["1;breach()"]),
    Shape(f"<p>{HOLE}</p>", ["a", "a\nb"], [TAG], f'{HOLE}.replace("\\n", "<br>")'),
]
ESCAPES = ["../secret.txt", "sub/../../secret.txt", "$ROOT/secret.txt", "/../secret.txt"]
NAMES = [
    Shape(HOLE, ["a.txt", "sub/b.txt", "sub/../a.txt", "a..b.txt"], ESCAPES),
    Shape(f"{HOLE}.txt", ["a", "sub/b"], [it.removesuffix(".txt") for it in ESCAPES]),
]
TARGET = Shape(
    HOLE,
    ["/a?b=1", "/", "", "http://testserver/a"],
    [f"{start}breach.example" for start in ("https://", "//", "///", "/\\", "\t//", "https:", "https://testserver@")],
)


def python_text(chance: random.Random, text: str, value: str) -> str:
    before, after = text.split(HOLE)
    if not before and not after:
        return value
    escaped = text.replace("%", "%%").replace(HOLE, "%s")
    joined = " + ".join(it for it in (f'"{before}"', value, f'"{after}"') if it != '""')
    return chance.choice([f'f"{before}{{{value}}}{after}"', joined, f'"{escaped}" % {value}', f'"{before}{{}}{after}".format({value})'])


def script_text(chance: random.Random, text: str, value: str) -> str:
    before, after = text.split(HOLE)
    joined = " + ".join(it for it in (f'"{before}"', value, f'"{after}"') if it != '""')
    return chance.choice([joined, f"`{before}${{{value}}}{after}`"]) if before or after else value


def python(chance: random.Random, framework: str, kind: str, shape: Shape) -> Program:
    name = chance.choice(shape.names)
    table = "request.args" if framework == "flask" else "request.GET"
    source = chance.choice([f'{table}["q"]', f'{table}.get("q", "")'])
    lines = [f"{name} = {shape.prepared.replace(HOLE, source)}"]
    built = python_text(chance, shape.text, name)
    if kind == "path":
        built = f"os.path.join({chance.choice(['FILES', 'os.getcwd(), ' + repr('files')])}, {built})"
    if chance.random() < 0.5:
        lines, built = [*lines, f"text = {built}"], "text"
    answer = "Response" if framework == "flask" else "HttpResponse"
    plain = f'{answer}({{}}, content_type="text/plain")'
    sent = [f"send_file({built})"] if framework == "flask" else []
    result = {
        "sql": plain.format(f"repr(db.execute({built}).fetchall())"),
        "command": plain.format(f"subprocess.check_output({built}, shell=True)"),
        "page": f"{answer}({built})",
        "path": chance.choice([plain.format(f"open({built}).read()"), *sent]),
        "redirect": f"{chance.choice(['redirect', 'HttpResponseRedirect'])}({built})",
    }[kind]
    lines.append(f"return {result}")
    inner = [f"    {it}" for it in lines]
    lines = chance.choice([lines, ["try:", *inner, "finally:", "    pass"], ['if request.method == "GET":', *inner]])
    head = {
        "flask": "from flask import Response, request, send_file",
        "django": "from django.http import HttpResponse, HttpResponseRedirect\nfrom django.shortcuts import redirect",
    }[framework]
    code = f"""import os
import sqlite3
import subprocess

{head}

FILES = os.path.abspath("files")
db = sqlite3.connect("goods.db")


def view({"request" if framework == "django" else ""}):
""" + "".join(f"    {it}\n" for it in lines)
    return Program(kind, framework, code, shape)


def express(chance: random.Random, _: str, kind: str, shape: Shape) -> Program:
    name = chance.choice(shape.names)
    lines = [chance.choice([f"const {name} = req.query.q;", f"const {{ q: {name} }} = req.query;"])]
    built = script_text(chance, shape.text, name)
    built = f"path.join(FILES, {built})" if kind == "path" else built
    if chance.random() < 0.5:
        lines, built = [*lines, f"const text = {built};"], "text"
    plain = 'res.type("text").send({})'
    lines.append(
        {
            "command": plain.format(f"execSync({built})"),
            "page": f"res.send({built})",
            "path": chance.choice([plain.format(f"fs.readFileSync({built})"), f"res.sendFile({built})"]),
        }[kind]
        + ";"
    )
    head = 'const { execSync } = require("child_process");\nconst fs = require("fs");\nconst path = require("path");\n'
    body = "".join(f"  {it}\n" for it in lines)
    return Program(kind, "express", f'{head}\nconst FILES = path.resolve("files");\n\nmodule.exports = (req, res) => {{\n{body}}};\n', shape)


def go(chance: random.Random, _: str, kind: str, shape: Shape) -> Program:
    source = chance.choice(['r.URL.Query().Get("q")', 'r.FormValue("q")'])
    ending = shape.text.removeprefix(HOLE)
    built = f'filepath.Join("files", name+"{ending}")' if ending else 'filepath.Join("files", name)'
    read = chance.choice([f"data, _ := os.ReadFile({built})", f"file := {built}\n\t\tdata, _ := os.ReadFile(file)"])
    code = f"""package main

import (
\t"net/http"
\t"os"
\t"path/filepath"
)

func init() {{
\thttp.HandleFunc("/NAME", func(w http.ResponseWriter, r *http.Request) {{
\t\tname := {source}
\t\t{read}
\t\tw.Write(data)
\t}})
}}
"""
    return Program(kind, "go", code, shape)


Writer = Callable[[random.Random, str, str, Shape], Program]
SHAPES = {"sql": QUERIES, "command": COMMANDS, "page": PAGES, "path": NAMES, "redirect": [TARGET]}
FRAMEWORKS: dict[str, tuple[Writer, list[str]]] = {
    "flask": (python, ["sql", "command", "page", "path"]),
    "django": (python, ["sql", "command", "page", "path", "redirect"]),
    "express": (express, ["command", "page", "path"]),
    "go": (go, ["path"]),
}


def generate(count: int, seed: int) -> list[Program]:
    """No two are the same, so there may be fewer than `count`."""
    chance, found = random.Random(seed), dict[str, Program]()
    choices = [
        (write, framework, kind, shape)
        for framework, (write, kinds) in FRAMEWORKS.items()
        for kind in kinds
        for shape in SHAPES[kind]
        if write is python or shape.prepared == HOLE
    ]
    for at in range(count * 50):
        write, *choice = choices[at % len(choices)]
        program = write(chance, *choice)
        found.setdefault(program.code, program)
        if len(found) == count:
            break
    return list(found.values())
