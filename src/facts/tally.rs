//! Sums of tokens, cost and counts. They are integers, so adding and taking away in any order gives the same total.

use crate::options::Price;
use crate::view::{Cost, Status, Tokens};
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy)]
pub(crate) enum Count {
    Input,
    Output,
    CacheRead,
    CacheWrite,
    CacheWrite1h,
    Replies,
    /// Replies with provisional counts.
    Inexact,
    /// Agents that worked with no counts at all.
    Uncounted,
    NanoDollars,
    Priced,
    /// Models with no price.
    Unpriced,
    Tools,
    Events,
    /// Agents that a person should look at.
    Attention,
    Subagents,
    Running,
    Waiting,
    Stalled,
    Abandoned,
    Failed,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Tally([i64; Count::Failed as usize + 1]);

impl Index<Count> for Tally {
    type Output = i64;
    fn index(&self, count: Count) -> &i64 {
        &self.0[count as usize]
    }
}

impl IndexMut<Count> for Tally {
    fn index_mut(&mut self, count: Count) -> &mut i64 {
        &mut self.0[count as usize]
    }
}

impl Tally {
    /// Adds `other` once, or with a `sign` of -1 takes it away.
    pub fn add(&mut self, other: &Self, sign: i64) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = own.wrapping_add(other.wrapping_mul(sign));
        }
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.add(other, 1);
        self
    }

    /// Adds or takes away one reply, whose counts are in the order of `Count`.
    pub fn add_reply(&mut self, counts: [u32; 5], exact: bool, sign: i64) {
        for (own, count) in self.0.iter_mut().zip(counts) {
            *own += i64::from(count) * sign;
        }
        self[Count::Replies] += sign;
        self[Count::Inexact] += i64::from(!exact) * sign;
    }

    pub fn count_subagent(&mut self, status: Status) {
        self[Count::Subagents] += 1;
        match status {
            Status::Running => self[Count::Running] += 1,
            Status::Waiting => self[Count::Waiting] += 1,
            Status::Stalled => self[Count::Stalled] += 1,
            Status::Abandoned => self[Count::Abandoned] += 1,
            Status::Failed => self[Count::Failed] += 1,
            _ => {}
        }
    }

    pub fn get(&self, count: Count) -> u64 {
        self[count].max(0) as u64
    }

    /// The usage of one model, with its cost.
    pub fn priced(mut self, price: Option<Price>) -> Self {
        let Some(price) = price else {
            self[Count::Unpriced] = 1;
            return self;
        };
        let write = price.cache_write.unwrap_or(price.input);
        let long_writes = self[Count::CacheWrite1h].min(self[Count::CacheWrite]);
        let parts = [
            (self[Count::Input], price.input),
            (self[Count::Output], price.output),
            (self[Count::CacheRead], price.cache_read.unwrap_or(price.input)),
            (self[Count::CacheWrite] - long_writes, write),
            (long_writes, price.cache_write_1h.unwrap_or(write)),
        ];
        let micro_dollars: f64 = parts.iter().map(|&(tokens, price)| tokens as f64 * price).sum();
        self[Count::NanoDollars] = (micro_dollars * 1e3 + 0.5) as i64;
        self[Count::Priced] = 1;
        self
    }

    pub fn tokens(&self) -> Option<Tokens> {
        (self[Count::Replies] > 0).then(|| Tokens {
            input: self.get(Count::Input),
            output: self.get(Count::Output),
            cache_read: self.get(Count::CacheRead),
            cache_write: self.get(Count::CacheWrite),
            exact: self[Count::Inexact] + self[Count::Uncounted] == 0,
        })
    }

    pub fn cost(&self) -> Option<Cost> {
        let usd = self.get(Count::NanoDollars) as f64 / 1e9;
        (self[Count::Priced] > 0)
            .then_some(Cost { usd, partial: self[Count::Unpriced] + self[Count::Inexact] + self[Count::Uncounted] > 0 })
    }
}
