//! Calls of the repository's own functions, closures and classes.

mod bodies;
mod detail;
mod dispatch;
mod entries;
mod parameters;
mod reuse;
mod summary;

pub use entries::Entries;
pub use reuse::Summaries;
use syntax::file::File;
use syntax::ir::*;

use crate::engine::Engine;
use crate::values::{Callee, Frame, Given, Operand, Referent, UNKNOWN_OBJECT, Value, member_path};

impl<'p> Engine<'p> {
    pub(crate) fn call(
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
        let given = Given {
            span: node.span,
            receiver,
            arguments: arguments.collect(),
            sink: None,
            is_one_of_several: false,
        };
        if frame.state.is_unreachable {
            return Value::default();
        }
        self.note_safe_call(frame, &path, &given);
        let others = self.other_callees(frame, call, &callee, &given);
        let run = |engine: &mut Self, frame: &mut Frame<'p>, (callee, given)| match callee {
            Referent::Function(file, id) => engine.call_function(frame, (file, id), &given),
            Referent::Class(file, id) => engine.construct(frame, file, id, given),
            _ => engine.call_library(frame, &path, &given),
        };
        match others.is_empty() {
            true => run(self, frame, (callee.referent, given)),
            false => {
                let all = [(callee.referent, given)].into_iter().chain(others);
                self.as_branches(
                    frame,
                    all.map(|(it, given)| (it, Given { is_one_of_several: true, ..given })),
                    run,
                )
            }
        }
    }

    fn call_function(
        &mut self,
        frame: &mut Frame<'p>,
        callee: Callee<'p>,
        given: &Given<'p>,
    ) -> Value<'p> {
        let (file, id) = self.overload(frame, callee, given);
        let function = &file.module.functions[id];
        if let Some(models) = self.own_models {
            let module = file.path.rsplit_once('.').map_or(&*file.path, |(stem, _)| stem);
            let path = format!("{}.{}", module.replace('/', "."), file.module.qualified_name(id));
            if models.describes(&path) {
                return self.call_library(frame, &path, given);
            }
        }
        // A library's type may implement the interface too, without the repository ever saying so.
        if function.is_abstract
            && function
                .class
                .is_some_and(|it| file.module.classes[it].role == ClassRole::StructuralInterface)
        {
            self.reach_sinks(frame, &member_path(&Value::default(), &function.name), given);
        }
        let result = match function.is_abstract {
            true => self.dispatch(frame, (file, id), given),
            false => self.invoke_and_keep_receiver(frame, (file, id), given),
        };
        // A function that takes a function and gives one is taken to wrap it.
        match (&given.arguments[..], &result.referent) {
            ([only], Referent::Function(..))
                if matches!(only.value.referent, Referent::Function(..)) =>
            {
                only.value.clone()
            }
            _ => self.credit_by_body(frame, (file, id), given, result),
        }
    }

    /// A call with no receiver before it may still write to the running method's object.
    fn invoke_and_keep_receiver(
        &mut self,
        frame: &mut Frame<'p>,
        callee: Callee<'p>,
        given: &Given<'p>,
    ) -> Value<'p> {
        let (result, receiver) = self.invoke(frame, callee, given.clone());
        if let Some(name) = &frame.file.module.functions[frame.running[0]].receiver
            && given.receiver.node.is_none()
            && receiver.is_tainted()
            && frame.state.variables.get(name).is_some_and(|it| it.referent == receiver.referent)
        {
            frame.state.variables.insert(name, receiver);
            frame.mutated.insert(name.clone());
        }
        result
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
        let receiver: Operand<'p>;
        let mut path = UNKNOWN_OBJECT.to_owned();
        let mut callee = match call.method() {
            Some((object, name)) => {
                receiver = Operand {
                    value: self.evaluate(frame, object),
                    node: Some(object),
                    keyword: None,
                };
                path = member_path(&receiver.value, name);
                match receiver.value.referent {
                    // Where a function is an object with one method, any method calls it.
                    Referent::Function(..) if frame.file.language.has_implicit_receiver() => {
                        receiver.value.clone()
                    }
                    _ => self.member(&receiver.value, name, frame.place(call.callee.span)),
                }
            }
            None => {
                let name =
                    call.callee.as_name().filter(|name| !frame.state.variables.contains(name));
                receiver = name
                    .and_then(|name| self.implicit_receiver(frame, name))
                    .unwrap_or_default()
                    .into();
                self.evaluate(frame, &call.callee)
            }
        };
        if let Referent::Module(file) = callee.referent {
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
            None => self
                .constructor(file, base)
                .map(|(file, id)| Referent::Function(file, id).into())?,
        };
        Some((frame.state.variables.get(function.receiver.as_ref()?)?.clone().into(), method))
    }

    /// The result, and the receiver as the call leaves it.
    pub(crate) fn invoke(
        &mut self,
        frame: &mut Frame<'p>,
        callee: Callee<'p>,
        mut given: Given<'p>,
    ) -> (Value<'p>, Value<'p>) {
        let (file, id) = callee;
        let function = &file.module.functions[id];
        let is_closure = file == frame.file
            && function
                .parent
                .is_some_and(|parent| parent != TOP_LEVEL && frame.running.contains(&parent));
        if is_closure {
            let (result, receiver) = self.run_closure(frame, id, &given);
            if let Some(node) = given.receiver.node.filter(|_| function.class.is_some()) {
                self.update(frame, node, &mut |object| object.clone_from(&receiver));
            }
            return (result, receiver);
        }
        // Code outside a class cannot change the receiver, and it is often a whole module.
        if function.class.is_none() && matches!(given.receiver.value.referent, Referent::Module(_))
        {
            given.receiver = Operand::default();
        }
        self.apply_summary(frame, callee, given)
    }

    pub(crate) fn construct(
        &mut self,
        frame: &mut Frame<'p>,
        file: &'p File,
        id: ClassId,
        mut given: Given<'p>,
    ) -> Value<'p> {
        let mut instance = Value::from(Referent::Instance(file, id));
        if let Some(constructor) = self.constructor(file, id) {
            given.receiver = instance.into();
            let constructor = self.overload(frame, constructor, &given);
            return self.invoke(frame, constructor, given).1;
        }
        // A library's base class may take any field by name, as a model of a table does.
        if given.arguments.iter().any(|it| it.value.is_tainted()) {
            for &(file, id) in self.lineage(file, id).iter() {
                for base in file.module.classes[id].bases.iter().filter_map(Node::last_name) {
                    self.reach_sinks(
                        frame,
                        &format!("#class.{}", file.module.original(base)),
                        &given,
                    );
                }
            }
        }
        // A data class takes its declared fields in order, or by name.
        let mut fields =
            file.module.classes[id].fields.iter().filter(|it| it.ty.is_some()).map(|it| &it.name);
        // What is spread after named fields supplies the others.
        let has_names = given.arguments.iter().any(|it| it.keyword.is_some());
        let is_base =
            |it: &mut Operand<'p>| it.node.is_some_and(|it| matches!(it.kind, NodeKind::Spread(_)));
        if let Some(base) = given.arguments.pop_if(|last| has_names && is_base(last)) {
            instance = Value { referent: instance.referent, ..base.value };
        }
        for argument in given.arguments {
            if let Some(name) = argument.keyword.or_else(|| fields.next()) {
                // The fields of an embedded struct are the outer one's too.
                if file.module.classes[id].bases.iter().any(|it| it.last_name() == Some(name)) {
                    argument
                        .value
                        .parts()
                        .for_each(|(name, it)| instance.set_field(name, it.clone()));
                }
                instance.set_field(name, argument.value);
            }
        }
        instance
    }
}
