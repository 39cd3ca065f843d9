//! The streams that feed a model: where each has got to, and what it turned out to be.

use super::Swarm;
use super::context::SessionKey;
use super::intake::Intake;
use super::memory::MemoryLimit;
use super::options::{Feed, Replay};
use super::session::Session;
use crate::hash::fingerprint;
use crate::readers::{Format, Readers};
use crate::scan::{Decoder, Framer, Loss};
use crate::view::{DiagnosticCode, Millis};
use std::sync::Arc;

/// The memory limit is checked after each slice of this size.
const SLICE_BYTES: usize = 256 << 10;

pub(super) type Sources = rustc_hash::FxHashMap<u64, Box<Source>>;

pub(super) struct Source {
    decoder: Decoder,
    framer: Framer,
    readers: Readers,
    /// The offset of the next byte.
    received: u64,
    /// How its last bytes were fed, which also goes for a record that only its end completes.
    last_feed: (bool, Option<Format>, Option<Millis>, Option<Replay>),
    /// What it counts for in the model's memory.
    pub bytes: usize,
    pub state: SourceState,
}

/// What reading a source's records needs and changes.
#[derive(Default)]
pub(super) struct SourceState {
    pub name: Arc<String>,
    pub key: u64,
    pub owners: Vec<String>,
    /// The sessions that it has fed, in order. One can be there more than once.
    pub sessions: Vec<SessionKey>,
    /// Keeps the agents that its history tells of from being judged before its end.
    pub hold: Option<u32>,
    pub latest: Option<Millis>,
    pub recognised: bool,
    pub saw_json: bool,
    pub optional: bool,
    /// Its first bytes, and its losses while it may still turn out to be no event source at all.
    start: Vec<u8>,
    pub withheld: Vec<(Loss, u64, u64)>,
    pub saw_loss: bool,
}

impl SourceState {
    /// What it looks like, if that is not text.
    pub fn binary_kind(&self) -> Option<&'static str> {
        match self.start[..] {
            [0x1F, 0x8B, ..] => Some("gzip-compressed data; decompress it first"),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => Some("zstd-compressed data; decompress it first"),
            [b'P', b'K', 3, 4, ..] | [b'B', b'Z', b'h', ..] | [0xFD, b'7', b'z', ..] => {
                Some("a compressed archive; unpack it first")
            }
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => None,
            _ => self.start.iter().any(|&byte| byte < 8 || byte == 0x89).then_some("binary data"),
        }
    }
}

impl Swarm {
    /// Reads every record that is whole, and keeps the rest for the next call with this source.
    pub fn ingest(&mut self, bytes: &[u8], feed: Feed, now: Millis) -> Result<(), MemoryLimit> {
        self.set_time(now, feed.live);
        let key = fingerprint(0, feed.source);
        if bytes.is_empty() && feed.offset != Some(0) {
            return Ok(());
        }
        self.check_memory(feed.source)?;
        let (mut source, bytes) = self.seek(key, bytes, &feed);
        if feed.live && source.state.hold.is_some() {
            self.judge_forks(&source.state.sessions);
            self.release(source.state.hold.take());
        }
        if let Some(owner) = feed.owner.filter(|owner| !source.state.owners.iter().any(|known| known == owner)) {
            source.state.owners.push(owner.to_owned());
        }
        (source.last_feed, source.state.optional) = ((feed.live, feed.format, feed.at, feed.replay), feed.optional);
        let wanted = 16_usize.saturating_sub(source.state.start.len());
        source.state.start.extend(bytes.iter().take(wanted));
        let outcome = bytes.chunks(SLICE_BYTES).enumerate().try_for_each(|(number, slice)| {
            if number > 0 {
                self.check_memory(feed.source)?;
            }
            self.read(&mut source, slice, &feed, false);
            Ok(())
        });
        self.sources.insert(key, source);
        outcome
    }

