//! A fork's file begins with a copy of its origin's history, stamped with new times. This finds where the copy ends.

use super::thread::{Meta, minted_at};
use crate::hash::Key;
use crate::scan::Value;
use crate::view::Millis;

/// A copy is written in one go, so a turn that begins this much later is not part of it.
const COPY_MS: Millis = 1_000;

pub(super) struct Inheritance {
    stage: Stage,
    /// Newer clients give the ordinal of the thread's first record of its own.
    first_ordinal: Option<u32>,
    /// The thread that it came from.
    origin: Option<Key>,
    /// Its own agent path.
    path: Option<Key>,
    created_at: Option<Millis>,
}

#[derive(PartialEq)]
enum Stage {
    /// A child that does not say it is a fork, and has had no turn yet. Some such files hold a copy too.
    Undecided,
    Copy,
    Own,
}

impl Inheritance {
    pub fn new(record: Value, fields: Value, meta: Meta) -> Self {
        let spawn = fields.get("source").get("subagent").get("thread_spawn");
        let (forked, first_ordinal) =
            (fields.get("forked_from_id"), fields.get("subagent_history_start_ordinal").count());
        let origin = forked.or(spawn.get("parent_thread_id"));
        let stage = match () {
            () if forked.is_some() || first_ordinal.is_some() => Stage::Copy,
            () if origin.is_some() => Stage::Undecided,
            () => Stage::Own,
        };
        Self {
            stage,
            first_ordinal,
            origin: origin.str().map(Key::of),
            path: meta.path().str().map(Key::of),
            created_at: fields.get("timestamp").or(record.get("timestamp")).time(),
        }
    }

    /// For a thread whose first record is lost.
    pub fn unknown(thread: &str, is_fork: bool) -> Self {
        let stage = if is_fork { Stage::Copy } else { Stage::Undecided };
        Self { stage, first_ordinal: None, origin: None, path: None, created_at: minted_at(thread) }
    }

    /// Whether another thread's `session_meta` is part of the copy.
    pub fn takes_ancestor(&mut self, thread: &str, other: &str) -> bool {
        let is_ancestor = self.origin == Some(Key::of(other)) || is_older(other, thread) == Some(true);
        let taken = self.stage != Stage::Own && is_ancestor;
        if taken {
            self.stage = Stage::Copy;
        }
        taken
    }

    /// Whether the record is part of the copy.
    pub fn covers(&mut self, thread: &str, record: Value, payload: Value) -> bool {
        if self.stage == Stage::Own {
            return false;
        }
        let kind = payload.get("type");
        let is_past = self.first_ordinal.is_some() && record.get("ordinal").count() >= self.first_ordinal;
        let is_addressed =
            kind.is("agent_message") && self.path.is_some() && self.path == payload.get("recipient").str().map(Key::of);
        if is_past || is_addressed {
            self.stage = Stage::Own;
        } else if kind.is("task_started") || kind.is("turn_started") || record.get("type").is("turn_context") {
            self.stage = if self.is_copied_turn(thread, record, payload) { Stage::Copy } else { Stage::Own };
        }
        self.stage == Stage::Copy
    }

    fn is_copied_turn(&self, thread: &str, record: Value, turn: Value) -> bool {
        if let Some(older) = turn.get("turn_id").str().and_then(|turn| is_older(turn, thread)) {
            return older;
        }
        match (self.created_at, turn.get("started_at").time(), record.get("timestamp").time()) {
            _ if self.stage == Stage::Undecided => false,
            // `started_at` is in whole seconds.
            (Some(created), Some(started), _) if self.first_ordinal.is_none() => started + 1_000 <= created,
            (Some(created), _, Some(written)) if self.first_ordinal.is_none() => written < created + COPY_MS,
            _ => true,
        }
    }
}

/// Whether `id` was made before `other`, if both say when.
pub(super) fn is_older(id: &str, other: &str) -> Option<bool> {
    Some(minted_at(id)? < minted_at(other)?)
}
