//! What some bytes of a file say about it.

use super::{FilePath, FileRole, Owner, store_and_layout};
use crate::event::{Actor, Directive, Fact, Header, Sink, Who};
use crate::readers::{Framing, Readers};
use crate::scan::{Loss, Position, Records, Value};
use crate::view::{DiagnosticCode, EntryKind};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::sync::Arc;

/// A file in which no reader claims a record that starts this early is no event source.
const SEARCHED_BYTES: u64 = 1 << 20;

struct EachRecord<F>(F);

impl<F: FnMut(Value) -> bool> Records for EachRecord<F> {
    fn record(&mut self, record: Value, _: Position, _: u64) -> bool {
        self.0(record)
    }

    fn loss(&mut self, _: Loss, _: Position) {}
}

/// Calls `read` on each whole record, and gives the offset of the first byte that is not judged yet.
fn each_record(bytes: &[u8], whole: bool, read: impl FnMut(Value) -> bool) -> u64 {
    let mut framing = Framing::new(0, usize::MAX);
    framing.push(bytes, whole, &mut EachRecord(read));
    framing.position().offset
}

/// Whether a file that was found in a folder may be passed on. `None` asks for more of it than `head`.
///
/// A producer's transcript is taken on its name, so that damage to it is reported. Any other file needs a record that
/// a reader claims, since settings and credentials lie in the same folders. The exception is a log in which no JSON
/// string begins: it holds no program's data, and is how a source looks when it is new, or filled with zeros by a crash.
pub(crate) fn is_event_source(path: &str, head: &[u8], whole: bool) -> Option<bool> {
    let file = FilePath::new(path);
    if store_and_layout(&file).is_some_and(|(_, layout)| layout.role != FileRole::State) {
        return Some(true);
    }
    let mut readers = Readers::new(Arc::new(path.into()));
    let mut is_claimed = false;
    let judged = each_record(head, whole, |record| {
        is_claimed = is_claimed || readers.read(None, record, &mut Summaries::default());
        is_claimed
    });
    let holds_no_data = file.is_log() && !head.contains(&b'"');
    let is_searched = whole || judged >= SEARCHED_BYTES || (holds_no_data && head.len() as u64 >= SEARCHED_BYTES);
    (is_claimed || is_searched).then_some(is_claimed || holds_no_data)
}

/// Whose a file is, where its path does not say. `None` until `head` holds a record that tells.
pub(crate) fn owner_of(path: &str, head: &[u8]) -> Option<Owner> {
    let (store, layout) = store_and_layout(&FilePath::new(path))?;
    let mut owner = None;
    each_record(head, false, |record| {
        owner = owner.take().or_else(|| (store.owner)(&layout, record));
        true
    });
    owner
}

/// What a list of sessions shows of one.
#[derive(Debug, Default, PartialEq, Serialize)]
pub(crate) struct Summary {
    pub id: String,
    pub producer: &'static str,
    /// The latest title that its client gave it.
    pub title: Option<String>,
    /// The start of its first prompt, or what else can stand for a title.
    pub opening: Option<String>,
    pub cwd: Option<String>,
}

#[derive(Default)]
struct Summaries {
    list: Vec<Summary>,
    index_by_id: FxHashMap<String, usize>,
}

impl Sink for Summaries {
    fn event(&mut self, header: &Header, who: Who, fact: Fact) {
        let Some(id) = who.session else { return };
        let index = self.index_by_id.get(id).copied().unwrap_or_else(|| {
            self.index_by_id.insert(id.into(), self.list.len());
            self.list.push(Summary { id: id.into(), producer: header.format.producer(), ..Summary::default() });
            self.list.len() - 1
        });
        let summary = &mut self.list[index];
        let opening = match fact {
            Fact::Session(info) => {
                summary.title = info.title.map(Into::into).or(summary.title.take());
                summary.cwd = summary.cwd.take().or(info.cwd.map(Into::into));
                None
            }
            _ if who.agent != Actor::Main || summary.opening.is_some() => None,
            Fact::Message { kind: EntryKind::Prompt, text } => Some(text),
            Fact::Describe(profile) => profile.task,
            _ => None,
        };
        if let Some(text) = opening {
            summary.opening = text.preview().text.lines().next().map(Into::into);
        }
    }

    fn directive(&mut self, _: Directive) {}

    fn problem(&mut self, _: DiagnosticCode, _: &str) {}
}

/// The sessions that the records in `bytes` name, in order. Records that are cut off are passed over.
pub(crate) fn sessions_in(path: &str, bytes: &[u8]) -> Vec<Summary> {
    let (mut readers, mut summaries) = (Readers::new(Arc::new(path.into())), Summaries::default());
    each_record(bytes, true, |record| readers.read(None, record, &mut summaries));
    summaries.list
}
