//! The statement around a loop, beside which a fix declares what it needs.

use syntax::ir::*;
use syntax::text::Source;
use syntax::text::words::has_word;

use crate::fixes::Edit;
use crate::fixes::imports::Wanted;
use crate::fixes::layout::laid_out;
use crate::rules::performance::code::{Code, Form, Role};
use crate::rules::performance::costs::spellings::Spellings;
use crate::rules::performance::fault::Fault;

/// The variables that earlier fixes of a file declare, each with its function.
pub type NewNames = Vec<(FunctionId, String)>;

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub statement: Code<'a>,
}

impl<'a> Code<'a> {
    pub fn spellings(self) -> &'static Spellings {
        &self.costs().fixes
    }

    pub fn source(self) -> &'a Source {
        &self.file().source
    }

    pub fn text_between(self, start: u32, end: u32) -> &'a str {
        self.source().code(Span::new(start, end))
    }

    /// The last argument of a call as it is written, with any `&` or `*` before it.
    pub fn last_argument_text(self) -> Option<&'a str> {
        let before = self.children().take(self.children().count().checked_sub(1)?).last()?;
        let rest = self.text_between(before.span().end, self.span().end).strip_suffix(')')?;
        Some(rest.trim_start().strip_prefix(['(', ','])?.trim().trim_end_matches(','))
    }

    /// Whether evaluating the code twice gives equal values and has no effect.
    pub fn is_repeatable(self) -> bool {
        match self.syntax() {
            NodeKind::Name(_) | NodeKind::Constant(_) => true,
            NodeKind::Field(..) | NodeKind::Index(..) => self.children().all(Self::is_repeatable),
            NodeKind::Call(call) if call.arguments.is_empty() => {
                let is_pure = self.name().is_some_and(|it| {
                    it.strip_prefix("get").is_some_and(|own| own.starts_with(char::is_uppercase))
                }) || self.applies(&self.spellings().scalar_makers).is_some();
                is_pure && self.receiver().is_some_and(Self::is_repeatable)
            }
            _ => false,
        }
    }
}

impl<'a> Site<'a> {
    pub fn of(fault: &Fault<'a>) -> Option<Self> {
        let outermost =
            fault.outermost().filter(|it| matches!(it.form, Form::Loop | Form::Callback))?;
        Self::around(outermost.whole())
    }

    /// The statement that holds `code`, if a line can be put before it.
    pub fn around(code: Code<'a>) -> Option<Self> {
        let has_braces = code.spellings().has_braces;
        let mut outward = [code].into_iter().chain(code.ancestors());
        let statement = outward.find(|it| {
            it.parent().is_none_or(|parent| match parent.syntax() {
                NodeKind::Block(_) if has_braces => {
                    parent.text().starts_with('{') && !it.text().starts_with('{')
                }
                NodeKind::Block(_) => !parent.is_comprehended(),
                _ => parent.as_function().is_some(),
            })
        })?;
        let (source, start, function) =
            (code.source(), statement.span().start, statement.opening());
        // The body of a function may be a bare expression.
        let is_bare = function.parent().is_some()
            && function.function().name.is_empty() | has_braces
            && !(has_braces
                && statement.span().end < function.span().end
                && function.text().ends_with('}'));
        let above = source.whole_lines(Span::at(source.line_start(start).saturating_sub(1))).trim();
        let is_marked = has_braces
            && (above.starts_with("#[") || (above.ends_with(':') && !above.contains(' ')));
        (source.starts_line(start) && !is_bare && !is_marked).then_some(Self { statement })
    }

