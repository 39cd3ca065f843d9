//! Where an agent's time went, and which of the agents below it held it up.
//!
//! Each instant goes to the first of these that holds: a wait for a person, a wait for children, an open tool call, a
//! rest between turns or runs. All the others are the model's.

use super::stretches::{Stretch, Stretches};
use crate::collections::{sort, sort_by_key};
use crate::derive::Scene;
use crate::event::{Content, WaitKind};
use crate::facts::{Call, Wait};
use crate::hash::Key;
use crate::identity::{AgentId, MAIN};
use crate::journal::Told;
use crate::view::{EntryKind, Millis, PathStep, PersonWait, PersonWaitKind, Status, Timing, ToolStatus};

/// How far a child's end and its parent's word of it may lie apart.
const SKEW_MS: Millis = 2_000;

/// What an agent was in the middle of. These can overlap.
struct Occupation {
    asked: Vec<(WaitKind, Stretch)>,
    children: Stretches,
    tools: Stretches,
    resting: Stretches,
    /// The runs of its dependants, by their ends.
    child_runs: Vec<(AgentId, Stretch)>,
}

impl<'a> Scene<'a> {
    pub fn timing(&self, agent: AgentId) -> Option<Timing> {
        let (start, end) = self.lifespan(agent)?;
        let occupation = self.occupation(agent, end);
        let mut left = Stretches::from_iter([(start, end)]);
        let mut take = |wanted: &Stretches| {
            let taken = left.intersection(wanted);
            left = left.without(wanted);
            taken
        };
        let mut waits = Vec::new();
        for (told, kind) in [
            (WaitKind::Plan, PersonWaitKind::Plan),
            (WaitKind::Question, PersonWaitKind::Question),
            (WaitKind::Permission, PersonWaitKind::Permission),
        ] {
            let asked = occupation.asked.iter().filter(|wait| wait.0 == told).map(|wait| wait.1);
            waits.extend(take(&asked.collect()).iter().map(|stretch| (stretch, kind)));
        }
        let [children, tools, resting] = [&occupation.children, &occupation.tools, &occupation.resting].map(take);
        waits.extend(resting.iter().filter(|_| agent == MAIN).map(|stretch| (stretch, PersonWaitKind::Prompt)));
        sort_by_key(&mut waits, |&(stretch, _)| stretch);
        let is_waiting = self.state(agent).status() == Status::Waiting;
        let row = |&((start, until), kind): &(Stretch, _)| PersonWait {
            kind,
            start,
            end: (until < end || !is_waiting).then_some(until),
        };
        let mut critical_path = Vec::new();
        self.trace_back(agent, &occupation, (start, end), &mut critical_path);
        critical_path.reverse();
        Some(Timing {
            start,
            end,
            duration_ms: end - start,
            model_ms: left.length(),
            tools_ms: tools.length(),
            children_ms: children.length(),
            waiting_ms: waits.iter().map(|((start, end), _)| end - start).sum(),
            idle_ms: if agent == MAIN { 0 } else { resting.length() },
            waits: waits.iter().map(row).collect(),
            critical_path,
        })
    }

    /// One that is at work lasts until now. A main agent that has not ended lasts as long as its session.
    fn lifespan(&self, agent: AgentId) -> Option<Stretch> {
        let (start, status) = (self.started_at(agent)?, self.state(agent).status());
        let last = if agent == MAIN { self.derived.times.last() } else { self.known(agent).clock.active.last() };
        let end = match status {
            _ if status.has_ended() => self.ended_at(agent, self.standing_end(agent)),
            _ if status.is_active() => last.max(Some(self.evidence.now)),
            _ => last,
        };
        Some((start, end.unwrap_or(start).max(start)))
    }

    /// Its subagents, and those further below that outlive their own parent.
    fn dependants(&self, agent: AgentId) -> Vec<AgentId> {
        let (mut found, mut parents) = (Vec::new(), vec![agent]);
        let end = |agent| self.lifespan(agent).map(|(_, end)| end);
        while let Some(parent) = parents.pop() {
            for &child in self.derived.tree[parent].children.iter().filter(|&&child| self.is_subagent(child)) {
                found.extend((parent == agent || end(child) > end(parent)).then_some(child));
                parents.push(child);
            }
        }
        found
    }

