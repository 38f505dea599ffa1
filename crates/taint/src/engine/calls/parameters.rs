//! Parameters as sources, where the callers are outside the repository: those of a library, and of
//! what an unknown framework calls.

use semantic::project::mentions::offsets;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::{Function, FunctionId, NodeKind};

use crate::engine::Engine;
use crate::models::Provenance;
use crate::values::{Frame, Given, Operand, Taint, Value};

const SOURCE: &str = "#parameter";

impl<'p> Engine<'p> {
    /// In a run of its own, since a suspected parameter must not spoil a check on real input.
    pub(crate) fn run_with_open_parameters(&mut self, file: &'p File, id: FunctionId) {
        let Some(given) = self.open_operands(file, id) else { return };
        let known = self.flows.len();
        self.run_entry((file, id), given);
        let found = self.flows.split_off(known);
        self.flows.extend(found.into_iter().filter(|it| it.provenance == Provenance::Parameter));
    }

    /// What the function is given if it may hand a stranger's text to a sink.
    fn open_operands(&mut self, file: &'p File, id: FunctionId) -> Option<Given<'p>> {
        let function = &file.module.functions[id];
        let is_open = !function.params.is_empty()
            && file.language != Language::Template
            && !function.is_private
            // A decorator brings its own callers, such as the person at a command line.
            && function.decorators.iter().all(|it| it.as_call().is_none())
            && self.calls_sink(file, id)
            && (self.project.is_published(file)
                || is_one_of_a_family(file, function)
                || !self.is_called(file, function));
        if !is_open {
            return None;
        }
        let declared = self.declared_params(&mut Frame::new(file, id, None), function);
        let arguments = function.params.iter().zip(declared).map(|(param, declared)| {
            let is_text = param.ty.as_ref().is_none_or(|it| self.is_text_type(file, it));
            let is_unknown = declared.library_path().is_none()
                && !declared.is_tainted()
                && param.decorators.is_empty();
            let input = self.modelled(SOURCE, Place { file, span: param.span });
            let input = input.filter(|_| is_text && is_unknown).unwrap_or_default().taints;
            let named = input.into_iter().map(|it| Taint { key: param.name.clone(), ..it });
            Operand { keyword: Some(&param.name), ..Value::tainted(named).into() }
        });
        Some(Given {
            arguments: arguments.collect(),
            ..Given::method_of(Value::default(), function.span)
        })
    }

    fn calls_sink(&self, file: &'p File, id: FunctionId) -> bool {
        let models = self.models;
        let names = models.parameter_sinks.get_or_init(|| {
            let kinds = models.source.first(SOURCE).map_or(0, |it| models.kinds_named(&it.kinds));
            let names =
                models.sink.names(|it| !it.doubtful && models.kind_named(&it.kind) & kinds != 0);
            names.map(str::to_owned).collect()
        });
        let mut found = false;
        file.module.walk_function(id, &mut |node| {
            let name = match &node.kind {
                NodeKind::Call(call) => call.callee.last_name(),
                NodeKind::Assign(assign) if assign.target.as_name().is_none() => {
                    assign.target.last_name()
                }
                _ => None,
            };
            found |= name.is_some_and(|it| names.contains(file.module.original(it)));
        });
        found
    }

    /// To judge by its name, which a bracket follows in one definition at most.
    fn is_called(&self, file: &File, function: &Function) -> bool {
        let name = function.name.as_str();
        let texts = self.project.mentioning(&file.path, name).into_iter();
        let mut brackets = texts.flat_map(|text| {
            offsets(&text.bytes, name).filter(|at| {
                [&b"("[..], b" as "].iter().any(|it| text.bytes[at + name.len()..].starts_with(it))
            })
        });
        let is_named_at_definition = file.source.bare(function.span).contains(&format!("{name}("));
        name.is_empty()
            || function.is_constructor
            || brackets.nth(usize::from(is_named_at_definition)).is_some()
    }

    /// Whether a parameter reaches the sink in a way that its caller means it to.
    pub(crate) fn is_by_design(&self, kind: &str, taint: &Taint<'p>) -> bool {
        let (models, parameters) = (self.models, &self.models.parameters);
        taint.provenance == Provenance::Parameter
            && (taint.first_hole().is_none() && parameters.embedded.iter().any(|it| it == kind)
                || taint.places & models.kinds_named(&parameters.not_at) != 0)
    }
}

/// Such methods are called through a table of their classes, which is seldom followed.
fn is_one_of_a_family(file: &File, function: &Function) -> bool {
    let namesakes = file.module.functions.iter().filter(|it| it.name == function.name);
    let classes = namesakes.filter_map(|it| it.class).map(|it| &file.module.classes[it]);
    function.class.is_some()
        && !function.is_constructor
        && classes.filter(|it| !it.bases.is_empty()).nth(2).is_some()
}

impl Value<'_> {
    pub(crate) fn without_suspicions(&self) -> Self {
        let is_kept = |it: &&Taint<'_>| !it.provenance.is_suspicion();
        self.map_taints(&mut |taint| Vec::from_iter(Some(taint).filter(is_kept).cloned()))
    }
}
