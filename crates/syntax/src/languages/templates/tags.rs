//! Finds the tags of a template. A page's extension does not tell its engine, so all that can share
//! one are looked for together.

use regex::bytes::Captures;

use crate::ir::Span;
use crate::text::pattern::{Pattern, patterns, span_of};

pub struct Tag<'t> {
    pub span: Span,
    /// The expression, or the name of another template.
    pub code: Span,
    pub meaning: Meaning<'t>,
}

pub enum Meaning<'t> {
    Output {
        is_raw: bool,
    },
    Set(&'t str),
    /// The name takes each item.
    Each(&'t str),
    /// Until `Leave`, names are fields of the value, or of each item.
    Enter {
        is_loop: bool,
    },
    Leave,
    Include,
}

// Each has one group for the code, whose name is the meaning, and perhaps a `name`.
patterns! {
    COMMENT = r"(?s)\{#.*?#\}|\{\{!--.*?--\}\}|<%(#|--).*?%>|\{%-?\s*(comment|verbatim|raw)\s*-?%\}.*?\{%-?\s*end(comment|verbatim|raw)";
    UNESCAPED_BLOCK = r"(?is)\{%-?\s*autoescape\s+(off|false|none)\b.*?(\{%-?\s*endautoescape|\z)";
    RAW_FILTER = r"(?i)\|\s*(safe|safeseq|raw)\b|^\s*(safe|raw|unescaped?|noescape|safe_?html|Markup)[\s(]|\|\s*(safe_?html|unescaped?|noescape)\s*$";
    SCRIPTLET = r"<%[^@=\-]";

    BRACES = r#"(?sx)
          \{\{(?:\{~?|~?&) (?<raw>.*?) ~?\}\}\}?
        | \{\{~?\#(?:each) \s+ (?<items>[\w./@]+) .*?\}\} | \{\{~?\#with \s+ (?<object>[\w./@]+) .*?\}\}
        | \{\{~?/(?<leave>each|with) .*?\}\}
        | \{\{~?> \s* (?<include>[\w./-]+) .*?\}\}
        | \{\{[-~]? (?<output>[^\#/!].*?) [-~]?\}\}"#;
    BLOCKS = r#"(?sx) \{%-?\s* (?:
          for \s+ (?:\w+\s*,\s*)? (?<name>\w+) \s+in\s+ (?<each>.*?)
        | (?:set|with) \s+ (?<variable>\w+) \s*=\s* (?<set>.*?)
        | (?:include|extends) \s+ ["'](?<include>[^"']+)["'] .*?
        | raw \s+ (?<raw>[\w(].*?)
        ) \s*-?%\}"#;
    THYMELEAF = r#"(?x) \bth:utext="(?<raw>[^"\#]*)" | \bth:each="(?<name>\w+)[^:"]*:(?<each>[^"]*)""#;
    THYMELEAF_INLINE = r"\[\((?<raw>\$\{.*?)\)\]";
    EJS = r#"(?sx) <%-\s*include[\s(]+["']?(?<include>[\w./-]+) .*?%> | <%-(?<raw>.*?)[-_]?%> | <%=(?<output>.*?)[-_]?%>
        | \b(?:const|let|var)\s+(?<name>\w+)\s+of\s+(?<each>[\w.]+)"#;
    EJS_CALLBACK = r"(?<each>[\w.]+)\.(?:forEach|map)\(\s*(?:function\s*)?\(?\s*(?<name>\w+)";
    PUG = r"(?mx) ^[\ \t]*(?:[\w.\#-]+(?:\(.*\))?)?!=(?<raw>.+)$ | ^[\ \t]*(?:each|for)\s+(?<name>\w+).*?\sin\s(?<each>.+)$
        | ^[\ \t]*(?:include|extends)\s+(?<include>\S+)";
    PUG_INLINE = r"!\{(?<raw>[^}]*)\}";
    JSP = r#"(?sx) <c:out\s+value="(?<raw>[^"]*)"[^>]*escapeXml="false"[^>]*>
        | <c:forEach\s+var="(?<name>\w+)"\s+items="(?<each>[^"]*)"[^>]*>
        | <\w+:(?:[^>"]|"[^"]*")*>"#;
    JSP_OUTPUT = r"(?s)(?<bare>\$\{.*?\}|<%=.*?%>)";
}

pub fn has_scriptlet(text: &str) -> bool {
    SCRIPTLET.is_match(text)
}

/// In the order of the text.
pub fn all<'t>(extension: &str, text: &'t str) -> Vec<Tag<'t>> {
    let patterns: &[&Pattern] = match extension {
        "ejs" => &[&EJS, &EJS_CALLBACK],
        "pug" | "jade" => &[&PUG, &PUG_INLINE],
        "jsp" | "jspf" => &[&JSP, &JSP_OUTPUT],
        _ if text.contains("<%") => &[&BRACES, &BLOCKS, &EJS, &EJS_CALLBACK],
        _ => &[&BRACES, &BLOCKS, &THYMELEAF, &THYMELEAF_INLINE],
    };
    let spans = |it: &Pattern| Vec::from_iter(it.find_iter(text.as_bytes()).map(span_of));
    let (comments, unescaped) = (spans(&COMMENT), spans(&UNESCAPED_BLOCK));
    // A JSP tag escapes what it is given, or does not write it.
    let jsp_tags = if extension.starts_with("jsp") { spans(&JSP) } else { Vec::new() };
    let found = patterns.iter().flat_map(|it| it.captures_iter(text.as_bytes()));
    let mut tags: Vec<_> = found.filter_map(|it| tag(text, &it, &unescaped, &jsp_tags)).collect();
    tags.retain(|tag| !is_within(&comments, tag.span));
    tags.sort_by_key(|tag| tag.span);
    tags
}

fn tag<'t>(
    text: &'t str,
    found: &Captures<'_>,
    unescaped: &[Span],
    jsp_tags: &[Span],
) -> Option<Tag<'t>> {
    const MEANINGS: [&str; 9] =
        ["raw", "output", "bare", "each", "set", "items", "object", "leave", "include"];
    let span = span_of(found.get(0)?);
    let (meaning, code) = MEANINGS.into_iter().find_map(|it| Some((it, found.name(it)?)))?;
    let name = |group| text.get(found.name(group)?.range());
    let meaning = match meaning {
        "bare" if is_within(jsp_tags, span) => return None,
        "raw" | "bare" => Meaning::Output { is_raw: true },
        "output" => Meaning::Output {
            is_raw: RAW_FILTER.is_match(code.as_bytes()) || is_within(unescaped, span),
        },
        "each" => Meaning::Each(name("name")?),
        "set" => Meaning::Set(name("variable")?),
        "items" | "object" => Meaning::Enter { is_loop: meaning == "items" },
        "leave" => Meaning::Leave,
        _ => Meaning::Include,
    };
    Some(Tag { span, code: span_of(code), meaning })
}

/// `all` are in order, and apart.
fn is_within(all: &[Span], inner: Span) -> bool {
    all.get(all.partition_point(|it| it.end <= inner.start)).is_some_and(|it| it.contains(inner))
}
