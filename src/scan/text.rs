//! Decodes as much of a JSON string as is wanted, repairing what is not Unicode.

use super::bytes::{block, block_mut, has_backslash};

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
        let mut clip = take(PREVIEW_CHARS);
        if clip.cut && !(clip.text.len() == PREVIEW_CHARS && clip.text.is_ascii()) {
            clip = take(4 * PREVIEW_CHARS);
            let (bytes, mut end, mut characters) = (clip.text.as_bytes(), 0, 0);
            while end < bytes.len() && (characters < PREVIEW_CHARS || bytes[end] & 0xC0 == 0x80) {
                characters += usize::from(bytes[end] & 0xC0 != 0x80);
                end += 1;
            }
            clip.cut |= end < bytes.len();
            clip.text.truncate(end);
        }
        clip
    }

    #[inline(never)]
    pub fn preview_of(text: &str) -> Self {
        Self::preview(&|max_bytes| Self::of(text, max_bytes))
    }
}

/// Clips bytes that should be UTF-8. Also says whether any that were kept had to be repaired.
pub(super) fn clip_bytes(mut bytes: Vec<u8>, max_bytes: usize) -> (Clip, bool) {
    let cut = bytes.len() > max_bytes;
    if cut {
        let starts_character = |&at: &usize| bytes[at] & 0xC0 != 0x80;
        let end = (max_bytes.saturating_sub(3)..=max_bytes).rev().find(starts_character);
        bytes.truncate(end.unwrap_or(max_bytes));
    }
    match String::from_utf8(bytes) {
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
        match block::<8>(raw, at) {
            Some(word) if !has_backslash(u64::from_ne_bytes(*word)) => {
                if let Some(slot) = block_mut(room, len) {
                    *slot = *word;
                }
                (at, len) = (at + 8, len + 8);
            }
            _ if raw[at] != b'\\' => (room[len], at, len) = (raw[at], at + 1, len + 1),
            _ => {
                let (read, written) = escape(&raw[at..], &mut room[len..]);
                (at, len) = (at + read, len + written);
            }
        }
    }
    out.truncate(len);
}

/// Writes what the escape at the start of `raw` stands for. Gives the bytes read and written.
fn escape(raw: &[u8], out: &mut [u8]) -> (usize, usize) {
    // Not UTF-8, so that `clip_bytes` replaces it and reports the repair.
    const INVALID: u8 = 0xFF;
    let byte = match raw.get(1) {
        Some(b'n') => b'\n',
        Some(b't') => b'\t',
        Some(b'r') => b'\r',
        Some(b'b') => 0x08,
        Some(b'f') => 0x0C,
        Some(&byte @ (b'"' | b'\\' | b'/')) => byte,
        _ => {
            let Some(first) = code_unit(raw) else {
                out[0] = INVALID;
                return (1, 1);
            };
            let units = [Some(first), code_unit(&raw[6..])].into_iter().flatten();
            let Some(Ok(character)) = char::decode_utf16(units).next() else {
                out[0] = INVALID;
                return (6, 1);
            };
            return (6 * character.len_utf16(), character.encode_utf8(out).len());
        }
    };
    out[0] = byte;
    (2, 1)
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
