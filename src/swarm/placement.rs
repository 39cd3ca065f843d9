//! Finds the session and the agent that an event is about, and makes them if they are new.

use super::Swarm;
use super::context::SessionKey;
use super::evidence::Evidence;
use super::session::{MAIN, Session};
use crate::event::{Actor, Fact, Profile, Who};
use crate::hash::{Table, fingerprint};
use crate::view::Millis;
use slotmap::Key;

/// What a directory entry is looked up by.
#[derive(Clone, Copy)]
pub(super) enum By {
    SessionId,
    /// An agent's id in the model.
    Id,
    /// A subagent's id from its producer.
    Key,
}

#[derive(Default)]
pub(super) struct Directory {
    places: Table<(SessionKey, u32)>,
    /// There is an entry for most records, so each holds only its session's slot, and `slots` has the rest.
    holders: Table,
    slots: Vec<SessionKey>,
    /// The session of the last event, which is nearly always that of the next.
    latest: SessionKey,
}

impl Directory {
    pub fn get(&self, by: By, name: &str) -> Option<(SessionKey, usize)> {
        self.places.get(fingerprint(by as u64, name)).map(|(session, agent)| (session, agent as usize))
    }

    /// Notes that a session holds a record. If one held it before, gives that one instead.
    pub fn hold(&mut self, record: u64, session: SessionKey) -> Option<SessionKey> {
        let slot = session.data().as_ffi() as u32;
        if self.slots.len() <= slot as usize {
            self.slots.resize(slot as usize + 1, session);
        }
        self.slots[slot as usize] = session;
        let (&mut holder, is_new) = self.holders.slot(record, slot);
        (!is_new).then(|| self.slots[holder as usize])
    }

    /// Forgets the sessions that are gone, before their slots can be used again.
    pub fn retain(&mut self, exists: &dyn Fn(SessionKey) -> bool) {
        self.places.retain(|_, (session, _)| exists(session));
        self.holders.retain(|_, slot| exists(self.slots[slot as usize]));
    }

    fn set(&mut self, by: By, name: &str, session: SessionKey, agent: usize) {
        self.places.insert(fingerprint(by as u64, name), (session, agent as u32));
    }
}

impl Swarm {
    pub(super) fn session_named(&mut self, id: &str, unplaced: bool) -> SessionKey {
        if self.sessions.get(self.directory.latest).is_some_and(|session| crate::scan::is_same(&session.id, id)) {
            return self.directory.latest;
        }
        let key = self.directory.get(By::SessionId, id).map(|(key, _)| key).unwrap_or_else(|| {
            let key = self.sessions.insert_with_key(|key| Session::new(key, id, unplaced));
            self.directory.set(By::SessionId, id, key, MAIN);
            self.directory.set(By::Id, &self.sessions[key].agents[MAIN].id, key, MAIN);
            self.charge(key);
            self.apply_early_states(key);
            key
        });
        self.directory.latest = key;
        key
    }

    /// The session that holds a subagent, if only for now.
    fn holder(&self, actor: Actor) -> Option<SessionKey> {
        let (Actor::Id(key) | Actor::Global(key)) = actor else { return None };
        self.directory.get(By::Key, key).map(|(session, _)| session)
    }

    /// The session that a subagent is known to be in.
    fn placed(&self, actor: Actor) -> Option<SessionKey> {
        self.holder(actor).filter(|&session| !self.sessions[session].unplaced)
    }

    pub(super) fn session_of(&mut self, who: Who, fact: &Fact, owner: Option<&str>) -> SessionKey {
        let is_global = matches!(who.agent, Actor::Global(_));
        if let Some(id) = who.session.filter(|_| !is_global) {
            return self.session_named(id, false);
        }
        let relative = match *fact {
            Fact::Describe(Profile { parent, .. }) => parent,
            Fact::SameAs(other) => Some(Actor::Global(other)),
            _ => None,
        };
        let known = self.placed(who.agent).or_else(|| self.placed(relative?));
        let known = known.or_else(|| self.holder(who.agent).filter(|_| who.session.is_none()));
        known.unwrap_or_else(|| match (who.session, owner) {
            (Some(id), _) => self.session_named(id, false),
            (None, None) => self.session_named("(unplaced)", true),
            (None, Some(owner)) => self.session_named(&format!("(unplaced in {owner})"), true),
        })
    }

    pub(super) fn agent_for(&mut self, key: SessionKey, actor: Actor, fact: &Fact, evidence: &Evidence) -> usize {
        let agent = match actor {
            Actor::Main => return MAIN,
            Actor::Id(id) => self.subagent(key, id, false),
            Actor::Global(id) | Actor::Part(id) => self.subagent(key, id, true),
            Actor::OfCall(call) => self.sessions[key].claimant(call).unwrap_or_else(|| {
                let agent = self.subagent(key, call, false);
                let (session, profile) = (&mut self.sessions[key], Profile { call: Some(call), ..Profile::default() });
                session.agents[agent].stands_in = true;
                session.apply(agent, Fact::Describe(profile), evidence, &mut self.cx);
                agent
            }),
            Actor::Named(name) => self.namesake(key, name, fact, evidence),
        };
        match *fact {
            Fact::SameAs(other) => {
                let other = self.subagent(key, other, true);
                self.merge(key, other, agent)
            }
            Fact::Describe(Profile { parent, call, .. }) => {
                if let Some(parent @ (Actor::Id(id) | Actor::Global(id))) = parent {
                    let parent = self.subagent(key, id, matches!(parent, Actor::Global(_)));
                    self.sessions[key].name_parent(agent, parent, evidence, self.cx.now);
                }
                let session = &self.sessions[key];
                let stand_in =
                    call.and_then(|call| session.claimant(call)).filter(|&other| session.agents[other].stands_in);
                stand_in.map_or(agent, |stand_in| self.merge(key, stand_in, agent))
            }
            _ => agent,
        }
    }

