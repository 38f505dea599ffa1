//! An agent's conversation, as its hooks see it: an old side that follows upstream, and at most
//! one open run.
//!
//! The work at the end of a turn may outlast the hook, so another process does it (`work`) and
//! leaves word of where the result is. The hook itself only asks what is `due` and takes the `word`.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use cycle::{Dispute, Error, Finding, Reason, Result, Severity, digest};
use serde::{Deserialize, Serialize};
use worktree::git::{Base, Followed};
use worktree::store::{Facts, Lock};

use crate::config::{BUILTIN, HOST, Sources};
use crate::history::{History, Status};
use crate::recorder::Recorder;
use crate::request::{Request, Selection};
use crate::review::Ticket;
use crate::run::Begun;
use crate::secrets;
use crate::sides::Sides;
use crate::ui::Unwatched;
use crate::workspace::Workspace;

const LOCK_POLL: Duration = Duration::from_millis(50);
/// How many of the person's prompts a reviewer is shown, and how much of each is kept.
const PROMPTS: usize = 3;
const PROMPT_BYTES: usize = 2500;
/// How often the agent is sent to have the same briefs answered.
const REMINDERS: u32 = 2;

pub struct Conversation<'a> {
    workspace: &'a Workspace,
    key: String,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct State {
    /// The old side at the start.
    base: Option<Base>,
    /// Neither these commits nor their ancestors are the agent's.
    known: BTreeSet<String>,
    /// The current branch, and where the others stood, when the last turn ended.
    branch: Option<String>,
    resting: BTreeSet<String>,
    /// The agent had work going on in the background then.
    has_tasks: bool,
    /// A tree that holds no work of the agent's that is still to be looked at.
    settled: Option<String>,
    /// An interrupted turn has no Stop event, so its edits are not the person's.
    is_in_turn: bool,
    /// The last Stop event was refused.
    is_held: bool,
    /// How often in a row.
    holds: u32,
    /// Until the person has been told how it ended.
    run: Option<String>,
    /// How many decisions the run had when the agent was sent to ask for the next.
    relayed_at: Option<usize>,
    /// The person's last prompts, the newest first. `None` unless a reviewer would read them.
    prompts: Option<Vec<String>>,
    /// In the agent's last words.
    disputes: Vec<Dispute>,
    /// The briefs that the agent was last sent for, and how often in a row.
    briefed: (Vec<Ticket>, u32),
}

/// What the worker has left for the hook.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum News {
    Nothing,
    Run(String),
    Failed(Error),
}

pub enum Due {
    Nothing,
    Work,
    /// An earlier turn's work on this very tree is still going on.
    Patience,
}

/// What the hook has to say.
pub enum Word {
    Nothing,
    Failed(Error),
    /// The agent must go on, and fix what the run handed over.
    Fix(History),
    /// The agent must go on, and have its subagents answer the run's briefs.
    Brief(History),
    /// The agent must go on, and put the run's question to the person.
    Ask(History),
    /// The agent may stop, and the person is told where the run stands.
    Tell(History),
    /// The agent should go on, but it leaves the briefs open, or its host would not obey one more refusal.
    Release(History),
}

fn request(selection: Selection) -> Request {
    Request { selection, strict: true, fixers: vec![HOST.to_owned()], ..Request::default() }
}

impl<'a> Conversation<'a> {
    pub fn of(workspace: &'a Workspace, session: &str) -> Self {
        Self { workspace, key: digest(&[session]) + &digest(&[session, session]) }
    }

    fn facts(&self) -> Facts {
        self.workspace.store.conversations()
    }

    fn news_key(&self) -> String {
        format!("{}-news", self.key)
    }

    fn state(&self) -> Result<State> {
        Ok(self.facts().get(&self.key)?.unwrap_or_default())
    }

    fn update(&self, change: impl FnOnce(&mut State)) -> Result<()> {
        let (old, mut new) = (self.state()?, self.state()?);
        change(&mut new);
        if new == old { Ok(()) } else { self.facts().put(&self.key, &new) }
    }

