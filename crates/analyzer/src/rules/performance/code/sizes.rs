//! Whether the size of a collection, or the number of passes, can grow with the input.

use syntax::ir::*;
use syntax::text::words::last_word;

use super::{Code, Form, Question, Repetition, Role};
use crate::rules::performance::costs::{Kind, NAMES};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Fixed,
    Unknown,
    /// By its name, or because callers choose it.
    Grows,
    /// It is seen to come from a request, a query or a file, with no limit.
    Shown,
}

syntax::patterns! {
LIMITED_BY_SCHEMA = r"\.max\(\s*\w|max_(length|items)\s*=|maxItems|ArrayMaxSize|@Size\([^)]*max";
}

fn largest<'a>(values: impl IntoIterator<Item = Code<'a>>) -> Size {
    values.into_iter().map(Code::size).max().unwrap_or(Size::Fixed)
}

pub fn plural(word: String) -> String {
    match word.strip_suffix('y') {
        _ if word.ends_with("ss") => format!("{word}es"),
        _ if word.ends_with('s') => word,
        Some(stem) if !stem.ends_with(['a', 'e']) => format!("{stem}ies"),
        _ => format!("{word}s"),
    }
}

impl<'a> Code<'a> {
    /// That of a collection, or the value of a number.
    pub fn size(self) -> Size {
        if self.is_named_as_few() {
            return Size::Fixed;
        }
        // A ring of definitions adds nothing to what the others say.
        match self.ask(Question::Size, || Some(self.derived_size())).unwrap_or(Size::Fixed) {
            size if self.is_named_as_picked() => size.min(Size::Unknown),
            Size::Unknown | Size::Grows if self.has_few_by_type() => Size::Unknown,
            Size::Unknown if self.is_named_as_many() => Size::Grows,
            size => size,
        }
    }

    /// The last word of the name that is not about the container: `ids` for `idsList`.
    fn noun(self) -> Option<String> {
        let name = self.name()?.trim_end_matches(|c: char| c.is_ascii_digit());
        let word = last_word(name);
        let rest =
            name.get(..name.len().saturating_sub(word.len())).map(last_word).unwrap_or_default();
        Some(if NAMES.containers.has(&word) && !rest.is_empty() { plural(rest) } else { word })
    }

    /// `roles` for `roleIds` and `columns` for `columnInfoList`: there is one for each of those.
    fn described_noun(self) -> Option<String> {
        let words = syntax::text::words::words(self.name()?);
        let mut nouns = words.into_iter().rev().skip_while(|it| NAMES.containers.has(it));
        NAMES.aspects.has(&plural(nouns.next()?)).then(|| nouns.next().map(plural))?
    }

    pub fn is_named_as_few(self) -> bool {
        let is_constant = |it: &str| {
            it.len() > 1 && !it.contains(char::is_lowercase) && it.contains(char::is_uppercase)
        };
        let is_few = |noun: Option<String>| noun.is_some_and(|it| NAMES.few.has(&it));
        self.name().is_some_and(is_constant) || is_few(self.noun()) || is_few(self.described_noun())
    }

    /// As a `List<RouteConfig>` has, whatever it is called. In TypeScript, any record may be a `…Type`.
    fn has_few_by_type(self) -> bool {
        let noun = self.item_type().and_then(|(_, item)| {
            std::iter::successors(Some(item), |it| it.arguments.last())
                .map(|it| plural(last_word(it.short_name())))
                .find(|it| NAMES.few.has(it))
        });
        noun.is_some_and(|it| it != "types")
    }

    fn is_named_as_picked(self) -> bool {
        let words = self.name().map(syntax::text::words::words).unwrap_or_default();
        words.first().is_some_and(|it| NAMES.picked.has(it))
    }

    /// Whether each pass of some loop around it starts the variable afresh.
    fn is_of_one_pass(self) -> bool {
        self.variable().is_some() && self.repetitions().iter().any(|it| !it.keeps(self))
    }

    /// What one item holds is far less than a whole input, whatever it is called.
    fn is_named_as_many(self) -> bool {
        let root = self.root();
        let is_of_item = root.variable().is_some_and(|it| match it.role {
            Role::Param(_) => {
                let given = root.given();
                !root.is_input()
                    || (!given.is_empty() && given.into_iter().all(Self::is_of_one_pass))
            }
            Role::Local => {
                root.item_of().is_some()
                    || root.is_of_one_pass()
                    || root.only_value().is_some_and(|own| own.item_of().is_some())
            }
            Role::Receiver => false,
        });
        !is_of_item && self.viewed().is_none() && self.noun().is_some_and(|it| NAMES.many.has(&it))
    }

