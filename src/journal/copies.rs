//! Journals that are made from others: a part of one, or two together.

use super::{Copyable, Event, EventId, Journal, Stream, StreamId, Told};
use crate::event::{Content, Stamp};

impl Journal {
    /// A copy of these streams, with only some of their events and none of the records that others may copy.
    pub fn part(&self, streams: impl IntoIterator<Item = StreamId>, keeps: impl Fn(Told) -> bool) -> Self {
        let mut part = Self::default();
        for id in streams {
            for told in self.events(id).filter(|&told| keeps(told)) {
                let copy = part.open(told.address());
                part.put_back(copy, told.event.clone(), told.text().unwrap_or_default(), told.delivery());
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
                let (stamp, text) = (
                    Stamp { seq: told.event.stamp.seq.saturating_add(earlier), ..told.event.stamp },
                    told.text().unwrap_or_default(),
                );
                let event = Event::new(stamp, told.event.place, told.event.key, told.event.content.clone());
                if !is_known || matches!(event.content, Content::Host { .. }) || !self.knows(id, &event, text) {
                    self.put_back(id, event, text, told.delivery());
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
        let (tag, mut rest) = (super::source_tag(source), Stream::new(self[id].address.clone()));
        rest.owners = self[id].owners.clone();
        for told in self.events(id).filter(|told| *told.delivery().source != *source) {
            rest.push(told.event.clone(), told.text().unwrap_or_default(), told.delivery());
        }
        let copyables: Vec<Copyable> =
            self[id].copyables.iter().copied().filter(|record| record.source != tag).collect();
        self.change(id, |stream| *stream = rest);
        copyables.into_iter().for_each(|record| self.note_copyable(id, record));
    }

    pub fn events(&self, stream: StreamId) -> impl Iterator<Item = Told<'_>> {
        (0..self[stream].len()).map(move |index| self.get(EventId { stream, index }))
    }
}
