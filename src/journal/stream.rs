//! The events that were told under one address, in their order of arrival.

use super::size;
use crate::collections::{push_sparingly, reserve_sparingly};
use crate::event::{Address, Content, Grade, Naming, Place, Said, Stamp, Witness};
use crate::hash::{Key, KeySet, digest};
use crate::scan::Clip;
use crate::view::{AgentResult, Millis};
use std::mem::discriminant;
use std::sync::Arc;

/// A shorter stream gives up its index of repeats when a source ends, since that is quickly made again.
const KEEP_INDEX_FROM: usize = 1_024;
/// With more events of one instant than this, a repeat is looked for in the index.
const SEARCHED_WITHOUT_INDEX: usize = 16;
/// How many of its latest events are searched for an equal result to share. A miss costs only memory.
const SHARING_REACH: usize = 8;

#[derive(Clone)]
pub(crate) struct Event {
    pub stamp: Stamp,
    pub place: Place,
    pub key: Key,
    pub content: Content,
    /// Where its text ends in the stream's. It begins where that of the event before ends.
    text_end: u32,
}

impl Event {
    pub fn new(stamp: Stamp, place: Place, key: Key, content: Content) -> Self {
        Self { stamp, place, key, content, text_end: 0 }
    }
}

/// How a run of events reached the model.
#[derive(Clone, PartialEq)]
pub(crate) struct Delivery {
    pub source: Arc<str>,
    pub producer: &'static str,
    /// The host's time then.
    pub arrived: Millis,
    /// For live input, when silence counts from. That is its arrival, so a producer's skewed clock does no harm.
    pub heard: Option<Millis>,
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
    events: Vec<Event>,
    text: String,
    /// Each with the index of its first event.
    deliveries: Vec<(u32, Delivery)>,
    /// What it counts for in the journal's size.
    pub(super) bytes: usize,
    /// Its latest stated time, and the first event of that time.
    latest: (Millis, u32),
    repeats: Option<Box<Repeats>>,
    /// Its latest description, which hooks repeat with every event.
    described: Option<u32>,
    /// The digests of all its descriptions, in order.
    descriptions: Vec<u64>,
    /// Its latest work, and the endings whose results go once work follows them.
    worked: Option<u32>,
    passing_ends: Vec<u32>,
}

/// The fingerprints of a stream's first `indexed` events.
#[derive(Clone, Default)]
struct Repeats {
    known: KeySet,
    indexed: usize,
}

impl Stream {
    pub(super) fn new(address: Address) -> Self {
        Self {
            bytes: size::of_stream(&address),
            address,
            owners: Vec::new(),
            copyables: Vec::new(),
            events: Vec::new(),
            text: String::new(),
            deliveries: Vec::new(),
            latest: (Millis::MIN, 0),
            repeats: None,
            described: None,
            descriptions: Vec::new(),
            worked: None,
            passing_ends: Vec::new(),
        }
    }

    pub fn len(&self) -> u32 {
        self.events.len() as u32
    }

    pub fn event(&self, index: u32) -> &Event {
        &self.events[index as usize]
    }

    pub fn text(&self, index: u32) -> &str {
        &self.text[self.text_start(index)..self.event(index).text_end as usize]
    }

    /// The texts of all its events, end to end.
    pub fn all_text(&self) -> &str {
        &self.text
    }

    pub fn has_delivery_from(&self, source: &str) -> bool {
        self.deliveries.iter().any(|(_, delivery)| *delivery.source == *source)
    }

    fn text_start(&self, index: u32) -> usize {
        index.checked_sub(1).map_or(0, |before| self.event(before).text_end as usize)
    }

    pub fn delivery(&self, index: u32) -> &Delivery {
        &self.deliveries[self.deliveries.partition_point(|&(first, _)| first <= index) - 1].1
    }

