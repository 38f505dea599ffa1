//! OpenAI's Codex.

use cycle::backend::Task;
use serde_json::Value;
use worktree::child::Finished;

use super::{Dialect, Invocation, Site, Transcript, text_of, values_in};
use crate::usage::count;

pub(crate) struct Codex;

impl Dialect for Codex {
    fn program(&self) -> &'static str {
        "codex"
    }

    fn package(&self) -> &'static str {
        "@openai/codex"
    }

    fn invocation(&self, site: &Site<'_>) -> cycle::Result<Invocation> {
        // A JSON string is a TOML string too.
        let folder = Value::from(site.folder.to_string_lossy());
        let settings = Invocation::default()
            // Or a repository that the user has trusted would start its MCP servers.
            .option("-c", format!(r#"projects={{{folder}={{trust_level="untrusted"}}}}"#))
            .flags("-c features.plugins=false -c features.apps=false");
        // MCP servers work outside the sandbox, and can only be switched off by name.
        let servers = values_in(&site.ask(settings.clone().flags("mcp list --json"))?);
        let names = servers.iter().map(|server| &server["name"]).filter(|name| name.is_string());
        let switches: Vec<_> = names.map(|name| format!("{name}={{enabled=false}}")).collect();
        let shared = Invocation::default()
            .flags("exec --json --ephemeral --skip-git-repo-check --ignore-rules --disable hooks")
            .flags(
                r#"-c approval_policy=never -c project_doc_max_bytes=0 -c web_search="disabled""#,
            )
            // Or the model's shell would see the key.
            .flags(r#"-c shell_environment_policy.inherit="core""#)
            .option("-c", format!("mcp_servers={{{}}}", switches.join(",")))
            .and(settings);
        Ok(match site.task {
            Task::Review => {
                let schema = site.provide("schema.json", &site.schema)?;
                shared.flags("--sandbox read-only").option("--output-schema", schema)
            }
            Task::Fix => shared.flags("--sandbox workspace-write"),
        })
    }

    /// Lines of type `error` also appear while it retries, so only the turn's end counts.
    fn read(&self, _task: Task, finished: &Finished) -> Transcript {
        let (mut transcript, mut reply) = (Transcript::default(), String::new());
        for event in values_in(&finished.captured) {
            match event["type"].as_str() {
                Some("item.completed") if event["item"]["type"] == "agent_message" => {
                    reply = text_of(&event["item"]["text"]);
                }
                Some("turn.completed") => {
                    transcript.usage =
                        count(&event["usage"], &["/input_tokens"], &["/output_tokens"]);
                    transcript.end = Some(Ok(reply.clone()));
                }
                Some("turn.failed") => {
                    transcript.end = Some(Err(text_of(&event["error"]["message"])))
                }
                _ => {}
            }
        }
        transcript
    }
}
