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
    /// Indexes into `all`: by run id, and by session key for the run that started last.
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
    /// When the next run of its session started.
    pub replaced_at: Option<Millis>,
    pub reply: Reply,
}

impl Run {
    fn session(&self) -> Option<u64> {
        self.key.as_ref().map(|key| fingerprint(1, key))
    }
}

impl Runs {
    pub fn get(&mut self, id: &str) -> &mut Run {
        let id = fingerprint(0, id);
        let at = self.index.get(id).map(|at| at as usize).unwrap_or_else(|| {
            if self.all.len() >= self.sweep_at {
                self.sweep();
            }
            self.index.insert(id, self.all.len() as u32);
            self.all.push(Run { id, ..Run::default() });
            self.all.len() - 1
        });
        &mut self.all[at]
    }

    /// Notes that this run is its session's from now on.
    pub fn take_over(&mut self, id: &str, time: Option<Millis>) {
        let Some(at) = self.index.get(fingerprint(0, id)) else { return };
        let session = self.all[at as usize].session();
        if let Some(earlier) = session.and_then(|session| self.index.insert(session, at)).filter(|&run| run != at) {
            self.all[earlier as usize].replaced_at = time;
        }
    }

    fn sweep(&mut self) {
        let recent = self.all.len().saturating_sub(KEPT);
        self.index = Table::default();
        for (at, run) in std::mem::take(&mut self.all).into_iter().enumerate() {
            if at >= recent || (run.outcome.is_none() && run.replaced_at.is_none()) {
                let session = run.session().filter(|_| run.first_start.is_some() && run.replaced_at.is_none());
                for key in [run.id, session.unwrap_or(run.id)] {
                    self.index.insert(key, self.all.len() as u32);
                }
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
