//! Cuts a session into segments: the main agent's stretches, with its subagents' spans between them.

use super::layout::{Layout, Slot};
use super::log::{NONE, Stored};
use super::rows::owned;
use super::{MAIN, Session};
use crate::event::Channel;
use crate::hash::{fingerprint, mix};
use crate::scan::Clip;
use crate::swarm::context::Context;
use crate::swarm::evidence::Origin;
use crate::swarm::options::Paging;
use crate::swarm::spans::Conclusion;
use crate::swarm::stamp::sort_by_key;
use crate::view::{Attribution, EntryKind, Item, Millis, Page, ParentSegment, Segment, Span, Status, SubagentSegment};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct SpanRef {
    pub agent: usize,
    pub span: usize,
}

/// How many entries are given with the segments.
pub(in crate::swarm) struct ItemLimits {
    pub each: usize,
    /// For all windows together. Each holds every entry that it covers, so many that overlap would multiply them.
    pub windows: usize,
}

impl Session {
    /// The record that opened a span, or else the agent's first.
    pub(super) fn span_start(&self, SpanRef { agent, span }: SpanRef) -> Option<&Origin> {
        let state = &self.agents[agent];
        state.spans.start(span).map(|mark| &mark.origin).or(state.clock.first_record())
    }

    pub(super) fn span_start_time(&self, at: SpanRef) -> Option<Millis> {
        if at.span == 0 { self.started_at(at.agent) } else { self.span_start(at)?.stamp.at() }
    }

    /// A span's place among entries.
    pub(super) fn span_key(&self, at: SpanRef) -> (Millis, u32) {
        let (clock, own) = (&self.agents[at.agent].clock, self.span_start(at).map(|origin| origin.stamp.key()));
        let first = clock.first.as_ref().filter(|_| at.span == 0).map(|first| first.stamp.key());
        let called = self.spawning_call(at.agent).filter(|_| clock.first.is_none()).and_then(|call| call.start);
        let called = called.map(|half| (half.stamp.time, half.stamp.seq.saturating_add(1)));
        called.or(own.map(|own| first.map_or(own, |first| first.min(own)))).unwrap_or_default()
    }

