//! Takes a random index from the system's secure generator.

use syntax::ir::Span;
use taint::Flow;

use crate::fixes::Edit;
use crate::fixes::imports::Wanted;
use crate::fixes::imports::go::name_of;
use crate::fixes::layout::{Statement, fresh_name};

pub fn secure_index(flow: &Flow<'_>) -> Option<Vec<Edit>> {
    let (file, source, at) = (flow.sink.file, &flow.sink.file.source, flow.sink.span);
    let limit = flow.sink.call().filter(|_| flow.callee == "math/rand.Intn")?.positional(0)?;
    let function = file.module.functions[file.module.function_at(at)].span;
    let rivals = source.code(Span::new(function.start, at.start)).matches(".Intn(").count();
    let name = fresh_name(file, at, "pick", rivals)?;
    let failure = fresh_name(file, at, "pick err", rivals)?;
    let secure = name_of(file, "crypto/rand").unwrap_or("cryptorand");
    let mut edits = Wanted::module("crypto/rand").named(secure).import(file, at)?;
    edits.extend(Wanted::module("math/big").named("big").import(file, at)?);
    let limit = source.code(limit.span);
    let lines = format!(
        "{name}, {failure} := {secure}.Int({secure}.Reader, big.NewInt(int64({limit})))\nif {failure} != nil {{\n\tpanic({failure})\n}}"
    );
    edits.push(Statement::around(file, at)?.before(&lines));
    edits.push(Edit::replace(at, format!("int({name}.Int64())")));
    Some(edits)
}
