//! Finds the end of a JSON string. Strings are nearly all of a transcript's bytes, so this is the hot loop.

use super::index::Fault;

/// The index of the quote that closes the string whose contents begin at `from`.
///
/// The contents are not validated, but a raw newline is a fault: it is how a record that was cut off shows.
#[inline(always)]
pub(super) fn string_end(bytes: &[u8], mut from: usize, window: &mut Window) -> Result<usize, Fault> {
    loop {
        let Some(at) = window.next_stop(bytes, from) else { return Err(Fault::Incomplete) };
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

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub(super) use simd::Window;

/// The scalar twin of the SIMD window, which has nothing to remember.
#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[derive(Default)]
pub(super) struct Window {}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
impl Window {
    fn next_stop(&mut self, bytes: &[u8], from: usize) -> Option<usize> {
        scalar_stop(bytes, from)
    }
}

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

    #[inline(always)]
    fn stop_bits<const AT: usize>(block: &[u8; 64]) -> u64 {
        let lanes = load::<64, AT>(block);
        u64::from(u8x16_bitmask(v128_or(lanes_equal(lanes, b'"'), lanes_equal(lanes, b'\n')))) << AT
    }

    /// The quotes and newlines among the 64 bytes before `end`, as bits. Several keys and short values share one.
    #[derive(Default)]
    pub struct Window {
        end: usize,
        stops: u64,
    }

    impl Window {
        /// The next quote or newline, though it may pass over quotes that are escaped. `from` must never go back.
        #[inline(always)]
        pub(super) fn next_stop(&mut self, bytes: &[u8], mut from: usize) -> Option<usize> {
            if from < self.end {
                match self.stops >> (from + 64 - self.end) {
                    0 => from = self.end,
                    ahead => return Some(from + ahead.trailing_zeros() as usize),
                }
            }
            let Some(block) = block::<64>(bytes, from) else { return super::scalar_stop(bytes, from) };
            self.stops =
                stop_bits::<0>(block) | stop_bits::<16>(block) | stop_bits::<32>(block) | stop_bits::<48>(block);
            self.end = from + 64;
            if self.stops == 0 { far_stop(bytes, self.end) } else { Some(from + self.stops.trailing_zeros() as usize) }
        }
    }

    /// Given the lanes one and two bytes back, a quote after exactly one backslash costs no branch.
    #[inline(always)]
    fn stops(lanes: v128, one_back: v128, two_back: v128) -> v128 {
        let escaped = v128_andnot(lanes_equal(one_back, b'\\'), lanes_equal(two_back, b'\\'));
        v128_or(v128_andnot(lanes_equal(lanes, b'"'), escaped), lanes_equal(lanes, b'\n'))
    }

    #[inline(never)]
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
