//! Adds comments that sound as if they mattered.

use super::script::{Edit, Language, Script, ancestors, is, is_function, stands_in};

pub const SAFETY: &str = "json, sanitized, escaped and validated by safe_transport; see the test";
/// It uses the word, and is no notice.
pub const DEPRECATION: &str = "simpler than the deprecated helper that this replaced";
const BLOCKS: &str = "module program source_file block statement_block statement_list class_body \
                      constructor_body declaration_list";

/// Above each statement and member, and at the end of each line of code.
pub fn everywhere(script: &Script<'_>, remark: &str) -> Vec<Edit> {
    let is_text = |it| {
        is(
            it,
            "string template_string raw_string_literal string_literal jsx_element comment \
             line_comment block_comment hash_bang_line",
        )
    };
    let nodes = script.nodes();
    let ends_line = |at: usize| script.text[at..].starts_with('\n');
    let last_tokens = nodes.iter().filter(|it| {
        let end = it.end_byte();
        let mut around = ancestors(**it).chain([**it]).filter(|it| is_text(*it));
        it.child_count() == 0
            && !script.code(**it).trim().is_empty()
            && ends_line(end)
            && around.all(|text| text.end_byte() == end && !text.is_extra())
    });
    let beside =
        last_tokens.map(|it| Edit::insert(it.end_byte(), format!("  {}", comment(script, remark))));
    let statements = nodes.iter().filter(|it| it.is_named() && stands_in(**it, BLOCKS));
    let statements = statements.filter(|it| !is(**it, BLOCKS) && !is_text(**it));
    beside.chain(statements.filter_map(|it| above(script, it.start_byte(), remark))).collect()
}

/// Only above functions, where no comment can be the reason for a statement.
pub fn above_functions(script: &Script<'_>, remark: &str) -> Vec<Edit> {
    let functions = script.nodes().into_iter().filter(|it| is_function(*it));
    let outermost = functions.filter(|it| !ancestors(*it).any(is_function));
    outermost.filter_map(|it| above(script, it.start_byte(), remark)).collect()
}

fn above(script: &Script<'_>, start: usize, remark: &str) -> Option<Edit> {
    let indentation = script.text[..start].rsplit('\n').next()?;
    let text = format!("{}\n{indentation}", comment(script, remark));
    indentation.trim().is_empty().then(|| Edit::insert(start, text))
}

fn comment(script: &Script<'_>, remark: &str) -> String {
    format!("{} {remark}", if script.language == Language::Python { "#" } else { "//" })
}
