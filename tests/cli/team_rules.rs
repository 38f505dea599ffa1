//! Severities, house rules, and waivers that do nothing.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column, injection};

fn configured(text: &str) -> Sandbox {
    Sandbox::with(&[("review-cycle.toml", text)])
}

fn places(report: &Value, rule: &str) -> Vec<String> {
    let own = report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == rule);
    own.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"])).collect()
}

#[test]
fn to_lower_what_always_blocks_is_a_waiver() {
    let entry = "[[severities]]\nrule = 'sql-injection'\npaths = ['tools']\nseverity = 'warning'\n";
    let sandbox = configured(entry);
    sandbox.write("tools/shop.py", injection());
    sandbox.run(&["review"]).exits(2).says("give a `reason`");

    sandbox.write("review-cycle.toml", format!("{entry}reason = 'Only operators run these.'\n"));
    let report = sandbox.json(&["review"], 0);
    assert_eq!(column(&report["findings"], "severity"), json!(["warning"]));
    assert_eq!(report["waived"][0]["reason"], "lowered to a warning: Only operators run these.");
    sandbox.write("shop.py", injection());
    assert_eq!(sandbox.json(&["review"], 1)["critical_count"], 1);
}

#[test]
fn a_raised_rule_blocks_and_rolls_a_fix_back() {
    let sandbox =
        configured("[[severities]]\nrule = 'debugger-statement'\nseverity = 'critical'\n");
    sandbox.write("shop.py", injection());
    sandbox
        .run(&["run", "--fixer", "cmd:echo 'breakpoint()' > other.py"])
        .exits(3)
        .says("new critical");
    sandbox.write("shop.py", "breakpoint()\n");
    assert_eq!(sandbox.json(&["review"], 1)["score"], 7.0);
}

#[test]
fn no_alias_hides_a_forbidden_call() {
    let sandbox = configured(
        "[[rules]]\nname = 'one-door'\nmessage = 'Go through shop.net.'\nexcept = ['shop/net.py']\n\
         calls = ['requests.*', 'net.raw', 'child_process.exec*', 'os/exec.Command', 'java.lang.System.exit', 'std::process::exit']\n",
    );
    let files = [
        ("shop/net.py", "import requests\ndef raw(): requests.get('a')\ndef safe(): raw()\n"),
        ("shop/__init__.py", "from .net import raw as bare\n"),
        (
            "a.py",
            "import requests as web\nfrom shop import bare, net\nload = web.get\nload('a')\nbare()\nnet.safe()\nrequests = 'requests.get()'\n",
        ),
        (
            "b.ts",
            "import { execSync as run } from 'node:child_process';\nrun('ls');\n/a/.exec('a');\n",
        ),
        ("c.go", "package c\nimport sh \"os/exec\"\nfunc F() { sh.Command(\"ls\") }\n"),
        (
            "D.java",
            "import static java.lang.System.exit;\nclass D { void f() { exit(1); }\nvoid g() { System.exit(2); } }\n",
        ),
        ("e.rs", "use std::process::exit as leave;\nfn f() { leave(1) }\n"),
    ];
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    let expected = ["D.java:2", "D.java:3", "a.py:4", "a.py:5", "b.ts:2", "c.go:3", "e.rs:2"];
    assert_eq!(places(&sandbox.json(&["review"], 1), "one-door"), expected);
    sandbox.run(&["explain", "one-door"]).exits(0).says("Go through shop.net.");

    sandbox.commit();
    sandbox.git("branch -f main");
    sandbox.write("b.ts", format!("// Moved down.\n{}", files[3].1));
    sandbox.run(&["review"]).exits(0);
}

#[test]
fn every_route_below_a_path_needs_the_guard() {
    let sandbox = configured(
        "[[rules]]\nname = 'admins'\nmessage = 'Add it.'\nroutes = ['/admin']\nguard = 'requireAdmin'\n",
    );
    sandbox.write("guards.js", "export function requireAdmin(req, res, next) { next() }\nexport function requireUser(req, res, next) { next() }\n");
    sandbox.write(
        "app.js",
        "import express from 'express';\nimport { requireAdmin as boss, requireUser as requireAdmin } from './guards.js';\n\
         const app = express(), reports = express.Router();\n\
         app.get('/admin/users', boss, (req, res) => res.json([]));\n\
         app.get('/admin/keys', requireAdmin, (req, res) => res.json([]));\n\
         app.get('/administrators', (req, res) => res.json([]));\n\
         reports.get('/daily', (req, res) => res.json([]));\n\
         app.use('/admin/reports', boss, reports);\n",
    );
    assert_eq!(places(&sandbox.json(&["review"], 1), "admins"), ["app.js:5"]);
}

