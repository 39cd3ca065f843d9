//! What a subagent's facts say of its call, its parent and its workflow.

use super::Scene;
use super::links::{Offer, Seeker};
use super::spans::Setting;
use super::tree::Wanted;
use crate::event::{Channel, Outcome, Role, Stamp, Witness};
use crate::facts::{End, Mark, MarkKind, Seen, WorkflowId, is_implied};
use crate::hash::Key;
use crate::identity::{AgentId, MAIN};
use crate::view::{Reason, Status, ToolStatus};

impl<'a> Scene<'a> {
    /// Whether it is known to exist. One that stands in for an echoed call gives way once a fuller source tells of its
    /// session, since that has the real agent.
    pub(super) fn is_born(&self, agent: AgentId) -> bool {
        let known = self.known(agent);
        known.birth.is_some() && (known.has_own_proof || known.channel >= self.known(MAIN).channel)
    }

    /// The agent that a source names as its parent.
    fn named_parent(&self, agent: AgentId) -> Option<AgentId> {
        let told = self.journal().get(self.known(agent).profile.parent_told_by()?);
        self.evidence.identity.placement(told).parent.filter(|&parent| parent != MAIN || !self.entry.unplaced)
    }

    /// What is known of an agent that has to look for its call.
    pub(super) fn seeker(&self, agent: AgentId) -> Option<Seeker> {
        let (known, profile) = (self.known(agent), &self.known(agent).profile);
        let seeks = self.is_born(agent) && self.state(agent).claim.is_none() && !self.entry.agents[agent].placeholder;
        (seeks && profile.role < Some(Role::Member) && profile.run.get().is_none()).then(|| Seeker {
            start: known.clock.first_record().map(|first| first.stamp).unwrap_or_default(),
            end: known.marks.first_end.map(|end| end.stamp),
            task: profile.task().map(|task| task.whole),
            kind: profile.agent_type.text().map(Key::of),
            parent: self.named_parent(agent),
        })
    }

    /// What is known of a call that asks for a subagent, unless one has named it.
    pub(super) fn offer(&self, key: Key) -> Option<Offer> {
        let (journal, calls) = (self.journal(), &self.facts.calls);
        let (request, call) = (calls.spawn(key, journal).filter(|_| !self.derived.claims.has(key))?, calls.get(key)?);
        Some(Offer {
            caller: call.start?.agent,
            start: journal.stamp(call.start?.event),
            end: call.end.map(|end| journal.stamp(end.event)),
            status: call.status(journal),
            task: request.task.as_ref().map(|task| task.whole),
            kind: request.agent_type.as_deref().map(Key::of),
        })
    }

    pub(super) fn wanted_parent(&self, agent: AgentId, workflow: Option<WorkflowId>) -> Option<Wanted> {
        let certain = |parent| Wanted { parent, is_certain: true };
        let caller = || {
            Some(Wanted {
                parent: self.spawning_call(agent)?.start?.agent,
                is_certain: self.state(agent).claim.is_some(),
            })
        };
        let launcher = || Some(Wanted { parent: self.workflow_parent(workflow?)?, is_certain: false });
        self.named_parent(agent)
            .map(certain)
            .or_else(caller)
            .or_else(launcher)
            .or(self.entry.agents[agent].under.map(certain))
    }

    /// Whether an agent belongs to whichever workflow was running when it began. Hooks do not name the workflow.
    pub(super) fn is_stray(&self, agent: AgentId) -> bool {
        let (known, profile) = (self.known(agent), &self.known(agent).profile);
        let is_hooks = known.clock.first_record().is_some_and(|first| first.stamp.channel == Channel::Hook);
        let is_unexplained = is_hooks && self.call_key(agent).is_none() && !self.launched_in_background(agent);
        !profile.has_workflow() && (profile.role == Some(Role::Member) || is_unexplained)
    }

    pub(super) fn workflow_of(&self, agent: AgentId) -> Option<WorkflowId> {
        let (known, workflows) = (self.known(agent), &self.facts.workflows);
        if !self.is_stray(agent) {
            let run = known.profile.run.text().and_then(|run| workflows.find(run, true));
            return run.or_else(|| Some(workflows.whole(workflows.find(known.profile.run_task.text()?, false)?)));
        }
        let first = known.clock.first_record()?.stamp;
        let launch = |id: WorkflowId| {
            let (launched, ended) = self.workflow_bounds(id);
            launched.filter(|launched| !launched.is_after(first) && !ended.is_some_and(|end| first.is_after(end)))
        };
        let running =
            workflows.ids().filter(|&id| workflows.whole(id) == id).filter_map(|id| Some((launch(id)?.key(), id)));
        running.max().map(|(_, id)| id)
    }

    /// A workflow's latest launch and its end, by its own reports.
    pub(super) fn workflow_bounds(&self, id: WorkflowId) -> (Option<Stamp>, Option<Stamp>) {
        let workflows = &self.facts.workflows;
        let end = workflows.ending(id, workflows.latest(id, |share| share.last));
        (workflows.latest(id, |share| share.launched), end.map(|end| end.stamp))
    }

    pub(super) fn is_internal(&self, agent: AgentId, workflow: Option<WorkflowId>) -> bool {
        match self.known(agent).profile.role {
            Some(Role::Unprompted) => {
                self.call_key(agent).is_none() && workflow.is_none() && self.facts.calls.of(agent).count == 0
            }
            role => role == Some(Role::Internal) || self.entry.agents[agent].placeholder,
        }
    }

    /// The result of the call that a foreground agent runs in is an ending of that agent.
    pub(super) fn returned(&self, agent: AgentId) -> Option<Mark> {
        let key = self
            .call_key(agent)
            .filter(|&key| self.facts.calls.is_spawn(key) && !self.launched_in_background(agent))?;
        let call = self.facts.calls.get(key)?;
        let told = Some(self.journal().get(call.end?.event)).filter(|told| !is_implied(&told.event.content))?;
        let (status, reason) = match call.status(self.journal()) {
            ToolStatus::Ok => (Status::Completed, Reason::ParentTold),
            ToolStatus::Error => (Status::Failed, Reason::ParentTold),
            _ => (Status::Stopped, Reason::Interrupted),
        };
        let outcome = Outcome { status, reason, witness: Witness::Parent, turn_only: false, timeless: false };
        let end = End { outcome, result: None, has_error: status == Status::Failed };
        let stamp = told.event.stamp.copied_if(call.end?.is_copy);
        Some(Mark { seen: Seen { event: told.id, stamp }, call: None, kind: MarkKind::End(end) })
    }
}

pub(super) fn span_setting(known: &crate::facts::AgentFacts) -> Setting<'_> {
    Setting {
        first_activity: known.clock.first_activity,
        is_teammate: known.profile.role == Some(Role::Teammate),
        background: known.rare.as_ref().map(|rare| &rare.background),
    }
}
