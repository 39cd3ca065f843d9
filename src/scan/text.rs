//! Decodes as much of a JSON string as is wanted, repairing what is not Unicode.

pub(crate) const PREVIEW_CHARS: usize = 200;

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
    pub fn preview(take: impl Fn(usize) -> Self) -> Self {
        let mut clip = take(PREVIEW_CHARS);
        if clip.cut && !(clip.text.len() == PREVIEW_CHARS && clip.text.is_ascii()) {
            clip = take(4 * PREVIEW_CHARS);
            if let Some((end, _)) = clip.text.char_indices().nth(PREVIEW_CHARS) {
                clip.text.truncate(end);
                clip.cut = true;
            }
        }
        clip
    }

    pub fn preview_of(text: &str) -> Self {
        Self::preview(|max_bytes| Self::of(text, max_bytes))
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

/// Appends the string's contents to `out` until it is longer than `max_bytes`.
pub(super) fn unescape(mut raw: &[u8], out: &mut Vec<u8>, max_bytes: usize) {
    let enough = max_bytes.saturating_add(1);
    out.reserve(raw.len().min(enough.saturating_sub(out.len())));
    while !raw.is_empty() && out.len() < enough {
        let window = &raw[..raw.len().min(enough - out.len())];
        let run = memchr::memchr(b'\\', window).unwrap_or(window.len());
        out.extend_from_slice(&window[..run]);
        raw = &raw[run..];
        if run < window.len() {
            raw = &raw[escape(raw, out)..];
        }
    }
}

/// Appends what the escape at the start of `raw` stands for, and gives its length.
fn escape(raw: &[u8], out: &mut Vec<u8>) -> usize {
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
                out.push(INVALID);
                return 1;
            };
            let units = [Some(first), code_unit(&raw[6..])].into_iter().flatten();
            let Some(Ok(character)) = char::decode_utf16(units).next() else {
                out.push(INVALID);
                return 6;
            };
            out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            return 6 * character.len_utf16();
        }
    };
    out.push(byte);
    2
}

fn code_unit(raw: &[u8]) -> Option<u16> {
    let digits = raw.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