    fn derived_size(self) -> Size {
        if let Some(slice) = self.as_slice() {
            let is_number = |bound: &str| bound.parse::<u32>().is_ok();
            return match (slice.start.strip_prefix('-'), slice.end) {
                (None, "" | "-1") => slice.whole.size(),
                (Some(count), _) | (_, count) if is_number(count) => Size::Fixed,
                _ => slice.whole.size().min(Size::Unknown),
            };
        }
        if self.counted() != self {
            let is_span = self.range_limit().is_some()
                && self.arguments().next().is_some_and(|start| {
                    self.range_limit().is_some_and(|it| {
                        it != start && it.operands(Operator::Add)[0].is_same(start)
                    })
                });
            return if is_span { Size::Fixed } else { self.counted().size() };
        }
        match self.syntax() {
            NodeKind::Constant(_) | NodeKind::Template(_) => Size::Fixed,
            NodeKind::Collection(Shape::Results, _) => largest(self.child(0)),
            NodeKind::Collection(..)
            | NodeKind::Record(_)
            | NodeKind::Binary(Operator::Add, ..) => largest(self.joined()),
            NodeKind::Binary(Operator::Or, ..) => largest(self.children()),
            NodeKind::If { .. } => largest(self.arguments().map(Self::result)),
            NodeKind::Name(_) => self.variable_size(),
            NodeKind::Call(_) => self.result_size(),
            NodeKind::Field(..) | NodeKind::Index(..) => self.member_size(),
            _ => self.viewed().map_or(Size::Unknown, Self::size),
        }
    }

    pub fn is_in_application(self) -> bool {
        self.files.project().is_web_application(self.file())
    }

    fn is_of_request(self) -> bool {
        self.root() != self && self.root().name().is_some_and(|it| NAMES.requests.has(it))
    }

    /// A schema in the same file may limit it.
    fn request_size(self) -> Size {
        if LIMITED_BY_SCHEMA.is_match(self.file().source.bare_text()) {
            Size::Grows
        } else {
            Size::Shown
        }
    }

    fn member_size(self) -> Size {
        if self.is_of_request() {
            return self.request_size();
        }
        let holder = self.child(0).filter(|it| it.is_named_as_few());
        if holder.is_some() {
            return Size::Fixed;
        }
        let (values, added) = (self.values(), self.added_size());
        let is_filled = !values.is_empty() && values.iter().all(|it| !it.is_empty_container());
        match largest(values).max(added.unwrap_or(Size::Fixed)) {
            Size::Fixed if is_filled && added.is_none() => Size::Fixed,
            // Any other file may add to it.
            size => size.max(Size::Unknown),
        }
    }

    pub fn is_empty_container(self) -> bool {
        match self.syntax() {
            NodeKind::Collection(..) | NodeKind::Record(_) => self.child(0).is_none(),
            NodeKind::Call(call) => call.arguments.is_empty() && self.constructed_kind().is_some(),
            _ => false,
        }
    }

    fn result_size(self) -> Size {
        let calls = &self.costs().calls;
        if let Some(limit) = self.applies(&calls.limits) {
            return largest(limit.arguments).min(Size::Unknown);
        }
        if let Some(split) = self.applies(&calls.splits) {
            // A split on a mark gives the few parts of a name or a path; one on blanks gives a text's words.
            let mark = split
                .arguments
                .first()
                .map(|it| it.node().as_text().is_none_or(|own| !own.trim().is_empty()));
            let most = if mark == Some(true) { Size::Unknown } else { Size::Shown };
            return largest(split.subject).min(most);
        }
        if self.is_query() || self.applies(&calls.reads).is_some() || self.is_of_request() {
            let size = if self.is_of_request() { self.request_size() } else { Size::Shown };
            return if self.is_limited() { Size::Unknown } else { size };
        }
        if let Some(collection) = self.viewed() {
            return collection.size();
        }
        if self.applies(&calls.joins).is_some() {
            return largest(self.joined());
        }
        if self.constructed_kind().is_some() {
            return if let [only] = self.arguments().collect::<Vec<_>>()[..] {
                only.size()
            } else {
                Size::Fixed
            };
        }
        // What a function makes of its parameters is as large as its arguments, which are not followed.
        let returned = self.callee(false).map(Self::returned).filter(|it| !it.is_empty());
        match returned.map(largest) {
            Some(size @ (Size::Grows | Size::Shown))
                if self
                    .arguments()
                    .next()
                    .is_none_or(|_| largest(self.arguments()) >= Size::Grows) =>
            {
                size
            }
            Some(Size::Fixed) => Size::Fixed,
            _ => Size::Unknown,
        }
    }

