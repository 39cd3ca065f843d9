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
            self.admit_copy(named, origin, time);
        }
        let own = self.follow(named, time);
        let Some(holder) = self.directory.hold(record, own) else {
            self.sessions[own].bytes += 30;
            return own;
        };
        let holder = self.follow(holder, time);
        if holder == own {
            return own;
        }
        if let Some(fork) = self.fork_of(holder).filter(|fork| fork.origin == own) {
            self.note_copy(holder, Fork { until: time, ..fork });
            return own;
        }
        let guessed = self.sessions[own].fork.is_none_or(|fork| fork.guessed || fork.origin != holder);
        self.note_copy(own, Fork { origin: holder, until: time, guessed });
        holder
    }

    /// Takes a record's word that it is a copy.
    fn admit_copy(&mut self, copy: SessionKey, origin: SessionKey, time: Millis) {
        if self.follow(copy, time) == origin {
            return;
        }
        let fork = Fork { origin, until: time, guessed: false };
        match self.fork_of(origin) {
            Some(guess) if guess.origin == copy => self.hand_over(copy, Fork { until: time.max(guess.until), ..fork }),
            None if self.follow(copy, Millis::MIN) != origin && self.follow(copy, time) == copy => {
                self.hand_over(copy, fork);
            }
            _ => self.note_copy(copy, fork),
        }
    }

    /// Makes a session the copy of another, which takes its place as the fork of whatever it came from.
    fn hand_over(&mut self, copy: SessionKey, fork: Fork) {
        let inherited = self.sessions[copy].fork.take();
        self.set_fork(fork.origin, inherited);
        self.note_copy(copy, fork);
    }

    fn set_fork(&mut self, copy: SessionKey, fork: Option<Fork>) {
        self.stir(copy).fork = fork;
        if fork.is_some_and(|fork| fork.guessed) && !self.guessed_forks.contains(&copy) {
            self.guessed_forks.push(copy);
        }
    }

    /// A session's fork, with the origin that the last copied record belongs to by now.
    fn fork_of(&self, copy: SessionKey) -> Option<Fork> {
        let fork = self.sessions.get(copy)?.fork?;
        Some(Fork { origin: self.follow(fork.origin, fork.until), ..fork })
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
        if fork.origin == copy {
            return;
        }
        if let Some(known) = self.sessions[copy].fork.filter(|known| known.until >= fork.until) {
            if known.origin != fork.origin && (fork.guessed || !known.guessed) {
                return;
            }
            fork = Fork { until: known.until, guessed: known.guessed && fork.guessed, ..fork };
        }
        self.set_fork(copy, Some(fork));
        let session = &self.sessions[copy];
        let is_copied = |&agent: &usize| {
            let state = &session.agents[agent];
            (agent == MAIN || !state.original) && state.first_time().is_some_and(|first| first <= fork.until)
        };
        for agent in (0..session.agents.len()).filter(is_copied).collect::<Vec<_>>() {
            let key = self.sessions[copy].agents[agent].key.clone();
            let in_origin = if agent == MAIN { MAIN } else { self.subagent(fork.origin, &key, false) };
            self.relocate((copy, agent), (fork.origin, in_origin), fork.until);
        }
        while let Some(workflow) = self.sessions[copy].take_workflow(fork.until) {
            self.stir(fork.origin).put_workflow(workflow);
        }
    }

    /// Where nothing says which of two sessions is the copy, the origin is the one that went on first, or not at all.
    /// It looks at the forks that concern these sessions, which have just been read.
    pub(super) fn judge_forks(&mut self, read: &[SessionKey]) {
        for round in 0..MAX_CHAIN {
            let mut changed = false;
            for copy in self.guessed_forks.clone() {
                let concerned = |fork: &Fork| round > 0 || read.contains(&copy) || read.contains(&fork.origin);
                if let Some(fork) = self.fork_of(copy).filter(|fork| fork.guessed && concerned(fork)) {
                    changed |= self.judge_fork(copy, fork);
                }
            }
            if !changed {
                break;
            }
        }
    }

    /// Says whether the two changed places.
    fn judge_fork(&mut self, copy: SessionKey, fork: Fork) -> bool {
        let [own, other] = [copy, fork.origin].map(|key| self.sessions[key].first_entry_after(fork.until, &self.cx));
        let is_origin = (own, &self.sessions[copy].id) < (other, &self.sessions[fork.origin].id);
        if is_origin {
            self.hand_over(fork.origin, Fork { origin: copy, ..fork });
        } else if fork.origin != copy {
            self.set_fork(copy, Some(fork));
        }
        is_origin
    }
}
