//! Models that are reached over HTTP.

mod anthropic;
mod http;
mod openai;

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use cycle::backend::{Backend, Model, Reach};
use cycle::{Error, Usage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use anthropic::Anthropic;
pub(crate) use openai::OpenAi;

use crate::failure::{Failure, Stage};
use crate::prompted::{DEFAULT_CAPACITY, Oracle, Prompted, Question};
use crate::{Limits, schemas};

const DEFAULT_OUTPUT_TOKENS: u32 = 16_000;
/// No tokenizer packs code this tightly, so fewer tokens mean that the server dropped some.
const MAX_BYTES_PER_TOKEN: u64 = 10;
/// No server has a context this small, so a lower count is no count.
const SMALLEST_CONTEXT: u64 = 2000;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[schemars(rename = "Api")]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Setup {
    /// The base URL, if not the vendor's.
    url: Option<String>,
    /// A larger change is sent in parts.
    max_input_bytes: Option<NonZeroUsize>,
    /// The most that one reply may have.
    max_output_tokens: Option<NonZeroU32>,
}

/// One vendor's form of request and reply.
pub(crate) trait Protocol: Sync {
    fn vendor(&self) -> Vendor;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;

    fn body(&self, model: &str, prompt: &str, schema: Value, max_tokens: u32) -> Value;

    fn usage(&self, reply: &Value) -> Usage;

    fn text(&self, reply: &Value) -> Result<String, Unfinished>;
}

pub(crate) struct Vendor {
    /// What the names of its environment variables start with.
    prefix: &'static str,
    url: &'static str,
    route: &'static str,
}

pub(crate) enum Unfinished {
    CutOff(String),
    Refused(String),
    Other(String),
}

struct Api {
    protocol: &'static dyn Protocol,
    endpoint: http::Endpoint,
    model: String,
    max_tokens: u32,
    timeout: Duration,
}

pub(crate) fn open(
    protocol: &'static dyn Protocol,
    name: &str,
    model: &str,
    setup: &Setup,
    limits: &Limits,
) -> cycle::Result<Box<dyn Backend>> {
    let Vendor { prefix, url: vendors_url, route } = protocol.vendor();
    let variable =
        |name: &str| Some(std::env::var(name).ok()?.trim().to_owned()).filter(|it| !it.is_empty());
    let (url_variable, key_variable) = (format!("{prefix}_BASE_URL"), format!("{prefix}_API_KEY"));
    let (base, key) = (variable(&url_variable).or(setup.url.clone()), variable(&key_variable));
    if base.is_none() && key.is_none() {
        return Err(Error::new(
            format!("`{name}` needs a key"),
            format!("set {key_variable}, or for a server that needs no key, {url_variable}"),
        ));
    }
    let url = format!("{}{route}", base.as_deref().unwrap_or(vendors_url).trim_end_matches('/'));
    let capacity = setup.max_input_bytes.map_or(DEFAULT_CAPACITY, NonZeroUsize::get);
    let headers = protocol.headers(key.as_deref());
    Ok(Box::new(Prompted {
        name: name.to_owned(),
        reach: Reach::Prompt,
        model: Model { identity: format!("{name} {url}"), capacity },
        oracle: Api {
            protocol,
            endpoint: http::Endpoint { url, headers, key, url_variable, key_variable },
            model: model.to_owned(),
            max_tokens: setup.max_output_tokens.map_or(DEFAULT_OUTPUT_TOKENS, NonZeroU32::get),
            timeout: limits.timeout,
        },
    }))
}

impl Oracle for Api {
    fn ask(&self, question: &Question<'_>) -> Result<String, Failure> {
        let Question { task, prompt, watcher, .. } = *question;
        let body = self.protocol.body(&self.model, prompt, schemas::of(task), self.max_tokens);
        let reply = self.endpoint.post(&body, self.timeout, watcher)?;
        let usage = self.protocol.usage(&reply);
        watcher.spent(usage);
        if (SMALLEST_CONTEXT..prompt.len() as u64 / MAX_BYTES_PER_TOKEN)
            .contains(&usage.input_tokens)
        {
            let (tokens, bytes) = (usage.input_tokens, prompt.len());
            let what =
                format!("was cut off: it read only {tokens} tokens of a prompt of {bytes} bytes");
            return Err(Failure::new(Stage::Final, what, http::SIZE_HINT));
        }
        self.protocol.text(&reply).map_err(|unfinished| match unfinished {
            Unfinished::CutOff(why) => Failure::new(
                Stage::Final,
                format!("was cut off ({why})"),
                "raise `max-output-tokens` or lower `max-input-bytes` in your own configuration",
            ),
            Unfinished::Refused(why) => {
                Failure::new(Stage::Final, format!("refused ({why})"), "choose another model")
            }
            Unfinished::Other(why) => {
                Failure::new(Stage::Passing, format!("gave no finished reply: {why}"), "try again")
            }
        })
    }
}
