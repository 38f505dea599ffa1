//! Traces a value back to what it is made of. A fix makes a value mere data, which keeps its meaning
//! only if the program has put no SQL, markup or shell syntax of its own into it.

use rustc_hash::FxHashMap;
use semantic::names::{Binding, Symbol, Target};
use semantic::project::Project;
use syntax::file::File;
use syntax::ir::*;
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;
use taint::models::Provenance;
use taint::{Flow, StepKind};

use super::making::Making;

const MAX_NODES: usize = 400;
const MAX_CALLING_FILES: usize = 30;
/// Each search for a function's calls reads whole files.
const MAX_SEARCHES: usize = 16;

patterns! {
    ESCAPES = r"(?i)escape|quote|saniti|clean|literal|repr|safe";
    /// Methods that give each item of their object to a callback.
    VISITS = r"^(map|flatMap|filter|forEach|for_each|then|and_then|ifPresent)$";
    ADDS = r"^(append|push|push_str|add|insert|extend|unshift|put|update|set\w*|[wW]rite\w*)$";
    /// The parts of a request that hold only strings.
    TEXT_MAPS = r"^(args|form|values|GET|POST|cookies|COOKIES|headers|(query|path)_params|match_info)$";
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sort {
    Text,
    Integer,
    /// Null, or not yet known because the value is made of itself.
    #[default]
    Nothing,
    Other,
}

/// What a value is sure to be.
#[derive(Clone, Copy, Default)]
pub struct Form {
    pub sort: Sort,
    pub may_be_null: bool,
}

impl Form {
    const OTHER: Self = Self::of(Sort::Other);

    const fn of(sort: Sort) -> Self {
        Self { sort, may_be_null: false }
    }

    fn or(self, other: Self) -> Self {
        let sort = match (self.sort, other.sort) {
            (Sort::Nothing, sort) | (sort, Sort::Nothing) => sort,
            (a, b) if a == b => a,
            _ => Sort::Other,
        };
        Self { sort, may_be_null: self.may_be_null || other.may_be_null }
    }

    pub fn is(self, sort: Sort) -> bool {
        self.sort == sort && !self.may_be_null
    }
}

#[derive(Default)]
pub struct Origin {
    /// The program's own text that may be part of the value.
    pub texts: Vec<Name>,
    /// The variables, fields and keys that it went by.
    pub names: Vec<Name>,
    /// The calls on its way whose effect is not known.
    pub unknown_calls: Vec<Name>,
    /// Some of its way was too long to follow.
    pub is_cut_short: bool,
    pub form: Form,
}

impl Origin {
    /// Whether all of its way is known, and the program's own part in it passes `test`.
    pub fn adds_only(&self, test: impl Fn(&str) -> bool) -> bool {
        self.unknown_calls.is_empty() && self.is_unescaped(test)
    }

    /// As `adds_only`, where an unknown call does harm only by escaping or quoting.
    pub fn is_unescaped(&self, test: impl Fn(&str) -> bool) -> bool {
        !self.is_cut_short
            && !self.unknown_calls.iter().any(|it| ESCAPES.is_match(it.as_str()))
            && self.texts.iter().all(|it| test(it))
    }
}

#[derive(Clone, Copy)]
pub struct Origins<'a> {
    pub project: &'a Project<'a>,
    pub flows: &'a [&'a Flow<'a>],
}

impl<'a> Origins<'a> {
    pub fn of(self, file: &'a File, value: &'a Node) -> Origin {
        self.of_any([(file, value)])
    }

    /// Of whatever the calls on the flows' way were given.
    pub fn of_passed(self) -> Origin {
        let calls = self.passing_calls();
        self.of_any(calls.flat_map(|(file, call)| {
            call.arguments.iter().map(move |argument| (file, &argument.value))
        }))
    }

