//! From an address to the agent that it stands for. This is a pure function of the clues, whatever their order.

use super::clues::{ClueIndex, Clues, Topic};
use super::forks::Forks;
use crate::collections::sort;
use crate::event::{Address, Naming};
use crate::hash::Key;
use crate::journal::{Journal, StreamId};
use crate::view::Millis;
use std::sync::Arc;

/// How many links (aliases, parents, owners of parts) are followed for one address.
pub(super) const MAX_LINKS: usize = 256;

/// An agent, by its session's id and its own name.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Home {
    pub session: Arc<str>,
    /// The session stands in for one that is not known.
    pub unplaced: bool,
    /// None for the main agent.
    pub agent: Option<Name>,
    /// The agent that the session which it named turned out to be.
    pub under: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Name {
    /// The producer's id for it now.
    pub key: Arc<str>,
    /// What its id in the model is made of. That stays an earlier id, if the agent was shown live under one.
    pub label: Arc<str>,
    /// Its session may yet change, so that is no part of its id.
    pub roaming: bool,
    /// It stands in for the unknown owner of some part.
    pub placeholder: bool,
}

impl Name {
    pub fn local(id: &Arc<str>) -> Self {
        Self { key: id.clone(), label: id.clone(), roaming: false, placeholder: false }
    }
}

pub(super) struct Resolver<'a> {
    journal: &'a Journal,
    clues: &'a ClueIndex,
    forks: &'a Forks,
    /// The pane whose unplaced session takes what has no other.
    owner: Option<&'a str>,
    /// The addresses that are being resolved, by which a circle is noticed.
    path: Vec<Key>,
    links: usize,
    /// All that was looked up. The answer holds until one of these changes.
    pub consulted: Vec<Key>,
}

impl<'a> Resolver<'a> {
    pub fn new(journal: &'a Journal, clues: &'a ClueIndex, forks: &'a Forks, owner: Option<&'a str>) -> Self {
        Self { journal, clues, forks, owner, path: Vec::new(), links: 0, consulted: Vec::new() }
    }

    pub fn gave_up(&self) -> bool {
        self.links > MAX_LINKS
    }

    /// Begins another question, with all its links to spend.
    pub fn afresh(&mut self) -> &mut Self {
        if !self.gave_up() {
            self.links = 0;
        }
        self
    }

    pub fn place(&mut self, address: &Address) -> Home {
        self.follow(address).filter(|_| !self.gave_up()).unwrap_or_else(|| self.as_told(address))
    }

    /// The agent that a stream names as its parent, and the call of that agent's in which it ran.
    pub fn parent(&mut self, stream: StreamId) -> Option<(Home, Option<Arc<str>>)> {
        let clues = self.clues.of(stream);
        let parent = clues.parent.get().or(clues.under_main.as_ref())?;
        let home = self.follow(parent).filter(|home| !home.agent.as_ref().is_some_and(|name| name.placeholder))?;
        Some((home, self.call_of(parent)))
    }

    /// None if the link leads in a circle, or too far.
    fn follow(&mut self, address: &Address) -> Option<Home> {
        let key = roaming_id(address).map_or_else(|| address.key(), |id| Topic::Roaming(id).key());
        self.links += usize::from(address.name.is_some());
        if self.path.contains(&key) || self.gave_up() {
            return None;
        }
        self.path.push(key);
        let home = match (address.naming, &address.name, &address.session) {
            (Naming::Id, Some(id), Some(session)) => self.local(address, session, id),
            (Naming::Id | Naming::Global, Some(id), _) => self.roaming(address, id),
            (Naming::OfCall, Some(call), _) => self.started_by(address, call),
            (Naming::Part, Some(id), _) => self.part(address, id),
            (_, name, session) => self.within(session.as_ref(), name.as_ref().map(Name::local)),
        };
        self.path.pop();
        Some(home)
    }

    /// Follows a link to another name of the same agent. The answer is then the same whichever name is asked for.
    fn forward(&mut self, address: &Address) -> Option<Home> {
        let own = self.path.pop();
        let home = self.follow(address);
        self.path.extend(own);
        home
    }

