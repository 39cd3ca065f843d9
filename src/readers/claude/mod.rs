//! Claude Code: hooks, transcripts and stream-json, and the shapes that they share.

mod files;
pub(super) mod hooks;
mod lookalikes;
mod message;
mod notification;
mod path;
pub(super) mod stream;
mod tools;
pub(super) mod transcript;
mod workflow;

use crate::scan::Value;
use crate::view::Status;

/// The outcome that a task's status stands for, if it is an ending.
fn outcome(status: &[u8]) -> Option<Status> {
    match status {
        b"completed" | b"done" => Some(Status::Completed),
        b"failed" | b"error" => Some(Status::Failed),
        b"killed" | b"stopped" | b"cancelled" | b"aborted" => Some(Status::Stopped),
        _ => None,
    }
}

const COMPACTED: &str = "Conversation compacted";

fn retry_notice(attempt: Value, limit: Value) -> String {
    match (attempt.count(), limit.count()) {
        (Some(attempt), Some(limit)) => format!("API error; retry {attempt} of {limit}"),
        _ => "API error; retrying".to_owned(),
    }
}
