//! One fault in one scene, and what must hold afterwards.

use std::fs;
use std::io::Write as _;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::scenes::{Picture, Scene, picture};
use super::tracer::{Then, Write, trace};
use crate::sandbox::Sandbox;

const SAVED: &str = "# saved by an editor\n";
/// The fixers rewrite the first and make the second.
const OPEN_IN_EDITOR: [&str; 2] = ["shop.py", "extra.txt"];
const NO_RUN: &str = "no run yet";

/// A number is that of the write that the fault comes just before.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Kill(usize),
    /// After this share of the time that the command takes.
    Signal(Signal, f64),
    FullDisk(usize),
    /// The real disk has this many pages left.
    SmallDisk(usize),
    Save(usize),
    /// The kill comes before the write after that.
    SaveAndKill(usize),
    SecondRun(usize),
}

/// What the user does next.
#[derive(Clone, Copy, Debug)]
pub struct Sequel {
    pub finds_torn_journal: bool,
    pub collects_garbage: bool,
    /// Otherwise they go straight to `undo`.
    pub finishes: bool,
}

pub fn hold(scene: &Scene, fault: Fault, sequel: Sequel) {
    let sandbox = scene.stage();
    inflict(scene, &sandbox, fault);
    if sequel.finds_torn_journal {
        tear_journal(&sandbox);
    }
    if sequel.collects_garbage {
        sandbox.git("gc -q --prune=now");
    }
    match fault {
        Fault::Save(_) | Fault::SaveAndKill(_) => find_saves(scene, &sandbox),
        _ if scene.command()[0] == "restore" => finish(scene, &sandbox),
        Fault::SecondRun(_) => undo_all(scene, &sandbox),
        _ => {
            if sequel.finishes {
                finish(scene, &sandbox);
            }
            let undo = sandbox.run(&["undo"]);
            assert!(undo.code == Some(0) || undo.stderr.contains(NO_RUN), "{}", undo.all());
            assert_shows(&sandbox, &scene.original);
        }
    }
    assert_store_is_whole(&sandbox);
}

fn inflict(scene: &Scene, sandbox: &Sandbox, fault: Fault) {
    let command = scene.command();
    match fault {
        Fault::Signal(signal, share) => {
            let mut child = sandbox.spawn(&command);
            std::thread::sleep(scene.duration.mul_f64(share));
            kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
            child.wait().unwrap();
        }
        Fault::SmallDisk(pages) => {
            let mut filler = fs::File::create(sandbox.outside("filler")).unwrap();
            while filler.write_all(&[0; 1 << 16]).is_ok() {}
            filler.set_len(filler.metadata().unwrap().len() - 4096 * pages as u64).unwrap();
            sandbox.run(&command).never_says("panicked");
            filler.set_len(0).unwrap();
        }
        _ => trace(sandbox, &command, |number, write| {
            match fault {
                Fault::Kill(at) if number == at => return Then::Kill,
                Fault::SaveAndKill(at) if number == at + 1 => return Then::Kill,
                Fault::FullDisk(at) if number >= at && write != Write::Other => {
                    return Then::DiskIsFull;
                }
                Fault::Save(at) | Fault::SaveAndKill(at) if number == at => {
                    save(sandbox, at % 2 == 0)
                }
                Fault::SecondRun(at) if number == at => run_beside(scene, sandbox),
                _ => {}
            }
            Then::GoOn
        }),
    }
}

/// Some editors write in place, and others rename a new file over the old.
fn save(sandbox: &Sandbox, is_in_place: bool) {
    for path in OPEN_IN_EDITOR.map(|name| sandbox.root.join(name)) {
        let target = if is_in_place { path.clone() } else { sandbox.outside("buffer") };
        fs::write(&target, fs::read_to_string(&path).unwrap_or_default() + SAVED).unwrap();
        fs::rename(target, path).unwrap();
    }
    sandbox.write(sandbox.outside("has-saved"), "");
}

