//! GitLab.

use serde_json::{Value, json};
use ureq::http::Method;

use super::api::{Api, Outcome, text};
use super::host::{ChangedFile, Changes, Draft, Host, Thread};

pub struct GitLab {
    pub api: Api,
    pub rest: String,
    pub project: String,
    pub number: u64,
}

impl GitLab {
    fn url(&self, path: &str) -> String {
        format!("{}/projects/{}/merge_requests/{}/{path}", self.rest, self.project, self.number)
    }

    fn write(&self, method: Method, path: &str, body: &Value) -> Outcome<()> {
        self.api.send(method, &self.url(path), Some(body)).map(drop)
    }

    /// Those on the diff, or those on the whole merge request.
    fn discussions(&self, is_on_diff: bool) -> Outcome<Vec<Thread>> {
        let account = self.api.get(&format!("{}/user", self.rest))?["id"].take();
        let own = |it: Value| {
            let first = Some(&it["notes"][0]).filter(|it| {
                it["author"]["id"] == account && it["position"].is_object() == is_on_diff
            })?;
            let (comment, body) = (text(&first["id"]), text(&first["body"]));
            Some(Thread {
                id: text(&it["id"]),
                comment,
                body,
                is_resolved: first["resolved"] == true,
            })
        };
        Ok(self.api.list(&self.url("discussions"))?.into_iter().filter_map(own).collect())
    }
}

impl Host for GitLab {
    fn changes(&self) -> Outcome<Changes> {
        let version = self.api.get(&self.url("versions"))?.get(0).cloned().unwrap_or_default();
        let file = |it: Value| {
            (
                text(&it["new_path"]),
                ChangedFile::of(text(&it["old_path"]), it["diff"].as_str().unwrap_or_default()),
            )
        };
        let files = self.api.list(&self.url("diffs"))?.into_iter().map(file).collect();
        Ok(Changes { head: text(&version["head_commit_sha"]), version, files })
    }

    fn threads(&self) -> Outcome<Vec<Thread>> {
        self.discussions(true)
    }

    fn comments(&self) -> Outcome<Vec<(String, String)>> {
        Ok(self.discussions(false)?.into_iter().map(|it| (it.comment, it.body)).collect())
    }

    fn write_comment(&self, id: Option<&str>, body: &str) -> Outcome<()> {
        match id {
            Some(id) => self.write(Method::PUT, &format!("notes/{id}"), &json!({"body": body})),
            None => self.write(Method::POST, "notes", &json!({"body": body})),
        }
    }

    fn open(&self, changes: &Changes, Draft { path, lines, body }: &Draft) -> Outcome<()> {
        let (file, version) = (&changes.files[path], &changes.version);
        let mut position = json!({
            "position_type": if lines.is_some() { "text" } else { "file" },
            "base_sha": version["base_commit_sha"],
            "start_sha": version["start_commit_sha"],
            "head_sha": changes.head,
            "old_path": file.old_path,
            "new_path": path,
        });
        if let Some(line) = lines.as_ref().map(|it| *it.end()) {
            position["new_line"] = line.into();
            // An unchanged line is known by both its numbers.
            if let Some(Some(old)) = file.lines.get(&line) {
                position["old_line"] = (*old).into();
            }
        }
        self.write(Method::POST, "discussions", &json!({"body": body, "position": position}))
    }

    fn rewrite(&self, thread: &Thread, body: &str) -> Outcome<()> {
        self.write(
            Method::PUT,
            &format!("discussions/{}/notes/{}", thread.id, thread.comment),
            &json!({"body": body}),
        )
    }

    fn set_resolved(&self, thread: &Thread, is_resolved: bool) -> Outcome<()> {
        self.write(
            Method::PUT,
            &format!("discussions/{}", thread.id),
            &json!({"resolved": is_resolved}),
        )
    }

    fn suggestion(&self, above: u32) -> String {
        format!("suggestion:-{above}+0")
    }
}
