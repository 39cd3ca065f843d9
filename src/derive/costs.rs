//! What tokens cost where the prices do not tell, and whether a total lacks anything.
//!
//! A client may state a running total for each model, over all agents of a session. What the prices leave unexplained of
//! it is shared among the replies that have no rate, by their weight.

use super::Scene;
use crate::event::Channel;
use crate::facts::{ByModel, Count, Tally};
use crate::identity::{AgentId, MAIN};
use crate::prices::ModelId;
use crate::view::Status;

/// What there is to share of one model's stated total.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pool {
    pub model: ModelId,
    nano_usd: i64,
    /// The weight of the replies that share it.
    weight: i64,
    /// Whether the client had counted every reply that is known.
    is_whole: bool,
    /// Whether it is the client's own figure for this session.
    is_stated: bool,
}

impl Pool {
    fn share_with(self, mut tally: Tally) -> Tally {
        if tally[Count::Unpriced] == 0 {
            return tally;
        }
        let share = scaled(self.nano_usd, tally[Count::UnpricedWeight], self.weight);
        tally[Count::NanoDollars] += share - tally[Count::UnpricedNanoDollars];
        tally[Count::Priced] += 1;
        tally[Count::Unpriced] = (!self.is_whole).into();
        let is_all = self.is_stated && tally[Count::UnpricedWeight] == self.weight;
        tally[if is_all { Count::Stated } else { Count::Shares }] += 1;
        tally
    }
}

fn scaled(amount: i64, part: i64, whole: i64) -> i64 {
    (amount as f64 * (part as f64 / whole as f64)).round() as i64
}

impl<'a> Scene<'a> {
    pub(super) fn pools(&self) -> Vec<Pool> {
        let usage = &self.facts.usage;
        let pool = |(model, tally): (Option<ModelId>, Tally)| {
            let stated = usage.stated_total(model?).filter(|_| tally[Count::UnpricedWeight] > 0)?;
            let (nano_usd, counted, known) = (stated.nano_usd as i64, stated.weight as i64, tally[Count::Weight]);
            // A fork's running total goes on from its origin's.
            let has_others = counted > known && self.evidence.identity.forked_from(self.session).is_some();
            let own = if has_others { scaled(nano_usd, known, counted) } else { nano_usd };
            let rest = own - (tally[Count::NanoDollars] - tally[Count::UnpricedNanoDollars]);
            (rest > tally[Count::UnpricedNanoDollars]).then_some(Pool {
                model: model?,
                nano_usd: rest,
                weight: tally[Count::UnpricedWeight],
                is_whole: counted == 0 || counted >= known,
                is_stated: !has_others,
            })
        };
        usage.all.iter().filter_map(pool).collect()
    }

    /// Adds to some replies of one model their share of what the client states.
    pub fn with_share(&self, model: Option<ModelId>, tally: Tally) -> Tally {
        self.derived.pools.iter().find(|pool| Some(pool.model) == model).map_or(tally, |pool| pool.share_with(tally))
    }

    fn with_shares(&self, usage: &'a ByModel) -> impl Iterator<Item = (Option<ModelId>, Tally)> + use<'a> {
        let scene = *self;
        usage.iter().map(move |(model, tally)| (model, scene.with_share(model, tally)))
    }

    /// An agent's tokens and cost for each model.
    pub fn spent(&self, agent: AgentId) -> impl Iterator<Item = (Option<ModelId>, Tally)> + use<'a> {
        let is_damaged = self.is_damaged(agent);
        self.with_shares(self.facts.usage.of(agent)).map(move |(model, mut tally)| {
            tally[Count::Damaged] = is_damaged.into();
            (model, tally)
        })
    }

    /// Whether part of a source that tells an agent's replies was lost.
    pub fn is_damaged(&self, agent: AgentId) -> bool {
        self.facts.usage.sources_of(agent).iter().any(|&source| self.evidence.losses.concern(source))
    }

    /// Whether an agent must have used tokens, though no source tells any.
    pub fn is_uncounted(&self, agent: AgentId) -> bool {
        let (known, status) = (self.known(agent), self.state(agent).status());
        let has_worked = || match agent {
            MAIN => known.log.len() == 0 && known.marks.list.is_empty() && self.derived.stored_subagents > 0,
            _ if status == Status::Completed => true,
            _ => known.log.len() == 0 && matches!(status, Status::Stopped | Status::Abandoned),
        };
        !self.facts.usage.of(agent).has_replies() && (self.facts.calls.of(agent).count > 0 || has_worked())
    }

    /// Whether it is a subagent with stored replies, which shows that its main agent has stored some too.
    pub(super) fn is_stored_subagent(&self, agent: AgentId) -> bool {
        let has_replies = self.facts.usage.of(agent).has_replies();
        has_replies && self.is_subagent(agent) && self.known(agent).channel == Some(Channel::Record)
    }

    /// The sums over all its agents. Where usage is told for them together, none of them lacks its own.
    pub fn total(&self) -> Tally {
        let mut total =
            self.with_shares(&self.facts.usage.shared).fold(self.derived.tree.total, |mut total, (_, shared)| {
                total[Count::Uncounted] = 0;
                total[Count::Damaged] += i64::from(self.is_damaged(MAIN));
                total.plus(&shared)
            });
        // Together, the shares are what the client stated.
        if self.derived.pools.iter().all(|pool| pool.is_stated) {
            total[Count::Stated] += std::mem::take(&mut total[Count::Shares]);
        }
        total
    }
}
