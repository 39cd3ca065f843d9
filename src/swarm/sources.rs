//! The streams of bytes that feed a model, and where each has got to.

use super::intake::Origin;
use super::{MemoryLimit, Swarm};
use crate::collections::{Relation, distinct, sort_by};
use crate::event::Batch;
use crate::hash::{Key, KeyMap};
use crate::journal::SourceClock;
use crate::options::{Feed, Replay};
use crate::parser::{Expectation, Parser};
use crate::saved::{Bookmark, SavedSource};
use crate::view::{DiagnosticCode, Millis, SourcePosition};
use std::sync::Arc;

/// The memory limit is checked after each slice of this size.
const SLICE_BYTES: usize = 256 << 10;
/// What an open source takes besides its name and an unfinished record.
const SOURCE_BYTES: usize = 1_000;

#[derive(Default)]
pub(super) struct Sources {
    open: KeyMap<Box<Source>>,
    /// The sources that are open, or have diagnostics or a position, and their owners.
    owners: Relation<Key, Key>,
    bookmarks: KeyMap<Bookmark>,
    /// What the open ones count for in the model's memory.
    pub bytes: usize,
    /// Used again for each slice.
    batch: Batch,
}

impl Sources {
    pub fn positions(&self) -> Vec<SourcePosition> {
        let mut positions: Vec<_> = self.bookmarks.values().map(|bookmark| bookmark.position.clone()).collect();
        sort_by(&mut positions, |a, b| a.source.cmp(&b.source));
        positions
    }

    /// Notes how far a source has got, if it is known what the bytes up to there were.
    fn note_position(&mut self, source: &mut Source, name: &str, mark: Option<&str>) {
        let bookmark = |mark: &str| Bookmark {
            newlines: source.parser.newlines(),
            time: source.origin.clock.previous(),
            memory: source.parser.reader_memory(),
            position: SourcePosition {
                source: name.to_owned(),
                offset: source.received,
                mark: mark.to_owned(),
                whole: !source.parser.can_resume_at(source.received),
            },
        };
        self.bookmarks.remove(&Key::of(name));
        self.bookmarks.extend(mark.map(bookmark).map(|bookmark| (Key::of(name), bookmark)));
    }

    pub fn to_save(&self) -> Vec<SavedSource> {
        let keys = distinct(self.owners.by_left().keys().chain(self.bookmarks.keys().copied()).collect());
        keys.into_iter()
            .map(|key| SavedSource {
                key,
                owners: self.owners.by_left().get(key).collect(),
                bookmark: self.bookmarks.get(&key).cloned(),
            })
            .collect()
    }

    pub fn restore(&mut self, sources: Vec<SavedSource>) {
        for SavedSource { key, owners, bookmark } in sources {
            owners.into_iter().for_each(|owner| _ = self.owners.insert(key, owner));
            if let Some(bookmark) = bookmark {
                self.bookmarks.entry(key).or_insert(bookmark);
            }
        }
    }
}

struct Source {
    parser: Parser,
    origin: Origin,
    /// The offset of the next byte.
    received: u64,
    /// How its last bytes were fed, which also goes for a record that only its end completes.
    last_feed: LastFeed,
    bytes: usize,
}

#[derive(Default)]
struct LastFeed {
    live: bool,
    expectation: Expectation,
    owner: Option<Arc<str>>,
    at: Option<Millis>,
    replay: Option<Replay>,
}

impl Swarm {
    /// Reads every record that is whole, and keeps the rest for the next call with this source.
    pub fn ingest(&mut self, bytes: &[u8], feed: Feed, now: Millis) -> Result<(), MemoryLimit> {
        self.set_time(now, feed.live);
        if bytes.is_empty() && feed.offset != Some(0) {
            return Ok(());
        }
        let end = feed.offset.map(|offset| offset.saturating_add(bytes.len() as u64));
        let (mut source, bytes) = self.prepare(bytes, &feed)?;
        let expectation = source.last_feed.expectation;
        let outcome = bytes.chunks(SLICE_BYTES).enumerate().try_for_each(|(number, slice)| {
            if number > 0 {
                self.check_memory(feed.source)?;
            }
            self.read(&mut source.origin, &feed, |batch| source.parser.push(slice, expectation, batch));
            self.count_in(&mut source, slice.len(), &feed);
            Ok(())
        });
        if outcome.is_err() || end.is_none_or(|end| end == source.received) {
            self.sources.note_position(&mut source, feed.source, feed.mark.filter(|_| outcome.is_ok()));
        }
        self.sources.open.insert(Key::of(feed.source), source);
        outcome
    }

