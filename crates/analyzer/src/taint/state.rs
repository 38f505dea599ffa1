//! What holds at one point of a function, and the record of one run through it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Hit;
use super::safety::Safe;
use super::value::Value;
use crate::file::{File, Place};
use crate::ir::{Constant, FunctionId, Name, Node, NodeKind, Span};
use crate::models::Kinds;

#[derive(Clone, Default)]
pub struct State<'p> {
    pub variables: BTreeMap<Name, Value<'p>>,
    /// What guards have shown to be safe.
    pub checked: Vec<Safe<'p>>,
    /// The kinds of sink that interpret nothing here.
    pub disarmed: Kinds,
    pub is_unreachable: bool,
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
    pub fn absorb(&mut self, other: Self) -> bool {
        if other.is_unreachable {
            return false;
        }
        if self.is_unreachable {
            *self = other;
            return true;
        }
        let flags = self.flags_when_joined(&other);
        let checks = self.checked.len();
        // Two paths mostly share the checks that were made before they parted.
        let shared = self.checked.iter().zip(&other.checked).take_while(|(a, b)| a == b).count();
        let later = self.checked.split_off(shared);
        self.checked.extend(later.into_iter().filter(|it| other.checked[shared..].contains(it)));
        self.disarmed &= other.disarmed;
        let mut changed = checks != self.checked.len();
        for (name, value) in other.variables {
            if let Some(known) = self.variables.get_mut(&name) {
                changed |= known.absorb(&value);
            } else {
                changed |= value.is_tainted();
                self.variables.insert(name, value.without_constant());
            }
        }
        for (name, if_true) in flags {
            if let Some(flag) = self.variables.get_mut(&name) {
                flag.proves = Value::proving(if_true, Vec::new()).proves;
            }
        }
        changed
    }

    /// A flag that is set only after a check, as `found = true` is, stands for that check.
    fn flags_when_joined(&self, other: &Self) -> Vec<(Name, Vec<Safe<'p>>)> {
        let is_flag = |it: &Value<'p>| matches!(it.constant(), Some(Constant::Bool(_)));
        let if_true = |state: &Self, flag: &Value<'p>| {
            let proved = flag.proves.iter().flat_map(|it| &it.if_true);
            let proved = proved.filter(|it| !state.checked.contains(it));
            (flag.truth() != Some(false))
                .then(|| Vec::from_iter(proved.chain(&state.checked).cloned()))
        };
        let is_unset = |it: &Value<'p>| it.constant() == Some(&Constant::Null);
        let joined = |(name, own): (&Name, &Value<'p>)| {
            let may_prove = |it: &&Value<'p>| is_flag(it) || it.proves.is_some();
            let others = may_prove(&own).then(|| other.variables.get(name))?.filter(may_prove)?;
            let is_same =
                own.proves.as_ref().map(Rc::as_ptr) == others.proves.as_ref().map(Rc::as_ptr);
            if is_same && own.what == others.what {
                return None;
            }
            let safe: Vec<_> = match (if_true(self, own), if_true(other, others)) {
                (Some(own), Some(others)) => {
                    own.into_iter().filter(|it| others.contains(it)).collect()
                }
                (own, others) => own.or(others)?,
            };
            (!safe.is_empty()).then(|| (name.clone(), safe))
        };
        let mut flags: Vec<_> = self.variables.iter().filter_map(joined).collect();
        // So does a variable that stays null unless a check has passed.
        for (unset, set) in [(self, other), (other, self)] {
            let is_given = |name: &Name| set.variables.get(name).is_some_and(|it| !is_unset(it));
            let names = unset.variables.iter().filter(|(name, it)| is_unset(it) && is_given(name));
            for (name, _) in names {
                let mut safe = if_true(set, &set.variables[name]).unwrap_or_default();
                safe.retain(|it| !unset.checked.contains(it));
                flags.extend((!safe.is_empty()).then(|| (name.clone(), safe)));
            }
        }
        flags
    }

    pub fn assume_safe(&mut self, checks: &[Safe<'p>]) {
        for check in checks {
            if let Safe::Path(path) = check
                && let Some(variable) = self.variables.get_mut(path)
            {
                *variable = variable.cleaned();
            }
            if !self.checked.contains(check) {
                self.checked.push(check.clone());
            }
        }
        if checks.iter().any(|check| matches!(check, Safe::Input(_))) {
            self.variables
                .values_mut()
                .for_each(|value| *value = std::mem::take(value).after(checks));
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
}

impl Outcome<'_> {
    pub fn new(sink: Option<&'static str>) -> Self {
        Self {
            state: State::unreachable(),
            values: Vec::new(),
            checked_if: [None, None],
            takes_chunks: false,
            sink,
        }
    }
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
    pub mutated: Vec<Name>,
    /// The closures that were defined and have not run.
    pub idle: Vec<FunctionId>,
    /// What each closure returned when it ran with no request data in reach.
    pub quiet_results: BTreeMap<FunctionId, Value<'p>>,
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
            mutated: Vec::new(),
            idle: Vec::new(),
            quiet_results: BTreeMap::new(),
        }
    }

    pub fn function(&self) -> FunctionId {
        self.running.last().copied().unwrap_or_default()
    }

    pub fn place(&self, span: Span) -> Place<'p> {
        Place { file: self.file, span }
    }
}

/// `a.b.c` for `a.b["c"]` and `a.b.get("c")`: code that gives the same value each time.
pub fn access_path(node: &Node) -> Option<Name> {
    let (object, key) = match &node.kind {
        NodeKind::Name(name) => return Some(name.clone()),
        NodeKind::Assign(assign) => return access_path(&assign.target),
        NodeKind::Field(object, name) => (&**object, name),
        NodeKind::Index(object, key) => (&**object, key.as_text().or(key.as_name())?),
        NodeKind::Call(call) => match (call.method(), &call.arguments[..]) {
            // As the method below, but a package's function.
            (Some((_, name)), [only]) if keeps_text(name) && only.value.as_text().is_none() => {
                return access_path(&only.value);
            }
            (Some((object, _)), [key, ..]) => (object, key.value.as_text()?),
            // A change of case or a trim leaves a string as safe as it was.
            (Some((object, name)), []) if keeps_text(name) => return access_path(object),
            (Some((object, name)), []) => {
                return Some(format!("{}.{name}()", access_path(object)?).into());
            }
            _ => return access_path(as_text_of(node)?),
        },
        _ => return None,
    };
    Some(format!("{}.{key}", access_path(object)?).into())
}

/// `x` for `str(x)`.
pub fn as_text_of(node: &Node) -> Option<&Node> {
    let call = node.as_call().filter(|call| call.arguments.len() == 1)?;
    matches!(call.callee.as_name()?.as_str(), "str" | "String" | "Number")
        .then(|| &call.arguments[0].value)
}

fn keeps_text(method: &str) -> bool {
    let method = method.to_lowercase().replace('_', "");
    ["trim", "strip", "lower", "upper", "casefold"].iter().any(|word| method.contains(word))
        || ["tostring", "string", "asstr", "asref", "clone", "toowned", "asderef", "aspath"]
            .contains(&method.as_str())
}
