//! Turns the breaks that have no migration into findings.

use cycle::{Severity, Side, words};
use rustc_hash::FxHashMap;
use syntax::declarations::{CONSTRUCTOR, Kind};
use syntax::file::Declaration;
use syntax::ir::DEFAULT_EXPORT;

use super::aliases::Rename;
use super::api::Api;
use super::breaks::{self, Break, BreakKind};
use super::documentation::Documentation;
use super::notice::{self, Announced, Notices, Topic};
use super::packages;
use crate::change::scope::Scope;
use crate::faults::candidate::{Candidate, Identity};
use crate::fixes::Fix;
use crate::rules::{Faults, Rule};

const KEEP_THE_NAME: &str = "Keep the old name, and mark it as deprecated.";
const OTHERWISE: &str =
    "If the break is intended, tell of it in the changelog or bump the major version.";

pub fn check<'p>(scope: &Scope<'p>, rules: [(BreakKind, &'static Rule); 3]) -> Faults<'p> {
    let (old, new) = (Api::of(&scope.old), Api::of(&scope.new));
    let packages = packages::affected(scope, &old, &new);
    if packages.is_empty() {
        return Vec::new();
    }
    let (notices, documentation) =
        (Notices::of(scope.change), Documentation::new(scope.change.old));
    let mut found = FxHashMap::<BreakKind, Findings<'p>>::default();
    for versions in &packages {
        let version = versions.old.version.as_deref();
        if notice::is_major_step(version, versions.new.version.as_deref())
            || notices.ask_for_major(&versions.old.name, version)
        {
            continue;
        }
        for fault in breaks::between(&old, &new, versions, &|it| scope.old.is_changed(it)) {
            if !scope.is_product(&fault.definition.file.path) {
                continue;
            }
            let is_module_gone = fault.access.names.len() == 1
                && !fault.definition.semantics().imports_classes
                && !versions.new.modules.iter().any(|it| it.name == fault.access.module);
            let last = fault.access.module.rsplit(['.', '/']).next().unwrap_or_default();
            let whole = Topic { name: last, owner: "", parameter: None, is_addition: false };
            let announced = notices.announce(&topic(&fault, last));
            if announced == Announced::Yes
                || (is_module_gone && notices.announce(&whole) == Announced::Yes)
            {
                continue;
            }
            let is_certain = announced == Announced::No
                && fault.difference.is_certain
                && documentation.vouches_for(&fault.access);
            let mut candidate = describe(scope, &new, &fault, is_module_gone);
            candidate.severity = if is_certain { Severity::Critical } else { Severity::Warning };
            found.entry(fault.kind).or_default().add(&fault, candidate, is_module_gone);
        }
    }
    let of_rule = |(kind, rule): (_, &'static Rule)| {
        rule.claim(found.remove(&kind).unwrap_or_default().finish())
    };
    rules.into_iter().flat_map(of_rule).collect()
}

/// One definition may be offered by several modules, and one line may have offered many names.
#[derive(Default)]
struct Findings<'p> {
    candidates: Vec<Candidate<'p>>,
    by_cause: FxHashMap<(Declaration<'p>, String), usize>,
}

impl<'p> Findings<'p> {
    fn add(&mut self, fault: &Break<'p>, candidate: Candidate<'p>, is_module_gone: bool) {
        // Each file that offered a renamed item needs an alias of its own.
        let cause = match &candidate.fix {
            Some(fix) => (fault.definition, fix.path.clone()),
            None if is_module_gone => (
                Declaration::root(fault.offer.entry.file).unwrap_or(fault.definition),
                fault.access.module.clone(),
            ),
            None => (fault.definition, fault.difference.text.clone()),
        };
        let index = *self.by_cause.entry(cause).or_insert(self.candidates.len());
        let rank = |it: &Candidate<'p>| (it.severity, is_module_gone.then(|| it.place.key()));
        match self.candidates.get_mut(index) {
            Some(known) if rank(&candidate) < rank(known) => *known = candidate,
            Some(_) => {}
            None => self.candidates.push(candidate),
        }
    }

    fn finish(mut self) -> Vec<Candidate<'p>> {
        self.candidates.sort_by_key(|it| (it.place.key(), it.severity));
        let mut kept: Vec<(Candidate<'p>, usize)> = Vec::new();
        for candidate in self.candidates {
            match kept
                .last_mut()
                .filter(|(last, _)| last.place == candidate.place && candidate.fix.is_none())
            {
                Some((_, others)) => *others += 1,
                None => kept.push((candidate, 0)),
            }
        }
        let each = kept.into_iter().map(|(mut candidate, others)| {
            if others > 0 {
                candidate.message += &format!(", with {} here", words::count(others, "more break"));
            }
            candidate
        });
        each.collect()
    }
}

fn topic<'a>(fault: &'a Break<'_>, module: &'a str) -> Topic<'a> {
    let mut names =
        fault.access.names.iter().rev().filter(|it| *it != CONSTRUCTOR && *it != DEFAULT_EXPORT);
    let name =
        names.next().map_or(module, |it| it.trim_start_matches("impl ").trim_end_matches('!'));
    Topic {
        name,
        owner: names.next().map_or(module, |it| it),
        parameter: fault.difference.subject.as_deref(),
        is_addition: fault.kind == BreakKind::Requirement
            || fault.difference.text.contains("the new parameter"),
    }
}

