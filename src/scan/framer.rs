//! Finds the records in a stream that may be cut anywhere, and finds its way back after damage.
//!
//! What it reports depends on the bytes alone, never on how they were chunked.

use super::cursor::{Document, Value};
use super::index::{Fault, Index};
use super::probe::{Probe, Sign};

/// An unfinished record shorter than this is tried again at every newline; a longer one each time it has doubled.
const RETRY_FREELY_BELOW: usize = 16 * 1024;
const BOM: &[u8] = b"\xEF\xBB\xBF";
const SSE_DATA: &[u8] = b"data:";
const SSE_OTHER_LINES: [&[u8]; 4] = [b"event:", b"id:", b"retry:", b":"];

/// A place in a source, in the source's own bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Position {
    pub offset: u64,
    /// Newlines before it.
    pub newlines: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loss {
    Broken,
    Text,
    Nul,
    TooLarge,
    TooDeep,
}

pub(crate) trait Records {
    /// Takes a record of `len` source bytes, and says whether it was of a known kind.
    fn record(&mut self, record: Value, at: Position, len: u64) -> bool;
    fn loss(&mut self, loss: Loss, at: Position);
}

#[derive(Default)]
enum Mode {
    #[default]
    Between,
    InNulRun,
    InTextLine,
    /// Inside a damaged record, looking for a whole one.
    Recovering {
        at_line_start: bool,
    },
    /// Inside a record that is beyond a limit.
    Skipping {
        probe: Probe,
        /// Whether it is spread over lines, as its opening shows.
        pretty: bool,
        at_line_start: bool,
    },
}

#[derive(Default)]
pub(crate) struct Framer {
    max_record_bytes: usize,
    mode: Mode,
    /// The start of something that cannot be judged yet. `position` is that of its first byte.
    pending: Vec<u8>,
    probe: Probe,
    retry_at: usize,
    position: Position,
    utf16: bool,
    sse: bool,
    in_array: bool,
}

