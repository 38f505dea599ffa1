//! What every platform must do. The release workflow runs these on each.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;

use tempfile::TempDir;

use super::*;

/// Names the part that this executable plays when a test starts it again.
const ROLE: &str = "REVIEW_CYCLE_TEST_ROLE";

/// Runs the current test again, in `folder`.
fn again(role: &str, folder: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]);
    command.env(ROLE, role).current_dir(folder).stdout(Stdio::null());
    command
}

fn role() -> String {
    std::env::var(ROLE).unwrap_or_default()
}

/// Lengthens the file `beats` until the file `stop` appears, or for half a minute.
fn beat() {
    let mut beats = File::create("beats").unwrap();
    for _ in (0..3000).take_while(|_| fs::metadata("stop").is_err()) {
        beats.write_all(b".").unwrap();
        sleep(Duration::from_millis(10));
    }
}

fn beats(folder: &TempDir) -> usize {
    fs::read(folder.path().join("beats")).unwrap_or_default().len()
}

fn await_beat(folder: &TempDir) {
    let (before, started) = (beats(folder), Instant::now());
    while beats(folder) == before {
        assert!(started.elapsed() < Duration::from_secs(20), "nothing is running");
        sleep(Duration::from_millis(10));
    }
}

fn assert_still(folder: &TempDir) {
    // Windows ends a dead process's job a moment after the process.
    sleep(Duration::from_millis(300));
    let before = beats(folder);
    sleep(Duration::from_millis(300));
    assert_eq!(beats(folder), before);
}

/// A tree in which a grandchild beats.
fn start_tree(home: &Path) -> ProcessTree {
    let mut parent = again("parent", home);
    parent.stdin(Stdio::null());
    let errors = File::create(home.join(super::ERRORS)).unwrap();
    ProcessTree::start(parent, home, errors).unwrap()
}

#[test]
fn dropping_a_tree_ends_a_grandchild_whose_parent_has_left() {
    match &*role() {
        "parent" => drop(again("grandchild", ".".as_ref()).spawn()),
        "grandchild" => beat(),
        _ => {
            let folder = TempDir::new().unwrap();
            let tree = start_tree(folder.path());
            await_beat(&folder);
            drop(tree);
            assert_still(&folder);
        }
    }
}

#[test]
fn a_tree_does_not_survive_its_owner_and_the_next_run() {
    match &*role() {
        "owner" => {
            let _tree = start_tree(".".as_ref());
            sleep(Duration::from_secs(30));
        }
        "parent" => drop(again("grandchild", ".".as_ref()).status()),
        "grandchild" => beat(),
        _ => {
            let folder = TempDir::new().unwrap();
            let mut owner = again("owner", folder.path()).spawn().unwrap();
            await_beat(&folder);
            owner.kill().unwrap();
            owner.wait().unwrap();
            end_orphans(folder.path());
            assert_still(&folder);
        }
    }
}

#[test]
fn a_detached_program_outlives_its_parent_and_holds_no_pipe() {
    match &*role() {
        "parent" => drop(detach(&mut again("detached", ".".as_ref())).spawn()),
        "detached" => beat(),
        _ => {
            let folder = TempDir::new().unwrap();
            // Reads both pipes to their end.
            again("parent", folder.path()).stdout(Stdio::piped()).output().unwrap();
            await_beat(&folder);
            fs::write(folder.path().join("stop"), "").unwrap();
            assert_still(&folder);
        }
    }
}

#[test]
fn a_read_only_file_is_replaced_by_another() {
    let folder = TempDir::new().unwrap();
    let [path, draft] = ["old", "new"].map(|name| {
        let mut file = File::create_new(folder.path().join(name)).unwrap();
        set_mode(&file, 0o444).unwrap();
        file.write_all(name.as_bytes()).unwrap();
        folder.path().join(name)
    });
    rename_over(&draft, &path).unwrap();
    sync_folder(folder.path()).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(mode_of(&path.metadata().unwrap()), 0o444);
}

#[test]
fn the_change_time_moves_although_the_modification_time_is_set_back() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("file");
    let [before, after] = ["a", "b"].map(|text| {
        sleep(Duration::from_millis(50));
        fs::write(&path, text).unwrap();
        let file = File::options().write(true).open(&path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        drop(file);
        changed_at(&path, &path.metadata().unwrap())
    });
    assert!(before < after, "{before:?} {after:?}");
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    assert!(after.0.abs_diff(now.cast_signed()) < 60);
}

#[cfg(unix)]
#[test]
fn a_file_becomes_executable_for_its_readers() {
    let file = tempfile::NamedTempFile::new().unwrap();
    set_mode(file.as_file(), 0o640).unwrap();
    let name = file.path().to_str().unwrap();
    assert_eq!(find_program(name), None);
    make_executable(file.path()).unwrap();
    assert_eq!(mode_of(&file.path().metadata().unwrap()), 0o750);
    assert_eq!(find_program(name).as_deref(), Some(file.path()));
}

#[cfg(windows)]
mod windows {
    use super::*;
    use crate::repo_path;

    #[test]
    fn every_spelling_of_a_path_gets_gits_name() {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("shop")).unwrap();
        let real = real_path(folder.path()).unwrap();
        let as_git_prints = real.to_str().unwrap().replace('\\', "/");
        assert!(!as_git_prints.starts_with("//?/"));
        let uri = format!("file:///{as_git_prints}/shop/a.py");
        let verbatim = folder.path().canonicalize().unwrap().join(r"shop\a.py");
        for path in [real.join(r"SHOP\a.py"), verbatim, path_in_file_uri(&uri).into()] {
            let found = repo_path::inside(as_git_prints.as_ref(), &path);
            assert_eq!(found.as_deref(), Some("shop/a.py"), "{path:?}");
        }
    }

    #[test]
    fn names_that_mean_something_else_are_foreign() {
        for path in [r"..\a", "C:a", "a:b", "GIT~1/config", ".git./config", "a/nul.py", "com1"] {
            assert!(repo_path::is_foreign(path), "{path}");
        }
        assert!(!repo_path::is_foreign("console/.null/com10.заказ"));
    }

    #[test]
    fn a_cmd_shim_gives_way_to_the_script_beside_it() {
        let folder = TempDir::new().unwrap();
        let script = folder.path().join("agent").to_str().unwrap().to_owned();
        let shim = format!("{script}.cmd");
        fs::write(&shim, "").unwrap();
        assert_eq!(program_for_shell(&shim), shim);
        fs::write(&script, "").unwrap();
        assert_eq!(program_for_shell(&shim), script);
    }
}
