//! How paths and programs are spelled.

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

pub const PATH_LIST_SEPARATOR: &str = ";";
/// `python3` opens the Microsoft Store on most machines.
pub const PYTHON: &str = "python";
pub const VIRTUAL_ENV_PROGRAMS: &str = "Scripts";

pub fn default_config_folder() -> Option<PathBuf> {
    std::env::var_os("APPDATA").map(PathBuf::from)
}

/// Git for Windows writes names in UTF-8.
pub fn os_string(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// Without the `\\?\` that git never prints and that many programs refuse as their folder.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let verbatim = path.canonicalize()?;
    let mut parts = verbatim.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return Ok(verbatim) };
    let start = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => PathBuf::from(format!("{}:", char::from(letter))),
        Prefix::VerbatimUNC(server, share) => {
            PathBuf::from(format!(r"\\{}\{}", server.display(), share.display()))
        }
        _ => return Ok(verbatim),
    };
    Ok(start.join(parts.as_path()))
}

/// A commit made elsewhere may hold names that here mean another folder, a stream or a device.
pub fn is_file_name(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = matches!(
        stem.as_bytes(),
        [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    let is_device = is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem);
    let is_short_for_git = part.eq_ignore_ascii_case("git~1");
    let is_misread =
        part.ends_with(['.', ' ']) || part.contains(|c| c < ' ' || r#"\:*?"<>|"#.contains(c));
    !(part.is_empty() || is_device || is_short_for_git || is_misread)
}

/// `file:///C:/a` is `C:/a`, and `file://server/a` is `//server/a`.
pub fn path_in_file_uri(uri: &str) -> &str {
    uri.strip_prefix("file:///").or(uri.strip_prefix("file:")).unwrap_or(uri)
}

/// A `.cmd` shim runs in `cmd.exe`, which would reread quotes, `%` and `&` in the arguments.
/// npm, pnpm and yarn put a shell script beside each, with the same name and no extension.
pub fn program_for_shell(program: &str) -> &str {
    let is_shim = |(_, extension): &(&str, &str)| extension.eq_ignore_ascii_case("cmd");
    let has_script = |_: &_| {
        let shim = crate::platform::find_program(program);
        shim.is_some_and(|shim| shim.with_extension("").is_file())
    };
    program.rsplit_once('.').filter(is_shim).filter(has_script).map_or(program, |(bare, _)| bare)
}
