//! AG-UI, the protocol between agents and browser frontends. A thread is a session, and a run is one of its turns.

mod calls;
mod drafts;
mod run;
mod subagents;
#[cfg(test)]
mod tests;
mod tokens;

use self::run::Run;
use crate::event::{Actor, Who};
use crate::hash::Key;
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};

/// How the types of the protocol's events begin. Those of `THINKING_` are from before 1.0.
const FAMILIES: [&str; 10] = [
    "TEXT_MESSAGE_",
    "TOOL_CALL_",
    "RUN_",
    "SUBAGENT_",
    "STEP_",
    "STATE_",
    "MESSAGES_",
    "ACTIVITY_",
    "REASONING_",
    "THINKING_",
];

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Events>::default()
}

#[derive(Default)]
struct Events {
    /// Only the events that begin and end a run name it.
    thread: Option<String>,
    run: Run,
}

impl Reader for Events {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, kind = "type", thread = "threadId", agent = "subagentRunId", timestamp = "timestamp");
        let is_request = !kind.is_present() && thread.is_string() && is_request(record);
        if !is_request && !is_event(kind.tag(), record) {
            return false;
        }
        out.date(timestamp);
        if let Some(thread) = thread.str().filter(|&thread| self.thread.as_deref() != Some(thread)) {
            if self.thread.replace(thread.into()).is_some() {
                self.run = Run::default();
            }
            self.run.calls.release(Who::main(thread), record, out);
        }
        let who = Who { session: self.thread.as_deref(), agent: actor(agent.str()) };
        if is_request {
            self.run.read_input(who, record, out);
        } else if who.session.is_some() || who.agent != Actor::Main || kind.is("TOOL_CALL_RESULT") {
            self.run.read(kind.tag(), who, record, out);
        } else {
            out.missing_id("an AG-UI event has no RUN_STARTED with a threadId before it");
        }
        self.run.previous = out.time().or(self.run.previous);
        true
    }
}

fn is_event(kind: &[u8], record: Value) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| record.get(key).is_present());
    match kind {
        b"RAW" => has(&["event"]),
        b"CUSTOM" => has(&["name"]) && has(&["value"]),
        b"RUN_STARTED" | b"RUN_FINISHED" => has(&["threadId", "runId"]),
        _ => FAMILIES.iter().any(|family| kind.starts_with(family.as_bytes())),
    }
}

/// Whether it is the body that a frontend posts to begin a run.
fn is_request(record: Value) -> bool {
    record.get("runId").is_string() && record.get("messages").is_array()
}

fn actor(subagent: Option<&str>) -> Actor<'_> {
    subagent.map_or(Actor::Main, Actor::Id)
}

fn subagent_id<'a>(who: Who<'a>) -> Option<&'a str> {
    if let Actor::Id(id) = who.agent { Some(id) } else { None }
}

fn key_of(who: Who) -> Key {
    Key::of(subagent_id(who).unwrap_or_default())
}

/// What TanStack AI adds to an event.
fn tanstack(record: Value) -> Value {
    record.get("metadata").get("tanstack")
}