    /// Finds or makes a subagent. One that was kept aside until its session was known moves in, with its descendants.
    pub(super) fn subagent(&mut self, key: SessionKey, id: &str, global: bool) -> usize {
        if let Some(agent) = self.sessions[key].find(id) {
            return agent;
        }
        let mut arrivals = Vec::new();
        let agent = self.admit(key, id, global, &mut arrivals);
        while let Some((id, global, parent)) = arrivals.pop() {
            let child = self.sessions[key].find(&id).unwrap_or_else(|| self.admit(key, &id, global, &mut arrivals));
            self.sessions[key].agents[parent].named_by.push(child);
        }
        agent
    }

    /// The children that it had while it was kept aside are added to `arrivals`, each with its new parent.
    fn admit(&mut self, key: SessionKey, id: &str, global: bool, arrivals: &mut Vec<(String, bool, usize)>) -> usize {
        let aside = self.directory.get(By::Key, id).filter(|&(session, agent)| {
            let holder = &self.sessions[session];
            holder.unplaced && session != key && !holder.agents[agent].moved_out
        });
        // An id that is meant to be unique can still turn up in two sessions.
        let is_free = |wanted: &str| {
            let holder = self.directory.get(By::Id, wanted).filter(|&holder| Some(holder) != aside);
            holder.is_none_or(|(session, agent)| self.sessions[session].agents[agent].moved_out)
        };
        let model_id = self.sessions[key].id_for(id, global, &is_free);
        let agent = self.sessions[key].add_agent(model_id, id, global);
        self.directory.set(By::Key, id, key, agent);
        self.directory.set(By::Id, &self.sessions[key].agents[agent].id, key, agent);
        let Some((from, old)) = aside else { return agent };
        let agents = &self.sessions[from].agents;
        for &child in agents[old].named_by.iter().filter(|&&child| !agents[child].moved_out) {
            arrivals.push((agents[child].key.clone(), agents[child].global, agent));
        }
        self.relocate((from, old), (key, agent), Millis::MAX);
        self.sessions[from].note_moved_out(old, &mut self.cx);
        agent
    }

    /// Makes one agent of two. The earlier one keeps its id in the model if it is the only one that was shown.
    fn merge(&mut self, key: SessionKey, earlier: usize, later: usize) -> usize {
        let agents = &self.sessions[key].agents;
        if earlier == later {
            return later;
        }
        let (from, to) =
            if agents[earlier].exists && !agents[later].exists { (later, earlier) } else { (earlier, later) };
        let names = [agents[earlier].key.clone(), agents[later].key.clone()];
        self.relocate((key, from), (key, to), Millis::MAX);
        for name in &names {
            self.sessions[key].alias(name, to);
            self.directory.set(By::Key, name, key, to);
        }
        let ([_, name], state) = (names, &mut self.sessions[key].agents[to]);
        (state.key, state.stands_in) = (name, false);
        to
    }

    /// Moves a main agent's evidence up to a time, or all of a subagent's.
    pub(super) fn relocate(&mut self, from: (SessionKey, usize), to: (SessionKey, usize), until: Millis) {
        let holds = self.stir(from.0).agents[from.1].holds.clone();
        let parcel = self.sessions[from.0].take_evidence(from.1, until, &self.cx);
        self.stir(to.0);
        self.sessions[to.0].put_evidence(to.1, parcel, &mut self.cx);
        holds.into_iter().for_each(|hold| self.add_to_hold(hold, to.0, to.1));
        for owner in self.sessions[from.0].owners.clone() {
            self.tie(to.0, Some(&owner));
        }
    }

    fn namesake(&mut self, key: SessionKey, name: &str, fact: &Fact, evidence: &Evidence) -> usize {
        let (session, is_end) = (&mut self.sessions[key], matches!(fact, Fact::End(_)));
        // The events of one record are about one agent, whichever of them comes first.
        if let Some(agent) = session.namesake_of_record(evidence.identity()) {
            return agent;
        }
        let started = match fact {
            Fact::End(ending) => {
                evidence.origin.stamp.at().zip(ending.duration).map(|(end, ran)| end.saturating_sub(ran))
            }
            _ => None,
        };
        let is_start = matches!(fact, Fact::Start { .. });
        let agent =
            (!is_start).then(|| session.likeliest_namesake(name, started, is_end)).flatten().unwrap_or_else(|| {
                let id = self.sessions[key].next_namesake(name);
                let agent = self.subagent(key, &id, false);
                if !is_end {
                    self.sessions[key].open_namesake(name, agent);
                }
                agent
            });
        self.sessions[key].note_namesake_of_record(evidence.identity(), agent);
        agent
    }
}
