//! An event's circumstances: when it happened, where its record lies, and how to know the record again.

use super::stamp::Stamp;
use crate::event::Channel;
use crate::hash::fingerprint;
use crate::view::Millis;
use std::sync::Arc;

/// Where a record lies.
#[derive(Clone)]
pub(super) struct Place {
    pub source: Arc<String>,
    pub offset: u64,
    pub len: u32,
}

/// What is kept of an event's circumstances.
#[derive(Clone)]
pub(super) struct Origin {
    pub stamp: Stamp,
    pub channel: Channel,
    pub place: Place,
}

pub(super) struct Evidence<'a> {
    pub origin: &'a Origin,
    /// When silence counts from. For a live record that is its arrival, so a producer's skewed clock does no harm.
    pub heard: Option<Millis>,
    /// Its record says nothing of when things happened.
    pub timeless: bool,
    /// Its record may be a copy from another session.
    pub copyable: bool,
    pub line: u64,
    pub record_id: Option<u64>,
    pub bytes: &'a [u8],
    /// Tells records with the same bytes apart: their stated time, or else their place.
    pub salt: u64,
}

impl Evidence<'_> {
    /// The same for a record that is delivered twice.
    pub fn identity(&self) -> u64 {
        self.record_id.unwrap_or_else(|| fingerprint(self.salt, self.bytes))
    }
}
