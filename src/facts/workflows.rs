//! What is told of a session's workflow runs. One goes by a run id, a task id or both, and each id has its own share.

use super::HostWords;
use crate::collections::{List, position};
use crate::event::{Extent, Grade, Ranked, Stamp, Standing, WorkflowName, WorkflowReport};
use crate::hash::{Key, KeyMap};
use crate::view::{Millis, Status};
use std::collections::BTreeMap;
use std::sync::Arc;

position!(WorkflowId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WorkflowEnd {
    pub status: Status,
    pub stamp: Stamp,
    /// When it arrived, if that was live.
    pub heard: Option<Millis>,
}

/// What is told under one id.
#[derive(Default)]
pub(crate) struct Share {
    pub key: Arc<str>,
    pub is_run: bool,
    /// Whether any report shows that it exists, as opposed to a member's naming it.
    pub reported: bool,
    /// For a run, the tasks that are the same as it. For a task, its run.
    tied: Vec<WorkflowId>,
    pub name: Ranked<Arc<str>>,
    pub call: Ranked<Arc<str>>,
    pub error: Ranked<Arc<str>>,
    /// Each with its place in the producer's list.
    pub phases: BTreeMap<Arc<str>, Ranked<usize>>,
    pub member_count: u32,
    pub members_done: u32,
    endings: Vec<WorkflowEnd>,
    pub launched: Option<Stamp>,
    /// Its latest report that is no ending.
    pub last: Option<Stamp>,
    pub times: Extent,
    pub heard: Option<Millis>,
    pub live: bool,
    pub host: HostWords,
}

#[derive(Default)]
pub(crate) struct Workflows {
    shares: List<WorkflowId, Share>,
    by_key: KeyMap<WorkflowId>,
}

impl std::ops::Index<WorkflowId> for Workflows {
    type Output = Share;
    fn index(&self, id: WorkflowId) -> &Share {
        &self.shares[id]
    }
}

impl Workflows {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = WorkflowId> + use<> {
        self.shares.positions()
    }

    pub fn len(&self) -> usize {
        self.shares.len()
    }

    /// Forgets all that was told. The ids stay.
    pub fn clear(&mut self) {
        for share in self.shares.values_mut() {
            *share = Share { key: share.key.clone(), is_run: share.is_run, ..Share::default() };
        }
    }

    pub fn find(&self, key: &str, is_run: bool) -> Option<WorkflowId> {
        self.by_key.get(&Key::of(key).and_number(is_run.into())).copied()
    }

    fn open(&mut self, key: &Arc<str>, is_run: bool) -> WorkflowId {
        let found = || self.shares.push(Share { key: key.clone(), is_run, ..Share::default() });
        *self.by_key.entry(Key::of(&**key).and_number(is_run.into())).or_insert_with(found)
    }

    /// The share that a name stands for: its run's if it has one.
    pub fn named(&mut self, name: &WorkflowName) -> Option<WorkflowId> {
        let run = name.run.as_ref().map(|run| self.open(run, true));
        run.or_else(|| name.task.as_ref().map(|task| self.open(task, false)))
    }

    pub fn name_of(&self, id: WorkflowId) -> WorkflowName {
        let key = Some(self[id].key.clone());
        if self[id].is_run { WorkflowName { run: key, task: None } } else { WorkflowName { run: None, task: key } }
    }

    /// The workflow that a share is part of.
    pub fn whole(&self, id: WorkflowId) -> WorkflowId {
        self[id].tied.first().copied().filter(|_| !self[id].is_run).unwrap_or(id)
    }

    pub fn shares(&self, id: WorkflowId) -> impl Iterator<Item = &Share> + Clone {
        let tasks = self[id].tied.iter().filter(move |&&task| self[id].is_run && self.whole(task) == id);
        [&self[id]].into_iter().chain(tasks.map(|&task| &self[task]))
    }

    pub fn host_mut(&mut self, id: WorkflowId) -> &mut HostWords {
        &mut self.shares[id].host
    }

    /// Returns the shares that the report concerns.
    pub fn learn(
        &mut self,
        report: &WorkflowReport,
        proves: bool,
        stamp: Stamp,
        heard: Option<Millis>,
    ) -> Vec<WorkflowId> {
        let Some(id) = self.named(&report.id) else { return Vec::new() };
        let task = report.id.task.as_ref().map(|task| self.open(task, false)).filter(|&task| task != id);
        if let Some(task) = task.filter(|task| !self[id].tied.contains(task)) {
            self.shares[id].tied.push(task);
            self.shares[task].tied.push(id);
        }
        let share = &mut self.shares[id];
        share.reported |= proves;
        share.name.offer(report.name.as_ref(), Standing::latest(stamp));
        share.call.offer(report.call.as_ref(), Standing::earliest(stamp));
        share.error.offer(report.error.as_ref(), Standing::latest(stamp));
        for (place, name) in report.phases.iter().enumerate() {
            share.phases.entry(name.clone()).or_default().offer(Some(&place), Standing::latest(stamp));
        }
        share.member_count = share.member_count.max(report.member_count);
        share.members_done = share.members_done.max(report.members_done);
        if report.call.is_some() && report.outcome.is_none() {
            stamp.keep_latest(&mut share.launched);
        }
        match report.outcome {
            Some(status) => share.endings.push(WorkflowEnd { status, stamp, heard: heard.filter(|_| stamp.live) }),
            // The same end is reported again whenever its parent gets round to it, so an end is none of its times.
            None => {
                stamp.keep_latest(&mut share.last);
                share.times.add(stamp);
            }
        }
        report.started_at.inspect(|&time| share.times.add(Stamp { time, grade: Grade::Stated, ..stamp }));
        share.heard = share.heard.max(heard);
        share.live |= stamp.live;
        [id].into_iter().chain(task).collect()
    }

    pub fn latest(&self, id: WorkflowId, stamp: impl Fn(&Share) -> Option<Stamp>) -> Option<Stamp> {
        Stamp::latest(self.shares(id).map(stamp))
    }

    /// The best word among the shares.
    pub fn best(&self, id: WorkflowId, word: impl Fn(&Share) -> &Ranked<Arc<str>>) -> Option<&str> {
        self.shares(id).map(word).reduce(Ranked::or)?.text()
    }

    /// A relaunch cancels an ending, and any new evidence cancels a report that it was abandoned.
    pub fn ending(&self, id: WorkflowId, evidence: Option<Stamp>) -> Option<WorkflowEnd> {
        let launched = self.latest(id, |share| share.launched);
        let stands = |end: &WorkflowEnd| {
            !end.stamp.is_followed_by(if end.status == Status::Abandoned { evidence } else { launched })
        };
        let standing = self.shares(id).flat_map(|share| &share.endings).copied().filter(stands);
        let last =
            standing.clone().reduce(|last, end| if end.stamp.supersedes(Some(last.stamp)) { end } else { last })?;
        // Of several reports of one end, the first that is dated has the best time.
        standing.filter(|end| end.status == last.status).min_by_key(|end| (end.stamp.firm().is_none(), end.stamp.key()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_end_told_of_a_task_is_its_runs_until_a_relaunch() {
        let name = |run: Option<&str>| WorkflowName { run: run.map(Arc::from), task: Some("task".into()) };
        let end = WorkflowReport { id: name(None), outcome: Some(Status::Failed), ..WorkflowReport::default() };
        let launch = WorkflowReport { id: name(Some("run")), call: Some("call".into()), ..WorkflowReport::default() };
        let mut workflows = Workflows::default();
        let mut ended_after = |report, time| {
            let id = workflows.learn(report, true, Stamp::stated(time), None)[0];
            workflows.ending(workflows.whole(id), None).map(|end| end.stamp.time)
        };
        let steps = [(&end, 30), (&launch, 10), (&end, 20), (&launch, 40)];
        assert_eq!(steps.map(|(report, time)| ended_after(report, time)), [Some(30), Some(30), Some(20), None]);
    }
}
