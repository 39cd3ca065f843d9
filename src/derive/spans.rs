//! Pairs an agent's starts and ends into spans.
//!
//! Several sources tell of one start or end at slightly different times, in any order. So the marks are kept, and the
//! spans are worked out from them in time order.

use super::endings::{Conclusion, conclude, is_cancelled_by};
use crate::collections::{push_sparingly, sort_by_key};
use crate::event::{Cause, SortKey, Stamp};
use crate::facts::{BackgroundWork, Mark, MarkKind};
use crate::hash::Key;
use crate::view::{Millis, Reason, SpanCause, Status};

/// How far two sources may disagree on the time of one start.
const START_SKEW_MS: Millis = 1_000;

/// What besides its marks decides an agent's spans.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting<'a> {
    pub first_activity: Option<Stamp>,
    pub is_teammate: bool,
    pub background: Option<&'a BackgroundWork>,
}

impl Setting<'_> {
    /// Whether an ending ends only a turn.
    fn is_pause(self, mark: &Mark) -> bool {
        mark.end().is_some_and(|end| {
            let is_awaiting = || {
                end.outcome.status == Status::Completed
                    && self.background.is_some_and(|work| work.was_running(mark.stamp()))
            };
            end.outcome.turn_only && (self.is_teammate || is_yield(mark) || is_awaiting())
        })
    }

    fn has_several_turns(self, marks: &[Mark]) -> bool {
        self.is_teammate || self.background.is_some_and(BackgroundWork::has_begun) || marks.iter().any(is_yield)
    }

    fn version(self) -> (Option<u32>, bool) {
        (self.first_activity.map(|stamp| stamp.seq), self.is_teammate)
    }
}

fn is_yield(mark: &Mark) -> bool {
    mark.end().is_some_and(|end| end.outcome.turn_only && end.outcome.reason == Reason::Yielded)
}

/// Its marks are indexes into the agent's.
pub(crate) struct SpanMarks {
    pub cause: SpanCause,
    pub start: Option<usize>,
    ends: Vec<usize>,
    /// The end of its latest turn, if no start has followed, and of the latest that had a result.
    pause: Option<usize>,
    last_report: Option<usize>,
    /// The channels that have told of its start, as bits.
    channels: u8,
    call: Option<Key>,
}

impl SpanMarks {
    fn new(cause: SpanCause) -> Self {
        Self { cause, start: None, ends: Vec::new(), pause: None, last_report: None, channels: 0, call: None }
    }

    /// Of endings that say the same, only the first and the latest can decide anything.
    fn add_end(&mut self, index: usize, marks: &[Mark]) {
        let likeness = |index: usize| (marks[index].kind, marks[index].stamp().channel, marks[index].stamp().live);
        let second = self.ends.iter().enumerate().filter(|&(_, &end)| likeness(end) == likeness(index)).nth(1);
        if let Some((position, _)) = second {
            self.ends.remove(position);
        }
        push_sparingly(&mut self.ends, index);
    }
}

#[derive(Default)]
pub(crate) struct Spans {
    /// Never empty once `update` has run.
    pub list: Vec<SpanMarks>,
    /// The result that its spawning call returned, which ends the first span.
    pub returned: Option<Box<Mark>>,
    /// How many of the marks and of the changes in background work `list` accounts for, and in which setting.
    folded: usize,
    work_changes: usize,
    version: (Option<u32>, bool),
    /// The time of the last of those, if all are dated. Later marks can then be folded in one by one.
    in_order_until: Option<SortKey>,
}

impl Spans {
    /// Accounts for new marks.
    pub fn update(&mut self, marks: &[Mark], setting: Setting) {
        let changes = setting.background.map_or(&[][..], |work| &work.changes);
        let new_changes = changes.get(std::mem::replace(&mut self.work_changes, changes.len())..);
        // Work that began or ended after all the marks makes no pause of any.
        let is_later = |change: &Stamp| {
            let follows = |until: SortKey| if change.live { change.key() > until } else { change.steady() > until.0 };
            change.firm().is_some() && self.in_order_until.is_some_and(follows)
        };
        let is_outdated = std::mem::replace(&mut self.version, setting.version()) != setting.version()
            || !new_changes.is_some_and(|changes| changes.iter().all(is_later));
        while let (false, Some(mark), Some(until)) = (is_outdated, marks.get(self.folded), self.in_order_until) {
            if !mark.is_dated() || mark.stamp().key() < until {
                break;
            }
            fold(&mut self.list, marks, self.folded, setting);
            (self.folded, self.in_order_until) = (self.folded + 1, Some(mark.stamp().key()));
        }
        if is_outdated || self.folded < marks.len() || self.list.is_empty() {
            self.rebuild(marks, setting);
        }
    }

