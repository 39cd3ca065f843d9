//! What sources and the host say of an agent.

use crate::event::{Description, HostSaid, Naming, Ranked, Role, Stamp, Standing, Task};
use crate::hash::Key;
use crate::journal::{EventId, Told};
use std::sync::Arc;

/// What an agent was asked to do, and where that is told.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Assignment {
    pub task: Task,
    pub event: EventId,
}

#[derive(Default)]
pub(crate) struct Profile {
    pub name: Ranked<Arc<str>>,
    pub fallback_name: Ranked<Arc<str>>,
    pub agent_type: Ranked<Arc<str>>,
    pub model: Ranked<Arc<str>>,
    pub phase: Ranked<Arc<str>>,
    pub assignment: Ranked<Assignment>,
    /// The event that names its parent. Who that is, `identity` knows.
    named_parent: Ranked<EventId>,
    under_main: Option<EventId>,
    pub call: Ranked<Arc<str>>,
    /// Its workflow's ids.
    pub run: Ranked<Arc<str>>,
    pub run_task: Ranked<Arc<str>>,
    pub background: bool,
    pub role: Option<Role>,
}

impl Profile {
    pub fn learn(&mut self, description: &Description, event: EventId, stamp: Stamp) {
        let (late, early) = (Standing::latest(stamp), Standing::earliest(stamp));
        self.name.offer(description.name.as_ref(), late);
        self.fallback_name.offer(description.fallback_name.as_ref(), early);
        self.agent_type.offer(description.agent_type.as_ref(), late);
        self.model.offer(description.model.as_ref(), late);
        self.phase.offer(description.phase.as_ref(), late);
        self.call.offer(description.call.as_ref(), early);
        self.run.offer(description.workflow.run.as_ref(), early);
        self.run_task.offer(description.workflow.task.as_ref(), early);
        self.assignment.offer(description.task.clone().map(|task| Assignment { task, event }).as_ref(), early);
        match description.parent.as_ref().map(|parent| parent.naming) {
            Some(Naming::Main) => self.under_main = Some(event),
            Some(_) => _ = self.named_parent.offer(Some(&event), early),
            None => {}
        }
        self.background |= description.background;
        self.role = self.role.max(description.role);
    }

    /// An agent's first prompt is its task. Returns whether this one is.
    pub fn learn_prompt(&mut self, told: Told, stamp: Stamp, whole: Key) -> bool {
        let standing = Standing::earliest(stamp);
        let task = || Task { preview: told.preview().into(), shown: told.event.content.shown(), whole };
        let is_task = self.assignment.would_take(standing);
        is_task && self.assignment.offer(Some(&Assignment { task: task(), event: told.id }), standing)
    }

    pub fn task(&self) -> Option<&Task> {
        self.assignment.get().map(|assignment| &assignment.task)
    }

    pub fn parent_told_by(&self) -> Option<EventId> {
        self.named_parent.get().copied().or(self.under_main)
    }

    pub fn has_workflow(&self) -> bool {
        self.run.get().is_some() || self.run_task.get().is_some()
    }
}

/// What the host has said of an agent or a workflow. Its last word on each thing holds.
#[derive(Clone, Default)]
pub(crate) struct HostWords {
    renamed: Ranked<Arc<str>>,
    generated: Ranked<Arc<str>>,
    /// With its order of arrival.
    retired: Ranked<(bool, u32)>,
    /// The span that was judged, and the event that holds the verdict.
    pub verdict: Ranked<(u32, EventId)>,
}

impl HostWords {
    pub fn learn(&mut self, said: HostSaid, told: Told) {
        let (standing, text) =
            (Standing::last_to_arrive(told.event.stamp), || Arc::from(told.text().unwrap_or_default()));
        match said {
            HostSaid::Renamed => self.renamed.offer(Some(&text()), standing),
            HostSaid::Generated => self.generated.offer(Some(&text()), standing),
            HostSaid::Retired(retired) => self.retired.offer(Some(&(retired, told.event.stamp.seq)), standing),
            HostSaid::Verdict { span, .. } => self.verdict.offer(Some(&(span, told.id)), standing),
            HostSaid::ParentState(_) => false,
        };
    }

    pub fn renamed(&self) -> Option<&str> {
        self.renamed.text().filter(|name| !name.is_empty())
    }

    pub fn generated(&self) -> Option<&str> {
        self.generated.text().filter(|name| !name.is_empty())
    }

    /// Whether it was dismissed, and none of `activity` has arrived since.
    pub fn is_retired(&self, activity: impl IntoIterator<Item = Option<Stamp>>) -> bool {
        self.retired
            .get()
            .is_some_and(|&(retired, seq)| retired && activity.into_iter().flatten().all(|stamp| stamp.seq < seq))
    }
}
