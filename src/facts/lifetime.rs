//! When a session was opened and closed, and what its client, its process and the host say of it.

use crate::event::{ClientState, Content, HostSaid, Stamp};
use crate::options::ParentState;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Lifetime {
    pub opened: Option<Stamp>,
    /// Its latest end, and the latest after which its background agents went on elsewhere.
    ended: Option<Stamp>,
    pub replaced: Option<Stamp>,
    process: Option<(bool, Stamp)>,
    pub client: Option<(ClientState, Stamp)>,
    /// When the client last said that no prompt is open.
    pub prompts_closed: Option<Stamp>,
    /// Its client has been idle at some time.
    pub was_idle: bool,
    pub host_idle: Option<Stamp>,
    host: Option<(ParentState, Stamp)>,
}

impl Lifetime {
    pub fn learn(&mut self, content: &Content, stamp: Stamp) {
        match *content {
            Content::Opened => _ = stamp.keep_latest(&mut self.opened),
            Content::Closed { replaced: false } => _ = stamp.keep_latest(&mut self.ended),
            Content::Closed { replaced: true } => _ = stamp.keep_latest(&mut self.replaced),
            Content::Process { alive } => keep_last_to_arrive(&mut self.process, alive, stamp),
            Content::Client(state) => {
                if stamp.supersedes(self.client.map(|(_, known)| known)) {
                    self.client = Some((state, stamp));
                }
                self.was_idle |= state == ClientState::Idle;
                if !matches!(state, ClientState::Waiting(_)) {
                    stamp.keep_latest(&mut self.prompts_closed);
                }
            }
            Content::Host { said: HostSaid::ParentState(state), .. } => {
                keep_last_to_arrive(&mut self.host, state, stamp);
                if state == ParentState::Idle && self.host_idle.is_none_or(|idle| idle.seq < stamp.seq) {
                    self.host_idle = Some(stamp);
                }
            }
            _ => {}
        }
    }

    /// The death of its process, if nothing in `evidence` shows a later one. A death with no time follows all history.
    fn died_after(&self, evidence: Option<Stamp>) -> Option<Stamp> {
        let (_, death) = self.process.filter(|&(alive, _)| !alive)?;
        let follows = |evidence: Stamp| death.order(evidence).is_none_or(|order| order.is_ge());
        (evidence.is_none_or(follows) && self.opened.is_none_or(follows)).then_some(death)
    }

    /// Whether this is when its process was found dead, which can be long after its last work.
    pub fn is_death(&self, stamp: Stamp) -> bool {
        self.process == Some((false, stamp))
    }

    /// When it was closed, if that was after `evidence`.
    pub fn closed_after(&self, evidence: Option<Stamp>) -> Option<Stamp> {
        let replaced = self.replaced.filter(|replaced| replaced.closes(evidence) && replaced.supersedes(self.ended));
        replaced.or_else(|| self.ended_after(evidence))
    }

    pub fn ended_after(&self, evidence: Option<Stamp>) -> Option<Stamp> {
        self.ended.filter(|ended| ended.closes(evidence)).or_else(|| self.died_after(evidence))
    }

    /// When it was closed, unless it has been opened or has worked since. An opening with no time undoes no dated end.
    pub fn closed(&self, last_work: Option<Stamp>) -> Option<Stamp> {
        self.closed_after(last_work).filter(|closed| {
            let opened = self.opened.filter(|opened| opened.at().is_some() || closed.at().is_none());
            self.closed_after(opened).is_some()
        })
    }

    /// What no background agent outlives, if it came after `evidence`: the session's end, or its being opened again.
    pub fn gone_after(&self, evidence: Option<Stamp>) -> Option<Stamp> {
        let last = evidence?;
        self.ended_after(evidence).or(self.opened.filter(|opened| opened.is_after(last)))
    }

    /// Whether its process died while it was at work or at a prompt, with no word of closing the session.
    pub fn was_killed(&self, last_work: Option<Stamp>) -> bool {
        let was_closed = [self.ended, self.replaced].into_iter().flatten().any(|end| end.closes(last_work));
        !was_closed
            && self.died_after(last_work).is_some()
            && self.client.is_some_and(|(state, _)| state != ClientState::Idle)
    }

    /// When the host said that the main agent is in a turn, while that holds.
    pub fn host_active(&self) -> Option<Stamp> {
        let (_, active) = self.host.filter(|&(state, _)| state == ParentState::Active)?;
        let ends = [self.ended, self.replaced, self.died_after(None)];
        ends.into_iter().flatten().all(|end| active.host_closes(Some(end))).then_some(active)
    }

    /// Whether something vouches that silence is not death.
    pub fn is_vouched_for(&self) -> bool {
        self.host_active().is_some() || self.process.is_some_and(|(alive, _)| alive)
    }
}

fn keep_last_to_arrive<T>(slot: &mut Option<(T, Stamp)>, value: T, stamp: Stamp) {
    if slot.as_ref().is_none_or(|(_, known)| known.seq < stamp.seq) {
        *slot = Some((value, stamp));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_ends_a_main_agent_and_what_ends_background_ones() {
        let (evidence, later) = (Some(Stamp::stated(10)), Stamp::stated(20));
        let undated = Stamp { source: 1, ..Stamp::default() };
        for (name, content, stamp, expected) in [
            ("an end", Content::Closed { replaced: false }, later, (true, true)),
            ("an earlier end", Content::Closed { replaced: false }, Stamp::stated(5), (false, false)),
            ("a replacement", Content::Closed { replaced: true }, later, (true, false)),
            ("a reopening", Content::Opened, later, (false, true)),
            ("a dead process", Content::Process { alive: false }, later, (true, true)),
            ("one that was found dead", Content::Process { alive: false }, undated, (true, true)),
            ("a live one", Content::Process { alive: true }, later, (false, false)),
        ] {
            let mut lifetime = Lifetime::default();
            lifetime.learn(&content, stamp);
            assert_eq!(
                (lifetime.closed(evidence).is_some(), lifetime.gone_after(evidence).is_some()),
                expected,
                "{name}"
            );
        }
    }
}
