//! Guesses which call started a subagent, until a source says so: by the task first, then by type and order.
//!
//! Agents choose one after another, each taking the oldest free call that fits. A change undoes the choices from the
//! first that it can affect, and those are made again.

use super::twins::Twins;
use crate::collections::sort;
use crate::event::{SortKey, Stamp};
use crate::hash::{Key, KeyMap};
use crate::identity::{AgentId, MAIN};
use crate::view::{Millis, ToolStatus};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How far an agent's start may seem to lie outside its call, since sources' clocks differ.
pub(super) const SKEW_MS: Millis = 1_000;

/// A subagent that names no call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Seeker {
    pub start: Stamp,
    pub end: Option<Stamp>,
    pub task: Option<Key>,
    pub kind: Option<Key>,
    pub parent: Option<AgentId>,
}

/// A call that asks for a subagent, and that none has named.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Offer {
    pub caller: AgentId,
    pub start: Stamp,
    pub end: Option<Stamp>,
    pub status: ToolStatus,
    pub task: Option<Key>,
    pub kind: Option<Key>,
}

/// What an agent and a call must have in common to be paired.
#[derive(Clone, Copy, Hash)]
enum Likeness {
    Task(Key),
    Type(Key),
    /// The call names no type, and the agent has one or not.
    UntypedCall(bool),
    Any,
}

impl Likeness {
    fn within(self, parent: Option<AgentId>) -> Key {
        Key(crate::hash::digest(&(self, parent)))
    }
}

/// Those of which more is known choose first: their rank, their start and their place.
type Turn = (u8, SortKey, AgentId);
const RANKS: u8 = 6;

impl Seeker {
    fn turn(&self, agent: AgentId) -> Turn {
        let known = if self.task.is_some() { 0 } else { 1 + u8::from(self.kind.is_none()) };
        let start = self.start.firm().map_or((Millis::MAX, self.start.seq), |_| self.start.key());
        (2 * known + u8::from(self.parent.is_none()), start, agent)
    }

    /// The queues that it looks in, in order. An agent whose parent is known can only have come from that one's calls.
    fn queues(&self) -> impl Iterator<Item = Key> + use<> {
        let (first, second) = match (self.task, self.kind) {
            (Some(task), _) => (Likeness::Task(task), None),
            (_, Some(kind)) => (Likeness::Type(kind), Some(Likeness::UntypedCall(true))),
            _ => (Likeness::UntypedCall(false), Some(Likeness::Any)),
        };
        let parent = self.parent;
        [first].into_iter().chain(second).map(move |likeness| likeness.within(parent))
    }
}

/// A call in a queue.
type Place = (Key, SortKey, Key);

impl Offer {
    fn places(self, call: Key) -> impl Iterator<Item = Place> {
        let by_type = self.kind.map_or([true, false].map(|typed| Some(Likeness::UntypedCall(typed))), |kind| {
            [Some(Likeness::Type(kind)), None]
        });
        let likenesses = by_type.into_iter().flatten().chain(self.task.map(Likeness::Task)).chain([Likeness::Any]);
        let queues =
            likenesses.flat_map(move |likeness| [Some(self.caller), None].map(|parent| likeness.within(parent)));
        queues.map(move |queue| (queue, self.start.key(), call))
    }
}

/// Who is paired with what.
#[derive(Default)]
pub(super) struct Pairs {
    pub calls: FxHashMap<AgentId, Key>,
    pub agents: KeyMap<AgentId>,
    /// What each agent that has changed had before.
    before: FxHashMap<AgentId, Option<Key>>,
}

impl Pairs {
    pub fn set(&mut self, agent: AgentId, call: Option<Key>) {
        let old = if let Some(call) = call { self.calls.insert(agent, call) } else { self.calls.remove(&agent) };
        if let Some(old) = old.filter(|old| self.agents.get(old) == Some(&agent)) {
            self.agents.remove(&old);
        }
        self.agents.extend(call.map(|call| (call, agent)));
        self.before.entry(agent).or_insert(old);
    }
}

