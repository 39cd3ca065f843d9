//! Keeps agents from being judged by history that is not all there yet.
//!
//! A hold lasts as long as one source of history, or one replay. An old agent that it tells of and that has no ending is
//! unknown until then, not abandoned.

use crate::collections::{Relation, position};
use crate::identity::{Seat, SessionId};
use rustc_hash::FxHashMap;

position!(HoldId);

#[derive(Default)]
pub(crate) struct Holds {
    /// The open ones, and whether each is a replay's.
    open: FxHashMap<HoldId, bool>,
    count: u32,
    seats: Relation<HoldId, Seat>,
    sessions: Relation<HoldId, SessionId>,
}

impl Holds {
    pub fn begin(&mut self, is_replay: bool) -> HoldId {
        self.count = self.count.wrapping_add(1);
        self.open.insert(HoldId(self.count), is_replay);
        HoldId(self.count)
    }

    /// Returns the agents and the sessions that it held.
    pub fn end(&mut self, hold: HoldId) -> (Vec<Seat>, Vec<SessionId>) {
        self.open.remove(&hold);
        (self.seats.take_left(hold), self.sessions.take_left(hold))
    }

    pub fn is_held(&self, seat: Seat) -> bool {
        self.seats.by_right().has(seat)
    }

    /// Whether a replay that concerns it is under way.
    pub fn is_replaying(&self, session: SessionId) -> bool {
        self.sessions.by_right().has(session)
    }

    /// Does nothing if the hold has ended.
    pub fn hold(&mut self, hold: HoldId, seat: Seat) {
        if self.open.contains_key(&hold) && self.seats.insert(hold, seat) {
            self.concern(hold, seat.session);
        }
    }

    pub fn concern(&mut self, replay: HoldId, session: SessionId) {
        if self.open.get(&replay) == Some(&true) {
            self.sessions.insert(replay, session);
        }
    }

    /// An agent that takes over another's events is held as that one is.
    pub fn pass_on(&mut self, from: Seat, to: Seat) {
        self.seats.by_right().get(from).collect::<Vec<_>>().into_iter().for_each(|hold| self.hold(hold, to));
    }

    pub fn forget(&mut self, session: SessionId, seats: impl Iterator<Item = Seat>) {
        for seat in seats {
            self.seats.take_right(seat);
        }
        self.sessions.take_right(session);
    }
}
