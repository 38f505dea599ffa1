//! Accesses that a library builds from a chain of calls.

use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::*;
use syntax::text::pattern::Pattern;
use syntax::text::words::snake;

use super::knowledge::{KNOWLEDGE, Library};
use super::{Access, Action};
use crate::project::Project;

/// A link that is called, by its name as patterns see it.
type Step<'p> = (String, &'p Call);

/// `later` may go on with the query, if it is kept in a variable.
pub fn access<'p>(
    project: &'p Project<'p>,
    file: &'p File,
    params: &[Param],
    whole: &WholeChain<'p>,
    later: &[WholeChain<'p>],
) -> Option<Access<'p>> {
    let is_connection = |it: &Param| {
        it.ty.as_ref().is_some_and(|it| {
            matches!(file.module.type_name(it), "DB" | "Session" | "AsyncSession" | "PrismaClient")
        })
    };
    let root = whole.chain.root.as_name().map_or("", |it| file.module.original(it));
    let root =
        if params.iter().any(|it| it.name == root && is_connection(it)) { "db" } else { root };
    let spelling = by_declared_type(file, spelling(root, &whole.chain));
    let library = KNOWLEDGE.library.iter().find(|it| {
        it.extension.as_deref().is_none_or(|it| file.language.extensions().contains(&it))
            && it.chain.is_match(&spelling)
            && it.file.as_ref().is_none_or(|it| it.is_match(file.source.bare_text()))
    })?;
    let is_open = !whole.is_awaited && !steps(whole).any(|it| matches(&library.one, &it.0));
    let goes_on = |it: &&WholeChain<'p>| {
        is_open && whole.variable.is_some() && it.chain.root.as_name() == whole.variable
    };
    let parts: Vec<_> = [whole].into_iter().chain(later.iter().filter(goes_on)).collect();
    let steps: Vec<_> = parts.iter().flat_map(|it| steps(it)).collect();
    let (action, main) = action(library, &steps)?;
    if main.1.positional(0).is_some_and(|it| matches!(it.kind, NodeKind::Function(_))) {
        return None;
    }

    let captured = library
        .chain
        .captures(spelling.as_bytes())?
        .name("model")
        .and_then(|it| spelling.get(it.range()));
    let naming = steps.iter().find(|it| captured.is_none() && matches(&library.named_by, &it.0));
    let model = match naming.and_then(|it| it.1.positional(0)).map(|it| without_column(file, it)) {
        Some(node)
            if library.models.as_ref().is_some_and(|it| {
                !it.is_match(file.module.original(file.source.bare(node.span)))
                    || local(project, file, node).is_some()
            }) =>
        {
            return None;
        }
        Some(node) => model(project, file, node).unwrap_or_default(),
        None => captured.filter(|it| !matches!(*it, "Object" | "Array"))?,
    };
    let mut filter = Filter { project, file, values: Vec::new(), words: Vec::new() };
    for step in &steps {
        if KNOWLEDGE.names.filters.is_match(&step.0) {
            step.1.arguments.iter().for_each(|it| filter.add(it.keyword.as_deref(), &it.value));
        } else if std::ptr::eq(step, main)
            && action != Action::Create
            && !(action.writes() && library.writes_take_values)
        {
            let skipped = usize::from(captured.is_none() && matches(&library.named_by, &step.0));
            filter.add_own(step, skipped, action);
        }
    }
    let is_limit = |it: &&WholeChain<'p>| {
        KNOWLEDGE.names.limits.is_match(snake(file.source.bare(it.node.span)))
    };
    Some(Access {
        place: Place { file, span: whole.node.span },
        node: whole.node,
        action,
        model: model.to_owned(),
        library: Some(library),
        filter: filter.values,
        criteria: snake(&filter.words.join(" ")),
        is_bulk: library.every.is_match(&main.0),
        is_limited: parts.iter().any(is_limit),
        variable: whole.variable,
    })
}

fn matches(pattern: &Option<Pattern>, name: &str) -> bool {
    pattern.as_ref().is_some_and(|it| it.is_match(name))
}

fn steps<'p>(whole: &WholeChain<'p>) -> impl Iterator<Item = Step<'p>> {
    whole.chain.calls().map(|(link, call)| (snake(link.name), call))
}

/// `db.select().from()`.
fn spelling(root: &str, chain: &Chain<'_>) -> String {
    let mut text = root.to_owned();
    for link in &chain.links {
        if link.call.is_none_or(|it| it.method().is_some()) {
            text.extend([".", link.name]);
        }
        text.extend(link.call.map(|_| "()"));
    }
    text
}

/// `NoteRepository.delete()` for `this.notes.delete()`, if the field is a `Repository<Note>`.
fn by_declared_type(file: &File, spelling: String) -> String {
    let own = spelling.strip_prefix("this.").unwrap_or(&spelling);
    let Some((name, rest)) = own.split_once('.') else { return spelling };
    let is_field = own.len() < spelling.len() || file.language.has_implicit_receiver();
    let mut fields = file.module.classes.iter().flat_map(|it| &it.fields);
    let Some(ty) = fields.find_map(|it| it.ty.as_ref().filter(|_| is_field && it.name == name))
    else {
        return spelling;
    };
    match (ty.short_name(), &ty.arguments[..]) {
        ("Repository", [model]) => format!("{}Repository.{rest}", model.short_name()),
        (own, []) if own.ends_with("Repository") => format!("{own}.{rest}"),
        _ => spelling,
    }
}

