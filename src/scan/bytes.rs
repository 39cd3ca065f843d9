//! Small operations on bytes that run for every key and id. The size budget limits inlining, which would leave
//! the standard library's versions as calls, so these are written out.

use super::lanes::Lanes;

/// `bytes[start..end]`, or nothing if that is out of range.
#[inline(always)]
pub(super) fn span(bytes: &[u8], start: u32, end: u32) -> &[u8] {
    let (start, end) = (start as usize, end as usize);
    if start > end || end > bytes.len() {
        return &[];
    }
    // SAFETY: `start <= end <= bytes.len()`, so this is a part of `bytes`.
    unsafe { std::slice::from_raw_parts(bytes.as_ptr().add(start), end - start) }
}

/// The `N` bytes at `at`, if there are that many.
#[inline(always)]
pub(super) fn block<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    if bytes.len() < N || at > bytes.len() - N {
        return None;
    }
    // SAFETY: `at + N <= bytes.len()`, and an array of bytes needs no alignment.
    Some(unsafe { &*bytes.as_ptr().add(at).cast() })
}

#[inline(always)]
pub(super) fn block_mut<const N: usize>(bytes: &mut [u8], at: usize) -> Option<&mut [u8; N]> {
    block::<N>(bytes, at)?;
    // SAFETY: `block` has just found those bytes to be within `bytes`, which is borrowed mutably.
    Some(unsafe { &mut *bytes.as_mut_ptr().add(at).cast() })
}

/// Whether two slices of one length are equal.
#[inline(always)]
pub(super) fn same(a: &[u8], b: &[u8]) -> bool {
    // Most keys and tags are four to eight bytes long, which two blocks that may overlap cover.
    let end = a.len().wrapping_sub(4);
    match (block(a, 0), block(b, 0), block(a, end), block(b, end)) {
        (Some(a), Some(b), ..) if u32::from_ne_bytes(*a) != u32::from_ne_bytes(*b) => false,
        (_, _, Some(a), Some(b)) if end <= 4 => u32::from_ne_bytes(*a) == u32::from_ne_bytes(*b),
        _ => same_at_any_length(a, b),
    }
}

#[inline(never)]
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
#[inline(always)]
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && same_at_any_length(a.as_bytes(), b.as_bytes())
}

/// Whether any of the bytes passes a test, which is given for sixteen at once and for one.
#[inline(always)]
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

#[inline(never)]
pub(crate) fn is_ascii(bytes: &[u8]) -> bool {
    !any(bytes, |lanes| lanes, |byte| byte >= 0x80)
}

pub(super) fn as_text(bytes: &[u8]) -> Option<&str> {
    if !is_ascii(bytes) {
        return std::str::from_utf8(bytes).ok();
    }
    // SAFETY: ASCII is UTF-8.
    Some(unsafe { std::str::from_utf8_unchecked(bytes) })
}

/// The bytes as text, if they are ASCII with no escape in it.
#[inline(always)]
pub(super) fn plain_ascii(bytes: &[u8]) -> Option<&str> {
    let is_odd = any(bytes, |lanes| lanes.or(lanes.are(b'\\')), |byte| byte >= 0x80 || byte == b'\\');
    if is_odd {
        return None;
    }
    // SAFETY: every byte is ASCII, which is UTF-8.
    Some(unsafe { std::str::from_utf8_unchecked(bytes) })
}
