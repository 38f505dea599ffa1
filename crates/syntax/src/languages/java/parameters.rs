//! What annotations say about where a parameter or a field gets its value.

use super::{Lowerer, Syntax, declaration, has_modifier, name, span};
use crate::ir::{Node, NodeKind, PATTERN_TYPES, Span, Type};
use crate::text::pattern::patterns;

const PRINCIPAL: &str = "org.springframework.security.core.annotation.AuthenticationPrincipal";
const BOUND: &str = "org.springframework.web.bind.annotation.RequestParam";

patterns! {
    unicode:
    /// The literal, or the name of the constant, that `@Pattern` is given.
    REGEXP = r#"\bregexp\s*=\s*("(?:\\.|[^"\\])*"|[\w.]+)\s*[,)]"#;
    /// A project's own annotation, by which an argument resolver supplies a parameter.
    CURRENT_USER = "^(Current|Log(ged|in)|Auth(enticated|User|Member)|Session|Tenant|(User|Member)(Id)?$)";
}

impl Lowerer<'_> {
    /// The annotations that a parameter has in effect, though they are not written.
    pub(super) fn implied_decorators(&mut self, param: Syntax<'_>) -> Vec<Node> {
        let own = self.annotation_texts(param);
        // Spring gives a bare `Map` its own model.
        let is_model = own.is_empty()
            && self.code_of(param, "type").starts_with("Map<")
            && param.parent().and_then(|it| it.parent()).is_some_and(|it| {
                self.annotation_texts(it).iter().any(|it| it.0.ends_with("Mapping"))
            });
        let implied = if is_model || own.iter().any(|(name, _)| CURRENT_USER.is_match(name)) {
            PRINCIPAL
        } else if own.is_empty() && self.is_input_of_inherited_route(param) {
            BOUND
        } else {
            return Vec::new();
        };
        let at = Span::at(span(param).start);
        vec![NodeKind::call(self.library(implied, at), []).at(at)]
    }

    /// A controller's routes may be declared on an interface, which is often generated.
    fn is_input_of_inherited_route(&self, param: Syntax<'_>) -> bool {
        let Some(method) = param.parent().and_then(|list| list.parent()) else { return false };
        let mut of_class = self.classes.last().into_iter().flat_map(|it| &it.annotations);
        self.code_of(param, "type") == "String"
            && of_class.any(|(name, _)| *name == "RestController")
            && has_modifier(method, "public")
            && self.annotation_texts(method).iter().any(|(name, _)| *name == "Override")
            && !self.annotation_texts(method).iter().any(|(name, _)| name.ends_with("Mapping"))
    }

    pub(super) fn validated_type(&self, declaration: Syntax<'_>) -> Option<Type> {
        let (_, arguments) =
            self.annotation_texts(declaration).into_iter().find(|it| it.0 == "Pattern")?;
        let name = match REGEXP.captures(arguments).as_ref().map_or("", |it| &it[1]) {
            literal if literal.starts_with('"') => {
                format!("/{}/", super::strings::value_of(literal))
            }
            constant => constant.to_owned(),
        };
        Some(Type { name: PATTERN_TYPES[1].into(), arguments: vec![Type::named(name)] })
    }

    /// Statements that give the parameters with such a constraint that type.
    pub(super) fn validations(&self, params: &[Syntax<'_>]) -> Vec<Node> {
        let validation = |&param: &Syntax<'_>| {
            let (ty, at) = (self.validated_type(param)?, Span::at(span(param).end));
            let own = name(self.code_of(param, "name"), at);
            Some(declaration(own.clone(), Some(ty), own).at(at))
        };
        params.iter().filter_map(validation).collect()
    }
}
