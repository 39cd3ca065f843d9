//! Where the time and the edits went.

use super::{Entry, Millis};

codes! {
    /// What a person was waited for.
    pub enum PersonWaitKind {
        /// To allow a tool call.
        Permission,
        /// To answer a question.
        Question,
        /// To approve a plan.
        Plan,
        /// To give a main agent its next prompt.
        Prompt,
    }

    /// What a call did to a file.
    #[derive(PartialOrd, Ord, serde::Deserialize)]
    pub enum FileAction {
        /// It was read.
        Read,
        /// It was made, or replaced whole.
        Write,
        /// Part of it was changed.
        Edit,
        /// It was removed.
        Delete,
    }
}

shown! {
    /// Where an agent's time went. The five parts add up to `durationMs`.
    pub struct Timing {
        /// Its start.
        pub start: Millis,
        /// Its end. Now, while it is at work; otherwise its last record, or for a main agent its session's.
        pub end: Millis,
        /// From `start` to `end`.
        pub duration_ms: Millis,
        /// Waiting for its model: all the time that is none of the others.
        pub model_ms: Millis,
        /// In tool calls. Those that overlap count once.
        pub tools_ms: Millis,
        /// Doing nothing but wait for its children.
        pub children_ms: Millis,
        /// Waiting on a person.
        pub waiting_ms: Millis,
        /// A subagent's time between its runs or turns.
        pub idle_ms: Millis,
        /// The stretches that make up `waitingMs`, in order.
        pub waits: Vec<PersonWait>,
        /// Who held it up at each instant from `start` to `end`, in order: itself, or an agent below it.
        pub critical_path: Vec<PathStep>,
    }

    /// A stretch of waiting on a person.
    pub struct PersonWait {
        /// What for.
        pub kind: PersonWaitKind,
        /// When it began.
        pub start: Millis,
        /// Null while it lasts.
        pub end: Option<Millis>,
    }

    /// A stretch of a critical path.
    pub struct PathStep {
        /// The `Agent.id` of the agent whose time it is.
        pub agent_ref: String,
        /// When it began.
        pub start: Millis,
        /// When it ended.
        pub end: Millis,
    }

    /// What a session's agents did to one file with their tools for files. Shell commands are not seen.
    pub struct FileActivity {
        /// Absolute, where the session's folder is known.
        pub path: String,
        /// In time order. Reads that failed are left out.
        pub uses: Vec<FileUse>,
        /// Empty unless agents that ran at the same time changed it.
        pub conflicts: Vec<FileConflict>,
    }

    /// What one call did to a file.
    pub struct FileUse {
        /// The `Agent.id` of the agent that made the call.
        pub agent_ref: String,
        /// What it did.
        pub action: FileAction,
        /// When the call was made.
        pub at: Option<Millis>,
        /// The change was refused or cut short, so the file may be as it was.
        pub failed: bool,
        /// The call's id.
        pub tool_use_id: String,
    }

    /// Agents that set out to change one file while running at the same time. At least one of them did.
    pub struct FileConflict {
        /// Their `Agent.id`s: two or more, in order.
        pub agent_refs: Vec<String>,
    }

    /// One change that a call asked for. A producer gives either `old` and `new`, or `diff`, or only the path.
    pub struct FileEdit {
        /// As in `FileActivity`.
        pub path: String,
        /// Never `read`.
        pub action: FileAction,
        /// The text that was replaced.
        pub old: Option<String>,
        /// The text that was written.
        pub new: Option<String>,
        /// Lines that begin with `+`, `-`, a space or `@@`.
        pub diff: Option<String>,
    }

    /// Where the parts of a tool call are recorded.
    pub struct CallRecords {
        /// The first record of its agent in its source, which a reader may need to know whose the others are.
        pub opening: Option<Entry>,
        /// The entry of the call.
        pub call: Option<Entry>,
        /// The entry of its result.
        pub result: Option<Entry>,
        /// The other records that tell of its files.
        pub others: Vec<Entry>,
        /// The files that it changes, without their texts.
        pub edits: Vec<FileEdit>,
        /// Its session's working folder.
        pub cwd: Option<String>,
    }

    /// What the records of a tool call hold.
    pub struct CallTexts {
        /// None if they tell no result.
        pub output: Option<String>,
        /// The changes that they tell.
        pub edits: Vec<FileEdit>,
    }
}