fn action<'a, 'p>(library: &Library, steps: &'a [Step<'p>]) -> Option<(Action, &'a Step<'p>)> {
    let ranked = [
        (Action::Delete, Some(&library.delete)),
        (Action::Update, Some(&library.update)),
        (Action::Create, library.create.as_ref()),
        (Action::Count, Some(&KNOWLEDGE.names.totals)),
        (Action::ReadOne, library.one.as_ref()),
        (Action::ReadMany, Some(&library.many)),
    ];
    ranked.into_iter().find_map(|(action, names)| {
        Some((action, steps.iter().find(|it| names.is_some_and(|names| names.is_match(&it.0)))?))
    })
}

/// `Order` for Python's `Order.total`.
fn without_column<'p>(file: &File, node: &'p Node) -> &'p Node {
    match &node.kind {
        NodeKind::Field(model, column)
            if file.language == Language::Python
                && column.starts_with(char::is_lowercase)
                && model.last_name().is_some_and(|it| it.starts_with(char::is_uppercase)) =>
        {
            model
        }
        _ => node,
    }
}

/// The first definition of a function's own variable.
fn local<'p>(project: &'p Project<'p>, file: &'p File, node: &Node) -> Option<Definition<'p>> {
    let name = node.as_name()?;
    let binding = project.local(file, file.module.function_at(node.span), name)?;
    (binding.scope != TOP_LEVEL).then(|| binding.definitions[0])
}

/// What `node` names, makes, or is declared to hold.
fn model<'p>(project: &'p Project<'p>, file: &'p File, node: &'p Node) -> Option<&'p str> {
    let named = |node: &'p Node| {
        node.as_text().or(node.as_call().map_or(node, |it| &it.callee).last_name())
    };
    let ty = match local(project, file, node) {
        Some(Definition::Param(param)) => param.ty.as_ref()?,
        Some(Definition::Assigned(_, Assign { ty: Some(ty), .. })) => ty,
        Some(Definition::Assigned(_, assign)) => return Some(named(&assign.value)?),
        _ => return Some(file.module.original(named(node)?)),
    };
    Some(ty.arguments.last().unwrap_or(ty).short_name())
}

struct Filter<'p> {
    project: &'p Project<'p>,
    file: &'p File,
    values: Vec<&'p Node>,
    words: Vec<String>,
}

impl<'p> Filter<'p> {
    fn add(&mut self, key: Option<&str>, value: &'p Node) {
        let (holder, made) = self.project.value(self.file, value);
        let is_condition = matches!(made.kind, NodeKind::Binary(Operator::And, ..))
            || made.as_call().is_some_and(|it| {
                it.callee.as_name().is_some_and(|it| matches!(&**it, "and" | "and_" | "eq" | "Q"))
            });
        let value = if key.is_none() && holder == self.file && is_condition { made } else { value };
        // The language's own `and` builds no condition, and gives just one of its operands.
        if let NodeKind::Binary(Operator::And, left, right) = &value.kind {
            match (self.file.language, &left.kind) {
                (Language::JavaScript, NodeKind::Call(_)) => return self.add(key, right),
                (Language::Python, NodeKind::Binary(Operator::Equal, ..))
                    if self.file.source.bare(value.span).contains(" and ") =>
                {
                    return self.add(key, left);
                }
                _ => {}
            }
        }
        self.values.push(value);
        self.words.push(format!(
            "{} {}",
            key.unwrap_or_default(),
            self.file.source.bare(value.span)
        ));
    }

    /// The arguments of the call that does the work, past those that name the model.
    fn add_own(&mut self, (name, call): &Step<'p>, skipped: usize, action: Action) {
        let arguments = call.arguments.get(skipped..).unwrap_or_default();
        self.words.extend(name.split_once("_by_").map(|it| it.1.to_owned()));
        if let Some(value) = arguments.iter().find_map(|it| entry(&it.value, "where")) {
            return self.add(None, value);
        }
        for (at, Argument { keyword, value }) in arguments.iter().enumerate() {
            let NodeKind::Record(entries) = &value.kind else {
                let is_key = keyword.is_none() && KNOWLEDGE.names.keyed.is_match(name);
                self.add(keyword.as_deref().or(is_key.then_some("id")), value);
                continue;
            };
            // After an id, it holds the new values.
            for (key, value) in entries.iter().filter(|_| at == 0 || action != Action::Update) {
                let key = key.as_text().map(Name::as_str);
                if !key.is_some_and(|it| KNOWLEDGE.names.options.is_match(snake(it))) {
                    self.add(key, value);
                }
            }
            // Any later record holds the new values.
            return;
        }
    }
}
