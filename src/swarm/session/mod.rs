//! One session: its agents, their evidence, and what follows from it.
//!
//! `apply` collects evidence and marks what it touched. `refresh` derives links, statuses and sums for what is marked.

mod agent;
mod announce;
mod apply;
mod calls;
mod endings;
mod items;
mod lane;
mod layout;
mod links;
mod log;
mod profile;
mod refresh;
mod relocate;
mod rows;
mod segments;
mod tree;
mod usage;
mod workflow;

pub(super) use agent::{AgentState, Naming};
pub(super) use rows::SOLO_PREFIX;
pub(super) use segments::ItemLimits;

use super::context::{Context, SessionKey, Subject};
use super::memory::Account;
use super::stamp::{Extent, Stamp};
use super::tally::Tally;
use crate::hash::{Table, fingerprint};
use crate::scan::is_same;
use crate::view::Millis;
use profile::Told;
use std::cell::Cell;
use std::collections::VecDeque;

/// The index of a session's main agent.
pub(super) const MAIN: usize = 0;

/// The session whose history this one begins with a copy of.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub origin: SessionKey,
    /// The time of the last record that is a copy.
    pub until: Millis,
    /// No record says which of the two is the copy.
    pub guessed: bool,
}

#[derive(Default)]
pub(super) struct Session {
    pub key: SessionKey,
    pub id: String,
    /// It holds subagents whose session is unknown, and has no main agent.
    pub unplaced: bool,
    pub owners: Vec<String>,
    /// The replays under way that concern it.
    pub replays: Vec<u32>,
    pub revision: u64,
    pub fork: Option<Fork>,
    /// About how much memory it holds, and how much of that the model's account knows of.
    pub bytes: usize,
    pub charged: usize,
    trimmed_at: usize,

    pub agents: Vec<AgentState>,
    /// Subagents by the fingerprint of each id that they go by.
    by_key: Table,
    /// The subagent that was last found by its own key, which is nearly always the next.
    latest_found: Cell<usize>,
    pub workflows: Vec<workflow::Workflow>,
    workflow_index: Table,
    entries: log::Entries,
    calls: calls::Calls,
    replies: usage::Replies,
    links: links::Links,
    /// The identities of marks and undated events, so that none counts twice.
    seen: Table,
    /// The first and last activity in each stretch of the clock.
    busy: Table,
    last_busy: Millis,
    /// Whether any entry names a subagent.
    attributed: bool,
    /// While none does, what its open spans know of the main agent: its last sign, and whether it is in a call or waits.
    windows_know: (Option<Millis>, (bool, bool)),

    title: Told<String>,
    cwd: Told<String>,
    permission_mode: Told<String>,
    opened: Option<Stamp>,
    closed: Option<Stamp>,
    /// When the host last said that the main agent is idle; and that it is active, while that holds.
    pub host_idle: Option<Stamp>,
    pub host_active: Option<Stamp>,

    times: Extent,
    /// Evidence has left it, which `times` may still include.
    times_stale: bool,
    total: Tally,
    layout: Option<Box<layout::Layout>>,
    /// What `refresh` has to look at.
    stale_agents: VecDeque<usize>,
    stale_workflows: Vec<usize>,
    /// Whether live input, the clock or the host is behind what is stale, rather than history.
    pub stirred_live: bool,
    /// The agents whose abandonment is yet to be announced.
    abandoned: Vec<usize>,
    /// What may differ from the last patch.
    unsent: Vec<Subject>,
    /// The digest of its row in the last patch.
    pub sent: Option<u64>,
    /// Whether it is in the model's lists of stale and of unsent sessions.
    pub listed_stale: bool,
    pub listed_unsent: bool,
}

impl Session {
    pub fn new(key: SessionKey, id: &str, unplaced: bool) -> Self {
        let main = AgentState::new(escape(id), id);
        Self { key, id: id.to_owned(), unplaced, agents: vec![main], bytes: 3_000 + 3 * id.len(), ..Self::default() }
    }

    /// A session with nothing but an orphan stop is not shown.
    pub fn exists(&self) -> bool {
        self.agents[MAIN].exists || self.total[super::tally::Count::Subagents] > 0
    }

    pub fn find(&self, key: &str) -> Option<usize> {
        let latest = self.latest_found.get();
        if latest != MAIN && is_same(&self.agents[latest].key, key) {
            return Some(latest);
        }
        let agent =
            self.by_key.get(fingerprint(0, key)).filter(|&agent| !self.agents[agent as usize].moved_out)? as usize;
        self.latest_found.set(if is_same(&self.agents[agent].key, key) { agent } else { MAIN });
        Some(agent)
    }

