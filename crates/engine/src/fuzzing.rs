//! The crate's readers, for the targets in `fuzz/`.

use crate::config::file::ConfigFile;
use crate::lexer::lex;
use crate::secrets::masked;
use crate::waivers::comments::Comments;

pub fn configuration(bytes: &[u8]) {
    _ = ConfigFile::parse(bytes, "review-cycle.toml");
}

pub fn source(path: &str, text: &str) {
    let breaks = |text: &str| text.match_indices('\n').map(|(at, _)| at).collect::<Vec<_>>();
    let lexed = lex(path, text);
    for view in [lexed.code, lexed.bare, lexed.comments] {
        assert_eq!((view.len(), breaks(&view)), (text.len(), breaks(text)));
    }
    let lines = text.lines().count();
    let waivers = Comments::of(path, text).waivers(lines / 2..lines + 1, "xss");
    assert!(waivers.iter().all(|waiver| waiver.line < lines));
    let widths = |text: &str| text.lines().map(|line| line.chars().count()).collect::<Vec<_>>();
    assert_eq!(widths(&masked(text)), widths(text));
}
