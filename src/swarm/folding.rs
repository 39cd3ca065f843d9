//! Brings the facts up to date with the journal: asks who is who, folds the new events, and folds again the agents that
//! have lost any.

use super::Swarm;
use crate::collections::{List, MultiMap, Queue, distinct, sort_by_key};
use crate::facts::Folding;
use crate::holds::HoldId;
use crate::identity::{Answer, Seat, SessionId};
use crate::journal::{EventId, StreamId};
use crate::view::DiagnosticCode;
use std::collections::{BTreeMap, BTreeSet};

/// What the journal has that the facts have not.
#[derive(Default)]
pub(super) struct Unfolded {
    pub streams: Queue<StreamId>,
    /// The holds under which their new history came.
    pub holds: MultiMap<StreamId, HoldId>,
    /// How many events of each stream are folded.
    folded: List<StreamId, u32>,
}

impl Unfolded {
    fn folded(&self, stream: StreamId) -> impl Iterator<Item = EventId> + use<> {
        (0..self.folded.get(stream).copied().unwrap_or(0)).map(move |index| EventId { stream, index })
    }

    pub fn forget(&mut self, stream: StreamId) {
        self.folded[stream] = 0;
    }
}

/// The events that have a new seat.
#[derive(Default)]
pub(super) struct Moves {
    events: Vec<EventId>,
    /// Each seat that lost any, with one that got some.
    losers: BTreeMap<Seat, Option<Seat>>,
    /// The sessions that may have no streams left.
    left: BTreeSet<SessionId>,
}

impl Moves {
    /// Notes that a stream with this answer has left the journal. Its sessions are folded again whole, without it.
    pub fn lose(&mut self, answer: &Answer) {
        self.left.extend(answer.seats().map(|seat| seat.session));
        self.losers.extend(answer.seats().map(|seat| (Seat { agent: crate::identity::MAIN, ..seat }, None)));
    }
}

impl Swarm {
    pub(super) fn fold(&mut self) {
        if !self.unfolded.streams.is_empty() || self.known.identity.is_in_doubt() {
            self.fold_with(Moves::default());
        }
    }

    pub(super) fn fold_with(&mut self, mut moves: Moves) {
        let streams = self.unfolded.streams.take();
        for &stream in &streams {
            self.unfolded.folded.grow_to(stream.0 as usize + 1);
            self.known.identity.notice(
                &self.known.journal,
                stream,
                self.unfolded.folded[stream]..self.known.journal[stream].len(),
            );
        }
        self.resolve(&mut moves);
        let Moves { events, losers, left } = moves;
        self.refold(events, &losers);
        streams.into_iter().for_each(|stream| self.fold_new(stream));
        for (from, to) in losers.into_iter().filter_map(|(from, to)| Some((from, to?))) {
            let has_gone = self.known.facts[from.session].agents[from.agent].birth.is_none();
            if let Some(news) = has_gone.then(|| self.sessions[from.session].announcer.take_news(from.agent)).flatten()
            {
                self.sessions[to.session].announcer.inherit(to.agent, news);
            }
        }
        for session in left {
            if self.known.identity.roster.is_vacant(session) {
                self.drop_session(session);
            }
        }
        self.settle();
    }

    /// Asks who is who, and notes the folded events whose seat that changes.
    fn resolve(&mut self, moves: &mut Moves) {
        let resolution = self.known.identity.resolve(&self.known.journal);
        for session in resolution.touched {
            self.stir(session);
            self.join_backfills(session);
        }
        for stream in resolution.unresolved {
            let source = &self.known.journal[stream].delivery(0).source;
            let message = "an agent is found only through more than 256 links to others, and is shown apart from them";
            self.diagnostics.add(DiagnosticCode::AgentsTooDeep, source, 0, message, 1);
        }
        for (stream, old) in resolution.answered {
            let super::Known { journal, identity, holds, facts, .. } = &mut self.known;
            let (Some(old), new) = (old, identity.answer_for(stream)) else { continue };
            new.seats().for_each(|seat| facts[seat.session].changes.agents.add(seat.agent));
            if old.places_as(new) {
                continue;
            }
            moves.left.extend(old.seats().map(|seat| seat.session));
            for told in self.unfolded.folded(stream).map(|event| journal.get(event)) {
                let (from, to) = (identity.placement_by(&old, told), identity.placement(told));
                if (from.seat, from.is_copy, from.is_visit) != (to.seat, to.is_copy, to.is_visit) {
                    moves.events.push(told.id);
                    if moves.losers.insert(from.seat, Some(to.seat)) != Some(Some(to.seat)) {
                        holds.pass_on(from.seat, to.seat);
                    }
                }
            }
        }
    }

