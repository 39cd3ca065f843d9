//! Who is who: which agent each event of the journal is about.
//!
//! The answer for an address follows from clues in the journal: aliases, the calls that agents claim, tokens, owners of
//! parts, and shared records. It is kept with the list of what it depends on, and asked again when one of those changes.

mod clues;
mod forks;
mod namesakes;
mod resolve;
mod roster;

pub(crate) use roster::{AgentId, MAIN, Roster, Seat, SessionEntry, SessionId, escape};

use crate::collections::{List, MultiMap, Queue, distinct};
use crate::event::{Address, Content, Naming};
use crate::hash::Key;
use crate::journal::{EventId, Journal, StreamId, Told};
use crate::view::Millis;
use clues::ClueIndex;
use forks::Forks;
use namesakes::Namesakes;
use resolve::{Home, Name, Resolver};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// Where an event belongs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Placement {
    pub seat: Seat,
    /// The agent that its stream names as its parent.
    pub parent: Option<AgentId>,
    /// The event is a copy of what happened in that session.
    pub is_copy: bool,
    /// The event names another session, in which its agent went on.
    pub is_visit: bool,
    /// Which of several namesakes it is about is a guess.
    pub guessed: bool,
}

/// Where the events of one stream belong.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Answer {
    home: Placement,
    /// Those that may be copies go to the first of these whose time they do not pass.
    copies: Vec<(Millis, Placement)>,
    /// For a stream of namesakes, their places in the home's session.
    namesakes: Vec<AgentId>,
    /// The call of its parent's that the stream ran in, where only a part tells.
    call: Option<Arc<str>>,
}

impl Answer {
    /// Whether each event has the same seat by both.
    pub fn places_as(&self, other: &Self) -> bool {
        (self.home.seat, self.home.is_visit, &self.copies) == (other.home.seat, other.home.is_visit, &other.copies)
    }

    pub fn sessions(&self) -> impl Iterator<Item = SessionId> {
        self.seats().take(1 + self.copies.len()).map(|seat| seat.session)
    }

    pub fn seats(&self) -> impl Iterator<Item = Seat> {
        let Seat { session, .. } = self.home.seat;
        let namesakes = self.namesakes.iter().map(move |&agent| Seat { session, agent });
        [self.home.seat].into_iter().chain(self.copies.iter().map(|(_, copy)| copy.seat)).chain(namesakes)
    }
}

/// An answer, with the topics that it depends on.
type Watched = (Answer, Box<[Key]>);

/// What `resolve` changed.
#[derive(Default)]
pub(crate) struct Resolution {
    /// The streams that have a new answer, each with its old one if it had any.
    pub answered: Vec<(StreamId, Option<Answer>)>,
    /// The sessions that may have a new seat, owner or origin.
    pub touched: Vec<SessionId>,
    /// The streams whose links were too many to follow.
    pub unresolved: Vec<StreamId>,
}

#[derive(Default)]
pub(crate) struct Identity {
    pub roster: Roster,
    clues: ClueIndex,
    forks: Forks,
    namesakes: FxHashMap<StreamId, Namesakes>,
    answers: List<StreamId, Option<Watched>>,
    watchers: MultiMap<Key, StreamId>,
    /// The streams that name each session, though their agent began in another.
    visitors: MultiMap<Key, StreamId>,
    doubtful: Queue<StreamId>,
    /// The streams whose owners their sessions may not have yet.
    newly_owned: Queue<StreamId>,
}

impl Identity {
    /// Takes in the clues of new events. Answers are out of date until `resolve`.
    pub fn notice(&mut self, journal: &Journal, stream: StreamId, events: Range<u32>) {
        let (address, told) = (&journal[stream].address, events.map(|index| journal.get(EventId { stream, index })));
        self.answers.grow_to(stream.0 as usize + 1);
        let topics = self.clues.learn(stream, address, told.clone());
        if !topics.is_empty() || self.answers[stream].is_none() {
            self.doubtful.add(stream);
        }
        self.doubt(topics);
        if address.naming == Naming::Session {
            self.forks.note_records(stream, &journal[stream].copyables);
            for told in told.filter(|told| told.event.content == Content::CopiedFrom) {
                told.text().inspect(|origin| self.forks.admit(stream, origin, told.event.stamp.time));
            }
        } else if address.naming == Naming::Named {
            self.namesakes.entry(stream).or_default().catch_up(&journal[stream]);
            self.newly_owned.add(stream);
        }
    }

    pub fn notice_owner(&mut self, stream: StreamId) {
        self.newly_owned.add(stream);
    }

    /// Whether `resolve` has anything to do.
    pub fn is_in_doubt(&self) -> bool {
        !self.doubtful.is_empty() || !self.newly_owned.is_empty()
    }

