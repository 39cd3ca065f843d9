//! One reply of a model: its tokens, and what they cost.

use super::{Count, Tally};
use crate::event::{Counts, Stamp, UsageScope, weight};
use crate::hash::Key;
use crate::prices::{ModelId, Prices};
use crate::view::Millis;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reply {
    pub key: Key,
    pub stamp: Stamp,
    pub model: Option<ModelId>,
    pub counts: Counts,
    /// What the client says that it cost. Clients say zero when they do not know.
    pub stated_nano_usd: u64,
}

impl Reply {
    pub fn new(key: Key, stamp: Stamp, model: Option<ModelId>, counts: Counts) -> Self {
        Self { key, stamp, model, counts, stated_nano_usd: 0 }
    }

    /// What two words on one reply come to. `self` is the better source's.
    pub(super) fn with(self, other: Self) -> Self {
        let counts = Counts {
            tokens: std::array::from_fn(|kind| self.counts.tokens[kind].max(other.counts.tokens[kind])),
            exact: self.counts.exact || other.counts.exact,
            fast: self.counts.fast || other.counts.fast,
            scope: self.counts.scope.max(other.counts.scope),
        };
        let stated_nano_usd = self.stated_nano_usd.max(other.stated_nano_usd);
        Self { counts, model: self.model.or(other.model), stated_nano_usd, ..self }
    }

    pub fn is_shared(&self) -> bool {
        self.counts.scope == UsageScope::Shared
    }

    /// The tokens of its request, if it was one request in its agent's own conversation.
    pub fn context_size(&self) -> Option<u64> {
        Some(self.request_size()).filter(|&size| size > 0 && self.counts.scope == UsageScope::Own)
    }

    fn request_size(&self) -> u64 {
        let [input, _, reads, writes, _] = self.counts.tokens.map(u64::from);
        input + reads + writes
    }

    /// Adds it to a tally, or with a `sign` of -1 takes it away. One that has no time is at the latest rates.
    pub fn count_in(&self, tally: &mut Tally, prices: &Prices, sign: i64) {
        let Counts { tokens, exact, fast, .. } = self.counts;
        let mut add = |count, amount: i64| tally.bump(count, amount.wrapping_mul(sign));
        let [input, output, reads, writes, _] = tokens.map(u64::from);
        let weight = weight([input, output, reads, writes]) as i64;
        add(Count::Input, input as i64);
        add(Count::Output, output as i64);
        add(Count::CacheRead, reads as i64);
        add(Count::CacheWrite, writes as i64);
        add(Count::Weight, weight);
        add(Count::Replies, 1);
        add(Count::Inexact, (!exact).into());

        // A sum of several requests does not tell the size of any.
        let (time, size) = (self.stamp.at().unwrap_or(Millis::MAX), self.context_size().unwrap_or(0));
        let cost = |fast| Some(prices.of(self.model)?.price_for(time, size, fast)?.nano_usd(tokens));
        if let Some(nano_usd) = cost(fast) {
            add(Count::NanoDollars, nano_usd);
            add(Count::Priced, 1);
            add(Count::Provisional, (!exact).into());
        } else if self.stated_nano_usd > 0 {
            add(Count::NanoDollars, self.stated_nano_usd as i64);
            add(Count::Priced, 1);
            add(Count::Stated, 1);
        } else {
            let at_least = cost(false);
            add(Count::NanoDollars, at_least.unwrap_or(0));
            add(Count::UnpricedNanoDollars, at_least.unwrap_or(0));
            add(Count::Priced, at_least.is_some().into());
            add(Count::Unpriced, 1);
            add(Count::UnpricedWeight, weight);
        }
    }
}
