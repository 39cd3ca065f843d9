//! Derives what follows from the evidence, for the agents and workflows that something has stirred.

use super::agent::JudgedSpan;
use super::segments::SpanRef;
use super::{MAIN, Session};
use crate::event::{Channel, Role, Witness};
use crate::swarm::context::{Context, Subject};
use crate::swarm::evidence::Origin;
use crate::swarm::spans::{Conclusion, End, Mark, MarkKind, conclude};
use crate::swarm::stamp::Stamp;
use crate::swarm::status::{AgentFacts, Verdict, judge_agent};
use crate::swarm::tally::Count;
use crate::view::{Millis, Reason, SpanCause, Status, ToolStatus, Validation};

impl Session {
    pub fn refresh(&mut self, cx: &mut Context) {
        self.guess_links();
        loop {
            if let Some(agent) = self.stale_agents.pop_front() {
                if std::mem::take(&mut self.agents[agent].stale) {
                    self.refresh_agent(agent, cx);
                }
            } else if let Some(workflow) = self.stale_workflows.pop() {
                self.workflows[workflow].stale = false;
                self.refresh_workflow(workflow, cx);
            } else {
                break;
            }
        }
        self.stirred_live = false;
        if std::mem::take(&mut self.times_stale) {
            self.recount_times();
        }
    }

    fn refresh_agent(&mut self, agent: usize, cx: &mut Context) {
        if !std::mem::replace(&mut self.agents[agent].unsent, true) {
            self.unsent.push(Subject::Agent(agent));
        }
        if let Some(layout) = &mut self.layout {
            layout.outdate(agent);
        }
        if !self.agents[agent].exists {
            return;
        }
        let workflow = if agent == MAIN { None } else { self.refresh_links(agent, cx) };
        let (cut_off, grace) = self.cut_off(agent, workflow, cx);
        let mut facts = self.facts(agent);
        facts.cut_off = cut_off.map(|(reason, _)| reason);
        facts.stopped_with_it = Some(Status::Stopped)
            == match (facts.cut_off, workflow, self.agents[agent].parent) {
                (Some(Reason::WorkflowEnded), Some(workflow), _) => self.workflows[workflow].ending().map(|end| end.0),
                (Some(Reason::ParentEnded), _, Some(parent)) if parent != MAIN => Some(self.agents[parent].status()),
                _ => None,
            };
        let outcome_due = self.outcome_due(agent, facts.ending, cx);
        facts.ending.take_if(|_| outcome_due.is_some());
        let (verdict, deadline) = judge_agent(&facts, &cx.options, cx.now);
        let over = if agent == MAIN {
            self.agents[MAIN].clock.turn_end
        } else {
            let ended = self.conclusion(agent).filter(|_| facts.ending.is_some()).map(|end| end.stop.origin.stamp);
            ended.or(cut_off.map(|(_, stamp)| stamp))
        };

        let state = &mut self.agents[agent];
        let before = state.verdict.replace(verdict).map(|verdict| verdict.status);
        state.concluded = agent != MAIN && facts.ending.is_some();
        state.retired &= verdict.status.has_ended();
        self.revision += u64::from(self.stirred_live && before.is_some_and(|before| before != verdict.status));
        self.times.merge(state.clock.active);
        self.times.merge(state.clock.mentioned);
        let was_silent = before == Some(Status::Abandoned) || state.below[Count::Stalled] > 0;
        let has_windows = agent == MAIN && !self.attributed && !state.log.beyond_hooks;
        let heard = state.clock.heard;
        let is_over_anew = std::mem::replace(&mut state.over, over).map(Stamp::key) != over.map(Stamp::key)
            || (before == Some(Status::Stopped)) != (verdict.status == Status::Stopped);
        let may_wake_windows = has_windows && {
            let blocked = (self.window_call().is_some(), facts.waiting.is_some());
            let (heard_before, blocked_before) = std::mem::replace(&mut self.windows_know, (heard, blocked));
            (heard_before != heard && was_silent) || blocked_before != blocked
        };
        if is_over_anew || may_wake_windows {
            for position in 0..self.agents[agent].children.len() {
                let child = self.agents[agent].children[position];
                if !self.agents[child].concluded {
                    self.stir_agent(child);
                }
            }
        }
        self.set_own(agent, self.own_tally(agent, cx));
        self.enrol(agent, workflow);
        self.pass_up_heard(agent);
        let due = self.announce_agent(agent, before, cx);
        let next = [deadline, grace, outcome_due, due].into_iter().flatten().min();
        cx.wake(next, &mut self.agents[agent].timer, self.key, Subject::Agent(agent));
    }

