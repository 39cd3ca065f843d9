//! Twins start in any order, but the call that returns first is that of the one that ended first.
//!
//! So after `links` has paired them by their starts, each return in turn may swap the calls of two of them.

use super::links::{Offer, Pairs, SKEW_MS, Seeker};
use crate::event::{SortKey, Stamp};
use crate::hash::{Key, KeyMap, digest};
use crate::identity::{AgentId, MAIN};
use crate::view::Millis;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Twins {
    /// The ends of the agents that have no task, by their kind.
    ends: BTreeSet<(u64, SortKey, AgentId)>,
    returns: BTreeSet<(SortKey, Key)>,
    /// In order, each with the time of the return that led to it.
    swaps: Vec<(Millis, AgentId, AgentId)>,
    /// The returns from this time on have not been looked at.
    open_from: Option<Millis>,
}

/// The same for agents that nothing tells apart.
fn kind(seeker: &Seeker) -> Option<u64> {
    seeker.task.is_none().then(|| digest(&(seeker.kind, seeker.parent)))
}

fn swap(pairs: &mut Pairs, a: AgentId, b: AgentId) {
    let [of_a, of_b] = [a, b].map(|agent| pairs.calls.get(&agent).copied());
    pairs.set(a, of_b);
    pairs.set(b, of_a);
}

impl Twins {
    /// Undoes the swaps that something at this time may bear on.
    pub fn doubt_after(&mut self, stamp: Stamp, pairs: &mut Pairs) {
        let from = stamp.firm().map_or(Millis::MIN, |time| time.saturating_sub(SKEW_MS));
        while let Some((_, a, b)) = self.swaps.pop_if(|&mut (time, ..)| time >= from) {
            swap(pairs, a, b);
        }
        self.open_from = Some(self.open_from.map_or(from, |known| known.min(from)));
    }

    pub fn change_seeker(&mut self, agent: AgentId, old: Option<Seeker>, new: Option<Seeker>, pairs: &mut Pairs) {
        let entry = |seeker: Seeker| Some((kind(&seeker)?, seeker.end?.key(), agent));
        old.iter().chain(&new).filter_map(|seeker| seeker.end).for_each(|end| self.doubt_after(end, pairs));
        if let Some(old) = old.and_then(entry) {
            self.ends.remove(&old);
        }
        self.ends.extend(new.and_then(entry));
    }

    pub fn change_offer(&mut self, call: Key, old: Option<Offer>, new: Option<Offer>, pairs: &mut Pairs) {
        let entry = |offer: Offer| Some((offer.end?.key(), call));
        old.iter().chain(&new).filter_map(|offer| offer.end).for_each(|end| self.doubt_after(end, pairs));
        if let Some(old) = old.and_then(entry) {
            self.returns.remove(&old);
        }
        self.returns.extend(new.and_then(entry));
    }

    pub fn settle(&mut self, seekers: &FxHashMap<AgentId, Seeker>, offers: &KeyMap<Offer>, pairs: &mut Pairs) {
        let Some(from) = self.open_from.take() else { return };
        for &(returned, call) in self.returns.range(((from, 0), Key(0))..) {
            let Some((&holder, kind)) =
                pairs.agents.get(&call).and_then(|holder| Some((holder, kind(&seekers[holder])?)))
            else {
                continue;
            };
            let latest = (returned.0.saturating_add(SKEW_MS), u32::MAX);
            let latest = seekers[&holder].end.map_or(latest, |end| end.key().min(latest));
            let (offer, called) = (offers[&call], offers[&call].start.key());
            let ended_before = self.ends.range((kind, called.min(latest), MAIN)..(kind, latest, MAIN)).rev();
            let with_calls = ended_before.filter_map(|&(.., twin)| Some((twin, offers[pairs.calls.get(&twin)?])));
            let unreturned = with_calls.take_while(|(_, other)| other.end.is_none_or(|end| end.key() > returned));
            let fits = |&(twin, other): &(AgentId, Offer)| {
                could_start(offer, &seekers[&twin]) && could_start(other, &seekers[&holder])
            };
            if let Some((twin, _)) = unreturned.filter(fits).last() {
                swap(pairs, holder, twin);
                self.swaps.push((returned.0, holder, twin));
            }
        }
    }
}

fn could_start(offer: Offer, seeker: &Seeker) -> bool {
    seeker.start.is_after(offer.start) && offer.end.is_none_or(|end| end.is_after(seeker.start))
}
