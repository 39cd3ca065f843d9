//! Looks through what is kept of an agent: for some words, and for what a new child of it may see.

use crate::collections::sort_by_key;
use crate::derive::Scene;
use crate::identity::AgentId;
use crate::journal::Told;
use crate::scan::lower_case;
use crate::view::{Entry, EntryKind, Millis};

impl Scene<'_> {
    /// Whether each of the lower-case `words` is somewhere in what is kept of an agent.
    pub fn matches(&self, agent: AgentId, words: &[&str]) -> bool {
        let end = self.standing_end(agent);
        let result = self.result_of(end);
        let result = result.as_ref().map(|result| &*result.text);
        let told =
            [Some(self.name(agent)), self.agent_type(agent), self.task_preview(agent), result, self.error_of(end)];
        let logged = self.lines(agent, self.shown(agent)).flat_map(|told| [Some(told.preview()), told.tool()]);
        let mut missing = words.to_vec();
        told.into_iter().chain(logged).flatten().any(|text| {
            let text = lower_case(text);
            missing.retain(|word| !text.contains(word));
            missing.is_empty()
        })
    }

    /// The results of an agent's accepted children, in the order in which they started.
    pub fn accepted_results(&self, agent: AgentId, is_accepted: impl Fn(AgentId) -> bool) -> Vec<String> {
        let mut children = self.derived.tree[agent].children.clone();
        children.retain(|&child| self.is_subagent(child) && is_accepted(child));
        sort_by_key(&mut children, |&child| (self.started_at(child).unwrap_or(Millis::MAX), child));
        children.into_iter().filter_map(|child| Some(self.result(child)?.into_owned().text)).collect()
    }

    /// An agent's last entries, without any that could tell of a child that was not accepted.
    pub fn shareable_entries(&self, agent: AgentId, count: usize, is_accepted: impl Fn(AgentId) -> bool) -> Vec<Entry> {
        let is_shareable = |&told: &Told| match self.call_of(told) {
            Some((call, _)) => self.started_by(call).map_or(!self.facts.calls.is_spawn(call), &is_accepted),
            None => told.event.content.entry_kind() != Some(EntryKind::Notice),
        };
        let latest = self.lines(agent, self.shown(agent)).rev().filter(is_shareable).take(count);
        let mut entries: Vec<_> = latest.map(|told| self.entry(agent, told)).collect();
        entries.reverse();
        entries
    }
}
