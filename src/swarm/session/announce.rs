//! Decides what to tell listeners and to ask the host, by comparing each subagent with what was told of it before.

use super::Session;
use super::agent::{Judged, JudgedSpan};
use crate::hash::digest;
use crate::swarm::context::{Context, Subject};
use crate::view::{
    Agent, AgentResult, MemberActivity, Millis, NameRequest, Notification, Reason, SpanCause, Status, Validation,
    ValidationRequest,
};

/// What listeners know of an agent.
#[derive(Default)]
pub(super) struct Announced {
    /// Digests of its name and its links, once it has been seen as a subagent.
    known: Option<(u64, u64)>,
    dispatch: Option<u64>,
    /// How many of its spans need no more announcing.
    pub spans: usize,
    /// Its live entries that no notification has counted.
    pub new_entries: u64,
    pub validation_due: bool,
    /// When a solo agent's activity is due, and whether a member is in its workflow's batch.
    flush_at: Option<Millis>,
    batched: bool,
    /// The completions that wait for the host's verdict: ticket, span, and the agent as it ended.
    on_trial: Vec<(u32, usize, Agent)>,
}

/// A workflow's traffic since its last flush.
#[derive(Default)]
pub(super) struct Batch {
    due: Option<Millis>,
    spawned: Vec<usize>,
    active: Vec<usize>,
    completed: Vec<Notification>,
}

impl Session {
    /// Gives the time at which it has more to tell.
    pub(super) fn announce_agent(&mut self, agent: usize, before: Option<Status>, cx: &mut Context) -> Option<Millis> {
        if !self.agents[agent].is_subagent() {
            return None;
        }
        self.announce_identity(agent, cx);
        if std::mem::take(&mut self.agents[agent].announced.validation_due) {
            self.announce_validation(self.agent_row(agent, cx), cx);
        }
        // History can bring an agent whose live end came long before it, and is no news by now.
        let state = &mut self.agents[agent];
        let is_stale = state.clock.end_heard.is_some_and(|heard| heard.saturating_add(cx.options.settle_ms) < cx.now);
        if is_stale && before.is_none() && state.born_live.is_none() {
            state.announced.spans = state.spans.last() + 1;
        }
        let flush_at = self.announce_activity(agent, cx);
        let settles_at = self.announce_runs(agent, cx);

        let state = &self.agents[agent];
        let was_at_work = before.is_some_and(Status::is_active);
        if state.status() == Status::Abandoned
            && before != Some(Status::Abandoned)
            && (state.live || (was_at_work && self.stirred_live))
        {
            self.abandoned.push(agent);
        }
        if state.membership.is_some() {
            return settles_at;
        }
        let dispatch = Some(digest(&(state.status(), state.announced.known.map(|(name, _)| name))));
        if std::mem::replace(&mut self.agents[agent].announced.dispatch, dispatch) != dispatch && self.is_news(agent) {
            cx.notify(|cx| Notification::DispatchUpdated {
                owners: self.owners.clone(),
                dispatch: self.solo_row(&self.agent_row(agent, cx), agent),
            });
        }
        [flush_at, settles_at, self.ask_for_name(agent, cx)].into_iter().flatten().min()
    }

    /// Whether a change to this agent is more than history being read.
    fn is_news(&self, agent: usize) -> bool {
        self.stirred_live || self.agents[agent].live
    }

