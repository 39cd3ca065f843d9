//! Takes the facts of one record, and adds them to a batch as owned events.

use super::convert;
use crate::event::{
    Actor, Address, Batch, Content, CostScope, Directive, Ending, Fact, Header, Item, Lengths, Naming, Outcome, Parsed,
    Place, Repeat, Said, Shown, Sink, StatedTotal, Text, When, Who, Witness, weight,
};
use crate::hash::Key;
use crate::scan::{Clip, Position};
use crate::view::{DiagnosticCode, EntryKind, Millis, Reason, Status};
use std::sync::Arc;

/// How many of a batch's latest addresses are compared before another is added. A repeat costs only its room.
const RECENT_ADDRESSES: usize = 8;
/// Kept of an error, and of a verdict's message.
const MAX_ERROR_BYTES: usize = 2_000;
/// Keeps sums of costs within their integers.
const MAX_STATED_USD: f64 = 1e6;

/// Results and errors that are cut share a row of diagnostics, which has one message.
pub(crate) fn cut_message(max_result_bytes: usize) -> String {
    format!(
        "a result is longer than {max_result_bytes} bytes or an error longer than {MAX_ERROR_BYTES}, and only its start is kept"
    )
}

/// What is carried from one record of a source to the next.
pub(super) struct RecordState {
    source: Key,
    max_result_bytes: usize,
    /// The latest reply that came in parts, with its result so far.
    reply: Option<(u64, Arc<Said>)>,
}

impl RecordState {
    pub fn new(source: Key, max_result_bytes: usize) -> Self {
        Self { source, max_result_bytes, reply: None }
    }
}

pub(super) struct RecordSink<'a> {
    state: &'a mut RecordState,
    batch: &'a mut Batch,
    bytes: &'a [u8],
    place: Place,
    line: u64,
    /// The fingerprint of its bytes, once it has been needed.
    digest: Option<Key>,
    /// The first time that it stated. An event with another looks back.
    time: Option<Millis>,
    /// The record id that was last given a copy key.
    copy_noted: Option<u64>,
    has_owner: bool,
    /// Where the next event's text begins.
    text_from: usize,
}

impl<'a> RecordSink<'a> {
    pub fn new(state: &'a mut RecordState, batch: &'a mut Batch, bytes: &'a [u8], at: Position, len: u64) -> Self {
        let (place, line) = (Place { offset: at.offset, len: len.try_into().unwrap_or(u32::MAX) }, at.newlines + 1);
        let text_from = batch.text.len();
        Self {
            state,
            batch,
            bytes,
            place,
            line,
            digest: None,
            time: None,
            copy_noted: None,
            has_owner: false,
            text_from,
        }
    }

    pub fn finish(self) {
        if self.has_owner {
            self.batch.items.push(Item::Own(None));
        }
    }

    /// The same for a record that is delivered twice. Equal bytes are told apart by their time, or else their place.
    fn record_key(&mut self, header: &Header) -> Key {
        header.record_id.map(Key).unwrap_or_else(|| {
            let digest = *self.digest.get_or_insert_with(|| Key::of(self.bytes));
            match header.when {
                When::Stated(time) => digest.and_number(time as u64),
                When::Missing => digest.and_number(self.state.source.0).and_number(self.place.offset),
                When::Timeless => digest,
            }
        })
    }

    fn address(&mut self, session: Option<&str>, naming: Naming, name: Option<&str>) -> usize {
        let addresses = &mut self.batch.addresses;
        let mut recent = addresses.iter().enumerate().rev().take(RECENT_ADDRESSES);
        recent.find(|(_, known)| known.is(session, naming, name)).map(|(index, _)| index).unwrap_or_else(|| {
            addresses.push(Address::new(session, naming, name));
            addresses.len() - 1
        })
    }

    fn write(&mut self, text: Option<&str>) {
        self.batch.text.push_str(text.unwrap_or_default());
    }

    fn write_label(&mut self, text: Option<&str>) -> usize {
        let label = Clip::start_of(text.unwrap_or_default());
        self.batch.text.push_str(label);
        label.len()
    }

    fn write_call(&mut self, id: Option<&str>, tool: Option<&str>) -> Lengths {
        self.write(id);
        Lengths { id: id.map_or(0, str::len) as u32, tool: self.write_label(tool) as u16 }
    }

    fn write_preview(&mut self, text: Text) -> Shown {
        Shown { part: text.part(), truncated: text.write_preview(&mut self.batch.text) }
    }

