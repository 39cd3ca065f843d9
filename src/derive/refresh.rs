//! Brings what is derived up to date with the facts and the time. The work follows the change.

use super::placing::span_setting;
use super::spans::Spans;
use super::{Derived, Evidence, Refreshed};
use crate::collections::keep_if;
use crate::event::{Extent, Ranked, Stamp};
use crate::facts::{Changes, Count, Tally};
use crate::hash::Key;
use crate::identity::{AgentId, MAIN, SessionId};
use crate::view::Status;

impl Derived {
    pub fn refresh(&mut self, evidence: Evidence, session: SessionId, changes: Changes) -> Refreshed {
        let (facts, mut refreshed) = (&evidence.all_facts[session], Refreshed::default());
        self.agents.grow_to(facts.agents.len());
        self.tree.grow_to(facts.agents.len());
        self.workflows.grow_to(facts.workflows.len());
        let has_forgotten = !changes.forgotten.is_empty();
        self.take_in(changes, evidence, session);
        self.watch_pools(evidence, session);
        loop {
            if !self.unplaced.is_empty() {
                while let Some(agent) = self.unplaced.pop() {
                    self.place(agent, evidence, session);
                }
                self.watch_windows(evidence, session);
            }
            self.tree.settle((!evidence.identity.roster[session].unplaced).then_some(MAIN));
            while let Some(agent) = self.tree.touched.pop() {
                self.unjudged.add(agent);
            }
            if let Some(agent) = self.unjudged.pop() {
                self.judge(agent, evidence, session, &mut refreshed);
            } else if let Some(workflow) = self.stale_workflows.pop() {
                self.refresh_workflow(workflow, evidence, session, &mut refreshed);
            } else if !self.assign_prompt(evidence, session) {
                break;
            }
        }
        if has_forgotten {
            self.recount(evidence, session);
        }
        Refreshed { refusals: std::mem::take(&mut self.tree.refusals), ..refreshed }
    }

    /// Stirs all that the changed facts bear on.
    fn take_in(&mut self, changes: Changes, evidence: Evidence, session: SessionId) {
        let (facts, Changes { mut agents, forgotten, mut calls, workflows, turn_ended, lifetime, .. }) =
            (&evidence.all_facts[session], changes);
        for agent in forgotten {
            self.agents[agent].spans = Spans::default();
            self.doubt_workflow_of(agent);
            if agent == MAIN {
                self.links.doubt_all();
            }
        }
        if std::mem::replace(&mut self.channel, facts.agents[MAIN].channel) != facts.agents[MAIN].channel {
            agents.extend(facts.agents.positions().filter(|&agent| !facts.agents[agent].has_own_proof));
        }
        while let Some(agent) = agents.pop() {
            self.unplaced.add(agent);
            if agent != MAIN {
                self.follow_claim(agent, evidence, session, &mut calls);
                self.links.set_seeker(agent, evidence.scene(session, self).seeker(agent));
            }
        }
        // A result mostly comes right after its call.
        calls.dedup();
        for &call in &calls {
            self.links.set_offer(call, evidence.scene(session, self).offer(call));
        }
        turn_ended.inspect(|end| self.links.doubt_after(end.stamp));
        let turn_ends = &facts.agents[MAIN].marks.list;
        self.unplaced.extend(self.links.settle(|call, start| {
            let later = turn_ends[turn_ends.partition_point(|end| end.stamp().key() <= call.key())..].first();
            later.is_some_and(|end| end.stamp().is_after(call) && start.is_after(end.stamp()))
        }));
        for call in calls {
            self.unplaced.extend(self.claims.get(call).chain(self.links.agent_of(call)));
            self.stale_workflows.extend(self.launches.get(call));
            let caller = facts.calls.get(call).and_then(|call| call.start).map(|start| start.agent);
            self.unplaced.extend(facts.askers.get(call).chain(caller));
        }
        for id in workflows.into_iter().flat_map(|id| [id, facts.workflows.whole(id)]) {
            self.guide_members(id, evidence, session);
            self.stale_workflows.add(id);
        }
        if lifetime {
            self.unjudged.extend(self.unconcluded.iter().copied());
            self.stir_workflows();
        }
        if std::mem::replace(&mut self.prompted, facts.turns.prompted) != facts.turns.prompted {
            self.unjudged.extend(self.failed.iter().copied());
        }
    }

