//! Tokens: each reply counts once, at the largest that any source gives for it.

use super::{MAIN, Session};
use crate::event::Channel;
use crate::hash::Table;
use crate::swarm::context::Context;
use crate::swarm::tally::{Count, Tally};
use crate::view::{Millis, ModelUsage};

/// An agent's further models are counted as unknown.
const MAX_MODELS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reply {
    pub time: Millis,
    pub agent: u32,
    pub model: Option<u32>,
    /// In the order of `Count`.
    pub counts: [u32; 5],
    pub exact: bool,
    pub channel: u8,
}

#[derive(Default)]
pub(super) struct Replies {
    pub list: Vec<(u64, Reply)>,
    index: Table,
}

impl Session {
    /// Says whether it changed anything.
    pub(super) fn add_reply(&mut self, key: u64, mut reply: Reply) -> bool {
        let index = *self.replies.index.or_insert(key, self.replies.list.len() as u32) as usize;
        let old = self.replies.list.get(index).map(|&(_, old)| old);
        if let Some(old) = old {
            // A subagent's file can begin with a copy of the main agent's history.
            let standing = |reply: Reply| (reply.channel, reply.agent as usize == MAIN);
            let (better, worse) = if standing(reply) > standing(old) { (reply, old) } else { (old, reply) };
            let counts = std::array::from_fn(|count| old.counts[count].max(reply.counts[count]));
            reply = Reply { counts, model: better.model.or(worse.model), exact: old.exact || reply.exact, ..better };
            if reply == old {
                return false;
            }
            self.count_reply(old, -1);
        }
        let usage = &self.agents[reply.agent as usize].usage;
        if usage.len() >= MAX_MODELS && usage.iter().all(|&(model, _)| model != reply.model) {
            reply.model = None;
        }
        self.count_reply(reply, 1);
        match self.replies.list.get_mut(index) {
            Some(slot) => slot.1 = reply,
            None => {
                super::push_sparingly(&mut self.replies.list, (key, reply));
                self.bytes += 120;
            }
        }
        true
    }

    fn count_reply(&mut self, reply: Reply, sign: i64) {
        let agent = &mut self.agents[reply.agent as usize];
        let known = agent.usage.iter().position(|&(model, _)| model == reply.model);
        let slot = known.unwrap_or_else(|| {
            agent.usage.reserve_exact(1);
            agent.usage.push((reply.model, Tally::default()));
            agent.usage.len() - 1
        });
        agent.usage[slot].1.add_reply(reply.counts, reply.exact, sign);
        if let Some(model) = reply.model.filter(|_| agent.latest_model.is_none_or(|(time, _)| reply.time >= time)) {
            agent.latest_model = Some((reply.time, model));
        }
        self.stir_agent(reply.agent as usize);
    }

    /// Takes out a main agent's stored replies up to a time, or all of a subagent's.
    pub(super) fn take_replies(&mut self, agent: usize, until: Millis) -> Vec<(u64, Reply)> {
        let mut taken = Vec::new();
        if self.agents[agent].usage.iter().all(|(_, tally)| tally[Count::Replies] == 0) {
            return taken;
        }
        for index in (0..self.replies.list.len()).rev() {
            let (key, reply) = self.replies.list[index];
            let is_copy = reply.channel == Channel::Record as u8 && reply.time <= until;
            if reply.agent as usize == agent && (agent != MAIN || is_copy) {
                taken.push(self.replies.list.swap_remove(index));
                self.replies.index.remove(key);
                if let Some(&(moved, _)) = self.replies.list.get(index) {
                    self.replies.index.insert(moved, index as u32);
                }
                self.count_reply(reply, -1);
            }
        }
        taken
    }

    /// Stirs the agents whose cost depends on a model's price, and says whether there are any.
    pub fn stir_users_of(&mut self, model: u32) -> bool {
        let uses_it = |&agent: &usize| self.agents[agent].usage.iter().any(|&(used, _)| used == Some(model));
        let users: Vec<_> = (0..self.agents.len()).filter(uses_it).collect();
        users.iter().for_each(|&agent| self.stir_agent(agent));
        !users.is_empty()
    }

    fn priced_usage(&self, agent: usize, cx: &Context) -> impl Iterator<Item = (Option<u32>, Tally)> {
        let used = self.agents[agent].usage.iter().filter(|(_, tally)| tally[Count::Replies] > 0);
        used.map(|&(model, tally)| (model, tally.priced(cx.prices.of(model))))
    }

    /// An agent's own tokens, cost and counts.
    pub(super) fn own_tally(&self, agent: usize, cx: &Context) -> Tally {
        let state = &self.agents[agent];
        let mut own = self.priced_usage(agent, cx).fold(Tally::default(), |own, (_, tally)| own.plus(&tally));
        (own[Count::Tools], own[Count::Events]) = (state.tool_count, state.log.count as i64);
        let worked = state.tool_count > 0 || (agent != MAIN && state.status() == crate::view::Status::Completed);
        if worked && own[Count::Replies] == 0 {
            (own[Count::Inexact], own[Count::Unpriced]) = (1, 1);
        }
        if state.is_subagent() {
            own.count_subagent(state.status());
        }
        own
    }

    pub(super) fn usage_by_model(&self, agent: usize, cx: &Context) -> Vec<ModelUsage> {
        let mut rows: Vec<ModelUsage> = Vec::new();
        for (model, tally) in self.priced_usage(agent, cx) {
            let model = model.map(|model| cx.prices.name(model).to_owned());
            if let Some(tokens) = tally.tokens() {
                rows.insert(
                    rows.partition_point(|row| row.model < model),
                    ModelUsage { model, tokens, cost: tally.cost() },
                );
            }
        }
        rows
    }
}
