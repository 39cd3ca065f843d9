//! Keeps a model within its memory limit, by an estimate that grows with each thing it stores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The models of one wasm instance share its 4 GB, and running out would take them all down.
const ALL_MODELS_LIMIT: Option<usize> = if cfg!(target_arch = "wasm32") { Some(5 << 29) } else { None };
static ALL_MODELS: AtomicUsize = AtomicUsize::new(0);

/// The model is full. It refused the rest of the input, and can still be read, pruned and advanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryLimit;

impl MemoryLimit {
    pub(super) const MESSAGE: &str = "the model has reached its memory limit and refuses further input; \
        prune an owner, load less, lower historyLimit or raise maxMemoryBytes";
}

impl std::fmt::Display for MemoryLimit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(Self::MESSAGE)
    }
}

impl std::error::Error for MemoryLimit {}

#[derive(Default)]
pub(super) struct Account {
    used: usize,
}

impl Account {
    fn set(&mut self, used: usize) {
        ALL_MODELS.fetch_add(used.wrapping_sub(std::mem::replace(&mut self.used, used)), Relaxed);
    }

    pub fn is_full(&self, limit: usize) -> bool {
        self.used >= limit || ALL_MODELS_LIMIT.is_some_and(|limit| ALL_MODELS.load(Relaxed) >= limit)
    }
}

impl super::Swarm {
    /// Brings the account up to date.
    pub(super) fn charge(&mut self) {
        self.memory.set(self.known.journal.bytes() + self.sources.bytes);
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.set(0);
    }
}
