//! What shows that a record belongs to someone, and that code asks to whom.

use semantic::project::Project;
use semantic::records::Access;
use syntax::file::File;
use syntax::text::pattern::patterns;

patterns! {
    KEY = r"(^|_)(id|pk|uuid)(_|$)";
    OWNER = r"(^|_)(user|owner|author|creator|tenant|org|organi[sz]ation|team|workspace|created_by)(_|$)";
    OWNER_COLUMN = r#"(?xi) \b(user|owner|author|creator|tenant|org|organi[sz]ation|team|workspace)_?id\b
        | \b(user|owner|author|created_by)\s*=\s*models\.(ForeignKey|OneToOne) | \bUser\s+\w+; | \bref:\s*["']User"#;
}

pub fn is_keyed(access: &Access<'_>) -> bool {
    KEY.is_match(&access.criteria)
}

/// `words` has `_` between them.
pub fn names_owner(words: &str) -> bool {
    OWNER.is_match(words)
}

pub fn is_owned<'p>(project: &'p Project<'p>, file: &File, model: &str) -> bool {
    let definitions = project.model_definitions(file, model);
    definitions.iter().any(|it| OWNER_COLUMN.is_match(it.file.source.bare(it.span)))
}
