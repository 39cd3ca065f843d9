//! The neutral events: all that a reader can tell the swarm.
//!
//! An event is evidence, not a command. It may arrive early, late or twice, and the swarm decides what follows from it.

mod address;
mod batch;
mod owned;
mod ranked;
mod stamp;
mod text;

pub(crate) use address::*;
pub(crate) use batch::*;
pub(crate) use owned::*;
pub(crate) use ranked::*;
pub(crate) use stamp::*;
pub(crate) use text::Text;

pub(crate) use crate::view::FileAction;

use crate::hash::Key;
use crate::readers::Format;
use crate::view::{DiagnosticCode, EntryKind, Millis, Reason, Status, ToolStatus};
use serde::{Deserialize, Serialize};

/// Takes the events of one record.
pub(crate) trait Sink {
    fn event(&mut self, header: &Header, who: Who, fact: Fact);
    fn directive(&mut self, directive: Directive);
    fn problem(&mut self, code: DiagnosticCode, message: &str);
}

/// What holds for the events that a reader emits next. It starts afresh with each record.
#[derive(Clone, Default)]
pub(crate) struct Header {
    /// The format that claimed the record.
    pub format: Format,
    pub channel: Channel,
    pub when: When,
    /// The fingerprint of the producer's id for the record. Records with the same one are the same record.
    pub record_id: Option<u64>,
    /// The record may be a copy from another session's history, and is known there by the same id and time.
    pub may_be_copy: bool,
    /// The record says that it is a copy from this session.
    pub copied_from: Option<String>,
    /// The producer is replaying history, even though the feed is live.
    pub replayed: bool,
    /// Its client gives a copy a new time, so a copy is known by `record_id` alone.
    pub restamped: bool,
    /// The record is written after the time that it states, so its order of arrival says nothing.
    pub looks_back: bool,
    /// A later [`Channel`] tells the same under other ids. So the record's calls (with their files), prompts, replies,
    /// notices and usage count only while no later channel tells any of that kind for the agent. Its other facts
    /// always count, but an [`Actor::OfCall`] that only echoes tell of exists only while no later channel tells of
    /// its session.
    pub echo: bool,
}

/// Where a source stands to the run. When two tell the same thing, the later variant's version is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Channel {
    /// Callbacks from the runtime, which may not name the agent that they concern.
    Hook,
    /// The runtime's own output.
    #[default]
    Stream,
    /// What the runtime stores.
    Record,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum When {
    Stated(Millis),
    /// The record has no time, but is written as things happen: a live one is dated by its arrival.
    #[default]
    Missing,
    /// The record has no time, and its arrival says little about when things happened.
    Timeless,
}

impl From<Option<Millis>> for When {
    fn from(time: Option<Millis>) -> Self {
        time.map_or(Self::Missing, Self::Stated)
    }
}

