//! When an event happened, as far as can be told. Sources have different clocks, or none.

use super::Channel;
use crate::view::Millis;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// How a time was come by, from the least to the most telling.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) enum Grade {
    /// There is none. `time` is the last that the source gave, and serves only to order entries.
    #[default]
    Undated,
    /// The arrival of a record that is not written as things happen. It is shown only for want of a better one.
    Fallback,
    /// The arrival of a record that is, or the host's date for it.
    Arrival,
    Stated,
}

/// An event's place in a list: its time, then its order of arrival.
pub(crate) type SortKey = (Millis, u32);

/// When and how an event was told.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stamp {
    pub time: Millis,
    /// How far a live source's clock had stepped back. It counts for ordering, and is never shown.
    pub setback: u32,
    /// The order of arrival.
    pub seq: u32,
    /// Tells its source from others.
    pub source: u32,
    pub grade: Grade,
    pub channel: Channel,
    pub live: bool,
    pub repeat: Repeat,
}

/// How a record may repeat what is told elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Repeat {
    #[default]
    No,
    /// It may be a copy from another session.
    MayBeCopy,
    /// It has been found to be one. The journal never says so: `identity` does.
    Copy,
    /// See [`Header::echo`](super::Header::echo).
    Echo,
}

impl Stamp {
    pub fn may_be_copy(self) -> bool {
        self.repeat == Repeat::MayBeCopy
    }

    /// A copy is history, even when it was written just now.
    pub fn copied_if(self, is_copy: bool) -> Self {
        if is_copy { Self { live: false, repeat: Repeat::Copy, ..self } } else { self }
    }

    /// Orders the tellings of one thing, whichever was read first: by their time, and an original before its copies.
    pub fn precedence(self) -> (Millis, bool, u32, u32) {
        (self.steady(), self.repeat == Repeat::Copy, self.source, self.seq)
    }

    pub fn is_echo(self) -> bool {
        self.repeat == Repeat::Echo
    }

    pub fn latest(stamps: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        stamps.into_iter().flatten().reduce(|latest, stamp| if stamp.supersedes(Some(latest)) { stamp } else { latest })
    }

    pub fn at(self) -> Option<Millis> {
        (self.grade != Grade::Undated).then_some(self.time)
    }

    /// Its time, unless that is only a fallback.
    pub fn firm(self) -> Option<Millis> {
        (self.grade >= Grade::Arrival).then_some(self.time)
    }

    /// Its time on a clock that never steps back.
    pub fn steady(self) -> Millis {
        self.time.saturating_add(self.setback.into())
    }

    pub fn key(self) -> SortKey {
        (self.steady(), self.seq)
    }

    /// Which came first, if that can be known.
    pub fn order(self, other: Self) -> Option<Ordering> {
        match (self.at(), other.at()) {
            (Some(_), Some(_)) if self.source != other.source && !self.live && !other.live => {
                Some(self.steady().cmp(&other.steady()))
            }
            (Some(_), Some(_)) => Some(self.key().cmp(&other.key())),
            _ if self.source == other.source => Some(self.seq.cmp(&other.seq)),
            _ if self.live != other.live => Some(self.live.cmp(&other.live)),
            _ => None,
        }
    }

    pub fn is_after(self, other: Self) -> bool {
        self.order(other) == Some(Ordering::Greater)
    }

    /// Whether `later` is there, and known to be after this.
    pub fn is_followed_by(self, later: Option<Self>) -> bool {
        later.is_some_and(|later| later.is_after(self))
    }

    /// Whether nothing in `evidence` is known or suspected to be later than this.
    pub fn closes(self, evidence: Option<Self>) -> bool {
        evidence.is_none_or(|evidence| self.order(evidence).is_some_and(Ordering::is_ge))
    }

    /// The same for what the host said, which follows all live evidence so far, whatever the producers' clocks say.
    pub fn host_closes(self, evidence: Option<Self>) -> bool {
        evidence.is_none_or(|evidence| if evidence.live { evidence.seq < self.seq } else { evidence.time <= self.time })
    }

