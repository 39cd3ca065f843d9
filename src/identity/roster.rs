//! The sessions and agents that addresses have been resolved to, with their ids in the model and their owners.

use super::resolve::{Home, Name};
use crate::collections::{List, MultiMap, Position, distinct, position};
use crate::hash::{Key, KeyMap};
use crate::journal::StreamId;
use slab::Slab;
use std::ops::Index;
use std::sync::Arc;

position!(SessionId);
position!(
    /// An agent's place in its session.
    AgentId
);

pub(crate) const MAIN: AgentId = AgentId(0);

/// Where the events of one agent come together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Seat {
    pub session: SessionId,
    pub agent: AgentId,
}

pub(crate) struct SessionEntry {
    pub id: Arc<str>,
    /// It holds subagents whose session is unknown, and has no main agent.
    pub unplaced: bool,
    /// In order.
    pub owners: Vec<Arc<str>>,
    pub agents: List<AgentId, AgentEntry>,
    /// How many pairs of a stream and one of its seats there are.
    seated: usize,
}

pub(crate) struct AgentEntry {
    /// Its id in the model.
    pub id: Arc<str>,
    /// The producer's id.
    pub key: Arc<str>,
    /// It stands in for the unknown owner of some part.
    pub placeholder: bool,
    /// Its parent if it names none: the agent that its own session turned out to be.
    pub under: Option<AgentId>,
}

#[derive(Default)]
pub(crate) struct Roster {
    sessions: Slab<SessionEntry>,
    by_session_id: KeyMap<SessionId>,
    /// By their id in the model, and by the producer's ids. Seats that have been left stay in it.
    by_name: MultiMap<Key, Seat>,
    /// Subagents by their session and their id in the model.
    by_place: KeyMap<AgentId>,
    streams: MultiMap<Seat, StreamId>,
    by_owner: MultiMap<Key, SessionId>,
    held_for: MultiMap<(SessionId, Key), StreamId>,
}

impl Index<SessionId> for Roster {
    type Output = SessionEntry;
    fn index(&self, id: SessionId) -> &SessionEntry {
        &self.sessions[id.get()]
    }
}

impl Index<Seat> for Roster {
    type Output = AgentEntry;
    fn index(&self, seat: Seat) -> &AgentEntry {
        &self[seat.session].agents[seat.agent]
    }
}

impl Roster {
    pub fn session(&self, id: &str) -> Option<SessionId> {
        self.by_session_id.get(&Key::of(id)).copied()
    }

    pub fn has(&self, session: SessionId) -> bool {
        self.sessions.contains(session.get())
    }

    pub fn sessions(&self) -> impl Iterator<Item = SessionId> {
        self.sessions.iter().map(|(session, _)| SessionId::new(session))
    }

    /// The seats that an id may stand for: by their id in the model first, then by a session's id, then by a producer's.
    pub fn seats_named(&self, id: &str) -> impl Iterator<Item = Seat> {
        let main = self.session(id).map(|session| Seat { session, agent: MAIN });
        self.by_name.get(id_key(id)).chain(main).chain(self.by_name.get(Key::of(id)))
    }

    /// The streams that have events for a seat, or may have.
    pub fn streams(&self, seat: Seat) -> impl Iterator<Item = StreamId> {
        self.streams.get(seat)
    }

    /// The same for all the seats of a session, in order and each once.
    pub fn streams_in(&self, session: SessionId) -> Vec<StreamId> {
        distinct(self.seats(session).flat_map(|seat| self.streams(seat)).collect())
    }

    pub fn seats(&self, session: SessionId) -> impl Iterator<Item = Seat> + use<> {
        self[session].agents.positions().map(move |agent| Seat { session, agent })
    }

    pub fn is_vacant(&self, session: SessionId) -> bool {
        self[session].seated == 0
    }

    pub fn held_by(&self, owner: &str) -> Vec<SessionId> {
        self.by_owner.get(Key::of(owner)).collect()
    }

    /// Finds or makes the seat of an agent.
    pub(super) fn seat(&mut self, home: &Home) -> Seat {
        let session = self.session(&home.session).unwrap_or_else(|| self.add_session(home));
        let under = home.under.as_ref().map(|name| self.agent(session, name));
        let agent = home.agent.as_ref().map_or(MAIN, |name| self.agent(session, name));
        if let Some(name) = &home.agent {
            let entry = &mut self.sessions[session.get()].agents[agent];
            (entry.key, entry.placeholder, entry.under) = (name.key.clone(), name.placeholder, under);
            self.by_name.insert(Key::of(&*name.key), Seat { session, agent });
        }
        Seat { session, agent }
    }

