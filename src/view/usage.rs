//! Tokens, cost and their sums.

codes! {
    /// Where a cost comes from, when that is not only the `pricing` option.
    pub enum CostBasis {
        /// Some or all of it is what the client stated.
        Stated,
        /// Some or all of it is an estimated share of a total that the client stated.
        Share,
    }
}

shown! {
    /// How full an agent's context is.
    pub struct Context {
        /// The input of its latest request, cached tokens included.
        pub tokens: u64,
        /// The same for its largest request.
        pub peak: u64,
        /// The most that it can hold. Null unless the producer or the model's price gives it.
        pub limit: Option<u32>,
        /// How often it was compacted.
        pub compactions: u32,
    }

    /// The usage of one group.
    pub struct UsageRow {
        /// What the group is.
        pub key: UsageKey,
        /// Null when no source tells any.
        pub tokens: Option<Tokens>,
        /// Null when none of the tokens has a cost.
        pub cost: Option<Cost>,
        /// The agents that have a reply in it, and those with no replies that began in it. Internal ones are left out.
        pub agents: u64,
        /// Those of them that failed.
        pub failed: u64,
    }

    /// Has a member for each grouping that was asked for, which is null for what is unknown.
    #[derive(Default)]
    #[cfg_attr(all(test, not(target_arch = "wasm32")), ts(optional_fields))]
    pub struct UsageKey {
        /// Such as `2026-03-01`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub day: Option<Option<String>>,
        /// A session's working folder.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub project: Option<Option<String>>,
        /// A session's id.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub session: Option<Option<String>>,
        /// A model's name.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub model: Option<Option<String>>,
        /// An `Agent.type`, or `main` for main agents.
        #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
        pub agent_type: Option<Option<String>>,
        /// A `Session.producer`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub producer: Option<Option<String>>,
    }

    /// Token counts. Each message counts once, however many sources repeat it.
    pub struct Tokens {
        /// Input that was neither read from the cache nor written to it.
        pub input: u64,
        /// Output, reasoning included.
        pub output: u64,
        /// Input read from the cache.
        pub cache_read: u64,
        /// Input written to the cache.
        pub cache_write: u64,
        /// False when some counts are provisional or missing, which makes these lower bounds.
        pub exact: bool,
    }

    /// What one agent used of one model.
    pub struct ModelUsage {
        /// Null when the source did not name the model.
        pub model: Option<String>,
        /// The tokens of this model's replies.
        pub tokens: Tokens,
        /// Null when the model has no price.
        pub cost: Option<Cost>,
    }

    /// An agent together with all agents below it.
    pub struct Rollup {
        /// Null when no source tells any.
        pub tokens: Option<Tokens>,
        /// Null when none of the tokens has a price.
        pub cost: Option<Cost>,
        /// Tool calls.
        pub tool_count: u64,
        /// Agents below it, at any depth. Internal ones are left out, here and in the counts by status.
        pub descendants: u64,
        /// Those that are running.
        pub running: u64,
        /// Those that are waiting.
        pub waiting: u64,
        /// Those that are stalled.
        pub stalled: u64,
        /// Those that failed.
        pub failed: u64,
    }
}

/// An estimate from the `pricing` option, or where that has no rate, what the client states.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(all(test, not(target_arch = "wasm32")), derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Cost {
    /// US dollars.
    pub usd: f64,
    /// True when some of the work has no price or no final token counts, which makes this a lower bound.
    pub partial: bool,
    /// Absent when all of it is from the `pricing` option.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(all(test, not(target_arch = "wasm32")), ts(optional))]
    pub basis: Option<CostBasis>,
}

impl std::hash::Hash for Cost {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.usd.to_bits(), self.partial, self.basis).hash(state);
    }
}
