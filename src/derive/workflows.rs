//! Workflow runs: who their members are, and where each stands.

use super::status::{Members, WorkflowCase, judge_workflow};
use super::{Derived, Evidence, Refreshed, Scene};
use crate::collections::keep_if;
use crate::event::{Extent, Stamp};
use crate::facts::{Tally, WorkflowEnd, WorkflowId};
use crate::hash::Key;
use crate::identity::{AgentId, MAIN, SessionId};
use crate::view::{Millis, Status};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// How a workflow counts a member, so that it can be taken out again.
pub(super) struct Enrolment {
    workflow: WorkflowId,
    phase: Option<(Arc<str>, Millis)>,
    status: Status,
    subtree: Tally,
    heard: Option<Millis>,
}

#[derive(Default)]
pub(crate) struct PhaseState {
    pub members: Members,
    /// Its members by their starts.
    pub starts: BTreeSet<(Millis, AgentId)>,
}

/// When a workflow or its members were heard from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Activity {
    pub times: Extent,
    pub live: bool,
    last: Option<Stamp>,
    heard: Option<Millis>,
}

impl Activity {
    fn with(mut self, other: Self) -> Self {
        self.times.merge(other.times);
        Self {
            times: self.times,
            live: self.live || other.live,
            last: Stamp::latest([self.last, other.last]),
            heard: self.heard.max(other.heard),
        }
    }
}

#[derive(Default)]
pub(crate) struct WorkflowState {
    /// None while it is not shown.
    pub status: Option<Status>,
    pub retired: bool,
    pub deadline: Option<Millis>,
    pub members: BTreeSet<AgentId>,
    pub counts: Members,
    pub total: Tally,
    pub phases: BTreeMap<Arc<str>, PhaseState>,
    /// That of its members. It has to be gathered again once what one of them gave is no longer true.
    of_members: Activity,
    is_activity_doubted: bool,
    /// What its members were last placed and judged by.
    call: Option<Key>,
    parent: Option<AgentId>,
    bounds: (Option<Stamp>, Option<Stamp>),
    ending: Option<WorkflowEnd>,
}

impl WorkflowState {
    fn count(&mut self, agent: AgentId, enrolment: &Enrolment, sign: i64) {
        self.counts.add(enrolment.status, sign);
        self.total.add(&enrolment.subtree, sign);
        if let Some((name, start)) = &enrolment.phase {
            let phase = self.phases.entry(name.clone()).or_default();
            phase.members.add(enrolment.status, sign);
            keep_if(&mut phase.starts, (*start, agent), sign > 0);
        }
    }
}

impl Scene<'_> {
    pub fn workflow_parent(&self, id: WorkflowId) -> Option<AgentId> {
        let call = self.facts.workflows.best(id, |share| &share.call)?;
        Some(self.facts.calls.get(Key::of(call))?.start?.agent)
    }

    pub fn workflow_activity(&self, id: WorkflowId) -> Activity {
        let shares = self.facts.workflows.shares(id);
        let own =
            shares.map(|share| Activity { times: share.times, live: share.live, last: share.last, heard: share.heard });
        own.fold(self.derived.workflows[id].of_members, Activity::with)
    }

    pub fn workflow_ending(&self, id: WorkflowId) -> Option<WorkflowEnd> {
        self.facts.workflows.ending(id, self.workflow_activity(id).last)
    }

    /// How many members it has and how many are done. Each is the larger of the producer's count and the members' own.
    pub fn workflow_counts(&self, id: WorkflowId) -> (u64, u64) {
        let (shares, counts) = (self.facts.workflows.shares(id), &self.derived.workflows[id].counts);
        let (members, done) = shares
            .fold((0, 0), |(members, done), share| (share.member_count.max(members), share.members_done.max(done)));
        (counts.total().max(members.max(done).into()), counts.done().max(done.into()))
    }

    fn activity_of(&self, member: AgentId) -> Activity {
        let (known, clock) = (self.known(member), &self.known(member).clock);
        let heard = clock.heard.max(self.derived.tree[member].heard_below);
        Activity {
            times: clock.extent(),
            live: known.live,
            last: Stamp::latest([clock.last, clock.last_mention]),
            heard,
        }
    }

    fn judge_workflow(&self, id: WorkflowId) -> Option<(Status, Option<Millis>)> {
        let (workflows, state, holds) = (&self.facts.workflows, &self.derived.workflows[id], self.evidence.holds);
        let is_reported = workflows[id].is_run && workflows[id].reported && !self.entry.unplaced;
        if workflows.whole(id) != id || (state.members.is_empty() && !is_reported) {
            return None;
        }
        let ((member_count, members_done), activity) = (self.workflow_counts(id), self.workflow_activity(id));
        let case = WorkflowCase {
            ending: self.workflow_ending(id).map(|end| end.status),
            members: state.counts,
            member_count,
            members_done,
            heard: activity.heard,
            session_gone: self
                .facts
                .lifetime
                .gone_after(activity.last)
                .map(|gone| gone.at().unwrap_or(self.evidence.now)),
            loading: !activity.live && (holds.is_replaying(self.session) || holds.is_held(self.seat(MAIN))),
            is_vouched_for: self.facts.lifetime.is_vouched_for(),
        };
        Some(judge_workflow(&case, self.options(), self.evidence.now))
    }
}

