//! When evidence happened, as far as can be told. Sources have different clocks, or none.

use crate::view::Millis;
use std::cmp::Ordering;

/// How a time was come by, from the least to the most telling.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Grade {
    /// There is none. `time` is the last that the source gave, and serves only to order entries.
    Undated,
    /// The arrival of a record that is not written as things happen. It is shown only for want of a better one.
    Fallback,
    /// The arrival of a record that is, or the host's date for it.
    Arrival,
    Stated,
}

/// Packed, since every entry and call holds some.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub(super) struct Stamp {
    pub time: Millis,
    /// The order of arrival.
    pub seq: u32,
    pub source: u32,
    pub grade: Grade,
    pub live: bool,
}

impl Stamp {
    pub const NONE: Self = Self { time: -1, seq: 0, source: 0, grade: Grade::Undated, live: false };

    pub fn at(self) -> Option<Millis> {
        (self.grade != Grade::Undated).then_some(self.time)
    }

    /// Its time, unless that is only a fallback.
    pub fn firm(self) -> Option<Millis> {
        (self.grade >= Grade::Arrival).then_some(self.time)
    }

    /// Its place in a list of entries.
    pub fn key(self) -> (Millis, u32) {
        (self.time, self.seq)
    }

    /// Which came first, if that can be known.
    pub fn order(self, other: Self) -> Option<Ordering> {
        let arrival = self.seq.cmp(&other.seq);
        match (self.at(), other.at()) {
            (Some(_), Some(_)) if self.source != other.source && !self.live && !other.live => {
                Some({ self.time }.cmp(&{ other.time }))
            }
            (Some(_), Some(_)) => Some({ self.time }.cmp(&{ other.time }).then(arrival)),
            _ if self.source == other.source => Some(arrival),
            _ if self.live != other.live => Some(self.live.cmp(&other.live)),
            _ => None,
        }
    }

    pub fn is_after(self, other: Self) -> bool {
        self.order(other) == Some(Ordering::Greater)
    }

    /// Whether nothing in `evidence` is known or suspected to be later than this.
    pub fn closes(self, evidence: Option<Self>) -> bool {
        evidence.is_none_or(|evidence| self.order(evidence).is_some_and(Ordering::is_ge))
    }

    /// The same for what the host said, which follows all live evidence so far, whatever the producers' clocks say.
    pub fn host_closes(self, evidence: Option<Self>) -> bool {
        evidence.is_none_or(|evidence| if evidence.live { evidence.seq < self.seq } else { evidence.time <= self.time })
    }

    /// Puts it in `slot` if it is the later one, and says whether it was.
    pub fn keep_latest(self, slot: &mut Option<Self>) -> bool {
        let later = match *slot {
            // The usual case, which needs no more thought.
            Some(old) if self.source == old.source && self.time >= old.time && self.seq > old.seq => true,
            Some(old) => self.order(old).map_or(self.grade >= old.grade, Ordering::is_gt),
            None => true,
        };
        if later {
            *slot = Some(self);
        }
        later
    }
}

/// The first and last of some times. Fallback times count only while there are no others.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    range: Option<(Millis, Millis)>,
    firm: bool,
}

impl Extent {
    pub fn first(self) -> Option<Millis> {
        self.range.map(|(first, _)| first)
    }

    pub fn last(self) -> Option<Millis> {
        self.range.map(|(_, last)| last)
    }

    pub fn add(&mut self, stamp: Stamp) {
        self.merge(Self { range: stamp.at().map(|time| (time, time)), firm: stamp.firm().is_some() });
    }

    pub fn merge(&mut self, other: Self) {
        match (self.range, other.range) {
            (Some(own), Some(new)) if self.firm == other.firm => {
                self.range = Some((own.0.min(new.0), own.1.max(new.1)))
            }
            (_, Some(_)) if !self.firm => *self = other,
            _ => {}
        }
    }
}

/// Sorts by a key. Every sort goes through this one, since each instance of the sort costs kilobytes of wasm.
pub(super) fn sort_by_key<T: Copy>(items: &mut [T], key: impl Fn(T) -> (i64, u32)) {
    #[inline(never)]
    fn sort(keys: &mut [((i64, u32), usize)]) {
        keys.sort_unstable();
    }
    let mut keys: Vec<_> = items.iter().map(|&item| key(item)).zip(0..).collect();
    sort(&mut keys);
    let unsorted = items.to_vec();
    for (item, (_, from)) in items.iter_mut().zip(keys) {
        *item = unsorted[from];
    }
}
