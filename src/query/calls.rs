//! A tool call in whole. The model knows where its records are, and their reader is asked again what they hold.

use super::files::resolve;
use super::owned;
use crate::derive::Scene;
use crate::event::{Content, Directive, Fact, Header, Sink, Text, Who};
use crate::facts::{Half, Seen};
use crate::identity::AgentId;
use crate::journal::Told;
use crate::readers::Readers;
use crate::scan::with_json;
use crate::view::{CallRecords, CallTexts, DiagnosticCode, Entry, EntryKind, FileAction, FileEdit};
use std::sync::Arc;

impl Scene<'_> {
    pub fn call_records(&self, agent: AgentId, entry_id: &str) -> Option<CallRecords> {
        let wanted = u64::from_str_radix(entry_id, 16).ok()?;
        let mut calls = self.lines(agent, 0..self.known(agent).log.len()).filter_map(|told| self.call_of(told));
        let (key, call) =
            calls.rfind(|(key, _)| [0, 1].into_iter().any(|half| { key.and_number(half).0 } == wanted))?;
        let entry = |half: Option<Half>| half.map(|half| self.entry(half.agent, self.journal().get(half.event)));
        let (start, result, cwd) = (entry(call.start), entry(call.end), self.facts.cwd.text());
        let mut records =
            CallRecords { opening: None, call: start, result, others: Vec::new(), edits: Vec::new(), cwd: owned(cwd) };
        let place = |told: Told| {
            self.blank_entry(agent, key, EntryKind::Notice, Seen { event: told.id, stamp: told.event.stamp })
        };
        for told in self.file_events(agent).filter(|told| told.event.key == key) {
            let Content::File { action, .. } = told.event.content else { continue };
            let edit = FileEdit { path: resolve(cwd, told.preview()), action, old: None, new: None, diff: None };
            if action != FileAction::Read && !records.edits.contains(&edit) {
                records.edits.push(edit);
            }
            if action != FileAction::Read && !records.entries().any(|entry| is_in(told, entry)) {
                records.others.push(place(told));
            }
        }
        let opening = self.first_in_source(agent, self.journal().stamp(call.start.or(call.end)?.event).source);
        records.opening = opening.filter(|&told| !records.entries().any(|entry| is_in(told, entry))).map(place);
        Some(records)
    }

    fn first_in_source(&self, agent: AgentId, source: u32) -> Option<Told<'_>> {
        let journal = self.journal();
        let first_of = |stream| journal.events(stream).find(|told| told.event.stamp.source == source);
        let streams = self.evidence.identity.roster.streams(self.seat(agent));
        streams.filter_map(first_of).min_by_key(|told| told.event.place.offset)
    }
}

fn is_in(told: Told, entry: &Entry) -> bool {
    (&*told.delivery().source, { told.event.place.offset }) == (&entry.source, entry.offset)
}

impl CallRecords {
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.call.iter().chain(&self.result).chain(&self.others)
    }
}

/// Keeps what a reader tells of one call.
struct Listener<'a> {
    id: Option<&'a str>,
    cwd: Option<&'a str>,
    output: Option<String>,
    /// Those of the record that is being read.
    edits: Vec<FileEdit>,
}

impl Sink for Listener<'_> {
    fn event(&mut self, _: &Header, _: Who, fact: Fact) {
        let whole = |text: Text| text.take(usize::MAX).text;
        match fact {
            Fact::ToolEnd(end) if end.id == self.id && (!end.implied || self.output.is_none()) => {
                self.output = Some(whole(end.output));
            }
            Fact::File(file) if Some(file.call) == self.id && file.action != FileAction::Read => {
                self.edits.push(FileEdit {
                    path: resolve(self.cwd, file.path),
                    action: file.action,
                    old: file.old.map(whole),
                    new: file.new.map(whole),
                    diff: file.diff.map(whole),
                })
            }
            _ => {}
        }
    }

    fn directive(&mut self, _: Directive) {}

    fn problem(&mut self, _: DiagnosticCode, _: &str) {}
}

/// Reads the output and the edits of the call with this id from its records, each given with the name of its source.
///
/// Several records may tell of one file. The first that gives any text for it is kept.
pub fn read_call(id: Option<&str>, cwd: Option<&str>, records: &[(&str, &str)]) -> CallTexts {
    let (mut listener, mut edits) = (Listener { id, cwd, output: None, edits: Vec::new() }, Vec::<FileEdit>::new());
    let has_text = |edit: &FileEdit| edit.old.is_some() || edit.new.is_some() || edit.diff.is_some();
    for of_source in records.chunk_by(|a, b| a.0 == b.0) {
        let mut readers = Readers::new(Arc::new(of_source[0].0.to_owned()));
        for (_, record) in of_source {
            with_json(record.as_bytes(), |record| readers.read(None, record, &mut listener));
            let mut told = std::mem::take(&mut listener.edits);
            told.retain(|new| !edits.iter().any(|known| known.path == new.path && (has_text(known) || !has_text(new))));
            edits.retain(|known| !told.iter().any(|new| new.path == known.path));
            edits.append(&mut told);
        }
    }
    CallTexts { output: listener.output, edits }
}