    fn error(&mut self, text: Text) -> String {
        let Clip { text, cut } = text.take(MAX_ERROR_BYTES);
        if cut {
            self.problem(DiagnosticCode::ResultCut, &cut_message(self.state.max_result_bytes));
        }
        text
    }

    /// Adds an event, whose text is all that was written since the last. Without a key, it goes by its record.
    fn add(&mut self, header: &Header, who: Who, content: Content, key: Option<Key>) {
        let (naming, name) = if is_of_session(&content) { (Naming::Session, None) } else { who.agent.parts() };
        let stated = if let When::Stated(time) = header.when { Some(time) } else { None };
        let is_told_by_time =
            stated.is_some() && naming != Naming::Named && !matches!(content, Content::Start(_) | Content::End { .. });
        let key = key.unwrap_or_else(|| if is_told_by_time { Key::default() } else { self.record_key(header) });
        let may_be_copy = header.may_be_copy && stated.is_some() && !matches!(content, Content::Info { .. });
        let copy_key = header.record_id.filter(|&id| may_be_copy && self.copy_noted.replace(id) != Some(id));
        self.time = self.time.or(stated);
        let event = Parsed {
            address: self.address(who.session, naming, name),
            content,
            text: std::mem::replace(&mut self.text_from, self.batch.text.len())..self.batch.text.len(),
            key,
            when: header.when,
            channel: header.channel,
            format: header.format,
            replayed: header.replayed,
            looks_back: header.looks_back || stated != self.time,
            repeat: match (may_be_copy, header.echo) {
                (true, _) => Repeat::MayBeCopy,
                (_, true) => Repeat::Echo,
                _ => Repeat::No,
            },
            copy_key: copy_key
                .zip(stated)
                .map(|(id, time)| Key(id).and_number(if header.restamped { 0 } else { time as u64 })),
            place: self.place,
            line: self.line,
        };
        self.batch.items.push(Item::Event(event));
        if let Some(origin) = header.copied_from.as_deref().filter(|_| copy_key.is_some()) {
            self.write(Some(origin));
            self.add(header, who, Content::CopiedFrom, None);
        }
    }

    fn message(&mut self, header: &Header, who: Who, kind: EntryKind, text: Text) {
        let shown = self.write_preview(text);
        let key = self.record_key(header).and_number(kind as u64).and(&self.batch.text[self.text_from..]);
        let may_be_task = kind == EntryKind::Prompt && who.agent != Actor::Main;
        let whole = if may_be_task { Key(text.fingerprint()) } else { Key::default() };
        let blank = self.text_from == self.batch.text.len();
        self.add(header, who, Content::Message { kind, shown, whole, blank }, Some(key));
    }

    fn end(&mut self, header: &Header, who: Who, ending: Ending) {
        let Ending { outcome: status, reason, witness, turn_only, .. } = ending;
        let outcome = Outcome { status, reason, witness, turn_only, timeless: header.when == When::Timeless };
        let error = ending.error.map(|text| self.error(text));
        let earlier = self.state.reply.take_if(|(reply, _)| ending.reply == Some(*reply));
        let earlier = earlier.as_ref().and_then(|(_, said)| Some(&*said.result.as_ref()?.text));
        let said = convert::said(ending.result, error, earlier, self.state.max_result_bytes).map(Arc::new);
        if let Some(reply) = ending.reply.zip(said.clone()) {
            self.state.reply = Some(reply);
        }
        self.write(ending.call);
        let part = ending.result.or(ending.error).map_or(1, |text| text.part());
        self.add(header, who, Content::End { outcome, said, part }, None);
        if let Some(duration) = ending.duration {
            self.add(header, who, Content::Lasted(duration), None);
        }
    }
}