    /// Whether it is the later of the two. An undated one counts as of its source's last time, so that any three agree.
    pub fn supersedes(self, old: Option<Self>) -> bool {
        old.is_none_or(|old| match self.order(old) {
            Some(Ordering::Equal) => (self.channel, old.precedence()) > (old.channel, self.precedence()),
            _ => self.key() > old.key(),
        })
    }

    /// Puts it in `slot` if it is the later one, and returns whether it was.
    pub fn keep_latest(self, slot: &mut Option<Self>) -> bool {
        let is_later = self.supersedes(*slot);
        if is_later {
            *slot = Some(self);
        }
        is_later
    }
}

/// The first and last of some times. Fallback times count only while there are no others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Extent {
    #[default]
    Empty,
    Fallback(Millis, Millis),
    Firm(Millis, Millis),
}

impl Extent {
    fn range(self) -> Option<(Millis, Millis)> {
        match self {
            Self::Empty => None,
            Self::Fallback(first, last) | Self::Firm(first, last) => Some((first, last)),
        }
    }

    pub fn first(self) -> Option<Millis> {
        self.range().map(|(first, _)| first)
    }

    pub fn last(self) -> Option<Millis> {
        self.range().map(|(_, last)| last)
    }

    pub fn add(&mut self, stamp: Stamp) {
        match stamp.grade {
            Grade::Undated => {}
            Grade::Fallback => self.merge(Self::Fallback(stamp.time, stamp.time)),
            Grade::Arrival | Grade::Stated => self.merge(Self::Firm(stamp.time, stamp.time)),
        }
    }

    pub fn merge(&mut self, other: Self) {
        *self = match (*self, other) {
            (Self::Firm(a, b), Self::Firm(c, d)) => Self::Firm(a.min(c), b.max(d)),
            (Self::Fallback(a, b), Self::Fallback(c, d)) => Self::Fallback(a.min(c), b.max(d)),
            (own @ Self::Firm(..), _) | (own, Self::Empty) => own,
            _ => other,
        };
    }
}

#[cfg(test)]
impl Stamp {
    /// A stamp of history from one source, which arrived in the order of its time.
    pub fn stated(time: Millis) -> Self {
        Self { time, seq: time as u32, grade: Grade::Stated, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_are_ordered_by_what_can_be_known() {
        let dated = |time, source, seq| Stamp { source, seq, ..Stamp::stated(time) };
        let undated = |source, seq, live| Stamp { source, seq, live, ..Stamp::default() };
        let live = |time, setback, seq| Stamp { setback, seq, live: true, ..Stamp::stated(time) };
        for (name, first, second, expected) in [
            ("by time", dated(1, 0, 9), dated(2, 1, 1), Some(Ordering::Less)),
            ("a tie in one source", dated(1, 0, 2), dated(1, 0, 1), Some(Ordering::Greater)),
            ("a tie between files", dated(1, 0, 2), dated(1, 1, 1), Some(Ordering::Equal)),
            ("after a step back", live(500, 0, 1), live(100, 400, 2), Some(Ordering::Less)),
            ("undated in one source", undated(0, 1, false), undated(0, 2, false), Some(Ordering::Less)),
            ("undated in two", undated(0, 1, false), undated(1, 2, false), None),
            ("history before live", undated(0, 2, false), undated(1, 1, true), Some(Ordering::Less)),
        ] {
            assert_eq!(first.order(second), expected, "{name}");
        }
    }

    #[test]
    fn a_fallback_time_gives_way_to_a_firm_one_in_either_order() {
        let stamps = [Stamp { grade: Grade::Fallback, ..Stamp::stated(1) }, Stamp::stated(5), Stamp::stated(3)];
        for order in [[0, 1, 2], [1, 0, 2], [2, 1, 0]] {
            let mut extent = Extent::default();
            order.into_iter().for_each(|index| extent.add(stamps[index]));
            assert_eq!(extent, Extent::Firm(3, 5));
        }
    }
}
