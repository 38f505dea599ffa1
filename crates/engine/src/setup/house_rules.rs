//! The team's own rules, and the test of their examples.

use analyzer::Rule;
use cycle::Result;

use crate::config::{Example, Settings, Sources};
use crate::request::Request;
use crate::workspace::Workspace;

pub struct Trial {
    pub rule: &'static str,
    /// A sentence for each example that went wrong.
    pub failures: Vec<String>,
    pub examples: usize,
}

impl Workspace {
    pub(super) fn own_settings(&self) -> Result<Settings> {
        let request = Request::default();
        Sources::read(self, &request, None)?.settle(&request)
    }

    pub fn house_rules(&self) -> Result<Vec<&'static Rule>> {
        Ok(self.own_settings()?.analyzer.house_rules.iter().map(|it| it.rule).collect())
    }

    pub fn test_house_rules(&self) -> Result<Vec<Trial>> {
        let (settings, tree) = (self.own_settings()?, self.working_tree()?);
        let trial = |(house, examples): (&analyzer::HouseRule, &Vec<Example>)| {
            let failure = |(Example { path, code, faulty }, number): (&Example, usize)| {
                let report = analyzer::review_example(&tree, &path.0, code, &settings.analyzer);
                let is_reported =
                    report.findings.iter().any(|it| it.rule_or_kind() == house.rule.name);
                let what = match (report.coverage.skipped.first(), is_reported) {
                    (Some(skipped), _) => format!("cannot be read: {}", skipped.reason),
                    (None, true) if !faulty => "is reported, and should pass".to_owned(),
                    (None, false) if *faulty => "passes, and should be reported".to_owned(),
                    _ => return None,
                };
                Some(format!("example {number} ({}) {what}", path.0))
            };
            let failures = examples.iter().zip(1..).filter_map(failure).collect();
            Trial { rule: house.rule.name, failures, examples: examples.len() }
        };
        Ok(settings.analyzer.house_rules.iter().zip(&settings.examples).map(trial).collect())
    }
}
