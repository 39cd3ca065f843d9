//! Tool calls: pairs each with its result by id, across the whole session and whichever comes first.

use super::log::{NONE, Stored};
use super::{MAIN, Session};
use crate::event::Channel;
use crate::hash::{Table, fingerprint};
use crate::swarm::context::Context;
use crate::swarm::stamp::Stamp;
use crate::view::{EntryKind, Millis, ToolStatus};
use std::sync::Arc;

/// How many of an agent's open calls are searched, when one is wanted by name or is put in its place.
const OPEN_SEARCH: usize = 64;

/// The start or the result of a call, as the best source so far tells it.
#[derive(Clone, Copy)]
pub(super) struct Half {
    pub stamp: Stamp,
    pub agent: u32,
    pub entry: u32,
    /// The standing of that source, and as bits, of all that have told it.
    pub rank: u8,
    told_by: u8,
}

impl Half {
    pub fn is_implied(self) -> bool {
        self.rank < EXPLICIT
    }
}

const EXPLICIT: u8 = 3;

#[derive(Clone)]
pub(super) struct Call {
    pub key: u64,
    pub id: Option<Box<str>>,
    name: Option<Arc<String>>,
    /// `Running` until it has a result.
    pub status: ToolStatus,
    pub start: Option<Half>,
    pub end: Option<Half>,
}

impl Call {
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref().map(String::as_str)
    }

    pub fn forget_entry(&mut self, entry: u32) {
        for half in [&mut self.start, &mut self.end].into_iter().flatten().filter(|half| half.entry == entry) {
            half.entry = NONE;
        }
    }

    pub fn duration(&self) -> Option<Millis> {
        Some((self.end?.stamp.at()? - self.start?.stamp.at()?).max(0))
    }

    fn is_open_for(&self, agent: usize) -> bool {
        self.end.is_none() && self.start.is_some_and(|start| start.agent as usize == agent)
    }
}

#[derive(Default)]
pub(super) struct Calls {
    pub list: Vec<Call>,
    index: Table,
    names: Vec<Arc<String>>,
    name_index: Table,
}

impl Calls {
    pub fn get(&self, key: u64) -> Option<&Call> {
        self.index.get(key).map(|index| &self.list[index as usize])
    }

    fn name(&mut self, name: &str) -> Arc<String> {
        let (&mut index, is_new) = self.name_index.slot(fingerprint(0, name), self.names.len() as u32);
        if is_new {
            self.names.push(crate::scan::Clip::preview_of(name).text.into());
        }
        self.names[index as usize].clone()
    }
}

/// One source's word on one half of a call. The entry's kind says which half.
pub(super) struct Report<'a> {
    pub key: u64,
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    pub status: ToolStatus,
    pub implied: bool,
    pub entry: Stored,
}

/// What a report added.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Added {
    Nothing,
    /// Another source's word on a half that was known.
    Witness,
    Half,
}

impl Session {
    pub(super) fn add_half(&mut self, agent: usize, report: Report, cx: &mut Context) -> Added {
        let Report { key, id, name, status, implied, entry } = report;
        let (&mut index, is_new) = self.calls.index.slot(key, self.calls.list.len() as u32);
        if is_new {
            let status = ToolStatus::Running;
            super::push_sparingly(
                &mut self.calls.list,
                Call { key, id: id.map(Into::into), name: None, status, start: None, end: None },
            );
            self.bytes += 3 * size_of::<Call>() / 2 + 48 + id.map_or(0, str::len);
        }
        let (at, is_start, stamp) = (index as usize, entry.kind == EntryKind::ToolCall, entry.origin.stamp);
        if let Some(name) = name.filter(|_| self.calls.list[at].name.is_none()) {
            self.calls.list[at].name = Some(self.calls.name(name));
        }
        let rank = entry.origin.channel as u8 + if implied { 0 } else { EXPLICIT };
        let call = &mut self.calls.list[at];
        let old = if is_start { &mut call.start } else { &mut call.end };
        let told_by = old.map_or(0, |old| old.told_by) | 1 << rank;
        // A subagent's file can begin with a copy of the main agent's history.
        let standing = |rank, agent| (rank, agent == MAIN && entry.origin.channel == Channel::Record);
        if let Some(old) = old.as_mut().filter(|old| standing(old.rank, old.agent as usize) >= standing(rank, agent)) {
            return if std::mem::replace(&mut old.told_by, told_by) == told_by {
                Added::Nothing
            } else {
                Added::Witness
            };
        }
        let replaced = self.remove_half(at, is_start);
        let stored = self.append(agent, Stored { call: index, ..entry });
        let half = Some(Half { stamp, agent: agent as u32, entry: stored, rank, told_by });
        let (call, state) = (&mut self.calls.list[at], &mut self.agents[agent]);
        if is_start {
            call.start = half;
            state.tool_count += 1;
        } else {
            (call.end, call.status) = (half, status);
            state.failed_tool_count += i64::from(status == ToolStatus::Error);
        }
        self.track_open(at);
        self.enforce_limit(agent, cx);
        if replaced { Added::Witness } else { Added::Half }
    }

