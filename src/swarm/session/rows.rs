//! Builds a session's rows, and the patch of those that changed.

use super::workflow::PhaseState;
use super::{AgentState, MAIN, Session};
use crate::hash::digest;
use crate::swarm::context::{Context, Subject};
use crate::swarm::spans::Conclusion;
use crate::swarm::stamp::sort_by_key;
use crate::swarm::status::Verdict;
use crate::swarm::tally::Count;
use crate::view::{
    self, Agent, AgentKind, AgentResult, Changes, Dispatch, DispatchKind, Millis, Patch, Phase, Reason, Rollup,
    Snapshot, SpanCause, Status,
};
use std::sync::Arc;

impl Session {
    /// The name that a producer gave.
    pub(super) fn given_name(&self, agent: usize) -> Option<&str> {
        let own = if agent == MAIN { &self.title } else { &self.agents[agent].described.name };
        own.text().or_else(|| self.spawn(self.call_key(agent)?)?.name.as_deref().filter(|name| !name.is_empty()))
    }

    pub fn task(&self, agent: usize) -> Option<&str> {
        let task = self.agents[agent].described.task.get().or_else(|| self.spawn(self.call_key(agent)?)?.task.as_ref());
        task.map(|task| &*task.preview)
    }

    pub(super) fn agent_type(&self, agent: usize) -> Option<&str> {
        let told = self.agents[agent].described.agent_type.text();
        told.or_else(|| self.spawn(self.call_key(agent)?)?.agent_type.as_deref())
    }

    pub(super) fn name(&self, agent: usize) -> &str {
        let state = &self.agents[agent];
        let first_line = || self.task(agent)?.lines().map(str::trim).find(|line| !line.is_empty());
        let named =
            state.naming.renamed.as_deref().or_else(|| self.given_name(agent)).or(state.naming.generated.as_deref());
        named.or_else(first_line).or_else(|| self.agent_type(agent).filter(|_| agent != MAIN)).unwrap_or(&state.key)
    }

    pub(super) fn workflow_name(&self, workflow: usize) -> &str {
        let state = &self.workflows[workflow];
        state
            .naming
            .renamed
            .as_deref()
            .or(state.name.text())
            .or(state.naming.generated.as_deref())
            .unwrap_or(&state.key)
    }

    pub fn started_at(&self, agent: usize) -> Option<Millis> {
        let clock = &self.agents[agent].clock;
        let called = || self.spawning_call(agent)?.start?.stamp.at();
        let opened = self.opened.filter(|_| agent == MAIN).and(clock.mentioned.first());
        let own = clock.active.first().map(|first| opened.map_or(first, |opened| opened.min(first)));
        own.or_else(called).or(clock.mentioned.first())
    }

    pub fn start_of(&self, subject: Subject) -> Option<Millis> {
        match subject {
            Subject::Agent(agent) => self.started_at(agent),
            Subject::Workflow(workflow) => self.workflows[workflow].times.first(),
        }
    }

