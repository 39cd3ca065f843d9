//! Who holds which sessions, and the replays of history during which old agents are not judged.

use super::Swarm;
use super::context::SessionKey;
use super::options::{Feed, Replay};
use crate::view::{BackfillStatus, Millis, Notification};

/// Keeps agents from being judged by history that is not all there yet.
#[derive(Default)]
struct Hold {
    agents: Vec<(SessionKey, usize)>,
    sessions: Vec<SessionKey>,
}

struct OpenReplay {
    hold: u32,
    owner: Option<String>,
    is_backfill: bool,
    /// The overlapping backfills that it stands for. Only the last can end it.
    handles: Vec<Replay>,
}

#[derive(Default)]
pub(super) struct Holds {
    /// By id. A free id's place is `None`.
    list: Vec<Option<Hold>>,
    free: Vec<u32>,
    replays: Vec<OpenReplay>,
    handles: u32,
}

impl Holds {
    pub fn has_no_replays(&self) -> bool {
        self.replays.is_empty()
    }

    fn open(&mut self) -> u32 {
        let id = self.free.pop().unwrap_or(self.list.len() as u32);
        self.list.resize_with(self.list.len().max(id as usize + 1), || None);
        self.list[id as usize] = Some(Hold::default());
        id
    }

    fn backfill_of(&self, owner: Option<&str>) -> Option<usize> {
        self.replays.iter().position(|replay| replay.is_backfill && replay.owner.as_deref() == owner)
    }
}

impl Swarm {
    /// Begins a replay. Until it ends, the old agents in it that have no ending are unknown, not abandoned.
    ///
    /// A backfill is announced, covers all the history that its owner feeds, and takes over from an earlier one.
    pub fn begin_replay(&mut self, owner: Option<&str>, is_backfill: bool, now: Millis) -> Replay {
        self.advance(now);
        self.holds.handles = self.holds.handles.wrapping_add(1);
        let handle = Replay(self.holds.handles);
        let index = self.holds.backfill_of(owner).filter(|_| is_backfill).unwrap_or_else(|| {
            let hold = self.holds.open();
            self.holds.replays.push(OpenReplay {
                hold,
                owner: owner.map(Into::into),
                is_backfill,
                handles: Vec::new(),
            });
            self.holds.replays.len() - 1
        });
        self.holds.replays[index].handles.push(handle);
        if is_backfill {
            let held = |(key, session): (SessionKey, &super::Session)| session.is_held_by(owner?).then_some(key);
            for session in self.sessions.iter().filter_map(held).collect::<Vec<_>>() {
                self.show_replay(self.holds.replays[index].hold, session);
            }
            self.announce_backfill(owner, BackfillStatus::Started);
        }
        handle
    }

    /// Ends a replay, unless a newer backfill took over from it or it has ended already.
    pub fn end_replay(&mut self, replay: Replay, now: Millis) {
        self.advance(now);
        if let Some(index) = self.holds.replays.iter().position(|open| open.handles.last() == Some(&replay)) {
            let ended = self.holds.replays.remove(index);
            self.release(Some(ended.hold));
            if ended.is_backfill {
                self.announce_backfill(ended.owner.as_deref(), BackfillStatus::Done);
            }
        }
    }

    /// Follows a backfill that a producer runs.
    pub(super) fn follow_backfill(&mut self, owner: &str, done: bool) {
        let open =
            self.holds.backfill_of(Some(owner)).and_then(|index| self.holds.replays[index].handles.last().copied());
        match (open, done) {
            (Some(replay), true) => self.end_replay(replay, self.cx.now),
            (None, false) => drop(self.begin_replay(Some(owner), true, self.cx.now)),
            _ => {}
        }
    }

    fn announce_backfill(&mut self, owner: Option<&str>, status: BackfillStatus) {
        self.cx.notify(|_| Notification::Backfill { owners: owner.into_iter().map(Into::into).collect(), status });
    }

    /// Puts an agent that history told of under that history's replay, or else under its source's own hold.
    pub(super) fn hold_agent(&mut self, session: SessionKey, agent: usize, source_hold: &mut Option<u32>, feed: &Feed) {
        let covers = |replay: &&OpenReplay| match feed.replay {
            Some(handle) => replay.handles.contains(&handle),
            None => replay.is_backfill && (feed.owner.is_none() || replay.owner.as_deref() == feed.owner),
        };
        let hold = match self.holds.replays.iter().find(covers).map(|replay| replay.hold) {
            Some(hold) => {
                self.show_replay(hold, session);
                hold
            }
            None if feed.replay.is_some() => return,
            None => *source_hold.get_or_insert_with(|| self.holds.open()),
        };
        self.add_to_hold(hold, session, agent);
    }