    fn as_told(&self, address: &Address) -> Home {
        let agent =
            address.name.as_ref().map(|id| Name { placeholder: address.naming == Naming::Part, ..Name::local(id) });
        let session = address.session.clone().unwrap_or_else(|| unplaced_session(self.owner));
        Home { session, unplaced: address.session.is_none(), agent, under: None }
    }

    fn streams(&mut self, topic: Topic) -> impl Iterator<Item = StreamId> + Clone + use<'a> {
        let key = topic.key();
        self.consulted.push(key);
        self.clues.streams(key)
    }

    fn clues_at(&mut self, session: Option<&str>, naming: Naming, name: Option<&str>) -> Option<&'a Clues> {
        let key = Address::key_of(session, naming, name);
        self.consulted.push(key);
        self.journal.find(key).filter(|&stream| self.journal[stream].len() > 0).map(|stream| self.clues.of(stream))
    }

    /// The stream that began first. A copy begins when its origin does, and gives way to it.
    fn earliest(&mut self, streams: impl Iterator<Item = StreamId>) -> Option<&'a Address> {
        let (journal, clues) = (self.journal, self.clues);
        let began = |stream: StreamId| clues.of(stream).first.unwrap_or(Millis::MAX);
        let streams: Vec<_> = streams.collect();
        let start = streams.iter().map(|&stream| began(stream)).min()?;
        let tied = streams.into_iter().filter(|&stream| began(stream) == start);
        let mut tied: Vec<_> = tied.map(|stream| &journal[stream].address).collect();
        let first = *tied.iter().min()?;
        // Asking about no more sessions than decide it keeps each of many copies from watching all the others.
        if tied.len() == 1 || !self.is_in_copy(first) {
            return Some(first);
        }
        sort(&mut tied);
        tied.into_iter().find(|address| !self.is_in_copy(address)).or(Some(first))
    }

    fn is_in_copy(&mut self, address: &Address) -> bool {
        address.session.as_deref().is_some_and(|session| {
            self.consulted.push(super::forks::topic(session));
            !self.forks.routes(session).is_empty()
        })
    }

    /// An agent of the session with this id. That session may have turned out to be another, or a subagent of one.
    fn within(&mut self, session: Option<&Arc<str>>, agent: Option<Name>) -> Home {
        let main = Address { session: session.cloned(), naming: Naming::Main, name: None };
        let owner = self.clues_at(session.map(|id| &**id), Naming::Main, None).and_then(|clues| clues.owner.get());
        let adopted = owner.and_then(|(owner, _)| self.follow(owner));
        match adopted.filter(|home| !home.unplaced && Some(&home.session) != session) {
            Some(home) if agent.is_none() => home,
            Some(home) => Home { under: home.agent.clone(), agent, ..home },
            None => Home { agent, ..self.as_told(&main) },
        }
    }

    /// A subagent whose id is unique within its session.
    fn local(&mut self, address: &Address, session: &Arc<str>, id: &Arc<str>) -> Home {
        let clues = self.clues_at(Some(session), Naming::Id, Some(id));
        if let Some(home) = clues.and_then(|clues| self.began_as(address, clues)) {
            return home;
        }
        let label = clues.and_then(|clues| self.shown_before(Some(session), &[clues]));
        let home =
            self.within(Some(session), Some(Name { key: id.clone(), ..label.unwrap_or_else(|| Name::local(id)) }));
        let journal = self.journal;
        let global = self.streams(Topic::Roaming(id)).find(|&stream| journal[stream].address.naming == Naming::Global);
        let global = global.and_then(|stream| self.forward(&journal[stream].address));
        global.filter(|global| global.session == home.session).unwrap_or(home)
    }

    /// The agent that shares a token with this one and began before it.
    fn began_as(&mut self, address: &Address, clues: &Clues) -> Option<Home> {
        let holders: Vec<_> = clues.tokens.iter().flat_map(|&token| self.streams(Topic::Token(token))).collect();
        let first = self.earliest(holders.into_iter())?;
        let is_itself = first == address || roaming_id(first).is_some_and(|id| Some(id) == roaming_id(address));
        if is_itself { None } else { self.forward(first) }
    }

    /// The agent that once went by this id.
    fn successor(&mut self, id: &str) -> Option<&'a Address> {
        let claimants = self.streams(Topic::Formerly(id));
        self.earliest(claimants)
    }

    /// A subagent that is found by its id alone.
    fn roaming(&mut self, address: &Address, id: &Arc<str>) -> Home {
        let successor = self.successor(id).filter(|successor| successor.name.as_ref() != Some(id));
        if let Some(home) = successor.and_then(|successor| self.forward(successor)) {
            return home;
        }
        let (journal, index) = (self.journal, self.clues);
        let mut streams: Vec<_> = self.streams(Topic::Roaming(id)).collect();
        let own: Vec<_> = streams.iter().map(|&stream| index.of(stream)).collect();
        if let Some(home) = own.iter().find_map(|clues| self.began_as(address, clues)) {
            return home;
        }
        if let Some(home) = own.iter().find_map(|clues| self.claimant_of_parent(address, clues)) {
            return home;
        }
        let locals = self.streams(Topic::Local(id));
        let is_global = |&stream: &StreamId| journal[stream].address.naming == Naming::Global;
        if address.naming == Naming::Id && !streams.iter().any(is_global) {
            let local = self.earliest(locals.clone());
            if let Some(home) = local.and_then(|local| self.forward(local)) {
                return home;
            }
        }
        let is_global = streams.iter().any(is_global);
        for former in own.iter().flat_map(|clues| &clues.former_ids) {
            streams.extend(self.streams(Topic::Roaming(former)));
        }
        let place = self.session_for(address, &streams, locals);
        let label = self.shown_before(Some(&place.session), &own);
        let name = label
            .unwrap_or_else(|| Name { roaming: (is_global || place.unplaced) && !own.is_empty(), ..Name::local(id) });
        Home { agent: Some(Name { key: id.clone(), ..name }), ..place }
    }

    /// A trace knows an agent by the call that it ran in. Another source may say which agent that call started.
    fn claimant_of_parent(&mut self, address: &Address, clues: &'a Clues) -> Option<Home> {
        let call = self.call_of(clues.parent.get()?)?;
        let claimant = &self.journal[self.claimant(address.session.as_deref(), &call)?].address;
        if claimant.name == address.name { None } else { self.forward(claimant) }
    }

    /// Where an agent with these streams is: with the part that it ran in, where it was first said to be, or with its parent.
    fn session_for(&mut self, address: &Address, streams: &[StreamId], locals: impl Iterator<Item = StreamId>) -> Home {
        let (journal, index) = (self.journal, self.clues);
        let parents = streams.iter().map(|&stream| &index.of(stream).parent);
        let parent = parents.reduce(|best, other| best.or(other)).and_then(|parent| parent.get());
        let placed = streams.iter().copied().filter(|&stream| journal[stream].address.session.is_some());
        let said = self.earliest(placed).or_else(|| self.earliest(locals)).or(streams.is_empty().then_some(address));
        let said = said.and_then(|address| address.session.as_ref());
        let parent = parent.filter(|parent| said.is_none() || parent.naming == Naming::Part);
        match parent.and_then(|parent| self.follow(parent)).filter(|home| said.is_none() || !home.unplaced) {
            Some(home) => Home { under: None, ..home },
            None if said.is_some() => self.within(said, address.name.as_ref().map(Name::local)),
            None => {
                let first = streams.iter().map(|&stream| index.of(stream)).min_by_key(|clues| clues.arrival);
                let session = unplaced_session(first.and_then(|clues| clues.first_owner.as_deref()));
                Home { session, unplaced: true, agent: None, under: None }
            }
        }
    }

    /// The name under which an agent was shown live before its present id was known: an earlier id, or its call's.
    fn shown_before(&mut self, session: Option<&Arc<str>>, own: &[&'a Clues]) -> Option<Name> {
        let (index, mut earlier) = (self.clues, Vec::new());
        for clues in own {
            for id in &clues.former_ids {
                // Where several agents claim one id, only its successor can be the one that was shown under it.
                let successor = self.successor(id).and_then(|successor| self.journal.find(successor.key()));
                if !successor.is_some_and(|stream| std::ptr::eq(index.of(stream), *clues)) {
                    continue;
                }
                let proofs = self.streams(Topic::Roaming(id)).filter_map(|stream| index.of(stream).proof);
                earlier.extend(proofs.map(|proof| (proof, Name { roaming: true, ..Name::local(id) })));
            }
            if let Some(call) = clues.call.get() {
                let stand_in = self.clues_at(session.map(|id| &**id), Naming::OfCall, Some(call));
                // Where several agents name one call, only one of them can be the one that stood in.
                let proof = stand_in.and_then(|stand_in| stand_in.proof).filter(|_| {
                    self.claimant(session.map(|id| &**id), call)
                        .is_some_and(|stream| std::ptr::eq(index.of(stream), *clues))
                });
                earlier.extend(proof.map(|proof| (proof, Name::local(call))));
            }
        }
        let proven = own.iter().filter_map(|clues| clues.proof).min();
        let ((_, live), name) = earlier
            .into_iter()
            .filter(|(proof, _)| proven.is_none_or(|own| *proof < own))
            .min_by_key(|(proof, _)| *proof)?;
        live.then_some(name)
    }

    fn claimant(&mut self, session: Option<&str>, call: &str) -> Option<StreamId> {
        let claimants = self.streams(Topic::StartedBy(session, call)).chain(self.streams(Topic::StartedBy(None, call)));
        claimants.min_by_key(|&stream| {
            let clues = self.clues.of(stream);
            (clues.proof.is_none(), clues.first.unwrap_or(Millis::MAX), &self.journal[stream].address)
        })
    }

    /// The subagent that a call started. Until one says so, it goes by the call's id.
    fn started_by(&mut self, address: &Address, call: &Arc<str>) -> Home {
        let (journal, stand_in) = (self.journal, self.within(address.session.as_ref(), Some(Name::local(call))));
        let claimant = self.claimant(address.session.as_deref(), call);
        let home = claimant.and_then(|stream| self.forward(&journal[stream].address));
        home.filter(|home| !home.unplaced || stand_in.unplaced).unwrap_or(stand_in)
    }

    fn owner_of(&mut self, part: &str) -> Option<&'a (Arc<Address>, Option<Arc<str>>)> {
        let index = self.clues;
        let owners = self.streams(Topic::Part(part)).map(|stream| &index.of(stream).owner);
        owners.reduce(|best, other| best.or(other))?.get()
    }

    fn part(&mut self, address: &Address, id: &Arc<str>) -> Home {
        let owner = self.owner_of(id).and_then(|(owner, _)| self.forward(owner));
        owner.unwrap_or_else(|| {
            self.within(address.session.as_ref(), Some(Name { placeholder: true, ..Name::local(id) }))
        })
    }

    /// The nearest call that a part is, or lies in.
    fn call_of(&mut self, mut part: &'a Address) -> Option<Arc<str>> {
        for _ in 0..MAX_LINKS {
            let (owner, call) = self.owner_of(part.name.as_deref().filter(|_| part.naming == Naming::Part)?)?;
            if call.is_some() {
                return call.clone();
            }
            part = owner;
        }
        None
    }
}

/// The id of a subagent that is found by its id alone.
fn roaming_id(address: &Address) -> Option<&str> {
    let roams = address.naming == Naming::Global || (address.naming == Naming::Id && address.session.is_none());
    address.name.as_deref().filter(|_| roams)
}

fn unplaced_session(owner: Option<&str>) -> Arc<str> {
    owner.map_or("(unplaced)".into(), |owner| format!("(unplaced in {owner})").into())
}
