//! Finds the end of a JSON string. Strings are nearly all of a transcript's bytes, so this is the hot loop.

use super::index::Fault;

/// The index of the quote that closes the string whose contents begin at `from`.
///
/// The contents are not validated, but a raw newline is a fault: it is how a record that was cut off shows.
#[inline(always)]
pub(super) fn string_end(bytes: &[u8], mut from: usize) -> Result<usize, Fault> {
    loop {
        let Some(at) = next_stop(bytes, from) else { return Err(Fault::Incomplete) };
        if bytes[at] == b'\n' {
            return Err(Fault::Malformed);
        }
        if bytes[at - 1] != b'\\' || !is_escaped(&bytes[..at]) {
            return Ok(at);
        }
        from = at + 1;
    }
}

#[inline(never)]
fn is_escaped(before: &[u8]) -> bool {
    before.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
use scalar_stop as next_stop;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use simd::next_stop;

/// The next quote or newline.
#[inline(never)]
fn scalar_stop(bytes: &[u8], from: usize) -> Option<usize> {
    Some(from + memchr::memchr2(b'"', b'\n', bytes.get(from..)?)?)
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd {
    use crate::scan::bytes::block;
    use core::arch::wasm32::{
        u8x16_bitmask, u8x16_eq, u8x16_splat, v128, v128_andnot, v128_any_true, v128_load, v128_or,
    };

    #[inline(always)]
    fn load<const N: usize, const AT: usize>(block: &[u8; N]) -> v128 {
        const { assert!(AT + 16 <= N) };
        // SAFETY: the 16 bytes at `AT` are within `block`, and this load needs no alignment.
        unsafe { v128_load(block.as_ptr().add(AT).cast()) }
    }

    #[inline(always)]
    fn lanes_equal(lanes: v128, byte: u8) -> v128 {
        u8x16_eq(lanes, u8x16_splat(byte))
    }

    /// The next quote or newline, though it may pass over quotes that are escaped.
    #[inline(always)]
    pub(super) fn next_stop(bytes: &[u8], from: usize) -> Option<usize> {
        // Keys and short values end within the first block.
        let Some(block) = block::<16>(bytes, from) else {
            return super::scalar_stop(bytes, from);
        };
        let lanes = load::<16, 0>(block);
        match u8x16_bitmask(v128_or(lanes_equal(lanes, b'"'), lanes_equal(lanes, b'\n'))) {
            0 => far_stop(bytes, from + 16),
            mask => Some(from + mask.trailing_zeros() as usize),
        }
    }

    /// Given the lanes one and two bytes back, a quote after exactly one backslash costs no branch.
    #[inline(always)]
    fn stops(lanes: v128, one_back: v128, two_back: v128) -> v128 {
        let escaped = v128_andnot(lanes_equal(one_back, b'\\'), lanes_equal(two_back, b'\\'));
        v128_or(v128_andnot(lanes_equal(lanes, b'"'), escaped), lanes_equal(lanes, b'\n'))
    }

    #[inline(always)]
    fn far_stop(bytes: &[u8], mut at: usize) -> Option<usize> {
        while let Some(block) = block::<34>(bytes, at - 2) {
            let low = stops(load::<34, 2>(block), load::<34, 1>(block), load::<34, 0>(block));
            let high = stops(load::<34, 18>(block), load::<34, 17>(block), load::<34, 16>(block));
            if v128_any_true(v128_or(low, high)) {
                let mask = u32::from(u8x16_bitmask(low)) | u32::from(u8x16_bitmask(high)) << 16;
                return Some(at + mask.trailing_zeros() as usize);
            }
            at += 32;
        }
        super::scalar_stop(bytes, at)
    }
}
