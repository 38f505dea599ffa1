//! Reads test cases from Markdown. docs/analyzer.md describes the format.

use std::collections::{BTreeMap, BTreeSet};

use crate::sides::Sides;

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub sides: Sides,
    /// Each as `path:line severity`.
    pub expected: BTreeSet<String>,
    /// The lines that fixing removes and adds, by path.
    pub fixes: BTreeMap<String, String>,
    /// The same for the proposals, if the case shows them.
    pub proposals: BTreeMap<String, String>,
}

pub fn cases(markdown: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut lines = markdown.lines();
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix("## ") {
            cases.push(Case { name: name.to_owned(), ..Case::default() });
        } else if let Some(info) = line.strip_prefix("```") {
            let body: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
            cases.last_mut().unwrap().add_block(&info.split(' ').collect::<Vec<_>>(), &body);
        }
    }
    cases
}

impl Case {
    fn add_block(&mut self, info: &[&str], body: &[&str]) {
        match *info {
            ["diff", "fix", path] => drop(self.fixes.insert(path.to_owned(), body.join("\n"))),
            ["diff", "proposal", path] => {
                drop(self.proposals.insert(path.to_owned(), body.join("\n")))
            }
            ["diff", old, "->", new] => {
                self.sides.renames.insert(new.to_owned(), old.to_owned());
                self.add_diff(old, new, body);
            }
            ["diff", path] => self.add_diff(path, path, body),
            [_, "unchanged", path] => {
                body.iter().for_each(|line| self.add_line(Some(path), Some(path), line))
            }
            [_, "deleted", path] => {
                body.iter().for_each(|line| self.add_line(Some(path), None, line))
            }
            [_, path] => body.iter().for_each(|line| self.add_line(None, Some(path), line)),
            [language] => self.add_example(language, body),
            _ => panic!("{}: cannot read the fence {info:?}", self.name),
        }
    }

    /// In a rule's explanation, a comment that holds only a path starts each file.
    fn add_example(&mut self, language: &str, body: &[&str]) {
        let path_in = |line: &str| {
            let comment =
                ["# ", "-- ", "// "].into_iter().find_map(|mark| line.strip_prefix(mark))?;
            (comment.contains('.') && !comment.contains(' ')).then(|| comment.to_owned())
        };
        for file in body.chunk_by(|_, next| path_in(next).is_none()) {
            match path_in(file[0]) {
                Some(path) => self.add_block(&[language, &path], &file[1..]),
                None => self.add_block(&[language, "example.py"], file),
            }
        }
    }

    fn add_diff(&mut self, old: &str, new: &str, body: &[&str]) {
        for line in body {
            let (sign, text) = line.split_at(line.len().min(1));
            self.add_line((sign != "+").then_some(old), (sign != "-").then_some(new), text);
        }
    }

    fn add_line(&mut self, old: Option<&str>, new: Option<&str>, line: &str) {
        let (code, mark) = match line.split_once(" <- ") {
            Some((code, mark)) => (code.trim_end_matches(['#', '/', '-']).trim_end(), Some(mark)),
            None => (line, None),
        };
        let mut place = String::new();
        for (path, files) in [(old, &mut self.sides.old), (new, &mut self.sides.new)] {
            let Some(path) = path else { continue };
            let text = files.entry(path.to_owned()).or_default();
            text.extend(code.bytes().chain([b'\n']));
            place = format!("{path}:{}", text.iter().filter(|byte| **byte == b'\n').count());
        }
        self.expected.extend(mark.map(|severity| format!("{place} {severity}")));
    }
}
