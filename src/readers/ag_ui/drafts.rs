//! The messages and the arguments that are being streamed. Those of different agents interleave.

use super::subagent_id;
use crate::event::Who;
use crate::readers::shared::deltas::Deltas;
use crate::view::EntryKind;

/// With more than this many open at once, the oldest is taken to be whole.
const MAX_OPEN: usize = 1_000;

#[derive(Clone)]
pub(super) enum Body {
    Message(EntryKind),
    /// The arguments of a call of this tool.
    Call(String),
}

impl Body {
    pub fn is_call(&self) -> bool {
        matches!(self, Self::Call(_))
    }
}

pub(super) struct Draft {
    pub id: String,
    pub agent: Option<String>,
    pub body: Body,
    pub text: Deltas,
    /// It comes in `*_CHUNK` events.
    pub is_chunked: bool,
}

impl Draft {
    pub fn is_call(&self) -> bool {
        self.body.is_call()
    }

    pub fn is_by(&self, who: Who) -> bool {
        self.agent.as_deref() == subagent_id(who)
    }
}

#[derive(Default)]
pub(super) struct Drafts(Vec<Draft>);

impl Drafts {
    /// The draft with this id. A chunk that has none continues its agent's last.
    pub fn find(&mut self, who: Who, id: Option<&str>, like: &Body) -> Option<&mut Draft> {
        let is_meant = |draft: &Draft| id.map_or(draft.is_chunked && draft.is_by(who), |id| draft.id == id);
        self.0.iter_mut().rfind(|draft| draft.is_call() == like.is_call() && is_meant(draft))
    }

    /// Returns the draft that had to make room for it.
    pub fn open(&mut self, who: Who, id: &str, body: Body, is_chunked: bool) -> Option<Draft> {
        let agent = subagent_id(who).map(Into::into);
        self.0.push(Draft { id: id.into(), agent, body, text: Deltas::default(), is_chunked });
        (self.0.len() > MAX_OPEN).then(|| self.0.remove(0))
    }

    pub fn take(&mut self, is_over: &dyn Fn(&Draft) -> bool) -> Vec<Draft> {
        self.0.extract_if(.., |draft| is_over(draft)).collect()
    }
}
