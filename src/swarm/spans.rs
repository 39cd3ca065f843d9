//! Pairs an agent's starts and ends into spans, and weighs the endings of each.
//!
//! Several sources tell of one start or end at slightly different times, in any order. So the marks are kept, and the
//! spans are worked out from them in time order.

use super::evidence::Origin;
use super::stamp::{Stamp, sort_by_key};
use super::status::Verdict;
use crate::event::{Cause, Channel, Witness};
use crate::view::{AgentResult, Millis, Reason, SpanCause, Status};
use std::sync::Arc;

/// How far two sources may disagree on the time of one start.
const START_SKEW_MS: Millis = 1_000;
/// Work this soon after a reported end was already under way, and does not show that the agent went on.
const TRAILING_WORK_MS: Millis = 2_000;
/// How many spans back a late report is looked for, and how many endings of one span are weighed.
const LOOK_BACK: usize = 32;

#[derive(Clone)]
pub(super) struct Mark {
    pub origin: Origin,
    /// The fingerprint of the tool call that started its run.
    pub call: Option<u64>,
    pub kind: MarkKind,
}

#[derive(Clone)]
pub(super) enum MarkKind {
    Start(Cause),
    End(End),
}

#[derive(Clone)]
pub(super) struct End {
    pub verdict: Verdict,
    pub witness: Witness,
    /// It cannot be placed in time, and is taken to be of the first span.
    pub timeless: bool,
    pub result: Option<Arc<AgentResult>>,
    pub error: Option<String>,
    /// The part of its record that holds its text.
    pub part: u32,
    /// Tells the reply that its result is from, or is zero.
    pub reply: u32,
}

impl Mark {
    pub fn end(&self) -> Option<&End> {
        if let MarkKind::End(end) = &self.kind { Some(end) } else { None }
    }

    /// Whether it is placed among the others by its time.
    fn is_dated(&self) -> bool {
        self.origin.stamp.firm().is_some() && !self.end().is_some_and(|end| end.timeless)
    }

    pub fn is_cancelled_by(&self, work: Option<Stamp>) -> bool {
        let (Some(end), Some(work), stamp) = (self.end(), work, self.origin.stamp) else { return false };
        if matches!(end.witness, Witness::Itself | Witness::Guess) || end.verdict.status == Status::Abandoned {
            return work.is_after(stamp);
        }
        // A call waits for its hook, so a hook of new work cannot trail the stop before it.
        if self.origin.channel == Channel::Hook
            && end.verdict.status == Status::Completed
            && end.witness == Witness::Runtime
            && work.source == stamp.source
            && self.is_dated()
        {
            return work.is_after(stamp);
        }
        let is_timed = self.is_dated() || (end.witness == Witness::Metadata && stamp.live);
        is_timed && work.firm().is_some_and(|time| time - stamp.time > TRAILING_WORK_MS)
    }
}

/// Its marks are indexes into `Spans::marks`.
pub(super) struct SpanMarks {
    pub cause: SpanCause,
    pub start: Option<usize>,
    ends: Vec<usize>,
    /// The channels that have told of its start, as bits.
    channels: u8,
    call: Option<u64>,
}

impl SpanMarks {
    fn new(cause: SpanCause) -> Self {
        Self { cause, start: None, ends: Vec::new(), channels: 0, call: None }
    }
}

/// What the endings of one span come to.
pub(super) struct Conclusion<'a> {
    pub verdict: Verdict,
    /// The mark that closed the span.
    pub stop: &'a Mark,
    pub result: Option<&'a Arc<AgentResult>>,
    pub error: Option<&'a str>,
    /// Live input tells of it.
    pub live: bool,
}

#[derive(Default)]
pub(super) struct Spans {
    pub marks: Vec<Mark>,
    /// Never empty once `update` has run.
    pub list: Vec<SpanMarks>,
    /// The result that its spawning call returned, which ends the first span.
    pub returned: Option<Mark>,
    /// The latest reply that may have been its last.
    pub maybe_last: Option<Mark>,
    /// How many of the marks `list` accounts for.
    folded: usize,
    /// The time of the last of those, if all are dated. Later marks can then be folded in one by one.
    in_order_until: Option<(Millis, u32)>,
}

