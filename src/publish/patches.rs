//! Finds the rows that differ from those that the host has, by their digests.

use super::Announcer;
use crate::collections::{List, Queue};
use crate::derive::{Refreshed, Scene};
use crate::facts::WorkflowId;
use crate::hash::digest;
use crate::identity::AgentId;
use crate::query::solo_id;
use crate::view::{Changes, Dispatch, Patch};

/// Wasm memory never shrinks, so one patch of a whole model would leave its size behind for good.
const ROWS_IN_A_PATCH: usize = 64;

/// The ids of rows that were sent and have gone since. They go out before any change, since an id can pass to another row.
#[derive(Default)]
pub(crate) struct Removed {
    sessions: Vec<String>,
    agents: Vec<String>,
    dispatches: Vec<String>,
}

impl Patch {
    pub(crate) fn removing(removed: Removed) -> Self {
        Self {
            sessions: Changes { changed: Vec::new(), removed: removed.sessions },
            agents: Changes { changed: Vec::new(), removed: removed.agents },
            dispatches: Changes { changed: Vec::new(), removed: removed.dispatches },
            diagnostics: None,
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.agents.changed.len() + self.sessions.changed.len() >= ROWS_IN_A_PATCH
    }

    pub(crate) fn has_rows(&self) -> bool {
        !(self.sessions.is_empty() && self.agents.is_empty() && self.dispatches.is_empty())
    }
}

impl<T> Changes<T> {
    fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.removed.is_empty()
    }
}

/// The digests of one session's rows, as the host has them.
#[derive(Default)]
pub(crate) struct Sent {
    session: Option<u64>,
    /// Of an agent's row, and of its solo dispatch.
    agents: List<AgentId, [Option<u64>; 2]>,
    workflows: List<WorkflowId, Option<u64>>,
    unsent_agents: Queue<AgentId>,
    unsent_workflows: Queue<WorkflowId>,
}

impl Sent {
    /// Notes the rows that may have changed, and those that have gone.
    pub fn note(&mut self, scene: &Scene, refreshed: &Refreshed, removed: &mut Removed) {
        self.agents.grow_to(scene.derived.agents.len());
        self.workflows.grow_to(scene.derived.workflows.len());
        for agent in refreshed.agents.iter() {
            let [row, solo] = &mut self.agents[agent];
            removed.agents.extend(row.take_if(|_| !scene.state(agent).exists()).map(|_| scene.id(agent).to_owned()));
            removed.dispatches.extend(solo.take_if(|_| !scene.is_solo(agent)).map(|_| solo_id(scene.id(agent))));
            self.unsent_agents.add(agent);
        }
        for id in refreshed.workflows.iter() {
            let gone = self.workflows[id].take_if(|_| scene.derived.workflows[id].status.is_none());
            removed.dispatches.extend(gone.map(|_| scene.workflow_id(id)));
            self.unsent_workflows.add(id);
        }
        removed.sessions.extend(self.session.take_if(|_| !scene.exists()).map(|_| scene.entry.id.to_string()));
    }

    /// Notes that every row goes.
    pub fn remove_all(&self, scene: &Scene, removed: &mut Removed) {
        removed.sessions.extend(self.session.map(|_| scene.entry.id.to_string()));
        for (agent, [row, solo]) in self.agents.positions().zip(self.agents.values()) {
            removed.agents.extend(row.map(|_| scene.id(agent).to_owned()));
            removed.dispatches.extend(solo.map(|_| solo_id(scene.id(agent))));
        }
        removed.dispatches.extend(
            self.workflows.positions().filter(|&id| self.workflows[id].is_some()).map(|id| scene.workflow_id(id)),
        );
    }

    /// Returns whether the patch had room for them all.
    pub fn add_changes(&mut self, scene: &Scene, announcer: &Announcer, revision: u64, patch: &mut Patch) -> bool {
        while let Some(agent) = (!patch.is_full()).then(|| self.unsent_agents.pop()).flatten() {
            let ([sent, sent_solo], row) =
                (&mut self.agents[agent], scene.state(agent).exists().then(|| announcer.row(scene, agent)));
            send(&mut patch.dispatches, row.as_ref().filter(|_| scene.is_solo(agent)).map(Dispatch::solo), sent_solo);
            send(&mut patch.agents, row, sent);
        }
        if !self.unsent_agents.is_empty() {
            return false;
        }
        while let Some(id) = self.unsent_workflows.pop() {
            send(
                &mut patch.dispatches,
                scene.derived.workflows[id].status.map(|_| scene.workflow_row(id)),
                &mut self.workflows[id],
            );
        }
        send(&mut patch.sessions, scene.exists().then(|| scene.session_row(revision)), &mut self.session);
        true
    }
}

fn send<T: std::hash::Hash>(changes: &mut Changes<T>, row: Option<T>, sent: &mut Option<u64>) {
    let latest = row.as_ref().map(digest);
    if std::mem::replace(sent, latest) != latest {
        changes.changed.extend(row);
    }
}
