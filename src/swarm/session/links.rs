//! Ties subagents to the calls that started them: for certain where a source says so, and by a guess until one does.

use super::apply::Sign;
use super::calls::Call;
use super::profile::Task;
use super::{MAIN, Session};
use crate::event::{Role, Spawn};
use crate::hash::{Groups, Table, fingerprint, mix};
use crate::scan::Clip;
use crate::swarm::context::Subject;
use crate::swarm::evidence::Evidence;
use crate::swarm::stamp::{Stamp, sort_by_key};
use crate::view::{Millis, ToolStatus};

/// How far an agent's start may seem to lie outside its call, since sources' clocks differ.
const SKEW_MS: Millis = 1_000;
/// How many agents before and after one may have been taken for it.
const TWINS: usize = 8;

/// A call that starts a subagent.
#[derive(Clone)]
pub(super) struct SpawnCall {
    pub key: u64,
    pub name: Option<String>,
    pub agent_type: Option<String>,
    pub task: Option<Task>,
    pub background: bool,
}

#[derive(Default)]
pub(super) struct Links {
    spawns: Vec<SpawnCall>,
    spawn_index: Table,
    /// By the fingerprint of a call: the agent that it started for certain, the one guessed, and the workflow.
    pub claims: Table,
    guesses: Table,
    pub launches: Table,
    /// Where several agents name one call: those that its claim has passed on from.
    rivals: Groups<Vec<u32>>,
    /// The spawning calls and the agents that may have no certain link.
    unclaimed: Vec<usize>,
    pub unlinked: Vec<usize>,
    stale: bool,
    /// The open agents that have only a name, and how many of each name there have been.
    namesakes: Groups<(u32, Vec<usize>)>,
    /// The identity of the latest record about one of them, and which that was.
    latest_namesake: Option<(u64, usize)>,
}

impl Session {
    pub(super) fn add_spawn(&mut self, key: u64, spawn: &Spawn) {
        if !self.links.spawn_index.has(key) {
            let short = |text: &Option<&str>| text.as_deref().map(|text| Clip::preview_of(text.trim()).text);
            let (name, agent_type, task) =
                (short(&spawn.name), short(&spawn.agent_type), spawn.task.as_ref().map(Task::of));
            self.keep_spawn(SpawnCall { key, name, agent_type, task, background: spawn.background });
        }
    }

    pub(super) fn keep_spawn(&mut self, spawn: SpawnCall) {
        let links = &mut self.links;
        links.spawn_index.insert(spawn.key, links.spawns.len() as u32);
        links.unclaimed.push(links.spawns.len());
        super::push_sparingly(&mut links.spawns, spawn);
        links.stale = true;
        self.bytes += 500;
    }

    pub(super) fn spawn(&self, key: u64) -> Option<&SpawnCall> {
        self.links.spawn_index.get(key).map(|index| &self.links.spawns[index as usize])
    }

    /// The agent that a call started, for certain or by a guess.
    pub(super) fn started_by(&self, key: u64) -> Option<usize> {
        self.links.claims.get(key).or(self.links.guesses.get(key)).map(|agent| agent as usize)
    }

    pub fn claimant(&self, call: &str) -> Option<usize> {
        self.links.claims.get(fingerprint(0, call)).map(|agent| agent as usize)
    }

    /// The fingerprint of the call that started an agent.
    pub(super) fn call_key(&self, agent: usize) -> Option<u64> {
        self.agents[agent].described.call_key().or(self.agents[agent].guessed_call)
    }

    pub(super) fn spawning_call(&self, agent: usize) -> Option<&Call> {
        self.calls.get(self.call_key(agent)?)
    }

    /// Follows a change in what is known of an agent.
    pub(super) fn relinked(&mut self, agent: usize) {
        self.links.stale = true;
        if let Some(key) = self.agents[agent].described.call_key().filter(|_| self.agents[agent].exists) {
            let rival = self.links.claims.insert(key, agent as u32).filter(|&rival| rival != agent as u32);
            if let Some(rival) = rival {
                let rivals = self.links.rivals.or_default(key);
                if !rivals.iter().rev().take(64).any(|&known| known == rival) {
                    rivals.push(rival);
                }
            }
        }
        self.stir_agent(agent);
    }

