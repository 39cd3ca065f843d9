//! The output of `codex exec --json`: the top thread only, with no times, and with items numbered afresh in each run.

use super::items::Items;
use super::tokens;
use crate::event::{Cause, Ending, Fact, Text, Usage, Who, Witness};
use crate::hash::Key;
use crate::readers::{Out, Reader};
use crate::scan::Value;
use crate::view::{EntryKind, Status};

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Exec>::default()
}

#[derive(Default)]
struct Exec {
    thread: Option<String>,
    /// How many runs this source has held.
    runs: u64,
    turns: u64,
    items: Items,
}

impl Reader for Exec {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        let (kind, item) = (record.get("type").tag(), record.get("item"));
        let is_ours = match kind {
            b"thread.started" => record.get("thread_id").is_present(),
            b"turn.started" | b"turn.completed" | b"turn.failed" => true,
            b"item.started" | b"item.updated" | b"item.completed" => item.is_object(),
            b"error" => self.thread.is_some() && record.get("message").is_string() && record.members().count() == 2,
            _ => false,
        };
        if !is_ours {
            return false;
        }
        if kind == b"thread.started" {
            *self =
                Self { thread: record.get("thread_id").str().map(Into::into), runs: self.runs + 1, ..Self::default() };
        }
        let Some(thread) = self.thread.as_deref() else {
            out.missing_id("a line of codex exec has no thread.started with a thread id before it");
            return true;
        };
        self.turns += u64::from(kind == b"turn.started");
        let (who, turn) = (Who::main(thread), Key::of(thread).and_number(self.runs).and_number(self.turns));
        out.header.echo = true;
        match kind {
            b"turn.started" => out.start(who, Cause::Start),
            b"turn.completed" => {
                // It is the thread's total, which a resumed run carries on.
                if let Some(total) = tokens::usage(record.get("usage")) {
                    out.emit(who, Fact::Usage(Usage { id: Some(thread), aside: true, ..total }));
                }
                let result = self.items.end_turn().map(|text| Text::derived(text, record.missing()));
                out.emit(who, Fact::End(Ending::new(Status::Completed, Witness::Itself).saying(result)));
            }
            b"turn.failed" => {
                self.items.end_turn();
                let error = Text::given(record.get("error").get("message"));
                out.emit(who, Fact::End(Ending::new(Status::Failed, Witness::Itself).saying(error)));
            }
            // It may be retried, and ends nothing.
            b"error" => out.say(who, EntryKind::Error, Text::of(record.get("message"))),
            b"item.started" => self.items.start(who, &item_id(turn, item), item, out),
            b"item.completed" => self.items.complete(who, &item_id(turn, item), item, out),
            _ => out.emit(who, Fact::Alive),
        }
        true
    }
}

/// Each run has an `item_0`, and may be in a source of its own, so the id takes in what the item is about.
fn item_id(turn: Key, item: Value) -> String {
    let Key(about) =
        ["type", "tool", "command", "prompt"].iter().fold(turn, |key, field| key.and(item.get(field).tag()));
    format!("{}-{:08x}", item.get("id").str().unwrap_or("item"), about as u32)
}