    /// Makes room for events that are about to come, and for their text.
    pub(super) fn reserve(&mut self, events: usize, text: usize) {
        reserve_sparingly(&mut self.events, events);
        if self.text.capacity() - self.text.len() < text {
            self.text.reserve_exact(text.max(self.text.len() / 4));
        }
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

    /// Whether it has been told this already.
    pub(super) fn has(&mut self, event: &Event, text: &str) -> bool {
        // Nearly every event is its stream's latest, and then only those of the same instant can be the same.
        if event.stamp.grade == Grade::Stated && event.stamp.time >= self.latest.0 {
            let same_instant = if event.stamp.time > self.latest.0 { self.len() } else { self.latest.1 }..self.len();
            if same_instant.len() <= SEARCHED_WITHOUT_INDEX {
                let is_alike = |known: &Event| {
                    known.key == event.key && discriminant(&known.content) == discriminant(&event.content)
                };
                let mut alike = same_instant.filter(|&index| is_alike(self.event(index)));
                return alike.any(|index| fingerprint(self.event(index), self.text(index)) == fingerprint(event, text));
            }
        }
        let mut repeats = self.repeats.take().unwrap_or_default();
        let unindexed = std::mem::replace(&mut repeats.indexed, self.events.len()) as u32..self.len();
        repeats.known.extend(unindexed.map(|index| fingerprint(self.event(index), self.text(index))));
        self.repeats.insert(repeats).known.contains(&fingerprint(event, text))
    }

    pub(super) fn push(&mut self, mut event: Event, text: &str, delivery: &Delivery) {
        let index = self.len();
        if event.stamp.grade == Grade::Stated && event.stamp.time > self.latest.0 {
            self.latest = (event.stamp.time, index);
        }
        let is_same = |(_, last): &(u32, Delivery)| {
            (last.arrived, last.heard, last.producer) == (delivery.arrived, delivery.heard, delivery.producer)
                && last.source == delivery.source
        };
        if !self.deliveries.last().is_some_and(is_same) {
            push_sparingly(&mut self.deliveries, (index, delivery.clone()));
            self.bytes += size::DELIVERY;
        }
        match &mut event.content {
            content @ (Content::Describe { .. } | Content::Info { .. }) => {
                let own = digest(content);
                if let Err(at) = self.descriptions.binary_search(&own) {
                    reserve_sparingly(&mut self.descriptions, 1);
                    self.descriptions.insert(at, own);
                }
                self.described = Some(index);
            }
            Content::End { outcome, said: Some(said), .. } => {
                self.share(said);
                if self.address.naming == Naming::Main || outcome.witness == Witness::Guess {
                    self.passing_ends.push(index);
                }
            }
            _ => {}
        }
        self.bytes += size::of_event(&event.content, self.address.naming) + text.len();
        self.reserve(1, text.len());
        self.text.push_str(text);
        let (stamp, is_work) = (event.stamp, event.content.is_work(event.stamp.channel));
        self.events.push(Event { text_end: self.text.len() as u32, ..event });
        if is_work && stamp.supersedes(self.worked.map(|worked| self.event(worked).stamp)) {
            self.worked = Some(index);
        }
        if !self.passing_ends.is_empty() {
            self.drop_passed_results();
        }
    }

    /// Whether an ending's texts are shared with an earlier one.
    pub fn repeats_texts(&self, end: u32) -> bool {
        let said = |event: &'_ Event| {
            if let Content::End { said, .. } = &event.content { said.as_ref().map(Arc::as_ptr) } else { None }
        };
        self.events[..end as usize]
            .iter()
            .rev()
            .take(SHARING_REACH)
            .any(|earlier| said(earlier) == said(self.event(end)))
    }

    /// Several witnesses usually say the same, and share one copy of it.
    fn share(&mut self, said: &mut Arc<Said>) {
        let known = self.events.iter().rev().take(SHARING_REACH).find_map(|event| match &event.content {
            Content::End { said: Some(known), .. } if known == said => Some(known),
            _ => None,
        });
        match known {
            Some(known) => *said = known.clone(),
            None => self.bytes += size::of_said(said),
        }
    }

