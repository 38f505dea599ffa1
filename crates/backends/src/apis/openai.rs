//! OpenAI's Chat Completions API, which many other servers speak too.

use cycle::Usage;
use serde_json::{Value, json};

use super::{Protocol, Unfinished, Vendor};
use crate::usage::count;

pub(crate) struct OpenAi;

impl Protocol for OpenAi {
    fn vendor(&self) -> Vendor {
        Vendor { prefix: "OPENAI", url: "https://api.openai.com/v1", route: "/chat/completions" }
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))))
    }

    fn body(&self, model: &str, prompt: &str, schema: Value, max_tokens: u32) -> Value {
        json!({
            "model": model,
            "max_completion_tokens": max_tokens,
            "messages": [{"role": "user", "content": prompt}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": true, "schema": schema},
            },
        })
    }

    /// Some gateways add a cost.
    fn usage(&self, reply: &Value) -> Usage {
        let usage = &reply["usage"];
        Usage {
            cost: usage["cost"].as_f64(),
            ..count(usage, &["/prompt_tokens"], &["/completion_tokens"])
        }
    }

    fn text(&self, reply: &Value) -> Result<String, Unfinished> {
        let choice = &reply["choices"][0];
        if let Some(why) = choice["message"]["refusal"].as_str().filter(|why| !why.is_empty()) {
            return Err(Unfinished::Refused(why.to_owned()));
        }
        match choice["finish_reason"].as_str().unwrap_or("none") {
            "stop" => Ok(choice["message"]["content"].as_str().unwrap_or_default().to_owned()),
            why @ "length" => Err(Unfinished::CutOff(why.to_owned())),
            why @ "content_filter" => Err(Unfinished::Refused(why.to_owned())),
            why => Err(Unfinished::Other(format!("its finish reason is `{why}`"))),
        }
    }
}
