//! Edits, and the fixes that any language gets by implementing [`Writer`].

mod appended;
mod columns;
mod command;
mod driver;
mod emptiness;
mod escape;
mod filters;
mod fragments;
mod go;
pub mod imports;
mod java;
mod javascript;
pub mod layout;
mod making;
mod markup;
mod options;
mod origins;
mod parameters;
pub mod paths;
pub mod position;
mod programs;
pub mod proposals;
mod python;
mod query;
mod redirects;
mod refusal;
mod rust;
mod scripts;
mod shapes;
mod strings;
mod unescaped;

use std::cmp::Ordering;

pub use appended::{ListSyntax, bind_appended};
pub use command::{Command, Word};
pub use driver::types_text;
pub use escape::{escape_output, html_holes};
pub use filters::compare_only;
use java::type_of as java_type_of;
pub use options::{append_argument, is_for_browser, switch_off, uses_of};
pub use origins::{Origins, Sort, called_name};
pub use parameters::{bind_parameters, is_in_sql_fragment, string_of, tainted_holes};
pub use query::{Parameter, Rewriter, pieces};
pub use redirects::same_site;
use semantic::project::Project;
pub use shapes::bind_or_test;
use strings::{parts_of, whole_string};
use syntax::Language;
use syntax::file::File;
use syntax::ir::{Node, Span};
use syntax::text::Source;
use taint::Flow;

/// The edits that mend one fault. They may lie in another file than the finding.
#[derive(Clone)]
pub struct Fix {
    pub path: String,
    pub edits: Vec<Edit>,
    /// What only the author can confirm, as a clause. Such a fix is a proposal: it waits to be accepted.
    pub assumes: Option<String>,
}

impl Fix {
    pub fn to(file: &File, edits: Vec<Edit>) -> Self {
        Self { path: file.path.clone(), edits, assumes: None }
    }

    /// Makes it a proposal.
    pub fn assuming(self, clause: impl Into<String>) -> Self {
        let clause = clause.into();
        let assumes = match self.assumes {
            Some(known) if known.contains(&clause) => known,
            Some(known) => format!("{known}, and {clause}"),
            None => clause,
        };
        Self { assumes: Some(assumes), ..self }
    }

    /// Makes it a proposal, unless the clause is known to hold.
    pub fn unless(self, is_known: bool, clause: &str) -> Self {
        if is_known { self } else { self.assuming(clause) }
    }

    /// As one, if none is missing and they are all to one file.
    pub fn all(mut parts: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let first = parts.next()??;
        parts.try_fold(first, |mut all, part| {
            let part = part.filter(|it| it.path == all.path)?;
            all.edits.extend(part.edits);
            Some(part.assumes.into_iter().fold(all, Self::assuming))
        })
    }
}

/// Replaces part of a [`Source`]. Line breaks are written as LF.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    /// Of the insertions at one place, a line above comes first and a line below last.
    line: Ordering,
    pub text: String,
    /// `text` names an import, which is placed once the other edits and imports are in.
    pub is_import: bool,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        let line = match () {
            () if text.ends_with('\n') => Ordering::Less,
            () if text.starts_with('\n') => Ordering::Greater,
            () => Ordering::Equal,
        };
        Self { span, line, text, is_import: false }
    }

    pub fn insert(offset: u32, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn wrap(span: Span, before: impl Into<String>, after: &str) -> Vec<Self> {
        vec![Self::insert(span.start, before), Self::insert(span.end, after)]
    }
}

/// The code at `span` after edits that lie inside it, in order.
pub fn edited(source: &Source, span: Span, edits: &[Edit]) -> String {
    let (mut text, mut done) = (String::new(), span.start);
    for edit in edits {
        text.extend([source.code(Span::new(done, edit.span.start)), &edit.text]);
        done = edit.span.end;
    }
    text + source.code(Span::new(done, span.end))
}

fn usual_quote(source: &Source) -> char {
    let count = |quote| source.bare_text().matches(quote).count();
    if count('\'') > count('"') { '\'' } else { '"' }
}

/// A fix of the language's own for the flows, all of one kind, that end at one place.
/// It is tried before those that are written through a [`Writer`].
pub fn of_language(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    match flows.first()?.site.file.language {
        Language::Python => python::fix(project, flows),
        Language::JavaScript => javascript::fix(project, flows),
        Language::Go => go::fix(project, flows),
        Language::Java => java::of(project, flows),
        Language::Rust => rust::fix(project, flows),
        Language::Sql | Language::Template | Language::Prisma | Language::Plain => None,
    }
}

/// Edits to `after`, the file with all its fixes in, that no one fix could know to be needed,
/// such as the removal of an import.
pub fn tidy(before: &File, after: &File) -> Vec<Edit> {
    match after.language {
        Language::Python => python::tidy(before, after),
        Language::JavaScript => javascript::tidy(before, after),
        Language::Go => imports::go::tidy(before, after),
        _ => Vec::new(),
    }
}

fn writer(language: Language) -> Option<&'static dyn Writer> {
    match language {
        Language::Python => Some(&python::Python),
        Language::JavaScript => Some(&javascript::JavaScript),
        Language::Java => Some(&java::Java),
        _ => None,
    }
}

/// Part of a string that is to be written as code.
#[derive(Clone)]
pub enum Piece<'a> {
    Char(char),
    Hole(&'a Node),
    /// The code goes on in a new literal, on a new line with this indentation.
    Break(&'a str),
}

/// A value that is to be escaped.
pub struct Hole {
    pub span: Span,
    /// It is an operand of `+`, not a hole in a template.
    pub is_operand: bool,
    /// What must hold for escaping it to change nothing else, if that is not known.
    pub assumes: Option<String>,
}

/// How a language spells the code that fixes add.
pub trait Writer: Sync {
    /// An expression for the string, quoted like the code `like` where that is possible.
    fn string(&self, source: &Source, pieces: &[Piece<'_>], like: &str) -> Option<String>;

    /// A literal that passes these values to a database driver.
    fn sequence(&self, items: &[String]) -> String;

    /// The code that a driver is given for a value that may be no string.
    fn bound(&self, file: &File, value: &Node, is_bare: bool) -> String;

    /// Escapes the holes for HTML, and brings in what that needs.
    fn escape_html(&self, file: &File, holes: &[Hole]) -> Option<Vec<Edit>>;

    fn statement(&self, source: &Source, code: &str) -> String;

    fn declaration(&self, source: &Source, name: &str, value: &str) -> String;
}