#[derive(Default)]
pub(super) struct Links {
    seekers: FxHashMap<AgentId, Seeker>,
    offers: KeyMap<Offer>,
    turns: BTreeSet<Turn>,
    /// The turns that have been taken, in order, each with what it took out of the queues.
    taken: Vec<(Turn, Vec<Place>)>,
    queues: BTreeSet<Place>,
    /// The starts of the calls that failed.
    failed: BTreeSet<(Millis, Key)>,
    pairs: Pairs,
    twins: Twins,
}

impl Links {
    pub fn call_of(&self, agent: AgentId) -> Option<Key> {
        self.pairs.calls.get(&agent).copied()
    }

    pub fn agent_of(&self, call: Key) -> Option<AgentId> {
        self.pairs.agents.get(&call).copied()
    }

    pub fn set_seeker(&mut self, agent: AgentId, seeker: Option<Seeker>) {
        let old = self.seekers.get(&agent).copied();
        if old == seeker {
            return;
        }
        let unended = |seeker: Option<Seeker>| seeker.map(|seeker| Seeker { end: None, ..seeker });
        self.doubt_failed_calls();
        if unended(old) != unended(seeker) {
            old.iter().chain(&seeker).for_each(|seeker| self.undo_from(seeker.turn(agent)));
        }
        self.twins.change_seeker(agent, old, seeker, &mut self.pairs);
        if let Some(old) = old {
            self.turns.remove(&old.turn(agent));
            self.seekers.remove(&agent);
        }
        self.turns.extend(seeker.map(|seeker| seeker.turn(agent)));
        self.seekers.extend(seeker.map(|seeker| (agent, seeker)));
    }

    pub fn set_offer(&mut self, call: Key, offer: Option<Offer>) {
        let old = self.offers.get(&call).copied();
        if old == offer {
            return;
        }
        self.doubt_failed_calls();
        let as_open = |offer: Offer| Offer { end: None, status: ToolStatus::Running, ..offer };
        match (old, offer) {
            (Some(old), Some(new @ Offer { end: Some(end), .. }))
                if old == as_open(new) && new.status == ToolStatus::Ok =>
            {
                self.doubt_after(end);
                // It may have been passed over as one that an earlier turn left open.
                if self.agent_of(call).is_none() {
                    self.doubt_after(old.start);
                }
            }
            _ => {
                let stamps = old.iter().chain(&offer).flat_map(|offer| [Some(offer.start), offer.end]);
                stamps.flatten().for_each(|stamp| self.doubt_after(stamp));
                for place in old.into_iter().flat_map(|old| old.places(call)) {
                    self.queues.remove(&place);
                }
                self.queues.extend(offer.into_iter().flat_map(|offer| offer.places(call)));
            }
        }
        self.twins.change_offer(call, old, offer, &mut self.pairs);
        if let Some(old) = old {
            self.failed.remove(&(old.start.time, call));
            self.offers.remove(&call);
        }
        self.failed
            .extend(offer.filter(|offer| offer.status == ToolStatus::Error).map(|offer| (offer.start.time, call)));
        self.offers.extend(offer.map(|offer| (call, offer)));
    }

    pub fn doubt_all(&mut self) {
        self.undo_from((0, (Millis::MIN, 0), MAIN));
    }

    /// Undoes the choices of the agents that may have started after this.
    pub fn doubt_after(&mut self, stamp: Stamp) {
        let from = stamp.firm().map_or(Millis::MIN, |time| time.saturating_sub(SKEW_MS));
        let first = (0..RANKS)
            .find_map(|rank| self.turns.range((rank, (from, 0), MAIN)..).next().filter(|turn| turn.0 == rank));
        if let Some(&first) = first {
            self.undo_from(first);
        }
    }

    /// Whether a failed call started an agent depends on how many calls and agents follow it.
    fn doubt_failed_calls(&mut self) {
        if let Some((_, call)) = self.failed.first() {
            self.doubt_after(self.offers[call].start);
        }
    }

