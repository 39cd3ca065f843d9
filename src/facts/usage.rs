//! Tokens: each reply counts once, at the largest that any source gives for it.

use super::Tally;
use crate::collections::{List, push_sparingly};
use crate::event::{Channel, Counts, Stamp, UsageScope};
use crate::hash::{Key, KeyMap};
use crate::identity::{AgentId, MAIN};
use crate::prices::ModelId;
use crate::view::Millis;
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reply {
    key: Key,
    pub time: Millis,
    pub model: Option<ModelId>,
    pub counts: Counts,
    channel: Channel,
    is_echo: bool,
}

impl Reply {
    pub fn new(key: Key, stamp: Stamp, model: Option<ModelId>, counts: Counts) -> Self {
        Self { key, time: stamp.time, model, counts, channel: stamp.channel, is_echo: stamp.is_echo() }
    }

    /// What two words on one reply come to. `self` is the better source's.
    fn with(self, other: Self) -> Self {
        let counts = Counts {
            tokens: std::array::from_fn(|kind| self.counts.tokens[kind].max(other.counts.tokens[kind])),
            exact: self.counts.exact || other.counts.exact,
            fast: self.counts.fast || other.counts.fast,
            scope: self.counts.scope,
        };
        Self { counts, model: self.model.or(other.model), ..self }
    }
}

/// Tokens for each model, in the order of their ids.
#[derive(Default)]
pub(crate) struct ByModel(Vec<(Option<ModelId>, Tally)>);

impl ByModel {
    fn count(&mut self, reply: Reply, sign: i64) {
        let at = self.0.binary_search_by_key(&reply.model, |&(model, _)| model).unwrap_or_else(|at| {
            crate::collections::reserve_sparingly(&mut self.0, 1);
            self.0.insert(at, (reply.model, Tally::default()));
            at
        });
        self.0[at].1.add_reply(reply.counts.tokens, reply.counts.exact, sign);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Option<ModelId>, Tally)> {
        self.0.iter().copied().filter(|(_, tally)| tally[super::Count::Replies] > 0)
    }
}

#[derive(Default)]
struct Spent {
    replies: Vec<Reply>,
    own: ByModel,
}

#[derive(Default)]
pub(crate) struct Usage {
    by_agent: List<AgentId, Spent>,
    /// Whose each reply is, and where in that agent's list.
    by_key: KeyMap<(AgentId, u32)>,
    /// What is told only for the session's agents together.
    pub shared: ByModel,
}

impl Usage {
    pub fn grow_to(&mut self, agents: usize) {
        self.by_agent.grow_to(agents);
    }

    pub fn of(&self, agent: AgentId) -> &ByModel {
        &self.by_agent[agent].own
    }

    /// The agents whose cost depends on a model's price. The main agent stands for the session.
    pub fn users_of(&self, model: ModelId) -> Vec<AgentId> {
        let uses_it = |usage: &ByModel| usage.0.iter().any(|&(used, _)| used == Some(model));
        self.by_agent
            .positions()
            .filter(|&agent| uses_it(self.of(agent)) || (agent == MAIN && uses_it(&self.shared)))
            .collect()
    }

    /// Returns the agent that had the reply until now, if any did.
    pub fn add(&mut self, agent: AgentId, reply: Reply) -> Option<AgentId> {
        let known = self.by_key.get(&reply.key).copied().map(|(holder, index)| (holder, self.take(holder, index)));
        let (holder, reply) = known.map_or((agent, reply), |(holder, old)| {
            // A subagent's file can begin with a copy of the main agent's history.
            let standing = |agent: AgentId, reply: Reply| (reply.channel, agent == MAIN, Reverse(reply.time));
            if standing(agent, reply) > standing(holder, old) {
                (agent, reply.with(old))
            } else {
                (holder, old.with(reply))
            }
        });
        self.count(holder, reply, 1);
        let replies = &mut self.by_agent[holder].replies;
        self.by_key.insert(reply.key, (holder, replies.len() as u32));
        push_sparingly(replies, reply);
        known.map(|(holder, _)| holder)
    }

    fn take(&mut self, agent: AgentId, index: u32) -> Reply {
        let replies = &mut self.by_agent[agent].replies;
        let reply = replies.swap_remove(index as usize);
        if let Some(moved) = replies.get(index as usize) {
            self.by_key.insert(moved.key, (agent, index));
        }
        self.count(agent, reply, -1);
        reply
    }

    fn count(&mut self, agent: AgentId, reply: Reply, sign: i64) {
        let is_shared = reply.counts.scope == UsageScope::Shared;
        (if is_shared { &mut self.shared } else { &mut self.by_agent[agent].own }).count(reply, sign);
    }

    fn remove_if(&mut self, agent: AgentId, goes: impl Fn(&Reply) -> bool) {
        for index in (0..self.by_agent[agent].replies.len()).rev() {
            if goes(&self.by_agent[agent].replies[index]) {
                let reply = self.take(agent, index as u32);
                self.by_key.remove(&reply.key);
            }
        }
    }

    pub fn drop_echoes(&mut self, agent: AgentId, below: Channel) {
        self.remove_if(agent, |reply| reply.is_echo && reply.channel < below);
    }

    pub fn forget(&mut self, agent: AgentId) {
        self.remove_if(agent, |_| true);
        self.by_agent[agent] = Spent::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
                usage.add(agent, reply);
            }
            assert_eq!([usage.of(MAIN), usage.of(CHILD), &usage.shared].map(output), [20, 9, 300]);
            usage.forget(MAIN);
            assert_eq!([usage.of(MAIN), usage.of(CHILD), &usage.shared].map(output), [0, 9, 0]);
        }
    }
}
