//! Whether an agent is waiting, and for what. A wait belongs to the call that asked.

use super::Scene;
use super::links::SKEW_MS;
use crate::event::{ClientState, Content, Stamp, WaitKind};
use crate::facts::{Call, Wait, Waits};
use crate::hash::Key;
use crate::identity::{AgentId, MAIN};
use crate::journal::EventId;
use crate::view::Reason;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Waiting {
    pub kind: WaitKind,
    pub since: Stamp,
    pub call: Option<Key>,
    /// The event that tells of it, which may name a tool and a call that are not known otherwise.
    pub told_by: Option<EventId>,
    /// No source says that it is this agent's.
    pub inferred: bool,
}

impl WaitKind {
    pub(super) fn reason(self) -> Reason {
        match self {
            Self::Permission => Reason::PermissionRequested,
            Self::Question => Reason::QuestionAsked,
            Self::Plan => Reason::PlanProposed,
            Self::Yield => Reason::Yielded,
        }
    }
}

impl Scene<'_> {
    /// The oldest of the waits that an agent's own events tell of. One for a person comes first.
    pub(super) fn own_wait(&self, agent: AgentId) -> Option<Waiting> {
        let waits = &self.known(agent).rare.as_ref()?.waits;
        waits.untied().next()?;
        let tied = self.open_calls(agent).filter_map(|(key, _)| waits.of_call(key));
        let standing = tied.chain(waits.untied()).filter(|&wait| !self.is_past(agent, waits, wait));
        let waiting = standing.filter_map(|wait| self.still_waiting(agent, waits, wait));
        waiting.min_by_key(|waiting| {
            (
                waiting.kind == WaitKind::Yield,
                waiting.call.is_none(),
                waiting.since.key(),
                std::cmp::Reverse(waiting.kind),
            )
        })
    }

    /// Whether something has shown that all the agent's waits up to this one are over.
    fn is_past(&self, agent: AgentId, waits: &Waits, wait: Wait) -> bool {
        let turn_ended =
            if agent == MAIN { self.facts.turns.ended } else { self.pause(agent).map(|end| end.stop.stamp) };
        let prompts_closed = self.lifetime_of(agent).prompts_closed;
        let for_a_person = [turn_ended, prompts_closed].map(|sign| sign.filter(|_| wait.kind != WaitKind::Yield));
        // A message that is typed in mid-turn is a main agent's start too, but no new turn.
        let began = if agent == MAIN { self.facts.turns.began } else { self.known(agent).clock.last_start };
        [waits.resumed, began].into_iter().chain(for_a_person).any(|sign| wait.seen.stamp.is_followed_by(sign))
    }

    fn still_waiting(&self, agent: AgentId, waits: &Waits, wait: Wait) -> Option<Waiting> {
        let (asked, clock) = (wait.seen.stamp, &self.known(agent).clock);
        let key = wait.call.or_else(|| self.call_that_asked(agent, wait));
        let is_over = match key.and_then(|key| self.facts.calls.get(key)) {
            Some(Call { start: Some(start), end: None }) => self.is_left_behind(start),
            Some(_) => true,
            None if key.is_some() && asked.is_echo() && self.is_inside_open_call(agent, asked) => false,
            None => asked.is_followed_by(clock.last_work) || asked.is_followed_by(clock.last_result),
        };
        let is_answered = key.and_then(|key| waits.answered(key)).is_some_and(|answer| !asked.is_after(answer));
        let since = key.and_then(|key| waits.first_asked(key)).unwrap_or(asked);
        (!is_over && !is_answered).then_some(Waiting {
            kind: wait.kind,
            since,
            call: key,
            told_by: Some(wait.seen.event),
            inferred: false,
        })
    }

    /// An echo's call gives way to a fuller source's, which has another id, and was open when the echo asked.
    fn is_inside_open_call(&self, agent: AgentId, asked: Stamp) -> bool {
        let mut starts = self.open_calls(agent).filter_map(|(_, call)| call.start);
        starts.any(|start| !self.journal().stamp(start.event).is_after(asked))
    }

    /// The latest call of a wait's tool that was open when it asked. None if no call of that tool is open now.
    fn call_that_asked(&self, agent: AgentId, wait: Wait) -> Option<Key> {
        let (journal, calls, asked) = (self.journal(), &self.facts.calls, wait.seen.stamp);
        let (tool, log) = (journal.get(wait.seen.event).tool()?, &self.known(agent).log);
        let was_open = |call: Call| {
            let [start, end] = [call.start, call.end].map(|half| half.map(|half| journal.stamp(half.event)));
            call.tool(journal) == Some(tool)
                && !asked.is_followed_by(start)
                && !end.is_some_and(|end| asked.is_after(end))
        };
        let (open, call) = self.open_calls(agent).find(|&(_, call)| was_open(call))?;
        let from = log.position(journal.stamp(call.start?.event).key(), journal);
        let between =
            log.lines()[from..log.position(asked.key(), journal).max(from)].iter().map(|line| journal.get(line.event));
        let starts = between.filter(|told| matches!(told.event.content, Content::ToolStart { .. }));
        starts.filter_map(|told| calls.key_of(told)).rfind(|&key| calls.get(key).is_some_and(was_open)).or(Some(open))
    }

    /// The prompt that the client of a subagent with a session of its own says is open.
    pub(super) fn own_prompt(&self, agent: AgentId) -> Option<Waiting> {
        let (ClientState::Waiting(kind), since) = self.known(agent).own_lifetime()?.client? else { return None };
        Some(Waiting { kind, since, call: self.promptable_calls(agent, since).last(), told_by: None, inferred: true })
    }

    /// Whom the client's open prompt is for, when no agent is known to wait: the one whose open call can be meant, or of
    /// several, their common ancestor.
    pub(super) fn infer_prompt(&self) -> Option<(AgentId, Waiting)> {
        let (ClientState::Waiting(kind), since) = self.facts.lifetime.client? else { return None };
        let agents = || [MAIN].into_iter().chain(self.derived.at_large.iter().copied());
        if self.facts.lifetime.gone_after(Some(since)).is_some()
            || agents().any(|agent| self.own_wait(agent).is_some_and(|wait| wait.kind != WaitKind::Yield))
            || agents().any(|agent| self.has_asked(agent, kind, since))
        {
            return None;
        }
        let shares_client = |&agent: &AgentId| self.known(agent).own_lifetime().is_none();
        let meant: Vec<_> = agents()
            .filter(shares_client)
            .filter_map(|agent| Some((agent, self.promptable_calls(agent, since).last()?)))
            .collect();
        let tree = &self.derived.tree;
        let mut signs_of_answer =
            agents().map(|agent| self.known(agent).clock.last_result).chain([self.facts.turns.ended]);
        let (agent, call) = match meant[..] {
            [] if signs_of_answer.any(|sign| since.is_followed_by(sign)) => return None,
            [] => (MAIN, None),
            [(agent, call)] => (agent, Some(call)),
            [(first, _), ..] => {
                let is_above_all = |&above: &AgentId| {
                    meant.iter().all(|&(agent, _)| agent == above || tree.ancestors(agent).any(|up| up == above))
                };
                let ancestors = [first].into_iter().chain(tree.ancestors(first));
                (
                    ancestors.filter(|above| self.derived.at_large.contains(above)).find(is_above_all).unwrap_or(MAIN),
                    None,
                )
            }
        };
        Some((agent, Waiting { kind, since, call, told_by: None, inferred: true }))
    }

    /// Whether an agent is known to have opened the client's present prompt. The client's state lags behind the answer, and
    /// must not be given to another agent meanwhile.
    fn has_asked(&self, agent: AgentId, kind: WaitKind, since: Stamp) -> bool {
        let is_recent = |asked: Stamp| asked.steady() >= since.steady().saturating_sub(SKEW_MS);
        let mut waits = self.known(agent).rare.iter().flat_map(|rare| rare.waits.untied());
        // A client's state has no word for a plan.
        let as_state = |told| if told == WaitKind::Plan { WaitKind::Permission } else { told };
        waits.any(|wait| as_state(wait.kind) == as_state(kind) && is_recent(wait.seen.stamp))
    }

    /// An agent's open calls that a prompt at this time can be about, the latest first.
    fn promptable_calls(&self, agent: AgentId, since: Stamp) -> impl Iterator<Item = Key> {
        let waits = self.known(agent).rare.as_ref().map(|rare| &rare.waits);
        let can_be_meant = move |&(key, call): &(Key, Call)| {
            let began = call.start.and_then(|start| self.journal().stamp(start.event).firm());
            let is_later = began.zip(since.firm()).is_some_and(|(began, since)| began > since.saturating_add(SKEW_MS));
            !is_later && self.started_by(key).is_none() && waits.is_none_or(|waits| waits.answered(key).is_none())
        };
        self.open_calls(agent).filter(can_be_meant).map(|(key, _)| key)
    }
}
