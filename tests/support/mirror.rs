//! A host's copy of the model, kept up to date by patches alone.

use std::collections::BTreeMap;
use std::fmt::Debug;
use swarmlens::Swarm;
use swarmlens::view::{Agent, Changes, Diagnostic, Dispatch, Session, Snapshot};

#[derive(Default)]
pub struct Mirror {
    sessions: BTreeMap<String, Session>,
    agents: BTreeMap<String, Agent>,
    dispatches: BTreeMap<String, Dispatch>,
    diagnostics: Vec<Diagnostic>,
}

impl Mirror {
    /// Applies the patches, and panics unless the copy then equals a fresh snapshot, which it gives.
    pub fn check(&mut self, swarm: &mut Swarm) -> Snapshot {
        while let Some(patch) = swarm.take_patch() {
            apply(&mut self.sessions, patch.sessions, |row| &row.id);
            apply(&mut self.agents, patch.agents, |row| &row.id);
            apply(&mut self.dispatches, patch.dispatches, |row| &row.id);
            self.diagnostics = patch.diagnostics.unwrap_or_else(|| self.diagnostics.clone());
        }
        let snapshot = swarm.snapshot();
        compare(&self.sessions, &snapshot.sessions, |row| &row.id);
        compare(&self.agents, &snapshot.agents, |row| &row.id);
        compare(&self.dispatches, &snapshot.dispatches, |row| &row.id);
        assert_eq!(self.diagnostics, snapshot.diagnostics);
        assert_eq!(swarm.take_patch(), None, "reading changed the model");
        snapshot
    }
}

fn apply<T>(rows: &mut BTreeMap<String, T>, changes: Changes<T>, id: fn(&T) -> &String) {
    for gone in &changes.removed {
        rows.remove(gone);
    }
    rows.extend(changes.changed.into_iter().map(|row| (id(&row).clone(), row)));
}

fn compare<T: PartialEq + Debug>(copy: &BTreeMap<String, T>, fresh: &[T], id: fn(&T) -> &String) {
    fresh.iter().for_each(|row| assert_eq!(copy.get(id(row)), Some(row)));
    assert_eq!(copy.len(), fresh.len());
}
