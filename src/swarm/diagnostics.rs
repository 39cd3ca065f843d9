//! The model's diagnostics: one row for each kind of problem in each source.

use crate::hash::{Table, fingerprint};
use crate::view::{Diagnostic, DiagnosticCode};

/// Beyond this many rows, further sources share one row for each kind of problem.
const MAX_ROWS: usize = 1_000;
const OTHER_SOURCES: &str = "(other sources)";

#[derive(Default)]
pub(super) struct Diagnostics {
    /// Ordered by source, line and kind.
    rows: Vec<Diagnostic>,
    index: Table,
    pub changed: bool,
}

impl Diagnostics {
    pub fn add(&mut self, code: DiagnosticCode, source: &str, line: u64, message: &str, count: u64) {
        self.changed = true;
        if let Some(row) = self.index.get(fingerprint(code as u64, source)) {
            self.rows[row as usize].count += count;
        } else if self.rows.len() >= MAX_ROWS && source != OTHER_SOURCES {
            self.add(code, OTHER_SOURCES, 0, message, count);
        } else {
            let at =
                self.rows.partition_point(|row| (&*row.source, row.line, row.code as u8) < (source, line, code as u8));
            let (message, source) = (message.to_owned(), source.to_owned());
            self.rows.insert(at, Diagnostic { code, severity: code.severity(), message, count, source, line });
            self.reindex();
        }
    }

    pub fn concern(&self, source: &str) -> bool {
        self.rows.iter().any(|row| row.source == source)
    }

    pub fn forget(&mut self, source: &str) {
        let before = self.rows.len();
        self.rows.retain(|row| row.source != source);
        if self.rows.len() < before {
            self.changed = true;
            self.reindex();
        }
    }

    pub fn rows(&self) -> Vec<Diagnostic> {
        self.rows.clone()
    }

    fn reindex(&mut self) {
        self.index = Table::default();
        for (row, index) in self.rows.iter().zip(0..) {
            self.index.insert(fingerprint(row.code as u64, &row.source), index);
        }
    }
}
