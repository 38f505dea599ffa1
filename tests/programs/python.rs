//! Python programs, run before and after each kind of security fix.

use crate::harness::Program;

/// Calls the WSGI application of `app.py` with its argument as the parameter `q`.
const CLIENT: &str = r#"
import sys
from urllib.parse import urlencode

from app import application

environ = {"QUERY_STRING": urlencode({"q": sys.argv[1]})}
print(b"".join(application(environ, lambda *_: None)).decode().strip())
"#;

const PRODUCTS: &str = r#"
db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE products (name TEXT, price INTEGER)")
db.execute("INSERT INTO products VALUES ('mug', 6), ('pot', 24), ('baker''s tin', 9)")
"#;

/// An application that responds with `answer(term)`, which `code` defines.
fn application(code: &str) -> Program {
    let app = format!(
        r#"from urllib.parse import parse_qs
{code}

def application(environ, start_response):
    start_response("200 OK", [("Content-Type", "text/html")])
    return [answer(parse_qs(environ["QUERY_STRING"])["q"][0]).encode()]
"#
    );
    Program::new(&[("app.py", &app), ("client.py", CLIENT), ("requirements.txt", "lxml>=5\n")])
}

fn ask(program: &Program, term: &str) -> String {
    let term = term.replace('\'', r"'\''");
    program.output(&format!("python3 -B client.py '{term}'")).trim().to_owned()
}

/// Each check is a term, and the answers to it before and after the fix.
#[track_caller]
fn assert_fixed(code: &str, rule: &str, checks: &[(&str, &str, &str)]) {
    let program = application(code);
    for (term, before, _) in checks {
        assert_eq!(ask(&program, term), *before);
    }
    program.fix(rule);
    for (term, _, after) in checks {
        assert_eq!(ask(&program, term), *after, "{}", program.read("app.py"));
    }
}

#[test]
fn a_quote_stays_data_in_a_query() {
    let code = format!(
        r#"import sqlite3
{PRODUCTS}
def answer(term):
    return str(len(db.execute(f"SELECT * FROM products WHERE name LIKE '%{{term}}%'").fetchall()))
"#
    );
    assert_fixed(&code, "sql-injection", &[("mug", "1", "1"), ("x' OR name LIKE '", "3", "0")]);
}

#[test]
fn a_quote_stays_data_in_a_query_of_several_statements() {
    let code = format!(
        r#"import sqlite3
{PRODUCTS}
def answer(term):
    query = "SELECT price FROM products WHERE price > 0"
    if term != "all":
        query += f" AND name = '{{term}}'"
    query += " ORDER BY price"
    return str([price for (price,) in db.execute(query)])
"#
    );
    let all = "[6, 9, 24]";
    let checks = [("pot", "[24]", "[24]"), ("all", all, all), ("' OR ''='", all, "[]")];
    assert_fixed(&code, "sql-injection", &checks);
}

#[test]
fn a_tag_stays_text_in_a_page() {
    let code = r#"
def answer(term):
    return f"<p>{term}</p>"
"#;
    let checks = [("thé", "<p>thé</p>", "<p>thé</p>"), ("<b>", "<p><b></p>", "<p>&lt;b&gt;</p>")];
    assert_fixed(code, "xss", &checks);
}

#[test]
fn a_semicolon_stays_in_its_argument() {
    let code = r#"import subprocess

def answer(term):
    name = term
    return subprocess.check_output(f"echo got {name}", shell=True, text=True)
"#;
    let checks = [("tea", "got tea", "got tea"), ("a; echo b", "got a\nb", "got a; echo b")];
    assert_fixed(code, "command-injection", &checks);
}

#[test]
fn a_semicolon_stays_in_its_argument_before_a_pipe() {
    let code = r#"import os

def answer(term):
    name = term
    return os.popen("echo " + name + " | tr a-z A-Z").read()
"#;
    let checks = [("tea", "TEA", "TEA"), ("a; echo b", "a\nB", "A; ECHO B")];
    assert_fixed(code, "command-injection", &checks);
}

#[test]
fn a_tag_of_yaml_no_longer_calls_a_function() {
    let code = r#"import yaml

def answer(term):
    try:
        return str(yaml.load(term, Loader=yaml.Loader))
    except yaml.YAMLError:
        return "refused"
"#;
    let checks =
        [("[1, 2]", "[1, 2]", "[1, 2]"), ("!!python/object/apply:abs [-3]", "3", "refused")];
    assert_fixed(code, "unsafe-deserialization", &checks);
}

#[test]
fn an_entity_no_longer_reads_a_file() {
    let code = r#"from lxml import etree

def answer(term):
    try:
        return etree.fromstring(term, etree.XMLParser(resolve_entities=True)).text.split()[0]
    except etree.XMLSyntaxError:
        return "nothing"
"#;
    let entity = r#"<!DOCTYPE a [<!ENTITY e SYSTEM "app.py">]><a>&e;</a>"#;
    assert_fixed(code, "xxe", &[("<a>tea</a>", "tea", "tea"), (entity, "from", "nothing")]);
}

#[test]
fn a_seed_no_longer_predicts_a_token() {
    let tokens =
        "import random\n\ndef new_reset_token():\n    return '%032x' % random.getrandbits(128)\n";
    let program = Program::new(&[("tokens.py", tokens)]);
    let script =
        "python3 -B -c 'import random, tokens; random.seed(1); print(tokens.new_reset_token())'";
    let predicted = program.output(script);
    assert_eq!(program.output(script), predicted);
    program.fix("weak-randomness");
    let token = program.output(script);
    assert_eq!(token.len(), predicted.len());
    assert_ne!(token, predicted);
}

#[test]
fn a_value_in_quotes_stays_text_whatever_its_type() {
    let code = r#"import sqlite3
import uuid

def answer(term):
    db, key, is_new = sqlite3.connect(":memory:"), uuid.UUID(int=1), True
    db.execute("CREATE TABLE notes (key, is_new, title)")
    db.execute(f"INSERT INTO notes VALUES ('{key}', '{is_new}', '{term}')")
    return "|".join(db.execute("SELECT substr(key, -2), is_new, title FROM notes").fetchone())
"#;
    let checks =
        [("tea", "01|True|tea", "01|True|tea"), ("a'||'b", "01|True|ab", "01|True|a'||'b")];
    assert_fixed(code, "sql-injection", &checks);
}