    /// No more bytes will come. More input under this name starts again at byte 0.
    pub fn end(&mut self, source: &str, now: Millis) {
        let Some(mut ended) = self.sources.remove(&fingerprint(0, source)) else { return };
        let ((live, format, at, replay), owner) = (ended.last_feed, ended.state.owners.last().cloned());
        self.set_time(now, live);
        self.read(
            &mut ended,
            b"",
            &Feed { live, format, at, replay, owner: owner.as_deref(), ..Feed::live(source) },
            true,
        );
        let state = &ended.state;
        if !state.recognised && !state.optional && (state.saw_json || state.saw_loss) {
            let text = if state.saw_json { "other JSON" } else { "text that holds no whole JSON record" };
            let message =
                format!("no events were recognised in it: it looks like {}", state.binary_kind().unwrap_or(text));
            self.cx.diagnostics.add(DiagnosticCode::UnrecognisedSource, source, 0, &message, 1);
        }
        for owner in state.owners.iter().filter(|_| self.cx.diagnostics.concern(source)) {
            if !self.blamed.iter().any(|(known, name)| known == owner && **name == source) {
                self.blamed.push((owner.clone(), state.name.clone()));
            }
        }
        self.judge_forks(&ended.state.sessions);
        for &session in &ended.state.sessions {
            self.sessions.get_mut(session).map(Session::trim);
        }
        self.close(*ended);
    }

    /// History is derived lazily, but never together with live input, which would make it look like news.
    pub(super) fn set_time(&mut self, now: Millis, live: bool) {
        if live || self.stale_live || self.next_deadline().is_some_and(|deadline| deadline <= now) {
            self.advance(now);
        }
        (self.cx.now, self.stale_live) = (now, live);
    }

    fn check_memory(&mut self, source: &str) -> Result<(), MemoryLimit> {
        if !self.memory.is_full(self.cx.options.max_memory_bytes) {
            return Ok(());
        }
        self.cx.diagnostics.add(DiagnosticCode::MemoryLimit, source, 0, MemoryLimit::MESSAGE, 1);
        Err(MemoryLimit)
    }

    /// Takes out the source that is ready for these bytes, and gives those of them that it has not read.
    fn seek<'a>(&mut self, key: u64, bytes: &'a [u8], feed: &Feed) -> (Box<Source>, &'a [u8]) {
        let max_record_bytes = self.cx.options.max_record_bytes;
        match (self.sources.remove(&key), feed.offset) {
            (Some(source), None) => return (source, bytes),
            (Some(source), Some(0)) => self.close(*source),
            (Some(source), Some(offset)) if offset <= source.received => {
                let known = usize::try_from(source.received - offset).unwrap_or(usize::MAX).min(bytes.len());
                // A second pane that is fed the same bytes holds the same sessions.
                if known > 0 {
                    source.state.sessions.iter().for_each(|&session| self.tie(session, feed.owner));
                }
                return (source, &bytes[known..]);
            }
            (Some(mut source), Some(offset)) => {
                let message = format!("bytes {} to {offset} never arrived", source.received);
                self.cx.diagnostics.add(
                    DiagnosticCode::Gap,
                    feed.source,
                    source.framer.position().newlines + 1,
                    &message,
                    1,
                );
                (source.framer, source.received) = (Framer::new(offset, max_record_bytes), offset);
                return (source, bytes);
            }
            (None, _) => {}
        }
        let received = feed.offset.unwrap_or(0);
        let state = SourceState { name: Arc::new(feed.source.to_owned()), key, ..SourceState::default() };
        let (decoder, framer) = (Decoder::default(), Framer::new(received, max_record_bytes));
        let readers = Readers::new(state.name.clone());
        (
            Box::new(Source {
                decoder,
                framer,
                readers,
                received,
                last_feed: (true, None, None, None),
                bytes: 0,
                state,
            }),
            bytes,
        )
    }

    fn read(&mut self, source: &mut Source, bytes: &[u8], feed: &Feed, last: bool) {
        let mut intake = Intake::new(self, &mut source.state, &mut source.readers, feed);
        source.decoder.push(bytes, last, &mut |text, utf16| source.framer.push(text, utf16, &mut intake));
        if last {
            source.framer.finish(&mut intake);
        }
        source.received += bytes.len() as u64;
        let held = 1_000 + source.state.name.len() + source.framer.held_bytes();
        self.memory.change(std::mem::replace(&mut source.bytes, held), held);
    }

    pub(super) fn close(&mut self, source: Source) {
        self.memory.change(source.bytes, 0);
        self.release(source.state.hold);
    }
}
