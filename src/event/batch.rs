//! What a parser makes of some bytes. A batch refers to nothing outside itself, so it can be sent to another thread.

use super::{Address, Channel, Content, Repeat, When};
use crate::hash::Key;
use crate::readers::{Format, FormatIndex};
use crate::view::DiagnosticCode;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub addresses: Vec<Address>,
    pub items: Vec<Item>,
    /// The texts of its events, end to end.
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Item {
    Event(Parsed),
    Problem(Problem),
    /// The source is a saved model, and this is all of it.
    Saved(Vec<u8>),
    /// The events that follow belong to this owner too, or to none that the producer names.
    Own(Option<Arc<str>>),
    Prune(Arc<str>),
    Backfill {
        owner: Arc<str>,
        done: bool,
    },
}

/// An event that is yet to be dated and numbered.
#[derive(Serialize, Deserialize)]
pub(crate) struct Parsed {
    /// An index into the batch's addresses.
    pub address: usize,
    pub content: Content,
    pub text: Range<usize>,
    /// The same wherever the same thing is told: a call's id, a reply's, or else its record's.
    pub key: Key,
    pub when: When,
    pub channel: Channel,
    #[serde(with = "FormatIndex")]
    pub format: Format,
    pub replayed: bool,
    /// Its time is earlier than its record's writing, so its order of arrival says nothing.
    pub looks_back: bool,
    pub repeat: Repeat,
    /// On the first event of a record that other sessions may hold too: what the record is known by there.
    pub copy_key: Option<Key>,
    pub place: Place,
    pub line: u64,
}

/// Where a record lies in its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(Rust, packed(4))]
pub(crate) struct Place {
    pub offset: u64,
    pub len: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Problem {
    pub code: DiagnosticCode,
    pub line: u64,
    pub message: String,
    pub count: u64,
}

impl Batch {
    pub fn clear(&mut self) {
        self.addresses.clear();
        self.items.clear();
        self.text.clear();
    }

    pub fn report(&mut self, code: DiagnosticCode, line: u64, message: impl Into<String>, count: u64) {
        self.items.push(Item::Problem(Problem { code, line, message: message.into(), count }));
    }
}
