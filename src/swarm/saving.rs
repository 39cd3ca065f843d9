//! Saves a model, and takes in a saved one.

use super::Swarm;
use crate::event::{Content, HostSaid, Naming};
use crate::identity::SessionId;
use crate::journal::{Journal, StreamId};
use crate::options::{Options, ParentState, SaveOptions};
use crate::saved::{self, Redactor, RestoreError, Saved};
use crate::view::{Diagnostic, DiagnosticCode, Millis, SourcePosition};
use std::borrow::Cow;

impl Swarm {
    /// The model as bytes, which [`Swarm::restore`] and [`Swarm::ingest`] of this and every later release read.
    pub fn save(&mut self, options: SaveOptions) -> Vec<u8> {
        self.refresh();
        let is_of_the_input = |row: &&Diagnostic| row.code.outlasts_its_model();
        let mut diagnostics: Vec<_> = self.diagnostics.rows().iter().filter(is_of_the_input).cloned().collect();
        let mut journal = Cow::Borrowed(&self.known.journal);
        if let Some(id) = options.session_id.or(self.only.as_deref()) {
            let part =
                self.known.identity.roster.session(id).map(|session| self.journal_of(session)).unwrap_or_default();
            diagnostics.retain(|row| part.ids().any(|stream| part[stream].has_delivery_from(&row.source)));
            journal = Cow::Owned(part);
        }
        if !options.include_content {
            let mut redactor = Redactor::default();
            journal = Cow::Owned(redactor.journal(&journal));
            diagnostics.iter_mut().for_each(|row| *row = redactor.diagnostic(row));
        }
        // Only a whole model can go on from where its sources were.
        let sources = if matches!(journal, Cow::Borrowed(_)) { self.sources.to_save() } else { Vec::new() };
        saved::write(&journal, &diagnostics, &sources)
    }

    /// The events that a session shows. What it copied from another is that one's, and is left out.
    fn journal_of(&self, session: SessionId) -> Journal {
        let identity = &self.known.identity;
        self.known.journal.part(identity.roster.streams_in(session), |told| {
            let placement = identity.placement(told);
            placement.seat.session == session && !placement.is_copy && told.event.content != Content::CopiedFrom
        })
    }

    /// A model that holds what a saved one did, as history.
    pub fn restore(bytes: &[u8], options: Options, now: Millis) -> Result<Self, RestoreError> {
        let mut swarm = Self::new(options);
        swarm.set_clock(now);
        swarm.take_saved(bytes)?;
        Ok(swarm)
    }

    /// Returns the streams that the saved model has.
    pub(super) fn take_saved(&mut self, bytes: &[u8]) -> Result<Vec<StreamId>, RestoreError> {
        let room = self.known.options.max_memory_bytes.saturating_sub(self.known.journal.bytes());
        let Saved { journal, diagnostics, sources } = saved::read(bytes, room)?;
        let mut said_active = Vec::new();
        for told in journal.ids().flat_map(|stream| journal.events(stream)) {
            match (&told.event.content, told.text()) {
                (content, Some(model)) if content.names_a_model() => _ = self.known.prices.add(model),
                (Content::Host { said: HostSaid::ParentState(ParentState::Active), .. }, _)
                    if told.address().naming == Naming::Session =>
                {
                    said_active.push(told.address().clone());
                }
                _ => {}
            }
        }
        let streams = self.known.journal.absorb(journal);
        self.unfolded.streams.extend(streams.iter().copied());
        streams.iter().for_each(|&stream| self.known.identity.notice_owner(stream));
        // The host that said a session was in a turn is not there to say when that ends.
        said_active.dedup();
        said_active.iter().for_each(|session| self.take_back_state(session));
        self.diagnostics.restore(saved::fingerprint(bytes), &diagnostics);
        self.sources.restore(sources);
        self.charge();
        Ok(streams)
    }

    /// How far each source that came with a [`Feed::mark`](crate::Feed::mark) has been read, in the order of their names.
    pub fn positions(&self) -> Vec<SourcePosition> {
        self.sources.positions()
    }
}

impl DiagnosticCode {
    /// The others are about the model that had them, or are found again when its journal is folded.
    fn outlasts_its_model(self) -> bool {
        !matches!(
            self,
            Self::MemoryLimit
                | Self::CallbackFailed
                | Self::Crashed
                | Self::AgentsTooDeep
                | Self::ParentCycle
                | Self::HistoryCut
        )
    }
}
