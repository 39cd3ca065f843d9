//! The journal: every event that the model was told, under the producer's own ids. It is the only truth.
//!
//! Events are appended and never change their meaning. Streams go when their owner is pruned, a rewritten file takes
//! its events with it, and texts go only by the stated limits: the previews beyond `history_limit`, and the whole
//! results of turns that are long past.

mod copies;
mod dating;
mod past;
mod repeats;
mod results;
mod size;
mod stream;
mod strings;
#[cfg(test)]
mod tests;

pub(crate) use dating::{Arrival, SourceClock};
pub(crate) use stream::{Copyable, Delivery, Event, Stream};
pub(crate) use strings::Words;

use crate::collections::{Position, position, push_sparingly};
use crate::event::{Address, Content, Said, Stamp};
use crate::hash::{Key, KeyMap};
use crate::view::{AgentResult, Millis};
use slab::Slab;
use std::borrow::Cow;
use std::ops::Index;
use std::sync::Arc;

position!(StreamId);

/// Tells the events of a source from those of others.
pub(crate) fn source_tag(source: &str) -> u32 {
    Key::of(source).tag()
}

/// An event's place in the journal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EventId {
    pub stream: StreamId,
    pub index: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Journal {
    streams: Slab<Stream>,
    by_address: KeyMap<StreamId>,
    /// Counts events, in their order of arrival.
    seq: u32,
    bytes: usize,
    recent: strings::Recent,
}

impl Index<StreamId> for Journal {
    type Output = Stream;
    fn index(&self, id: StreamId) -> &Stream {
        &self.streams[id.get()]
    }
}

impl Journal {
    /// About how much memory it takes, with all that is derived from it.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn ids(&self) -> impl Iterator<Item = StreamId> {
        self.streams.iter().map(|(id, _)| StreamId::new(id))
    }

    pub fn has(&self, id: StreamId) -> bool {
        self.streams.contains(id.get())
    }

    /// The stream of the address with this key.
    pub fn find(&self, address: Key) -> Option<StreamId> {
        self.by_address.get(&address).copied()
    }

    /// Finds or makes the stream of an address.
    pub fn open(&mut self, address: &Address) -> StreamId {
        *self.by_address.entry(address.key()).or_insert_with(|| {
            let stream = Stream::new(address.clone());
            self.bytes += stream.bytes;
            StreamId::new(self.streams.insert(stream))
        })
    }

    pub fn remove(&mut self, id: StreamId) {
        let stream = self.streams.remove(id.get());
        self.by_address.remove(&stream.address.key());
        self.bytes -= stream.bytes;
    }

    fn change<T>(&mut self, id: StreamId, change: impl FnOnce(&mut Stream) -> T) -> T {
        let stream = &mut self.streams[id.get()];
        let before = stream.bytes;
        let outcome = change(stream);
        self.bytes = self.bytes + stream.bytes - before;
        outcome
    }

    pub fn reserve(&mut self, id: StreamId, events: usize, text: usize) {
        self.streams[id.get()].reserve(events, text);
    }

    /// Whether `append` would pass over this event.
    pub fn knows(&mut self, id: StreamId, event: &Event, words: Words) -> bool {
        self.streams[id.get()].has(event, words)
    }

    /// Numbers an event and appends it, unless the stream has it already.
    pub fn append(&mut self, id: StreamId, mut event: Event, words: Words, delivery: &Delivery) -> Option<EventId> {
        if !matches!(event.content, Content::Host { .. }) && self.knows(id, &event, words) {
            return None;
        }
        event.stamp.seq = self.seq.saturating_add(1);
        let index = self[id].len();
        self.put_back(id, event, words, delivery);
        Some(EventId { stream: id, index })
    }

    /// Appends an event that has its number already.
    pub fn put_back(&mut self, id: StreamId, event: Event, words: Words, delivery: &Delivery) {
        self.seq = self.seq.max(event.stamp.seq);
        let stream = &mut self.streams[id.get()];
        self.bytes -= stream.bytes;
        stream.push(event, words, delivery, &mut self.recent);
        self.bytes += stream.bytes;
    }

    /// Notes a record that other sessions may hold too, on the stream of its own.
    pub fn note_copyable(&mut self, session: StreamId, record: Copyable) {
        self.change(session, |stream| {
            push_sparingly(&mut stream.copyables, record);
            stream.bytes += size::COPYABLE;
        });
    }

    /// Returns whether the owner is new to the stream.
    pub fn add_owner(&mut self, id: StreamId, owner: &Arc<str>) -> bool {
        let owners = &mut self.streams[id.get()].owners;
        let is_new = !owners.contains(owner);
        if is_new {
            push_sparingly(owners, owner.clone());
        }
        is_new
    }

    pub fn remove_owner(&mut self, id: StreamId, owner: &str) {
        self.streams[id.get()].owners.retain(|known| **known != *owner);
    }

    /// Drops the previews of entries that no history shows any more. All else that they tell stays.
    pub fn drop_previews(&mut self, events: &[EventId]) {
        for run in events.chunk_by(|a, b| a.stream == b.stream) {
            self.change(run[0].stream, |stream| stream.drop_previews(run.iter().map(|event| event.index)));
        }
    }

    pub fn trim(&mut self, id: StreamId) {
        self.streams[id.get()].trim();
    }

    pub fn stamp(&self, id: EventId) -> Stamp {
        self[id.stream].event(id.index).stamp
    }

    pub fn get(&self, id: EventId) -> Told<'_> {
        let stream = &self[id.stream];
        Told { id, stream, event: stream.event(id.index) }
    }
}

