//! Text that is streamed in pieces, and so lies in no one record.

use crate::event::Text;
use crate::readers::Out;
use crate::scan::Value;

/// What is kept of one text. It is far more than is shown of any entry or result by default.
const MAX_BYTES: usize = 16 << 20;
/// A long reply shows that its agent is at work each time that it has grown by this much.
const PULSE_BYTES: usize = 1 << 10;

#[derive(Default)]
pub(in crate::readers) struct Deltas {
    text: String,
    is_cut: bool,
}

impl Deltas {
    /// Returns whether it has grown enough to be worth a sign of life.
    pub fn push(&mut self, delta: Value, out: &mut Out) -> bool {
        if self.is_cut {
            return true;
        }
        let before = self.text.len();
        if delta.is_string() {
            let piece = delta.text(MAX_BYTES.saturating_sub(before));
            self.text.push_str(&piece.text);
            self.is_cut = piece.cut;
        }
        if self.is_cut {
            out.limit("a streamed text is longer than 16 MiB, and was cut there");
        }
        self.text.len() / PULSE_BYTES > before / PULSE_BYTES
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn into_string(self) -> String {
        self.text
    }

    /// The text so far, for an event of `record`.
    pub fn text<'a>(&'a self, record: Value<'a>) -> Text<'a> {
        Text::derived(self.as_str(), record.missing())
    }
}
