//! Paths inside a repository, as strings.
//!
//! A file name may hold any bytes, and a rollback must find the file again. Each byte that is
//! not UTF-8 stands as one character at the end of the last private-use plane.

use std::path::{Component, Path, PathBuf};

use crate::platform;

const FIRST_STAND_IN: u32 = 0x10_FF00;

/// The byte that `character` stands for, if it is a stand-in.
pub fn raw_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(FIRST_STAND_IN)?).ok()
}

pub(crate) fn from_bytes(bytes: &[u8]) -> String {
    let stand_in = |byte: &u8| char::from_u32(FIRST_STAND_IN + u32::from(*byte));
    let mut path = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if raw_byte(character).is_some() {
                path.extend(character.to_string().as_bytes().iter().filter_map(stand_in));
            } else {
                path.push(character);
            }
        }
        path.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    path
}

pub fn to_bytes(path: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(path.len());
    for character in path.chars() {
        match raw_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

pub fn on_disk(root: &Path, path: &str) -> PathBuf {
    root.join(platform::os_string(to_bytes(path)))
}

/// The repository's name for an absolute path: empty for the root, `None` outside it.
pub fn inside(root: &Path, absolute: &Path) -> Option<String> {
    let mut plain = PathBuf::new();
    for part in absolute.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            // The last part may be a link that the repository holds; folders above it are resolved.
            _ => plain = platform::real_path(&plain).unwrap_or(plain).join(part),
        }
    }
    let parts = plain.strip_prefix(root).ok()?.iter();
    Some(parts.map(|part| from_bytes(part.as_encoded_bytes())).collect::<Vec<_>>().join("/"))
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The folders that hold `path`, innermost first, ending with the root (empty).
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
}

/// Whether no file of a working tree can have this name.
pub fn is_foreign(path: &str) -> bool {
    path.split('/').any(|part| !platform::is_file_name(part) || part.eq_ignore_ascii_case(".git"))
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path == folder || ancestors(path).any(|ancestor| ancestor == folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back_byte_for_byte() {
        for name in
            [&b"caf\xe9.py"[..], "заказ.py".as_bytes(), "\u{10ffe9}".as_bytes(), b"\xff\xfe"]
        {
            assert_eq!(to_bytes(&from_bytes(name)), name);
        }
    }

    #[test]
    fn a_shared_prefix_is_not_a_folder() {
        assert!(is_within("shop/a.py", "shop") && is_within("shop/a.py", ""));
        assert!(!is_within("shopping/a.py", "shop"));
    }
}
