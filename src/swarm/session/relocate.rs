//! Moves evidence from one agent to another: when two turn out to be one, or history turns out to be a copy.

use super::agent::{AgentState, Clock};
use super::apply::Sign;
use super::calls::{Call, Report};
use super::links::SpawnCall;
use super::log::Stored;
use super::profile::{Task, Told, earliest};
use super::usage::Reply;
use super::{MAIN, Session};
use crate::event::Channel;
use crate::swarm::context::Context;
use crate::swarm::evidence::Origin;
use crate::swarm::spans::Mark;
use crate::swarm::stamp::Extent;
use crate::swarm::tally::Tally;
use crate::view::{EntryKind, Millis};

type MovedCall = (Call, Option<SpawnCall>);

pub(in crate::swarm) struct Parcel {
    entries: Vec<(Stored, Option<MovedCall>)>,
    replies: Vec<(u64, Reply)>,
    marks: Vec<Mark>,
    /// The rest of a subagent, which moves whole.
    rest: Option<Box<AgentState>>,
}

impl Session {
    /// Takes out a main agent's evidence up to a time, or all of a subagent's.
    pub fn take_evidence(&mut self, agent: usize, until: Millis, cx: &Context) -> Parcel {
        let is_copy = until != Millis::MAX;
        let until = if agent == MAIN { until } else { Millis::MAX };
        self.settle_log(agent, cx.options.history_limit);
        let moved = self.agents[agent].log.order.partition_point(|&index| self.entry(index).origin.stamp.time <= until);
        // Only what a runtime stores is copied. Hooks and streams tell of the session that they name.
        let moves = |origin: &Origin| {
            agent != MAIN || (origin.channel == Channel::Record && origin.stamp.at().is_some_and(|time| time <= until))
        };
        let mut entries = Vec::new();
        for position in 0..moved {
            let index = self.agents[agent].log.order[position];
            if !moves(&self.entry(index).origin) {
                continue;
            }
            let entry = self.entry(index).clone();
            let call = self.call_of(&entry).map(|call| (call.clone(), self.spawn(call.key).cloned()));
            match call {
                Some((Call { key, .. }, _)) => {
                    self.remove_half(entry.call as usize, entry.kind == EntryKind::ToolCall);
                    self.call_changed(key, None);
                }
                None => self.withdraw(agent, index),
            }
            entries.push((entry, call));
        }
        self.settle_log(agent, cx.options.history_limit);
        let replies = self.take_replies(agent, until);
        let (mut marks, kept): (Vec<_>, _) =
            std::mem::take(&mut self.agents[agent].spans.marks).into_iter().partition(|mark| moves(&mark.origin));
        self.agents[agent].spans.marks = kept;
        (self.revision, self.times_stale) = (self.revision + 1, true);
        self.stir_agent(agent);
        let mut rest = (agent != MAIN).then(|| self.vacate(agent));
        if agent == MAIN && (moved == 0 || !entries.is_empty()) {
            self.rewind_main(until);
        }
        // A copy is history, even when it was written just now.
        if let Some(rest) = rest.as_mut().filter(|_| is_copy) {
            (rest.live, rest.born_live) = (false, None);
            marks.iter_mut().for_each(|mark| mark.origin.stamp.live = false);
        }
        Parcel { entries, replies, marks, rest }
    }

    /// Leaves an empty place where a subagent was.
    fn vacate(&mut self, agent: usize) -> Box<AgentState> {
        self.set_own(agent, Tally::default());
        self.set_membership(agent, None);
        for child in self.agents[agent].children.clone() {
            self.set_parent(child, None);
            self.stir_agent(child);
        }
        self.set_parent(agent, None);
        if let Some(key) =
            self.agents[agent].described.call_key().filter(|&key| self.links.claims.get(key) == Some(agent as u32))
        {
            self.links.claims.remove(key);
        }
        let state = &mut self.agents[agent];
        let AgentState { sent, stale, unsent, global, moved_out, .. } = *state;
        let empty =
            AgentState { sent, stale, unsent, global, moved_out, ..AgentState::new(state.id.clone(), &state.key) };
        Box::new(std::mem::replace(state, empty))
    }

