//! Who is whose parent, and the sums that go up the tree. A change costs the depth of its agent, not the tree's size.

use crate::collections::{List, MultiMap, Queue, push_sparingly, sort};
use crate::facts::Tally;
use crate::identity::{AgentId, MAIN};
use crate::view::Millis;

pub(crate) const MAX_DEPTH: u32 = 64;

/// The parent that an agent's evidence names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wanted {
    pub parent: AgentId,
    pub is_certain: bool,
}

/// Why an agent is shown at the top, though its parent is known for certain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    Cycle,
    TooDeep,
}

#[derive(Default)]
pub(crate) struct Node {
    /// Zero for a main agent, and for one that does not exist.
    pub depth: u32,
    pub parent: Option<AgentId>,
    pub children: Vec<AgentId>,
    pub own: Tally,
    /// Boxed, since most agents have no children.
    below: Option<Box<Tally>>,
    /// When any agent below it was last heard from.
    pub heard_below: Option<Millis>,
    heard: Option<Millis>,
    exists: bool,
    wanted: Option<Wanted>,
    /// Its place among its parent's children.
    position: u32,
    /// The link that gives way in the cycle of wanted parents that it is in.
    cycle_cut_at: Option<AgentId>,
    is_unplaced: bool,
}

impl Node {
    pub fn below(&self) -> &Tally {
        self.below.as_deref().unwrap_or(&Tally::ZERO)
    }

    pub fn subtree(&self) -> Tally {
        self.own.plus(self.below())
    }
}

#[derive(Default)]
pub(crate) struct Tree {
    nodes: List<AgentId, Node>,
    /// The subagents that want each subagent as their parent.
    wanted_by: MultiMap<AgentId, AgentId>,
    unplaced: Vec<AgentId>,
    /// The agents whose `heard_below` may be later than is true.
    unheard: Vec<AgentId>,
    pub total: Tally,
    /// The agents whose place or sums have changed.
    pub(super) touched: Queue<AgentId>,
    pub(super) refusals: Vec<(AgentId, Refusal)>,
}

impl std::ops::Index<AgentId> for Tree {
    type Output = Node;
    fn index(&self, agent: AgentId) -> &Node {
        &self.nodes[agent]
    }
}

impl Tree {
    pub(super) fn grow_to(&mut self, agents: usize) {
        self.nodes.grow_to(agents);
    }

    pub fn ancestors(&self, agent: AgentId) -> impl Iterator<Item = AgentId> {
        std::iter::successors(self.nodes[agent].parent, |&above| self.nodes[above].parent)
    }

    /// Says whether a subagent exists, and whose child it wants to be. In a cycle, the least by `rank` gives way.
    pub(super) fn want<R: Ord>(
        &mut self,
        agent: AgentId,
        exists: bool,
        wanted: Option<Wanted>,
        rank: impl Fn(AgentId) -> R,
    ) {
        let wanted = wanted.filter(|wanted| exists && wanted.parent != MAIN);
        if std::mem::replace(&mut self.nodes[agent].exists, exists) != exists {
            let dependants: Vec<_> = self.wanted_by.get(agent).collect();
            dependants.into_iter().chain([agent]).for_each(|agent| self.unplace(agent));
        }
        let old = self.nodes[agent].wanted;
        if old == wanted {
            return;
        }
        if let Some(cut) = self.nodes[agent].cycle_cut_at {
            self.cycle_through(agent).into_iter().for_each(|member| self.nodes[member].cycle_cut_at = None);
            self.unplace(cut);
        }
        if let Some(old) = old {
            self.wanted_by.remove(old.parent, agent);
        }
        if let Some(wanted) = wanted {
            self.wanted_by.insert(wanted.parent, agent);
        }
        self.nodes[agent].wanted = wanted;
        self.unplace(agent);
        let cycle = if self.wanted_by.has(agent) { self.cycle_through(agent) } else { Vec::new() };
        let is_certain = |member: AgentId| self.nodes[member].wanted.is_some_and(|wanted| wanted.is_certain);
        if let Some(&cut) = cycle.iter().min_by_key(|&&member| (is_certain(member), rank(member))) {
            self.refusals.extend(is_certain(cut).then_some((cut, Refusal::Cycle)));
            cycle.iter().for_each(|&member| self.nodes[member].cycle_cut_at = Some(cut));
            self.unplace(cut);
        }
    }