    pub(super) fn span_end(&self, SpanRef { agent, span }: SpanRef) -> Option<Conclusion<'_>> {
        let spans = &self.agents[agent].spans;
        if span == spans.last() { self.standing_end(agent) } else { spans.conclusion(span, None) }
    }

    /// A span that another followed with no word of its end is an attempt that failed.
    pub(super) fn span_status(&self, at: SpanRef) -> Status {
        let state = &self.agents[at.agent];
        if at.span == state.spans.last() {
            return state.status();
        }
        self.span_end(at).map_or(Status::Failed, |end| end.verdict.status)
    }

    pub(super) fn span_identity(&self, at: SpanRef) -> u64 {
        fingerprint(at.span as u64, &self.agents[at.agent].id)
    }

    fn span(&self, at: SpanRef) -> Option<Span> {
        let (state, end) = (&self.agents[at.agent], self.span_end(at));
        let boundary = |kind: EntryKind, origin: &Origin, text: &str, part: u32| {
            let Clip { text, cut: truncated } = Clip::preview_of(text);
            let (key, origin, preview) = (mix(self.span_identity(at), kind as u64), origin.clone(), text.into());
            let entry =
                Stored { key, origin, kind, preview, truncated, part, call: NONE, calls_before: 0, withdrawn: false };
            self.show(at.agent, &entry)
        };
        let stop_event = end.as_ref().map(|end| {
            let text = end.result.map(|result| &*result.text).or(end.error).unwrap_or_default();
            boundary(EntryKind::Stop, &end.stop.origin, text, end.stop.end().map_or(1, |end| end.part))
        });
        let start_time = self.span_start_time(at);
        Some(Span {
            agent_id: state.key.clone(),
            agent_ref: state.id.clone(),
            agent_type: owned(self.agent_type(at.agent)),
            cause: state.spans.list[at.span].cause,
            status: self.span_status(at),
            start_event: boundary(EntryKind::Start, self.span_start(at)?, self.name(at.agent), 1),
            end_time: stop_event.as_ref().and_then(|stop| stop.at).map(|end| end.max(start_time.unwrap_or(end))),
            stop_event,
            start_time,
        })
    }

    fn spans_in_order(&self) -> Vec<SpanRef> {
        let subagents = self.agents.iter().enumerate().filter(|(_, state)| state.is_subagent());
        let mut spans: Vec<_> = subagents
            .flat_map(|(agent, state)| (0..state.spans.list.len()).map(move |span| SpanRef { agent, span }))
            .collect();
        sort_by_key(&mut spans, |at| self.span_key(at));
        spans
    }

    pub fn spans(&self) -> Vec<Span> {
        self.spans_in_order().into_iter().filter_map(|at| self.span(at)).collect()
    }

    /// Whether a span's entries can be told only by their time.
    pub(super) fn is_window(&self, at: SpanRef) -> bool {
        let start = || self.agents[at.agent].spans.start(at.span);
        !self.attributed
            && !self.agents[MAIN].log.beyond_hooks
            && start().is_some_and(|mark| mark.origin.channel == Channel::Hook)
    }

    /// The number of entries in an agent's settled log that come before `key`.
    pub(super) fn entries_before(&self, agent: usize, key: (Millis, u32)) -> usize {
        self.agents[agent].log.order.partition_point(|&index| self.entry(index).origin.stamp.key() < key)
    }

    /// Whose log holds a span's entries, and where.
    pub(super) fn span_entries(&self, at: SpanRef) -> (usize, Range<usize>) {
        let is_last = at.span == self.agents[at.agent].spans.last();
        let next = (!is_last).then(|| self.span_key(SpanRef { span: at.span + 1, ..at }));
        let (agent, from, to) = if self.is_window(at) {
            (MAIN, Some(self.span_key(at)), self.span_end(at).map(|end| end.stop.origin.stamp.key()).or(next))
        } else {
            (at.agent, (at.span > 0).then(|| self.span_key(at)), next)
        };
        let from = from.map_or(0, |key| self.entries_before(agent, key));
        (agent, from..to.map_or(self.log_len(agent), |key| self.entries_before(agent, key)).max(from))
    }

    pub fn segments(&mut self, paging: Paging, limits: &mut ItemLimits, cx: &Context) -> Page<Segment> {
        let layout = self.take_layout(cx);
        let (range, next) = paging.cut(0..layout.top.len(), 0);
        let items = layout.top[range].iter().filter_map(|slot| match slot {
            Slot::Parent(before, range) => Some(self.parent_segment(*before, range.clone(), limits.each)),
            Slot::Span(at) => self.subagent_segment(*at, &layout, limits),
        });
        let items = items.collect();
        self.layout = Some(layout);
        Page { items, next }
    }

    /// The rows of the segment whose id is this agent's, a `#` and `suffix`.
    pub fn segment_items(&mut self, agent: usize, suffix: &str, paging: Paging, cx: &Context) -> Option<Page<Item>> {
        let layout = self.take_layout(cx);
        let found = u64::from_str_radix(suffix, 16).ok().and_then(|number| match agent {
            MAIN => layout.top.iter().find_map(|slot| match slot {
                Slot::Parent(before, range) if *before == number => Some((MAIN, range.clone())),
                _ => None,
            }),
            _ => (number < self.agents[agent].spans.list.len() as u64)
                .then(|| self.span_entries(SpanRef { agent, span: number as usize })),
        });
        self.layout = Some(layout);
        found.map(|(agent, range)| self.page_of_items(agent, range, paging))
    }

    fn page_of_items(&self, agent: usize, range: Range<usize>, paging: Paging) -> Page<Item> {
        let (page, next) = paging.cut(range.clone(), self.agents[agent].log.dropped);
        Page { items: self.items(agent, range.start, page), next }
    }

    fn calls_in(&self, agent: usize, range: Range<usize>) -> u64 {
        let entries = &self.agents[agent].log.order[range];
        entries
            .first()
            .zip(entries.last())
            .map_or(0, |(&first, &last)| self.calls_through(last) - self.entry(first).calls_before)
            .into()
    }

    fn parent_segment(&self, before: u64, range: Range<usize>, limit: usize) -> Segment {
        let main = &self.agents[MAIN];
        let time = |position: usize| self.entry(main.log.order[position]).origin.stamp.at();
        let Page { items, next: more } = self.page_of_items(MAIN, range.clone(), Paging { limit, ..Paging::default() });
        Segment::Parent(ParentSegment {
            id: format!("{}#{before:x}", main.id),
            agent_ref: main.id.clone(),
            start_time: time(range.start),
            end_time: time(range.end - 1),
            event_count: range.len() as u64,
            tool_count: self.calls_in(MAIN, range),
            items,
            more,
        })
    }

    fn subagent_segment(&self, at: SpanRef, layout: &Layout, limits: &mut ItemLimits) -> Option<Segment> {
        let ((agent, range), is_window) = (self.span_entries(at), self.is_window(at));
        let mut limit = limits.each.min(range.len());
        if is_window {
            limit = limit.min(limits.windows);
            limits.windows -= limit;
        }
        let Page { items, next: more } =
            self.page_of_items(agent, range.clone(), Paging { limit, ..Paging::default() });
        let children = layout.children_of(self.span_identity(at));
        Some(Segment::Subagent(Box::new(SubagentSegment {
            id: format!("{}#{:x}", self.agents[at.agent].id, at.span as u64),
            span: self.span(at)?,
            name: self.name(at.agent).to_owned(),
            attribution: if is_window { Attribution::Window } else { Attribution::Exact },
            event_count: range.len() as u64,
            tool_count: self.calls_in(agent, range),
            items,
            more,
            children: children.iter().filter_map(|&child| self.subagent_segment(child, layout, limits)).collect(),
        })))
    }
}