    fn of_any(self, values: impl IntoIterator<Item = (&'a File, &'a Node)>) -> Origin {
        let (found, forms) = Default::default();
        let mut tracer = Tracer { origins: self, found, forms, searches: 0 };
        let form = tracer.trace_all(values);
        Origin { form, ..tracer.found }
    }

    fn passing_calls(self) -> impl Iterator<Item = (&'a File, &'a Call)> {
        let steps = self.flows.iter().flat_map(|flow| &flow.steps);
        let passed = steps.filter(|it| it.kind == StepKind::Passed);
        passed.filter_map(|it| Some((it.place.file, it.place.call()?)))
    }

    fn is_source(self, file: &File, span: Span) -> bool {
        let mut sources = self
            .flows
            .iter()
            .filter(|it| it.provenance != Provenance::Defended)
            .map(|it| it.source);
        sources.any(|it| it.file == file && it.span == span)
    }

    /// The file, and those that the flows pass through.
    fn files_around(self, file: &'a File) -> Vec<&'a File> {
        let places = self.flows.iter().flat_map(|it| it.steps.iter().map(|step| step.place));
        let mut files = vec![file];
        for other in places.chain(self.flows.iter().map(|it| it.source)).map(|it| it.file) {
            if !files.contains(&other) {
                files.push(other);
            }
        }
        files
    }
}

struct Tracer<'a> {
    origins: Origins<'a>,
    found: Origin,
    forms: FxHashMap<*const Node, Form>,
    searches: usize,
}

impl<'a> Tracer<'a> {
    fn trace_all(&mut self, values: impl IntoIterator<Item = (&'a File, &'a Node)>) -> Form {
        values.into_iter().fold(Form::default(), |all, (file, it)| all.or(self.trace(file, it)))
    }

    fn trace_in(&mut self, file: &'a File, values: impl IntoIterator<Item = &'a Node>) -> Form {
        self.trace_all(values.into_iter().map(|it| (file, it)))
    }

    fn trace(&mut self, file: &'a File, node: &'a Node) -> Form {
        if let Some(known) = self.forms.get(&std::ptr::from_ref(node)) {
            return *known;
        }
        if self.forms.len() == MAX_NODES {
            self.found.is_cut_short = true;
            return Form::OTHER;
        }
        self.forms.insert(node, Form::default());
        self.found.names.extend(node.last_name().cloned());
        let form = self.trace_parts(file, node);
        self.forms.insert(node, form);
        form
    }

    fn trace_parts(&mut self, file: &'a File, node: &'a Node) -> Form {
        let project = self.origins.project;
        match &node.kind {
            NodeKind::Call(call) => self.call(file, node.span, call),
            NodeKind::Index(map, _) if is_text_map(file, map) => Form::of(Sort::Text),
            NodeKind::Name(name) if !self.origins.is_source(file, node.span) => {
                let scope = file.module.function_at(node.span);
                match project.local(file, scope, name) {
                    Some(binding) => self.variable(binding, node.span),
                    None => self.own_field(file, name),
                }
            }
            _ if self.origins.is_source(file, node.span) => Form::OTHER,
            NodeKind::Constant(Constant::Text(text)) => {
                self.found.texts.push(text.clone());
                Form::of(Sort::Text)
            }
            NodeKind::Constant(Constant::Integer(_)) => Form::of(Sort::Integer),
            NodeKind::Constant(Constant::Null) => Form { may_be_null: true, ..Form::default() },
            NodeKind::Field(object, name) => {
                if let Symbol::Module(module) = project.resolve(file, object) {
                    return self.outside(project.export(module, name));
                }
                if let Symbol::Value(file, value) = project.resolve(file, node) {
                    self.trace(file, value);
                }
                self.field(file, object, name)
            }
            NodeKind::Import(id) => self.outside(project.import(file, *id)),
            NodeKind::Binary(Operator::Or, value, default) => {
                let (value, default) = (self.trace(file, value), self.trace(file, default));
                Form { may_be_null: default.may_be_null, ..value.or(default) }
            }
            NodeKind::If { then, otherwise, .. } => {
                self.trace_in(file, [&**then].into_iter().chain(otherwise.as_deref()))
            }
            NodeKind::Switch { arms, .. } => self.trace_in(file, arms.iter().map(|it| &it.body)),
            NodeKind::Block(nodes) => self.trace_in(file, nodes.last()),
            NodeKind::Await(inner) => self.trace(file, inner),
            NodeKind::Return(_) | NodeKind::Throw(_) | NodeKind::Assign(_) => Form::default(),
            other => {
                let mut parts = Vec::new();
                match other {
                    NodeKind::Index(container, _) => parts.push(&**container),
                    NodeKind::Record(entries) => parts.extend(entries.iter().map(|it| &it.1)),
                    _ => node.each_child(&mut |part| parts.push(part)),
                }
                self.trace_in(file, parts);
                let has_text = node.string_parts().iter().any(|it| it.as_text().is_some());
                Form::of(if has_text { Sort::Text } else { Sort::Other })
            }
        }
    }

