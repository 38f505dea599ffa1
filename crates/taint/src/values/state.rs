//! What holds at one point of a function, and the record of one run through it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use syntax::file::{File, Place};
use syntax::ir::{Constant, FunctionId, Name, Span};

use super::{Safe, Taint, Value, Variable, Variables};
use crate::models::Kinds;

#[derive(Clone, Default)]
pub struct State<'p> {
    pub variables: Variables<'p>,
    /// What guards have shown to be safe.
    pub checked: Vec<Safe<'p>>,
    /// The kinds of sink that interpret nothing here.
    pub disarmed: Kinds,
    pub is_unreachable: bool,
    /// The variables that were joined or rewritten, and are not yet counted as steps.
    pub effort: usize,
}

impl<'p> State<'p> {
    pub fn unreachable() -> Self {
        Self { is_unreachable: true, ..Self::default() }
    }

    /// Leaves this point unreachable and returns what held there.
    pub fn leave(&mut self) -> Self {
        std::mem::replace(self, Self::unreachable())
    }

    /// Joins two paths. Returns whether anything that matters was added.
    pub fn join(&mut self, other: Self) -> bool {
        self.join_since(&self.variables.clone(), other)
    }

    /// As `join`, where this state already covers the values in `covered`.
    fn join_since(&mut self, covered: &Variables<'p>, other: Self) -> bool {
        if other.is_unreachable {
            return false;
        }
        if self.is_unreachable {
            *self = other;
            return true;
        }
        let unlike = other.variables.unlike(covered);
        self.effort += other.effort + unlike.len();
        let flags =
            unlike.iter().filter_map(|it| Some((&it.name, self.flag_when_joined(&other, it)?)));
        let flags: Vec<_> = flags.collect();
        let checks = self.checked.len();
        // Two paths mostly share the checks that were made before they parted.
        let shared = self.checked.iter().zip(&other.checked).take_while(|(a, b)| a == b).count();
        let later = self.checked.split_off(shared);
        let held = |name: &Name| [self.taints_of(name), other.taints_of(name)].concat();
        let common = Safe::in_either(&later, &other.checked[shared..], &held);
        self.checked.extend(common);
        self.disarmed &= other.disarmed;
        let mut changed = checks != self.checked.len();
        for Variable { name, value, aliases, .. } in unlike.iter().map(Rc::as_ref) {
            let joined = if let Some(mut known) = self.variables.get(name).cloned() {
                changed |= known.join(value);
                known
            } else {
                changed |= value.is_tainted();
                value.clone().without_constant()
            };
            let mut all = self.variables.aliases(name).to_vec();
            all.retain(|it| !aliases.contains(it));
            self.variables.bind(name, joined, [&all, &aliases[..]].concat());
        }
        for (name, if_true) in flags {
            if let Some(flag) = self.variables.get(name).cloned() {
                let proves = Value::proving(if_true, Vec::new()).proves;
                self.variables.insert(name, Value { proves, ..flag });
            }
        }
        changed
    }

    /// A flag that is set only after a check, as `found = true` is, stands for that check.
    fn flag_when_joined(&self, other: &Self, others: &Variable<'p>) -> Option<Vec<Safe<'p>>> {
        let (own, others) = (self.variables.get(&others.name)?, &others.value);
        let if_true = |state: &Self, flag: &Value<'p>| {
            let proved = flag.proves.iter().flat_map(|it| &it.if_true);
            let proved = proved.filter(|it| !state.checked.contains(it));
            (flag.truth() != Some(false))
                .then(|| Vec::from_iter(proved.chain(&state.checked).cloned()))
        };
        let if_both_true = || {
            let may_prove = |it: &Value<'p>| {
                matches!(it.constant(), Some(Constant::Bool(_))) || it.proves.is_some()
            };
            let is_same = own.referent == others.referent
                && own.proves.as_ref().map(Rc::as_ptr) == others.proves.as_ref().map(Rc::as_ptr);
            if is_same || !may_prove(own) || !may_prove(others) {
                return None;
            }
            match (if_true(self, own), if_true(other, others)) {
                (Some(own), Some(others)) => {
                    Some(own.into_iter().filter(|it| others.contains(it)).collect())
                }
                (own, others) => own.or(others),
            }
        };
        // So does a variable that stays null unless a check has passed.
        let if_set = || {
            let (unset, set, value) =
                match [own, others].map(|it| it.constant() == Some(&Constant::Null)) {
                    [true, false] => (self, other, others),
                    [false, true] => (other, self, own),
                    _ => return None,
                };
            Some(
                if_true(set, value)?.into_iter().filter(|it| !unset.checked.contains(it)).collect(),
            )
        };
        [if_set(), if_both_true()].into_iter().flatten().find(|safe: &Vec<_>| !safe.is_empty())
    }

    pub fn taints_of(&self, name: &Name) -> Vec<Taint<'p>> {
        self.variables.get(name).map(|it| it.taints.clone()).unwrap_or_default()
    }

    pub fn assume_safe(&mut self, checks: &[Safe<'p>]) {
        for check in checks {
            if let Safe::Path(path) = check
                && let Some(variable) = self.variables.get(path).filter(|it| it.is_tainted())
            {
                self.variables.insert(path, variable.cleaned());
            }
            if !self.checked.contains(check) {
                self.checked.push(check.clone());
            }
        }
        if checks.iter().any(|check| matches!(check, Safe::Input(_))) {
            let changed = self.variables.map(|it| it.taint, |value| value.after(checks));
            self.effort += (changed + self.checked.len() / 4) * checks.len();
        }
    }

    /// Drops what guards showed about `path` and its parts.
    pub fn forget(&mut self, path: &str) {
        let is_part = |rest: &str| rest.is_empty() || rest.starts_with('.');
        self.checked.retain(
            |known| !matches!(known, Safe::Path(it) if it.strip_prefix(path).is_some_and(is_part)),
        );
    }
}

