//! Usage. The protocol tells it for a whole run, subagents included; only LangGraph's raw events tell whose it is.

use crate::event::{Fact, Usage, Who};
use crate::hash::{Key, KeySet};
use crate::readers::{Out, usage_with_cache_in_input};
use crate::scan::Value;

#[derive(Default)]
pub(super) struct Tokens {
    /// Each agent with each model that it has named.
    named: KeySet,
    first_model: Option<String>,
    has_several_models: bool,
    /// The run's totals would repeat what has been counted.
    has_raw: bool,
}

impl Tokens {
    /// Returns whether this agent had not named this model before.
    pub fn note_model(&mut self, agent: Key, model: &str) -> bool {
        self.has_several_models |= self.first_model.get_or_insert_with(|| model.into()) != model;
        self.named.insert(agent.and(model))
    }

    pub fn read_raw(&mut self, who: Who, event: Value, out: &mut Out) {
        let reply = event.get("data").get("output");
        let counts = reply.get("usage_metadata");
        if !event.get("event").is("on_chat_model_end") || !counts.is_object() {
            return;
        }
        self.has_raw = true;
        let (cache, about) = (counts.get("input_token_details"), reply.get("response_metadata"));
        let (input, output) = (counts.get("input_tokens"), counts.get("output_tokens"));
        let usage = Usage {
            id: event.get("run_id").or(reply.get("id")).str(),
            model: about.get("model_name").or(about.get("model")).str(),
            ..usage_with_cache_in_input([input, output, cache.get("cache_read"), cache.get("cache_creation")])
        };
        out.emit(who, Fact::Usage(usage));
    }

    pub fn read_totals(&self, main: Who, run: &str, entries: Value, out: &mut Out) {
        // TanStack AI's entries name no model, which is certain only if every agent had the same.
        let only_model = self.first_model.as_deref().filter(|_| !self.has_several_models);
        for (index, entry) in entries.items().enumerate().filter(|_| !self.has_raw) {
            let keys = ["inputTokens", "outputTokens", "cachedInputTokens", "cacheWriteInputTokens"];
            let usage = usage_with_cache_in_input(keys.map(|key| entry.get(key)));
            // A run can finish several times, each time with entries of its own.
            let id = format!("{run}:{index}:{}:{}:{}", usage.input, usage.cache_read, usage.output);
            let model = entry.get("model").str().or(only_model);
            out.emit(main, Fact::Usage(Usage { id: Some(&id), model, shared: true, ..usage }));
        }
    }
}
