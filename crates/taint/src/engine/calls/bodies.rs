//! Running the body of a function or a closure.

use std::mem::replace;

use syntax::ir::{Definition, FunctionId};

use crate::engine::Engine;
use crate::models::{Kinds, Provenance};
use crate::values::fingerprint;
use crate::values::{Frame, Given, Operand, Outcome, Referent, Safe, Taint, Value};

impl<'p> Engine<'p> {
    /// Runs a closure among the variables of the function that defined it, as also a method of a
    /// local class. Gives its result, and its receiver as it leaves it.
    pub(crate) fn run_closure(
        &mut self,
        frame: &mut Frame<'p>,
        id: FunctionId,
        given: &Given<'p>,
    ) -> (Value<'p>, Value<'p>) {
        let mut receiver = given.receiver.value.clone();
        frame.idle.retain(|&idle| idle != id);
        if frame.running.contains(&id) || frame.state.is_unreachable {
            return (Value::default(), receiver);
        }
        let function = &frame.file.module.functions[id];
        let is_plain = |it: &Operand<'p>| {
            !it.value.is_tainted()
                && it.value.library_path().is_none_or(|path| !self.models.is_type(path))
        };
        let is_plain = given.arguments.iter().all(is_plain);
        let is_quiet = is_plain && !frame.state.variables.holds().taint;
        let in_reach = frame.state.fingerprint();
        let arguments = given.arguments.iter().filter(|_| !is_plain).map(|it| &it.value);
        let run = (id, in_reach, fingerprint(arguments));
        let is_repeatable = given.sink.is_none() && function.class.is_none();
        if let Some(known) = frame.closure_results.get(&run).filter(|_| is_repeatable) {
            return (known.clone(), receiver);
        }
        let before = frame.state.clone();
        // It may run at any later time.
        frame.state.effort += frame.state.variables.map(|it| it.constant, Value::without_constant);
        let outer = (
            replace(&mut frame.outcome, Outcome::new(given.sink)),
            frame.breaks.leave(),
            frame.continues.leave(),
        );
        frame.running.push(id);
        let own_receiver = function.class.and(function.receiver.as_ref());
        if own_receiver.is_some() {
            self.bind_receiver(frame, receiver.clone());
        }
        let arguments = given.match_with(&function.params);
        self.run_body(frame, arguments.iter().map(|it| it.value.clone()).collect());
        frame.running.pop();
        let Outcome { state: mut after, values, checked_if, .. } =
            replace(&mut frame.outcome, outer.0);
        (frame.breaks, frame.continues) = (outer.1, outer.2);

        if let Some(name) = own_receiver {
            receiver = after.variables.get(name).cloned().unwrap_or(receiver);
            after.variables.remove(name);
        }
        let (file, project) = (frame.file, self.project);
        let own =
            |name: &str| project.bindings(file, id).map_or(&[][..], |it| it.definitions(name));
        let is_own = |it: &Definition<'_>| !matches!(it, Definition::Assigned(_, assign) if !assign.is_block_scoped);
        for variable in after.variables.unlike(&before.variables) {
            let name = &variable.name;
            if !before.variables.contains(name) || own(name).iter().any(is_own) {
                after.variables.remove(name);
            }
        }
        after.checked.clone_from(&before.checked);
        frame.state = before;
        frame.state.join(after);
        let mut result = Value::any_of(values).without_constant();
        // What a predicate shows about its own variables ends with them, but not what they held.
        let is_part_of_first = |name: &str| match own(name) {
            [Definition::Assigned(_, assign)] => {
                function.params.first().is_some_and(|it| assign.value.as_name() == Some(&it.name))
            }
            _ => false,
        };
        let [if_true, if_false] = checked_if.map(|checks| {
            let outside = checks.into_iter().flatten().flat_map(|check| match &check {
                Safe::Path(path) => match function.params.iter().position(|it| it.name == *path) {
                    Some(index) => Safe::inputs(&arguments[index].value, Kinds::MAX),
                    None if own(path.split('.').next().unwrap_or(path)).is_empty() => {
                        vec![check]
                    }
                    // The check of one part of a parameter, such as an entry's key.
                    None if is_part_of_first(path) => Safe::inputs(&arguments[0].value, 0),
                    None => Vec::new(),
                },
                Safe::Input(_) => vec![check],
            });
            outside.collect()
        });
        result.proves =
            Value::proving(if_true, if_false).proves.filter(|it| !it.is_empty() && !is_quiet);
        if is_repeatable && frame.state.fingerprint() == in_reach {
            frame.closure_results.insert(run, result.clone());
        }
        (result, receiver)
    }

    pub(crate) fn bind_receiver(&mut self, frame: &mut Frame<'p>, mut receiver: Value<'p>) {
        let function = &frame.file.module.functions[frame.function()];
        let Some(name) = &function.receiver else { return };
        if let Some(class) = function.class {
            if receiver.fields.is_none() && receiver.taints.is_empty() && !function.is_constructor {
                receiver.join(&self.typical_instance(frame.file, class));
            }
            if receiver.referent == Referent::Unknown {
                let (file, class) = self.principal(frame.file, class);
                receiver.referent = Referent::Instance(file, class);
            }
        }
        frame.state.variables.bind(name, receiver, Vec::new());
    }

    /// Runs the frame's innermost function, and then those of its closures that nothing called.
    pub(crate) fn run_body(&mut self, frame: &mut Frame<'p>, arguments: Vec<Value<'p>>) {
        let (file, id) = (frame.file, frame.function());
        let function = &file.module.functions[id];
        let defaults = self.declared_params(frame, function);
        for ((param, mut value), declared) in function.params.iter().zip(arguments).zip(defaults) {
            let is_suspected = |it: &Taint<'p>| it.provenance == Provenance::Parameter;
            if value.referent == Referent::Unknown && value.taints.iter().all(is_suspected) {
                value.join(&declared);
            }
            if self.enforces_types() && !param.is_rest {
                value = self.typed(value, file, param.ty.as_ref());
            }
            frame.state.forget(&param.name);
            frame.state.variables.bind(&param.name, value, Vec::new());
        }
        for statement in &function.body {
            self.evaluate(frame, statement);
        }
        if !frame.state.is_unreachable && !frame.outcome.values.is_empty() {
            frame.outcome.values.push(Value::default());
        }
        frame.outcome.exit(frame.state.leave());
        let is_inside = |closure: &FunctionId| file.module.functions[*closure].parent == Some(id);
        while let Some(closure) = frame.idle.iter().copied().find(is_inside) {
            frame.state = frame.outcome.state.clone();
            frame.state.is_unreachable = false;
            let given = self.entry_operands(frame, (file, closure));
            self.run_closure(frame, closure, &given);
        }
    }
}
