//! Tells UTF-16 from UTF-8 by a source's first bytes, and hands on UTF-8.

#[derive(Default)]
pub(crate) struct Decoder {
    encoding: Option<Encoding>,
    /// The first bytes while the encoding is unknown; afterwards, part of a UTF-16 character.
    held: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Decoder {
    /// Calls `read` with the text so far as UTF-8, and with whether the source is UTF-16.
    pub fn push(&mut self, bytes: &[u8], last: bool, read: &mut dyn FnMut(&[u8], bool)) {
        if self.encoding.is_none() && self.held.is_empty() {
            self.encoding = sniff(bytes, last);
        }
        if self.encoding == Some(Encoding::Utf8) {
            return read(bytes, false);
        }
        self.held.extend_from_slice(bytes);
        self.encoding = self.encoding.or_else(|| sniff(&self.held, last));
        match self.encoding {
            None => {}
            Some(Encoding::Utf8) => read(&std::mem::take(&mut self.held), false),
            Some(encoding) => read(self.take_utf16(encoding, last).as_bytes(), true),
        }
    }

    fn take_utf16(&mut self, encoding: Encoding, last: bool) -> String {
        let unit = |pair: &[u8]| match encoding {
            Encoding::Utf16Be => u16::from_be_bytes([pair[0], pair[1]]),
            _ => u16::from_le_bytes([pair[0], pair[1]]),
        };
        let mut whole = self.held.len() & !1;
        if !last && whole >= 2 && (0xD800..0xDC00).contains(&unit(&self.held[whole - 2..])) {
            whole -= 2;
        }
        let characters = char::decode_utf16(self.held[..whole].chunks_exact(2).map(unit));
        let text = characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        self.held = self.held.split_off(whole);
        text
    }
}

fn sniff(start: &[u8], last: bool) -> Option<Encoding> {
    match start {
        [0xFF, 0xFE, ..] | [1..=0xFF, 0, 1..=0xFF, 0, ..] => Some(Encoding::Utf16Le),
        [0xFE, 0xFF, ..] | [0, 1..=0xFF, 0, 1..=0xFF, ..] => Some(Encoding::Utf16Be),
        _ => (last || start.len() >= 4).then_some(Encoding::Utf8),
    }
}