/// How a function or a closure ends.
pub struct Outcome<'p> {
    pub state: State<'p>,
    pub values: Vec<Value<'p>>,
    /// What is safe whenever the result is true, and whenever it is false.
    pub checked_if: [Option<Vec<Safe<'p>>>; 2],
    /// The kind of sink that the result goes to.
    pub sink: Option<&'static str>,
    /// The result is a list of chunks, which count only if they look like that kind.
    pub takes_chunks: bool,
    /// The variables at the last exit, which `state` covers.
    covered: Variables<'p>,
}

impl<'p> Outcome<'p> {
    pub fn new(sink: Option<&'static str>) -> Self {
        Self {
            state: State::unreachable(),
            values: Vec::new(),
            checked_if: [None, None],
            takes_chunks: false,
            sink,
            covered: Variables::default(),
        }
    }

    /// Adds one of the ways out of the function.
    pub fn exit(&mut self, state: State<'p>) {
        if !state.is_unreachable {
            let covered = std::mem::replace(&mut self.covered, state.variables.clone());
            self.state.join_since(&covered, state);
        }
    }
}

/// Taint at a sink. In a summary it may still be a placeholder.
#[derive(Clone)]
pub struct Hit<'p> {
    pub kind: &'static str,
    pub taint: Taint<'p>,
    pub sink: Place<'p>,
    pub callee: Name,
    pub site: Place<'p>,
}

pub struct Frame<'p> {
    pub file: &'p File,
    /// The function, then the closures that are running inside it.
    pub running: Vec<FunctionId>,
    pub state: State<'p>,
    pub outcome: Outcome<'p>,
    pub breaks: State<'p>,
    pub continues: State<'p>,
    pub hits: Vec<Hit<'p>>,
    /// The variables whose objects were written to.
    pub mutated: BTreeSet<Name>,
    /// For each variable, those that have had it among their aliases.
    pub referrers: BTreeMap<Name, BTreeSet<Name>>,
    /// The closures that were defined and have not run.
    pub idle: Vec<FunctionId>,
    /// What each closure returned, by the fingerprints of the state and of its arguments, where
    /// that run moved no request data among the variables. To run it again would tell nothing new.
    pub closure_results: BTreeMap<(FunctionId, u64, u64), Value<'p>>,
}

impl<'p> Frame<'p> {
    pub fn new(file: &'p File, function: FunctionId, sink: Option<&'static str>) -> Self {
        Self {
            file,
            running: vec![function],
            state: State::default(),
            outcome: Outcome::new(sink),
            breaks: State::unreachable(),
            continues: State::unreachable(),
            hits: Vec::new(),
            mutated: BTreeSet::new(),
            referrers: BTreeMap::new(),
            idle: Vec::new(),
            closure_results: BTreeMap::new(),
        }
    }

    pub fn function(&self) -> FunctionId {
        self.running.last().copied().unwrap_or_default()
    }

    pub fn place(&self, span: Span) -> Place<'p> {
        Place { file: self.file, span }
    }
}