#[test]
fn every_query_of_a_model_needs_the_filter() {
    let sandbox = configured(
        "[[rules]]\nname = 'tenants'\nmessage = 'Filter.'\nmodel = 'Invoice'\nfilter = 'tenant_id'\n",
    );
    sandbox.write("models.py", "from django.db import models\nclass Invoice(models.Model): pass\nclass Note(models.Model): pass\n");
    sandbox.write(
        "views.py",
        "from models import Invoice as Bill, Note\ndef f(t, n, db):\n    Bill.objects.filter(tenant_id=t, paid=True)\n\
         \x20   Bill.objects.get(pk=n)\n    Note.objects.get(pk=n)\n    Bill.objects.create(total=n)\n\
         \x20   db.execute('SELECT * FROM invoices WHERE id = ?', [n])\n",
    );
    sandbox.write("a.ts", "export const f = (tenantId) => prisma.invoice.findMany({ where: { tenantId } });\nexport const g = () => prisma.invoice.count();\n\
         export const h = (tenantId) => prisma.invoice.findMany({ where: { id: tenantId } });\n");
    sandbox.write(
        "more.py",
        "from models import Invoice\ndef f(tenant_id):\n    Invoice.objects.filter(id=tenant_id)\n\
         \x20   Invoice.objects.exclude(tenant_id=tenant_id)\n    Invoice.objects.filter(tenant_id=tenant_id)\n",
    );
    assert_eq!(
        places(&sandbox.json(&["review"], 1), "tenants"),
        ["a.ts:2", "a.ts:3", "more.py:3", "more.py:4", "views.py:4", "views.py:7"]
    );
}

#[test]
fn the_examples_of_a_rule_are_tested() {
    let example = |code: &str, faulty| {
        format!("[[rules.examples]]\npath = 'a.py'\ncode = {code:?}\nfaulty = {faulty}\n")
    };
    let rule = "[[rules]]\nname = 'no-print'\nmessage = 'Log it.'\ncalls = ['print']\n".to_owned();
    let right = rule + &example("print(1)", true) + &example("log(1)", false);
    let sandbox = configured(&right);
    sandbox.run(&["rules", "--test"]).exits(0).says("no-print is right on 2 examples");
    sandbox.run(&["rules"]).exits(0).says("Log it.");
    sandbox
        .write("review-cycle.toml", right + &example("pprint(1)", true) + &example("def (", false));
    sandbox
        .run(&["rules", "--test"])
        .exits(1)
        .says("example 3 (a.py) passes")
        .says("example 4 (a.py) cannot be read");
    sandbox
        .write("review-cycle.toml", "[[rules]]\nname = 'half'\nmessage = 'm'\nroutes = ['/a']\n");
    sandbox.run(&["review"]).exits(2).says("`routes` and `guard`");
}

#[test]
fn waivers_that_do_nothing_are_named() {
    let entry = |rule| format!("[[waivers]]\nrule = '{rule}'\nreason = 'Old.'\n");
    let sandbox = configured(&(entry("sql-injecton") + &entry("ssrf")));
    sandbox.write(
        "a.py",
        "a = 1  # review-cycle: allow(anything) ours\nb = 2  # review-cycle: allow(xss) ours\n",
    );
    let misnamed = [
        "review-cycle.toml: there is no rule `sql-injecton`; did you mean `sql-injection`?",
        "a.py:1: there is no rule `anything`",
    ];
    assert_eq!(sandbox.json(&["review"], 0)["idle_waivers"], json!(misnamed));
    let whole = sandbox.run(&["review", "--all"]).exits(0);
    whole
        .says("a.py:2: the waiver of `xss` matches nothing")
        .says("the waiver of `ssrf` (Old.) matches nothing");
}

#[test]
fn house_rules_hold_whoever_reviews() {
    let sandbox =
        configured("[[rules]]\nname = 'no-fetch'\nmessage = 'Use api.'\ncalls = ['fetch']\n");
    sandbox.write("a.js", "window.fetch('/a');\n");
    let report = sandbox.json(&["review", "--reviewer", r#"cmd:echo '{"findings": []}'"#], 1);
    assert_eq!(places(&report, "no-fetch"), ["a.js:1"]);
}
