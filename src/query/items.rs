//! Shows an agent's entries: as a history, and as rows with their tool calls in chains.

use super::owned;
use crate::collections::sort_by_key;
use crate::derive::Scene;
use crate::event::{Content, SortKey};
use crate::facts::{Call, Half, Seen};
use crate::hash::Key;
use crate::identity::AgentId;
use crate::journal::Told;
use crate::options::Paging;
use crate::view::{Entry, EntryKind, Item, Page, ToolChain, ToolPair, ToolStatus};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// The status of several calls together.
pub(super) fn overall(a: ToolStatus, b: ToolStatus) -> ToolStatus {
    let worst_first = [ToolStatus::Running, ToolStatus::Error, ToolStatus::Interrupted];
    worst_first.into_iter().find(|&status| a == status || b == status).unwrap_or(ToolStatus::Ok)
}

impl<'a> Scene<'a> {
    /// The positions in an agent's log that its history shows.
    pub fn shown(&self, agent: AgentId) -> Range<usize> {
        let log = &self.known(agent).log;
        log.first_shown(self.options().history_limit)..log.len()
    }

    pub(super) fn lines(
        &self,
        agent: AgentId,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Told<'a>> + use<'a> {
        let journal = self.journal();
        self.known(agent).log.lines()[range].iter().map(move |line| journal.get(line.event))
    }

    pub(super) fn line(&self, agent: AgentId, position: usize) -> Option<Told<'a>> {
        Some(self.journal().get(self.known(agent).log.lines().get(position)?.event))
    }

    /// The position of the first shown entry that does not come before `key`.
    pub(super) fn position(&self, agent: AgentId, key: SortKey) -> usize {
        self.known(agent).log.position(key, self.journal()).max(self.shown(agent).start)
    }

    pub(super) fn call_of(&self, told: Told) -> Option<(Key, Call)> {
        let key = self.facts.calls.key_of(told)?;
        Some((key, self.facts.calls.get(key)?))
    }

    /// An entry with no text yet, for the record of this event.
    pub(super) fn blank_entry(&self, agent: AgentId, key: Key, kind: EntryKind, seen: Seen) -> Entry {
        let told = self.journal().get(seen.event);
        Entry {
            id: format!("{:016x}", { key.0 }),
            agent_ref: self.id(agent).to_owned(),
            kind,
            at: seen.stamp.at(),
            preview: String::new(),
            truncated: false,
            tool_use_id: None,
            tool_name: None,
            tool_status: None,
            source: told.delivery().source.to_string(),
            offset: told.event.place.offset,
            length: told.event.place.len,
            part: told.event.content.shown().part,
        }
    }

    pub(super) fn entry(&self, agent: AgentId, told: Told) -> Entry {
        let (content, journal, call) = (&told.event.content, self.journal(), self.call_of(told));
        let kind = content.entry_kind().unwrap_or(EntryKind::Notice);
        let key = call.map_or(told.event.key, |(key, _)| key.and_number((kind == EntryKind::ToolResult).into()));
        Entry {
            preview: told.preview().to_owned(),
            truncated: content.shown().truncated,
            tool_use_id: owned(call.and_then(|(_, call)| call.id(journal))),
            tool_name: owned(call.and_then(|(_, call)| call.tool(journal))),
            tool_status: call.map(|(_, call)| self.call_status(call)),
            ..self.blank_entry(agent, key, kind, Seen { event: told.id, stamp: told.event.stamp })
        }
    }

    pub fn history(&self, agent: AgentId, paging: Paging) -> Page<Entry> {
        let (range, next) = paging.cut(self.shown(agent));
        Page { items: self.lines(agent, range).map(|told| self.entry(agent, told)).collect(), next }
    }

    /// Several sources may tell the same thought with nothing to match them by, so only the fullest is shown.
    pub fn thoughts(&self, agent: AgentId, paging: Paging) -> Page<Entry> {
        let events = self.known(agent).rare.iter().flat_map(|rare| &rare.thoughts);
        let mut thoughts: Vec<_> = events.map(|&event| self.journal().get(event)).collect();
        let fullest = thoughts.iter().map(|told| told.event.stamp.channel).max();
        sort_by_key(&mut thoughts, |told| told.event.stamp.key());
        let mut seen = FxHashSet::default();
        thoughts.retain(|told| Some(told.event.stamp.channel) == fullest && seen.insert(told.event.key));
        let (range, next) = paging.cut(0..thoughts.len());
        Page { items: thoughts[range].iter().map(|&told| self.entry(agent, told)).collect(), next }
    }

    /// One page of the rows of a segment, which is this part of an agent's log.
    pub(super) fn items(&self, agent: AgentId, segment: Range<usize>, paging: Paging) -> Page<Item> {
        let first = self.line(agent, segment.start).map(|first| first.event.stamp.key());
        let ((page, next), mut items, mut pairs) = (paging.cut(segment), Vec::new(), Vec::new());
        for told in self.lines(agent, page) {
            match self.call_of(told).map(|(_, call)| (call, call.start)) {
                Some((call, start)) if start.is_none() || matches!(told.event.content, Content::ToolStart { .. }) => {
                    pairs.push(self.pair(call))
                }
                // A result is shown with its call, unless that is in another segment.
                Some((_, Some(start)))
                    if start.agent == agent && Some(self.journal().stamp(start.event).key()) >= first => {}
                _ => {
                    items.extend(chain(std::mem::take(&mut pairs)));
                    items.push(Item::Entry(self.entry(agent, told)));
                }
            }
        }
        items.extend(chain(pairs));
        Page { items, next }
    }

    fn pair(&self, call: Call) -> ToolPair {
        let journal = self.journal();
        let show = |half: Half| {
            let (told, first) = (journal.get(half.event), self.line(half.agent, self.shown(half.agent).start)?);
            (told.event.stamp.key() >= first.event.stamp.key()).then(|| self.entry(half.agent, told))
        };
        ToolPair {
            id: owned(call.id(journal)),
            name: owned(call.tool(journal)),
            status: self.call_status(call),
            duration_ms: call.duration(journal),
            call: call.start.and_then(show),
            result: call.end.and_then(show),
        }
    }
}

fn chain(pairs: Vec<ToolPair>) -> Option<Item> {
    let id = pairs.iter().find_map(|pair| pair.call.as_ref().or(pair.result.as_ref()))?.id.clone();
    Some(Item::Chain(ToolChain {
        id,
        summary: summary(pairs.iter().map(|pair| pair.name.as_deref().unwrap_or("unknown"))),
        status: pairs.iter().map(|pair| pair.status).fold(ToolStatus::Ok, overall),
        duration_ms: pairs.iter().filter_map(|pair| pair.duration_ms).reduce(i64::saturating_add),
        pairs,
    }))
}

/// The tools by frequency, and then in the order in which they were first used.
fn summary<'a>(tools: impl Iterator<Item = &'a str>) -> String {
    let mut uses = FxHashMap::default();
    for (position, tool) in tools.enumerate() {
        uses.entry(tool).or_insert((0_u32, position)).0 += 1;
    }
    let mut uses: Vec<_> = uses.into_iter().collect();
    sort_by_key(&mut uses, |&(_, (count, first))| (std::cmp::Reverse(count), first));
    let label = |(tool, (count, _)): (&str, _)| if count > 1 { format!("{tool} x{count}") } else { tool.to_owned() };
    uses.into_iter().map(label).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_is_summed_up_by_frequency() {
        assert_eq!(summary(["Grep", "Read", "Edit", "Read", "Read"].into_iter()), "Read x3, Grep, Edit");
    }
}
