//! Fixes of quadratic work, checked by running the program.

use crate::harness::Program;

#[test]
fn a_set_gives_the_same_results_in_python() {
    let source = "\
def missing(wanted: list[str], known: list[str]) -> list[str]:
    return [name for name in wanted if name not in known]


print(missing(['c', 'a', 'c', 'b'], ['b', 'd']))
";
    let program = Program::new(&[("main.py", source)]);
    let before = program.output("python3 main.py");
    program.fix("quadratic-search");
    assert!(program.read("main.py").contains("set(known)"));
    assert_eq!(program.output("python3 main.py"), before);
}
