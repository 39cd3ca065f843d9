//! Decodes as much of a JSON string as is wanted, repairing what is not Unicode.

use super::bytes::{before_backslash, block, block_mut, into_string};

const PREVIEW_CHARS: usize = 200;

/// The start of a text, ending on a whole character.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Clip {
    pub text: String,
    /// Whether there was more.
    pub cut: bool,
}

impl Clip {
    pub fn of(text: &str, max_bytes: usize) -> Self {
        let end = (0..=max_bytes.min(text.len())).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0);
        Self { text: text[..end].to_owned(), cut: end < text.len() }
    }

    /// The first `PREVIEW_CHARS` characters of a text that `take` can clip to any number of bytes.
    pub fn preview(take: &dyn Fn(usize) -> Self) -> Self {
        // Room for a few wide characters spares most texts a second pass.
        let mut clip = take(PREVIEW_CHARS + 24);
        let mut end = after_characters(clip.text.as_bytes(), PREVIEW_CHARS);
        if end.is_none() && clip.cut {
            clip = take(4 * PREVIEW_CHARS);
            end = after_characters(clip.text.as_bytes(), PREVIEW_CHARS);
        }
        if let Some(end) = end.filter(|&end| end < clip.text.len()) {
            clip.text.truncate(end);
            clip.cut = true;
        }
        clip
    }

    #[inline(never)]
    pub fn preview_of(text: &str) -> Self {
        Self::preview(&|max_bytes| Self::of(text, max_bytes))
    }
}

/// Where the first `count` characters of some UTF-8 end, if it has that many.
fn after_characters(text: &[u8], mut count: usize) -> Option<usize> {
    let mut at = 0;
    while let (8.., Some(word)) = (count, block(text, at)) {
        let word = u64::from_ne_bytes(*word);
        let continuations = (word & !(word << 1) & 0x8080_8080_8080_8080).count_ones() as usize;
        (at, count) = (at + 8, count + continuations - 8);
    }
    while at < text.len() && (count > 0 || text[at] & 0xC0 == 0x80) {
        (count, at) = (count - usize::from(text[at] & 0xC0 != 0x80), at + 1);
    }
    (count == 0).then_some(at)
}

/// Clips bytes that should be UTF-8. Also says whether any that were kept had to be repaired.
pub(super) fn clip_bytes(mut bytes: Vec<u8>, max_bytes: usize) -> (Clip, bool) {
    let cut = bytes.len() > max_bytes;
    if cut {
        let starts_character = |&at: &usize| bytes[at] & 0xC0 != 0x80;
        let end = (max_bytes.saturating_sub(3)..=max_bytes).rev().find(starts_character);
        bytes.truncate(end.unwrap_or(max_bytes));
    }
    match into_string(bytes) {
        Ok(text) => (Clip { text, cut }, false),
        Err(error) => {
            let clip = Clip::of(&String::from_utf8_lossy(error.as_bytes()), max_bytes);
            (Clip { cut: cut || clip.cut, ..clip }, true)
        }
    }
}

pub(super) fn unescaped(raw: &[u8], max_bytes: usize) -> Vec<u8> {
    let mut out = Vec::new();
    unescape(raw, &mut out, max_bytes);
    out
}

/// Appends the string's contents to `out` until it is longer than `max_bytes`.
#[inline(never)]
pub(super) fn unescape(raw: &[u8], out: &mut Vec<u8>, max_bytes: usize) {
    // Eight bytes are copied at a time, and an escape is never longer decoded than written.
    let mut len = out.len();
    let enough = (len + raw.len()).min(max_bytes.saturating_add(1)).max(len);
    out.reserve_exact(enough + 8 - len);
    out.resize(enough + 8, 0);
    let (room, mut at) = (out.as_mut_slice(), 0);
    while at < raw.len() && len < enough {
        if raw[at] == b'\\' {
            let (read, written) = escape(raw, at, room, len);
            (at, len) = (at + read, len + written);
        } else if let (Some(word), Some(slot)) = (block(raw, at), block_mut(room, len)) {
            *slot = *word;
            let plain = before_backslash(word);
            (at, len) = (at + plain, len + plain);
        } else {
            (room[len], at, len) = (raw[at], at + 1, len + 1);
        }
    }
    out.truncate(len);
}

/// Writes what the escape at `at` stands for to `room` at `len`. Gives the bytes read and written.
#[inline(always)]
fn escape(raw: &[u8], at: usize, room: &mut [u8], len: usize) -> (usize, usize) {
    room[len] = match if at + 1 < raw.len() { raw[at + 1] } else { 0 } {
        b'n' => b'\n',
        b't' => b'\t',
        b'r' => b'\r',
        b'b' => 0x08,
        b'f' => 0x0C,
        byte @ (b'"' | b'\\' | b'/') => byte,
        _ => return unicode_escape(&raw[at..], &mut room[len..]),
    };
    (2, 1)
}

#[inline(never)]
fn unicode_escape(raw: &[u8], out: &mut [u8]) -> (usize, usize) {
    // Not UTF-8, so that `clip_bytes` replaces it and reports the repair.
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

/// Lower case, for comparing. In wasm the host's function is used, since the Unicode tables would weigh 8 KB.
pub(crate) fn lower_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    #[cfg(target_arch = "wasm32")]
    return js_sys::JsString::from(text).to_lower_case().as_string().unwrap_or_default();
    #[cfg(not(target_arch = "wasm32"))]
    text.to_lowercase()
}
