//! The formats for CI and for people, and the scripts that CI runs.

mod action;
mod delivery;
mod gitlab;
mod hosted;
mod sarif;

use serde_json::json;

use crate::sandbox::Sandbox;

const GUARDED: &str = "\
from django.contrib.auth.decorators import login_required
from django.shortcuts import render


@login_required
def invoices(request):
    return render(request, \"invoices.html\")
";

/// The change renames `old.py` to `new.py`, adds two lines at its top and removes its line 5.
/// The reviewer reports that line, a deleted file, and nothing in particular.
fn with_removed_code() -> (Sandbox, String) {
    let sandbox = Sandbox::with(&[("old.py", GUARDED), ("deleted.py", "a = 1\n")]);
    sandbox.shell("rm old.py deleted.py");
    sandbox.write("new.py", format!("# a\n# b\n{}", GUARDED.replace("@login_required\n", "")));
    let removed = |path, line| json!({"severity": "critical", "message": "gone", "path": path, "line": line, "side": "old"});
    let placeless = json!({"severity": "warning", "message": "vague"});
    let findings = [removed("old.py", 5), removed("deleted.py", 1), placeless];
    let reviewer = sandbox.reviewer(&[json!({"findings": findings})]);
    (sandbox, reviewer)
}
