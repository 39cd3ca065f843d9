//! What the host can tell a model: states, names, prices, verdicts and problems of its own.
//!
//! What it says of an agent or a session is an event like any other, and goes into the journal.

use super::{Session, Swarm};
use crate::collections::sort_by_key;
use crate::derive::Subject;
use crate::event::{Address, Content, HostSaid, Naming, Place, Stamp, When, WorkflowName};
use crate::hash::Key;
use crate::identity::{MAIN, Seat, SessionId};
use crate::journal::{Arrival, Delivery, Event, SourceClock, Words};
use crate::options::{ParentState, Price, PriceList};
use crate::query::{SOLO_PREFIX, WORKFLOW_PREFIX};
use crate::scan::Clip;
use crate::view::{DiagnosticCode, Millis, NameRequest, Validation};
use std::sync::Arc;

/// Kept of a problem that the host reports.
const MAX_REPORT_BYTES: usize = 1_000;

impl Swarm {
    /// Tells the model what the host knows of a session's main agent. It holds for a session that comes later, too.
    pub fn set_parent_state(&mut self, session_id: &str, state: ParentState, now: Millis) {
        self.advance(now);
        self.tell(&Address::new(Some(session_id), Naming::Session, None), HostSaid::ParentState(state), None, "");
    }

    pub(super) fn take_back_state(&mut self, session: &Address) {
        self.append_word(session, HostSaid::ParentState(ParentState::Unknown), None, "", false);
    }

    fn tell(&mut self, address: &Address, said: HostSaid, workflow: Option<WorkflowName>, text: &str) {
        self.append_word(address, said, workflow, text, true);
        self.has_live_input = true;
    }

    fn append_word(
        &mut self,
        address: &Address,
        said: HostSaid,
        workflow: Option<WorkflowName>,
        text: &str,
        live: bool,
    ) {
        let (journal, now) = (&mut self.known.journal, self.known.now);
        let dated =
            SourceClock::default().date(When::Missing, false, Arrival { now, live: true, at: None }, self.latest_now);
        let stamp = Stamp { time: dated.time, setback: dated.setback, grade: dated.grade, live, ..Stamp::default() };
        let event = Event::new(
            stamp,
            Place::default(),
            Key::default(),
            Content::Host { said, workflow: workflow.map(Arc::new) },
        );
        let (stream, delivery) =
            (journal.open(address), Delivery { source: "".into(), producer: "", arrived: now, heard: Some(now) });
        journal.append(stream, event, Words::plain(text), &delivery);
        self.unfolded.streams.add(stream);
    }

    fn tell_of(&mut self, (session, subject): (SessionId, Subject), said: HostSaid, text: &str) {
        let (agent, workflow) = match subject {
            Subject::Agent(agent) => (agent, None),
            Subject::Workflow(id) => (MAIN, Some(self.known.facts[session].workflows.name_of(id))),
        };
        self.tell(&self.known.identity.address_of(&self.known.journal, Seat { session, agent }), said, workflow, text);
    }

    /// The agent or workflow behind the id of an agent or a dispatch.
    fn subject(&mut self, id: &str) -> Option<(SessionId, Subject)> {
        if let Some(seat) = self.locate(id).or_else(|| self.locate(id.strip_prefix(SOLO_PREFIX)?)) {
            return Some((seat.session, Subject::Agent(seat.agent)));
        }
        let main = id.strip_prefix(WORKFLOW_PREFIX)?.split_once('/')?.0;
        self.known.identity.roster.seats_named(main).find_map(|seat| {
            let scene = self.scene(seat.session);
            Some((
                seat.session,
                Subject::Workflow(scene.workflows().find(|&workflow| scene.workflow_id(workflow) == id)?),
            ))
        })
    }

    /// Names an agent or a dispatch. An empty name undoes that. Says whether the id is known.
    pub fn rename(&mut self, id: &str, name: &str, now: Millis) -> bool {
        self.set_name(id, name, HostSaid::Renamed, now)
    }

    /// Answers a name request. The name shows only while no producer has given one.
    pub fn offer_name(&mut self, dispatch_id: &str, name: &str, now: Millis) -> bool {
        self.set_name(dispatch_id, name, HostSaid::Generated, now)
    }

    fn set_name(&mut self, id: &str, name: &str, said: HostSaid, now: Millis) -> bool {
        self.advance(now);
        self.subject(id).map(|subject| self.tell_of(subject, said, Clip::start_of(name.trim()))).is_some()
    }

