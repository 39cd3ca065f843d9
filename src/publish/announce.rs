//! Decides what to tell listeners of an agent, by comparing it with what they were told before.

use super::Post;
use super::batches::WorkflowNews;
use super::runs::Runs;
use crate::collections::{List, Queue};
use crate::derive::{Refreshed, Scene, Subject};
use crate::facts::WorkflowId;
use crate::hash::{Key, digest};
use crate::identity::{AgentId, MAIN};
use crate::view::{Agent, AttentionKind, Dispatch, MemberActivity, Millis, Notification, Status};

/// What listeners know of an agent.
#[derive(Default)]
pub(crate) struct AgentNews {
    /// Its status, the kind of its attention, and the call that it waits in.
    status: Option<(Status, Option<AttentionKind>, Option<Key>)>,
    /// Digests of its name and its links, once it has been seen as a subagent.
    identity: Option<(u64, u64)>,
    dispatch: Option<u64>,
    /// The order of arrival of its runtime's latest verdict.
    validated: Option<u32>,
    pub(super) runs: Runs,
    /// Its live entries that no notification has counted.
    new_entries: u64,
    /// When a solo agent's activity is due.
    flush_at: Option<Millis>,
    /// Whether its activity, and its spawn, are in its workflow's batch.
    is_batched: bool,
    pub(super) is_spawn_pending: bool,
    pub(super) name_asked: bool,
}

/// What listeners know of one session.
#[derive(Default)]
pub(crate) struct Announcer {
    pub(super) agents: List<AgentId, AgentNews>,
    pub(super) workflows: List<WorkflowId, WorkflowNews>,
    pub(super) stale_workflows: Queue<WorkflowId>,
    /// The agents whose abandonment is yet to be announced.
    abandoned: Vec<AgentId>,
    /// Whether live input, the clock or the host is behind what has changed, rather than history.
    pub is_live: bool,
}

impl Announcer {
    pub fn count_entry(&mut self, agent: AgentId) {
        self.agents.grow_to(agent.0 as usize + 1);
        self.agents[agent].new_entries += 1;
    }

    /// Gives up what was told of a subagent whose events have all gone to another.
    pub fn take_news(&mut self, agent: AgentId) -> Option<AgentNews> {
        self.agents.get(agent)?.identity?;
        Some(AgentNews { is_batched: false, is_spawn_pending: false, ..std::mem::take(&mut self.agents[agent]) })
    }

    /// What was announced of an agent in its old place is not announced again.
    pub fn inherit(&mut self, agent: AgentId, news: AgentNews) {
        self.agents.grow_to(agent.0 as usize + 1);
        if self.agents[agent].status.is_none() {
            self.agents[agent] = AgentNews { new_entries: self.agents[agent].new_entries + news.new_entries, ..news };
        }
    }

    pub fn row(&self, scene: &Scene, agent: AgentId) -> Agent {
        scene.agent_row(agent, self.is_settled(scene, agent))
    }

    /// Tells of all that was refreshed. `wake` is given the times at which there will be more to tell.
    pub fn announce(
        &mut self,
        scene: &Scene,
        refreshed: &Refreshed,
        post: &mut Post,
        mut wake: impl FnMut(Subject, Option<Millis>),
    ) {
        self.agents.grow_to(scene.derived.agents.len());
        self.workflows.grow_to(scene.derived.workflows.len());
        for agent in refreshed.agents.iter() {
            wake(Subject::Agent(agent), self.announce_agent(scene, agent, post));
        }
        self.stale_workflows.extend(refreshed.workflows.iter());
        while let Some(workflow) = self.stale_workflows.pop() {
            wake(Subject::Workflow(workflow), self.announce_workflow(scene, workflow, post));
        }
        self.is_live = false;
    }

    fn announce_agent(&mut self, scene: &Scene, agent: AgentId, post: &mut Post) -> Option<Millis> {
        if !scene.state(agent).exists() {
            self.agents[agent] = AgentNews::default();
            return None;
        }
        let before = self.agents[agent].status.map(|(status, ..)| status);
        if !scene.is_subagent(agent) {
            self.announce_status(scene, agent, post);
            return None;
        }
        self.announce_identity(scene, agent, post);
        self.announce_verdict(scene, agent, post);
        self.announce_status(scene, agent, post);
        let flush_at = self.announce_activity(scene, agent, post);
        let settles_at = self.announce_runs(scene, agent, before.is_none(), post);
        let (status, was_at_work) = (scene.state(agent).status(), before.is_some_and(Status::is_active));
        if status == Status::Abandoned
            && before != Some(status)
            && (scene.known(agent).live || (was_at_work && self.is_live))
        {
            self.abandoned.push(agent);
        }
        if !scene.is_solo(agent) {
            return settles_at;
        }
        let dispatch = Some(digest(&(status, self.agents[agent].identity.map(|(name, _)| name))));
        if std::mem::replace(&mut self.agents[agent].dispatch, dispatch) != dispatch && self.is_news(scene, agent) {
            post.notify(|| Notification::DispatchUpdated {
                owners: scene.owners(),
                dispatch: Dispatch::solo(&self.row(scene, agent)),
            });
        }
        [flush_at, settles_at, self.ask_for_name(scene, agent, post)].into_iter().flatten().min()
    }