/// The agent that an event concerns.
#[derive(Clone, Copy)]
pub(crate) struct Who<'a> {
    /// Without one, a subagent is looked up by its id, and kept aside until some event places it.
    pub session: Option<&'a str>,
    pub agent: Actor<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Actor<'a> {
    Main,
    /// A subagent whose id is unique within its session.
    Id(&'a str),
    /// A subagent whose id is unique everywhere. Once any event has named its session, the others need not.
    Global(&'a str),
    /// The subagent that this tool call started.
    OfCall(&'a str),
    /// A subagent with a name but no id. A `Start` makes a new one; an `End` closes the likeliest that is open.
    Named(&'a str),
    /// A piece of work, such as a trace's span, whose id is unique everywhere. [`Fact::PartOf`] says whose it is. Until
    /// then it is shown as an internal agent of the session that it names.
    Part(&'a str),
}

pub(crate) enum Fact<'a> {
    /// About the session. Like all down to `AtPrompt`, it is told of the main agent.
    Session(SessionInfo<'a>),
    /// The session was opened or resumed, so whatever ran in it before is gone.
    SessionStart,
    SessionEnd,
    /// The session was closed, but its background agents go on under the one that takes its place.
    SessionReplaced,
    /// What the client says that it is doing, as a whole.
    Client(ClientState),
    /// Whether the client's process still exists.
    Process {
        alive: bool,
    },
    /// The main agent is at its prompt, though no turn ended: a local command was run, for one.
    AtPrompt,
    /// The agent exists, and this is known of it.
    Describe(Profile<'a>),
    /// The subagent was known by this other id until now.
    SameAs(&'a str),
    /// Subagents with the same token are one agent, whichever sessions they are in. It stays in the one that it
    /// began in, and only the end of the latest ends it.
    Token(Key),
    /// All that is told of this [`Actor::Part`] is `owner`'s. Told of a main agent, it makes the whole session a
    /// subagent of another, once `owner` has a session; or, if `owner` is a main agent too, that very session.
    PartOf {
        owner: Who<'a>,
        /// The part is this tool call, which therefore started any agent that names the part as its parent.
        call: Option<&'a str>,
    },
    /// A subagent's span begins, or a main agent's turn.
    Start {
        cause: Cause,
        call: Option<&'a str>,
    },
    /// A subagent's span ends, or a main agent's turn. On its own it makes no subagent exist.
    End(Ending<'a>),
    /// An entry that is not part of a tool call.
    Message {
        kind: EntryKind,
        text: Text<'a>,
    },
    ToolStart(ToolStart<'a>),
    ToolEnd(ToolEnd<'a>),
    /// A call reads or changes a file, unless the call fails. It may be told with the call's start and again with its end.
    File(FileUse<'a>),
    Usage(Usage<'a>),
    /// The agent is blocked. A wait that belongs to a call ends with that call's result, its answer or its turn. Any
    /// other ends when the agent does something new.
    Wait {
        kind: WaitKind,
        /// Without `call`, the wait belongs to the open call of this tool, if there is one.
        tool: Option<&'a str>,
        call: Option<&'a str>,
    },
    /// This call was let through or answered, and has no result yet.
    Answered(&'a str),
    /// Every wait of the agent is over.
    Resume,
    /// Work that the agent left running, and will be woken for, began or ended. See [`Ending::turn_only`].
    Background {
        task: &'a str,
        running: bool,
    },
    /// The agent's context was compacted. Sources that tell of one compaction do so within a few seconds.
    Compacted,
    /// The most tokens that the agent's context can hold.
    ContextLimit(u32),
    Cost(StatedCost<'a>),
    /// The agent is still there.
    Alive,
    /// The runtime judged the agent's result. A rejection also ends the agent.
    Validated {
        passed: bool,
        message: Text<'a>,
    },
    /// About a workflow of the agent's session.
    Workflow(WorkflowInfo<'a>),
}

/// Of two words on one call's wait, the later variant says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum WaitKind {
    Permission,
    /// A question or an elicitation.
    Question,
    /// A plan that needs approval.
    Plan,
    /// It waits for its own children or background work, and needs nobody.
    Yield,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ClientState {
    /// Some agent works, and no prompt is open.
    Busy,
    /// A prompt is open, for an agent that it does not name.
    Waiting(WaitKind),
    /// No agent works.
    Idle,
}

/// A cost in the client's own words.
pub(crate) struct StatedCost<'a> {
    pub usd: f64,
    pub model: Option<&'a str>,
    pub scope: CostScope<'a>,
}

pub(crate) enum CostScope<'a> {
    /// The reply whose [`Usage::id`] this is.
    Reply(&'a str),
    /// A running total over all agents of the session, with the input, output, cache reads and cache writes that it covers.
    Session([u64; 4]),
}

/// What a producer that has panes of its own says about them.
pub(crate) enum Directive<'a> {
    /// The sessions of this record's later events belong to this owner too.
    Own(&'a str),
    Prune(&'a str),
    Backfill {
        owner: &'a str,
        done: bool,
    },
}

#[derive(Default)]
pub(crate) struct SessionInfo<'a> {
    pub title: Option<&'a str>,
    pub cwd: Option<&'a str>,
    pub permission_mode: Option<&'a str>,
}

#[derive(Default)]
pub(crate) struct Profile<'a> {
    /// The producer's description or label. Never a generated slug.
    pub name: Option<&'a str>,
    /// Names it while it has neither a name nor a task: the command that was typed, for one.
    pub fallback_name: Option<&'a str>,
    pub agent_type: Option<&'a str>,
    pub model: Option<&'a str>,
    pub task: Option<Text<'a>>,
    /// The agent that started it. Without one, that is whoever made `call`, or else the main agent.
    pub parent: Option<Actor<'a>>,
    /// The tool call that started it, for certain.
    pub call: Option<&'a str>,
    pub background: bool,
    pub role: Option<Role>,
    pub workflow: Option<WorkflowId<'a>>,
    pub phase: Option<&'a str>,
    /// It came with an ending, or from text that may only look like a report, so it makes no subagent exist.
    pub with_end: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Role {
    /// Its records begin with no task. It is internal unless it uses tools or a call turns out to have started it.
    Unprompted,
    /// It is idle between its turns, and outlives those of its parent.
    Teammate,
    /// A member of some workflow.
    Member,
    /// A helper that the client runs for itself.
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// Opens a span, unless one is open. After an end, it is a retry.
    Start,
    /// Opens a span even if one is open: the producer says it once for each attempt. For a main agent it is a new
    /// turn for certain, which ends the last one and its foreground agents.
    Attempt,
    /// Opens a new run, unless a span is open.
    Continuation,
    /// Goes on with its span in another process, and so undoes the stop that handed it over.
    Move,
}

pub(crate) struct Ending<'a> {
    /// Completed, failed, stopped or abandoned.
    pub outcome: Status,
    pub reason: Reason,
    pub witness: Witness,
    pub result: Option<Text<'a>>,
    pub error: Option<Text<'a>>,
    /// The tool call that started the run that ended. It tells a late report of one run from the end of the next.
    pub call: Option<&'a str>,
    /// How long it ran. An agent that has no start gets one from this.
    pub duration: Option<Millis>,
    /// The fingerprint of the reply that its result is one part of. The parts come in order, each as an ending.
    pub reply: Option<u64>,
    /// It may end only a turn. A teammate is then idle, and an agent with [`Fact::Background`] work waits for that.
    /// With [`Reason::Yielded`] it does end only a turn, whatever else was told of that turn's end.
    pub turn_only: bool,
}

impl<'a> Ending<'a> {
    /// An ending with the usual reason for its outcome and witness.
    pub fn new(outcome: Status, witness: Witness) -> Self {
        let reason = match (outcome, witness) {
            (Status::Stopped, _) => Reason::Interrupted,
            (_, Witness::Parent) => Reason::ParentTold,
            (Status::Failed, _) => Reason::Error,
            (_, Witness::Itself) => Reason::FinalMessage,
            (_, Witness::Runtime) => Reason::EndReported,
            (_, Witness::Metadata) => Reason::MarkedFinished,
            (_, Witness::Guess) => Reason::LastMessage,
        };
        Self {
            outcome,
            reason,
            witness,
            result: None,
            error: None,
            call: None,
            duration: None,
            reply: None,
            turn_only: false,
        }
    }

    /// Adds the text that came with the ending: its result if it completed, else its error.
    pub fn saying(self, text: Option<Text<'a>>) -> Self {
        if self.outcome == Status::Completed { Self { result: text, ..self } } else { Self { error: text, ..self } }
    }
}

/// Who tells of an ending, from the least to the most to be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Witness {
    /// A reply that may have been the last. It counts only if nothing follows it for a long time.
    Guess,
    /// Metadata that says it is over, but not how.
    Metadata,
    /// What its parent was told.
    Parent,
    Runtime,
    /// Its own records. Any work that follows in them cancels the ending.
    Itself,
}

pub(crate) struct ToolStart<'a> {
    /// Without one, the call pairs with the next result that has none and is of the same tool.
    pub id: Option<&'a str>,
    pub name: &'a str,
    pub input: Text<'a>,
    /// Set when the call starts a subagent, so that the two can be linked before any id is told.
    pub spawn: Option<Spawn<'a>>,
    /// Known only from a record of its result, so it is not new work.
    pub implied: bool,
}

#[derive(Default)]
pub(crate) struct Spawn<'a> {
    pub name: Option<&'a str>,
    pub agent_type: Option<&'a str>,
    pub task: Option<Text<'a>>,
    /// The call returns without waiting, so its result is not the subagent's.
    pub background: bool,
}

pub(crate) struct ToolEnd<'a> {
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    pub status: ToolStatus,
    pub output: Text<'a>,
    /// The record does not really tell how the call went, so any other one's status is preferred.
    pub implied: bool,
}

/// One read or edit. A call may make several, of one file or of many.
pub(crate) struct FileUse<'a> {
    pub call: &'a str,
    /// As the producer gives it, so it may be relative to the session's folder.
    pub path: &'a str,
    pub action: FileAction,
    /// The text that was replaced, and the text that was written, where the producer gives them apart.
    pub old: Option<Text<'a>>,
    pub new: Option<Text<'a>>,
    /// Lines that begin with `+`, `-`, a space or `@@`, where it gives those instead.
    pub diff: Option<Text<'a>>,
    /// The producer says that it happened, so it counts even if its call, such as a script, goes on to fail.
    pub done: bool,
}

impl<'a> FileUse<'a> {
    pub fn new(call: &'a str, path: &'a str, action: FileAction) -> Self {
        Self { call, path, action, old: None, new: None, diff: None, done: false }
    }
}

/// The usage of one reply. For each id, the largest of each count is kept.
#[derive(Default)]
pub(crate) struct Usage<'a> {
    /// Without one, the record stands for the reply.
    pub id: Option<&'a str>,
    pub model: Option<&'a str>,
    /// Without the cached tokens.
    pub input: u32,
    pub output: u32,
    pub cache_read: u32,
    pub cache_write: u32,
    /// The part of `cache_write` that went to the one-hour cache.
    pub cache_write_1h: u32,
    /// False when the counts are from before the reply's end.
    pub exact: bool,
    /// It was served in a faster mode, which has a rate of its own.
    pub fast: bool,
    /// It is of all the session's agents together, so it counts for the session and for none of them.
    pub shared: bool,
    /// It is no reply of the agent's own conversation (an advisor's, or a sum), so it says nothing of its context.
    pub aside: bool,
}

/// A workflow goes by a run id, a task id or both. Naming both ties them together.
#[derive(Clone, Copy, Default)]
pub(crate) struct WorkflowId<'a> {
    pub run: Option<&'a str>,
    /// A task id alone makes no workflow exist, since other kinds of task have one too.
    pub task: Option<&'a str>,
}

impl<'a> WorkflowId<'a> {
    pub fn run(run: &'a str) -> Self {
        Self { run: Some(run), task: None }
    }

    pub fn is_empty(self) -> bool {
        self.run.is_none() && self.task.is_none()
    }
}

#[derive(Default)]
pub(crate) struct WorkflowInfo<'a> {
    pub id: WorkflowId<'a>,
    pub name: Option<&'a str>,
    /// The tool call that launched it.
    pub call: Option<&'a str>,
    pub started_at: Option<Millis>,
    pub phases: Vec<&'a str>,
    pub member_count: Option<u32>,
    pub members_done: Option<u32>,
    /// How it ended, if the producer says that it did.
    pub outcome: Option<Status>,
    /// Why it failed.
    pub error: Option<Text<'a>>,
}
