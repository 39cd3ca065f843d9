//! History that was copied into a forked or resumed session belongs to its origin, whichever is read first.
//!
//! Sessions that share a record are a family. The family is put in order, and each record is that of the first to hold it.

use crate::collections::{sort, sort_by};
use crate::event::{Address, Naming};
use crate::hash::{Key, KeyMap, KeySet};
use crate::journal::{Copyable, Journal, StreamId};
use crate::view::Millis;
use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A session's records up to this time, and after the route before, are that session's.
pub(super) type Route = (Millis, Arc<str>);

/// What changes when a session's routes do.
pub(super) fn topic(session: &str) -> Key {
    Key::of("routes").and(session)
}

/// Sessions go by their own stream.
#[derive(Default)]
pub(super) struct Forks {
    /// The first session that was seen to hold each record.
    holders: KeyMap<StreamId>,
    /// How many of each session's records are in `holders`.
    noted: FxHashMap<StreamId, usize>,
    members: FxHashMap<StreamId, Member>,
    families: Slab<Vec<StreamId>>,
    unjudged: BTreeSet<usize>,
    /// By the key of the session's id.
    routes: KeyMap<Vec<Route>>,
}

#[derive(Default)]
struct Member {
    family: usize,
    /// The session that its records say that they are copies from, and the time of the last that does.
    admitted: Option<Route>,
    /// The time of a record of its own that follows all that it shares. What it adds after that changes nothing.
    parted: Option<Millis>,
}

impl Forks {
    /// Empty for a session that is no copy.
    pub fn routes(&self, session: &str) -> &[Route] {
        if self.routes.is_empty() { &[] } else { self.routes.get(&Key::of(session)).map_or(&[], Vec::as_slice) }
    }

    /// Takes in a session's new records.
    pub fn note_records(&mut self, session: StreamId, records: &[Copyable]) {
        let noted = std::mem::replace(self.noted.entry(session).or_default(), records.len());
        let mut joined = session;
        for record in &records[noted..] {
            let holder = *self.holders.entry(record.key).or_insert(session);
            if holder != session && holder != joined {
                self.join(session, holder);
                joined = holder;
            }
        }
        if let Some(member) = self.members.get(&session)
            && records[noted..].iter().any(|record| member.parted.is_none_or(|parted| record.time <= parted))
        {
            self.unjudged.insert(member.family);
        }
    }

    /// Takes a record's word that it is a copy.
    pub fn admit(&mut self, session: StreamId, origin: &str, time: Millis) {
        let family = self.family_of(session);
        self.unjudged.insert(family);
        self.members
            .entry(session)
            .and_modify(|member| member.admitted = member.admitted.take().max(Some((time, origin.into()))));
    }

    fn family_of(&mut self, session: StreamId) -> usize {
        let found = || Member { family: self.families.insert(vec![session]), ..Member::default() };
        self.members.entry(session).or_insert_with(found).family
    }

    fn join(&mut self, a: StreamId, b: StreamId) {
        let (a, b) = (self.family_of(a), self.family_of(b));
        let (small, large) = if self.families[a].len() <= self.families[b].len() { (a, b) } else { (b, a) };
        if small != large {
            self.unjudged.remove(&small);
            for session in self.families.remove(small) {
                self.members.entry(session).and_modify(|member| member.family = large);
                self.families[large].push(session);
            }
        }
        self.unjudged.insert(large);
    }

    /// Forgets a session that is about to leave the journal.
    pub fn forget(&mut self, session: StreamId, journal: &Journal) {
        self.noted.remove(&session);
        self.routes.remove(&Key::of(id_of(journal, session).as_bytes()));
        for record in &journal[session].copyables {
            if self.holders.get(&record.key) == Some(&session) {
                self.holders.remove(&record.key);
            }
        }
        if let Some(Member { family, .. }) = self.members.remove(&session) {
            self.families[family].retain(|&member| member != session);
            self.unjudged.insert(family);
        }
    }

    /// Works out the routes of the families that changed, and returns the topics of those that differ.
    pub fn judge(&mut self, journal: &Journal) -> Vec<Key> {
        let mut changed = Vec::new();
        for family in std::mem::take(&mut self.unjudged) {
            let sessions = &self.families[family];
            let history = |&session: &StreamId| History {
                id: id_of(journal, session),
                records: sorted(&journal[session].copyables),
                admitted: self.members[&session].admitted.clone(),
            };
            let histories: Vec<_> = sessions.iter().map(history).collect();
            let shared = shared_records(&histories);
            for ((&session, history), routes) in sessions.iter().zip(&histories).zip(route(&histories)) {
                // A holder that was pruned leaves its records to the rest.
                for record in &history.records {
                    self.holders.entry(record.key).or_insert(session);
                }
                let own_tail = history.records.iter().rev().take_while(|record| !shared.contains(&record.key));
                self.members
                    .entry(session)
                    .and_modify(|member| member.parted = own_tail.last().map(|record| record.time));
                let key = Key::of(history.id.as_bytes());
                if self.routes.get(&key).map_or(&[][..], Vec::as_slice) != routes {
                    changed.push(topic(&history.id));
                    self.routes.insert(key, routes);
                }
            }
            if sessions.is_empty() {
                self.families.remove(family);
            }
        }
        changed
    }
}

