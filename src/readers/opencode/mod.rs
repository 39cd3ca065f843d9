//! opencode. Its three formats carry the same sessions, messages and parts. A subagent is a session with a parent.

pub(super) mod events;
pub(super) mod export;
pub(super) mod run;
mod session;
#[cfg(test)]
mod tests;
mod tools;

use crate::event::{Ending, Text, Witness};
use crate::scan::Value;
use crate::view::Status;

/// How an error ends its session's turn. One of too long a context ends nothing, since a compaction follows.
fn outcome_of(error: Value) -> Option<Status> {
    match error.get("name").tag() {
        b"ContextOverflowError" => None,
        b"MessageAbortedError" => Some(Status::Stopped),
        _ => error.is_some().then_some(Status::Failed),
    }
}

fn error_text(error: Value) -> Text {
    Text::of(error.get("data").get("message").or(error.get("name")).or(error))
}

fn own_ending(outcome: Status, text: Option<Text>) -> Ending {
    Ending::new(outcome, Witness::Itself).saying(text.filter(|_| outcome != Status::Stopped))
}