    /// Empty if the wanted parents do not lead back to it.
    fn cycle_through(&self, agent: AgentId) -> Vec<AgentId> {
        let (mut members, own_cycle) = (vec![agent], self.nodes[agent].cycle_cut_at);
        while let Some(Wanted { parent, .. }) = self.nodes[members[members.len() - 1]].wanted {
            if parent == agent {
                return members;
            }
            if self.nodes[parent].cycle_cut_at != own_cycle {
                break;
            }
            members.push(parent);
        }
        Vec::new()
    }

    fn unplace(&mut self, agent: AgentId) {
        self.set_parent(agent, None);
        if !std::mem::replace(&mut self.nodes[agent].is_unplaced, true) {
            self.unplaced.push(agent);
        }
    }

    /// The subagent that it hangs under, depth allowing.
    fn allowed_parent(&self, agent: AgentId) -> Option<AgentId> {
        let node = &self.nodes[agent];
        node.wanted
            .map(|wanted| wanted.parent)
            .filter(|&parent| self.nodes[parent].exists && node.cycle_cut_at != Some(agent))
    }

    /// Hangs each agent that has no place under its parent, or else under `root`. Parents come first.
    pub(super) fn settle(&mut self, root: Option<AgentId>) {
        let mut waiting = std::mem::take(&mut self.unplaced);
        waiting.reverse();
        while let Some(&agent) = waiting.last() {
            if !self.nodes[agent].is_unplaced {
                waiting.pop();
            } else if let Some(parent) = self.allowed_parent(agent).filter(|&parent| self.nodes[parent].is_unplaced) {
                waiting.push(parent);
            } else if self.place(agent, root) {
                for child in self.wanted_by.get(agent) {
                    self.nodes[child].is_unplaced = true;
                    waiting.push(child);
                }
            }
        }
        self.hear_again();
    }

    /// Returns whether its depth changed.
    fn place(&mut self, agent: AgentId, root: Option<AgentId>) -> bool {
        let (parent, depth) = match self.allowed_parent(agent).map(|parent| (parent, self.nodes[parent].depth)) {
            _ if !self.nodes[agent].exists => (None, 0),
            Some((parent, depth)) if depth < MAX_DEPTH => (Some(parent), depth + 1),
            Some(_) => {
                self.refusals.push((agent, Refusal::TooDeep));
                (root, 1)
            }
            None => (root, 1),
        };
        self.set_parent(agent, parent);
        self.touched.add(agent);
        self.nodes[agent].is_unplaced = false;
        std::mem::replace(&mut self.nodes[agent].depth, depth) != depth
    }

    fn set_parent(&mut self, agent: AgentId, parent: Option<AgentId>) {
        let Node { parent: old, position, heard, heard_below, .. } = self.nodes[agent];
        if old == parent {
            return;
        }
        let subtree = self.nodes[agent].subtree();
        self.add_above(agent, &subtree, -1);
        if let Some(old) = old {
            self.nodes[old].children.swap_remove(position as usize);
            if let Some(&moved) = self.nodes[old].children.get(position as usize) {
                self.nodes[moved].position = position;
            }
            self.unheard.extend((self.nodes[old].heard_below == heard.max(heard_below)).then_some(old));
        }
        self.nodes[agent].parent = parent;
        if let Some(parent) = parent {
            self.nodes[agent].position = self.nodes[parent].children.len() as u32;
            push_sparingly(&mut self.nodes[parent].children, agent);
        }
        self.add_above(agent, &subtree, 1);
        self.pass_up_heard(agent);
    }

    /// Replaces an agent's own share of every sum that it is part of.
    pub(super) fn set_own(&mut self, agent: AgentId, own: Tally) {
        let mut change = own;
        change.add(&std::mem::replace(&mut self.nodes[agent].own, own), -1);
        if change != Tally::default() {
            self.total.add(&change, 1);
            self.add_above(agent, &change, 1);
        }
    }