pub(super) fn session_stream(journal: &Journal, id: &str) -> Option<StreamId> {
    journal.find(Address::key_of(Some(id), Naming::Session, None))
}

fn id_of(journal: &Journal, session: StreamId) -> Arc<str> {
    journal[session].address.session.clone().unwrap_or_default()
}

fn sorted(records: &[Copyable]) -> Vec<Copyable> {
    let mut records = records.to_vec();
    sort(&mut records);
    records.dedup_by_key(|record| (record.time, record.key));
    records
}

struct History {
    id: Arc<str>,
    /// In time order.
    records: Vec<Copyable>,
    admitted: Option<Route>,
}

fn shared_records(family: &[History]) -> KeySet {
    let mut seen = KeySet::default();
    let records = family.iter().flat_map(|history| &history.records);
    records.map(|record| record.key).filter(|&key| !seen.insert(key)).collect()
}

/// Origins first. Where no record says which is the copy, the origin is the one that went on first, or not at all.
fn seniority(family: &[History]) -> Vec<usize> {
    let mut by_records: Vec<usize> = (0..family.len()).collect();
    sort_by(&mut by_records, |&a, &b| {
        let times = |session: usize| family[session].records.iter().map(|record| record.time);
        times(a).cmp(times(b)).then_with(|| family[a].id.cmp(&family[b].id))
    });
    let by_id: FxHashMap<&str, usize> =
        family.iter().enumerate().map(|(session, history)| (&*history.id, session)).collect();
    let origin = |&session: &usize| by_id.get(&*family[session].admitted.as_ref()?.1).copied();
    let (mut order, mut placed) = (Vec::new(), FxHashSet::default());
    for session in by_records {
        let from = order.len();
        order.extend(std::iter::successors(Some(session), origin).take_while(|&session| placed.insert(session)));
        order[from..].reverse();
    }
    order
}

/// The routes of each session.
fn route(family: &[History]) -> Vec<Vec<Route>> {
    let mut routes = vec![Vec::<Route>::new(); family.len()];
    let mut owners = KeyMap::<&Arc<str>>::default();
    for session in seniority(family) {
        let History { id, records, admitted } = &family[session];
        // All before a copy is a copy too, so the records are walked from the last.
        let mut origin = None;
        for record in records.iter().rev() {
            let said = admitted.as_ref().filter(|(until, _)| record.time <= *until).map(|(_, origin)| origin);
            origin = owners.get(&record.key).copied().or(origin).or(said).filter(|&origin| origin != id).or(origin);
            owners.entry(record.key).or_insert(origin.unwrap_or(id));
            if let Some(origin) =
                origin.filter(|&origin| routes[session].last().is_none_or(|(_, later)| later != origin))
            {
                routes[session].push((record.time, origin.clone()));
            }
        }
        routes[session].reverse();
    }
    routes
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A session whose records are known by their times.
    fn session(id: &str, times: &[Millis], admitted: Option<(Millis, &str)>) -> History {
        let records = times.iter().map(|&time| Copyable { time, key: Key(time as u64), source: 0 }).collect();
        History { id: id.into(), records, admitted: admitted.map(|(until, origin)| (until, origin.into())) }
    }

    fn outline(family: &[History]) -> Vec<String> {
        let routes = family.iter().zip(route(family));
        let lines = routes.flat_map(|(copy, routes)| {
            routes.into_iter().map(|(until, origin)| format!("{} to {until}: {origin}", copy.id))
        });
        lines.collect::<BTreeSet<_>>().into_iter().collect()
    }

    #[test]
    fn copied_history_goes_to_its_origin_in_either_order() {
        for (mut family, expected) in [
            (vec![session("b", &[1, 2], None), session("a", &[1, 2, 3], None)], vec!["a to 2: b"]),
            (vec![session("b", &[1, 2, 3], None), session("a", &[1, 2, 4], None)], vec!["a to 2: b"]),
            (vec![session("b", &[1, 2], None), session("a", &[1, 2], None)], vec!["b to 2: a"]),
            (vec![session("b", &[1, 2, 3], Some((2, "a"))), session("a", &[1, 2, 4], None)], vec!["b to 2: a"]),
            (vec![session("b", &[1, 2, 3], Some((2, "unread")))], vec!["b to 2: unread"]),
            (vec![session("b", &[2, 3, 4], None), session("a", &[1, 2, 3, 5], None)], vec!["b to 3: a"]),
            (
                vec![session("a", &[1], None), session("b", &[1, 2], None), session("c", &[1, 2, 3], None)],
                vec!["b to 1: a", "c to 1: a", "c to 2: b"],
            ),
        ] {
            assert_eq!(outline(&family), expected);
            family.reverse();
            assert_eq!(outline(&family), expected);
        }
    }

    #[test]
    fn sessions_that_each_claim_to_copy_the_other_keep_their_records_once() {
        let family = [session("a", &[1, 2], Some((1, "b"))), session("b", &[1, 3], Some((1, "a")))];
        assert_eq!(outline(&family), ["b to 1: a"]);
    }
}
