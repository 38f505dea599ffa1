//! Looks up entries by library path, such as `sqlite3.connect().execute`.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

/// An array of TOML tables, each of which lists in `on` the paths that it applies to.
pub struct Table<T> {
    entries: Vec<T>,
    /// Patterns and their entries, by the path's last part.
    patterns: FxHashMap<String, Vec<(PathPattern, usize)>>,
}

struct PathPattern {
    text: String,
    star: Option<usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), patterns: FxHashMap::default() }
    }
}

impl<T> Table<T> {
    pub fn entries(&self) -> impl Iterator<Item = &T> {
        self.entries.iter()
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.patterns.values().flatten().map(|(pattern, _)| pattern.text.as_str())
    }

    /// The last parts of the paths of the entries that are `wanted`.
    pub fn names(&self, wanted: impl Fn(&T) -> bool) -> impl Iterator<Item = &str> {
        let named = self
            .patterns
            .iter()
            .filter(move |it| it.1.iter().any(|it| wanted(&self.entries[it.1])));
        named.map(|it| it.0.as_str())
    }

    /// In the order of the file.
    pub fn all<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a T> {
        let candidates = self.patterns.get(last_part(path)).into_iter().flatten();
        candidates
            .filter(move |(pattern, _)| pattern.matches(path))
            .map(|(_, index)| &self.entries[*index])
    }

    pub fn first(&self, path: &str) -> Option<&T> {
        self.all(path).next()
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = Self::default();
        for mut fields in Vec::<toml::Table>::deserialize(deserializer)? {
            let on = fields.remove("on").ok_or_else(|| Error::missing_field("on"))?;
            let on: Vec<String> = on.try_into().map_err(Error::custom)?;
            for pattern in on.iter().flat_map(|pattern| expand(pattern)) {
                if pattern.matches('*').count() > 1 || last_part(&pattern).contains(['*', '{', '}'])
                {
                    return Err(Error::custom(format!("`{pattern}` is not a valid path")));
                }
                let same_end = table.patterns.entry(last_part(&pattern).to_owned()).or_default();
                same_end.push((PathPattern::new(pattern), table.entries.len()));
            }
            table.entries.push(fields.try_into().map_err(Error::custom)?);
        }
        Ok(table)
    }
}

/// The paths that patterns name, with every start of them.
#[derive(Default)]
pub struct KnownPaths {
    starts: FxHashSet<String>,
    /// Patterns with a `*` after their start, by their last part.
    open: FxHashMap<String, Vec<PathPattern>>,
}

impl KnownPaths {
    pub fn of<'a>(patterns: impl Iterator<Item = &'a str>) -> Self {
        let mut known = Self::default();
        for pattern in patterns.filter(|pattern| !pattern.starts_with(['*', '?'])) {
            let fixed = pattern.split('*').next().unwrap_or(pattern);
            let ends = fixed.match_indices(['.', '(']).map(|(at, _)| at).chain([fixed.len()]);
            known.starts.extend(ends.map(|end| fixed[..end].to_owned()));
            if fixed != pattern {
                let name = last_part(pattern).trim_end_matches("()").to_owned();
                let pattern = PathPattern::new(pattern.trim_end_matches("()").to_owned());
                known.open.entry(name).or_default().push(pattern);
            }
        }
        known
    }

    pub fn holds(&self, path: &str) -> bool {
        let mut open = self.open.get(last_part(path)).into_iter().flatten();
        self.starts.contains(path) || open.any(|pattern| pattern.matches(path))
    }
}

/// By bytes: for so short a text, a search for a character costs more to set up than to run.
fn last_part(path: &str) -> &str {
    path.bytes().rposition(|byte| byte == b'.').map_or(path, |dot| &path[dot + 1..])
}

impl PathPattern {
    fn new(text: String) -> Self {
        Self { star: text.find('*'), text }
    }

    fn matches(&self, path: &str) -> bool {
        let Some(star) = self.star else { return self.text == path };
        let (start, end) = (&self.text[..star], &self.text[star + 1..]);
        path.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
    }
}

/// `a.{b,c}` stands for `a.b` and `a.c`.
fn expand(pattern: &str) -> Vec<String> {
    let group =
        pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, end))) = group else { return vec![pattern.to_owned()] };
    choices.split(',').flat_map(|choice| expand(&format!("{start}{choice}{end}"))).collect()
}