    fn add_session(&mut self, home: &Home) -> SessionId {
        let (id, mut agents) = (home.session.clone(), List::default());
        let main = AgentEntry { id: escape(&id).into(), key: id.clone(), placeholder: false, under: None };
        let name = id_key(&main.id);
        agents.push(main);
        let entry = SessionEntry { id, unplaced: home.unplaced, owners: Vec::new(), agents, seated: 0 };
        let session = SessionId::new(self.sessions.insert(entry));
        self.by_session_id.insert(Key::of(&*home.session), session);
        self.by_name.insert(name, Seat { session, agent: MAIN });
        session
    }

    pub(super) fn agent(&mut self, session: SessionId, name: &Name) -> AgentId {
        let agents = &mut self.sessions[session.get()].agents;
        let id = [if name.roaming { "" } else { &agents[MAIN].id }, "/", &escape(&name.label)].concat();
        *self.by_place.entry(place_key(session, &id)).or_insert_with(|| {
            let name_key = id_key(&id);
            let agent = agents.push(AgentEntry {
                id: id.into(),
                key: name.key.clone(),
                placeholder: name.placeholder,
                under: None,
            });
            self.by_name.insert(name_key, Seat { session, agent });
            agent
        })
    }

    /// `id` is the one that the stream has for the agent, which may be an earlier one.
    pub(super) fn sit(&mut self, seat: Seat, stream: StreamId, id: Option<&str>) {
        self.sessions[seat.session.get()].seated += usize::from(self.streams.insert(seat, stream));
        if let Some(id) = id {
            self.by_name.insert(Key::of(id), seat);
        }
    }

    pub(super) fn leave(&mut self, seat: Seat, stream: StreamId, id: Option<&str>) {
        self.sessions[seat.session.get()].seated -= usize::from(self.streams.remove(seat, stream));
        if let Some(id) = id.filter(|&id| *self[seat].key != *id) {
            self.by_name.remove(Key::of(id), seat);
        }
    }

    /// Has an owner hold a session for the sake of a stream. Returns whether the owner is new to the session.
    pub(super) fn hold(&mut self, session: SessionId, owner: &Arc<str>, stream: StreamId) -> bool {
        self.held_for.insert((session, Key::of(&**owner)), stream);
        let owners = &mut self.sessions[session.get()].owners;
        let Err(at) = owners.binary_search(owner) else { return false };
        owners.insert(at, owner.clone());
        self.by_owner.insert(Key::of(&**owner), session)
    }

    pub(super) fn let_go(&mut self, session: SessionId, owner: &str, stream: StreamId) {
        let held = (session, Key::of(owner));
        if self.held_for.remove(held, stream) && !self.held_for.has(held) {
            self.sessions[session.get()].owners.retain(|known| **known != *owner);
            self.by_owner.remove(Key::of(owner), session);
        }
    }

    /// The streams for whose sake an owner holds a session.
    pub fn held_for(&self, session: SessionId, owner: &str) -> Vec<StreamId> {
        self.held_for.get((session, Key::of(owner))).collect()
    }

    /// Removes a session in which no stream has a seat.
    pub(super) fn remove(&mut self, session: SessionId) {
        let entry = self.sessions.remove(session.get());
        self.by_session_id.remove(&Key::of(&*entry.id));
        for (agent, AgentEntry { id, key, .. }) in entry.agents.positions().zip(entry.agents.values()) {
            self.by_place.remove(&place_key(session, id));
            self.by_name.remove(id_key(id), Seat { session, agent });
            self.by_name.remove(Key::of(&**key), Seat { session, agent });
        }
    }
}

fn id_key(id: &str) -> Key {
    Key::of("id").and(id)
}

fn place_key(session: SessionId, id: &str) -> Key {
    Key::of(id).and_number(session.0.into())
}

/// Keeps the separators of the model's ids out of a producer's id.
pub(crate) fn escape(id: &str) -> String {
    if !id.bytes().any(|byte| matches!(byte, b'%' | b'/' | b'#')) {
        return id.to_owned();
    }
    id.replace('%', "%25").replace('/', "%2F").replace('#', "%23")
}
