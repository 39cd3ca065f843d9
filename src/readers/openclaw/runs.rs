//! What must be remembered of each OpenClaw run: whose it is, and the reply that it is streaming.

use crate::event::{Text, When, Who};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{EntryKind, Millis, Status};

#[derive(Default)]
pub(super) struct Runs {
    by_id: KeyMap<Run>,
    /// For each session key, the run that started last.
    latest: KeyMap<Key>,
}

#[derive(Default)]
pub(super) struct Run {
    /// Its session key, which not every event has.
    pub key: Option<String>,
    /// It was shown under its run id, for want of a key.
    pub keyless: bool,
    /// The gateway's record of it as a task has been read.
    pub has_task: bool,
    /// The record id of its first `start`. Any other is a retry.
    pub first_start: Option<u64>,
    /// How its latest attempt ended.
    pub outcome: Option<Status>,
    /// When the next run of its session started.
    pub replaced_at: Option<Millis>,
    pub reply: Reply,
}

impl Runs {
    pub fn get(&mut self, id: &str) -> &mut Run {
        self.by_id.entry(Key::of(id)).or_default()
    }

    /// Notes that this run is its session's from now on.
    pub fn take_over(&mut self, id: &str, time: Option<Millis>) {
        let Some(session) = self.get(id).key.as_ref().map(Key::of) else { return };
        let earlier = self.latest.insert(session, Key::of(id)).filter(|&run| run != Key::of(id));
        if let Some(earlier) = earlier.and_then(|run| self.by_id.get_mut(&run)) {
            earlier.replaced_at = time;
        }
    }
}

/// Every `assistant` event restates the reply so far. It becomes one entry, once it is over.
#[derive(Default)]
pub(super) struct Reply {
    text: String,
    /// The time and sequence number of its latest event, and that event's record id.
    latest: (Option<Millis>, Option<u32>),
    record_id: Option<u64>,
}

impl Reply {
    pub fn extend(&mut self, who: Who, event: Value, out: &mut Out) {
        let (data, place) = (event.get("data"), (event.get("ts").time(), event.get("seq").count()));
        if place.1.is_some() && place <= self.latest {
            return;
        }
        if let Some(text) = data.get("text").str() {
            if !data.get("replace").is_true() && !text.starts_with(self.text.trim_end()) {
                self.finish(who, event, out);
            }
            self.text = text.into();
        } else if let Some(delta) = data.get("delta").str() {
            self.text.push_str(delta);
        }
        (self.latest, self.record_id) = (place, out.header.record_id);
    }

    /// Makes the entry, and gives its text. `event` is a later record, which does not hold it.
    pub fn finish<'a>(&mut self, who: Who, event: Value<'a>, out: &mut Out) -> Option<Text<'a>> {
        if self.text.is_empty() {
            return None;
        }
        let text = Text::derived(std::mem::take(&mut self.text), event.missing());
        let current = (out.header.when, out.header.record_id);
        (out.header.when, out.header.record_id) = (When::from(self.latest.0), self.record_id);
        out.say(who, EntryKind::Text, text);
        (out.header.when, out.header.record_id) = current;
        Some(text)
    }
}
