//! Fixes of quadratic work, checked by running the program.
//!
//! Each program in `quadratic/` has a function for each fix of its language. Given a size, it prints
//! a line with each function's name and its result on rows with repeated and missing keys. Given a
//! function's name too, it prints the processor seconds that it took, for `eval/growth.py`.

use crate::harness::Program;

macro_rules! files {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("quadratic/", $path)))),*] };
}

/// Checks that each function has one critical, and that fixing them all changes no result.
fn keeps_results(files: &[(&str, &str)], build: &str, run: &str) {
    let program = Program::new(files);
    let results = || program.output(&format!("{build}\nfor n in 0 1 2 9 60; do {run} $n; done"));
    let before = results();
    let functions = before.lines().count() / 5;
    assert_eq!(program.criticals().len(), functions);
    program.fix("quadratic-search");
    assert_eq!(results(), before, "{}", program.read(files[0].0));
}

#[test]
fn fixes_keep_results_in_python() {
    keeps_results(files!("work.py"), "", "python3 work.py");
}

#[test]
fn fixes_keep_results_in_javascript() {
    keeps_results(files!("work.js"), "", "node work.js");
}

#[test]
fn fixes_keep_results_in_go() {
    keeps_results(files!("work.go", "go.mod", "slices/slices.go"), "go build -o work .", "./work");
}

#[test]
fn fixes_keep_results_in_java() {
    keeps_results(files!("Work.java"), "javac Work.java", "java Work");
}

#[test]
fn fixes_keep_results_in_rust() {
    keeps_results(files!("work.rs"), "rustc --edition 2021 -D warnings work.rs", "./work");
}
