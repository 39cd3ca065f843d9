//! What lies inside each span, as far as one source has shown. It keeps a reply that several layers report (a
//! framework, an SDK, an agent's total) from counting twice where they share no id.

use super::span::{Kind, Span};
use super::{messages, model_call};
use crate::event::When;
use crate::hash::{Key, KeyMap, KeySet};
use crate::view::Millis;

/// The marks are forgotten in halves of this size. A span follows its children closely, so old ones are of no use.
const GENERATION: usize = 16_384;

/// Something that a model call may state, and the call around it again.
#[derive(Clone, Copy)]
pub(super) enum Topic {
    Usage,
    Messages,
    Error,
}

#[derive(Clone, Copy)]
enum Mark {
    /// On a trace: some span of it concerns an agent.
    AgentWork,
    /// A model call at any depth inside the span states usage.
    UsageBelow,
    /// A model call directly inside the span states this.
    StatedInside(Topic),
    /// This was told for the span, or for one around it.
    Told(Topic),
}

impl Mark {
    fn on(self, key: Key) -> Key {
        key.and_number(match self {
            Self::AgentWork => 0,
            Self::UsageBelow => 1,
            Self::StatedInside(topic) => 2 + 2 * topic as u64,
            Self::Told(topic) => 3 + 2 * topic as u64,
        })
    }
}

#[derive(Default)]
pub(super) struct Nesting {
    newer: Generation,
    older: Generation,
    /// The latest end of a span whose marks are forgotten.
    forgotten_until: Option<Millis>,
}

#[derive(Default)]
struct Generation {
    marks: KeySet,
    latest_end: Option<Millis>,
}

impl Nesting {
    /// Takes in all spans of a request before any is read, since their order in it means nothing.
    pub fn note(&mut self, spans: &[Span]) {
        if self.newer.marks.len() > GENERATION {
            self.forgotten_until = self.forgotten_until.max(self.older.latest_end);
            self.older = std::mem::take(&mut self.newer);
        }
        let parents: KeyMap<Key> = spans.iter().filter_map(|span| Some((span.key(), Key::of(span.parent?)))).collect();
        for span in spans {
            if let When::Stated(end) = span.end {
                self.newer.latest_end = self.newer.latest_end.max(Some(end));
            }
            if span.kind != Kind::Other {
                self.set(Mark::AgentWork, Key::of(span.trace));
            }
            let Some(&parent) = parents.get(&span.key()) else { continue };
            let has_usage = span.kind == Kind::ModelCall && model_call::usage(span).is_some();
            if has_usage {
                self.set(Mark::StatedInside(Topic::Usage), parent);
            }
            if span.kind == Kind::ModelCall && messages::has_any(span) {
                self.set(Mark::StatedInside(Topic::Messages), parent);
            }
            if span.kind == Kind::ModelCall && span.failure().is_some_and(|failure| failure.message.is_some()) {
                self.set(Mark::StatedInside(Topic::Error), parent);
            }
            let mut above = (has_usage || self.has(Mark::UsageBelow, span.key())).then_some(parent);
            while let Some(key) = above.filter(|&key| self.set(Mark::UsageBelow, key)) {
                above = parents.get(&key).copied();
            }
        }
    }

    /// Whether spans inside this one may have been forgotten, and reading it depends on them.
    pub fn may_have_forgotten(&self, span: &Span) -> bool {
        let depends = || match span.kind {
            Kind::Agent | Kind::ModelCall => model_call::usage(span).is_some() && !self.has_usage_below(span),
            _ => span.parent.is_none() && !self.has_agent_work(span),
        };
        matches!(span.start, When::Stated(start) if Some(start) < self.forgotten_until) && depends()
    }

    pub fn has_agent_work(&self, span: &Span) -> bool {
        self.has(Mark::AgentWork, Key::of(span.trace))
    }

    pub fn has_usage_below(&self, span: &Span) -> bool {
        self.has(Mark::UsageBelow, span.key())
    }

    /// Returns whether this model call is the one to tell a topic that it states: the innermost that does, unless a
    /// call around it came in an earlier record and has told it.
    pub fn claim(&mut self, span: &Span, topic: Topic) -> bool {
        let is_told = span.parent.is_some_and(|parent| self.has(Mark::Told(topic), Key::of(parent)));
        let is_innermost = !self.has(Mark::StatedInside(topic), span.key());
        if is_told || is_innermost {
            self.set(Mark::Told(topic), span.key());
        }
        is_innermost && !is_told
    }

    fn has(&self, mark: Mark, key: Key) -> bool {
        self.newer.marks.contains(&mark.on(key)) || self.older.marks.contains(&mark.on(key))
    }

    /// Returns whether the mark is new.
    fn set(&mut self, mark: Mark, key: Key) -> bool {
        self.newer.marks.insert(mark.on(key))
    }
}
