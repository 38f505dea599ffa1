//! Macros. Those whose meaning is known are lowered as that; any other is a call of `name!`.

use tree_sitter::Node as Syntax;

use super::items::patterns_in;
use super::parse::Parsed;
use super::scopes::is_number;
use super::statements::perhaps;
use super::strings::{formatted, literal};
use super::tokens::{Kind, Run};
use super::types::extracted;
use super::{Lowerer, field, items_of};
use crate::ir::*;
use crate::languages::ParseError;
use crate::languages::builder::{Lowering, balanced};
use crate::languages::syntax_tree::{children, span};
use crate::text::pattern::patterns;

/// Each level is parsed again.
pub(super) const MAX_MACRO_DEPTH: usize = 64;

patterns! {
    unicode:
    /// By convention, these leave the function. `error!` only logs.
    LEAVING = r"^(panic|unreachable|unimplemented|todo|err|die|abort|throw|reject|([a-z_]+_)?bail|(err|bail|return)_[a-z_]+)$";
}

impl<'s> Lowerer<'s> {
    /// Its path, and the position of its opening bracket.
    fn macro_parts(&self, node: Syntax<'_>) -> (Vec<&'s str>, usize) {
        let first = self.tokens.at(node.start_byte());
        let first = first + usize::from(self.tokens.code(first) == "::");
        let (path, mark) = self.tokens.path(&(first..self.tokens.all().end));
        (self.unaliased(path), mark + 1)
    }

    fn within_macro(&mut self, place: Span, lower: impl FnOnce(&mut Self) -> NodeKind) -> NodeKind {
        if self.macro_depth >= MAX_MACRO_DEPTH {
            let message = format!("macros are nested over {MAX_MACRO_DEPTH} levels deep");
            self.error.get_or_insert(ParseError { offset: place.start, message });
            return NodeKind::nothing();
        }
        self.macro_depth += 1;
        let kind = lower(self);
        self.macro_depth -= 1;
        kind
    }

    /// A macro among a module's items often wraps items, or blocks of them.
    pub(super) fn item_macro(&mut self, node: Syntax<'_>, nodes: &mut Vec<Node>) {
        let (path, open) = self.macro_parts(node);
        let Some(body) =
            self.tokens.inside(open).filter(|_| !path.iter().any(|it| it.contains("test")))
        else {
            return;
        };
        self.within_macro(span(node), |this| {
            if !this.wrapped_items(body.clone(), nodes) {
                let blocks = this.tokens.outermost(body).filter(|&it| this.tokens.code(it) == "{");
                for block in blocks.filter_map(|it| this.tokens.inside(it)).collect::<Vec<_>>() {
                    this.wrapped_items(block, nodes);
                }
            }
            NodeKind::nothing()
        });
    }

    fn wrapped_items(&mut self, run: Run, nodes: &mut Vec<Node>) -> bool {
        let starts_item = |it| {
            matches!(
                self.tokens.code(it),
                "fn" | "struct"
                    | "enum"
                    | "impl"
                    | "trait"
                    | "mod"
                    | "use"
                    | "static"
                    | "const"
                    | "type"
                    | "!"
            )
        };
        let is_likely = self.tokens.outermost(run.clone()).any(starts_item)
            && self.tokens.code(run.start) != "if";
        let parsed = is_likely.then(|| Parsed::fragment(&self.tokens, "", run, "")).flatten();
        let Some(parsed) = parsed else { return false };
        self.declare_items(parsed.root(), self.scopes.current);
        self.statements(parsed.root(), nodes);
        true
    }

    pub(super) fn macro_call(&mut self, node: Syntax<'_>) -> NodeKind {
        let ((path, open), place) = (self.macro_parts(node), span(node));
        let (Some(&name), Some(body)) = (path.last(), self.tokens.inside(open)) else {
            return NodeKind::nothing();
        };
        self.within_macro(place, |this| {
            let known = match name {
                "vec" | "smallvec" => this.parsed("[", body.clone(), "];", Self::array),
                "matches" => this.matches(body.clone()),
                "json" | "doc" | "bson" | "context" if !body.is_empty() => {
                    let is_braced = matches!(name, "doc" | "context");
                    Some(if is_braced {
                        this.object(body.clone())
                    } else {
                        this.data(body.clone()).kind
                    })
                }
                // Their tokens are not code that runs.
                "stringify" | "cfg" | "quote" | "quote_spanned" | "parse_quote" | "asm" => {
                    Some(NodeKind::nothing())
                }
                _ => None,
            };
            known.unwrap_or_else(|| {
                let arguments = this.macro_arguments(open, body);
                let callee = this.macro_name(
                    &path,
                    Span::new(place.start, this.tokens.span(&(open..open)).start),
                );
                this.expansion(name, Call { callee, arguments }, place)
            })
        })
    }