    /// Whatever is still open lasts `until` then.
    fn occupation(&self, agent: AgentId, until: Millis) -> Occupation {
        let runs_of = |&child: &AgentId| {
            let last = self.lifespan(child).map_or(Millis::MIN, |(_, end)| end);
            self.lane_spans(child).map(move |span| (child, (span.start, span.end.unwrap_or(last))))
        };
        let mut child_runs: Vec<_> = self.dependants(agent).iter().flat_map(runs_of).collect();
        sort_by_key(&mut child_runs, |&(child, (start, end))| (end, std::cmp::Reverse(start), self.id(child)));
        let running: Stretches = child_runs.iter().map(|&(_, run)| run).collect();

        let lines: Vec<_> = self.lines(agent, 0..self.known(agent).log.len()).collect();
        let calls = self.call_stretches(&lines, until);
        let (asked, resting) = (self.asked(agent, &lines, &calls, until), self.resting(agent, &lines, until));
        let tools: Stretches = calls.iter().map(|&(.., stretch)| stretch).collect();
        let stretches_of = |is_wanted: &dyn Fn(Key, Call) -> bool| -> Stretches {
            calls.iter().filter(|&&(key, call, _)| is_wanted(key, call)).map(|&(.., stretch)| stretch).collect()
        };
        let spawning = stretches_of(&|key, _| self.started_by(key).is_some() || self.facts.calls.is_spawn(key));
        let awaiting = stretches_of(&|_, call| self.awaits_agents(call));
        let yielded = asked.iter().filter(|wait| wait.0 == WaitKind::Yield).map(|wait| wait.1);
        let resting: Stretches = resting.iter().chain(yielded).collect();
        let free: Stretches = resting.without(&tools).iter().chain(awaiting.iter()).collect();
        let children = spawning.iter().chain(free.intersection(&running).iter()).collect();
        Occupation { asked, children, tools, resting, child_runs }
    }

    fn awaits_agents(&self, call: Call) -> bool {
        let producer = |half: crate::facts::Half| self.journal().get(half.event).delivery().producer;
        call.tool(self.journal())
            .zip(call.start)
            .is_some_and(|(tool, start)| crate::readers::awaits_agents(producer(start), tool))
    }

    /// In the order of their starts. One that was cut short lasts until the entry after it.
    fn call_stretches(&self, lines: &[Told], until: Millis) -> Vec<(Key, Call, Stretch)> {
        let stretch = |(index, &told): (usize, &Told)| {
            let is_start = matches!(told.event.content, Content::ToolStart { .. });
            let ((key, call), start) = (self.call_of(told).filter(|_| is_start)?, told.event.stamp.at()?);
            let end = match call.end {
                Some(end) => self.journal().stamp(end.event).at()?,
                None if self.call_status(call) == ToolStatus::Running => until,
                None => match lines.get(index + 1) {
                    Some(next) if is_prompt(*next) => start,
                    next => next.map_or(until, |next| next.event.stamp.time),
                },
            };
            Some((key, call, (start, end)))
        };
        lines.iter().enumerate().filter_map(stretch).collect()
    }

    /// A wait lasts until its answer. No record tells of some answers, and it then lasts until its call's result.
    fn asked(
        &self,
        agent: AgentId,
        lines: &[Told],
        calls: &[(Key, Call, Stretch)],
        until: Millis,
    ) -> Vec<(WaitKind, Stretch)> {
        let current = self.state(agent).waiting.iter().filter_map(|wait| Some((wait.kind, (wait.since.at()?, until))));
        let Some(waits) = self.known(agent).rare.as_ref().map(|rare| &rare.waits) else { return current.collect() };
        let past = |wait: &Wait| {
            let (start, tool) = (wait.seen.stamp.at()?, self.journal().get(wait.seen.event).tool());
            let begun = &calls[..calls.partition_point(|(.., (begun, _))| *begun <= start.saturating_add(SKEW_MS))];
            let own = begun.iter().rfind(|&&(key, call, (_, end))| match wait.call {
                Some(asking) => key == asking,
                None => tool.is_some() && call.tool(self.journal()) == tool && end > start,
            });
            let next_entry = || lines.get(lines.partition_point(|line| line.event.stamp.time <= start));
            let over = own.map(|&(.., (_, end))| end).or_else(|| Some(next_entry()?.event.stamp.time));
            let answered = own.map(|&(key, ..)| key).or(wait.call).and_then(|key| waits.answered(key)?.at());
            let end = [over, answered, waits.resumed_after(start)].into_iter().flatten().min();
            Some((wait.kind, (start, end.unwrap_or(until))))
        };
        waits.all().iter().filter_map(past).chain(current).collect()
    }

