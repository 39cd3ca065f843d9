//! What sources say of an agent, and whose word is kept when they differ.

use super::MAIN;
use super::Session;
use crate::event::{Actor, Profile, Role, SessionInfo, WorkflowId};
use crate::hash::fingerprint;
use crate::scan::Clip;
use crate::swarm::evidence::Origin;
use crate::view::Millis;

/// A value, with the standing of the source that told it: its channel, then its time.
#[derive(Clone)]
pub(super) struct Told<T>(Option<(T, (u8, Millis))>);

impl<T> Default for Told<T> {
    fn default() -> Self {
        Self(None)
    }
}

/// The standing by which a later word replaces an earlier one.
pub(super) fn latest(origin: &Origin) -> (u8, Millis) {
    (origin.channel as u8, origin.stamp.firm().unwrap_or(Millis::MAX))
}

/// The standing by which the first word holds. Metadata that has no time comes before all.
pub(super) fn earliest(origin: &Origin) -> (u8, Millis) {
    (origin.channel as u8, origin.stamp.firm().map_or(Millis::MAX / 2 - i64::from(origin.stamp.seq), |time| -time))
}

impl<T: PartialEq> Told<T> {
    pub fn get(&self) -> Option<&T> {
        self.0.as_ref().map(|(value, _)| value)
    }

    pub fn would_take(&self, standing: (u8, Millis)) -> bool {
        self.0.as_ref().is_none_or(|(_, old)| standing >= *old)
    }

    /// Says whether the value changed.
    pub fn offer(&mut self, value: Option<T>, standing: (u8, Millis)) -> bool {
        let Some(value) = value.filter(|_| self.would_take(standing)) else { return false };
        let changed = self.get() != Some(&value);
        self.0 = Some((value, standing));
        changed
    }

    pub fn absorb(&mut self, other: Self) {
        if let Some((value, standing)) = other.0 {
            self.offer(Some(value), standing);
        }
    }
}

impl Told<String> {
    /// Keeps a preview's worth of the text, and allocates only when that is news.
    #[inline(never)]
    pub fn offer_text(&mut self, text: Option<&str>, standing: (u8, Millis)) -> bool {
        let Some(text) = text.map(str::trim).filter(|text| !text.is_empty()) else { return false };
        match &mut self.0 {
            Some((known, old)) if known == text => *old = standing.max(*old),
            _ => return self.offer(Some(Clip::preview_of(text).text), standing),
        }
        false
    }

    pub fn text(&self) -> Option<&str> {
        self.get().map(String::as_str)
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Task {
    pub preview: String,
    /// Of the whole text, by which the call that gave it can be found.
    pub fingerprint: u64,
}

impl Task {
    pub fn of(text: &crate::event::Text) -> Self {
        Self { preview: text.preview().text, fingerprint: text.fingerprint() }
    }
}

#[derive(Clone, Default)]
pub(super) struct Described {
    pub name: Told<String>,
    pub agent_type: Told<String>,
    pub model: Told<String>,
    pub phase: Told<String>,
    pub task: Told<Task>,
    /// The producer's ids of its parent, its spawning call, and its workflow's run and task.
    pub parent: Told<String>,
    pub call: Told<String>,
    /// A source said that the main agent started it.
    pub under_main: bool,
    pub run: Option<String>,
    pub run_task: Option<String>,
    pub background: bool,
    pub role: Option<Role>,
}

impl Described {
    pub fn call_key(&self) -> Option<u64> {
        self.call.text().map(|id| fingerprint(0, id))
    }

    pub fn workflow(&self) -> WorkflowId<'_> {
        WorkflowId { run: self.run.as_deref(), task: self.run_task.as_deref() }
    }

    /// Says whether anything was news.
    pub fn learn(&mut self, profile: &Profile, origin: &Origin) -> bool {
        let (late, early) = (latest(origin), earliest(origin));
        let mut news = self.name.offer_text(profile.name, late)
            | self.agent_type.offer_text(profile.agent_type, late)
            | self.model.offer_text(profile.model, late)
            | self.phase.offer_text(profile.phase, late)
            | self.call.offer(profile.call.map(Into::into), early);
        if let Some(task) = profile.task.as_ref().filter(|_| self.task.would_take(early)) {
            news |= self.task.offer(Some(Task::of(task)), early);
        }
        if let Some(Actor::Id(parent) | Actor::Global(parent)) = profile.parent {
            news |= self.parent.offer(Some(parent.into()), early);
        }
        news |= profile.parent == Some(Actor::Main) && !std::mem::replace(&mut self.under_main, true);
        let id = profile.workflow.unwrap_or_default();
        for (known, told) in [(&mut self.run, id.run), (&mut self.run_task, id.task)] {
            if known.is_none() && told.is_some() {
                (*known, news) = (told.map(Into::into), true);
            }
        }
        news |= (profile.background && !self.background) || profile.role > self.role;
        self.raise(profile.background, profile.role);
        news
    }

    fn raise(&mut self, background: bool, role: Option<Role>) {
        self.background |= background;
        if role > self.role {
            self.role = role;
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.name.absorb(other.name);
        self.agent_type.absorb(other.agent_type);
        self.model.absorb(other.model);
        self.phase.absorb(other.phase);
        self.task.absorb(other.task);
        self.parent.absorb(other.parent);
        self.call.absorb(other.call);
        self.under_main |= other.under_main;
        self.run = self.run.take().or(other.run);
        self.run_task = self.run_task.take().or(other.run_task);
        self.raise(other.background, other.role);
    }
}

impl Session {
    pub(super) fn learn_info(&mut self, info: &SessionInfo, origin: &Origin) -> bool {
        let news = self.title.offer_text(info.title, latest(origin))
            | self.permission_mode.offer_text(info.permission_mode, latest(origin));
        let cwd = info.cwd.as_ref().filter(|_| self.cwd.would_take(earliest(origin)));
        let news = self.cwd.offer(cwd.map(|&cwd| cwd.to_owned()), earliest(origin)) | news;
        if news {
            self.stir_agent(MAIN);
        }
        news
    }
}
