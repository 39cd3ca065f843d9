//! The entries of a session's agents: stored as they come, and put in time order when they are read.

use super::profile::{Task, earliest};
use super::{MAIN, Session};
use crate::event::Channel;
use crate::hash::Table;
use crate::swarm::context::Context;
use crate::swarm::evidence::Origin;
use crate::swarm::stamp::sort_by_key;
use crate::view::{DiagnosticCode, EntryKind, Millis};

/// Stands for no entry or no call.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Stored {
    /// Its identity: the same from every source that tells of it.
    pub key: u64,
    pub origin: Origin,
    pub kind: EntryKind,
    pub preview: Box<str>,
    pub truncated: bool,
    pub part: u32,
    /// Its tool call. An entry that has none counts down from `NONE` by its agent instead.
    pub call: u32,
    /// The calls before it in its agent's log.
    pub calls_before: u32,
    /// It was withdrawn, and leaves its log when that is next put in order.
    pub withdrawn: bool,
}

impl Stored {
    /// Hooks repeat the messages that fuller sources hold, with nothing to match them by.
    fn echo(&self) -> Option<usize> {
        message_slot(self.kind).filter(|_| self.origin.channel == Channel::Hook)
    }
}

fn message_slot(kind: EntryKind) -> Option<usize> {
    [EntryKind::Prompt, EntryKind::Text].iter().position(|&message| message == kind)
}

#[derive(Default)]
pub(super) struct Entries {
    pub slab: Vec<Stored>,
    free: Vec<u32>,
    /// The entries that are not part of a call, by key.
    notes: Table,
}

#[derive(Default)]
pub(super) struct Log {
    pub order: Vec<u32>,
    /// Entries from this time on may be out of order or withdrawn.
    unsettled_from: Option<Millis>,
    /// How many in `order` are withdrawn.
    withdrawn: usize,
    /// All its entries, and those of them that were dropped.
    pub count: u64,
    pub dropped: usize,
    /// For prompts and for replies: how many are echoes, or `None` once a fuller source has one.
    echoes: [Echoes; 2],
    /// Whether any entry is from a source other than hooks.
    pub beyond_hooks: bool,
}

#[derive(Clone, Copy, Default)]
struct Echoes {
    count: u64,
    outranked: bool,
}

impl Log {
    /// The entries that its history does not show.
    pub fn left_out(&self, limit: usize) -> u64 {
        self.count.saturating_sub(self.order.len().saturating_sub(self.withdrawn).min(limit) as u64)
    }

    fn unsettle(&mut self, from: Millis) {
        self.unsettled_from = Some(self.unsettled_from.map_or(from, |known| known.min(from)));
    }
}

impl Session {
    pub(super) fn entry(&self, index: u32) -> &Stored {
        &self.entries.slab[index as usize]
    }

    /// Adds an entry that is not part of a call, and says whether it was new.
    pub(super) fn add_note(&mut self, agent: usize, note: Stored, task: Option<Task>, cx: &mut Context) -> bool {
        if let Some(slot) = message_slot(note.kind) {
            let echoes = &mut self.agents[agent].log.echoes[slot];
            if note.echo().is_some() && echoes.outranked {
                return false;
            }
            if note.echo().is_none() && !std::mem::replace(&mut echoes.outranked, true) {
                self.withdraw_echoes(agent, slot);
            }
        }
        if self.agents[agent].described.task.offer(task, earliest(&note.origin)) {
            self.stir_agent(agent);
        }
        let (key, echo, note) = (note.key, note.echo(), Stored { call: NONE - agent as u32, ..note });
        if let Some(index) = self.entries.notes.get(key) {
            let Some(known) = self.entries.slab.get(index as usize) else { return false };
            let holder = (NONE - known.call) as usize;
            if holder == agent && known.origin.channel < note.origin.channel {
                // The same record from a fuller source is a better one to read the whole text from.
                self.agents[agent].log.unsettle(note.origin.stamp.time.min(known.origin.stamp.time));
                let (before, withdrawn) = (known.preview.len(), known.withdrawn);
                self.bytes = self.bytes + note.preview.len() - before;
                self.entries.slab[index as usize] = Stored { withdrawn, ..note };
                self.revision += 1;
                self.stir_agent(agent);
                return false;
            }
            // A subagent's file can begin with a copy of the main agent's history.
            if holder == MAIN || agent != MAIN || note.origin.channel != Channel::Record || known.withdrawn {
                return false;
            }
            self.withdraw(holder, index);
            self.stir_agent(holder);
        }
        if let Some(slot) = echo {
            self.agents[agent].log.echoes[slot].count += 1;
        }
        self.bytes += 32;
        let index = self.append(agent, note);
        self.entries.notes.insert(key, index);
        self.enforce_limit(agent, cx);
        true
    }

