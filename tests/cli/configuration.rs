//! Where settings come from, and `trust`.

use serde_json::json;

use crate::sandbox::{Sandbox, injection};

const USER_FILE: &str = "../.config/review-cycle/config.toml";
const REVIEWERS: &str = r#"reviewers = ['''cmd:echo >> ~/calls; echo '{"findings": []}' ''']"#;

#[test]
fn flags_override_the_repositorys_file_which_overrides_the_users() {
    let sandbox = Sandbox::changed();
    sandbox.write(USER_FILE, "mode = 'human'\n");
    assert_eq!(sandbox.json(&["run"], 3)["mode"], "human");
    sandbox.write("review-cycle.toml", "\u{feff}mode = 'quick'\r\n");
    assert_eq!(sandbox.json(&["run"], 0)["mode"], "quick");
    assert_eq!(sandbox.json(&["run", "--mode", "autonomous"], 0)["mode"], "autonomous");
}

#[test]
fn base_and_exclude_shape_the_change() {
    let sandbox = Sandbox::injected();
    sandbox.commit();
    sandbox.git("branch develop");
    sandbox.write("vendor/lib.py", injection());
    sandbox.write("vendor/lib.rb", "puts 1\n");
    sandbox.write("review-cycle.toml", "base = 'develop'\nexclude = ['vendor/**']\n");
    assert_eq!(sandbox.json(&["review"], 0)["findings"], json!([]));
}

#[test]
fn a_repositorys_commands_run_only_once_trusted() {
    let sandbox = Sandbox::changed();
    sandbox.write("review-cycle.toml", REVIEWERS);
    for command in ["review", "run"] {
        sandbox.run(&[command]).exits(2).says("review-cycle trust");
    }
    sandbox.run(&["review", "--reviewer", "builtin"]).exits(0);
    assert_eq!(sandbox.tally("calls"), 0);

    sandbox.run(&["review", "--trust"]).exits(0);
    sandbox.run(&["review"]).exits(2);
    sandbox.run(&["trust"]).exits(0).says("~/calls");
    sandbox.run(&["run"]).exits(0);
    assert_eq!(sandbox.tally("calls"), 2);

    sandbox.write("review-cycle.toml", format!("{REVIEWERS}\nfixer = 'cmd:true'"));
    sandbox.run(&["review"]).exits(0);
    sandbox.run(&["run"]).exits(2).says("fixer `cmd:true`");
    sandbox.run(&["trust", "--revoke"]).exits(0);
    sandbox.run(&["review"]).exits(2);
}

#[test]
fn resume_trusts_only_what_the_run_began_with() {
    let sandbox = Sandbox::changed();
    sandbox.write("review-cycle.toml", REVIEWERS);
    sandbox.run(&["run", "--mode", "human", "--trust"]).exits(3);
    sandbox.run(&["resume"]).exits(3);
    sandbox.write("review-cycle.toml", "reviewers = ['cmd:touch ~/other']");
    sandbox.run(&["resume"]).exits(2).says("not trusted");
}

#[test]
fn the_users_own_file_needs_no_trust() {
    let sandbox = Sandbox::changed();
    sandbox.write(USER_FILE, REVIEWERS);
    sandbox.run(&["review"]).exits(0);
    assert_eq!(sandbox.tally("calls"), 1);
}

#[test]
fn under_strict_a_change_cannot_configure_its_own_review() {
    for excuse in ["exclude = ['shop.py']", "base = 'HEAD'", "reviewers = ['cmd:true']"] {
        let sandbox = Sandbox::injected();
        sandbox.write("review-cycle.toml", excuse);
        sandbox.commit();
        sandbox.run(&["review", "--strict", "--trust"]).exits(1).says("sql-injection");
    }
}

#[test]
fn a_skipped_file_is_critical_under_strict_or_by_configuration() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.rb", "puts 1\n");
    sandbox.run(&["review", "--strict"]).exits(0).says("warning[not-reviewed]");
    sandbox.write("broken.py", "def (\n");
    sandbox.run(&["review"]).exits(0);
    assert_eq!(sandbox.json(&["review", "--strict"], 1)["critical_count"], 1);
    sandbox.write("review-cycle.toml", "not-reviewed = 'critical'");
    assert_eq!(sandbox.json(&["review"], 1)["critical_count"], 2);
}
