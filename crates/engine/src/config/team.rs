//! The entries by which a team sets severities, writes its own rules and runs its own tools.

use analyzer::{Demand, HouseRule, Rule};
use cycle::{Finding, Kind, Severity};
use globset::Glob;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use super::file::{Filled, Globs, Timeout, checked};
use super::{globs, tools};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SeverityEntry {
    /// A finding's rule or its kind.
    pub rule: Filled,
    /// Without these, it holds everywhere.
    pub paths: Option<Globs>,
    pub severity: Severity,
    /// Needed to lower a critical of a kind that always blocks.
    pub reason: Option<Filled>,
}

checked!(Grading(SeverityEntry) from SeverityEntry, |entry: SeverityEntry| {
    let name = entry.rule.0.as_str();
    let is_blocking = match analyzer::rule(name) {
        Ok(rule) => rule.kind.always_blocks() && rule.severity == Severity::Critical,
        Err(_) => Kind::ALL.into_iter().any(|kind| kind.name() == name && kind.always_blocks()),
    };
    match is_blocking && entry.severity != Severity::Critical && entry.reason.is_none() {
        true => Err(format!("to lower `{name}` is to waive it, so give a `reason`")),
        false => Ok(entry),
    }
});

impl SeverityEntry {
    pub fn covers(&self, finding: &Finding) -> bool {
        let path = finding.path.as_deref().unwrap_or_default();
        [finding.rule_or_kind(), finding.kind.name()].contains(&&*self.rule.0)
            && self.paths.as_ref().is_none_or(|it| it.0.is_match(path))
    }
}

/// Give `calls`, or `routes` and `guard`, or `model` and `filter`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    /// Lower-case words with hyphens between them.
    name: String,
    /// What to do instead.
    message: Filled,
    /// The default is `critical`.
    severity: Option<Severity>,
    /// The default is `architecture`.
    kind: Option<Kind>,
    /// The files in which it holds. The default is all.
    paths: Option<Globs>,
    /// Those in which it does not.
    except: Option<Globs>,
    /// Functions that must not be called, such as `requests.*`.
    calls: Option<Vec<String>>,
    /// Patterns of routes' paths, such as `/admin`.
    routes: Option<Vec<String>>,
    /// The name of the guard that those routes must have.
    guard: Option<Filled>,
    /// A model or a table.
    model: Option<Filled>,
    /// The column by which each of its queries must filter.
    filter: Option<Filled>,
    /// What `review-cycle rules --test` checks.
    #[serde(default)]
    examples: Vec<Example>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Example {
    /// The path at which the code is reviewed, among the project's files.
    pub path: Filled,
    pub code: String,
    /// Whether the rule must report it.
    pub faulty: bool,
}

checked!(House((HouseRule, Vec<Example>)) from RuleEntry, house_rule);

fn house_rule(entry: RuleEntry) -> Result<(HouseRule, Vec<Example>), String> {
    let RuleEntry { name, calls, routes, guard, model, filter, .. } = entry;
    let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-';
    if name.is_empty() || !name.chars().all(is_plain) || analyzer::rule(&name).is_ok() {
        return Err(format!(
            "`{name}` must be lower-case words with hyphens, and no built-in rule's name"
        ));
    }
    let demand = match (calls, routes, guard, model, filter) {
        (Some(calls), None, None, None, None) => {
            let compile =
                |it: &String| Glob::new(&it.replace("::", ".")).map(|it| it.compile_matcher());
            calls.iter().map(compile).collect::<Result<_, _>>().map(Demand::NoCall)
        }
        (None, Some(routes), Some(Filled(guard)), None, None) => {
            let routes = routes.iter().map(|it| if it == "/" { "**" } else { it });
            globs::compile(routes).map(|routes| Demand::Guard { routes, guard })
        }
        (None, None, None, Some(Filled(model)), Some(Filled(column))) => {
            Ok(Demand::Filter { model, column })
        }
        _ => {
            return Err("give `calls`, or `routes` and `guard`, or `model` and `filter`".to_owned());
        }
    };
    let (kind, severity) =
        (entry.kind.unwrap_or(Kind::Architecture), entry.severity.unwrap_or(Severity::Critical));
    let house = HouseRule {
        demand: demand.map_err(|cause| cause.to_string())?,
        rule: Rule::of_house(name, kind, severity, entry.message.0),
        paths: entry.paths.map(|it| it.0),
        except: entry.except.map(|it| it.0).unwrap_or_default(),
    };
    Ok((house, entry.examples))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckEntry {
    /// A known tool, such as `mypy`, or any name if `command` is given.
    name: Filled,
    /// A shell command that prints SARIF or `path:line: message`. `{files}` stands for the changed files.
    command: Option<Filled>,
    /// Where it runs, relative to the root.
    dir: Option<String>,
    /// The files that it reads. It runs only if the change touches one.
    paths: Option<Globs>,
    /// Whether its errors and warnings are critical.
    #[serde(default)]
    blocks: bool,
    /// In place of `reviewer-timeout`.
    timeout: Option<Timeout>,
}

#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub tool: Option<&'static tools::Tool>,
    pub name: String,
    pub script: String,
    pub dir: String,
    /// `None` if that is not known.
    pub reads: Option<globset::GlobSet>,
    pub blocks: bool,
    pub timeout: Option<std::time::Duration>,
}

checked!(Checking(Check) from CheckEntry, |entry: CheckEntry| {
    let (name, tool) = (entry.name.0.clone(), tools::ALL.iter().find(|it| it.name == entry.name.0));
    let script = entry.command.map(|it| it.0).or(tool.map(|it| it.command.to_owned()));
    let script = script.ok_or(format!("`{name}` is no tool that review-cycle knows, so give its `command`"))?;
    let reads = entry.paths.map(|it| it.0).or(tool.and_then(|it| globs::compile(it.reads).ok()));
    let dir = entry.dir.unwrap_or_default().trim_start_matches("./").trim_matches('/').to_owned();
    let dir = if dir == "." { String::new() } else { dir };
    Ok::<_, String>(Check { tool, name, script, dir, reads, blocks: entry.blocks, timeout: entry.timeout.map(|it| it.0) })
});
