//! The structured arguments, under the names that they have in TypeScript.
//!
//! A number that a caller may give with a fraction or as `Infinity` is read as `f64`, and saturates when it is cast.

use super::borrowed;
use super::failure::Refusal;
use crate::view::Millis;
use crate::{Feed, Format, Grouping, Options, Paging, PhaseRules, Price, PriceList, PriceVariant, Replay, UsageQuery};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::ops::RangeInclusive;
use wasm_bindgen::JsValue;

pub(super) fn read<T: DeserializeOwned>(given: JsValue) -> Result<T, Refusal> {
    serde_wasm_bindgen::from_value(given).map_err(|error| Refusal::new("invalid-argument", error))
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct GivenOptions(#[serde(with = "OptionsFields")] pub Options);

#[derive(Deserialize)]
#[serde(remote = "Options", default = "Options::default", rename_all = "camelCase")]
struct OptionsFields {
    settle_ms: Millis,
    error_hold_ms: Millis,
    quiet_ms: Millis,
    stall_ms: Millis,
    abandon_ms: Millis,
    flush_ms: Millis,
    name_grace_ms: Millis,
    history_limit: usize,
    max_result_bytes: usize,
    max_record_bytes: usize,
    max_memory_bytes: usize,
    ask_for_names: bool,
    ask_for_verdicts: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GivenPrice {
    #[serde(with = "PriceFields")]
    price: Price,
    variants: Vec<GivenVariant>,
    context_limit: Option<f64>,
}

#[derive(Deserialize)]
struct GivenVariant {
    #[serde(with = "PriceFields")]
    price: Price,
    from: Option<Millis>,
    daily: Option<(Millis, Millis)>,
    above: Option<f64>,
    fast: bool,
}

impl From<GivenPrice> for PriceList {
    fn from(GivenPrice { price, variants, context_limit }: GivenPrice) -> Self {
        let variant = |GivenVariant { price, from, daily, above, fast }| PriceVariant {
            price,
            from,
            daily,
            above: above.map(|above| above as u64),
            fast,
        };
        let context_limit = context_limit.map(|limit| limit as u32);
        Self { price, variants: variants.into_iter().map(variant).collect(), context_limit }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GivenUsageQuery {
    from: Option<f64>,
    to: Option<f64>,
    session_id: Option<String>,
    group_by: Vec<Grouping>,
    utc_offsets: Vec<(Millis, Millis)>,
}

impl GivenUsageQuery {
    pub fn as_query(&self) -> UsageQuery<'_> {
        let [from, to] = [self.from, self.to].map(|time| time.map(|time| time.ceil() as Millis));
        let Self { group_by, utc_offsets, .. } = self;
        UsageQuery { from, to, session_id: self.session_id.as_deref(), group_by, utc_offsets }
    }
}

#[derive(Deserialize)]
#[serde(remote = "Price", rename_all = "camelCase")]
struct PriceFields {
    input: f64,
    output: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    cache_write_1h: Option<f64>,
}

#[derive(Deserialize)]
pub(super) struct GivenFeed {
    source: String,
    live: bool,
    format: Option<String>,
    owner: Option<String>,
    at: Option<f64>,
    offset: Option<f64>,
    replay: Option<u32>,
    optional: Option<bool>,
    mark: Option<String>,
    replaces: Option<bool>,
}

impl GivenFeed {
    pub fn as_feed(&self) -> Feed<'_> {
        Feed {
            source: &self.source,
            live: self.live,
            format: self.format.as_deref().and_then(Format::named),
            owner: self.owner.as_deref(),
            at: self.at.map(|at| at as Millis),
            offset: self.offset.map(|offset| offset as u64),
            replay: self.replay.map(Replay),
            optional: self.optional.unwrap_or(false),
            mark: self.mark.as_deref(),
            replaces: self.replaces.unwrap_or(false),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct GivenPaging {
    limit: Option<f64>,
    cursor: Option<String>,
    reverse: Option<bool>,
}

impl GivenPaging {
    pub fn as_paging(&self) -> Paging<'_> {
        let limit = self.limit.map_or(Paging::default().limit, |limit| limit as usize);
        Paging { limit, cursor: self.cursor.as_deref(), reverse: self.reverse.unwrap_or(false) }
    }
}

#[derive(Deserialize)]
pub(super) struct GivenRange {
    from: Option<f64>,
    to: Option<f64>,
    resolution: Option<f64>,
}

impl GivenRange {
    pub fn times(&self) -> RangeInclusive<Millis> {
        self.from.map_or(Millis::MIN, |from| from as Millis)..=self.to.map_or(Millis::MAX, |to| to as Millis)
    }

    pub fn resolution(&self) -> Millis {
        self.resolution.unwrap_or(0.0) as Millis
    }
}

#[derive(Deserialize)]
pub(super) struct GivenContextRequest {
    pub task: String,
    keywords: Option<Vec<String>>,
}

impl GivenContextRequest {
    pub fn keywords(&self) -> Vec<&str> {
        borrowed(self.keywords.as_deref().unwrap_or_default())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GivenRules {
    required_phases: Option<Vec<String>>,
    decomposed_phases: Option<Vec<String>>,
}

impl GivenRules {
    pub fn with<T>(&self, judge: impl FnOnce(PhaseRules) -> T) -> T {
        let required = self.required_phases.as_deref().map(borrowed);
        let decomposed = self.decomposed_phases.as_deref().map(borrowed);
        let defaults = PhaseRules::default();
        judge(PhaseRules {
            required: required.as_deref().unwrap_or(defaults.required),
            when_decomposed: decomposed.as_deref().unwrap_or(defaults.when_decomposed),
        })
    }
}
