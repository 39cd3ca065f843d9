//! The order and nesting of a session's segments. Only the agents that changed are looked at again.

use super::segments::SpanRef;
use crate::collections::Queue;
use crate::derive::Scene;
use crate::event::SortKey;
use crate::hash::Key;
use crate::identity::{AgentId, MAIN};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub(super) enum Slot {
    /// Part of the main agent's log, which is known by the span before it.
    Parent(Key, Range<usize>),
    Span(SpanRef),
}

#[derive(Clone, Copy)]
struct Placed {
    key: SortKey,
    at: SpanRef,
    identity: Key,
    /// The span that it is nested in.
    within: Option<SpanRef>,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub(super) top: Vec<Slot>,
    children: FxHashMap<SpanRef, Vec<SpanRef>>,
    /// Every span, in order.
    spans: Vec<Placed>,
    /// The agents that `spans` may be wrong about.
    outdated: Queue<AgentId>,
}

impl Layout {
    pub fn new(scene: &Scene) -> Self {
        let mut layout = Self::default();
        layout.outdated.extend(scene.agents());
        layout
    }

    pub fn outdate(&mut self, agent: AgentId) {
        self.outdated.add(agent);
    }

    pub(super) fn children_of(&self, span: SpanRef) -> &[SpanRef] {
        self.children.get(&span).map_or(&[], Vec::as_slice)
    }

    pub fn update(&mut self, scene: &Scene) {
        if self.outdated.is_empty() {
            return;
        }
        let parents: Vec<_> = self.outdated.iter().filter(|&agent| agent != MAIN).collect();
        self.outdated
            .extend(parents.into_iter().flat_map(|parent| scene.derived.tree[parent].children.iter().copied()));
        self.spans.retain(|placed| !self.outdated.has(placed.at.agent));
        self.spans.extend(
            self.outdated.take().into_iter().flat_map(|agent| scene.spans_of(agent)).map(|at| place(scene, at)),
        );
        // Most are in order already, which the standard sort makes use of.
        self.spans.sort_by_key(|placed| (placed.key, placed.at));
        self.nest(scene);
    }

    fn nest(&mut self, scene: &Scene) {
        self.top.clear();
        self.children.clear();
        let (all, mut before) = (scene.shown(MAIN), Key::default());
        let mut shown = all.start;
        for &Placed { at, key, identity, within } in &self.spans {
            if let Some(parent) = within {
                self.children.entry(parent).or_default().push(at);
                continue;
            }
            let cut = scene.position(MAIN, key);
            self.top.extend((cut > shown).then_some(Slot::Parent(before, shown..cut)));
            self.top.push(Slot::Span(at));
            shown = shown.max(if scene.is_window(at.agent, at.span) { scene.span_entries(at).1.end } else { cut });
            before = identity;
        }
        self.top.extend((all.end > shown).then_some(Slot::Parent(before, shown..all.end)));
    }
}

fn place(scene: &Scene, at: SpanRef) -> Placed {
    let (key, parent) = (scene.span_key(at), scene.derived.tree[at.agent].parent);
    let within = parent.filter(|&parent| scene.is_subagent(parent)).map(|agent| {
        let started_before = |&span: &SpanRef| scene.span_key(span) <= key;
        scene.spans_of(agent).rfind(started_before).unwrap_or(SpanRef { agent, span: 0 })
    });
    Placed { key, at, identity: scene.span_identity(at), within }
}