impl Sink for RecordSink<'_> {
    fn event(&mut self, header: &Header, who: Who, fact: Fact) {
        let mut key = None;
        let content = match fact {
            Fact::Session(info) => {
                let proves = header.when != When::Timeless || info.cwd.is_some() || info.permission_mode.is_some();
                Content::Info { info: Arc::new(convert::info(&info)), proves }
            }
            Fact::SessionStart => Content::Opened,
            Fact::SessionEnd => Content::Closed { replaced: false },
            Fact::SessionReplaced => Content::Closed { replaced: true },
            Fact::Client(state) => Content::Client(state),
            Fact::Process { alive } => Content::Process { alive },
            Fact::AtPrompt => Content::AtPrompt,
            Fact::Workflow(info) if info.id.is_empty() => return,
            Fact::Workflow(info) => {
                let error = info.error.filter(|_| info.outcome == Some(Status::Failed)).map(|text| self.error(text));
                Content::Workflow { report: Arc::new(convert::workflow_report(&info, error)), proves: true }
            }
            Fact::Describe(profile) => {
                // An agent that another names as its parent exists.
                if let Some(agent @ (Actor::Id(_) | Actor::Global(_))) = profile.parent {
                    self.add(header, Who { agent, ..who }, Content::Mention { proves: true }, None);
                }
                let proves = !profile.with_end || who.agent == Actor::Main;
                Content::Describe { profile: Arc::new(convert::description(who, &profile)), proves }
            }
            Fact::SameAs(other) => {
                self.write(Some(other));
                Content::SameAs
            }
            Fact::Token(token) => Content::Token(token),
            Fact::PartOf { owner, call } => {
                self.write(call);
                Content::PartOf(Arc::new(Address::of(owner)))
            }
            Fact::Start { cause, call } => {
                self.write(call);
                Content::Start(cause)
            }
            Fact::End(ending) => return self.end(header, who, ending),
            Fact::Message { kind, text } => return self.message(header, who, kind, text),
            Fact::ToolStart(start) => {
                key = Some(start.id.map_or_else(|| self.record_key(header).and(start.name), Key::of));
                let (lengths, shown) = (self.write_call(start.id, Some(start.name)), self.write_preview(start.input));
                let spawn = start.spawn.map(|spawn| Arc::new(convert::spawn_request(&spawn)));
                Content::ToolStart { lengths, shown, implied: start.implied, spawn }
            }
            Fact::ToolEnd(end) => {
                key = Some(end.id.map_or_else(|| self.record_key(header), Key::of));
                let (lengths, shown) = (self.write_call(end.id, end.name), self.write_preview(end.output));
                Content::ToolEnd { lengths, shown, implied: end.implied, status: end.status }
            }
            Fact::Usage(usage) => {
                key = Some(usage.id.map_or_else(|| self.record_key(header), Key::of));
                self.write_label(usage.model);
                Content::Usage(convert::counts(&usage))
            }
            Fact::Wait { kind, tool, call } => Content::Wait { lengths: self.write_call(call, tool), kind },
            Fact::Answered(call) => {
                self.write(Some(call));
                Content::Answered
            }
            Fact::Resume => Content::Resume,
            Fact::Alive => Content::Alive,
            Fact::Background { task, running } => {
                self.write(Some(task));
                Content::Background { running }
            }
            Fact::File(file) => {
                key = Some(Key::of(file.call));
                let lengths = self.write_call(Some(file.call), None);
                self.write(Some(file.path));
                Content::File { lengths, action: file.action, done: file.done }
            }
            Fact::Compacted => Content::Compacted,
            Fact::ContextLimit(limit) => Content::ContextLimit(limit),
            Fact::Cost(cost) if cost.usd > MAX_STATED_USD => {
                return self
                    .problem(DiagnosticCode::InvalidCount, "a cost is over a million dollars, and was left out");
            }
            Fact::Cost(cost) => {
                self.write_label(cost.model);
                let nano_usd = (cost.usd * 1e9).round() as u64;
                match cost.scope {
                    CostScope::Reply(id) => Content::Cost { nano_usd, reply: Key::of(id) },
                    CostScope::Session(tokens) => Content::CostSoFar(StatedTotal { nano_usd, weight: weight(tokens) }),
                }
            }
            Fact::Validated { passed, message } => {
                if !passed {
                    let ending = Ending { reason: Reason::Rejected, ..Ending::new(Status::Failed, Witness::Runtime) };
                    self.end(header, who, ending.saying(Some(message)));
                }
                // The ending of a rejection has told of any cut.
                let message = if passed { self.error(message) } else { message.take(MAX_ERROR_BYTES).text };
                self.write(Some(&message));
                Content::Validated { passed }
            }
        };
        self.add(header, who, content, key);
    }

    fn directive(&mut self, directive: Directive) {
        self.has_owner |= matches!(directive, Directive::Own(_));
        self.batch.items.push(match directive {
            Directive::Own(owner) => Item::Own(Some(owner.into())),
            Directive::Prune(owner) => Item::Prune(owner.into()),
            Directive::Backfill { owner, done } => Item::Backfill { owner: owner.into(), done },
        });
    }

    fn problem(&mut self, code: DiagnosticCode, message: &str) {
        self.batch.report(code, self.line, message, 1);
    }
}

fn is_of_session(content: &Content) -> bool {
    use Content::{Client, Closed, CopiedFrom, Info, Opened, Process, Workflow};
    matches!(content, Info { .. } | Opened | Closed { .. } | Client(_) | Process { .. } | CopiedFrom | Workflow { .. })
}
