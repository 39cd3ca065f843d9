//! Turns one source's bytes into batches of owned events. It knows nothing of any model, and can run on any thread.

mod convert;
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) mod piece;
mod record;

pub(crate) use record::cut_message;

use crate::event::{Batch, Item};
use crate::hash::Key;
use crate::options::Options;
use crate::readers::{Format, Framing, ReaderMemory, Readers};
use crate::saved;
use crate::scan::{Flaw, Loss, Position, Records, Value};
use crate::view::DiagnosticCode;
use record::{RecordSink, RecordState};
use std::sync::Arc;

/// How many of a source's first bytes are kept, to say what it looks like if it turns out to hold no events.
const HEAD_BYTES: usize = 16;

pub(crate) struct Parser {
    framing: Framing,
    reading: Reading,
    head: Vec<u8>,
    /// The bytes so far of a source that is a saved model, until it is whole.
    saved: Option<Vec<u8>>,
    /// Its name is that of a file of records, so it is damaged if it holds no JSON at all.
    promises_records: bool,
    max_record_bytes: usize,
}

const _: () = {
    const fn is_send<T: Send>() {}
    is_send::<(Parser, Batch)>();
};

/// How the next bytes are to be read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Expectation {
    /// Detected for each record unless given.
    pub format: Option<Format>,
    /// It is no fault of the source's if it holds no events.
    pub optional: bool,
}

/// What is remembered between the records of a source.
struct Reading {
    readers: Readers,
    records: RecordState,
    recognised: bool,
    saw_json: bool,
    saw_loss: bool,
    /// Its losses while it may still turn out to be no event source at all: the kind, the first line and the count.
    withheld: Vec<(Loss, u64, u64)>,
}

impl Parser {
    /// A parser for the source with this name, whose next byte is at `offset`.
    pub fn new(source: &str, offset: u64, options: &Options) -> Self {
        let reading = Reading {
            readers: Readers::new(Arc::new(source.to_owned())),
            records: RecordState::new(Key::of(source), options.max_result_bytes),
            recognised: false,
            saw_json: false,
            saw_loss: false,
            withheld: Vec::new(),
        };
        let (framing, max_record_bytes) = (Framing::new(offset, options.max_record_bytes), options.max_record_bytes);
        let promises_records = [".jsonl", ".ndjson", ".meta.json"].iter().any(|ending| source.ends_with(ending));
        Self { framing, reading, head: Vec::new(), saved: None, promises_records, max_record_bytes }
    }

    /// Adds the events of every record that is whole to `batch`, and keeps the rest.
    pub fn push(&mut self, bytes: &[u8], expectation: Expectation, batch: &mut Batch) {
        let earlier = self.head.len();
        self.head.extend(bytes.iter().take(HEAD_BYTES - earlier));
        if self.head.starts_with(saved::MAGIC) {
            return self.gather_saved(earlier, bytes, batch);
        }
        let mut intake = Intake { reading: &mut self.reading, expectation, batch };
        self.framing.push(bytes, false, &mut intake);
    }

    /// `earlier` is how many bytes of the head came before these.
    fn gather_saved(&mut self, earlier: usize, bytes: &[u8], batch: &mut Batch) {
        if earlier < saved::MAGIC.len() {
            self.saved = Some(self.head[..earlier].to_vec());
        }
        self.saved.iter_mut().for_each(|saved| saved.extend_from_slice(bytes));
        batch.items.extend(self.saved.take_if(|bytes| saved::is_whole(bytes)).map(Item::Saved));
    }

    /// Whether the bytes from `offset` can be read without those before.
    pub fn can_resume_at(&self, offset: u64) -> bool {
        self.framing.is_at_rest() && self.framing.position().offset == offset && self.reading.readers.can_resume()
    }

    pub fn newlines(&self) -> u64 {
        self.framing.position().newlines
    }

    pub fn reader_memory(&mut self) -> ReaderMemory {
        self.reading.readers.memory()
    }

    /// Takes up a source where another parser could have resumed, after this many newlines.
    pub fn follow(&mut self, newlines: u64, memory: ReaderMemory) {
        self.framing.follow(newlines);
        self.reading.readers.follow(memory);
        self.reading.recognised = true;
    }

