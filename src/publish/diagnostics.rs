//! The model's diagnostics: one row for each kind of problem in each source.

use crate::hash::{Key, KeyMap, KeySet};
use crate::view::{Diagnostic, DiagnosticCode};

/// Beyond this many rows, further sources share one row for each kind of problem.
const MAX_ROWS: usize = 1_000;
const OTHER_SOURCES: &str = Diagnostic::OTHER_SOURCES;

/// A change to the list: all but its first `head` and its last `tail` rows are replaced.
#[derive(serde::Serialize)]
pub(crate) struct Splice<'a> {
    head: usize,
    tail: usize,
    rows: &'a [Diagnostic],
}

#[derive(Default)]
pub(crate) struct Diagnostics {
    /// Ordered by source, line and kind.
    rows: Vec<Diagnostic>,
    /// The sources that have any, by their keys.
    sources: KeyMap<String>,
    /// How many rows at each end are as they were last taken, if any have changed.
    unchanged: Option<(usize, usize)>,
    /// The sources that the host chose not to read to their end, which is no fault and has no row.
    cut_short: KeySet,
    restored: KeySet,
    /// The sources that may have come to lack records, or ceased to.
    pub with_other_losses: Vec<Key>,
}

impl Diagnostics {
    pub fn rows(&self) -> &[Diagnostic] {
        &self.rows
    }

    fn rows_of(&self, source: &str) -> std::ops::Range<usize> {
        self.rows.partition_point(|row| *row.source < *source)..self.rows.partition_point(|row| *row.source <= *source)
    }

    pub fn add(&mut self, code: DiagnosticCode, source: &str, line: u64, message: &str, count: u64) {
        let own = self.rows_of(source);
        let at = match own.clone().find(|&row| self.rows[row].code == code) {
            Some(row) => row,
            None if self.rows.len() >= MAX_ROWS && source != OTHER_SOURCES => {
                return self.add(code, OTHER_SOURCES, 0, message, count);
            }
            None => {
                let at =
                    own.start + self.rows[own].partition_point(|row| (row.line, row.code as u8) < (line, code as u8));
                let (message, source) = (message.to_owned(), source.to_owned());
                self.sources.entry(Key::of(&source)).or_insert_with(|| source.clone());
                self.with_other_losses.extend(code.loses_records().then(|| Key::of(&source)));
                self.rows.insert(at, Diagnostic { code, severity: code.severity(), message, count: 0, source, line });
                at
            }
        };
        self.rows[at].count += count;
        self.note_change(at, at + 1);
    }

    /// Adds the rows of the saved model with this fingerprint, unless it was restored before.
    pub fn restore(&mut self, saved: Key, rows: &[Diagnostic]) {
        if !rows.is_empty() && self.restored.insert(saved) {
            rows.iter().for_each(|row| self.add(row.code, &row.source, row.line, &row.message, row.count));
        }
    }

    pub fn concern(&self, source: Key) -> bool {
        self.sources.contains_key(&source)
    }

    pub fn set_cut_short(&mut self, source: Key, is_cut: bool) {
        let has_changed = if is_cut { self.cut_short.insert(source) } else { self.cut_short.remove(&source) };
        self.with_other_losses.extend(has_changed.then_some(source));
    }

    pub fn forget(&mut self, source: Key) {
        self.set_cut_short(source, false);
        if let Some(own) = self.sources.remove(&source).map(|source| self.rows_of(&source)) {
            self.rows.drain(own.clone());
            self.with_other_losses.push(source);
            self.note_change(own.start, own.start);
        }
    }

    pub fn of(&self, source: Key) -> &[Diagnostic] {
        self.sources.get(&source).map_or(&[], |source| &self.rows[self.rows_of(source)])
    }

    pub fn is_cut_short(&self, source: Key) -> bool {
        self.cut_short.contains(&source)
    }

    fn note_change(&mut self, start: usize, end: usize) {
        let (head, tail) = self.unchanged.unwrap_or((usize::MAX, usize::MAX));
        self.unchanged = Some((head.min(start), tail.min(self.rows.len() - end)));
    }

    /// What changed since the last call, if anything did.
    pub fn take_change(&mut self) -> Option<Splice<'_>> {
        let (head, tail) = self.unchanged.take()?;
        Some(Splice { head, tail, rows: &self.rows[head..self.rows.len() - tail] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_that_follows_the_splices_stays_equal() {
        let (mut random, mut diagnostics, mut copy) = (fastrand::Rng::with_seed(1), Diagnostics::default(), Vec::new());
        for _ in 0..2_000 {
            let (source, code) = (
                random.char('a'..='h').to_string(),
                [DiagnosticCode::Gap, DiagnosticCode::NulPadding][random.usize(..2)],
            );
            match random.u8(..4) {
                0 => diagnostics.forget(Key::of(source)),
                1 => {
                    if let Some(Splice { head, tail, rows }) = diagnostics.take_change() {
                        copy.splice(head..copy.len() - tail, rows.iter().cloned());
                    }
                    assert_eq!(copy, diagnostics.rows());
                }
                _ => diagnostics.add(code, &source, random.u64(..9), "", 1),
            }
        }
    }

    #[test]
    fn sources_beyond_the_limit_share_a_row() {
        let mut diagnostics = Diagnostics::default();
        (0..MAX_ROWS + 5).for_each(|source| diagnostics.add(DiagnosticCode::Gap, &source.to_string(), 1, "", 1));
        let first = &diagnostics.rows()[0];
        assert_eq!((diagnostics.rows().len(), &*first.source, first.count), (MAX_ROWS + 1, OTHER_SOURCES, 5));
    }
}