    fn doubt(&mut self, topics: Vec<Key>) {
        topics.into_iter().for_each(|topic| self.doubtful.extend(self.watchers.get(topic)));
    }

    /// Asks again for each answer that new clues may have changed.
    pub fn resolve(&mut self, journal: &Journal) -> Resolution {
        let (mut resolution, rerouted) = (Resolution::default(), self.forks.judge(journal));
        self.doubt(rerouted);
        while let Some(stream) = self.doubtful.pop() {
            if journal.has(stream) {
                self.answer(journal, stream, &mut resolution);
            }
        }
        while let Some(stream) = self.newly_owned.pop() {
            if journal.has(stream) {
                self.seat_new_namesakes(journal, stream, &mut resolution.touched);
                self.pass_on_owners(journal, stream, &mut resolution.touched);
            }
        }
        resolution
    }

    fn answer(&mut self, journal: &Journal, stream: StreamId, resolution: &mut Resolution) {
        let address = &journal[stream].address;
        let mut resolver =
            Resolver::new(journal, &self.clues, &self.forks, self.clues.of(stream).first_owner.as_deref());
        let home = resolver.place(address);
        let (parent, call) = resolver.afresh().parent(stream).unzip();
        let mut placed = |home: &Home, is_copy| {
            let seat = self.roster.seat(home);
            let parent = parent.as_ref().filter(|parent| is_copy || parent.session == home.session);
            let parent =
                parent.map(|parent| parent.agent.as_ref().map_or(MAIN, |name| self.roster.agent(seat.session, name)));
            let is_elsewhere = address.session.as_ref().is_some_and(|session| *session != home.session);
            let is_visit = is_elsewhere && address.naming == Naming::Id && home.under.is_none() && !is_copy;
            Placement { seat, parent, is_copy, is_visit, guessed: false }
        };
        let mut answer = Answer { home: placed(&home, false), call: call.flatten(), ..Answer::default() };
        if let Some(session) = &address.session {
            resolver.consulted.push(forks::topic(session));
            for (until, origin) in self.forks.routes(session) {
                let in_origin = resolver.afresh().place(&Address { session: Some(origin.clone()), ..address.clone() });
                answer.copies.push((*until, placed(&in_origin, true)));
            }
        }
        resolution.unresolved.extend((resolver.gave_up() && journal[stream].len() > 0).then_some(stream));
        let mut topics = distinct(resolver.consulted);
        topics.retain(|&topic| topic != address.key());

        let old = self.withdraw(journal, stream);
        if let Some(old) = old.as_ref().filter(|old| old.home == answer.home) {
            answer.namesakes = old.namesakes.clone();
        }
        for &topic in &topics {
            self.watchers.insert(topic, stream);
        }
        answer.seats().for_each(|seat| self.roster.sit(seat, stream, own_id(address)));
        if answer.home.is_visit {
            self.visitors.insert(Key::of(address.session.as_deref().unwrap_or_default()), stream);
        }
        resolution.touched.extend(answer.sessions());
        resolution.touched.extend(old.iter().flat_map(Answer::sessions));
        resolution.answered.push((stream, old));
        self.answers[stream] = Some((answer, topics.into()));
        self.newly_owned.add(stream);
    }

    fn withdraw(&mut self, journal: &Journal, stream: StreamId) -> Option<Answer> {
        journal[stream].owners.iter().for_each(|owner| self.let_go(stream, owner));
        let address = &journal[stream].address;
        let (answer, topics) = self.answers[stream].take()?;
        for topic in topics {
            self.watchers.remove(topic, stream);
        }
        self.visitors.remove(Key::of(address.session.as_deref().unwrap_or_default()), stream);
        answer.seats().for_each(|seat| self.roster.leave(seat, stream, own_id(address)));
        Some(answer)
    }

    fn seat_new_namesakes(&mut self, journal: &Journal, stream: StreamId, touched: &mut Vec<SessionId>) {
        let (Some(namesakes), Some((answer, _))) = (self.namesakes.get(&stream), &mut self.answers[stream]) else {
            return;
        };
        let (session, name) = (answer.home.seat.session, journal[stream].address.name.as_deref().unwrap_or_default());
        for number in answer.namesakes.len() as u32 + 1..=namesakes.count() {
            let id: Arc<str> = format!("{name}-{number}").into();
            let SessionEntry { id: session, unplaced, .. } = &self.roster[session];
            let seat = self.roster.seat(&Home {
                session: session.clone(),
                unplaced: *unplaced,
                agent: Some(Name::local(&id)),
                under: None,
            });
            self.roster.sit(seat, stream, None);
            answer.namesakes.push(seat.agent);
            touched.push(seat.session);
        }
    }

