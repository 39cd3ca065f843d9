//! Finds the records of a source that is either text or OTLP's protobuf, as its first bytes tell.
//!
//! A protobuf request is a list of resources, and requests that are joined end to end are one longer list. So each
//! resource is a record, which can be read as soon as it is whole and fetched again by its place.

use super::protobuf;
use crate::scan::{Decoder, Framer, Loss, Position, Records, with_json};

/// The key of field 1 when it holds a message or a string. It is a newline too.
const FIRST_FIELD: u8 = 0x0A;
/// The key of a resource's `scope_spans`.
const SECOND_FIELD: u8 = 0x12;
const MAX_VARINT_BYTES: usize = 10;

pub(crate) struct Framing {
    decoder: Decoder,
    text: Framer,
    protobuf: Resources,
    is_protobuf: Option<bool>,
    /// The first bytes, until they tell which it is.
    start: Vec<u8>,
}

impl Framing {
    pub fn new(offset: u64, max_record_bytes: usize) -> Self {
        Self {
            decoder: Decoder::default(),
            text: Framer::new(offset, max_record_bytes),
            protobuf: Resources::new(offset, max_record_bytes),
            is_protobuf: None,
            start: Vec::new(),
        }
    }

    /// Reads the records that these bytes complete. With `last`, it judges what is left, since no more will come.
    pub fn push(&mut self, bytes: &[u8], last: bool, records: &mut dyn Records) {
        let mut start = std::mem::take(&mut self.start);
        if !start.is_empty() {
            start.extend_from_slice(bytes);
        }
        let bytes = if start.is_empty() { bytes } else { &start };
        self.is_protobuf = self.is_protobuf.or_else(|| is_protobuf(bytes)).or(last.then_some(false));
        match self.is_protobuf {
            None => self.start = bytes.to_vec(),
            Some(true) => self.protobuf.push(bytes, last, records),
            Some(false) => {
                self.decoder.push(bytes, last, &mut |text, utf16| self.text.push(text, utf16, records));
                if last {
                    self.text.finish(records);
                }
            }
        }
    }

    /// Takes up a source of text, which had this many newlines before.
    pub fn follow(&mut self, newlines: u64) {
        self.is_protobuf = Some(false);
        self.text.follow(newlines);
    }

    /// Whether it is between two records of text.
    pub fn is_at_rest(&self) -> bool {
        self.is_protobuf == Some(false) && self.text.is_at_rest()
    }

    /// Goes on at `offset` after a gap, in the same encoding.
    pub fn restart(&mut self, offset: u64, max_record_bytes: usize) {
        (self.text, self.protobuf) = (Framer::new(offset, max_record_bytes), Resources::new(offset, max_record_bytes));
        self.start.clear();
    }

    /// Where the next record begins. In protobuf, each record counts as a line.
    pub fn position(&self) -> Position {
        if self.is_protobuf == Some(true) { self.protobuf.position } else { self.text.position() }
    }

    pub fn held_bytes(&self) -> usize {
        self.text.held_bytes() + self.protobuf.pending.capacity()
    }
}

enum Head {
    /// A field with this key holds `len` bytes, after `head_len` bytes of key and length.
    Field {
        key: u8,
        head_len: usize,
        len: u64,
    },
    Incomplete,
    Invalid,
}

fn head(bytes: &[u8]) -> Head {
    let Some((&key, mut rest)) = bytes.split_first() else { return Head::Incomplete };
    if key != FIRST_FIELD && key != SECOND_FIELD {
        return Head::Invalid;
    }
    if rest.len() < MAX_VARINT_BYTES && rest.iter().all(|byte| byte & 0x80 != 0) {
        return Head::Incomplete;
    }
    let len = prost::encoding::decode_varint(&mut rest);
    len.map_or(Head::Invalid, |len| Head::Field { key, head_len: bytes.len() - rest.len(), len })
}

/// Whether a source that begins so is protobuf, once that can be told. Text may begin with newlines too, but not with
/// four whose next bytes are the lengths of things inside each other: resource spans, resource, attribute and key.
fn is_protobuf(mut bytes: &[u8]) -> Option<bool> {
    let mut room = u64::MAX;
    for depth in 0..4 {
        match head(bytes) {
            Head::Incomplete => return None,
            Head::Field { key, head_len, len } if len.saturating_add(head_len as u64) <= room => {
                if key == SECOND_FIELD || len == 0 {
                    return Some(depth == 1);
                }
                (room, bytes) = (len, &bytes[head_len..]);
            }
            Head::Field { .. } | Head::Invalid => return Some(false),
        }
    }
    Some(true)
}

struct Resources {
    max_record_bytes: usize,
    /// The start of a record that is not whole yet. `position` is that of its first byte.
    pending: Vec<u8>,
    position: Position,
    /// The bytes still to pass of a record that is too large, or of a source whose lengths can no longer be trusted.
    skip: u64,
}

