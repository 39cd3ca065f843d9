//! A reply's tokens, and the costs that the client states.

use crate::event::{Channel, CostScope, Fact, StatedCost, Usage, Who};
use crate::readers::Out;
use crate::scan::{Value, fields};

/// Tells each reply's usage once, though each of its lines repeats it.
#[derive(Default)]
pub(super) struct Replies {
    /// The id and the counts that were last told, as written.
    told: [Vec<u8>; 2],
    was_final: bool,
    channel: Channel,
}

impl Replies {
    pub fn is_new(&mut self, id: Value, counts: Value, is_final: bool, channel: Channel) -> bool {
        let [known_id, known_counts] = &mut self.told;
        let is_known =
            (self.was_final, self.channel) == (is_final, channel) && id.is_string() && id.is_written(known_id);
        if is_known && counts.is_written(known_counts) {
            return false;
        }
        (self.was_final, self.channel) = (is_final, channel);
        for (known, value) in [(known_id, id), (known_counts, counts)] {
            known.clear();
            known.extend_from_slice(if value.raw().len() < 2_000 { value.raw() } else { b"" });
        }
        true
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counted {
    /// Before the reply was over.
    Early,
    AtEnd,
    /// At its end, leaving out the counts that did not change.
    AsDelta,
}

pub(super) fn tell(who: Who, id: Option<&str>, model: Option<&str>, counts: Value, counted: Counted, out: &mut Out) {
    let (usage, steps) = read(counts, counted);
    let mut own_steps = 0;
    // The reply's counts are the sum of its own steps. They leave out an advisor's and a compaction's.
    for (index, step) in steps.items().enumerate() {
        if matches!(step.get("type").tag(), b"advisor_message" | b"compaction") {
            let id = format!("{}/{index}", id.map_or_else(|| format!("{:?}", out.header.record_id), str::to_owned));
            let model = step.get("model").str().or(model);
            out.emit(who, Fact::Usage(Usage { id: Some(&id), model, aside: true, ..read(step, Counted::AtEnd).0 }));
        } else {
            own_steps += 1;
        }
    }
    out.emit(who, Fact::Usage(Usage { id, model, aside: own_steps > 1, ..usage }));
}

/// Gives the counts, and the list of steps that they are made of.
fn read<'a>(counts: Value<'_>, counted: Counted) -> (Usage<'a>, Value<'_>) {
    fields!(
        counts,
        input = "input_tokens",
        output = "output_tokens",
        read = "cache_read_input_tokens",
        write = "cache_creation_input_tokens",
        writes = "cache_creation",
        speed = "speed",
        steps = "iterations",
    );
    let mut exact = counted == Counted::AsDelta || (counted == Counted::AtEnd && input.is_some() && output.is_some());
    let mut count = |value: Value| {
        let count = value.count();
        exact &= count.is_some() || !value.is_some();
        count.unwrap_or(0)
    };
    let [input, output, cache_read, cache_write] = [input, output, read, write].map(&mut count);
    let (cache_write_1h, fast) = (count(writes.get("ephemeral_1h_input_tokens")), speed.tag() == b"fast");
    (Usage { input, output, cache_read, cache_write, cache_write_1h, exact, fast, ..Usage::default() }, steps)
}

/// Tells the running totals in a `modelUsage`, but for those that the client says are guesses.
pub(super) fn tell_costs(main: Who, by_model: Value, out: &mut Out) {
    for totals in by_model.members().filter(|totals| !totals.get("costBasis").is("unknown")) {
        if let Some(usd) = totals.get("costUSD").number().filter(|usd| usd.is_finite() && *usd >= 0.0) {
            // Replies name their model without the size of its context.
            let model = totals.key().split('[').next();
            let tokens = ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"]
                .map(|key| totals.get(key).number().unwrap_or(0.0) as u64);
            out.emit(main, Fact::Cost(StatedCost { usd, model, scope: CostScope::Session(tokens) }));
        }
    }
}