    /// Follows a change to a call. `returned_live` is when its result arrived, if that was just now.
    pub(super) fn call_changed(&mut self, key: u64, returned_live: Option<Millis>) {
        if let Some(agent) = self.started_by(key) {
            let clock = &mut self.agents[agent].clock;
            clock.end_heard = clock.end_heard.or(returned_live);
            self.stir_agent(agent);
        }
        if let Some(rivals) = self.links.rivals.get(key) {
            rivals.clone().into_iter().for_each(|rival| self.stir_agent(rival as usize));
        }
        if let Some(workflow) = self.links.launches.get(key) {
            self.stir(Subject::Workflow(workflow as usize));
        }
        self.links.stale |= self.links.spawn_index.has(key);
    }

    /// Pairs the agents and calls that have no certain link: by the task first, then by type and order.
    pub(super) fn guess_links(&mut self) {
        if !std::mem::take(&mut self.links.stale) || self.links.unclaimed.is_empty() {
            return;
        }
        let (links, agents) = (&mut self.links, &self.agents);
        links.unclaimed.retain(|&spawn| !links.claims.has(links.spawns[spawn].key));
        let mut previous: Vec<usize> =
            std::mem::take(&mut links.guesses).iter().map(|(_, agent)| agent as usize).collect();
        sort_by_key(&mut previous, |agent| (agent as i64, 0));
        if !links.unclaimed.is_empty() {
            links.unlinked.retain(|&agent| agents[agent].exists && agents[agent].described.call.get().is_none());
        }
        let before: Vec<_> = previous.iter().map(|&agent| self.agents[agent].guessed_call.take()).collect();
        let paired = if self.links.unclaimed.is_empty() { Vec::new() } else { self.pair_up() };
        for (agent, key) in paired {
            self.agents[agent].guessed_call = Some(key);
            self.links.guesses.insert(key, agent as u32);
            if previous.binary_search(&agent).is_err() {
                self.stir_agent(agent);
            }
        }
        for (agent, before) in previous.into_iter().zip(before) {
            if self.agents[agent].guessed_call != before {
                self.stir_agent(agent);
            }
        }
    }

