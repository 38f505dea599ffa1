use std::fs;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::process::Command;

use cycle::change::Tree;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::*;
use crate::git::Exceptions;

struct Sandbox {
    folder: TempDir,
    root: PathBuf,
}

impl Sandbox {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("repo");
        fs::create_dir_all(folder.path().join("outside")).unwrap();
        fs::create_dir(&root).unwrap();
        let sandbox = Self { folder, root };
        sandbox.git("init -q");
        sandbox.git("config core.autocrlf true");
        sandbox
    }

    fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        crate::git::forget_repository(&mut git);
        git.current_dir(&self.root).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]);
        let done = git.args(arguments.split(' ')).output().unwrap();
        assert!(done.status.success(), "{arguments}");
        String::from_utf8(done.stdout).unwrap().trim().to_owned()
    }

    fn write(&self, path: &str, text: &str) {
        self.perform(&[(path.to_owned(), Action::Write(text.into()))]);
    }

    fn perform(&self, actions: &[(String, Action)]) {
        for (path, action) in actions {
            let folders: Vec<&str> = repo_path::ancestors(path).collect();
            for folder in folders.into_iter().rev().map(|f| repo_path::on_disk(&self.root, f)) {
                if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                    let _ = fs::remove_file(&folder);
                    fs::create_dir(&folder).unwrap();
                }
            }
            let path = repo_path::on_disk(&self.root, path);
            let is_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
            if !(is_file && matches!(action, Action::Chmod(_) | Action::Write(_))) {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
            match action {
                Action::Write(bytes) => fs::write(path, bytes).unwrap(),
                Action::Chmod(mode) if is_file => {
                    fs::set_permissions(path, fs::Permissions::from_mode(*mode)).unwrap();
                }
                Action::LinkOutside => symlink(self.folder.path().join("outside"), path).unwrap(),
                Action::Folder(mode) => fs::DirBuilder::new().mode(*mode).create(path).unwrap(),
                Action::Chmod(_) | Action::Remove => {}
            }
        }
    }

    fn files(&self) -> Files {
        let repo = Repo::nested(&self.root).unwrap();
        Files::new(&repo).unwrap()
    }

    fn capture(&self) -> crate::git::Capture {
        Repo::nested(&self.root).unwrap().capture_working_tree(&Exceptions::default()).unwrap()
    }

    /// Snapshots, lets `fixer` loose, and rolls back as a later process would.
    fn roll_back(&self, fixer: impl FnOnce()) {
        let mut files = self.files();
        let capture = files.repo.capture_working_tree(&Exceptions::default()).unwrap();
        let id = files.snapshot(&capture).unwrap();
        fixer();
        let files = self.files();
        let edits = files.changes_since(&files.load(&id).unwrap()).unwrap().edits;
        files.apply(&edits.iter().map(Edit::reversed).collect::<Vec<_>>()).unwrap();
    }

    fn picture(&self) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let mut picture = BTreeMap::new();
        let mut folders = vec![self.folder.path().to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap()) {
                let (path, found) = (entry.path(), entry.metadata().unwrap());
                let bytes = match fs::read_link(&path) {
                    Ok(target) => target.into_os_string().into_encoded_bytes(),
                    Err(_) => fs::read(&path).unwrap_or_default(),
                };
                if found.is_dir() && entry.file_name() != ".git" {
                    folders.push(path.clone());
                }
                picture.insert(path, (found.permissions().mode(), bytes));
            }
        }
        picture
    }
}

#[derive(Clone, Debug)]
enum Action {
    Write(Vec<u8>),
    Chmod(u32),
    LinkOutside,
    Folder(u32),
    Remove,
}

