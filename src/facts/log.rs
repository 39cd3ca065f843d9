//! An agent's entries, in time order. They are events of the journal, and the log holds only where they are.

use crate::collections::{push_sparingly, sort};
use crate::event::{Channel, Content, SortKey};
use crate::journal::{EventId, Journal};

#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub event: EventId,
    /// The tool calls in the log up to and including it.
    calls: u32,
}

#[derive(Default)]
pub(crate) struct Log {
    lines: Vec<Line>,
    /// The key of the last line that was added in order.
    latest: SortKey,
    /// Lines from this key on may be out of order or withdrawn, until `settle`.
    unsettled_from: Option<SortKey>,
    withdrawn: Vec<EventId>,
    /// How many lines are from a source other than hooks.
    beyond_hooks: u32,
    /// How many of its first lines have lost their previews.
    stripped: usize,
}

impl Log {
    pub fn len(&self) -> usize {
        self.lines.len() - self.withdrawn.len()
    }

    pub fn has_only_hooks(&self) -> bool {
        self.beyond_hooks == 0
    }

    /// All of them, those beyond the history's limit included.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The position of the first line that a history of this length shows.
    pub fn first_shown(&self, limit: usize) -> usize {
        self.lines.len().saturating_sub(limit)
    }

    pub fn calls_before(&self, position: usize) -> u32 {
        position.checked_sub(1).map_or(0, |before| self.lines[before].calls)
    }

    /// How many lines come before `key`.
    pub fn position(&self, key: SortKey, journal: &Journal) -> usize {
        self.lines.partition_point(|line| journal.stamp(line.event).key() < key)
    }

    pub fn add(&mut self, event: EventId, journal: &Journal) {
        let told = journal.get(event).event;
        let key = told.stamp.key();
        if !self.lines.is_empty() && key < self.latest {
            self.unsettle(key);
        } else {
            self.latest = key;
        }
        self.beyond_hooks += u32::from(told.stamp.channel != Channel::Hook);
        let calls = self.calls_before(self.lines.len()) + u32::from(matches!(told.content, Content::ToolStart { .. }));
        push_sparingly(&mut self.lines, Line { event, calls });
    }

    /// Takes back an entry that another source tells better.
    pub fn withdraw(&mut self, event: EventId, journal: &Journal) {
        let stamp = journal.stamp(event);
        self.beyond_hooks -= u32::from(stamp.channel != Channel::Hook);
        self.withdrawn.push(event);
        self.unsettle(stamp.key());
    }

    fn unsettle(&mut self, from: SortKey) {
        self.unsettled_from = Some(self.unsettled_from.map_or(from, |known| known.min(from)));
    }

    /// Puts the lines in order, and takes out those that were withdrawn.
    pub fn settle(&mut self, journal: &Journal) {
        let Some(from) = self.unsettled_from.take() else { return };
        let (settled, mut withdrawn) = (self.position(from, journal), std::mem::take(&mut self.withdrawn));
        sort(&mut withdrawn);
        let kept =
            self.lines.drain(settled..).map(|line| line.event).filter(|event| withdrawn.binary_search(event).is_err());
        let mut rest: Vec<_> = kept.map(|event| (journal.stamp(event).key(), event)).collect();
        // Most are in order already, which the standard sort makes use of.
        rest.sort_by_key(|&(key, _)| key);
        let mut calls = self.calls_before(settled);
        for (_, event) in rest {
            calls += u32::from(matches!(journal.get(event).event.content, Content::ToolStart { .. }));
            self.lines.push(Line { event, calls });
        }
        self.stripped = self.stripped.min(settled);
    }

    /// The entries whose previews no history shows any more. They come in batches, so that the cost of each is constant.
    pub fn take_unshown(&mut self, limit: usize) -> impl Iterator<Item = EventId> {
        let (from, shown) = (self.stripped, self.first_shown(limit));
        if shown.saturating_sub(from) > limit / 4 {
            self.stripped = shown;
        }
        self.lines[from..self.stripped].iter().map(|line| line.event)
    }
}
