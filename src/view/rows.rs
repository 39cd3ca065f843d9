//! The rows of a snapshot.

use super::{AttentionKind, Context, Cost, Diagnostic, Millis, ModelUsage, Reason, Rollup, Status, Tokens};

codes! {
    /// An agent's place in its session.
    pub enum AgentKind {
        /// The agent that the user talks to.
        Main,
        /// An agent that another one started.
        Subagent,
        /// A helper that the client runs for itself, such as a warm-up or a compaction.
        Internal,
    }

    /// How subagents were started.
    pub enum DispatchKind {
        /// One subagent on its own.
        Solo,
        /// One run of a workflow.
        Workflow,
    }
}

shown! {
    /// The whole model at one moment. Rows are ordered by start time (unknown last), then by id.
    pub struct Snapshot {
        /// Every session.
        pub sessions: Vec<Session>,
        /// Every agent of every session.
        pub agents: Vec<Agent>,
        /// Every solo subagent and workflow run.
        pub dispatches: Vec<Dispatch>,
        /// What could not be read, ordered by source and line.
        pub diagnostics: Vec<Diagnostic>,
    }

    /// One conversation, with all the agents that worked for it.
    pub struct Session {
        /// The producer's session id.
        pub id: String,
        /// Its title, or the first line of its first prompt.
        pub name: String,
        /// The program whose session it is, such as `claude-code` or `codex`.
        pub producer: String,
        /// The `Agent.id` of its main agent. Null for the session that holds agents of unknown origin.
        pub main_id: Option<String>,
        /// The panes that hold it.
        pub owners: Vec<String>,
        /// Whether a load or backfill that concerns it is under way.
        pub backfilling: bool,
        /// Grows whenever its history, segments or timeline may have changed.
        pub revision: u64,
        /// `running` or `waiting` while any of its agents is; otherwise its main agent's status.
        pub status: Status,
        /// How many of its agents have `attention`.
        pub attention_count: u64,
        /// Its main agent's latest model.
        pub model: Option<String>,
        /// Its working folder.
        pub cwd: Option<String>,
        /// Its latest permission mode.
        pub permission_mode: Option<String>,
        /// The session whose history it began with a copy of.
        pub forked_from: Option<String>,
        /// Its earliest dated record.
        pub started_at: Option<Millis>,
        /// When it was closed, unless it has been resumed since.
        pub ended_at: Option<Millis>,
        /// Its latest dated record.
        pub last_event_at: Option<Millis>,
        /// Entries, over all its agents.
        pub event_count: u64,
        /// Tool calls, over all its agents.
        pub tool_count: u64,
        /// Subagents at any depth, without internal ones.
        pub subagent_count: u64,
        /// Whether it leads any subagents.
        pub has_subagents: bool,
        /// Tokens, over all its agents.
        pub tokens: Option<Tokens>,
        /// Cost, over all its agents.
        pub cost: Option<Cost>,
    }

    /// One agent. Counts, tokens and cost are its own; `rollup` adds its descendants.
    pub struct Agent {
        /// Unique in the model, and the same for the same input.
        pub id: String,
        /// The producer's id. For a main agent, its session's.
        pub agent_id: String,
        /// Its session.
        pub session_id: String,
        /// The `id` of the agent that started it.
        pub parent_id: Option<String>,
        /// Zero for a main agent.
        pub depth: u32,
        /// Its place in the session.
        pub kind: AgentKind,
        /// From `rename`, the producer, the `namer` or its task, in that order.
        pub name: String,
        /// The configured kind of agent, such as `Explore`.
        #[serde(rename = "type")]
        pub agent_type: Option<String>,
        /// The model of its latest reply.
        pub model: Option<String>,
        /// Its solo dispatch or its workflow. Null for main and internal agents.
        pub dispatch_id: Option<String>,
        /// Its phase, in a workflow.
        pub phase: Option<String>,
        /// The tool call that started it.
        pub spawn_tool_use_id: Option<String>,
        /// Whether its parent and spawning call are a guess, from its prompt or its timing.
        pub link_inferred: bool,
        /// Whether it may outlive its parent's turn.
        pub background: bool,
        /// Where it stands.
        pub status: Status,
        /// Whether it was dismissed with `retire`.
        pub retired: bool,
        /// The evidence that decided the status.
        pub reason: Reason,
        /// Whether the status was worked out, with no producer saying so.
        pub inferred: bool,
        /// Set while a person should look at it.
        pub attention: Option<Attention>,
        /// Whether it ended and no retry is expected.
        pub settled: bool,
        /// The start of its first attempt.
        pub started_at: Option<Millis>,
        /// Its end. For an abandoned agent, its last evidence.
        pub ended_at: Option<Millis>,
        /// Its latest dated record.
        pub last_event_at: Option<Millis>,
        /// Attempts at its latest run: one, plus the retries.
        pub attempts: u32,
        /// One, plus the times that it was continued after finishing.
        pub runs: u32,
        /// Entries in its history, dropped ones included.
        pub event_count: u64,
        /// The oldest entries, which `historyLimit` left out of its history.
        pub dropped_event_count: u64,
        /// Tool calls.
        pub tool_count: u64,
        /// Tool calls that ended in an error.
        pub failed_tool_count: u64,
        /// The name of its latest open tool call.
        pub current_tool: Option<String>,
        /// Null when no source tells.
        pub tokens: Option<Tokens>,
        /// Its tokens and cost for each model, ordered by model.
        pub tokens_by_model: Vec<ModelUsage>,
        /// Null when none of its tokens has a price.
        pub cost: Option<Cost>,
        /// How full its context is. Null until a reply tells.
        pub context: Option<Context>,
        /// It and its descendants together.
        pub rollup: Rollup,
        /// The start of what it was asked to do.
        pub task_preview: Option<String>,
        /// The start of its result.
        pub result_preview: Option<String>,
        /// Whether `maxResultBytes` cut its result.
        pub result_truncated: bool,
        /// What went wrong.
        pub error: Option<String>,
        /// The verdict on its result, from its runtime or the `validate` option.
        pub validation: Option<Validation>,
    }

    /// What an agent needs a person for.
    pub struct Attention {
        /// Why.
        pub kind: AttentionKind,
        /// When it asked, failed or became stalled.
        pub since: Option<Millis>,
        /// The tool whose call asked.
        pub tool: Option<String>,
        /// The id of that call.
        pub tool_use_id: Option<String>,
        /// Whether it was worked out, with no producer saying so of this agent.
        pub inferred: bool,
    }

    /// A verdict on a result.
    pub struct Validation {
        /// Whether the result was accepted.
        pub passed: bool,
        /// Why not. Often empty on a pass.
        pub message: String,
    }

    /// One solo subagent, or one run of a workflow.
    pub struct Dispatch {
        /// Unique in the model.
        pub id: String,
        /// Solo or workflow.
        pub kind: DispatchKind,
        /// Its session.
        pub session_id: String,
        /// The `Agent.id` of the agent that started it.
        pub parent_id: Option<String>,
        /// A solo dispatch has its member's name.
        pub name: String,
        /// A solo dispatch has its member's status.
        pub status: Status,
        /// Whether it was dismissed with `retire`.
        pub retired: bool,
        /// The tool call that started it.
        pub spawn_tool_use_id: Option<String>,
        /// Members known or counted so far.
        pub member_count: u64,
        /// Members that completed, failed or were stopped.
        pub members_done: u64,
        /// Members that failed.
        pub members_failed: u64,
        /// A workflow's phases, in order.
        pub phases: Vec<Phase>,
        /// Its launch, or its first member's start.
        pub started_at: Option<Millis>,
        /// Its end.
        pub ended_at: Option<Millis>,
        /// The latest dated record of it or its members.
        pub last_event_at: Option<Millis>,
        /// Tool calls of its members and their descendants.
        pub tool_count: u64,
        /// Tokens of its members and their descendants.
        pub tokens: Option<Tokens>,
        /// Cost of its members and their descendants.
        pub cost: Option<Cost>,
        /// Why it failed, as its runtime tells. A solo dispatch has its member's.
        pub error: Option<String>,
    }

    /// One phase of a workflow. Its members name it in `Agent.phase`.
    pub struct Phase {
        /// Its title.
        pub name: String,
        /// Members known so far.
        pub member_count: u64,
        /// Members that completed, failed or were stopped.
        pub members_done: u64,
        /// Members that failed.
        pub members_failed: u64,
    }
}
