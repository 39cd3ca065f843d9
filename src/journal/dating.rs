//! Gives each event of a source its time, though clocks step back and now and then say something absurd.

use crate::event::{Grade, When};
use crate::view::Millis;

const HOUR: Millis = 3_600_000;
const DAY: Millis = 24 * HOUR;
const YEAR: Millis = 365 * DAY;
/// A host whose clock is before the year 2000 is not telling the real time.
const YEAR_2000: Millis = 946_684_800_000;
/// How much further behind the host's clock than usual a live record may be, and still have been written just now.
const MAX_EXTRA_LAG_MS: Millis = 5_000;

/// How some input reached the model.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub now: Millis,
    pub live: bool,
    /// The host's date for the records that have none.
    pub at: Option<Millis>,
}

impl Arrival {
    /// The time of a record that has none.
    pub fn date(self) -> Option<Millis> {
        self.at.or(self.live.then_some(self.now))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dated {
    pub time: Millis,
    pub grade: Grade,
    pub setback: u32,
    /// The time that the record stated was not believed.
    pub absurd: bool,
}

/// What one source's times have been so far.
#[derive(Clone, Default)]
pub(crate) struct SourceClock {
    previous: Option<Millis>,
    /// The latest time of its live records, and how far behind the host's clock that was.
    high: Option<(Millis, Millis)>,
}

impl SourceClock {
    /// The clock of a source whose last stated time was `previous`.
    pub fn after(previous: Option<Millis>) -> Self {
        Self { previous, high: None }
    }

    pub fn previous(&self) -> Option<Millis> {
        self.previous
    }

    /// `latest_now` is the furthest that the host's clock has been.
    pub fn date(&mut self, when: When, looks_back: bool, arrival: Arrival, latest_now: Millis) -> Dated {
        let absurd = matches!(when, When::Stated(time) if self.is_absurd(time, arrival.now));
        let (time, grade) = match (when, arrival.date(), self.previous) {
            (When::Stated(time), ..) if !absurd => (*self.previous.insert(time), Grade::Stated),
            (When::Timeless, Some(time), _) => (time, Grade::Fallback),
            (_, Some(time), _) => (time, Grade::Arrival),
            (When::Stated(_), None, Some(previous)) => (previous, Grade::Stated),
            (_, None, previous) => (previous.unwrap_or(-1), Grade::Undated),
        };
        let setback = match grade {
            _ if !arrival.live => 0,
            Grade::Arrival | Grade::Fallback if arrival.at.is_none() => latest_now.saturating_sub(time),
            Grade::Stated if !looks_back => self.setback(time, arrival.now),
            _ => 0,
        };
        // A dated record that comes next may state a time from before this one's arrival.
        if let Some((high, _)) = self.high.as_mut().filter(|_| arrival.live && grade == Grade::Arrival && !absurd) {
            *high = time.max(*high);
        }
        Dated { time, grade, setback: setback.clamp(0, u32::MAX.into()) as u32, absurd }
    }

    /// A record that is behind its source's last one, but no further behind the host than usual, came after a step back.
    /// One that is further behind is an old record, sent late or again.
    fn setback(&mut self, time: Millis, now: Millis) -> Millis {
        let lag = now.saturating_sub(time);
        match self.high {
            Some((high, usual)) if time < high => {
                if lag <= usual.saturating_add(MAX_EXTRA_LAG_MS) {
                    high - time
                } else {
                    0
                }
            }
            _ => {
                self.high = Some((time, lag));
                0
            }
        }
    }

    /// A time is absurd beside its source's others. A source that is wholly ahead of the host is only skewed.
    fn is_absurd(&self, time: Millis, now: Millis) -> bool {
        let ahead = time.saturating_sub(now);
        match self.previous {
            Some(previous) => {
                let was_sane = previous <= now.saturating_add(HOUR);
                (ahead > DAY && (was_sane || time - previous > YEAR)) || (previous - time > 10 * YEAR && time < now)
            }
            None => now > YEAR_2000 && ahead > 10 * YEAR,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Millis = 1_800_000_000_000;

    /// Dates records given as their stated time and their arrival, both from `NOW`.
    fn last_of(records: &[(Millis, Millis)], live: bool) -> Dated {
        let mut clock = SourceClock::default();
        let date = |&(time, now): &(Millis, Millis)| {
            clock.date(When::Stated(NOW + time), false, Arrival { now: NOW + now, live, at: None }, NOW)
        };
        records.iter().map(date).collect::<Vec<_>>().pop().unwrap()
    }

    #[test]
    fn a_live_record_stays_after_the_one_before_when_a_clock_steps_back() {
        for (name, records, live, setback) in [
            ("no step", [(0, 0), (100, 100)], true, 0),
            ("the producer's clock", [(0, 0), (-900, 100)], true, 900),
            ("both clocks, by an hour", [(0, 0), (-HOUR, -HOUR)], true, HOUR as u32),
            ("an old record sent again", [(0, 0), (-60_000, 100)], true, 0),
            ("history", [(0, 0), (-900, 100)], false, 0),
        ] {
            assert_eq!(last_of(&records, live).setback, setback, "{name}");
        }
    }

    #[test]
    fn a_dated_live_record_stays_after_an_undated_one() {
        let (mut clock, at) = (SourceClock::default(), |now| Arrival { now: NOW + now, live: true, at: None });
        clock.date(When::Stated(NOW), false, at(5), NOW);
        clock.date(When::Missing, false, at(105), NOW + 105);
        assert_eq!(clock.date(When::Stated(NOW + 100), false, at(105), NOW + 105).setback, 5);
    }

    #[test]
    fn an_undated_live_record_follows_all_that_arrived_before() {
        let arrival = Arrival { now: NOW - 2_000, live: true, at: None };
        let dated = SourceClock::default().date(When::Missing, false, arrival, NOW);
        assert_eq!((dated.time, dated.setback), (NOW - 2_000, 2_000));
    }

    #[test]
    fn an_absurd_time_gives_way_to_the_one_before_or_to_the_arrival() {
        for (name, records, live, expected) in [
            ("far ahead", &[(-5, 0), (70 * YEAR, 0)][..], false, Some(NOW - 5)),
            ("a month ahead", &[(-5, 0), (30 * DAY, 0)], false, Some(NOW - 5)),
            ("at the epoch", &[(-5, 0), (-NOW, 0)], false, Some(NOW - 5)),
            ("live", &[(-5, 0), (70 * YEAR, 9)], true, Some(NOW + 9)),
            ("the first", &[(70 * YEAR, 0)], false, Some(-1)),
            ("after an absurd first", &[(-NOW, 0), (-5, 0)], false, None),
            ("a skewed source", &[(3 * YEAR, 0), (3 * YEAR + DAY, 0)], false, None),
            ("a long pause", &[(-2 * YEAR, 0), (0, 0)], false, None),
        ] {
            let dated = last_of(records, live);
            assert_eq!(dated.absurd.then_some(dated.time), expected, "{name}");
        }
    }
}
