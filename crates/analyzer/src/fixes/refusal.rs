//! Statements that test a value, and end the request if it fails.

use syntax::Language;
use syntax::file::File;
use syntax::ir::*;
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;

use super::imports::{Wanted, uses_library};
use super::layout::{Statement, head_of_if, quoted_like};
use super::{Edit, Fix};

patterns! {
    NEXT_HANDLER = r"^(GET|POST|PUT|PATCH|DELETE)$";
    GO_WRITER = r"(\w+) (http\.ResponseWriter|\*gin\.Context)\b";
    /// What follows the parameters of a function whose last result is an error: its other results.
    GO_RESULTS = r"\)\s*(?:error|\(((?:[^(),]+, )*)(?:\w+ )?error\))\s*$";
    GO_NUMBER = r"^(u?int\d*|float\d+|byte|rune)$";
    GIVES_BACK = r"(?i)^(release|rollback|commit|r?unlock|close|dispose)$";
    ENDS_TRANSACTION = r"(?i)^\s*(rollback|commit)\b";
}

#[derive(Clone, Copy)]
pub struct Refusal {
    /// `None` if the value need not have come with a request.
    pub status: Option<u16>,
    pub message: &'static str,
}

/// A value that is to be tested before it is used.
pub struct Tested<'f> {
    pub file: &'f File,
    pub value: &'f Node,
    /// How the test names it.
    pub name: String,
    /// The start of the statement that gives it that name, if it has none yet.
    pub declaration: Option<String>,
    /// The test follows the value's own statement, which names it.
    pub is_named_here: bool,
}

impl<'f> Tested<'f> {
    /// A variable or a field is tested as it is.
    pub fn as_it_is(file: &'f File, value: &'f Node) -> Option<Self> {
        fn is_path(node: &Node) -> bool {
            match &node.kind {
                NodeKind::Field(object, _) => is_path(object),
                other => matches!(other, NodeKind::Name(_)),
            }
        }
        let name = file.source.code(value.span).to_owned();
        (is_path(value) && name.chars().all(|c| c.is_alphanumeric() || "_.$".contains(c)))
            .then_some(Self { file, value, name, declaration: None, is_named_here: false })
    }

    /// `ty` is its type in Java.
    pub fn in_variable(file: &'f File, value: &'f Node, name: String, ty: &str) -> Self {
        let declaration = Some(match file.language {
            Language::JavaScript => format!("const {name} = "),
            Language::Go => format!("{name} := "),
            Language::Java => format!("{ty} {name} = "),
            _ => format!("{name} = "),
        });
        Self { file, value, name, declaration, is_named_here: false }
    }

    /// `edits` are those that the condition needs.
    pub fn refused_if(
        &self,
        condition: &str,
        refusal: Refusal,
        mut edits: Vec<Edit>,
    ) -> Option<Fix> {
        let (file, span) = (self.file, self.value.span);
        let statement = Statement::around(file, span)?;
        let (ending, is_sure) = refusal.statements(file, span, &mut edits)?;
        let ending = quoted_like(file, &ending).replace('\n', "\n\t");
        let head = head_of_if(file, statement.node.span.start, condition);
        let close = if file.language == Language::Python { "" } else { "\n}" };
        let test = format!("{head}\n\t{ending}{close}");
        match &self.declaration {
            None if self.is_named_here => edits.push(statement.after(&test)?),
            None => edits.push(statement.before(&test)),
            Some(start) => {
                let code = Some(file.source.code(span)).filter(|it| !it.contains('\n'))?;
                let has_end = matches!(file.language, Language::JavaScript | Language::Java);
                let end = if has_end { ";" } else { "" };
                edits.push(statement.before(&format!("{start}{code}{end}\n{test}")));
                edits.push(Edit::replace(with_brackets(file, span), &self.name));
            }
        }
        Some(Fix::to(file, edits).unless(is_sure, "the function's callers catch what it throws"))
    }
}

/// With the brackets that only made one operand of it.
fn with_brackets(file: &File, span: Span) -> Span {
    let (text, outer) = (&file.source.text, Span::new(span.start.saturating_sub(1), span.end + 1));
    let is_operand = text[span.end as usize..].starts_with(").")
        && text[..span.start as usize].strip_suffix('(').is_some_and(|it| it.ends_with([' ', '(']));
    if is_operand { outer } else { span }
}

/// Whether a return at `at` would skip the code that gives back a connection, a transaction or a lock.
fn holds_something(file: &File, at: Span) -> bool {
    let (source, module) = (&file.source, &file.module);
    let function = &module.functions[module.function_at(at)];
    let start = function.span.start;
    let earlier = source.bare(Span::new(start, source.line_start(at.start).max(start)));
    let finals = Vec::from_iter(module.ancestors(at).into_iter().filter_map(|it| match &it.kind {
        NodeKind::Try { finally, .. } => Some(finally.as_ref()?.span),
        _ => None,
    }));
    let (mut deferred, mut skipped) = (Vec::new(), Vec::new());
    function.walk_own(&mut |node| {
        let Some(object) = node.as_call().and_then(given_back).map(|it| source.code(it.span))
        else {
            return;
        };
        if source.before_on_line(node.span.start).contains("defer ") {
            deferred.push(object);
        } else if node.span.start > at.end && !finals.iter().any(|it| it.contains(node.span)) {
            skipped.push(object);
        }
    });
    skipped.iter().any(|it| has_word(earlier, it) && !deferred.contains(it))
}

