//! Finds out whether a stream has been told an event already.

use super::stream::{Event, Stream};
use super::strings::Words;
use crate::event::{Content, Grade, Stamp};
use crate::hash::{Key, KeySet, digest};
use crate::view::Millis;
use std::mem::discriminant;

/// How many of a stream's last events are searched. Records come nearly in time order, so the index is seldom made.
const SEARCHED: u32 = 32;

#[derive(Clone, Default)]
pub(super) struct Repeats {
    /// The latest stated time of all its events, and the first event of that time.
    latest: Option<Millis>,
    latest_from: u32,
    /// The same time for the events before those that are searched.
    latest_unsearched: Option<Millis>,
    index: Option<Box<Index>>,
}

/// The fingerprints of a stream's first `len` events.
#[derive(Clone, Default)]
struct Index {
    known: KeySet,
    len: u32,
}

impl Repeats {
    /// Follows a stream that has just had an event added.
    pub fn note_last(&mut self, events: &[Event]) {
        let time_back = |back: u32| stated(events.iter().nth_back(back as usize)?.stamp);
        if time_back(0) > self.latest {
            (self.latest, self.latest_from) = (time_back(0), events.len() as u32 - 1);
        }
        self.latest_unsearched = self.latest_unsearched.max(time_back(SEARCHED));
    }

    pub fn drop_index(&mut self) {
        self.index = None;
    }
}

impl Stream {
    /// Whether it has been told this already.
    pub(super) fn has(&mut self, event: &Event, words: Words) -> bool {
        let time = stated(event.stamp);
        if time > self.repeats.latest {
            return false;
        }
        if time > self.repeats.latest_unsearched {
            let is_latest = time == self.repeats.latest;
            let searched =
                if is_latest { self.repeats.latest_from } else { self.len().saturating_sub(SEARCHED) }..self.len();
            let is_alike = |&index: &u32| {
                let known = self.event(index);
                (known.stamp.time, known.key) == (event.stamp.time, event.key)
                    && discriminant(&known.content) == discriminant(&event.content)
            };
            return searched.filter(is_alike).any(|index| self.fingerprint(index) == fingerprint(event, words));
        }
        let mut index = self.repeats.index.take().unwrap_or_default();
        let unindexed = std::mem::replace(&mut index.len, self.len())..self.len();
        index.known.extend(unindexed.map(|index| self.fingerprint(index)));
        self.repeats.index.insert(index).known.contains(&fingerprint(event, words))
    }

    fn fingerprint(&self, index: u32) -> Key {
        fingerprint(self.event(index), self.words(index))
    }
}

fn stated(stamp: Stamp) -> Option<Millis> {
    (stamp.grade == Grade::Stated).then_some(stamp.time)
}

/// The same for an event that is told twice, whatever has been dropped of it since.
fn fingerprint(event: &Event, words: Words) -> Key {
    let content = match &event.content {
        Content::End { outcome, .. } => digest(outcome),
        content if content.entry_kind().is_some() => digest(content),
        content => digest(&(content, words)),
    };
    event.key.and_number(content).and_number(digest(&(stated(event.stamp), event.stamp.channel)))
}
