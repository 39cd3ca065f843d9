//! What the host can tell a model: states, names, prices, verdicts and problems of its own.

use super::Swarm;
use super::context::{SessionKey, Subject};
use super::options::{ParentState, Price};
use super::placement::By;
use super::session::SOLO_PREFIX;
use super::stamp::{Grade, Stamp, sort_by_key};
use crate::scan::Clip;
use crate::view::{DiagnosticCode, Millis, NameRequest, Validation};

/// How many states are kept for sessions that have not been seen.
const MAX_EARLY_STATES: usize = 1_000;

impl Swarm {
    /// Tells the model what the host knows of a session's main agent. It holds for a session that comes later, too.
    pub fn set_parent_state(&mut self, session_id: &str, state: ParentState, now: Millis) {
        self.advance(now);
        self.seq = self.seq.saturating_add(1);
        let stamp = Stamp { time: now, seq: self.seq, source: 0, grade: Grade::Arrival, live: true };
        match self.directory.get(By::SessionId, session_id) {
            Some((key, _)) => self.apply_state(key, state, stamp),
            None => {
                self.early_states.drain(..self.early_states.len().saturating_sub(MAX_EARLY_STATES));
                self.early_states.push((session_id.to_owned(), state, stamp));
            }
        }
    }

    pub(super) fn apply_early_states(&mut self, key: SessionKey) {
        while let Some(index) = self.early_states.iter().position(|(id, ..)| *id == self.sessions[key].id) {
            let (_, state, stamp) = self.early_states.remove(index);
            self.apply_state(key, state, stamp);
        }
    }

    fn apply_state(&mut self, key: SessionKey, state: ParentState, stamp: Stamp) {
        let session = self.stir(key);
        session.host_active = (state == ParentState::Active).then_some(stamp);
        if state == ParentState::Idle {
            session.host_idle = Some(stamp);
        }
        session.stirred_live = true;
        session.stir_open();
    }

    /// The agent or workflow behind the id of an agent or a dispatch.
    fn subject(&mut self, id: &str) -> Option<(SessionKey, Subject)> {
        if let Some((key, agent)) = self.locate(id).or_else(|| self.locate(id.strip_prefix(SOLO_PREFIX)?)) {
            return Some((key, Subject::Agent(agent)));
        }
        let (key, _) = self.directory.get(By::Id, id.strip_prefix("workflow:")?.split_once('/')?.0)?;
        let session = &self.sessions[key];
        let is_it = |&workflow: &usize| session.workflows[workflow].id == id && session.shows_workflow(workflow);
        Some((key, Subject::Workflow((0..session.workflows.len()).find(is_it)?)))
    }

    /// Names an agent or a dispatch. An empty name undoes that. Says whether the id is known.
    pub fn rename(&mut self, id: &str, name: &str, now: Millis) -> bool {
        self.set_name(id, name, false, now)
    }

    /// Answers a name request. The name shows only while no producer has given one.
    pub fn offer_name(&mut self, dispatch_id: &str, name: &str, now: Millis) -> bool {
        self.set_name(dispatch_id, name, true, now)
    }

    fn set_name(&mut self, id: &str, name: &str, generated: bool, now: Millis) -> bool {
        self.advance(now);
        let Some((key, subject)) = self.subject(id) else { return false };
        let name = Some(Clip::preview_of(name.trim()).text).filter(|name| !name.is_empty());
        let session = self.stir(key);
        let naming = session.naming(subject);
        *(if generated { &mut naming.generated } else { &mut naming.renamed }) = name;
        (session.stirred_live, session.revision) = (true, session.revision + 1);
        session.stir(subject);
        true
    }

    /// Marks an ended agent or dispatch as dismissed, until it shows new activity. Says whether it had ended.
    pub fn retire(&mut self, id: &str) -> bool {
        let Some((key, subject)) = self.subject(id) else { return false };
        let session = self.stir(key);
        let (status, retired) = match subject {
            Subject::Agent(agent) => (Some(session.agents[agent].status()), &mut session.agents[agent].retired),
            Subject::Workflow(workflow) => {
                (session.workflows[workflow].status, &mut session.workflows[workflow].retired)
            }
        };
        let has_ended = status.is_some_and(|status| status.has_ended());
        *retired = has_ended;
        session.stir(subject);
        has_ended
    }

    /// Requests for the names of the newest unnamed dispatches in history. None is ever given twice.
    pub fn name_backlog(&mut self, limit: usize) -> Vec<NameRequest> {
        self.refresh();
        let mut unnamed = Vec::new();
        for (key, session) in &self.sessions {
            let agents = (0..session.agents.len()).filter(|&agent| session.agents[agent].born_live.is_none());
            let workflows = (0..session.workflows.len()).filter(|&workflow| !session.workflows[workflow].live);
            let subjects = agents.map(Subject::Agent).chain(workflows.map(Subject::Workflow));
            unnamed.extend(subjects.filter(|&subject| session.wants_name(subject)).map(|subject| (key, subject)));
        }
        sort_by_key(&mut unnamed, |(key, subject)| (-self.sessions[key].start_of(subject).unwrap_or(-1), 0));
        unnamed
            .into_iter()
            .take(limit)
            .map(|(key, subject)| self.sessions[key].name_request(subject, &self.cx))
            .collect()
    }

    /// Answers a validation request. `rejection` is why the result is not accepted.
    pub fn give_verdict(&mut self, agent_id: &str, ticket: u32, rejection: Option<&str>, now: Millis) {
        self.advance(now);
        if let Some((key, agent)) = self.locate(agent_id) {
            let validation =
                Validation { passed: rejection.is_none(), message: rejection.unwrap_or_default().to_owned() };
            self.stir(key);
            self.sessions[key].conclude_trial(agent, ticket, validation, &mut self.cx);
        }
    }

    /// Whether `take_new_models` has any to give.
    pub fn has_new_models(&self) -> bool {
        self.cx.prices.has_new()
    }

    /// The models that have been seen since the last call, so that the host can price them.
    pub fn take_new_models(&mut self) -> Vec<String> {
        self.cx.prices.take_new()
    }

    /// Sets a model's price, for the tokens so far and those to come.
    pub fn set_price(&mut self, model: &str, price: Price) {
        let model = self.cx.prices.model(model);
        self.cx.prices.set(model, price);
        for key in self.sessions.keys().collect::<Vec<_>>() {
            if self.sessions[key].stir_users_of(model) {
                self.stir(key);
            }
        }
    }

    /// Adds a diagnostic for something that went wrong outside the model, such as a file that cannot be read.
    pub fn report(&mut self, code: DiagnosticCode, source: &str, message: &str) {
        self.cx.diagnostics.add(code, source, 0, &Clip::of(message, 1_000).text, 1);
    }
}
