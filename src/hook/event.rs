//! The events of each agent's hooks, in one form.

use std::io::IsTerminal;
use std::path::PathBuf;

use cycle::{Error, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::subagent::Call;
use crate::args::Agent;

#[derive(Deserialize)]
pub struct Event {
    session_id: Option<String>,
    /// Cursor's. Some of its events have both.
    conversation_id: Option<String>,
    cursor_version: Option<String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    workspace_roots: Vec<PathBuf>,
    pub hook_event_name: Option<String>,
    prompt: Option<String>,
    /// How Cursor's turn ended.
    status: Option<String>,
    /// At a turn's end: those that are still going on.
    background_tasks: Option<Vec<IgnoredAny>>,
    #[serde(alias = "prompt_response")]
    pub last_assistant_message: Option<String>,
    #[serde(flatten)]
    pub call: Call,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    SessionStarts,
    TurnStarts,
    BeforeTool,
    AfterTool,
    TurnEnds,
    /// The person or an error cut the turn short.
    TurnBreaks,
    Unknown,
}

impl Event {
    pub fn read() -> Result<Self> {
        const HINT: &str = "an agent runs `review-cycle hook` with a JSON event on standard input; \
            for git's hooks, use `review-cycle hook install`";
        if std::io::stdin().is_terminal() {
            return Err(Error::new("there is no event to read", HINT));
        }
        let unreadable =
            |cause: String| Error::new(format!("the hook's event cannot be read: {cause}"), HINT);
        let event: Self = serde_json::from_reader(std::io::stdin().lock())
            .map_err(|it| unreadable(it.to_string()))?;
        if event.session().is_empty() {
            Err(unreadable("it has no `session_id`".to_owned()))
        } else {
            Ok(event)
        }
    }

    pub fn session(&self) -> &str {
        self.conversation_id.as_deref().or(self.session_id.as_deref()).unwrap_or_default()
    }

    pub fn folder(&self) -> PathBuf {
        self.workspace_roots.first().or(self.cwd.as_ref()).cloned().unwrap_or_default()
    }

    /// The other folders of Cursor's workspace.
    pub fn further_folders(&self) -> &[PathBuf] {
        self.workspace_roots.get(1..).unwrap_or_default()
    }

    /// Cursor also runs the hooks that were installed for Claude Code.
    pub fn agent(&self, named: Option<Agent>) -> Agent {
        match self.hook_event_name.as_deref() {
            _ if self.cursor_version.is_some() || self.conversation_id.is_some() => Agent::Cursor,
            Some("BeforeAgent" | "AfterAgent" | "AfterTool") => Agent::Gemini,
            _ => named.unwrap_or(Agent::Claude),
        }
    }

    pub fn kind(&self) -> Kind {
        match self.hook_event_name.as_deref().unwrap_or("Stop") {
            "SessionStart" | "sessionStart" => Kind::SessionStarts,
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => Kind::TurnStarts,
            "PreToolUse" | "preToolUse" => Kind::BeforeTool,
            "PostToolUse" | "postToolUse" | "AfterTool" => Kind::AfterTool,
            "stop" if self.status.as_ref().is_some_and(|it| it != "completed") => Kind::TurnBreaks,
            "Stop" | "stop" | "AfterAgent" => Kind::TurnEnds,
            _ => Kind::Unknown,
        }
    }

    pub fn has_tasks(&self) -> bool {
        self.background_tasks.iter().any(|all| !all.is_empty())
    }

    /// `None` if a background task's end starts the turn.
    pub fn persons_prompt(&self) -> Option<&str> {
        let prompt = self.prompt.as_deref().unwrap_or_default();
        Some(prompt).filter(|it| !it.trim_start().starts_with("<task-notification"))
    }

    /// Some agents start a turn with our own refusal as its prompt.
    pub fn repeats_refusal(&self) -> bool {
        self.prompt
            .as_ref()
            .is_some_and(|it| it.contains("review-cycle: ") || it.contains("review-cycle is in"))
    }

    /// As the tool was given them: in an argument, or in a patch.
    pub fn edited_files(&self) -> Vec<PathBuf> {
        let input = &self.call.tool_input;
        let parsed = input.as_str().and_then(|it| serde_json::from_str::<Value>(it).ok());
        let input = parsed.as_ref().unwrap_or(input);
        let named = ["file_path", "path"].into_iter().filter_map(|key| input[key].as_str());
        let patches =
            [input, &input["command"], &input["input"]].into_iter().filter_map(Value::as_str);
        let headers = ["*** Add File: ", "*** Update File: ", "*** Move to: "];
        let patched = patches
            .flat_map(str::lines)
            .filter_map(|line| headers.iter().find_map(|it| line.strip_prefix(it)));
        named.chain(patched).map(PathBuf::from).collect()
    }
}
