//! The times that an agent asked and had to wait. Whether a wait still holds, `derive::waiting` decides.

use super::Seen;
use crate::collections::push_sparingly;
use crate::event::{Stamp, WaitKind};
use crate::hash::{Key, KeyMap};
use crate::view::Millis;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wait {
    pub seen: Seen,
    pub kind: WaitKind,
    pub call: Option<Key>,
}

#[derive(Default)]
pub(crate) struct Waits {
    /// The first and the latest word that each call waits.
    by_call: KeyMap<(Seen, Wait)>,
    /// The latest of those, whose call may not have been seen.
    latest: Option<Wait>,
    /// The latest that names no call, for each tool.
    by_tool: KeyMap<Wait>,
    answered: KeyMap<Option<Stamp>>,
    /// When all its waits were last said to be over.
    pub resumed: Option<Stamp>,
    /// Every word that it waits, in any order, and every time at which it was resumed.
    all: Vec<Wait>,
    resumes: BTreeSet<Millis>,
}

impl Waits {
    pub fn ask(&mut self, wait: Wait, tool: Key) {
        push_sparingly(&mut self.all, wait);
        let keep_latest = |known: &mut Wait| {
            // Clients also tell of a question or a plan as a permission, which says less.
            let kind =
                if wait.call.is_some() && wait.call == known.call { wait.kind.max(known.kind) } else { wait.kind };
            let is_later = wait.seen.stamp.supersedes(Some(known.seen.stamp));
            if is_later || (wait.call.is_some() && wait.call == known.call) {
                *known = Wait { kind, ..if is_later { wait } else { *known } };
            }
        };
        let Some(call) = wait.call else { return keep_latest(self.by_tool.entry(tool).or_insert(wait)) };
        let (first, latest) = self.by_call.entry(call).or_insert((wait.seen, wait));
        keep_latest(latest);
        if first.stamp.supersedes(Some(wait.seen.stamp)) {
            *first = wait.seen;
        }
        keep_latest(self.latest.get_or_insert(wait));
    }

    pub fn answer(&mut self, call: Key, stamp: Stamp) {
        stamp.keep_latest(self.answered.entry(call).or_default());
    }

    pub fn resume(&mut self, stamp: Stamp) {
        stamp.keep_latest(&mut self.resumed);
        self.resumes.extend(stamp.at());
    }

    pub fn resumed_after(&self, time: Millis) -> Option<Millis> {
        self.resumes.range(time.saturating_add(1)..).next().copied()
    }

    pub fn all(&self) -> &[Wait] {
        &self.all
    }

    pub fn of_call(&self, call: Key) -> Option<Wait> {
        self.by_call.get(&call).map(|&(_, latest)| latest)
    }

    pub fn first_asked(&self, call: Key) -> Option<Stamp> {
        self.by_call.get(&call).map(|(first, _)| first.stamp)
    }

    pub fn answered(&self, call: Key) -> Option<Stamp> {
        self.answered.get(&call).copied().flatten()
    }

    /// The waits that cannot be found from an open call.
    pub fn untied(&self) -> impl Iterator<Item = Wait> {
        self.by_tool.values().copied().chain(self.latest.and_then(|latest| self.of_call(latest.call?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_that_is_also_told_as_a_permission_stays_a_question() {
        let wait = |kind, time| Wait {
            seen: Seen { stamp: Stamp::stated(time), ..Seen::default() },
            kind,
            call: Some(Key(1)),
        };
        let told = [wait(WaitKind::Question, 1), wait(WaitKind::Permission, 2)];
        for order in [[0, 1], [1, 0]] {
            let mut waits = Waits::default();
            order.into_iter().for_each(|index| waits.ask(told[index], Key::default()));
            assert_eq!(waits.of_call(Key(1)), Some(wait(WaitKind::Question, 2)));
            assert_eq!(waits.first_asked(Key(1)), Some(Stamp::stated(1)));
        }
    }
}
