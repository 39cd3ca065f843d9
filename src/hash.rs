//! 64-bit fingerprints, which stand in for ids and records in the model's tables.

use xxhash_rust::xxh64::{Xxh64, xxh64};

/// A table from fingerprints to indexes.
pub(crate) type Table = rustc_hash::FxHashMap<u64, u32>;

/// The fingerprint of `bytes` under `seed`. Passing one fingerprint as the seed of the next combines them.
#[inline(never)]
pub(crate) fn fingerprint(seed: u64, bytes: impl AsRef<[u8]>) -> u64 {
    xxh64(bytes.as_ref(), seed)
}

pub(crate) fn mix(seed: u64, number: u64) -> u64 {
    fingerprint(seed, number.to_le_bytes())
}

/// The fingerprint of a row, by which a change to it is noticed without keeping a copy.
pub(crate) fn digest(value: &impl std::hash::Hash) -> u64 {
    let mut hasher = Xxh64::new(0);
    value.hash(&mut hasher);
    hasher.digest()
}