    fn variable_size(self) -> Size {
        let Some(variable) = self.variable() else { return Size::Unknown };
        let (values, added) = (self.values(), self.added_size());
        let defined = |it: Self| match it.assigned() {
            Some(_) => Size::Fixed,
            // Part of a pattern.
            None => match it
                .definer()
                .filter(|own| matches!(own.syntax(), NodeKind::Assign(_)))
                .and_then(|own| own.child(1))
            {
                Some(whole) if whole.is_of_request() || whole.underlying().is_query() => {
                    whole.size()
                }
                _ => Size::Unknown,
            },
        };
        let from_outside = match variable.role {
            Role::Param(_) => self.param_size(),
            Role::Receiver => Size::Unknown,
            // Whoever it is lent to fills it.
            Role::Local if added.is_none() && values.iter().all(|it| it.is_empty_container()) => {
                let is_read_into = |it: Self| {
                    it.parent().is_some_and(|call| {
                        call.is_query() || call.applies(&it.costs().calls.reads).is_some()
                    })
                };
                if self.mentions().any(is_read_into) { Size::Shown } else { Size::Unknown }
            }
            Role::Local => Size::Fixed,
        };
        let definitions = self.mentions().filter(|it| it.definer().is_some()).map(defined);
        definitions
            .chain(added)
            .chain([from_outside, largest(values)])
            .max()
            .unwrap_or(Size::Unknown)
    }

    /// Whether callers choose this parameter. A callback gets one item, and a component what one screen shows.
    fn is_input(self) -> bool {
        let Some(variable) = self.variable() else { return false };
        let function = self.at(variable.declaration);
        let is_callback = function.parent().is_some_and(|it| it.node().as_call().is_some());
        !function.is_component() && !is_callback
    }

    pub fn is_component(self) -> bool {
        self.file().path.ends_with('x')
            && self.as_function().is_some_and(|it| it.name.starts_with(char::is_uppercase))
    }

    fn param_size(self) -> Size {
        if let Some(argument) = self.callback_argument() {
            return argument.size();
        }
        let Some((variable, (_, param))) = self.variable().zip(self.param()) else {
            return Size::Unknown;
        };
        if param.is_rest || !self.is_input() {
            return Size::Unknown;
        }
        let function = &self.file().module.functions[variable.owner];
        let given = self.given();
        if (function.is_private || function.parent != Some(TOP_LEVEL)) && !given.is_empty() {
            return largest(given);
        }
        let is_counted = self.mentions().any(|it| it.given_to(&it.costs().calls.ranges).is_some());
        match self.kind() {
            _ if self.noun().is_some_and(|it| NAMES.counts.has(&it)) => Size::Grows,
            Some(Kind::Text | Kind::Bytes | Kind::Single) => Size::Unknown,
            None if is_counted
                || param.ty.is_some()
                || self.noun().is_some_and(|it| NAMES.scalars.has(&it)) =>
            {
                Size::Unknown
            }
            _ => largest(given).max(Size::Grows),
        }
    }

    /// How much is added to the variable or field, if anything is.
    fn added_size(self) -> Option<Size> {
        let is_stack = self.mentions().any(|it| it.is_popped());
        let sizes = self.mentions().filter_map(|site| {
            let added = largest(site.addition()?).min(
                if site.is_updated() && self.kind() == Some(Kind::Text) {
                    Size::Unknown
                } else {
                    Size::Shown
                },
            );
            let around = site.repetitions();
            let passes =
                around.iter().filter(|it| it.keeps(site) && !it.caps(site)).map(|it| it.passes());
            let outermost = around.last().map_or(site, |it| it.whole());
            let is_shared = self.variable().is_none_or(|it| it.owner != outermost.function_id());
            let size = passes.chain([added]).chain(is_shared.then_some(Size::Unknown)).max()?;
            // A stack in a recursion is only as deep as the recursion.
            let unwinds = is_stack && around.iter().any(|it| it.form == Form::Recursion);
            Some(if unwinds { Size::Fixed } else { size })
        });
        sizes.max()
    }

    fn is_popped(self) -> bool {
        self.given_to(&self.costs().calls.takes).is_some_and(|it| it.arguments().next().is_none())
    }
}

