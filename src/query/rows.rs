//! Builds the rows of a session, its agents and its dispatches.

use super::owned;
use crate::collections::{sort, sort_by};
use crate::derive::{Conclusion, Scene, Verdict};
use crate::facts::{Count, WorkflowId};
use crate::identity::{AgentId, MAIN, escape};
use crate::scan::Clip;
use crate::view::{
    Agent, AgentKind, AgentResult, Attention, Context, Dispatch, DispatchKind, Millis, ModelUsage, Phase, Reason,
    Rollup, Session, SpanCause, Status,
};
use std::borrow::Cow;
use std::collections::BTreeMap;

pub(crate) const SOLO_PREFIX: &str = "solo:";
pub(crate) const WORKFLOW_PREFIX: &str = "workflow:";

pub(crate) fn solo_id(agent_id: &str) -> String {
    [SOLO_PREFIX, agent_id].concat()
}

impl<'a> Scene<'a> {
    /// The name that a producer gave.
    pub fn given_name(&self, agent: AgentId) -> Option<&'a str> {
        let own = if agent == MAIN { &self.facts.title } else { &self.known(agent).profile.name };
        own.text().or_else(|| self.request(agent)?.name.as_deref())
    }

    pub fn task_preview(&self, agent: AgentId) -> Option<&'a str> {
        self.task(agent).map(|task| &*task.preview).filter(|preview| !preview.is_empty())
    }

    pub fn agent_type(&self, agent: AgentId) -> Option<&'a str> {
        self.known(agent).profile.agent_type.text().or_else(|| self.request(agent)?.agent_type.as_deref())
    }

    pub fn name(&self, agent: AgentId) -> &'a str {
        let known = self.known(agent);
        let named = known.host().and_then(|host| host.renamed()).or_else(|| self.given_name(agent));
        named
            .or_else(|| known.host()?.generated())
            .or_else(|| self.task_preview(agent)?.lines().map(str::trim).find(|line| !line.is_empty()))
            .or_else(|| known.profile.fallback_name.text())
            .or_else(|| self.agent_type(agent).filter(|_| agent != MAIN))
            .unwrap_or(&self.entry.agents[agent].key)
    }

    pub(super) fn model(&self, agent: AgentId) -> Option<&'a str> {
        let known = self.known(agent);
        known.model.get().map(|&model| self.evidence.prices.name(model)).or(known.profile.model.text())
    }

    pub fn result_of(&self, end: Option<Conclusion>) -> Option<Cow<'a, AgentResult>> {
        self.journal().get(end?.result?).result()
    }

    pub fn error_of(&self, end: Option<Conclusion>) -> Option<&'a str> {
        self.journal().get(end?.error?).error()
    }

    pub fn result(&self, agent: AgentId) -> Option<Cow<'a, AgentResult>> {
        self.result_of(self.standing_end(agent))
    }

    pub fn agent_row(&self, agent: AgentId, settled: bool) -> Agent {
        let state = self.state(agent);
        let verdict = state.verdict.unwrap_or(Verdict::inferred(Status::Unknown, Reason::NoEvidence));
        let row = self.row_with(agent, verdict, self.standing_end(agent), state.spans.last());
        let validation = self.validation(agent);
        let rejection =
            validation.as_ref().filter(|validation| !validation.passed).map(|validation| validation.message.clone());
        Agent { error: row.error.or(rejection), validation, settled, attention: self.attention_row(agent), ..row }
    }

    /// An agent as it was when a span ended, with that span's result.
    pub fn row_at_end_of(&self, agent: AgentId, span: usize) -> (Agent, Option<Cow<'a, AgentResult>>) {
        match self.span_conclusion(agent, span).filter(|_| span < self.state(agent).spans.last()) {
            Some(end) => (self.row_with(agent, end.verdict, Some(end), span), self.result_of(Some(end))),
            None => (self.agent_row(agent, true), self.result(agent)),
        }
    }

    fn attention_row(&self, agent: AgentId) -> Option<Attention> {
        let (journal, state) = (self.journal(), self.state(agent));
        let (kind, since) = state.attention?;
        let call = state.waiting.as_ref().and_then(|waiting| self.facts.calls.get(waiting.call?));
        let wait = state.waiting.as_ref().and_then(|waiting| Some(journal.get(waiting.told_by?)));
        Some(Attention {
            kind,
            since,
            tool: owned(call.and_then(|call| call.tool(journal)).or_else(|| wait?.tool())),
            tool_use_id: owned(call.and_then(|call| call.id(journal)).or_else(|| wait?.call_id())),
            inferred: state.verdict.is_some_and(|verdict| verdict.inferred),
        })
    }

    fn usage_by_model(&self, agent: AgentId) -> Vec<ModelUsage> {
        let row = |(model, tally): (Option<_>, crate::facts::Tally)| {
            Some(ModelUsage {
                model: owned(model.map(|model| self.evidence.prices.name(model))),
                tokens: tally.tokens()?,
                cost: tally.cost(),
            })
        };
        let mut rows: Vec<_> = self.spent(agent).filter_map(row).collect();
        sort_by(&mut rows, |a, b| a.model.cmp(&b.model));
        rows
    }

    fn context(&self, agent: AgentId) -> Option<Context> {
        let (known, sizes) = (self.known(agent), self.facts.usage.sizes_of(agent));
        // A model can be run with a longer context than its usual one.
        let listed = || {
            self.evidence
                .prices
                .of(known.model.get().copied())?
                .context_limit
                .filter(|&limit| u64::from(limit) >= sizes.peak)
        };
        (sizes.peak > 0).then(|| Context {
            tokens: sizes.latest,
            peak: sizes.peak,
            limit: known.context.limit.get().copied().or_else(listed).filter(|&limit| limit > 0),
            compactions: known.context.compactions(),
        })
    }

    pub(super) fn producer(&self) -> Option<&'static str> {
        self.known(MAIN).producer.get().or(self.derived.producer.get()).copied()
    }

    fn row_with(&self, agent: AgentId, verdict: Verdict, end: Option<Conclusion>, span: usize) -> Agent {
        let (known, state, node) = (self.known(agent), self.state(agent), &self.derived.tree[agent]);
        let (journal, calls, total) = (self.journal(), self.facts.calls.of(agent), node.subtree());
        let ended_at = verdict.status.has_ended().then(|| self.ended_at(agent, end)).flatten();
        let spans = state.spans.list.get(..=span).unwrap_or_default();
        let (result, told_call) = (self.result_of(end), self.told_call(agent));
        let is_stray = state.workflow.is_some() && !known.profile.has_workflow();
        let current_call = self.open_calls(agent).next().filter(|_| verdict.status.is_active());
        Agent {
            id: self.id(agent).to_owned(),
            agent_id: self.entry.agents[agent].key.to_string(),
            session_id: self.entry.id.to_string(),
            parent_id: owned(node.parent.map(|parent| self.id(parent))),
            depth: node.depth,
            kind: match (agent, state.internal) {
                (MAIN, _) => AgentKind::Main,
                (_, true) => AgentKind::Internal,
                _ => AgentKind::Subagent,
            },
            name: self.name(agent).to_owned(),
            agent_type: owned(self.agent_type(agent)),
            model: owned(self.model(agent)),
            dispatch_id: match state.workflow {
                Some(workflow) => Some(self.workflow_id(workflow)),
                None => self.is_subagent(agent).then(|| solo_id(self.id(agent))),
            },
            phase: owned(known.profile.phase.text()),
            spawn_tool_use_id: owned(told_call.or_else(|| self.spawning_call(agent)?.id(journal))),
            link_inferred: told_call.is_none() && (self.guessed_call(agent).is_some() || is_stray),
            background: self.is_background(agent),
            status: verdict.status,
            retired: state.retired,
            reason: verdict.reason,
            inferred: verdict.inferred,
            attention: None,
            settled: true,
            started_at: self.started_at(agent),
            ended_at,
            last_event_at: known.clock.active.last().max(ended_at).or(known.clock.mentioned.last()),
            attempts: 1 + spans.iter().rev().take_while(|span| span.cause == SpanCause::Retry).count() as u32,
            runs: 1 + spans.iter().filter(|span| span.cause == SpanCause::Continuation).count() as u32,
            event_count: known.log.len() as u64,
            dropped_event_count: self.shown(agent).start as u64,
            tool_count: calls.count.into(),
            failed_tool_count: calls.failed.into(),
            current_tool: owned(current_call.and_then(|(_, call)| call.tool(journal))),
            tokens: node.own.tokens(),
            tokens_by_model: self.usage_by_model(agent),
            cost: node.own.cost(),
            context: self.context(agent),
            rollup: Rollup {
                tokens: total.tokens(),
                cost: total.cost(),
                tool_count: total.get(Count::Tools),
                descendants: node.below().get(Count::Subagents),
                running: node.below().get(Count::Running),
                waiting: node.below().get(Count::Waiting),
                stalled: node.below().get(Count::Stalled),
                failed: node.below().get(Count::Failed),
            },
            task_preview: owned(self.task_preview(agent)),
            result_preview: owned(result.as_ref().map(|result| Clip::start_of(&result.text))),
            result_truncated: result.is_some_and(|result| result.truncated),
            error: owned(self.error_of(end)),
            validation: None,
        }
    }

    /// Whether an agent has a dispatch of its own.
    pub fn is_solo(&self, agent: AgentId) -> bool {
        self.is_subagent(agent) && self.state(agent).workflow.is_none()
    }

    pub fn workflow_id(&self, id: WorkflowId) -> String {
        format!("{WORKFLOW_PREFIX}{}/{}", self.id(MAIN), escape(&self.facts.workflows[id].key))
    }

    /// The workflows that have a row.
    pub fn workflows(&self) -> impl Iterator<Item = WorkflowId> + use<'a> {
        let workflows = &self.derived.workflows;
        workflows.positions().filter(move |&id| workflows[id].status.is_some())
    }

    pub fn workflow_name(&self, id: WorkflowId) -> &'a str {
        let (workflows, mut hosts) = (&self.facts.workflows, self.facts.workflows.shares(id).map(|share| &share.host));
        let named = hosts.clone().find_map(|host| host.renamed()).or_else(|| workflows.best(id, |share| &share.name));
        named.or_else(|| hosts.find_map(|host| host.generated())).unwrap_or(&workflows[id].key)
    }

    /// Those that the producer lists, in its order, and then the others by their first member's start.
    fn phases(&self, id: WorkflowId) -> Vec<Phase> {
        let counted = &self.derived.workflows[id].phases;
        let mut places: BTreeMap<&str, _> = BTreeMap::new();
        places.extend(counted.iter().filter_map(|(name, phase)| Some((&**name, (phase.starts.first()?.0, 0)))));
        let listed = self.facts.workflows.shares(id).flat_map(|share| &share.phases);
        places.extend(listed.filter_map(|(name, place)| Some((&**name, (Millis::MIN, *place.get()?)))));
        let mut order: Vec<_> = places.into_iter().map(|(name, place)| (place, name)).collect();
        sort(&mut order);
        let row = |(_, name): (_, &str)| {
            let members = counted.get(name).map(|phase| phase.members).unwrap_or_default();
            Phase {
                name: name.to_owned(),
                member_count: members.total(),
                members_done: members.done(),
                members_failed: members.with(Status::Failed),
            }
        };
        order.into_iter().map(row).collect()
    }

    pub fn workflow_row(&self, id: WorkflowId) -> Dispatch {
        let (state, times) = (&self.derived.workflows[id], self.workflow_activity(id).times);
        let (status, (member_count, members_done)) =
            (state.status.unwrap_or(Status::Unknown), self.workflow_counts(id));
        let parent = self.workflow_parent(id).or((!self.entry.unplaced).then_some(MAIN));
        let ended_at =
            self.workflow_ending(id).and_then(|end| end.stamp.firm()).or(times.last()).filter(|_| status.has_ended());
        Dispatch {
            id: self.workflow_id(id),
            kind: DispatchKind::Workflow,
            session_id: self.entry.id.to_string(),
            parent_id: owned(parent.map(|parent| self.id(parent))),
            name: self.workflow_name(id).to_owned(),
            status,
            retired: state.retired,
            spawn_tool_use_id: owned(self.facts.workflows.best(id, |share| &share.call)),
            member_count,
            members_done,
            members_failed: state.counts.with(Status::Failed),
            phases: self.phases(id),
            started_at: times.first(),
            ended_at,
            last_event_at: times.last().max(ended_at),
            tool_count: state.total.get(Count::Tools),
            tokens: state.total.tokens(),
            cost: state.total.cost(),
            error: owned(self.facts.workflows.best(id, |share| &share.error).filter(|_| status == Status::Failed)),
        }
    }

    pub fn owners(&self) -> Vec<String> {
        self.entry.owners.iter().map(|owner| owner.to_string()).collect()
    }

    pub fn session_row(&self, revision: u64) -> Session {
        let (facts, total, main) = (self.facts, self.total(), self.state(MAIN));
        let busiest = [(Count::Waiting, Status::Waiting), (Count::Running, Status::Running)];
        let busiest = busiest.into_iter().find(|&(count, status)| total[count] > 0 || main.status() == status);
        let closed = facts.lifetime.closed(self.known(MAIN).clock.last_work);
        Session {
            id: self.entry.id.to_string(),
            name: if self.entry.unplaced { "Agents of unknown sessions" } else { self.name(MAIN) }.to_owned(),
            producer: self.producer().unwrap_or_default().to_owned(),
            main_id: main.exists().then(|| self.id(MAIN).to_owned()),
            owners: self.owners(),
            backfilling: self.evidence.holds.is_replaying(self.session),
            revision,
            status: busiest.map_or(main.status(), |(_, status)| status),
            attention_count: total.get(Count::Attention),
            model: owned(self.model(MAIN)),
            cwd: owned(facts.cwd.text()),
            permission_mode: owned(facts.permission_mode.text()),
            forked_from: owned(self.evidence.identity.forked_from(self.session)),
            started_at: self.derived.times.first(),
            ended_at: closed.and_then(|closed| closed.at()),
            last_event_at: self.derived.times.last(),
            event_count: total.get(Count::Events),
            tool_count: total.get(Count::Tools),
            subagent_count: total.get(Count::Subagents),
            has_subagents: total[Count::Subagents] > 0,
            tokens: total.tokens(),
            cost: total.cost(),
        }
    }
}

impl Dispatch {
    /// The dispatch that mirrors one subagent.
    pub(crate) fn solo(agent: &Agent) -> Self {
        Self {
            id: solo_id(&agent.id),
            kind: DispatchKind::Solo,
            session_id: agent.session_id.clone(),
            parent_id: agent.parent_id.clone(),
            name: agent.name.clone(),
            status: agent.status,
            retired: agent.retired,
            spawn_tool_use_id: agent.spawn_tool_use_id.clone(),
            member_count: 1,
            members_done: (agent.status.has_ended() && agent.status != Status::Abandoned).into(),
            members_failed: (agent.status == Status::Failed).into(),
            phases: Vec::new(),
            started_at: agent.started_at,
            ended_at: agent.ended_at,
            last_event_at: agent.last_event_at,
            tool_count: agent.rollup.tool_count,
            tokens: agent.rollup.tokens.clone(),
            cost: agent.rollup.cost,
            error: agent.error.clone(),
        }
    }
}
