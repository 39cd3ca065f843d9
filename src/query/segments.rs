//! Cuts a session into segments: the main agent's stretches, with its subagents' spans between them.

use super::layout::{Layout, Slot};
use super::owned;
use crate::collections::sort;
use crate::derive::{Conclusion, Scene};
use crate::event::SortKey;
use crate::facts::Seen;
use crate::hash::Key;
use crate::identity::{AgentId, MAIN};
use crate::options::Paging;
use crate::scan::{Clip, Limit};
use crate::view::{
    Attribution, Entry, EntryKind, Item, Millis, Page, ParentSegment, Segment, Span, Status, SubagentSegment,
};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SpanRef {
    pub agent: AgentId,
    pub span: usize,
}

/// How many entries are given with the segments.
pub(crate) struct ItemLimits {
    pub each: usize,
    /// For all windows together. Each holds every entry that it covers, so many that overlap would multiply them.
    pub windows: usize,
}

impl Scene<'_> {
    /// Empty for all but subagents.
    pub(super) fn spans_of(&self, agent: AgentId) -> impl DoubleEndedIterator<Item = SpanRef> + use<> {
        let count = if self.is_subagent(agent) { self.state(agent).spans.list.len() } else { 0 };
        (0..count).map(move |span| SpanRef { agent, span })
    }

    /// The record that opened a span, or else the agent's first.
    fn opening(&self, at: SpanRef) -> Option<Seen> {
        self.span_start(at.agent, at.span).map(|mark| mark.seen).or(self.known(at.agent).clock.first_record())
    }

    pub(super) fn span_start_time(&self, at: SpanRef) -> Option<Millis> {
        if at.span == 0 { self.started_at(at.agent) } else { self.opening(at)?.stamp.at() }
    }

    /// A span's place among entries.
    pub(super) fn span_key(&self, at: SpanRef) -> SortKey {
        let (clock, own) = (&self.known(at.agent).clock, self.opening(at).map(|seen| seen.stamp.key()));
        let first = clock.first.or(clock.reckoned_start).map(|first| first.stamp.key());
        let called = self.spawning_call(at.agent).filter(|_| first.is_none()).and_then(|call| call.start);
        let called =
            called.map(|half| self.journal().stamp(half.event).key()).map(|(time, seq)| (time, seq.saturating_add(1)));
        called.or(own.into_iter().chain(first.filter(|_| at.span == 0)).min()).unwrap_or_default()
    }

    pub(super) fn span_end(&self, SpanRef { agent, span }: SpanRef) -> Option<Conclusion> {
        if span == self.state(agent).spans.last() {
            self.standing_end(agent)
        } else {
            self.span_conclusion(agent, span)
        }
    }

    /// A span that another followed with no word of its end is an attempt that failed.
    pub(super) fn span_status(&self, at: SpanRef) -> Status {
        if at.span == self.state(at.agent).spans.last() {
            return self.state(at.agent).status();
        }
        self.span_end(at).map_or(Status::Failed, |end| end.verdict.status)
    }

    pub(super) fn span_identity(&self, at: SpanRef) -> Key {
        Key(at.span as u64).and(self.id(at.agent))
    }

    fn boundary(&self, at: SpanRef, kind: EntryKind, seen: Seen, text: &str) -> Entry {
        let Clip { text: preview, cut: truncated } = Clip::written(|out| Limit::Preview.write(text, out));
        Entry {
            preview,
            truncated,
            ..self.blank_entry(at.agent, self.span_identity(at).and_number(kind as u64), kind, seen)
        }
    }

    fn span(&self, at: SpanRef) -> Option<Span> {
        let stop_event = self.span_end(at).map(|end| {
            let result = self.result_of(Some(end));
            let text = result.as_ref().map(|result| &*result.text).or(self.error_of(Some(end)));
            // It points to the record that holds its text.
            let seen = Seen { event: end.result.or(end.error).unwrap_or(end.stop.event), ..end.stop };
            self.boundary(at, EntryKind::Stop, seen, text.unwrap_or_default())
        });
        let start_time = self.span_start_time(at);
        Some(Span {
            agent_id: self.entry.agents[at.agent].key.to_string(),
            agent_ref: self.id(at.agent).to_owned(),
            agent_type: owned(self.agent_type(at.agent)),
            cause: self.state(at.agent).spans.list[at.span].cause,
            status: self.span_status(at),
            start_event: Entry {
                part: 1,
                ..self.boundary(at, EntryKind::Start, self.opening(at)?, self.name(at.agent))
            },
            end_time: stop_event.as_ref().and_then(|stop| stop.at).map(|end| end.max(start_time.unwrap_or(end))),
            stop_event,
            start_time,
        })
    }

    pub fn spans(&self) -> Vec<Span> {
        let mut spans: Vec<_> =
            self.agents().flat_map(|agent| self.spans_of(agent)).map(|at| (self.span_key(at), at)).collect();
        sort(&mut spans);
        spans.into_iter().filter_map(|(_, at)| self.span(at)).collect()
    }

    /// Whose log holds a span's entries, and where.
    pub(super) fn span_entries(&self, at: SpanRef) -> (AgentId, Range<usize>) {
        let is_last = at.span == self.state(at.agent).spans.last();
        let next = (!is_last).then(|| self.span_key(SpanRef { span: at.span + 1, ..at }));
        let (agent, from, to) = if self.is_window(at.agent, at.span) {
            (MAIN, Some(self.span_key(at)), self.span_end(at).map(|end| end.stop.stamp.key()).or(next))
        } else {
            (at.agent, (at.span > 0).then(|| self.span_key(at)), next)
        };
        let from = from.map_or(self.shown(agent).start, |key| self.position(agent, key));
        (agent, from..to.map_or(self.shown(agent).end, |key| self.position(agent, key)).max(from))
    }

    pub fn segments(&self, layout: &Layout, paging: Paging, limits: &mut ItemLimits) -> Page<Segment> {
        let (range, next) = paging.cut(0..layout.top.len());
        let items = layout.top[range].iter().filter_map(|slot| match slot {
            Slot::Parent(before, range) => Some(self.parent_segment(*before, range.clone(), limits.each)),
            Slot::Span(at) => self.subagent_segment(*at, layout, limits),
        });
        Page { items: items.collect(), next }
    }

    /// One subagent's segments, however deep it is.
    pub fn runs(&self, layout: &Layout, agent: AgentId, paging: Paging, limits: &mut ItemLimits) -> Page<Segment> {
        let spans: Vec<_> = self.spans_of(agent).collect();
        let (range, next) = paging.cut(0..spans.len());
        Page { items: spans[range].iter().filter_map(|&at| self.subagent_segment(at, layout, limits)).collect(), next }
    }

    /// The rows of the segment whose id is this agent's, a `#` and `suffix`.
    pub fn segment_items(&self, layout: &Layout, agent: AgentId, suffix: &str, paging: Paging) -> Option<Page<Item>> {
        let number = u64::from_str_radix(suffix, 16).ok()?;
        let (agent, range) = match agent {
            MAIN => layout.top.iter().find_map(|slot| match slot {
                Slot::Parent(before, range) if *before == Key(number) => Some((MAIN, range.clone())),
                _ => None,
            })?,
            _ => self.span_entries(SpanRef {
                agent,
                span: usize::try_from(number).ok().filter(|&span| span < self.state(agent).spans.list.len())?,
            }),
        };
        Some(self.items(agent, range, paging))
    }

    fn calls_in(&self, agent: AgentId, range: Range<usize>) -> u64 {
        let log = &self.known(agent).log;
        (log.calls_before(range.end) - log.calls_before(range.start)).into()
    }

    fn parent_segment(&self, before: Key, range: Range<usize>, limit: usize) -> Segment {
        let time = |position: usize| self.line(MAIN, position)?.event.stamp.at();
        let Page { items, next: more } = self.items(MAIN, range.clone(), Paging { limit, ..Paging::default() });
        Segment::Parent(ParentSegment {
            id: format!("{}#{:x}", self.id(MAIN), { before.0 }),
            agent_ref: self.id(MAIN).to_owned(),
            start_time: time(range.start),
            end_time: time(range.end - 1),
            event_count: range.len() as u64,
            tool_count: self.calls_in(MAIN, range),
            items,
            more,
        })
    }

    fn subagent_segment(&self, at: SpanRef, layout: &Layout, limits: &mut ItemLimits) -> Option<Segment> {
        let ((agent, range), is_window) = (self.span_entries(at), self.is_window(at.agent, at.span));
        let mut limit = limits.each.min(range.len());
        if is_window {
            limit = limit.min(limits.windows);
            limits.windows -= limit;
        }
        let Page { items, next: more } = self.items(agent, range.clone(), Paging { limit, ..Paging::default() });
        Some(Segment::Subagent(Box::new(SubagentSegment {
            id: format!("{}#{:x}", self.id(at.agent), at.span),
            span: self.span(at)?,
            name: self.name(at.agent).to_owned(),
            attribution: if is_window { Attribution::Window } else { Attribution::Exact },
            event_count: range.len() as u64,
            tool_count: self.calls_in(agent, range),
            items,
            more,
            children: layout
                .children_of(at)
                .iter()
                .filter_map(|&child| self.subagent_segment(child, layout, limits))
                .collect(),
        })))
    }
}
