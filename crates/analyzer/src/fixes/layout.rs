//! Where new statements and helpers go, and how they are laid out.

use syntax::Language;
use syntax::file::File;
use syntax::ir::*;
use syntax::text::Source;
use syntax::text::words::{has_word, words};

use super::Edit;

/// A statement on lines of its own, beside which others can stand.
#[derive(Clone, Copy)]
pub struct Statement<'f> {
    file: &'f File,
    pub node: &'f Node,
}

impl<'f> Statement<'f> {
    /// The one that evaluates `code` exactly once whenever it runs.
    pub fn around(file: &'f File, code: Span) -> Option<Self> {
        let around = file.module.ancestors(code);
        for pair in around.windows(2).rev() {
            let (parent, node) = (pair[0], pair[1]);
            if holds_statements(file, parent) && stands_alone(file, node) {
                return Some(Self { file, node });
            }
            if !always_runs(parent, node) {
                return None;
            }
        }
        around.first().filter(|it| stands_alone(file, it)).map(|node| Self { file, node })
    }

    pub fn before(self, lines: &str) -> Edit {
        let (source, start) = (&self.file.source, self.node.span.start);
        let lines = laid_out(self.file, source.indentation(start), lines);
        Edit::insert(source.start_of_comments_above(start), lines + "\n")
    }

    /// Takes its lines out, if it is just `value`, or declares one variable with that.
    pub fn removed(self, value: &Node) -> Option<Edit> {
        let (source, span) = (&self.file.source, self.node.span);
        let lines = Span::new(source.line_start(span.start), source.line_end(span.end) + 1);
        let is_alone = !source.code(Span::new(span.start, value.span.start)).contains(',')
            && source
                .code(Span::new(value.span.end, lines.end - 1))
                .trim_matches([';', ' '])
                .is_empty();
        is_alone.then(|| Edit::replace(lines, ""))
    }

    /// `None` if other code follows on its last line.
    pub fn after(self, lines: &str) -> Option<Edit> {
        let (source, span) = (&self.file.source, self.node.span);
        let end = source.line_end(span.end);
        let lines = laid_out(self.file, source.indentation(span.start), lines);
        matches!(source.bare(Span::new(span.end, end)).trim(), "" | ";")
            .then(|| Edit::insert(end, format!("\n{lines}")))
    }
}

fn holds_statements(file: &File, node: &Node) -> bool {
    match node.kind {
        NodeKind::Function(_) | NodeKind::Class(_) => true,
        NodeKind::Block(_) => {
            file.language == Language::Python || file.source.code(node.span).starts_with('{')
        }
        _ => false,
    }
}

fn stands_alone(file: &File, node: &Node) -> bool {
    let (source, module) = (&file.source, &file.module);
    let earlier = source.bare(Span::new(0, node.span.start)).trim_end();
    let function = &module.functions[module.function_at(node.span)];
    // A field's value and a decorator lie in no body.
    let is_in_body = function.body.iter().any(|it| it.span.contains(node.span))
        && (file.language != Language::Java || function.span.start < node.span.start);
    let is_continued = earlier.ends_with(['(', '[', ',', '=', '\\', '.', '&', '|', '?'])
        || ["=>", "->"].iter().any(|it| earlier.ends_with(it));
    let must_be_first = file.language == Language::Java
        && ["super(", "this("].iter().any(|it| source.code(node.span).starts_with(it));
    is_in_body && !must_be_first && source.starts_line(node.span.start) && !is_continued
}

fn always_runs(parent: &Node, part: &Node) -> bool {
    let is = |it: &Node| std::ptr::eq(it, part);
    match &parent.kind {
        NodeKind::Binary(Operator::And | Operator::Or, first, _) => is(first),
        NodeKind::If { condition, .. } => is(condition),
        NodeKind::Loop(repeat) => repeat.each.as_ref().is_some_and(|it| is(&it.1)),
        // The head of a `with`, of a `try` with resources, or of an `if` with a statement.
        NodeKind::Block(parts) => parts.first().is_some_and(is),
        NodeKind::Try { body, .. } => is(body),
        NodeKind::Function(_) | NodeKind::Class(_) | NodeKind::Comprehension(..) => false,
        NodeKind::Switch { subject, .. } => is(subject),
        _ => true,
    }
}

/// One level of the file's indentation.
pub fn step(source: &Source) -> &str {
    let lines = source.bare_text().lines().zip(source.text.lines());
    let code = lines.filter(|(bare, _)| !bare.trim().is_empty()).map(|it| it.1);
    let mut blanks = code.map(|it| &it[..it.len() - it.trim_start().len()]);
    blanks.find(|it| !it.is_empty()).unwrap_or("    ")
}

