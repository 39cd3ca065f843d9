//! The order and nesting of a session's segments. Only the agents that changed are looked at again.

use super::segments::SpanRef;
use super::{MAIN, Session};
use crate::hash::Groups;
use crate::swarm::context::Context;
use crate::swarm::stamp::sort_by_key;
use crate::view::Millis;
use std::ops::Range;

pub(super) enum Slot {
    /// Part of the main agent's log, which is known by the span before it.
    Parent(u64, Range<usize>),
    Span(SpanRef),
}

#[derive(Clone, Copy)]
struct Placed {
    at: SpanRef,
    key: (Millis, u32),
    identity: u64,
    /// The identity of the span that it is nested in.
    within: Option<u64>,
}

#[derive(Default)]
pub(super) struct Layout {
    pub top: Vec<Slot>,
    children: Groups<Vec<SpanRef>>,
    /// Every span, in order.
    spans: Vec<Placed>,
    /// By agent, whether `spans` is right about it.
    current: Vec<bool>,
    is_current: bool,
}

impl Layout {
    pub fn outdate(&mut self, agent: usize) {
        self.is_current = false;
        if let Some(current) = self.current.get_mut(agent) {
            *current = false;
        }
    }

    pub fn children_of(&self, identity: u64) -> &[SpanRef] {
        self.children.get(identity).map_or(&[], Vec::as_slice)
    }
}

impl Session {
    /// The caller puts it back.
    pub(super) fn take_layout(&mut self, cx: &Context) -> Box<Layout> {
        let mut layout = self.layout.take().unwrap_or_default();
        if !std::mem::replace(&mut layout.is_current, true) {
            let fresh = self.place_outdated(&mut layout.current, cx);
            layout.spans.retain(|placed| layout.current[placed.at.agent]);
            layout.spans = merged(&layout.spans, &fresh);
            layout.current.fill(true);
            self.nest(&mut layout);
        }
        layout
    }

    /// The spans of the agents that are not `current`, in order. Their children are then not current either.
    fn place_outdated(&mut self, current: &mut Vec<bool>, cx: &Context) -> Vec<Placed> {
        current.resize(self.agents.len(), false);
        for parent in (MAIN + 1..current.len()).filter(|&agent| !current[agent]).collect::<Vec<_>>() {
            self.agents[parent].children.iter().for_each(|&child| current[child] = false);
        }
        let mut fresh = Vec::new();
        for agent in (0..current.len()).filter(|&agent| !current[agent]) {
            self.settle_log(agent, cx.options.history_limit);
            let state = &self.agents[agent];
            let parent = state.parent.filter(|&parent| self.agents[parent].is_subagent());
            for span in (0..state.spans.list.len()).filter(|_| state.is_subagent()) {
                let at = SpanRef { agent, span };
                let key = self.span_key(at);
                let within = parent.map(|agent| {
                    let started_before = |&span: &usize| self.span_key(SpanRef { agent, span }) <= key;
                    let span = (1..self.agents[agent].spans.list.len()).rfind(started_before).unwrap_or(0);
                    self.span_identity(SpanRef { agent, span })
                });
                fresh.push(Placed { at, key, identity: self.span_identity(at), within });
            }
        }
        sort_by_key(&mut fresh, |placed| placed.key);
        fresh
    }

    fn nest(&self, layout: &mut Layout) {
        let Layout { top, children, spans, .. } = layout;
        top.clear();
        children.values.iter_mut().for_each(Vec::clear);
        let (mut shown, mut before) = (0, 0);
        for &Placed { at, key, identity, within } in &*spans {
            if let Some(parent) = within {
                children.or_default(parent).push(at);
                continue;
            }
            let cut = self.entries_before(MAIN, key);
            top.extend((cut > shown).then_some(Slot::Parent(before, shown..cut)));
            top.push(Slot::Span(at));
            shown = shown.max(if self.is_window(at) { self.span_entries(at).1.end } else { cut });
            before = identity;
        }
        top.extend((self.log_len(MAIN) > shown).then_some(Slot::Parent(before, shown..self.log_len(MAIN))));
    }
}

fn merged(mut kept: &[Placed], fresh: &[Placed]) -> Vec<Placed> {
    let mut all = Vec::with_capacity(kept.len() + fresh.len());
    for new in fresh {
        let (earlier, later) =
            kept.split_at(kept.partition_point(|old| (old.key, old.at.agent) < (new.key, new.at.agent)));
        all.extend_from_slice(earlier);
        all.push(*new);
        kept = later;
    }
    all.extend_from_slice(kept);
    all
}
