//! The saved form of a model: its journal, its diagnostics, and how far its sources were read.
//!
//! It is a stored format that every later release must open. docs/saved-models.md describes it.

mod layout;
mod redact;
mod streams;
mod wire;

pub(crate) use redact::Redactor;

use crate::hash::Key;
use crate::journal::Journal;
use crate::readers::ReaderMemory;
use crate::view::{Diagnostic, DiagnosticCode, Millis, SourcePosition};
use wire::{Reader, Writer};
use xxhash_rust::xxh64::xxh64;

/// It is not text, and a transfer that changes line endings or drops the eighth bit changes it.
pub(crate) const MAGIC: &[u8; 8] = b"\x89SWARM\r\n";
const VERSION: u32 = 1;
/// The magic, the version, the length of the body, and its checksum.
const HEADER_BYTES: usize = 28;

/// Why some bytes cannot be restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RestoreError {
    /// They are not a saved model.
    NotSaved,
    /// Their end is missing.
    Cut,
    /// They have changed since they were saved.
    Damaged,
    /// A later release saved them, in this version of the format.
    Newer(u32),
    /// They hold more than `max_memory_bytes`.
    TooLarge,
}

impl std::fmt::Display for RestoreError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::NotSaved => write!(formatter, "it is not a saved swarmlens model"),
            Self::Cut => write!(formatter, "the saved model is cut off; copy it again, or read its sources again"),
            Self::Damaged => write!(formatter, "the saved model is damaged; copy it again, or read its sources again"),
            Self::Newer(version) => write!(
                formatter,
                "the model was saved in version {version} of the format, and this release reads version {VERSION}; upgrade swarmlens"
            ),
            Self::TooLarge => write!(formatter, "the saved model is larger than maxMemoryBytes allows"),
        }
    }
}

impl std::error::Error for RestoreError {}

impl RestoreError {
    pub(crate) fn code(self) -> DiagnosticCode {
        if self == Self::TooLarge { DiagnosticCode::MemoryLimit } else { DiagnosticCode::UnreadableSource }
    }
}

/// A source that has owners or a position. It and its owners go by the keys of their names.
pub(crate) struct SavedSource {
    pub key: Key,
    pub owners: Vec<Key>,
    pub bookmark: Option<Bookmark>,
}

/// A source's position, with what reading on from there needs to know of the bytes before it.
#[derive(Clone)]
pub(crate) struct Bookmark {
    pub position: SourcePosition,
    pub newlines: u64,
    /// The last time that a record stated. The undated records that follow take it.
    pub time: Option<Millis>,
    pub memory: ReaderMemory,
}

pub(crate) struct Saved {
    pub journal: Journal,
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Vec<SavedSource>,
}

pub(crate) fn write(journal: &Journal, diagnostics: &Vec<Diagnostic>, sources: &Vec<SavedSource>) -> Vec<u8> {
    let mut out = Writer::default();
    out.bytes.resize(HEADER_BYTES, 0);
    out.put(diagnostics);
    out.put(sources);
    out.put(&(journal.ids().count() as u64));
    journal.ids().for_each(|id| streams::write(&journal[id], &mut out));
    seal(&mut out.bytes);
    out.bytes
}

/// Writes the header of the body that follows it.
fn seal(bytes: &mut [u8]) {
    let (header, body) = bytes.split_at_mut(HEADER_BYTES);
    header.copy_from_slice(
        &[&MAGIC[..], &VERSION.to_le_bytes(), &(body.len() as u64).to_le_bytes(), &xxh64(body, 0).to_le_bytes()]
            .concat(),
    );
}

/// Tells one saved model from another, by the checksum in its header.
pub(crate) fn fingerprint(bytes: &[u8]) -> Key {
    Key::of(&bytes[..bytes.len().min(HEADER_BYTES)])
}

/// Whether these first bytes of a saved model are all of it.
pub(crate) fn is_whole(bytes: &[u8]) -> bool {
    body_of(bytes) != Err(RestoreError::Cut)
}

fn body_of(bytes: &[u8]) -> Result<&[u8], RestoreError> {
    let Some(rest) = bytes.strip_prefix(MAGIC) else {
        return Err(if !bytes.is_empty() && MAGIC.starts_with(bytes) {
            RestoreError::Cut
        } else {
            RestoreError::NotSaved
        });
    };
    let (version, rest) = rest.split_first_chunk().ok_or(RestoreError::Cut)?;
    match u32::from_le_bytes(*version) {
        VERSION => {}
        0 => return Err(RestoreError::Damaged),
        newer => return Err(RestoreError::Newer(newer)),
    }
    let (len, rest) = rest.split_first_chunk().ok_or(RestoreError::Cut)?;
    let (checksum, body) = rest.split_first_chunk().ok_or(RestoreError::Cut)?;
    if (body.len() as u64) < u64::from_le_bytes(*len) {
        return Err(RestoreError::Cut);
    }
    let is_intact = body.len() as u64 == u64::from_le_bytes(*len) && xxh64(body, 0) == u64::from_le_bytes(*checksum);
    is_intact.then_some(body).ok_or(RestoreError::Damaged)
}

pub(crate) fn read(bytes: &[u8], max_memory_bytes: usize) -> Result<Saved, RestoreError> {
    let (mut from, mut journal) = (Reader::new(body_of(bytes)?), Journal::default());
    let (diagnostics, sources) = from.take().zip(from.take()).ok_or(RestoreError::Damaged)?;
    for _ in 0..from.len().ok_or(RestoreError::Damaged)? {
        streams::read(&mut from, &mut journal).ok_or(RestoreError::Damaged)?;
        if journal.bytes() > max_memory_bytes {
            return Err(RestoreError::TooLarge);
        }
    }
    from.rest.is_empty().then_some(Saved { journal, diagnostics, sources }).ok_or(RestoreError::Damaged)
}

/// Any body under a true header, so that a fuzzer's changes get past the checksum.
#[cfg(any(test, fuzzing))]
pub fn with_header(bytes: &[u8]) -> Vec<u8> {
    let mut sealed = bytes.to_vec();
    sealed.resize(bytes.len().max(HEADER_BYTES), 0);
    seal(&mut sealed);
    sealed
}
