//! Workflow runs: what is known of each, who its members are, and where it stands.

use super::agent::{Membership, Naming};
use super::announce::Batch;
use super::profile::{Told, earliest, latest};
use super::{MAIN, Session, escape};
use crate::event::{Channel, Role, WorkflowId, WorkflowInfo};
use crate::hash::fingerprint;
use crate::swarm::context::{Context, Subject};
use crate::swarm::evidence::Evidence;
use crate::swarm::stamp::{Extent, Grade, Stamp};
use crate::swarm::status::{Members, WorkflowFacts, judge_workflow};
use crate::swarm::tally::Tally;
use crate::view::{Millis, Status};

const MAX_PHASES: usize = 256;

pub(super) struct PhaseState {
    pub name: String,
    /// Its place in the producer's list, and its first member's start.
    pub declared: Option<usize>,
    pub first: Option<Millis>,
    pub members: Members,
}

#[derive(Default)]
pub(in crate::swarm) struct Workflow {
    pub id: String,
    pub naming: Naming,
    pub retired: bool,
    pub live: bool,
    pub status: Option<Status>,
    /// The producer's id that it goes by, and whether that is a run id.
    pub(super) key: String,
    has_run: bool,
    /// The task id that is tied to its run id.
    task: Option<String>,
    /// It turned out to be the same as another.
    merged: bool,
    pub(super) name: Told<String>,
    pub(super) call: Told<String>,
    pub(super) phases: Vec<PhaseState>,
    stated_members: u64,
    stated_done: u64,
    ending: Option<(Status, Stamp)>,
    /// When its ending arrived, if that was live.
    pub(super) end_heard: Option<Millis>,
    launched: Option<Stamp>,
    pub(super) times: Extent,
    last: Option<Stamp>,
    heard: Option<Millis>,

    /// All that have ever joined it. Some may have left since.
    pub(super) members: Vec<usize>,
    pub(super) counts: Members,
    pub(super) total: Tally,
    /// The parent that its members were last placed under.
    parent: Option<usize>,
    pub(super) batch: Batch,
    /// The digest of what `dispatch:updated` last told.
    pub(super) told: Option<u64>,
    pub(super) stale: bool,
    pub(super) unsent: bool,
    pub(super) timer: Option<Millis>,
    pub(super) sent: Option<u64>,
}

impl Workflow {
    pub(super) fn count(&mut self, membership: Membership, sign: i64) {
        self.counts.add(membership.status, sign);
        if let Some(phase) = membership.phase {
            self.phases[phase].members.add(membership.status, sign);
        }
    }

    pub(super) fn member_count(&self) -> u64 {
        self.stated_members.max(self.counts.total()).max(self.stated_done)
    }

    pub(super) fn members_done(&self) -> u64 {
        self.stated_done.max(self.counts.done())
    }

    /// A relaunch cancels an ending, and any new evidence cancels a report that it was abandoned.
    pub(super) fn ending(&self) -> Option<(Status, Stamp)> {
        self.ending.filter(|&(status, stamp)| {
            let reviving = if status == Status::Abandoned { self.last } else { self.launched };
            !reviving.is_some_and(|reviving| reviving.is_after(stamp))
        })
    }

    fn phase(&mut self, name: &str) -> Option<usize> {
        let known = self.phases.iter().position(|phase| phase.name == name);
        if known.is_some() || self.phases.len() >= MAX_PHASES {
            return known;
        }
        self.phases.push(PhaseState {
            name: name.to_owned(),
            declared: None,
            first: None,
            members: Members::default(),
        });
        Some(self.phases.len() - 1)
    }

    fn end(&mut self, status: Status, stamp: Stamp) -> bool {
        // Of several reports of one end, the first that is dated has the best time.
        let news = self.ending().is_none_or(|(known, at)| {
            let is_better_timed = stamp.firm().is_some() && (at.firm().is_none() || stamp.time < at.time);
            let is_of_this_launch = !self.launched.is_some_and(|launched| launched.is_after(stamp));
            if known == status { is_better_timed && is_of_this_launch } else { !at.is_after(stamp) }
        });
        if news {
            self.ending = Some((status, stamp));
        }
        news
    }

    fn absorb(&mut self, other: &mut Self) {
        other.merged = true;
        self.name.absorb(std::mem::take(&mut other.name));
        self.call.absorb(std::mem::take(&mut other.call));
        for phase in other.phases.iter().filter(|phase| phase.declared.is_some()) {
            if let Some(own) = self.phase(&phase.name) {
                self.phases[own].declared = phase.declared;
            }
        }
        self.stated_members = self.stated_members.max(other.stated_members);
        other.launched.map(|launched| launched.keep_latest(&mut self.launched));
        other.ending.map(|(status, stamp)| self.end(status, stamp));
        self.times.merge(other.times);
        self.heard = self.heard.max(other.heard);
        self.live |= other.live;
    }
}

