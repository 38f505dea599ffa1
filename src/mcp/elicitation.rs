//! Putting a run's question to the person, in each revision of the protocol.

use std::collections::HashSet;
use std::sync::Mutex;

use cycle::{Error, Result, Via};
use engine::{History, Reply};
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    InputRequest, InputRequiredResult, ProtocolVersion,
};
use serde_json::json;

use super::Context;
use super::lock::locked;
use crate::text::asking::Asking;

const KEY: &str = "decision";

/// The questions that have been put, so that a poll does not ask again after a cancel.
#[derive(Default)]
pub struct Questions(Mutex<HashSet<String>>);

pub enum Asked {
    /// There is no question, no way to ask, or the person did not choose.
    Undecided,
    Answered(Reply),
    /// The client asks, and repeats the call with the answer.
    Later(InputRequiredResult),
}

impl Questions {
    pub fn forget(&self) {
        locked(&self.0).clear();
    }

    pub async fn put(&self, history: &History, context: &Context) -> Asked {
        let (asked_at, ability) =
            (history.records.len(), context.client_capabilities().and_then(|it| it.elicitation));
        let can_ask = ability.is_some_and(|it| it.form.is_some() || it.url.is_none());
        let name = format!("{} {asked_at}", history.id());
        let version = context.protocol_version();
        let is_since = |first: ProtocolVersion| {
            version.as_ref().is_some_and(|it| it.as_str() >= first.as_str())
        };
        let asking = Asking::about(history).filter(|_| can_ask);
        let Some(form) = asking.and_then(|it| form(&it, is_since(ProtocolVersion::V_2025_11_25)))
        else {
            return Asked::Undecided;
        };
        if !locked(&self.0).insert(name.clone()) {
            return Asked::Undecided;
        }
        if is_since(ProtocolVersion::V_2026_07_28) {
            let request = (KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form)));
            return Asked::Later(InputRequiredResult::new(Some([request].into()), Some(name)));
        }
        let result = context.peer.create_elicitation(form).await.ok();
        result.and_then(|it| reply(it, asked_at)).map_or(Asked::Undecided, Asked::Answered)
    }

    /// The run and the person's reply, if this call repeats one that returned `Asked::Later`.
    pub fn brought_by(
        &self,
        call: &CallToolRequestParams,
    ) -> Result<Option<(String, Option<Reply>)>> {
        let Some(name) = &call.request_state else { return Ok(None) };
        let parts = name.split_once(' ').filter(|_| locked(&self.0).contains(name));
        let Some((run, Ok(asked_at))) = parts.map(|(run, at)| (run, at.parse())) else {
            let hint = "call `answer` with no arguments to have the person asked again";
            return Err(Error::new("this server did not put that question", hint));
        };
        let response = call.input_responses.as_ref().and_then(|responses| responses.get(KEY));
        let result = response.and_then(|it| serde_json::from_value(it.clone()).ok());
        Ok(Some((run.to_owned(), result.and_then(|it| reply(it, asked_at)))))
    }
}

fn form(asking: &Asking<'_>, has_one_of: bool) -> Option<ElicitRequestParams> {
    let options = || asking.options.iter();
    let mut answer = json!({"type": "string", "title": "Your decision"});
    if has_one_of {
        answer["oneOf"] =
            options().map(|it| json!({"const": it.id(), "title": it.label()})).collect();
    } else {
        answer["enum"] = options().map(|it| it.id()).collect();
        answer["enumNames"] = options().map(|it| it.label()).collect();
    }
    let schema = json!({
        "type": "object",
        "properties": {
            "answer": answer,
            "reason": {"type": "string", "title": "Why, for the record"},
        },
        "required": ["answer"],
    });
    let requested_schema = serde_json::from_value(schema).ok()?;
    Some(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: asking.text.clone(),
        requested_schema,
    })
}

/// A client with nobody to ask declines or cancels, so neither is an answer.
fn reply(result: ElicitResult, asked_at: usize) -> Option<Reply> {
    let content = result.content.filter(|_| result.action == ElicitationAction::Accept)?;
    Some(Reply {
        answer: content["answer"].as_str()?.to_owned(),
        via: Via::Elicitation,
        reason: content["reason"].as_str().map(str::to_owned),
        asked_at: Some(asked_at),
    })
}
