//! Events as they are kept: owned, compact, and cut down to what the model shows.
//!
//! Each is a [`Fact`](super::Fact) that no longer borrows from its record. The common kinds allocate nothing: their
//! strings lie end to end in one text, which is stored beside the event.

use super::{Address, Cause, ClientState, FileAction, Role, WaitKind, Witness};
use crate::hash::Key;
use crate::options::ParentState;
use crate::view::{AgentResult, EntryKind, Millis, Reason, Status, ToolStatus};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What an event says. Where a variant's comment names a text, that is the event's.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Content {
    // Of a session. `proves` is whether the event shows that its subject exists.
    Info {
        info: Arc<Info>,
        proves: bool,
    },
    Opened,
    Closed {
        replaced: bool,
    },
    Client(ClientState),
    Process {
        alive: bool,
    },
    /// The session's history up to this event is a copy. Text: the origin's id.
    CopiedFrom,
    Workflow {
        report: Arc<WorkflowReport>,
        proves: bool,
    },

    // Of who an agent is.
    Describe {
        profile: Arc<Description>,
        proves: bool,
    },
    /// It was spoken of, with nothing new.
    Mention {
        proves: bool,
    },
    /// Text: its other id.
    SameAs,
    Token(Key),
    /// Text: the call that the part is, if any.
    PartOf(Arc<Address>),

    // Of what it does.
    /// Text: the call that began the run, if any.
    Start(Cause),
    /// Text: as for `Start`.
    End {
        outcome: Outcome,
        said: Option<Arc<Said>>,
        part: u32,
    },
    /// How long the run that just ended took, which gives a start to an agent that has none.
    Lasted(Millis),
    AtPrompt,
    /// Text: its preview. `whole` is the fingerprint of a subagent's prompt, by which its call can be found.
    Message {
        kind: EntryKind,
        shown: Shown,
        whole: Key,
        blank: bool,
    },
    /// Text: the call's id, its tool and a preview.
    ToolStart {
        lengths: Lengths,
        shown: Shown,
        implied: bool,
        spawn: Option<Arc<SpawnRequest>>,
    },
    /// Text: as for `ToolStart`.
    ToolEnd {
        lengths: Lengths,
        shown: Shown,
        implied: bool,
        status: ToolStatus,
    },
    /// Text: the model.
    Usage(Counts),
    /// Text: the call's id and its tool.
    Wait {
        lengths: Lengths,
        kind: WaitKind,
    },
    /// Text: the call's id.
    Answered,
    Resume,
    Alive,
    /// Text: the task's id.
    Background {
        running: bool,
    },
    /// Text: the call's id and the path.
    File {
        lengths: Lengths,
        action: FileAction,
        done: bool,
    },
    Compacted,
    ContextLimit(u32),
    /// What the client says that a reply cost. Text: the model.
    Cost {
        nano_usd: u64,
        reply: Key,
    },
    /// Text: the model.
    CostSoFar(StatedTotal),
    /// Text: the message.
    Validated {
        passed: bool,
    },

    /// What the host said of an agent, or of this workflow of a session. Text: a name or a verdict's message.
    Host {
        said: HostSaid,
        workflow: Option<Arc<WorkflowName>>,
    },
}

/// Where the first two of an event's three strings end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Lengths {
    pub id: u32,
    pub tool: u16,
}

/// How a preview stands to its record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(Rust, packed(1))]
pub(crate) struct Shown {
    /// Which value of the record holds the whole text.
    pub part: u32,
    pub truncated: bool,
}