    /// Says whether there was one.
    pub(super) fn remove_half(&mut self, call: usize, is_start: bool) -> bool {
        let call = &mut self.calls.list[call];
        let Some(half) = (if is_start { call.start.take() } else { call.end.take() }) else { return false };
        let agent = half.agent as usize;
        if is_start {
            self.agents[agent].tool_count -= 1;
        } else {
            let failed = std::mem::replace(&mut call.status, ToolStatus::Running) == ToolStatus::Error;
            self.agents[agent].failed_tool_count -= i64::from(failed);
        }
        self.withdraw(agent, half.entry);
        self.stir_agent(agent);
        true
    }

    /// Closed calls leave the list only from its end, which is the only place that is looked at often.
    fn track_open(&mut self, index: usize) {
        let (calls, call) = (&self.calls.list, &self.calls.list[index]);
        let Some(start) = call.start else { return };
        let (agent, state) = (start.agent as usize, &mut self.agents[start.agent as usize]);
        state.longest_call = state.longest_call.max(call.duration().unwrap_or(0));
        let open = &mut state.open_calls;
        while open.last().is_some_and(|&last| last as usize == index || !calls[last as usize].is_open_for(agent)) {
            open.pop();
        }
        if call.end.is_none() {
            let is_later =
                |&&other: &&u32| calls[other as usize].start.is_some_and(|half| half.stamp.time > start.stamp.time);
            let later = open.iter().rev().take(OPEN_SEARCH).take_while(is_later).count();
            open.insert(open.len() - later, index as u32);
        }
        self.stir_agent(agent);
    }

    /// An agent's latest calls that have no result, newest first.
    pub(super) fn open_calls(&self, agent: usize) -> impl Iterator<Item = &Call> {
        let latest = self.agents[agent].open_calls.iter().rev().take(OPEN_SEARCH);
        latest.map(|&call| &self.calls.list[call as usize]).filter(move |call| call.is_open_for(agent))
    }

    /// The oldest open call that has no id and is of this tool.
    pub(super) fn unnamed_open_call(&self, agent: usize, tool: Option<&str>) -> Option<u64> {
        let fits = |call: &&Call| call.id.is_none() && (tool.is_none() || call.name() == tool);
        self.open_calls(agent).filter(fits).last().map(|call| call.key)
    }

    /// Makes a call that has no id the start of a result that was read before it, if one fits.
    pub(super) fn adopt_unnamed_result(&mut self, agent: usize, key: u64, tool: &str, start: Stamp) {
        let fits = |call: &Call| {
            let is_later =
                |end: Half| end.agent as usize == agent && start.firm().is_some() && end.stamp.firm() > start.firm();
            call.id.is_none()
                && call.start.is_none()
                && call.end.is_some_and(is_later)
                && call.name().is_none_or(|name| name == tool)
        };
        let list = &self.calls.list;
        if let Some(index) = (0..list.len()).rev().take(OPEN_SEARCH).find(|&index| fits(&list[index])) {
            self.calls.index.or_insert(key, index as u32);
        }
    }

    /// Whether a call with no result was left behind by an earlier turn or span.
    pub(super) fn is_left_behind(&self, start: Half) -> bool {
        let agent = &self.agents[start.agent as usize];
        let span_start = agent.spans.start(agent.spans.last()).filter(|_| agent.spans.last() > 0);
        let boundaries = [agent.clock.turn_end, span_start.map(|mark| mark.origin.stamp), self.opened, self.closed];
        boundaries.into_iter().flatten().any(|boundary| boundary.is_after(start.stamp))
    }

    /// The latest call that an agent is still in, if the agent itself is still at work.
    pub(super) fn current_call(&self, agent: usize) -> Option<&Call> {
        self.open_calls(agent).next().filter(|call| call.start.is_some_and(|start| !self.is_left_behind(start)))
    }

    /// A call that was open when its agent or its turn ended is not left running.
    pub(super) fn call_status(&self, call: &Call) -> ToolStatus {
        match call.start.filter(|_| call.end.is_none()) {
            Some(start) if self.is_left_behind(start) || self.is_over(start.agent as usize) => ToolStatus::Interrupted,
            _ => call.status,
        }
    }

    fn is_over(&self, agent: usize) -> bool {
        let status = self.agents[agent].status();
        status.has_ended() || status == crate::view::Status::Idle
    }
}
