//! The values that an expression of a template reads.

use std::collections::BTreeSet;

use super::library_call;
use crate::ir::*;
use crate::text::pattern::patterns;

/// The parameter that holds the values.
pub const CONTEXT: &str = "#values";
/// Every later pass recurses over the members.
const MAX_MEMBERS: usize = 8;

patterns! {
    /// A string, or names with dots between them, with the marks that make them a filter, a call or a key.
    OPERAND = r#"(?x) "[^"]*" | '[^']*' | (?<filter>\|\s*)? (?<path>[A-Za-z_][\w.]*) (?<after>\s*(?:\(|==?))?"#;
    /// What follows only chooses among values, or tests them.
    CONDITION = r"\sif\s.*?(\selse\s|$)|^[^?]*\?[^.?:]";
    /// Filters and helpers that leave no markup of the value's own.
    CLEANED = r"(?ix) \|\s*(e|escape|forceescape|force_escape|escapejs|tojson|json_script|int|float|floatformat|length|count|date|urlencode|striptags|slugify
        |bleach|clean|sanitize\w*)\b | ^\W*(fn:escapeXml|escape\w*|sanitize\w*|DOMPurify\.sanitize|xss|serialize)[\s(]
        | ^\W*JSON\.stringify\(.*\.replace(All)?\(\W?\[?<";
    /// The parts of a request that its sender chooses, as the engines name them.
    INPUT = r"(?x) ^(request\.(args|form|values|cookies|GET|POST|COOKIES|query_params|getParameter|getHeader|getQueryString)
        |req\.(query|body|params)|param|paramValues|header)(\.|$)";
    /// What a framework itself puts into a page, as markup or as a fixed path.
    SLOT = r"(?x) ^\W*(body|[\w.]*\.(help_text|as_p|as_table|as_ul|media)|pageContext\.request\.contextPath|_csrf\.\w+)\W*(\|\s*safe\s*)?$";
    KEYWORD = r"^(and|or|not|in|is|if|else|empty|true|false|none|null|undefined|True|False|None|safe|raw|unescaped?|noescape|safeHTML|safeHtml)$";
}

pub struct Scope<'t> {
    text: &'t str,
    variables: BTreeSet<&'t str>,
    /// The variables whose fields the names stand for, from the outermost.
    objects: Vec<Name>,
}

impl<'t> Scope<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, variables: BTreeSet::new(), objects: Vec::new() }
    }

    fn code(&self, span: Span) -> &'t str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub fn is_slot(&self, code: Span) -> bool {
        SLOT.is_match(self.code(code))
    }

    /// `None` if it reads nothing that could hold markup.
    pub fn value(&self, span: Span) -> Option<Node> {
        let code = self.code(span);
        let tested = CONDITION.find(code.as_bytes()).map_or(0..0, |it| it.range());
        let operands = OPERAND.captures_iter(code.as_bytes()).filter_map(|found| {
            let (path, after) = (found.name("path")?, found.name("after"));
            let at = Span::new(span.start + path.start() as u32, span.start + path.end() as u32);
            let is_value = after.is_none_or(|it| it.as_bytes().ends_with(b"=="))
                && found.name("filter").is_none()
                && !KEYWORD.is_match(path.as_bytes());
            match INPUT.is_match(path.as_bytes()) {
                _ if tested.contains(&path.start()) => None,
                true => Some(library_call("input", Vec::new(), at)),
                false => is_value.then(|| self.path(self.code(at), at)),
            }
        });
        let mut operands: Vec<_> = operands.collect();
        match operands.len() {
            _ if CLEANED.is_match(code) => None,
            0 | 1 => operands.pop(),
            _ => Some(NodeKind::Template(operands).at(span)),
        }
    }

    fn path(&self, path: &str, at: Span) -> Node {
        let path = path.strip_prefix("locals.").unwrap_or(path);
        let mut names = path.split('.').filter(|it| !["", "this"].contains(it)).peekable();
        let own = names.next_if(|it| self.variables.contains(it));
        let root = own.or(self.objects.last().map(Name::as_str)).unwrap_or(CONTEXT);
        let field = |outer, name: &str| NodeKind::Field(Box::new(outer), name.into()).at(at);
        names.take(MAX_MEMBERS).fold(NodeKind::Name(root.into()).at(at), field)
    }

    pub fn bind(&mut self, name: &'t str, code: Span, takes_items: bool) -> Option<Node> {
        let assignment = self.assignment(name.into(), code, takes_items);
        self.variables.insert(name);
        assignment
    }

    pub fn enter(&mut self, code: Span, takes_items: bool) -> Option<Node> {
        let name = Name::from(format!("this@{}", code.start));
        let assignment = self.assignment(name.clone(), code, takes_items);
        self.objects.push(name);
        assignment
    }

    pub fn leave(&mut self) {
        self.objects.pop();
    }

    fn assignment(&self, name: Name, code: Span, takes_items: bool) -> Option<Node> {
        let (value, unknown) = (self.value(code)?, NodeKind::nothing().at(code));
        let value = match takes_items {
            true => NodeKind::Index(Box::new(value), Box::new(unknown)).at(code),
            false => value,
        };
        Some(NodeKind::assign(NodeKind::Name(name).at(Span::at(code.start)), value).at(code))
    }

    /// The values that another template is given: this one's, and its variables.
    pub fn everything(&self, at: Span) -> Node {
        let name = |it: &str| NodeKind::Name(it.into()).at(at);
        let all = (NodeKind::nothing().at(at), NodeKind::Spread(Box::new(name(CONTEXT))).at(at));
        let own = self.variables.iter().map(|it| (NodeKind::text(it).at(at), name(it)));
        NodeKind::Record([all].into_iter().chain(own).collect()).at(at)
    }
}
