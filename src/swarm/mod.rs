//! The model: bytes in, rows and notifications out. It has no clock, does no I/O and calls nothing back.
//!
//! This is the facade over the layers. Input goes no further than the journal, and the rest is worked out when it is asked for.

mod commands;
mod folding;
mod intake;
mod memory;
mod owners;
mod past;
mod reads;
mod replays;
mod saving;
mod sources;
#[cfg(test)]
mod tests;
mod timers;

pub use memory::MemoryLimit;
pub use reads::entry_text;

use crate::collections::{Queue, Relation, Slots};
use crate::derive::{Derived, Evidence, Refusal, Scene, Subject};
use crate::facts::Facts;
use crate::holds::Holds;
use crate::identity::{AgentId, Identity, SessionId};
use crate::journal::Journal;
use crate::losses::Losses;
use crate::options::Options;
use crate::prices::Prices;
use crate::publish::{Announcer, Diagnostics, Post, Removed, Sent, Splice};
use crate::query::Layout;
use crate::view::{DiagnosticCode, Millis, Outbox, Patch};

/// A live model of the agents in any number of sources.
///
/// Calls that change it take the time, and nothing else moves its clock: reading never changes a status.
#[derive(Default)]
pub struct Swarm {
    known: Known,
    sessions: Slots<SessionId, Session>,
    sources: sources::Sources,
    replays: replays::Replays,
    timers: timers::Timers,
    memory: memory::Account,
    diagnostics: Diagnostics,
    /// The tags of sources, and the sessions that they have told of tokens.
    dependants: Relation<u32, SessionId>,
    post: Post,
    removed: Removed,
    unfolded: folding::Unfolded,
    /// The sessions that `refresh` and the next patch have to look at.
    stale: Queue<SessionId>,
    unsent: Queue<SessionId>,
    /// Whether live input has come since the last `refresh`.
    has_live_input: bool,
    /// The furthest that the host's clock has been.
    latest_now: Millis,
    /// A view of the past can be of one session, and then holds others only to tell what is that one's.
    only: Option<String>,
}

/// The journal, what follows from it alone, and the circumstances in which it is judged.
#[derive(Default)]
struct Known {
    journal: Journal,
    identity: Identity,
    facts: Slots<SessionId, Facts>,
    holds: Holds,
    prices: Prices,
    losses: Losses,
    options: Options,
    now: Millis,
}

impl Known {
    fn evidence(&self) -> Evidence<'_> {
        let Self { journal, identity, facts, holds, prices, losses, options, now } = self;
        Evidence { journal, identity, all_facts: facts, holds, prices, losses, options, now: *now }
    }
}

/// What has been worked out and told of one session.
#[derive(Default)]
struct Session {
    derived: Derived,
    announcer: Announcer,
    sent: Sent,
    layout: Option<Box<Layout>>,
    revision: u64,
    /// The refusals of parents that it has a diagnostic for.
    reported: Vec<Refusal>,
}

impl Swarm {
    /// An empty model.
    pub fn new(options: Options) -> Self {
        Self { known: Known { options, ..Known::default() }, ..Self::default() }
    }

    /// Moves the clock, and applies each deadline that has passed at its own time. Calling it early is harmless.
    pub fn advance(&mut self, now: Millis) {
        let mut abandoning = self.derive();
        while let Some(deadline) = self.next_deadline().filter(|&deadline| deadline <= now) {
            self.known.now = deadline;
            while let Some((session, subject)) = self.timers.take_due(deadline) {
                let session = self.stir(session);
                session.derived.stir(subject);
                session.announcer.is_live = true;
            }
            abandoning.append(&mut self.derive());
        }
        self.set_clock(now);
        self.announce_abandoned(abandoning);
    }

    fn set_clock(&mut self, now: Millis) {
        (self.known.now, self.latest_now) = (now, self.latest_now.max(now));
    }