impl<'a> Repetition<'a> {
    pub fn passes(self) -> Size {
        match (self.form, self.over) {
            (Form::Events, _) => Size::Grows,
            (Form::Recursion, _) => {
                let calls = self.code.self_calls();
                // A retry passes on what it was given.
                let descends = |call: &&Code<'a>| {
                    call.arguments()
                        .any(|it| it.param().is_none() && it.free_variables().count() > 0)
                };
                let branches = calls.iter().filter(descends).count() > 1
                    || calls
                        .iter()
                        .any(|it| it.repetitions().iter().any(|own| own.code != self.code));
                if branches { Size::Grows } else { Size::Unknown }
            }
            _ if self.is_logarithmic() => Size::Fixed,
            _ if self.reads_input() => Size::Shown,
            _ if self.is_work_list() => Size::Grows,
            (_, Some(over)) if self.stops_at_an_item(over) => over.size().min(Size::Unknown),
            (_, Some(over)) => over.size(),
            (_, None) => Size::Unknown,
        }
    }

    /// Whether the loop's condition tests an item, as one that trims a list does.
    fn stops_at_an_item(self, list: Code<'a>) -> bool {
        let is_item = |it: Code<'a>| {
            matches!(it.syntax(), NodeKind::Index(..))
                && it.child(0).is_some_and(|own| own.is_same(list))
        };
        self.condition().is_some_and(|it| it.descendants().any(is_item))
    }

    fn condition(self) -> Option<Code<'a>> {
        let NodeKind::Loop(repeat) = self.code.syntax() else { return None };
        self.code.child(0).filter(|_| repeat.each.is_none() && repeat.condition.is_some())
    }

    /// Whether a number in the loop's condition is divided, multiplied or shifted on each pass.
    fn is_logarithmic(self) -> bool {
        let is_scaled = |it: Code<'a>| {
            it.assigned().filter(|_| self.code.contains(it)).is_some_and(|value| {
                use Operator::{Arithmetic, Multiply, Quotient};
                matches!(value.syntax(), NodeKind::Binary(Arithmetic | Multiply | Quotient, ..))
                    && value
                        .pair()
                        .is_some_and(|(old, by)| old.is_same(it) && by.integer().is_some())
            })
        };
        let names = self.condition().into_iter().flat_map(Code::free_variables);
        names.flat_map(Code::mentions).any(is_scaled)
    }

    /// A loop that adds to the list that it drains visits a whole graph.
    pub fn is_work_list(self) -> bool {
        matches!(self.code.syntax(), NodeKind::Loop(it) if it.each.is_none())
            && self.over.is_some_and(|list| {
                list.is_added_to_in(self.code)
                    && !matches!(list.kind(), Some(Kind::Single | Kind::Text | Kind::Bytes) | None)
            })
    }

    /// Whether each pass takes the next part of some input.
    fn reads_input(self) -> bool {
        let NodeKind::Loop(repeat) = self.code.syntax() else { return false };
        let is_read = |it: Code<'a>| {
            it.applies(&it.costs().calls.reads)
                .is_some_and(|read| read.subject.is_none_or(|from| !self.renews_root(from)))
                && it.ancestors().find(|own| matches!(own.syntax(), NodeKind::Loop(_)))
                    == Some(self.code)
        };
        repeat.each.is_none()
            && self.over.is_none_or(|it| it.size() > Size::Fixed)
            && self.code.descendants().any(is_read)
    }

    fn renews_root(self, value: Code<'a>) -> bool {
        value.root().variable().is_some_and(|it| self.code.contains(value.at(it.declaration)))
    }

    /// Whether the loop holds the container's length against a limit.
    pub fn caps(self, container: Code<'a>) -> bool {
        container.mentions().filter(|it| self.code.contains(*it)).any(|mention| {
            let mut lengths = mention.user().into_iter().chain(mention.parent());
            let Some(length) = lengths.find(|it| it.measured() == Some(mention)) else {
                return false;
            };
            let Some(test) = length.parent() else { return false };
            let compares = matches!(
                test.syntax(),
                NodeKind::Binary(
                    Operator::Less
                        | Operator::LessOrEqual
                        | Operator::Greater
                        | Operator::GreaterOrEqual
                        | Operator::Equal,
                    ..
                )
            );
            compares
                && test.pair().is_some_and(|(left, limit)| {
                    left == length
                        && limit.integer().is_none_or(|it| it > 1)
                        && limit.counted() == limit
                        && !self.varies(limit)
                })
        })
    }
}
