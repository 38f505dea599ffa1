//! The fix for XSS: escape each value where it enters the HTML.

use semantic::project::Project;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::patterns;
use syntax::text::words::last_word;
use taint::{Flow, StepKind};

use super::markup::{Context, VALUE};
use super::origins::{Origins, Sort, called_name};
use super::strings::{is_string, parts_of};
use super::{Edit, Fix, Hole};

/// How many variables a string is followed through.
const MAX_VARIABLES: usize = 6;

patterns! {
    /// Calls that pass a string on, or write it, and do not read it as a pattern or as data.
    CARRIES = r"(?ix)^(
        append | push | push_str | add | join | concat | extend | insert | strip | trim | len | length
        | encode | get_?bytes | as_bytes | as_str | bytes? | \[\]byte | str | string | to_?string | into | clone
        | f?print(ln)? | write\w* | send | end | ok | some | body | html | \w*response )$";
    TAG = r"</?[a-zA-Z]";
    LINE_BREAK = r#"^["'/](\\r\??)?\\n(["']|/g?)$"#;
}

/// A helper's parameter of such a name takes markup from its other callers.
const MARKUP_WORDS: [&str; 7] = ["body", "children", "content", "html", "inner", "markup", "rows"];

pub fn escape_output(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let escaped = html_holes(project, flows).and_then(|(file, holes)| {
        Some(Hole::fix(file, &holes, super::writer(file.language)?.escape_html(file, &holes)?))
    });
    escaped
        .or_else(|| super::scripts::escape_in_string(project, flows))
        .or_else(|| super::unescaped::show_as_text(project, flows))
}

impl Hole {
    /// The edits that escape the holes, as a proposal if that may change more than the page.
    pub fn fix(file: &File, holes: &[Self], edits: Vec<Edit>) -> Fix {
        holes.iter().filter_map(|it| it.assumes.as_ref()).fold(Fix::to(file, edits), Fix::assuming)
    }
}

/// The values to escape, if that is enough for every flow.
pub fn html_holes<'p>(project: &Project<'_>, flows: &[&Flow<'p>]) -> Option<(&'p File, Vec<Hole>)> {
    let (first, origins) = (flows.first()?, Origins { project, flows });
    let file = first.steps[hole_of(first)?].place.file;
    if taint::models::of(file.language).template.first(&first.callee).is_some() {
        return None;
    }
    let mut holes = Vec::<Hole>::new();
    for flow in flows {
        let at = hole_of(flow)?;
        let string = Embedding::of(flow.steps[at].place).filter(|it| it.file == file)?;
        if !stays_text(flow, at, &string) {
            return None;
        }
        holes.push(string.escapable(origins)?);
    }
    holes.sort_by_key(|hole| hole.span);
    holes.dedup_by_key(|hole| hole.span);
    Some((file, holes))
}

/// The step at which the value first joins markup; else that at which it last joins any text.
fn hole_of(flow: &Flow<'_>) -> Option<usize> {
    let html = taint::models::of(flow.site.file.language).kind_named(flow.kind);
    let mut holes = flow.steps.iter().enumerate().filter_map(|(at, step)| match step.kind {
        StepKind::Embedded(resembles) => Some((at, resembles & html != 0)),
        _ => None,
    });
    holes.clone().find(|it| it.1).or(holes.next_back()).map(|it| it.0)
}

/// Whether, all the way to the sink, nothing has opened a script or a tag around `string`.
fn stays_text(flow: &Flow<'_>, at: usize, string: &Embedding<'_>) -> bool {
    let later = flow.steps[at + 1..].iter().filter(|it| matches!(it.kind, StepKind::Embedded(_)));
    let mut outer = later.filter_map(|it| Embedding::of(it.place));
    let mut places = flow.steps.iter().map(|it| it.place).chain([flow.sink]);
    Context::after(&written_before(string.file, string.whole.span)) == Context::Text
        && outer.all(|it| Context::after(&it.before()) == Context::Text)
        && places.all(|it| Context::after(&written_before(it.file, it.span)) != Context::Code)
}

/// The literals and constants that come before `place` in its function and those around that.
fn written_before(file: &File, place: Span) -> String {
    let module = &file.module;
    let function = module.outermost(module.function_at(place)).unwrap_or(TOP_LEVEL);
    let top = Bindings::of(&module.functions[TOP_LEVEL]);
    let mut text = String::new();
    module.walk_function(function, &mut |node| {
        let constant = match node.as_name().map(|it| top.definitions(it)) {
            Some([Definition::Assigned(_, assign)]) if function != TOP_LEVEL => &assign.value,
            _ => node,
        };
        // A lone `<` is an operator's name or a pattern, not the start of a tag.
        let literal = constant.as_text().filter(|it| node.span.end <= place.start && *it != "<");
        text.extend(literal.map(Name::as_str));
    });
    text
}

/// A value in a string that is put together with `+` and templates.
struct Embedding<'f> {
    file: &'f File,
    whole: &'f Node,
    hole: &'f Node,
    is_operand: bool,
}

impl<'f> Embedding<'f> {
    fn of(Place { file, span }: Place<'f>) -> Option<Self> {
        let around = file.module.ancestors(span).into_iter().rev().filter(|it| it.span != span);
        let strings: Vec<_> = around.take_while(|it| is_string(it)).collect();
        let whole = *strings.last()?;
        let hole = parts_of(whole).into_iter().find(|it| it.span == span)?;
        Some(Self {
            file,
            whole,
            hole,
            is_operand: matches!(strings[0].kind, NodeKind::Binary(..)),
        })
    }

    fn before(&self) -> String {
        let parts = parts_of(self.whole).into_iter();
        let earlier = parts.take_while(|it| !std::ptr::eq(*it, self.hole));
        earlier.map(|it| it.as_text().map_or(VALUE, |text| text)).collect()
    }

