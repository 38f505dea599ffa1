//! What the place of a secret is for, and so how much the secret matters.

use std::cell::OnceCell;

use cycle::{Severity, files};
use syntax::text::pattern::patterns;

use super::knowledge::KNOWLEDGE;
use super::secret::{Confidence, before};

patterns! {
    COMMENT = r"^\s*(?:#|//|\* |/\*|<!--|-- |;|>>> )|\s(?:#|//) .*\be\.g\.";
    /// rustfmt puts the brace that closes a top-level module at the start of a line.
    RUST_TESTS = r"(?ms)^#\[cfg\((?:all\()?test\b[^\n]*\n(?:(?:#|//)[^\n]*\n)*(?:pub\S* )?mod \w+ \{ *(?://[^\n]*)?$.*?^\}";
    STARTS_STATEMENT = r"(?:^|\n)[ \t]*[ru]?$";
}

/// From the place where a secret does most harm to that where it does least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Product,
    Development,
    Sample,
    Test,
}

pub struct Roles<'t> {
    path: &'t str,
    text: &'t str,
    /// The stretches with a role of their own, in order.
    inner: OnceCell<Vec<(std::ops::Range<usize>, Role)>>,
}

impl<'t> Roles<'t> {
    pub fn of(path: &'t str, text: &'t str) -> Self {
        Self { path, text, inner: OnceCell::new() }
    }

    pub fn at(&self, offset: usize) -> Role {
        let inner = self.inner.get_or_init(|| self.stretches());
        let stretch = inner.get(inner.partition_point(|(range, _)| range.end <= offset));
        let own = match stretch.filter(|(range, _)| range.contains(&offset)) {
            Some((_, role)) => *role,
            None if is_in_comment(self.text, offset) => Role::Development,
            None => Role::Product,
        };
        own.max(Role::of_file(self.path))
    }

    /// Rust's test modules and Python's docstrings.
    fn stretches(&self) -> Vec<(std::ops::Range<usize>, Role)> {
        match files::extension(self.path) {
            "rs" => {
                let modules = RUST_TESTS.find_iter(self.text.as_bytes());
                modules.map(|module| (module.range(), Role::Test)).collect()
            }
            "py" => {
                let quotes: Vec<_> = self.text.match_indices("\"\"\"").map(|(at, _)| at).collect();
                let is_docstring = |start: usize| {
                    let lead = before(self.text, start, 80);
                    let last = lead.trim_ascii_end().last();
                    STARTS_STATEMENT.is_match(lead) && !last.is_some_and(|it| b"(=,\\".contains(it))
                };
                let docstrings = quotes.chunks_exact(2).filter(|pair| is_docstring(pair[0]));
                docstrings.map(|pair| (pair[0]..pair[1], Role::Sample)).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Role {
    fn of_file(path: &str) -> Self {
        let paths = &KNOWLEDGE.paths;
        // The name of a resource, unlike that of a class, tells where it is used.
        let path = if files::is_source(path) { files::layout(path) } else { path };
        if files::is_test(path) || paths.test.is_match(path) {
            Self::Test
        } else if paths.sample.is_match(path) {
            Self::Sample
        } else if paths.development.is_match(path) && !paths.personal.is_match(path) {
            Self::Development
        } else {
            Self::Product
        }
    }

    pub fn severity(self, confidence: Confidence) -> Option<Severity> {
        use Confidence::*;
        match (self, confidence) {
            (Self::Product, Certain | Key | Sure | Chosen) | (Self::Development, Certain) => {
                Some(Severity::Critical)
            }
            (Self::Product, _)
            | (Self::Development, Key | Sure | Chosen)
            | (Self::Sample, Certain | Key)
            | (Self::Test, Certain) => Some(Severity::Warning),
            _ => None,
        }
    }
}

pub fn is_in_comment(text: &str, offset: usize) -> bool {
    COMMENT.is_match(before(text, offset, 400).rsplit(|it| *it == b'\n').next().unwrap_or_default())
}