    fn follow_claim(&mut self, agent: AgentId, evidence: Evidence, session: SessionId, changed_calls: &mut Vec<Key>) {
        let scene = evidence.scene(session, self);
        let claim = scene.told_call(agent).filter(|_| scene.is_born(agent)).map(Key::of);
        let old = std::mem::replace(&mut self.agents[agent].claim, claim);
        if old != claim {
            if let Some(old) = old {
                self.claims.remove(old, agent);
            }
            if let Some(claim) = claim {
                self.claims.insert(claim, agent);
            }
            changed_calls.extend(old.into_iter().chain(claim));
        }
    }

    /// Works out a subagent's workflow, its parent and its spans.
    fn place(&mut self, agent: AgentId, evidence: Evidence, session: SessionId) {
        self.unjudged.add(agent);
        if agent == MAIN {
            return;
        }
        let (scene, known) = (evidence.scene(session, self), &evidence.all_facts[session].agents[agent]);
        let (exists, has_entries) = (scene.is_born(agent), known.log.len() > 0);
        let workflow = scene.workflow_of(agent).filter(|_| exists);
        let (wanted, internal) = (scene.wanted_parent(agent, workflow), scene.is_internal(agent, workflow));
        let (returned, is_stray) =
            (scene.returned(agent).filter(|_| workflow.is_none()), exists && scene.is_stray(agent));
        self.tree.want(agent, exists, wanted, |member| &evidence.identity.roster[session].agents[member].id);
        keep_if(&mut self.strays, agent, is_stray);
        let state = &mut self.agents[agent];
        self.with_entries = self.with_entries + u32::from(has_entries) - u32::from(state.has_entries);
        (state.workflow, state.internal, state.has_entries) = (workflow, internal, has_entries);
        state.spans.returned = returned.map(Box::new);
        state.spans.update(&known.marks.list, span_setting(known));
    }

    fn watch_pools(&mut self, evidence: Evidence, session: SessionId) {
        let pools = evidence.scene(session, self).pools();
        let before = std::mem::replace(&mut self.pools, pools);
        let is_changed = |pool: &&_| !before.contains(pool) || !self.pools.contains(pool);
        for pool in before.iter().chain(&self.pools).filter(is_changed) {
            self.unjudged.extend(evidence.all_facts[session].usage.users_of(pool.model));
        }
    }

    fn watch_windows(&mut self, evidence: Evidence, session: SessionId) {
        let windows = evidence.scene(session, self).windows();
        let before = std::mem::replace(&mut self.windows, windows);
        let has_silent = self.tree.total[Count::Stalled] + self.tree.total[Count::Abandoned] > 0;
        if before != windows || (windows.in_use && has_silent) {
            self.unjudged.extend(self.unconcluded.iter().copied());
        }
    }

