//! What must be remembered of each OpenClaw run: whose it is, and the reply that it is streaming.

use crate::event::{Text, When, Who};
use crate::hash::{Table, fingerprint};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{EntryKind, Millis, Status};

/// How many runs are remembered after they have ended, for their retries and late events.
const KEPT: usize = 1_024;

#[derive(Default)]
pub(super) struct Runs {
    index: Table,
    all: Vec<Run>,
    sweep_at: usize,
}

#[derive(Default)]
pub(super) struct Run {
    id: u64,
    /// Its session key, which not every event has.
    pub key: Option<String>,
    /// It was shown under its run id, for want of a key.
    pub keyless: bool,
    /// The record id of its first `start`. Any other is a retry.
    pub first_start: Option<u64>,
    /// How its latest attempt ended.
    pub outcome: Option<Status>,
    pub reply: Reply,
}

impl Runs {
    pub fn get(&mut self, id: &str) -> &mut Run {
        let id = fingerprint(0, id);
        let at = self.index.get(&id).map(|&at| at as usize).unwrap_or_else(|| {
            if self.all.len() >= self.sweep_at {
                self.sweep();
            }
            self.index.insert(id, self.all.len() as u32);
            self.all.push(Run { id, ..Run::default() });
            self.all.len() - 1
        });
        &mut self.all[at]
    }

    fn sweep(&mut self) {
        let recent = self.all.len().saturating_sub(KEPT);
        self.index.clear();
        for (at, run) in std::mem::take(&mut self.all).into_iter().enumerate() {
            if at >= recent || run.outcome.is_none() {
                self.index.insert(run.id, self.all.len() as u32);
                self.all.push(run);
            }
        }
        self.sweep_at = 2 * self.all.len() + KEPT;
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
            self.text.push_str(&delta);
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
        out.say(who, EntryKind::Text, text.clone());
        (out.header.when, out.header.record_id) = current;
        Some(text)
    }
}
