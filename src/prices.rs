//! The models that have been seen, with the prices that the host gave for them.

use crate::collections::{List, position};
use crate::hash::{Key, KeyMap};
use crate::options::Price;
use std::sync::Arc;

position!(ModelId);

#[derive(Clone, Default)]
pub(crate) struct Prices {
    models: List<ModelId, (Arc<str>, Option<Price>)>,
    by_name: KeyMap<ModelId>,
    /// How many of the models the host has been told of.
    told: usize,
}

impl Prices {
    pub fn find(&self, name: &str) -> Option<ModelId> {
        self.by_name.get(&Key::of(name)).copied()
    }

    pub fn add(&mut self, name: &str) -> ModelId {
        *self.by_name.entry(Key::of(name)).or_insert_with(|| self.models.push((name.into(), None)))
    }

    pub fn name(&self, model: ModelId) -> &str {
        &self.models[model].0
    }

    pub fn of(&self, model: Option<ModelId>) -> Option<Price> {
        self.models[model?].1
    }

    pub fn set(&mut self, model: ModelId, price: Price) {
        self.models[model].1 = Some(price);
    }

    pub fn has_new(&self) -> bool {
        self.told < self.models.len()
    }

    pub fn take_new(&mut self) -> Vec<String> {
        let from = std::mem::replace(&mut self.told, self.models.len());
        self.models.values().skip(from).map(|(name, _)| name.to_string()).collect()
    }
}
