//! Entry points, and what their parameters hold when a framework calls them.

use std::collections::BTreeSet;

use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::*;

use super::reuse::Summaries;
use crate::engine::{Engine, MAX_STEPS};
use crate::models::Handler;
use crate::values::{Callee, Frame, Given, Operand, Origin, Referent, Taint, Value, member_path};

/// What an input may be besides, in a language whose declared types check nothing.
const UNCHECKED: &str = "#unchecked-input";

/// Some of a file's entry points.
pub struct Entries<'p> {
    pub file: &'p File,
    pub functions: BTreeSet<FunctionId>,
}

impl<'p> Entries<'p> {
    pub fn all(file: &'p File) -> Self {
        Self { file, functions: file.module.entries().map(|(id, _)| id).collect() }
    }
}

impl<'p> Engine<'p> {
    /// Returns whether every function was analysed in full.
    pub(crate) fn run_entries(&mut self, entries: &Entries<'p>) -> bool {
        let (file, mut is_complete) = (entries.file, true);
        self.entry_file = file;
        if entries.functions.contains(&TOP_LEVEL) {
            self.check_prototypes(file);
        }
        for &id in &entries.functions {
            // What was too much for one entry point would be so for each that reaches it.
            self.steps = if is_complete { 0 } else { MAX_STEPS - MAX_STEPS / 4000 };
            let given = self.entry_operands(&mut Frame::new(file, TOP_LEVEL, None), (file, id));
            let is_handler = !given.arguments.is_empty();
            self.run_entry((file, id), given);
            if !is_handler {
                self.run_with_open_parameters(file, id);
            }
            if self.steps > MAX_STEPS {
                is_complete = false;
                self.summaries = Summaries::default();
                self.implementations.clear();
                self.statics.clear();
                self.instances.clear();
            }
        }
        let classes = file.module.classes.iter().filter(|_| entries.functions.contains(&TOP_LEVEL));
        for value in classes.flat_map(|class| &class.fields).filter_map(|it| it.value.as_ref()) {
            self.steps = 0;
            self.evaluate(&mut Frame::new(file, TOP_LEVEL, None), value);
        }
        is_complete
    }

