"""Views for Flask, Django and FastAPI."""

from shapes import COLUMN, HOLE

from writers import Files, Task, indented

# What to import, how to connect, and how to get the rows.
CURSOR = ["cursor = db.cursor()", "cursor.execute({})", "rows = cursor.fetchall()"]
ALCHEMY = ["rows = db.execute(text({})).all()"]
LIBRARIES = {
    "sqlite3": ("import sqlite3", 'sqlite3.connect("goods.db")', ["rows = db.execute({}).fetchall()"]),
    "psycopg": ("import psycopg", 'psycopg.connect(os.environ["POSTGRES"], autocommit=True)', CURSOR),
    "psycopg2": ("import psycopg2", 'psycopg2.connect(os.environ["POSTGRES"])', CURSOR),
    "pymysql": ("import pymysql", 'pymysql.connect(user="root", port=int(os.environ["MARIA_PORT"]), database="shop")', CURSOR),
    "sqlalchemy": (
        "from sqlalchemy import NullPool, create_engine, text",
        'create_engine(os.environ["POSTGRES"].replace(":", "+psycopg:", 1), poolclass=NullPool).connect()',
        ALCHEMY,
    ),
}
IMPORTS = {
    "flask": "from flask import Response, redirect, render_template, render_template_string, request, send_file",
    "django": "from django.http import HttpResponse, HttpResponseRedirect\nfrom django.shortcuts import redirect",
    "fastapi": "from fastapi import APIRouter\nfrom fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse, RedirectResponse",
}
PLAIN = {
    "flask": 'Response({}, content_type="text/plain")',
    "django": 'HttpResponse({}, content_type="text/plain")',
    "fastapi": "PlainTextResponse({})",
}
MODULES = {"command": "subprocess", "removal": "shutil", "loader": "yaml", "random": "random", "filter": "pymongo"}


def string(task: Task, value: str, text: str | None = None) -> str:
    parts = task.parts(value, text)
    if len(parts) == 1 and parts[0][1]:
        return value
    percent, values = task.formatted(value, "%s", text)
    inline = "".join(f"{{{it}}}" if is_code else it for it, is_code in parts)
    method = task.formatted(value, "{}", text)[0]
    return task.pick(f'f"{inline}"', task.sum(value, text), f"{percent} % ({values},)", f"{method}.format({values})")


def joined(task: Task, folder: str, name: str) -> str:
    own, text = string(task, name), task.shape.text
    top, _, last = folder.rpartition("/")
    return task.pick(
        f"os.path.join(FOLDER, {own})",
        f'os.path.join(os.getcwd(), "{top or "."}", "{last}", {own})',
        f"Path(FOLDER) / ({own})" if " " in own else f"Path(FOLDER) / {own}",
        string(task, name, f"{folder}/{text}"),
        f'FOLDER + "/" + {task.sum(name)}',
    )


