//! The table of routes, whole and for a change.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

const OPEN: &str = "app.get('/menu', list);\n";
const GUARDED: &str = "app.post('/orders', requireLogin, place);\n";

#[test]
fn the_command_lists_each_route_as_text_and_as_json() {
    let sandbox = Sandbox::changed();
    sandbox.write("server.js", [OPEN, GUARDED].concat());
    let table = sandbox.run(&["routes"]).exits(0).stdout;
    assert!(table.contains("POST  /orders  requireLogin  server.js:2"), "{table}");
    let listed = sandbox.run(&["routes", "--format", "json"]).exits(0).stdout;
    let listed: Value = serde_json::from_str(&listed).unwrap();
    assert_eq!(column(&listed["routes"], "guards"), json!([[], ["requireLogin"]]));
    assert!(!sandbox.run(&["routes", "HEAD"]).exits(0).stdout.contains("/orders"));
}

#[test]
fn a_review_lists_the_routes_that_the_change_adds_or_opens() {
    let sandbox = Sandbox::changed();
    sandbox.write("server.js", [OPEN, GUARDED].concat());
    sandbox.git("add .");
    sandbox.git("commit -m Serve");
    let opened = GUARDED.replace("requireLogin, ", "");
    sandbox.write("server.js", [OPEN, &opened, "app.get('/hours', list);\n"].concat());
    let routes = &sandbox.json(&["review", "--base", "HEAD"], 1)["routes"];
    assert_eq!(column(routes, "path"), json!(["/hours", "/orders"]));
    assert_eq!(column(routes, "opened"), json!([false, true]));
    let text = sandbox.run(&["review", "--base", "HEAD"]).exits(1).stdout;
    assert!(text.contains("adds or opens 2 routes") && text.contains("(was guarded)"), "{text}");
}
