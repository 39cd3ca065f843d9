//! Tokens: each reply counts once, at the largest that any source gives for it.

use super::{Count, Reply, Tally};
use crate::collections::{List, push_sparingly};
use crate::event::{Channel, SortKey, StatedTotal};
use crate::hash::KeyMap;
use crate::identity::{AgentId, MAIN};
use crate::prices::{ModelId, Prices};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Tokens and cost for each model, in the order of their ids.
#[derive(Default)]
pub(crate) struct ByModel(Vec<(Option<ModelId>, Tally)>);

impl ByModel {
    fn count(&mut self, reply: &Reply, prices: &Prices, sign: i64) {
        let at = self.0.binary_search_by_key(&reply.model, |&(model, _)| model).unwrap_or_else(|at| {
            crate::collections::reserve_sparingly(&mut self.0, 1);
            self.0.insert(at, (reply.model, Tally::default()));
            at
        });
        reply.count_in(&mut self.0[at].1, prices, sign);
    }

    fn forget(&mut self, model: ModelId) {
        self.0.retain(|&(used, _)| used != Some(model));
    }

    pub fn has_replies(&self) -> bool {
        self.iter().next().is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Option<ModelId>, Tally)> {
        self.0.iter().filter(|(_, tally)| tally[Count::Replies] > 0).copied()
    }
}

/// The sizes of the requests in an agent's own conversation.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sizes {
    latest_at: SortKey,
    pub latest: u64,
    pub peak: u64,
}

impl Sizes {
    fn with(self, reply: &Reply) -> Self {
        let Some(size) = reply.context_size() else { return self };
        let (latest_at, latest) = (self.latest_at, self.latest).max((reply.stamp.key(), size));
        Self { latest_at, latest, peak: self.peak.max(size) }
    }
}

#[derive(Default)]
struct Spent {
    replies: Vec<Reply>,
    own: ByModel,
    /// The sources that have told of any, other than by echoes.
    sources: Vec<u32>,
    /// None after a reply has left, until `settle`.
    sizes: Option<Sizes>,
}

#[derive(Default)]
pub(crate) struct Usage {
    by_agent: List<AgentId, Spent>,
    /// Whose each reply is, and where in that agent's list.
    by_key: KeyMap<(AgentId, u32)>,
    /// What is told only for the session's agents together.
    pub shared: ByModel,
    pub all: ByModel,
    stated_totals: BTreeMap<ModelId, StatedTotal>,
}

impl Usage {
    pub fn grow_to(&mut self, agents: usize) {
        self.by_agent.grow_to(agents);
    }

    pub fn of(&self, agent: AgentId) -> &ByModel {
        &self.by_agent[agent].own
    }

    /// In any order, and with the shared ones that were told of it.
    pub fn replies_of(&self, agent: AgentId) -> &[Reply] {
        &self.by_agent[agent].replies
    }

    pub fn sources_of(&self, agent: AgentId) -> &[u32] {
        &self.by_agent[agent].sources
    }

    pub fn sizes_of(&self, agent: AgentId) -> Sizes {
        let spent = &self.by_agent[agent];
        spent.sizes.unwrap_or_else(|| spent.replies.iter().fold(Sizes::default(), Sizes::with))
    }

    pub fn settle(&mut self, agent: AgentId) {
        self.by_agent[agent].sizes = Some(self.sizes_of(agent));
    }

    pub fn stated_total(&self, model: ModelId) -> Option<StatedTotal> {
        self.stated_totals.get(&model).copied()
    }

    /// A running total only grows, so the largest is the latest.
    pub fn state_total(&mut self, model: ModelId, total: StatedTotal) {
        self.stated_totals.entry(model).and_modify(|known| *known = total.max(*known)).or_insert(total);
    }

    /// The agents whose cost depends on a model's price. The main agent stands for the session.
    pub fn users_of(&self, model: ModelId) -> Vec<AgentId> {
        let uses_it = |usage: &ByModel| usage.0.iter().any(|&(used, _)| used == Some(model));
        self.by_agent
            .positions()
            .filter(|&agent| uses_it(self.of(agent)) || (agent == MAIN && uses_it(&self.shared)))
            .collect()
    }

    /// Counts a model's replies again, at its new price.
    pub fn reprice(&mut self, model: ModelId, prices: &Prices) {
        if self.all.iter().all(|(used, _)| used != Some(model)) {
            return;
        }
        self.all.forget(model);
        self.shared.forget(model);
        for agent in self.by_agent.positions() {
            self.by_agent[agent].own.forget(model);
            let replies = std::mem::take(&mut self.by_agent[agent].replies);
            for reply in replies.iter().filter(|reply| reply.model == Some(model)) {
                self.count(agent, reply, prices, 1);
            }
            self.by_agent[agent].replies = replies;
        }
    }