impl Session {
    pub fn shows_workflow(&self, workflow: usize) -> bool {
        let state = &self.workflows[workflow];
        !state.merged && (state.counts.total() > 0 || (state.has_run && !self.unplaced))
    }

    /// Finds or makes the workflow with this id. One that went by its task id gives way to its run.
    fn workflow(&mut self, id: WorkflowId) -> Option<usize> {
        let (run, task) = (id.run.map(|run| fingerprint(1, run)), id.task.map(|task| fingerprint(2, task)));
        let (key, index_key) = (id.run.or(id.task)?, run.or(task)?);
        let index = *self.workflow_index.or_insert(index_key, self.workflows.len() as u32) as usize;
        if index == self.workflows.len() {
            let id = format!("workflow:{}/{}", self.agents[MAIN].id, escape(key));
            self.workflows.push(Workflow { id, key: key.to_owned(), ..Workflow::default() });
            self.bytes += 2 * size_of::<Workflow>() + 3 * key.len();
        }
        let state = &mut self.workflows[index];
        state.has_run |= run.is_some();
        if state.task.is_none() {
            state.task = id.task.map(Into::into);
        }
        let other = task.and_then(|task| self.workflow_index.insert(task, index as u32)).map(|other| other as usize);
        if let Some(other) = other.filter(|&other| other != index && !self.workflows[other].has_run) {
            let mut by_task = std::mem::take(&mut self.workflows[other]);
            self.workflows[index].absorb(&mut by_task);
            self.workflows[other] = by_task;
            self.stir_members(other);
            self.stir(Subject::Workflow(other));
        }
        Some(index)
    }

    /// Takes out what is known of a run that began by this time. Its members stay.
    pub fn take_workflow(&mut self, until: Millis) -> Option<Workflow> {
        use std::mem::take;
        let is_copied = |state: &Workflow| {
            let first = state.launched.or(state.ending.map(|(_, end)| end));
            !state.merged && first.and_then(Stamp::firm).is_some_and(|first| first <= until)
        };
        let index = self.workflows.iter().position(is_copied)?;
        self.stir_members(index);
        self.stir(Subject::Workflow(index));
        let state = &mut self.workflows[index];
        let mut taken = Workflow { key: state.key.clone(), task: state.task.clone(), ..Workflow::default() };
        taken.absorb(state);
        (taken.has_run, taken.live, state.merged) = (take(&mut state.has_run), false, false);
        (taken.last, state.launched, state.ending) = (take(&mut state.last), None, None);
        Some(taken)
    }

    pub fn put_workflow(&mut self, mut taken: Workflow) {
        let id = WorkflowId { run: taken.has_run.then_some(&taken.key), task: taken.task.as_deref() };
        let Some(index) = self.workflow(id) else { return };
        self.workflows[index].absorb(&mut taken);
        taken.last.map(|last| last.keep_latest(&mut self.workflows[index].last));
        self.stir_members(index);
        self.stir(Subject::Workflow(index));
    }

    fn stir_members(&mut self, workflow: usize) {
        self.workflows[workflow].members.clone().into_iter().for_each(|member| self.stir_agent(member));
    }

    pub(super) fn learn_workflow(&mut self, info: &WorkflowInfo, evidence: &Evidence, cx: &Context) -> bool {
        let known = self.workflows.len();
        let Some(index) = self.workflow(info.id) else { return false };
        let (origin, stamp, state) = (evidence.origin, evidence.origin.stamp, &mut self.workflows[index]);
        let mut news = (index >= known) | state.name.offer_text(info.name, latest(origin));
        let relaunched = info.call.is_some() && stamp.keep_latest(&mut state.launched);
        news |= state.call.offer(info.call.map(Into::into), earliest(origin));
        for (place, name) in info.phases.iter().enumerate() {
            if let Some(phase) = state.phase(&crate::scan::Clip::preview_of(name.trim()).text) {
                news |= state.phases[phase].declared.replace(place) != Some(place);
            }
        }
        for (known, told) in
            [(&mut state.stated_members, info.member_count), (&mut state.stated_done, info.members_done)]
        {
            let told = u64::from(told.unwrap_or(0));
            (*known, news) = (told.max(*known), news || told > *known);
        }
        let ended = info.outcome.is_some_and(|status| state.end(status, stamp));
        if ended {
            state.end_heard = stamp.live.then_some(cx.now);
        } else if news {
            stamp.keep_latest(&mut state.last);
        }
        news |= ended;
        if news || !stamp.live {
            state.heard = state.heard.max(evidence.heard);
        }
        // The same end is reported again whenever its parent gets round to it.
        if (news || stamp.firm().is_some()) && info.outcome.is_none() {
            state.times.add(stamp);
        }
        info.started_at.inspect(|&time| state.times.add(Stamp { time, grade: Grade::Stated, ..stamp }));
        state.live |= news && stamp.live;
        if ended || relaunched {
            self.stir_members(index);
            self.links.unlinked.clone().into_iter().for_each(|agent| self.stir_agent(agent));
        }
        if self.shows_workflow(index) {
            self.bring_about(MAIN, stamp.live, cx.now);
        }
        self.stir(Subject::Workflow(index));
        news
    }

