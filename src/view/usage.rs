//! Tokens, cost and their sums.

shown! {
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

/// An estimate from the `pricing` option.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(all(test, not(target_arch = "wasm32")), derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Cost {
    /// US dollars.
    pub usd: f64,
    /// True when some of the work has no price or no final token counts, which makes this a lower bound.
    pub partial: bool,
}

impl std::hash::Hash for Cost {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.usd.to_bits(), self.partial).hash(state);
    }
}