    /// From each end of a turn or a run to what set it going again, and from the last sign of life to each prompt.
    fn resting(&self, agent: AgentId, lines: &[Told], until: Millis) -> Stretches {
        let time = |line: &Told| line.event.stamp.time;
        let lines: Vec<Told> = lines.iter().copied().filter(|line| line.event.stamp.at().is_some()).collect();
        let is_work = |line: &&Told| line.event.content.is_work(line.event.stamp.channel);
        let work: Vec<&Told> = lines.iter().filter(is_work).collect();
        let marks = || self.known(agent).marks.list.iter().filter(|mark| mark.is_dated());
        let is_notice = |line: &&Told| line.event.content.entry_kind() == Some(EntryKind::Notice);
        let starts = marks().filter(|mark| mark.end().is_none()).map(|mark| mark.stamp().time);
        let mut wakings: Vec<_> = lines.iter().filter(is_notice).map(time).chain(starts).collect();
        sort(&mut wakings);
        let after_end = |ended: Millis| {
            let Some(&&next) = work.get(work.partition_point(|line| time(line) <= ended)) else {
                return (ended, until);
            };
            let woken = wakings[..wakings.partition_point(|&at| at <= time(&next))].last().copied();
            (ended, woken.filter(|&at| at > ended && !is_prompt(next)).unwrap_or(time(&next)))
        };
        let before_prompts =
            lines.windows(2).filter(|pair| is_prompt(pair[1])).map(|pair| (time(&pair[0]), time(&pair[1])));
        let opening = self.started_at(agent).zip(work.first().filter(|first| agent == MAIN && is_prompt(***first)));
        let ends = marks().filter(|mark| mark.end().is_some()).map(|mark| after_end(mark.stamp().time));
        ends.chain(before_prompts).chain(opening.map(|(start, first)| (start, time(first)))).collect()
    }

    /// Adds the steps within a stretch, the last first. Going back from its end, the path enters each child whose end the
    /// agent was waiting for, and comes out where that child began.
    fn trace_back(&self, agent: AgentId, occupation: &Occupation, (from, to): Stretch, path: &mut Vec<PathStep>) {
        let step = |path: &mut Vec<PathStep>, agent, start, end| {
            path.extend((start < end).then(|| PathStep { agent_ref: self.id(agent).to_owned(), start, end }));
        };
        let (mut reached, mut entered) = (to, None);
        for &(child, (start, end)) in occupation.child_runs.iter().rev() {
            let (start, end) = (start.max(from), end.min(to));
            // The path into one that outlived its parent leads on through that parent.
            let leads_on = entered.is_some_and(|below| self.derived.tree[below].parent == Some(child));
            let end = if leads_on { end.min(reached) } else { end };
            let was_awaited = || occupation.children.within((start.max(end - SKEW_MS), end)).next().is_some();
            if start >= end || end > reached || !(leads_on || was_awaited()) {
                continue;
            }
            step(path, agent, end, reached);
            match self.derived.tree[child].children.is_empty() {
                true => step(path, child, start, end),
                false => self.trace_back(child, &self.occupation(child, end), (start, end), path),
            }
            (reached, entered) = (start, Some(child));
        }
        step(path, agent, from, reached);
    }
}

fn is_prompt(line: Told) -> bool {
    line.event.content.entry_kind() == Some(EntryKind::Prompt)
}
