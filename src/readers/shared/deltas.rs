//! Text that is streamed in pieces, and so lies in no one record.

use crate::event::Text;
use crate::scan::Value;

/// What is kept of one text. It is far more than is shown of any entry or result by default.
const MAX_BYTES: usize = 16 << 20;
/// A long reply shows that its agent is at work each time that it has grown by this much.
const PULSE_BYTES: usize = 1 << 10;

#[derive(Default)]
pub(in crate::readers) struct Deltas(String);

impl Deltas {
    /// Returns whether it has grown enough to be worth a sign of life.
    pub fn push(&mut self, delta: Value) -> bool {
        let before = self.0.len();
        if delta.is_string() {
            self.0.push_str(&delta.text(MAX_BYTES.saturating_sub(before)).text);
        }
        self.0.len() / PULSE_BYTES > before / PULSE_BYTES
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }

    /// The text so far, for an event of `record`.
    pub fn text<'a>(&'a self, record: Value<'a>) -> Text<'a> {
        Text::derived(self.as_str(), record.missing())
    }
}
