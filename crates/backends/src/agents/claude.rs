//! Claude Code.

use cycle::Usage;
use cycle::backend::Task;
use worktree::child::Finished;

use super::{Dialect, Invocation, Site, Transcript, text_of, values_in};
use crate::usage::count;

pub(crate) struct Claude;

impl Dialect for Claude {
    fn program(&self) -> &'static str {
        "claude"
    }

    fn package(&self) -> &'static str {
        "@anthropic-ai/claude-code"
    }

    fn invocation(&self, site: &Site<'_>) -> cycle::Result<Invocation> {
        // Without the second line, `-p` runs the repository's hooks and MCP servers.
        let shared = Invocation::default()
            .flags("-p --output-format json --no-session-persistence")
            .flags("--safe-mode --setting-sources user --strict-mcp-config")
            // Or it would replace `@word` in the prompt by the file of that name, secrets and all.
            .variable("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        Ok(match site.task {
            Task::Review => shared
                .flags("--permission-mode dontAsk --tools Read,Grep,Glob")
                .option("--json-schema", &site.schema),
            Task::Fix => shared
                .flags("--permission-mode acceptEdits --permission-prompts none")
                .flags("--tools Read,Grep,Glob,Edit,Write"),
        })
    }

    fn read(&self, task: Task, finished: &Finished) -> Transcript {
        // With `verbose` in the user's settings, every message of the conversation is printed.
        let mut messages = values_in(&finished.captured).into_iter();
        let Some(result) = messages.rfind(|it| it["type"] == "result" || it["type"].is_null())
        else {
            return Transcript::default();
        };
        let input = ["/inputTokens", "/cacheReadInputTokens", "/cacheCreationInputTokens"];
        let models = result["modelUsage"].as_object().into_iter().flat_map(|it| it.values());
        let tokens = models.map(|it| count(it, &input, &["/outputTokens"])).sum();
        let (text, report) = (text_of(&result["result"]), &result["structured_output"]);
        // After an API error, `subtype` still says "success".
        let end = match result["stop_reason"].as_str() {
            _ if result["is_error"] == true && text.is_empty() => Err(text_of(&result["subtype"])),
            _ if result["is_error"] == true => Err(text),
            Some("refusal") => Err("the model refused".to_owned()),
            Some("max_tokens") => Err("the reply was cut off".to_owned()),
            _ if task == Task::Review && report.is_object() => Ok(report.to_string()),
            _ => Ok(text),
        };
        Transcript {
            usage: Usage { cost: result["total_cost_usd"].as_f64(), ..tokens },
            end: Some(end),
        }
    }
}
