//! The calls of the plugin's `code-reviewer` subagent, as Claude Code's hooks see them.
//!
//! The author of the change only names a brief. The hook puts the brief's text in place of the
//! prompt, and takes the reply from the event that also shows which prompt was answered.

use std::path::Path;

use cycle::{Error, Result, Usage};
use engine::{Hosted, Ticket, Workspace};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::text;

/// With the plugin's name, as a repository can define a `code-reviewer` of its own.
pub const REVIEWER: &str = "review-cycle:code-reviewer";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    pub tool_input: Value,
    tool_response: Value,
}

impl Call {
    pub fn before(&self, folders: &[&Path]) -> Option<Value> {
        let named =
            self.is_reviewers().then(|| self.tool_input["prompt"].as_str().unwrap_or_default())?;
        let decision = match open_brief(folders, |ticket, _| named.contains(&ticket.id)) {
            // The choice of model is not the author's either. In the background, no event would hold the reply.
            Ok((_, ticket, brief)) => json!({"hookEventName": "PreToolUse", "updatedInput": {
                "subagent_type": REVIEWER,
                "description": format!("Answer brief {}", ticket.id),
                "prompt": brief,
                "run_in_background": false,
            }}),
            Err(error) => json!({
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": told(&error),
            }),
        };
        Some(json!({"hookSpecificOutput": decision}))
    }

    pub fn after(&self, folders: &[&Path]) -> Option<Value> {
        let taken = self.is_reviewers().then(|| self.take_reply(folders))?;
        let word = taken.map_or_else(|error| told(&error), |()| TAKEN.to_owned());
        // An author who read the findings now would act on some that no check has seen.
        let mut output = self.tool_response.clone();
        output.as_object_mut()?.insert(
            "content".to_owned(),
            json!([{"type": "text", "text": "See the note of review-cycle."}]),
        );
        Some(json!({"hookSpecificOutput": {
            "hookEventName": "PostToolUse",
            "additionalContext": word,
            "updatedToolOutput": output,
        }}))
    }

    pub fn is_reviewers(&self) -> bool {
        self.tool_input["subagent_type"] == REVIEWER
    }

    fn take_reply(&self, folders: &[&Path]) -> Result<()> {
        let response = &self.tool_response;
        if response["status"] != "completed" || response["agentType"] != REVIEWER {
            return Err(Error::new(
                "the subagent has not finished",
                "call it again, in the foreground",
            ));
        }
        let (workspace, ticket, _) = open_brief(folders, |_, brief| response["prompt"] == brief)?;
        let blocks = response["content"].as_array().into_iter().flatten();
        let reply = Vec::from_iter(blocks.filter_map(|block| block["text"].as_str())).join("\n");
        let number =
            |pointer| response.pointer(pointer).and_then(Value::as_u64).unwrap_or_default();
        let output_tokens = number("/usage/output_tokens");
        let usage = Usage {
            input_tokens: number("/totalTokens").saturating_sub(output_tokens),
            output_tokens,
            cost: None,
            seconds: number("/totalDurationMs") as f64 / 1000.0,
        };
        workspace.answer_brief(&ticket.id, &reply, Hosted::Subagent, usage)
    }
}

const TAKEN: &str = "review-cycle has the subagent's reply. Edit nothing yet. Once every brief is answered, \
    finish your turn, or resume the run if you started it yourself.";

fn told(error: &Error) -> String {
    text::safe(&format!("review-cycle: {}; {}", error.message, error.hint))
}

fn open_brief(
    folders: &[&Path],
    is_meant: impl Fn(&Ticket, &str) -> bool,
) -> Result<(Workspace, Ticket, String)> {
    let mut others = Vec::new();
    for folder in folders {
        let Some(workspace) = Workspace::if_any(folder)? else { continue };
        for (ticket, brief) in workspace.open_briefs()? {
            if is_meant(&ticket, &brief) {
                return Ok((workspace, ticket, brief));
            }
            others.push((ticket, brief));
        }
    }
    let message = format!("the prompt of `{REVIEWER}` must be the id of an open brief");
    Err(Error::new(message, text::what_is_open(&others)))
}