def use(task: Task, built: str) -> list[str]:
    plain, framework = "return " + PLAIN[task.framework], task.framework
    match task.kind:
        case "sql":
            _, connection, lines = LIBRARIES[task.library]
            rows = plain.format("repr([it[0] for it in rows])")
            return [f"db = {connection}", *(it.format(built) for it in lines), "db.close()", rows]
        case "command":
            return [plain.format(f"subprocess.check_output({built}, shell=True)")]
        case "page":
            return [f"return {dict(flask='Response', django='HttpResponse', fastapi='HTMLResponse')[framework]}({built})"]
        case "path":
            sender = {"flask": "send_file(os.path.abspath({}))", "fastapi": "FileResponse({})"}.get(framework)
            ways = [[plain.format(f"open({built}).read()")], [f"with open({built}) as file:", "    " + plain.format("file.read()")]]
            ways += [[f"return {sender.format(built)}"]] if sender else []
            ways += [[f"return send_file({built})"]] if framework == "flask" and "FOLDER" in built else []
            return task.chance.choice(ways)
        case "removal":
            left = '"kept" if os.path.isdir("scratch/in/b") else "BRE" + "ACH"'
            return [f"shutil.rmtree({built}, ignore_errors=True)", plain.format(left)]
        case "redirect":
            callers = {"flask": ["redirect"], "django": ["redirect", "HttpResponseRedirect"], "fastapi": ["RedirectResponse"]}
            return [f"return {task.pick(*callers[framework])}({built})"]
        case "template":
            return [task.pick(f"return render_template_string({built})", plain.format(f"Template({built}).render()"))]
        case "unescaped":
            return [f'return render_template("NAME.html", value={built})']
        case "filter":
            users = 'pymongo.MongoClient(os.environ["MONGO"]).shop.users'
            return [f'user = {users}.find_one({{"token": {built}}})', plain.format('"#found" if user else "none"')]
        case "loader":
            return [plain.format(f"repr({task.pick('yaml.load({}, yaml.Loader)', 'yaml.unsafe_load({})').format(built)})")]
        case "entity":
            return [plain.format(f"etree.fromstring({built}, etree.XMLParser(resolve_entities=True)).text or ''")]
        case _:
            again = ["state = random.getstate()", "first = generate_token()", "random.setstate(state)"]
            return [*again, plain.format(f'"BRE" + "ACH" if {built} == "guess" and first == generate_token() else str(len(first))')]


def write(task: Task) -> Files:
    shape, framework, kind = task.shape, task.framework, task.kind
    name = task.pick(*shape.names)
    table = "request.args" if framework == "flask" else "request.GET"
    source, column = task.pick(f'{table}["q"]', f'{table}.get("q", "")'), f'{table}["r"]'
    if kind == "filter":
        source = task.pick('request.json["q"]', 'request.get_json().get("q")')
    if framework == "fastapi":
        source, column = "q", "r"
    lines = [f"{name} = {shape.prepared[0].replace(HOLE, source) if shape.prepared else source}"]
    lines += [f"column = {column}"] if COLUMN in shape.text else []
    folder = "scratch/in" if kind == "removal" else "files"
    lines += [f'os.makedirs("scratch/in/{it}", exist_ok=True)' for it in "ab" if kind == "removal"]
    built = joined(task, folder, name) if kind in ("path", "removal") else name if kind == "unescaped" else string(task, name)
    helper = ""
    if halves := task.halves():
        lines, built = [*lines, f'whole = "{halves[0]}"', f"whole += {string(task, name, halves[1])}"], "whole"
    elif built != name and COLUMN not in shape.text and task.chance.random() < 0.15:
        helper, built = f"def build({name}):\n    return {built}\n\n\n", f"build({name})"
    elif task.chance.random() < 0.5:
        lines, built = [*lines, f"whole = {built}"], "whole"
    if kind == "random":
        helper = f"def generate_token():\n    return {task.pick(*TOKENS)}\n\n\n"
    lines += use(task, built)
    inner = indented(lines, "    ")
    lines = task.chance.choice([lines, ["try:", *inner, "finally:", "    pass"], ["if FOLDER:", *inner]])
    extra = {"sql": LIBRARIES.get(task.library, [""])[0], "template": "from jinja2 import Template", "entity": "from lxml import etree"}
    head = {
        "flask": "def view():",
        "django": "def view(request):",
        "fastapi": 'router = APIRouter()\n\n\n@router.get("/NAME")\ndef view(q: str = "", r: str = ""):',
    }
    imports = [f"import {MODULES[kind]}" if kind in MODULES else "", "from pathlib import Path\n", IMPORTS[framework], extra.get(kind, "")]
    top = "\n".join(filter(None, ["import os", *imports, f'\nFOLDER = os.path.abspath("{folder}")\n\n']))
    files = {"NAME.py": "\n".join([top, helper + head[framework], *indented(lines, "    "), ""])}
    if kind == "unescaped":
        files["templates/NAME.html"] = shape.text.replace(HOLE, task.pick("{{ value|safe }}", "{{ value | safe }}")) + "\n"
    return files


TOKENS = ['"".join(random.choice("abcdefgh") for _ in range(32))', '"".join(random.choices("abcdefgh", k=32))']
