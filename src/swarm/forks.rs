//! History that was copied into a forked or resumed session belongs to its origin, whichever is read first.

use super::Swarm;
use super::context::SessionKey;
use super::session::{Fork, MAIN};
use crate::view::Millis;

/// How many forks of forks are followed.
const MAX_CHAIN: usize = 64;

impl Swarm {
    pub(super) fn forked_from(&self, session: SessionKey) -> Option<&str> {
        Some(&self.sessions.get(self.sessions[session].fork?.origin)?.id)
    }

    /// The session that a record belongs to, given the one that it names and the origin that it may admit to.
    pub(super) fn origin_of(
        &mut self,
        named: SessionKey,
        record: u64,
        time: Millis,
        admitted: Option<&str>,
    ) -> SessionKey {
        if let Some(origin) = admitted.map(|id| self.session_named(id, false)) {
            self.stir(origin).fork.take_if(|fork| fork.origin == named);
            self.note_copy(named, Fork { origin, until: time, guessed: false });
        }
        let own = self.follow(named, time);
        let Some(&(holder, _)) = self.directory.places.get(&record) else {
            self.directory.places.insert(record, (own, 0));
            self.sessions[own].bytes += 40;
            self.memory.change(0, 40);
            return own;
        };
        let holder = self.follow(holder, time);
        if holder == own {
            return own;
        }
        if let Some(fork) = self.sessions[holder].fork.filter(|fork| fork.origin == own) {
            self.note_copy(holder, Fork { until: time, ..fork });
            return own;
        }
        let guessed = self.sessions[own].fork.is_none_or(|fork| fork.guessed || fork.origin != holder);
        self.note_copy(own, Fork { origin: holder, until: time, guessed });
        holder
    }

    fn follow(&self, mut session: SessionKey, time: Millis) -> SessionKey {
        for _ in 0..MAX_CHAIN {
            match self.sessions[session].fork.filter(|fork| time <= fork.until) {
                Some(fork) => session = fork.origin,
                None => break,
            }
        }
        session
    }

    /// Notes that a session's history is a copy up to some time, and hands that part of it back.
    fn note_copy(&mut self, copy: SessionKey, mut fork: Fork) {
        if let Some(known) = self.sessions[copy].fork.filter(|known| known.until >= fork.until) {
            if known.origin != fork.origin && (fork.guessed || !known.guessed) {
                return;
            }
            fork = Fork { until: known.until, guessed: known.guessed && fork.guessed, ..fork };
        }
        self.stir(copy).fork = Some(fork);
        let session = &self.sessions[copy];
        let is_copied = |&agent: &usize| {
            let state = &session.agents[agent];
            state.exists
                && (agent == MAIN || !state.original)
                && state.first_time().is_some_and(|first| first <= fork.until)
        };
        for agent in (0..session.agents.len()).filter(is_copied).collect::<Vec<_>>() {
            let key = self.sessions[copy].agents[agent].key.clone();
            let in_origin = if agent == MAIN { MAIN } else { self.subagent(fork.origin, &key, false) };
            self.relocate((copy, agent), (fork.origin, in_origin), fork.until);
        }
    }

    /// Where nothing says which of two sessions is the copy, the origin is the one that went on first, or not at all.
    pub(super) fn judge_forks(&mut self, sessions: &[SessionKey]) {
        for &copy in sessions {
            let Some(fork) = self.sessions.get(copy).and_then(|session| session.fork).filter(|fork| fork.guessed)
            else {
                continue;
            };
            let [own, other] =
                [copy, fork.origin].map(|key| self.sessions[key].first_entry_after(fork.until, &self.cx));
            if (own, &self.sessions[copy].id) < (other, &self.sessions[fork.origin].id) {
                self.stir(copy).fork = self.sessions[fork.origin].fork.take();
                self.note_copy(fork.origin, Fork { origin: copy, ..fork });
            }
        }
    }
}