    fn announce_identity(&mut self, agent: usize, cx: &mut Context) {
        let state = &self.agents[agent];
        let workflow = state.membership.map(|membership| membership.workflow);
        let known =
            (crate::hash::fingerprint(0, self.name(agent)), digest(&(state.parent, self.call_key(agent), workflow)));
        let (born_live, is_news) = (state.born_live.is_some(), self.is_news(agent));
        let before = self.agents[agent].announced.known.replace(known);
        let owners = || self.owners.clone();
        match (before, workflow) {
            (None, None) if born_live => {
                cx.notify(|cx| Notification::Spawned { owners: owners(), agent: self.agent_row(agent, cx) })
            }
            (None, Some(workflow)) if born_live => self.batch(workflow, cx).spawned.push(agent),
            // A spawn that is still in its batch will tell the latest.
            (Some(before), _) if before != known && is_news && !self.is_spawn_pending(agent) => {
                if before.1 != known.1 {
                    cx.notify(|cx| Notification::Updated { owners: owners(), agent: self.agent_row(agent, cx) });
                }
                if before.0 != known.0 {
                    cx.notify(|cx| Notification::Named { owners: owners(), agent: self.agent_row(agent, cx) });
                }
            }
            _ => {}
        }
    }

    fn is_spawn_pending(&self, agent: usize) -> bool {
        let batch = self.agents[agent].membership.map(|membership| &self.workflows[membership.workflow].batch);
        batch.is_some_and(|batch| batch.spawned.iter().rev().take(256).any(|&spawned| spawned == agent))
    }

    fn announce_validation(&self, agent: Agent, cx: &mut Context) {
        if let Some(validation) = agent.validation.clone() {
            cx.notify(|_| Notification::Validated { owners: self.owners.clone(), agent, validation });
        }
    }

    fn batch(&mut self, workflow: usize, cx: &Context) -> &mut Batch {
        self.stir(Subject::Workflow(workflow));
        let batch = &mut self.workflows[workflow].batch;
        batch.due.get_or_insert(cx.now.saturating_add(cx.options.flush_ms));
        batch
    }

    fn announce_activity(&mut self, agent: usize, cx: &mut Context) -> Option<Millis> {
        let state = &mut self.agents[agent];
        if state.announced.new_entries == 0 {
            return None;
        }
        if let Some(membership) = state.membership {
            if !std::mem::replace(&mut state.announced.batched, true) {
                self.batch(membership.workflow, cx).active.push(agent);
            }
            return None;
        }
        let due = *state.announced.flush_at.get_or_insert(cx.now.saturating_add(cx.options.flush_ms));
        if due > cx.now {
            return Some(due);
        }
        let member = self.take_activity(agent);
        cx.notify(|cx| Notification::DispatchActivity {
            owners: self.owners.clone(),
            dispatch: self.solo_row(&self.agent_row(agent, cx), agent),
            new_events: member.new_events,
            members: vec![member],
        });
        None
    }

    fn take_activity(&mut self, agent: usize) -> MemberActivity {
        let state = &mut self.agents[agent];
        (state.announced.flush_at, state.announced.batched) = (None, false);
        MemberActivity { agent_ref: state.id.clone(), new_events: std::mem::take(&mut state.announced.new_entries) }
    }

    /// Announces each run once: when it has settled, or when a continuation shows that it was over.
    fn announce_runs(&mut self, agent: usize, cx: &mut Context) -> Option<Millis> {
        let last = self.agents[agent].spans.last();
        for span in self.agents[agent].announced.spans..last {
            let spans = &self.agents[agent].spans;
            if spans.list[span + 1].cause == SpanCause::Continuation {
                if spans.conclusion(span, None).is_some_and(|end| end.live && end.verdict.status != Status::Abandoned) {
                    self.complete(agent, span, cx);
                }
                self.agents[agent].announced.spans = span + 1;
            }
        }
        let (status, conclusion) = (self.agents[agent].status(), self.conclusion(agent).map(|end| end.live));
        let state = &mut self.agents[agent];
        // The span before the last stays open to this, since a retry can turn out to be a continuation.
        let done = state.announced.spans.max(last.saturating_sub(1));
        state.announced.spans = done.min(last);
        if !status.has_ended() || status == Status::Abandoned {
            state.judged.take_if(|judged| matches!(judged.span, JudgedSpan::Numbered(_)));
            return None;
        }
        if done <= last && conclusion.unwrap_or(state.live) {
            let hold = if status == Status::Failed { cx.options.error_hold_ms } else { cx.options.settle_ms };
            let due = state.clock.end_heard.get_or_insert(cx.now).saturating_add(hold);
            if due > cx.now {
                return Some(due);
            }
            state.announced.spans = last + 1;
            self.complete(agent, last, cx);
        }
        self.agents[agent].announced.spans = last + 1;
        None
    }

