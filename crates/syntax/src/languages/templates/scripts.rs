//! The scripts that a page holds.

use crate::ir::Module;
use crate::languages::ParseError;
use crate::languages::builder::Builder;
use crate::languages::javascript::{self, components};
use crate::text::pattern::patterns;

patterns! {
    OUTPUT = r"(?s)\{\{.*?\}\}\}?|<%[=-].*?%>|\[\[\$\{.*?\}\]\]";
    STATEMENT = r"(?s)\{%.*?%\}|\{#.*?#\}|<%.*?%>|</?c:[^>]*>";
}

pub fn lower(text: &str) -> Result<Module, ParseError> {
    let scripts = components::scripts(text);
    let empty = || Builder::new(text).finish(Vec::new());
    if scripts.is_empty() {
        return empty();
    }
    let mut code = components::only(text, &scripts);
    for (pattern, first) in [(&OUTPUT, b'_'), (&STATEMENT, b' ')] {
        for tag in Vec::from_iter(pattern.find_iter(&code).map(|it| it.range())) {
            code[tag.clone()].fill(b' ');
            code[tag.start] = first;
        }
    }
    javascript::lower("page.js", &String::from_utf8_lossy(&code))
        .or_else(|_| Ok(Module { gap: Some("a script in it does not parse"), ..empty()? }))
}