    /// Dated marks make one sequence. Each source of undated ones makes its own, whose spans are matched by number.
    fn rebuild(&mut self, marks: &[Mark], setting: Setting) {
        let (mut dated, mut loose): (Vec<_>, Vec<_>) = (0..marks.len()).partition(|&index| marks[index].is_dated());
        sort_by_key(&mut dated, |&index| marks[index].stamp().key());
        sort_by_key(&mut loose, |&index| (marks[index].stamp().source, marks[index].stamp().seq));
        let is_timeless = |&index: &usize| marks[index].end().is_some_and(|end| end.outcome.timeless);
        let same_sequence = |a: &usize, b: &usize| {
            marks[*a].stamp().source == marks[*b].stamp().source && !is_timeless(a) && !is_timeless(b)
        };
        // Metadata says that a turn is over but not which.
        if setting.has_several_turns(marks) {
            loose.retain(|&index| !marks[index].end().is_some_and(|end| end.outcome.timeless && end.outcome.turn_only));
        }
        self.list.clear();
        for sequence in std::iter::once(&dated[..]).chain(loose.chunk_by(same_sequence)) {
            let mut spans = vec![SpanMarks::new(SpanCause::Spawn)];
            sequence.iter().for_each(|&index| fold(&mut spans, marks, index, setting));
            for (number, span) in spans.into_iter().enumerate() {
                let Some(known) = self.list.get_mut(number) else {
                    push_sparingly(&mut self.list, span);
                    continue;
                };
                (known.start, known.pause) = (known.start.or(span.start), known.pause.or(span.pause));
                known.last_report = known.last_report.or(span.last_report);
                span.ends.into_iter().for_each(|end| known.add_end(end, marks));
                if span.cause == SpanCause::Continuation {
                    known.cause = span.cause;
                }
            }
        }
        self.folded = marks.len();
        let last = dated.last().map_or((Millis::MIN, 0), |&index| marks[index].stamp().key());
        self.in_order_until = loose.is_empty().then_some(last);
    }

    pub fn last(&self) -> usize {
        self.list.len().saturating_sub(1)
    }

    pub fn start(&self, span: usize, marks: &[Mark]) -> Option<Mark> {
        Some(marks[self.list.get(span)?.start?])
    }

    /// How a span ended. `last_work` can show that the last one went on.
    pub fn conclusion(&self, span: usize, marks: &[Mark], last_work: Option<Stamp>) -> Option<Conclusion> {
        let (work, state) = (last_work.filter(|_| span == self.last()), self.list.get(span)?);
        let returned = self.returned.as_deref().filter(|_| span == 0);
        let ends = returned.into_iter().chain(state.ends.iter().map(|&index| &marks[index]));
        let mut conclusion = conclude(ends.filter(|mark| !is_cancelled_by(mark, work)))?;
        if conclusion.verdict.status == Status::Completed {
            conclusion.result = conclusion.result.or(state.last_report.map(|report| marks[report].seen.event));
        }
        Some(conclusion)
    }

    /// The end of the turn that it is between, with its latest result.
    pub fn pause(&self, marks: &[Mark], last_work: Option<Stamp>) -> Option<Conclusion> {
        let span = self.list.last()?;
        let pause = conclude([&marks[span.pause?]].into_iter().filter(|mark| !mark.stamp().is_followed_by(last_work)))?;
        Some(Conclusion { result: span.last_report.map(|report| marks[report].seen.event), ..pause })
    }
}

