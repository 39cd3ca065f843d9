//! Which panes hold which sessions and sources, and what goes when a pane does.

use super::Swarm;
use super::folding::Moves;
use crate::collections::MultiMap;
use crate::hash::Key;
use crate::identity::SessionId;
use crate::journal::{Journal, StreamId};
use crate::view::Notification;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The owners of the sources that are open, or have diagnostics or a position. Both go by their keys.
#[derive(Default)]
pub(super) struct SourceOwners {
    by_owner: MultiMap<Key, Key>,
    by_source: MultiMap<Key, Key>,
}

impl SourceOwners {
    pub fn add(&mut self, source: Key, owner: Key) {
        self.by_owner.insert(owner, source);
        self.by_source.insert(source, owner);
    }

    pub fn of(&self, source: Key) -> Vec<Key> {
        self.by_source.get(source).collect()
    }

    pub fn sources(&self) -> impl Iterator<Item = Key> {
        self.by_source.keys()
    }

    pub fn forget(&mut self, source: Key) {
        for owner in self.by_source.take(source) {
            self.by_owner.remove(owner, source);
        }
    }

    /// Returns the sources that have no owner left.
    fn remove(&mut self, owner: &str) -> Vec<Key> {
        let mut sources = self.by_owner.take(Key::of(owner));
        sources.retain(|&source| self.by_source.remove(source, Key::of(owner)) && !self.by_source.has(source));
        sources
    }
}

impl Swarm {
    /// Ties a stream to an owner, and so the sessions that it feeds.
    pub(super) fn tie(&mut self, stream: StreamId, owner: &Arc<str>) {
        if self.known.journal.add_owner(stream, owner) {
            self.known.identity.notice_owner(stream);
        }
    }

    /// Drops the sessions that no other owner holds, with the owner's sources and replays. Says whether any went.
    pub fn prune(&mut self, owner: &str) -> bool {
        self.refresh();
        let (mut session_ids, mut going) = (Vec::new(), BTreeSet::new());
        for session in self.known.identity.roster.held_by(owner) {
            self.stir(session);
            for stream in self.known.identity.roster.held_for(session, owner) {
                self.known.identity.let_go(stream, owner);
                self.known.journal.remove_owner(stream, owner);
            }
            let scene = self.scene(session);
            if scene.entry.owners.is_empty() {
                session_ids.extend(scene.exists().then(|| scene.entry.id.to_string()));
                going.extend(
                    self.streams_in(session)
                        .into_iter()
                        .filter(|&stream| self.known.identity.home(stream).session == session),
                );
            }
        }
        self.take_out(going, |_, _| false);
        self.sources.owners.remove(owner).into_iter().for_each(|source| self.drop_source(source));
        self.drop_replays_of(owner);
        let any = !session_ids.is_empty();
        if any {
            self.post.notify(|| Notification::Pruned { owners: vec![owner.to_owned()], session_ids });
        }
        any
    }

    fn streams_in(&self, session: SessionId) -> BTreeSet<StreamId> {
        let roster = &self.known.identity.roster;
        roster.seats(session).flat_map(|seat| roster.streams(seat)).collect()
    }

    /// Forgets all that a source told, so that it can be read again as it is now.
    pub(super) fn forget_source(&mut self, source: &str) {
        self.refresh();
        self.diagnostics.forget(Key::of(source));
        self.take_out(self.known.journal.told_by(source).into_iter().collect(), |journal, stream| {
            journal.leave_out(stream, source);
            journal[stream].len() > 0 || !journal[stream].copyables.is_empty()
        });
    }

    /// Takes streams out of the model, and puts back those that `reduce` says have anything left.
    fn take_out(&mut self, streams: BTreeSet<StreamId>, reduce: impl Fn(&mut Journal, StreamId) -> bool) {
        let mut moves = Moves::default();
        for &stream in &streams {
            self.known.identity.forget(&self.known.journal, stream).inspect(|answer| moves.lose(answer));
        }
        for stream in streams {
            if reduce(&mut self.known.journal, stream) {
                self.unfolded.streams.add(stream);
            } else {
                self.known.journal.remove(stream);
            }
            self.unfolded.forget(stream);
        }
        self.fold_with(moves);
    }
}