    /// Forgets the agents that have lost events, and folds again all that they still have, with the `events` that moved.
    fn refold(&mut self, mut events: Vec<EventId>, losers: &BTreeMap<Seat, Option<Seat>>) {
        let seats: Vec<Seat> = losers.keys().copied().collect();
        for in_session in seats.chunk_by(|a, b| a.session == b.session) {
            let session = in_session[0].session;
            self.stir(session).revision += 1;
            let super::Known { journal, identity, facts, prices, .. } = &mut self.known;
            let forgotten =
                facts[session].forget(in_session.iter().map(|seat| seat.agent).collect(), Folding { journal, prices });
            let streams = distinct(
                forgotten.iter().flat_map(|&agent| identity.roster.streams(Seat { session, agent })).collect(),
            );
            let is_forgotten = |seat: Seat| seat.session == session && forgotten.binary_search(&seat.agent).is_ok();
            let folded = streams.into_iter().flat_map(|stream| self.unfolded.folded(stream));
            events.extend(folded.filter(|&event| is_forgotten(identity.placement(journal.get(event)).seat)));
        }
        sort_by_key(&mut events, |&event| self.known.journal.stamp(event).seq);
        events.dedup();
        let super::Known { journal, identity, facts, prices, .. } = &mut self.known;
        for told in events.into_iter().map(|event| journal.get(event)) {
            let placement = identity.placement(told);
            facts[placement.seat.session].fold(told, placement, Folding { journal, prices });
        }
    }

    fn fold_new(&mut self, stream: StreamId) {
        let (len, holds) = (self.known.journal[stream].len(), self.unfolded.holds.take(stream));
        let mut last_seat = None;
        for index in std::mem::replace(&mut self.unfolded.folded[stream], len)..len {
            let placement = self.known.identity.placement(self.known.journal.get(EventId { stream, index }));
            let seat = placement.seat;
            if last_seat.replace(seat) != Some(seat) {
                self.stir(seat.session);
                holds.iter().for_each(|&hold| self.known.holds.hold(hold, seat));
            }
            let super::Known { journal, facts, prices, options, .. } = &mut self.known;
            let (told, facts, announcer) = (
                journal.get(EventId { stream, index }),
                &mut facts[seat.session],
                &mut self.sessions[seat.session].announcer,
            );
            announcer.is_live |= told.event.stamp.live;
            if !facts.fold(told, placement, Folding { journal, prices }) {
                continue;
            }
            if told.event.stamp.live && !placement.is_copy && seat.agent != crate::identity::MAIN {
                announcer.count_entry(seat.agent);
            }
            if facts.agents[seat.agent].log.len() - 1 == options.history_limit {
                let message = format!(
                    "an agent has more than {} entries, so its oldest are left out of its history",
                    options.history_limit
                );
                self.diagnostics.add(DiagnosticCode::HistoryCut, &told.delivery().source, 0, &message, 1);
            }
        }
    }

    fn settle(&mut self) {
        let mut unshown = Vec::new();
        for session in self.stale.iter().filter(|&session| self.known.identity.roster.has(session)).collect::<Vec<_>>()
        {
            let super::Known { journal, identity, facts, options, .. } = &mut self.known;
            unshown.append(&mut facts[session].settle(journal, options.history_limit));
            let visitors: Vec<_> = identity.visitors(session).filter(|_| facts[session].changes.lifetime).collect();
            let is_live = self.sessions[session].announcer.is_live;
            for seat in visitors {
                let home = self.stir(seat.session);
                home.derived.stir(crate::derive::Subject::Agent(seat.agent));
                home.announcer.is_live |= is_live;
            }
        }
        self.known.journal.drop_previews(&unshown);
        self.charge();
    }

    /// Removes a session in which no stream has a seat any more.
    fn drop_session(&mut self, id: SessionId) {
        if let Some(session) = self.sessions.take(id) {
            session.sent.remove_all(&self.known.evidence().scene(id, &session.derived), &mut self.removed);
        }
        self.known.facts.take(id);
        self.known.holds.forget(id, self.known.identity.roster.seats(id));
        self.timers.forget(id);
        self.dependants.take_right(id);
        self.known.identity.remove_session(id);
    }
}
