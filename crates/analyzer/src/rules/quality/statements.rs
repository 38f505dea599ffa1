//! Finding and removing whole statements.

use syntax::file::File;
use syntax::ir::*;
use syntax::text::Source;

use crate::fixes::Edit;

/// The function's own statements at any depth, each with the number of statements in its block.
pub fn statements(function: &Function) -> Vec<(&Node, usize)> {
    let mut all: Vec<_> = function.body.iter().map(|it| (it, function.body.len())).collect();
    for statement in &function.body {
        statement.walk(&mut |node| {
            if let NodeKind::Block(nodes) = &node.kind {
                // A front end may wrap one statement in a block that the source does not have.
                let own = nodes.iter().filter(|it| {
                    nodes.len() > 1 || it.span.start != node.span.start || it.span == node.span
                });
                all.extend(own.map(|it| (it, nodes.len())));
            }
        });
    }
    all
}

/// The code between `offset` and the end of its line.
pub fn rest_of_line(source: &Source, offset: u32) -> &str {
    source.code(Span::new(offset, source.line_end(offset))).trim()
}

/// Removes the lines of `span`, if they hold nothing else.
pub fn remove_lines(source: &Source, span: Span) -> Option<Edit> {
    let is_alone =
        source.starts_line(span.start) && matches!(rest_of_line(source, span.end), "" | ";");
    let (start, end) = (source.line_start(span.start), source.line_end(span.end));
    // The last line may have no line break of its own.
    let lines = match end as usize == source.text.len() {
        true => Span::new(start.saturating_sub(1), end),
        false => Span::new(start, end + 1),
    };
    is_alone.then(|| Edit::replace(lines, ""))
}

/// Whether a comment stands on the lines of `span`.
pub fn has_comment(file: &File, span: Span) -> bool {
    let lines = Span::new(file.source.line_start(span.start), file.source.line_end(span.end));
    file.source.bare(lines) != file.source.code(lines)
}

/// Whether a comment follows the code, or has the line above to itself.
pub fn is_explained(file: &File, span: Span) -> bool {
    let source = &file.source;
    let above = source
        .line_start(span.start)
        .checked_sub(1)
        .map(|end| Span::new(source.line_start(end), end));
    has_comment(file, Span::at(span.end))
        || above.is_some_and(|line| has_comment(file, line) && source.bare(line).trim().is_empty())
}

/// Whether a match in the file's text is part of a string.
pub fn is_quoted(file: &File, span: Span) -> bool {
    file.module
        .ancestors(span)
        .last()
        .is_some_and(|it| it.as_text().is_some() || matches!(it.kind, NodeKind::Template(_)))
}
