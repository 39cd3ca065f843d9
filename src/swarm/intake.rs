//! Carries the records of one source to their reader, and the reader's events to their agent.

use super::Swarm;
use super::context::SessionKey;
use super::evidence::{Evidence, Origin, Place};
use super::options::Feed;
use super::sources::SourceState;
use super::stamp::{Grade, Stamp};
use crate::event::{Channel, Directive, Fact, Header, Sink, When, Who};
use crate::hash::mix;
use crate::readers::Readers;
use crate::scan::{Flaw, Loss, Position, Records, Value};
use crate::view::{DiagnosticCode, Millis};

pub(super) struct Intake<'a> {
    swarm: &'a mut Swarm,
    source: &'a mut SourceState,
    readers: &'a mut Readers,
    feed: &'a Feed<'a>,
}

impl<'a> Intake<'a> {
    pub fn new(
        swarm: &'a mut Swarm,
        source: &'a mut SourceState,
        readers: &'a mut Readers,
        feed: &'a Feed<'a>,
    ) -> Self {
        Self { swarm, source, readers, feed }
    }

    fn report_loss(&mut self, loss: Loss, line: u64, count: u64) {
        let (code, message) = match loss {
            Loss::Broken => (DiagnosticCode::BrokenRecord, "a record is cut off or is not valid JSON, and was skipped"),
            Loss::Text => (DiagnosticCode::NotARecord, "a line is not a JSON record, and was skipped"),
            Loss::Nul => (DiagnosticCode::NulPadding, "NUL bytes between records were skipped"),
            Loss::TooLarge => (
                DiagnosticCode::RecordTooLarge,
                "a record is longer than maxRecordBytes or holds over two million values, and was skipped",
            ),
            Loss::TooDeep => (DiagnosticCode::RecordTooDeep, "a record nests deeper than 256, and was skipped"),
        };
        self.swarm.cx.diagnostics.add(code, &self.source.name, line, message, count);
    }
}

impl Records for Intake<'_> {
    fn record(&mut self, record: Value, at: Position, len: u64) -> bool {
        let line = at.newlines + 1;
        let place =
            Place { source: self.source.name.clone(), offset: at.offset, len: len.try_into().unwrap_or(u32::MAX) };
        let origin = Origin { stamp: Stamp::NONE, channel: Channel::default(), place };
        let (readers, format) = (&mut *self.readers, self.feed.format);
        let (swarm, source, feed, bytes) = (&mut *self.swarm, &mut *self.source, self.feed, record.raw());
        let mut sink = RecordSink { swarm, source, feed, bytes, origin, line, events: 0, owner: None, route: None };
        let recognised = readers.read(format, record, &mut sink);
        self.source.saw_json = true;
        if !recognised {
            return false;
        }
        if !std::mem::replace(&mut self.source.recognised, true) {
            for (loss, line, count) in std::mem::take(&mut self.source.withheld) {
                self.report_loss(loss, line, count);
            }
        }
        if !record.has_any_flaw() {
            return true;
        }
        for &(flaw, code, message) in const {
            &[
                (Flaw::Text, DiagnosticCode::InvalidText, "text that is not valid Unicode was replaced with U+FFFD"),
                (
                    Flaw::Time,
                    DiagnosticCode::InvalidTime,
                    "a time is unreadable or outside 1970 to 2200, and was left out",
                ),
                (
                    Flaw::Count,
                    DiagnosticCode::InvalidCount,
                    "a count is not a whole number below 2^32, and was left out",
                ),
            ]
        } {
            if record.has_flaw(flaw) {
                self.swarm.cx.diagnostics.add(code, &self.source.name, line, message, 1);
            }
        }
        true
    }

    fn loss(&mut self, loss: Loss, at: Position) {
        let source = &mut *self.source;
        source.saw_loss = true;
        // Until something is recognised, stray text says no more than the one error at the source's end will.
        let is_telling = !source.optional && matches!(loss, Loss::TooLarge | Loss::TooDeep);
        if source.recognised || is_telling {
            return self.report_loss(loss, at.newlines + 1, 1);
        }
        match source.withheld.iter_mut().find(|known| known.0 == loss) {
            Some(known) => known.2 += 1,
            None => source.withheld.push((loss, at.newlines + 1, 1)),
        }
    }
}

/// Takes the events of one record.
struct RecordSink<'a> {
    swarm: &'a mut Swarm,
    source: &'a mut SourceState,
    feed: &'a Feed<'a>,
    bytes: &'a [u8],
    /// That of the latest event.
    origin: Origin,
    line: u64,
    events: u64,
    /// An owner that the producer named.
    owner: Option<String>,
    /// For a record that may be a copy: its id, and the session that it belongs to.
    route: Option<(u64, SessionKey)>,
}