    /// A main agent's earlier turns, and replies that were not the last after all, keep only a preview of their result.
    fn drop_passed_results(&mut self) {
        let Some(work) = self.worked.map(|worked| self.event(worked).stamp) else { return };
        let mut ends = std::mem::take(&mut self.passing_ends);
        for index in
            ends.extract_if(.., |&mut index| work.is_after(self.events[index as usize].stamp)).collect::<Vec<_>>()
        {
            let has_preview = self.preview_beside(index).is_some();
            let Content::End { said: slot, .. } = &mut self.events[index as usize].content else { continue };
            let Some(said) = slot.take() else { continue };
            let result = said.result.as_ref().filter(|_| !has_preview).map(|result| shortened(&result.text));
            *slot =
                Some(Said { result, error: said.error.clone() }).filter(|said| *said != Said::default()).map(Arc::new);
            let freed = Arc::into_inner(said).map_or(0, |said| size::of_said(&said));
            self.bytes = (self.bytes + slot.as_deref().map_or(0, size::of_said)).saturating_sub(freed);
        }
        self.passing_ends = ends;
    }

    /// The preview of the reply that an ending was read from, which stands in for its result once that has gone.
    pub fn preview_beside(&self, end: u32) -> Option<AgentResult> {
        let (before, end) = (end.checked_sub(1)?, self.event(end));
        let Event { content: Content::Message { shown, .. }, place, stamp, .. } = self.event(before) else {
            return None;
        };
        let is_same_text =
            *place == end.place && stamp.source == end.stamp.source && shown.part == end.content.shown().part;
        let text = Some(self.text(before)).filter(|text| is_same_text && !text.is_empty())?;
        Some(AgentResult {
            text: if shown.truncated { format!("{text}…") } else { text.to_owned() },
            structured: false,
            truncated: shown.truncated,
        })
    }

    /// Drops the previews of these events, which are in order.
    pub(super) fn drop_previews(&mut self, indexes: &[u32]) {
        let Some(&first) = indexes.first() else { return };
        let (from, before) = (self.text_start(first), self.text.len());
        let (tail, mut start) = (self.text.split_off(from), 0);
        let mut dropped = indexes.iter().peekable();
        for (event, index) in self.events[first as usize..].iter_mut().zip(first..) {
            let end = event.text_end as usize - from;
            let lengths = event.content.lengths();
            let kept =
                dropped.next_if_eq(&&index).map_or(end - start, |_| lengths.id as usize + usize::from(lengths.tool));
            self.text.push_str(&tail[start..start + kept]);
            (event.text_end, start) = (self.text.len() as u32, end);
        }
        self.bytes -= before - self.text.len();
    }

    /// Gives back spare room, unless there is too little to pay for the copying.
    pub(super) fn trim(&mut self) {
        self.repeats.take_if(|_| self.events.len() < KEEP_INDEX_FROM);
        if self.events.len() < KEEP_INDEX_FROM || self.deliveries.len() < self.events.len() / KEEP_INDEX_FROM * 8 {
            self.events.shrink_to_fit();
            self.text.shrink_to_fit();
            self.copyables.shrink_to_fit();
        }
    }
}

fn shortened(text: &str) -> AgentResult {
    let Clip { text, cut } = Clip::preview_of(text);
    AgentResult { text: if cut { text + "…" } else { text }, structured: false, truncated: cut }
}

/// The same for an event that is told twice, whatever has been dropped of it since.
fn fingerprint(event: &Event, text: &str) -> Key {
    let stated = (event.stamp.grade == Grade::Stated).then_some(event.stamp.time);
    let content = match &event.content {
        Content::End { outcome, .. } => digest(outcome),
        content if content.entry_kind().is_some() => digest(content),
        content => digest(&(content, text)),
    };
    event.key.and_number(content).and_number(digest(&(stated, event.stamp.channel)))
}