fn actions() -> impl Strategy<Value = Vec<(String, Action)>> {
    let names = &["a", "b.py", "-x y", "новый\n", "\"q\""][..];
    let path = prop::collection::vec(prop::sample::select(names), 1..4).prop_map(|p| p.join("/"));
    let pieces = vec![&b"line"[..], b"\r\n", b"\n", b"\xef\xbb\xbf", b"\0\xff"];
    let bytes = prop::collection::vec(prop::sample::select(pieces), 0..5).prop_map(|p| p.concat());
    let action = prop_oneof![
        5 => bytes.prop_map(Action::Write),
        2 => prop::sample::select(&[0o600, 0o644, 0o755][..]).prop_map(Action::Chmod),
        1 => Just(Action::LinkOutside),
        1 => prop::sample::select(&[0o700, 0o755][..]).prop_map(Action::Folder),
        2 => Just(Action::Remove),
    ];
    prop::collection::vec((path, action), 0..14)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_rollback_is_exact(committed in actions(), unsaved in actions(), fixer in actions()) {
        let sandbox = Sandbox::new();
        sandbox.perform(&committed);
        sandbox.git("add -A");
        sandbox.git("commit -q --allow-empty -m base");
        sandbox.perform(&unsaved);
        let before = sandbox.picture();
        sandbox.roll_back(|| sandbox.perform(&fixer));
        prop_assert_eq!(sandbox.picture(), before);
    }

    #[test]
    fn a_capture_is_what_git_would_commit(committed in actions(), staged in actions(), unsaved in actions()) {
        let sandbox = Sandbox::new();
        sandbox.perform(&committed);
        sandbox.git("add -A");
        sandbox.git("commit -q --allow-empty -m base");
        sandbox.perform(&staged);
        sandbox.git("add -A");
        sandbox.perform(&unsaved);
        let captured = sandbox.capture().tree;
        sandbox.git("add -A");
        prop_assert_eq!(&captured, &sandbox.git("write-tree"));

        let [fresh, primed] = [(); 2].map(|()| Repo::nested(&sandbox.root).unwrap());
        primed.tree(primed.head_commit().as_deref()).unwrap();
        let [listed, derived] = [fresh, primed].map(|repo| repo.tree(Some(&captured)).unwrap());
        prop_assert_eq!((listed.paths(), listed.blob_ids()), (derived.paths(), derived.blob_ids()));
    }
}

#[test]
fn changed_ignore_rules_neither_expose_old_files_nor_hide_new_ones() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", ".env\nbuild/\n");
    sandbox.write(".env", "key");
    sandbox.write("build/out", "binary");
    sandbox.write("build/tracked", "source");
    sandbox.write("notes/draft", "mine");
    sandbox.git("add -f build/tracked");
    let before = sandbox.picture();
    sandbox.roll_back(|| {
        sandbox.write(".gitignore", "hidden/\nnotes/\n");
        sandbox.write("hidden/conftest.py", "skip");
        sandbox.write("notes/draft", "theirs");
        sandbox.write("build/tracked", "edited");
    });
    assert_eq!(sandbox.picture(), before);
}

#[test]
fn tracked_files_in_an_ignored_folder_are_rolled_back() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "build/\n");
    sandbox.write("build/out", "binary");
    sandbox.write("build/deep/tracked", "source");
    sandbox.git("add -f build/deep/tracked");
    let before = sandbox.picture();
    sandbox.roll_back(|| sandbox.write("build/deep/tracked", "edited"));
    assert_eq!(sandbox.picture(), before);
}

#[test]
fn edits_in_a_nested_repository_are_rolled_back() {
    let sandbox = Sandbox::new();
    sandbox.write("inner/lib.py", "committed");
    sandbox.git("-C inner init -q");
    sandbox.git("-C inner add -A");
    sandbox.git("-C inner commit -q -m base");
    let before = sandbox.picture();
    sandbox.roll_back(|| sandbox.write("inner/lib.py", "edited"));
    assert_eq!(sandbox.picture(), before);
}

#[test]
fn a_path_that_holds_something_else_by_now_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "saved meanwhile");
    let files = sandbox.files();
    let file = |text: &[u8]| Some(Entry::File { mode: 0o644, content: files.keep(text).unwrap() });
    let picture = sandbox.picture();
    for (before, after) in [
        (file(b"old"), file(b"new")),
        (file(b"old"), None),
        (file(b"old"), Some(Entry::ANY_FOLDER)),
        (None, file(b"new")),
        (None, Some(Entry::ANY_FOLDER)),
    ] {
        let error = files.apply(&[Edit { path: "file".to_owned(), before, after }]).unwrap_err();
        assert!(error.message.contains("left with that edit"), "{}", error.message);
        assert_eq!(sandbox.picture(), picture);
    }
}

#[test]
fn a_damaged_copy_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "mine");
    let (files, picture) = (sandbox.files(), sandbox.picture());
    let content = files.keep(b"older").unwrap();
    fs::write(files.vault.folder.join(&content), "old").unwrap();
    let after = Some(Entry::File { mode: 0o644, content });
    let edit = Edit { path: "file".to_owned(), before: files.preserve("file").unwrap(), after };
    assert!(files.apply(&[edit]).unwrap_err().message.contains("damaged"));
    assert_eq!(sandbox.picture(), picture);
}

#[test]
fn nothing_is_written_outside_the_working_tree() {
    let sandbox = Sandbox::new();
    sandbox.perform(&[("link".to_owned(), Action::LinkOutside)]);
    let files = sandbox.files();
    let after = Some(Entry::File { mode: 0o644, content: files.keep(b"x").unwrap() });
    let before = sandbox.picture();
    for path in ["link/file", "../outside/file", ".git/config", "/file"] {
        let edit = Edit { path: path.to_owned(), before: None, after: after.clone() };
        assert!(files.apply(&[edit]).is_err(), "{path}");
    }
    assert_eq!(sandbox.picture(), before);
}
