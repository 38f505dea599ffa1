//! Running a user's command: as one process tree, under a time limit, never left behind.
//!
//! Its output goes to files, so a daemon that it starts cannot hold a pipe open.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use cycle::Result;

use crate::disk::{self, OrFail};
use crate::platform::{self, ERRORS, ProcessTree};
use crate::{git, interrupt};

/// Holds the token with which we comment on a pull request. No reviewer, check or test gets it.
pub const HOST_TOKEN: &str = "REVIEW_CYCLE_TOKEN";

const OUTPUT_LIMIT: u64 = 256 << 20;
const LOG_BYTES: u64 = 8 << 20;
const TAIL_BYTES: u64 = 8 << 10;
/// How long a program that has printed its last word is given to exit.
const GRACE: Duration = Duration::from_secs(5);

/// Called now and then with the latest line that a program printed.
type Progress<'a> = &'a dyn Fn(&str);
/// Whether the output captured so far is all that the program has to say.
type IsComplete<'a> = &'a dyn Fn(&[u8]) -> bool;

pub struct Job<'a> {
    pub script: &'a str,
    pub folder: &'a Path,
    pub input: &'a str,
    pub variables: Vec<(String, OsString)>,
    pub timeout: Duration,
    /// Whether standard output is wanted whole and apart from standard error.
    pub capture: bool,
    /// Where `end_leftovers` will look, should this process die first.
    pub registry: &'a Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    CouldNotStart,
    TimedOut,
    TooMuchOutput,
}

impl Ending {
    /// Completes "the command ...".
    pub fn describe(self, timeout: Duration) -> String {
        match self {
            Self::Exited(code) => format!("exited with {code}"),
            Self::CouldNotStart => "could not start".to_owned(),
            Self::TimedOut => format!("timed out after {}", humantime::format_duration(timeout)),
            Self::TooMuchOutput => format!("printed more than {} MiB", OUTPUT_LIMIT >> 20),
        }
    }
}

pub struct Finished {
    pub ending: Ending,
    pub captured: Vec<u8>,
    /// Whatever was not captured: the whole lines of its last 8 MiB, without terminal escapes.
    pub log: String,
    /// The same for its last 8 KiB.
    pub tail: String,
    pub elapsed: Duration,
}

impl Finished {
    pub fn last_lines(&self, count: usize) -> &str {
        cycle::words::last_lines(&self.tail, count)
    }
}

pub fn run(job: &Job<'_>, progress: Progress<'_>) -> Result<Finished> {
    supervise(job, progress, None)
}

/// For a program that may finish its work and not exit. It is then ended, as if with exit 0.
pub fn run_until(
    job: &Job<'_>,
    progress: Progress<'_>,
    is_complete: IsComplete<'_>,
) -> Result<Finished> {
    supervise(job, progress, Some(is_complete))
}

fn supervise(
    job: &Job<'_>,
    progress: Progress<'_>,
    is_complete: Option<IsComplete<'_>>,
) -> Result<Finished> {
    let _deferral = interrupt::defer();
    interrupt::check()?;
    let home = fs::create_dir_all(job.registry)
        .and_then(|()| tempfile::TempDir::new_in(job.registry))
        .or_fail("make a folder in", job.registry)?;
    let (home, started) = (home.path(), Instant::now());

    let mut tree = spawn(job, home).or_fail("start a shell in", job.folder)?;
    let ending = watch(&mut tree, job, home, progress, is_complete);
    let elapsed = started.elapsed();
    drop(tree);
    interrupt::check()?;

    let ending = ending.or_fail("wait for a shell in", job.folder)?;
    let captured = match ending {
        Ending::Exited(_) => fs::read(home.join("out")).or_fail("read the output in", home)?,
        _ => Vec::new(),
    };
    let [log, tail] = [LOG_BYTES, TAIL_BYTES].map(|limit| end_of(&home.join(ERRORS), limit));
    Ok(Finished { ending, captured, log, tail, elapsed })
}

