//! Where each report goes: standard output, files, a job's summary.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use cycle::{Error, Result};
use engine::OrFail;

use super::{Document, Format, OutputArgs, github, gitlab, html, json, markdown, sarif};

/// GitHub refuses a comment of more characters than this.
const COMMENT_BYTES: usize = 65_536;

pub struct Delivery {
    format: Format,
    /// Where `format` goes in place of standard output, while that file can be written.
    output: Option<PathBuf>,
    others: Vec<(Format, PathBuf)>,
    /// The text that has been shown so far, if a file is to have it.
    transcript: Option<String>,
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    match std::io::stdout().write_all(bytes) {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.or_fail("write to", Path::new("standard output")),
    }
}

impl Delivery {
    /// Relative paths start at `folder`.
    pub fn new(args: &OutputArgs, folder: &Path) -> Self {
        let mut delivery = Self {
            format: args.format,
            output: args.output.as_ref().map(|path| folder.join(path)),
            others: args.reports.iter().map(|(it, path)| (*it, folder.join(path))).collect(),
            transcript: None,
        };
        let wants_text = delivery.files().any(|(format, _)| format == Format::Text);
        delivery.transcript = wants_text.then(String::new);
        delivery
    }

    fn files(&self) -> impl Iterator<Item = (Format, &Path)> {
        let output = self.output.as_deref().map(|path| (self.format, path));
        output.into_iter().chain(self.others.iter().map(|(format, path)| (*format, &**path)))
    }

    /// Opens each file now, so that a wrong path is found before any work is done.
    pub fn prepare(&self) -> Result<()> {
        for (index, (_, path)) in self.files().enumerate() {
            if self.files().take(index).any(|(_, earlier)| earlier == path) {
                let message = format!("two reports would be written to {}", path.display());
                return Err(Error::new(message, "give each a file of its own"));
            }
            File::options().append(true).create(true).open(path).or_fail("write", path)?;
        }
        Ok(())
    }

    pub fn transcribe(&mut self, styled: &str) {
        if let Some(transcript) = &mut self.transcript {
            *transcript += &(crate::text::plain(styled) + "\n");
        }
    }

    fn render(&self, format: Format, document: &Document<'_>) -> Result<String> {
        Ok(match format {
            Format::Text => self.transcript.clone().unwrap_or_default(),
            Format::Json => json::render(document),
            Format::Sarif => sarif::render(document)?,
            Format::Github => github::annotations(document)?,
            Format::Gitlab => gitlab::render(document)?,
            Format::Markdown => markdown::render(document, COMMENT_BYTES),
            Format::Html => html::render(document),
        })
    }

    fn write(&self, format: Format, path: &Path, document: &Document<'_>) -> Result<()> {
        std::fs::write(path, self.render(format, document)?).or_fail("write", path)
    }

    fn summarise(&self, document: &Document<'_>) -> Result<()> {
        let mut formats = self.others.iter().map(|(format, _)| *format).chain([self.format]);
        match formats.any(|format| format == Format::Github) {
            true => github::append_summary(document),
            false => Ok(()),
        }
    }

    fn print(&self, document: &Document<'_>) -> Result<()> {
        match self.format {
            Format::Text => Ok(()),
            format => print(self.render(format, document)?.as_bytes()),
        }
    }

    /// Files come first, as only they can be replaced by the report of a failure.
    pub fn publish(&self, document: &Document<'_>) -> Result<()> {
        self.files().try_for_each(|(format, path)| self.write(format, path, document))?;
        self.summarise(document)?;
        if self.output.is_none() { self.print(document) } else { Ok(()) }
    }

    /// Wherever it can be written, so that no clean report of an earlier review is left.
    pub fn publish_error(&self, error: &Error) {
        let document = Document::of_error(error);
        for (format, path) in &self.others {
            let _ = self.write(*format, path, &document);
        }
        let _ = self.summarise(&document);
        if self.output.as_ref().is_none_or(|it| self.write(self.format, it, &document).is_err()) {
            let _ = self.print(&document);
        }
    }
}
