//! Secrets that a change adds to any text file.

mod formats;
mod knowledge;
mod known;
mod mask;
mod role;
mod secret;
mod settings;
mod values;
mod variables;

use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex, PoisonError};

use cycle::change::{ChangedFile, is_binary, plain_text};
use cycle::{Kind, Severity, files};
use foldhash::quality::RandomState;
use knowledge::KNOWLEDGE;
pub use known::Known;
pub use mask::mask;
use role::{Roles, is_in_comment};
use rustc_hash::FxHashSet;
use secret::{Confidence, Secret};
use semantic::workers::read_each;
use settings::Syntax;
use syntax::file::Place;
use syntax::ir::Span;
pub use variables::is_env_file;

use super::{Check, Rule};
use crate::change::scope::Scope;
use crate::faults::candidate::{Candidate, Identity};

pub static RULE: Rule = Rule {
    name: "committed-secret",
    kind: Kind::Security,
    severity: Severity::Critical,
    cwe: Some(798),
    summary: "A password, a token or a private key is written into the repository",
    fixable: false,
    explanation: include_str!("explanation.md"),
    check: Check::Change(check),
};

const HELP: &str = "Read it from the environment or a secret store, with no fallback, and keep that file \
                    out of git. If it was ever pushed, revoke it: the history still holds it.";
/// A value of this length does not occur by chance, and cannot be guessed from a digest.
const DISTINCTIVE_LENGTH: usize = 20;

struct Found<'p> {
    path: &'p str,
    secret: Secret,
    severity: Severity,
    is_commented_out: bool,
}

fn check<'p>(scope: &Scope<'p>) -> Vec<Candidate<'p>> {
    let change = scope.change;
    let paths = |side: fn(&ChangedFile) -> &Option<String>| -> Vec<&'p str> {
        let all = change.files.iter().filter_map(|file| side(file).as_deref());
        all.filter(|path| is_searched(path) && !scope.settings.exclude.is_match(path)).collect()
    };
    let mut added = find(change.new, &paths(|file| &file.new));
    if added.is_empty() {
        return Vec::new();
    }
    let old = find(change.old, &paths(|file| &file.old));
    let known: FxHashSet<_> = old.iter().map(|it| (&it.secret.value, it.severity)).collect();
    // A secret that moves is not new, unless it moves from a comment or an example into use.
    added.retain(|it| {
        ![it.severity, Severity::Critical]
            .iter()
            .any(|&as_bad| known.contains(&(&it.secret.value, as_bad)))
    });
    let by_file = added.chunk_by(|a, b| a.path == b.path);
    let fresh = by_file.flat_map(|found| {
        let old_path = scope.new.counterpart(found[0].path);
        let old_text = old_path.and_then(|path| change.old.text(path)).unwrap_or_default();
        found.iter().filter(move |it| !was_written_in(&old_text, it))
    });
    fresh.filter_map(|found| describe(scope, found)).collect()
}

fn is_searched(path: &str) -> bool {
    !KNOWLEDGE.paths.unread.is_match(path) && !files::is_vendored(path)
}

fn find<'p>(tree: &dyn cycle::change::Tree, paths: &[&'p str]) -> Vec<Found<'p>> {
    let found = read_each(tree, paths, |at, bytes| find_in(paths[at], &bytes.unwrap_or_default()));
    found.into_iter().flatten().collect()
}

fn find_in<'p>(path: &'p str, bytes: &[u8]) -> Vec<Found<'p>> {
    // Each file is searched for what to mask, and again for the review. Nearly all are clean.
    static CLEAN: LazyLock<(RandomState, Mutex<FxHashSet<u64>>)> = LazyLock::new(Default::default);
    let clean = || CLEAN.1.lock().unwrap_or_else(PoisonError::into_inner);
    if is_binary(bytes) {
        return Vec::new();
    }
    let key = CLEAN.0.hash_one((path, bytes));
    if clean().contains(&key) {
        return Vec::new();
    }
    let text = plain_text(bytes);
    let (secrets, roles) = (scan(&text, Syntax::of(path)), Roles::of(path, &text));
    clean().extend(secrets.is_empty().then_some(key));
    let weigh = |secret: Secret| {
        let severity = roles.at(secret.range.start).severity(secret.confidence)?;
        let is_commented_out = is_in_comment(&text, secret.range.start);
        Some(Found { path, secret, severity, is_commented_out })
    };
    secrets.into_iter().filter_map(weigh).collect()
}

/// The secrets in `text`, in order. Those that overlap count as one.
fn scan(text: &str, syntax: Syntax) -> Vec<Secret> {
    let mut secrets: Vec<_> = (formats::tokens(text))
        .chain(formats::private_keys(text))
        .chain(formats::url_passwords(text))
        .chain(settings::named(text, syntax))
        .chain(settings::arguments(text))
        .chain(if syntax == Syntax::Variables { variables::secrets(text) } else { Vec::new() })
        .collect();
    secrets.sort_by_key(|secret| (secret.range.start, secret.confidence));
    secrets.dedup_by(|later, kept| {
        let overlaps = later.range.start < kept.range.end;
        // A vendor's format tells more than the name that the value has.
        if overlaps && later.range.start > kept.range.start && later.range.end == kept.range.end {
            std::mem::swap(later, kept);
        } else if overlaps {
            kept.range.end = kept.range.end.max(later.range.end);
        }
        overlaps
    });
    secrets
}

/// Whether the file already held the value, perhaps under a name that did not give it away.
fn was_written_in(old_text: &str, found: &Found<'_>) -> bool {
    let value = &found.secret.value;
    value.len() >= DISTINCTIVE_LENGTH
        && old_text
            .match_indices(value)
            .any(|(at, _)| found.is_commented_out || !is_in_comment(old_text, at))
}

fn describe<'p>(scope: &Scope<'p>, found: &Found<'p>) -> Option<Candidate<'p>> {
    let Secret { range, value, subject, confidence } = &found.secret;
    let file = scope.new.project.plain(found.path)?;
    let place = Place { file, span: Span::new(range.start as u32, range.end as u32) };
    let verb = if *confidence <= Confidence::Chosen { "is" } else { "seems to be" };
    let message = format!("{subject} {verb} written into this file");
    // With the value in the id, a waiver does not cover the next one. A short value would leak.
    let is_unguessable = value.len() >= DISTINCTIVE_LENGTH && values::is_random(value);
    let code = format!("{subject} {}", if is_unguessable { value } else { "" });
    Some(Candidate {
        severity: found.severity,
        fix: crate::fixes::proposals::secrets::to_environment(scope.new.project, place),
        identity: Identity { code, ..Identity::default() },
        ..Candidate::new(place, message, HELP.to_owned())
    })
}
