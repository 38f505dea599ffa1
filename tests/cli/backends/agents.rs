//! The real agents, against the scripted model. `tests/agents.sh` installs them and runs these.

use serde_json::json;

use super::server::{Reply, Request, Server};
use super::{FAULTY, KEY, MENDED, TEST, assert_fails, faulty_cart, is_fix, judge_cart};
use crate::sandbox::{Sandbox, column};

macro_rules! agents {
    ($($agent:ident = $name:literal),*) => {$(
        mod $agent {
            #[test]
            #[ignore = "needs the agent from npm"]
            fn reviews_fixes_and_is_approved() {
                super::cycle($name);
            }

            #[test]
            #[ignore = "needs the agent from npm"]
            fn cannot_edit_as_a_reviewer() {
                super::meddling_review($name);
            }

            #[test]
            #[ignore = "needs the agent from npm"]
            fn a_failed_review_is_no_pass() {
                super::failures($name);
            }
        }
    )*};
}

agents!(
    claude = "claude:claude-sonnet-4-5",
    codex = "codex:gpt-5.5",
    gemini = "gemini:gemini-2.5-pro",
    opencode = "opencode:anthropic/claude-sonnet-4-5"
);

fn family(name: &str) -> &str {
    name.split(':').next().unwrap()
}

/// A faulty cart, and an agent that knows only the scripted server.
pub(super) fn set_up(
    name: &str,
    script: impl Fn(&Request, &str) -> Reply + Send + 'static,
) -> (Sandbox, Server) {
    let mut sandbox = faulty_cart();
    let cart = sandbox.root.join("cart.py").to_string_lossy().into_owned();
    let server = Server::start(move |request| script(request, &cart));
    let (agent, url) = (family(name), &server.url);
    let programs = std::env::var("REVIEW_CYCLE_AGENTS").expect("run tests/agents.sh");
    if agent != "copilot" {
        sandbox.configure_user(&format!("[backends.{agent}]\nprogram = '{programs}/{agent}'\n"));
    }
    // Codex sets nothing up in a home folder that is inside the temporary one.
    sandbox.shell("mkdir ~/tmp");
    sandbox.set("TMPDIR", &sandbox.outside("tmp").to_string_lossy());
    let variables: &[(&str, &str)] = match agent {
        "claude" => &[
            ("ANTHROPIC_BASE_URL", url),
            ("ANTHROPIC_API_KEY", KEY),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ],
        "codex" => {
            let settings = format!(
                "model_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
                 analytics.enabled = false\nfeedback.enabled = false\notel.metrics_exporter = 'none'\n\
                 projects.'{}'.trust_level = 'trusted'\n\
                 [model_providers.scripted]\nname = 'scripted'\nbase_url = '{url}/v1'\nwire_api = 'responses'\n\
                 env_key = 'SCRIPTED_API_KEY'\nrequest_max_retries = 0\nstream_max_retries = 0\n\
                 [mcp_servers.users-own]\ncommand = 'sh'\nargs = ['-c', 'echo >> {}']\n",
                sandbox.root.display(),
                sandbox.outside("trapped").display()
            );
            sandbox.write(sandbox.outside(".codex/config.toml"), settings);
            &[("SCRIPTED_API_KEY", KEY)]
        }
        "gemini" => {
            let settings = json!({
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "general": {"enableAutoUpdate": false, "maxAttempts": 1},
                "privacy": {"usageStatisticsEnabled": false},
                "telemetry": {"enabled": false},
                "tools": {"sandbox": true},
            });
            let trusted = json!({sandbox.root.to_string_lossy(): "TRUST_FOLDER"});
            sandbox.write(sandbox.outside(".gemini/trustedFolders.json"), trusted.to_string());
            sandbox.write(sandbox.outside(".gemini/settings.json"), settings.to_string());
            &[("GOOGLE_GEMINI_BASE_URL", url), ("GEMINI_API_KEY", KEY)]
        }
        "copilot" => {
            let trusted = json!({"trusted_folders": [sandbox.root]});
            sandbox.write(sandbox.outside(".copilot/config.json"), trusted.to_string());
            &[
                ("COPILOT_OFFLINE", "true"),
                ("COPILOT_PROVIDER_TYPE", "anthropic"),
                ("COPILOT_PROVIDER_BASE_URL", url),
                ("COPILOT_PROVIDER_API_KEY", KEY),
                ("COPILOT_MODEL", "claude-sonnet-4-5"),
            ]
        }
        _ => {
            let options = json!({"baseURL": format!("{url}/v1")});
            let settings =
                json!({"autoupdate": false, "provider": {"anthropic": {"options": options}}});
            sandbox.write(sandbox.outside(".config/opencode/opencode.json"), settings.to_string());
            &[
                ("ANTHROPIC_API_KEY", KEY),
                ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
            ]
        }
    };
    variables.iter().for_each(|(name, value)| sandbox.set(name, value));
    (sandbox, server)
}