    fn escapable(&self, origins: Origins<'f>) -> Option<Hole> {
        let (module, span) = (&self.file.module, self.hole.span);
        let function = &module.functions[module.function_at(span)];
        let takes_markup = function.params.iter().any(|param| {
            self.hole.as_name() == Some(&param.name)
                && MARKUP_WORDS.contains(&last_word(&param.name).as_str())
        });
        // Escaping the target of `+=` would also escape the markup that it already holds.
        let is_accumulator = module
            .ancestors(span)
            .iter()
            .any(|it| matches!(&it.kind, NodeKind::Assign(assign) if assign.target.span == span));
        // Two numbers before any text are added up.
        let first = &parts_of(self.whole)[..];
        let may_be_number = |it| {
            let origin = origins.of(self.file, it);
            origin.texts.is_empty() && !origin.form.is(Sort::Text)
        };
        let is_sum = self.is_operand
            && self.file.language == Language::JavaScript
            && first.len() > 1
            && first[..2].iter().any(|it| it.span == span)
            && first[..2].iter().all(|it| it.as_text().is_none() && may_be_number(it));
        let broken = self.before_line_breaks();
        let origin = origins.of(self.file, broken.unwrap_or(self.hole));
        let is_markup = origin.names.iter().any(|it| matches!(&*last_word(it), "html" | "markup"));
        let is_plain = |text: &str| !text.contains(['<', '>', '&', '"']);
        let code = self.file.source.code(span);
        let assumes = if takes_markup || !origin.adds_only(is_plain) {
            Some(format!("`{code}` is plain text, and holds no markup that is meant to be shown"))
        } else {
            let is_only_output = self.is_only_output(origins, self.whole, &mut Vec::new());
            (!is_only_output).then(|| "the string is only ever read as HTML".to_owned())
        };
        (matches!(Context::after(&self.before()), Context::Text | Context::Attribute)
            && !matches!(self.hole.kind, NodeKind::Formatted { .. })
            && !(is_accumulator || is_markup || is_sum)
            && origin.is_unescaped(is_plain))
        .then_some(match broken {
            Some(text) => Hole { span: text.span, is_operand: true, assumes },
            None => Hole { span, is_operand: self.is_operand, assumes },
        })
    }

    /// `text`, if the hole is `text.replace("\n", "<br>")` or a variable that only carries that here.
    fn before_line_breaks(&self) -> Option<&'f Node> {
        let call = super::string_of(self.file, self.hole)?.as_call()?;
        let ((text, method), [old, new]) = (call.method()?, &call.arguments[..]) else {
            return None;
        };
        let is_replaced = matches!(method.as_str(), "replace" | "replaceAll")
            && LINE_BREAK.is_match(self.file.source.code(old.value.span))
            && new.value.as_text().is_some_and(|it| it.starts_with("<br"));
        let is_in_text = Context::after(&self.before()) == Context::Text;
        (is_replaced
            && is_in_text
            && matches!(
                self.file.language,
                Language::Python | Language::JavaScript | Language::Java
            ))
        .then_some(text)
    }

    /// Whether `value` goes nowhere but towards the page, so that nothing else sees the entities.
    fn is_only_output(&self, origins: Origins<'_>, value: &Node, seen: &mut Vec<&'f Name>) -> bool {
        let module = &self.file.module;
        let is_on_the_way = |span: Span| {
            let place = Place { file: self.file, span };
            origins.flows.iter().any(|flow| {
                let mut passed = flow.steps.iter().filter(|it| it.kind == StepKind::Passed);
                flow.sink == place || flow.site == place || passed.any(|it| it.place == place)
            })
        };
        let mut texts = parts_of(self.whole).into_iter().filter_map(Node::as_text);
        let has_tags = texts.any(|it| TAG.is_match(it.as_str()));
        for node in module.ancestors(value.span).into_iter().rev() {
            match &node.kind {
                _ if is_on_the_way(node.span) => return true,
                _ if node.span == value.span => {}
                NodeKind::Call(call)
                    if called_name(call).is_some_and(|it| CARRIES.is_match(it)) =>
                {
                    // What is printed or added to something may be a log or a record.
                    let is_added =
                        !call.callee.span.contains(value.span) && call.method().is_some();
                    if is_added && !has_tags {
                        return false;
                    }
                }
                NodeKind::Call(_) | NodeKind::Index(..) => return false,
                NodeKind::Binary(operator, ..) => match operator {
                    Operator::Add | Operator::And | Operator::Or => {}
                    _ => return false,
                },
                NodeKind::Assign(assign) if assign.value.span.contains(value.span) => {
                    return assign.target.as_name().map_or(has_tags, |name| {
                        self.are_uses_output(origins, name, node.span, seen)
                    });
                }
                NodeKind::Assign(_) | NodeKind::Return(_) | NodeKind::Function(_) => return true,
                NodeKind::Block(_) | NodeKind::If { .. } | NodeKind::Loop(_)
                    if self.file.source.starts_line(node.span.start) =>
                {
                    return true;
                }
                _ => {}
            }
        }
        true
    }

    fn are_uses_output(
        &self,
        origins: Origins<'_>,
        name: &'f Name,
        set_by: Span,
        seen: &mut Vec<&'f Name>,
    ) -> bool {
        if seen.contains(&name) {
            return true;
        }
        seen.push(name);
        let (module, mut uses) = (&self.file.module, Vec::new());
        module.walk_function(module.function_at(set_by), &mut |node| {
            uses.extend(
                (node.as_name() == Some(name) && node.span.start >= set_by.end).then_some(node),
            );
        });
        seen.len() <= MAX_VARIABLES && uses.iter().all(|it| self.is_only_output(origins, it, seen))
    }
}
