//! Gathers the case on which `status` judges an agent.

use super::links::SKEW_MS;
use super::status::{AgentCase, judge_agent};
use super::{Scene, Verdict, Waiting};
use crate::event::{Channel, ClientState, Content, HostSaid, Stamp, WaitKind};
use crate::facts::{Count, Lifetime};
use crate::identity::{AgentId, MAIN};
use crate::view::{Millis, Reason, Status, Validation};

/// How long a client may take, after it has left a session, to say that the session's agents go on elsewhere.
const HANDOVER_MS: Millis = 5_000;

pub(super) struct Judgement {
    pub verdict: Verdict,
    pub deadline: Option<Millis>,
    /// Whether an ending of its own decided it, and whether something else's end did.
    pub concluded: bool,
    pub cut_off: bool,
    /// When its foreground children had to be done.
    pub over: Option<Stamp>,
    pub waiting: Option<Waiting>,
}

/// Where no event names its agent, those in a foreground agent's window are its own. This is what they show.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Windows {
    pub in_use: bool,
    /// When the main agent's open call began, unless it is one that starts a subagent.
    pub call: Option<Stamp>,
    pub waiting: Option<Waiting>,
}

impl<'a> Scene<'a> {
    pub(super) fn judge(&self, agent: AgentId) -> Judgement {
        let (options, now) = (self.options(), self.evidence.now);
        let (cut_off, grace) = self.cut_off(agent);
        let waiting = self.waiting(agent);
        let mut case = self.case(agent, waiting);
        case.cut_off = cut_off.map(|(reason, _)| reason);
        case.stopped_with_it = Some(Status::Stopped)
            == match (case.cut_off, self.state(agent).workflow, self.derived.tree[agent].parent) {
                (Some(Reason::WorkflowEnded), Some(workflow), _) => {
                    self.workflow_ending(workflow).map(|end| end.status)
                }
                (Some(Reason::ParentEnded), _, Some(parent)) if parent != MAIN => Some(self.state(parent).status()),
                _ => None,
            };
        let outcome_due = self.outcome_due(agent, case.ending).or_else(|| self.handover_due(agent));
        case.ending.take_if(|_| outcome_due.is_some());
        let concluded = agent != MAIN && case.ending.is_some();
        let rest = self.teammates_rest(agent).filter(|_| !concluded);
        if rest.is_some() {
            let shut_down = case.cut_off.map(|reason| Verdict::inferred(Status::Completed, reason));
            case.ending = shut_down.or(Some(Verdict::told(Status::Idle, Reason::TurnEnded)));
        }
        case.ending.take_if(|ending| ending.status == Status::Idle && waiting.is_some_and(|waiting| waiting.inferred));
        let (verdict, deadline) = judge_agent(&case, options, now);
        let over = match agent {
            MAIN => Stamp::latest([self.facts.turns.ended, self.facts.turns.began, self.facts.lifetime.replaced]),
            _ => self
                .conclusion(agent)
                .filter(|_| concluded)
                .map(|end| end.stop.stamp)
                .or(cut_off.map(|(_, stamp)| stamp))
                .or(rest),
        };
        Judgement {
            verdict,
            deadline: [deadline, grace, outcome_due].into_iter().flatten().min(),
            concluded,
            cut_off: cut_off.is_some(),
            over,
            waiting: waiting.filter(|_| verdict.status == Status::Waiting),
        }
    }

