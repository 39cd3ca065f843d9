//! From what is known and the time to a status. These two functions are the only places where one is decided.

use crate::options::Options;
use crate::view::{Millis, Reason, Status};

/// A wait that has lasted this long is given up, unless something vouches for its session.
const LONGEST_WAIT_MS: Millis = 24 * 3_600_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Verdict {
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
pub(crate) struct AgentCase {
    /// The ending that stands, or a main agent's being between turns.
    pub ending: Option<Verdict>,
    /// What holds instead of silence, when its last work is a reply that may have been final.
    pub possible_ending: Option<Verdict>,
    /// Something that it cannot outlive ended after it was last heard from.
    pub cut_off: Option<Reason>,
    /// That was stopped, which stops it too.
    pub stopped_with_it: bool,
    pub waiting: Option<Verdict>,
    pub has_open_tool: bool,
    pub has_active_child: bool,
    /// When it or any agent below it was last heard from.
    pub heard: Option<Millis>,
    /// History that may hold its ending is still being read.
    pub loading: bool,
    pub is_vouched_for: bool,
}

/// Also gives the time at which the same case would lead to another verdict.
pub(crate) fn judge_agent(case: &AgentCase, options: &Options, now: Millis) -> (Verdict, Option<Millis>) {
    if let Some(ending) = case.ending {
        return (ending, None);
    }
    let silence = case.heard.map(|heard| Silence::since(heard, options, now));
    let quiet = silence.as_ref().is_some_and(|silence| silence.stalled);
    if case.loading && (quiet || silence.is_none() || case.cut_off.is_some()) {
        return (Verdict::inferred(Status::Unknown, Reason::Loading), None);
    }
    if let Some(ending) = case.possible_ending.filter(|_| case.cut_off.is_some() || (quiet && !case.has_active_child)) {
        return (ending, None);
    }
    if let Some(reason) = case.cut_off {
        return (
            Verdict::inferred(if case.stopped_with_it { Status::Stopped } else { Status::Abandoned }, reason),
            None,
        );
    }
    if let Some(waiting) = case.waiting {
        return match case.heard.map(|heard| heard.saturating_add(LONGEST_WAIT_MS)).filter(|_| !case.is_vouched_for) {
            Some(limit) if limit <= now => (Verdict::inferred(Status::Abandoned, Reason::Silent), None),
            limit => (waiting, limit),
        };
    }
    let working = if case.has_open_tool { Reason::ToolRunning } else { Reason::Working };
    if case.has_active_child {
        let reason = if case.has_open_tool { working } else { Reason::ChildWorking };
        return (Verdict { status: Status::Running, reason, inferred: silence.is_none() }, None);
    }
    let Some(silence) = silence else { return (Verdict::inferred(Status::Unknown, Reason::NoEvidence), None) };
    match silence.status(!case.has_open_tool, !case.is_vouched_for) {
        Status::Running => (Verdict::told(Status::Running, working), silence.next),
        status => (Verdict::inferred(status, Reason::Silent), silence.next),
    }
}

/// How many members have each status.
#[derive(Clone, Copy, Default)]
pub(crate) struct Members([u64; Status::Unknown as usize + 1]);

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

pub(crate) struct WorkflowCase {
    pub ending: Option<Status>,
    pub members: Members,
    /// Each is the larger of the producer's count and the members' own.
    pub member_count: u64,
    pub members_done: u64,
    pub heard: Option<Millis>,
    /// When its session ended, if that was after it was last heard from.
    pub session_gone: Option<Millis>,
    pub loading: bool,
    pub is_vouched_for: bool,
}

pub(crate) fn judge_workflow(case: &WorkflowCase, options: &Options, now: Millis) -> (Status, Option<Millis>) {
    if let Some(ending) = case.ending {
        return (ending, None);
    }
    let given_up = if case.loading { Status::Unknown } else { Status::Abandoned };
    // Counts are also equal between phases, so only quiet shows that no phase follows.
    let quiet_at = case.heard.map(|heard| heard.saturating_add(options.quiet_ms).saturating_add(1));
    let all_done = case.member_count > 0 && case.members_done >= case.member_count;
    if all_done && quiet_at.is_none_or(|quiet_at| quiet_at <= case.session_gone.unwrap_or(now).min(now)) {
        return (Status::Completed, None);
    }
    let abandoned = case.members.with(Status::Abandoned);
    if case.session_gone.is_some() || (abandoned > 0 && case.members.done() + abandoned >= case.member_count) {
        return (given_up, None);
    }
    if all_done {
        return (Status::Running, quiet_at);
    }
    let liveliest = [Status::Running, Status::Waiting, Status::Stalled];
    if let Some(status) = liveliest.into_iter().find(|&status| case.members.with(status) > 0) {
        return (status, None);
    }
    if case.loading && case.members.with(Status::Unknown) > 0 {
        return (Status::Unknown, None);
    }
    let Some(silence) = case.heard.map(|heard| Silence::since(heard, options, now)) else {
        return (Status::Unknown, None);
    };
    match silence.status(true, !case.is_vouched_for) {
        Status::Stalled | Status::Abandoned if case.loading => (Status::Unknown, None),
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

#[cfg(test)]
mod tests {
    use super::*;
    use Status::{Abandoned, Completed, Running, Stalled, Stopped, Unknown, Waiting};

    const MINUTE: Millis = 60_000;

    #[test]
    fn an_agent_by_its_case_after_no_time_ten_minutes_an_hour_and_a_day() {
        let heard = || AgentCase { heard: Some(0), ..AgentCase::default() };
        let waiting = || AgentCase { waiting: Some(Verdict::told(Waiting, Reason::PermissionRequested)), ..heard() };
        let guess = Some(Verdict::inferred(Completed, Reason::LastMessage));
        let cut_off = Some(Reason::ParentEnded);
        for (name, case, expected) in [
            ("silent", heard(), [Running, Stalled, Abandoned, Abandoned]),
            ("never heard", AgentCase::default(), [Unknown; 4]),
            ("in a call", AgentCase { has_open_tool: true, ..heard() }, [Running, Running, Abandoned, Abandoned]),
            ("with a child at work", AgentCase { has_active_child: true, ..heard() }, [Running; 4]),
            ("vouched for", AgentCase { is_vouched_for: true, ..heard() }, [Running, Stalled, Stalled, Stalled]),
            ("loading", AgentCase { loading: true, ..heard() }, [Running, Unknown, Unknown, Unknown]),
            (
                "after a reply",
                AgentCase { possible_ending: guess, ..heard() },
                [Running, Completed, Completed, Completed],
            ),
            ("waiting", waiting(), [Waiting, Waiting, Waiting, Abandoned]),
            ("waiting in a live process", AgentCase { is_vouched_for: true, ..waiting() }, [Waiting; 4]),
            ("waiting, with no time known", AgentCase { heard: None, ..waiting() }, [Waiting; 4]),
            ("cut off", AgentCase { cut_off, ..waiting() }, [Abandoned; 4]),
            ("stopped with its parent", AgentCase { cut_off, stopped_with_it: true, ..heard() }, [Stopped; 4]),
        ] {
            let judged = |now| judge_agent(&case, &Options::default(), now);
            assert_eq!([0, 10, 60, 24 * 60].map(|minutes| judged(minutes * MINUTE).0.status), expected, "{name}");
            let (at_first, deadline) = judged(0);
            assert_eq!(judged(deadline.unwrap_or(Millis::MAX) - 1).0, at_first, "{name}, until its deadline");
        }
    }

    #[test]
    fn a_workflow_whose_members_are_done_completes_only_after_quiet() {
        for (member_count, members_done, session_gone, expected) in [
            (2, 2, None, [Running, Completed, Completed]),
            (2, 1, None, [Running, Running, Abandoned]),
            (0, 0, None, [Running, Running, Abandoned]),
            (2, 2, Some(1), [Abandoned; 3]),
        ] {
            let (members, heard) = (Members::default(), Some(0));
            let case = WorkflowCase {
                ending: None,
                members,
                member_count,
                members_done,
                heard,
                session_gone,
                loading: false,
                is_vouched_for: false,
            };
            assert_eq!(
                [1, 2, 60].map(|minutes| judge_workflow(&case, &Options::default(), minutes * MINUTE).0),
                expected
            );
        }
    }
}
