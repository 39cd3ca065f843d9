//! The sources of which a part was lost. The tokens that they tell are lower bounds.

use crate::collections::{MultiMap, keep_if};
use crate::identity::SessionId;
use crate::view::{Diagnostic, DiagnosticCode};
use std::collections::BTreeSet;

/// Sources go by their tags.
#[derive(Clone, Default)]
pub(crate) struct Losses {
    sources: BTreeSet<u32>,
    /// Those that were refused or went unlisted, and may have been of any session.
    unbounded: BTreeSet<u32>,
}

impl Losses {
    /// Takes in all the diagnostics that a source has now.
    pub fn note(&mut self, source: u32, diagnostics: &[Diagnostic], is_cut_short: bool) {
        let lost = || diagnostics.iter().filter(|row| row.code.loses_records());
        let is_unbounded =
            lost().any(|row| row.code == DiagnosticCode::MemoryLimit || row.source == Diagnostic::OTHER_SOURCES);
        keep_if(&mut self.sources, source, is_cut_short || lost().next().is_some());
        keep_if(&mut self.unbounded, source, is_unbounded);
    }

    pub fn are_everywhere(&self) -> bool {
        !self.unbounded.is_empty()
    }

    pub fn concern(&self, source: u32) -> bool {
        self.are_everywhere() || self.sources.contains(&source)
    }
}

/// The sessions that have been told of tokens by each source.
#[derive(Default)]
pub(crate) struct Dependants {
    by_source: MultiMap<u32, SessionId>,
    by_session: MultiMap<SessionId, u32>,
}

impl Dependants {
    pub fn add(&mut self, source: u32, session: SessionId) {
        if self.by_source.insert(source, session) {
            self.by_session.insert(session, source);
        }
    }

    pub fn of(&self, source: u32) -> impl Iterator<Item = SessionId> {
        self.by_source.get(source)
    }

    pub fn forget(&mut self, session: SessionId) {
        for source in self.by_session.take(session) {
            self.by_source.remove(source, session);
        }
    }
}
