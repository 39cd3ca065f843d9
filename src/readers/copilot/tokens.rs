//! Usage, from each reply's record. Older versions store only totals, when the session ends.

use super::key_of;
use crate::event::{Fact, Usage, Who};
use crate::hash::KeyMap;
use crate::readers::{Out, usage_with_cache_in_input};
use crate::scan::Value;

#[derive(Default)]
pub(super) struct Tokens {
    has_replies: bool,
    /// The limit that was last told of each agent.
    limits: KeyMap<u32>,
}

fn usage<'a>(counts: Value) -> Usage<'a> {
    usage_with_cache_in_input(
        ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"].map(|key| counts.get(key)),
    )
}

impl Tokens {
    pub fn read_reply(&mut self, who: Who, reply: Value, out: &mut Out) {
        self.has_replies = true;
        let aside = !matches!(
            reply.get("interactionType").tag(),
            b"" | b"conversation-user" | b"conversation-agent" | b"conversation-subagent"
        );
        let (id, model) = (reply.get("apiCallId").str(), reply.get("model").str());
        out.emit(who, Fact::Usage(Usage { id, model, aside, ..usage(reply) }));
        if let Some(limit) = reply.get("maxPromptTokens").count().filter(|_| !aside)
            && self.limits.insert(key_of(who), limit) != Some(limit)
        {
            out.emit(who, Fact::ContextLimit(limit));
        }
    }

    /// A resumed session states totals again, which may or may not include the earlier ones. The larger count.
    pub fn read_totals(&self, main: Who, shutdown: Value, out: &mut Out) {
        for metrics in shutdown.get("modelMetrics").members().filter(|_| !self.has_replies) {
            let id = format!("{}:{}", main.session.unwrap_or_default(), metrics.key());
            let usage =
                Usage { id: Some(&id), model: Some(metrics.key()), shared: true, ..usage(metrics.get("usage")) };
            out.emit(main, Fact::Usage(usage));
        }
    }
}
