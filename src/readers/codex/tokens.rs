//! Each reply's usage, once. Newer clients write a `token_usage_record`; all restate the last reply with a running total.

use super::either;
use crate::event::{Fact, Usage, Who};
use crate::hash::Key;
use crate::readers::Out;
use crate::scan::Value;

#[derive(Default)]
pub(super) struct Tokens {
    pub model: Option<String>,
    fast: bool,
    /// The `identity` of the latest running total. A count that leaves it unchanged is about something else.
    total: Option<Key>,
    /// The `identity` of the latest `token_usage_record`, which a count goes on to repeat.
    recorded: Option<Key>,
    turn_has_records: bool,
    /// A fork that has had no reply yet, so that any count is its origin's.
    only_inherited: bool,
    context_limit: Option<u32>,
}

impl Tokens {
    pub fn new(has_history: bool) -> Self {
        Self { only_inherited: has_history, ..Self::default() }
    }

    /// A child uses its parent's model unless it is given one, and if it is a fork may restate its parent's total.
    pub fn of_child(&self, model: Value) -> Self {
        let model = model.str().or(self.model.as_deref()).map(Into::into);
        Self { model, fast: self.fast, total: self.total, ..Self::default() }
    }

    /// Reads the thread's settings. No reply says at which tier it was served.
    pub fn set_speed(&mut self, settings: Value) {
        self.fast = matches!(either(settings, "service_tier", "serviceTier").tag(), b"priority" | b"fast");
    }

    pub fn begin_turn(&mut self) {
        self.turn_has_records = false;
    }

    pub fn saw_reply(&mut self) {
        self.only_inherited = false;
    }

    /// Takes note of a total that was reached elsewhere.
    pub fn inherit(&mut self, total: Value) {
        if total.is_object() {
            self.total = Some(identity(total));
        }
    }

    pub fn limit(&mut self, who: Who, window: Value, out: &mut Out) {
        if let Some(limit) = window.count().filter(|&limit| self.context_limit.replace(limit) != Some(limit)) {
            out.emit(who, Fact::ContextLimit(limit));
        }
    }

    pub fn record(&mut self, who: Who, payload: Value, out: &mut Out) {
        let counts = payload.get("usage");
        let Some(usage) = usage(counts) else { return };
        (self.recorded, self.turn_has_records) = (Some(identity(counts)), true);
        let model = payload.get("model").str().or(self.model.as_deref());
        out.emit(who, Fact::Usage(Usage { id: payload.get("response_id").str(), model, fast: self.fast, ..usage }));
    }

    /// The reply has no id here, so it goes by the total that it brought its thread to.
    pub fn count(&mut self, who: Who, thread: &str, info: Value, out: &mut Out) {
        self.limit(who, either(info, "model_context_window", "modelContextWindow"), out);
        let counts = either(info, "last_token_usage", "last");
        let Some(usage) = usage(counts) else { return };
        let total = identity(either(info, "total_token_usage", "total").or(counts));
        let is_repeat = self.total.replace(total) == Some(total);
        // After a compaction, the last reply gives way to an estimate of the context, with no counts.
        let is_empty = [usage.input, usage.output, usage.cache_read, usage.cache_write] == [0; 4] && usage.exact;
        let is_recorded = self.turn_has_records || self.recorded == Some(identity(counts));
        if !(is_repeat || is_empty || is_recorded || self.only_inherited) {
            let Key(total) = total;
            let id = format!("{thread}:{total}");
            out.emit(who, Fact::Usage(Usage { id: Some(&id), model: self.model.as_deref(), fast: self.fast, ..usage }));
        }
    }
}

fn identity(counts: Value) -> Key {
    Key::of(either(counts, "input_tokens", "inputTokens").raw())
        .and(either(counts, "output_tokens", "outputTokens").raw())
}

/// Codex's input includes what was read from the cache and written to it.
pub(super) fn usage<'a>(counts: Value) -> Option<Usage<'a>> {
    let keys = if counts.get("inputTokens").is_present() {
        ["inputTokens", "outputTokens", "cachedInputTokens", "cacheWriteInputTokens"]
    } else {
        ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"]
    };
    let usage = counts.is_object().then(|| crate::readers::usage(counts, keys))?;
    Some(Usage { input: usage.input.saturating_sub(usage.cache_read.saturating_add(usage.cache_write)), ..usage })
}