    /// As `ingest`, for bytes that another thread has parsed. All of a source comes in this way, or none of it.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub(crate) fn ingest_parsed(
        &mut self,
        mut piece: crate::parser::piece::Piece,
        feed: Feed,
        now: Millis,
    ) -> Result<(), MemoryLimit> {
        self.set_time(now, feed.live);
        let (mut source, _) = self.prepare(b"", &feed)?;
        self.take_in(&mut piece.batch, &mut source.origin, &feed);
        self.count_in(&mut source, piece.len, &feed);
        self.sources.open.insert(Key::of(feed.source), source);
        Ok(())
    }

    /// As `seek`, unless the model is full. It also notes how the source is being fed.
    fn prepare<'a>(&mut self, bytes: &'a [u8], feed: &Feed) -> Result<(Box<Source>, &'a [u8]), MemoryLimit> {
        if feed.replaces {
            self.forget_source(feed.source);
            self.has_live_input = feed.live;
        }
        self.check_memory(feed.source)?;
        let (mut source, bytes) = self.seek(bytes, feed);
        if feed.live {
            self.release(source.origin.hold.take());
        }
        feed.owner.inspect(|owner| _ = self.sources.owners.insert(Key::of(feed.source), Key::of(owner)));
        let (expectation, owner) =
            (Expectation { format: feed.format, optional: feed.optional }, feed.owner.map(Arc::from));
        source.last_feed = LastFeed { live: feed.live, expectation, owner, at: feed.at, replay: feed.replay };
        Ok((source, bytes))
    }

    /// Moves a source on by the `len` bytes that were read, and charges for what it holds.
    fn count_in(&mut self, source: &mut Source, len: usize, feed: &Feed) {
        source.received += len as u64;
        let held = SOURCE_BYTES + feed.source.len() + source.parser.held_bytes();
        self.sources.bytes = self.sources.bytes + held - std::mem::replace(&mut source.bytes, held);
        self.charge();
    }

    /// No more bytes will come. More input under this name starts again at byte 0.
    pub fn end(&mut self, source: &str, now: Millis) {
        let Some(ended) = self.sources.open.remove(&Key::of(source)) else { return };
        let Source { parser, mut origin, last_feed: LastFeed { live, expectation, owner, at, replay }, bytes, .. } =
            *ended;
        self.set_time(now, live);
        let feed = Feed { live, at, replay, owner: owner.as_deref(), ..Feed::live(source) };
        self.read(&mut origin, &feed, |batch| parser.finish(expectation, batch));
        for stream in origin.streams(&self.known.journal) {
            self.known.journal.trim(stream);
        }
        // Its diagnostics and its position go when the last of its owners is pruned.
        if !self.diagnostics.concern(Key::of(source)) && !self.sources.bookmarks.contains_key(&Key::of(source)) {
            self.sources.owners.take_left(Key::of(source));
        }
        self.close(origin, bytes);
    }

    /// History is derived lazily, but never together with live input, which would make it look like news.
    pub(super) fn set_time(&mut self, now: Millis, live: bool) {
        if live || self.has_live_input || self.next_deadline().is_some_and(|deadline| deadline <= now) {
            self.advance(now);
        }
        self.set_clock(now);
        self.has_live_input = live;
    }

    fn check_memory(&mut self, source: &str) -> Result<(), MemoryLimit> {
        let is_full = |swarm: &Self| swarm.memory.is_full(swarm.known.options.max_memory_bytes);
        if is_full(self) {
            // This drops the previews that no history shows.
            self.fold();
        }
        if !is_full(self) {
            return Ok(());
        }
        self.diagnostics.add(DiagnosticCode::MemoryLimit, source, 0, MemoryLimit::MESSAGE, 1);
        Err(MemoryLimit)
    }

    /// Takes out the source that is ready for these bytes, and gives those of them that it has not read.
    fn seek<'a>(&mut self, bytes: &'a [u8], feed: &Feed) -> (Box<Source>, &'a [u8]) {
        match (self.sources.open.remove(&Key::of(feed.source)), feed.offset) {
            (Some(source), None) => return (source, bytes),
            (Some(source), Some(0)) => self.close(source.origin, source.bytes),
            (Some(source), Some(offset)) if offset <= source.received => {
                let known = usize::try_from(source.received - offset).unwrap_or(usize::MAX).min(bytes.len());
                // A second pane that is fed the same bytes holds the same sessions.
                if let Some(owner) = feed.owner.filter(|_| known > 0).map(Arc::from) {
                    source.origin.streams(&self.known.journal).into_iter().for_each(|stream| self.tie(stream, &owner));
                }
                return (source, &bytes[known..]);
            }
            (Some(mut source), Some(offset)) => {
                let missing_from = std::mem::replace(&mut source.received, offset);
                self.read(&mut source.origin, feed, |batch| source.parser.skip(missing_from, offset, batch));
                return (source, bytes);
            }
            (None, _) => {}
        }
        let received = feed.offset.unwrap_or(0);
        self.diagnostics.set_cut_short(Key::of(feed.source), false);
        let (mut parser, mut origin) =
            (Parser::new(feed.source, received, &self.known.options), Origin::new(feed.source));
        if let Some(Bookmark { position, newlines, time, memory }) = self.sources.bookmarks.get(&Key::of(feed.source))
            && position.offset == received
            && !position.whole
        {
            parser.follow((*newlines).min(received), *memory);
            origin.clock = SourceClock::after(*time);
        }
        (Box::new(Source { parser, origin, received, last_feed: LastFeed::default(), bytes: 0 }), bytes)
    }

    fn read(&mut self, origin: &mut Origin, feed: &Feed, parse: impl FnOnce(&mut Batch)) {
        let mut batch = std::mem::take(&mut self.sources.batch);
        parse(&mut batch);
        self.take_in(&mut batch, origin, feed);
        batch.clear();
        self.sources.batch = batch;
    }

    fn close(&mut self, origin: Origin, bytes: usize) {
        self.sources.bytes -= bytes;
        self.charge();
        self.release(origin.hold);
    }

    /// Drops the sources that have no other owner.
    pub(super) fn drop_sources_of(&mut self, owner: &str) {
        for key in self.sources.owners.take_right(Key::of(owner)) {
            if self.sources.owners.by_left().has(key) {
                continue;
            }
            self.diagnostics.forget(key);
            self.sources.bookmarks.remove(&key);
            if let Some(source) = self.sources.open.remove(&key) {
                self.close(source.origin, source.bytes);
            }
        }
    }
}
