//! Tool calls: pairs each with its result by id, across the whole session and whichever comes first.

use super::busy::GAP_MS;
use crate::collections::{List, keep_if};
use crate::event::{Channel, Content, SortKey, SpawnRequest};
use crate::hash::{Key, KeyMap};
use crate::identity::{AgentId, MAIN};
use crate::journal::{EventId, Journal, Told};
use crate::view::{Millis, ToolStatus};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The start or the result of a call, as the best source so far tells it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Half {
    pub event: EventId,
    pub agent: AgentId,
    pub is_copy: bool,
}

impl Half {
    pub(super) fn precedence(self, journal: &Journal) -> impl Ord + use<> {
        Reverse(journal.stamp(self.event).copied_if(self.is_copy).precedence())
    }

    /// A source that tells of it outright is best, then a fuller one, then the first. A subagent's file can begin with a
    /// copy of the main agent's history, so there the main agent's word holds.
    fn standing(self, journal: &Journal) -> impl Ord {
        let event = journal.get(self.event).event;
        let channel = event.stamp.channel;
        (
            !is_implied(&event.content),
            channel,
            self.agent == MAIN && channel == Channel::Record,
            self.precedence(journal),
        )
    }
}

pub(crate) fn is_implied(content: &Content) -> bool {
    matches!(content, Content::ToolStart { implied: true, .. } | Content::ToolEnd { implied: true, .. })
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Call {
    pub start: Option<Half>,
    pub end: Option<Half>,
}

impl Call {
    fn halves<'a>(self, journal: &'a Journal) -> impl Iterator<Item = Told<'a>> {
        [self.start, self.end].into_iter().flatten().map(|half| journal.get(half.event))
    }

    pub fn id(self, journal: &Journal) -> Option<&str> {
        self.halves(journal).find_map(Told::call_id)
    }

    pub fn tool(self, journal: &Journal) -> Option<&str> {
        self.halves(journal).find_map(Told::tool)
    }

    /// `Running` until it has a result.
    pub fn status(self, journal: &Journal) -> ToolStatus {
        match self.end.map(|end| &journal.get(end.event).event.content) {
            Some(&Content::ToolEnd { status, .. }) => status,
            _ => ToolStatus::Running,
        }
    }

    pub fn times(self, journal: &Journal) -> Option<(Millis, Millis)> {
        let start = journal.stamp(self.start?.event).at()?;
        Some((start, journal.stamp(self.end?.event).at()?.max(start)))
    }

    pub fn duration(self, journal: &Journal) -> Option<Millis> {
        self.times(journal).map(|(start, end)| end - start)
    }
}

/// One agent's share of the calls.
#[derive(Default)]
pub(crate) struct AgentCalls {
    pub count: u32,
    pub failed: u32,
    /// The durations and starts of those that outlast a silence.
    long: BTreeSet<(Millis, Millis, Key)>,
    open: BTreeSet<(SortKey, Key)>,
}

impl AgentCalls {
    /// No call of its that has returned took longer.
    pub fn longest(&self) -> Millis {
        self.long.last().map_or(GAP_MS, |&(duration, ..)| duration)
    }

    /// The stretches in which it was busy though it said nothing.
    pub fn long_stretches(&self) -> impl Iterator<Item = (Millis, Millis)> {
        self.long.iter().map(|&(duration, start, _)| (start, start + duration))
    }
}

/// What came of one source's word on a half.
pub(crate) struct Reported {
    pub key: Key,
    /// The word that was kept until now.
    pub rival: Option<Half>,
    pub is_kept: bool,
}

/// A half that has no id and waits for its other half: whose it is, whether it is a result, its tool, its time, its call.
type Unpaired = (AgentId, bool, Key, SortKey, Key);

#[derive(Default)]
pub(crate) struct Calls {
    by_key: KeyMap<Call>,
    by_agent: List<AgentId, AgentCalls>,
    /// The starts that ask for a subagent.
    spawns: KeyMap<Half>,
    unpaired: BTreeSet<Unpaired>,
    /// The call of each half that has no id and was paired.
    paired: KeyMap<Key>,
}

impl Calls {
    pub fn grow_to(&mut self, agents: usize) {
        self.by_agent.grow_to(agents);
    }

    pub fn get(&self, key: Key) -> Option<Call> {
        self.by_key.get(&key).copied()
    }

    pub fn of(&self, agent: AgentId) -> &AgentCalls {
        &self.by_agent[agent]
    }

    /// The key of the call that an event is a half of.
    pub fn key_of(&self, told: Told) -> Option<Key> {
        let is_half = matches!(told.event.content, Content::ToolStart { .. } | Content::ToolEnd { .. });
        is_half.then(|| self.paired.get(&told.event.key).copied().unwrap_or(told.event.key))
    }

    pub fn spawn_keys(&self) -> impl Iterator<Item = Key> {
        self.spawns.keys().copied()
    }

    pub fn is_spawn(&self, key: Key) -> bool {
        self.spawns.contains_key(&key)
    }

