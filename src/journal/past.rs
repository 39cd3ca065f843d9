//! The journal as it would be had only the records up to some time been read.

use super::{Delivery, Event, Journal, StreamId};
use crate::event::{Content, Grade, HostSaid, Stamp, WorkflowReport};
use crate::view::Millis;
use std::sync::Arc;

impl Journal {
    /// A copy of these streams up to `time`, as history. Events keep their order of arrival.
    pub fn until(&self, time: Millis, streams: impl IntoIterator<Item = StreamId>) -> Self {
        let mut past = Self { seq: self.seq, ..Self::default() };
        for stream in streams.into_iter().map(|id| &self[id]) {
            let mut kept =
                (0..stream.len()).filter_map(|index| Some((index, as_of(stream.event(index), time)?))).peekable();
            let copyables = stream.copyables.iter().filter(|record| record.time <= time);
            if kept.peek().is_none() && copyables.clone().next().is_none() {
                continue;
            }
            let id = past.open(&stream.address);
            for owner in stream.owners.iter() {
                past.add_owner(id, owner);
            }
            copyables.for_each(|&record| past.note_copyable(id, record));
            for (index, event) in kept {
                let delivery = Delivery { arrived: time, heard: None, ..stream.delivery(index).clone() };
                past.put_back(id, event, stream.words(index), &delivery);
            }
        }
        past
    }
}

/// What an event tells at `time`. One that is undated may describe an agent that exists by then, and does no more.
fn as_of(event: &Event, time: Millis) -> Option<Event> {
    let stamp = Stamp { live: false, ..event.stamp };
    if stamp.at().is_some_and(|at| at <= time) {
        return Some(Event::new(stamp, event.place, event.key, event.content.clone()));
    }
    let content = match &event.content {
        Content::Host { said: HostSaid::Renamed | HostSaid::Generated, .. } => event.content.clone(),
        _ if stamp.firm().is_some() => return None,
        Content::SameAs | Content::Token(_) | Content::PartOf(_) => event.content.clone(),
        Content::Info { info, .. } => Content::Info { info: info.clone(), proves: false },
        Content::Describe { profile, .. } => Content::Describe { profile: profile.clone(), proves: false },
        Content::Workflow { report, .. } => {
            let WorkflowReport { id, name, phases, .. } = WorkflowReport::clone(report);
            Content::Workflow {
                report: Arc::new(WorkflowReport { id, name, phases, ..WorkflowReport::default() }),
                proves: false,
            }
        }
        _ => return None,
    };
    Some(Event::new(Stamp { grade: Grade::Undated, ..stamp }, event.place, event.key, content))
}
