//! The models that have been seen, with the prices that the host gave for them.

use crate::collections::{List, position};
use crate::hash::{Key, KeyMap};
use crate::options::{Price, PriceList, PriceVariant};
use crate::view::Millis;
use std::sync::Arc;

position!(ModelId);

pub(crate) const DAY_MS: Millis = 86_400_000;

#[derive(Clone, Default)]
pub(crate) struct Prices {
    models: List<ModelId, (Arc<str>, Option<PriceList>)>,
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

    pub fn of(&self, model: Option<ModelId>) -> Option<&PriceList> {
        self.models[model?].1.as_ref()
    }

    pub fn set(&mut self, model: ModelId, price: PriceList) {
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

impl PriceList {
    /// The price of a request of so many tokens. Fast mode has none unless a variant gives it.
    pub(crate) fn price_for(&self, time: Millis, size: u64, fast: bool) -> Option<Price> {
        let holds = |variant: &&PriceVariant| {
            let is_within = |(start, end): (Millis, Millis)| {
                time.saturating_sub(start).rem_euclid(DAY_MS) < end.saturating_sub(start).rem_euclid(DAY_MS)
            };
            variant.fast == fast
                && variant.from.is_none_or(|from| time >= from)
                && variant.above.is_none_or(|above| size > above)
                && variant.daily.is_none_or(is_within)
        };
        self.variants.iter().rfind(holds).map(|variant| variant.price).or((!fast).then_some(self.price))
    }
}

impl Price {
    pub(crate) fn nano_usd(self, [input, output, reads, writes, long_writes]: [u32; 5]) -> i64 {
        let (write, long_writes) = (self.cache_write.unwrap_or(self.input), long_writes.min(writes));
        let parts = [
            (input, self.input),
            (output, self.output),
            (reads, self.cache_read.unwrap_or(self.input)),
            (writes - long_writes, write),
            (long_writes, self.cache_write_1h.unwrap_or(write)),
        ];
        let micro_usd: f64 = parts.iter().map(|&(tokens, rate)| f64::from(tokens) * rate).sum();
        (micro_usd * 1e3 + 0.5) as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_variant_that_holds_is_the_price() {
        let (variant, hour) = (|input| PriceVariant::new(Price::new(input, 0.0)), DAY_MS / 24);
        let variants = vec![
            PriceVariant { above: Some(100), ..variant(2.0) },
            PriceVariant { from: Some(9 * DAY_MS), ..variant(3.0) },
            PriceVariant { daily: Some((23 * hour, hour)), ..variant(4.0) },
            PriceVariant { fast: true, from: Some(DAY_MS), ..variant(5.0) },
        ];
        let list = PriceList { variants, ..PriceList::new(Price::new(1.0, 0.0)) };
        for (time, size, fast, expected) in [
            (hour, 100, false, Some(1.0)),
            (hour, 101, false, Some(2.0)),
            (9 * DAY_MS + hour, 101, false, Some(3.0)),
            (DAY_MS + hour - 1, 1, false, Some(4.0)),
            (23 * hour, 1, false, Some(4.0)),
            (DAY_MS, 1, true, Some(5.0)),
            (DAY_MS - 1, 1, true, None),
        ] {
            assert_eq!(list.price_for(time, size, fast).map(|price| price.input), expected, "{time} {size} {fast}");
        }
    }
}
