//! GitHub. Only its GraphQL tells which comments are ours, and resolves a thread.

use serde_json::{Value, json};
use ureq::http::Method;

use super::api::{Api, Outcome, Refusal, text};
use super::host::{ChangedFile, Changes, Draft, Host, Thread};

const COMMENT: &str = "fullDatabaseId body viewerDidAuthor";

pub struct GitHub {
    pub api: Api,
    pub rest: String,
    pub graphql: String,
    /// `owner/name`.
    pub repository: String,
    pub number: u64,
}

impl GitHub {
    fn url(&self, path: &str) -> String {
        format!("{}/repos/{}/{path}", self.rest, self.repository)
    }

    fn write(&self, method: Method, path: &str, body: &Value) -> Outcome<()> {
        self.api.send(method, &self.url(path), Some(body)).map(drop)
    }

    fn ask(&self, query: &str, variables: Value) -> Outcome<Value> {
        let mut reply = self.api.send(
            Method::POST,
            &self.graphql,
            Some(&json!({"query": query, "variables": variables})),
        )?;
        match &reply["errors"][0] {
            Value::Null => Ok(reply["data"].take()),
            error if error["type"] == "FORBIDDEN" => Err(Refusal::Forbidden),
            error => Err(self.api.error(&self.graphql, &text(&error["message"])).into()),
        }
    }

    /// Every page of one of the pull request's lists.
    fn nodes(&self, list: &str, fields: &str) -> Outcome<Vec<Value>> {
        let query = format!(
            "query($owner: String!, $name: String!, $number: Int!, $after: String) {{ \
             repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ \
             {list}(first: 100, after: $after) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {fields} }} }} }} }} }}"
        );
        let (owner, name) = self.repository.split_once('/').unwrap_or_default();
        let (mut nodes, mut after) = (Vec::new(), Value::Null);
        loop {
            let data = self.ask(
                &query,
                json!({"owner": owner, "name": name, "number": self.number, "after": after}),
            )?;
            let page = &data["repository"]["pullRequest"][list];
            nodes.extend(page["nodes"].as_array().cloned().unwrap_or_default());
            if page["pageInfo"]["hasNextPage"] != true {
                return Ok(nodes);
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
    }
}

fn comment(Draft { path, lines, body }: &Draft) -> Value {
    let mut comment = json!({"path": path, "body": body});
    match lines {
        None => comment["subject_type"] = "file".into(),
        Some(lines) => {
            (comment["line"], comment["side"]) = ((*lines.end()).into(), "RIGHT".into());
            if lines.start() < lines.end() {
                (comment["start_line"], comment["start_side"]) =
                    ((*lines.start()).into(), "RIGHT".into());
            }
        }
    }
    comment
}

impl Host for GitHub {
    fn changes(&self) -> Outcome<Changes> {
        let url = self.url(&format!("pulls/{}", self.number));
        let file = |it: Value| {
            (
                text(&it["filename"]),
                ChangedFile::of(String::new(), it["patch"].as_str().unwrap_or_default()),
            )
        };
        let head = text(&self.api.get(&url)?["head"]["sha"]);
        let files = self.api.list(&format!("{url}/files"))?.into_iter().map(file).collect();
        Ok(Changes { head, version: Value::Null, files })
    }

    fn threads(&self) -> Outcome<Vec<Thread>> {
        let own = |it: Value| {
            let first =
                Some(&it["comments"]["nodes"][0]).filter(|it| it["viewerDidAuthor"] == true)?;
            let (comment, body) = (text(&first["fullDatabaseId"]), text(&first["body"]));
            Some(Thread {
                id: text(&it["id"]),
                comment,
                body,
                is_resolved: it["isResolved"] == true,
            })
        };
        let fields = format!("id isResolved comments(first: 1) {{ nodes {{ {COMMENT} }} }}");
        Ok(self.nodes("reviewThreads", &fields)?.into_iter().filter_map(own).collect())
    }

    fn comments(&self) -> Outcome<Vec<(String, String)>> {
        let own =
            self.nodes("comments", COMMENT)?.into_iter().filter(|it| it["viewerDidAuthor"] == true);
        Ok(own.map(|it| (text(&it["fullDatabaseId"]), text(&it["body"]))).collect())
    }

    fn write_comment(&self, id: Option<&str>, body: &str) -> Outcome<()> {
        match id {
            Some(id) => {
                self.write(Method::PATCH, &format!("issues/comments/{id}"), &json!({"body": body}))
            }
            None => self.write(
                Method::POST,
                &format!("issues/{}/comments", self.number),
                &json!({"body": body}),
            ),
        }
    }

    fn open_together(&self, changes: &Changes, drafts: &[&Draft]) -> Outcome<()> {
        let comments =
            Vec::from_iter(drafts.iter().filter(|it| it.lines.is_some()).map(|it| comment(it)));
        if comments.len() < 2 {
            return Ok(());
        }
        let body = format!("review-cycle has {} new findings.", comments.len());
        let review = json!({"commit_id": changes.head, "event": "COMMENT", "body": body, "comments": comments});
        self.write(Method::POST, &format!("pulls/{}/reviews", self.number), &review)
    }

    fn open(&self, changes: &Changes, draft: &Draft) -> Outcome<()> {
        let mut comment = comment(draft);
        comment["commit_id"] = changes.head.as_str().into();
        self.write(Method::POST, &format!("pulls/{}/comments", self.number), &comment)
    }

    fn rewrite(&self, thread: &Thread, body: &str) -> Outcome<()> {
        self.write(
            Method::PATCH,
            &format!("pulls/comments/{}", thread.comment),
            &json!({"body": body}),
        )
    }

    fn set_resolved(&self, thread: &Thread, is_resolved: bool) -> Outcome<()> {
        let verb = if is_resolved { "resolve" } else { "unresolve" };
        let mutation = format!(
            "mutation($id: ID!) {{ {verb}ReviewThread(input: {{threadId: $id}}) {{ thread {{ id }} }} }}"
        );
        self.ask(&mutation, json!({"id": thread.id})).map(drop)
    }

    fn suggestion(&self, _: u32) -> String {
        "suggestion".to_owned()
    }
}
