//! Histories, spans and segments: built when asked for, a page at a time.

use super::{Millis, Status, ToolStatus};

codes! {
    /// What an entry records.
    #[derive(serde::Deserialize)]
    pub enum EntryKind {
        /// A message to the agent.
        Prompt,
        /// A message from the agent.
        Text,
        /// The start of a tool call.
        ToolCall,
        /// The result of a tool call.
        ToolResult,
        /// Something that the client reported: a compaction, a retry, a permission request.
        Notice,
        /// An error of the agent's own.
        Error,
        /// The start of a span. Found in spans only.
        Start,
        /// The end of a span. Found in spans only.
        Stop,
        /// What the model thought before it acted. Found in `thoughts` only.
        Thinking,
    }

    /// Why a span began.
    pub enum SpanCause {
        /// The agent was started.
        Spawn,
        /// Its runtime tried again.
        Retry,
        /// It was sent a message after it had finished.
        Continuation,
    }

    /// How entries were assigned to a subagent.
    pub enum Attribution {
        /// They name their agent.
        Exact,
        /// They name none, and fall within the span's time.
        Window,
    }
}

shown! {
    /// Part of a longer list.
    pub struct Page<T> {
        /// In time order, whichever way the list is paged.
        pub items: Vec<T>,
        /// The cursor for the next page, or null on the last.
        pub next: Option<String>,
    }

    /// One thing that happened, with a preview and the place of its record.
    pub struct Entry {
        /// Unique within its session.
        pub id: String,
        /// The `Agent.id` of its agent.
        pub agent_ref: String,
        /// What it records.
        pub kind: EntryKind,
        /// Null when the source has no times.
        pub at: Option<Millis>,
        /// At most 200 characters.
        pub preview: String,
        /// Whether the record holds more than the preview shows.
        pub truncated: bool,
        /// The id of its tool call.
        pub tool_use_id: Option<String>,
        /// The name of its tool.
        pub tool_name: Option<String>,
        /// How its tool call went.
        pub tool_status: Option<ToolStatus>,
        /// The source of its record.
        pub source: String,
        /// The record's first byte in that source.
        pub offset: u64,
        /// The record's length in bytes.
        pub length: u32,
        /// Which value of the record holds its text. Opaque.
        pub part: u32,
    }

    /// One stretch of a subagent's work, from a start to a stop.
    pub struct Span {
        /// The producer's id of the agent.
        pub agent_id: String,
        /// The `Agent.id` of the agent.
        pub agent_ref: String,
        /// The configured kind of agent.
        pub agent_type: Option<String>,
        /// Why it began.
        pub cause: SpanCause,
        /// How it ended, or the agent's status while it is open.
        pub status: Status,
        /// The record that opened it, or else the agent's first.
        pub start_event: Entry,
        /// Null while no record has closed it.
        pub stop_event: Option<Entry>,
        /// Null when the source has no times.
        pub start_time: Option<Millis>,
        /// Null while no record has closed it, or when that record has no time.
        pub end_time: Option<Millis>,
    }

    /// A tool call with its result.
    pub struct ToolPair {
        /// The producer's id of the call.
        pub id: Option<String>,
        /// Null when only the result was seen.
        pub name: Option<String>,
        /// How it went.
        pub status: ToolStatus,
        /// Null while it is open, or without times.
        pub duration_ms: Option<Millis>,
        /// Null when only the result was seen.
        pub call: Option<Entry>,
        /// Null while it is open.
        pub result: Option<Entry>,
    }

    /// Tool calls with no other entry between them.
    pub struct ToolChain {
        /// The `id` of its first entry.
        pub id: String,
        /// The tools by frequency, such as `Read x3, Edit`.
        pub summary: String,
        /// `running` if any call is, else `error`, else `interrupted`, else `ok`.
        pub status: ToolStatus,
        /// The sum of its calls' durations. Null when none has one.
        pub duration_ms: Option<Millis>,
        /// The calls, in order.
        pub pairs: Vec<ToolPair>,
    }

    /// One row of a segment.
    #[serde(tag = "type")]
    pub enum Item {
        /// Anything but a tool call.
        Entry(Entry),
        /// One or more tool calls.
        Chain(ToolChain),
    }

    /// A stretch of a main agent's own entries.
    pub struct ParentSegment {
        /// Unique in the model. `segmentItems` takes it.
        pub id: String,
        /// The `Agent.id` of the main agent.
        pub agent_ref: String,
        /// The time of its first entry.
        pub start_time: Option<Millis>,
        /// The time of its last entry.
        pub end_time: Option<Millis>,
        /// Entries in it.
        pub event_count: u64,
        /// Tool calls that start in it.
        pub tool_count: u64,
        /// Its first rows.
        pub items: Vec<Item>,
        /// The cursor with which `segmentItems` gives the rest, or null when `items` is all.
        pub more: Option<String>,
    }

    /// One span of a subagent, with what happened in it.
    pub struct SubagentSegment {
        /// Unique in the model. `segmentItems` takes it.
        pub id: String,
        /// The span's fields.
        #[serde(flatten)]
        pub span: Span,
        /// The agent's name.
        pub name: String,
        /// How its entries were found.
        pub attribution: Attribution,
        /// Entries in it.
        pub event_count: u64,
        /// Tool calls that start in it.
        pub tool_count: u64,
        /// Its first rows.
        pub items: Vec<Item>,
        /// The cursor with which `segmentItems` gives the rest, or null when `items` is all.
        pub more: Option<String>,
        /// The spans of its own subagents, in time order.
        pub children: Vec<Segment>,
    }

    /// One part of a session's feed.
    #[serde(tag = "type")]
    pub enum Segment {
        /// The main agent's own work.
        Parent(ParentSegment),
        /// A subagent's work.
        Subagent(Box<SubagentSegment>),
    }
}
