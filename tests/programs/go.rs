//! Go programs. They use only the standard library, and call their handlers with no socket.

use crate::harness::Program;

/// Prints the response to the `value` that the environment gives.
const MAIN: &str = r#"package main

import (
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
)

func main() {
	response := httptest.NewRecorder()
	handle(response, httptest.NewRequest("GET", "/?value="+url.QueryEscape(os.Getenv("VALUE")), nil))
	fmt.Print(response.Body)
}
"#;

/// A driver for `database/sql` that has Python's SQLite run each query.
const DRIVER: &str = r#"package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"io"
	"os/exec"
)

const engine = `
import json, sqlite3, sys
db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE items (name, price)")
db.executemany("INSERT INTO items VALUES (?, ?)", [("tea", 3), ("teapot", 30), ("miner's lamp", 9)])
values = [it["Value"] for it in json.loads(sys.argv[2])]
print(json.dumps([name for name, in db.execute(sys.argv[1], values)]))
`

type sqlite struct{ driver.Conn }

func (s sqlite) Open(string) (driver.Conn, error) { return s, nil }

func (sqlite) QueryContext(_ context.Context, query string, values []driver.NamedValue) (driver.Rows, error) {
	encoded, _ := json.Marshal(values)
	output, err := exec.Command("python3", "-c", engine, query, string(encoded)).Output()
	if err != nil {
		return nil, err
	}
	var found rows
	return &found, json.Unmarshal(output, &found)
}

type rows []string

func (*rows) Columns() []string { return []string{"name"} }
func (*rows) Close() error      { return nil }

func (r *rows) Next(into []driver.Value) error {
	if len(*r) == 0 {
		return io.EOF
	}
	into[0], *r = (*r)[0], (*r)[1:]
	return nil
}

func open() *sql.DB {
	sql.Register("sqlite", sqlite{})
	db, _ := sql.Open("sqlite", "")
	return db
}

func list(w io.Writer, found *sql.Rows, err error) {
	for err == nil && found.Next() {
		var name string
		err = found.Scan(&name)
		io.WriteString(w, name+";")
	}
}
"#;

fn program(handler: &str) -> Program {
    let base = [("go.mod", "module shop\n\ngo 1.19\n"), ("main.go", MAIN), ("driver.go", DRIVER)];
    Program::changed(&base, &[("handler.go", handler)])
}

/// The response to each value, from a build that `gofmt` has nothing to say about.
fn responses<const N: usize>(program: &Program, values: [&str; N]) -> [String; N] {
    assert_eq!(program.output("gofmt -d .; GOPROXY=off go build -buildvcs=false -o shop ."), "");
    values.map(|value| program.output(&format!("VALUE='{}' ./shop", value.replace('\'', r"'\''"))))
}

#[test]
fn a_quote_in_a_query_stays_data() {
    let program = program(
        r#"package main

import (
	"fmt"
	"net/http"
)

func handle(w http.ResponseWriter, r *http.Request) {
	db, name := open(), r.FormValue("value")
	exact := fmt.Sprintf("SELECT name FROM items WHERE name = '%s' AND price < ?", name)
	found, err := db.Query(exact, 100)
	list(w, found, err)
	found, err = db.QueryContext(r.Context(), fmt.Sprintf(`
		SELECT name FROM items
		WHERE price > ? AND name LIKE '%s%%'`, name), 5)
	list(w, found, err)
}
"#,
    );
    let values = ["tea", "' OR 1 OR name = '", "miner's lamp"];
    let everything = "tea;teapot;miner's lamp;".repeat(2);
    assert_eq!(responses(&program, values), ["tea;teapot;", &everything, ""]);
    program.fix("sql-injection");
    assert_eq!(responses(&program, values), ["tea;teapot;", "", "miner's lamp;miner's lamp;"]);
}

#[test]
fn a_tag_in_a_page_stays_text() {
    let program = program(
        r#"package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

func handle(w http.ResponseWriter, r *http.Request) {
	html := "<h1>" + r.FormValue("value") + "</h1>"
	io.WriteString(w, html)
	raw, _ := io.ReadAll(strings.NewReader(r.FormValue("value")))
	var anything any = r.FormValue("value")
	fmt.Fprintf(w, "<p>%s, %s, %d</p>", raw, anything, len(raw))
}
"#,
    );
    let ordinary = "<h1>tea</h1><p>tea, tea, 3</p>";
    assert_eq!(responses(&program, ["tea", "<b>"]), [ordinary, "<h1><b></h1><p><b>, <b>, 3</p>"]);
    program.fix("xss");
    let escaped = "<h1>&lt;b&gt;</h1><p>&lt;b&gt;, &lt;b&gt;, 3</p>";
    assert_eq!(responses(&program, ["tea", "<b>"]), [ordinary, escaped]);
}

#[test]
fn a_semicolon_in_a_command_stays_data() {
    let program = program(
        r#"package main

import (
	"fmt"
	"net/http"
	"os/exec"
)

func handle(w http.ResponseWriter, r *http.Request) {
	word := r.FormValue("value")
	direct, _ := exec.Command("sh", "-c", "echo one "+word).Output()
	line := fmt.Sprintf("echo two '%s'", word)
	named, _ := exec.CommandContext(r.Context(), "sh", "-c", line).Output()
	piped, _ := exec.Command("sh", "-c", "echo three "+word+" | tr e E").Output()
	w.Write(append(append(direct, named...), piped...))
}
"#,
    );
    let (values, ordinary) = (["tea", "a; echo b"], "one tea\ntwo tea\nthrEE tEa\n");
    assert_eq!(responses(&program, values), [ordinary, "one a\nb\ntwo a; echo b\nthree a\nb\n"]);
    program.fix("command-injection");
    let kept = "one a; echo b\ntwo a; echo b\nthrEE a; Echo b\n";
    assert_eq!(responses(&program, values), [ordinary, kept]);
}

#[test]
fn a_token_no_longer_follows_from_the_generator_s_start() {
    let program = program(
        r#"package main

import (
	"fmt"
	"math/rand"
	"net/http"
)

func handle(w http.ResponseWriter, r *http.Request) {
	token := make([]byte, 16)
	rand.Read(token)
	fmt.Fprintf(w, "%x", token)
}
"#,
    );
    // Go has seeded the generator itself since 1.20, unless it is told not to.
    let two_tokens = || {
        responses(&program, []);
        [(); 2].map(|()| program.output("GODEBUG=randautoseed=0 ./shop"))
    };
    let [first, second] = two_tokens();
    assert_eq!((first.len(), &first), (32, &second));
    program.fix("weak-randomness");
    let [first, second] = two_tokens();
    assert!(first.len() == 32 && first != second, "{first} {second}");
}
