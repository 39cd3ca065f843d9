//! Small operations on bytes that run for every key and id. The crate is compiled for size, which would leave the
//! standard library's versions as calls, so these are written out.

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
#[inline(never)]
pub(super) fn same(a: &[u8], b: &[u8]) -> bool {
    // The last block may overlap the one before it, which spares a loop over the odd bytes.
    if let (Some(last_a), Some(last_b)) = (block(a, a.len().wrapping_sub(4)), block(b, a.len().wrapping_sub(4))) {
        let mut at = 0;
        while let (Some(a), Some(b)) = (block(a, at), block(b, at)) {
            if u32::from_ne_bytes(*a) != u32::from_ne_bytes(*b) {
                return false;
            }
            at += 4;
        }
        return u32::from_ne_bytes(*last_a) == u32::from_ne_bytes(*last_b);
    }
    let mut at = 0;
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len()
}

/// `==` for strings, which in wasm goes a byte at a time.
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && same(a.as_bytes(), b.as_bytes())
}

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const HIGH_BITS: u64 = ONES << 7;

/// How many of eight bytes come before a backslash.
#[inline(always)]
pub(super) fn before_backslash(word: &[u8; 8]) -> usize {
    let differences = u64::from_le_bytes(*word) ^ (ONES * b'\\' as u64);
    (differences.wrapping_sub(ONES) & !differences & HIGH_BITS).trailing_zeros() as usize / 8
}

#[inline(never)]
fn is_ascii(bytes: &[u8]) -> bool {
    let (mut at, mut all) = (0, 0);
    while let Some(word) = block(bytes, at) {
        (all, at) = (all | u64::from_ne_bytes(*word), at + 8);
    }
    while at < bytes.len() {
        (all, at) = (all | u64::from(bytes[at]), at + 1);
    }
    all & HIGH_BITS == 0
}

pub(super) fn into_string(bytes: Vec<u8>) -> Result<String, std::string::FromUtf8Error> {
    // SAFETY: ASCII is UTF-8.
    if is_ascii(&bytes) { Ok(unsafe { String::from_utf8_unchecked(bytes) }) } else { String::from_utf8(bytes) }
}

/// The bytes as text, if they are ASCII with no escape in it.
#[inline(never)]
pub(super) fn plain_ascii(bytes: &[u8]) -> Option<&str> {
    let mut at = 0;
    while let Some(word) = block(bytes, at) {
        if u64::from_ne_bytes(*word) & HIGH_BITS != 0 || before_backslash(word) < 8 {
            return None;
        }
        at += 8;
    }
    while at < bytes.len() {
        if bytes[at] >= 0x80 || bytes[at] == b'\\' {
            return None;
        }
        at += 1;
    }
    // SAFETY: every byte is ASCII, which is UTF-8.
    Some(unsafe { std::str::from_utf8_unchecked(bytes) })
}