impl RecordSink<'_> {
    /// Dates the next event, and gives when it was heard and its salt.
    fn date(&mut self, header: &Header) -> (Option<Millis>, u64) {
        let Self { swarm, source, feed, origin, .. } = self;
        let (now, live) = (swarm.cx.now, feed.live && !header.replayed);
        let dated = feed.at.or(live.then_some(now));
        let (time, grade) = match (header.when, dated) {
            (When::Stated(time), _) => (time, Grade::Stated),
            (When::Missing, Some(time)) => (time, Grade::Arrival),
            (When::Timeless, Some(time)) => (time, Grade::Fallback),
            (_, None) => (source.latest.unwrap_or(-1), Grade::Undated),
        };
        let salt = match header.when {
            When::Stated(time) => {
                source.latest = Some(time);
                time as u64
            }
            When::Missing => mix(source.key, origin.place.offset),
            When::Timeless => 0,
        };
        swarm.seq = swarm.seq.saturating_add(1);
        let stamp = Stamp { time, seq: swarm.seq, source: source.key as u32, grade, live };
        (origin.stamp, origin.channel) = (stamp, header.channel);
        (if live { dated } else { stamp.at().map(|time| time.min(now)) }, salt)
    }

    /// The session that a record belongs to, which for a copy is not the one that it names.
    fn session(&mut self, header: &Header, who: Who, fact: &Fact) -> SessionKey {
        let Self { swarm, source, feed, .. } = self;
        let named = swarm.session_of(who, fact, feed.owner.or(self.owner.as_deref()));
        if source.sessions.last() != Some(&named) && !source.sessions.iter().rev().take(64).any(|&known| known == named)
        {
            source.sessions.push(named);
        }
        let (Some(id), When::Stated(time), true) = (header.record_id, header.when, header.may_be_copy) else {
            return named;
        };
        match self.route {
            _ if matches!(fact, Fact::Session(_)) => named,
            Some((routed, session)) if routed == id => session,
            _ => {
                feed.owner.inspect(|_| swarm.tie(named, feed.owner));
                let session = swarm.origin_of(named, mix(id, time as u64), time, header.copied_from.as_deref());
                self.route.insert((id, session)).1
            }
        }
    }
}

impl Sink for RecordSink<'_> {
    fn event(&mut self, header: &Header, who: Who, fact: Fact) {
        let ((heard, salt), key) = (self.date(header), self.session(header, who, &fact));
        let evidence = Evidence {
            origin: &self.origin,
            heard,
            timeless: header.when == When::Timeless,
            copyable: header.may_be_copy,
            line: self.line,
            record_id: header.record_id,
            bytes: self.bytes,
            salt,
        };
        let (swarm, source, feed) = (&mut *self.swarm, &mut *self.source, self.feed);
        if let Some(owner) = feed.owner.or(self.owner.as_deref()) {
            swarm.tie(key, Some(owner));
        }
        self.events += 1;

        // Undated history has only its order to go by, so a second delivery must not come after the first.
        let stamp = evidence.origin.stamp;
        let goes_by_order =
            (stamp.grade == Grade::Undated && !evidence.timeless) || matches!(who.agent, crate::event::Actor::Named(_));
        let mut session = swarm.stir(key);
        if goes_by_order && !session.is_new(mix(evidence.identity(), self.events << 8)) {
            return;
        }
        let agent = swarm.agent_for(key, who.agent, &fact, &evidence);
        session = &mut swarm.sessions[key];
        let is_history = session.apply(agent, fact, &evidence, &mut swarm.cx) && !feed.live;
        session.charge(&mut swarm.memory);
        let is_held = source.hold.is_some() && session.agents[agent].holds.last() == source.hold.as_ref();
        if is_history && !(is_held && swarm.holds.has_no_replays()) {
            swarm.hold_agent(key, agent, &mut source.hold, feed);
        }
    }

    fn directive(&mut self, directive: Directive) {
        let Self { swarm, source, feed, .. } = self;
        match directive {
            Directive::Own(owner) => self.owner = Some(owner.to_owned()),
            Directive::Prune(owner) if feed.owner.is_none() => drop(swarm.prune(owner)),
            Directive::Prune(_) => {}
            Directive::Backfill { owner, done } => swarm.follow_backfill(feed.owner.unwrap_or(owner), done),
        }
        source.sessions.retain(|&session| swarm.sessions.contains_key(session));
    }

    fn problem(&mut self, code: DiagnosticCode, message: &str) {
        self.swarm.cx.diagnostics.add(code, &self.source.name, self.line, message, 1);
    }
}