/// The same record can be laid out in several ways, so this is no part of what an event says.
impl std::hash::Hash for Shown {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Info {
    pub title: Option<Arc<str>>,
    pub cwd: Option<Arc<str>>,
    pub permission_mode: Option<Arc<str>>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Description {
    pub name: Option<Arc<str>>,
    pub fallback_name: Option<Arc<str>>,
    pub agent_type: Option<Arc<str>>,
    pub model: Option<Arc<str>>,
    pub task: Option<Task>,
    pub parent: Option<Address>,
    pub call: Option<Arc<str>>,
    pub workflow: WorkflowName,
    pub phase: Option<Arc<str>>,
    pub background: bool,
    pub role: Option<Role>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Task {
    pub preview: Arc<str>,
    pub shown: Shown,
    /// The fingerprint of the whole text, by which the call that gave it can be found.
    pub whole: Key,
}

/// What a call that starts a subagent asks for.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct SpawnRequest {
    pub name: Option<Arc<str>>,
    pub agent_type: Option<Arc<str>>,
    pub task: Option<Task>,
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub status: Status,
    pub reason: Reason,
    pub witness: Witness,
    pub turn_only: bool,
    /// It cannot be placed in time, and is taken to be of the first span.
    pub timeless: bool,
}

/// The texts of an ending. Witnesses that say the same share one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Said {
    pub result: Option<AgentResult>,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Counts {
    /// Input, output, cache reads, cache writes, and the part of those that went to the one-hour cache.
    pub tokens: [u32; 5],
    pub exact: bool,
    pub fast: bool,
    pub scope: UsageScope,
}

/// What the client says that one model has cost a session so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct StatedTotal {
    pub nano_usd: u64,
    /// The [`weight`] of the tokens that it covers, or zero if it does not say.
    pub weight: u64,
}

/// Input, output, cache reads and cache writes as one number, in the usual ratio of their prices: 1, 5, 0.1 and 1.25.
pub(crate) fn weight(tokens: [u64; 4]) -> u64 {
    tokens.into_iter().zip([20, 100, 2, 25]).map(|(count, weight)| count.min(1 << 48) * weight).sum()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum UsageScope {
    /// A reply in its agent's own conversation.
    #[default]
    Own,
    /// Spent by its agent, outside that conversation.
    Aside,
    /// Spent by the session's agents together.
    Shared,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct WorkflowName {
    pub run: Option<Arc<str>>,
    pub task: Option<Arc<str>>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct WorkflowReport {
    pub id: WorkflowName,
    pub name: Option<Arc<str>>,
    pub call: Option<Arc<str>>,
    pub started_at: Option<Millis>,
    pub phases: Vec<Arc<str>>,
    pub member_count: u32,
    pub members_done: u32,
    pub outcome: Option<Status>,
    pub error: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum HostSaid {
    ParentState(ParentState),
    Renamed,
    /// A name from the host's `namer`.
    Generated,
    Retired(bool),
    Verdict {
        span: u32,
        passed: bool,
    },
}

/// The journal may drop an ending's texts, so they are no part of what tells it from another.
impl std::hash::Hash for Said {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Content {
    /// The kind of entry that it is in a history, if it is one.
    pub fn entry_kind(&self) -> Option<EntryKind> {
        match *self {
            Self::Message { kind, blank: false, .. } => Some(kind),
            Self::ToolStart { .. } => Some(EntryKind::ToolCall),
            Self::ToolEnd { .. } => Some(EntryKind::ToolResult),
            _ => None,
        }
    }

    pub fn lengths(&self) -> Lengths {
        match *self {
            Self::ToolStart { lengths, .. }
            | Self::ToolEnd { lengths, .. }
            | Self::Wait { lengths, .. }
            | Self::File { lengths, .. } => lengths,
            _ => Lengths::default(),
        }
    }

    pub fn shown(&self) -> Shown {
        match *self {
            Self::Message { shown, .. } | Self::ToolStart { shown, .. } | Self::ToolEnd { shown, .. } => shown,
            Self::End { part, .. } => Shown { part, truncated: false },
            _ => Shown { part: 1, truncated: false },
        }
    }

    /// Whether it shows that its agent exists. An ending alone does not, since clients send stray ones.
    pub fn proves(&self) -> bool {
        match *self {
            Self::Info { proves, .. } | Self::Describe { proves, .. } | Self::Mention { proves } => proves,
            Self::End { .. } | Self::Lasted(_) | Self::Workflow { .. } | Self::Host { .. } => false,
            Self::Process { .. } | Self::CopiedFrom | Self::SameAs | Self::Token(_) | Self::PartOf(_) => false,
            _ => true,
        }
    }

    /// Whether its text is the name of a model.
    pub fn names_a_model(&self) -> bool {
        matches!(self, Self::Usage(_) | Self::Cost { .. } | Self::CostSoFar(_))
    }

    /// Whether it shows that its agent was there at its time.
    pub fn is_activity(&self) -> bool {
        matches!(self, Self::Message { .. } | Self::ToolStart { .. } | Self::ToolEnd { .. } | Self::Usage(_))
    }

    /// Whether it shows that its agent did something new.
    pub fn is_work(&self, channel: super::Channel) -> bool {
        match *self {
            Self::ToolStart { implied, .. } => !implied,
            Self::Message { kind: EntryKind::Prompt, .. } => true,
            // Hooks show a reply a moment after the record that ends its turn.
            Self::Message { kind: EntryKind::Text, .. } => channel != super::Channel::Hook,
            _ => false,
        }
    }
}
