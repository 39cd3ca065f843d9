//! What several readers need.

#[cfg(test)]
pub(super) mod testing;
pub(super) mod wrapper;
