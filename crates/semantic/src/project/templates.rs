//! Which template a name means, and which code names it.

use cycle::files::{self, file_name};
use syntax::Language;
use syntax::file::File;
use syntax::text::paths::stem;

use super::Project;
use super::mentions::Text;

impl Project<'_> {
    /// Of the templates whose paths end in `name`, with or without an extension, the nearest to `from`.
    pub fn template(&self, from: &str, name: &str) -> Option<&File> {
        let name = name.trim_start_matches(['.', '/']);
        let is_named = |path: &str| {
            let folder = path.strip_suffix(name).filter(|_| !name.is_empty());
            folder.is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        let is_template = |path: &&String| Language::of(path) == Some(Language::Template);
        let all = self
            .templates
            .get_or_init(|| self.tree.paths().iter().filter(is_template).cloned().collect());
        let named = all.iter().filter(|it| {
            is_named(it) || it.rsplit_once('.').is_some_and(|(bare, _)| is_named(bare))
        });
        let nearness = |path: &&String| {
            let shared = path.bytes().zip(from.bytes()).take_while(|(a, b)| a == b).count();
            let is_among_templates =
                files::folders(path).any(|it| matches!(it, "templates" | "views"));
            (is_among_templates, shared, std::cmp::Reverse(path.len()))
        };
        self.file(named.max_by_key(nearness)?).ok()
    }

    /// The files, in any language, in which a string may name the template at `path`.
    pub fn naming_template(&self, path: &str) -> Vec<&Text> {
        let names = [file_name(path), stem(path)];
        let is_named = |text: &&Text| {
            let is_quote = |byte: Option<&u8>| byte.is_some_and(|it| b"\"'`/".contains(it));
            names.iter().any(|name| {
                let mut places = super::mentions::offsets(&text.bytes, name);
                places.any(|at| {
                    is_quote(text.bytes[..at].last()) && is_quote(text.bytes.get(at + name.len()))
                })
            })
        };
        let holders = Language::ALL.into_iter().flat_map(|it| self.mentioning_in(it, stem(path)));
        holders.filter(is_named).collect()
    }
}