    fn undo_from(&mut self, first: Turn) {
        while let Some(((.., agent), places)) = self.taken.pop_if(|(turn, _)| *turn >= first) {
            self.twins.doubt_after(self.seekers[&agent].start, &mut self.pairs);
            self.queues.extend(places);
            self.pairs.set(agent, None);
        }
    }

    /// Makes the choices that are open, and returns the agents whose guess changed.
    pub fn settle(&mut self, turn_ended_between: impl Fn(Stamp, Stamp) -> bool) -> Vec<AgentId> {
        use std::ops::Bound::{Excluded, Unbounded};
        while let Some(&turn) =
            self.turns.range((self.taken.last().map_or(Unbounded, |&(last, _)| Excluded(last)), Unbounded)).next()
        {
            let ((.., agent), mut places) = (turn, Vec::new());
            let seeker = self.seekers[&agent];
            self.twins.doubt_after(seeker.start, &mut self.pairs);
            if let Some(call) =
                seeker.queues().find_map(|queue| self.choose(turn, queue, &turn_ended_between, &mut places))
            {
                places.extend(self.offers[&call].places(call).filter(|place| self.queues.remove(place)));
                self.pairs.set(agent, Some(call));
            }
            self.taken.push((turn, places));
        }
        self.twins.settle(&self.seekers, &self.offers, &mut self.pairs);
        let before = std::mem::take(&mut self.pairs.before);
        let mut changed: Vec<_> =
            before.into_iter().filter(|&(agent, call)| self.call_of(agent) != call).map(|(agent, _)| agent).collect();
        sort(&mut changed);
        changed
    }

    /// The oldest call in a queue that can have started the agent. Those that can start no later agent either are `passed`.
    fn choose(
        &mut self,
        turn: Turn,
        queue: Key,
        turn_ended_between: impl Fn(Stamp, Stamp) -> bool,
        passed: &mut Vec<Place>,
    ) -> Option<Key> {
        let (agent, seeker) = (turn.2, self.seekers[&turn.2]);
        let whole_queue = (queue, (Millis::MIN, 0), Key(0))..=(queue, (Millis::MAX, u32::MAX), Key(u64::MAX));
        let by_task = seeker.task.is_some();
        while let Some(&place @ (.., call)) = self.queues.range(whole_queue.clone()).next() {
            let offer = self.offers[&call];
            let closed_before = match offer.end {
                Some(end) => precedes(end, seeker.start, by_task),
                None => !by_task && offer.caller == MAIN && turn_ended_between(offer.start, seeker.start),
            };
            if offer.caller == agent || (!closed_before && precedes(seeker.start, offer.start, true)) {
                return None;
            }
            // With more calls than agents, those that failed are the ones that started none.
            let started_none = offer.status == ToolStatus::Error && seeker.end.is_none() && {
                let takers =
                    self.turns.range(turn..).filter(|turn| self.seekers[&turn.2].queues().next() == Some(queue));
                self.queues.range(whole_queue.clone()).count() > takers.count().max(1)
            };
            if !started_none && (!closed_before || (by_task && offer.status == ToolStatus::Ok)) {
                return Some(call);
            }
            self.queues.remove(&place);
            passed.push(place);
        }
        None
    }
}

