//! `rules` and `explain`.

use cycle::words::nearest;
use cycle::{Error, Result};

use super::Exit;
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

pub fn named(name: &str) -> Result<&'static analyzer::Rule> {
    let rules = analyzer::rules();
    rules.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
        let hint = match nearest(name, rules.iter().map(|rule| rule.name)) {
            Some(known) => format!("did you mean `{known}`?"),
            None => "`review-cycle rules` lists them".to_owned(),
        };
        Error::new(format!("there is no built-in rule `{name}`"), hint)
    })
}

pub fn explain(name: &str, screen: &Screen) -> Result<Exit> {
    let rule = named(name)?;
    screen.say(&format!("{}\n\n{}", heading(rule, screen), rule.explanation.trim()));
    Ok(Exit::Passed)
}
