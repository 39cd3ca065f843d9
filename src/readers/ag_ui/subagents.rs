//! Subagents. One that finishes as `suspended` waits, and is started again under its id in the next run.

use super::calls::Calls;
use super::{key_of, subagent_id, tanstack};
use crate::event::{Actor, Cause, Ending, Fact, Profile, Text, WaitKind, Who, Witness};
use crate::hash::{Key, KeyMap, KeySet};
use crate::readers::Out;
use crate::scan::{Value, fields};
use crate::view::Status;
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Subagents {
    /// The ids of those that have not ended.
    open: BTreeSet<String>,
    parents: KeyMap<Key>,
    /// Those that were suspended in this run, and their parents.
    suspended: KeySet,
    above_suspended: KeySet,
    /// One was suspended whose parent is not known, since it began in a response that this source lacks.
    has_suspended_orphan: bool,
}

impl Subagents {
    pub fn start(&mut self, who: Who, record: Value, calls: &mut Calls, out: &mut Out) {
        fields!(
            record,
            name = "name",
            about = "description",
            parent = "parentSubagentRunId",
            call = "parentToolCallId"
        );
        let spawning = call.str().and_then(|id| calls.get_mut(id)).map(|call| {
            call.has_subagent = true;
            &*call
        });
        let caller =
            if call.is_some() { spawning.map(|call| call.caller) } else { Some(key_of(who.other(Actor::Main))) };
        if let Some(parent) = parent.str().map(Key::of).or(caller) {
            self.parents.insert(key_of(who), parent);
        }
        self.open.extend(subagent_id(who).map(String::from));
        self.suspended.remove(&key_of(who));
        // The description is the task for some servers, and for others the same for every agent of its name.
        let asked = spawning.and_then(|call| call.task.as_deref());
        let task = asked.map(|task| Text::derived(task, if about.str() == asked { about } else { record.missing() }));
        let profile = Profile {
            fallback_name: about.or(name).str(),
            agent_type: name.str(),
            task: task.or(Text::given(tanstack(record).get("subagentInput"))),
            parent: parent.str().map(Actor::Id),
            call: call.str(),
            ..Profile::default()
        };
        out.emit(who, Fact::Describe(profile));
        out.start(who, Cause::Start);
        out.emit(who, Fact::Resume);
    }

    /// `answer` is what it said after its last call.
    pub fn finish(&mut self, who: Who, record: Value, answer: Option<&str>, calls: &Calls, out: &mut Out) {
        let (agent, outcome) = (key_of(who), record.get("outcome"));
        let result = Text::result(record.get("result")).or(answer.map(|text| Text::derived(text, record.missing())));
        let is_above_suspended = self.above_suspended.contains(&agent) || self.has_suspended_orphan;
        // LangGraph reports a success with no result for the parent of a subagent that is suspended a second time.
        let is_suspended = outcome.get("type").is("suspended") || (is_above_suspended && result.is_none());
        if !is_suspended {
            return self.end(who, Ending::new(Status::Completed, Witness::Runtime).saying(result), out);
        }
        self.suspended.insert(agent);
        match self.parents.get(&agent) {
            Some(&parent) => drop(self.above_suspended.insert(parent)),
            None => self.has_suspended_orphan = true,
        }
        let asks = outcome.get("interruptIds").items().next().is_some() || !is_above_suspended;
        let mut unanswered = calls.unanswered(agent);
        let wait = match (unanswered.next(), unanswered.next()) {
            _ if !asks => Fact::Wait { kind: WaitKind::Yield, tool: None, call: None },
            (None, _) => Fact::Wait { kind: WaitKind::Question, tool: None, call: None },
            (Some(only), None) => {
                Fact::Wait { kind: WaitKind::Permission, tool: Some(&only.tool), call: Some(&only.id) }
            }
            (Some(_), Some(_)) => Fact::Wait { kind: WaitKind::Permission, tool: None, call: None },
        };
        out.emit(who, wait);
    }

    pub fn end(&mut self, who: Who, ending: Ending, out: &mut Out) {
        self.open.remove(subagent_id(who).unwrap_or_default());
        self.parents.remove(&key_of(who));
        out.emit(who, Fact::End(ending));
    }

    /// A run that is cancelled takes its subagents with it, and need not say so.
    pub fn stop_all(&self, main: Who, out: &mut Out) {
        for id in &self.open {
            out.emit(main.other(Actor::Id(id)), Fact::End(Ending::new(Status::Stopped, Witness::Parent)));
        }
    }

    pub fn is_suspended(&self, who: Who) -> bool {
        self.suspended.contains(&key_of(who))
    }

    pub fn has_suspended(&self) -> bool {
        !self.suspended.is_empty()
    }

    pub fn forget_suspensions(&mut self) {
        (self.suspended, self.above_suspended, self.has_suspended_orphan) = Default::default();
    }
}