    fn open_run(&self, state: &State) -> Result<Option<History>> {
        match &state.run {
            Some(id) if self.workspace.has_run(id)? => self.workspace.history(Some(id)).map(Some),
            _ => Ok(None),
        }
    }

    fn default_base(&self) -> Result<Base> {
        Sources::default_base(self.workspace, &request(Selection::Default))
    }

    pub fn has_begun(&self) -> Result<bool> {
        Ok(self.state()?.base.is_some())
    }

    /// Fixes the old side, unless the conversation is only being resumed.
    pub fn begin(&self) -> Result<()> {
        if self.has_begun()? {
            return Ok(());
        }
        let (base, tree) = (self.default_base()?, self.workspace.working_tree_id()?);
        let known = self.workspace.repo.local_tips(None)?;
        let asked = request(Selection::Default);
        let settings =
            Sources::read(self.workspace, &asked, Some(&base)).and_then(|it| it.settle(&asked));
        let prompts = settings.is_ok_and(|it| it.has_outside_reviewer()).then(Vec::new);
        self.update(|state| {
            state.prompts = prompts;
            (state.base, state.settled, state.known) = (Some(base), Some(tree), known)
        })?;
        self.end_turn(false, "")
    }

    /// The old side now: the first one, and what has come from upstream since.
    fn old_side(&self) -> Result<Followed> {
        let (repo, state) = (&self.workspace.repo, self.state()?);
        // A commit that was amended away may be gone.
        let exists = |base: &Base| base.commit.iter().all(|it| repo.tree_id(it).is_ok());
        let default = self.default_base();
        let (pinned, known) = match state.base.filter(exists) {
            Some(pinned) => (pinned, state.known),
            None => (default.clone()?, repo.fetched_tips()?),
        };
        let followed = repo.follow_upstream(&pinned, &known, default.as_ref().unwrap_or(&pinned));
        self.update(|state| (state.base, state.known) = (Some(pinned), known))?;
        followed
    }

    /// What was edited between two turns is the person's, and no reason to hold the agent.
    /// That does not hold if a task of the agent's ran meanwhile, or is what starts this turn.
    /// `prompt` is the person's, and `None` if a task starts the turn.
    pub fn begin_turn(&self, prompt: Option<&str>) -> Result<()> {
        let state = self.state()?;
        let was_idle =
            state.settled.is_some() && !(state.is_in_turn || state.has_tasks || prompt.is_none());
        let mut tips = BTreeSet::new();
        if was_idle && state.run.is_none() {
            tips = self.workspace.repo.local_tips(state.branch.as_deref())?;
        }
        let tree = was_idle.then(|| self.workspace.working_tree_id()).transpose()?;
        self.begin()?;
        let prompt = prompt.filter(|it| {
            !it.trim().is_empty() && self.state().is_ok_and(|it| it.prompts.is_some())
        });
        let prompt = prompt.map(|text| self.storable(text)).transpose()?;
        self.update(|state| {
            if let Some((prompts, mut prompt)) = state.prompts.as_mut().zip(prompt) {
                prompt.truncate(prompt.floor_char_boundary(PROMPT_BYTES));
                prompts.insert(0, prompt);
                prompts.truncate(PROMPTS);
            }
            (state.is_in_turn, state.holds) = (true, 0);
            state.settled = tree.or(state.settled.take());
            state.known.extend(&tips - &state.resting);
        })
    }

    /// With the secrets of the change and of its `.env` files masked.
    fn storable(&self, text: &str) -> Result<String> {
        let (workspace, repo) = (self.workspace, &self.workspace.repo);
        let old = repo.old_side(&repo.head())?.into();
        secrets::learn(workspace, &Sides::between(&old, workspace.last_seen_tree()?)?);
        Ok(secrets::masked(text))
    }

    pub fn end_turn(&self, has_tasks: bool, last_words: &str) -> Result<()> {
        let mut disputes = Dispute::all_in(last_words);
        for dispute in &mut disputes {
            dispute.reason = self.storable(&dispute.reason)?;
        }
        let (branch, tips) = (self.workspace.repo.branch(), self.workspace.repo.local_tips(None)?);
        self.update(|state| {
            (state.branch, state.resting, state.has_tasks) = (branch, tips, has_tasks);
            state.disputes = disputes;
        })
    }

