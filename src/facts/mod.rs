//! What the events of one session add up to, before anything is concluded from them.
//!
//! Events may be folded in any order. Nothing is ever moved: an agent whose events turn out to be another's is forgotten,
//! and folded again from the journal.

mod busy;
mod calls;
mod clock;
mod context;
mod entries;
mod fold;
mod lifetime;
mod log;
mod marks;
mod profile;
mod reply;
mod tally;
mod usage;
mod waits;
mod workflows;

pub(crate) use busy::Busy;
pub(crate) use calls::{Call, Half, is_implied};
pub(crate) use clock::{Clock, Seen};
pub(crate) use fold::Folding;
pub(crate) use lifetime::Lifetime;
pub(crate) use log::Log;
pub(crate) use marks::{BackgroundWork, End, Mark, MarkKind};
pub(crate) use profile::{HostWords, Profile};
pub(crate) use reply::Reply;
pub(crate) use tally::{Count, Tally};
pub(crate) use usage::ByModel;
pub(crate) use waits::{Wait, Waits};
pub(crate) use workflows::{WorkflowEnd, WorkflowId};

use crate::collections::{List, MultiMap, Queue, distinct};
use crate::event::{Channel, Ranked, Stamp};
use crate::hash::{Key, KeyMap};
use crate::identity::{AgentId, MAIN};
use crate::journal::{EventId, Journal};
use crate::prices::ModelId;
use crate::view::Millis;
use std::sync::Arc;

/// The first event to show that something exists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Birth {
    seq: u32,
    /// When it arrived, if that was live.
    pub live_at: Option<Millis>,
}

#[derive(Default)]
pub(crate) struct AgentFacts {
    pub birth: Option<Birth>,
    /// The fullest channel to have shown that it exists.
    pub channel: Option<Channel>,
    /// Whether more has shown that than the echoes of the call that started it.
    pub has_own_proof: bool,
    /// Whether any of its evidence was live.
    pub live: bool,
    pub producer: Ranked<&'static str>,
    pub profile: Profile,
    pub clock: Clock,
    pub marks: marks::Marks,
    pub log: Log,
    pub busy: Busy,
    /// The model of its latest reply.
    pub model: Ranked<ModelId>,
    pub context: context::ContextFacts,
    /// Its calls' uses of files. In any order, and from every source that tells them.
    pub files: Vec<EventId>,
    /// Which of several namesakes ended is a guess.
    pub pairing_guessed: bool,
    /// The time of its latest event that names the session in which it is shown.
    last_at_home: Option<Millis>,
    /// Its events from before it was known to exist.
    uncounted: u32,
    echoes: entries::Echoes,
    /// Boxed, since most agents have none of it.
    pub rare: Option<Box<RareFacts>>,
}

#[derive(Default)]
pub(crate) struct RareFacts {
    pub waits: Waits,
    pub background: BackgroundWork,
    pub host: HostWords,
    /// Its thinking, which is no part of its log. In any order, and from every source that tells it.
    pub thoughts: Vec<EventId>,
    /// The runtime's latest verdict on its result.
    pub validated: Option<Seen>,
    /// For a subagent that runs as a session of its own, that session's.
    pub lifetime: Option<Lifetime>,
    /// Its latest event that names another session.
    visit: Option<Seen>,
}

impl AgentFacts {
    fn rare_mut(&mut self) -> &mut RareFacts {
        self.rare.get_or_insert_default()
    }

    pub fn host(&self) -> Option<&HostWords> {
        self.rare.as_ref().map(|rare| &rare.host)
    }

    /// An event that names the session in which it has gone on, if it has left its own.
    pub fn gone_on_in(&self) -> Option<EventId> {
        self.rare.as_ref()?.visit.filter(|visit| visit.stamp.at() > self.last_at_home).map(|visit| visit.event)
    }

    pub fn own_lifetime(&self) -> Option<&Lifetime> {
        self.rare.as_ref()?.lifetime.as_ref()
    }
}

