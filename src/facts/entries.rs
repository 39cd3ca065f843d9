//! Decides which events are an agent's entries, when several sources tell of the same thing.

use super::{Facts, Folding, Half};
use crate::event::{Channel, Content, Stamp};
use crate::identity::{AgentId, MAIN};
use crate::journal::{Journal, Told};
use crate::view::EntryKind;

/// The kinds of event that one source may repeat from a fuller one, with nothing to match them by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Echoed {
    Prompts,
    Replies,
    Notices,
    Calls,
    Usage,
}

impl Echoed {
    fn of(content: &Content) -> Self {
        match content {
            Content::Message { kind: EntryKind::Prompt, .. } => Self::Prompts,
            Content::Message { kind: EntryKind::Text, .. } => Self::Replies,
            Content::Message { .. } => Self::Notices,
            Content::Usage(_) | Content::Cost { .. } => Self::Usage,
            _ => Self::Calls,
        }
    }

    /// Every hook's message is an echo. Other events are if their reader says so.
    fn is_echo(self, stamp: Stamp) -> bool {
        stamp.is_echo() || (stamp.channel == Channel::Hook && matches!(self, Self::Prompts | Self::Replies))
    }
}

/// For each kind: the fullest channel to have told any, and whether echoes are kept.
#[derive(Default)]
pub(super) struct Echoes([(Option<Channel>, bool); Echoed::Usage as usize + 1]);

impl Facts {
    /// Returns whether the event counts. One from a fuller source than any before puts the echoes out.
    pub(super) fn admit(&mut self, agent: AgentId, told: Told, Folding { journal, prices }: Folding) -> bool {
        let (kind, stamp) = (Echoed::of(&told.event.content), told.event.stamp);
        let (fullest, has_echoes) = &mut self.agents[agent].echoes.0[kind as usize];
        if Some(stamp.channel) < *fullest {
            return !kind.is_echo(stamp);
        }
        let outranks = fullest.replace(stamp.channel) < Some(stamp.channel) && std::mem::take(has_echoes);
        *has_echoes |= kind.is_echo(stamp);
        if outranks && kind == Echoed::Usage {
            self.usage.drop_echoes(agent, stamp.channel, prices);
        } else if outranks {
            self.withdraw_entries(agent, journal, |old| {
                Echoed::of(&old.event.content) == kind && kind.is_echo(old.event.stamp)
            });
        }
        true
    }

    pub(super) fn withdraw_entries(&mut self, agent: AgentId, journal: &Journal, goes: impl Fn(Told) -> bool) {
        let log = &mut self.agents[agent].log;
        log.settle(journal);
        let going: Vec<_> = log.lines().iter().map(|line| journal.get(line.event)).filter(|&told| goes(told)).collect();
        for told in going {
            log.withdraw(told.id, journal);
            match self.calls.withdraw(agent, told, journal) {
                Some(call) => self.changes.calls.push(call),
                None => _ = self.notes.remove(&told.event.key),
            }
        }
    }

    /// Adds an entry that is not part of a call. Returns whether it is new.
    pub(super) fn add_note(&mut self, note: Half, journal: &Journal) -> bool {
        let known = self.notes.entry(journal.get(note.event).event.key).or_insert(note);
        let rival = Some(*known).filter(|&known| known != note);
        // A subagent's file can begin with a copy of the main agent's history.
        let standing = |note: Half| (journal.stamp(note.event).channel, note.agent == MAIN, note.precedence(journal));
        let is_kept = rival.is_none_or(|rival| standing(note) > standing(rival));
        if is_kept {
            *known = note;
        }
        self.weigh(note, rival, is_kept, journal)
    }

    /// Adds the start or the result of a call. Returns whether it is new.
    pub(super) fn add_half(&mut self, half: Half, journal: &Journal) -> bool {
        let reported = self.calls.report(half, journal);
        self.changes.calls.push(reported.key);
        self.weigh(half, reported.rival, reported.is_kept, journal)
    }

    fn weigh(&mut self, entry: Half, rival: Option<Half>, is_kept: bool, journal: &Journal) -> bool {
        if let Some(rival) = rival {
            self.entangle(entry.agent, rival.agent);
            if is_kept {
                self.agents[rival.agent].log.withdraw(rival.event, journal);
            }
        }
        if is_kept {
            self.agents[entry.agent].log.add(entry.event, journal);
        }
        rival.is_none()
    }
}
