//! Decodes as much of a JSON string as is wanted, repairing what is not Unicode.

use super::bytes::{as_text, block, block_mut};
use super::lanes::Lanes;
use std::cell::Cell;

const PREVIEW_CHARS: usize = 200;
/// More room than this is given back after use.
const KEPT_BYTES: usize = 128 << 10;

/// The start of a text, ending on a whole character.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Clip {
    pub text: String,
    /// Whether there was more.
    pub cut: bool,
}

impl Clip {
    /// What `write` adds to an empty text. It returns whether there was more.
    pub fn written(write: impl FnOnce(&mut String) -> bool) -> Self {
        let mut text = String::new();
        Self { cut: write(&mut text), text }
    }

    pub fn of(text: &str, max_bytes: usize) -> Self {
        Self::written(|out| Limit::Bytes(max_bytes).write(text, out))
    }

    /// The first `PREVIEW_CHARS` characters.
    pub fn start_of(text: &str) -> &str {
        if text.len() <= PREVIEW_CHARS {
            text
        } else {
            &text[..after_characters(text.as_bytes(), PREVIEW_CHARS).unwrap_or(text.len())]
        }
    }
}

/// Where the first `count` characters of some UTF-8 end, if it has that many.
fn after_characters(text: &[u8], mut count: usize) -> Option<usize> {
    let mut at = 0;
    while let (16.., Some(lanes)) = (count, block(text, at)) {
        let continuations = Lanes::of(lanes).continuations().count_ones() as usize;
        (at, count) = (at + 16, count + continuations - 16);
    }
    while at < text.len() && (count > 0 || text[at] & 0xC0 == 0x80) {
        (count, at) = (count - usize::from(text[at] & 0xC0 != 0x80), at + 1);
    }
    (count == 0).then_some(at)
}

/// How much of a text is wanted.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Bytes(usize),
    Preview,
}

impl Limit {
    /// Adds that much of a text to `out`, and returns whether there was more.
    pub fn write(self, text: &str, out: &mut String) -> bool {
        let start = match self {
            Self::Bytes(max_bytes) => {
                &text[..(0..=max_bytes.min(text.len())).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0)]
            }
            Self::Preview => Clip::start_of(text),
        };
        out.push_str(start);
        start.len() < text.len()
    }
}

pub(super) struct Clipped {
    pub cut: bool,
    /// Some of it was not Unicode.
    pub repaired: bool,
}

