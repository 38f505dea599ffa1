//! Walks two versions of a package by the paths that users import, and lists what breaks them.

use rustc_hash::FxHashSet;
use semantic::packages::PublicModule;
use syntax::declarations::{CONSTRUCTOR, Exposure, Kind};
use syntax::file::Declaration;
use syntax::ir::{DEFAULT_EXPORT, Name};

use super::api::{Api, Offer, Presence};
use super::packages::Versions;
use super::signatures::{self, Difference};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BreakKind {
    Removal,
    Signature,
    Requirement,
}

/// How users reach an item.
#[derive(Clone)]
pub struct AccessPath {
    pub module: String,
    pub names: Vec<Name>,
    /// How many of `names` lead to the last one that only documentation can show to be public.
    pub doubt: Option<usize>,
}

pub struct Break<'p> {
    pub kind: BreakKind,
    pub access: AccessPath,
    /// On the old side for a removal, and otherwise on the new.
    pub offer: Offer<'p>,
    pub definition: Declaration<'p>,
    pub difference: Difference,
    /// The name that a removed item now goes by, if that is evident.
    pub successor: Option<Offer<'p>>,
}

pub struct Comparison<'a, 'p> {
    pub old: &'a Api<'a, 'p>,
    pub new: &'a Api<'a, 'p>,
    /// The version that is being prepared, whose additions nobody uses yet.
    unreleased: Option<&'a str>,
    /// The top module, if it chooses the names that it offers. Others are then in doubt.
    facade: Option<Declaration<'p>>,
    seen: FxHashSet<(Declaration<'p>, Declaration<'p>, bool)>,
    breaks: Vec<Break<'p>>,
}

impl AccessPath {
    pub(super) fn to(&self, name: &str, is_doubtful: bool) -> Self {
        let names: Vec<_> = self.names.iter().cloned().chain([name.into()]).collect();
        Self {
            module: self.module.clone(),
            doubt: is_doubtful.then_some(names.len()).or(self.doubt),
            names,
        }
    }
}

pub fn between<'a, 'p>(
    old: &'a Api<'a, 'p>,
    new: &'a Api<'a, 'p>,
    versions: &'a Versions,
    is_changed: &dyn Fn(&str) -> bool,
) -> Vec<Break<'p>> {
    let mut modules: Vec<_> = versions.old.modules.iter().collect();
    modules.sort_by_key(|it| (it.name.len(), &it.name));
    let successors: rustc_hash::FxHashMap<_, _> =
        versions.new.modules.iter().map(|it| (it.key(), it.path.as_str())).collect();
    let successor = |module: &PublicModule| {
        let (name, is_types) = module.key();
        [is_types, true].iter().find_map(|it| successors.get(&(name, *it)).copied())
    };
    // Types that leave the repository may now be built from the code.
    modules.retain(|it| successor(it).is_some() || !successors.contains_key(&(&it.name, false)));
    modules.retain(|it| {
        let stands_alone = syntax::Language::of(&it.path)
            .and_then(|it| it.semantics())
            .is_some_and(|it| it.imports_classes);
        successor(it) != Some(it.path.as_str())
            || is_changed(&it.path)
            || !(versions.is_code_same || stands_alone)
    });
    old.roots(&modules.iter().map(|it| it.path.as_str()).collect::<Vec<_>>());
    let top = modules.first().and_then(|it| old.root(&it.path));
    let facade = top.filter(|it| {
        it.members().any(|it| it.exposure == Exposure::Declared && it.kind != Kind::Computed)
    });
    let unreleased = versions.old.version.as_deref().and_then(super::notice::prepared_version);
    let mut comparison =
        Comparison { old, new, unreleased, facade, seen: FxHashSet::default(), breaks: Vec::new() };
    for module in modules {
        comparison.module(module, successor(module));
    }
    comparison.breaks
}

