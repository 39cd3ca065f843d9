//! When each agent and workflow has to be looked at again.

use crate::derive::Subject;
use crate::identity::{MAIN, SessionId};
use crate::view::Millis;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(super) struct Timers {
    by_time: BTreeSet<(Millis, SessionId, Subject)>,
    by_subject: BTreeMap<(SessionId, Subject), Millis>,
}

impl Timers {
    pub fn next(&self) -> Option<Millis> {
        self.by_time.first().map(|&(at, ..)| at)
    }

    /// Waking early is harmless, so a later time waits for the one that is set. That spares the host a new timer for each event.
    pub fn wake_by(&mut self, session: SessionId, subject: Subject, at: Option<Millis>) {
        let set = self.by_subject.get(&(session, subject)).copied();
        if let Some(at) = at.filter(|&at| set.is_none_or(|set| at < set)) {
            if let Some(set) = self.by_subject.insert((session, subject), at) {
                self.by_time.remove(&(set, session, subject));
            }
            self.by_time.insert((at, session, subject));
        }
    }

    pub fn take_due(&mut self, now: Millis) -> Option<(SessionId, Subject)> {
        self.next().filter(|&at| at <= now)?;
        let (_, session, subject) = self.by_time.pop_first()?;
        self.by_subject.remove(&(session, subject));
        Some((session, subject))
    }

    pub fn forget(&mut self, session: SessionId) {
        let own =
            self.by_subject.range((session, Subject::Agent(MAIN))..).take_while(|((other, _), _)| *other == session);
        for (subject, at) in own.map(|(&(_, subject), &at)| (subject, at)).collect::<Vec<_>>() {
            self.by_subject.remove(&(session, subject));
            self.by_time.remove(&(at, session, subject));
        }
    }
}