    fn pair_up(&self) -> Vec<(usize, u64)> {
        let call = |spawn: usize| self.calls.get(self.links.spawns[spawn].key);
        let start = |agent: usize| self.agents[agent].clock.first_record().map(|origin| origin.stamp);
        let mut spawns = self.links.unclaimed.clone();
        spawns.retain(|&spawn| call(spawn).is_some_and(|call| call.start.is_some()));
        sort_by_key(&mut spawns, |spawn| {
            call(spawn).and_then(|call| call.start).map_or((0, 0), |half| half.stamp.key())
        });
        let mut agents = self.links.unlinked.clone();
        agents.retain(|&agent| {
            let described = &self.agents[agent].described;
            described.role < Some(Role::Member) && described.run.is_none()
        });
        sort_by_key(&mut agents, |agent| start(agent).map_or((0, 0), Stamp::key));

        let mut paired = Vec::new();
        let caller = |spawn: usize| call(spawn).and_then(|call| call.start).map(|half| half.agent as usize);
        let passes = [Pass::Task, Pass::Type, Pass::UntypedCall, Pass::UntypedAgent];
        // An agent whose parent is known can only have come from one of that parent's calls.
        for (pass, by_parent) in passes.into_iter().flat_map(|pass| [(pass, true), (pass, false)]) {
            let scoped = |key: u64, parent: Option<usize>| mix(key, parent.map_or(0, |parent| parent as u64 + 1));
            // For each key, its calls from the newest to the oldest.
            let (mut queues, mut queue_of) = (Vec::<Vec<usize>>::new(), Table::default());
            for (position, &spawn) in spawns.iter().enumerate().rev().filter(|&(_, &spawn)| spawn != TAKEN) {
                let Some(key) = pass.call_key(&self.links.spawns[spawn]) else { continue };
                let key = scoped(key, caller(spawn).filter(|_| by_parent));
                let queue = *queue_of.or_insert(key, queues.len() as u32) as usize;
                queues.resize_with(queues.len().max(queue + 1), Vec::new);
                queues[queue].push(position);
            }
            let queue_for = |agent: usize| {
                Some(queue_of.get(scoped(pass.agent_key(self, agent)?, self.named_parent(agent)))? as usize)
            };
            let mut takers = vec![0; queues.len()];
            agents.iter().filter_map(|&agent| queue_for(agent)).for_each(|queue| takers[queue] += 1);
            agents.retain(|&agent| {
                let Some(queue) = queue_for(agent) else { return true };
                takers[queue] -= 1;
                let (queue, later_takers) = (&mut queues[queue], takers[queue]);
                let has_ended = self.agents[agent].spans.marks.iter().any(|mark| mark.end().is_some());
                while let Some(candidate) = queue.last().and_then(|&position| call(spawns[position])) {
                    let closed_before = match candidate.end {
                        Some(end) => precedes(Some(end.stamp), start(agent), pass),
                        None => pass != Pass::Task && self.turn_ended_between(candidate, start(agent)),
                    };
                    let is_own = candidate.start.is_some_and(|half| half.agent as usize == agent);
                    if is_own
                        || (!closed_before
                            && precedes(start(agent), candidate.start.map(|half| half.stamp), Pass::Task))
                    {
                        break;
                    }
                    let position = queue.pop().unwrap_or_default();
                    // With more calls than agents, those that failed are the ones that started none.
                    if candidate.status == ToolStatus::Error && !has_ended && queue.len() > later_takers {
                        continue;
                    }
                    if !closed_before || (pass == Pass::Task && candidate.status == ToolStatus::Ok) {
                        spawns[position] = TAKEN;
                        paired.push((agent, candidate.key));
                        return false;
                    }
                }
                true
            });
        }
        self.match_endings(&mut paired);
        paired
    }

    fn turn_ended_between(&self, call: &Call, later: Option<Stamp>) -> bool {
        let Some((start, later)) = call.start.filter(|start| start.agent as usize == MAIN).zip(later) else {
            return false;
        };
        let is_between = |end: Stamp| end.is_after(start.stamp) && later.is_after(end);
        self.agents[MAIN].spans.marks.iter().any(|mark| is_between(mark.origin.stamp))
    }

    /// Twins start in any order, but the call that returns first is that of the one that ended first.
    fn match_endings(&self, paired: &mut [(usize, u64)]) {
        let is_sooner = |a: Option<Stamp>, b: Option<Stamp>| a.is_some_and(|a| b.is_none_or(|b| b.is_after(a)));
        let ended = |agent: usize| {
            self.agents[agent].spans.marks.iter().find(|mark| mark.end().is_some()).map(|mark| mark.origin.stamp)
        };
        let returned = |key: u64| Some(self.calls.get(key)?.end?.stamp);
        let could_start = |key: u64, agent: usize| {
            let called = self.calls.get(key).and_then(|call| call.start).map(|half| half.stamp);
            let start = self.agents[agent].clock.first_record().map(|origin| origin.stamp);
            self.agents[agent].described.task.get().is_none()
                && is_sooner(called, start)
                && is_sooner(start, returned(key))
        };
        for first in 0..paired.len() {
            for second in first.saturating_sub(TWINS)..paired.len().min(first + TWINS) {
                let ((a, a_call), (b, b_call)) = (paired[first], paired[second]);
                if is_sooner(ended(a), ended(b))
                    && is_sooner(returned(b_call), returned(a_call))
                    && could_start(b_call, a)
                    && could_start(a_call, b)
                    && self.agents[a].described.agent_type.get() == self.agents[b].described.agent_type.get()
                    && self.named_parent(a) == self.named_parent(b)
                {
                    (paired[first].1, paired[second].1) = (b_call, a_call);
                }
            }
        }
    }

