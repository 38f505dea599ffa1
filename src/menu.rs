//! Questions on a terminal.

use std::io::IsTerminal;

use cycle::{Answer, Question};
use dialoguer::{Input, Select};
use engine::Recovery;
use engine::setup::GitHook;

/// `None` if the person leaves with Esc or `q`.
fn choose<T: Copy>(prompt: &str, options: &[(T, &str)]) -> Option<T> {
    let labels = options.iter().map(|(_, label)| label);
    let chosen = Select::new().with_prompt(prompt).items(labels).default(0).interact_opt();
    restore_terminal();
    chosen.ok().flatten().map(|index| options[index].0)
}

pub fn answer(question: &Question) -> Option<Answer> {
    let options: Vec<_> = question.options.iter().map(|answer| (*answer, answer.label())).collect();
    choose("Your decision", &options)
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Fix,
    Skip,
    Dismiss,
}

pub fn verdict(prompt: &str, can_fix: bool) -> Option<Verdict> {
    let options = [
        (Verdict::Fix, "Fix"),
        (Verdict::Skip, "Skip"),
        (Verdict::Dismiss, "Dismiss, with a reason"),
    ];
    choose(prompt, &options[usize::from(!can_fix)..])
}

pub fn reason(prompt: &str) -> Option<String> {
    let typed = Input::<String>::new().with_prompt(prompt).allow_empty(true).interact_text();
    typed.ok().filter(|it| !it.trim().is_empty())
}

pub fn confirm(prompt: &str) -> bool {
    choose(prompt, &[(true, "Yes"), (false, "No")]).unwrap_or_default()
}

pub fn recovery() -> Recovery {
    let options = [
        (Recovery::RollBack, "Roll them back (`restore` gives them back)"),
        (Recovery::Keep, "Keep them as my own edits"),
        (Recovery::Cancel, "Cancel"),
    ];
    choose("Overwrite them?", &options).unwrap_or(Recovery::Cancel)
}

pub fn git_hooks() -> Vec<GitHook> {
    let options: [(&[GitHook], &str); 4] = [
        (&GitHook::ALL, "Before each commit and each push"),
        (&[GitHook::PreCommit], "Before each commit"),
        (&[GitHook::PrePush], "Before each push"),
        (&[], "No git hooks"),
    ];
    choose("Review automatically? Your own hooks are kept", &options).unwrap_or_default().to_vec()
}

/// A menu hides the cursor, and Ctrl-C would leave it hidden.
pub fn restore_terminal() {
    if std::io::stderr().is_terminal() {
        let _ = console::Term::stderr().show_cursor();
    }
}