    pub(super) fn add_to_hold(&mut self, id: u32, session: SessionKey, agent: usize) {
        let holds = &mut self.sessions[session].agents[agent].holds;
        if let (false, Some(hold)) = (holds.iter().rev().any(|&held| held == id), &mut self.holds.list[id as usize]) {
            holds.push(id);
            hold.agents.push((session, agent));
        }
    }

    fn show_replay(&mut self, id: u32, session: SessionKey) {
        if let (false, Some(hold)) = (self.sessions[session].replays.contains(&id), &mut self.holds.list[id as usize]) {
            hold.sessions.push(session);
            self.stir(session).replays.push(id);
        }
    }

    pub(super) fn release(&mut self, id: Option<u32>) {
        let Some((id, hold)) = id.and_then(|id| Some((id, self.holds.list[id as usize].take()?))) else { return };
        self.holds.free.push(id);
        self.judge_forks(&hold.sessions);
        for (key, agent) in hold.agents {
            if self.sessions.contains_key(key) {
                self.stir(key).let_go(agent, id);
            }
        }
        for key in hold.sessions {
            if self.sessions.contains_key(key) {
                self.stir(key).replays.retain(|&replay| replay != id);
                self.sessions[key].stir_workflows();
            }
        }
    }

    /// Ties a session to an owner.
    pub(super) fn tie(&mut self, session: SessionKey, owner: Option<&str>) {
        let Some(owner) =
            owner.filter(|owner| self.sessions.get(session).is_some_and(|known| !known.is_held_by(owner)))
        else {
            return;
        };
        let owners = &mut self.stir(session).owners;
        owners.insert(owners.partition_point(|known| **known < *owner), owner.to_owned());
        if let Some(index) = self.holds.backfill_of(Some(owner)) {
            self.show_replay(self.holds.replays[index].hold, session);
        }
    }

    /// Drops the sessions that no other owner holds, with the owner's sources and replays. Says whether any went.
    pub fn prune(&mut self, owner: &str) -> bool {
        self.refresh();
        let (mut held, mut session_ids) = (false, Vec::new());
        for key in self
            .sessions
            .iter()
            .filter(|(_, session)| session.is_held_by(owner))
            .map(|(key, _)| key)
            .collect::<Vec<_>>()
        {
            held = true;
            self.stir(key).owners.retain(|known| known != owner);
            if let Some(session) = self.sessions[key].owners.is_empty().then(|| self.sessions.remove(key)).flatten() {
                session.remove_rows(&mut self.cx);
                self.memory.change(session.charged, 0);
                session_ids.extend(session.exists().then_some(session.id));
            }
        }
        if held {
            self.forget_dropped_sessions();
        }
        self.drop_inputs_of(owner);
        let any = !session_ids.is_empty();
        if any {
            self.cx.notify(|_| Notification::Pruned { owners: vec![owner.to_owned()], session_ids });
        }
        any
    }

    fn forget_dropped_sessions(&mut self) {
        let keys: Vec<_> = self.sessions.keys().collect();
        for key in keys {
            if self.sessions[key].fork.is_some_and(|fork| !self.sessions.contains_key(fork.origin)) {
                self.stir(key).fork = None;
            }
        }
        let sessions = &self.sessions;
        self.directory.retain(&|key| sessions.contains_key(key));
        self.cx.timers.retain(|timer| sessions.contains_key(timer.0.1));
        for list in [&mut self.stale, &mut self.unsent, &mut self.guessed_forks] {
            list.retain(|&key| sessions.contains_key(key));
        }
    }

    fn drop_inputs_of(&mut self, owner: &str) {
        let mut unowned = Vec::new();
        for (&key, source) in &mut self.sources {
            let had_owners = !source.state.owners.is_empty();
            source.state.owners.retain(|known| known != owner);
            unowned.extend((had_owners && source.state.owners.is_empty()).then_some(key));
        }
        for source in unowned.into_iter().filter_map(|key| self.sources.remove(&key)).collect::<Vec<_>>() {
            self.cx.diagnostics.forget(&source.state.name);
            self.close(*source);
        }
        while let Some(index) = self.blamed.iter().position(|(known, _)| known == owner) {
            let (_, source) = self.blamed.swap_remove(index);
            if self.blamed.iter().all(|(_, other)| *other != source) {
                self.cx.diagnostics.forget(&source);
            }
        }
        while let Some(index) = self.holds.replays.iter().position(|replay| replay.owner.as_deref() == Some(owner)) {
            let hold = self.holds.replays.remove(index).hold;
            self.release(Some(hold));
        }
    }
}