/// An event with its text.
#[derive(Clone, Copy)]
pub(crate) struct Told<'a> {
    pub id: EventId,
    pub event: &'a Event,
    stream: &'a Stream,
}

impl<'a> Told<'a> {
    pub fn words(self) -> Words<'a> {
        self.stream.words(self.id.index)
    }

    /// Its text besides its call's id and tool, unless that is empty.
    pub fn text(self) -> Option<&'a str> {
        Some(self.preview()).filter(|text| !text.is_empty())
    }

    pub fn call_id(self) -> Option<&'a str> {
        Some(self.stream.call_id(self.id.index)).filter(|id| !id.is_empty())
    }

    pub fn tool(self) -> Option<&'a str> {
        Some(self.stream.tool(self.id.index)).filter(|tool| !tool.is_empty())
    }

    pub fn preview(self) -> &'a str {
        self.stream.text(self.id.index)
    }

    pub fn delivery(self) -> &'a Delivery {
        self.stream.delivery(self.id.index)
    }

    pub fn owners(self) -> &'a [Arc<str>] {
        &self.stream.owners
    }

    pub fn address(self) -> &'a Address {
        &self.stream.address
    }

    /// When silence after it counts from: for live input its arrival, and for history its own time.
    pub fn heard(self, is_live: bool) -> Option<Millis> {
        let Delivery { heard, arrived, .. } = *self.delivery();
        heard.filter(|_| is_live).or_else(|| self.event.stamp.at().map(|time| time.min(arrived)))
    }

    fn said(self) -> Option<&'a Said> {
        self.stream.said(self.id.index).map(|said| &**said)
    }

    /// An ending's result, or what is left of it.
    pub fn result(self) -> Option<Cow<'a, AgentResult>> {
        let kept = self.said().and_then(|said| said.result.as_ref()).map(Cow::Borrowed);
        let completed = matches!(self.event.content, Content::End { outcome, .. } if outcome.status == crate::view::Status::Completed);
        kept.or_else(|| self.stream.preview_beside(self.id.index).filter(|_| completed).map(Cow::Owned))
    }

    /// An ending's error, or that of a call which ends an agent.
    pub fn error(self) -> Option<&'a str> {
        match self.event.content {
            Content::ToolEnd { status: crate::view::ToolStatus::Error, .. } => self.text(),
            _ => self.said()?.error.as_deref(),
        }
    }
}
