"""Handlers for Go's net/http. They share one package."""

import re

from shapes import COLUMN

from writers import Files, Task, indented

LIBRARIES = {"pq": ("github.com/lib/pq", "postgres"), "mysql": ("github.com/go-sql-driver/mysql", "mysql")}
PACKAGES = ["archive/zip", "bytes", "database/sql", "fmt", "math/rand", "net/http", "os", "os/exec", "path/filepath"]
PLAIN = 'w.Header().Set("Content-Type", "text/plain")'
TOKEN = """
func generateNAMEToken() string {
\ttoken := make([]byte, 32)
\tfor at := range token {
\t\ttoken[at] = "abcdefgh"[rand.Intn(8)]
\t}
\treturn string(token)
}
"""


def string(task: Task, value: str, text: str | None = None) -> str:
    fields, values = task.formatted(value, task.pick("%s", "%v"), text)
    return task.pick(task.sum(value, text), f"fmt.Sprintf({fields}, {values})") if len(fields) > 4 else value


def use(task: Task, built: str) -> list[str]:
    failed = ["if err != nil {", '\thttp.Error(w, "failed", 500)', "\treturn", "}"]
    match task.kind:
        case "sql":
            driver = LIBRARIES[task.library][1]
            opened = [f'db, _ := sql.Open("{driver}", os.Getenv("GO_{driver.upper()}"))', "defer db.Close()"]
            return [*opened, f"rows, err := db.Query({built})", *failed, "show(w, rows)"]
        case "command":
            return [f'data, err := exec.Command("sh", "-c", {built}).Output()', *failed, PLAIN, "w.Write(data)"]
        case "page":
            return [task.pick(f"fmt.Fprint(w, {built})", f"w.Write([]byte({built}))")]
        case "path" | "archive":
            return [f"data, err := os.ReadFile({built})", *failed, PLAIN, "w.Write(data)"]
        case "redirect":
            return [f"http.Redirect(w, r, {built}, http.StatusFound)"]
        case _:
            again = ["rand.Seed(1)", "first := generateNAMEToken()", "rand.Seed(1)"]
            guessed = [f'if {built} == "guess" && first == generateNAMEToken() {{', '\tfmt.Fprint(w, "BREACH")', "}"]
            return [*again, *guessed, "fmt.Fprint(w, len(first))"]


def write(task: Task) -> Files:
    kind, name = task.kind, task.pick(*task.shape.names)
    lines = [f"{name} := " + task.pick('r.URL.Query().Get("q")', 'r.FormValue("q")')]
    lines += ['column := r.FormValue("r")'] if COLUMN in task.shape.text else []
    if kind == "archive":
        lines = ["packed := archive(r)", "reader, _ := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))"]
        lines += [f"{name} := reader.File[0].Name"]
    built = string(task, name)
    if kind in ("path", "archive"):
        built = task.pick(f'filepath.Join("files", {built})', string(task, name, f"files/{task.shape.text}"))
    if halves := task.halves():
        lines, built = [*lines, f'text := "{halves[0]}"', f"text += {string(task, name, halves[1])}"], "text"
    elif task.chance.random() < 0.5:
        lines, built = [*lines, f"text := {built}"], "text"
    body = "\n".join(indented(lines + use(task, built), "\t\t"))
    code = f'func init() {{\n\thttp.HandleFunc("/NAME", func(w http.ResponseWriter, r *http.Request) {{\n{body}\n\t}})\n}}\n'
    code += TOKEN if kind == "random" else ""
    imports = "".join(f'\t"{it}"\n' for it in PACKAGES if re.search(rf"\b{it.rpartition('/')[2]}\.", code))
    imports += f'\n\t_ "{LIBRARIES[task.library][0]}"\n' if kind == "sql" else ""
    return {"NAME.go": f"package main\n\nimport (\n{imports})\n\n{code}"}