    /// Whether the agent is at work because the last Stop event was refused.
    pub fn is_held(&self) -> bool {
        self.state().is_ok_and(|it| it.is_held)
    }

    /// The built-in criticals and warnings in these files that the agent has not been told of.
    pub fn advice(&self, paths: Vec<String>) -> Result<Vec<Finding>> {
        let base = self.state()?.base.unwrap_or_else(|| self.workspace.repo.head());
        let reviewers = vec![BUILTIN.to_owned()];
        let request =
            Request { paths, reviewers, is_glance: true, ..request(Selection::Pinned(base)) };
        let key = format!("{}-advised", self.key);
        let mut told: BTreeSet<String> = self.facts().get(&key)?.unwrap_or_default();
        let mut findings = self
            .workspace
            .review(&request, &Unwatched)?
            .review
            .map(|it| it.findings)
            .unwrap_or_default();
        // A file may well not parse between two edits.
        findings.retain(|it| {
            it.reviewer == BUILTIN
                && it.severity != Severity::Suggestion
                && told.insert(it.id.clone())
        });
        if !findings.is_empty() {
            self.facts().put(&key, &told)?;
        }
        Ok(findings)
    }

    pub fn due(&self) -> Result<Due> {
        let state = self.state()?;
        if state.settled != Some(self.workspace.working_tree_id()?) {
            return Ok(Due::Work);
        }
        let has_news = self.facts().get::<News>(&self.news_key())?.is_some();
        if has_news && self.workspace.store.lock().is_err() {
            return Ok(Due::Patience);
        }
        let is_idle = self.open_run(&state)?.is_none_or(|history| history.awaits_person());
        if is_idle && !has_news && !state.is_held {
            self.update(|state| state.is_in_turn = false)?;
            return Ok(Due::Nothing);
        }
        Ok(Due::Work)
    }

    /// Takes the run as far as it goes. Says whether the working tree came free in time.
    pub fn work(&self, patience: Duration) -> Result<bool> {
        let started = Instant::now();
        while self.workspace.store.lock().is_err() {
            if started.elapsed() > patience {
                return Ok(false);
            }
            std::thread::sleep(LOCK_POLL);
        }
        let worked = self.workspace.take_over(&Unwatched).and_then(|lock| self.advance(lock));
        if let Err(error) = worked {
            self.facts().put(&self.news_key(), &News::Failed(error))?;
        }
        Ok(true)
    }

    fn advance(&self, lock: Lock) -> Result<()> {
        let (workspace, state) = (self.workspace, self.state()?);
        let tree = workspace.working_tree_id()?;
        let unheard = self.facts().get::<News>(&self.news_key())?;
        // Written before the work, so that a worker that is killed leaves its run to the next.
        let announce = |history: Option<&History>| {
            let id = history.map(|history| history.id().to_owned());
            let news = id.clone().map_or(News::Nothing, News::Run);
            self.facts().put(&self.news_key(), &news)?;
            self.update(|state| (state.run, state.settled) = (id, Some(tree.clone())))
        };

        let Followed { base, has_own_commits } = self.old_side()?;
        // `undo` ends a run, but it is no way past one.
        let mut open = self.open_run(&state)?.filter(|history| !history.is_undone());
        // A run keeps its old side, so a new one needs a new run. That is no way past a cheat.
        open.take_if(|history| {
            let has_cheat = history.review().is_some_and(|review| review.has_cheat());
            !history.start.comparison.base.is_same(&base) && !has_cheat
        });
        if let Some(history) = &open {
            let is_unchanged = history
                .review()
                .map_or(state.settled.as_ref() == Some(&tree), |it| it.tree == tree);
            let is_over = matches!(history.status(), Status::Ended(_));
            let is_task_unheard = matches!(unheard, Some(News::Run(_))) && history.awaits_host();
            if !is_over && workspace.is_approved_by_person(&tree)? {
                return announce(None);
            }
            let is_at_rest = is_over || history.awaits_person() || is_task_unheard;
            if is_unchanged && is_at_rest && (is_over || history.is_latest) {
                return announce(Some(history));
            }
            if let Some(mut history) = open.take().filter(|_| !is_over) {
                if !history.is_latest {
                    history = workspace.revive(&lock, &history)?;
                }
                announce(Some(&history))?;
                let recorder = Recorder::new(workspace, &Unwatched, lock, history)?;
                let is_new_turn = !state.is_held;
                let run = workspace.reopen(recorder, &Unwatched)?;
                run.proceed(|run| {
                    run.catch_up_with_turn(!is_task_unheard, is_new_turn, state.disputes)
                });
                return Ok(());
            }
        }

        self.update(|state| state.relayed_at = None)?;
        // A pull or a checkout changes files, and is no work of the agent's.
        let is_checked_out = workspace.repo.tree_id("HEAD").is_ok_and(|id| id == tree);
        if is_checked_out && !has_own_commits && state.settled.is_some() {
            return announce(None);
        }
        let intent = state.prompts.unwrap_or_default();
        let request = Request { intent, ..request(Selection::Pinned(base)) };
        match workspace.begin(lock, &request, &Unwatched)? {
            Begun::Nothing(_) => announce(None),
            Begun::Run(run) => {
                announce(Some(run.history()))?;
                run.proceed(|_| Ok(()));
                Ok(())
            }
        }
    }