    fn judge(&mut self, agent: AgentId, evidence: Evidence, session: SessionId, refreshed: &mut Refreshed) {
        let scene = evidence.scene(session, self);
        let has_content = agent == MAIN && self.subagents + self.shown_workflows > 0;
        let exists = (scene.is_born(agent) || has_content) && !(agent == MAIN && scene.entry.unplaced);
        let judged = exists.then(|| scene.judge(agent));
        keep_if(&mut self.unconcluded, agent, judged.as_ref().is_some_and(|judged| !judged.concluded));
        keep_if(
            &mut self.at_large,
            agent,
            agent != MAIN && judged.as_ref().is_some_and(|judged| !judged.concluded && !judged.cut_off),
        );

        let state = &mut self.agents[agent];
        let before = std::mem::replace(&mut state.verdict, judged.as_ref().map(|judged| judged.verdict))
            .map(|verdict| verdict.status);
        let (status, over) = (state.status(), judged.as_ref().and_then(|judged| judged.over));
        state.deadline = judged.as_ref().and_then(|judged| judged.deadline);
        state.waiting = judged.and_then(|judged| judged.waiting).map(Box::new);
        let is_over_anew = std::mem::replace(&mut state.over, over).map(Stamp::key) != over.map(Stamp::key);
        if is_over_anew || (before == Some(Status::Stopped)) != (status == Status::Stopped) {
            self.stir_open_children(agent);
        }
        if agent != MAIN && before.is_some() != exists {
            self.subagents = if exists { self.subagents + 1 } else { self.subagents - 1 };
            self.unjudged.add(MAIN);
        }
        refreshed.status_changed |= before.is_some_and(|before| before != status);
        refreshed.agents.add(agent);

        self.agents[agent].retired = evidence.scene(session, self).is_retired(agent);
        self.agents[agent].attention = evidence.scene(session, self).attention(agent);
        keep_if(&mut self.failed, agent, status == Status::Failed);
        self.count(agent, evidence, session);
    }

    fn stir_open_children(&mut self, parent: AgentId) {
        let (children, open) = (&self.tree[parent].children, &self.unconcluded);
        if children.len() < open.len() {
            self.unjudged.extend(children.iter().copied().filter(|child| open.contains(child)));
        } else {
            self.unjudged.extend(open.iter().copied().filter(|&agent| self.tree[agent].parent == Some(parent)));
        }
    }

    /// Puts an agent's own tokens, counts and times into every sum that it is part of.
    fn count(&mut self, agent: AgentId, evidence: Evidence, session: SessionId) {
        let (scene, known) = (evidence.scene(session, self), &evidence.all_facts[session].agents[agent]);
        let (state, mut own) = (scene.state(agent), Tally::default());
        if state.exists() {
            own = scene.spent(agent).fold(own, |own, (_, tally)| own.plus(&tally));
            (own[Count::Tools], own[Count::Events]) =
                (scene.facts.calls.of(agent).count.into(), known.log.len() as i64);
            own[Count::Uncounted] = scene.is_uncounted(agent).into();
            own[Count::Attention] = state.attention.is_some().into();
            if scene.is_subagent(agent) {
                own.count_subagent(state.status());
            }
        }
        let (exists, is_stored) = (state.exists(), scene.is_stored_subagent(agent));
        if std::mem::replace(&mut self.agents[agent].is_stored_subagent, is_stored) != is_stored {
            self.stored_subagents = if is_stored { self.stored_subagents + 1 } else { self.stored_subagents - 1 };
            self.unjudged.add(MAIN);
        }
        if exists {
            self.times.merge(known.clock.extent());
            self.producer = self.producer.or(&known.producer).clone();
        }
        self.tree.set_own(agent, own);
        self.tree.set_heard(agent, known.clock.heard.filter(|_| exists));
        self.enrol(agent, evidence, session);
    }

    /// Returns whether the client's open prompt is now taken to be for another agent.
    fn assign_prompt(&mut self, evidence: Evidence, session: SessionId) -> bool {
        let prompt = evidence.scene(session, self).infer_prompt();
        let before = std::mem::replace(&mut self.prompt, prompt);
        if before != prompt {
            self.unjudged.extend(before.into_iter().chain(prompt).map(|(agent, _)| agent));
        }
        before != prompt
    }

    fn recount(&mut self, evidence: Evidence, session: SessionId) {
        let (scene, mut times) = (evidence.scene(session, self), Extent::default());
        scene.agents().for_each(|agent| times.merge(scene.known(agent).clock.extent()));
        let shown = self.workflows.positions().filter(|&id| self.workflows[id].status.is_some());
        shown.for_each(|id| times.merge(scene.workflow_activity(id).times));
        let producer = scene.agents().map(|agent| &scene.known(agent).producer).reduce(Ranked::or);
        (self.producer, self.times) = (producer.cloned().unwrap_or_default(), times);
    }
}
