//! The fix for a part of a query that cannot be a parameter: refuse a value of any other shape.

use semantic::project::Project;
use syntax::Language;
use syntax::file::{File, Place};
use syntax::ir::{Node, NodeKind};
use syntax::text::pattern::patterns;
use syntax::text::words::last_word;
use taint::{Flow, StepKind};

use super::imports::Wanted;
use super::layout::{fresh_name, quoted_like};
use super::position::{GAP, Position, Role, is_number};
use super::refusal::{Refusal, Tested};
use super::strings::{text_around, whole_string};
use super::{Edit, Fix, Origins, Sort, bind_parameters, go, java_type_of, of_language};

patterns! {
    unicode:
    SORTED = r"(?i)\border\s+by\s+([\w.§]+(\s+(asc|desc|§))?\s*,\s*)*(\w+\.)?(?<column>[\w.§]+\s+)?$";
    AFTER_SORT = r"(?i)^(\s*($|[,;)])|\s+(§|(asc|desc|limit|offset|nulls|collate|fetch|for)\b))";
    OWN_SORT = r"(?i)^[ ,]*([\w.]+( (asc|desc))?[ ,]*)?(, ?[\w.]+( (asc|desc))?)*$";
    SORTS = r"\.(Order|orderByRaw|orderBy|addOrderBy)$";
    DIRECTION = r"(?i)^[ _.]*(asc|desc)?$";
    NAMED = r"(?i)\b(from|join|into|update|table|exists|group\s+by)\s+\w*$";
    CLAUSE = r"(?i)\b(set|where|and|or)\s+$";
    COMPARED = r"(?i)^\s*([=<>!]|(i?like|in|is)\b)";
    QUOTED = r"'[^']*'";
}

/// From the one that a maintainer would most want, to the last resort.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Shape {
    Order,
    Direction,
    Numbers,
    Count,
    Number,
    /// All of a builder's sort order, which may be empty.
    Ordering,
    Word,
    Name,
    Text,
}

impl Shape {
    fn pattern(self) -> &'static str {
        match self {
            Self::Order => r"[\w.]+( (asc|desc))?(, ?[\w.]+( (asc|desc))?)*",
            Self::Ordering => r"([\w.]+( (asc|desc))?(, ?[\w.]+( (asc|desc))?)*)?",
            Self::Direction => "(asc|desc)?",
            Self::Word => r"-?[\w.]+",
            Self::Numbers => r"[\d, ]*",
            Self::Count => r"-?\d+",
            Self::Number => r"-?\d+(\.\d+)?",
            Self::Name => r"\w+",
            Self::Text => r"[^\x22\x27\\]*",
        }
    }

    fn message(self) -> &'static str {
        match self {
            Self::Order | Self::Ordering | Self::Direction => "Invalid sort order",
            Self::Word => "Invalid value",
            Self::Numbers | Self::Count | Self::Number => "Invalid number",
            Self::Name => "Invalid name",
            Self::Text => "Invalid character",
        }
    }
}

/// Binds what can be bound, and tests the rest.
pub fn bind_or_test<'p>(project: &Project<'_>, flows: &[&Flow<'p>]) -> Option<Fix> {
    let bind = |flows: &[&Flow<'p>]| {
        of_language(project, flows).or_else(|| bind_parameters(project, flows))
    };
    bind_parameters(project, flows).or_else(|| {
        let origins = Origins { project, flows };
        let holes: Vec<_> = flows.iter().map(|it| Hole::of(origins, it)).collect();
        [Shape::Numbers, Shape::Number, Shape::Name, Shape::Text].into_iter().find_map(|last| {
            let is_tested = |it: &Option<Hole<'_>>| it.as_ref().is_some_and(|it| it.shape <= last);
            let rest: Vec<_> =
                flows.iter().zip(&holes).filter(|it| !is_tested(it.1)).map(|it| *it.0).collect();
            let tested = holes.iter().filter(|it| is_tested(it)).flatten();
            // JDBC's fix may prepare the statement earlier, where the tests would come too late.
            let first =
                tested.clone().map(|it| it.file.source.line_start(it.value.span.start)).min();
            let is_early =
                |it: &Edit| it.text.contains("prepareStatement") && Some(it.span.start) < first;
            let bound =
                (!rest.is_empty()).then(|| bind(&rest).filter(|it| !it.edits.iter().any(is_early)));
            (rest.len() < flows.len())
                .then(|| Fix::all(tested.map(|it| it.test(project)).chain(bound)))?
        })
    })
}

struct Hole<'p> {
    file: &'p File,
    value: &'p Node,
    shape: Shape,
    is_text: bool,
    /// The last word of the name under which it came.
    key: String,
}

impl<'p> Hole<'p> {
    /// The first place at which the flow's data stands in a known part of a statement.
    fn of(origins: Origins<'p>, flow: &Flow<'p>) -> Option<Self> {
        let mut steps = flow.steps.iter().filter(|it| matches!(it.kind, StepKind::Embedded(_)));
        steps.clone().find_map(|it| Self::at(origins, it.place)).or_else(|| {
            let order =
                flow.sink.call().filter(|_| SORTS.is_match(flow.callee.as_str()))?.positional(0)?;
            let is_inline = steps
                .all(|it| flow.sink.file == it.place.file && order.span.contains(it.place.span));
            let origin = origins.of(flow.sink.file, order);
            let is_plain = origin.adds_only(|it| OWN_SORT.is_match(it) || DIRECTION.is_match(it));
            (is_inline && is_plain).then(|| Self {
                file: flow.sink.file,
                value: order,
                shape: Shape::Ordering,
                is_text: origin.form.is(Sort::Text),
                key: "order".to_owned(),
            })
        })
    }

