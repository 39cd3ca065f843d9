//! Shows stored entries: as a history, as rows with their tool calls in chains, and to a search.

use super::Session;
use super::calls::{Call, Half};
use super::log::Stored;
use super::rows::owned;
use crate::swarm::context::Context;
use crate::swarm::options::Paging;
use crate::swarm::stamp::sort_by_key;
use crate::view::{Entry, EntryKind, Item, Page, Status, ToolChain, ToolPair, ToolStatus};
use std::ops::Range;

/// The status of several calls together.
pub(super) fn overall(a: ToolStatus, b: ToolStatus) -> ToolStatus {
    let worst_first = [ToolStatus::Running, ToolStatus::Error, ToolStatus::Interrupted];
    worst_first.into_iter().find(|&status| a == status || b == status).unwrap_or(ToolStatus::Ok)
}

impl Session {
    pub(super) fn call_of(&self, entry: &Stored) -> Option<&Call> {
        self.calls.list.get(entry.call as usize)
    }

    pub(super) fn show(&self, agent: usize, entry: &Stored) -> Entry {
        let (call, place) = (self.call_of(entry), &entry.origin.place);
        Entry {
            id: format!("{:016x}", entry.key),
            agent_ref: self.agents[agent].id.clone(),
            kind: entry.kind,
            at: entry.origin.stamp.at(),
            preview: entry.preview.to_string(),
            truncated: entry.truncated,
            tool_use_id: owned(call.and_then(|call| call.id.as_deref())),
            tool_name: owned(call.and_then(|call| call.name())),
            tool_status: call.map(|call| self.call_status(call)),
            source: place.source.to_string(),
            offset: place.offset,
            length: place.len,
            part: entry.part,
        }
    }

    pub fn history(&mut self, agent: usize, paging: Paging, cx: &Context) -> Page<Entry> {
        self.settle_log(agent, cx.options.history_limit);
        let log = &self.agents[agent].log;
        let (range, next) = paging.cut(0..log.order.len(), log.dropped);
        Page { items: log.order[range].iter().map(|&index| self.show(agent, self.entry(index))).collect(), next }
    }

    /// The rows for a `page` of a segment that begins at `segment_start` in the agent's settled log.
    pub(super) fn items(&self, agent: usize, segment_start: usize, page: Range<usize>) -> Vec<Item> {
        let order = &self.agents[agent].log.order;
        let first = order.get(segment_start).map(|&first| self.entry(first).origin.stamp.key());
        let (mut items, mut pairs) = (Vec::new(), Vec::new());
        for entry in order[page].iter().map(|&index| self.entry(index)) {
            match self.call_of(entry).map(|call| (call, call.start)) {
                Some((call, start)) if entry.kind == EntryKind::ToolCall || start.is_none() => {
                    pairs.push(self.pair(call))
                }
                // A result is shown with its call, unless that is in another segment.
                Some((_, Some(start))) if start.agent as usize == agent && Some(start.stamp.key()) >= first => {}
                _ => {
                    items.extend(chain(std::mem::take(&mut pairs)));
                    items.push(Item::Entry(self.show(agent, entry)));
                }
            }
        }
        items.extend(chain(pairs));
        items
    }

    fn pair(&self, call: &Call) -> ToolPair {
        let show =
            |half: Option<Half>| Some(self.show(half?.agent as usize, self.entries.slab.get(half?.entry as usize)?));
        ToolPair {
            id: owned(call.id.as_deref()),
            name: owned(call.name()),
            status: self.call_status(call),
            duration_ms: call.duration(),
            call: show(call.start),
            result: show(call.end),
        }
    }

    /// Whether each of the lower-case `words` is somewhere in what is kept of an agent.
    pub fn matches(&self, agent: usize, words: &[&str]) -> bool {
        let (result, error) = self.standing_end(agent).map_or((None, None), |end| (end.result, end.error));
        let facts = [
            Some(self.name(agent)),
            self.agent_type(agent),
            self.task(agent),
            result.map(|result| &*result.text),
            error,
        ];
        let entries =
            self.agents[agent].log.order.iter().map(|&index| self.entry(index)).filter(|entry| !entry.withdrawn);
        let logged =
            entries.flat_map(|entry| [Some(&*entry.preview), self.call_of(entry).and_then(|call| call.name())]);
        let mut missing = words.to_vec();
        facts.into_iter().chain(logged).flatten().any(|text| {
            let text = crate::scan::lower_case(text);
            missing.retain(|word| !text.contains(word));
            missing.is_empty()
        })
    }

    pub fn log_len(&self, agent: usize) -> usize {
        self.agents[agent].log.order.len()
    }

    /// Whether a child's result may be passed on: it completed, and nothing has rejected it or is about to judge it.
    fn is_accepted(&self, child: usize, cx: &Context) -> bool {
        self.agents[child].status() == Status::Completed && (!cx.options.ask_for_verdicts || self.is_settled(child))
    }

    /// The results of an agent's accepted children, in the order in which they started.
    pub fn accepted_results(&self, agent: usize, cx: &Context) -> Vec<String> {
        let mut children = self.agents[agent].children.clone();
        children.retain(|&child| self.agents[child].is_subagent() && self.is_accepted(child, cx));
        sort_by_key(&mut children, |child| (self.started_at(child).unwrap_or(i64::MAX), child as u32));
        children.into_iter().filter_map(|child| Some(self.result(child)?.text.clone())).collect()
    }

    /// An agent's last entries, without any that could tell of a child that was not accepted.
    pub fn shareable_entries(&mut self, agent: usize, count: usize, cx: &Context) -> Vec<Entry> {
        self.settle_log(agent, cx.options.history_limit);
        let is_shareable = |entry: &&Stored| match self.call_of(entry) {
            Some(call) => {
                self.started_by(call.key).map_or(self.spawn(call.key).is_none(), |child| self.is_accepted(child, cx))
            }
            None => entry.kind != EntryKind::Notice,
        };
        let latest = self.agents[agent].log.order.iter().rev().map(|&index| self.entry(index)).filter(is_shareable);
        let mut entries: Vec<_> = latest.take(count).map(|entry| self.show(agent, entry)).collect();
        entries.reverse();
        entries
    }
}

fn chain(pairs: Vec<ToolPair>) -> Option<Item> {
    let id = pairs.iter().find_map(|pair| pair.call.as_ref().or(pair.result.as_ref()))?.id.clone();
    let (mut tools, mut index) = (Vec::<(&str, u32)>::new(), crate::hash::Table::default());
    for name in pairs.iter().map(|pair| pair.name.as_deref().unwrap_or("unknown")) {
        let tool = *index.or_insert(crate::hash::fingerprint(0, name), tools.len() as u32) as usize;
        tools.resize(tools.len().max(tool + 1), (name, 0));
        tools[tool].1 += 1;
    }
    sort_by_key(&mut tools, |(_, count)| (-i64::from(count), 0));
    let label = |&(name, count): &(&str, u32)| if count > 1 { format!("{name} x{count}") } else { name.to_owned() };
    Some(Item::Chain(ToolChain {
        id,
        summary: tools.iter().map(label).collect::<Vec<_>>().join(", "),
        status: pairs.iter().map(|pair| pair.status).fold(ToolStatus::Ok, overall),
        duration_ms: pairs.iter().filter_map(|pair| pair.duration_ms).reduce(i64::saturating_add),
        pairs,
    }))
}