    /// Works out the main agent's times and task again, from the entries that it has left.
    fn rewind_main(&mut self, until: Millis) {
        let main = &mut self.agents[MAIN];
        if main.clock.active.first().into_iter().chain(main.clock.mentioned.first()).all(|first| first > until) {
            return;
        }
        let Clock { turn_end, last, last_mention, heard, .. } = main.clock;
        let [turn_end, last, last_mention] = [turn_end, last, last_mention]
            .map(|stamp| stamp.filter(|stamp| stamp.at().is_none_or(|time| time > until)));
        main.clock = Clock { turn_end, last, last_mention, heard, ..Clock::default() };
        last.inspect(|&last| main.clock.active.add(last));
        last_mention.inspect(|&last| main.clock.mentioned.add(last));
        main.described.task = Told::default();
        self.forget_busy(until);
        for index in self.agents[MAIN].log.order.clone() {
            let entry = self.entry(index).clone();
            self.agents[MAIN].described.task.offer(task_of(&entry), earliest(&entry.origin));
            self.touch(MAIN, Sign::of(&entry, false), &entry.origin, None, true);
        }
        self.stir_open();
    }

    pub(super) fn recount_times(&mut self) {
        let mut times = Extent::default();
        for state in self.agents.iter().filter(|state| state.exists) {
            times.merge(state.clock.active);
            times.merge(state.clock.mentioned);
        }
        for workflow in (0..self.workflows.len()).filter(|&workflow| self.shows_workflow(workflow)) {
            times.merge(self.workflows[workflow].times);
        }
        self.times = times;
    }

    pub fn put_evidence(&mut self, agent: usize, parcel: Parcel, cx: &mut Context) {
        if let Some(rest) = parcel.rest {
            self.absorb(agent, *rest, cx.now);
        }
        for (entry, call) in parcel.entries {
            let (origin, sign) = (entry.origin.clone(), Sign::of(&entry, false));
            match call {
                Some((call, spawn)) => {
                    spawn
                        .filter(|_| self.spawn(call.key).is_none())
                        .into_iter()
                        .for_each(|spawn| self.keep_spawn(spawn));
                    let half = if entry.kind == EntryKind::ToolCall { call.start } else { call.end };
                    let (id, name, implied) =
                        (call.id.as_deref(), call.name(), half.is_some_and(|half| half.is_implied()));
                    self.add_half(agent, Report { key: call.key, id, name, status: call.status, implied, entry }, cx);
                    self.call_changed(call.key, None);
                }
                None => drop(self.add_note(agent, entry.clone(), task_of(&entry).filter(|_| agent == MAIN), cx)),
            }
            if agent == MAIN {
                self.bring_about(MAIN, false, cx.now);
            }
            self.touch(agent, sign, &origin, origin.stamp.at().map(|time| time.min(cx.now)), true);
        }
        for (key, reply) in parcel.replies {
            self.add_reply(key, Reply { agent: agent as u32, ..reply });
        }
        let state = &mut self.agents[agent];
        for mark in parcel.marks {
            let marks = &mut state.spans.marks;
            if agent == MAIN {
                mark.origin.stamp.keep_latest(&mut state.clock.turn_end);
            }
            marks.insert(marks.partition_point(|known| known.origin.stamp.key() <= mark.origin.stamp.key()), mark);
        }
        state.spans.invalidate();
        self.revision += 1;
        self.stir_agent(agent);
    }

    fn absorb(&mut self, agent: usize, other: AgentState, now: Millis) {
        if other.exists && self.bring_about(agent, false, now) {
            self.agents[agent].born_live = other.born_live;
        }
        let state = &mut self.agents[agent];
        // What was announced of it under its old place is not announced again.
        if other.exists && state.verdict.is_none() {
            state.announced = other.announced;
        }
        state.described.absorb(other.described);
        state.clock.absorb(other.clock);
        state.spans.maybe_last = state.spans.maybe_last.take().or(other.spans.maybe_last);
        state.wait = state.wait.take().or(other.wait);
        state.judged = state.judged.take().or(other.judged);
        if other.naming.asked || other.naming.renamed.is_some() {
            state.naming = other.naming;
        }
        state.live |= other.live;
        state.original |= other.original;
        self.relinked(agent);
    }

    /// The time of the main agent's first entry after `time`.
    pub fn first_entry_after(&mut self, time: Millis, cx: &Context) -> Option<Millis> {
        self.settle_log(MAIN, cx.options.history_limit);
        let first = self.agents[MAIN].log.order.get(self.entries_before(MAIN, (time.saturating_add(1), 0)))?;
        Some(self.entry(*first).origin.stamp.time)
    }
}

fn task_of(entry: &Stored) -> Option<Task> {
    (entry.kind == EntryKind::Prompt).then(|| Task { preview: entry.preview.to_string(), fingerprint: 0 })
}