    fn at(origins: Origins<'p>, Place { file, span }: Place<'p>) -> Option<Self> {
        let (string, gap) = (whole_string(file, span)?, GAP.to_string());
        let value = file.module.ancestors(span).into_iter().find(|it| it.span == span)?;
        let (before, after) = text_around(string, span, &gap)?;
        let before = QUOTED.replace_all(&before, &gap);
        let origin = origins.of(file, value);
        let position = Position::of(&before, &after, &format!("{before}{GAP}{after}"));
        let is_numeric =
            |text: &str| text.split([',', ' ']).all(|it| it.is_empty() || is_number(it));
        let shape =
            match (SORTED.captures(&before).filter(|_| AFTER_SORT.is_match(&after)), position) {
                _ if before.contains('\'') || before.matches('"').count() % 2 == 1 => origin
                    .is_unescaped(|it| !it.contains(['\'', '"', '\\']))
                    .then_some(Shape::Text)?,
                (Some(sorted), _) if sorted.name("column").is_some() => {
                    let is_direction =
                        |it: &str| ["", "asc", "desc"].contains(&&*it.to_lowercase());
                    origin.adds_only(is_direction).then_some(Shape::Direction)?
                }
                (Some(_), _) => {
                    origin.adds_only(|it| OWN_SORT.is_match(it)).then_some(Shape::Order)?
                }
                (None, Some(it)) if origin.adds_only(is_numeric) => match it.role {
                    Role::Count if !origin.texts.iter().any(|it| it.contains(',')) => Shape::Count,
                    Role::Listed if it.is_of_numbers(&origin.names) => Shape::Numbers,

                    _ if it.takes_number(&origin.names) => Shape::Number,
                    Role::Equal | Role::Written => Shape::Word,
                    _ => return None,
                },
                _ => {
                    let is_word =
                        |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_');
                    let is_name = NAMED.is_match(&before)
                        || CLAUSE.is_match(&before) && COMPARED.is_match(&after);
                    (is_name && origin.adds_only(is_word)).then_some(Shape::Name)?
                }
            };
        let call = value.as_call();
        let key = value
            .last_name()
            .or_else(|| call?.positional(0)?.as_text())
            .or_else(|| call?.positional(0)?.last_name())
            .or_else(|| call?.method().filter(|it| it.1 == "join")?.0.last_name())
            .or_else(|| call?.callee.last_name());
        let key = key.map_or("value".to_owned(), |it| last_word(it));
        (!matches!(value.kind, NodeKind::Formatted { .. })).then_some(Self {
            file,
            value,
            shape,
            is_text: origin.form.is(Sort::Text),
            key,
        })
    }

    fn test(&self, project: &Project<'_>) -> Option<Fix> {
        let (file, value, mut edits) = (self.file, self.value, Vec::<Edit>::new());
        let is_text = match file.language {
            Language::Go => go::is_text(project, file, value),
            Language::Java => {
                self.is_text || java_type_of(file, value).is_some_and(|it| it.name == "String")
            }
            _ => self.is_text,
        };
        let tested = Tested::as_it_is(file, value).or_else(|| {
            let earlier = file.source.code(syntax::ir::Span::new(0, value.span.start));
            let start = file.module.functions[file.module.function_at(value.span)].span.start;
            let rivals = earlier[start as usize..].matches(file.source.code(value.span)).count();
            let name = fresh_name(file, value.span, &format!("{} text", self.key), rivals)?;
            let is_typed = matches!(file.language, Language::Go | Language::Java);
            (is_text || !is_typed).then(|| Tested::in_variable(file, value, name, "String"))
        })?;
        let (name, pattern) = (&tested.name, self.shape.pattern());
        let has_case = self.shape <= Shape::Direction || self.shape == Shape::Ordering;
        let flag = if has_case { "(?i)" } else { "" };
        let condition = match file.language {
            Language::Python => {
                edits.extend(Wanted::module("re").import(file, value.span)?);
                let text = if is_text { name.clone() } else { format!("str({name})") };
                format!(
                    "not re.fullmatch({}, {text})",
                    quoted_like(file, &format!("r\"{flag}{pattern}\""))
                )
            }
            Language::JavaScript => {
                let text = if super::layout::is_typescript(file) {
                    format!("String({name})")
                } else {
                    name.clone()
                };
                format!("!/^{pattern}$/{}.test({text})", if has_case { "i" } else { "" })
            }
            Language::Go if is_text => {
                edits.extend(Wanted::module("regexp").import(file, value.span)?);
                format!("!regexp.MustCompile(`{flag}^{pattern}$`).MatchString({name})")
            }
            Language::Java if is_text => {
                format!("!{name}.matches(\"{flag}{}\")", pattern.replace('\\', r"\\"))
            }
            _ => return None,
        };
        let refusal = Refusal { status: Some(400), message: self.shape.message() };
        let (fix, code) =
            (tested.refused_if(&condition, refusal, edits)?, file.source.code(value.span));
        Some(match self.shape {
            Shape::Name => {
                fix.assuming(format!("a caller may choose any table or column through `{code}`"))
            }
            Shape::Ordering => fix.assuming("callers sort by columns, never by an expression"),
            Shape::Word => {
                fix.assuming(format!("`{code}` is a number or one word, such as `true`"))
            }
            Shape::Text => {
                fix.assuming(format!("`{code}` never needs to hold a quote or a backslash"))
            }
            _ => fix,
        })
    }
}
