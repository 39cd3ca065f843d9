//! What each stream's events say about who it is, and the index by which other streams find that.

use crate::collections::{List, MultiMap};
use crate::event::{Address, Content, Naming, Ranked, Standing};
use crate::hash::Key;
use crate::journal::{StreamId, Told};
use crate::view::Millis;
use std::sync::Arc;

/// Something that streams are looked up by.
#[derive(Clone, Copy)]
pub(super) enum Topic<'a> {
    /// The subagents with this id that are not tied to a session: it is unique everywhere, or they name none.
    Roaming(&'a str),
    /// The subagents that have this id within their session.
    Local(&'a str),
    Part(&'a str),
    /// Those that once went by this id.
    Formerly(&'a str),
    /// Those that name this session, and say that this call started them.
    StartedBy(Option<&'a str>, &'a str),
    Token(Key),
}

impl Topic<'_> {
    pub fn key(self) -> Key {
        let kind = |number: u64| Key::of("topic").and_number(number);
        match self {
            Self::Roaming(id) => kind(0).and(id),
            Self::Local(id) => kind(1).and(id),
            Self::Part(id) => kind(2).and(id),
            Self::Formerly(id) => kind(3).and(id),
            Self::StartedBy(session, call) => kind(4).and(session.unwrap_or_default()).and(call),
            Self::Token(token) => kind(5).and_number(token.0),
        }
    }
}

#[derive(Default)]
pub(super) struct Clues {
    /// When its first event arrived, and the pane that held it then.
    pub arrival: u32,
    pub first_owner: Option<Arc<str>>,
    /// The time of its earliest event.
    pub first: Option<Millis>,
    /// The first event to show that it exists: its order of arrival, and whether it was live.
    pub proof: Option<(u32, bool)>,
    /// A subagent that is named as its parent outranks the main agent, which is also named for want of better.
    pub parent: Ranked<Address>,
    pub under_main: Option<Address>,
    pub call: Ranked<Arc<str>>,
    pub former_ids: Vec<Arc<str>>,
    pub tokens: Vec<Key>,
    /// Whose part it is, and the call that it is.
    pub owner: Ranked<(Arc<Address>, Option<Arc<str>>)>,
}

impl Clues {
    /// Returns whether the event told anything new.
    fn learn(&mut self, told: Told) -> bool {
        let (stamp, content) = (told.event.stamp, &told.event.content);
        let standing = Standing::earliest(stamp);
        if told.id.index == 0 {
            (self.arrival, self.first_owner) = (stamp.seq, told.owners().first().cloned());
        }
        let mut is_new = match content {
            Content::Describe { profile, .. } => {
                let (main, other) = match &profile.parent {
                    Some(parent) if parent.naming == Naming::Main => (Some(parent), None),
                    parent => (None, parent.as_ref()),
                };
                let is_under_main = self.under_main.is_none() && main.is_some();
                self.under_main = self.under_main.take().or_else(|| main.cloned());
                self.parent.offer(other, standing) | self.call.offer(profile.call.as_ref(), standing) | is_under_main
            }
            Content::SameAs => told.text().is_some_and(|id| add(&mut self.former_ids, id.into())),
            Content::Token(token) => add(&mut self.tokens, *token),
            Content::PartOf(owner) => self.owner.offer(Some(&(owner.clone(), told.text().map(Arc::from))), standing),
            Content::Host { .. } => return false,
            _ => false,
        };
        // All the subagents of a session watch its main agent, so that says no more than is needed.
        if told.address().name.is_some() {
            if stamp.firm().is_some_and(|time| self.first.is_none_or(|first| time < first)) {
                (self.first, is_new) = (Some(stamp.time), true);
            }
            // A stand-in that gives way to fuller sources must not lend its name to their agent.
            let gives_way = stamp.is_echo() && told.address().naming == Naming::OfCall;
            if self.proof.is_none() && content.proves() && !gives_way {
                (self.proof, is_new) = (Some((stamp.seq, stamp.live)), true);
            }
        }
        is_new
    }

    fn topics(&self, address: &Address) -> Vec<Key> {
        let (session, Some(name)) = (address.session.as_deref(), address.name.as_deref()) else { return Vec::new() };
        let own = match address.naming {
            Naming::Part => return vec![Topic::Part(name).key()],
            Naming::Id if session.is_some() => Topic::Local(name),
            Naming::Id | Naming::Global => Topic::Roaming(name),
            _ => return Vec::new(),
        };
        let call = self.call.text().map(|call| Topic::StartedBy(session, call));
        let former = self.former_ids.iter().map(|id| Topic::Formerly(id));
        let tokens = self.tokens.iter().map(|&token| Topic::Token(token));
        [own].into_iter().chain(call).chain(former).chain(tokens).map(Topic::key).collect()
    }
}

fn add<T: Ord>(set: &mut Vec<T>, item: T) -> bool {
    set.binary_search(&item).map_err(|at| set.insert(at, item)).is_err()
}

#[derive(Default)]
pub(super) struct ClueIndex {
    clues: List<StreamId, Clues>,
    by_topic: MultiMap<Key, StreamId>,
}

impl ClueIndex {
    pub fn of(&self, stream: StreamId) -> &Clues {
        &self.clues[stream]
    }

    pub fn streams(&self, topic: Key) -> impl Iterator<Item = StreamId> + Clone {
        self.by_topic.get(topic)
    }

    /// Takes in some events of one stream. Returns the topics of which anything changed, its address among them.
    pub fn learn<'a>(
        &mut self,
        stream: StreamId,
        address: &Address,
        events: impl Iterator<Item = Told<'a>>,
    ) -> Vec<Key> {
        self.clues.grow_to(stream.0 as usize + 1);
        let clues = &mut self.clues[stream];
        let call_before = clues.call.get().cloned();
        if !events.fold(false, |is_new, told| clues.learn(told) | is_new || (told.id.index == 0)) {
            return Vec::new();
        }
        let outdated = call_before.map(|call| Topic::StartedBy(address.session.as_deref(), &call).key());
        if let Some(topic) = outdated {
            self.by_topic.remove(topic, stream);
        }
        let mut topics = clues.topics(address);
        for &topic in &topics {
            self.by_topic.insert(topic, stream);
        }
        topics.extend(outdated.into_iter().chain([address.key()]));
        topics
    }

    /// Returns the topics that the stream was found by.
    pub fn forget(&mut self, stream: StreamId, address: &Address) -> Vec<Key> {
        let mut topics = std::mem::take(&mut self.clues[stream]).topics(address);
        for &topic in &topics {
            self.by_topic.remove(topic, stream);
        }
        topics.push(address.key());
        topics
    }
}
