//! What several readers need.

pub(super) mod deltas;
pub(super) mod editing;
pub(super) mod patch;
#[cfg(test)]
pub(super) mod testing;
pub(super) mod wrapper;
