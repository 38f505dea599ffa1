use cycle::change::{ChangedFile, MemoryTree};

use super::*;

/// `path:first-last role` for each passage around the line that holds `HERE` in the first file.
/// `before` is that file as it was, and its line with `GONE` counts as removed.
fn around(files: &[(&str, &str)], before: &str) -> Vec<String> {
    let (path, text) = files[0];
    let new: MemoryTree = files.iter().copied().collect();
    let old: MemoryTree = files.iter().copied().chain([(path, before)]).collect();
    let spot = |side, text: &str, mark| {
        let line = text.lines().position(|it| it.contains(mark))? as u32 + 1;
        Some(Spot { side, path: path.to_owned(), lines: line..=line })
    };
    let spots = Vec::from_iter(spot(Side::New, text, "HERE").into_iter().chain(spot(
        Side::Old,
        before,
        "GONE",
    )));
    let files = [ChangedFile { old: Some(path.into()), new: Some(path.into()) }];
    let found = of(Change { old: &old, new: &new, files: &files }, &Settings::default(), &spots);
    let mut seen = FxHashSet::default();
    let passages = found.passages.iter().filter(|it| seen.insert((&it.path, &it.lines)));
    let show =
        |it: &Passage| format!("{}:{}-{} {}", it.path, it.lines.start(), it.lines.end(), it.role);
    passages.map(|it| show(it).trim().to_owned()).collect()
}

#[test]
fn a_function_comes_with_what_it_calls_and_what_calls_it_in_every_language() {
    let python = [
        (
            "cart.py",
            "from tax import rate\n\ndef total(x):\n    y = x\n    return rate(y)  # HERE\n",
        ),
        ("tax.py", "\n\ndef rate(x):\n    return x\n"),
        (
            "pay.py",
            "from cart import total as add\n\ndef pay():\n    return add(1)\ndef other(total):\n    return total\n",
        ),
    ];
    let javascript = [
        (
            "cart.ts",
            "import { rate } from './tax';\n\nexport const total = (x) => {\n  return rate(x); // HERE\n};\n",
        ),
        ("tax.ts", "\n\nexport function rate(x) {\n  return x; }\n"),
        (
            "pay.ts",
            "import { total } from './cart';\n\nfunction pay() {\n  return total(1); }\nexport { total };\n",
        ),
    ];
    let go = [
        ("cart.go", "package shop\n\nfunc total(x int) int {\n\treturn rate(x) // HERE\n}\n"),
        ("tax.go", "package shop\n\nfunc rate(x int) int {\n\treturn x }\n"),
        ("pay.go", "package shop\n\nfunc pay() int {\n\treturn total(1) }\n"),
    ];
    let java = [
        (
            "Cart.java",
            "class Cart {\n  Tax tax;\n  int total(int x) {\n    return tax.rate(x); // HERE\n  }\n}\n",
        ),
        ("Tax.java", "class Tax {\n\n  int rate(int x) {\n    return x; }\n}\n"),
        ("Pay.java", "class Pay {\n\n  int pay(Cart cart) {\n    return cart.total(1); }\n}\n"),
    ];
    let rust = [
        (
            "src/cart.rs",
            "use crate::tax::rate;\n\npub fn total(x: u8) -> u8 {\n    rate(x) // HERE\n}\n",
        ),
        ("src/tax.rs", "\n\npub fn rate(x: u8) -> u8 {\n    x }\n"),
        ("src/lib.rs", "mod cart;\nmod tax;\nfn pay() -> u8 {\n    cart::total(1) }\n"),
    ];
    for files in [python, javascript, go, java, rust] {
        let [own, callee, caller] = files.map(|it| it.0);
        let manifest = ("Cargo.toml", "[package]\nname = 'shop'\n");
        let expected = [
            format!("{own}:3-5"),
            format!("{callee}:3-4 used by the change"),
            format!("{caller}:3-4 uses `total`"),
        ];
        assert_eq!(around(&[&files[..], &[manifest]].concat(), ""), expected);
    }
}

#[test]
fn what_a_removed_line_called_is_shown() {
    let guard = ("guard.py", "def own(x):\n    assert x.mine\n");
    let before = "from guard import own\ndef drop(x):\n    own(x)  # GONE\n    x.drop()\n";
    let found = around(&[("a.py", "def drop(x):\n    x.drop()  # HERE\n"), guard], before);
    assert_eq!(found, ["a.py:1-2", "guard.py:1-2 used by removed code"]);
}

#[test]
fn a_constant_comes_with_its_users_and_a_function_with_its_constants() {
    let limits = "LIMITS = {\n    'day': 5,  # HERE\n}\n";
    let user = "from limits import LIMITS\ndef allow(n):\n    return n < LIMITS['day']  # HERE\n";
    let (limits, user) = (("limits.py", limits), ("use.py", user));
    assert_eq!(around(&[limits, user], ""), ["limits.py:1-3", "use.py:2-3 uses `LIMITS`"]);
    assert_eq!(around(&[user, limits], ""), ["use.py:2-3", "limits.py:1-3 used by the change"]);
}

#[test]
fn a_long_caller_is_cut_to_the_call_and_a_file_that_does_not_parse_gives_nothing() {
    let filler = "    x = 1\n".repeat(100);
    let caller = format!("from a import f\ndef long():\n{filler}    f()\n{filler}");
    let found = around(&[("a.py", "def f():\n    pass  # HERE\n"), ("b.py", &caller)], "");
    assert_eq!(found, ["a.py:1-2", "b.py:83-123 uses `f`"]);
    assert_eq!(around(&[("a.py", "def f(:  # HERE\n")], ""), [""; 0]);
}