    pub(super) fn is_settled(&self, agent: usize) -> bool {
        let (state, last) = (&self.agents[agent], self.agents[agent].spans.last());
        let announced = state.announced.spans > last && state.announced.on_trial.iter().all(|trial| trial.1 != last);
        state.status().has_ended() && (announced || !state.is_subagent() || state.status() == Status::Abandoned)
    }

    fn complete(&mut self, agent: usize, span: usize, cx: &mut Context) {
        if !cx.listening && !cx.options.ask_for_verdicts {
            return;
        }
        let (row, result) = self.row_at_end_of(agent, span, cx);
        if !cx.options.ask_for_verdicts || row.status != Status::Completed {
            return self.announce_completion(agent, row, cx);
        }
        cx.tickets = cx.tickets.wrapping_add(1);
        let result = result.map(|result| AgentResult::clone(&result));
        self.agents[agent].announced.on_trial.push((cx.tickets, span, row.clone()));
        cx.outbox.validation_requests.push(ValidationRequest {
            ticket: cx.tickets,
            agent: Agent { settled: false, ..row },
            result,
        });
    }

    fn announce_completion(&mut self, agent: usize, row: Agent, cx: &mut Context) {
        let success = row.status == Status::Completed;
        let notification = Notification::Completed { owners: self.owners.clone(), agent: row, success };
        match self.agents[agent].membership {
            Some(membership) => self.batch(membership.workflow, cx).completed.push(notification),
            None => cx.notify(|_| notification),
        }
    }

    /// Takes the host's verdict, and announces the completion that waited for it.
    pub fn conclude_trial(&mut self, agent: usize, ticket: u32, validation: Validation, cx: &mut Context) {
        let state = &mut self.agents[agent];
        let Some(trial) = state.announced.on_trial.iter().position(|trial| trial.0 == ticket) else { return };
        let (_, span, mut row) = state.announced.on_trial.remove(trial);
        if span == state.spans.last() {
            state.judged = Some(Judged { validation: validation.clone(), span: JudgedSpan::Numbered(span) });
        }
        if !validation.passed {
            (row.status, row.reason, row.inferred) = (Status::Failed, Reason::Rejected, false);
            row.error = Some(validation.message.clone());
        }
        row.validation = Some(validation);
        self.announce_validation(row.clone(), cx);
        self.announce_completion(agent, row, cx);
        self.stirred_live = true;
        self.stir_agent(agent);
    }

    /// Tells of all the agents that were given up on since the last time, in one notification.
    pub fn announce_abandoned(&mut self, cx: &mut Context) {
        let mut agents = std::mem::take(&mut self.abandoned);
        agents.retain(|&agent| self.agents[agent].exists && self.agents[agent].status() == Status::Abandoned);
        if !agents.is_empty() {
            cx.notify(|cx| Notification::Abandoned {
                owners: self.owners.clone(),
                session_id: self.id.clone(),
                agents: agents.iter().map(|&agent| self.agent_row(agent, cx)).collect(),
            });
        }
    }

    pub fn has_abandoned(&self) -> bool {
        !self.abandoned.is_empty()
    }