thread_local!(static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

/// Decoded bytes that are yet to be cut and checked. Its room is reused, so that it seldom allocates.
pub(super) struct Draft {
    room: Vec<u8>,
    len: usize,
    /// Writing stops once it is longer than this.
    max_bytes: usize,
}

impl Draft {
    /// Adds to `out` as much of what `write` writes as is wanted. It may call `write` twice.
    pub fn clip(limit: Limit, write: &dyn Fn(&mut Self), out: &mut String) -> Clipped {
        // Room for a few wide characters spares most previews a second pass.
        let max_bytes = if let Limit::Bytes(max_bytes) = limit { max_bytes } else { PREVIEW_CHARS + 24 };
        let mut draft = Self { room: SPARE.take(), len: 0, max_bytes };
        write(&mut draft);
        let mut end = draft.len.min(max_bytes);
        if let (Limit::Preview, true) = (limit, draft.len > PREVIEW_CHARS) {
            end = draft.preview_end().unwrap_or_else(|| {
                (draft.len, draft.max_bytes) = (0, 4 * PREVIEW_CHARS);
                write(&mut draft);
                draft.preview_end().unwrap_or(draft.len.min(draft.max_bytes))
            });
        }
        let outcome = finish(&draft.room[..draft.len], end, limit, out);
        if draft.room.len() <= KEPT_BYTES {
            SPARE.set(draft.room);
        }
        outcome
    }

    /// Nothing if more has to be written to tell.
    fn preview_end(&self) -> Option<usize> {
        let end = after_characters(&self.room[..self.len], PREVIEW_CHARS);
        if self.is_full() { end.filter(|&end| end < self.len) } else { end.or(Some(self.len)) }
    }

    pub fn is_full(&self) -> bool {
        self.len > self.max_bytes
    }

    /// Makes room for what `written` bytes of JSON can add, and gives the length at which to stop.
    fn reserve(&mut self, written: usize) -> usize {
        // An escape is never longer decoded than written.
        let enough = (self.len + written).min(self.max_bytes.saturating_add(1)).max(self.len);
        if self.room.len() < enough + 16 {
            self.room.resize(enough + 16, 0);
        }
        enough
    }

    /// Appends the contents of a JSON string.
    pub fn unescape(&mut self, mut raw: &[u8]) {
        let enough = self.reserve(raw.len());
        let room = &mut self.room[..enough + 16];
        while self.len < enough {
            let (read, len) = copy_text(raw, room, self.len);
            (raw, self.len) = (&raw[read..], len);
            let (read, written) = match *raw {
                [] => break,
                _ if len >= enough => break,
                [b'\\', ..] => escape(raw, &mut room[len..]),
                _ => copy_tail(raw, &mut room[len..]),
            };
            (raw, self.len) = (&raw[read..], len + written);
        }
    }

    /// Appends JSON without the white space between its tokens.
    pub fn compact(&mut self, raw: &[u8]) {
        let (enough, room) = (self.reserve(raw.len()), &mut self.room[..]);
        let (mut at, mut len, mut in_string) = (0, self.len, false);
        while at < raw.len() && len < enough {
            if let (true, Some(text), Some(slot)) = (in_string, block(raw, at), block_mut(room, len)) {
                let plain = Lanes::of(text).are(b'"').or(Lanes::of(text).are(b'\\')).first();
                (*slot, at, len) = (*text, at + plain, len + plain);
                if plain > 0 {
                    continue;
                }
            }
            let byte = raw[at];
            (room[len], at) = (byte, at + 1);
            in_string ^= byte == b'"';
            if byte == b'\\' && at < raw.len() {
                (room[len + 1], at, len) = (raw[at], at + 1, len + 2);
            } else if byte == b'd' && !in_string {
                // Between tokens, this can only begin the `data:` of an SSE line.
                at += 4;
            } else {
                len += usize::from(in_string || byte > b' ');
            }
        }
        self.len = len;
    }
}

/// Adds the `bytes` up to `end`, or up to the character that it lies in.
fn finish(bytes: &[u8], mut end: usize, limit: Limit, out: &mut String) -> Clipped {
    let cut = end < bytes.len();
    if cut && bytes[end] & 0xC0 == 0x80 {
        end = (end.saturating_sub(3)..end).rev().find(|&at| bytes[at] & 0xC0 != 0x80).unwrap_or(end);
    }
    if let Some(text) = as_text(&bytes[..end]) {
        out.push_str(text);
        return Clipped { cut, repaired: false };
    }
    Clipped { cut: limit.write(&String::from_utf8_lossy(&bytes[..end]), out) || cut, repaired: true }
}

/// What each escape of two bytes stands for, by the second. Zero for any other.
const ESCAPES: [u8; 256] = {
    let (mut table, pairs, mut at) = ([0; 256], b"n\nt\tr\rb\x08f\x0C\"\"\\\\//", 0);
    while at < pairs.len() {
        (table[pairs[at] as usize], at) = (pairs[at + 1], at + 2);
    }
    table
};

/// Decodes into `room` at `len` until either is nearly used up, or up to an unusual escape. Gives the bytes read, and
/// the new length.
fn copy_text(raw: &[u8], room: &mut [u8], mut len: usize) -> (usize, usize) {
    let mut at = 0;
    while let (Some(text), Some(slot)) = (block::<17>(raw, at), block_mut::<17>(room, len)) {
        let [ref lanes @ .., _] = *text;
        let [target @ .., _] = slot;
        *target = *lanes;
        let backslashes = Lanes::of(lanes).are(b'\\').bits();
        if backslashes == 0 {
            (at, len) = (at + 16, len + 16);
            continue;
        }
        let plain = backslashes.trailing_zeros() as usize % 16;
        slot[plain] = ESCAPES[text[plain + 1] as usize];
        if slot[plain] == 0 {
            return (at + plain, len + plain);
        }
        (at, len) = (at + plain + 2, len + plain + 1);
    }
    (at, len)
}

/// Copies up to sixteen bytes, as far as the next escape. Gives the bytes read and written.
fn copy_tail(raw: &[u8], out: &mut [u8]) -> (usize, usize) {
    let mut at = 0;
    while at < raw.len().min(16) && raw[at] != b'\\' {
        (out[at], at) = (raw[at], at + 1);
    }
    (at, at)
}

/// Writes what the escape at the start of `raw` stands for. Gives the bytes read and written.
fn escape(raw: &[u8], out: &mut [u8]) -> (usize, usize) {
    out[0] = ESCAPES[usize::from(*raw.get(1).unwrap_or(&0))];
    if out[0] != 0 {
        return (2, 1);
    }
    // Not UTF-8, so that `finish` replaces it and reports the repair.
    out[0] = 0xFF;
    let Some(first) = code_unit(raw) else { return (1, 1) };
    match char::decode_utf16([Some(first), code_unit(&raw[6..])].into_iter().flatten()).next() {
        Some(Ok(character)) => (6 * character.len_utf16(), character.encode_utf8(out).len()),
        _ => (6, 1),
    }
}

fn code_unit(raw: &[u8]) -> Option<u16> {
    let digits = raw.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// Lower case, for comparing.
pub(crate) fn lower_case(text: &str) -> String {
    text.to_lowercase()
}
