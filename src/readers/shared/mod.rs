//! What several readers need.

pub(super) mod patch;
#[cfg(test)]
pub(super) mod testing;
pub(super) mod wrapper;