/// In `lines`, a tab indents, and JavaScript's semicolons are dropped if the file has none.
pub fn laid_out(file: &File, indentation: &str, lines: &str) -> String {
    let (source, step) = (&file.source, step(&file.source));
    let omits = file.language == Language::JavaScript
        && !source.bare_text().lines().any(|it| it.trim_end().ends_with(';'));
    let line = |it: &str| {
        let code = it.trim_start_matches('\t');
        let depth = step.repeat(it.len() - code.len());
        let code = if omits { code.trim_end_matches(';') } else { code };
        if code.is_empty() { String::new() } else { format!("{indentation}{depth}{code}") }
    };
    lines.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// For a statement at `place`. It is broken as the language's formatter would, if it is longer than
/// that allows and than the file's own lines.
pub fn head_of_if(file: &File, place: u32, condition: &str) -> String {
    let source = &file.source;
    let (usual, start, end) = match file.language {
        Language::Python => (88, "if ", ":"),
        Language::JavaScript => (80, "if (", ") {"),
        Language::Java => (100, "if (", ") {"),
        _ => return format!("if {condition} {{"),
    };
    let longest = source
        .bare_text()
        .lines()
        .map(|it| it.trim_end().chars().count())
        .filter(|it| *it <= 125)
        .max();
    let room = longest.unwrap_or(0).max(usual).saturating_sub(source.indentation(place).len());
    let whole = format!("{start}{condition}{end}");
    let last_call =
        [".startsWith(", ".startswith(", ".is_relative_to(", ".fullmatch(", ".matches("]
            .iter()
            .find_map(|it| {
                let (object, arguments) = condition.rsplit_once(it)?;
                Some((object, *it, arguments.strip_suffix(')')?))
            });
    match (file.language, last_call) {
        _ if whole.chars().count() <= room => whole,
        (Language::JavaScript, Some((object, method, arguments)))
            if condition.len() + step(source).len() > room =>
        {
            format!("if (\n\t{object}{method}\n\t\t{arguments},\n\t)\n) {{")
        }
        (Language::JavaScript, _) => format!("if (\n\t{condition}\n) {{"),
        (Language::Java, Some((object, method, arguments))) => {
            format!("if ({object}\n\t\t{method}{arguments})) {{")
        }
        (_, Some((object, method, arguments))) => format!("if {object}{method}\n\t{arguments}\n):"),
        (_, None) => whole,
    }
}

/// Code of a fix's own, which is written with double quotes, in the file's quotes.
pub fn quoted_like(file: &File, code: &str) -> String {
    let has_choice = matches!(file.language, Language::Python | Language::JavaScript);
    match has_choice && super::usual_quote(&file.source) == '\'' && !code.contains('\'') {
        true => code.replace('"', "'"),
        false => code.to_owned(),
    }
}

/// Defines a function above the first statement that holds one, unless the file has it already.
/// `None` if its name is taken.
pub fn helper(file: &File, name: &str, lines: &str) -> Option<Vec<Edit>> {
    let (source, module) = (&file.source, &file.module);
    let code = laid_out(file, "", lines);
    if has_word(&source.text, name) {
        return source.text.contains(&code).then(Vec::new);
    }
    if file.language == Language::Go {
        let end = source.text.trim_end().len() as u32;
        return Some(vec![Edit::insert(end, format!("\n\n{code}"))]);
    }
    let first = module.functions.get(TOP_LEVEL + 1)?.span;
    let statement = module.functions[TOP_LEVEL].body.iter().find(|it| it.span.end > first.start)?;
    let start = source.start_of_comments_above(statement.span.start.min(first.start));
    let gap = if file.language == Language::Python { "\n\n\n" } else { "\n\n" };
    let above = &source.text[..start as usize];
    let present = above.len() - above.trim_end_matches('\n').len();
    let missing = if start == 0 { "" } else { gap.get(present..).unwrap_or_default() };
    Some(vec![Edit::insert(start, format!("{missing}{code}{gap}"))])
}

/// The words as one name, in the language's style.
pub fn spelled(file: &File, phrase: &str) -> String {
    let mut all = words(phrase);
    if file.language == Language::Python {
        return all.join("_");
    }
    all.iter_mut().skip(1).for_each(|it| it[..1].make_ascii_uppercase());
    all.concat()
}

/// A variable of these words that is free at `place`. `rivals` earlier fixes may want the same one.
pub fn fresh_name(file: &File, place: Span, phrase: &str, rivals: usize) -> Option<String> {
    let (base, module) = (spelled(file, phrase), &file.module);
    let scope = module.outermost(module.function_at(place));
    let region = scope.map_or(&*file.source.text, |it| file.source.code(module.functions[it].span));
    let names = (1..20).map(|at| if at == 1 { base.clone() } else { format!("{base}{at}") });
    let mut free = names.filter(|it| !has_word(region, it));
    free.nth(rivals).filter(|it| it.starts_with(char::is_alphabetic))
}

/// Whether evaluating it once more gives an equal value and has no effect.
pub fn is_repeatable(node: &Node) -> bool {
    syntax::patterns! {
        PURE = r"^(get[A-Z]\w*|getcwd|cwd|home|gettempdir|tmpdir|str|String|toString|toPath|toFile|dirname|abspath|join|resolve|Path|File|get|of|__truediv__)$";
    }
    let mut parts = true;
    node.each_child(&mut |it| parts &= is_repeatable(it));
    parts
        && match &node.kind {
            NodeKind::Name(_) | NodeKind::Constant(_) | NodeKind::Import(_) => true,
            NodeKind::Field(..) | NodeKind::Index(..) => true,
            NodeKind::Template(_) | NodeKind::Binary(..) => true,
            NodeKind::Call(call) => super::called_name(call).is_some_and(|it| PURE.is_match(it)),
            _ => false,
        }
}

pub fn is_typescript(file: &File) -> bool {
    file.language == Language::JavaScript && cycle::files::extension(&file.path).contains('t')
}
