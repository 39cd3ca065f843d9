//! Asks the host to name the dispatches that no producer has, each at most once.

use super::{Announcer, Post};
use crate::derive::{Scene, Subject};
use crate::identity::AgentId;
use crate::view::{Dispatch, Millis, NameRequest};

impl Announcer {
    /// Gives the time at which it will ask, if it is still waiting for a late description.
    pub(super) fn ask_for_name(&mut self, scene: &Scene, agent: AgentId, post: &mut Post) -> Option<Millis> {
        let (options, subject) = (scene.options(), Subject::Agent(agent));
        let born =
            scene.known(agent).birth?.live_at.filter(|_| options.ask_for_names && self.wants_name(scene, subject))?;
        let due = born.saturating_add(options.name_grace_ms);
        if due > scene.evidence.now {
            return Some(due);
        }
        post.outbox.name_requests.push(self.name_request(scene, subject));
        None
    }

    pub(super) fn wants_name(&self, scene: &Scene, subject: Subject) -> bool {
        let is_unnamed = |host: &crate::facts::HostWords| host.renamed().or(host.generated()).is_none();
        match subject {
            Subject::Agent(agent) => {
                let is_named = scene.given_name(agent).is_some() || !scene.known(agent).host().is_none_or(is_unnamed);
                scene.is_solo(agent) && !is_named && !self.agents[agent].name_asked
            }
            Subject::Workflow(id) => {
                let is_unnamed =
                    scene.facts.workflows.shares(id).all(|share| share.name.get().is_none() && is_unnamed(&share.host));
                scene.derived.workflows[id].status.is_some() && is_unnamed && !self.workflows[id].name_asked
            }
        }
    }

    /// The dispatches of history that want a name, each with its start.
    pub fn unnamed_history(&self, scene: &Scene) -> Vec<(Subject, Option<Millis>)> {
        let old_agents =
            scene.agents().filter(|&agent| scene.known(agent).birth.is_some_and(|birth| birth.live_at.is_none()));
        let agents = old_agents.map(|agent| (Subject::Agent(agent), scene.started_at(agent)));
        let workflows =
            scene.workflows().map(|id| (id, scene.workflow_activity(id))).filter(|(_, activity)| !activity.live);
        let workflows = workflows.map(|(id, activity)| (Subject::Workflow(id), activity.times.first()));
        agents.chain(workflows).filter(|&(subject, _)| self.wants_name(scene, subject)).collect()
    }

    pub fn name_request(&mut self, scene: &Scene, subject: Subject) -> NameRequest {
        let (agent, dispatch) = match subject {
            Subject::Agent(agent) => {
                self.agents[agent].name_asked = true;
                let row = self.row(scene, agent);
                (Some(row.clone()), Dispatch::solo(&row))
            }
            Subject::Workflow(id) => {
                self.workflows[id].name_asked = true;
                (
                    scene.derived.workflows[id].members.first().map(|&member| self.row(scene, member)),
                    scene.workflow_row(id),
                )
            }
        };
        NameRequest { dispatch, task: agent.as_ref().and_then(|agent| agent.task_preview.clone()), agent }
    }
}
