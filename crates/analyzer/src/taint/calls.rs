//! Calls of the repository's own functions, closures and classes.

use std::mem::replace;

use super::Engine;
use super::members::{UNKNOWN_OBJECT, member_path};
use super::state::{Frame, Outcome};
use super::value::{ANY_ITEM, Value, What};
use crate::file::File;
use crate::ir::*;

pub type Callee<'p> = (&'p File, FunctionId);

/// A receiver or an argument.
#[derive(Clone, Default)]
pub struct Operand<'p> {
    pub value: Value<'p>,
    /// The code that gave it, unless a library did.
    pub node: Option<&'p Node>,
    pub keyword: Option<&'p Name>,
}

impl<'p> From<Value<'p>> for Operand<'p> {
    fn from(value: Value<'p>) -> Self {
        Self { value, ..Self::default() }
    }
}

/// What a call is given.
#[derive(Clone)]
pub struct Given<'p> {
    pub span: Span,
    pub receiver: Operand<'p>,
    pub arguments: Vec<Operand<'p>>,
    /// The kind of sink that the result goes to.
    pub sink: Option<&'static str>,
}

impl<'p> Given<'p> {
    pub fn method_of(receiver: Value<'p>, span: Span) -> Self {
        Self { span, receiver: receiver.into(), arguments: Vec::new(), sink: None }
    }

    pub fn positional(&self) -> impl Iterator<Item = &Operand<'p>> {
        self.arguments.iter().filter(|argument| argument.keyword.is_none())
    }

    /// The operand of each parameter.
    pub fn match_with(&self, params: &[Param]) -> Vec<Operand<'p>> {
        let is_spread =
            |it: &&Operand<'p>| it.node.is_some_and(|it| matches!(it.kind, NodeKind::Spread(_)));
        let mut unnamed = self.positional().take_while(|it| !is_spread(it));
        let spread = self.arguments.iter().find(is_spread);
        let is_extra = |it: &&Operand<'p>| {
            it.keyword.is_some_and(|name| params.iter().all(|it| it.name != *name))
        };
        let operand = |param: &Param| {
            if param.is_rest {
                let mut rest = spread.map(|it| it.value.clone()).unwrap_or_default();
                for extra in unnamed.by_ref().chain(self.arguments.iter().filter(is_extra)) {
                    rest.set_field(
                        extra.keyword.map_or(ANY_ITEM, Name::as_str),
                        extra.value.clone(),
                    );
                }
                return rest.into();
            }
            let named = self.arguments.iter().find(|it| it.keyword == Some(&param.name));
            named.or_else(|| unnamed.next()).cloned().unwrap_or_else(|| {
                let whole = spread.map(|it| &it.value);
                let part =
                    whole.and_then(|it| it.field(&param.name).or(it.field(ANY_ITEM))).cloned();
                part.unwrap_or_default().into()
            })
        };
        params.iter().map(operand).collect()
    }
}

