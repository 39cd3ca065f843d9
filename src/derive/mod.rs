//! What follows from a session's facts and the time: links, spans, the tree, workflows and statuses.
//!
//! All of it is a function of the [`Evidence`]. It is cached in [`Derived`], and `refresh` works out again only what
//! has been stirred. A [`Scene`] is the two together, for reading.

mod attention;
mod costs;
mod endings;
mod judging;
mod links;
mod placing;
mod refresh;
mod scene;
mod spans;
mod status;
mod tree;
mod twins;
mod waiting;
mod workflows;

pub(crate) use endings::Conclusion;
pub(crate) use scene::{Evidence, Scene};
pub(crate) use status::Verdict;
pub(crate) use tree::Refusal;
pub(crate) use waiting::Waiting;

use crate::collections::{List, MultiMap, Queue};
use crate::event::{Channel, Extent, Ranked, Stamp};
use crate::facts::WorkflowId;
use crate::hash::Key;
use crate::identity::AgentId;
use crate::view::{AttentionKind, Millis, Status};
use std::collections::BTreeSet;

/// An agent or a workflow of some session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Agent(AgentId),
    Workflow(WorkflowId),
}

#[derive(Default)]
pub(crate) struct AgentState {
    /// None while it does not exist.
    pub verdict: Option<Verdict>,
    pub internal: bool,
    pub spans: spans::Spans,
    pub workflow: Option<WorkflowId>,
    /// The wait behind its status.
    pub waiting: Option<Box<Waiting>>,
    /// Why a person should look, and since when.
    pub attention: Option<(AttentionKind, Option<Millis>)>,
    pub retired: bool,
    /// When the same evidence will give another verdict.
    pub deadline: Option<Millis>,
    /// The call that it names as its own.
    claim: Option<Key>,
    /// When its foreground children had to be done.
    over: Option<Stamp>,
    has_entries: bool,
    is_stored_subagent: bool,
    /// How its workflow counts it.
    enrolment: Option<Box<workflows::Enrolment>>,
}

impl AgentState {
    pub fn exists(&self) -> bool {
        self.verdict.is_some()
    }

    pub fn status(&self) -> Status {
        self.verdict.map_or(Status::Unknown, |verdict| verdict.status)
    }
}

/// What a refresh looked at, for `publish` to compare with what it told before.
#[derive(Default)]
pub(crate) struct Refreshed {
    pub agents: Queue<AgentId>,
    pub workflows: Queue<WorkflowId>,
    /// Whether any agent has another status than before.
    pub status_changed: bool,
    pub refusals: Vec<(AgentId, Refusal)>,
}

#[derive(Default)]
pub(crate) struct Derived {
    pub agents: List<AgentId, AgentState>,
    pub workflows: List<WorkflowId, workflows::WorkflowState>,
    pub tree: tree::Tree,
    /// The times of all that it shows.
    pub times: Extent,
    pub producer: Ranked<&'static str>,
    pools: Vec<costs::Pool>,
    links: links::Links,
    claims: MultiMap<Key, AgentId>,
    launches: MultiMap<Key, WorkflowId>,

    /// The subagents that exist, those of them that have entries, and the workflows that are shown.
    subagents: u32,
    with_entries: u32,
    shown_workflows: u32,
    stored_subagents: u32,
    /// The agents that no ending of their own has decided, and the subagents among them that nothing has cut off.
    unconcluded: BTreeSet<AgentId>,
    at_large: BTreeSet<AgentId>,
    /// The agents that have failed, which need attention until the next prompt.
    failed: BTreeSet<AgentId>,
    /// The agents whose workflow is told by their time.
    strays: BTreeSet<AgentId>,
    /// The agent that a prompt which names none is taken to be for.
    prompt: Option<(AgentId, Waiting)>,
    windows: judging::Windows,
    prompted: Option<Stamp>,
    /// The main agent's fullest channel, on which it depends whether stand-ins exist.
    channel: Option<Channel>,

    /// What `refresh` has to look at: the agents whose links may have changed, whose status may have, and workflows.
    unplaced: Queue<AgentId>,
    unjudged: Queue<AgentId>,
    stale_workflows: Queue<WorkflowId>,
}

impl Derived {
    /// Has an agent or a workflow judged again.
    pub fn stir(&mut self, subject: Subject) {
        match subject {
            Subject::Agent(agent) => self.unjudged.add(agent),
            Subject::Workflow(workflow) => self.stale_workflows.add(workflow),
        }
    }

    pub fn stir_workflows(&mut self) {
        self.stale_workflows.extend(self.workflows.positions());
    }
}