impl Derived {
    /// Counts an agent in its workflow, which takes on its times.
    pub(super) fn enrol(&mut self, agent: AgentId, evidence: Evidence, session: SessionId) {
        let scene = evidence.scene(session, self);
        let workflow = self.agents[agent].workflow;
        let activity = workflow.map(|_| scene.activity_of(agent));
        let enrolment = workflow.zip(activity).map(|(workflow, activity)| Enrolment {
            workflow,
            phase: scene
                .known(agent)
                .profile
                .phase
                .get()
                .map(|name| (name.clone(), scene.started_at(agent).unwrap_or(Millis::MAX))),
            status: self.agents[agent].status(),
            subtree: self.tree[agent].subtree(),
            heard: activity.heard,
        });
        if let Some(old) = self.agents[agent].enrolment.take() {
            let state = &mut self.workflows[old.workflow];
            state.count(agent, &old, -1);
            if enrolment.as_ref().is_none_or(|new| new.workflow != old.workflow) {
                state.is_activity_doubted |= state.members.remove(&agent);
            }
            state.is_activity_doubted |= activity.is_some_and(|activity| activity.heard < old.heard);
            self.stale_workflows.add(old.workflow);
        }
        if let Some((enrolment, activity)) = enrolment.zip(activity) {
            let state = &mut self.workflows[enrolment.workflow];
            state.count(agent, &enrolment, 1);
            state.members.insert(agent);
            state.of_members = state.of_members.with(activity);
            self.stale_workflows.add(enrolment.workflow);
            self.agents[agent].enrolment = Some(Box::new(enrolment));
        }
    }

    /// Notes that what its workflow took from an agent may no longer be true.
    pub(super) fn doubt_workflow_of(&mut self, agent: AgentId) {
        if let Some(workflow) = self.agents[agent].workflow {
            self.workflows[workflow].is_activity_doubted = true;
        }
    }

    /// Has the members placed or judged again, if what they go by has changed.
    pub(super) fn guide_members(&mut self, id: WorkflowId, evidence: Evidence, session: SessionId) {
        let scene = evidence.scene(session, self);
        let call = scene.facts.workflows.best(id, |share| &share.call).map(Key::of);
        let (parent, bounds, ending) =
            (scene.workflow_parent(id), scene.workflow_bounds(id), scene.workflow_ending(id));
        let (is_merged, state) = (scene.facts.workflows.whole(id) != id, &mut self.workflows[id]);
        if let Some(old) = std::mem::replace(&mut state.call, call) {
            self.launches.remove(old, id);
        }
        if let Some(call) = call {
            self.launches.insert(call, id);
        }
        if std::mem::replace(&mut state.bounds, bounds) != bounds {
            self.unplaced.extend(self.strays.iter().copied());
        }
        if (std::mem::replace(&mut state.parent, parent) != parent)
            | (std::mem::replace(&mut state.ending, ending) != ending)
            || is_merged
        {
            self.unplaced.extend(state.members.iter().copied());
        }
    }

    pub(super) fn refresh_workflow(
        &mut self,
        id: WorkflowId,
        evidence: Evidence,
        session: SessionId,
        refreshed: &mut Refreshed,
    ) {
        if std::mem::take(&mut self.workflows[id].is_activity_doubted) {
            let scene = evidence.scene(session, self);
            let members = self.workflows[id].members.iter().map(|&member| scene.activity_of(member));
            self.workflows[id].of_members = members.fold(Activity::default(), Activity::with);
        }
        self.guide_members(id, evidence, session);
        let scene = evidence.scene(session, self);
        let (judged, activity) = (scene.judge_workflow(id), scene.workflow_activity(id));
        let is_dismissed = scene
            .facts
            .workflows
            .shares(id)
            .any(|share| share.host.is_retired([share.launched, activity.last.filter(|last| last.live)]));
        let state = &mut self.workflows[id];
        if std::mem::replace(&mut state.status, judged.map(|(status, _)| status)).is_some() != judged.is_some() {
            self.shown_workflows = if judged.is_some() { self.shown_workflows + 1 } else { self.shown_workflows - 1 };
            self.unjudged.add(MAIN);
        }
        state.deadline = judged.and_then(|(_, deadline)| deadline);
        state.retired = is_dismissed && state.status.is_some_and(Status::has_ended);
        if judged.is_some() {
            self.times.merge(activity.times);
        }
        refreshed.workflows.add(id);
    }
}