    fn macro_name(&mut self, path: &[&'s str], place: Span) -> Node {
        let (name, members) =
            (path.last().copied().unwrap_or_default(), self.scopes.full_path(path));
        let marked = Name::from(format!("{name}!"));
        if members.len() < 2 || members[0] == "std" {
            return NodeKind::Name(marked).at(place);
        }
        match self.path(&members, place).kind {
            NodeKind::Field(module, _) => NodeKind::Field(module, marked).at(place),
            _ => NodeKind::Name(marked).at(place),
        }
    }

    fn expansion(&mut self, name: &str, mut call: Call, place: Span) -> NodeKind {
        let values = |arguments: Vec<Argument>| arguments.into_iter().map(|it| it.value);
        match (name, call.arguments.len()) {
            ("format" | "format_args" | "formatdoc" | "format_compact", 1..) => {
                self.template(call.arguments, place).kind
            }
            ("concat", _) => NodeKind::Template(values(call.arguments).collect()),
            ("try" | "r#try" | "indoc" | "ready" | "pin", 1) => call.arguments.remove(0).value.kind,
            ("join" | "try_join", _) => {
                NodeKind::Collection(Shape::Tuple, values(call.arguments).collect())
            }
            ("write" | "writeln", 2..) => {
                let writer = call.arguments.remove(0).value;
                let (method, rest) = (
                    Span::new(place.start, writer.span.end),
                    Span::new(writer.span.end, place.end),
                );
                NodeKind::call(
                    NodeKind::Field(Box::new(writer), "write_fmt".into()).at(method),
                    [self.template(call.arguments, rest)],
                )
            }
            ("assert" | "ensure", 1..) | ("assert_eq" | "assert_ne", 2..) => {
                let mut rest = call.arguments.split_off(1);
                let mut test = call.arguments.remove(0).value;
                if let Some(operator) =
                    [("assert_eq", Operator::Equal), ("assert_ne", Operator::NotEqual)]
                        .iter()
                        .find(|it| it.0 == name)
                {
                    let other = rest.remove(0).value;
                    let both = Span::new(test.span.start, other.span.end);
                    test = NodeKind::binary(operator.1, test, other).at(both);
                }
                let (tested, after) = (test.span, Span::new(test.span.end, place.end));
                let message = NodeKind::Unknown(values(rest).collect()).at(after);
                NodeKind::branch(
                    NodeKind::Not(Box::new(test)).at(tested),
                    NodeKind::Throw(Some(Box::new(message))).at(after),
                    None,
                )
            }
            _ if LEAVING.is_match(name) => {
                NodeKind::Throw(Some(Box::new(NodeKind::Call(Box::new(call)).at(place))))
            }
            ("print" | "println" | "eprint" | "eprintln", 1..) => {
                NodeKind::call(call.callee, [self.template(call.arguments, place)])
            }
            _ => NodeKind::Call(Box::new(call)),
        }
    }

    fn template(&mut self, mut arguments: Vec<Argument>, place: Span) -> Node {
        let format = arguments.remove(0).value;
        let code =
            self.text.get(format.span.start as usize..format.span.end as usize).unwrap_or_default();
        let parts = match format.as_text() {
            Some(_) if code.ends_with(['"', '#']) => {
                formatted(code, format.span, arguments, &mut |name, at| self.path(&[name], at))
            }
            _ => [format].into_iter().chain(arguments.into_iter().map(|it| it.value)).collect(),
        };
        NodeKind::Template(parts.into_iter().map(|it| self.hole(it)).collect()).at(place)
    }

    fn hole(&self, value: Node) -> Node {
        let place = value.span;
        match self.declared_type(&value).map(|ty| extracted(ty).unwrap_or(ty)) {
            Some(ty) if is_number(&ty.name) => {
                NodeKind::Formatted { value: Box::new(value), as_number: true }.at(place)
            }
            _ => value,
        }
    }

    fn parsed<T>(
        &mut self,
        before: &str,
        run: Run,
        after: &str,
        lower: impl FnOnce(&mut Self, Syntax<'_>) -> T,
    ) -> Option<T> {
        let parsed = Parsed::fragment(&self.tokens, before, run, after)?;
        Some(lower(self, parsed.expression()?))
    }

    fn macro_arguments(&mut self, open: usize, body: Run) -> Vec<Argument> {
        let unnamed = |value| Argument { keyword: None, value };
        let pieces = self.tokens.split(body.clone(), &[","]);
        let listed = match self.tokens.code(open) {
            _ if pieces.iter().all(|it| it.len() == 1) => {
                pieces.into_iter().map(|it| self.piece(it).map(unnamed)).collect()
            }
            "{" => self.parsed("{", body.clone(), "}", |this, block| {
                vec![unnamed(perhaps(this.expression(block)))]
            }),
            _ => None,
        };
        let listed = listed.or_else(|| {
            self.parsed("[", body.clone(), "];", |this, list| {
                let argument = |item: Syntax<'_>| match field(item, "left")
                    .filter(|_| item.kind() == "assignment_expression")
                {
                    Some(name) => Argument {
                        keyword: Some(this.name(name).into()),
                        value: this.expression_in(item, "right"),
                    },
                    None => unnamed(this.expression(item)),
                };
                children(list).into_iter().map(argument).collect()
            })
        });
        listed.unwrap_or_else(|| self.loose(body).into_iter().map(unnamed).collect())
    }

    /// Whatever reads as code in a macro with a syntax of its own.
    fn loose(&mut self, run: Run) -> Vec<Node> {
        let mut nodes = Vec::new();
        for piece in self.tokens.split(run, &[",", ";", "=>"]) {
            if let Some(node) = self.piece(piece.clone()) {
                let may_leave = !matches!(
                    node.kind,
                    NodeKind::Name(_) | NodeKind::Constant(_) | NodeKind::Field(..)
                );
                nodes.push(if may_leave { perhaps(node) } else { node });
                continue;
            }
            for open in self.tokens.outermost(piece).collect::<Vec<_>>() {
                let Some(inside) = self.tokens.inside(open).filter(|it| !it.is_empty()) else {
                    continue;
                };
                let whole = open..inside.end + 1;
                let place = self.tokens.span(&whole);
                let read = |this: &mut Self| {
                    this.within_macro(place, |this| NodeKind::Block(this.loose(inside)))
                };
                nodes.push(perhaps(self.piece(whole).unwrap_or_else(|| self.nested(place, read))));
            }
        }
        nodes
    }

    /// One expression.
    fn piece(&mut self, run: Run) -> Option<Node> {
        let (code, place) = (self.tokens.code(run.start), self.tokens.span(&run));
        match (run.len(), self.tokens.kind(run.start)?) {
            (1, Kind::Word)
                if !matches!(code, "true" | "false" | "break" | "continue" | "return") =>
            {
                Some(self.path(&[code], place))
            }
            (1, Kind::Literal) => Some(literal(code).at(place)),
            _ => self.parsed("(", run, ");", |this, node| this.expression(node)),
        }
    }

    fn matches(&mut self, body: Run) -> Option<NodeKind> {
        let comma = self.tokens.outermost(body.clone()).find(|&it| self.tokens.code(it) == ",")?;
        let end = body.end - usize::from(self.tokens.code(body.end - 1) == ",");
        let (value, place) = (self.piece(body.start..comma)?, self.tokens.span(&body));
        self.parsed("match x{", comma + 1..end, "=>x}", |this, node| {
            let head = field(items_of(node, "body").pop()?, "pattern")?;
            let pattern = *patterns_in(head).first()?;
            let (first, subject) = this.held(value, None);
            let mut tests =
                vec![this.test(pattern, &subject).unwrap_or(NodeKind::nothing().at(span(pattern)))];
            if let Some(guard) = field(head, "condition") {
                let nodes = this.scoped(|this| {
                    let mut nodes = this.matched(pattern, &subject);
                    nodes.push(this.expression(guard));
                    nodes
                });
                tests.push(NodeKind::Block(nodes).at(span(guard)));
            }
            let test = balanced(Operator::And, tests).kind.at(place);
            Some(NodeKind::Block(first.into_iter().chain([test]).collect()))
        })?
    }

    /// JSON, with expressions among its values.
    fn data(&mut self, run: Run) -> Node {
        let place = self.tokens.span(&run);
        match self.tokens.inside(run.start).filter(|inside| inside.end + 1 == run.end) {
            Some(inside) if self.tokens.code(run.start) == "{" => {
                self.nested(place, |this| this.object(inside))
            }
            Some(inside) if self.tokens.code(run.start) == "[" => self.nested(place, |this| {
                NodeKind::Collection(
                    Shape::List,
                    this.tokens.split(inside, &[","]).into_iter().map(|it| this.data(it)).collect(),
                )
            }),
            _ => self.piece(run).unwrap_or(NodeKind::nothing().at(place)),
        }
    }

    fn object(&mut self, run: Run) -> NodeKind {
        let entries = self.tokens.split(run, &[","]).into_iter().filter_map(|entry| {
            let mark = self
                .tokens
                .outermost(entry.clone())
                .find(|&it| matches!(self.tokens.code(it), ":" | "=>"));
            let (key, value) = mark
                .map_or((entry.clone(), entry.clone()), |at| (entry.start..at, at + 1..entry.end));
            let key = match mark.map(|it| self.tokens.code(it)) {
                Some(":") => self.piece(key)?,
                _ => NodeKind::text(self.tokens.code(key.start))
                    .at(Span::at(self.tokens.span(&key).start)),
            };
            Some((key, self.data(value)))
        });
        NodeKind::Record(entries.collect())
    }
}
