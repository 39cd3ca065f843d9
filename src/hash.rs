//! 64-bit fingerprints, which stand in for ids and records in the model's tables.

use xxhash_rust::xxh64::xxh64;

/// A table from fingerprints to indexes.
pub(crate) type Table = rustc_hash::FxHashMap<u64, u32>;

/// The fingerprint of `bytes` under `seed`. Passing one fingerprint as the seed of the next combines them.
#[inline(never)]
pub(crate) fn fingerprint(seed: u64, bytes: impl AsRef<[u8]>) -> u64 {
    xxh64(bytes.as_ref(), seed)
}

/// Combines a fingerprint with a number, through the finaliser of SplitMix64.
#[inline(never)]
pub(crate) fn mix(seed: u64, number: u64) -> u64 {
    let mixed = seed ^ number.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}

/// The fingerprint of a row, by which a change to it is noticed without keeping a copy.
pub(crate) fn digest(value: &impl std::hash::Hash) -> u64 {
    let mut hasher = Digest(0);
    value.hash(&mut hasher);
    hasher.0
}

struct Digest(u64);

impl std::hash::Hasher for Digest {
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = fingerprint(self.0, bytes);
    }

    fn write_u8(&mut self, number: u8) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    #[inline(never)]
    fn write_u64(&mut self, number: u64) {
        self.0 = mix(self.0, number);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
