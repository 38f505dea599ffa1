//! The hooks of agents other than Claude Code, in the shapes that their makers document.

use serde_json::{Value, json};

use crate::sandbox::{SAFE, Sandbox, injection};

fn send(sandbox: &Sandbox, agent: &str, name: &str, mut event: Value) -> Vec<Value> {
    event["hook_event_name"] = name.into();
    if agent == "cursor" {
        (event["conversation_id"], event["workspace_roots"]) =
            (json!("one"), json!([sandbox.root]));
    } else {
        (event["session_id"], event["cwd"]) = (json!("one"), json!(sandbox.root));
    }
    let printed = sandbox.feed(&["hook", "--agent", agent], &event.to_string()).exits(0).stdout;
    printed.lines().map(|it| serde_json::from_str(it).unwrap()).collect()
}

#[test]
fn each_agent_is_advised_held_and_let_through() {
    let patch = json!({"command": "*** Begin Patch\n*** Add File: shop.py\n+x\n*** End Patch"});
    let (named, usual) =
        (json!({"file_path": "shop.py"}), ["UserPromptSubmit", "PostToolUse", "Stop"]);
    let specific = "/hookSpecificOutput/additionalContext";
    let agents = [
        ("claude", usual, &named, specific, "reason"),
        ("codex", usual, &patch, specific, "reason"),
        ("copilot", usual, &json!({"path": "shop.py"}), "/additionalContext", "reason"),
        ("gemini", ["BeforeAgent", "AfterTool", "AfterAgent"], &named, specific, "reason"),
        (
            "cursor",
            ["beforeSubmitPrompt", "postToolUse", "stop"],
            &named,
            "/additional_context",
            "followup_message",
        ),
    ];
    for (agent, [starts, edits, ends], input, advice, refusal) in agents {
        let sandbox = Sandbox::with(&[("app.py", "a = 1\n")]);
        assert!(send(&sandbox, agent, starts, json!({"prompt": "Add a search."})).is_empty());
        sandbox.write("shop.py", injection());
        let edit = || send(&sandbox, agent, edits, json!({"tool_input": input}));
        assert!(
            edit()[0]
                .pointer(advice)
                .unwrap()
                .as_str()
                .unwrap()
                .contains("[sql-injection] shop.py:8"),
            "{agent}"
        );
        assert!(edit().is_empty(), "{agent}");

        let end = || send(&sandbox, agent, ends, json!({"status": "completed"}));
        let reason = end()[0][refusal].clone();
        assert!(reason.as_str().unwrap().contains("sql-injection"), "{agent}");
        send(&sandbox, agent, starts, json!({"prompt": reason}));
        sandbox.write("shop.py", SAFE);
        assert!(end().iter().all(|it| it[refusal].is_null()), "{agent}");
        sandbox.run(&["verify", "--strict"]).exits(0);
    }
}

#[test]
fn a_turn_that_the_person_cut_short_is_not_held() {
    let sandbox = Sandbox::injected();
    assert!(send(&sandbox, "cursor", "stop", json!({"status": "aborted"})).is_empty());
}

#[test]
fn an_unknown_event_says_so() {
    let reply = send(&Sandbox::injected(), "gemini", "AfterLunch", json!({}));
    assert!(
        reply[0]["systemMessage"]
            .as_str()
            .unwrap()
            .contains("`AfterLunch` is not one that it knows")
    );
}

#[test]
fn installing_keeps_the_users_settings_and_can_be_taken_back() {
    let own = json!({"theme": "dark", "hooks": {"Stop": [{"hooks": [{"command": "mine"}]}], "Other": []}});
    let files = [
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
        ("copilot", ".github/hooks/review-cycle.json"),
        ("cursor", ".cursor/hooks.json"),
        ("opencode", "opencode.json"),
    ];
    for (agent, file) in files {
        let sandbox = Sandbox::with(&[("app.py", "a = 1\n")]);
        let change = |verb| sandbox.run(&["hook", verb, agent]).exits(0).says(file);
        change("install").says("Next:");
        change("uninstall");
        assert_eq!(sandbox.git("status --porcelain"), "", "{agent}");

        sandbox.write(file, format!("\u{feff}{own}\r\n"));
        change("install");
        let once = sandbox.read(file);
        change("install");
        assert!(
            once == sandbox.read(file) && once.contains("review-cycle") && once.contains("mine"),
            "{once}"
        );
        change("uninstall");
        let mut left: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        left.as_object_mut().unwrap().remove("version");
        assert_eq!(left, own);

        sandbox.write(file, "// Mine.\n{}");
        sandbox.run(&["hook", "install", agent]).exits(1).says("add this to it yourself");
        assert_eq!(sandbox.read(file), "// Mine.\n{}");
    }
}

#[test]
fn each_root_of_a_workspace_is_reviewed() {
    let [first, second] = [(); 2].map(|()| Sandbox::with(&[("app.py", "a = 1\n")]));
    let send = |name: &str| {
        let roots = [&first.root, &second.root];
        let event = json!({"hook_event_name": name, "conversation_id": "one", "workspace_roots": roots, "status": "completed"});
        first.feed(&["hook"], &event.to_string()).exits(0)
    };
    send("sessionStart");
    second.write("shop.py", injection());
    send("stop").says("sql-injection");
}

#[test]
fn installing_leaves_entries_that_someone_has_changed() {
    let server = json!({"mcp": {"review-cycle": {"type": "local", "command": ["/opt/rc", "mcp"]}}});
    let chained = "review-cycle hook --agent gemini && ./notify.sh";
    let hooks =
        json!({"hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": chained}]}]}});
    let skill = ".agents/skills/review-cycle/SKILL.md";
    let sandbox = Sandbox::with(&[
        ("opencode.json", &server.to_string()),
        (".gemini/settings.json", &hooks.to_string()),
        (skill, "Mine.\n"),
    ]);
    ["opencode", "gemini"]
        .iter()
        .for_each(|it| drop(sandbox.run(&["hook", "install", it]).exits(0)));
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read("opencode.json")).unwrap(), server);
    assert!(sandbox.read(".gemini/settings.json").contains(chained));
    assert_eq!(sandbox.read(skill), "Mine.\n");
}
