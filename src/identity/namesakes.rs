//! Tells apart subagents that have a name but no id, by the order and the times of their starts and ends.

use crate::event::Content;
use crate::journal::{Event, Stream};
use crate::view::Millis;
use std::collections::{BTreeMap, BTreeSet};

/// Which namesake an event is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Namesake {
    /// From 1, in the order in which they appeared.
    pub number: u32,
    /// Another was open when it or that one ended.
    pub guessed: bool,
}

/// The agents of one name in one session.
#[derive(Default)]
pub(super) struct Namesakes {
    /// For each event of the stream.
    assigned: Vec<Namesake>,
    count: u32,
    /// The open ones by number, with their starts, and the same by start.
    open: BTreeMap<u32, Option<Millis>>,
    by_start: BTreeSet<(Millis, u32)>,
    /// Those up to this number, if they were open, could have been meant by some end.
    doubted: u32,
}

impl Namesakes {
    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn of(&self, event: u32) -> Namesake {
        self.assigned[event as usize]
    }

    /// Assigns the stream's new events. Those of one record are about one agent, and its first decides which.
    pub fn catch_up(&mut self, stream: &Stream) {
        let events: Vec<&Event> = (self.assigned.len() as u32..stream.len()).map(|index| stream.event(index)).collect();
        for record in events.chunk_by(|a, b| (a.stamp.source, a.place) == (b.stamp.source, b.place)) {
            let time = record[0].stamp.at();
            let namesake = match record
                .iter()
                .map(|event| &event.content)
                .find(|content| matches!(content, Content::Start(_) | Content::End { .. }))
            {
                Some(Content::Start(_)) => self.start(time),
                Some(_) => {
                    let ran = record
                        .iter()
                        .find_map(|event| if let Content::Lasted(ran) = event.content { Some(ran) } else { None });
                    self.end(time.zip(ran).map(|(end, ran)| end.saturating_sub(ran)))
                }
                None => self
                    .open
                    .last_key_value()
                    .map(|(&number, _)| Namesake { number, guessed: false })
                    .unwrap_or_else(|| self.start(time)),
            };
            self.assigned.extend(record.iter().map(|_| namesake));
        }
    }

    fn start(&mut self, time: Option<Millis>) -> Namesake {
        self.count += 1;
        self.open.insert(self.count, time);
        self.by_start.extend(time.map(|time| (time, self.count)));
        Namesake { number: self.count, guessed: false }
    }

    /// Ends the open one that started nearest to `started`, or else the oldest.
    fn end(&mut self, started: Option<Millis>) -> Namesake {
        if self.open.len() > 1 {
            self.doubted = self.count;
        }
        let nearest = started.and_then(|started| {
            let before = self.by_start.range(..(started, 0)).next_back();
            let oldest_before = before.and_then(|&(time, _)| self.by_start.range((time, 0)..).next());
            let neighbours = oldest_before.into_iter().chain(self.by_start.range((started, 0)..).next());
            neighbours.min_by_key(|&&(time, number)| (time.abs_diff(started), number)).map(|&(_, number)| number)
        });
        let number = nearest.or(self.open.keys().next().copied()).unwrap_or_else(|| self.start(None).number);
        if let Some(time) = self.open.remove(&number).flatten() {
            self.by_start.remove(&(time, number));
        }
        Namesake { number, guessed: number <= self.doubted }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_end_closes_the_one_that_its_duration_points_to() {
        for (starts, started, expected) in [
            (&[10][..], None, (1, false)),
            (&[10, 20, 30], None, (1, true)),
            (&[10, 20, 30], Some(22), (2, true)),
            (&[10, 20, 30], Some(99), (3, true)),
            (&[10, 10], Some(11), (1, true)),
            (&[], Some(5), (1, false)),
        ] {
            let mut namesakes = Namesakes::default();
            for &time in starts {
                namesakes.start(Some(time));
            }
            let Namesake { number, guessed } = namesakes.end(started);
            assert_eq!((number, guessed), expected, "{starts:?}");
        }
    }

    #[test]
    fn the_last_of_a_crowd_is_still_a_guess_and_a_later_one_is_not() {
        let mut namesakes = Namesakes::default();
        let guessed = [true, true, false, false, true, false]
            .map(|starts| if starts { namesakes.start(None) } else { namesakes.end(None) }.guessed);
        assert_eq!(guessed, [false, false, true, true, false, false]);
    }
}
