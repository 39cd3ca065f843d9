//! The sources of which a part was lost. The tokens that they tell are lower bounds.

use crate::collections::keep_if;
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
