//! The sources of which a part was lost. The tokens that they tell are lower bounds.

use crate::hash::{Key, KeySet};
use crate::view::{Diagnostic, DiagnosticCode};
use std::collections::BTreeSet;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Losses {
    /// As in [`Stamp::source`](crate::event::Stamp::source).
    sources: BTreeSet<u32>,
    /// Input was refused or went unlisted, and may have been of any session.
    everywhere: bool,
}

impl Losses {
    pub fn of(diagnostics: &[Diagnostic], cut_short: &KeySet) -> Self {
        let lost = || diagnostics.iter().filter(|row| row.code.loses_records());
        Self {
            sources: lost()
                .map(|row| Key::of(&row.source))
                .chain(cut_short.iter().copied())
                .map(|key| key.0 as u32)
                .collect(),
            everywhere: lost()
                .any(|row| row.code == DiagnosticCode::MemoryLimit || row.source == Diagnostic::OTHER_SOURCES),
        }
    }

    pub fn concern(&self, source: u32) -> bool {
        self.everywhere || self.sources.contains(&source)
    }
}
