//! Whether the code around a call is as a model asks.

use syntax::file::{File, Place};
use syntax::ir::{Call, Name, NodeKind, Span, TOP_LEVEL};
use syntax::text::pattern::Pattern;

use super::Engine;
use crate::models::{Context, Handler, Requirement, Source};
use crate::values::Frame;

impl<'p> Engine<'p> {
    pub(crate) fn holds(&self, context: &Context, frame: &Frame<'p>, span: Span) -> bool {
        let module = &frame.file.module;
        let call = || frame.place(span).call();
        let parts: [(_, _, &dyn Fn() -> Vec<Span>); 5] = [
            (&context.code, &context.not_code, &|| vec![span]),
            (&context.receiver, &None, &|| {
                Vec::from_iter(call().and_then(Call::method).map(|it| it.0.span))
            }),
            (&context.arguments, &None, &|| {
                Vec::from_iter(call().map(|it| Span::new(it.callee.span.end, span.end)))
            }),
            (&context.function, &context.not_function, &|| {
                vec![module.functions[frame.running[0]].span]
            }),
            (&context.statement, &context.not_statement, &|| self.statements_around(frame, span)),
        ];
        let name = || {
            let mut names = module.scopes(frame.function()).map(|id| &module.functions[id].name);
            names.find(|name| !name.is_empty()).map_or("", |it| it.as_str())
        };
        let is_met = |it: &Requirement| it.is_met(self.project, &frame.file.path);
        parts.into_iter().all(|(wanted, unwanted, part)| {
            let matches =
                |it: &Pattern| part().into_iter().any(|span| self.reads_as(frame, span, it));
            wanted.as_ref().is_none_or(matches) && !unwanted.as_ref().is_some_and(matches)
        }) && context.file.as_ref().is_none_or(|it| self.is_in_file(frame.file, it))
            && !context.not_file.as_ref().is_some_and(|it| self.is_in_file(frame.file, it))
            && context.path.as_ref().is_none_or(|it| it.is_match(&frame.file.path))
            && context.name.as_ref().is_none_or(|it| it.is_match(name()))
            && context.version.as_ref().is_none_or(is_met)
            && !context.not_version.as_ref().is_some_and(is_met)
    }

    fn is_in_file(&self, file: &'p File, pattern: &Pattern) -> bool {
        let whole = Place { file, span: file.module.functions[TOP_LEVEL].span };
        let mut known = self.file_matches.borrow_mut();
        let key = (file, std::ptr::from_ref(pattern).addr());
        *known.entry(key).or_insert_with(|| self.project.reads_as(whole, TOP_LEVEL, pattern))
    }

    pub(crate) fn reads_as(&self, frame: &Frame<'p>, span: Span, pattern: &Pattern) -> bool {
        self.project.reads_as(frame.place(span), frame.function(), pattern)
    }

    /// The model by which a call or a decorator at `registration` makes a function serve requests.
    pub(crate) fn handler_for(
        &self,
        frame: &Frame<'p>,
        path: &str,
        registration: Span,
    ) -> Option<&'static Handler> {
        let matches = |it| self.reads_as(frame, registration, it);
        self.models.handler.all(path).find(|it| it.with_code.as_ref().is_none_or(matches))
    }

    /// The innermost assignment, return or record entry, and those that take over its temporary.
    fn statements_around(&self, frame: &Frame<'p>, span: Span) -> Vec<Span> {
        let (file, mut found, mut next) = (frame.file, Vec::new(), Some(span));
        while let Some(span) = next.take().filter(|_| found.len() < 2) {
            let around = file.module.ancestors(span).into_iter().rev();
            let mut nearby = around.take_while(|it| !matches!(it.kind, NodeKind::Function(_)));
            let statement = nearby.find_map(|node| match &node.kind {
                NodeKind::Assign(assign) => {
                    let temporary = |it: &Name| self.project.temporary(file, frame.function(), it);
                    next = assign.target.as_name().and_then(temporary).map(|it| it.1);
                    Some(node.span)
                }
                NodeKind::Return(_) => Some(node.span),
                NodeKind::Record(entries) => {
                    let (key, value) = entries.iter().find(|it| it.1.span.contains(span))?;
                    Some(Span::new(key.span.start.min(value.span.start), value.span.end))
                }
                _ => None,
            });
            let (start, end) = (file.source.line_start(span.start), file.source.line_end(span.end));
            found.push(statement.unwrap_or(Span::new(start, end)));
        }
        found
    }

    pub(crate) fn is_active(&self, source: &Source, place: Place<'p>) -> bool {
        let path = &place.file.path;
        source.file.as_ref().is_none_or(|it| self.is_in_file(place.file, it))
            && source.version.as_ref().is_none_or(|it| it.is_met(self.project, path))
            && source
                .unless_mentioned
                .as_ref()
                .is_none_or(|it| self.project.mentioning(path, it).is_empty())
    }
}