    fn field(&mut self, file: &'a File, object: &'a Node, name: &Name) -> Form {
        let mut values = Vec::new();
        for file in self.origins.files_around(file) {
            let fields = file.module.classes.iter().flat_map(|it| &it.fields);
            let initial = fields.filter(|it| it.name == *name).filter_map(|it| it.value.as_ref());
            values.extend(initial.map(|it| (file, it)));
            file.module.walk_function(TOP_LEVEL, &mut |node| {
                if let NodeKind::Assign(assign) = &node.kind
                    && matches!(&assign.target.kind, NodeKind::Field(_, own) if own == name)
                {
                    values.push((file, &assign.value));
                }
            });
        }
        self.trace_all(values.into_iter().chain([(file, object)]));
        Form::OTHER
    }

    /// What another file defines, at any time.
    fn outside(&mut self, target: Option<Target<'a>>) -> Form {
        let Some(Target::Binding(binding, members)) = target else { return Form::OTHER };
        let form = self.variable(binding, Span::at(u32::MAX));
        if members.is_empty() { form } else { Form::OTHER }
    }

    fn variable(&mut self, binding: Binding<'a>, used: Span) -> Form {
        let Binding { file, scope: owner, name, definitions } = binding;
        let (module, user) = (&file.module, file.module.function_at(used));
        let is_loop = |it: &&Node| matches!(it.kind, NodeKind::Loop(_));
        let repeated = module.ancestors(used).into_iter().find(is_loop);
        let horizon =
            if owner == user { repeated.map_or(used.start, |it| it.span.end) } else { u32::MAX };

        let (mut form, mut declared) = (Form::default(), None);
        for &definition in definitions {
            form = form.or(match definition {
                Definition::Param(param) => {
                    declared = param.ty.as_ref();
                    self.parameter(file, owner, param)
                }
                Definition::Assigned(statement, _) if statement.span.end > horizon => continue,
                Definition::Assigned(_, assign) => {
                    declared = declared.or(assign.ty.as_ref());
                    let whole = assign.value_of(name);
                    let form = self.trace(file, whole.unwrap_or(&assign.value));
                    whole.map_or(Form::OTHER, |_| form)
                }
                Definition::Item(collection) => self.trace(file, collection).or(Form::OTHER),
            });
        }
        let mut added = Vec::new();
        module.walk_function(owner, &mut |node| {
            added.extend(added_by(node, name).into_iter().filter(|it| it.span.end <= horizon));
        });
        self.trace_in(file, added);
        // TypeScript's types do not hold for what a request sends.
        match declared.filter(|_| !is_javascript(file)).map(Type::short_name) {
            Some("str" | "String") => Form { sort: Sort::Text, ..form },
            Some("int" | "long" | "Integer" | "Long") => Form::of(Sort::Integer),
            _ => form,
        }
    }