    fn withdraw_echoes(&mut self, agent: usize, slot: usize) {
        let log = &mut self.agents[agent].log;
        log.count -= std::mem::take(&mut log.echoes[slot].count);
        for &index in &log.order {
            let entry = &mut self.entries.slab[index as usize];
            if entry.echo() == Some(slot) && !std::mem::replace(&mut entry.withdrawn, true) {
                log.withdrawn += 1;
            }
        }
        log.unsettle(Millis::MIN);
    }

    /// Counts and stores an entry. `enforce_limit` must follow, once its index has been noted.
    pub(super) fn append(&mut self, agent: usize, mut entry: Stored) -> u32 {
        let log = &mut self.agents[agent].log;
        if let Some(last) = log.order.last().map(|&last| &self.entries.slab[last as usize]) {
            entry.calls_before = last.calls_before + u32::from(last.kind == EntryKind::ToolCall);
            if entry.origin.stamp.key() < last.origin.stamp.key() || log.unsettled_from.is_some() {
                log.unsettle(entry.origin.stamp.time);
            }
        }
        log.count += 1;
        log.beyond_hooks |= entry.origin.channel != Channel::Hook;
        self.attributed |= agent != MAIN;
        self.bytes += size_of_entry(&entry);
        let index = self.entries.free.pop().unwrap_or(self.entries.slab.len() as u32);
        match self.entries.slab.get_mut(index as usize) {
            Some(slot) => *slot = entry,
            None => super::push_sparingly(&mut self.entries.slab, entry),
        }
        super::push_sparingly(&mut log.order, index);
        index
    }

    /// Takes back an entry that another source tells better. It may have been dropped already.
    pub(super) fn withdraw(&mut self, agent: usize, index: u32) {
        let log = &mut self.agents[agent].log;
        log.count -= 1;
        if let Some(entry) = self.entries.slab.get_mut(index as usize) {
            (entry.withdrawn, log.withdrawn) = (true, log.withdrawn + 1);
            self.bytes -= std::mem::take(&mut entry.preview).len();
            if let Some(slot) = entry.echo() {
                log.echoes[slot].count = log.echoes[slot].count.saturating_sub(1);
            }
            log.unsettle(entry.origin.stamp.time);
        }
    }

    /// Drops old entries in batches, so that the cost for each stays constant.
    pub(super) fn enforce_limit(&mut self, agent: usize, cx: &mut Context) {
        let (log, limit) = (&self.agents[agent].log, cx.options.history_limit);
        if log.count == limit as u64 + 1 {
            let source = log.order.last().map_or("", |&last| &self.entry(last).origin.place.source);
            let message = format!("an agent has more than {limit} entries, so its oldest are left out of its history");
            cx.diagnostics.add(DiagnosticCode::HistoryCut, source, 0, &message, 1);
        }
        if log.order.len() > limit.saturating_add(limit / 4) {
            self.settle_log(agent, limit);
        }
    }

    /// Puts an agent's log in time order, and drops all but the last `limit` entries.
    pub(super) fn settle_log(&mut self, agent: usize, limit: usize) {
        let mut order = std::mem::take(&mut self.agents[agent].log.order);
        if let Some(from) = self.agents[agent].log.unsettled_from.take() {
            let settled = order.partition_point(|&index| self.entry(index).origin.stamp.time < from);
            let mut rest = order.split_off(settled);
            rest.retain(|&index| !self.entry(index).withdrawn || self.release(index, false).is_none());
            sort_by_key(&mut rest, |index| self.entry(index).origin.stamp.key());
            let mut calls = order.last().map_or(0, |&last| self.calls_through(last));
            for &index in &rest {
                self.entries.slab[index as usize].calls_before = calls;
                calls = self.calls_through(index);
            }
            order.append(&mut rest);
        }
        let excess = order.len().saturating_sub(limit);
        for index in order.drain(..excess) {
            self.release(index, true);
        }
        let log = &mut self.agents[agent].log;
        (log.order, log.dropped, log.withdrawn) = (order, log.dropped + excess, 0);
    }

    /// The calls in its log up to and including this entry.
    pub(super) fn calls_through(&self, index: u32) -> u32 {
        self.entry(index).calls_before + u32::from(self.entry(index).kind == EntryKind::ToolCall)
    }

    /// Frees an entry's slot and gives the entry. If it is to be `remembered`, a repeat of it is still not new.
    pub(super) fn release(&mut self, index: u32, remembered: bool) -> Option<Stored> {
        let slot = self.entries.slab.get_mut(index as usize)?;
        let entry = Stored { preview: std::mem::take(&mut slot.preview), ..slot.clone() };
        self.bytes -= size_of_entry(&entry);
        self.entries.free.push(index);
        match self.calls.list.get_mut(entry.call as usize) {
            Some(call) => call.forget_entry(index),
            None if self.entries.notes.get(entry.key) != Some(index) => {}
            None if remembered => drop(self.entries.notes.insert(entry.key, NONE)),
            None => drop(self.entries.notes.remove(entry.key)),
        }
        Some(entry)
    }
}

fn size_of_entry(entry: &Stored) -> usize {
    3 * size_of::<Stored>() / 2 + 24 + entry.preview.len()
}