    /// An agent that another names as its parent exists.
    pub fn name_parent(&mut self, agent: usize, parent: usize, evidence: &Evidence, now: Millis) {
        if self.agents[agent].described.parent.text() != Some(&self.agents[parent].key) {
            self.agents[parent].named_by.push(agent);
        }
        if self.bring_about(parent, evidence.origin.stamp.live, now) {
            self.touch(parent, Sign::Mention, evidence.origin, evidence.heard, true);
        }
    }

    pub fn namesake_of_record(&self, identity: u64) -> Option<usize> {
        self.links.latest_namesake.filter(|&(latest, _)| latest == identity).map(|(_, agent)| agent)
    }

    pub fn note_namesake_of_record(&mut self, identity: u64, agent: usize) {
        self.links.latest_namesake = Some((identity, agent));
    }

    /// Makes an id for a new agent that has only a name.
    pub fn next_namesake(&mut self, name: &str) -> String {
        let slot = self.namesakes(name);
        slot.0 += 1;
        format!("{name}-{}", slot.0)
    }

    pub fn open_namesake(&mut self, name: &str, agent: usize) {
        self.namesakes(name).1.push(agent);
    }

    /// The open agent of this name that started nearest to `started`, or else the oldest. With `close`, it ends.
    pub fn likeliest_namesake(&mut self, name: &str, started: Option<Millis>, close: bool) -> Option<usize> {
        const CANDIDATES: usize = 1_000;
        let candidates: Vec<usize> = self.namesakes(name).1.iter().copied().take(CANDIDATES).collect();
        let distance = |&agent: &usize| Some((self.agents[agent].first_time()? - started?).abs());
        let position =
            (0..candidates.len()).min_by_key(|&position| distance(&candidates[position]).unwrap_or(Millis::MAX))?;
        if !close {
            return candidates.last().copied();
        }
        if candidates.len() > 1 {
            candidates.iter().for_each(|&agent| self.agents[agent].pairing_guessed = true);
        }
        Some(self.namesakes(name).1.remove(position))
    }

    fn namesakes(&mut self, name: &str) -> &mut (u32, Vec<usize>) {
        self.links.namesakes.or_default(fingerprint(0, name))
    }
}

const TAKEN: usize = usize::MAX;

/// Whether `first` clearly came before `second`. When only order can link the two, what is unknown counts against it.
fn precedes(first: Option<Stamp>, second: Option<Stamp>, pass: Pass) -> bool {
    let (Some(first), Some(second)) = (first, second) else { return pass != Pass::Task };
    match (first.firm(), second.firm()) {
        (Some(early), Some(late)) if first.source != second.source => {
            late - early > SKEW_MS * i64::from(pass == Pass::Task)
        }
        _ => first.order(second).map_or(pass != Pass::Task, std::cmp::Ordering::is_lt),
    }
}

/// What an agent and a call must have in common to be paired.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Task,
    Type,
    UntypedCall,
    UntypedAgent,
}

impl Pass {
    fn call_key(self, spawn: &SpawnCall) -> Option<u64> {
        match self {
            Self::Task => Some(spawn.task.as_ref()?.fingerprint),
            Self::Type => Some(fingerprint(0, spawn.agent_type.as_ref()?)),
            Self::UntypedCall => spawn.agent_type.is_none().then_some(0),
            Self::UntypedAgent => Some(0),
        }
    }

    fn agent_key(self, session: &Session, agent: usize) -> Option<u64> {
        let described = &session.agents[agent].described;
        match (self, described.task.get()) {
            (Self::Task, task) => Some(task?.fingerprint),
            (_, Some(_)) => None,
            (Self::Type, _) => Some(fingerprint(0, described.agent_type.text()?)),
            (Self::UntypedCall, _) => Some(0),
            (Self::UntypedAgent, _) => described.agent_type.get().is_none().then_some(0),
        }
    }
}