/// Whether `first` clearly came before `second`. When only order can link the two, what is unknown counts against it.
fn precedes(first: Stamp, second: Stamp, is_lenient: bool) -> bool {
    match (first.firm(), second.firm()) {
        (Some(early), Some(late)) if first.source != second.source => late - early > SKEW_MS * i64::from(is_lenient),
        _ => first.order(second).map_or(!is_lenient, std::cmp::Ordering::is_lt),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seeker(start: Millis, end: Option<Millis>) -> Seeker {
        Seeker { start: Stamp::stated(start), end: end.map(Stamp::stated), ..Seeker::default() }
    }

    fn offer(start: Millis, end: Option<Millis>) -> Offer {
        let status = if end.is_some() { ToolStatus::Ok } else { ToolStatus::Running };
        Offer { caller: MAIN, start: Stamp::stated(start), end: end.map(Stamp::stated), status, task: None, kind: None }
    }

    /// For each agent, the position of its call. Agents are numbered from 1.
    fn guesses(links: &mut Links, agents: usize) -> Vec<Option<u64>> {
        links.settle(|_, _| false);
        (1..=agents as u32).map(|agent| links.call_of(AgentId(agent)).map(|call| call.0)).collect()
    }

    fn at_once(seekers: &[Seeker], offers: &[Offer]) -> Vec<Option<u64>> {
        let mut links = Links::default();
        seekers.iter().zip(1..).for_each(|(&seeker, agent)| links.set_seeker(AgentId(agent), Some(seeker)));
        offers.iter().zip(0..).for_each(|(&offer, call)| links.set_offer(Key(call), Some(offer)));
        guesses(&mut links, seekers.len())
    }

    #[test]
    fn an_agent_takes_the_oldest_call_that_can_have_started_it() {
        let (task, failed) = (Some(Key(7)), Offer { status: ToolStatus::Error, ..offer(1, Some(9)) });
        for (name, seekers, offers, expected) in [
            (
                "in order",
                vec![seeker(3, None), seeker(4, None)],
                vec![offer(1, None), offer(2, None)],
                vec![Some(0), Some(1)],
            ),
            (
                "not one that returned before",
                vec![seeker(5, None)],
                vec![offer(1, Some(2)), offer(3, None)],
                vec![Some(1)],
            ),
            ("not one that came after", vec![seeker(1, None)], vec![offer(2, None)], vec![None]),
            ("not a spare that failed", vec![seeker(5, None)], vec![failed, offer(2, None)], vec![Some(1)]),
            (
                "the task before the order",
                vec![seeker(3, None), Seeker { task, ..seeker(4, None) }],
                vec![Offer { task, ..offer(1, None) }, offer(2, None)],
                vec![Some(1), Some(0)],
            ),
            (
                "twins by their ends",
                vec![seeker(3, None), seeker(4, Some(5))],
                vec![offer(1, Some(6)), offer(2, None)],
                vec![Some(1), Some(0)],
            ),
        ] {
            assert_eq!(at_once(&seekers, &offers), expected, "{name}");
        }
    }

    #[test]
    fn guesses_that_follow_each_change_equal_those_made_at_once() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut times: Vec<Millis> = (1..200).map(|time| time * 300).collect();
            random.shuffle(&mut times);
            let mut span = |random: &mut fastrand::Rng| {
                let (a, b) = (times.pop().unwrap(), times.pop().unwrap());
                (a.min(b), random.bool().then_some(a.max(b)))
            };
            let key = |random: &mut fastrand::Rng| (random.u8(..3) == 0).then(|| Key(random.u64(..2)));
            let (mut links, mut seekers, mut offers) = (Links::default(), Vec::new(), Vec::new());
            for _ in 0..30 {
                let ((start, end), task, kind) = (span(&mut random), key(&mut random), key(&mut random));
                if random.bool() {
                    let at = random.usize(..=seekers.len());
                    let ended = seekers.get(at).map(|&known| Seeker { end: end.map(Stamp::stated), ..known });
                    let new = ended.unwrap_or(Seeker { task, kind, ..seeker(start, end) });
                    seekers.splice(at..(at + 1).min(seekers.len()), [new]);
                    links.set_seeker(AgentId(at as u32 + 1), Some(new));
                } else {
                    let at = random.usize(..=offers.len());
                    let status = if random.u8(..5) == 0 { ToolStatus::Error } else { ToolStatus::Ok };
                    let returned = offers.get(at).map(|&known: &Offer| Offer {
                        end: Some(Stamp::stated(known.start.time + start + 7)),
                        status,
                        ..known
                    });
                    let new = returned.unwrap_or(Offer { task, kind, ..offer(start, end) });
                    offers.splice(at..(at + 1).min(offers.len()), [new]);
                    links.set_offer(Key(at as u64), Some(new));
                }
                assert_eq!(guesses(&mut links, seekers.len()), at_once(&seekers, &offers), "seed {seed}");
            }
        }
    }
}
