//! Whose word is kept when sources differ. The outcome is the same in whichever order they are heard.

use super::{Channel, Stamp};
use crate::view::Millis;

/// How much an event's word counts: by its channel, then by its time, then by its order of arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Standing(Channel, Millis, u32);

impl Standing {
    /// A later word replaces an earlier one.
    pub fn latest(stamp: Stamp) -> Self {
        Self(stamp.channel, stamp.firm().map_or(Millis::MAX, |_| stamp.steady()), stamp.seq)
    }

    /// The later word holds, whatever its channel.
    pub fn by_time(stamp: Stamp) -> Self {
        Self(Channel::default(), stamp.steady(), stamp.seq)
    }

    pub fn last_to_arrive(stamp: Stamp) -> Self {
        Self(Channel::default(), 0, stamp.seq)
    }

    /// The first word holds. Metadata that has no time comes before all.
    pub fn earliest(stamp: Stamp) -> Self {
        Self(stamp.channel, stamp.firm().map_or(Millis::MAX, |_| -stamp.steady()), !stamp.seq)
    }
}

/// The best word so far on one thing.
#[derive(Clone, Debug)]
pub(crate) struct Ranked<T>(Option<(T, Standing)>);

impl<T> Default for Ranked<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone + PartialEq> Ranked<T> {
    pub fn get(&self) -> Option<&T> {
        self.0.as_ref().map(|(value, _)| value)
    }

    pub fn standing(&self) -> Option<Standing> {
        self.0.as_ref().map(|&(_, standing)| standing)
    }

    pub fn would_take(&self, standing: Standing) -> bool {
        self.standing() < Some(standing)
    }

    /// Returns whether the value changed.
    pub fn offer(&mut self, value: Option<&T>, standing: Standing) -> bool {
        let Some(value) = value.filter(|_| self.would_take(standing)) else { return false };
        let changed = self.get() != Some(value);
        self.0 = Some((value.clone(), standing));
        changed
    }

    /// The better of the two.
    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if other.standing() > self.standing() { other } else { self }
    }
}

impl Ranked<std::sync::Arc<str>> {
    pub fn text(&self) -> Option<&str> {
        self.get().map(|text| &**text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_word_is_kept_in_either_order() {
        let hook = Stamp { channel: Channel::Hook, ..Stamp::stated(9) };
        let (early, late, undated) = (Stamp::stated(1), Stamp::stated(5), Stamp::default());
        for (name, rank, winner, loser) in [
            ("the later", Standing::latest as fn(Stamp) -> Standing, late, early),
            ("the fuller source", Standing::latest, early, hook),
            ("the first", Standing::earliest, early, late),
            ("metadata", Standing::earliest, undated, early),
        ] {
            for offers in [[(true, winner), (false, loser)], [(false, loser), (true, winner)]] {
                let mut kept = Ranked::default();
                for (value, stamp) in offers {
                    kept.offer(Some(&value), rank(stamp));
                }
                assert_eq!(kept.get(), Some(&true), "{name}");
            }
        }
    }
}
