//! What can be read of one session, and the plain questions that several layers ask of it.

use super::endings::{Conclusion, conclude, is_cancelled_by};
use super::{AgentState, Derived};
use crate::collections::Slots;
use crate::event::{Role, SpawnRequest, Stamp, Task};
use crate::facts::{AgentFacts, Call, Count, Facts, Half, Mark};
use crate::hash::Key;
use crate::holds::Holds;
use crate::identity::{AgentId, Identity, MAIN, Seat, SessionEntry, SessionId};
use crate::journal::Journal;
use crate::losses::Losses;
use crate::options::Options;
use crate::prices::Prices;
use crate::view::{Millis, Reason, SpanCause, Status, ToolStatus};

/// All that deriving depends on.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub journal: &'a Journal,
    pub identity: &'a Identity,
    /// Of every session, since an agent can go on in another than its own.
    pub all_facts: &'a Slots<SessionId, Facts>,
    pub holds: &'a Holds,
    pub prices: &'a Prices,
    pub losses: &'a Losses,
    pub options: &'a Options,
    pub now: Millis,
}

impl<'a> Evidence<'a> {
    pub fn scene<'b>(self, session: SessionId, derived: &'b Derived) -> Scene<'b>
    where
        'a: 'b,
    {
        Scene {
            evidence: self,
            session,
            entry: &self.identity.roster[session],
            facts: &self.all_facts[session],
            derived,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub evidence: Evidence<'a>,
    pub session: SessionId,
    pub entry: &'a SessionEntry,
    pub facts: &'a Facts,
    pub derived: &'a Derived,
}

impl<'a> Scene<'a> {
    pub fn journal(&self) -> &'a Journal {
        self.evidence.journal
    }

    pub fn options(&self) -> &'a Options {
        self.evidence.options
    }

    pub fn seat(&self, agent: AgentId) -> Seat {
        Seat { session: self.session, agent }
    }

    pub fn known(&self, agent: AgentId) -> &'a AgentFacts {
        &self.facts.agents[agent]
    }

    pub fn state(&self, agent: AgentId) -> &'a AgentState {
        &self.derived.agents[agent]
    }

    pub fn id(&self, agent: AgentId) -> &'a str {
        &self.entry.agents[agent].id
    }

    /// The agents that exist.
    pub fn agents(&self) -> impl Iterator<Item = AgentId> + use<'a> {
        let agents = &self.derived.agents;
        agents.positions().filter(move |&agent| agents[agent].exists())
    }

    /// A session with nothing but an orphan stop is not shown.
    pub fn exists(&self) -> bool {
        self.state(MAIN).exists() || self.derived.tree.total[Count::Subagents] > 0
    }

    /// Whether it is a subagent that users see by default.
    pub fn is_subagent(&self, agent: AgentId) -> bool {
        agent != MAIN && self.state(agent).exists() && !self.state(agent).internal
    }

    pub fn is_teammate(&self, agent: AgentId) -> bool {
        agent != MAIN && self.known(agent).profile.role == Some(Role::Teammate)
    }

    /// The id of the call that started an agent for certain.
    pub fn told_call(&self, agent: AgentId) -> Option<&'a str> {
        let profile = &self.known(agent).profile;
        let of_part = || self.evidence.identity.call_of(profile.parent_told_by()?.stream).map(|call| &**call);
        profile.call.text().or_else(of_part)
    }

    pub fn guessed_call(&self, agent: AgentId) -> Option<Key> {
        self.derived.links.call_of(agent)
    }

    /// The key of the call that started an agent, for certain or by a guess.
    pub fn call_key(&self, agent: AgentId) -> Option<Key> {
        self.state(agent).claim.or_else(|| self.guessed_call(agent))
    }

    pub fn spawning_call(&self, agent: AgentId) -> Option<Call> {
        self.facts.calls.get(self.call_key(agent)?)
    }

    /// What the call that started an agent asked for.
    pub fn request(&self, agent: AgentId) -> Option<&'a SpawnRequest> {
        self.facts.calls.spawn(self.call_key(agent)?, self.journal())
    }

    /// The agent that a call started, for certain or by a guess.
    pub fn started_by(&self, call: Key) -> Option<AgentId> {
        self.derived.claims.get(call).next().or_else(|| self.derived.links.agent_of(call))
    }

    pub fn task(&self, agent: AgentId) -> Option<&'a Task> {
        self.known(agent).profile.task().or_else(|| self.request(agent)?.task.as_ref())
    }

    pub fn launched_in_background(&self, agent: AgentId) -> bool {
        self.known(agent).profile.background
            || self.is_teammate(agent)
            || self.request(agent).is_some_and(|request| request.background)
    }

    pub fn is_background(&self, agent: AgentId) -> bool {
        let (state, role) = (self.state(agent), self.known(agent).profile.role);
        let is_continued = || state.spans.list.iter().rev().any(|span| span.cause == SpanCause::Continuation);
        agent != MAIN
            && (state.workflow.is_some()
                || role == Some(Role::Member)
                || self.launched_in_background(agent)
                || is_continued())
    }

    pub fn started_at(&self, agent: AgentId) -> Option<Millis> {
        let clock = &self.known(agent).clock;
        let called = || self.journal().stamp(self.spawning_call(agent)?.start?.event).at();
        let opened = self.facts.lifetime.opened.filter(|_| agent == MAIN).and(clock.mentioned.first());
        let own = clock.began().map(|first| opened.map_or(first, |opened| opened.min(first)));
        own.or_else(called).or(clock.mentioned.first())
    }

    /// The mark that opened a span.
    pub fn span_start(&self, agent: AgentId, span: usize) -> Option<Mark> {
        self.state(agent).spans.start(span, &self.known(agent).marks.list)
    }

    /// How one of a subagent's spans ended.
    pub fn span_conclusion(&self, agent: AgentId, span: usize) -> Option<Conclusion> {
        let (known, spans) = (self.known(agent), &self.state(agent).spans);
        let mut conclusion = spans.conclusion(span, &known.marks.list, known.clock.last_work)?;
        if conclusion.result.is_none() && conclusion.verdict.status == Status::Completed && span == spans.last() {
            conclusion.result = self.possible_end(agent).and_then(|guess| guess.result);
        }
        Some(conclusion)
    }

    /// How a subagent's last span ended, or a main agent's last turn.
    pub fn conclusion(&self, agent: AgentId) -> Option<Conclusion> {
        if agent != MAIN {
            return self.span_conclusion(agent, self.state(agent).spans.last());
        }
        let (ends, work) = (&self.known(MAIN).marks.list, self.known(MAIN).clock.last_work);
        let stands = |mark: &&Mark| !mark.stamp().is_followed_by(work);
        // Ends that have no time come first, and may stand though dated ones after them do not.
        let undated = ends.iter().take_while(|mark| mark.stamp().at().is_none()).count();
        let latest = ends[undated..].iter().rev().take_while(stands).count();
        conclude(ends[..undated].iter().filter(stands).chain(&ends[ends.len() - latest..]))
    }

    /// The end of the turn that a subagent is between.
    pub fn pause(&self, agent: AgentId) -> Option<Conclusion> {
        self.state(agent).spans.pause(&self.known(agent).marks.list, self.known(agent).clock.last_work)
    }

    /// Its latest reply, if that may have been its last.
    pub fn possible_end(&self, agent: AgentId) -> Option<Conclusion> {
        let known = self.known(agent);
        conclude(
            known.marks.maybe_last.as_deref().into_iter().filter(|mark| !is_cancelled_by(mark, known.clock.last_work)),
        )
    }

    /// The ending behind an agent's present status.
    pub fn standing_end(&self, agent: AgentId) -> Option<Conclusion> {
        match self.state(agent).verdict? {
            verdict if verdict.status.is_active() => None,
            verdict if verdict.reason == Reason::LastMessage => self.possible_end(agent),
            _ => self.conclusion(agent).or_else(|| self.pause(agent).filter(|_| self.is_teammate(agent))),
        }
    }

    /// An agent with no dated ending ends at its last evidence.
    pub fn ended_at(&self, agent: AgentId, end: Option<Conclusion>) -> Option<Millis> {
        let clock = &self.known(agent).clock;
        let closed = self
            .facts
            .lifetime
            .closed(clock.last_work)
            .filter(|&closed| !self.facts.lifetime.is_death(closed))
            .filter(|_| agent == MAIN && self.state(MAIN).status() == Status::Completed);
        let stop = end.filter(|end| end.verdict.status != Status::Abandoned).map(|end| end.stop.stamp);
        let ended = closed
            .and_then(Stamp::firm)
            .or(stop.and_then(Stamp::firm))
            .or(clock.active.last())
            .or(clock.mentioned.last());
        ended.max(self.started_at(agent).filter(|_| ended.is_some()))
    }

    /// Whether a call with no result was left behind by an earlier turn or span.
    pub fn is_left_behind(&self, start: Half) -> bool {
        let (agent, called, last_span) =
            (start.agent, self.journal().stamp(start.event), self.state(start.agent).spans.last());
        let turns = match agent {
            MAIN => [self.facts.turns.ended, self.facts.turns.began],
            _ => [
                self.span_start(agent, last_span).filter(|_| last_span > 0).map(|mark| mark.stamp()),
                self.pause(agent).map(|end| end.stop.stamp),
            ],
        };
        turns.into_iter().any(|boundary| called.is_followed_by(boundary))
            || self.gone_after(agent, Some(called)).is_some()
    }

    /// The calls that an agent is still in, if the agent itself is still at work. The latest comes first.
    pub fn open_calls(&self, agent: AgentId) -> impl Iterator<Item = (Key, Call)> + use<'a> {
        let scene = *self;
        self.facts
            .calls
            .open(agent)
            .take_while(move |(_, call)| call.start.is_some_and(|start| !scene.is_left_behind(start)))
    }

    /// A call that was open when its agent or its turn ended is not left running.
    pub fn call_status(&self, call: Call) -> ToolStatus {
        let is_over = |status: Status| status.has_ended() || status == Status::Idle;
        match call.start.filter(|_| call.end.is_none()) {
            Some(start) if self.is_left_behind(start) || is_over(self.state(start.agent).status()) => {
                ToolStatus::Interrupted
            }
            _ => call.status(self.journal()),
        }
    }
}
