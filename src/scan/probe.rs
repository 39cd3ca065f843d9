//! Follows the brackets and quotes of a record that arrives in pieces, to tell when it may be whole.
//!
//! It keeps its place between pieces, so a long record in small chunks is still read in linear time.

#[derive(Default)]
pub(super) struct Probe {
    depth: u64,
    in_string: bool,
    escaped: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    /// Every bracket is closed.
    Closed,
    /// A newline between tokens.
    Newline,
    /// A newline inside a string.
    Broken,
}

impl Probe {
    /// Reads up to the next sign, and gives it with the number of bytes read.
    pub fn next_sign(&mut self, bytes: &[u8]) -> Option<(Sign, usize)> {
        let mut at = 0;
        while at < bytes.len() {
            if self.in_string && !self.escaped {
                at += memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..])?;
            }
            let (byte, escaped) = (bytes[at], std::mem::take(&mut self.escaped));
            at += 1;
            match (byte, self.in_string) {
                (b'\n', true) => return Some((Sign::Broken, at)),
                (b'\n', false) if self.depth > 0 => return Some((Sign::Newline, at)),
                (b'\\', true) => self.escaped = !escaped,
                (b'"', _) if self.depth > 0 => self.in_string ^= !escaped,
                (b'{' | b'[', false) => self.depth += 1,
                (b'}' | b']', false) => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if self.depth == 0 {
                return Some((Sign::Closed, at));
            }
        }
        None
    }

    /// A probe that has read all of `bytes`.
    pub fn after(mut bytes: &[u8]) -> Self {
        let mut probe = Self::default();
        while let Some((_, len)) = probe.next_sign(bytes) {
            bytes = &bytes[len..];
        }
        probe
    }
}
