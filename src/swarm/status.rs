//! From facts and the time to a status. These two functions are the only places where one is decided.

use super::options::Options;
use crate::view::{Millis, Reason, Status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Verdict {
    pub status: Status,
    pub reason: Reason,
    pub inferred: bool,
}

impl Verdict {
    pub fn told(status: Status, reason: Reason) -> Self {
        Self { status, reason, inferred: false }
    }

    pub fn inferred(status: Status, reason: Reason) -> Self {
        Self { status, reason, inferred: true }
    }
}

#[derive(Default)]
pub(super) struct AgentFacts {
    /// The ending that stands, or a main agent's being between turns.
    pub ending: Option<Verdict>,
    /// What holds instead of silence, when its last work is a reply that may have been final.
    pub possible_ending: Option<Verdict>,
    /// Something that it cannot outlive ended after it was last heard from.
    pub cut_off: Option<Reason>,
    /// That was stopped, which stops it too.
    pub stopped_with_it: bool,
    pub waiting: Option<Reason>,
    pub has_open_tool: bool,
    pub has_active_child: bool,
    /// When it or any agent below it was last heard from.
    pub heard: Option<Millis>,
    /// History that may hold its ending is still being read.
    pub loading: bool,
    pub host_says_active: bool,
}

/// Also gives the time at which the same facts would lead to another verdict.
pub(super) fn judge_agent(facts: &AgentFacts, options: &Options, now: Millis) -> (Verdict, Option<Millis>) {
    if let Some(ending) = facts.ending {
        return (ending, None);
    }
    let silence = facts.heard.map(|heard| Silence::since(heard, options, now));
    let quiet = silence.as_ref().is_some_and(|silence| silence.stalled);
    if facts.loading && (quiet || silence.is_none() || facts.cut_off.is_some()) {
        return (Verdict::inferred(Status::Unknown, Reason::Loading), None);
    }
    if let Some(ending) =
        facts.possible_ending.filter(|_| facts.cut_off.is_some() || (quiet && !facts.has_active_child))
    {
        return (ending, None);
    }
    if let Some(reason) = facts.cut_off {
        return (
            Verdict::inferred(if facts.stopped_with_it { Status::Stopped } else { Status::Abandoned }, reason),
            None,
        );
    }
    if let Some(reason) = facts.waiting.filter(|_| silence.is_some()) {
        return (Verdict::told(Status::Waiting, reason), None);
    }
    let working = if facts.has_open_tool { Reason::ToolRunning } else { Reason::Working };
    if facts.has_active_child {
        let reason = if facts.has_open_tool { working } else { Reason::ChildWorking };
        return (Verdict { status: Status::Running, reason, inferred: silence.is_none() }, None);
    }
    let Some(silence) = silence else { return (Verdict::inferred(Status::Unknown, Reason::NoEvidence), None) };
    match silence.status(!facts.has_open_tool, !facts.host_says_active) {
        Status::Running => (Verdict::told(Status::Running, working), silence.next),
        status => (Verdict::inferred(status, Reason::Silent), silence.next),
    }
}

/// How many members have each status.
#[derive(Clone, Copy, Default)]
pub(super) struct Members([u64; Status::Unknown as usize + 1]);

impl Members {
    pub fn add(&mut self, status: Status, sign: i64) {
        self.0[status as usize] = self.0[status as usize].saturating_add_signed(sign);
    }

    pub fn with(&self, status: Status) -> u64 {
        self.0[status as usize]
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn done(&self) -> u64 {
        self.with(Status::Completed) + self.with(Status::Failed) + self.with(Status::Stopped)
    }
}

pub(super) struct WorkflowFacts {
    pub ending: Option<Status>,
    pub members: Members,
    /// Each is the larger of the producer's count and the members' own.
    pub member_count: u64,
    pub members_done: u64,
    pub heard: Option<Millis>,
    /// When its session ended, if that was after it was last heard from.
    pub session_gone: Option<Millis>,
    pub loading: bool,
    pub host_says_active: bool,
}

pub(super) fn judge_workflow(facts: &WorkflowFacts, options: &Options, now: Millis) -> (Status, Option<Millis>) {
    if let Some(ending) = facts.ending {
        return (ending, None);
    }
    let given_up = if facts.loading { Status::Unknown } else { Status::Abandoned };
    // Counts are also equal between phases, so only quiet shows that no phase follows.
    let quiet_at = facts.heard.map(|heard| heard.saturating_add(options.quiet_ms).saturating_add(1));
    let all_done = facts.member_count > 0 && facts.members_done >= facts.member_count;
    if all_done && quiet_at.is_none_or(|quiet_at| quiet_at <= facts.session_gone.unwrap_or(now).min(now)) {
        return (Status::Completed, None);
    }
    let abandoned = facts.members.with(Status::Abandoned);
    if facts.session_gone.is_some() || (abandoned > 0 && facts.members.done() + abandoned >= facts.member_count) {
        return (given_up, None);
    }
    if all_done {
        return (Status::Running, quiet_at);
    }
    let liveliest = [Status::Running, Status::Waiting, Status::Stalled];
    if let Some(status) = liveliest.into_iter().find(|&status| facts.members.with(status) > 0) {
        return (status, None);
    }
    if facts.loading && facts.members.with(Status::Unknown) > 0 {
        return (Status::Unknown, None);
    }
    let Some(silence) = facts.heard.map(|heard| Silence::since(heard, options, now)) else {
        return (Status::Unknown, None);
    };
    match silence.status(true, !facts.host_says_active) {
        Status::Stalled | Status::Abandoned if facts.loading => (Status::Unknown, None),
        status => (status, silence.next),
    }
}

struct Silence {
    stalled: bool,
    abandoned: bool,
    /// When the next of the two limits is reached.
    next: Option<Millis>,
}

impl Silence {
    fn since(heard: Millis, options: &Options, now: Millis) -> Self {
        let limits = [options.stall_ms, options.abandon_ms].map(|limit| heard.saturating_add(limit));
        let next = limits.into_iter().filter(|&limit| limit > now).min();
        Self { stalled: limits[0] <= now || limits[1] <= now, abandoned: limits[1] <= now, next }
    }

    fn status(&self, may_stall: bool, may_abandon: bool) -> Status {
        if self.abandoned && may_abandon {
            Status::Abandoned
        } else if self.stalled && may_stall {
            Status::Stalled
        } else {
            Status::Running
        }
    }
}
