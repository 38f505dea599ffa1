//! Where output goes: the terminal, a pipe, a report file.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use cycle::{Error, Result};
use engine::record::Record;
use engine::{Comparison, History, Progress, Recovery, Spent, Ui};
use indicatif::{ProgressBar, ProgressStyle};

use crate::menu;
use crate::reports::{Delivery, Document, Format, OutputArgs, defuse_styled};
use crate::text::{self, Narrator, Page};

/// Quicker work gets no spinner, which would only flicker.
const SPINNER_DELAY: Duration = Duration::from_millis(200);

pub struct Screen {
    format: Format,
    /// Standard output is for a program to read.
    has_data: bool,
    page: Page,
    narrator: RefCell<Narrator>,
    spinner: RefCell<Option<ProgressBar>>,
    delivery: RefCell<Delivery>,
}

impl Screen {
    /// The paths of reports start at `folder`.
    pub fn new(output: &OutputArgs, folder: &Path) -> Self {
        let format = output.format;
        let terminal = match format {
            Format::Text => console::Term::stdout(),
            _ => console::Term::stderr(),
        };
        let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let page = Page::new(terminal.size_checked().map(|(_, columns)| columns.into()).or(stated));
        Self {
            format,
            has_data: format != Format::Text,
            page,
            narrator: RefCell::new(Narrator::new(page)),
            spinner: RefCell::default(),
            delivery: RefCell::new(Delivery::new(output, folder)),
        }
    }

    pub fn beside_data(self, has_data: bool) -> Self {
        Self { has_data: self.has_data || has_data, ..self }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn page(&self) -> Page {
        self.page
    }

    pub fn prepare_reports(&self) -> Result<()> {
        self.delivery.borrow().prepare()
    }

    pub fn can_ask(&self) -> bool {
        self.format == Format::Text
            && std::io::stdin().is_terminal()
            && std::io::stdout().is_terminal()
            && std::io::stderr().is_terminal()
    }

    /// A reader that has gone away must not stop a run half done, so write errors are dropped.
    pub fn say(&self, text: &str) {
        if text.is_empty() {
            return;
        }
        let text = self.transcribed(text);
        let _ = match self.has_data {
            false => writeln!(anstream::stdout(), "{text}"),
            true => writeln!(anstream::stderr(), "{text}"),
        };
    }

    pub fn done(&self, what: &str) {
        self.say(&self.page.hang(&text::paint(text::GOOD, "✓ "), what));
    }

    pub fn next(&self, steps: &[&str]) {
        self.say("Next:");
        steps.iter().for_each(|step| self.say(&self.page.wrap(step, "  ")));
    }

    pub fn complain(&self, error: &Error) {
        let text = self.transcribed(&text::error(self.page, error));
        let _ = writeln!(anstream::stderr(), "{text}");
    }

    fn transcribed(&self, text: &str) -> String {
        let text = defuse_styled(text);
        self.delivery.borrow_mut().transcribe(&text);
        text
    }

    pub fn narrate(&self, tell: impl FnOnce(&mut Narrator) -> String) {
        let text = tell(&mut self.narrator.borrow_mut());
        self.say(&text);
    }

    /// Delivers the reports, once, at the end of a command.
    pub fn publish(&self, document: &Document<'_>) -> Result<()> {
        self.delivery.borrow().publish(document)
    }

    pub fn publish_error(&self, error: &Error) {
        self.delivery.borrow().publish_error(error);
    }
}

impl Progress for Screen {
    fn activity(&self, what: Option<&str>) {
        let spinner = what.filter(|_| std::io::stderr().is_terminal()).map(spinner);
        if let Some(ended) = self.spinner.replace(spinner) {
            ended.finish_and_clear();
        }
    }

    fn progress(&self, line: &str) {
        if let Some(spinner) = &*self.spinner.borrow() {
            spinner.set_message(text::safe(line));
        }
    }
}

impl Ui for Screen {
    fn comparing(&self, comparison: &Comparison) {
        self.say(&text::comparison(comparison));
    }

    fn resuming(&self, history: &History) {
        self.narrate(|narrator| narrator.resuming(history));
    }

    fn recorded(&self, record: &Record, history: &History) {
        self.narrate(|narrator| narrator.record(record, history));
    }

    fn spent(&self, step: &Spent) {
        self.say(&text::spent(self.page, step));
    }

    fn note(&self, text: &str) {
        self.say(&self.page.wrap(text, ""));
    }

    fn choose_recovery(&self, paths: &[&str]) -> Recovery {
        if !self.can_ask() {
            return Recovery::RollBack;
        }
        self.note("These changed during or after the interrupted fix, perhaps by your hand:");
        self.say(&text::list(paths.iter().copied()));
        menu::recovery()
    }
}

fn spinner(what: &str) -> ProgressBar {
    let label = text::safe(what);
    let lead = move |state: &indicatif::ProgressState, line: &mut dyn std::fmt::Write| {
        if state.elapsed() > SPINNER_DELAY {
            let _ = write!(
                line,
                "  {} ({} s)",
                console::truncate_str(&label, 60, "…"),
                state.elapsed().as_secs()
            );
        }
    };
    let style = ProgressStyle::with_template("{lead} {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner()).with_key("lead", lead);
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(SPINNER_DELAY);
    spinner
}
