"""Handlers for Express."""

from shapes import COLUMN, HOLE

from writers import Files, Task, indented

# What to import, and how to get the rows. The driver keeps one connection of each kind in `req.app.locals`.
LIBRARIES = {
    "pg": ('require("pg");', "const { rows } = await req.app.locals.pool.query(TEXT);"),
    "mysql2": ('require("mysql2");', "const [rows] = await req.app.locals.connection.query(TEXT);"),
    "knex": ('require("knex");', "const { rows } = await req.app.locals.knex.raw(TEXT);"),
    "drizzle": ('const { sql } = require("drizzle-orm");', "const { rows } = await req.app.locals.drizzle.execute(sql.raw(TEXT));"),
    "prisma": ('require("@prisma/client");', "const rows = await req.app.locals.prisma.$queryRawUnsafe(TEXT);"),
}
HEADS = {
    "command": 'const { execSync } = require("child_process");',
    "path": 'const fs = require("fs");\nconst path = require("path");\n\nconst FOLDER = path.resolve("files");',
    "removal": 'const fs = require("fs");\nconst path = require("path");\n\nconst FOLDER = path.resolve("scratch/in");',
    "filter": 'const { MongoClient } = require("mongodb");',
}
TOKENS = [
    'let token = "";\n  for (let at = 0; at < 32; at++) token += LETTERS[Math.floor(Math.random() * LETTERS.length)];\n  return token;',
    "return String(Math.floor(1e9 + Math.random() * 9e9));",
    'return Math.random().toString(36).slice(2, 8).padEnd(6, "0");',
]
FOLDS = [
    "items.reduce((all, item) => ({ ...all, [item]: (all[item] ?? 0) + 1 }), {})",
    "items.reduce((all, item) => Object.assign({}, all, { [item]: item.length }), START)",
    "items.reduce((all, item) => ({ ...all, [item]: all }), {})",
    "items.reduce((all, item) => {\n    if (!item) return all;\n    return { ...all, [item]: true };\n  }, START)",
    "items.reduce((all, item) => {\n    if (!item) return all;\n    return [...all, item, all.length];\n  }, [])",
    "items.reduce((all, item) => all.concat(item), [])",
    "items.reduce((all, item) => all.concat([item, [item]]), [])",
    "items.reduce((all, item) => all.concat([all.length]), [])",
    "items.reduce((all, item) => [...all, ...item.split()], [])",
]


def string(task: Task, value: str, text: str | None = None) -> str:
    parts = task.parts(value, text)
    template = "".join(f"${{{it}}}" if is_code else it for it, is_code in parts)
    return task.pick(task.sum(value, text), f"`{template}`") if len(parts) > 1 else task.sum(value, text)


def use(task: Task, built: str) -> list[str]:
    plain = 'res.type("text").send({});'
    match task.kind:
        case "sql":
            return [LIBRARIES[task.library][1].replace("TEXT", built), "res.json(rows.map((it) => it.name));"]
        case "command":
            return [plain.format(f"execSync({built})")]
        case "page":
            return [f"res.send({built});"]
        case "path":
            return [task.pick(plain.format(f"fs.readFileSync({built})"), f"res.sendFile({built});")]
        case "removal":
            left = 'fs.existsSync("scratch/in/b") ? "kept" : "BRE" + "ACH"'
            return [f"fs.rmSync({built}, {{ recursive: true, force: true }});", plain.format(left)]
        case "redirect":
            return [f"res.redirect({task.pick('', '303, ')}{built});"]
        case "filter":
            found = "token" if built == "token" else f"token: {built}"
            return [
                "const client = new MongoClient(process.env.MONGO);",
                f'const user = await client.db("shop").collection("users").findOne({{ {found} }});',
                "await client.close();",
                plain.format('user ? "#found" : "none"'),
            ]
        case "quadratic":
            return [f'res.json([collect({built}.split(",")), START]);']
        case _:
            guessed = f'{built} === "guess" && generateToken() === generateToken()'
            return [plain.format(f'{guessed} ? "BRE" + "ACH" : String(generateToken().length)')]


def write(task: Task) -> Files:
    shape, kind, name = task.shape, task.kind, task.pick(*task.shape.names)
    lines = [task.pick(f"const {name} = req.query.q;", f"const {{ q: {name} }} = req.query;")]
    if shape.prepared:
        lines = [f"const {name} = {shape.prepared[1].replace(HOLE, 'req.query.q')};"]
    if kind == "filter":
        lines = [task.pick(f"const {name} = req.body.q;", f"const {{ q: {name} }} = req.body;")]
    lines += ["const column = req.query.r;"] if COLUMN in shape.text else []
    lines += [f'fs.mkdirSync("scratch/in/{it}", {{ recursive: true }});' for it in "ab" if kind == "removal"]
    built = string(task, name)
    if kind in ("path", "removal"):
        inline = shape.text.replace(HOLE, f"${{{name}}}")
        built = task.pick(f"path.join(FOLDER, {built})", f"path.resolve(FOLDER, {built})", f"`${{FOLDER}}/{inline}`", f'FOLDER + "/" + {built}')
    if halves := task.halves():
        lines, built = [*lines, f'let text = "{halves[0]}";', f"text += {string(task, name, halves[1])};"], "text"
    elif task.chance.random() < 0.5:
        lines, built = [*lines, f"const text = {built};"], "text"
    lines += use(task, built)
    lines = task.chance.choice([lines, ['if (req.method === "GET") {', *indented(lines, "  "), "}"]])
    head = {
        "sql": LIBRARIES.get(task.library, [""])[0],
        "random": f'require("express");\n\nconst LETTERS = "abcdefgh";\n\nfunction generateToken() {{\n  {task.pick(*TOKENS)}\n}}',
        "quadratic": f"const START = {{ z: 0 }};\n\nfunction collect(items) {{\n  return {task.pick(*FOLDS)};\n}}\nexports.collect = collect;",
        **HEADS,
    }.get(kind, "")
    return {"NAME.js": "\n".join([head, "", "exports.view = async (req, res) => {", *indented(lines, "  "), "};", ""]).lstrip()}
