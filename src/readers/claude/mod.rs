//! Claude Code: hooks, transcripts and stream-json, and the shapes that they share.

mod client_lines;
mod files;
mod hook_agents;
pub(super) mod hooks;
pub(super) mod live_state;
mod lookalikes;
mod markup;
mod message;
mod notification;
mod path;
mod prompt;
mod results;
pub(super) mod stream;
mod team;
#[cfg(test)]
mod tests;
mod tools;
pub(super) mod transcript;
mod usage;
mod workflow;

use crate::event::{Ending, Fact, Text, Who, Witness};
use crate::hash::Key;
use crate::readers::{COMPACTED, Out};
use crate::scan::Value;
use crate::view::{EntryKind, Reason, Status};

/// The outcome that a task's status stands for, if it is an ending.
fn outcome(status: &[u8]) -> Option<Status> {
    match status {
        b"completed" | b"done" => Some(Status::Completed),
        b"failed" | b"error" => Some(Status::Failed),
        b"killed" | b"stopped" | b"cancelled" | b"aborted" => Some(Status::Stopped),
        _ => None,
    }
}

/// The end of a turn, which is the end of a subagent that is no teammate and has no background work.
fn turn_end<'a>(witness: Witness) -> Ending<'a> {
    Ending { turn_only: true, ..Ending::new(Status::Completed, witness) }
}

/// The end of an agent that reached its limit of turns or of cost.
fn cut_off<'a>() -> Ending<'a> {
    Ending { reason: Reason::LimitReached, ..Ending::new(Status::Stopped, Witness::Runtime) }
}

/// Whether an agent's id ends in 16 hex digits. The shorter ids of older clients recur in other sessions.
fn is_unique(agent: &str) -> bool {
    agent.len() > 16 && agent.bytes().rev().take(16).all(|byte| byte.is_ascii_hexdigit())
}

/// `/clear`, `/branch` and a move to the background each show an agent, by the same id, under another session.
fn tell_identity(who: Who, agent: &str, out: &mut Out) {
    if is_unique(agent) {
        out.emit(who, Fact::Token(Key::of("claude-code").and(agent)));
    }
}

fn compacted(who: Who, record: Value, out: &mut Out) {
    out.say(who, EntryKind::Notice, Text::derived(COMPACTED, record));
    out.emit(who, Fact::Compacted);
}

fn retry_notice(attempt: Value, limit: Value) -> String {
    match (attempt.count(), limit.count()) {
        (Some(attempt), Some(limit)) => format!("API error; retry {attempt} of {limit}"),
        _ => "API error; retrying".to_owned(),
    }
}
