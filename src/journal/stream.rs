//! The events that were told under one address, in their order of arrival.

use super::repeats::Repeats;
use super::results::Results;
use super::size;
use super::strings::{Recent, StringId, Strings, Words};
use crate::collections::{push_sparingly, reserve_sparingly};
use crate::event::{Address, Content, Place, Stamp};
use crate::hash::{Key, digest};
use crate::view::Millis;
use std::sync::Arc;

/// A shorter stream gives up its index of repeats when a source ends, since that is quickly made again.
const KEEP_INDEX_FROM: usize = 1_024;

#[derive(Clone)]
pub(crate) struct Event {
    pub stamp: Stamp,
    pub place: Place,
    pub key: Key,
    pub content: Content,
    /// Its [`Words`], once it is in a stream.
    words: [StringId; 3],
}

impl Event {
    pub fn new(stamp: Stamp, place: Place, key: Key, content: Content) -> Self {
        Self { stamp, place, key, content, words: Default::default() }
    }
}

/// How a run of events reached the model.
#[derive(Clone)]
pub(crate) struct Delivery {
    pub source: Arc<str>,
    pub producer: &'static str,
    /// The host's time then.
    pub arrived: Millis,
    /// For live input, when silence counts from. That is its arrival, so a producer's skewed clock does no harm.
    pub heard: Option<Millis>,
}

impl Delivery {
    /// It is asked for each event, and the names are nearly always the very same ones.
    fn is(&self, other: &Self) -> bool {
        let is_same = |a: &str, b: &str| std::ptr::eq(a, b) || a == b;
        (self.arrived, self.heard) == (other.arrived, other.heard)
            && is_same(self.producer, other.producer)
            && is_same(&self.source, &other.source)
    }
}

/// A record that other sessions may hold a copy of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub(crate) struct Copyable {
    pub time: Millis,
    pub key: Key,
    /// The tag of the source that holds it.
    pub source: u32,
}

#[derive(Clone)]
pub(crate) struct Stream {
    pub address: Address,
    /// The panes that hold it, in the order in which they came.
    pub owners: Vec<Arc<str>>,
    /// The records of a session that may be copies, or be copied.
    pub copyables: Vec<Copyable>,
    pub(super) events: Vec<Event>,
    strings: Strings,
    /// The bytes of the previews that were dropped since its strings were last sorted out.
    dropped_bytes: usize,
    /// Each with the index of its first event.
    deliveries: Vec<(u32, Delivery)>,
    /// What it counts for in the journal's size.
    pub(super) bytes: usize,
    pub(super) repeats: Repeats,
    pub(super) results: Results,
    /// Its latest description, which hooks repeat with every event.
    described: Option<u32>,
    /// The digests of all its descriptions, in order.
    descriptions: Vec<u64>,
}

impl Stream {
    pub(super) fn new(address: Address) -> Self {
        Self {
            bytes: size::of_stream(&address),
            address,
            owners: Vec::new(),
            copyables: Vec::new(),
            events: Vec::new(),
            strings: Strings::default(),
            dropped_bytes: 0,
            deliveries: Vec::new(),
            repeats: Repeats::default(),
            results: Results::default(),
            described: None,
            descriptions: Vec::new(),
        }
    }

    pub fn len(&self) -> u32 {
        self.events.len() as u32
    }

    pub fn event(&self, index: u32) -> &Event {
        &self.events[index as usize]
    }

    pub fn words(&self, index: u32) -> Words<'_> {
        Words(self.event(index).words.map(|word| self.strings.get(word)))
    }

    pub(super) fn call_id(&self, index: u32) -> &str {
        self.strings.get(self.event(index).words[0])
    }

    pub(super) fn tool(&self, index: u32) -> &str {
        self.strings.get(self.event(index).words[1])
    }

    pub(super) fn text(&self, index: u32) -> &str {
        self.strings.get(self.event(index).words[2])
    }

    pub fn has_delivery_from(&self, source: &str) -> bool {
        self.deliveries.iter().any(|(_, delivery)| *delivery.source == *source)
    }

    pub fn delivery(&self, index: u32) -> &Delivery {
        &self.deliveries[self.deliveries.partition_point(|&(first, _)| first <= index) - 1].1
    }

    /// Makes room for events that are about to come, and for their text.
    pub(super) fn reserve(&mut self, events: usize, text: usize) {
        reserve_sparingly(&mut self.events, events);
        self.strings.reserve(events, text);
    }

    /// Whether this only says again what its source last said of the address.
    pub fn repeats_description(&self, content: &Content, stamp: Stamp) -> bool {
        matches!(content, Content::Describe { .. } | Content::Info { .. })
            && self.described.map(|index| self.event(index)).is_some_and(|last| {
                let is_alike = |stamp: Stamp| (stamp.source, stamp.channel, stamp.grade, stamp.repeat);
                // What may be a copy can go to another session, and leave this one without it.
                is_alike(last.stamp) == is_alike(stamp)
                    && !stamp.may_be_copy()
                    && last.stamp.time <= stamp.time
                    && last.content == *content
            })
    }

    /// Whether it has this description, from whatever time.
    pub fn has_described(&self, content: &Content) -> bool {
        self.descriptions.binary_search(&digest(content)).is_ok()
    }

    pub(super) fn push(&mut self, mut event: Event, words: Words, delivery: &Delivery, recent: &mut Recent) {
        let index = self.len();
        if !self.deliveries.last().is_some_and(|(_, last)| last.is(delivery)) {
            push_sparingly(&mut self.deliveries, (index, delivery.clone()));
            self.bytes += size::DELIVERY;
        }
        if matches!(event.content, Content::Describe { .. } | Content::Info { .. }) {
            self.note_description(&mut event.content, index);
        }
        event.words = words.0.map(|word| self.strings.add(word, recent));
        // A string counts each time, since a saved model holds it that often, and has to fit the same limit.
        self.bytes += size::of_event(&event.content, self.address.naming) + words.len();
        push_sparingly(&mut self.events, event);
        self.repeats.note_last(&self.events);
        self.note_result(index);
    }

    /// One that says the same as the last shares its copy.
    fn note_description(&mut self, content: &mut Content, index: u32) {
        let last = self.described.replace(index).map(|last| &self.event(last).content);
        if let Some(same) = last.filter(|&last| last == content) {
            return content.clone_from(same);
        }
        let own = digest(content);
        if let Err(at) = self.descriptions.binary_search(&own) {
            reserve_sparingly(&mut self.descriptions, 1);
            self.descriptions.insert(at, own);
        }
    }

    /// Their room comes back once there is enough of it to pay for going through all the events.
    pub(super) fn drop_previews(&mut self, indexes: impl Iterator<Item = u32>) {
        for index in indexes {
            let len = self.strings.get(std::mem::take(&mut self.events[index as usize].words[2])).len();
            (self.bytes, self.dropped_bytes) = (self.bytes - len, self.dropped_bytes + len);
        }
        if self.dropped_bytes > self.strings.bytes() / 8 + self.events.len() {
            self.strings.keep_only(self.events.iter_mut().flat_map(|event| &mut event.words));
            self.dropped_bytes = 0;
        }
    }

    /// Gives back spare room, unless there is too little to pay for the copying.
    pub(super) fn trim(&mut self) {
        let is_short = self.events.len() < KEEP_INDEX_FROM;
        if is_short {
            self.repeats.drop_index();
        }
        if is_short || self.deliveries.len() < self.events.len() / KEEP_INDEX_FROM * 8 {
            self.events.shrink_to_fit();
            self.strings.shrink_to_fit();
            self.copyables.shrink_to_fit();
        }
    }
}
