//! Dates the events of a batch and appends them to the journal.

use super::Swarm;
use crate::event::{Address, Batch, Content, Item, Naming, Parsed, Stamp};
use crate::hash::KeySet;
use crate::holds::HoldId;
use crate::journal::{Arrival, Copyable, Delivery, Event, Journal, SourceClock, StreamId, Words, source_tag};
use crate::options::Feed;
use crate::parser::cut_message;
use crate::view::DiagnosticCode;
use std::sync::Arc;

/// What is remembered between the batches of one source.
pub(super) struct Origin {
    name: Arc<str>,
    /// Tells its events from those of other sources.
    tag: u32,
    pub clock: SourceClock,
    /// The keys of the addresses that it has told of.
    addresses: KeySet,
    /// Keeps the agents that its history tells of from being judged before its end.
    pub hold: Option<HoldId>,
}

impl Origin {
    pub fn new(name: &str) -> Self {
        let tag = source_tag(name);
        Self { name: name.into(), tag, clock: SourceClock::default(), addresses: KeySet::default(), hold: None }
    }

    pub fn streams(&self, journal: &Journal) -> Vec<StreamId> {
        self.addresses.iter().filter_map(|&address| journal.find(address)).collect()
    }
}

/// One of a batch's addresses.
#[derive(Clone, Copy, Default)]
struct Target {
    /// How many events and how much text the batch has for it.
    events: usize,
    text: usize,
    stream: Option<StreamId>,
    /// The stream of the session that it names.
    session: Option<StreamId>,
    is_held: bool,
}

/// What is carried from one event of a batch to the next.
struct Intake<'a> {
    origin: &'a mut Origin,
    feed: &'a Feed<'a>,
    addresses: &'a [Address],
    text: &'a str,
    targets: Vec<Target>,
    owner: Option<Arc<str>>,
    delivery: Delivery,
    /// The line that was last reported for its time.
    absurd_line: u64,
}

impl<'a> Intake<'a> {
    fn words(&self, event: &Parsed) -> Words<'a> {
        Words::split(&self.text[event.text.clone()], event.content.lengths()).expect("the parser wrote them")
    }
}

impl Swarm {
    /// Empties the batch of its items.
    pub(super) fn take_in(&mut self, batch: &mut Batch, origin: &mut Origin, feed: &Feed) {
        let mut targets = vec![Target::default(); batch.addresses.len()];
        for item in &batch.items {
            if let Item::Event(event) = item
                && !matches!(event.content, Content::Info { .. })
            {
                targets[event.address].events += 1;
                targets[event.address].text += event.text.len();
            }
        }
        let delivery = Delivery { source: origin.name.clone(), producer: "", arrived: self.known.now, heard: None };
        let (addresses, text, owner) = (&batch.addresses[..], &batch.text[..], feed.owner.map(Arc::from));
        let mut intake = Intake { origin, feed, addresses, text, targets, owner, delivery, absurd_line: 0 };
        let mut items = batch.items.drain(..);
        while let Some(item) = items.next() {
            match item {
                Item::Event(event) => self.take_event(event, items.as_slice(), &mut intake),
                Item::Problem(problem) => self.diagnostics.add(
                    problem.code,
                    &intake.origin.name,
                    problem.line,
                    &problem.message,
                    problem.count,
                ),
                Item::Saved(bytes) => match self.take_saved(&bytes) {
                    Ok(streams) => {
                        intake.owner.iter().for_each(|owner| streams.iter().for_each(|&stream| self.tie(stream, owner)))
                    }
                    Err(error) => self.diagnostics.add(error.code(), &intake.origin.name, 0, &error.to_string(), 1),
                },
                Item::Own(owner) if feed.owner.is_none() => intake.owner = owner,
                Item::Prune(owner) if feed.owner.is_none() => {
                    self.prune(&owner);
                    intake.targets.fill(Target::default());
                }
                Item::Backfill { owner, done } => {
                    self.follow_backfill(feed.owner.unwrap_or(&owner), done);
                    intake.targets.iter_mut().for_each(|target| target.is_held = false);
                }
                Item::Own(_) | Item::Prune(_) => {}
            }
        }
    }

