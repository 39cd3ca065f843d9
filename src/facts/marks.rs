//! An agent's starts and ends, as they were told. `derive::spans` pairs them.

use super::Seen;
use crate::collections::push_sparingly;
use crate::event::{Cause, Outcome, Stamp, Witness};
use crate::hash::{Key, KeyMap};
use crate::view::AgentResult;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mark {
    pub seen: Seen,
    /// The tool call that started its run.
    pub call: Option<Key>,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MarkKind {
    Start(Cause),
    End(End),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct End {
    pub outcome: Outcome,
    pub result: Option<Fullness>,
    pub has_error: bool,
}

/// How good a copy of a result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fullness {
    Cut,
    Whole,
    Structured,
}

impl End {
    pub fn new(outcome: Outcome, result: Option<&AgentResult>, has_error: bool) -> Self {
        let result = result.map(|result| match (result.structured, result.truncated) {
            (true, _) => Fullness::Structured,
            (_, true) => Fullness::Cut,
            _ => Fullness::Whole,
        });
        Self { outcome, result, has_error }
    }
}

impl Mark {
    pub fn stamp(&self) -> Stamp {
        self.seen.stamp
    }

    pub fn end(&self) -> Option<End> {
        if let MarkKind::End(end) = self.kind { Some(end) } else { None }
    }

    /// Whether it is placed among the others by its time.
    pub fn is_dated(&self) -> bool {
        self.stamp().firm().is_some() && !self.end().is_some_and(|end| end.outcome.timeless)
    }
}

#[derive(Default)]
pub(crate) struct Marks {
    /// A subagent's are in their order of arrival. A main agent has only the ends of its turns, in time order.
    pub list: Vec<Mark>,
    /// The latest reply that may have been its last.
    pub maybe_last: Option<Box<Mark>>,
    /// Its earliest ending.
    pub first_end: Option<Seen>,
}

impl Marks {
    pub fn add(&mut self, mark: Mark, in_time_order: bool) {
        if mark.end().is_some_and(|end| end.outcome.witness == Witness::Guess) {
            if mark.stamp().supersedes(self.maybe_last.as_ref().map(|known| known.stamp())) {
                **self.maybe_last.get_or_insert_with(|| Box::new(mark)) = mark;
            }
            return;
        }
        if mark.end().is_some() {
            mark.seen.keep_first(&mut self.first_end);
        }
        push_sparingly(&mut self.list, mark);
        if in_time_order {
            let at = self.list[..self.list.len() - 1].partition_point(|known| known.stamp().key() < mark.stamp().key());
            self.list[at..].rotate_right(1);
        }
    }
}

/// The work that an agent left running, and will be woken for.
#[derive(Default)]
pub(crate) struct BackgroundWork {
    /// When each task began and ended.
    tasks: KeyMap<[Option<Seen>; 2]>,
    /// The times at which what is known has changed, in the order that this was learnt.
    pub changes: Vec<Stamp>,
}

impl BackgroundWork {
    pub fn learn(&mut self, task: Key, running: bool, seen: Seen) {
        let known = &mut self.tasks.entry(task).or_default()[usize::from(!running)];
        let before = *known;
        seen.keep_first(known);
        if *known != before {
            self.changes.extend([Some(seen), before].into_iter().flatten().map(|word| word.stamp));
        }
    }

    pub fn has_begun(&self) -> bool {
        self.tasks.values().any(|[began, _]| began.is_some())
    }

    pub fn was_running(&self, at: Stamp) -> bool {
        self.tasks.values().any(|[began, ended]| {
            began.is_some_and(|began| !began.stamp.is_after(at)) && ended.is_none_or(|ended| ended.stamp.is_after(at))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn background_work_runs_from_its_launch_to_its_first_end() {
        let mut work = BackgroundWork::default();
        for (task, running, time) in [(1, false, 30), (1, true, 10), (1, false, 50), (2, false, 90)] {
            work.learn(Key(task), running, Seen { stamp: Stamp::stated(time), ..Seen::default() });
        }
        assert_eq!([5, 20, 40].map(|time| work.was_running(Stamp::stated(time))), [false, true, false]);
    }
}