    /// The lifetime of the session that an agent runs in.
    pub(super) fn lifetime_of(&self, agent: AgentId) -> &'a Lifetime {
        self.known(agent).own_lifetime().or_else(|| self.visited(agent)).unwrap_or(&self.facts.lifetime)
    }

    /// The lifetime of the session that an agent has gone on in, if anything is known of that session.
    fn visited(&self, agent: AgentId) -> Option<&'a Lifetime> {
        let id = self.journal().get(self.known(agent).gone_on_in()?).address().session.as_deref()?;
        Some(&self.evidence.all_facts.get(self.evidence.identity.roster.session(id)?)?.lifetime)
    }

    /// The end of the session that an agent runs in, if it came after `evidence`. A session that takes an agent over is
    /// opened while the agent runs, so that is no end.
    pub(super) fn gone_after(&self, agent: AgentId, evidence: Option<Stamp>) -> Option<Stamp> {
        match self.known(agent).gone_on_in() {
            Some(_) => self.visited(agent)?.ended_after(Some(evidence?)),
            None => self.lifetime_of(agent).gone_after(evidence),
        }
    }

    /// Whether a span's entries can be told only by their time.
    pub fn is_window(&self, agent: AgentId, span: usize) -> bool {
        self.derived.windows.in_use
            && self.span_start(agent, span).is_some_and(|mark| mark.stamp().channel == Channel::Hook)
    }

    fn is_in_window(&self, agent: AgentId) -> bool {
        agent != MAIN && self.is_window(agent, self.state(agent).spans.last()) && !self.is_background(agent)
    }

    pub(super) fn windows(&self) -> Windows {
        if self.derived.with_entries > 0 || !self.known(MAIN).log.has_only_hooks() {
            return Windows::default();
        }
        let call = self.open_calls(MAIN).next().filter(|&(key, _)| !self.facts.calls.is_spawn(key));
        let call = call.and_then(|(_, call)| Some(self.journal().stamp(call.start?.event)));
        Windows { in_use: true, call, waiting: self.own_wait(MAIN) }
    }

    fn waiting(&self, agent: AgentId) -> Option<Waiting> {
        let in_window = || self.derived.windows.waiting.filter(|_| self.is_in_window(agent));
        let prompt = self.derived.prompt.filter(|&(meant, _)| meant == agent).map(|(_, waiting)| waiting);
        let awaited_work = || {
            let pause = self.pause(agent).filter(|_| !self.is_teammate(agent))?.stop;
            Some(Waiting { kind: WaitKind::Yield, since: pause.stamp, call: None, told_by: None, inferred: false })
        };
        let own = self.own_wait(agent).or_else(in_window);
        own.filter(|own| own.kind != WaitKind::Yield)
            .or(prompt)
            .or_else(|| self.own_prompt(agent))
            .or(own)
            .or_else(awaited_work)
    }

    /// When it or any agent below it was last heard from.
    pub(super) fn heard(&self, agent: AgentId) -> Option<Millis> {
        let clock = &self.known(agent).clock;
        // A main agent of which nothing is known is not made to look busy by what its children once did.
        let below = self.derived.tree[agent].heard_below.filter(|_| agent != MAIN || clock.last.is_some());
        let in_window = self.known(MAIN).clock.heard.filter(|_| self.is_in_window(agent));
        let by_host = self.facts.lifetime.host_active().filter(|_| agent == MAIN).map(|active| active.time);
        clock.heard.max(below).max(in_window).max(by_host)
    }

    fn has_active_child(&self, agent: AgentId) -> bool {
        let below = self.derived.tree[agent].below();
        below[Count::Running] + below[Count::Waiting] > 0
    }

    fn case(&self, agent: AgentId, waiting: Option<Waiting>) -> AgentCase {
        let known = self.known(agent);
        let possible = if agent == MAIN || self.is_teammate(agent) { Status::Idle } else { Status::Completed };
        let is_since_start = |call: Stamp| known.clock.first.is_some_and(|first| call.is_after(first.stamp));
        let prompt_heard = waiting.filter(|waiting| waiting.inferred).and_then(|waiting| waiting.since.at());
        let heard = self.heard(agent).max(prompt_heard.map(|since| since.min(self.evidence.now)));
        // Hooks do not show an answer, so without a time their wait says nothing of now. A run that is suspended does.
        let stands = |waiting: &Waiting| heard.is_some() || waiting.since.channel != Channel::Hook;
        AgentCase {
            ending: if agent == MAIN { self.main_ending() } else { self.subagent_ending(agent) },
            possible_ending: self
                .possible_end(agent)
                .filter(|_| waiting.is_none())
                .map(|_| Verdict::inferred(possible, Reason::LastMessage)),
            cut_off: None,
            stopped_with_it: false,
            waiting: waiting.filter(stands).map(|waiting| Verdict {
                status: Status::Waiting,
                reason: waiting.kind.reason(),
                inferred: waiting.inferred,
            }),
            has_open_tool: self.open_calls(agent).next().is_some()
                || (self.derived.windows.call.is_some_and(is_since_start) && self.is_in_window(agent)),
            has_active_child: self.has_active_child(agent),
            heard,
            loading: !known.live && self.evidence.holds.is_held(self.seat(agent)),
            is_vouched_for: self.lifetime_of(agent).is_vouched_for() || self.facts.lifetime.host_active().is_some(),
        }
    }

    /// When a teammate's latest turn ended, if it has begun no other.
    fn teammates_rest(&self, agent: AgentId) -> Option<Stamp> {
        let known = Some(self.known(agent)).filter(|_| self.is_teammate(agent))?;
        let by_client = || {
            known
                .own_lifetime()?
                .client
                .filter(|&(state, at)| state == ClientState::Idle && at.closes(known.clock.last_work))
        };
        self.pause(agent).map(|end| end.stop.stamp).or_else(|| Some(by_client()?.1))
    }

    /// When the latest live word of its end arrived.
    pub fn end_heard(&self, agent: AgentId) -> Option<Millis> {
        let returned = self.state(agent).spans.returned.as_ref().filter(|mark| mark.stamp().live);
        self.known(agent)
            .clock
            .end_heard
            .or(returned.map(|mark| self.journal().get(mark.seen.event).delivery().arrived))
    }

    /// Metadata says that an agent is finished a moment before its own records say how. Gives the end of that wait.
    fn outcome_due(&self, agent: AgentId, ending: Option<Verdict>) -> Option<Millis> {
        let awaits =
            ending?.reason == Reason::MarkedFinished && self.known(agent).clock.first?.stamp.channel == Channel::Record;
        let due = self.end_heard(agent)?.saturating_add(self.options().flush_ms.min(self.options().settle_ms));
        (awaits && due > self.evidence.now).then_some(due)
    }

    /// A client that moves to the background leaves its session, interrupts its agents, and only then says that they go
    /// on. Gives the end of the wait for that.
    fn handover_due(&self, agent: AgentId) -> Option<Millis> {
        let lifetime = &self.facts.lifetime;
        let left = lifetime.replaced.filter(|&left| agent != MAIN && lifetime.ended_after(Some(left)).is_none())?;
        let stop = self.conclusion(agent).filter(|end| end.verdict.reason == Reason::Interrupted)?.stop.stamp;
        let due = self.end_heard(agent)?.saturating_add(HANDOVER_MS);
        ((stop.steady() - left.steady()).abs() <= SKEW_MS && due > self.evidence.now).then_some(due)
    }

    /// What an agent cannot have outlived. Also gives the time at which a wait for that runs out.
    fn cut_off(&self, agent: AgentId) -> (Option<(Reason, Stamp)>, Option<Millis>) {
        let (clock, lifetime) = (&self.known(agent).clock, &self.facts.lifetime);
        if agent == MAIN {
            return (lifetime.closed_after(clock.last).map(|stamp| (Reason::SessionEnded, stamp)), None);
        }
        let (evidence, has_left) = (clock.evidence(), self.known(agent).gone_on_in().is_some());
        if let Some(parent) = self.derived.tree[agent].parent.filter(|_| !self.is_background(agent) && !has_left) {
            let by_host = lifetime.host_idle.filter(|idle| parent == MAIN && idle.host_closes(evidence));
            let by_stream = self.state(parent).over.filter(|over| evidence.is_some() && over.closes(evidence));
            if let Some(stamp) = by_stream.or(by_host) {
                return (Some((Reason::ParentEnded, stamp)), None);
            }
        }
        let mut grace = None;
        if let Some(end) = self
            .state(agent)
            .workflow
            .and_then(|id| self.workflow_ending(id))
            .filter(|end| !end.stamp.is_followed_by(evidence))
        {
            // The last member's own ending is written just before the workflow's, and can be read just after it.
            grace = end
                .heard
                .map(|heard| heard.saturating_add(self.options().settle_ms))
                .filter(|&at| at > self.evidence.now);
            if grace.is_none() {
                return (Some((Reason::WorkflowEnded, end.stamp)), None);
            }
        }
        (self.gone_after(agent, evidence).map(|stamp| (Reason::SessionEnded, stamp)), grace)
    }

    /// The verdict on an agent's latest result: the host's, or else its runtime's.
    pub fn validation(&self, agent: AgentId) -> Option<Validation> {
        let (known, last) = (self.known(agent), self.state(agent).spans.last());
        let rare = known.rare.as_ref()?;
        let is_current = |&&(span, event): &&(u32, _)| {
            let has_worked_since =
                known.clock.last_work.is_some_and(|work| work.live && work.seq > self.journal().stamp(event).seq);
            span as usize == last && !has_worked_since && self.conclusion(agent).is_some()
        };
        let by_runtime = rare.validated.filter(|seen| {
            last == 0 || !seen.stamp.is_followed_by(self.span_start(agent, last).map(|mark| mark.stamp()))
        });
        let by_host = rare.host.verdict.get().filter(is_current).map(|&(_, event)| event);
        let told = self.journal().get(
            by_host
                .into_iter()
                .chain(by_runtime.map(|seen| seen.event))
                .max_by_key(|&event| self.journal().stamp(event).seq)?,
        );
        let passed = matches!(
            told.event.content,
            Content::Validated { passed: true } | Content::Host { said: HostSaid::Verdict { passed: true, .. }, .. }
        );
        Some(Validation { passed, message: told.text().unwrap_or_default().to_owned() })
    }

    fn subagent_ending(&self, agent: AgentId) -> Option<Verdict> {
        let (end, state) = (self.conclusion(agent)?, self.state(agent));
        if self.validation(agent).is_some_and(|validation| !validation.passed) {
            return Some(Verdict::told(Status::Failed, Reason::Rejected));
        }
        let is_returned = state
            .spans
            .returned
            .as_ref()
            .and_then(|mark| mark.end())
            .is_some_and(|own| own.outcome.reason == end.verdict.reason);
        let by_guessed_call = state.claim.is_none()
            && is_returned
            && state.spans.returned.as_ref().is_some_and(|mark| mark.seen == end.stop);
        Some(Verdict {
            inferred: end.verdict.inferred || by_guessed_call || self.known(agent).pairing_guessed,
            ..end.verdict
        })
    }

    /// A main agent has an ending while it is between turns.
    fn main_ending(&self) -> Option<Verdict> {
        let (clock, lifetime, turns) = (&self.known(MAIN).clock, &self.facts.lifetime, &self.facts.turns);
        let turn = self.conclusion(MAIN).map(|turn| turn.verdict);
        let is_since_work = |sign: &Stamp| sign.closes(clock.last_work);
        let reopened = lifetime.opened.filter(is_since_work);
        let by_client = lifetime.client.filter(|(state, at)| *state == ClientState::Idle && is_since_work(at));
        // A client is busy a moment before it writes its first prompt.
        let at_prompt = by_client.is_some()
            || (lifetime.was_idle && clock.last.is_none())
            || (turns.at_prompt.filter(is_since_work).is_some() && self.open_calls(MAIN).next().is_none());
        if lifetime.was_killed(clock.last_work) {
            return Some(Verdict::inferred(Status::Abandoned, Reason::SessionEnded));
        }
        let closed = lifetime.closed(clock.last_work);
        if closed.is_some() && (turn.is_some() || reopened.is_some() || at_prompt || clock.last_work.is_none()) {
            let bad = turn.filter(|turn| turn.status != Status::Completed);
            return bad.or(Some(Verdict::told(Status::Completed, Reason::SessionEnded)));
        }
        if lifetime.host_active().is_some_and(|active| active.host_closes(turns.ended)) {
            return None;
        }
        // A subagent or a tool's result shows a turn whose start was not seen.
        let has_started_since = |opened: Stamp| opened.is_followed_by(clock.last_result) || self.has_active_child(MAIN);
        let by_host = lifetime.host_idle.filter(|idle| closed.is_none() && idle.host_closes(clock.last_work));
        match turn {
            Some(turn) if turn.status == Status::Failed && !reopened.is_some_and(|at| at.closes(turns.ended)) => {
                Some(turn)
            }
            Some(turn) if turn.status == Status::Stopped => Some(Verdict { status: Status::Idle, ..turn }),
            _ if turn.is_some() || at_prompt || reopened.is_some_and(|opened| !has_started_since(opened)) => {
                Some(Verdict::told(Status::Idle, Reason::TurnEnded))
            }
            _ => by_host.map(|_| Verdict::told(Status::Idle, Reason::HostSaid)),
        }
    }
}
