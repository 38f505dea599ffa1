//! A run's journal: synced JSON lines after a first line that gives the format.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;

use cycle::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Lock, Store};
use crate::disk::{self, OrFail};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
}

/// Named `NUMBER-ID.jsonl`: the number orders runs even when the clock is set back.
#[derive(Clone, Debug)]
pub struct RunFile {
    pub id: String,
    number: u64,
    path: PathBuf,
}

pub struct Journal {
    file: File,
    path: PathBuf,
}

impl Store {
    /// Oldest first.
    pub fn runs(&self) -> Result<Vec<RunFile>> {
        let folder = self.own.join("runs");
        let parse = |name: &String| {
            let (number, id) = name.strip_suffix(".jsonl")?.split_once('-')?;
            Some(RunFile {
                id: id.to_owned(),
                number: number.parse().ok()?,
                path: folder.join(name),
            })
        };
        let mut runs: Vec<RunFile> = disk::names_in(&folder)?.iter().filter_map(parse).collect();
        runs.sort_by_key(|run| run.number);
        Ok(runs)
    }

    /// The journal appears with its first record or not at all.
    pub fn start_run(&self, _: &Lock, id: &str, first: &impl Serialize) -> Result<RunFile> {
        let number = self.runs()?.last().map_or(1, |last| last.number + 1);
        let path = self.own.join("runs").join(format!("{number:06}-{id}.jsonl"));
        let lines = [line(&Header { format: FORMAT }), line(first)];
        let lines: std::io::Result<Vec<_>> = lines.into_iter().collect();
        disk::write_whole(&path, &lines.or_fail("write", &path)?.concat())?;
        Ok(RunFile { id: id.to_owned(), number, path })
    }
}

impl RunFile {
    /// Without a last line that a crash cut short: nothing was done on the strength of it.
    fn whole_lines(&self) -> Result<Vec<u8>> {
        let mut bytes = fs::read(&self.path).or_fail("read", &self.path)?;
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
        Ok(bytes)
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let bytes = self.whole_lines()?;
        let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let header: Header = self.parse(lines.next().unwrap_or_default(), 1)?;
        if header.format > FORMAT {
            return Err(Error::new(
                format!(
                    "run {} is in format {}, from a newer review-cycle",
                    self.id, header.format
                ),
                format!("upgrade review-cycle: this one reads format {FORMAT}"),
            ));
        }
        lines.zip(2..).map(|(line, number)| self.parse(line, number)).collect()
    }

    fn parse<T: DeserializeOwned>(&self, line: &[u8], number: usize) -> Result<T> {
        serde_json::from_slice(line)
            .map_err(|cause| self.damaged(&format!("line {number}: {cause}")))
    }

    pub fn damaged(&self, how: &str) -> Error {
        Error::new(
            format!("the journal {} is damaged: {how}", self.path.display()),
            "move that file away to go on without it, and check the working tree with `git diff`",
        )
    }

    pub fn open(&self, _: &Lock) -> Result<Journal> {
        let length = self.whole_lines()?.len() as u64;
        // Windows cannot shorten a file that is open for appending.
        let file = File::options().write(true).open(&self.path).or_fail("open", &self.path)?;
        file.set_len(length).or_fail("write", &self.path)?;
        Ok(Journal { file, path: self.path.clone() })
    }
}

impl Journal {
    pub fn append(&mut self, record: &impl Serialize) -> Result<()> {
        let length = self.file.seek(SeekFrom::End(0)).or_fail("read", &self.path)?;
        let written = line(record)
            .and_then(|line| self.file.write_all(&line))
            .and_then(|()| self.file.sync_data());
        if written.is_err() {
            // Half a line would spoil the next record too.
            let _ = self.file.set_len(length);
        }
        written.or_fail("write", &self.path)
    }
}

fn line(record: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(record)?;
    line.push(b'\n');
    Ok(line)
}
