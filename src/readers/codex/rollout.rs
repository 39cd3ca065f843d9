//! Codex's rollouts: one file for each thread, whose first record says whose it is. Also the index of their names.

use super::fork::{Inheritance, is_older};
use super::thread::{FileName, Meta};
use super::work::Work;
use super::{identify, name_session};
use crate::event::{Channel, Fact, Profile, When, Who};
use crate::hash::Key;
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};

const RECORD_TYPES: [&str; 8] = [
    "response_item",
    "event_msg",
    "token_usage_record",
    "turn_context",
    "session_meta",
    "compacted",
    "world_state",
    "inter_agent_communication_metadata",
];

pub(in crate::readers) fn reader(source: &str) -> Box<dyn Reader> {
    Box::new(Rollout { file: FileName::of(source), ..Rollout::default() })
}

#[derive(Default)]
struct Rollout {
    /// The source's name, until a thread has been opened: files may be joined, and it names only the first.
    file: Option<FileName>,
    thread: Option<Thread>,
    /// The thread whose history is being repeated by a fork that has lost its own first record.
    copied: Option<String>,
    ordinal: Option<u32>,
}

struct Thread {
    id: String,
    /// The top thread, where that is known.
    session: Option<String>,
    /// Its first record, by which the file is known when it is delivered again. None if that is lost.
    opening: Option<Key>,
    /// Its first record is lost, and no other has yet said whether it is a child.
    undecided: bool,
    /// The model has been told that its session is a child's, should another thread turn out to have spawned it.
    may_be_adopted: bool,
    inheritance: Inheritance,
    work: Work,
}

impl Reader for Rollout {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, kind = "type", payload = "payload", timestamp = "timestamp", ordinal = "ordinal");
        if !kind.is_present() {
            return read_name(record, out);
        }
        let kind = kind.tag();
        if !payload.is_object() || !RECORD_TYPES.iter().any(|known| known.as_bytes() == kind) {
            return false;
        }
        out.header.channel = Channel::Record;
        out.header.when = timestamp.time().into();
        let before = std::mem::replace(&mut self.ordinal, ordinal.count());
        if self.ordinal == Some(1) && before > Some(1) {
            (self.thread, self.copied) = (None, None);
        }
        if kind == b"session_meta" {
            self.meet(record, payload, out);
        }
        if self.thread.is_none() {
            self.thread = self.recover(kind, payload);
        }
        let Some(thread) = &mut self.thread else {
            out.missing_id("a Codex record has no session_meta with a thread id before it");
            return true;
        };
        thread.read(kind, record, payload, out);
        true
    }
}

impl Rollout {
    /// Reads a `session_meta`, which opens a thread unless it is part of the one being read.
    fn meet(&mut self, record: Value, fields: Value, out: &mut Out) {
        if self.thread.as_mut().is_some_and(|thread| thread.holds(record, fields)) {
            return;
        }
        let Some(meta) = Meta::of(fields) else { return self.thread = None };
        let is_ancestor = match self.ordinal {
            Some(ordinal) => {
                (ordinal == 1 && !fields.get("history_base").is_some()) || (ordinal > 0 && self.copied.is_some())
            }
            None => self.file.as_ref().is_some_and(|file| is_older(meta.id, &file.thread) == Some(true)),
        };
        if !is_ancestor {
            (self.thread, self.file, self.copied) = (Some(Thread::open(record, fields, meta, out)), None, None);
        } else if let Some(file) = self.file.take() {
            self.thread = Some(Thread::headless(file, true));
        } else {
            self.thread = None;
            self.copied.get_or_insert_with(|| meta.id.into());
        }
    }

    /// Finds the thread of a file that has lost its first record: by the file's name, or by a record of usage.
    fn recover(&mut self, kind: &[u8], payload: Value) -> Option<Thread> {
        if let Some(file) = self.file.take() {
            return Some(Thread::headless(file, false));
        }
        let id = payload.get("thread_id").str().filter(|_| kind == b"token_usage_record")?;
        if self.copied.as_ref().is_some_and(|copied| copied == id || is_older(id, copied) == Some(true)) {
            return None;
        }
        Some(Thread::headless(FileName { thread: id.into(), continues: true }, false))
    }
}

impl Thread {
    fn open(record: Value, fields: Value, meta: Meta, out: &mut Out) -> Self {
        meta.describe(out);
        // A reverted thread, and a newer client's fork, point to their history instead of repeating it.
        let base = fields.get("history_base");
        let has_history = base.is_some() || fields.get("forked_from_id").is_some();
        Self {
            id: meta.id.into(),
            session: meta.session().map(Into::into),
            opening: Some(Key::of(record.raw())),
            undecided: false,
            may_be_adopted: false,
            inheritance: Inheritance::new(record, fields, meta),
            work: Work::new(base.get("thread_id").is(meta.id), has_history).judging(meta.judged()),
        }
    }

    /// It stands as a session of its own until one of its records, or another thread's, says that it is a child.
    fn headless(file: FileName, is_fork: bool) -> Self {
        Self {
            session: Some(file.thread.clone()),
            opening: None,
            undecided: true,
            may_be_adopted: false,
            inheritance: Inheritance::unknown(&file.thread, is_fork),
            work: Work::new(file.continues, is_fork),
            id: file.thread,
        }
    }

    /// Whether a later `session_meta` is part of this file, and not the start of one that was joined to it.
    fn holds(&mut self, record: Value, meta: Value) -> bool {
        if record.get("ordinal").count() == Some(0) || self.opening == Some(Key::of(record.raw())) {
            return false;
        }
        let id = meta.get("id").str().unwrap_or_default();
        if id == self.id { self.opening.is_some() } else { self.inheritance.takes_ancestor(&self.id, id) }
    }

    fn read(&mut self, kind: &[u8], record: Value, payload: Value, out: &mut Out) {
        if self.inheritance.covers(&self.id, record, payload) {
            return self.work.inherit(payload);
        }
        if self.undecided {
            self.decide(kind, payload, out);
        }
        if self.undecided && self.session.is_some() && !std::mem::replace(&mut self.may_be_adopted, true) {
            out.emit(Who::main(&self.id), Fact::PartOf { owner: Who::global(&self.id), call: None });
        }
        self.work.read(identify(&self.id, self.session.as_deref()), &self.id, record, kind, payload, out);
    }

    /// A record of usage names the session, and the start of a child's turn names another as its root.
    fn decide(&mut self, kind: &[u8], payload: Value, out: &mut Out) {
        let (turn, root) = (payload.get("turn_id").str(), payload.get("root_turn_id").str());
        if let Some(session) = payload.get("session_id").str().filter(|_| kind == b"token_usage_record") {
            (self.session, self.undecided) = (Some(session.into()), false);
        } else if payload.get("type").is("task_started") && root.is_some() {
            if root == turn {
                return self.undecided = false;
            }
            self.session = None;
        } else {
            return;
        }
        if self.session.as_ref() != Some(&self.id) {
            let profile = Profile { background: true, ..Profile::default() };
            out.emit(identify(&self.id, self.session.as_deref()), Fact::Describe(profile));
        }
    }
}

/// A line of `session_index.jsonl`. It outlasts the thread's file, and says nothing of when the thread worked.
fn read_name(record: Value, out: &mut Out) -> bool {
    let name = record.get("thread_name");
    let Some(id) = record.get("id").str().filter(|_| name.is_string()) else { return false };
    (out.header.channel, out.header.when) = (Channel::Record, When::Timeless);
    name_session(Who::main(id), name, out);
    true
}