    /// Whether a change to this agent is more than history being read.
    fn is_news(&self, scene: &Scene, agent: AgentId) -> bool {
        self.is_live || scene.known(agent).live
    }

    fn announce_status(&mut self, scene: &Scene, agent: AgentId, post: &mut Post) {
        let (state, is_live_agent) = (scene.state(agent), scene.known(agent).live);
        let call = state.attention.and(state.waiting.as_ref()).and_then(|waiting| waiting.call);
        let now = (state.status(), state.attention.map(|(kind, _)| kind), call);
        let before = self.agents[agent].status.replace(now);
        let from = before.map(|(status, ..)| status);
        // An old agent leaves `unknown` when its history ends, which can coincide with live input.
        let is_history =
            from.is_none_or(|from| from == Status::Unknown) && !is_live_agent && (agent != MAIN || !now.0.is_active());
        // One source can tell of a wait a moment before another names its call.
        let is_same = before.is_some_and(|(status, kind, known)| {
            (status, kind) == (now.0, now.1) && known.zip(call).is_none_or(|(known, call)| known == call)
        });
        if !is_same && self.is_live && !is_history && !state.internal && (from.is_some() || now.0 != Status::Unknown) {
            post.notify(|| Notification::Status {
                owners: scene.owners(),
                agent: self.row(scene, agent),
                from,
                to: now.0,
            });
        }
    }

    fn announce_identity(&mut self, scene: &Scene, agent: AgentId, post: &mut Post) {
        let (workflow, parent) = (scene.state(agent).workflow, scene.derived.tree[agent].parent);
        let now = (
            digest(&scene.name(agent)),
            digest(&(parent.map(|parent| scene.id(parent)), scene.call_key(agent), workflow)),
        );
        let born_live = scene.known(agent).birth.is_some_and(|birth| birth.live_at.is_some());
        match (self.agents[agent].identity.replace(now), workflow) {
            (None, None) if born_live => {
                post.notify(|| Notification::Spawned { owners: scene.owners(), agent: self.row(scene, agent) })
            }
            (None, Some(workflow)) if born_live => {
                self.agents[agent].is_spawn_pending = true;
                self.batch(scene, workflow).spawned.push(agent);
            }
            // A spawn that is still in its batch will tell the latest.
            (Some(before), _) if self.is_news(scene, agent) && !self.agents[agent].is_spawn_pending => {
                if before.1 != now.1 {
                    post.notify(|| Notification::Updated { owners: scene.owners(), agent: self.row(scene, agent) });
                }
                if before.0 != now.0 {
                    post.notify(|| Notification::Named { owners: scene.owners(), agent: self.row(scene, agent) });
                }
            }
            _ => {}
        }
    }

    fn announce_verdict(&mut self, scene: &Scene, agent: AgentId, post: &mut Post) {
        let Some(verdict) = scene.known(agent).rare.as_ref().and_then(|rare| rare.validated) else { return };
        if self.agents[agent].validated.replace(verdict.stamp.seq) != Some(verdict.stamp.seq) && verdict.stamp.live {
            announce_validation(scene, self.row(scene, agent), post);
        }
    }

    fn announce_activity(&mut self, scene: &Scene, agent: AgentId, post: &mut Post) -> Option<Millis> {
        let (news, now) = (&mut self.agents[agent], scene.evidence.now);
        if news.new_entries == 0 {
            return None;
        }
        if let Some(workflow) = scene.state(agent).workflow {
            if !std::mem::replace(&mut news.is_batched, true) {
                self.batch(scene, workflow).active.push(agent);
            }
            return None;
        }
        let due = *news.flush_at.get_or_insert(now.saturating_add(scene.options().flush_ms));
        if due > now {
            return Some(due);
        }
        let member = self.take_activity(scene, agent);
        post.notify(|| Notification::DispatchActivity {
            owners: scene.owners(),
            dispatch: Dispatch::solo(&self.row(scene, agent)),
            new_events: member.new_events,
            members: vec![member],
        });
        None
    }

    pub(super) fn take_activity(&mut self, scene: &Scene, agent: AgentId) -> MemberActivity {
        let news = &mut self.agents[agent];
        (news.flush_at, news.is_batched) = (None, false);
        MemberActivity { agent_ref: scene.id(agent).to_owned(), new_events: std::mem::take(&mut news.new_entries) }
    }

    pub fn has_abandoned(&self) -> bool {
        !self.abandoned.is_empty()
    }

    /// Tells of all the agents that were given up on since the last time, in one notification.
    pub fn announce_abandoned(&mut self, scene: &Scene, post: &mut Post) {
        let mut agents = std::mem::take(&mut self.abandoned);
        agents.retain(|&agent| scene.state(agent).status() == Status::Abandoned);
        if !agents.is_empty() {
            post.notify(|| Notification::Abandoned {
                owners: scene.owners(),
                session_id: scene.entry.id.to_string(),
                agents: agents.iter().map(|&agent| self.row(scene, agent)).collect(),
            });
        }
    }
}

pub(super) fn announce_validation(scene: &Scene, agent: Agent, post: &mut Post) {
    if let Some(validation) = agent.validation.clone() {
        post.notify(|| Notification::Validated { owners: scene.owners(), agent, validation });
    }
}