impl Resources {
    fn new(offset: u64, max_record_bytes: usize) -> Self {
        Self { max_record_bytes, pending: Vec::new(), position: Position { offset, newlines: 0 }, skip: 0 }
    }

    fn push(&mut self, bytes: &[u8], last: bool, records: &mut dyn Records) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend_from_slice(bytes);
        let mut used = 0;
        while let Some(len) = self.read(&pending[used..], records) {
            used += len;
            self.position.offset += len as u64;
        }
        self.pending = if used == 0 { pending } else { pending[used..].to_vec() };
        if last && !std::mem::take(&mut self.pending).is_empty() {
            records.loss(Loss::Broken, self.position);
        }
    }

    /// Reads or passes what `bytes` begin with. Returns how many it used, or nothing if it needs more.
    fn read(&mut self, bytes: &[u8], records: &mut dyn Records) -> Option<usize> {
        if self.skip > 0 && !bytes.is_empty() {
            let passed = self.skip.min(bytes.len() as u64);
            self.skip -= passed;
            return Some(passed as usize);
        }
        let (used, loss) = match head(bytes) {
            Head::Incomplete => return None,
            Head::Field { key: FIRST_FIELD, head_len, len } => match len.saturating_add(head_len as u64) {
                len if len > self.max_record_bytes as u64 => {
                    self.skip = len;
                    (0, Some(Loss::TooLarge))
                }
                len => (len as usize, self.read_record(bytes.get(..len as usize)?, records).err()),
            },
            Head::Field { .. } | Head::Invalid => {
                self.skip = u64::MAX;
                (0, Some(Loss::Broken))
            }
        };
        if let Some(loss) = loss {
            records.loss(loss, self.position);
        }
        self.position.newlines += 1;
        Some(used)
    }

    fn read_record(&self, record: &[u8], records: &mut dyn Records) -> Result<(), Loss> {
        let json = protobuf::to_json(record)?;
        let read = with_json(json.as_bytes(), |value| records.record(value, self.position, record.len() as u64));
        read.map(drop).ok_or(Loss::TooLarge)
    }
}

#[cfg(test)]
mod tests {
    use super::protobuf::tests::{field, request};
    use super::*;
    use crate::scan::Value;

    #[derive(Default, Debug, PartialEq)]
    struct Found(Vec<String>);

    impl Records for Found {
        fn record(&mut self, _: Value, at: Position, len: u64) -> bool {
            self.0.push(format!("{len} bytes at {}", at.offset));
            true
        }

        fn loss(&mut self, loss: Loss, at: Position) {
            self.0.push(format!("{loss:?} at {}", at.offset));
        }
    }

    /// What is found in the bytes, which must not depend on how they are cut.
    fn frame(bytes: &[u8]) -> Vec<String> {
        let in_chunks = |len| {
            let (mut framing, mut found) = (Framing::new(0, 100), Found::default());
            bytes.chunks(len).for_each(|chunk| framing.push(chunk, false, &mut found));
            framing.push(b"", true, &mut found);
            found
        };
        let whole = in_chunks(bytes.len());
        (1..bytes.len()).for_each(|len| assert_eq!(in_chunks(len), whole, "chunks of {len}"));
        whole.0
    }

    fn small() -> Vec<u8> {
        request(&field(5, b"name"))
    }

    #[test]
    fn joined_requests_are_read_a_resource_at_a_time() {
        let without_resource = field(1, &field(2, &[]));
        assert_eq!(frame(&[small(), small()].concat()), ["38 bytes at 0", "38 bytes at 38"]);
        assert_eq!(frame(&without_resource), ["4 bytes at 0"]);
    }

    #[test]
    fn a_record_that_is_too_large_or_damaged_inside_is_lost_alone() {
        let large = request(&field(5, &[b'x'; 200]));
        assert_eq!(frame(&[large, small()].concat()), ["TooLarge at 0", "38 bytes at 238"]);
        assert_eq!(frame(&[request(&[0xFF]), small()].concat()), ["Broken at 0", "38 bytes at 33"]);
    }

    #[test]
    fn a_cut_record_or_a_bad_head_is_one_loss() {
        for rest in
            [&small()[..30], b"words\n{}", &[FIRST_FIELD, 0x80], &[[FIRST_FIELD; 1].to_vec(), vec![0xFF; 12]].concat()]
        {
            assert_eq!(frame(&[&small(), rest].concat()), ["38 bytes at 0", "Broken at 38"]);
        }
    }

    #[test]
    fn text_that_begins_with_newlines_is_text() {
        for blank in ["\n", "\n\n", "\n\n\n\n\n\n\n\n\n", "\n \n\t\n", "\n\r\n\r\n"] {
            let expected = format!("12 bytes at {}", blank.len());
            assert_eq!(frame(format!("{blank}{{\n  \"a\": 1\n}}").as_bytes()), [expected]);
        }
        assert_eq!(frame(b"\n\0{\0}\0"), ["4 bytes at 2"]);
    }
}
