//! Journals that are made from others: a part of one, or two together.

use super::{Event, EventId, Journal, Stream, StreamId, Told};
use crate::collections::Position;
use crate::event::{Content, Stamp};

impl Journal {
    /// A copy of these streams, with only some of their events and none of the records that others may copy.
    pub fn part(&self, streams: impl IntoIterator<Item = StreamId>, keeps: impl Fn(Told) -> bool) -> Self {
        let mut part = Self::default();
        for id in streams {
            for told in self.events(id).filter(|&told| keeps(told)) {
                let copy = part.open(told.address());
                part.put_back(copy, told.event.clone(), told.words(), told.delivery());
            }
        }
        part
    }

    /// Adds the events of another journal that are new to this one, after its own. Returns the streams that the other has.
    pub fn absorb(&mut self, other: Self) -> Vec<StreamId> {
        if self.streams.is_empty() {
            *self = other;
            return self.ids().collect();
        }
        let earlier = self.seq;
        let absorb_stream = |from: StreamId| {
            let id = self.open(&other[from].address);
            let is_known = self[id].len() > 0;
            for told in other.events(from) {
                let stamp = Stamp { seq: told.event.stamp.seq.saturating_add(earlier), ..told.event.stamp };
                let event = Event::new(stamp, told.event.place, told.event.key, told.event.content.clone());
                if !is_known || matches!(event.content, Content::Host { .. }) || !self.knows(id, &event, told.words()) {
                    self.put_back(id, event, told.words(), told.delivery());
                }
            }
            other[from].copyables.iter().for_each(|&record| self.note_copyable(id, record));
            for owner in &other[from].owners {
                self.add_owner(id, owner);
            }
            id
        };
        other.ids().map(absorb_stream).collect()
    }

    /// The streams that a source has told anything.
    pub fn told_by(&self, source: &str) -> Vec<StreamId> {
        let tag = super::source_tag(source);
        self.ids()
            .filter(|&id| {
                self[id].has_delivery_from(source) || self[id].copyables.iter().any(|record| record.source == tag)
            })
            .collect()
    }

    /// Takes all that a source told out of a stream, whose events then have other places.
    pub fn leave_out(&mut self, id: StreamId, source: &str) {
        let (tag, address) = (super::source_tag(source), self[id].address.clone());
        let old = self.change(id, |stream| std::mem::replace(stream, Stream::new(address)));
        for index in (0..old.len()).filter(|&index| *old.delivery(index).source != *source) {
            self.put_back(id, old.event(index).clone(), old.words(index), old.delivery(index));
        }
        old.copyables.iter().filter(|record| record.source != tag).for_each(|&record| self.note_copyable(id, record));
        self.streams[id.get()].owners = old.owners;
    }

    pub fn events(&self, stream: StreamId) -> impl Iterator<Item = Told<'_>> {
        (0..self[stream].len()).map(move |index| self.get(EventId { stream, index }))
    }
}
