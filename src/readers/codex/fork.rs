//! A fork's file begins with a copy of its origin's history, stamped with new times. This finds where the copy ends.

use crate::hash::fingerprint;
use crate::scan::Value;
use crate::view::Millis;

/// A copy is written in one go, so a turn that begins this much later is not part of it.
const COPY_MS: Millis = 1_000;

pub(super) struct Inheritance {
    stage: Stage,
    /// Newer clients give the ordinal of the thread's first record of its own.
    first_ordinal: Option<u32>,
    /// Fingerprints of the thread that it came from, and of its own agent path.
    origin: u64,
    path: Option<u64>,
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
    pub fn new(record: Value, meta: Value, path: Value) -> Self {
        let spawn = meta.get("source").get("subagent").get("thread_spawn");
        let (forked, first_ordinal) = (meta.get("forked_from_id"), meta.get("subagent_history_start_ordinal").count());
        let origin = forked.or(spawn.get("parent_thread_id"));
        let stage = match () {
            () if forked.is_some() || first_ordinal.is_some() => Stage::Copy,
            () if origin.is_some() => Stage::Undecided,
            () => Stage::Own,
        };
        Self {
            stage,
            first_ordinal,
            origin: fingerprint(0, origin.tag()),
            path: path.is_string().then(|| fingerprint(0, path.tag())),
            created_at: meta.get("timestamp").or(record.get("timestamp")).time(),
        }
    }

    /// Whether another thread's `session_meta` is part of the copy.
    pub fn takes_ancestor(&mut self, thread: &str, other: Value) -> bool {
        let is_ancestor = fingerprint(0, other.tag()) == self.origin || is_older(other.tag(), thread) == Some(true);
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
            kind.is("agent_message") && self.path == Some(fingerprint(0, payload.get("recipient").tag()));
        if is_past || is_addressed {
            self.stage = Stage::Own;
        } else if kind.is("task_started") || kind.is("turn_started") || record.get("type").is("turn_context") {
            self.stage = if self.is_copied_turn(thread, record, payload) { Stage::Copy } else { Stage::Own };
        }
        self.stage == Stage::Copy
    }

    fn is_copied_turn(&self, thread: &str, record: Value, turn: Value) -> bool {
        if let Some(older) = is_older(turn.get("turn_id").tag(), thread) {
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

/// Compares the milliseconds that two version 7 UUIDs begin with. The rest of them is random.
fn is_older(id: &[u8], thread: &str) -> Option<bool> {
    fn minted(id: &[u8]) -> Option<&[u8]> {
        (id.len() == 36 && id[13..15] == *b"-7").then(|| &id[..13])
    }
    Some(minted(id)? < minted(thread.as_bytes())?)
}
