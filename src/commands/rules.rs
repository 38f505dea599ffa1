//! `rules` and `explain`.

use std::path::Path;

use cycle::Result;
use cycle::words::count;
use engine::Workspace;
use engine::setup::Trial;

use crate::exit::Exit;
use crate::screen::Screen;
use crate::text::{BAD, CAUTION, FAINT, GOOD, STRONG, paint};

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

/// None outside a repository.
fn house_rules(folder: &Path) -> Result<Vec<&'static analyzer::Rule>> {
    Workspace::if_any(folder)?.map_or(Ok(Vec::new()), |it| it.house_rules())
}

pub fn list(folder: &Path, screen: &Screen) -> Result<Exit> {
    analyzer::rules().into_iter().for_each(|rule| screen.say(&heading(rule, screen)));
    house_rules(folder)?.into_iter().for_each(|rule| screen.say(&heading(rule, screen)));
    Ok(Exit::Passed)
}

pub fn explain(name: &str, folder: &Path, screen: &Screen) -> Result<Exit> {
    let rule = analyzer::rule(name).or_else(|unknown| {
        house_rules(folder)?.into_iter().find(|it| it.name == name).ok_or(unknown)
    })?;
    screen.say(format!("{}\n\n{}", heading(rule, screen), rule.explanation.trim()).trim_end());
    Ok(Exit::Passed)
}

pub fn test(workspace: &Workspace, screen: &Screen) -> Result<Exit> {
    let trials = workspace.test_house_rules()?;
    if trials.is_empty() {
        screen.say("review-cycle.toml has no [[rules]].");
    }
    for Trial { rule, failures, examples } in &trials {
        let (mark, outcome) = match (failures.is_empty(), examples) {
            (_, 0) => (
                paint(CAUTION, "! "),
                "has no examples; add some under [[rules.examples]]".to_owned(),
            ),
            (true, _) => {
                (paint(GOOD, "✓ "), format!("is right on {}", count(*examples, "example")))
            }
            (false, _) => (paint(BAD, "✗ "), format!("fails:\n{}", failures.join("\n"))),
        };
        screen.say(&screen.page().hang(&mark, &format!("{rule} {outcome}")));
    }
    Ok(if trials.iter().all(|it| it.failures.is_empty()) { Exit::Passed } else { Exit::Blocked })
}
