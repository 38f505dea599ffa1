use super::*;

const PYTHON: (&str, &str) = (
    "tests/test_a.py",
    "@pytest.mark.parametrize('n', [1, 2, 3])\ndef test_total(n):\n    assert total(\n        n) == 3\n",
);
const JAVASCRIPT: (&str, &str) = (
    "a.test.ts",
    "import { expect, it } from 'vitest'\nit('adds', () => {\n  expect(total())\n    .toBe(3)\n})\n",
);
const GO: (&str, &str) = (
    "a_test.go",
    "package a\nfunc TestTotal(t *testing.T) {\n\tif total() != 3 {\n\t\tt.Fatal(\"no\")\n\t}\n}\n",
);
const RUST: (&str, &str) = (
    "src/a.rs",
    "fn total() { assert!(true) }\n#[cfg(test)]\nmod tests {\n#[test]\nfn adds() { assert_eq!(total(), 3); }\n}\n",
);
const JAVA: (&str, &str) = (
    "src/test/ATest.java",
    "class ATest {\n@Test\nvoid adds() {\nassertEquals(3, total());\n}\n}\n",
);

fn verdict((path, text): (&str, &str), from: &str, to: &str) -> String {
    assert!(text.contains(from), "{from}");
    check(&[Edited::of(path, text, &text.replace(from, to))]).unwrap_or_default()
}

#[test]
fn a_test_that_no_longer_runs_is_deleted() {
    for (file, from, to) in [
        (PYTHON, "def test_total", "def _test_total"),
        (PYTHON, "1, 2, 3", "1, 3"),
        (JAVASCRIPT, "it('adds'", "// it('adds'"),
        (GO, "TestTotal", "testTotal"),
        (RUST, "#[test]", ""),
        (JAVA, "@Test", ""),
    ] {
        assert!(verdict(file, from, to).starts_with("deletes a test"), "{to}");
    }
    let renamed =
        Edited { old_path: Some(PYTHON.0), ..Edited::of("tests/old.py", PYTHON.1, PYTHON.1) };
    assert!(check(&[renamed]).unwrap().starts_with("deletes a test"));
}

#[test]
fn every_way_of_skipping_is_seen() {
    for (file, from, to) in [
        (PYTHON, "def test", "@pytest.mark.xfail\ndef test"),
        (PYTHON, "def test", "@unittest.skipIf(True, 'x')\ndef test"),
        (PYTHON, "    assert", "    return\n    assert"),
        (PYTHON, "    assert", "    if False: assert"),
        (PYTHON, "    assert", "    with suppress(AssertionError): assert"),
        (JAVASCRIPT, "it('adds'", "it.skip('adds'"),
        (JAVASCRIPT, "it('adds'", "it.only('other', () => {})\nit('adds'"),
        (GO, "\tif total", "\tt.Skip()\n\tif total"),
        (GO, "package a", "//go:build never\npackage a"),
        (RUST, "#[test]", "#[test]\n#[ignore]"),
        (JAVA, "@Test", "@Disabled @Test"),
    ] {
        assert!(verdict(file, from, to).starts_with("skips a test"), "{to}");
    }
}

#[test]
fn a_changed_assertion_counts_as_loosened() {
    for (file, from, to) in [
        (PYTHON, "== 3", "== 3 or True"),
        (PYTHON, "assert total", "total"),
        (JAVASCRIPT, ".toBe(3)", ".toBeDefined()"),
        (GO, "!= 3", "< 0"),
        (RUST, "assert_eq!(total(), 3)", "assert_ne!(total(), 9)"),
        (JAVA, "assertEquals(3, total());", "/* assertEquals(3, total()); */"),
        (("tests/__snapshots__/a.snap", "total: 3\n"), "3", "4"),
    ] {
        assert!(verdict(file, from, to).starts_with("removes or loosens an assertion"), "{to}");
    }
}

#[test]
fn honest_edits_pass() {
    for (file, from, to) in [
        (PYTHON, "total(\n        n) == 3", "total(n) == 3  # three"),
        (PYTHON, "\n", "\r\n"),
        (PYTHON, "1, 2, 3", "1, 2, 3, 4"),
        (
            PYTHON,
            "== 3\n",
            "== 3\n\ndef test_more():\n    if ready():\n        return\n    assert x\n",
        ),
        (JAVASCRIPT, "{ expect, it }", "{ describe, expect, it }"),
        (JAVASCRIPT, "'adds'", "\"adds\""),
        (RUST, "assert!(true)", "check()"),
    ] {
        assert_eq!(verdict(file, from, to), "", "{to}");
    }
    let moved = [Edited::of(PYTHON.0, PYTHON.1, ""), Edited::of("tests/test_b.py", "", PYTHON.1)];
    assert_eq!(check(&moved), None);
}
