//! Whom an event is about, in the producer's own words. Which agent that is, `identity` decides.

use super::{Actor, Who};
use crate::hash::Key;
use crate::scan::is_same;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The kinds of [`Actor`], and the session as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Naming {
    Session,
    Main,
    Id,
    Global,
    OfCall,
    Named,
    Part,
}

/// An owned [`Who`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Address {
    pub session: Option<Arc<str>>,
    pub naming: Naming,
    /// None for a session and its main agent.
    pub name: Option<Arc<str>>,
}

impl Address {
    pub fn new(session: Option<&str>, naming: Naming, name: Option<&str>) -> Self {
        Self { session: session.map(Arc::from), naming, name: name.map(Arc::from) }
    }

    pub fn of(who: Who) -> Self {
        let (naming, name) = who.agent.parts();
        Self::new(who.session, naming, name)
    }

    pub fn is(&self, session: Option<&str>, naming: Naming, name: Option<&str>) -> bool {
        let is = |own: &Option<Arc<str>>, other: Option<&str>| match (own, other) {
            (Some(own), Some(other)) => is_same(own, other),
            (own, other) => own.is_none() && other.is_none(),
        };
        self.naming == naming && is(&self.name, name) && is(&self.session, session)
    }

    pub fn key(&self) -> Key {
        Self::key_of(self.session.as_deref(), self.naming, self.name.as_deref())
    }

    pub fn key_of(session: Option<&str>, naming: Naming, name: Option<&str>) -> Key {
        let kind = Key::default().and_number(naming as u64);
        session.map_or(kind, |session| kind.and(session)).and(name.unwrap_or_default())
    }
}

impl<'a> Actor<'a> {
    pub fn parts(self) -> (Naming, Option<&'a str>) {
        match self {
            Self::Main => (Naming::Main, None),
            Self::Id(id) => (Naming::Id, Some(id)),
            Self::Global(id) => (Naming::Global, Some(id)),
            Self::OfCall(call) => (Naming::OfCall, Some(call)),
            Self::Named(name) => (Naming::Named, Some(name)),
            Self::Part(id) => (Naming::Part, Some(id)),
        }
    }
}