impl Spans {
    /// Has the spans worked out afresh.
    pub fn invalidate(&mut self) {
        (self.folded, self.in_order_until) = (0, None);
        self.list.clear();
    }

    /// Accounts for new marks. `first_activity` is the agent's first work, if any.
    pub fn update(&mut self, first_activity: Option<Stamp>) {
        while let (Some(mark), Some(until)) = (self.marks.get(self.folded), self.in_order_until) {
            if !mark.is_dated() || mark.origin.stamp.key() < until {
                break;
            }
            fold(&mut self.list, &self.marks, self.folded, first_activity);
            (self.folded, self.in_order_until) = (self.folded + 1, Some(mark.origin.stamp.key()));
        }
        if self.folded < self.marks.len() || self.list.is_empty() {
            self.rebuild(first_activity);
        }
    }

    /// Dated marks make one sequence. Each source of undated ones makes its own, whose spans are matched by number.
    fn rebuild(&mut self, first_activity: Option<Stamp>) {
        let marks = &self.marks;
        let (mut dated, mut loose): (Vec<_>, Vec<_>) = (0..marks.len()).partition(|&index| marks[index].is_dated());
        sort_by_key(&mut dated, |index| marks[index].origin.stamp.key());
        sort_by_key(&mut loose, |index| (marks[index].origin.stamp.source.into(), marks[index].origin.stamp.seq));
        let is_timeless = |&index: &usize| marks[index].end().is_some_and(|end| end.timeless);
        let same_sequence = |a: &usize, b: &usize| {
            marks[*a].origin.stamp.source == marks[*b].origin.stamp.source && !is_timeless(a) && !is_timeless(b)
        };
        self.list.clear();
        for sequence in std::iter::once(&dated[..]).chain(loose.chunk_by(same_sequence)) {
            let mut spans = vec![SpanMarks::new(SpanCause::Spawn)];
            sequence.iter().for_each(|&index| fold(&mut spans, marks, index, first_activity));
            for (number, span) in spans.into_iter().enumerate() {
                let Some(known) = self.list.get_mut(number) else {
                    self.list.reserve_exact(usize::from(number == 0));
                    self.list.push(span);
                    continue;
                };
                known.start = known.start.or(span.start);
                known.ends.extend(span.ends);
                if span.cause == SpanCause::Continuation {
                    known.cause = span.cause;
                }
            }
        }
        self.folded = marks.len();
        let last = dated.last().map_or((Millis::MIN, 0), |&index| marks[index].origin.stamp.key());
        self.in_order_until = loose.is_empty().then_some(last);
    }

    pub fn last(&self) -> usize {
        self.list.len().saturating_sub(1)
    }

    pub fn start(&self, span: usize) -> Option<&Mark> {
        Some(&self.marks[self.list.get(span)?.start?])
    }

    /// How a span ended. `last_work` can show that the last one went on.
    pub fn conclusion(&self, span: usize, last_work: Option<Stamp>) -> Option<Conclusion<'_>> {
        let work = last_work.filter(|_| span == self.last());
        let ends = &self.list.get(span)?.ends;
        let first_and_latest =
            ends.iter().take(1).chain(&ends[ends.len().saturating_sub(LOOK_BACK).max(1).min(ends.len())..]);
        let marks = self.returned.iter().filter(|_| span == 0).chain(first_and_latest.map(|&index| &self.marks[index]));
        let mut conclusion = conclude(&marks.filter(|mark| !mark.is_cancelled_by(work)).collect::<Vec<_>>())?;
        if conclusion.result.is_none() && conclusion.verdict.status == Status::Completed && span == self.last() {
            conclusion.result = self.possible_end(work).and_then(|guess| guess.result);
        }
        Some(conclusion)
    }

    pub fn possible_end(&self, last_work: Option<Stamp>) -> Option<Conclusion<'_>> {
        conclude(&[self.maybe_last.as_ref().filter(|mark| !mark.is_cancelled_by(last_work))?])
    }
}

