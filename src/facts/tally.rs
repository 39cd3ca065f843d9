//! Sums of tokens, cost and counts. They are integers, so adding and taking away in any order gives the same total.

use crate::view::{Cost, CostBasis, Status, Tokens};
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy)]
pub(crate) enum Count {
    Input,
    Output,
    CacheRead,
    CacheWrite,
    Replies,
    /// Replies with provisional counts.
    Inexact,
    /// Agents that worked with no counts at all.
    Uncounted,
    /// Agents whose replies come from a source of which a part was lost.
    Damaged,
    NanoDollars,
    /// Replies that have a cost, and those of them for which it rests on provisional counts.
    Priced,
    Provisional,
    /// Replies whose rate is not known.
    Unpriced,
    /// What those of them that were fast would cost at the ordinary rate. It is part of `NanoDollars`.
    UnpricedNanoDollars,
    UnpricedWeight,
    Weight,
    /// Costs that the client stated, and estimated shares of such.
    Stated,
    Shares,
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
    pub const ZERO: Self = Self([0; _]);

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

    pub fn bump(&mut self, count: Count, by: i64) {
        self[count] = self[count].wrapping_add(by);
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

    pub fn tokens(&self) -> Option<Tokens> {
        (self[Count::Replies] > 0).then(|| Tokens {
            input: self.get(Count::Input),
            output: self.get(Count::Output),
            cache_read: self.get(Count::CacheRead),
            cache_write: self.get(Count::CacheWrite),
            exact: self[Count::Inexact] + self[Count::Uncounted] + self[Count::Damaged] == 0,
        })
    }

    pub fn cost(&self) -> Option<Cost> {
        let usd = self.get(Count::NanoDollars) as f64 / 1e9;
        let lacks = [Count::Unpriced, Count::Provisional, Count::Uncounted, Count::Damaged];
        let bases = [(Count::Shares, CostBasis::Share), (Count::Stated, CostBasis::Stated)];
        (self[Count::Priced] > 0).then(|| Cost {
            usd,
            partial: lacks.into_iter().any(|count| self[count] > 0),
            basis: bases.into_iter().find(|&(count, _)| self[count] > 0).map(|(_, basis)| basis),
        })
    }
}