    /// Reads what only the source's end completes, and says so if nothing in it was an event.
    pub fn finish(mut self, expectation: Expectation, batch: &mut Batch) {
        if self.head.starts_with(saved::MAGIC) {
            return batch.items.extend(self.saved.map(Item::Saved));
        }
        let mut intake = Intake { reading: &mut self.reading, expectation, batch };
        self.framing.push(b"", true, &mut intake);
        let Reading { recognised, saw_json, saw_loss, .. } = self.reading;
        let is_excused = expectation.optional && (saw_json || !self.promises_records);
        if !recognised && !is_excused && (saw_json || saw_loss) {
            let text = if saw_json { "other JSON" } else { "text that holds no whole JSON record" };
            let kind = binary_kind(&self.head).unwrap_or(text);
            let message = format!("no events were recognised in it: it looks like {kind}");
            batch.report(DiagnosticCode::UnrecognisedSource, 0, message, 1);
        }
    }

    /// Goes on at `offset`, since the bytes from `missing_from` never arrived.
    pub fn skip(&mut self, missing_from: u64, offset: u64, batch: &mut Batch) {
        let message = format!("bytes {missing_from} to {offset} never arrived");
        batch.report(DiagnosticCode::Gap, self.framing.position().newlines + 1, message, 1);
        self.framing.restart(offset, self.max_record_bytes);
    }

    /// The size of the unfinished record that it holds.
    pub fn held_bytes(&self) -> usize {
        self.framing.held_bytes() + self.saved.as_ref().map_or(0, Vec::len)
    }
}

/// What a source that begins with these bytes looks like, if that is not text.
fn binary_kind(head: &[u8]) -> Option<&'static str> {
    match head {
        [0x1F, 0x8B, ..] => Some("gzip-compressed data; decompress it first"),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => Some("zstd-compressed data; decompress it first"),
        [b'P', b'K', 3, 4, ..] | [b'B', b'Z', b'h', ..] | [0xFD, b'7', b'z', ..] => {
            Some("a compressed archive; unpack it first")
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => None,
        _ => head.iter().any(|&byte| byte < 8 || byte == 0x89).then_some("binary data"),
    }
}

/// Takes the framer's records to their reader.
struct Intake<'a> {
    reading: &'a mut Reading,
    expectation: Expectation,
    batch: &'a mut Batch,
}

const FLAWS: [(Flaw, DiagnosticCode, &str); 3] = [
    (Flaw::Text, DiagnosticCode::InvalidText, "text that is not valid Unicode was replaced with U+FFFD"),
    (Flaw::Time, DiagnosticCode::InvalidTime, "a time is unreadable or outside 1970 to 2200, and was left out"),
    (Flaw::Count, DiagnosticCode::InvalidCount, "a count is not a whole number below 2^32, and was left out"),
];

impl Records for Intake<'_> {
    fn record(&mut self, record: Value, at: Position, len: u64) -> bool {
        let Reading { readers, records, .. } = self.reading;
        let mut sink = RecordSink::new(records, self.batch, record.raw(), at, len);
        let recognised = readers.read(self.expectation.format, record, &mut sink);
        sink.finish();
        self.reading.saw_json = true;
        if !recognised {
            return false;
        }
        if !std::mem::replace(&mut self.reading.recognised, true) {
            for (loss, line, count) in std::mem::take(&mut self.reading.withheld) {
                report_loss(self.batch, loss, line, count);
            }
        }
        if record.has_any_flaw() {
            for (_, code, message) in FLAWS.into_iter().filter(|&(flaw, ..)| record.has_flaw(flaw)) {
                self.batch.report(code, at.newlines + 1, message, 1);
            }
        }
        true
    }

    fn loss(&mut self, loss: Loss, at: Position) {
        let reading = &mut *self.reading;
        reading.saw_loss = true;
        // Until something is recognised, stray text says no more than the one error at the source's end will.
        let is_telling = !self.expectation.optional && matches!(loss, Loss::TooLarge | Loss::TooDeep);
        if reading.recognised || is_telling {
            return report_loss(self.batch, loss, at.newlines + 1, 1);
        }
        match reading.withheld.iter_mut().find(|(known, ..)| *known == loss) {
            Some((.., count)) => *count += 1,
            None => reading.withheld.push((loss, at.newlines + 1, 1)),
        }
    }
}

