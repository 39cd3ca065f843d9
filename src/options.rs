//! The settings of a model, and of one piece of input.

use crate::readers::Format;
use crate::view::Millis;
use serde::{Deserialize, Serialize};

/// The settings of a [`Swarm`](crate::Swarm). Start from `Options::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// A live end waits this long for a retry. Default: 3,000.
    pub settle_ms: Millis,
    /// The same for an error. Default: 0.
    pub error_hold_ms: Millis,
    /// A workflow with complete counts must be quiet for longer than this. Default: 60,000.
    pub quiet_ms: Millis,
    /// Silence before an agent is stalled. Default: 300,000.
    pub stall_ms: Millis,
    /// Silence before an agent is abandoned. Default: 1,800,000.
    pub abandon_ms: Millis,
    /// Activity notifications are coalesced over this. Default: 500.
    pub flush_ms: Millis,
    /// The wait for a late description before the host is asked for a name. Default: 3,000.
    pub name_grace_ms: Millis,
    /// Entries kept for each agent. Default: 100,000.
    pub history_limit: usize,
    /// Kept of an agent's result. Default: 64 KiB.
    pub max_result_bytes: usize,
    /// A longer record is skipped. Default: 64 MiB.
    pub max_record_bytes: usize,
    /// The model refuses input once it holds about this much. Default: 1 GiB.
    pub max_memory_bytes: usize,
    /// Whether the host answers the outbox's name requests. Default: false.
    pub ask_for_names: bool,
    /// Whether live results wait for the host's verdict. Default: false.
    pub ask_for_verdicts: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            settle_ms: 3_000,
            error_hold_ms: 0,
            quiet_ms: 60_000,
            stall_ms: 300_000,
            abandon_ms: 1_800_000,
            flush_ms: 500,
            name_grace_ms: 3_000,
            history_limit: 100_000,
            max_result_bytes: 64 << 10,
            max_record_bytes: 64 << 20,
            max_memory_bytes: 1 << 30,
            ask_for_names: false,
            ask_for_verdicts: false,
        }
    }
}

/// Where a piece of input comes from. Start from [`Feed::live`] or [`Feed::history`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Feed<'a> {
    /// The stream that it continues. For a file, its relative path, which carries ids.
    pub source: &'a str,
    /// Whether it is happening now.
    pub live: bool,
    /// Detected for each record unless given.
    pub format: Option<Format>,
    /// The pane that its sessions belong to.
    pub owner: Option<&'a str>,
    /// Dates the records that have no time.
    pub at: Option<Millis>,
    /// Where the bytes sit in their file. Bytes already read are passed over, and 0 restarts the source.
    pub offset: Option<u64>,
    /// The replay that this history belongs to.
    pub replay: Option<Replay>,
    /// The source was found in a folder, so it is passed over in silence if nothing in it is recognised.
    pub optional: bool,
    /// The watcher's digest of the source up to the end of these bytes, which [`Swarm::positions`](crate::Swarm::positions) gives back.
    pub mark: Option<&'a str>,
    /// All that the source told before is forgotten first.
    pub replaces: bool,
}

impl<'a> Feed<'a> {
    /// Input that is happening now.
    pub fn live(source: &'a str) -> Self {
        Self {
            source,
            live: true,
            format: None,
            owner: None,
            at: None,
            offset: None,
            replay: None,
            optional: false,
            mark: None,
            replaces: false,
        }
    }

    /// Input from the past, which changes the snapshot and announces nothing.
    pub fn history(source: &'a str) -> Self {
        Self { live: false, ..Self::live(source) }
    }
}

/// What [`Swarm::save`](crate::Swarm::save) keeps. Start from `SaveOptions::default()`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SaveOptions<'a> {
    /// Only this session.
    pub session_id: Option<&'a str>,
    /// Prompts, replies, results, errors, tools' inputs and outputs, and paths. Default: true.
    pub include_content: bool,
}

impl Default for SaveOptions<'_> {
    fn default() -> Self {
        Self { session_id: None, include_content: true }
    }
}

