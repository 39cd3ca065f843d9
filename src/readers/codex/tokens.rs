//! Each reply's usage, once. Newer clients write a `token_usage_record`; all write `token_count`, and repeat it.

use crate::event::{Fact, Usage, Who};
use crate::hash::fingerprint;
use crate::readers::Out;
use crate::scan::Value;

#[derive(Default)]
pub(super) struct Tokens {
    pub model: Option<String>,
    /// The `identity` of the latest running total. A `token_count` that leaves it unchanged is about rate limits.
    total: u64,
    /// The `identity` of the latest `token_usage_record`, which a `token_count` goes on to repeat.
    recorded: u64,
    turn_has_records: bool,
    /// A fork that has had no reply yet, so that any count is its origin's.
    only_inherited: bool,
}

impl Tokens {
    pub fn new(is_fork: bool) -> Self {
        Self { only_inherited: is_fork, ..Self::default() }
    }

    pub fn begin_turn(&mut self) {
        self.turn_has_records = false;
    }

    pub fn saw_reply(&mut self) {
        self.only_inherited = false;
    }

    /// Takes note of a record that was copied from another thread.
    pub fn inherit(&mut self, payload: Value) {
        let total = payload.get("info").get("total_token_usage");
        if total.is_object() {
            self.total = identity(total);
        }
    }

    pub fn record(&mut self, who: Who, payload: Value, out: &mut Out) {
        let counts = payload.get("usage");
        if counts.is_object() {
            (self.recorded, self.turn_has_records) = (identity(counts), true);
            let model = payload.get("model").str().or(self.model.as_deref());
            out.emit(who, Fact::Usage(Usage { id: payload.get("response_id").str(), model, ..usage(counts) }));
        }
    }

    /// The reply has no id here, so it goes by the total that it brought its thread to.
    pub fn count(&mut self, who: Who, thread: &str, payload: Value, out: &mut Out) {
        let info = payload.get("info");
        let counts = info.get("last_token_usage");
        if !counts.is_object() {
            return;
        }
        let total = identity(info.get("total_token_usage").or(counts));
        let is_repeat = std::mem::replace(&mut self.total, total) == total;
        if !(is_repeat || self.only_inherited || self.turn_has_records || identity(counts) == self.recorded) {
            let (id, model) = (format!("{thread}:{total}"), self.model.as_deref());
            out.emit(who, Fact::Usage(Usage { id: Some(&id), model, ..usage(counts) }));
        }
    }
}

fn identity(counts: Value) -> u64 {
    fingerprint(fingerprint(0, counts.get("input_tokens").raw()), counts.get("output_tokens").raw())
}

/// `input_tokens` includes what was read from the cache and written to it.
fn usage<'a>(counts: Value) -> Usage<'a> {
    let keys = ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];
    let usage = crate::readers::usage(counts, keys);
    Usage { input: usage.input.saturating_sub(usage.cache_read.saturating_add(usage.cache_write)), ..usage }
}
