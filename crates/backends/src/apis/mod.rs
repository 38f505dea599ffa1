//! Models that are reached over HTTP.

mod anthropic;
mod http;
mod openai;
mod truncation;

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

    fn body(&self, order: Order<'_>) -> Value;

    /// Takes out of `body` what a server has complained of. False if there is nothing to take.
    fn concede(&self, _body: &mut Value, _complaint: &str) -> bool {
        false
    }

    fn usage(&self, reply: &Value) -> Usage;

    fn text(&self, reply: &Value) -> Result<String, Unfinished>;
}

pub(crate) struct Order<'a> {
    model: &'a str,
    prompt: &'a str,
    schema: Value,
    max_tokens: u32,
    /// As opposed to another server that speaks the protocol.
    is_for_vendor: bool,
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

impl Api {
    fn is_vendors(&self) -> bool {
        self.endpoint.url.starts_with(&format!("{}/", self.protocol.vendor().url))
    }

    fn post(&self, question: &Question<'_>, max_tokens: u32) -> Result<(Value, Usage), Failure> {
        let Question { errand, prompt, watcher, .. } = *question;
        let (schema, is_for_vendor) = (schemas::of(errand), self.is_vendors());
        let order = Order { model: &self.model, prompt, schema, max_tokens, is_for_vendor };
        let concede = |body: &mut Value, complaint: &str| self.protocol.concede(body, complaint);
        let reply =
            self.endpoint.post(self.protocol.body(order), concede, self.timeout, watcher)?;
        let usage = self.protocol.usage(&reply);
        watcher.spent(usage);
        Ok((reply, usage))
    }
}

impl Oracle for Api {
    fn ask(&self, question: &Question<'_>) -> Result<String, Failure> {
        let (reply, usage) = self.post(question, self.max_tokens)?;
        truncation::check(self, question, &reply, usage.input_tokens)?;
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
