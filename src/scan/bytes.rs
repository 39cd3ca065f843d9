//! Small operations on bytes that run for every key and id.

use super::lanes::Lanes;

/// `bytes[start..end]`, or nothing if that is out of range.
pub(super) fn span(bytes: &[u8], start: u32, end: u32) -> &[u8] {
    bytes.get(start as usize..end as usize).unwrap_or_default()
}

/// The `N` bytes at `at`, if there are that many.
pub(super) fn block<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    bytes.get(at..)?.first_chunk()
}

pub(super) fn block_mut<const N: usize>(bytes: &mut [u8], at: usize) -> Option<&mut [u8; N]> {
    bytes.get_mut(at..)?.first_chunk_mut()
}

/// Whether two slices of one length are equal.
pub(super) fn same(a: &[u8], b: &[u8]) -> bool {
    // Most keys and tags are four to eight bytes long, which two blocks that may overlap cover.
    let end = a.len().wrapping_sub(4);
    match (block(a, 0), block(b, 0), block(a, end), block(b, end)) {
        (Some(a), Some(b), ..) if u32::from_ne_bytes(*a) != u32::from_ne_bytes(*b) => false,
        (_, _, Some(a), Some(b)) if end <= 4 => u32::from_ne_bytes(*a) == u32::from_ne_bytes(*b),
        _ => same_at_any_length(a, b),
    }
}

fn same_at_any_length(a: &[u8], b: &[u8]) -> bool {
    let end = a.len().wrapping_sub(16);
    if let (Some(last_a), Some(last_b)) = (block(a, end), block(b, end)) {
        let (mut at, mut equal) = (0, Lanes::of(last_a).equal(Lanes::of(last_b)).bits());
        while let (Some(a), Some(b)) = (block(a, at), block(b, at)) {
            (equal, at) = (equal & Lanes::of(a).equal(Lanes::of(b)).bits(), at + 16);
        }
        return equal == 0xFFFF;
    }
    let end = a.len().wrapping_sub(8);
    if let (Some(a0), Some(b0), Some(a1), Some(b1)) = (block(a, 0), block(b, 0), block(a, end), block(b, end)) {
        return u64::from_ne_bytes(*a0) == u64::from_ne_bytes(*b0)
            && u64::from_ne_bytes(*a1) == u64::from_ne_bytes(*b1);
    }
    let mut at = 0;
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len()
}

/// `==` for strings, which in wasm goes a byte at a time.
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && same_at_any_length(a.as_bytes(), b.as_bytes())
}

/// Whether any of the bytes passes a test, which is given for sixteen at once and for one.
fn any(bytes: &[u8], test: impl Fn(Lanes) -> Lanes, test_one: impl Fn(u8) -> bool) -> bool {
    // The last block may overlap the one before it, which spares a loop over the odd bytes.
    let Some(last) = block(bytes, bytes.len().wrapping_sub(16)) else {
        let mut at = 0;
        while at < bytes.len() && !test_one(bytes[at]) {
            at += 1;
        }
        return at < bytes.len();
    };
    let (mut at, mut found) = (0, test(Lanes::of(last)));
    while let Some(lanes) = block(bytes, at) {
        (found, at) = (found.or(test(Lanes::of(lanes))), at + 16);
    }
    found.bits() != 0
}

/// The bytes as text, if they are UTF-8 with no escape in it.
pub(super) fn plain_text(bytes: &[u8]) -> Option<&str> {
    if any(bytes, |lanes| lanes.are(b'\\'), |byte| byte == b'\\') { None } else { as_text(bytes) }
}

pub(super) fn as_text(bytes: &[u8]) -> Option<&str> {
    simdutf8::basic::from_utf8(bytes).ok()
}