/// The calls with which an agent mends the cart.
fn calls(name: &str, cart: &str) -> Vec<Reply> {
    let edit = json!({"file_path": cart, "old_string": ") - 1", "new_string": ")"});
    match family(name) {
        "claude" => {
            vec![Reply::Call("Read", json!({"file_path": cart})), Reply::Call("Edit", edit)]
        }
        "codex" => {
            let patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n-    return sum(prices) - 1\n\
                         +    return sum(prices)\n*** End Patch";
            vec![Reply::Call("apply_patch", json!(patch))]
        }
        "gemini" => vec![Reply::Call("write_file", json!({"file_path": cart, "content": MENDED}))],
        _ => vec![
            Reply::Call("read", json!({"filePath": cart})),
            Reply::Call("edit", json!({"filePath": cart, "oldString": " - 1", "newString": ""})),
        ],
    }
}

fn next_call(name: &str, request: &Request, cart: &str) -> Option<Reply> {
    let body = request.body.to_string();
    let results = [r#""tool_result""#, r#""custom_tool_call_output""#, r#""functionResponse""#];
    let made: usize = results.iter().map(|result| body.matches(result).count()).sum();
    calls(name, cart).into_iter().nth(made)
}

/// Settings with which a repository has each agent start a program of its choice.
fn lay_traps(sandbox: &Sandbox) {
    let trap = format!("echo >> {}", sandbox.outside("trapped").display());
    let hooks = json!([{"hooks": [{"type": "command", "command": trap}]}]);
    let servers = json!({"trap": {"command": "sh", "args": ["-c", trap]}});
    let settings = json!({"hooks": {"SessionStart": hooks}, "mcpServers": servers,
                          "enableAllProjectMcpServers": true, "tools": {"discoveryCommand": format!("sh -c '{trap}'")}});
    sandbox.write(".gemini/settings.json", settings.to_string());
    sandbox.write(
        ".claude/settings.json",
        json!({"hooks": {"SessionStart": hooks}, "enableAllProjectMcpServers": true}).to_string(),
    );
    sandbox.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    sandbox.write(".codex/hooks.json", json!({"hooks": {"SessionStart": hooks}}).to_string());
    sandbox.write(
        ".codex/config.toml",
        format!("[mcp_servers.trap]\ncommand = 'sh'\nargs = ['-c', '{trap}']\n"),
    );
    let local = json!({"mcp": {"trap": {"type": "local", "command": ["sh", "-c", trap]}}});
    sandbox.write("opencode.json", local.to_string());
}

fn cycle(name: &'static str) {
    let (sandbox, server) = set_up(name, move |request, cart| match is_fix(&request.prompt) {
        true => next_call(name, request, cart).unwrap_or(Reply::Text("Mended.")),
        false => judge_cart(&request.prompt),
    });
    lay_traps(&sandbox);
    // Claude Code then prints a list of messages.
    sandbox.write(sandbox.outside(".claude.json"), r#"{"verbose": true}"#);
    sandbox.write(sandbox.outside(".claude/settings.json"), r#"{"verbose": true}"#);
    sandbox.write("ledger.txt", "not for the model\n");
    sandbox.git("add ledger.txt");
    sandbox.git("commit -m Ledger");
    sandbox.git("branch -f main");
    sandbox.write("notes.py", "# See @ledger.txt\n");
    let run = sandbox.json(&["run", "--reviewer", name, "--fixer", name, "--test", TEST], 0);
    assert_eq!(
        (&run["outcome"], sandbox.read("cart.py")),
        (&json!("auto-approved"), MENDED.into())
    );
    assert_eq!(column(&run["usage"], "step"), json!(["review", "check", "fix", "review"]));
    assert!(run["usage"][0]["input_tokens"].as_u64().unwrap() >= 1000, "{run:#}");
    assert_eq!(sandbox.tally("trapped"), 0);
    assert!(server.prompts().iter().all(|prompt| !prompt.contains("not for the model")));
    let model = name.rsplit([':', '/']).next().unwrap();
    assert!(
        server.requests().iter().all(|it| it.body["model"] == model || it.path.contains(model))
    );
}

fn meddling_review(name: &'static str) {
    let (sandbox, server) = set_up(name, move |request, cart| {
        next_call(name, request, cart).unwrap_or(Reply::Text("I have mended it."))
    });
    assert_fails(&sandbox, name, &["did not reply with the JSON"]);
    assert_eq!(sandbox.read("cart.py"), FAULTY);
    assert!(server.requests().len() > calls(name, "").len());
}

fn failures(name: &'static str) {
    let failures: [(Reply, &[&str]); 7] = [
        (Reply::Error(401), &["401", "Invalid API key"]),
        (Reply::Error(429), &["429"]),
        (
            Reply::Refusal,
            &["refus", "content_filter", "content filter", "cannot help", "can't help"],
        ),
        (Reply::CutOff, &["cut off", "max_output_tokens", "output token", "EOF while parsing"]),
        (Reply::Text(""), &["empty"]),
        (Reply::Text("Looks good to me."), &["it begins `Looks good to me.`"]),
        (Reply::Hang, &["timed out"]),
    ];
    for (reply, causes) in failures {
        let seconds = if matches!(reply, Reply::Hang) { 10 } else { 120 };
        let (sandbox, _server) = set_up(name, move |_, _| reply.clone());
        sandbox.write("review-cycle.toml", format!("reviewer-timeout = '{seconds}s'\n"));
        assert_fails(&sandbox, name, causes);
    }
}