    /// `later` is the rest of its batch.
    fn take_event(&mut self, parsed: Parsed, later: &[Item], intake: &mut Intake) {
        let (stream, stamp) = (self.stream_for(parsed.address, intake), self.date(&parsed, intake));
        if let Some(owner) = &intake.owner {
            self.tie(stream, owner);
        }
        let words = intake.words(&parsed);
        let content = match parsed.content {
            Content::Describe { .. } | Content::Info { .. } => {
                self.new_in_description(&parsed, stream, stamp, later, intake)
            }
            content => Some(content),
        };
        let Some(content) = content else { return };
        let (journal, Words([.., text])) = (&mut self.known.journal, words);
        let is_cut = matches!(&content, Content::End { said: Some(said), .. } if said.result.as_ref().is_some_and(|result| result.truncated));
        if content.names_a_model() && !text.is_empty() {
            self.known.prices.add(text);
        }
        let event = Event::new(stamp, parsed.place, parsed.key, content);
        let Some(id) = journal.append(stream, event, words, &intake.delivery) else { return };
        self.unfolded.streams.add(stream);
        if is_cut && !journal[stream].repeats_texts(id.index) {
            let message = cut_message(self.known.options.max_result_bytes);
            self.diagnostics.add(DiagnosticCode::ResultCut, &intake.origin.name, parsed.line, &message, 1);
        }
        if let (Some(key), Some(session)) = (parsed.copy_key, &intake.addresses[parsed.address].session) {
            let session = *intake.targets[parsed.address].session.get_or_insert_with(|| {
                journal.open(&Address { session: Some(session.clone()), naming: Naming::Session, name: None })
            });
            journal.note_copyable(session, Copyable { time: stamp.time, key, source: stamp.source });
            self.unfolded.streams.add(session);
        }
        if !intake.feed.live && !std::mem::replace(&mut intake.targets[parsed.address].is_held, true) {
            self.hold_stream(stream, &mut intake.origin.hold, intake.feed);
        }
    }

    /// Hooks and transcripts describe their agent again with each record, and the journal keeps only what is new in that.
    fn new_in_description(
        &mut self,
        parsed: &Parsed,
        stream: StreamId,
        stamp: Stamp,
        later: &[Item],
        intake: &mut Intake,
    ) -> Option<Content> {
        let mut in_record = later.iter().map_while(|item| match item {
            Item::Event(event) if event.place == parsed.place => Some(event),
            _ => None,
        });
        let next = in_record.find(|event| !matches!(event.content, Content::Describe { .. } | Content::Info { .. }));
        if self.known.journal[stream].repeats_description(&parsed.content, stamp) {
            let Content::Describe { proves, .. } = parsed.content else { return None };
            let shows_as_much = next.is_some_and(|next| next.address == parsed.address && next.content.is_activity());
            let is_known = shows_as_much
                || self.known.journal.knows(
                    stream,
                    &Event::new(stamp, parsed.place, parsed.key, parsed.content.clone()),
                    Words::default(),
                );
            return (!is_known).then_some(Content::Mention { proves });
        }
        // A record that is delivered again may have been kept without its description.
        let is_known = self.known.journal[stream].has_described(&parsed.content) && {
            let mention = Content::Mention { proves: parsed.content.proves() };
            let (told, content) = next.map_or((parsed, mention), |next| (next, next.content.clone()));
            let (stream, event) =
                (self.stream_for(told.address, intake), Event::new(stamp, told.place, told.key, content));
            self.known.journal.knows(stream, &event, intake.words(told))
        };
        (!is_known).then(|| parsed.content.clone())
    }

    fn stream_for(&mut self, address: usize, intake: &mut Intake) -> StreamId {
        let (journal, Target { events, text, stream, .. }) = (&mut self.known.journal, &mut intake.targets[address]);
        *stream.get_or_insert_with(|| {
            let stream = journal.open(&intake.addresses[address]);
            journal.reserve(stream, *events, *text);
            intake.origin.addresses.insert(intake.addresses[address].key());
            stream
        })
    }

    /// Also says in the intake's delivery how the event came.
    fn date(&mut self, parsed: &Parsed, intake: &mut Intake) -> Stamp {
        let arrival = Arrival { now: self.known.now, live: intake.feed.live && !parsed.replayed, at: intake.feed.at };
        let dated = intake.origin.clock.date(parsed.when, parsed.looks_back, arrival, self.latest_now);
        if dated.absurd && std::mem::replace(&mut intake.absurd_line, parsed.line) != parsed.line {
            let message = "a time is far from those around it, and was not believed";
            self.diagnostics.add(DiagnosticCode::InvalidTime, &intake.origin.name, parsed.line, message, 1);
        }
        (intake.delivery.producer, intake.delivery.heard) =
            (parsed.format.producer(), arrival.date().filter(|_| arrival.live));
        Stamp {
            time: dated.time,
            setback: dated.setback,
            seq: 0,
            source: intake.origin.tag,
            grade: dated.grade,
            channel: parsed.channel,
            live: arrival.live,
            repeat: parsed.repeat,
        }
    }
}