fn spawn(job: &Job<'_>, home: &Path) -> io::Result<ProcessTree> {
    fs::write(home.join("in"), job.input)?;
    let (out, err) = (File::create(home.join("out"))?, File::create(home.join(ERRORS))?);
    let mut shell = platform::shell(job.script, home)?;
    git::forget_repository(&mut shell);
    shell
        .current_dir(job.folder)
        .env_remove(HOST_TOKEN)
        .envs(job.variables.iter().map(|(name, value)| (name, value)))
        .stdin(File::open(home.join("in"))?)
        .stdout(if job.capture { out } else { err.try_clone()? });
    ProcessTree::start(shell, home, err)
}

fn watch(
    tree: &mut ProcessTree,
    job: &Job<'_>,
    home: &Path,
    say: Progress<'_>,
    is_complete: Option<IsComplete<'_>>,
) -> io::Result<Ending> {
    let started = Instant::now();
    let size = |name: &str| fs::metadata(home.join(name)).map_or(0, |file| file.len());
    let (mut printed, mut quiet_since) = (0, None);
    loop {
        if let Some(code) = tree.exit_code()? {
            return Ok(match code {
                code if platform::is_start_failure(code) => Ending::CouldNotStart,
                code => Ending::Exited(code),
            });
        }
        if interrupt::is_requested() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if started.elapsed() > job.timeout {
            return Ok(Ending::TimedOut);
        }
        if size("out") + size(ERRORS) > OUTPUT_LIMIT {
            return Ok(Ending::TooMuchOutput);
        }
        if size("out") != printed {
            (printed, quiet_since) = (size("out"), Some(Instant::now()));
        } else if let Some(is_complete) = is_complete
            && quiet_since.take_if(|since| since.elapsed() > GRACE).is_some()
            && is_complete(&fs::read(home.join("out"))?)
        {
            return Ok(Ending::Exited(0));
        }
        let tail = end_of(&home.join(ERRORS), TAIL_BYTES);
        say(tail.rsplit(['\n', '\r']).next().unwrap_or_default());
        let pause = started.elapsed() / 10;
        std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(80)));
    }
}

/// The commands that a dead process left running.
#[derive(Default)]
pub struct Leftovers {
    pub ended: usize,
    /// Those with a program that has put itself out of reach.
    pub escaped: usize,
}

pub fn end_leftovers(registry: &Path) -> Result<Leftovers> {
    let mut leftovers = Leftovers::default();
    for name in disk::names_in(registry)? {
        let home = registry.join(name);
        match (platform::end_orphans(&home), platform::has_survivors(&home)) {
            (_, true) => leftovers.escaped += 1,
            (was_running, false) => leftovers.ended += usize::from(was_running),
        }
        fs::remove_dir_all(&home).or_fail("remove", &home)?;
    }
    Ok(leftovers)
}

/// Whole lines only: half a secret would not be masked.
fn end_of(path: &Path, limit: u64) -> String {
    let read = || -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        // The byte before the cut tells whether a line starts there.
        let before = file.metadata()?.len().checked_sub(limit + 1);
        file.seek(SeekFrom::Start(before.unwrap_or(0)))?;
        let mut bytes = Vec::new();
        file.take(limit + 1).read_to_end(&mut bytes)?;
        if before.is_some() {
            let line_end = bytes.iter().position(|byte| b"\r\n".contains(byte));
            bytes.drain(..line_end.map_or(bytes.len(), |at| at + 1));
        }
        Ok(bytes)
    };
    let bytes = read().unwrap_or_default();
    anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn output_is_cut_where_a_line_starts() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "first\nkey=abc\n\x1b[1mend\n").unwrap();
        for (limit, kept) in [
            (22, "first\nkey=abc\nend"),
            (21, "key=abc\nend"),
            (16, "key=abc\nend"),
            (15, "end"),
            (7, ""),
        ] {
            assert_eq!(super::end_of(file.path(), limit), kept, "{limit}");
        }
    }
}
