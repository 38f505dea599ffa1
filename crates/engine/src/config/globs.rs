use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Patterns start at the root, and a folder stands for all that it holds. As in `.gitignore`,
/// `*` stays within one name, and a pattern such as `*.sql` matches at any depth.
pub(crate) fn compile<S: AsRef<str>>(
    patterns: impl IntoIterator<Item = S>,
) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.as_ref();
        let depth = if pattern.contains('*') && !pattern.contains('/') { "**/" } else { "" };
        let pattern = pattern.trim_start_matches("./").trim_matches('/');
        for below in ["", "/**"] {
            let glob = format!("{depth}{pattern}{below}");
            set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
    }
    set.build()
}

#[cfg(test)]
mod tests {
    #[test]
    fn patterns_match_as_documented() {
        for (pattern, path, expected) in [
            ("vendor/**", "vendor/a/b.py", true),
            ("vendor/", "vendor/a/b.py", true),
            ("vendor", "src/vendor/b.py", false),
            ("*.sql", "db/1.sql", true),
            ("db/*.sql", "db/old/1.sql", false),
            ("**", "a/b", true),
        ] {
            assert_eq!(super::compile([pattern]).unwrap().is_match(path), expected, "{pattern}");
        }
    }
}