impl<'p> Engine<'p> {
    pub(super) fn call(
        &mut self,
        frame: &mut Frame<'p>,
        node: &'p Node,
        call: &'p Call,
    ) -> Value<'p> {
        let (receiver, callee, path) = self.callee(frame, call);
        let arguments = call.arguments.iter().map(|argument| Operand {
            value: self.evaluate(frame, &argument.value),
            node: Some(&argument.value),
            keyword: argument.keyword.as_ref(),
        });
        let given = Given { span: node.span, receiver, arguments: arguments.collect(), sink: None };
        if frame.state.is_unreachable {
            return Value::default();
        }
        match callee.what {
            What::Function(file, id) => {
                let wrapped =
                    given.arguments.iter().find(|it| matches!(it.value.what, What::Function(..)));
                let wrapped =
                    wrapped.map(|it| it.value.clone()).filter(|_| given.arguments.len() == 1);
                let (result, _) = self.invoke(frame, (file, id), given);
                // A function that takes a function and gives one is taken to wrap it.
                wrapped.filter(|_| matches!(result.what, What::Function(..))).unwrap_or(result)
            }
            What::Class(file, id) => self.construct(frame, file, id, given),
            _ => self.call_library(frame, &path, &given),
        }
    }

    /// The receiver, what is called, and its library path in case it is not the repository's.
    fn callee(
        &mut self,
        frame: &mut Frame<'p>,
        call: &'p Call,
    ) -> (Operand<'p>, Value<'p>, String) {
        if let Some((receiver, method)) = self.inherited(frame, call) {
            return (receiver, method, UNKNOWN_OBJECT.to_owned());
        }
        let (mut receiver, mut path) = (Operand::default(), UNKNOWN_OBJECT.to_owned());
        let mut callee = match call.method() {
            Some((object, name)) => {
                receiver = Operand {
                    value: self.evaluate(frame, object),
                    node: Some(object),
                    keyword: None,
                };
                path = member_path(&receiver.value, name);
                self.member(&receiver.value, name, frame.place(call.callee.span))
            }
            None => self.evaluate(frame, &call.callee),
        };
        if let What::Module(file) = callee.what {
            let place = frame.place(call.callee.span);
            callee = self.exported(file, &DEFAULT_EXPORT.into(), place).unwrap_or_default();
        }
        let path = callee.library_path().map_or(path, Name::to_string);
        (receiver, callee, path)
    }

    /// For a call through `super`: the running method's receiver, and the base class's method.
    fn inherited(
        &mut self,
        frame: &mut Frame<'p>,
        call: &'p Call,
    ) -> Option<(Operand<'p>, Value<'p>)> {
        let (object, name) =
            call.method().map_or((&call.callee, None), |(it, name)| (it, Some(name)));
        object.as_call().map_or(object, |it| &it.callee).as_name().filter(|it| *it == "super")?;
        let function = &frame.file.module.functions[frame.function()];
        let &(file, base) = self.lineage(frame.file, function.class?).get(1)?;
        let method = match name {
            Some(name) => self.class_member(file, base, name)?,
            None if call.arguments.is_empty() => return None,
            None => {
                self.constructor(file, base).map(|(file, id)| What::Function(file, id).into())?
            }
        };
        Some((frame.state.variables.get(function.receiver.as_ref()?)?.clone().into(), method))
    }

    /// The result, and the receiver as the call leaves it.
    pub(super) fn invoke(
        &mut self,
        frame: &mut Frame<'p>,
        callee: Callee<'p>,
        mut given: Given<'p>,
    ) -> (Value<'p>, Value<'p>) {
        let (file, id) = callee;
        let function = &file.module.functions[id];
        let is_closure = file == frame.file
            && function.class.is_none()
            && function
                .parent
                .is_some_and(|parent| parent != TOP_LEVEL && frame.running.contains(&parent));
        if is_closure {
            return (self.run_closure(frame, id, &given), given.receiver.value);
        }
        // Code outside a class cannot change the receiver, and it is often a whole module.
        if function.class.is_none() && matches!(given.receiver.value.what, What::Module(_)) {
            given.receiver = Operand::default();
        }
        self.apply_summary(frame, callee, given)
    }

    pub(super) fn construct(
        &mut self,
        frame: &mut Frame<'p>,
        file: &'p File,
        id: ClassId,
        mut given: Given<'p>,
    ) -> Value<'p> {
        let mut instance = Value::from(What::Instance(file, id));
        if let Some(constructor) = self.constructor(file, id) {
            given.receiver = instance.into();
            return self.apply_summary(frame, constructor, given).1;
        }
        // A data class takes its declared fields in order, or by name.
        let mut fields =
            file.module.classes[id].fields.iter().filter(|it| it.ty.is_some()).map(|it| &it.name);
        for argument in given.arguments {
            if let Some(name) = argument.keyword.or_else(|| fields.next()) {
                instance.set_field(name, argument.value);
            }
        }
        instance
    }

    /// Runs a closure among the variables of the function that defined it.
    pub(super) fn run_closure(
        &mut self,
        frame: &mut Frame<'p>,
        id: FunctionId,
        given: &Given<'p>,
    ) -> Value<'p> {
        frame.idle.retain(|&idle| idle != id);
        if frame.running.contains(&id) || frame.state.is_unreachable {
            return Value::default();
        }
        let function = &frame.file.module.functions[id];
        let is_plain = |it: &Operand<'p>| {
            !it.value.is_tainted()
                && it.value.library_path().is_none_or(|path| !self.models.is_type(path))
        };
        let is_quiet = given.sink.is_none()
            && given.arguments.iter().all(is_plain)
            && !frame.state.variables.values().any(Value::is_tainted);
        if let Some(known) = frame.quiet_results.get(&id).filter(|_| is_quiet) {
            return known.clone();
        }
        self.steps += frame.state.variables.len() / 4;
        let before = frame.state.clone();
        // It may run at any later time.
        for value in frame.state.variables.values_mut() {
            *value = std::mem::take(value).without_constant();
        }
        let outer = (
            replace(&mut frame.outcome, Outcome::new(given.sink)),
            frame.breaks.leave(),
            frame.continues.leave(),
        );
        frame.running.push(id);
        let values = given.match_with(&function.params).into_iter().map(|it| it.value).collect();
        self.run_body(frame, values);
        frame.running.pop();
        let Outcome { state: mut after, values, .. } = replace(&mut frame.outcome, outer.0);
        (frame.breaks, frame.continues) = (outer.1, outer.2);

        let own = self.bindings_of(frame.file, id);
        let is_own = |it: &Definition<'_>| !matches!(it, Definition::Assigned(_, assign) if !assign.is_block_scoped);
        after.variables.retain(|name, _| {
            before.variables.contains_key(name) && !own.definitions(name).iter().any(is_own)
        });
        after.checked.clone_from(&before.checked);
        frame.state = before;
        frame.state.absorb(after);
        let result = Value::any_of(values).without_constant();
        if is_quiet {
            frame.quiet_results.insert(id, result.clone());
        }
        result
    }

    /// Runs the frame's innermost function, and then those of its closures that nothing called.
    pub(super) fn run_body(&mut self, frame: &mut Frame<'p>, arguments: Vec<Value<'p>>) {
        let (file, id) = (frame.file, frame.function());
        let function = &file.module.functions[id];
        let defaults = self.declared_params(frame, function);
        for ((param, mut value), declared) in function.params.iter().zip(arguments).zip(defaults) {
            if value.what == What::Unknown && value.taints.is_empty() {
                value.absorb(&declared);
            }
            frame.state.forget(&param.name);
            frame.state.variables.insert(param.name.clone(), value);
        }
        for statement in &function.body {
            self.evaluate(frame, statement);
        }
        if !frame.state.is_unreachable && !frame.outcome.values.is_empty() {
            frame.outcome.values.push(Value::default());
        }
        frame.outcome.state.absorb(frame.state.leave());
        let is_inside = |closure: &FunctionId| file.module.functions[*closure].parent == Some(id);
        while let Some(closure) = frame.idle.iter().copied().find(is_inside) {
            frame.state = frame.outcome.state.clone();
            frame.state.is_unreachable = false;
            let given = self.entry_operands(frame, (file, closure));
            self.run_closure(frame, closure, &given);
        }
    }
}