    /// Metadata says that an agent is finished a moment before its own records say how. Gives the end of that wait.
    fn outcome_due(&self, agent: usize, ending: Option<Verdict>, cx: &Context) -> Option<Millis> {
        let clock = &self.agents[agent].clock;
        let awaits = ending?.reason == Reason::MarkedFinished && clock.first.as_ref()?.channel == Channel::Record;
        let due = clock.end_heard?.saturating_add(cx.options.flush_ms.min(cx.options.settle_ms));
        (awaits && due > cx.now).then_some(due)
    }

    /// When the main agent's open call began, unless it is one that starts a subagent.
    fn window_call(&self) -> Option<Stamp> {
        Some(self.current_call(MAIN).filter(|call| self.spawn(call.key).is_none())?.start?.stamp)
    }

    /// Works out a subagent's place and its spans, and gives its workflow.
    fn refresh_links(&mut self, agent: usize, cx: &mut Context) -> Option<usize> {
        let workflow = self.workflow_of(agent);
        self.place(agent, workflow, cx);
        let (returned, linked) = (self.returned(agent), self.call_key(agent).is_some());
        let state = &mut self.agents[agent];
        state.spans.returned = returned.filter(|_| workflow.is_none());
        state.spans.update(state.clock.first_activity);
        state.internal = match state.described.role {
            Some(Role::Unprompted) => !linked && workflow.is_none() && state.tool_count == 0,
            role => role == Some(Role::Internal),
        };
        workflow
    }

    fn launched_in_background(&self, agent: usize) -> bool {
        let spawn = || self.spawn(self.call_key(agent)?);
        self.agents[agent].described.background || spawn().is_some_and(|spawn| spawn.background)
    }

    pub(super) fn is_background(&self, agent: usize) -> bool {
        let state = &self.agents[agent];
        let continued = state.spans.list.iter().rev().take(64).any(|span| span.cause == SpanCause::Continuation);
        let is_member = state.membership.is_some() || state.described.role == Some(Role::Member);
        continued || is_member || self.launched_in_background(agent)
    }

    /// The result of the call that a foreground agent runs in is an ending of that agent.
    fn returned(&self, agent: usize) -> Option<Mark> {
        let call = self.spawning_call(agent).filter(|_| !self.launched_in_background(agent))?;
        let half = call.end.filter(|half| !half.is_implied() && self.spawn(call.key).is_some())?;
        let entry = self.entries.slab.get(half.entry as usize);
        let (status, reason) = match call.status {
            ToolStatus::Ok => (Status::Completed, Reason::ParentTold),
            ToolStatus::Error => (Status::Failed, Reason::ParentTold),
            _ => (Status::Stopped, Reason::Interrupted),
        };
        let end = End {
            verdict: Verdict { status, reason, inferred: self.agents[agent].described.call.get().is_none() },
            witness: Witness::Parent,
            timeless: false,
            result: None,
            error: entry.filter(|_| status == Status::Failed).map(|entry| entry.preview.to_string()),
            part: entry.map_or(1, |entry| entry.part),
            reply: 0,
        };
        let origin = entry.map(|entry| &entry.origin).or(self.agents[agent].clock.first_record())?;
        Some(Mark { origin: Origin { stamp: half.stamp, ..origin.clone() }, call: None, kind: MarkKind::End(end) })
    }

