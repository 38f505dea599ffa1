//! The shapes of models' replies, in the part of JSON Schema that every vendor enforces:
//! all fields required, no others allowed, and no ranges.

use cycle::backend::Errand;
use cycle::{Kind, Severity};
use serde_json::{Value, json};

pub(crate) fn of(errand: Errand) -> Value {
    let text = || json!({"type": "string"});
    let flag = || json!({"type": "boolean"});
    let line = || json!({"type": ["integer", "null"]});
    let choice = |words: &[&str]| json!({"type": "string", "enum": words});
    let list = |fields| json!({"type": "array", "items": object(fields)});
    object(match errand {
        Errand::Review => json!({
            "findings": list(json!({
                "path": text(),
                "side": choice(&["new", "old"]),
                "line": line(),
                "quote": text(),
                "scenario": text(),
                "message": text(),
                "help": text(),
                "kind": choice(&Kind::ALL.map(Kind::name)),
                "severity": choice(&Severity::ALL.map(Severity::name)),
            })),
            "earlier": list(json!({"id": text(), "fixed": flag(), "line": line()})),
        }),
        Errand::Check => {
            json!({"reason": text(), "refuted": flag(), "path": text(), "quote": text()})
        }
        Errand::Fix => json!({
            "edits": list(json!({"path": text(), "old": text(), "new": text()})),
            "disputes": list(json!({"id": text(), "reason": text()})),
        }),
    })
}

fn object(fields: Value) -> Value {
    let names: Vec<&String> = fields.as_object().into_iter().flat_map(|it| it.keys()).collect();
    json!({"type": "object", "properties": fields, "required": names, "additionalProperties": false})
}
