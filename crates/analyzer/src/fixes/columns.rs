//! What the project's schemas say of a column.

use semantic::project::Project;
use semantic::project::mentions::offsets;
use syntax::Language;
use syntax::text::pattern::patterns;

patterns! {
    /// What follows a column's name where SQL or Prisma declares it.
    DECLARED = r#"^["`]?[ \t]+(\w+)"#;
    /// And where a model of SQLAlchemy's does.
    MAPPED = r"^(?:\s*=\s*(?:\w+\.)?(?:Column|mapped_column)\(\s*(?:\w+\.)?|:\s*(?:\w+\.)?Mapped\[(?:Optional\[)?)(\w+)";
    STARTS_DECLARATION = r#"(?i)(^|[,(]|\badd( column)?( if not exists)?)\s*["`]?$"#;
    TEXT = r"^(?i:text|citext|varchar|char|character|string|str|unicode)$";
    KEYWORD = r"^(?i:from|as|in|is|and|or|asc|desc|like|not|where|order|set)$";
}

/// Whether all the columns of this name hold text. `None` if none is declared.
pub fn holds_text(project: &Project<'_>, column: &str) -> Option<bool> {
    let mut types = Vec::new();
    for (language, declaration) in
        [(Language::Sql, &DECLARED), (Language::Prisma, &DECLARED), (Language::Python, &MAPPED)]
    {
        for text in project.mentioning_in(language, column) {
            for at in offsets(&text.bytes, column) {
                let before = text.bytes[..at].rsplit(|it| *it == b'\n').next().unwrap_or_default();
                let after = text.bytes[at + column.len()..]
                    .split(|it| *it == b'\n')
                    .next()
                    .unwrap_or_default();
                let ty =
                    declaration.captures(after).and_then(|it| it.get(1)).map(|it| it.as_bytes());
                let ty =
                    ty.filter(|it| STARTS_DECLARATION.is_match(before) && !KEYWORD.is_match(it));
                types.extend(ty.map(|it| TEXT.is_match(it)));
            }
        }
    }
    types.into_iter().reduce(|a, b| a && b)
}