/// The latest signs of where the main agent's turns stand.
#[derive(Default)]
pub(crate) struct Turns {
    pub ended: Option<Stamp>,
    /// A start that is a new turn for certain.
    pub began: Option<Stamp>,
    pub at_prompt: Option<Stamp>,
    pub prompted: Option<Stamp>,
}

/// What folding has changed, for `derive` to look at.
#[derive(Default)]
pub(crate) struct Changes {
    pub agents: Queue<AgentId>,
    /// The agents that were forgotten, whether or not they have been folded again.
    pub forgotten: Vec<AgentId>,
    /// How many events were folded for agents that exist.
    pub events: u64,
    pub calls: Vec<Key>,
    pub workflows: Vec<WorkflowId>,
    /// The earliest new end of a turn.
    pub turn_ended: Option<Seen>,
    /// Something that concerns every open agent.
    pub lifetime: bool,
}

#[derive(Default)]
pub(crate) struct Facts {
    pub agents: List<AgentId, AgentFacts>,
    pub calls: calls::Calls,
    pub usage: usage::Usage,
    pub workflows: workflows::Workflows,
    pub lifetime: Lifetime,
    pub turns: Turns,
    pub title: Ranked<Arc<str>>,
    pub cwd: Ranked<Arc<str>>,
    pub permission_mode: Ranked<Arc<str>>,
    pub changes: Changes,
    /// The agents that have been said to wait on each call, which need not be theirs.
    pub askers: MultiMap<Key, AgentId>,
    /// The entries that are not part of a call, and whose they are.
    notes: KeyMap<Half>,
    /// Pairs of agents whose facts depend on each other's events, such as two that tell of one call.
    entangled: MultiMap<AgentId, AgentId>,
}

impl Facts {
    pub fn grow_to(&mut self, agents: usize) {
        self.agents.grow_to(agents);
        self.calls.grow_to(agents);
        self.usage.grow_to(agents);
    }

    fn entangle(&mut self, a: AgentId, b: AgentId) {
        if a != b {
            self.entangled.insert(a, b);
            self.entangled.insert(b, a);
            self.changes.agents.extend([a, b]);
        }
    }

    /// Forgets these agents, and returns all that are to be folded again: them, and those that they are entangled with.
    /// The session's own facts go with its main agent, and then so does everything.
    pub fn forget(&mut self, mut agents: Vec<AgentId>, Folding { journal, prices }: Folding) -> Vec<AgentId> {
        let mut next = 0;
        while let Some(&agent) = agents.get(next) {
            agents.extend(self.entangled.take(agent));
            next += 1;
        }
        agents = distinct(agents);
        if agents.first() == Some(&MAIN) {
            agents = self.agents.positions().collect();
            let (mut workflows, mut changes) = (std::mem::take(&mut self.workflows), std::mem::take(&mut self.changes));
            workflows.clear();
            changes.workflows.extend(workflows.ids());
            changes.calls.extend(self.calls.spawn_keys());
            changes.lifetime = true;
            *self = Self { workflows, changes, ..Self::default() };
            self.grow_to(agents.len());
        }
        for &agent in &agents {
            self.withdraw_entries(agent, journal, |_| true);
            self.usage.forget(agent, prices);
            self.agents[agent] = AgentFacts::default();
        }
        self.changes.agents.extend(agents.iter().copied());
        self.changes.forgotten.extend(&agents);
        agents
    }

    /// Ends a round of folding. Returns the entries whose previews are no longer needed.
    pub fn settle(&mut self, journal: &Journal, history_limit: usize) -> Vec<EventId> {
        let mut unshown = Vec::new();
        for agent in self.changes.agents.iter() {
            let AgentFacts { log, profile, .. } = &mut self.agents[agent];
            let task = profile.assignment.get().map(|assignment| assignment.event);
            log.settle(journal);
            unshown.extend(log.take_unshown(history_limit).filter(|&event| Some(event) != task));
            self.calls.trim(agent);
            self.usage.settle(agent);
        }
        unshown
    }
}