    /// The ending behind an agent's present status.
    pub(super) fn standing_end(&self, agent: usize) -> Option<Conclusion<'_>> {
        let state = &self.agents[agent];
        let guessed = state.verdict?.reason == Reason::LastMessage;
        let end = if guessed { state.spans.possible_end(state.clock.last_work) } else { self.conclusion(agent) };
        end.filter(|_| !state.status().is_active())
    }

    /// An agent with no dated ending ends at its last evidence.
    pub(super) fn ended_at(&self, agent: usize, end: Option<&Conclusion>) -> Option<Millis> {
        let clock = &self.agents[agent].clock;
        let closed = self.closed.filter(|_| agent == MAIN && self.agents[MAIN].status() == Status::Completed);
        let stop =
            closed.or(end.filter(|end| end.verdict.status != Status::Abandoned).map(|end| end.stop.origin.stamp));
        let ended = stop.and_then(|stop| stop.firm()).or(clock.active.last()).or(clock.mentioned.last());
        ended.max(self.started_at(agent).filter(|_| ended.is_some()))
    }

    pub fn result(&self, agent: usize) -> Option<Arc<AgentResult>> {
        self.standing_end(agent)?.result.cloned()
    }

    pub fn agent_row(&self, agent: usize, cx: &Context) -> Agent {
        let state = &self.agents[agent];
        let verdict = state.verdict.unwrap_or(Verdict::inferred(Status::Unknown, Reason::NoEvidence));
        let row = self.row(agent, verdict, self.standing_end(agent).as_ref(), state.spans.last(), cx);
        let validation = self.validation(agent).cloned();
        let rejection =
            validation.as_ref().filter(|validation| !validation.passed).map(|validation| validation.message.clone());
        Agent { error: row.error.clone().or(rejection), validation, ..row }
    }

    /// An agent as it was when a span ended, with that span's result.
    pub(super) fn row_at_end_of(&self, agent: usize, span: usize, cx: &Context) -> (Agent, Option<Arc<AgentResult>>) {
        let spans = &self.agents[agent].spans;
        match spans.conclusion(span, None).filter(|_| span < spans.last()) {
            Some(end) => {
                (Agent { settled: true, ..self.row(agent, end.verdict, Some(&end), span, cx) }, end.result.cloned())
            }
            None => (Agent { settled: true, ..self.agent_row(agent, cx) }, self.result(agent)),
        }
    }

    fn row(&self, agent: usize, verdict: Verdict, end: Option<&Conclusion>, span: usize, cx: &Context) -> Agent {
        let (state, total) = (&self.agents[agent], self.subtree(agent));
        let ended_at = verdict.status.has_ended().then(|| self.ended_at(agent, end)).flatten();
        let spans = state.spans.list.get(..=span).unwrap_or_default();
        let runs = 1 + spans.iter().filter(|span| span.cause == SpanCause::Continuation).count();
        let retries = spans.iter().rev().take_while(|span| span.cause == SpanCause::Retry).count();
        let result = end.and_then(|end| end.result);
        let guessed_call = || self.calls.get(state.guessed_call?)?.id.as_deref();
        let model = state.latest_model.map(|(_, model)| cx.prices.name(model));
        Agent {
            id: state.id.clone(),
            agent_id: state.key.clone(),
            session_id: self.id.clone(),
            parent_id: state.parent.map(|parent| self.agents[parent].id.clone()),
            depth: state.depth,
            kind: match (agent, state.internal) {
                (MAIN, _) => AgentKind::Main,
                (_, true) => AgentKind::Internal,
                _ => AgentKind::Subagent,
            },
            name: self.name(agent).to_owned(),
            agent_type: owned(self.agent_type(agent)),
            model: owned(model.or(state.described.model.text())),
            dispatch_id: match state.membership {
                Some(membership) => Some(self.workflows[membership.workflow].id.clone()),
                None => state.is_subagent().then(|| solo_id(&state.id)),
            },
            phase: owned(state.described.phase.text()),
            spawn_tool_use_id: owned(state.described.call.text().or_else(guessed_call)),
            link_inferred: state.described.call.get().is_none()
                && (state.guessed_call.is_some()
                    || (state.membership.is_some() && state.described.workflow().is_empty())),
            background: agent != MAIN && self.is_background(agent),
            status: verdict.status,
            retired: state.retired,
            reason: verdict.reason,
            inferred: verdict.inferred,
            settled: self.is_settled(agent),
            started_at: self.started_at(agent),
            ended_at,
            last_event_at: state.clock.active.last().max(ended_at).or(state.clock.mentioned.last()),
            attempts: 1 + retries as u32,
            runs: runs as u32,
            event_count: state.log.count,
            dropped_event_count: state.log.left_out(cx.options.history_limit),
            tool_count: state.tool_count as u64,
            failed_tool_count: state.failed_tool_count as u64,
            current_tool: owned(
                self.current_call(agent).filter(|_| verdict.status.is_active()).and_then(|call| call.name()),
            ),
            tokens: state.own.tokens(),
            tokens_by_model: self.usage_by_model(agent, cx),
            cost: state.own.cost(),
            rollup: Rollup {
                tokens: total.tokens(),
                cost: total.cost(),
                tool_count: total.get(Count::Tools),
                descendants: state.below.get(Count::Subagents),
                running: state.below.get(Count::Running),
                waiting: state.below.get(Count::Waiting),
                stalled: state.below.get(Count::Stalled),
                failed: state.below.get(Count::Failed),
            },
            task_preview: owned(self.task(agent)),
            result_preview: result.map(|result| crate::scan::Clip::preview_of(&result.text).text),
            result_truncated: result.is_some_and(|result| result.truncated),
            error: owned(end.and_then(|end| end.error)),
            validation: None,
        }
    }

    pub(super) fn solo_row(&self, row: &Agent, agent: usize) -> Dispatch {
        Dispatch {
            id: solo_id(&row.id),
            kind: DispatchKind::Solo,
            session_id: self.id.clone(),
            parent_id: row.parent_id.clone(),
            name: self.name(agent).to_owned(),
            status: row.status,
            retired: row.retired,
            spawn_tool_use_id: row.spawn_tool_use_id.clone(),
            member_count: 1,
            members_done: (row.status.has_ended() && row.status != Status::Abandoned).into(),
            members_failed: (row.status == Status::Failed).into(),
            phases: Vec::new(),
            started_at: row.started_at,
            ended_at: row.ended_at,
            last_event_at: row.last_event_at,
            tool_count: row.rollup.tool_count,
            tokens: row.rollup.tokens.clone(),
            cost: row.rollup.cost,
        }
    }

    pub(super) fn workflow_row(&self, workflow: usize) -> Dispatch {
        let state = &self.workflows[workflow];
        let status = state.status.unwrap_or(Status::Unknown);
        let parent = self.workflow_parent(workflow).or((!self.unplaced).then_some(MAIN));
        let ended_at =
            state.ending().and_then(|(_, end)| end.firm()).or(state.times.last()).filter(|_| status.has_ended());
        let mut phases: Vec<&PhaseState> = state.phases.iter().collect();
        phases.retain(|phase| phase.declared.is_some() || phase.members.total() > 0);
        sort_by_key(&mut phases, |phase| match phase.declared {
            Some(place) => (Millis::MIN, place as u32),
            None => (phase.first.unwrap_or(Millis::MAX), 0),
        });
        let phase_row = |phase: &PhaseState| Phase {
            name: phase.name.clone(),
            member_count: phase.members.total(),
            members_done: phase.members.done(),
            members_failed: phase.members.with(Status::Failed),
        };
        Dispatch {
            id: state.id.clone(),
            kind: DispatchKind::Workflow,
            session_id: self.id.clone(),
            parent_id: parent.map(|parent| self.agents[parent].id.clone()),
            name: self.workflow_name(workflow).to_owned(),
            status,
            retired: state.retired,
            spawn_tool_use_id: owned(state.call.text()),
            member_count: state.member_count(),
            members_done: state.members_done(),
            members_failed: state.counts.with(Status::Failed),
            phases: phases.into_iter().map(phase_row).collect(),
            started_at: state.times.first(),
            ended_at,
            last_event_at: state.times.last().max(ended_at),
            tool_count: state.total.get(Count::Tools),
            tokens: state.total.tokens(),
            cost: state.total.cost(),
        }
    }

    fn session_row(&self, forked_from: Option<&str>, cx: &Context) -> view::Session {
        let (main, subagents) = (&self.agents[MAIN], self.total.get(Count::Subagents));
        let busiest = [(Count::Waiting, Status::Waiting), (Count::Running, Status::Running)];
        let busiest = busiest.into_iter().find(|&(count, status)| self.total[count] > 0 || main.status() == status);
        let closed = self.closed.filter(|closed| closed.closes(main.clock.last_work) && closed.closes(self.opened));
        let model = main.latest_model.map(|(_, model)| cx.prices.name(model));
        view::Session {
            id: self.id.clone(),
            name: if self.unplaced { "Agents of unknown sessions" } else { self.name(MAIN) }.to_owned(),
            main_id: main.exists.then(|| main.id.clone()),
            owners: self.owners.clone(),
            backfilling: !self.replays.is_empty(),
            revision: self.revision,
            status: busiest.map_or(main.status(), |(_, status)| status),
            model: owned(model.or(main.described.model.text())),
            cwd: owned(self.cwd.text()),
            permission_mode: owned(self.permission_mode.text()),
            forked_from: owned(forked_from),
            started_at: self.times.first(),
            ended_at: closed.and_then(|closed| closed.at()),
            last_event_at: self.times.last(),
            event_count: self.total.get(Count::Events),
            tool_count: self.total.get(Count::Tools),
            subagent_count: subagents,
            has_subagents: subagents > 0,
            tokens: self.total.tokens(),
            cost: self.total.cost(),
        }
    }

    fn rows_of(&self, agent: usize, cx: &Context) -> (Option<Agent>, Option<Dispatch>) {
        let state = &self.agents[agent];
        let row = state.exists.then(|| self.agent_row(agent, cx));
        let solo = row.as_ref().filter(|_| state.is_subagent() && state.membership.is_none());
        let solo = solo.map(|row| self.solo_row(row, agent));
        (row, solo)
    }

    pub fn add_rows(&self, snapshot: &mut Snapshot, forked_from: Option<&str>, cx: &Context) {
        snapshot.sessions.extend(self.exists().then(|| self.session_row(forked_from, cx)));
        for (row, solo) in (0..self.agents.len()).map(|agent| self.rows_of(agent, cx)) {
            snapshot.agents.extend(row);
            snapshot.dispatches.extend(solo);
        }
        let shown = (0..self.workflows.len()).filter(|&workflow| self.shows_workflow(workflow));
        snapshot.dispatches.extend(shown.map(|workflow| self.workflow_row(workflow)));
    }

    /// Says whether the patch had room for them all.
    pub fn add_changes(&mut self, patch: &mut Patch, forked_from: Option<&str>, cx: &Context) -> bool {
        while !patch.is_full() {
            let Some(subject) = self.unsent.pop() else { break };
            match subject {
                Subject::Agent(agent) => {
                    let ((row, solo), state) = (self.rows_of(agent, cx), &mut self.agents[agent]);
                    state.unsent = false;
                    send(&mut patch.agents, row, &mut state.sent[0], || state.id.clone());
                    send(&mut patch.dispatches, solo, &mut state.sent[1], || solo_id(&state.id));
                }
                Subject::Workflow(workflow) => {
                    let row = self.shows_workflow(workflow).then(|| self.workflow_row(workflow));
                    let state = &mut self.workflows[workflow];
                    state.unsent = false;
                    send(&mut patch.dispatches, row, &mut state.sent, || state.id.clone());
                }
            }
        }
        let row = self.exists().then(|| self.session_row(forked_from, cx));
        send(&mut patch.sessions, row, &mut self.sent, || self.id.clone());
        self.unsent.is_empty()
    }

    /// Notes that every row of this session goes.
    pub fn remove_rows(&self, cx: &mut Context) {
        cx.removed_sessions.extend(self.sent.map(|_| self.id.clone()));
        self.agents.iter().for_each(|agent| agent.remove_rows(cx));
        cx.removed_dispatches
            .extend(self.workflows.iter().filter_map(|workflow| workflow.sent.map(|_| workflow.id.clone())));
    }
}

impl AgentState {
    pub(super) fn remove_rows(&self, cx: &mut Context) {
        cx.removed_agents.extend(self.sent[0].map(|_| self.id.clone()));
        cx.removed_dispatches.extend(self.sent[1].map(|_| solo_id(&self.id)));
    }
}

pub(in crate::swarm) const SOLO_PREFIX: &str = "solo:";

fn solo_id(agent_id: &str) -> String {
    [SOLO_PREFIX, agent_id].concat()
}

#[inline(never)]
pub(super) fn owned(text: Option<&str>) -> Option<String> {
    text.map(str::to_owned)
}

fn send<T: std::hash::Hash>(
    changes: &mut Changes<T>,
    row: Option<T>,
    sent: &mut Option<u64>,
    id: impl FnOnce() -> String,
) {
    let latest = row.as_ref().map(digest);
    if std::mem::replace(sent, latest) != latest {
        match row {
            Some(row) => changes.changed.push(row),
            None => changes.removed.push(id()),
        }
    }
}
