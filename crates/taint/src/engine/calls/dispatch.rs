//! Calls that may go to one of several functions, each of which is a branch.

use syntax::ir::Call;

use crate::engine::Engine;
use crate::models::Operands;
use crate::values::{Callee, Frame, Given, Operand, Referent, State, Value};

impl<'p> Engine<'p> {
    /// Where request data is given to one of several functions, or to an object of several classes.
    pub(super) fn other_callees(
        &mut self,
        frame: &Frame<'p>,
        call: &'p Call,
        callee: &Value<'p>,
        given: &Given<'p>,
    ) -> Vec<(Referent<'p>, Given<'p>)> {
        let receiver = &given.receiver.value;
        let has_several = callee.alternatives.is_some() || receiver.alternatives.is_some();
        if !has_several || !given.select(Operands::All).iter().any(|it| it.value.is_tainted()) {
            return Vec::new();
        }
        let mut others =
            Vec::from_iter(callee.referents().skip(1).map(|it| (it.clone(), given.clone())));
        for (referent, (_, name)) in
            receiver.referents().skip(1).zip(call.method().into_iter().cycle())
        {
            let mut given = given.clone();
            given.receiver.value.referent = referent.clone();
            let method = self.member(&given.receiver.value, name, frame.place(call.callee.span));
            others.push((method.referent, given));
        }
        // A namesake in an unrelated class is ruled out by the declared type.
        let arity = |it: &Referent<'p>| match *it {
            Referent::Function(file, id) => Some(file.module.functions[id].params.len()),
            _ => None,
        };
        others.retain(|(other, _)| match arity(other) {
            None => matches!(other, Referent::Class(..)),
            own => !self.enforces_types() || own == arity(&callee.referent),
        });
        others
    }

    pub(super) fn as_branches<T>(
        &mut self,
        frame: &mut Frame<'p>,
        choices: impl IntoIterator<Item = T>,
        run: impl Fn(&mut Self, &mut Frame<'p>, T) -> Value<'p>,
    ) -> Value<'p> {
        let (before, mut after) = (frame.state.clone(), State::unreachable());
        let result = Value::any_of(choices.into_iter().map(|choice| {
            frame.state = before.clone();
            let result = run(self, frame, choice);
            after.join(frame.state.leave());
            result
        }));
        frame.state = if after.is_unreachable { before } else { after };
        result
    }

    /// Calls each implementation of an abstract method, as one branch each.
    pub(super) fn dispatch(
        &mut self,
        frame: &mut Frame<'p>,
        (file, id): Callee<'p>,
        given: &Given<'p>,
    ) -> Value<'p> {
        let declared = &file.module.functions[id];
        let matters = |it: &&Operand<'p>| {
            it.value.is_tainted()
                || it.value.library_path().is_some_and(|path| self.models.is_type(path))
        };
        let targets = match (&given.receiver.value.referent, declared.class) {
            _ if !given.select(Operands::All).iter().any(matters) => Default::default(),
            (&Referent::Instance(file, class), _) => {
                self.implementations((file, class), &declared.name)
            }
            (_, Some(class)) => self.implementations((file, class), &declared.name),
            (_, None) => Default::default(),
        };
        let result =
            self.as_branches(frame, targets.iter(), |engine, frame, &((of, class), method)| {
                let mut given = given.clone();
                given.receiver =
                    Value { referent: Referent::Instance(of, class), ..given.receiver.value }
                        .into();
                let method = engine.overload(frame, method, &given);
                if matches!(&method.0.module.functions[method.1].params[..], [only] if only.is_rest)
                {
                    let named = given.arguments.iter_mut().zip(&declared.params);
                    named.for_each(|(it, param)| it.keyword = Some(&param.name));
                }
                engine.invoke(frame, method, given).0
            });
        self.typed(result, file, declared.returns.as_ref())
    }
}
