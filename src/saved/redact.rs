//! Leaves out what people and agents wrote, and every path. What happened, when, and at what cost stays.

use crate::event::{Content, Description, HostSaid, Info, Place, Shown, SpawnRequest, Task, WorkflowReport};
use crate::hash::{Key, KeyMap};
use crate::journal::{Copyable, Delivery, Event, Journal, Told, Words, source_tag};
use crate::view::Diagnostic;
use std::sync::Arc;

/// The text of such an entry is in no record that can be reached.
const WITHHELD: Shown = Shown { part: 0, truncated: true };

/// Numbers things in the order in which they are met, so that equal ones stay equal and nothing else is told of them.
#[derive(Default)]
struct Numbers(KeyMap<u64>);

impl Numbers {
    fn of(&mut self, key: Key) -> u64 {
        let next = self.0.len() as u64 + 1;
        *self.0.entry(key).or_insert(next)
    }
}

#[derive(Default)]
pub(crate) struct Redactor {
    sources: Numbers,
    files: Numbers,
    /// A fingerprint would confirm a guess at its text.
    fingerprints: Numbers,
}

impl Redactor {
    fn source(&mut self, tag: u32) -> String {
        format!("source {}", self.sources.of(Key(tag.into())))
    }

    pub fn journal(&mut self, whole: &Journal) -> Journal {
        let mut redacted = Journal::default();
        for id in whole.ids() {
            let stream = redacted.open(&whole[id].address);
            for told in whole.events(id) {
                let Some((content, text)) = self.content(told) else { continue };
                let delivery =
                    Delivery { source: self.source(told.event.stamp.source).into(), ..told.delivery().clone() };
                // Namesakes are told apart by their records' places.
                let place = Place { len: 0, ..told.event.place };
                let key = if matches!(content, Content::Message { .. }) {
                    self.fingerprint(told.event.key)
                } else {
                    told.event.key
                };
                let Words([call, tool, _]) = told.words();
                let event = Event::new(told.event.stamp, place, key, content);
                redacted.put_back(stream, event, Words([call, tool, &text]), &delivery);
            }
            for &record in &whole[id].copyables {
                redacted.note_copyable(stream, Copyable { source: source_tag(&self.source(record.source)), ..record });
            }
        }
        redacted
    }

    pub fn diagnostic(&mut self, row: &Diagnostic) -> Diagnostic {
        let source = self.source(source_tag(&row.source));
        Diagnostic { source, message: "its details were left out with the content".to_owned(), ..row.clone() }
    }

    fn fingerprint(&mut self, key: Key) -> Key {
        if key == Key::default() { key } else { Key::of("withheld").and_number(self.fingerprints.of(key)) }
    }

    fn task(&mut self, task: &Option<Task>) -> Option<Task> {
        task.as_ref().map(|task| Task { preview: "".into(), shown: WITHHELD, whole: self.fingerprint(task.whole) })
    }

    /// What is kept of its content, and of its text besides its call. Each kind is named, so
    /// that a new one has to be thought about.
    fn content(&mut self, told: Told) -> Option<(Content, String)> {
        let (mut content, ids) = (told.event.content.clone(), told.text().unwrap_or_default());
        let text = match &mut content {
            Content::Host { said: HostSaid::Generated, .. } => return None,
            Content::Info { info, .. } => {
                // Clients make a title from the first prompt, and some take its very words.
                *info = Arc::new(Info { title: None, cwd: None, ..Info::clone(info) });
                String::new()
            }
            Content::Describe { profile, .. } => {
                *profile = Arc::new(Description {
                    fallback_name: None,
                    task: self.task(&profile.task),
                    ..Description::clone(profile)
                });
                String::new()
            }
            Content::Workflow { report, .. } => {
                *report = Arc::new(WorkflowReport { error: None, ..WorkflowReport::clone(report) });
                String::new()
            }
            Content::End { said, part, .. } => {
                (*said, *part) = (None, WITHHELD.part);
                ids.to_owned()
            }
            Content::Message { shown, whole, .. } => {
                (*shown, *whole) = (WITHHELD, self.fingerprint(*whole));
                String::new()
            }
            Content::ToolStart { shown, spawn, .. } => {
                let redacted =
                    |spawn: &SpawnRequest| Arc::new(SpawnRequest { task: self.task(&spawn.task), ..spawn.clone() });
                (*shown, *spawn) = (WITHHELD, spawn.as_deref().map(redacted));
                String::new()
            }
            Content::ToolEnd { shown, .. } => {
                *shown = WITHHELD;
                String::new()
            }
            Content::File { .. } => format!("file {}", self.files.of(Key::of(told.preview()))),
            Content::Validated { .. } | Content::Host { said: HostSaid::Verdict { .. }, .. } => String::new(),
            Content::Host { said: HostSaid::Renamed | HostSaid::Retired(_) | HostSaid::ParentState(_), .. }
            | Content::Opened
            | Content::Closed { .. }
            | Content::Client(_)
            | Content::Process { .. }
            | Content::CopiedFrom
            | Content::Mention { .. }
            | Content::SameAs
            | Content::Token(_)
            | Content::PartOf(_)
            | Content::Start(_)
            | Content::Lasted(_)
            | Content::AtPrompt
            | Content::Usage(_)
            | Content::Wait { .. }
            | Content::Answered
            | Content::Resume
            | Content::Alive
            | Content::Background { .. }
            | Content::Compacted
            | Content::ContextLimit(_)
            | Content::CostSoFar(_)
            | Content::Cost { .. } => ids.to_owned(),
        };
        Some((content, text))
    }
}
