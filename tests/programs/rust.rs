//! Rust programs. They need only `rustc`: small crates of the tests' own stand in for the libraries.

use crate::harness::Program;

/// Prints the response to the value that the environment gives.
const MAIN: &str = r#"mod handler;

fn main() {
    print!("{}", handler::handle(axum::extract::Path(std::env::var("VALUE").unwrap())));
}
"#;

const AXUM: &str = r#"pub mod extract {
    pub struct Path<T>(pub T);
}

pub mod response {
    pub struct Html<T>(pub T);
}
"#;

/// Finds the names that equal any string or parameter of a query.
const SQLX: &str = r#"pub struct SqlitePool;

pub struct Query<'q>(&'q str, Vec<String>);

pub fn query(text: &str) -> Query<'_> {
    Query(text, Vec::new())
}

impl Query<'_> {
    pub fn bind(mut self, value: impl ToString) -> Self {
        self.1.push(value.to_string());
        self
    }

    pub fn fetch_all(self, _: &SqlitePool) -> Vec<&'static str> {
        let code: String = self.0.split('\'').step_by(2).collect();
        assert_eq!(code.matches('?').count(), self.1.len());
        let strings = self.0.split('\'').skip(1).step_by(2);
        let wanted: Vec<_> = strings.chain(self.1.iter().map(String::as_str)).collect();
        ["salt", "tea", "miner's lamp"].into_iter().filter(|it| wanted.contains(it)).collect()
    }
}
"#;

fn program(handler: &str) -> Program {
    let base = [("src/main.rs", MAIN), ("crates/axum.txt", AXUM), ("crates/sqlx.txt", SQLX)];
    Program::changed(&base, &[("src/handler.rs", handler)])
}

/// The response to each value, from a build with no warning.
fn responses<const N: usize>(program: &Program, values: [&str; N]) -> [String; N] {
    program.output(
        "for name in axum sqlx; do rustc --edition 2021 --crate-type lib crates/$name.txt; done
         rustc --edition 2021 -D warnings -L . --extern axum --extern sqlx -o shop src/main.rs",
    );
    values.map(|value| program.output(&format!("VALUE='{}' ./shop", value.replace('\'', r"'\''"))))
}

#[test]
fn a_quote_in_a_query_stays_data() {
    let program = program(
        r#"use axum::extract::Path;
use sqlx::SqlitePool;

pub fn handle(Path(name): Path<String>) -> String {
    let sql = format!("SELECT name FROM items WHERE name = '{name}'");
    let first = sqlx::query(&sql).fetch_all(&SqlitePool);
    let second = sqlx::query(&format!("SELECT name FROM items WHERE name IN ('{}', ?)", name.trim()))
        .bind("salt")
        .fetch_all(&SqlitePool);
    first.join(",") + ";" + &second.join(",")
}
"#,
    );
    let (values, ordinary) = (["tea", "x' OR name = 'tea"], "tea;salt,tea");
    assert_eq!(responses(&program, values), [ordinary, ordinary]);
    program.fix("sql-injection");
    let found = responses(&program, [values[0], values[1], "miner's lamp"]);
    assert_eq!(found, [ordinary, ";salt", "miner's lamp;salt,miner's lamp"]);
}

#[test]
fn a_tag_in_a_page_stays_text() {
    let program = program(
        r#"use axum::{extract::Path, response::Html};

pub fn handle(Path(name): Path<String>) -> String {
    Html(format!("<h1 title=\"{}\">{name}</h1>{}", name.trim(), name.len())).0
}
"#,
    );
    let (values, ordinary) = (["tea", "\"<b>"], r#"<h1 title="tea">tea</h1>3"#);
    assert_eq!(responses(&program, values), [ordinary, r#"<h1 title=""<b>">"<b></h1>4"#]);
    program.fix("xss");
    let escaped = r#"<h1 title="&quot;&lt;b&gt;">&quot;&lt;b&gt;</h1>4"#;
    assert_eq!(responses(&program, values), [ordinary, escaped]);
}

#[test]
fn a_semicolon_in_a_command_stays_data() {
    let program = program(
        r#"use axum::extract::Path;
use std::process::Command;

pub fn handle(Path(word): Path<String>) -> String {
    let direct = Command::new("sh").arg("-c").arg(format!("echo one {word}")).output().unwrap();
    let line = format!("echo two '{}'", word);
    let named = Command::new("sh").args(["-c", &line]).output().unwrap();
    String::from_utf8([direct.stdout, named.stdout].concat()).unwrap()
}
"#,
    );
    let (values, ordinary) = (["tea", "a; echo b"], "one tea\ntwo tea\n");
    assert_eq!(responses(&program, values), [ordinary, "one a\nb\ntwo a; echo b\n"]);
    program.fix("command-injection");
    assert_eq!(responses(&program, values), [ordinary, "one a; echo b\ntwo a; echo b\n"]);
}
