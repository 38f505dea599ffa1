//! The table of routes, for each framework. A case's file `routes.txt` holds what is expected.

use cycle::change::MemoryTree;
use review_cycle_analyzer::{Settings, routes};

use crate::markdown::cases;

#[test]
fn each_framework_gives_its_methods_paths_and_guards() {
    let mut failures = Vec::new();
    for mut case in cases(include_str!("../routes.md")) {
        let expected = String::from_utf8(case.sides.new.remove("routes.txt").unwrap()).unwrap();
        let tree = MemoryTree::from_iter(case.sides.new);
        let line = |it: cycle::Route| {
            let possible = it.possible_guards.iter().map(|name| format!("{name}?"));
            let cells = [it.method, it.path].into_iter().chain(it.guards).chain(possible);
            cells.collect::<Vec<_>>().join(" ") + "\n"
        };
        let found: String = routes(&tree, &Settings::default()).into_iter().map(line).collect();
        failures.extend((found != expected).then(|| format!("routes.md: {}\n{found}", case.name)));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
