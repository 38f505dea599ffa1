//! `rules` and `explain`.

use cycle::Result;

use crate::exit::Exit;
use crate::screen::Screen;
use crate::text::{FAINT, STRONG, paint};

fn traits(rule: &analyzer::Rule) -> String {
    let mut traits = vec![rule.kind.name().to_owned(), rule.severity.name().to_owned()];
    traits.extend(rule.cwe.map(|cwe| format!("CWE-{cwe}")));
    traits.extend(rule.fixable.then(|| "has a built-in fix".to_owned()));
    paint(FAINT, &format!("({})", traits.join(", ")))
}

fn heading(rule: &analyzer::Rule, screen: &Screen) -> String {
    format!(
        "{} {}\n{}",
        paint(STRONG, rule.name),
        traits(rule),
        screen.page().wrap(rule.summary, "    ")
    )
}

pub fn list(screen: &Screen) -> Exit {
    for rule in analyzer::rules() {
        screen.say(&heading(rule, screen));
    }
    Exit::Passed
}

pub fn explain(name: &str, screen: &Screen) -> Result<Exit> {
    let rule = analyzer::rule(name)?;
    screen.say(&format!("{}\n\n{}", heading(rule, screen), rule.explanation.trim()));
    Ok(Exit::Passed)
}
