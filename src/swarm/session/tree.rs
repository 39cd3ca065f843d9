//! Who is whose parent, and the sums that go up the tree. A change costs the depth of its agent, not the tree's size.

use super::agent::Membership;
use super::{MAIN, Session};
use crate::swarm::context::{Context, Subject};
use crate::swarm::tally::Tally;
use crate::view::DiagnosticCode;

const MAX_DEPTH: u32 = 64;

impl Session {
    /// Hangs an agent under the parent that its evidence names.
    pub(super) fn place(&mut self, agent: usize, workflow: Option<usize>, cx: &mut Context) {
        let root = (!self.unplaced).then_some(MAIN);
        let state = &self.agents[agent];
        let caller = || Some(self.spawning_call(agent)?.start?.agent as usize);
        let wanted = self.named_parent(agent).or_else(caller).or_else(|| self.workflow_parent(workflow?));
        let wanted = wanted.filter(|&parent| self.agents[parent].exists && Some(parent) != state.refused_parent);
        let wanted = wanted.filter(|&parent| self.make_room(agent, parent));
        let (parent, depth) = match wanted.map(|parent| (parent, self.depth_under(parent, agent))) {
            Some((parent, Ok(depth))) => (Some(parent), depth),
            Some((parent, Err((code, message)))) => {
                let source = self.agents[agent].any_place().map(|place| place.source).unwrap_or_default();
                cx.diagnostics.add(code, &source, 0, message, 1);
                self.agents[agent].refused_parent = Some(parent);
                (root, 1)
            }
            None => (root, 1),
        };
        self.set_parent(agent, parent);
        if std::mem::replace(&mut self.agents[agent].depth, depth) != depth {
            // First in line, so that a chain which is too deep is cut before anything walks it.
            for child in self.agents[agent].children.clone() {
                self.agents[child].stale = true;
                self.stale_agents.push_front(child);
            }
        }
    }

    pub(super) fn named_parent(&self, agent: usize) -> Option<usize> {
        let described = &self.agents[agent].described;
        let named = described.parent.text().and_then(|key| self.find(key));
        named.or((described.under_main && !self.unplaced).then_some(MAIN))
    }

    fn is_certain_parent(&self, agent: usize, parent: usize) -> bool {
        let call = self.agents[agent].described.call_key().and_then(|key| self.calls.get(key)?.start);
        self.named_parent(agent).or(call.map(|half| half.agent as usize)) == Some(parent)
    }

    /// Where a link would close a cycle, a guess in it gives way. Says false if that is this link.
    fn make_room(&mut self, agent: usize, parent: usize) -> bool {
        let chain = || {
            let above = std::iter::successors(Some(parent), |&child| self.agents[child].parent);
            above.take(MAX_DEPTH as usize)
        };
        let Some(length) = chain().position(|ancestor| ancestor == agent) else { return true };
        if !self.is_certain_parent(agent, parent) {
            return false;
        }
        let is_guess = |&child: &usize| self.agents[child].parent.is_some_and(|up| !self.is_certain_parent(child, up));
        if let Some(child) = chain().take(length).find(is_guess) {
            self.set_parent(child, None);
            self.stir_agent(child);
        }
        true
    }

    fn depth_under(&self, parent: usize, agent: usize) -> Result<u32, (DiagnosticCode, &'static str)> {
        let mut above = Some(parent);
        for depth in 1..=MAX_DEPTH {
            match above {
                None | Some(MAIN) => return Ok(depth),
                Some(ancestor) if ancestor == agent => {
                    return Err((
                        DiagnosticCode::ParentCycle,
                        "agents are each other's parents; one is shown at the top",
                    ));
                }
                Some(ancestor) => above = self.agents[ancestor].parent,
            }
        }
        Err((DiagnosticCode::AgentsTooDeep, "agents nest deeper than 64; the deeper ones are shown from the top"))
    }

    pub(super) fn set_parent(&mut self, agent: usize, parent: Option<usize>) {
        let old = self.agents[agent].parent;
        if old == parent {
            return;
        }
        let subtree = self.subtree(agent);
        self.add_above(agent, &subtree, -1);
        if let Some(siblings) = old.map(|old| &mut self.agents[old].children)
            && let Some(position) = siblings.iter().rposition(|&child| child == agent)
        {
            siblings.swap_remove(position);
        }
        self.agents[agent].parent = parent;
        if let Some(parent) = parent {
            self.agents[parent].children.push(agent);
        }
        self.add_above(agent, &subtree, 1);
    }

    pub(super) fn subtree(&self, agent: usize) -> Tally {
        self.agents[agent].own.plus(&self.agents[agent].below)
    }

    /// Replaces an agent's own share of every sum that it is part of.
    pub(super) fn set_own(&mut self, agent: usize, own: Tally) {
        let mut change = own;
        change.add(&std::mem::replace(&mut self.agents[agent].own, own), -1);
        if change != Tally::default() {
            self.total.add(&change, 1);
            self.add_to_workflow(agent, &change, 1);
            self.add_above(agent, &change, 1);
        }
    }

    fn add_above(&mut self, mut agent: usize, change: &Tally, sign: i64) {
        while let Some(parent) = self.agents[agent].parent {
            self.agents[parent].below.add(change, sign);
            self.add_to_workflow(parent, change, sign);
            self.stir_agent(parent);
            agent = parent;
        }
    }

    fn add_to_workflow(&mut self, agent: usize, change: &Tally, sign: i64) {
        if let Some(Membership { workflow, .. }) = self.agents[agent].membership {
            self.workflows[workflow].total.add(change, sign);
            self.stir(Subject::Workflow(workflow));
        }
    }

    pub(super) fn set_membership(&mut self, agent: usize, membership: Option<Membership>) {
        let (old, subtree) = (self.agents[agent].membership, self.subtree(agent));
        if old == membership {
            return;
        }
        for (membership, sign) in [(old, -1), (membership, 1)] {
            self.agents[agent].membership = membership;
            self.add_to_workflow(agent, &subtree, sign);
            if let Some(membership) = membership {
                self.workflows[membership.workflow].count(membership, sign);
            }
        }
        if let Some(joined) = membership.filter(|new| old.is_none_or(|old| old.workflow != new.workflow)) {
            self.workflows[joined.workflow].members.push(agent);
        }
    }

    /// A parent is not silent while an agent below it is heard from.
    pub(super) fn pass_up_heard(&mut self, mut agent: usize) {
        let heard = self.agents[agent].clock.heard.max(self.agents[agent].heard_below);
        while let Some(parent) = self.agents[agent].parent.filter(|&parent| self.agents[parent].heard_below < heard) {
            self.agents[parent].heard_below = heard;
            self.stir_agent(parent);
            agent = parent;
        }
    }
}