/// Adds one mark to `spans`, which is not empty.
fn fold(spans: &mut Vec<SpanMarks>, marks: &[Mark], index: usize, setting: Setting) {
    let (mark, last) = (&marks[index], spans.len() - 1);
    if setting.is_pause(mark) {
        let span = &mut spans[last];
        if is_yield(mark) {
            span.ends.retain(|&end| !marks[end].end().is_some_and(|end| end.outcome.turn_only));
        }
        // Its waking is no retry, whoever tells of it.
        (span.pause, span.channels) = (Some(index), 0);
        span.last_report = mark.end().and_then(|end| end.result).map(|_| index).or(span.last_report);
        return;
    }
    let MarkKind::Start(cause) = mark.kind else {
        let is_late = mark.call.is_some() && spans[last].call.is_some() && mark.call != spans[last].call;
        let of_its_call = || spans[..last].iter().rposition(|span| span.call == mark.call).unwrap_or(0);
        let span = if is_late { of_its_call() } else { last };
        return spans[span].add_end(index, marks);
    };
    if cause == Cause::Move {
        return spans[last]
            .ends
            .retain(|&end| marks[end].end().is_none_or(|end| end.outcome.status != Status::Stopped));
    }
    let channel = 1 << mark.stamp().channel as u8;
    let span = &spans[last];
    let same_span = match span.ends.first().map(|&end| marks[end].stamp()) {
        None => cause != Cause::Attempt || span.channels & channel == 0,
        Some(_) if cause == Cause::Continuation => false,
        // A stop that overtook its start.
        Some(end) if span.start.is_none() => setting.first_activity.is_none_or(|activity| !end.is_after(activity)),
        Some(end) => span.channels & channel == 0 && mark.stamp().steady() - end.steady() <= START_SKEW_MS,
    };
    if !same_span {
        spans.push(SpanMarks::new(SpanCause::Retry));
    }
    let number = spans.len() - 1;
    let span = &mut spans[number];
    span.start = span.start.or(Some(index).filter(|_| span.pause.is_none()));
    span.pause = None;
    span.channels |= channel;
    span.call = span.call.or(mark.call.filter(|_| number > 0));
    if cause == Cause::Continuation && number > 0 {
        span.cause = SpanCause::Continuation;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::derive::endings::tests::{end, start};
    use crate::event::Witness::{Itself, Parent, Runtime};
    use SpanCause::{Continuation, Retry, Spawn};
    use Status::{Completed, Failed};

    fn outline(marks: &[Mark], setting: Setting) -> Vec<(SpanCause, Option<Status>)> {
        let (mut at_once, mut one_by_one) = (Spans::default(), Spans::default());
        at_once.update(marks, setting);
        (0..=marks.len()).for_each(|count| one_by_one.update(&marks[..count], setting));
        let [at_once, one_by_one] = [at_once, one_by_one].map(|spans| {
            let status = |span| spans.conclusion(span, marks, None).map(|end| end.verdict.status);
            spans.list.iter().enumerate().map(|(span, state)| (state.cause, status(span))).collect::<Vec<_>>()
        });
        assert_eq!(at_once, one_by_one);
        at_once
    }

    #[test]
    fn marks_make_the_same_spans_in_either_order() {
        let (attempt, done) = (|time| start(time, Cause::Attempt), |time| end(time, Completed, Runtime));
        for (name, mut marks, expected) in [
            ("open", vec![attempt(1)], vec![(Spawn, None)]),
            ("repeated stops", vec![attempt(1), done(2), done(3), done(4)], vec![(Spawn, Some(Completed))]),
            ("a stop that overtook its start", vec![done(1), attempt(2)], vec![(Spawn, Some(Completed))]),
            (
                "a retry",
                vec![attempt(1), end(2, Failed, Itself), attempt(3)],
                vec![(Spawn, Some(Failed)), (Retry, None)],
            ),
            ("a retry with no word of the end", vec![attempt(1), attempt(2)], vec![(Spawn, None), (Retry, None)]),
            ("a move", vec![attempt(1), end(2, Status::Stopped, Itself), start(3, Cause::Move)], vec![(Spawn, None)]),
            (
                "a continuation",
                vec![attempt(1), done(2), start(3, Cause::Continuation), end(4, Failed, Parent)],
                vec![(Spawn, Some(Completed)), (Continuation, Some(Failed))],
            ),
        ] {
            assert_eq!(outline(&marks, Setting::default()), expected, "{name}");
            marks.reverse();
            assert_eq!(outline(&marks, Setting::default()), expected, "{name}, reversed");
        }
    }

    #[test]
    fn metadata_does_not_end_an_agent_that_has_several_turns() {
        let mut finished = end(0, Completed, crate::event::Witness::Metadata);
        if let MarkKind::End(end) = &mut finished.kind {
            (end.outcome.turn_only, end.outcome.timeless) = (true, true);
        }
        let (marks, mut work) = ([start(1, Cause::Start), finished], BackgroundWork::default());
        work.learn(Key(1), true, start(2, Cause::Start).seen);
        assert_eq!(outline(&marks, Setting { background: Some(&work), ..Setting::default() }), [(Spawn, None)]);
        assert_eq!(outline(&marks, Setting::default()), [(Spawn, Some(Completed))]);
    }

    #[test]
    fn background_work_that_is_told_late_makes_a_pause_of_an_ending() {
        let mut turn_end = end(5, Completed, Runtime);
        if let MarkKind::End(end) = &mut turn_end.kind {
            end.outcome.turn_only = true;
        }
        let marks = [start(1, Cause::Start), turn_end];
        for (began, is_pause) in [(4, true), (6, false)] {
            let (mut spans, mut work) = (Spans::default(), BackgroundWork::default());
            spans.update(&marks, Setting::default());
            work.learn(Key(1), true, start(began, Cause::Start).seen);
            spans.update(&marks, Setting { background: Some(&work), ..Setting::default() });
            assert_eq!(spans.pause(&marks, None).is_some(), is_pause, "{began}");
        }
    }

    #[test]
    fn a_teammates_turns_are_one_span() {
        let mut turn_end = end(2, Completed, Runtime);
        if let MarkKind::End(end) = &mut turn_end.kind {
            end.outcome.turn_only = true;
        }
        let marks = [start(1, Cause::Attempt), turn_end, start(3, Cause::Attempt)];
        assert_eq!(outline(&marks, Setting { is_teammate: true, ..Setting::default() }), [(Spawn, None)]);
        assert_eq!(outline(&marks, Setting::default()), [(Spawn, Some(Completed)), (Retry, None)]);
    }
}