    /// When `advance` should next be called, as of the last `refresh`.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.timers.next()
    }

    /// Works out what follows from the input so far, and fills the outbox. Every read does this first.
    pub fn refresh(&mut self) {
        let abandoning = self.derive();
        self.announce_abandoned(abandoning);
    }

    /// Returns the sessions in which agents were abandoned.
    fn derive(&mut self) -> Vec<SessionId> {
        self.has_live_input = false;
        self.fold();
        self.follow_losses();
        let mut stale = self.stale.take();
        stale.retain(|&session| self.known.identity.roster.has(session));
        stale.iter().for_each(|&session| self.derive_session(session));
        stale.retain(|&session| self.sessions[session].announcer.has_abandoned());
        stale
    }

    /// Has the agents counted again whose sources turn out to be damaged, or no longer to be.
    fn follow_losses(&mut self) {
        let (was_everywhere, mut sessions) = (self.known.losses.are_everywhere(), Vec::new());
        for source in std::mem::take(&mut self.diagnostics.with_other_losses) {
            self.known.losses.note(source.tag(), self.diagnostics.of(source), self.diagnostics.is_cut_short(source));
            sessions.extend(self.dependants.by_left().get(source.tag()));
        }
        if self.known.losses.are_everywhere() != was_everywhere {
            sessions = self.known.identity.roster.sessions().collect();
        }
        for id in sessions {
            let (agents, derived) = (self.known.facts[id].agents.positions(), &mut self.stir(id).derived);
            agents.for_each(|agent| derived.stir(Subject::Agent(agent)));
        }
    }

    fn derive_session(&mut self, id: SessionId) {
        let (is_shown, changes) = (self.shows(id), std::mem::take(&mut self.known.facts[id].changes));
        let sources = changes.agents.iter().flat_map(|agent| self.known.facts[id].usage.sources_of(agent));
        sources.for_each(|&source| _ = self.dependants.insert(source, id));
        let (evidence, session) = (self.known.evidence(), &mut self.sessions[id]);
        session.revision += changes.events;
        let refreshed = session.derived.refresh(evidence, id, changes);
        session.revision += u64::from(refreshed.status_changed && session.announcer.is_live);
        let scene = evidence.scene(id, &session.derived);
        session.announcer.announce(&scene, &refreshed, &mut self.post, |subject, due| {
            let deadline = match subject {
                Subject::Agent(agent) => scene.state(agent).deadline,
                Subject::Workflow(workflow) => scene.derived.workflows[workflow].deadline,
            };
            self.timers.wake_by(id, subject, deadline.into_iter().chain(due).filter(|&at| at > evidence.now).min());
        });
        if let Some(layout) = &mut session.layout {
            refreshed.agents.iter().for_each(|agent| layout.outdate(agent));
        }
        for &(agent, refusal) in &refreshed.refusals {
            if !session.reported.contains(&refusal) {
                session.reported.push(refusal);
                report_refusal(&mut self.diagnostics, &scene, agent, refusal);
            }
        }
        if is_shown {
            session.sent.note(&scene, &refreshed, &mut self.removed);
            self.unsent.add(id);
        }
    }

    fn announce_abandoned(&mut self, sessions: Vec<SessionId>) {
        for id in sessions {
            let Session { derived, announcer, .. } = &mut self.sessions[id];
            announcer.announce_abandoned(&self.known.evidence().scene(id, derived), &mut self.post);
        }
    }

    /// Gives a session to be changed, and has it looked at again.
    fn stir(&mut self, id: SessionId) -> &mut Session {
        self.stale.add(id);
        self.known.facts.get_or_default(id).grow_to(self.known.identity.roster[id].agents.len());
        self.sessions.get_or_default(id)
    }

    fn scene(&self, id: SessionId) -> Scene<'_> {
        self.known.evidence().scene(id, &self.sessions[id].derived)
    }

    /// Some of the rows that changed since the last patch. Call it until it gives `None`.
    pub fn take_patch(&mut self) -> Option<Patch> {
        let (patch, splice) = self.take_changes()?;
        let has_diagnostics = splice.is_some();
        Some(Patch { diagnostics: has_diagnostics.then(|| self.diagnostics.rows().to_vec()), ..patch })
    }

    /// A patch that has no diagnostics, and those of them that changed.
    pub(crate) fn take_changes(&mut self) -> Option<(Patch, Option<Splice<'_>>)> {
        self.refresh();
        let mut patch = Patch::removing(std::mem::take(&mut self.removed));
        while let Some(id) = self.unsent.first().filter(|_| !patch.is_full()) {
            let has_room = !self.known.identity.roster.has(id) || {
                let Session { derived, announcer, sent, revision, .. } = &mut self.sessions[id];
                sent.add_changes(&self.known.evidence().scene(id, derived), announcer, *revision, &mut patch)
            };
            if has_room {
                self.unsent.pop();
            }
        }
        let splice = self.diagnostics.take_change();
        (patch.has_rows() || splice.is_some()).then_some((patch, splice))
    }

    /// Says whether notifications are wanted. They are not at first, so that an outbox nobody empties cannot grow.
    pub fn set_listening(&mut self, listening: bool) {
        self.refresh();
        self.post.listening = listening;
    }

    /// The notifications and requests since the last call, if there are any.
    pub fn take_outbox(&mut self) -> Option<Outbox> {
        self.refresh();
        let outbox = std::mem::take(&mut self.post.outbox);
        let requests = outbox.name_requests.len() + outbox.validation_requests.len();
        (outbox.notifications.len() + requests > 0).then_some(outbox)
    }
}

fn report_refusal(diagnostics: &mut Diagnostics, scene: &Scene, agent: AgentId, refusal: Refusal) {
    let (code, message) = match refusal {
        Refusal::Cycle => (DiagnosticCode::ParentCycle, "agents are each other's parents; one is shown at the top"),
        Refusal::TooDeep => {
            (DiagnosticCode::AgentsTooDeep, "agents nest deeper than 64; the deeper ones are shown from the top")
        }
    };
    let first = scene.known(agent).clock.first_record().map(|first| scene.journal().get(first.event));
    diagnostics.add(code, first.map_or("", |first| &first.delivery().source), 0, message, 1);
}