    pub(super) fn announce_workflow(&mut self, workflow: usize, cx: &mut Context) -> Option<Millis> {
        if !self.shows_workflow(workflow) && self.workflows[workflow].batch.due.is_none() {
            return None;
        }
        let (state, name) = (&self.workflows[workflow], self.workflow_name(workflow));
        let counts = (state.member_count(), state.members_done(), state.counts.with(Status::Failed));
        let summary = Some(digest(&(counts, state.status, name)));
        if state.told != summary && (state.live || self.stirred_live) {
            self.workflows[workflow].batch.due.get_or_insert(cx.now.saturating_add(cx.options.flush_ms));
        }
        let Some(due) = self.workflows[workflow].batch.due else {
            self.workflows[workflow].told = summary;
            return None;
        };
        if due > cx.now {
            return Some(due);
        }
        let batch = std::mem::take(&mut self.workflows[workflow].batch);
        let members: Vec<_> = batch.active.into_iter().map(|agent| self.take_activity(agent)).collect();
        let changed = std::mem::replace(&mut self.workflows[workflow].told, summary) != summary;
        let owners = || self.owners.clone();
        for agent in batch.spawned.into_iter().filter(|&agent| self.agents[agent].exists) {
            cx.notify(|cx| Notification::Spawned { owners: owners(), agent: self.agent_row(agent, cx) });
        }
        let new_events = members.iter().map(|member| member.new_events).sum();
        if new_events > 0 {
            cx.notify(|_| Notification::DispatchActivity {
                owners: owners(),
                dispatch: self.workflow_row(workflow),
                new_events,
                members,
            });
        }
        batch.completed.into_iter().for_each(|completed| cx.notify(|_| completed));
        if changed && self.shows_workflow(workflow) {
            cx.notify(|_| Notification::DispatchUpdated { owners: owners(), dispatch: self.workflow_row(workflow) });
        }
        if cx.options.ask_for_names && self.workflows[workflow].live && self.wants_name(Subject::Workflow(workflow)) {
            let request = self.name_request(Subject::Workflow(workflow), cx);
            cx.outbox.name_requests.push(request);
        }
        None
    }

    fn ask_for_name(&mut self, agent: usize, cx: &mut Context) -> Option<Millis> {
        let born = self.agents[agent]
            .born_live
            .filter(|_| cx.options.ask_for_names && self.wants_name(Subject::Agent(agent)))?;
        let due = born.saturating_add(cx.options.name_grace_ms);
        if due > cx.now {
            return Some(due);
        }
        let request = self.name_request(Subject::Agent(agent), cx);
        cx.outbox.name_requests.push(request);
        None
    }

    /// Whether this is a dispatch that has no name, and about which the host has not been asked.
    pub fn wants_name(&self, subject: Subject) -> bool {
        let (naming, unnamed) = match subject {
            Subject::Agent(agent) => {
                let state = &self.agents[agent];
                (&state.naming, state.is_subagent() && state.membership.is_none() && self.given_name(agent).is_none())
            }
            Subject::Workflow(workflow) => {
                let state = &self.workflows[workflow];
                (&state.naming, self.shows_workflow(workflow) && state.name.get().is_none())
            }
        };
        unnamed && !naming.asked && naming.renamed.is_none()
    }

    pub fn name_request(&mut self, subject: Subject, cx: &Context) -> NameRequest {
        self.naming(subject).asked = true;
        let (agent, dispatch) = match subject {
            Subject::Agent(agent) => {
                let row = self.agent_row(agent, cx);
                (Some(row.clone()), self.solo_row(&row, agent))
            }
            Subject::Workflow(workflow) => {
                let first = self.workflows[workflow].members.iter().find(|&&member| self.agents[member].exists);
                (first.map(|&member| self.agent_row(member, cx)), self.workflow_row(workflow))
            }
        };
        NameRequest { dispatch, task: agent.as_ref().and_then(|agent| agent.task_preview.clone()), agent }
    }

    pub fn naming(&mut self, subject: Subject) -> &mut super::Naming {
        match subject {
            Subject::Agent(agent) => &mut self.agents[agent].naming,
            Subject::Workflow(workflow) => &mut self.workflows[workflow].naming,
        }
    }
}
