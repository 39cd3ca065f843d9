//! Coalesces a workflow's traffic: spawns, activity, completions, and then the dispatch itself.

use super::{Announcer, Post};
use crate::derive::{Scene, Subject};
use crate::facts::WorkflowId;
use crate::hash::digest;
use crate::identity::AgentId;
use crate::view::{Millis, Notification, Status};

/// What listeners know of a workflow.
#[derive(Default)]
pub(super) struct WorkflowNews {
    batch: Option<Batch>,
    /// The digest of what `dispatch:updated` last told.
    told: Option<u64>,
    pub name_asked: bool,
}

/// A workflow's traffic since its last flush.
#[derive(Default)]
pub(super) struct Batch {
    due: Millis,
    pub spawned: Vec<AgentId>,
    pub active: Vec<AgentId>,
    pub completed: Vec<Notification>,
}

impl Announcer {
    pub(super) fn batch(&mut self, scene: &Scene, workflow: WorkflowId) -> &mut Batch {
        self.stale_workflows.add(workflow);
        self.workflows[workflow].open_batch(scene)
    }

    /// Gives the time at which it has more to tell.
    pub(super) fn announce_workflow(&mut self, scene: &Scene, id: WorkflowId, post: &mut Post) -> Option<Millis> {
        let (state, news) = (&scene.derived.workflows[id], &mut self.workflows[id]);
        if state.status.is_none() && news.batch.is_none() {
            return None;
        }
        let summary = Some(digest(&(
            scene.workflow_counts(id),
            state.counts.with(Status::Failed),
            state.status,
            scene.workflow_name(id),
        )));
        let is_live = scene.workflow_activity(id).live;
        if news.told != summary && (is_live || self.is_live) {
            news.open_batch(scene);
        }
        if let Some(due) = news.batch.as_ref().map(|batch| batch.due).filter(|&due| due > scene.evidence.now) {
            return Some(due);
        }
        let changed = std::mem::replace(&mut news.told, summary) != summary;
        let Batch { spawned, active, completed, .. } = news.batch.take()?;
        for agent in spawned {
            if std::mem::take(&mut self.agents[agent].is_spawn_pending) {
                post.notify(|| Notification::Spawned { owners: scene.owners(), agent: self.row(scene, agent) });
            }
        }
        let members: Vec<_> = active.into_iter().map(|agent| self.take_activity(scene, agent)).collect();
        let new_events = members.iter().map(|member| member.new_events).sum();
        if new_events > 0 {
            post.notify(|| Notification::DispatchActivity {
                owners: scene.owners(),
                dispatch: scene.workflow_row(id),
                new_events,
                members,
            });
        }
        completed.into_iter().for_each(|completed| post.notify(|| completed));
        if changed && state.status.is_some() {
            post.notify(|| Notification::DispatchUpdated { owners: scene.owners(), dispatch: scene.workflow_row(id) });
        }
        if scene.options().ask_for_names && is_live && self.wants_name(scene, Subject::Workflow(id)) {
            post.outbox.name_requests.push(self.name_request(scene, Subject::Workflow(id)));
        }
        None
    }
}

impl WorkflowNews {
    fn open_batch(&mut self, scene: &Scene) -> &mut Batch {
        self.batch.get_or_insert_with(|| Batch {
            due: scene.evidence.now.saturating_add(scene.options().flush_ms),
            ..Batch::default()
        })
    }
}
