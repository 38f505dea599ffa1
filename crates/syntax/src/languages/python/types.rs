//! Lowers type annotations.

use ruff_python_ast::Expr;

use super::Lowerer;
use super::constraints::checked_type;
use crate::ir::Type;

const MAX_TYPE_DEPTH: usize = 8;

impl Lowerer {
    pub(super) fn constrained_type(
        &self,
        annotation: &Expr,
        default: Option<&Expr>,
    ) -> Option<Type> {
        let declarations = self.metadata(annotation).iter().chain([annotation]).chain(default);
        checked_type(declarations).or_else(|| self.declared_type(annotation))
    }

    /// What follows the type in `Annotated[type, ...]`.
    pub(super) fn metadata<'e>(&self, annotation: &'e Expr) -> &'e [Expr] {
        let Expr::Subscript(it) = annotation else { return &[] };
        match (self.declared_type(&it.value), &*it.slice) {
            (Some(outer), Expr::Tuple(parts))
                if self.builder.module.type_name(&outer) == "Annotated" =>
            {
                parts.elts.get(1..).unwrap_or_default()
            }
            _ => &[],
        }
    }

    pub(super) fn declared_type(&self, annotation: &Expr) -> Option<Type> {
        self.type_within(annotation, MAX_TYPE_DEPTH)
    }

    fn type_within(&self, annotation: &Expr, depth: usize) -> Option<Type> {
        let depth = depth.checked_sub(1)?;
        match annotation {
            Expr::Name(name) => Some(Type::named(name.id.as_str())),
            Expr::StringLiteral(text) => Some(Type::named(text.value.to_str())),
            Expr::Attribute(it) => Some(Type::named(format!(
                "{}.{}",
                self.type_within(&it.value, depth)?.name,
                it.attr
            ))),
            Expr::BinOp(union) if union.right.is_none_literal_expr() => {
                self.type_within(&union.left, depth)
            }
            Expr::Subscript(it) => {
                let outer = self.type_within(&it.value, depth)?;
                let parts = match &*it.slice {
                    Expr::Tuple(tuple) => &tuple.elts[..],
                    single => std::slice::from_ref(single),
                };
                let mut arguments = parts.iter().filter_map(|part| self.type_within(part, depth));
                match self.builder.module.type_name(&outer) {
                    "Optional" | "Annotated" | "Final" | "ClassVar" => arguments.next(),
                    "Literal" => Some(outer),
                    _ => Some(Type { arguments: arguments.collect(), ..outer }),
                }
            }
            _ => None,
        }
    }
}