    /// The workflow that an agent is a member of. Hooks do not name it, so it is the one that was running then.
    pub(super) fn workflow_of(&mut self, agent: usize) -> Option<usize> {
        let state = &self.agents[agent];
        if state.described.run.is_some() || state.described.run_task.is_some() {
            let described = std::mem::take(&mut self.agents[agent].described);
            let id = described.workflow();
            let workflow = self.workflow(WorkflowId { task: id.task.filter(|_| id.run.is_none()), ..id });
            self.agents[agent].described = described;
            return workflow;
        }
        let first = state.clock.first_record()?;
        let is_stray = first.channel == Channel::Hook && self.call_key(agent).is_none() && !state.described.background;
        if state.described.role != Some(Role::Member) && !is_stray {
            return None;
        }
        let was_running = |&workflow: &usize| {
            let state = &self.workflows[workflow];
            let ended_before = state.ending().is_some_and(|(_, end)| first.stamp.is_after(end));
            !state.merged && !ended_before && state.launched.is_some_and(|launched| !launched.is_after(first.stamp))
        };
        (0..self.workflows.len()).rev().take(MAX_PHASES).find(was_running)
    }

    pub(super) fn workflow_parent(&self, workflow: usize) -> Option<usize> {
        let call = self.calls.get(fingerprint(0, self.workflows[workflow].call.text()?))?;
        Some(call.start?.agent as usize)
    }

    /// Counts an agent in its workflow, which takes on its times.
    pub(super) fn enrol(&mut self, agent: usize, workflow: Option<usize>) {
        let (state, started) = (&self.agents[agent], self.started_at(agent));
        let membership = workflow.map(|index| {
            let workflow = &mut self.workflows[index];
            let phase = state.described.phase.text().and_then(|name| workflow.phase(name));
            if let (Some(phase), Some(started)) = (phase, started) {
                let first = &mut workflow.phases[phase].first;
                *first = Some(first.map_or(started, |first| first.min(started)));
            }
            workflow.times.merge(state.clock.active);
            workflow.times.merge(state.clock.mentioned);
            workflow.heard = workflow.heard.max(state.clock.heard).max(state.heard_below);
            for stamp in [state.clock.last, state.clock.last_mention].into_iter().flatten() {
                stamp.keep_latest(&mut workflow.last);
            }
            workflow.live |= state.live;
            Membership { workflow: index, phase, status: state.status() }
        });
        self.set_membership(agent, membership);
        workflow.inspect(|&workflow| self.stir(Subject::Workflow(workflow)));
    }

    pub(super) fn refresh_workflow(&mut self, index: usize, cx: &mut Context) {
        if let Some(call) = self.workflows[index].call.text() {
            self.links.launches.insert(fingerprint(0, call), index as u32);
        }
        let parent = self.workflow_parent(index).filter(|&parent| parent != MAIN);
        if std::mem::replace(&mut self.workflows[index].parent, parent) != parent {
            self.stir_members(index);
        }
        let state = &self.workflows[index];
        let gone = self.gone_since(state.last);
        let facts = WorkflowFacts {
            ending: state.ending().map(|(status, _)| status),
            members: state.counts,
            member_count: state.member_count(),
            members_done: state.members_done(),
            heard: state.heard,
            session_gone: gone.map(|gone| gone.at().unwrap_or(cx.now)),
            loading: !state.live && (!self.replays.is_empty() || !self.agents[MAIN].holds.is_empty()),
            host_says_active: self.host_active.is_some(),
        };
        let (status, deadline) = judge_workflow(&facts, &cx.options, cx.now);
        if self.shows_workflow(index) {
            self.times.merge(state.times);
        }
        let state = &mut self.workflows[index];
        state.status = Some(status);
        state.retired &= status.has_ended();
        if !std::mem::replace(&mut state.unsent, true) {
            self.unsent.push(Subject::Workflow(index));
        }
        let flush = self.announce_workflow(index, cx);
        for at in [deadline, flush] {
            cx.wake(at, &mut self.workflows[index].timer, self.key, Subject::Workflow(index));
        }
    }
}