    /// A name that no scope binds may be a field, or be declared in another file of the package.
    fn own_field(&mut self, file: &'a File, name: &Name) -> Form {
        let fields = file.module.classes.iter().flat_map(|it| &it.fields);
        self.trace_in(file, fields.filter(|it| it.name == *name).flat_map(|it| &it.value));
        self.outside(self.origins.project.lookup(file, TOP_LEVEL, name));
        Form::OTHER
    }

    fn parameter(&mut self, file: &'a File, owner: FunctionId, param: &'a Param) -> Form {
        // As in `= Query("a")` and `@RequestParam(defaultValue = "a")`.
        let marks = param.decorators.iter().filter_map(Node::as_call);
        let mut defaults: Vec<_> = marks.filter_map(|it| it.keyword("defaultValue")).collect();
        defaults.extend(param.default.as_ref().and_then(|default| match default.as_call() {
            Some(call) => call.keyword("default").or(call.positional(0)),
            None => Some(default),
        }));
        let mut form = self.trace_in(file, defaults);
        form.may_be_null |= param
            .decorators
            .iter()
            .any(|it| it.as_call().is_some_and(|call| call.keyword("required").is_some()));
        if self.origins.is_source(file, param.span) {
            return form.or(Form::OTHER);
        }

        let function = &file.module.functions[owner];
        let around = file.module.ancestors(function.span).into_iter().rev();
        let visit = around.filter(|it| it.span != function.span).take(1).find_map(Node::as_call);
        if let Some((items, method)) = visit.and_then(Call::method)
            && VISITS.is_match(method.as_str())
        {
            return self.trace(file, items).or(Form::OTHER);
        }
        let position = function.params.iter().position(|it| std::ptr::eq(it, param));
        let given = self.calls_of(file, function).into_iter().filter_map(|(file, call)| {
            Some((file, call.keyword(&param.name).or(call.positional(position?))?))
        });
        let given = self.trace_all(given.collect::<Vec<_>>());
        form.or(if given.sort == Sort::Nothing { given.or(Form::OTHER) } else { given })
    }

    /// To judge by the name, and else by the way that the flows took.
    fn calls_of(&mut self, file: &'a File, function: &Function) -> Vec<(&'a File, &'a Call)> {
        self.searches += 1;
        if self.searches > MAX_SEARCHES {
            self.found.is_cut_short = true;
            return Vec::new();
        }
        let (project, mut files) = (self.origins.project, self.origins.files_around(file));
        let name = match function.class.filter(|_| function.is_constructor) {
            Some(class) => &file.module.classes[class].name,
            None => &function.name,
        };
        if let Some(resolver) = project.resolver(&file.path).filter(|_| !name.is_empty()) {
            let mut texts = project.mentioning(&file.path, name);
            texts.retain(|it| {
                has_word(&String::from_utf8_lossy(&it.bytes), resolver.import_word(&file.path))
            });
            self.found.is_cut_short |= texts.len() > MAX_CALLING_FILES;
            texts.retain(|text| {
                !self.found.is_cut_short && files.iter().all(|it| it.path != text.path)
            });
            files.extend(texts.into_iter().filter_map(|it| project.file_of(it)));
        }
        let mut calls = Vec::new();
        for file in files {
            file.module.walk_function(TOP_LEVEL, &mut |node| {
                let call = node.as_call().filter(|it| called_name(it) == Some(name));
                calls.extend(call.map(|it| (file, it)));
            });
        }
        if calls.is_empty() {
            calls.extend(self.origins.passing_calls());
        }
        calls
    }

