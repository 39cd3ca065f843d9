//! Weighs the endings that several witnesses tell of one span or turn.

use super::Verdict;
use crate::event::{Channel, Outcome, Stamp, Witness};
use crate::facts::{Mark, Seen};
use crate::journal::EventId;
use crate::view::{Millis, Reason, Status};

/// Work this soon after a reported end was already under way, and does not show that the agent went on.
const TRAILING_WORK_MS: Millis = 2_000;

/// What the endings of one span come to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conclusion {
    pub verdict: Verdict,
    /// The event that closed the span.
    pub stop: Seen,
    /// The events that hold its texts.
    pub result: Option<EventId>,
    pub error: Option<EventId>,
    /// Live input tells of it.
    pub live: bool,
}

/// Whether this work shows that the agent went on after the ending.
pub(super) fn is_cancelled_by(mark: &Mark, work: Option<Stamp>) -> bool {
    let (Some(end), Some(work), stamp) = (mark.end(), work, mark.stamp()) else { return false };
    let Outcome { status, witness, .. } = end.outcome;
    // A call waits for its hook, so a hook of new work cannot trail the stop before it.
    let is_hook = stamp.channel == Channel::Hook && witness == Witness::Runtime && work.source == stamp.source;
    if matches!(witness, Witness::Itself | Witness::Guess)
        || status == Status::Abandoned
        || (is_hook && status == Status::Completed && mark.is_dated())
    {
        return work.is_after(stamp);
    }
    let is_timed = mark.is_dated() || (witness == Witness::Metadata && stamp.live);
    is_timed && work.firm().is_some() && work.steady() - stamp.steady() > TRAILING_WORK_MS
}

/// The marks are in time order.
pub(super) fn conclude<'a>(marks: impl DoubleEndedIterator<Item = &'a Mark> + Clone) -> Option<Conclusion> {
    let ends = marks.filter_map(|mark| Some((mark, mark.end()?)));
    // Its own records overrule themselves, as when it carries on after an error.
    let own = ends.clone().rfind(|(_, end)| end.outcome.witness == Witness::Itself);
    let weighed = ends.clone().filter(|(_, end)| end.outcome.witness != Witness::Itself).chain(own);
    let (_, decisive) = weighed.max_by_key(|(_, end)| (weight(end.outcome), end.outcome.witness))?;
    let Outcome { status, reason, witness, .. } = decisive.outcome;
    let reported = ends
        .clone()
        .min_by_key(|(mark, end)| (!mark.is_dated(), end.outcome.witness < Witness::Runtime, mark.stamp().key()));
    let results = ends
        .clone()
        .filter(|(_, end)| end.result.is_some() && (status == Status::Completed || reason == Reason::Rejected));
    let errors = ends.clone().filter(|(_, end)| end.has_error && status != Status::Completed);
    Some(Conclusion {
        verdict: Verdict { status, reason, inferred: witness <= Witness::Metadata },
        stop: own.or(reported)?.0.seen,
        result: results.max_by_key(|(_, end)| (end.result, end.outcome.witness)).map(|(mark, _)| mark.seen.event),
        error: errors.max_by_key(|(_, end)| end.outcome.witness).map(|(mark, _)| mark.seen.event),
        live: ends.clone().any(|(mark, _)| mark.stamp().live),
    })
}

/// An agent's own ending outranks what its parent was told, and a report of success is the weakest evidence:
/// runtimes also give it for agents that failed or were stopped.
fn weight(outcome: Outcome) -> u8 {
    match (outcome.witness, outcome.status) {
        (_, Status::Abandoned) => 0,
        // An agent that is cut off writes nothing of it, and its last reply can look final.
        _ if outcome.reason == Reason::LimitReached => 7,
        (Witness::Guess | Witness::Metadata, _) => 1,
        (Witness::Itself, Status::Failed | Status::Stopped) => 7,
        (Witness::Runtime, Status::Failed) => 6,
        (Witness::Itself, _) => 5,
        (_, Status::Stopped) => 4,
        (_, Status::Failed) => 3,
        _ => 2,
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::event::Cause;
    use crate::facts::{End, MarkKind};
    use Status::{Abandoned, Completed, Failed, Stopped};
    use Witness::{Itself, Metadata, Parent, Runtime};

    pub fn start(time: Millis, cause: Cause) -> Mark {
        Mark { seen: Seen { stamp: Stamp::stated(time), ..Seen::default() }, call: None, kind: MarkKind::Start(cause) }
    }

    pub fn end(time: Millis, status: Status, witness: Witness) -> Mark {
        let outcome = Outcome { status, reason: Reason::EndReported, witness, turn_only: false, timeless: false };
        Mark { kind: MarkKind::End(End::new(outcome, None, false)), ..start(time, Cause::Start) }
    }

    #[test]
    fn the_witness_to_be_believed_decides_in_either_order() {
        for (believed, other) in [
            ((Failed, Itself), (Completed, Parent)),
            ((Completed, Itself), (Stopped, Parent)),
            ((Failed, Runtime), (Completed, Itself)),
            ((Stopped, Parent), (Completed, Runtime)),
            ((Stopped, Parent), (Failed, Parent)),
            ((Completed, Metadata), (Abandoned, Runtime)),
        ] {
            for pair in [[believed, other], [other, believed]] {
                let marks = pair.map(|(status, witness)| end(1, status, witness));
                assert_eq!(conclude(marks.iter()).unwrap().verdict.status, believed.0, "{pair:?}");
            }
        }
    }

    #[test]
    fn work_cancels_an_own_ending_at_once_and_a_reported_one_after_a_while() {
        for (witness, work, expected) in
            [(Itself, 9, false), (Itself, 11, true), (Parent, 2_010, false), (Parent, 2_011, true)]
        {
            assert_eq!(
                is_cancelled_by(&end(10, Completed, witness), Some(Stamp::stated(work))),
                expected,
                "{witness:?} {work}"
            );
        }
    }
}