impl Framer {
    pub fn new(offset: u64, max_record_bytes: usize) -> Self {
        Self { max_record_bytes, position: Position { offset, newlines: 0 }, ..Self::default() }
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// Counts the lines that came before its first byte.
    pub fn follow(&mut self, newlines: u64) {
        self.position.newlines = newlines;
    }

    /// Whether a new framer would make the same of the bytes that follow.
    pub fn is_at_rest(&self) -> bool {
        matches!(self.mode, Mode::Between) && self.pending.is_empty() && !(self.utf16 || self.sse || self.in_array)
    }

    pub fn held_bytes(&self) -> usize {
        self.pending.capacity()
    }

    /// Reads UTF-8. If the source is `utf16`, positions are counted in that encoding.
    pub fn push(&mut self, mut bytes: &[u8], utf16: bool, records: &mut dyn Records) {
        self.utf16 = utf16;
        while !self.pending.is_empty() && !bytes.is_empty() {
            let room = self.max_record_bytes.saturating_add(1).saturating_sub(self.pending.len());
            let window = &bytes[..bytes.len().min(room.max(1))];
            let sign = self.probe.next_sign(window);
            let (taken, rest) = bytes.split_at(sign.map_or(window.len(), |(_, len)| len));
            self.pending.extend_from_slice(taken);
            bytes = rest;
            let len = self.pending.len();
            let promising = |(sign, _)| sign != Sign::Newline || len < RETRY_FREELY_BELOW || len >= self.retry_at;
            if len > self.max_record_bytes || sign.is_some_and(promising) {
                let pending = std::mem::take(&mut self.pending);
                match self.read(&pending, false, records) {
                    0 => (self.pending, self.retry_at) = (pending, len.saturating_mul(2)),
                    used => self.hold(&pending[used..]),
                }
            }
        }
        if !bytes.is_empty() {
            let used = self.read(bytes, false, records);
            self.hold(&bytes[used..]);
        }
    }

    /// Judges what is still pending, since no more will come.
    pub fn finish(&mut self, records: &mut dyn Records) {
        let pending = std::mem::take(&mut self.pending);
        self.read(&pending, true, records);
    }

    fn hold(&mut self, rest: &[u8]) {
        (self.pending, self.probe, self.retry_at) = (rest.to_vec(), Probe::after(rest), 0);
    }

    /// Reads as far as can be judged, and gives the number of bytes used.
    fn read(&mut self, bytes: &[u8], last: bool, records: &mut dyn Records) -> usize {
        let (mut at, mut index) = (0, Index::new());
        while at < bytes.len() {
            let rest = &bytes[at..];
            let used = match self.mode {
                Mode::Between if rest[0] == b'{' => self.record(rest, last, &mut index, records),
                Mode::Between => self.separator(rest, last, records),
                Mode::InNulRun => Some(self.skip_until(rest, rest.iter().position(|&byte| byte != 0))),
                Mode::InTextLine => Some(self.skip_until(rest, memchr::memchr(b'\n', rest))),
                Mode::Recovering { at_line_start } => self.recover(rest, at_line_start, last, &mut index, records),
                Mode::Skipping { .. } => Some(self.skip_record(rest)),
            };
            let Some(used) = used else { break };
            at += used;
        }
        at
    }

    fn source_len(&self, text: &[u8]) -> u64 {
        let units = |&byte: &u8| u64::from(byte & 0xC0 != 0x80) + u64::from(byte >= 0xF0);
        if self.utf16 { 2 * text.iter().map(units).sum::<u64>() } else { text.len() as u64 }
    }

    fn pass(&mut self, text: &[u8]) -> usize {
        self.position.offset += self.source_len(text);
        self.position.newlines += text.iter().filter(|&&byte| byte == b'\n').count() as u64;
        text.len()
    }

    fn skip_until(&mut self, rest: &[u8], end: Option<usize>) -> usize {
        if end.is_some() {
            self.mode = Mode::Between;
        }
        self.pass(&rest[..end.unwrap_or(rest.len())])
    }

    fn record(&mut self, rest: &[u8], last: bool, index: &mut Index, records: &mut dyn Records) -> Option<usize> {
        let window = &rest[..rest.len().min(self.max_record_bytes)];
        let loss = match index.read(window, self.sse) {
            Ok(found) => {
                let len = self.source_len(&rest[..found.len]);
                records.record(Document::new(rest, found.nodes).root(), self.position, len);
                let newline = !self.utf16 && rest.get(found.len) == Some(&b'\n');
                self.position.offset += len + u64::from(newline);
                self.position.newlines += found.newlines + u64::from(newline);
                return Some(found.len + usize::from(newline));
            }
            Err(Fault::Incomplete) if window.len() < rest.len() => Loss::TooLarge,
            Err(Fault::Incomplete) if !last => return None,
            Err(Fault::Incomplete | Fault::Malformed) => Loss::Broken,
            Err(Fault::TooManyValues) => Loss::TooLarge,
            Err(Fault::TooDeep) => Loss::TooDeep,
        };
        records.loss(loss, self.position);
        if loss == Loss::Broken {
            self.mode = Mode::Recovering { at_line_start: false };
            return Some(self.pass(&rest[..1]));
        }
        self.start_skipping(rest);
        Some(0)
    }

    /// Passes what may stand between records: white space, an array's punctuation, SSE framing, or other text.
    fn separator(&mut self, rest: &[u8], last: bool, records: &mut dyn Records) -> Option<usize> {
        match rest[0] {
            b'[' | b']' => self.in_array = rest[0] == b'[',
            // 0x1E separates JSON text sequences, and 0x1A is where DOS tools end a file.
            b' ' | b'\t' | b'\r' | b'\n' | b',' | 0x1E | 0x1A => {}
            0 => {
                records.loss(Loss::Nul, self.position);
                self.mode = Mode::InNulRun;
            }
            _ => return self.line_of_text(rest, last, records),
        }
        Some(self.pass(&rest[..1]))
    }

    fn line_of_text(&mut self, rest: &[u8], last: bool, records: &mut dyn Records) -> Option<usize> {
        if let Some(prefix) = [BOM, SSE_DATA].into_iter().find(|prefix| rest.starts_with(prefix)) {
            self.sse |= prefix == SSE_DATA;
            return Some(self.pass(prefix));
        }
        if SSE_OTHER_LINES.iter().any(|prefix| rest.starts_with(prefix)) {
            self.mode = Mode::InTextLine;
        } else if !last && [BOM, SSE_DATA].iter().chain(&SSE_OTHER_LINES).any(|prefix| prefix.starts_with(rest)) {
            return None;
        } else {
            records.loss(Loss::Text, self.position);
            self.mode = if self.in_array { Mode::Recovering { at_line_start: false } } else { Mode::InTextLine };
        }
        Some(0)
    }

    /// Damage ends at a line that is not indented, or at a whole object that is a known record and not part of another.
    fn recover(
        &mut self,
        rest: &[u8],
        at_line_start: bool,
        last: bool,
        index: &mut Index,
        records: &mut dyn Records,
    ) -> Option<usize> {
        if at_line_start && !matches!(rest[0], b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'}') {
            (self.mode, self.in_array) = (Mode::Between, false);
            return Some(0);
        }
        if rest[0] != b'{' {
            self.mode = Mode::Recovering { at_line_start: rest[0] == b'\n' };
            let next = if rest[0] == b'\n' { Some(1) } else { memchr::memchr2(b'{', b'\n', rest) };
            return Some(self.pass(&rest[..next.unwrap_or(rest.len())]));
        }
        let window = &rest[..rest.len().min(self.max_record_bytes)];
        let (len, nodes) = match index.read(window, self.sse) {
            Ok(found) if found.len == rest.len() && !last => return None,
            Ok(found) => (found.len, found.nodes),
            Err(Fault::Incomplete) if window.len() == rest.len() && !last => return None,
            Err(Fault::Incomplete) if window.len() == rest.len() => return Some(self.pass(&rest[..1])),
            Err(Fault::Malformed) => return Some(self.pass(&rest[..1])),
            Err(_) => {
                self.start_skipping(rest);
                return Some(0);
            }
        };
        let nested = !self.in_array && matches!(rest.get(len), Some(b',' | b'}' | b']'));
        let source_len = self.source_len(&rest[..len]);
        if !nested && records.record(Document::new(rest, nodes).root(), self.position, source_len) {
            self.mode = Mode::Between;
        }
        Some(self.pass(&rest[..len]))
    }

    fn start_skipping(&mut self, record: &[u8]) {
        let pretty = matches!(record.get(1), Some(b'\r' | b'\n'));
        self.mode = Mode::Skipping { probe: Probe::default(), pretty, at_line_start: false };
    }

    fn skip_record(&mut self, rest: &[u8]) -> usize {
        let Mode::Skipping { probe, pretty, at_line_start } = &mut self.mode else { return 0 };
        if std::mem::take(at_line_start) && rest[0] == b'{' {
            return self.skip_until(rest, Some(0));
        }
        match probe.next_sign(rest) {
            Some((Sign::Newline, len)) if *pretty => {
                *at_line_start = true;
                self.pass(&rest[..len])
            }
            sign => self.skip_until(rest, sign.map(|(_, len)| len)),
        }
    }
}