fn report_loss(batch: &mut Batch, loss: Loss, line: u64, count: u64) {
    let (code, message) = match loss {
        Loss::Broken => {
            (DiagnosticCode::BrokenRecord, "a record is cut off or is not valid JSON or protobuf, and was skipped")
        }
        Loss::Text => (DiagnosticCode::NotARecord, "a line is not a JSON record, and was skipped"),
        Loss::Nul => (DiagnosticCode::NulPadding, "NUL bytes between records were skipped"),
        Loss::TooLarge => (
            DiagnosticCode::RecordTooLarge,
            "a record is longer than maxRecordBytes or holds over two million values, and was skipped",
        ),
        Loss::TooDeep => (DiagnosticCode::RecordTooDeep, "a record nests deeper than 256, and was skipped"),
    };
    batch.report(code, line, message, count);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Content;
    use serde_json::json;

    const HOOKS: &str = concat!(
        r#"{"hook_event_name":"SubagentStart","session_id":"s","agent_id":"a"}"#,
        "\nnoise\n",
        r#"{"hook_event_name":"SubagentStop","session_id":"s","agent_id":"a","last_assistant_message":"Done"}"#,
    );

    fn parse(bytes: &[u8], chunk_len: usize) -> Batch {
        let (mut parser, mut batch) = (Parser::new("log", 0, &Options::default()), Batch::default());
        bytes.chunks(chunk_len).for_each(|chunk| parser.push(chunk, Expectation::default(), &mut batch));
        parser.finish(Expectation::default(), &mut batch);
        batch
    }

    fn outline(batch: &Batch) -> Vec<String> {
        let word = |item: &Item| match item {
            Item::Event(event) => match &event.content {
                Content::Start(_) => Some(format!("start of {:?}", batch.addresses[event.address].name)),
                Content::End { said, .. } => Some(said.as_ref()?.result.as_ref()?.text.clone()),
                _ => None,
            },
            Item::Problem(problem) => Some(format!("line {}: {}", problem.line, problem.message)),
            _ => None,
        };
        batch.items.iter().filter_map(word).collect()
    }

    #[test]
    fn a_source_is_parsed_on_another_thread_into_events_that_outlive_its_bytes() {
        for chunk_len in [1, 7, usize::MAX] {
            let parsed = move || parse(HOOKS.to_owned().as_bytes(), chunk_len);
            let batch =
                if cfg!(target_arch = "wasm32") { parsed() } else { std::thread::spawn(parsed).join().unwrap() };
            let expected = ["start of Some(\"a\")", "line 2: a line is not a JSON record, and was skipped", "Done"];
            assert_eq!(outline(&batch), expected);
        }
    }

    #[test]
    fn an_error_that_is_cut_gives_a_diagnostic() {
        let cut =
            "line 1: a result is longer than 65536 bytes or an error longer than 2000, and only its start is kept";
        for (len, expected) in [(2_000, &[][..]), (2_001, &[cut])] {
            let hook = json!({ "hook_event_name": "StopFailure", "session_id": "s", "error": "x".repeat(len) });
            assert_eq!(outline(&parse(hook.to_string().as_bytes(), usize::MAX)), expected);
        }
    }

    #[test]
    fn an_absurd_cost_is_left_out_with_a_diagnostic() {
        let refused = "line 1: a cost is over a million dollars, and was left out";
        for (usd, costs, expected) in [(1e6, 1, &[][..]), (1e300, 0, &[refused])] {
            let usage = json!({ "m": { "costUSD": usd } });
            let line = json!({ "type": "result", "subtype": "success", "session_id": "s", "modelUsage": usage });
            let batch = parse(line.to_string().as_bytes(), usize::MAX);
            let is_cost = |item: &&Item| matches!(item, Item::Event(event) if event.content.names_a_model());
            assert_eq!(batch.items.iter().filter(is_cost).count(), costs);
            assert_eq!(outline(&batch), expected);
        }
    }

    #[test]
    fn an_optional_source_is_named_only_if_it_is_a_damaged_file_of_records() {
        let expectation = Expectation { optional: true, ..Expectation::default() };
        for (source, bytes, problems) in [
            ("s/agent-a.jsonl", &[0; 64][..], 1),
            ("s/agent-a.jsonl", b"{\"type\":\"user\",\"mess", 1),
            ("s/agent-a.meta.json", b"{\"agentTy", 1),
            ("s/agent-a.jsonl", b"", 0),
            ("history.jsonl", b"{\"a\":1}\n{\"a", 0),
            ("notes.txt", b"words", 0),
            ("tsconfig.json", b"// words", 0),
        ] {
            let (mut parser, mut batch) = (Parser::new(source, 0, &Options::default()), Batch::default());
            parser.push(bytes, expectation, &mut batch);
            parser.finish(expectation, &mut batch);
            assert_eq!(outline(&batch).len(), problems, "{source}: {bytes:?}");
        }
    }

    #[test]
    fn a_source_without_events_says_what_it_looks_like() {
        for (bytes, kind) in [(&b"\x1F\x8Bxyz"[..], "gzip"), (b"{\"a\":1}", "other JSON"), (b"words", "text")] {
            let said = outline(&parse(bytes, 2));
            assert!(said.len() == 1 && said[0].contains(&format!("looks like {kind}")), "{said:?}");
        }
    }
}