    /// Returns the agent that had the reply until now, if any did.
    pub fn add(&mut self, agent: AgentId, told: Reply, prices: &Prices) -> Option<AgentId> {
        let sources = &mut self.by_agent[agent].sources;
        if let (Err(at), false) = (sources.binary_search(&told.stamp.source), told.stamp.is_echo()) {
            crate::collections::reserve_sparingly(sources, 1);
            sources.insert(at, told.stamp.source);
        }
        let known = self.by_key.get(&told.key).copied();
        let known = known.map(|(holder, index)| (holder, self.take(holder, index, prices)));
        let (holder, reply) = known.map_or((agent, told), |(holder, old)| {
            // A subagent's file can begin with a copy of the main agent's history.
            let standing = |agent: AgentId, Reply { stamp, .. }| {
                (stamp.channel, agent == MAIN, stamp.at().is_some(), Reverse(stamp.precedence()))
            };
            if standing(agent, told) > standing(holder, old) {
                (agent, told.with(old))
            } else {
                (holder, old.with(told))
            }
        });
        let place = |holder: AgentId, reply: Reply| (holder, reply.stamp, reply.counts.scope);
        if let Some((loser, _)) = known.filter(|&(known, old)| place(known, old) != place(holder, reply)) {
            self.by_agent[loser].sizes = None;
        }
        self.count(holder, &reply, prices, 1);
        let Spent { replies, sizes, .. } = &mut self.by_agent[holder];
        *sizes = sizes.map(|sizes| sizes.with(&reply));
        self.by_key.insert(reply.key, (holder, replies.len() as u32));
        push_sparingly(replies, reply);
        known.map(|(holder, _)| holder)
    }

    fn take(&mut self, agent: AgentId, index: u32, prices: &Prices) -> Reply {
        let replies = &mut self.by_agent[agent].replies;
        let reply = replies.swap_remove(index as usize);
        if let Some(moved) = replies.get(index as usize) {
            self.by_key.insert(moved.key, (agent, index));
        }
        self.count(agent, &reply, prices, -1);
        reply
    }

    fn count(&mut self, agent: AgentId, reply: &Reply, prices: &Prices, sign: i64) {
        (if reply.is_shared() { &mut self.shared } else { &mut self.by_agent[agent].own }).count(reply, prices, sign);
        self.all.count(reply, prices, sign);
    }

    fn remove_if(&mut self, agent: AgentId, prices: &Prices, goes: impl Fn(&Reply) -> bool) {
        self.by_agent[agent].sizes = None;
        for index in (0..self.by_agent[agent].replies.len()).rev() {
            if goes(&self.by_agent[agent].replies[index]) {
                let reply = self.take(agent, index as u32, prices);
                self.by_key.remove(&reply.key);
            }
        }
    }

    pub fn drop_echoes(&mut self, agent: AgentId, below: Channel, prices: &Prices) {
        self.remove_if(agent, prices, |reply| reply.stamp.is_echo() && reply.stamp.channel < below);
    }

    pub fn forget(&mut self, agent: AgentId, prices: &Prices) {
        self.remove_if(agent, prices, |_| true);
        self.by_agent[agent] = Spent::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::{Counts, Stamp, UsageScope};
    use crate::hash::Key;

    const CHILD: AgentId = AgentId(1);

    fn reply(key: u64, channel: Channel, output: u32, scope: UsageScope) -> Reply {
        let counts = Counts { tokens: [0, output, 0, 0, 0], scope, ..Counts::default() };
        Reply::new(Key(key), Stamp { channel, ..Stamp::stated(1) }, None, counts)
    }

    fn output(by_model: &ByModel) -> u64 {
        by_model.iter().filter_map(|(_, tally)| tally.tokens()).map(|tokens| tokens.output).sum()
    }

    #[test]
    fn a_reply_counts_once_at_its_largest_for_the_agent_that_the_best_source_names() {
        let told = [
            (MAIN, reply(1, Channel::Stream, 9, UsageScope::Own)),
            (CHILD, reply(1, Channel::Record, 5, UsageScope::Own)),
            (CHILD, reply(2, Channel::Record, 20, UsageScope::Own)),
            (MAIN, reply(2, Channel::Record, 20, UsageScope::Own)),
            (MAIN, reply(3, Channel::Stream, 300, UsageScope::Shared)),
        ];
        for first in 0..told.len() {
            let mut usage = Usage::default();
            usage.grow_to(2);
            for &(agent, reply) in told.iter().cycle().skip(first).take(told.len()) {
                usage.add(agent, reply, &Prices::default());
            }
            assert_eq!([usage.of(MAIN), usage.of(CHILD), &usage.shared].map(output), [20, 9, 300]);
            usage.forget(MAIN, &Prices::default());
            assert_eq!([usage.of(MAIN), usage.of(CHILD), &usage.shared].map(output), [0, 9, 0]);
        }
    }
}
