//! Where a model or a table is defined.

use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::Span;
use syntax::text::pattern::patterns;

use crate::project::Project;
use crate::project::mentions::offsets;

patterns! {
    OPENS = r#"(?i)\b(class|type|struct|model|const|create\s+table(\s+if\s+not\s+exists)?)\s+["`]?$"#;
    /// A line that is not indented, or the end of a statement in a string.
    ENDS = r#"\n[^\s{(]|\)\s*(;|"""|''')\s*\n\s*\n"#;
    /// What a variable must be given to stand for a table.
    SCHEMA = r"^\w+[^=\n]*=\s*(new\s+)?[\w.]*(Table|Schema|define)\b";
    /// Mongoose's name for a model, and its schema or the variable that holds it.
    NAMED_MODEL = r#"\bmodel(?:<[^()]*>)?\(\s*["'](\w+["'],\s*\w+)"#;
}

impl<'p> Project<'p> {
    /// The code that lists the columns of a model which `file` uses.
    pub fn model_definitions(&'p self, file: &File, model: &str) -> Vec<Place<'p>> {
        let bare = model.trim_end_matches("Model");
        let Some((first, rest)) = bare.split_at_checked(1) else { return Vec::new() };
        let cased = [first.to_uppercase() + rest, first.to_lowercase() + rest];
        let names = cased.iter().flat_map(|it| [it.clone(), format!("{it}Schema")]);
        let mut found = Vec::new();
        for name in names {
            let opens = |text: &[u8], at: usize| OPENS.is_match(&text[at.saturating_sub(40)..at]);
            let texts = [file.language, Language::Prisma, Language::Sql]
                .into_iter()
                .flat_map(|it| self.mentioning_in(it, &name));
            let texts = texts.filter(|it| offsets(&it.bytes, &name).any(|at| opens(&it.bytes, at)));
            for file in texts.filter_map(|it| self.file_of(it)) {
                let code = file.source.bare_text().as_bytes();
                for at in offsets(code, &name).filter(|at| opens(code, *at)) {
                    let end = ENDS.find(&code[at..]).map_or(code.len(), |it| at + it.start());
                    let is_model =
                        !code[..at].ends_with(b"const ") || SCHEMA.is_match(&code[at..end]);
                    found.extend(
                        is_model.then_some(Place { file, span: Span::new(at as u32, end as u32) }),
                    );
                }
            }
        }
        if found.is_empty() && file.language == Language::JavaScript {
            let files = self
                .mentioning(&file.path, &cased[0])
                .into_iter()
                .filter(|it| NAMED_MODEL.is_match(&it.bytes));
            found.extend(files.filter_map(|it| named_model(self.file_of(it)?, &cased[0])));
        }
        found
    }
}

fn named_model<'p>(file: &'p File, name: &str) -> Option<Place<'p>> {
    let code = file.source.bare_text();
    let given = NAMED_MODEL
        .captured(code)
        .into_iter()
        .find(|it| it.split(['"', '\'']).next() == Some(name))?;
    let variable = given.rsplit([',', ' ', '\n']).next()?;
    let at = code.find(&format!("const {variable} ")).or_else(|| code.find(given))?;
    let end = ENDS.find(&code.as_bytes()[at..]).map_or(code.len(), |it| at + it.start());
    Some(Place { file, span: Span::new(at as u32, end as u32) })
}