    fn add_above(&mut self, mut agent: AgentId, change: &Tally, sign: i64) {
        while let Some(parent) = self.nodes[agent].parent {
            self.nodes[parent].below.get_or_insert_default().add(change, sign);
            self.touched.add(parent);
            agent = parent;
        }
    }

    /// A parent is not silent while an agent below it is heard from.
    pub(super) fn set_heard(&mut self, agent: AgentId, heard: Option<Millis>) {
        if std::mem::replace(&mut self.nodes[agent].heard, heard) > heard {
            self.unheard.extend(self.nodes[agent].parent);
        }
        self.pass_up_heard(agent);
    }

    fn pass_up_heard(&mut self, mut agent: AgentId) {
        let heard = self.nodes[agent].heard.max(self.nodes[agent].heard_below);
        while let Some(parent) = self.nodes[agent].parent.filter(|&parent| self.nodes[parent].heard_below < heard) {
            self.nodes[parent].heard_below = heard;
            self.touched.add(parent);
            agent = parent;
        }
    }

    fn hear_again(&mut self) {
        sort(&mut self.unheard);
        self.unheard.dedup();
        while let Some(agent) = self.unheard.pop() {
            let children = self.nodes[agent].children.iter().map(|&child| &self.nodes[child]);
            let heard = children.filter_map(|child| child.heard.max(child.heard_below)).max();
            if std::mem::replace(&mut self.nodes[agent].heard_below, heard) != heard {
                self.touched.add(agent);
                self.unheard.extend(self.nodes[agent].parent);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::Count;

    /// Agent n wants `parents[n - 1]`, for certain unless that is negative.
    fn want(tree: &mut Tree, agent: usize, parent: i32) {
        let (agent, mut own) = (AgentId(agent as u32), Tally::default());
        own[Count::Tools] = 1;
        tree.want(
            agent,
            true,
            Some(Wanted { parent: AgentId(parent.unsigned_abs()), is_certain: parent >= 0 }),
            |agent| agent,
        );
        tree.set_own(agent, own);
        tree.set_heard(agent, Some(agent.0.into()));
    }

    fn planted(parents: &[i32]) -> Tree {
        let mut tree = Tree::default();
        tree.grow_to(parents.len() + 1);
        parents.iter().zip(1..).for_each(|(&parent, agent)| want(&mut tree, agent, parent));
        tree.settle(Some(MAIN));
        tree
    }

    fn outline(tree: &Tree) -> Vec<(Option<u32>, u32, u64, Option<Millis>)> {
        tree.nodes
            .values()
            .map(|node| {
                (node.parent.map(|parent| parent.0), node.depth, node.below().get(Count::Tools), node.heard_below)
            })
            .collect()
    }

    #[test]
    fn in_a_cycle_a_guess_gives_way_in_silence_and_else_the_first() {
        for (parents, shown, refusals) in
            [([2, 3, 1], [0, 3, 1], 1), ([2, -3, 1], [2, 0, 1], 0), ([1, 1, 2], [0, 1, 2], 1)]
        {
            let tree = planted(&parents);
            assert_eq!([1, 2, 3].map(|agent| tree[AgentId(agent)].parent.unwrap().0), shown);
            assert_eq!(tree.refusals.len(), refusals);
        }
    }

    #[test]
    fn a_chain_that_is_too_deep_begins_again_at_the_top() {
        let tree = planted(&(0..70).collect::<Vec<_>>());
        assert_eq!([64, 65, 70].map(|agent| tree[AgentId(agent)].depth), [64, 1, 6]);
        assert_eq!(tree.refusals, [(AgentId(65), Refusal::TooDeep)]);
    }

    #[test]
    fn a_tree_that_follows_each_change_equals_one_planted_afresh() {
        for seed in 0..300 {
            let (mut random, mut parents) = (fastrand::Rng::with_seed(seed), [0; 8]);
            let mut tree = planted(&parents);
            for _ in 0..20 {
                for _ in 0..random.usize(1..4) {
                    let agent = random.usize(1..=8);
                    parents[agent - 1] = random.i32(-8..=8);
                    want(&mut tree, agent, parents[agent - 1]);
                }
                tree.settle(Some(MAIN));
                assert_eq!(outline(&tree), outline(&planted(&parents)), "seed {seed}");
            }
        }
    }
}