/// A replay of history, from [`Swarm::begin_replay`](crate::Swarm::begin_replay).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replay(pub(crate) u32);

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Price {
    /// Input that bypassed the cache.
    pub input: f64,
    /// Output.
    pub output: f64,
    /// Reads from the cache. Defaults to `input`.
    pub cache_read: Option<f64>,
    /// Writes to the cache. Defaults to `input`.
    pub cache_write: Option<f64>,
    /// Writes to the one-hour cache. Defaults to `cache_write`.
    pub cache_write_1h: Option<f64>,
}

impl Price {
    /// A price with no separate rates for the cache.
    pub fn new(input: f64, output: f64) -> Self {
        Self { input, output, cache_read: None, cache_write: None, cache_write_1h: None }
    }
}

/// A price that holds for some replies only. Start from [`PriceVariant::new`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PriceVariant {
    /// Its rates, for all of a reply's tokens.
    pub price: Price,
    /// It holds from this instant on.
    pub from: Option<Millis>,
    /// It holds each day between these two times, in milliseconds after midnight UTC. They may lie across midnight.
    pub daily: Option<(Millis, Millis)>,
    /// It holds for requests of more input tokens than this, cached ones included.
    pub above: Option<u64>,
    /// It is for fast mode, and for nothing else.
    pub fast: bool,
}

impl PriceVariant {
    /// A variant that holds for every reply at the ordinary speed.
    pub fn new(price: Price) -> Self {
        Self { price, from: None, daily: None, above: None, fast: false }
    }
}

/// All that a host knows of a model. Start from [`PriceList::new`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PriceList {
    /// For a reply that no variant holds for.
    pub price: Price,
    /// The last one that holds for a reply is its price.
    pub variants: Vec<PriceVariant>,
    /// The most tokens that the model's context can hold.
    pub context_limit: Option<u32>,
}

impl PriceList {
    /// One price for every reply.
    pub fn new(price: Price) -> Self {
        Self { price, variants: Vec::new(), context_limit: None }
    }
}

/// What the rows of [`Swarm::usage`](crate::Swarm::usage) can be told apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Grouping {
    /// The date of each reply.
    Day,
    /// The session's working folder.
    Project,
    /// The session's id.
    Session,
    /// The model of each reply.
    Model,
    /// The kind of agent.
    Type,
    /// The program whose session it is.
    Producer,
}

/// Which usage to add up, and how. Start from `UsageQuery::default()`, which is all of it in one row.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct UsageQuery<'a> {
    /// The first instant that counts.
    pub from: Option<Millis>,
    /// The first instant that does not.
    pub to: Option<Millis>,
    /// The only session that counts.
    pub session_id: Option<&'a str>,
    /// The rows are ordered by the first of these, then by the second, and so on.
    pub group_by: &'a [Grouping],
    /// The time zone of the days: in order, each instant from which its clock is so far ahead of UTC. Default: UTC.
    pub utc_offsets: &'a [(Millis, Millis)],
}

/// What the host knows of a session's main agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ParentState {
    /// In a turn. Silence abandons nothing in its session.
    Active,
    /// Its turn is over, so its open foreground children are reconciled.
    Idle,
    /// The host does not know.
    Unknown,
}

/// Which page of a list to give.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Paging<'a> {
    /// The most to give. Default: 200.
    pub limit: usize,
    /// The `next` of the page before.
    pub cursor: Option<&'a str>,
    /// Pages from the newest to the oldest.
    pub reverse: bool,
}

impl Default for Paging<'_> {
    fn default() -> Self {
        Self { limit: 200, cursor: None, reverse: false }
    }
}

impl Paging<'_> {
    /// This page's part of `range`, and the next cursor.
    pub(crate) fn cut(&self, range: std::ops::Range<usize>) -> (std::ops::Range<usize>, Option<String>) {
        let cursor = self.cursor.and_then(|cursor| cursor.parse::<usize>().ok());
        let cursor = cursor.map(|cursor| cursor.clamp(range.start, range.end));
        if self.reverse {
            let end = cursor.unwrap_or(range.end);
            let start = end.saturating_sub(self.limit).max(range.start);
            (start..end, (start > range.start).then(|| start.to_string()))
        } else {
            let start = cursor.unwrap_or(range.start);
            let end = start.saturating_add(self.limit).min(range.end);
            (start..end, (end < range.end).then(|| end.to_string()))
        }
    }
}