/// Weighs the endings of one span, which are in time order.
pub(super) fn conclude<'a>(marks: &[&'a Mark]) -> Option<Conclusion<'a>> {
    let ends = || marks.iter().filter_map(|&mark| Some((mark, mark.end()?)));
    // Its own records overrule themselves, as when it carries on after an error.
    let own = ends().rfind(|(_, end)| end.witness == Witness::Itself);
    let weighed = ends().filter(|(_, end)| end.witness != Witness::Itself).chain(own);
    let (_, decisive) = weighed.max_by_key(|(_, end)| (weight(end), end.witness as u8))?;
    let reported =
        ends().min_by_key(|(mark, end)| (!mark.is_dated(), end.witness < Witness::Runtime, mark.origin.stamp.key()));
    let result = ends().filter_map(|(_, end)| Some((end.result.as_ref()?, end.witness)));
    let error = ends().filter_map(|(_, end)| Some((end.error.as_deref()?, end.witness)));
    let completed = decisive.verdict.status == Status::Completed;
    Some(Conclusion {
        verdict: decisive.verdict,
        stop: own.or(reported)?.0,
        result: result
            .filter(|_| completed || decisive.verdict.reason == Reason::Rejected)
            .max_by_key(|(result, witness)| (result.structured, *witness as u8))
            .map(|(result, _)| result),
        error: error.filter(|_| !completed).max_by_key(|(_, witness)| *witness as u8).map(|(error, _)| error),
        live: marks.iter().any(|mark| mark.origin.stamp.live),
    })
}

/// An agent's own ending outranks what its parent was told, and a report of success is the weakest evidence:
/// runtimes also give it for agents that failed or were stopped.
fn weight(end: &End) -> u8 {
    match (end.witness, end.verdict.status) {
        (_, Status::Abandoned) => 0,
        (Witness::Guess | Witness::Metadata, _) => 1,
        (Witness::Itself, Status::Failed | Status::Stopped) => 7,
        (Witness::Runtime, Status::Failed) => 6,
        (Witness::Itself, _) => 5,
        (_, Status::Stopped) => 4,
        (_, Status::Failed) => 3,
        _ => 2,
    }
}

/// Adds one mark to `spans`, which is not empty.
fn fold(spans: &mut Vec<SpanMarks>, marks: &[Mark], index: usize, first_activity: Option<Stamp>) {
    let (mark, last) = (&marks[index], spans.len() - 1);
    let MarkKind::Start(cause) = mark.kind else {
        let is_late = mark.call.is_some() && spans[last].call.is_some() && mark.call != spans[last].call;
        let of_its_call = (0..last).rev().take(LOOK_BACK).find(|&span| spans[span].call == mark.call);
        return spans[if is_late { of_its_call.unwrap_or(0) } else { last }].ends.push(index);
    };
    let channel = 1 << mark.origin.channel as u8;
    let (span, stamp) = (&spans[last], mark.origin.stamp);
    let same_span = match span.ends.first().map(|&end| marks[end].origin.stamp) {
        None => cause != Cause::Attempt || span.channels & channel == 0,
        Some(_) if cause == Cause::Continuation => false,
        // A stop that overtook its start.
        Some(end) if span.start.is_none() => first_activity.is_none_or(|activity| !end.is_after(activity)),
        Some(end) => span.channels & channel == 0 && stamp.time - end.time <= START_SKEW_MS,
    };
    if !same_span {
        spans.push(SpanMarks::new(SpanCause::Retry));
    }
    let number = spans.len() - 1;
    let span = &mut spans[number];
    span.start = span.start.or(Some(index));
    span.channels |= channel;
    span.call = span.call.or(mark.call.filter(|_| number > 0));
    if cause == Cause::Continuation && number > 0 {
        span.cause = SpanCause::Continuation;
    }
}
