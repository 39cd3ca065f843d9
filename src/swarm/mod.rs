//! The model: events in, rows and notifications out. It has no clock, does no I/O and calls nothing back.

mod commands;
mod context;
mod diagnostics;
mod evidence;
mod forks;
mod intake;
mod isolation;
mod memory;
mod options;
mod owners;
mod placement;
mod reads;
mod session;
mod sources;
mod spans;
mod stamp;
mod status;
mod tally;

pub use isolation::{FilteredContext, PhaseRules, filter_context, validate_result};
pub use memory::MemoryLimit;
pub use options::{Feed, Options, Paging, ParentState, Price, Replay};
pub use reads::entry_text;

use crate::view::{Changes, Millis, Outbox, Patch};
use context::{Context, SessionKey};
use session::Session;
use slotmap::SlotMap;
use std::cmp::Reverse;

/// A live model of the agents in any number of sources.
///
/// Calls that change it take the time, and nothing else moves its clock: reading never changes a status.
#[derive(Default)]
pub struct Swarm {
    cx: Context,
    sessions: SlotMap<SessionKey, Session>,
    /// Finds sessions and agents by their ids, and the holder of a record that other sessions may have copied.
    directory: placement::Directory,
    sources: sources::Sources,
    holds: owners::Holds,
    /// The sessions that have been taken for a fork without any record saying so.
    guessed_forks: Vec<SessionKey>,
    /// The owners of each source that ended with diagnostics, which go when the last of them is pruned.
    blamed: Vec<(String, std::sync::Arc<String>)>,
    /// What the host said of sessions that are not known yet.
    early_states: Vec<(String, ParentState, stamp::Stamp)>,
    /// Counts events, in their order of arrival.
    seq: u32,
    /// The sessions that `refresh` and the next patch have to look at.
    stale: Vec<SessionKey>,
    unsent: Vec<SessionKey>,
    /// Whether live input has come since the last `refresh`.
    stale_live: bool,
    memory: memory::Account,
}

impl Swarm {
    /// An empty model.
    pub fn new(options: Options) -> Self {
        let mut swarm = Self::default();
        swarm.cx.options = options;
        swarm
    }

    /// Moves the clock, and applies each deadline that has passed at its own time. Calling it early is harmless.
    pub fn advance(&mut self, now: Millis) {
        let mut abandoning = self.derive();
        while let Some(deadline) = self.next_deadline().filter(|&deadline| deadline <= now) {
            self.cx.now = deadline;
            while let Some(&Reverse((at, key, subject))) = self.cx.timers.peek().filter(|timer| timer.0.0 == deadline) {
                self.cx.timers.pop();
                self.stir(key).wake(subject, at);
            }
            abandoning.append(&mut self.derive());
        }
        self.cx.now = now;
        self.announce_abandoned(abandoning);
    }

    /// When `advance` should next be called, as of the last `refresh`.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.cx.timers.peek().map(|timer| timer.0.0)
    }

    /// Works out what follows from the input so far, and fills the outbox. Every read does this first.
    pub fn refresh(&mut self) {
        let abandoning = self.derive();
        self.announce_abandoned(abandoning);
    }

    /// Gives the sessions in which agents were abandoned.
    fn derive(&mut self) -> Vec<SessionKey> {
        self.stale_live = false;
        let mut stale = std::mem::take(&mut self.stale);
        stale.retain(|&key| {
            let session = &mut self.sessions[key];
            session.listed_stale = false;
            session.refresh(&mut self.cx);
            if !std::mem::replace(&mut session.listed_unsent, true) {
                self.unsent.push(key);
            }
            session.has_abandoned()
        });
        stale
    }

    fn announce_abandoned(&mut self, sessions: Vec<SessionKey>) {
        sessions.into_iter().for_each(|key| self.sessions[key].announce_abandoned(&mut self.cx));
    }

    /// Gives a session to be changed.
    fn stir(&mut self, key: SessionKey) -> &mut Session {
        let session = &mut self.sessions[key];
        if !std::mem::replace(&mut session.listed_stale, true) {
            self.stale.push(key);
        }
        session
    }

    /// Brings the account up to date with a session's size, which reads and moves change too.
    fn charge(&mut self, key: SessionKey) {
        self.sessions[key].charge(&mut self.memory);
    }

    /// Some of the rows that changed since the last patch. Call it until it gives `None`.
    pub fn take_patch(&mut self) -> Option<Patch> {
        use std::mem::take;
        self.refresh();
        let mut patch = Patch {
            sessions: Changes { changed: Vec::new(), removed: take(&mut self.cx.removed_sessions) },
            agents: Changes { changed: Vec::new(), removed: take(&mut self.cx.removed_agents) },
            dispatches: Changes { changed: Vec::new(), removed: take(&mut self.cx.removed_dispatches) },
            diagnostics: take(&mut self.cx.diagnostics.changed).then(|| self.cx.diagnostics.rows()),
        };
        while let Some(&key) = self.unsent.last().filter(|_| !patch.is_full()) {
            let forked_from = self.forked_from(key).map(str::to_owned);
            let session = &mut self.sessions[key];
            if session.add_changes(&mut patch, forked_from.as_deref(), &self.cx) {
                session.listed_unsent = false;
                self.unsent.pop();
            }
        }
        let is_empty = patch.sessions.is_empty() && patch.agents.is_empty() && patch.dispatches.is_empty();
        (!is_empty || patch.diagnostics.is_some()).then_some(patch)
    }

    /// Says whether notifications are wanted. They are not at first, so that an outbox nobody empties cannot grow.
    pub fn set_listening(&mut self, listening: bool) {
        self.refresh();
        self.cx.listening = listening;
    }

    /// The notifications and requests since the last call, if there are any.
    pub fn take_outbox(&mut self) -> Option<Outbox> {
        self.refresh();
        let outbox = std::mem::take(&mut self.cx.outbox);
        let requests = outbox.name_requests.len() + outbox.validation_requests.len();
        (outbox.notifications.len() + requests > 0).then_some(outbox)
    }
}

impl Patch {
    /// Wasm memory never shrinks, so one patch of a whole model would leave its size behind for good.
    fn is_full(&self) -> bool {
        self.agents.changed.len() + self.sessions.changed.len() >= 64
    }
}

impl<T> Changes<T> {
    fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.removed.is_empty()
    }
}