    /// To be asked only once `work` has returned true. The host obeys `most_holds` refusals in a row.
    pub fn word(&self, most_holds: u32, can_relay: bool) -> Result<Word> {
        let word = match self.facts().get(&self.news_key())? {
            Some(News::Nothing) => Word::Nothing,
            Some(News::Run(id)) => self.word_on(self.workspace.history(Some(&id))?)?,
            Some(News::Failed(error)) => Word::Failed(error),
            None => Word::Failed(stopped_short()),
        };
        let State { holds, briefed: (last_briefs, reminders), .. } = self.state()?;
        let briefs = match &word {
            Word::Brief(history) => history.briefs().to_vec(),
            _ => Vec::new(),
        };
        let reminders = if briefs == last_briefs { reminders } else { 0 };
        let may_hold = holds < most_holds;
        let word = match word {
            Word::Fix(history) if !may_hold => Word::Release(history),
            Word::Brief(history) if !may_hold || !can_relay || reminders >= REMINDERS => {
                Word::Release(history)
            }
            Word::Ask(history) if !may_hold || !can_relay => Word::Tell(history),
            word => word,
        };
        self.facts().remove(&self.news_key())?;
        self.update(|state| {
            state.is_held = matches!(word, Word::Fix(_) | Word::Brief(_) | Word::Ask(_));
            state.briefed =
                (briefs, if matches!(word, Word::Brief(_)) { reminders + 1 } else { 0 });
            state.is_in_turn = state.is_held;
            state.holds = if state.is_held { state.holds + 1 } else { 0 };
            state.relayed_at = match &word {
                Word::Ask(history) => Some(history.decisions().count()),
                Word::Fix(_) | Word::Brief(_) => state.relayed_at,
                _ => None,
            };
            match &word {
                Word::Tell(history) if !history.awaits_person() => state.run = None,
                Word::Failed(_) => state.settled = None,
                _ => {}
            }
        })?;
        Ok(word)
    }

    fn word_on(&self, history: History) -> Result<Word> {
        let was_relayed = self.state()?.relayed_at == Some(history.decisions().count());
        Ok(match history.status() {
            _ if history.awaits_host() => Word::Fix(history),
            Status::Waiting(question) if question.reason == Reason::HumanMode && !was_relayed => {
                Word::Ask(history)
            }
            Status::Briefed(_) => Word::Brief(history),
            Status::Failed(error) => Word::Failed(error.clone()),
            Status::Unfinished => Word::Failed(stopped_short()),
            _ => Word::Tell(history),
        })
    }
}

fn stopped_short() -> Error {
    Error::new("the review was cut short", "it is tried again after the agent's next turn")
}
