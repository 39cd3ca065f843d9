//! What the model tells its host: changed rows, notifications and questions.

use super::{Agent, Diagnostic, Dispatch, Session, Status, Validation};

codes! {
    /// Where a backfill stands.
    pub enum BackfillStatus {
        /// History is being replayed.
        Started,
        /// All of it has been read.
        Done,
    }
}

shown! {
    /// The changes to one kind of row.
    pub struct Changes<T> {
        /// Rows that are new or differ from the last patch.
        pub changed: Vec<T>,
        /// Ids of the rows that went. Apply these first.
        pub removed: Vec<String>,
    }

    /// What changed in the snapshot since the last patch.
    pub struct Patch {
        /// Changed sessions.
        pub sessions: Changes<Session>,
        /// Changed agents.
        pub agents: Changes<Agent>,
        /// Changed dispatches.
        pub dispatches: Changes<Dispatch>,
        /// All diagnostics, when any changed.
        pub diagnostics: Option<Vec<Diagnostic>>,
    }

    /// Something that happened in a live swarm. `owners` are the panes that hold its session.
    #[serde(tag = "type", rename_all_fields = "camelCase")]
    #[allow(missing_docs, reason = "the fields are rows, which are documented where they are declared")]
    pub enum Notification {
        /// A subagent appeared.
        #[serde(rename = "subagent:spawned")]
        Spawned { owners: Vec<String>, agent: Agent },
        /// A subagent's run ended and settled.
        #[serde(rename = "subagent:completed")]
        Completed { owners: Vec<String>, agent: Agent, success: bool },
        /// Subagents of one session were given up on.
        #[serde(rename = "subagent:abandoned")]
        Abandoned { owners: Vec<String>, session_id: String, agents: Vec<Agent> },
        /// A subagent got a new name.
        #[serde(rename = "subagent:named")]
        Named { owners: Vec<String>, agent: Agent },
        /// A subagent's parent, spawning call or dispatch became known.
        #[serde(rename = "subagent:updated")]
        Updated { owners: Vec<String>, agent: Agent },
        /// A subagent's result was judged.
        #[serde(rename = "subagent:validated")]
        Validated { owners: Vec<String>, agent: Agent, validation: Validation },
        /// An agent's status or attention changed. `from` is null for an agent that is new.
        #[serde(rename = "agent:status")]
        Status { owners: Vec<String>, agent: Agent, from: Option<Status>, to: Status },
        /// A dispatch's counts, status or name changed.
        #[serde(rename = "dispatch:updated")]
        DispatchUpdated { owners: Vec<String>, dispatch: Dispatch },
        /// A dispatch's members have new entries.
        #[serde(rename = "dispatch:activity")]
        DispatchActivity { owners: Vec<String>, dispatch: Dispatch, new_events: u64, members: Vec<MemberActivity> },
        /// A replay of history began or ended.
        #[serde(rename = "backfill:status")]
        Backfill { owners: Vec<String>, status: BackfillStatus },
        /// An owner was pruned, and these sessions went with it.
        #[serde(rename = "owner:pruned")]
        Pruned { owners: Vec<String>, session_ids: Vec<String> },
    }

    /// One member's share of a dispatch's activity.
    pub struct MemberActivity {
        /// The member's `Agent.id`.
        pub agent_ref: String,
        /// Its entries since the last notification.
        pub new_events: u64,
    }

    /// A dispatch that no producer has named.
    pub struct NameRequest {
        /// The dispatch.
        pub dispatch: Dispatch,
        /// Its agent, or a workflow's first member.
        pub agent: Option<Agent>,
        /// The start of that agent's task.
        pub task: Option<String>,
    }

    /// An agent's result, up to `maxResultBytes`.
    #[derive(serde::Deserialize)]
    pub struct AgentResult {
        /// The text. It ends in `…` if it was cut.
        pub text: String,
        /// Whether `text` is a whole JSON value.
        pub structured: bool,
        /// Whether it was cut.
        pub truncated: bool,
    }

    /// A settled result that waits for the host's verdict.
    pub struct ValidationRequest {
        /// Identifies the request in the answer.
        pub ticket: u32,
        /// The agent, as it ended.
        pub agent: Agent,
        /// Its result, if it gave one.
        pub result: Option<AgentResult>,
    }

    /// How far a source has been read.
    pub struct SourcePosition {
        /// Its name.
        pub source: String,
        /// The number of bytes that have been read.
        pub offset: u64,
        /// A digest of the first and the last KiB of them. It tells a file that has grown from one that was rewritten.
        pub mark: String,
        /// What follows can be read only together with what came before, so a file that has grown is sent whole.
        pub whole: bool,
    }

    /// What the host has to act on.
    #[derive(Default)]
    pub struct Outbox {
        /// To be delivered, in order.
        pub notifications: Vec<Notification>,
        /// To be answered with a name, or not at all.
        pub name_requests: Vec<NameRequest>,
        /// To be answered with a verdict.
        pub validation_requests: Vec<ValidationRequest>,
    }
}