    fn call(&mut self, file: &'a File, span: Span, call: &'a Call) -> Form {
        let name = called_name(call).unwrap_or_default();
        let object = call.method().map(|it| it.0);
        let is_source = self.origins.is_source(file, span);
        let making = if is_source { Some(Making::Lookup) } else { Making::of(name, call) };
        // A method of such a name is more likely the library's than the program's.
        if making.is_none() || object.is_none() && !is_source {
            let results = self.results_of(file, call);
            if !results.is_empty() {
                return self.trace_all(results);
            }
        }
        let is_constructor = object.is_none() && name.starts_with(char::is_uppercase);
        let making = making.or((is_constructor && name != "Markup").then_some(Making::Mixture));
        let from_object = self.trace_in(file, object.filter(|_| !is_source));
        let from_arguments =
            self.trace_in(file, making.unwrap_or(Making::Mixture).parts(name, call));
        match making {
            Some(Making::Text) => Form::of(Sort::Text),
            Some(Making::Integer) => Form::of(Sort::Integer),
            Some(Making::Joining) => {
                self.found.texts.extend(call.arguments.is_empty().then(|| ",".into()));
                Form::OTHER
            }
            Some(Making::Lookup) => {
                self.found
                    .names
                    .extend(call.arguments.iter().find_map(|it| it.value.as_text()).cloned());
                let is_text = object.is_some_and(|it| is_text_map(file, it))
                    && name == "get"
                    && call.keyword("type").is_none();
                let sort = if is_text { Sort::Text } else { Sort::Other };
                let may_be_null = call.arguments.len() == 1 || from_object.may_be_null;
                Form { sort, may_be_null }.or(from_arguments)
            }
            Some(Making::Mixture) => Form::OTHER,
            None => {
                self.found.unknown_calls.push(name.into());
                Form::OTHER
            }
        }
    }

    /// What the callee returns. If it is not known, any function of its name nearby may be meant.
    fn results_of(&self, file: &'a File, call: &'a Call) -> Vec<(&'a File, &'a Node)> {
        let callee = self.origins.project.callee(file, call);
        let callee = callee.map(|(file, id)| (file, &file.module.functions[id]));
        let name = called_name(call).filter(|it| !it.is_empty());
        let namesakes = |file: &'a File| {
            let functions = file.module.functions.iter();
            functions
                .filter(move |it| !it.is_constructor && name == Some(&it.name))
                .map(move |it| (file, it))
        };
        let functions = match callee.filter(|(_, it)| !it.is_abstract) {
            Some(callee) => vec![callee],
            None => self.origins.files_around(file).into_iter().flat_map(namesakes).collect(),
        };
        let mut results = Vec::new();
        for (file, function) in functions {
            results.extend(function.body.last().map(|it| (file, it)));
            for statement in &function.body {
                statement.walk(&mut |node| {
                    if let NodeKind::Return(Some(value)) | NodeKind::Yield(value) = &node.kind {
                        results.push((file, &**value));
                    }
                });
            }
        }
        results
    }
}

/// Without the path before it.
pub fn called_name(call: &Call) -> Option<&str> {
    call.callee.last_name()?.trim_end_matches([':', '!']).rsplit("::").next()
}

fn is_javascript(file: &File) -> bool {
    file.language.name() == "JavaScript"
}

fn is_text_map(file: &File, map: &Node) -> bool {
    matches!(&map.kind, NodeKind::Field(request, name) if TEXT_MAPS.is_match(name.as_str())
        && request.last_name().is_some_and(|it| it == "request"))
        && !is_javascript(file)
}

/// What `statement` puts into the container or the builder that `name` holds.
fn added_by<'a>(statement: &'a Node, name: &str) -> Vec<&'a Node> {
    let is_it = |own: Option<&Name>| own.is_some_and(|it| it == name);
    match &statement.kind {
        NodeKind::Assign(assign) => match &assign.target.kind {
            NodeKind::Index(container, _) if is_it(container.as_name()) => {
                vec![&assign.value]
            }
            _ => Vec::new(),
        },
        NodeKind::Call(call)
            if call.method().is_some_and(|(object, method)| {
                is_it(object.root_name()) && ADDS.is_match(method.as_str())
            }) =>
        {
            call.arguments.iter().map(|it| &it.value).collect()
        }
        _ => Vec::new(),
    }
}
