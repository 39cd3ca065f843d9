//! What several readers need.

pub(super) mod patch;
pub(super) mod deltas;
#[cfg(test)]
pub(super) mod testing;
pub(super) mod wrapper;
