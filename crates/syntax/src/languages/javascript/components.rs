//! The code in a file that is mostly markup: the components of Vue, Svelte and Astro.

use std::borrow::Cow;
use std::ops::Range;

use cycle::files::extension;
use oxc_span::SourceType;

use crate::text::pattern::patterns;

/// What stands for an attribute or a tag that writes its value as HTML. It fits in the place of each.
const RAW_OUTPUT: &[u8] = b";$html(";

patterns! {
    SCRIPT = r#"(?is)<!--.*?-->|<script\b(?<attributes>(?:[^>"']|"[^"]*"|'[^']*')*)>(?<code>.*?)</script"#;
    NO_CODE = r#"(?i)\btype\s*=\s*["']?[\w/+.-]*(json|importmap|template|html|plain|x-|speculation)|/$"#;
    FRONT_MATTER = r"(?s)\A\s*---(?<code>.*?)\n---";
    /// A page of a static site has front matter too, which is data.
    CODE = r"(?m)^\s*(import|const|let|export|interface)\s";
    TYPED = r#"<script\b[^>]*\blang=["']?(?<dialect>tsx?)"#;
    RAW = r#"(?sx) <!--.*?--> | \sv-html="(?<quoted>[^"]+)"
        | (?:\{@html\s|\sset:html=\{) (?<braced>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+) \}"#;
}

pub fn is_component(path: &str) -> bool {
    matches!(extension(path), "vue" | "svelte" | "astro")
}

/// The dialect and the code of any file, at its own offsets.
pub fn code<'t>(path: &str, text: &'t str) -> (SourceType, Cow<'t, str>) {
    if !is_component(path) {
        let dialect = SourceType::from_path(path).unwrap_or_default();
        return (dialect.with_jsx(dialect.is_jsx() || dialect.is_javascript()), text.into());
    }
    let scripts = scripts(text);
    let mut code = only(text, &scripts);
    for found in RAW.captures_iter(text.as_bytes()) {
        let Some(value) = found.name("quoted").or(found.name("braced")) else { continue };
        if !scripts.iter().any(|it| it.contains(&value.start())) {
            code[value.start() - RAW_OUTPUT.len()..value.start()].copy_from_slice(RAW_OUTPUT);
            code[value.range()].copy_from_slice(value.as_bytes());
            code[value.end()] = b')';
            // The statement would else reach to the next one.
            code.get_mut(value.end() + 1)
                .into_iter()
                .filter(|it| **it == b' ')
                .for_each(|it| *it = b';');
        }
    }
    let dialect = match TYPED.captured(text).first() {
        Some(&"ts") => SourceType::ts(),
        None if extension(path) != "astro" => SourceType::jsx(),
        _ => SourceType::tsx(),
    };
    (dialect, String::from_utf8_lossy(&code).into_owned().into())
}

/// Where the code of each `<script>`, and of Astro's front matter, stands.
pub fn scripts(text: &str) -> Vec<Range<usize>> {
    let front = FRONT_MATTER.captures(text.as_bytes()).filter(|it| CODE.is_match(&it["code"]));
    let tags = SCRIPT.captures_iter(text.as_bytes());
    let tags =
        tags.filter(|it| it.name("attributes").is_some_and(|it| !NO_CODE.is_match(it.as_bytes())));
    let all = front.into_iter().chain(tags).filter_map(|it| it.name("code"));
    all.filter(|it| !it.as_bytes().trim_ascii().is_empty()).map(|it| it.range()).collect()
}

/// The text with blanks in place of all but `kept`, each of which ends a statement.
pub fn only(text: &str, kept: &[Range<usize>]) -> Vec<u8> {
    let mut code = Vec::from_iter(text.bytes().map(|it| if it == b'\n' { it } else { b' ' }));
    for range in kept {
        code[range.clone()].copy_from_slice(&text.as_bytes()[range.clone()]);
        code[range.end..range.end + 2].copy_from_slice(b"\n;");
    }
    code
}