    /// What a function is called with, as far as its decorators tell.
    pub(crate) fn entry_operands(
        &mut self,
        frame: &mut Frame<'p>,
        callee: Callee<'p>,
    ) -> Given<'p> {
        let function = &callee.0.module.functions[callee.1];
        // No framework can call a private method. Such annotations are for a generator of docs.
        let is_hidden = function.is_private && callee.0.language == Language::Java;
        for decorator in function.decorators.iter().filter(|_| !is_hidden) {
            let named = decorator.as_call().map_or(decorator, |call| &call.callee);
            let path = match (self.evaluate(frame, named).referent, named.last_name()) {
                (Referent::Library(path), _) => path.to_string(),
                (_, Some(name)) => member_path(&Value::default(), name),
                _ => continue,
            };
            if let Some(handler) = self.handler_for(frame, &path, decorator.span) {
                return self.handler_operands(callee, handler, frame.place(decorator.span));
            }
        }
        Given::method_of(Value::default(), function.span)
    }

    pub(crate) fn handler_operands(
        &mut self,
        (file, id): Callee<'p>,
        handler: &'static Handler,
        registration: Place<'p>,
    ) -> Given<'p> {
        let function = &file.module.functions[id];
        let code = registration.file.source.bare(registration.span);
        let [inputs, segments] = [&handler.route_inputs, &handler.route_segments]
            .map(|pattern| pattern.as_ref().map(|it| it.captured(code)).unwrap_or_default());
        let operand = |(index, param): (usize, &'p Param)| {
            let place = Place { file, span: param.span };
            let is_segment = segments.contains(&param.name.as_str());
            let is_body = handler
                .body_inputs
                .as_ref()
                .is_some_and(|it| self.project.reads_as(place, TOP_LEVEL, it));
            let text = if is_segment { &handler.segment } else { &handler.text }.as_deref();
            let value = match handler.params.get(index) {
                Some(path) => self.library(path, place),
                None if is_body || inputs.contains(&param.name.as_str()) => {
                    let input = self.text_input(text, place, &param.name);
                    self.converted(input, file, param.ty.as_ref())
                }
                None if handler.typed_inputs => match self.injection(file, param) {
                    Some(node) => self.provided(file, node, handler, registration),
                    None => {
                        let mut input =
                            self.typed_input(text, place, &param.name, param.ty.as_ref(), true);
                        input.join(&self.modelled(UNCHECKED, place).unwrap_or_default());
                        input
                    }
                },
                None => Value::default(),
            };
            Operand { value, node: None, keyword: Some(&param.name) }
        };
        let arguments = function.params.iter().enumerate().map(operand).collect();
        let is_so_registered = |it| self.project.reads_as(registration, TOP_LEVEL, it);
        let is_sink = handler.returns_with.as_ref().is_none_or(is_so_registered);
        let sink = handler.returns.as_deref().map(|kind| if is_sink { kind } else { "disclosure" });
        Given { arguments, sink, ..Given::method_of(Value::default(), registration.span) }
    }

    fn injection(&mut self, file: &'p File, param: &'p Param) -> Option<&'p Node> {
        param.default.iter().chain(&param.decorators).find(|node| {
            let value = self.evaluate(&mut Frame::new(file, TOP_LEVEL, None), node);
            value.library_path().is_some_and(|path| self.models.injected.first(path).is_some())
        })
    }

    /// The result of the function that an injection names. Its own parameters are filled as a handler's are.
    fn provided(
        &mut self,
        file: &'p File,
        injection: &'p Node,
        handler: &'static Handler,
        registration: Place<'p>,
    ) -> Value<'p> {
        let mut frame = Frame::new(file, TOP_LEVEL, None);
        let provider = injection
            .as_call()
            .and_then(|call| call.positional(0))
            .filter(|_| !self.injections.contains(&(file, injection.span)));
        let Some(Referent::Function(of, id)) =
            provider.map(|node| self.evaluate(&mut frame, node).referent)
        else {
            return Value::default();
        };
        self.calls += 1;
        self.injections.push((file, injection.span));
        let given = self.handler_operands((of, id), handler, registration);
        self.injections.pop();
        self.calls -= 1;
        let result = self
            .invoke(&mut frame, (of, id), Given { sink: None, span: injection.span, ..given })
            .0;
        self.report(frame.hits);
        if result.is_tainted() { result } else { Value::default() }
    }

    /// An input that is a string, as the sources at `path` describe it.
    fn text_input(&self, path: Option<&str>, place: Place<'p>, name: &Name) -> Value<'p> {
        let Some(path) = path else { return input(place, name) };
        let taints = self.models.source.all(path).flat_map(|it| self.input_from(it, place).taints);
        Value::tainted(taints.map(|taint| Taint { key: name.clone(), ..taint }))
    }

    /// Input after its conversion to `ty`. Only strings can carry an attack.
    fn typed_input(
        &mut self,
        text: Option<&str>,
        place: Place<'p>,
        name: &Name,
        ty: Option<&Type>,
        with_fields: bool,
    ) -> Value<'p> {
        let (collections, module) = (&self.models.collections, &place.file.module);
        let is_text = |ty: &Type| collections.text_types.contains(module.type_name(ty));
        let Some(ty) = ty.filter(|ty| !is_text(ty)) else {
            return self.text_input(text, place, name);
        };
        if PATTERN_TYPES.contains(&ty.name.as_str()) {
            return self.constrained(self.text_input(text, place, name), place.file, ty);
        }
        if ty.name == VETTED_TYPE {
            let input = self.text_input(text, place, name);
            return input.map_taints(&mut |it| vec![Taint { is_vetted: true, ..it.clone() }]);
        }
        if collections.body_types.contains(module.type_name(ty)) {
            return input(place, name);
        }
        if ty.arguments.iter().any(is_text) || module.type_name(ty).eq_ignore_ascii_case("dict") {
            return input(place, name).restructured();
        }
        if let ("list" | "List", [item]) = (module.type_name(ty), &ty.arguments[..])
            && !self.enforces_types()
        {
            return Value::collection_of(self.typed_input(
                text,
                place,
                name,
                Some(item),
                with_fields,
            ));
        }
        let mut value = self.instance_of_type(place.file, ty);
        if self.enforces_types() {
            // Each field is converted when it is read.
            let is_own = matches!(value.referent, Referent::Instance(file, id) if is_data(&file.module.classes[id]));
            return if is_own {
                self.converted(input(place, name), place.file, Some(ty))
            } else {
                value
            };
        }
        if let (&Referent::Instance(file, id), true) = (&value.referent, with_fields) {
            let lineage = self.lineage(file, id);
            let fields = lineage.iter().flat_map(|&(file, id)| &file.module.classes[id].fields);
            for field in fields.filter(|field| field.ty.is_some()) {
                value.set_field(
                    &field.name,
                    self.typed_input(text, place, &field.name, field.ty.as_ref(), false),
                );
            }
        }
        value
    }

    /// What each parameter's type, decorators, default and name tell about it.
    pub(crate) fn declared_params(
        &mut self,
        frame: &mut Frame<'p>,
        function: &'p Function,
    ) -> Vec<Value<'p>> {
        let params = &function.params;
        let by_name = self.models.convention.iter().find_map(|convention| {
            let fits = |it: &[Param]| {
                it.iter()
                    .zip(&convention.names)
                    .all(|(param, names)| names.iter().any(|it| param.name == it))
            };
            let start = params.windows(convention.names.len().max(1)).position(fits)?;
            let is_named =
                convention.function.as_ref().is_none_or(|it| it.is_match(function.name.as_str()));
            is_named.then_some((start, convention))
        });
        if let Some(kind) = by_name.and_then(|(_, it)| it.returns.as_deref()) {
            (frame.outcome.sink, frame.outcome.takes_chunks) = (Some(kind), true);
        }
        let declared = |(index, param): (usize, &'p Param)| {
            let place = frame.place(param.span);
            let is_converted = param
                .ty
                .as_ref()
                .is_some_and(|ty| matches!(ty.name.as_str(), "number" | "boolean"));
            let marks = param.decorators.iter().filter(|_| !is_converted);
            let marked = Value::any_of(marks.map(|node| self.evaluate(frame, node)));
            if marked.is_tainted() {
                let at_param = |it: Taint<'p>| Taint {
                    origin: Origin::Source(place),
                    key: param.name.clone(),
                    ..it
                };
                let marked = Value::tainted(marked.all_taints().into_iter().map(at_param));
                return self.converted(marked, frame.file, param.ty.as_ref());
            }
            if let Some(ty) = &param.ty
                && let Referent::Library(path) = self.type_named(frame.file, &ty.name)
                && self.models.extractor.first(&path).is_some()
            {
                let is_whole = |inner: &&Type| self.is_text_type(frame.file, inner);
                let (inner, data) = (ty.arguments.last(), input(place, &param.name));
                let data =
                    if inner.filter(is_whole).is_some() { data } else { data.restructured() };
                return self.converted(data, frame.file, inner);
            }
            let typed = param
                .ty
                .as_ref()
                .map(|ty| self.instance_of_type(frame.file, ty))
                .unwrap_or_default();
            let named = by_name.and_then(|(start, it)| {
                it.params.get(index.checked_sub(start)?).or(it.rest.as_ref())
            });
            match named {
                // A type that a model knows says more than a name.
                Some(path) if typed.library_path().is_none_or(|it| it.ends_with("()")) => {
                    self.library(path, place)
                }
                _ if typed.referent != Referent::Unknown => typed,
                _ => param
                    .default
                    .as_ref()
                    .map(|it| self.evaluate(frame, it).without_constant())
                    .unwrap_or_default(),
            }
        };
        params.iter().enumerate().map(declared).collect()
    }
}

fn input<'p>(place: Place<'p>, name: &Name) -> Value<'p> {
    Value::tainted([Taint { key: name.clone(), ..Taint::new(Origin::Source(place), false) }])
}

/// A body is read into an interface only if an annotation names the classes to build.
fn is_data(class: &Class) -> bool {
    class.role != ClassRole::Interface || !class.decorators.is_empty()
}
