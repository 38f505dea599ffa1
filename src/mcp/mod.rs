//! `mcp`: the engine as tools for an agent, on standard input and output. All async code is here.

mod caller;
mod capping;
mod elicitation;
mod lock;
mod reviews;
mod tools;
mod workers;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use cycle::{Dispute, Error, Result, Usage};
use engine::{History, Hosted, OrFail, Reply, Started, Unwatched, Workspace, interrupt};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;

use crate::exit::Exit;
use crate::reports::json::Report;
use crate::reports::{Document, Outcome};
use caller::Caller;
use capping::capped;
use elicitation::{Asked, Questions};
use reviews::Reviews;
use tools::{BriefText, Call, HandIn, OpenBriefs, PollRun};
use workers::Workers;

type Context = RequestContext<RoleServer>;

struct Server {
    folder: PathBuf,
    workers: Arc<Workers>,
    questions: Questions,
    reviews: Reviews,
}

pub fn serve(folder: &Path) -> Result<Exit> {
    let workers = Arc::new(Workers::default());
    let server = Server {
        folder: folder.to_owned(),
        workers: workers.clone(),
        questions: Questions::default(),
        reviews: Reviews::default(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.or_fail("start the server in", folder)?;
    let served = runtime.block_on(async {
        let session = async {
            server.serve(rmcp::transport::stdio()).await?.waiting().await.map(drop).or(Ok(()))
        };
        tokio::select! {
            ended = session => ended,
            () = interrupted() => Ok(()),
        }
    });
    // Nobody is left to hear of a fix in progress, so it is taken back.
    interrupt::request();
    workers.join();
    runtime.shutdown_background();
    match served {
        Ok(()) | Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(Exit::Passed),
        Err(cause) => Err(Error::new(
            format!("the MCP session could not begin: {cause}"),
            "have an MCP client start `review-cycle mcp`; it is not for a terminal",
        )),
    }
}

async fn interrupted() {
    while !interrupt::is_requested() {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

fn reported(document: &Document<'_>) -> CallToolResponse {
    response(&Report::from(document))
}

fn response(report: &Report) -> CallToolResponse {
    let shown = capped(json!(report));
    match report.error {
        Some(_) => CallToolResult::structured_error(shown),
        None => CallToolResult::structured(shown),
    }
    .into()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("review-cycle", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(call) = Call::read(&request) else {
            let message = format!("there is no tool `{}`", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let caller = Caller::new(context);
        let response = caller.attend(async { self.call(call?, &request, &caller).await }).await;
        let response = response.unwrap_or_else(|| Err(Error::new("cancelled", "call it again")));
        Ok(response.unwrap_or_else(|error| reported(&Document::of_error(&error))))
    }
}

impl Server {
    async fn call(
        &self,
        call: Call,
        request: &CallToolRequestParams,
        caller: &Caller,
    ) -> Result<CallToolResponse> {
        let folder = self.folder.join(call.directory().unwrap_or(Path::new("")));
        // The client repeats a call to bring the answer that it was sent for.
        if let Some((run, reply)) = self.questions.brought_by(request)? {
            if reply.is_some() {
                self.resume(&folder, Some(run.clone()), reply, Vec::new(), caller).await?;
            }
            return self.follow(&folder, run, call.patience(), caller).await;
        }
        let patience = call.patience();
        let run = match call {
            Call::Explain(arguments) => {
                return Ok(CallToolResult::structured(json!(arguments.explanation()?)).into());
            }
            Call::Review(arguments) => {
                let id = self.reviews.new_id();
                self.workers.start_review(&id, &folder, caller, move |workspace, ui| {
                    let reviewed = workspace.review(&arguments.request(workspace)?, ui)?;
                    Ok(Report::from(&Document::of_review(&reviewed)))
                });
                return self.follow_review(&folder, id, patience, caller).await;
            }
            Call::Brief(arguments) => {
                let prompt = self.workers.get(&folder, move |it| it.brief(&arguments.id)).await?;
                return Ok(CallToolResult::structured(json!(BriefText { prompt })).into());
            }
            Call::HandIn(HandIn { id, reply, .. }) => {
                let hand_in = move |workspace: &Workspace| {
                    workspace.answer_brief(&id, &reply, Hosted::HandedIn, Usage::default())?;
                    Ok(workspace.open_briefs()?.into_iter().map(|(ticket, _)| ticket).collect())
                };
                let briefs = self.workers.get(&folder, hand_in).await?;
                return Ok(CallToolResult::structured(json!(OpenBriefs { briefs })).into());
            }
            Call::Undo(arguments) => {
                let undo = move |workspace: &Workspace| {
                    let before = workspace.undo(arguments.run.as_deref(), false, &Unwatched)?;
                    workspace.history(Some(before.id()))
                };
                return Ok(reported(&Document::of_run(&self.workers.get(&folder, undo).await?)));
            }
            Call::StartRun(arguments) => {
                let request = arguments.request();
                match self
                    .workers
                    .start_run(&folder, caller, move |it, ui| it.run(&request, ui))
                    .await?
                {
                    Ok(run) => run,
                    Err(empty) => return Ok(reported(&Document::of_empty_run(&empty))),
                }
            }
            Call::PollRun(PollRun { run, .. }) => {
                match self.reviews.meant_by(&folder, run.as_deref()) {
                    Some(id) => return self.follow_review(&folder, id, patience, caller).await,
                    None => self.history(&folder, run).await?.id().to_owned(),
                }
            }
            Call::Answer(arguments) => {
                self.questions.forget();
                let (run, disputes) = (arguments.run.clone(), arguments.disputes.clone());
                match arguments.choices()? {
                    None => self.resume(&folder, run, arguments.reply(), disputes, caller).await?,
                    Some(choices) => {
                        let decide = move |workspace: &Workspace, ui: &dyn engine::Ui| {
                            Ok(Started::Run(Box::new(workspace.decide(
                                run.as_deref(),
                                choices,
                                ui,
                            )?)))
                        };
                        self.workers.start_run(&folder, caller, decide).await?.unwrap_or_default()
                    }
                }
            }
        };
        self.reviews.set_latest(&folder, None);
        self.follow(&folder, run, patience, caller).await
    }

    async fn follow_review(
        &self,
        folder: &Path,
        id: String,
        patience: Duration,
        caller: &Caller,
    ) -> Result<CallToolResponse> {
        if !self.workers.has(&id) {
            let hint = "its result is given once; call `review` again, or name a `run`";
            return Err(Error::new(format!("`{id}` is not at work"), hint));
        }
        let report = self.workers.wait_for(&id, patience, caller).await?.unwrap_or_else(|| {
            self.reviews.set_latest(folder, Some(&id));
            let empty = Report::from(&Document::default());
            Report { run: Some(id), outcome: Outcome::Unfinished, ..empty }
        });
        Ok(response(&report))
    }

    async fn history(&self, folder: &Path, run: Option<String>) -> Result<History> {
        self.workers.get(folder, move |workspace| workspace.history(run.as_deref())).await
    }

    /// Returns the run's id as soon as the run has taken the reply.
    async fn resume(
        &self,
        folder: &Path,
        run: Option<String>,
        reply: Option<Reply>,
        disputes: Vec<Dispute>,
        caller: &Caller,
    ) -> Result<String> {
        let resume = move |workspace: &Workspace, ui: &dyn engine::Ui| {
            workspace
                .resume(run.as_deref(), reply, disputes, ui)
                .map(|it| Started::Run(Box::new(it)))
        };
        Ok(self.workers.start_run(folder, caller, resume).await?.unwrap_or_default())
    }

    /// Waits a while for the run to stop, and puts each new question to the person.
    async fn follow(
        &self,
        folder: &Path,
        run: String,
        patience: Duration,
        caller: &Caller,
    ) -> Result<CallToolResponse> {
        loop {
            self.workers.wait_for(&run, patience, caller).await?;
            let history = self.history(folder, Some(run.clone())).await?;
            match self.questions.put(&history, &caller.context).await {
                Asked::Undecided => return Ok(reported(&Document::of_run(&history))),
                Asked::Later(input) => return Ok(input.into()),
                Asked::Answered(reply) => {
                    self.resume(folder, Some(run.clone()), Some(reply), Vec::new(), caller).await?
                }
            };
        }
    }
}