fn describe<'p>(
    scope: &Scope<'p>,
    new: &Api<'_, 'p>,
    fault: &Break<'p>,
    is_module_gone: bool,
) -> Candidate<'p> {
    let (module, names) = (&fault.access.module, &fault.access.names);
    let separator = fault.definition.semantics().separator;
    let (name, path) = (names.last().map_or("", |it| it), names.join(separator));
    let owner = names[..names.len().saturating_sub(1)].join(separator);
    let title = match name {
        CONSTRUCTOR => format!("The constructor of `{owner}` in `{module}`"),
        DEFAULT_EXPORT if owner.is_empty() => format!("The default export of `{module}`"),
        _ => format!("`{path}` in `{module}`"),
    };
    let (mut message, remedy) = match fault.kind {
        BreakKind::Signature => (
            format!("{title} {}", fault.difference.text),
            "Keep old calls working: add what is new as optional, or under another name.",
        ),
        BreakKind::Requirement if fault.definition.kind == Kind::Field => (
            format!(
                "`{owner}` in `{module}` has gained `{name}`, so code that lists all its parts no longer compiles"
            ),
            "Add it in a new type, and mark types that may grow as `#[non_exhaustive]`.",
        ),
        BreakKind::Requirement
            if matches!(fault.definition.kind, Kind::Base | Kind::Conformance) =>
        {
            (
                format!(
                    "Whoever implements `{owner}` of `{module}` must now implement `{}` too",
                    name.trim_start_matches("impl ")
                ),
                "Ask for both in a new interface.",
            )
        }
        BreakKind::Requirement => (
            format!("Whoever implements `{owner}` of `{module}` must now supply `{name}`"),
            "Give it a default, make it optional, or put it in a new interface.",
        ),
        BreakKind::Removal => match name.strip_prefix("impl ") {
            _ if is_module_gone => (
                format!("`{module}` can no longer be imported, and it offered `{name}`"),
                KEEP_THE_NAME,
            ),
            Some(supertype) => (
                format!("`{owner}` in `{module}` no longer implements `{supertype}`"),
                "Keep it, as users' code may rely on it.",
            ),
            None if fault.difference.text.is_empty() => (format!("{title} is gone"), KEEP_THE_NAME),
            None => (format!("{title} {}", fault.difference.text), KEEP_THE_NAME),
        },
    };
    message.extend(fault.successor.map(|it| format!(": it is now `{}`", it.declaration.name)));
    let (side, place) = match fault.kind {
        BreakKind::Removal => (Side::Old, removed_part(scope, new, fault).place()),
        _ => (Side::New, fault.definition.place()),
    };
    Candidate {
        side,
        identity: Identity { code: format!("{module} {path}"), ..Identity::default() },
        fix: alias(new, fault),
        ..Candidate::new(place, message, format!("{remedy} {OTHERWISE}"))
    }
}

/// The definition if that went, and otherwise what brought it into the module.
fn removed_part<'p>(scope: &Scope<'p>, new: &Api<'_, 'p>, fault: &Break<'p>) -> Declaration<'p> {
    let is_gone = |old: &Declaration<'p>| {
        let (path, owner) =
            (&old.file.path, |it: Declaration<'p>| it.parent().map(|it| &it.item().name));
        let is_same = |it: Declaration<'p>| {
            it.name == old.name && it.exposure >= old.exposure && owner(it) == owner(*old)
        };
        let after = scope.old.counterpart(path).and_then(|it| new.root(it));
        old.parent().is_some()
            && scope.old.is_changed(path)
            && after.is_none_or(|it| !it.all().any(is_same))
    };
    let is_own = fault.successor.is_some_and(|it| it.declaration.kind == Kind::Alias);
    let parts = [fault.definition, fault.offer.declaration];
    parts.into_iter().skip(usize::from(is_own)).find(is_gone).unwrap_or(fault.offer.entry)
}

fn alias<'p>(new: &Api<'_, 'p>, fault: &Break<'p>) -> Option<Fix> {
    let offer = fault.successor?.declaration;
    let old_name = fault
        .access
        .names
        .last()
        .filter(|it| *it != DEFAULT_EXPORT && offer.name != DEFAULT_EXPORT)?;
    let rename = Rename { old_name, offer, definition: *new.follow(offer).found.first()? };
    Some(Fix::to(offer.file, super::aliases::alias(&rename)?))
}
