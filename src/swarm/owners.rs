//! Which panes hold which sessions and sources, and what goes when a pane does.

use super::Swarm;
use super::folding::Moves;
use crate::collections::distinct;
use crate::hash::Key;
use crate::journal::{Journal, StreamId};
use crate::view::Notification;
use std::sync::Arc;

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
        let (mut session_ids, mut going) = (Vec::new(), Vec::new());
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
                    self.known
                        .identity
                        .roster
                        .streams_in(session)
                        .into_iter()
                        .filter(|&stream| self.known.identity.home(stream).session == session),
                );
            }
        }
        self.take_out(distinct(going), |_, _| false);
        self.drop_sources_of(owner);
        self.drop_replays_of(owner);
        let any = !session_ids.is_empty();
        if any {
            self.post.notify(|| Notification::Pruned { owners: vec![owner.to_owned()], session_ids });
        }
        any
    }

    /// Forgets all that a source told, so that it can be read again as it is now.
    pub(super) fn forget_source(&mut self, source: &str) {
        self.refresh();
        self.diagnostics.forget(Key::of(source));
        self.take_out(self.known.journal.told_by(source), |journal, stream| {
            journal.leave_out(stream, source);
            journal[stream].len() > 0 || !journal[stream].copyables.is_empty()
        });
    }

    /// Takes streams out of the model, and puts back those that `reduce` says have anything left.
    fn take_out(&mut self, streams: Vec<StreamId>, reduce: impl Fn(&mut Journal, StreamId) -> bool) {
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