    /// How a subagent's last span ended, or a main agent's last turn.
    pub(super) fn conclusion(&self, agent: usize) -> Option<Conclusion<'_>> {
        let state = &self.agents[agent];
        if agent != MAIN {
            return state.spans.conclusion(state.spans.last(), state.clock.last_work);
        }
        let stands = |mark: &&Mark| !state.clock.last_work.is_some_and(|work| work.is_after(mark.origin.stamp));
        conclude(&state.spans.marks.iter().filter(stands).collect::<Vec<_>>())
    }

    /// The verdict on an agent's latest result.
    pub(super) fn validation(&self, agent: usize) -> Option<&Validation> {
        let (spans, judged) = (&self.agents[agent].spans, self.agents[agent].judged.as_ref()?);
        let is_current = match judged.span {
            JudgedSpan::Numbered(span) => span == spans.last() && self.conclusion(agent).is_some(),
            JudgedSpan::At(at) => spans.last() == 0 || !spans.start(spans.last())?.origin.stamp.is_after(at),
        };
        is_current.then_some(&judged.validation)
    }

    /// The end or reopening of the session, if that came after `evidence`.
    pub(super) fn gone_since(&self, evidence: Option<Stamp>) -> Option<Stamp> {
        let closed = self.closed.filter(|closed| evidence.is_some() && closed.closes(evidence));
        closed.or(self.opened.filter(|opened| evidence.is_some_and(|evidence| opened.is_after(evidence))))
    }

    /// What a subagent cannot have outlived. Also gives the time at which a wait for that runs out.
    fn cut_off(
        &self,
        agent: usize,
        workflow: Option<usize>,
        cx: &Context,
    ) -> (Option<(Reason, Stamp)>, Option<Millis>) {
        let (state, evidence) = (&self.agents[agent], self.agents[agent].clock.evidence());
        if agent == MAIN {
            let gone = self.closed.filter(|closed| closed.closes(state.clock.last));
            return (gone.map(|stamp| (Reason::SessionEnded, stamp)), None);
        }
        if let Some(parent) = state.parent.filter(|_| workflow.is_none() && !self.is_background(agent)) {
            let by_host = self.host_idle.filter(|idle| parent == MAIN && idle.host_closes(evidence));
            let by_stream = self.agents[parent].over.filter(|over| evidence.is_some() && over.closes(evidence));
            if let Some(stamp) = by_stream.or(by_host) {
                return (Some((Reason::ParentEnded, stamp)), None);
            }
        }
        let mut grace = None;
        if let Some(workflow) = workflow.map(|workflow| &self.workflows[workflow])
            && let Some((_, end)) =
                workflow.ending().filter(|(_, end)| !evidence.is_some_and(|last| last.is_after(*end)))
        {
            // The last member's own ending is written just before the workflow's, and can be read just after it.
            grace =
                workflow.end_heard.map(|heard| heard.saturating_add(cx.options.settle_ms)).filter(|&at| at > cx.now);
            if grace.is_none() {
                return (Some((Reason::WorkflowEnded, end)), None);
            }
        }
        (self.gone_since(evidence).map(|stamp| (Reason::SessionEnded, stamp)), grace)
    }

    fn facts(&self, agent: usize) -> AgentFacts {
        let (state, clock) = (&self.agents[agent], &self.agents[agent].clock);
        let possible = if agent == MAIN { Status::Idle } else { Status::Completed };
        let host_heard = self.host_active.filter(|_| agent == MAIN).map(|active| active.time);
        // A main agent of which nothing is known is not made to look busy by what its children once did.
        let heard = clock.heard.max(state.heard_below.filter(|_| agent != MAIN || clock.last.is_some()));
        // Where no event names its agent, those in a foreground agent's window are its own.
        let in_window =
            agent != MAIN && self.is_window(SpanRef { agent, span: state.spans.last() }) && !self.is_background(agent);
        let heard = heard.max(self.agents[MAIN].clock.heard.filter(|_| in_window));
        let is_since_start = |call: Stamp| clock.first.as_ref().is_some_and(|first| call.is_after(first.stamp));
        AgentFacts {
            ending: if agent == MAIN { self.main_ending() } else { self.subagent_ending(agent) },
            possible_ending: state
                .spans
                .possible_end(clock.last_work)
                .map(|_| Verdict::inferred(possible, Reason::LastMessage)),
            cut_off: None,
            stopped_with_it: false,
            waiting: self.waiting(agent).or_else(|| self.waiting(MAIN).filter(|_| in_window)),
            has_open_tool: self.current_call(agent).is_some()
                || (in_window && self.window_call().is_some_and(is_since_start)),
            has_active_child: state.below[Count::Running] + state.below[Count::Waiting] > 0,
            heard: heard.max(host_heard),
            loading: !state.live && !state.holds.is_empty(),
            host_says_active: self.host_active.is_some(),
        }
    }

    fn subagent_ending(&self, agent: usize) -> Option<Verdict> {
        let verdict = self.conclusion(agent)?.verdict;
        if self.validation(agent).is_some_and(|validation| !validation.passed) {
            return Some(Verdict::told(Status::Failed, Reason::Rejected));
        }
        Some(Verdict { inferred: verdict.inferred || self.agents[agent].pairing_guessed, ..verdict })
    }

    /// A main agent has an ending while it is between turns.
    fn main_ending(&self) -> Option<Verdict> {
        let clock = &self.agents[MAIN].clock;
        let turn = self.conclusion(MAIN).map(|turn| turn.verdict);
        let reopened = self.opened.filter(|opened| opened.closes(clock.last_work));
        let closed = self.closed.filter(|closed| closed.closes(clock.last_work) && closed.closes(self.opened));
        if closed.is_some() && (turn.is_some() || reopened.is_some() || clock.last_work.is_none()) {
            let bad = turn.filter(|turn| turn.status != Status::Completed);
            return bad.or(Some(Verdict::told(Status::Completed, Reason::SessionEnded)));
        }
        let by_host = self.host_idle.filter(|idle| closed.is_none() && idle.host_closes(clock.last_work));
        if let Some(active) = self.host_active
            && active.host_closes(clock.turn_end)
        {
            return None;
        }
        match turn {
            Some(turn) if turn.status == Status::Failed && !reopened.is_some_and(|at| at.closes(clock.turn_end)) => {
                Some(turn)
            }
            Some(turn) if turn.status == Status::Stopped => Some(Verdict { status: Status::Idle, ..turn }),
            _ if turn.is_some() || (reopened.is_some() && !self.has_started_since(reopened)) => {
                Some(Verdict::told(Status::Idle, Reason::TurnEnded))
            }
            _ => by_host.map(|_| Verdict::told(Status::Idle, Reason::HostSaid)),
        }
    }

    /// Whether a subagent or a tool's result shows a turn whose start was not seen.
    fn has_started_since(&self, opened: Option<Stamp>) -> bool {
        let main = &self.agents[MAIN];
        let result = main.clock.last_result.zip(opened).is_some_and(|(result, opened)| result.is_after(opened));
        result || main.below[Count::Running] + main.below[Count::Waiting] > 0
    }

    fn waiting(&self, agent: usize) -> Option<Reason> {
        let (wait, clock) = (self.agents[agent].wait.as_ref()?, &self.agents[agent].clock);
        let since = |stamp: Option<Stamp>| stamp.is_some_and(|stamp| stamp.is_after(wait.since));
        // The result of another call that ran beside it does not end the wait.
        let still_open =
            || wait.tool.is_some() && self.open_calls(agent).any(|call| call.name() == wait.tool.as_deref());
        let moved = since(clock.last_work) || since(clock.resumed) || (since(clock.last_result) && !still_open());
        (!moved).then_some(wait.reason)
    }
}