fn run_beside(scene: &Scene, sandbox: &Sandbox) {
    let second = sandbox.run(&scene.command());
    if second.code != Some(scene.exit) {
        second.exits(2).says("another review-cycle run");
    }
}

fn tear_journal(sandbox: &Sandbox) {
    if let Some(latest) = journals(sandbox).last() {
        let mut journal = fs::File::options().append(true).open(latest).unwrap();
        journal.write_all(br#"{"event":"fix-ended","verdict":{"result":"ke"#).unwrap();
    }
}

fn journals(sandbox: &Sandbox) -> Vec<std::path::PathBuf> {
    let files = fs::read_dir(sandbox.root.join(".git/review-cycle/runs")).into_iter().flatten();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "jsonl"));
    paths.sort();
    paths
}

fn continuation(scene: &Scene) -> Vec<&str> {
    Some(scene.command()).filter(|command| command[0] != "run").unwrap_or(vec!["resume"])
}

/// The result is that of a command that nothing disturbed.
fn finish(scene: &Scene, sandbox: &Sandbox) {
    let mut ran = sandbox.run(&continuation(scene));
    if ran.stderr.contains(NO_RUN) {
        ran = sandbox.run(&scene.command());
    }
    if !ran.stderr.contains("has ended (auto-approved)") {
        ran.exits(scene.exit);
    }
    assert_shows(sandbox, &scene.finished);
}

fn undo_all(scene: &Scene, sandbox: &Sandbox) {
    assert_shows(sandbox, &scene.finished);
    for line in sandbox.run(&["log"]).exits(0).stdout.lines() {
        sandbox.run(&["undo", line.split(' ').next().unwrap()]).exits(0);
    }
    assert_shows(sandbox, &scene.original);
}

/// Each save is on the disk, or among the copies that `restore` gives back.
fn find_saves(scene: &Scene, sandbox: &Sandbox) {
    sandbox.run(&continuation(scene)).never_says("panicked");
    for path in picture(sandbox).keys().map(|path| path.to_string_lossy()) {
        assert!(!path.contains("review-cycle") && !path.contains("displaced"), "{path} is left");
    }
    // The number of writes varies a little, so the last moments may not come.
    for path in OPEN_IN_EDITOR.into_iter().filter(|_| sandbox.outside("has-saved").exists()) {
        let has_save = || sandbox.has(path) && sandbox.read(path).contains(SAVED);
        if !has_save() {
            let listing = sandbox.run(&["restore"]).exits(0).stdout;
            let mut copies = listing.lines().filter(|line| line.ends_with(path));
            let gives_it_back = |line: &str| {
                sandbox
                    .run(&["restore", "--copy", line.split_whitespace().next().unwrap()])
                    .exits(0);
                has_save()
            };
            assert!(copies.any(gives_it_back), "the save of {path} is lost:\n{listing}");
        }
    }
}

#[track_caller]
fn assert_shows(sandbox: &Sandbox, expected: &Picture) {
    let now = picture(sandbox);
    let paths = now.keys().chain(expected.keys());
    let differences = paths.map(|path| (path, now.get(path), expected.get(path)));
    let differences: Vec<_> = differences.filter(|(_, now, expected)| now != expected).collect();
    assert!(differences.is_empty(), "path, found, expected: {differences:#?}");
}

/// Every journal opens, every copy that one names exists, and no temporary folder is left.
fn assert_store_is_whole(sandbox: &Sandbox) {
    sandbox.run(&["log"]).exits(0);
    for journal in journals(sandbox) {
        for rest in sandbox.read(journal).split(r#""content":""#).skip(1) {
            let id = rest.split('"').next().unwrap();
            assert!(sandbox.has(&format!(".git/review-cycle/contents/{id}")), "{id} is gone");
        }
    }
    for entry in fs::read_dir(sandbox.outside("")).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(!name.to_string_lossy().starts_with("review-cycle-"), "{name:?} is left");
    }
}
