//! One run of the project's tests.

use cycle::words::some_of;
use engine::{Purpose, Reach, TestResult, TestRun};

use super::{BAD, CAUTION, FAINT, GOOD, Page, join, mark, quote};

pub fn results(page: Page, run: &TestRun) -> String {
    let is_baseline = run.purpose == Purpose::WithoutFix;
    let when = if is_baseline { " without the fix" } else { "" };
    let results = run.results.iter().map(|result| {
        let time = duration(result);
        if result.passed {
            let text = format!("Tests passed{when}: {} ({time})", result.command);
            return page.hang(&mark(GOOD, '✓'), &text);
        }
        let text = format!("Tests failed{when}: {} ({time})", result.summary());
        let output = if is_baseline { String::new() } else { quote(&result.output) };
        join([page.hang(&mark(BAD, '✗'), &text), output])
    });
    let subject = if run.purpose == Purpose::Fix { "fix" } else { "change" };
    let extent = if run.results.is_empty() { "" } else { "partly " };
    let idle = run.idle.iter().filter(|_| !is_baseline);
    let idle = idle.map(|idle| format!("The {subject} is {extent}untested: {idle}"));
    let changed = (!run.changed_files.is_empty())
        .then(|| format!("Changed while the tests ran: {}", some_of(&run.changed_files)));
    let cautions = idle.chain(changed).map(|text| page.hang(&mark(CAUTION, '!'), &text));
    join(results.chain(reach(page, run)).chain(cautions))
}

fn reach(page: Page, run: &TestRun) -> Option<String> {
    let Reach { ran, missed, unknown } = &run.reach;
    let (lead, text) = match (&missed[..], &unknown[..]) {
        _ if run.results.is_empty() || run.failures().next().is_some() => return None,
        ([], []) if ran.is_empty() => return None,
        ([], []) => (mark(GOOD, '✓'), "The tests ran the fixed lines".to_owned()),
        ([], _) => (mark(FAINT, '?'), format!("Not known whether a test ran {}", some_of(unknown))),
        _ => (mark(CAUTION, '!'), format!("No test ran the fix at {}", some_of(missed))),
    };
    Some(page.hang(&lead, &text))
}

pub fn duration(result: &TestResult) -> String {
    match result.reused {
        true => "earlier, on this tree".to_owned(),
        false => format!("{:.1} s", result.seconds),
    }
}