impl<'p> Comparison<'_, 'p> {
    fn module(&mut self, module: &PublicModule, new_path: Option<&str>) {
        let before = self.old.module(&module.path);
        let after = new_path.map(|it| self.new.module(it)).unwrap_or_default();
        let Some(first) = before.first().filter(|_| !before.iter().any(|it| it.is_excused)) else {
            return;
        };
        let name = match module.name.rsplit_once('.') {
            Some((package, _)) if first.semantics().imports_classes => package,
            _ => &module.name,
        };
        let doubt = (module.exposure < Exposure::Conventional).then_some(0);
        if new_path.is_none() || !after.is_empty() {
            self.scope(
                &AccessPath { module: name.to_owned(), names: Vec::new(), doubt },
                &before,
                &after,
            );
        }
    }

    fn scope(
        &mut self,
        access: &AccessPath,
        before: &[Declaration<'p>],
        after: &[Declaration<'p>],
    ) {
        if let (Some(old), Some(new)) = (before.first(), after.first())
            && !self.seen.insert((*old, *new, access.doubt.is_some()))
        {
            return;
        }
        let mut names = self.old.names(before);
        let leading_on = self.if_untouched(before, after);
        leading_on.iter().for_each(|leads| names.retain(|name| leads.contains(name)));
        for name in names {
            let mut offers = self.old.find(before, name);
            // A property is deprecated as a whole, usually on its getter.
            let is_retired =
                |it: &Offer<'_>| it.declaration.kind == Kind::Field && it.entry.is_excused;
            // `exports.default = exports` only serves compilers.
            let is_shim = name == DEFAULT_EXPORT && access.names == [DEFAULT_EXPORT];
            if is_shim || offers.iter().any(is_retired) {
                continue;
            }
            offers.retain(|it| self.is_promised(it));
            let Some(exposure) = offers.iter().map(|it| it.exposure).max() else { continue };
            let is_in_submodule = self.facade.is_some_and(|it| before.first() != Some(&it));
            let is_doubtful = exposure == Exposure::Doubtful
                || (exposure == Exposure::Conventional && is_in_submodule);
            self.member(&access.to(name, is_doubtful), &offers, before, after);
        }
        let is_type =
            |it: &Declaration<'_>| matches!(it.kind, Kind::Class | Kind::Interface | Kind::Field);
        if leading_on.is_none() && before.iter().any(is_type) {
            self.first_constructor(access, before, after);
            self.requirements(access, before, after);
            self.lost_supertypes(access, before, after);
        }
    }

    /// If both sides have the very same members, the names that may still lead to changed code.
    fn if_untouched(
        &self,
        before: &[Declaration<'p>],
        after: &[Declaration<'p>],
    ) -> Option<FxHashSet<&'p str>> {
        let members = (before == after).then(|| self.old.members(before))?;
        let leads_on = |it: &Declaration<'_>| {
            matches!(it.kind, Kind::Alias | Kind::Class | Kind::Interface | Kind::Module)
                || it.members().next().is_some()
        };
        let is_same = members == self.new.members(after);
        is_same.then(|| members.into_iter().filter(leads_on).map(|it| &*it.item().name).collect())
    }

    fn is_promised(&self, offer: &Offer<'p>) -> bool {
        let is_excused = |it: &Declaration<'_>| {
            it.is_excused
                || it
                    .since
                    .as_deref()
                    .is_some_and(|it| Some(it.trim_end_matches(".0")) == self.unreleased)
        };
        offer.exposure >= Exposure::Doubtful
            && ![offer.entry, offer.declaration].iter().any(is_excused)
            && (offer.declaration.kind != Kind::Alias
                || !self.old.follow(offer.declaration).found.iter().any(is_excused))
    }

    fn member(
        &mut self,
        access: &AccessPath,
        offers: &[Offer<'p>],
        before: &[Declaration<'p>],
        after: &[Declaration<'p>],
    ) {
        let (Some(name), Some(&offer)) = (access.names.last(), offers.first()) else { return };
        let old = self.old.follow_all(offers.iter().map(|it| it.declaration));
        let definition = old.found.first().copied().unwrap_or(offer.declaration);
        let all = self.new.find(after, name);
        let mut visible: Vec<_> = all.iter().filter(|it| it.exposure > Exposure::Private).collect();
        // As on the old side, a mere import does not stand for a name that the module also defines.
        if visible.iter().any(|it| it.exposure >= Exposure::Doubtful) {
            visible.retain(|it| {
                it.exposure >= Exposure::Doubtful || it.declaration.kind != Kind::Alias
            });
        }
        let new = self.new.follow_all(visible.iter().map(|it| it.declaration));
        let is_gone = visible.is_empty() || (new.missing.is_some() && !old.found.is_empty());
        let presence = |gone| {
            let unknowns = |api: &Api<'_, 'p>, scope| api.unknowns(scope, Exposure::Incidental);
            Presence::of(gone, &unknowns(self.old, before), &unknowns(self.new, after))
        };
        if !is_gone {
            for (gone, now, mut difference) in
                signatures::differences(self.new, &old.found, &new.found)
            {
                // An overload may now be inherited.
                let presence = if gone.semantics().has_overloads && name != CONSTRUCTOR {
                    presence(gone)
                } else {
                    Presence::Absent
                };
                difference.is_certain &= presence == Presence::Absent;
                if presence != Presence::Likely {
                    self.add(BreakKind::Signature, access, now, difference);
                }
            }
            // An attribute that holds a class is no way to import it.
            let is_setting = offer.declaration.kind == Kind::Alias
                && offer.exposure == Exposure::Doubtful
                && offer.declaration.parent().is_some_and(|it| it.kind == Kind::Class);
            if !old.found.is_empty() && !new.found.is_empty() && !is_setting {
                stacker::maybe_grow(1 << 20, 16 << 20, || {
                    self.scope(access, &old.found, &new.found)
                });
            }
        } else if name == CONSTRUCTOR && !definition.semantics().has_overloads && all.is_empty() {
            if let Some(&class) = after.first().filter(|_| self.has_known_bases(self.new, after)) {
                let difference = signatures::against_none(Some(definition), None);
                difference
                    .into_iter()
                    .for_each(|it| self.add(BreakKind::Signature, access, class, it));
            }
        } else if after.first().and_then(|it| self.new.submodule(*it, name)).is_none() {
            let presence = presence(definition);
            let text = if visible.is_empty()
                && all.iter().any(|it| it.declaration.kind == offer.declaration.kind)
            {
                "is no longer public"
            } else {
                ""
            };
            let successor = all
                .is_empty()
                .then(|| super::renames::successor([self.old, self.new], definition, before, after))
                .flatten();
            if presence != Presence::Likely {
                let difference = Difference::new(text, presence == Presence::Absent);
                self.breaks.push(Break {
                    kind: BreakKind::Removal,
                    access: access.clone(),
                    offer,
                    definition,
                    difference,
                    successor,
                });
            }
        }
    }

    fn has_known_bases(&self, api: &Api<'_, 'p>, class: &[Declaration<'p>]) -> bool {
        api.unknowns(class, Exposure::Private).iter().all(|it| it.kind == Kind::Computed)
    }

    /// A class with no constructor could be made with no arguments.
    fn first_constructor(
        &mut self,
        access: &AccessPath,
        before: &[Declaration<'p>],
        after: &[Declaration<'p>],
    ) {
        let Some(new) = self.new.find(after, CONSTRUCTOR).first().map(|it| it.declaration) else {
            return;
        };
        let had_none = before.iter().all(|it| it.kind == Kind::Class)
            && self.old.find(before, CONSTRUCTOR).is_empty();
        if had_none && !new.semantics().has_overloads && self.has_known_bases(self.old, before) {
            let difference = signatures::against_none(None, Some(new));
            difference.into_iter().for_each(|it| {
                self.add(BreakKind::Signature, &access.to(CONSTRUCTOR, false), new, it)
            });
        }
    }

    pub(super) fn add(
        &mut self,
        kind: BreakKind,
        access: &AccessPath,
        at: Declaration<'p>,
        difference: Difference,
    ) {
        let offer = Offer { declaration: at, entry: at, exposure: at.exposure };
        self.breaks.push(Break {
            kind,
            access: access.clone(),
            offer,
            definition: at,
            difference,
            successor: None,
        });
    }
}