    /// A subagent's id in the model. It is without the session's where that may yet change.
    pub fn id_for(&self, key: &str, global: bool, is_free: &dyn Fn(&str) -> bool) -> String {
        let id = ["/", &escape(key)].concat();
        if (global || self.unplaced) && is_free(&id) { id } else { [&self.agents[MAIN].id[..], &id].concat() }
    }

    /// Makes room for a subagent's evidence. It does not exist until some event proves that it does.
    pub fn add_agent(&mut self, id: String, key: &str, global: bool) -> usize {
        let agent = AgentState::new(id, key);
        self.bytes += 2 * size_of::<AgentState>() + 400 + 3 * key.len();
        push_sparingly(&mut self.agents, AgentState { global, ..agent });
        self.alias(key, self.agents.len() - 1);
        self.agents.len() - 1
    }

    pub fn alias(&mut self, key: &str, agent: usize) {
        self.by_key.insert(fingerprint(0, key), agent as u32);
        self.latest_found.set(MAIN);
    }

    /// Gives up the place of a subagent that went to another session, where its id may live on.
    pub fn note_moved_out(&mut self, agent: usize, cx: &mut Context) {
        self.latest_found.set(MAIN);
        self.agents[agent].moved_out = true;
        self.agents[agent].remove_rows(cx);
        self.agents[agent].sent = [None; 2];
    }

    /// Says whether this is the first time that `identity` is seen.
    pub fn is_new(&mut self, identity: u64) -> bool {
        let new = self.seen.insert(identity, 0).is_none();
        self.bytes += 32 * usize::from(new);
        new
    }

    pub fn stir(&mut self, subject: Subject) {
        match subject {
            Subject::Agent(agent) if !std::mem::replace(&mut self.agents[agent].stale, true) => {
                self.stale_agents.push_back(agent);
            }
            Subject::Workflow(workflow) if !std::mem::replace(&mut self.workflows[workflow].stale, true) => {
                self.stale_workflows.push(workflow);
            }
            _ => {}
        }
    }

    #[inline(never)]
    pub fn stir_agent(&mut self, agent: usize) {
        if !self.agents[agent].stale {
            self.stir(Subject::Agent(agent));
        }
    }

    /// Stirs all that has no ending of its own, for a change that concerns the whole session.
    pub fn stir_open(&mut self) {
        for agent in 0..self.agents.len() {
            if !self.agents[agent].concluded {
                self.stir_agent(agent);
            }
        }
        self.stir_workflows();
    }

    pub fn stir_workflows(&mut self) {
        (0..self.workflows.len()).for_each(|workflow| self.stir(Subject::Workflow(workflow)));
    }

    pub fn is_held_by(&self, owner: &str) -> bool {
        self.owners.iter().any(|known| known == owner)
    }

    /// Lets go of an agent that a source or a replay held.
    pub fn let_go(&mut self, agent: usize, hold: u32) {
        self.agents[agent].holds.retain(|&held| held != hold);
        self.revision += u64::from(self.agents[agent].exists);
        self.stir_agent(agent);
        if agent == MAIN {
            self.stir_workflows();
        }
    }

    pub fn charge(&mut self, account: &mut Account) {
        account.change(std::mem::replace(&mut self.charged, self.bytes), self.bytes);
    }

    /// Gives back the spare room of its lists, unless they have grown too little since the last time to pay for it.
    pub fn trim(&mut self) {
        if self.bytes > self.trimmed_at + self.trimmed_at / 8 {
            self.trimmed_at = self.bytes;
            self.agents.shrink_to_fit();
            self.entries.slab.shrink_to_fit();
            self.calls.list.shrink_to_fit();
            self.replies.list.shrink_to_fit();
        }
    }

    /// Stirs a subject whose timer ran out.
    pub fn wake(&mut self, subject: Subject, at: Millis) {
        let timer = match subject {
            Subject::Agent(agent) => &mut self.agents[agent].timer,
            Subject::Workflow(workflow) => &mut self.workflows[workflow].timer,
        };
        if timer.take_if(|set| *set == at).is_some() {
            self.stirred_live = true;
            self.stir(subject);
        }
    }
}

/// Pushes onto one of the lists that hold most of a model, which grow by a quarter rather than doubling.
fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + (64 / size_of::<T>()).max(1));
    }
    list.push(item);
}

/// Keeps the separators of the model's ids out of a producer's id.
fn escape(id: &str) -> String {
    if !id.bytes().any(|byte| matches!(byte, b'%' | b'/' | b'#')) {
        return id.to_owned();
    }
    id.replace('%', "%25").replace('/', "%2F").replace('#', "%23")
}