    /// Whether the variable has its value before the statement, and only this function can change it.
    pub fn owns(self, list: Code<'a>) -> bool {
        let Some(variable) = list.variable().filter(|it| it.role != Role::Receiver) else {
            return false;
        };
        let is_changed_elsewhere = |it: Code<'a>| {
            it.function_id() != variable.owner
                && !self.statement.contains(it)
                && (it.definer().is_some() || it.user().is_some())
        };
        let may_be_absent = list.param().is_some_and(|(_, param)| {
            let rest =
                list.text_between(param.span.start, list.source().line_end(param.span.start));
            let written = rest.split([',', ')']).next().unwrap_or_default();
            param.default.as_ref().is_some_and(|it| matches!(it.kind, NodeKind::Constant(_)))
                || written.split(|c: char| !c.is_alphanumeric()).any(|it| {
                    matches!(it, "None" | "Optional" | "Option" | "null" | "undefined" | "Nullable")
                })
                || written.contains("?:")
        });
        !may_be_absent
            && !list.has_too_many_mentions()
            && (variable.owner != TOP_LEVEL || self.statement.function_id() == TOP_LEVEL)
            && !self.statement.contains(list.at(variable.declaration))
            && !list.mentions().any(is_changed_elsewhere)
    }

    /// Whether the statement, or a function that it calls, sets a field that `key` reads, on any object.
    pub fn may_change(self, key: Code<'a>) -> bool {
        let is_member =
            |it: &Code<'a>| matches!(it.syntax(), NodeKind::Field(..) | NodeKind::Index(..));
        let read: Vec<_> = key.descendants().filter(is_member).filter_map(Code::name).collect();
        let callees = self.statement.descendants().filter_map(|it| it.callee(true));
        let callees = callees.filter(|it| !it.function().is_constructor);
        let code = callees.chain([self.statement]).flat_map(Code::descendants);
        code.filter(is_member).any(|member| {
            member.name().is_some_and(|name| match name.strip_prefix("set") {
                Some(property) => read.iter().any(|it| it.strip_prefix("get") == Some(property)),
                None => read.contains(&name) && member.definer().is_some(),
            })
        })
    }

    /// Whether the statement has done all its work when it ends, so that nothing borrowed escapes.
    pub fn is_eager(self, fault: &Fault<'a>) -> bool {
        let Some(repetition) = fault.outermost() else { return false };
        let spellings = self.statement.spellings();
        let mut chain = std::iter::successors(Some(repetition.whole()), |it| it.method_call());
        !spellings.borrows
            || repetition.form == Form::Loop
            || chain.any(|it| it.applies(&spellings.consumers).is_some())
    }

    pub fn before(self, lines: &str) -> Edit {
        let (source, start) = (self.statement.source(), self.statement.span().start);
        Edit::insert(source.start_of_comments_above(start), self.laid_out(lines) + "\n")
    }

    /// `None` if other code follows on the statement's last line.
    pub fn after(self, lines: &str) -> Option<Edit> {
        let (source, end) = (self.statement.source(), self.statement.span().end);
        let rest = self
            .statement
            .text_between(end, source.line_end(end))
            .trim_start_matches([';', ' ', '\t']);
        let is_free = rest.is_empty() || rest.starts_with("//") || rest.starts_with('#');
        is_free.then(|| Edit::insert(source.line_end(end), format!("\n{}", self.laid_out(lines))))
    }

    fn laid_out(self, lines: &str) -> String {
        let indentation = self.statement.source().indentation(self.statement.span().start);
        laid_out(self.statement.file(), indentation, lines)
    }

    /// A name of these words that nothing in reach has.
    pub fn new_name(self, words: &[&str], names: &mut NewNames) -> Option<String> {
        let joint = &self.statement.spellings().joins_words;
        let spell = |(position, word): (usize, &&str)| match word.split_at_checked(1) {
            Some((first, rest)) if position > 0 && joint.is_empty() => first.to_uppercase() + rest,
            _ => (*word).to_owned(),
        };
        let base = words.iter().enumerate().map(spell).collect::<Vec<_>>().join(joint);
        let functions = self
            .statement
            .ancestors()
            .filter(|it| it.as_function().is_some() && it.parent().is_some());
        let outermost = functions.last().unwrap_or(self.statement.at(0));
        let region = if outermost.parent().is_some() {
            outermost.text()
        } else {
            &self.statement.source().text
        };
        let candidates = (1..10)
            .map(|number| if number == 1 { base.clone() } else { format!("{base}{number}") });
        let mut free = candidates
            .map(|it| (outermost.function_id(), it))
            .filter(|it| !has_word(region, &it.1));
        let name = free
            .find(|it| !names.contains(it))
            .filter(|_| base.chars().all(|c| c.is_alphanumeric() || c == '_'))?;
        names.push(name.clone());
        Some(name.1)
    }
}

impl Code<'_> {
    /// `None` if one of the names already means something else in the file.
    pub fn import(self, listed: &[String]) -> Option<Vec<Edit>> {
        let import = |it: &String| {
            let member = it.split_once(' ').map(|(module, name)| Wanted::member(module, name));
            member.unwrap_or(Wanted::module(it)).import(self.file(), self.span())
        };
        Some(listed.iter().map(import).collect::<Option<Vec<_>>>()?.concat())
    }
}