    pub fn spawn<'a>(&self, key: Key, journal: &'a Journal) -> Option<&'a SpawnRequest> {
        match &journal.get(self.spawn_event(key)?).event.content {
            Content::ToolStart { spawn, .. } => spawn.as_deref(),
            _ => None,
        }
    }

    pub fn spawn_event(&self, key: Key) -> Option<EventId> {
        self.spawns.get(&key).map(|half| half.event)
    }

    /// An agent's calls that have no result, the latest first.
    pub fn open(&self, agent: AgentId) -> impl Iterator<Item = (Key, Call)> {
        self.by_agent[agent].open.iter().rev().map(|&(_, key)| (key, self.by_key[&key]))
    }

    pub fn report(&mut self, half: Half, journal: &Journal) -> Reported {
        let (agent, told) = (half.agent, journal.get(half.event));
        let is_end = matches!(told.event.content, Content::ToolEnd { .. });
        let key = if told.call_id().is_some() { told.event.key } else { self.pair_by_tool(agent, told, is_end) };
        if matches!(told.event.content, Content::ToolStart { spawn: Some(_), .. }) {
            let known = self.spawns.entry(key).or_insert(half);
            *known = std::cmp::max_by_key(*known, half, |half| half.standing(journal));
        }
        let call = self.by_key.entry(key).or_default();
        let (before, slot) = (*call, if is_end { &mut call.end } else { &mut call.start });
        let rival = *slot;
        let is_kept = rival.is_none_or(|rival| half.standing(journal) > rival.standing(journal));
        if is_kept {
            *slot = Some(half);
            let after = *call;
            self.recount(key, before, after, journal);
        }
        Reported { key, rival, is_kept }
    }

    /// Takes back a half, and returns its call's key if it was the one that was kept.
    pub fn withdraw(&mut self, agent: AgentId, told: Told, journal: &Journal) -> Option<Key> {
        let (key, is_end) = (self.key_of(told)?, matches!(told.event.content, Content::ToolEnd { .. }));
        let call = self.by_key.get_mut(&key)?;
        let before = *call;
        (if is_end { &mut call.end } else { &mut call.start }).take_if(|half| half.event == told.id)?;
        let after = *call;
        if after == Call::default() {
            self.by_key.remove(&key);
        }
        if !is_end {
            self.spawns.remove(&key);
        }
        self.paired.remove(&told.event.key);
        self.unpaired.remove(&(agent, is_end, tool_key(told), told.event.stamp.key(), key));
        self.recount(key, before, after, journal);
        Some(key)
    }

    fn recount(&mut self, key: Key, before: Call, after: Call, journal: &Journal) {
        for (call, is_added) in [(before, false), (after, true)] {
            let step = |count: &mut u32| *count = if is_added { *count + 1 } else { *count - 1 };
            if let Some(start) = call.start {
                let calls = &mut self.by_agent[start.agent];
                step(&mut calls.count);
                if call.end.is_none() {
                    keep_if(&mut calls.open, (journal.stamp(start.event).key(), key), is_added);
                } else if let Some((start, end)) = call.times(journal).filter(|(start, end)| end - start > GAP_MS) {
                    keep_if(&mut calls.long, (end - start, start, key), is_added);
                }
            }
            if let Some(end) = call.end.filter(|_| call.status(journal) == ToolStatus::Error) {
                step(&mut self.by_agent[end.agent].failed);
            }
        }
    }

    /// A result with no id closes the oldest open call of its tool. A call with none takes a later result that was read first.
    fn pair_by_tool(&mut self, agent: AgentId, told: Told, is_end: bool) -> Key {
        let (own, stamp, tool) = (told.event.key, told.event.stamp, tool_key(told));
        if let Some(key) = self.paired.get(&own).copied().or(self.by_key.contains_key(&own).then_some(own)) {
            return key;
        }
        let oldest_of = |tools: std::ops::RangeInclusive<Key>, from: SortKey| {
            let range = (agent, !is_end, *tools.start(), from, Key(0))
                ..=(agent, !is_end, *tools.end(), (Millis::MAX, u32::MAX), Key(u64::MAX));
            let mut found = self.unpaired.range(range).copied();
            if tools.start() == tools.end() { found.next() } else { found.min_by_key(|half| half.3) }
        };
        let other = match stamp.firm() {
            _ if is_end => {
                oldest_of(if told.tool().is_some() { tool..=tool } else { Key(0)..=Key(u64::MAX) }, (Millis::MIN, 0))
            }
            Some(_) => [tool, Key::default()]
                .into_iter()
                .filter_map(|tool| oldest_of(tool..=tool, (stamp.steady() + 1, 0)))
                .min_by_key(|half| half.3),
            None => None,
        };
        let Some(other @ (.., key)) = other else {
            self.unpaired.insert((agent, is_end, tool, stamp.key(), own));
            return own;
        };
        self.unpaired.remove(&other);
        self.paired.insert(own, key);
        key
    }

    /// Gives back the room of an agent's open calls, if it has none.
    pub fn trim(&mut self, agent: AgentId) {
        let open = &mut self.by_agent[agent].open;
        if open.is_empty() {
            *open = BTreeSet::new();
        }
    }
}

fn tool_key(told: Told) -> Key {
    told.tool().map_or(Key::default(), Key::of)
}
