//! What `hook install` writes, in the real agents. `tests/agents.sh` runs these.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::agents::set_up;
use super::server::Reply;
use crate::sandbox::{BINARY, Ran, SAFE, Sandbox, injection};

fn talk(sandbox: &mut Sandbox, agent: &str, flags: &[&str]) -> Ran {
    let own = Path::new(BINARY).parent().unwrap().display();
    sandbox.set("PATH", &format!("{own}:{}", std::env::var("PATH").unwrap()));
    sandbox.run(&["hook", "install", agent]).exits(0);
    let program = format!("{}/{agent}", std::env::var("REVIEW_CYCLE_AGENTS").unwrap());
    Ran::from(sandbox.command(&program).args(flags).output().unwrap()).exits(0)
}

#[test]
#[ignore = "needs the agent from npm"]
fn codex_is_advised_and_held_by_its_hooks() {
    let patch = |text: &str| {
        let lines = String::from_iter(text.lines().map(|it| format!("+{it}\n")));
        Reply::Call(
            "apply_patch",
            json!(format!("*** Begin Patch\n*** Add File: shop.py\n{lines}*** End Patch")),
        )
    };
    let flags = [
        "exec",
        "--dangerously-bypass-hook-trust",
        "--sandbox=danger-full-access",
        "--model=gpt-5.5",
        "Add a search.",
    ];
    hooked("codex", &flags, move |_, text| patch(text));
}

#[test]
#[ignore = "needs the agent from npm"]
fn gemini_is_advised_and_held_by_its_hooks() {
    let flags = [
        "--approval-mode=auto_edit",
        "--sandbox=false",
        "--model=gemini-2.5-pro",
        "--prompt=Add a search.",
    ];
    hooked("gemini", &flags, |path, text| {
        Reply::Call("write_file", json!({"file_path": path, "content": text}))
    });
}

#[test]
#[ignore = "needs the agent from npm"]
fn copilot_is_advised_and_held_by_its_hooks() {
    let calls = AtomicUsize::new(0);
    hooked("copilot", &["--allow-all-tools", "--prompt=Add a search."], move |path, text| {
        match calls.fetch_add(1, Ordering::Relaxed) {
            0 => Reply::Call("create", json!({"path": path, "file_text": text})),
            _ => {
                Reply::Call("edit", json!({"path": path, "old_str": injection(), "new_str": text}))
            }
        }
    });
}

/// The agent writes a fault and stops, and mends it only once it is held.
fn hooked(agent: &str, flags: &[&str], write: impl Fn(&str, &str) -> Reply + Send + 'static) {
    let writes = AtomicUsize::new(0);
    let (mut sandbox, server) = set_up(agent, move |request, cart| {
        let due = 1 + usize::from(request.prompt.contains("Fix the cause of each finding"));
        match writes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |made| {
            (made < due).then_some(made + 1)
        }) {
            Ok(made) => write(&cart.replace("cart.py", "shop.py"), [&injection(), SAFE][made]),
            Err(_) => Reply::Text("Done."),
        }
    });
    let ran = talk(&mut sandbox, agent, flags);
    assert_eq!(sandbox.read("shop.py"), SAFE, "{}", ran.all());
    assert!(
        server.prompts().iter().any(|it| it.contains("in the file that you edited")),
        "{}",
        ran.all()
    );
    sandbox.run(&["verify", "--strict"]).exits(0);
}

#[test]
#[ignore = "needs the agent from npm"]
fn opencode_is_given_the_skill_and_the_tools() {
    let (mut sandbox, server) = set_up("opencode", |_, _| Reply::Text("Done."));
    talk(&mut sandbox, "opencode", &["run", "--model=anthropic/claude-sonnet-4-5", "Hello."]);
    let prompts = server.prompts().concat();
    assert!(prompts.contains("review-cycle_start_run") && prompts.contains("before you commit"));
}