    /// Marks an ended agent or dispatch as dismissed, until it shows new activity. Says whether it had ended.
    pub fn retire(&mut self, id: &str) -> bool {
        self.set_retired(id, true)
    }

    /// Brings back an agent or a dispatch that was dismissed. Says whether it was.
    pub fn unretire(&mut self, id: &str) -> bool {
        self.set_retired(id, false)
    }

    fn set_retired(&mut self, id: &str, retire: bool) -> bool {
        let Some((session, subject)) = self.subject(id) else { return false };
        let derived = &self.sessions[session].derived;
        let (status, is_retired) = match subject {
            Subject::Agent(agent) => (Some(derived.agents[agent].status()), derived.agents[agent].retired),
            Subject::Workflow(id) => (derived.workflows[id].status, derived.workflows[id].retired),
        };
        let applies = if retire { status.is_some_and(|status| status.has_ended()) } else { is_retired };
        if applies && is_retired != retire {
            self.tell_of((session, subject), HostSaid::Retired(retire), "");
        }
        applies
    }

    /// Requests for the names of the newest unnamed dispatches in history. None is ever given twice.
    pub fn name_backlog(&mut self, limit: usize) -> Vec<NameRequest> {
        self.refresh();
        let unnamed_in = |id| {
            self.sessions[id].announcer.unnamed_history(&self.scene(id)).into_iter().map(move |unnamed| (id, unnamed))
        };
        let mut unnamed: Vec<_> = self.session_ids().flat_map(unnamed_in).collect();
        sort_by_key(&mut unnamed, |&(_, (_, started_at))| std::cmp::Reverse(started_at));
        let request = |(id, (subject, _))| {
            let Session { derived, announcer, .. } = &mut self.sessions[id];
            announcer.name_request(&self.known.evidence().scene(id, derived), subject)
        };
        unnamed.into_iter().take(limit).map(request).collect()
    }

    /// Answers a validation request. `rejection` is why the result is not accepted.
    pub fn give_verdict(&mut self, agent_id: &str, ticket: u32, rejection: Option<&str>, now: Millis) {
        self.advance(now);
        let Some(Seat { session, agent }) = self.locate(agent_id) else { return };
        let (passed, message) = (rejection.is_none(), rejection.unwrap_or_default());
        let Session { derived, announcer, .. } = &mut self.sessions[session];
        let (scene, validation) =
            (self.known.evidence().scene(session, derived), Validation { passed, message: message.to_owned() });
        if let Some(span) = announcer.conclude_trial(&scene, agent, ticket, validation, &mut self.post) {
            self.tell_of((session, Subject::Agent(agent)), HostSaid::Verdict { span: span as u32, passed }, message);
        }
    }

    /// Whether `take_new_models` has any to give.
    pub fn has_new_models(&self) -> bool {
        self.known.prices.has_new()
    }

    /// The models that have been seen since the last call, so that the host can price them.
    pub fn take_new_models(&mut self) -> Vec<String> {
        self.known.prices.take_new()
    }

    /// Sets a model's price, for the tokens so far and those to come.
    pub fn set_price(&mut self, model: &str, price: Price) {
        self.set_price_list(model, PriceList::new(price));
    }

    /// The same for a model whose price depends on a reply's time, size or speed.
    pub fn set_price_list(&mut self, model: &str, price: PriceList) {
        let model = self.known.prices.add(model);
        self.known.prices.set(model, price);
        for id in self.known.identity.roster.sessions().collect::<Vec<_>>() {
            self.known.facts[id].usage.reprice(model, &self.known.prices);
            for agent in self.known.facts[id].usage.users_of(model) {
                self.stir(id).derived.stir(Subject::Agent(agent));
            }
        }
    }

    /// Says that the rest of a source will not be read. Its totals are lower bounds until it is read again.
    pub fn cut_short(&mut self, source: &str) {
        self.diagnostics.set_cut_short(Key::of(source), true);
    }

    /// Adds a diagnostic for something that went wrong outside the model, such as a file that cannot be read.
    pub fn report(&mut self, code: DiagnosticCode, source: &str, message: &str) {
        self.diagnostics.add(code, source, 0, &Clip::of(message, MAX_REPORT_BYTES).text, 1);
    }
}
