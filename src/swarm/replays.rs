//! Replays of history, during which old agents that have no ending are not judged.

use super::Swarm;
use crate::derive::Subject;
use crate::holds::HoldId;
use crate::identity::{MAIN, SessionId};
use crate::journal::StreamId;
use crate::options::{Feed, Replay};
use crate::view::{BackfillStatus, Millis, Notification};

struct OpenReplay {
    hold: HoldId,
    owner: Option<String>,
    is_backfill: bool,
    /// The overlapping backfills that it stands for. Only the last can end it.
    handles: Vec<Replay>,
}

#[derive(Default)]
pub(super) struct Replays {
    open: Vec<OpenReplay>,
    handles: u32,
}

impl Replays {
    fn backfill_of(&self, owner: Option<&str>) -> Option<usize> {
        self.open.iter().position(|replay| replay.is_backfill && replay.owner.as_deref() == owner)
    }
}

impl Swarm {
    /// Begins a replay. Until it ends, the old agents in it that have no ending are unknown, not abandoned.
    ///
    /// A backfill is announced, covers all the history that its owner feeds, and takes over from an earlier one.
    pub fn begin_replay(&mut self, owner: Option<&str>, is_backfill: bool, now: Millis) -> Replay {
        self.advance(now);
        self.replays.handles = self.replays.handles.wrapping_add(1);
        let handle = Replay(self.replays.handles);
        match self.replays.backfill_of(owner).filter(|_| is_backfill) {
            Some(earlier) => self.replays.open[earlier].handles.push(handle),
            None => {
                let (hold, owner) = (self.known.holds.begin(true), owner.map(str::to_owned));
                self.replays.open.push(OpenReplay { hold, owner, is_backfill, handles: vec![handle] });
            }
        }
        if is_backfill {
            for session in owner.map(|owner| self.known.identity.roster.held_by(owner)).unwrap_or_default() {
                self.stir(session);
                self.join_backfills(session);
            }
            self.announce_backfill(owner, BackfillStatus::Started);
        }
        handle
    }

    /// Ends a replay, unless a newer backfill took over from it or it has ended already.
    pub fn end_replay(&mut self, replay: Replay, now: Millis) {
        self.set_time(now, false);
        if let Some(index) = self.replays.open.iter().position(|open| open.handles.last() == Some(&replay)) {
            let ended = self.replays.open.remove(index);
            self.release(Some(ended.hold));
            if ended.is_backfill {
                self.announce_backfill(ended.owner.as_deref(), BackfillStatus::Done);
            }
        }
    }

    /// Follows a backfill that a producer runs.
    pub(super) fn follow_backfill(&mut self, owner: &str, done: bool) {
        let open =
            self.replays.backfill_of(Some(owner)).and_then(|index| self.replays.open[index].handles.last().copied());
        let was_live = self.has_live_input;
        match (open, done) {
            (Some(replay), true) => self.end_replay(replay, self.known.now),
            (None, false) => drop(self.begin_replay(Some(owner), true, self.known.now)),
            _ => {}
        }
        self.has_live_input = was_live;
    }

    fn announce_backfill(&mut self, owner: Option<&str>, status: BackfillStatus) {
        self.post.notify(|| Notification::Backfill { owners: owner.into_iter().map(str::to_owned).collect(), status });
    }

    /// Shows on a session the backfills of its owners.
    pub(super) fn join_backfills(&mut self, session: SessionId) {
        let owners = self.known.identity.roster[session].owners.iter();
        for replay in owners.filter_map(|owner| self.replays.backfill_of(Some(owner))) {
            self.known.holds.concern(self.replays.open[replay].hold, session);
        }
    }

    /// Puts the agents that new history tells of under that history's replay, or else under its source's own hold.
    pub(super) fn hold_stream(&mut self, stream: StreamId, source_hold: &mut Option<HoldId>, feed: &Feed) {
        let covers = |replay: &&OpenReplay| match feed.replay {
            Some(handle) => replay.handles.contains(&handle),
            None => replay.is_backfill && (feed.owner.is_none() || replay.owner.as_deref() == feed.owner),
        };
        let hold = match self.replays.open.iter().find(covers) {
            Some(replay) => replay.hold,
            None if feed.replay.is_some() => return,
            None => *source_hold.get_or_insert_with(|| self.known.holds.begin(false)),
        };
        self.unfolded.holds.insert(stream, hold);
    }

    pub(super) fn release(&mut self, hold: Option<HoldId>) {
        let (seats, sessions) = hold.map(|hold| self.known.holds.end(hold)).unwrap_or_default();
        for seat in seats {
            let session = self.stir(seat.session);
            session.revision += u64::from(session.derived.agents.get(seat.agent).is_some_and(|state| state.exists()));
            session.derived.stir(Subject::Agent(seat.agent));
            if seat.agent == MAIN {
                session.derived.stir_workflows();
            }
        }
        sessions.into_iter().for_each(|session| self.stir(session).derived.stir_workflows());
    }

    pub(super) fn drop_replays_of(&mut self, owner: &str) {
        let dropped: Vec<_> =
            self.replays.open.extract_if(.., |replay| replay.owner.as_deref() == Some(owner)).collect();
        dropped.into_iter().for_each(|replay| self.release(Some(replay.hold)));
    }
}
