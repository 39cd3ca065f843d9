//! 64-bit fingerprints, which stand in for ids and records in the model's tables.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

/// The fingerprint of an id or a text. Aligned to four bytes, which makes an entry of a map a quarter smaller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(Rust, packed(4))]
pub(crate) struct Key(pub u64);

impl Key {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::default().and(bytes)
    }

    /// The key of this and `bytes` together.
    pub fn and(self, bytes: impl AsRef<[u8]>) -> Self {
        Self(fingerprint(self.0, bytes))
    }

    /// Half of it, which is enough to tell one source from the others.
    pub fn tag(self) -> u32 {
        self.0 as u32
    }

    pub fn and_number(self, number: u64) -> Self {
        Self(mix(self.0, number))
    }
}

pub(crate) type KeyMap<V> = rustc_hash::FxHashMap<Key, V>;
pub(crate) type KeySet = rustc_hash::FxHashSet<Key>;

/// The fingerprint of `bytes` under `seed`. Passing one fingerprint as the seed of the next combines them.
pub(crate) fn fingerprint(seed: u64, bytes: impl AsRef<[u8]>) -> u64 {
    xxh64(bytes.as_ref(), seed)
}

/// Combines a fingerprint with a number, through the finaliser of SplitMix64.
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
    fn write(&mut self, bytes: &[u8]) {
        self.0 = fingerprint(self.0, bytes);
    }

    fn write_u8(&mut self, number: u8) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = mix(self.0, number);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
