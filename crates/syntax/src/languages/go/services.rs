//! gRPC services. Their methods take a request of a generated type, which clients use too, so a
//! service is known by the `Unimplemented…Server` that its struct embeds.

use super::is_exported;
use crate::ir::*;

/// A source in the models, and the field that holds it in a service.
const REQUEST: &str = "[rpc]";

/// The field that an embedded type adds if it makes the struct a service.
pub fn marker(embedded: &Type, span: Span) -> Option<Field> {
    let name = embedded.short_name();
    (name.starts_with("Unimplemented") && name.ends_with("Server")).then(|| Field {
        name: REQUEST.into(),
        ty: None,
        value: Some(NodeKind::Name(REQUEST.into()).at(span)),
    })
}

/// Makes a method's request hold that field. The struct may be declared in another file.
pub fn mark_request(owner: &Class, method: &str, params: &mut [Param]) {
    let is_typed =
        |param: &Param, test: fn(&str) -> bool| param.ty.as_ref().is_some_and(|ty| test(&ty.name));
    let request = match params {
        [first, request] if is_typed(first, |it| it.ends_with(".Context")) => request,
        [request, stream] if is_typed(stream, |it| it.contains("Server")) => request,
        _ => return,
    };
    if is_exported(method)
        && owner.role == ClassRole::Extension
        && is_typed(request, |it| it.ends_with("Request") || it.ends_with("Req"))
    {
        let place = Span::at(request.span.start);
        let service = Box::new(NodeKind::Name(owner.name.clone()).at(place));
        request.decorators.push(NodeKind::Field(service, REQUEST.into()).at(place));
    }
}
