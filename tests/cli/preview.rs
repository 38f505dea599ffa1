//! `review --diff`.

use crate::sandbox::{Sandbox, injection};

#[test]
fn the_patch_applies_and_nothing_else_changes() {
    let forms = [injection(), injection().replace('\n', "\r\n"), injection().trim_end().to_owned()];
    for text in forms {
        let sandbox = Sandbox::changed();
        sandbox.write("my shop.py", &text);
        let patch = sandbox.run(&["review", "--diff"]).exits(1).stdout;
        assert!(patch.starts_with("diff --git "), "{patch}");
        assert_eq!(sandbox.read("my shop.py"), text);
        sandbox.write(".git/fixes.patch", patch);
        sandbox.git("apply .git/fixes.patch");
        assert_eq!(sandbox.run(&["review", "--diff"]).exits(0).stdout, "");
    }
}

#[test]
fn a_secret_near_a_fix_is_not_printed() {
    let sandbox = Sandbox::changed();
    let secret = ["Tulip4", "Harbour!x"].concat();
    sandbox.write("shop.py", format!("{}\nDB_PASSWORD = \"{secret}\"\n", injection()));
    let shown = sandbox.run(&["review", "--diff"]).exits(1);
    assert!(
        shown.stdout.contains("+++ b/shop.py") && !shown.stdout.contains(&secret),
        "{}",
        shown.stdout
    );
}
