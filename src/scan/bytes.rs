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
    let mut at = 0;
    while let (Some(a), Some(b)) = (block(a, at), block(b, at)) {
        if u32::from_ne_bytes(*a) != u32::from_ne_bytes(*b) {
            return false;
        }
        at += 4;
    }
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len()
}

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const HIGH_BITS: u64 = ONES << 7;

/// Whether any of eight bytes is a backslash.
#[inline(always)]
pub(super) fn has_backslash(word: u64) -> bool {
    let differences = word ^ (ONES * b'\\' as u64);
    differences.wrapping_sub(ONES) & !differences & HIGH_BITS != 0
}

/// The bytes as text, if they are ASCII with no escape in it.
#[inline(never)]
pub(super) fn plain_ascii(bytes: &[u8]) -> Option<&str> {
    let mut at = 0;
    while let Some(word) = block(bytes, at) {
        let word = u64::from_ne_bytes(*word);
        if word & HIGH_BITS != 0 || has_backslash(word) {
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
