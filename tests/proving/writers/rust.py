"""Handlers for axum."""

from shapes import COLUMN

from writers import Files, Task, indented

LIBRARIES = {
    "rusqlite": [
        'let db = rusqlite::Connection::open("goods.db").unwrap();',
        "let mut statement = db.prepare(&TEXT).unwrap();",
        "let rows = statement.query_map([], |row| row.get::<_, String>(0)).unwrap();",
        'format!("{:?}", rows.map(Result::unwrap).collect::<Vec<_>>())',
    ],
    "postgres": [
        'let mut client = postgres::Client::connect(&std::env::var("POSTGRES").unwrap(), postgres::NoTls).unwrap();',
        "let rows = client.query(&TEXT, &[]).unwrap();",
        'format!("{:?}", rows.iter().map(|row| row.get(0)).collect::<Vec<String>>())',
    ],
}
RUNNERS = [
    'let output = std::process::Command::new("sh").arg("-c").arg(&TEXT).output().unwrap();',
    'let output = std::process::Command::new("sh").args(["-c", &TEXT]).output().unwrap();',
]


def write(task: Task) -> Files:
    name = task.pick(*task.shape.names)
    lines = [f"let {name} = " + task.pick('&query["q"];', 'query.get("q").cloned().unwrap_or_default();')]
    lines += ['let column = &query["r"];'] if COLUMN in task.shape.text else []
    inline = "".join(f"{{{it}}}" if is_code else it for it, is_code in task.parts(name))
    built = task.pick(f'format!("{inline}")', "format!({}, {})".format(*task.formatted(name, "{}")))
    if task.chance.random() < 0.5:
        lines, built = [*lines, f"let text = {built};"], "text"
    uses = {
        "sql": LIBRARIES.get(task.library, []),
        "command": [task.pick(*RUNNERS), "String::from_utf8(output.stdout).unwrap()"],
        "page": ["axum::response::Html(TEXT)"],
    }
    lines += [it.replace("TEXT", built) for it in uses[task.kind]]
    result = "axum::response::Html<String>" if task.kind == "page" else "String"
    head = "use std::collections::HashMap;\n\nuse axum::extract::Query;\n"
    signature = f"pub async fn view(Query(query): Query<HashMap<String, String>>) -> {result} {{"
    return {"src/NAME.rs": "\n".join([head, signature, *indented(lines, "    "), "}", ""])}
