//! One agent's work on the clock, for drawing and for exports.

use super::{Millis, SpanCause, Status, ToolStatus};

shown! {
    /// An agent's dated spans and tool calls. Both are empty when its sources have no times.
    pub struct Lane {
        /// Its attempts and continuations. A main agent has one span.
        pub spans: Vec<LaneSpan>,
        /// Its tool calls that touch the range asked for, ordered by start.
        pub calls: Vec<LaneCall>,
    }

    /// One span on the clock.
    pub struct LaneSpan {
        /// Its start.
        pub start: Millis,
        /// Null while it is open.
        pub end: Option<Millis>,
        /// Why it began.
        pub cause: SpanCause,
        /// How it ended, or the agent's status while it is open.
        pub status: Status,
        /// Whether its end is only the last that was heard of it.
        pub inferred: bool,
    }

    /// One tool call on the clock, or several that are too close to tell apart at the resolution asked for.
    pub struct LaneCall {
        /// The producer's id of the first call.
        pub id: Option<String>,
        /// The name of the first call's tool.
        pub name: String,
        /// The preview of the first call's input.
        pub preview: String,
        /// The first call's start.
        pub start: Millis,
        /// The last call's end. Null while one is running.
        pub end: Option<Millis>,
        /// As for a chain.
        pub status: ToolStatus,
        /// How many calls it stands for.
        pub count: u32,
    }

    /// A stretch of time in which a session was never silent for more than a minute.
    pub struct Period {
        /// Its first record.
        pub start: Millis,
        /// Its last record.
        pub end: Millis,
    }
}
