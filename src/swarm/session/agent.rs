//! Everything that is kept of one agent.

use super::announce::Announced;
use super::log::Log;
use super::profile::Described;
use crate::swarm::evidence::{Origin, Place};
use crate::swarm::spans::Spans;
use crate::swarm::stamp::{Extent, Stamp};
use crate::swarm::status::Verdict;
use crate::swarm::tally::Tally;
use crate::view::{Millis, Reason, Status, Validation};

/// When an agent was heard from, and doing what.
#[derive(Clone, Default)]
pub(super) struct Clock {
    /// The times of its own starts and activity.
    pub active: Extent,
    /// The times at which it was spoken of, or ended.
    pub mentioned: Extent,
    /// Its first own record, and the first that spoke of it.
    pub first: Option<Origin>,
    pub first_mention: Option<Origin>,
    pub first_activity: Option<Stamp>,
    pub last: Option<Stamp>,
    pub last_mention: Option<Stamp>,
    /// Its latest start, prompt, reply or tool call: what shows that it went on.
    pub last_work: Option<Stamp>,
    pub last_result: Option<Stamp>,
    pub resumed: Option<Stamp>,
    /// A main agent's latest end of a turn.
    pub turn_end: Option<Stamp>,
    /// When silence counts from.
    pub heard: Option<Millis>,
    /// When the latest live word of its end arrived.
    pub end_heard: Option<Millis>,
}

impl Clock {
    /// The last sign that it was there.
    pub fn evidence(&self) -> Option<Stamp> {
        self.last.or(self.last_mention)
    }

    pub fn first_record(&self) -> Option<&Origin> {
        self.first.as_ref().or(self.first_mention.as_ref())
    }

    pub fn absorb(&mut self, other: Self) {
        self.active.merge(other.active);
        self.mentioned.merge(other.mentioned);
        other.first.iter().for_each(|origin| keep_first(&mut self.first, origin));
        other.first_mention.iter().for_each(|origin| keep_first(&mut self.first_mention, origin));
        for (own, other) in [
            (&mut self.last, other.last),
            (&mut self.last_mention, other.last_mention),
            (&mut self.last_work, other.last_work),
            (&mut self.resumed, other.resumed),
        ] {
            other.map(|stamp| stamp.keep_latest(own));
        }
        self.heard = self.heard.max(other.heard);
        self.end_heard = self.end_heard.max(other.end_heard);
    }
}

/// A dated record goes before an undated one.
pub(super) fn keep_first(slot: &mut Option<Origin>, origin: &Origin) {
    let rank = |origin: &Origin| (origin.stamp.firm().is_none(), origin.stamp.time);
    if slot.as_ref().is_none_or(|first| rank(origin) < rank(first)) {
        *slot = Some(origin.clone());
    }
}

#[derive(Clone)]
pub(super) struct Wait {
    pub since: Stamp,
    pub reason: Reason,
    pub tool: Option<String>,
}

/// The names that the host gave.
#[derive(Clone, Default)]
pub(in crate::swarm) struct Naming {
    pub renamed: Option<String>,
    pub generated: Option<String>,
    pub asked: bool,
}

/// A verdict on the result of one span.
#[derive(Clone)]
pub(super) struct Judged {
    pub validation: Validation,
    pub span: JudgedSpan,
}

#[derive(Clone, Copy)]
pub(super) enum JudgedSpan {
    /// The runtime's verdict, on the span under way at that time.
    At(Stamp),
    /// The host's verdict.
    Numbered(usize),
}

/// Where an agent is counted, so that it can be taken out again.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Membership {
    pub workflow: usize,
    pub phase: Option<usize>,
    pub status: Status,
}

#[derive(Default)]
pub(in crate::swarm) struct AgentState {
    pub id: String,
    /// The producer's id.
    pub key: String,
    pub global: bool,
    pub exists: bool,
    /// It goes by the id of the call that started it, for want of its own.
    pub stands_in: bool,
    /// It went to another session, and this place stays empty.
    pub moved_out: bool,
    /// Whether any of its evidence was live, and when the first arrived if that made it exist.
    pub live: bool,
    pub born_live: Option<Millis>,
    /// Some of its evidence cannot be a copy from another session.
    pub original: bool,
    /// The sources and replays under way that may yet tell of its ending.
    pub holds: Vec<u32>,
    /// The agents that named it as their parent.
    pub named_by: Vec<usize>,
    pub naming: Naming,
    pub retired: bool,

    pub(super) described: Described,
    pub(super) clock: Clock,
    pub(super) spans: Spans,
    pub(super) wait: Option<Wait>,
    pub(super) judged: Option<Judged>,
    /// Which of several namesakes ended is a guess.
    pub(super) pairing_guessed: bool,
    /// The fingerprint of the call that probably started it.
    pub(super) guessed_call: Option<u64>,
    pub(super) log: Log,
    /// Its calls that may be open, oldest first.
    pub(super) open_calls: Vec<u32>,
    pub(super) longest_call: Millis,
    pub(super) tool_count: i64,
    pub(super) failed_tool_count: i64,
    /// By model, and the model of its latest reply.
    pub(super) usage: Vec<(Option<u32>, Tally)>,
    pub(super) latest_model: Option<(Millis, u32)>,

    // What `refresh` derives.
    pub(super) verdict: Option<Verdict>,
    /// Whether an ending of its own decided the verdict.
    pub(super) concluded: bool,
    pub(super) internal: bool,
    pub(super) parent: Option<usize>,
    /// The parent that it cannot have, because of a cycle or the depth.
    pub(super) refused_parent: Option<usize>,
    pub(super) children: Vec<usize>,
    pub(super) depth: u32,
    pub(super) membership: Option<Membership>,
    pub(super) own: Tally,
    pub(super) below: Tally,
    pub(super) heard_below: Option<Millis>,
    /// When its foreground children had to be done.
    pub(super) over: Option<Stamp>,
    pub(super) announced: Announced,

    pub(super) stale: bool,
    pub(super) unsent: bool,
    pub(super) timer: Option<Millis>,
    /// The digests of its row and its solo dispatch in the last patch.
    pub(super) sent: [Option<u64>; 2],
}

impl AgentState {
    pub(super) fn new(id: String, key: &str) -> Self {
        Self { id, key: key.to_owned(), ..Self::default() }
    }

    pub fn status(&self) -> Status {
        self.verdict.map_or(Status::Unknown, |verdict| verdict.status)
    }

    /// Whether it is a subagent that users see by default.
    pub fn is_subagent(&self) -> bool {
        self.exists && self.depth > 0 && !self.internal
    }

    pub fn first_time(&self) -> Option<Millis> {
        self.clock.active.first().or(self.clock.mentioned.first())
    }

    pub(super) fn any_place(&self) -> Option<Place> {
        self.clock.first_record().map(|origin| origin.place.clone())
    }
}
