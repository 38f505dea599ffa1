//! Where output goes: the terminal, a pipe, a report file.

use std::cell::RefCell;
use std::fs::File;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cycle::{Error, Result};
use engine::record::Record;
use engine::{Comparison, History, OrFail, Recovery, Spent, Ui};
use indicatif::{ProgressBar, ProgressStyle};

use crate::menu;
use crate::reports::{Document, Format, json};
use crate::text::{self, Narrator, Page};

/// Quicker work gets no spinner, which would only flicker.
const SPINNER_DELAY: Duration = Duration::from_millis(200);

pub struct Screen {
    format: Format,
    page: Page,
    narrator: RefCell<Narrator>,
    spinner: RefCell<Option<ProgressBar>>,
    /// The `--output` file, and the text that has been shown so far.
    report: RefCell<Option<(PathBuf, String)>>,
}

impl Screen {
    pub fn new(format: Format) -> Self {
        let terminal = match format {
            Format::Text => console::Term::stdout(),
            Format::Json => console::Term::stderr(),
        };
        let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let page = Page::new(terminal.size_checked().map(|(_, columns)| columns.into()).or(stated));
        Self {
            format,
            page,
            narrator: RefCell::new(Narrator::new(page)),
            spinner: RefCell::default(),
            report: RefCell::default(),
        }
    }

    pub fn page(&self) -> Page {
        self.page
    }

    /// Opens the file now, so that a wrong path is found before any work is done.
    pub fn report_to(&self, path: &Path) -> Result<()> {
        File::options().append(true).create(true).open(path).or_fail("write", path)?;
        self.report.replace(Some((path.to_owned(), String::new())));
        Ok(())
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
        self.transcribe(text);
        let _ = match self.format {
            Format::Text => writeln!(anstream::stdout(), "{text}"),
            Format::Json => writeln!(anstream::stderr(), "{text}"),
        };
    }

    pub fn complain(&self, error: &Error) {
        let text = text::error(self.page, error);
        self.transcribe(&text);
        let _ = writeln!(anstream::stderr(), "{text}");
    }

    fn transcribe(&self, text: &str) {
        if let Some((_, shown)) = &mut *self.report.borrow_mut() {
            *shown += &format!("{}\n", anstream::adapter::strip_str(text));
        }
    }

    pub fn narrate(&self, tell: impl FnOnce(&mut Narrator) -> String) {
        let text = tell(&mut self.narrator.borrow_mut());
        self.say(&text);
    }

    /// Delivers the report, once, at the end of a command.
    pub fn publish(&self, document: &Document<'_>) -> Result<()> {
        let json = || json::render(document);
        match (self.report.take(), self.format) {
            (Some((path, shown)), Format::Text) => {
                std::fs::write(&path, shown).or_fail("write", &path)
            }
            (Some((path, _)), Format::Json) => {
                std::fs::write(&path, json()).or_fail("write", &path)
            }
            (None, Format::Json) => match std::io::stdout().write_all(json().as_bytes()) {
                Err(cause) if cause.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
                written => written.or_fail("write to", Path::new("standard output")),
            },
            (None, Format::Text) => Ok(()),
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
        self.note("These files changed during or after the interrupted fix, perhaps by your hand:");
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