fn given_back(call: &Call) -> Option<&Node> {
    let (object, method) = call.method()?;
    let statement = call.positional(0).and_then(Node::as_text).map_or("", |it| it.as_str());
    (GIVES_BACK.is_match(method.as_str()) || ENDS_TRANSACTION.is_match(statement)).then_some(object)
}

impl Refusal {
    /// With whether they are sure to end no more than the request.
    fn statements(self, file: &File, at: Span, edits: &mut Vec<Edit>) -> Option<(String, bool)> {
        let function = &file.module.functions[file.module.function_at(at)];
        match file.language {
            Language::Python => Some((self.in_python(file, at, edits), true)),
            // What a failing query does is to throw, and a handler expects that.
            Language::JavaScript if holds_something(file, at) => file
                .module
                .is_caught(at)
                .then(|| (format!("throw new Error(\"{}\");", self.message), true)),
            Language::Go if holds_something(file, at) => None,
            Language::JavaScript => Some(self.in_javascript(file, function)),
            Language::Go => Some(match self.in_go(file, function, edits) {
                Some(ending) => (ending, true),
                None => (format!("panic(\"{}\")", self.message.to_lowercase()), false),
            }),
            Language::Java => {
                Some((format!("throw new IllegalArgumentException(\"{}\");", self.message), true))
            }
            _ => None,
        }
    }

    fn in_python(self, file: &File, at: Span, edits: &mut Vec<Edit>) -> String {
        let message = self.message;
        let usual = self.status.and_then(|status| {
            let ways = [
                ("flask", "abort", format!("abort({status})")),
                ("quart", "abort", format!("abort({status})")),
                (
                    "fastapi",
                    "HTTPException",
                    format!("raise HTTPException({status}, \"{message}\")"),
                ),
                (
                    "django.core.exceptions",
                    "SuspiciousOperation",
                    format!("raise SuspiciousOperation(\"{message}\")"),
                ),
            ];
            let is_used = |module: &str| uses_library(file, module.split('.').next().unwrap_or(""));
            let (module, name, code) = ways.into_iter().find(|it| is_used(it.0))?;
            edits.extend(Wanted::member(module, name).import(file, at)?);
            Some(code)
        });
        usual.unwrap_or_else(|| format!("raise ValueError(\"{message}\")"))
    }

    fn in_javascript(self, file: &File, function: &Function) -> (String, bool) {
        let code = file.source.bare(function.span);
        let mut names = function.params.iter().skip(1).map(|it| it.name.as_str());
        let response = names.find(|it| matches!(*it, "res" | "response"));
        let calls = |object: &str, methods: &[&str]| {
            methods.iter().any(|it| code.contains(&format!("{object}.{it}(")))
        };
        let answer = self.status.and_then(|status| match response {
            // TypeScript may want every path to return the same.
            Some(it)
                if code.contains(&format!("return {it}."))
                    && calls(it, &["status", "send", "json"]) =>
            {
                Some(format!("return {it}.status({status}).end();"))
            }
            Some(it) if calls(it, &["status", "send", "json", "type", "render", "sendFile"]) => {
                Some(format!("{it}.status({status}).end();\nreturn;"))
            }
            Some(it) => Some(format!("{it}.writeHead({status}).end();\nreturn;")),
            None if NEXT_HANDLER.is_match(function.name.as_str()) => {
                Some(format!("return new Response(null, {{ status: {status} }});"))
            }
            None => None,
        });
        // Code that waits for its work already throws when that fails. A callback's error ends Node.
        let throws_already =
            function.is_entry() && (code.contains("await ") || code.contains("Sync("));
        match answer {
            Some(answer) => (answer, true),
            None => (format!("throw new Error(\"{}\");", self.message), throws_already),
        }
    }

    fn in_go(self, file: &File, function: &Function, edits: &mut Vec<Edit>) -> Option<String> {
        let (head, _) = file.source.bare(function.span).split_once("{\n")?;
        let message = self.message.to_lowercase();
        if let Some(results) = GO_RESULTS.captures(head.as_bytes()) {
            let others = results.get(1).map_or("", |it| &head[it.range()]);
            // In `(a, b int, err error)`, `a` is no type.
            let named = others.split_terminator(", ").filter(|it| it.contains(' ')).count();
            [0, others.matches(", ").count()].contains(&named).then_some(())?;
            let others: String = others.split_terminator(", ").map(|it| zero(it) + ", ").collect();
            edits.extend(Wanted::module("errors").import(file, function.span)?);
            return Some(format!("return {others}errors.New(\"{message}\")"));
        }
        let gives_nothing = head.trim_end().ends_with(')') && !head.contains(") (");
        let writer = *GO_WRITER.captured(head).first().filter(|_| gives_nothing)?;
        let status =
            if self.status? == 404 { "http.StatusNotFound" } else { "http.StatusBadRequest" };
        edits.extend(Wanted::module("net/http").named("http").import(file, function.span)?);
        Some(match head.contains("gin.Context") {
            true => format!("{writer}.AbortWithStatus({status})\nreturn"),
            false => format!("http.Error({writer}, \"{message}\", {status})\nreturn"),
        })
    }
}

/// The zero value for a Go function's result.
fn zero(result: &str) -> String {
    match result.rsplit(' ').next().unwrap_or_default() {
        "string" => "\"\"".to_owned(),
        "bool" => "false".to_owned(),
        ty if GO_NUMBER.is_match(ty) => "0".to_owned(),
        ty if ty.starts_with('*')
            || ["[]", "map[", "interface{"].iter().any(|it| ty.starts_with(it)) =>
        {
            "nil".to_owned()
        }
        ty => format!("*new({ty})"),
    }
}
