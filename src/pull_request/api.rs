//! JSON requests to a code host, with its pages and its rate limits.

use std::time::Duration;

use cycle::Error;
use serde_json::Value;
use ureq::http::{Method, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};

const PAGE: usize = 100;
const TRIES: u32 = 3;
const TIMEOUT: Duration = Duration::from_secs(60);
/// For a limit that does not say when it ends.
const USUAL_WAIT: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub enum Refusal {
    /// The token may not do this, as a fork's may not.
    Forbidden,
    /// The host does not take the comment at that place.
    Invalid(Error),
    Failed(Error),
}

pub type Outcome<T> = Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub struct Api {
    agent: ureq::Agent,
    token: String,
}

impl Api {
    pub fn new(token: String) -> Self {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would take the token to another host.
            .max_redirects(0)
            .timeout_global(Some(TIMEOUT))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("review-cycle/", env!("CARGO_PKG_VERSION")));
        Self { agent: config.build().new_agent(), token }
    }

    pub fn get(&self, url: &str) -> Outcome<Value> {
        self.send(Method::GET, url, None)
    }

    pub fn list(&self, url: &str) -> Outcome<Vec<Value>> {
        let mut all = Vec::new();
        for page in 1.. {
            let items = self
                .get(&format!("{url}?per_page={PAGE}&page={page}"))?
                .as_array()
                .cloned()
                .unwrap_or_default();
            let is_last = items.len() < PAGE;
            all.extend(items);
            if is_last {
                break;
            }
        }
        Ok(all)
    }

    /// Only a request that was turned down unread is repeated, as any other may have taken effect.
    pub fn send(&self, method: Method, url: &str, body: Option<&Value>) -> Outcome<Value> {
        let mut tries = 1;
        loop {
            let response = self
                .exchange(&method, url, body)
                .map_err(|cause| self.error(url, &cause.to_string()))?;
            let failure = || {
                self.error(
                    url,
                    &format!("HTTP {}: {}", response.status().as_u16(), response.body()),
                )
            };
            match (response.status().as_u16(), wait_asked_by(&response)) {
                (_, Some(wait)) if tries < TRIES && wait <= LONGEST_WAIT => {
                    std::thread::sleep(wait)
                }
                (_, Some(_)) => return Err(failure().into()),
                (200..300, _) => {
                    return serde_json::from_str(response.body()).map_err(|_| failure().into());
                }
                (403 | 404, _) if method != Method::GET => return Err(Refusal::Forbidden),
                (400 | 422, _) => return Err(Refusal::Invalid(failure())),
                _ => return Err(failure().into()),
            }
            tries += 1;
        }
    }

    fn exchange(
        &self,
        method: &Method,
        url: &str,
        body: Option<&Value>,
    ) -> Result<Response<String>, ureq::Error> {
        let request = Request::builder()
            .method(method)
            .uri(url)
            .header("authorization", format!("Bearer {}", self.token));
        let response = match body {
            Some(body) => self
                .agent
                .run(request.header("content-type", "application/json").body(body.to_string())?),
            None => self.agent.run(request.body(())?),
        };
        let (head, mut body) = response?.into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(u64::MAX).read_to_string()?))
    }

    pub fn error(&self, url: &str, cause: &str) -> Error {
        let cause = String::from_iter(cause.replace(&self.token, "***").chars().take(300));
        let hint = "check the token and run the job again, which posts only what is missing";
        Error::new(format!("the comments are incomplete: {url} gave {cause}"), hint)
    }
}

fn wait_asked_by(response: &Response<String>) -> Option<Duration> {
    let status = response.status().as_u16();
    let is_limited = status == 429 || status == 403 && response.body().contains("rate limit");
    let seconds =
        response.headers().get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
    is_limited.then(|| seconds.map_or(USUAL_WAIT, Duration::from_secs))
}

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
