//! What the sessions of one model have in common: the time, the settings, and the ways out to the host.

use super::diagnostics::Diagnostics;
use super::options::{Options, Price};
use crate::hash::{Table, fingerprint};
use crate::scan::is_same;
use crate::view::{Millis, Notification, Outbox};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

slotmap::new_key_type! {
    pub(super) struct SessionKey;
}

/// An agent or a workflow, by its index in its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    Agent(usize),
    Workflow(usize),
}

#[derive(Default)]
pub(super) struct Context {
    pub options: Options,
    pub now: Millis,
    pub prices: Prices,
    pub diagnostics: Diagnostics,
    pub outbox: Outbox,
    /// Whether anyone takes notifications. Without that, their rows are not built.
    pub listening: bool,
    /// Counts requests for verdicts.
    pub tickets: u32,
    pub timers: BinaryHeap<Reverse<(Millis, SessionKey, Subject)>>,
    /// The ids of rows that were sent and have gone since.
    pub removed_sessions: Vec<String>,
    pub removed_agents: Vec<String>,
    pub removed_dispatches: Vec<String>,
}

impl Context {
    pub fn notify(&mut self, notification: impl FnOnce(&Self) -> Notification) {
        if self.listening {
            self.outbox.notifications.push(notification(self));
        }
    }

    /// Asks for a subject to be looked at again. Waking early is harmless, so a later time waits for the one in `slot`.
    pub fn wake(&mut self, at: Option<Millis>, slot: &mut Option<Millis>, session: SessionKey, subject: Subject) {
        if let Some(at) = at.filter(|&at| at > self.now && slot.is_none_or(|set| at < set)) {
            *slot = Some(at);
            self.timers.push(Reverse((at, session, subject)));
        }
    }
}

/// The models that have been seen, with the prices that the host gave for them.
#[derive(Default)]
pub(super) struct Prices {
    index: Table,
    models: Vec<(Arc<str>, Option<Price>)>,
    /// How many of the models the host has been told of.
    told: usize,
    /// The model that was last asked for, which is nearly always the next.
    latest: u32,
}

impl Prices {
    pub fn model(&mut self, name: &str) -> u32 {
        if self.models.get(self.latest as usize).is_some_and(|(known, _)| is_same(known, name)) {
            return self.latest;
        }
        let (&mut model, is_new) = self.index.slot(fingerprint(0, name), self.models.len() as u32);
        if is_new {
            self.models.push((name.into(), None));
        }
        self.latest = model;
        model
    }

    pub fn name(&self, model: u32) -> &str {
        &self.models[model as usize].0
    }

    pub fn of(&self, model: Option<u32>) -> Option<Price> {
        self.models[model? as usize].1
    }

    pub fn set(&mut self, model: u32, price: Price) {
        self.models[model as usize].1 = Some(price);
    }

    pub fn has_new(&self) -> bool {
        self.told < self.models.len()
    }

    pub fn take_new(&mut self) -> Vec<String> {
        let from = std::mem::replace(&mut self.told, self.models.len());
        self.models[from..].iter().map(|(name, _)| name.to_string()).collect()
    }
}
