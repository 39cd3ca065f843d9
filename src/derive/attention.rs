//! Whether a person should look at an agent, and whether they have dismissed it.

use super::Scene;
use crate::event::WaitKind;
use crate::identity::AgentId;
use crate::view::{AttentionKind, Millis, Status};

impl Scene<'_> {
    /// A dismissal holds until the agent shows new activity.
    pub(super) fn is_retired(&self, agent: AgentId) -> bool {
        let (known, status) = (self.known(agent), self.state(agent).status());
        let clock = &known.clock;
        // A start that is told late, after the end that it belongs to, is not new.
        let start = clock.last_start.filter(|start| start.closes(known.marks.first_end.map(|end| end.stamp)));
        let activity = [clock.last_work, start, clock.last.filter(|_| status == Status::Abandoned)];
        status.has_ended() && known.host().is_some_and(|host| host.is_retired(activity))
    }

    /// Why a person should look, and since when.
    pub(super) fn attention(&self, agent: AgentId) -> Option<(AttentionKind, Option<Millis>)> {
        let state = self.state(agent);
        match state.status() {
            _ if state.internal || state.retired => None,
            Status::Waiting => {
                let waiting = state.waiting.as_ref()?;
                let kind = match waiting.kind {
                    WaitKind::Permission => AttentionKind::Permission,
                    WaitKind::Question => AttentionKind::Question,
                    WaitKind::Plan => AttentionKind::Plan,
                    WaitKind::Yield => return None,
                };
                Some((kind, waiting.since.at()))
            }
            Status::Stalled => Some((
                AttentionKind::Stalled,
                self.heard(agent).map(|heard| heard.saturating_add(self.options().stall_ms)),
            )),
            Status::Failed => {
                let end = self.standing_end(agent);
                let is_seen = end.is_some_and(|end| end.stop.stamp.is_followed_by(self.facts.turns.prompted));
                (!is_seen).then(|| (AttentionKind::Failed, self.ended_at(agent, end)))
            }
            _ => None,
        }
    }
}
