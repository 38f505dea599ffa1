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

const OUTPUT_LIMIT: u64 = 256 << 20;
const TAIL_BYTES: u64 = 8 << 10;

/// Called now and then with the latest line that a program printed.
type Progress<'a> = &'a dyn Fn(&str);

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
    /// The end of whatever was not captured.
    pub tail: String,
    pub elapsed: Duration,
}

impl Finished {
    pub fn last_lines(&self, count: usize) -> &str {
        cycle::words::last_lines(&self.tail, count)
    }
}

pub fn run(job: &Job<'_>, progress: Progress<'_>) -> Result<Finished> {
    let _deferral = interrupt::defer();
    interrupt::check()?;
    let home = fs::create_dir_all(job.registry)
        .and_then(|()| tempfile::TempDir::new_in(job.registry))
        .or_fail("make a folder in", job.registry)?;
    let (home, started) = (home.path(), Instant::now());

    let mut tree = spawn(job, home).or_fail("start a shell in", job.folder)?;
    let ending = watch(&mut tree, job, home, progress);
    let elapsed = started.elapsed();
    drop(tree);
    interrupt::check()?;

    let ending = ending.or_fail("wait for a shell in", job.folder)?;
    let captured = match ending {
        Ending::Exited(_) => fs::read(home.join("out")).or_fail("read the output in", home)?,
        _ => Vec::new(),
    };
    Ok(Finished { ending, captured, tail: tail(&home.join(ERRORS)), elapsed })
}

fn spawn(job: &Job<'_>, home: &Path) -> io::Result<ProcessTree> {
    fs::write(home.join("in"), job.input)?;
    let (out, err) = (File::create(home.join("out"))?, File::create(home.join(ERRORS))?);
    let mut shell = platform::shell(job.script, home)?;
    git::forget_repository(&mut shell);
    shell
        .current_dir(job.folder)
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
) -> io::Result<Ending> {
    let started = Instant::now();
    let size = |name: &str| fs::metadata(home.join(name)).map_or(0, |file| file.len());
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
        say(tail(&home.join(ERRORS)).rsplit(['\n', '\r']).next().unwrap_or_default());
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

fn tail(path: &Path) -> String {
    let read = || -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        let mut bytes = Vec::new();
        file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = read().unwrap_or_default();
    anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string().trim_end().to_owned()
}