    /// Whoever holds a stream holds the sessions that its events go to.
    fn pass_on_owners(&mut self, journal: &Journal, stream: StreamId, touched: &mut Vec<SessionId>) {
        let Some(Some((answer, _))) = self.answers.get(stream) else { return };
        for session in answer.sessions() {
            for owner in &journal[stream].owners {
                touched.extend(self.roster.hold(session, owner, stream).then_some(session));
            }
        }
    }

    pub fn answer_for(&self, stream: StreamId) -> &Answer {
        &self.answers[stream].as_ref().expect("a stream is resolved before it is folded").0
    }

    pub fn placement(&self, told: Told) -> Placement {
        self.placement_by(self.answer_for(told.id.stream), told)
    }

    /// Where an event belongs by this answer for its stream.
    pub fn placement_by(&self, answer: &Answer, told: Told) -> Placement {
        let (stamp, home) = (told.event.stamp, answer.home);
        if told.address().naming == Naming::Named {
            let namesake = self.namesakes[&told.id.stream].of(told.id.index);
            let agent = answer.namesakes.get(namesake.number as usize - 1).map_or(home.seat.agent, |&agent| agent);
            return Placement { seat: Seat { agent, ..home.seat }, guessed: namesake.guessed, ..home };
        }
        let mut copies = answer.copies.iter().filter(|_| stamp.may_be_copy());
        copies.find(|&&(until, _)| stamp.time <= until).map_or(home, |&(_, copy)| copy)
    }

    /// The seat of a stream's events, other than its copies.
    pub fn home(&self, stream: StreamId) -> Seat {
        self.answer_for(stream).home.seat
    }

    /// The call that a stream's agent ran in, by the part that it names as its parent.
    pub fn call_of(&self, stream: StreamId) -> Option<&Arc<str>> {
        self.answer_for(stream).call.as_ref()
    }

    /// The agents of other sessions that went on in this one.
    pub fn visitors(&self, session: SessionId) -> impl Iterator<Item = Seat> {
        self.visitors.get(Key::of(&*self.roster[session].id)).map(|stream| self.home(stream))
    }

    /// The session whose history this one begins with a copy of.
    pub fn forked_from(&self, session: SessionId) -> Option<&str> {
        self.forks.routes(&self.roster[session].id).last().map(|(_, origin)| &**origin)
    }

    /// The address under which to tell more of an agent.
    pub fn address_of(&self, journal: &Journal, seat: Seat) -> Address {
        let is_own = |&stream: &StreamId| {
            self.home(stream) == seat
                && !matches!(journal[stream].address.naming, Naming::Session | Naming::Named | Naming::Part)
        };
        self.roster.streams(seat).find(is_own).map(|stream| journal[stream].address.clone()).unwrap_or_else(|| {
            let (naming, name) = if seat.agent == MAIN {
                (Naming::Main, None)
            } else {
                (Naming::Id, Some(self.roster[seat].key.clone()))
            };
            let session = &self.roster[seat.session];
            Address { session: (!session.unplaced).then(|| session.id.clone()), naming, name }
        })
    }

    /// The streams that decide what these sessions hold: their own, and those of the sessions that they share any with.
    pub fn streams_around(&self, journal: &Journal, session: SessionId) -> Vec<StreamId> {
        let mut sessions = Vec::new();
        for stream in self.roster.streams_in(session) {
            let named = journal[stream].address.session.as_deref().and_then(|id| forks::session_stream(journal, id));
            sessions.extend(self.answer_for(stream).sessions().chain(named.map(|named| self.home(named).session)));
        }
        distinct(distinct(sessions).into_iter().flat_map(|session| self.roster.streams_in(session)).collect())
    }

    /// Notes that an owner no longer holds a stream.
    pub fn let_go(&mut self, stream: StreamId, owner: &str) {
        let sessions = self.answers[stream].iter().flat_map(|(answer, _)| answer.sessions());
        sessions.for_each(|session| self.roster.let_go(session, owner, stream));
    }

    /// Forgets a stream that is about to leave the journal, and returns its last answer.
    pub fn forget(&mut self, journal: &Journal, stream: StreamId) -> Option<Answer> {
        let address = &journal[stream].address;
        let topics = self.clues.forget(stream, address);
        self.doubt(topics);
        self.namesakes.remove(&stream);
        if address.naming == Naming::Session {
            self.forks.forget(stream, journal);
        }
        self.withdraw(journal, stream)
    }

    pub fn remove_session(&mut self, session: SessionId) {
        self.roster.remove(session);
    }
}

/// The producer's id of the subagent at an address.
fn own_id(address: &Address) -> Option<&str> {
    address.name.as_deref().filter(|_| matches!(address.naming, Naming::Id | Naming::Global | Naming::OfCall))
}
