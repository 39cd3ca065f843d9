//! When an agent was heard from, and doing what.

use crate::event::{Extent, Stamp};
use crate::journal::EventId;
use crate::view::Millis;

/// An event, with when it happened.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Seen {
    pub event: EventId,
    pub stamp: Stamp,
}

impl Seen {
    /// A dated event goes before an undated one.
    pub fn keep_first(self, slot: &mut Option<Self>) {
        let rank = |seen: Self| (seen.stamp.firm().is_none(), seen.stamp.precedence());
        if slot.is_none_or(|first| rank(self) < rank(first)) {
            *slot = Some(self);
        }
    }

    pub fn keep_latest(self, slot: &mut Option<Self>) {
        if self.stamp.supersedes(slot.map(|known| known.stamp)) {
            *slot = Some(self);
        }
    }
}

/// What an event shows of its agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    /// Another spoke of it.
    Mention,
    /// It is still there.
    Life,
    /// It did something new.
    Work,
    /// One of its calls returned.
    Result,
}

#[derive(Default)]
pub(crate) struct Clock {
    /// The times of its own starts and activity.
    pub active: Extent,
    /// The times at which it was spoken of, or ended.
    pub mentioned: Extent,
    /// Its first own record, and the first that spoke of it.
    pub first: Option<Seen>,
    first_mention: Option<Seen>,
    /// The start that follows from how long it is said to have run.
    pub reckoned_start: Option<Seen>,
    /// Its first work or result.
    pub first_activity: Option<Stamp>,
    pub last: Option<Stamp>,
    pub last_mention: Option<Stamp>,
    /// Its latest prompt, reply or tool call: what shows that it went on.
    pub last_work: Option<Stamp>,
    pub last_result: Option<Stamp>,
    pub last_start: Option<Stamp>,
    /// When silence counts from.
    pub heard: Option<Millis>,
    /// When the latest live word of its end arrived.
    pub end_heard: Option<Millis>,
}

impl Clock {
    pub fn note(&mut self, sign: Sign, seen: Seen) {
        let stamp = seen.stamp;
        let (extent, first, last) = match sign {
            Sign::Mention => (&mut self.mentioned, &mut self.first_mention, &mut self.last_mention),
            _ => (&mut self.active, &mut self.first, &mut self.last),
        };
        extent.add(stamp);
        seen.keep_first(first);
        stamp.keep_latest(last);
        let latest = match sign {
            Sign::Work => &mut self.last_work,
            Sign::Result => &mut self.last_result,
            _ => return,
        };
        stamp.keep_latest(latest);
        if self.first_activity.is_none_or(|first| first.supersedes(Some(stamp))) {
            self.first_activity = Some(stamp);
        }
    }

    /// Notes that a run which ended at `end` took this long.
    pub fn note_duration(&mut self, end: Seen, duration: Millis) {
        let Some(time) = end.stamp.firm() else { return };
        let stamp = Stamp { time: time - duration.clamp(0, time.max(0)), ..end.stamp };
        Seen { stamp, ..end }.keep_first(&mut self.reckoned_start);
    }

    /// The last sign that it was there.
    pub fn evidence(&self) -> Option<Stamp> {
        self.last.or(self.last_mention)
    }

    pub fn first_record(&self) -> Option<Seen> {
        self.first.or(self.reckoned_start).or(self.first_mention)
    }

    /// When it began by its own records, or else by its duration.
    pub fn began(&self) -> Option<Millis> {
        self.active.first().or(self.reckoned_start.map(|start| start.stamp.time))
    }

    /// All its times.
    pub fn extent(&self) -> Extent {
        let mut all = self.active;
        all.merge(self.mentioned);
        self.reckoned_start.filter(|_| self.first.is_none()).inspect(|start| all.add(start.stamp));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(time: Millis) -> Seen {
        Seen { stamp: Stamp::stated(time), ..Seen::default() }
    }

    #[test]
    fn a_mention_is_no_activity() {
        let mut clock = Clock::default();
        for (sign, time) in [(Sign::Result, 30), (Sign::Mention, 90), (Sign::Work, 20), (Sign::Life, 10)] {
            clock.note(sign, seen(time));
        }
        let times = [clock.first_activity, clock.last_work, clock.evidence()].map(|stamp| stamp.unwrap().time);
        assert_eq!((times, clock.began(), clock.extent().last()), ([20, 20, 30], Some(10), Some(90)));
    }

    #[test]
    fn a_duration_gives_a_start_only_to_an_agent_that_has_none() {
        let mut clock = Clock::default();
        clock.note_duration(seen(100), 40);
        assert_eq!(clock.began(), Some(60));
        clock.note(Sign::Life, seen(70));
        assert_eq!((clock.began(), clock.extent().first()), (Some(70), Some(70)));
    }
}
