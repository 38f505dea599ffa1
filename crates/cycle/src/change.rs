//! The two sides of a change, as reviewers read them.

use std::collections::BTreeMap;

use crate::files;

/// The regular files of one side. Symbolic links and submodules are left out.
pub trait Tree: Sync {
    /// Sorted, relative to the repository's root, with `/` between the parts.
    fn paths(&self) -> &[String];

    /// The file's bytes, or why they cannot be had.
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;

    /// As `read`, in the order given. Trees in git answer a batch much faster than single reads.
    fn read_many(&self, paths: &[&str]) -> Vec<Result<Vec<u8>, String>> {
        paths.iter().map(|path| self.read(path)).collect()
    }

    /// A cheap guess at whether the file is too large to be held beside many others.
    fn is_bulky(&self, _path: &str) -> bool {
        false
    }

    fn contains(&self, path: &str) -> bool {
        self.paths().binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }

    /// The file as [`plain_text`], if it exists.
    fn text(&self, path: &str) -> Option<String> {
        self.read(path).ok().map(|bytes| plain_text(&bytes))
    }

    /// With its own line ends and byte order mark.
    fn verbatim(&self, path: &str) -> Option<String> {
        self.read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Why a tree does not give the bytes of a large file that is not text.
pub const BINARY: &str = "it is binary";
/// Why it does not give those of a file whose contents are stored outside git.
pub const LFS_POINTER: &str = "it is a Git LFS pointer";

/// Judged by its start, as git does.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(TELLING_BYTES)].contains(&0)
}

pub const TELLING_BYTES: usize = 8000;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// The one form in which text is read: no byte order mark, and LF line ends.
pub fn plain_text(bytes: &[u8]) -> String {
    // The strict check and the search for one byte are several times quicker than what they spare.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text);
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.to_owned() }
}

/// A path that differs between the sides. A rename has two different names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    pub old: Option<String>,
    pub new: Option<String>,
}

impl ChangedFile {
    /// The new name, or the old one of a deleted file.
    pub fn path(&self) -> &str {
        self.new.as_deref().or(self.old.as_deref()).unwrap_or_default()
    }

    /// A strict review does not let a change move its own code among the vendored.
    pub fn is_vendored(&self, strict: bool) -> bool {
        files::is_vendored(self.path())
            && (!strict || self.old.as_deref().is_some_and(files::is_vendored))
    }
}

/// A path that `files` does not list has the same bytes on both sides.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub old: &'a dyn Tree,
    pub new: &'a dyn Tree,
    /// May name symbolic links and submodules, which the trees do not hold.
    pub files: &'a [ChangedFile],
}

impl Change<'_> {
    /// `text` is the file's new side. A mark that the change adds to a file does not count.
    pub fn is_generated(&self, file: &ChangedFile, text: &str, strict: bool) -> bool {
        files::is_generated(file.path(), text)
            && match file.old.as_deref() {
                Some(old) => self.old.text(old).is_some_and(|it| files::is_generated(old, &it)),
                None => !strict,
            }
    }
}

/// A tree held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryTree {
    paths: Vec<String>,
    files: BTreeMap<String, Vec<u8>>,
}

impl<P: Into<String>, B: Into<Vec<u8>>> FromIterator<(P, B)> for MemoryTree {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        let files: BTreeMap<String, Vec<u8>> =
            files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect();
        Self { paths: files.keys().cloned().collect(), files }
    }
}

impl Tree for MemoryTree {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self.files.get(path).cloned().ok_or_else(|| "no such file".to_owned())
    }
}
