//! What a file is for. Reviews and the cheat check must agree on this.

mod role;
mod source;

pub use role::{Role, is_test, layout, marks, role};
pub use source::{holds_source, interpreter, is_shell, is_source, is_template, may_hold_source};

const VENDOR_FOLDERS: &[&str] =
    &["node_modules", "bower_components", "site-packages", "_vendor", "_vendored"];

const BUNDLE_ENDINGS: [&str; 5] = [".min.js", ".min.mjs", "-min.js", ".chunk.js", ".bundle.js"];
/// Where coding agents keep the skills that are installed for them.
const SKILL_FOLDERS: [&str; 6] = [
    ".agent/skills/",
    ".agents/skills/",
    ".claude/skills/",
    ".codex/skills/",
    ".cursor/skills/",
    ".opencode/skill",
];
/// No one writes so many statements and blocks to the average line.
const MINIFIED_MARKS: usize = 10;

/// As in `LICENSE-MIT` and `README.de.txt`, more may follow the name.
const NOTE_NAMES: &str = "authors changelog changes contributing contributors copying copyright \
    credits history licence license news notes notice readme thanks todo";

const HEADER_LINES: usize = 40;

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}

/// Documentation and notes, on which no test can depend.
pub fn is_prose(path: &str) -> bool {
    let (name, extension) = (file_name(path), extension(path));
    let is_input = |folder| is_among("fixtures snapshots templates prompts", folder);
    let is_note = is_among(NOTE_NAMES, name.split(['.', '-']).next().unwrap_or_default());
    let is_text = match extension {
        "" => is_note && !name.contains(char::is_lowercase),
        _ if is_among("txt", extension) => is_note,
        _ => is_among("md markdown rst adoc asciidoc", extension),
    };
    is_text && !is_test(path) && !folders(path).any(is_input)
}

/// Whether `word` is one of those that blanks separate in `list`, in any case.
fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// Other people's code, a bundler's output or a dump of the repository, kept in the repository.
pub fn is_vendored(path: &str) -> bool {
    // Only Go reserves `vendor`. Elsewhere it may be about sellers.
    let is_go = extension(path) == "go";
    folders(path).any(|it| VENDOR_FOLDERS.contains(&it) || is_go && it == "vendor")
        || extension(path) == "js" && is_served_library(path)
        || BUNDLE_ENDINGS.iter().any(|end| path.ends_with(end))
        || SKILL_FOLDERS.iter().any(|it| path.starts_with(it))
        || file_name(path).starts_with("repomix-output.")
}

/// As in `static/js/libs/chart.js`.
fn is_served_library(path: &str) -> bool {
    let mut outwards = folders(path)
        .skip_while(|it| !is_among("plugins libs vendor vendors third-party third_party", it));
    outwards.any(|it| is_among("static public", it))
}

pub fn is_lock_file(path: &str) -> bool {
    let ends = [".lock", "-lock.json", "-lock.yaml", ".lockfile", "go.sum", "npm-shrinkwrap.json"];
    ends.iter().any(|end| path.ends_with(end))
}

/// Whether a tool wrote it, to judge by its text.
pub fn is_generated(path: &str, text: &str) -> bool {
    is_marked_generated(text) || is_bundle(path, text)
}

/// Minified, compiled, or a library's release that lies among the files which are served.
pub fn is_bundle(path: &str, text: &str) -> bool {
    if !matches!(extension(path), "js" | "mjs" | "cjs") {
        return false;
    }
    let is_served = folders(path)
        .any(|it| is_among("dist static public assets vendor webapp plugins libs", it));
    let head = &text[..text.floor_char_boundary(400)];
    let has_banner = head.starts_with("/*!")
        || head.starts_with("/*") && ["@license", "@version"].iter().any(|it| head.contains(it));
    text.matches([';', '{']).count() > MINIFIED_MARKS * (4 + text.matches('\n').count())
        || text
            .trim_end()
            .rsplit('\n')
            .next()
            .is_some_and(|it| it.starts_with("//# sourceMappingURL="))
        || is_served && has_banner
}

/// Whether a comment at the top of the file says that a tool wrote it.
fn is_marked_generated(text: &str) -> bool {
    let lines = text.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']));
    // Go's own mark may follow a licence.
    let mut header = lines.clone().take(HEADER_LINES).take_while(|it| !it.starts_with("package "));
    header.any(|line| line.starts_with("// Code generated ") && line.ends_with(" DO NOT EDIT."))
        || lines.take(5).map(str::to_ascii_lowercase).any(|line| {
            line.starts_with(['#', '/', '*', '-', '<', '"'])
                && (line.contains("@generated")
                    || (line.contains("generated") && line.contains("do not edit")))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_is_what_no_program_reads() {
        for path in ["README.md", "docs/a.rst", "b.adoc", "LICENSE", "LICENSE-MIT", "Notes.txt"] {
            assert!(is_prose(path), "{path}");
        }
        let others = "requirements.txt docs/requirements.txt CMakeLists.txt words.txt license.py \
            bin/changelog tests/expected.md fixtures/README.txt templates/mail.md page.mdx";
        others.split(' ').for_each(|path| assert!(!is_prose(path), "{path}"));
    }

    #[test]
    fn a_vendor_folder_holds_others_code_only_in_go() {
        assert!(is_vendored("vendor/example.org/lib/a.go") && !is_vendored("shop/vendor/views.py"));
        assert!(is_vendored("shop/_vendor/parser.py"));
    }

    #[test]
    fn bundles_and_installed_skills_are_not_the_authors_source() {
        assert!(
            is_vendored("static/2.9f085c6c.chunk.js") && is_vendored(".claude/skills/pdf/fill.py")
        );
        assert!(
            is_vendored("static/js/libs/chart.js") && !is_vendored("plugins/shop/static/cart.js")
        );
        assert!(is_vendored("repomix-output.xml") && !is_vendored("src/skills/pdf.py"));
        assert!(
            is_generated("a.js", &"a=b;".repeat(2000))
                && !is_generated("a.js", &"a = b;\n".repeat(2000))
        );
        assert!(!is_generated("a.js", &format!("const logo = '{}';", "A".repeat(90_000))));
        assert!(is_generated("a.js", "run();\n//# sourceMappingURL=a.js.map\n"));
        assert!(
            is_generated("static/chart.js", "/*! Chart v1 */")
                && !is_generated("lib/chart.js", "/*! Chart v1 */")
        );
    }

    #[test]
    fn only_a_leading_comment_marks_a_file_generated() {
        assert!(is_marked_generated("\u{feff}// Code generated by a tool. DO NOT EDIT.\r\n"));
        assert!(is_marked_generated("#!/bin/sh\n# @generated\n"));
        let licence = "// Licensed to all.\n".repeat(12);
        assert!(is_marked_generated(&format!("{licence}// Code generated by x. DO NOT EDIT.\n")));
        assert!(!is_marked_generated("marker = '@generated'\n"));
        assert!(!is_marked_generated("# Generated by Django 5.2\n"));
    }
}
