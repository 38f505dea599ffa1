//! The ids that git gives to contents.

use std::io::{self, Read, Write};

use sha1::Digest;

/// A repository's object format.
#[derive(Clone, Copy)]
pub(crate) enum Ids {
    Sha1,
    Sha256,
}

impl Ids {
    pub fn of_blob(self, size: u64, bytes: impl Read) -> io::Result<String> {
        fn hash<H: Digest + Write>(size: u64, bytes: impl Read) -> io::Result<H> {
            let mut hasher = H::new_with_prefix(format!("blob {size}\0"));
            io::copy(&mut bytes.take(size), &mut hasher)?;
            Ok(hasher)
        }
        Ok(match self {
            Self::Sha1 => format!("{:x}", hash::<sha1::Sha1>(size, bytes)?.finalize()),
            Self::Sha256 => format!("{:x}", hash::<sha2::Sha256>(size, bytes)?.finalize()),
        })
    }

    /// Git knows this tree without storing it.
    pub fn of_empty_tree(self) -> &'static str {
        match self {
            Self::Sha1 => "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
            Self::Sha256 => "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
        }
    }
}
