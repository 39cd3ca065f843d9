//! Agent teams: how a teammate is started, what it tells its lead, and how it shuts down.

use super::markup::Element;
use crate::event::{Actor, Ending, Fact, Profile, Role, Text, When, Who, Witness};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;
use crate::scan::{Value, fields, with_json};
use crate::view::Status;

const LEAD: &str = "team-lead";

pub(super) fn teammate<'a>() -> Profile<'a> {
    Profile { role: Some(Role::Teammate), background: true, ..Profile::default() }
}

/// A teammate in the lead's process has an id of `a<name>-<hex>`, and hooks give that name as its type.
pub(super) fn is_named(agent: &str, name: &str) -> bool {
    agent.strip_prefix('a').and_then(|rest| rest.rsplit_once('-')).is_some_and(|(own, _)| own == name)
}

/// Says that a session is a teammate in a terminal pane of its own, which its lead knows as `<name>@<team>`.
pub(super) fn join_from_pane(main: Who, name: Value, team: Value, out: &mut Out) -> bool {
    let (Some(name), Some(team)) = (name.str().filter(|name| *name != LEAD), team.str()) else { return false };
    out.emit(main, Fact::PartOf { owner: Who::global(&format!("{name}@{team}")), call: None });
    out.emit(main, Fact::Describe(Profile { fallback_name: Some(name), ..teammate() }));
    true
}

/// Whether this input of `SendMessage` agrees to shut down. Older clients have its fields at the top.
pub(super) fn approves_shutdown(input: Value) -> bool {
    [input.get("message"), input].iter().any(|it| it.get("type").is("shutdown_response") && it.get("approve").is_true())
}

fn messages(mail: &str) -> impl Iterator<Item = Element<'_>> {
    std::iter::successors(Element::leading(mail), |message| Element::leading(message.rest))
        .take_while(|message| message.name == "teammate-message")
}

/// What some mail says, without its envelopes.
pub(super) fn bodies(mail: &str) -> String {
    messages(mail).map(|message| message.contents).collect::<Vec<_>>().join("\n\n")
}

/// The ids of a lead's teammates, by session and name.
#[derive(Default)]
pub(super) struct Team(KeyMap<String>);

fn member_key(lead: Who, name: &str) -> Key {
    Key::of(lead.session.unwrap_or_default()).and(name)
}

fn actor(id: &str) -> Actor<'_> {
    if id.contains('@') { Actor::Global(id) } else { Actor::Id(id) }
}

impl Team {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Reads the receipt of a call that started a teammate.
    pub fn spawned(&mut self, lead: Who, call: Option<&str>, data: Value, out: &mut Out) {
        let Some(id) = data.get("agentId").or(data.get("agent_id")).or(data.get("teammate_id")).str() else { return };
        let pane = data.get("tmux_pane_id");
        let has_pane = data.get("is_splitpane").is_true() || (pane.is_some() && !pane.is("in-process"));
        // An older client gives no id that the files of a teammate in its own process have. Its task links them.
        if id.contains('@') && !has_pane {
            return;
        }
        let name = data.get("name").str();
        let profile = Profile {
            fallback_name: name,
            agent_type: data.get("agent_type").str(),
            model: data.get("resolvedModel").str(),
            task: Text::given(data.get("prompt")),
            call,
            ..teammate()
        };
        out.emit(lead.other(actor(id)), Fact::Describe(profile));
        self.0.extend(name.map(|name| (member_key(lead, name), id.to_owned())));
    }

    /// Reads the mail that a lead was sent, and gives it in words.
    pub fn read_mail(&self, lead: Who, mail: &str, out: &mut Out) -> String {
        let lines = messages(mail).map(|message| {
            let sender = message.attribute("teammate_id").unwrap_or_default();
            let report = with_json(message.contents.as_bytes(), |report| self.read_report(lead, sender, report, out));
            report.flatten().unwrap_or_else(|| format!("{sender}: {}", message.contents))
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The envelope names the sender, so that no teammate can speak for another.
    fn read_report(&self, lead: Who, sender: &str, report: Value, out: &mut Out) -> Option<String> {
        fields!(report, kind = "type", timestamp = "timestamp", reason = "idleReason", message = "message");
        let (name, turn_only) = match kind.tag() {
            b"idle_notification" => (sender, true),
            b"shutdown_approved" => (sender, false),
            b"teammate_terminated" if sender == "system" => (message.str()?.split_once(" has shut down")?.0, false),
            _ => return None,
        };
        let outcome = if reason.is("failed") { Status::Failed } else { Status::Completed };
        if let Some(id) = self.0.get(&member_key(lead, name)) {
            // Mail waits for the end of the lead's turn, by when its sender may be at work again.
            let header = out.header.clone();
            out.header.when = timestamp.time().map_or(header.when, When::Stated);
            out.header.looks_back = true;
            let turn_only = turn_only && outcome == Status::Completed;
            out.emit(lead.other(actor(id)), Fact::End(Ending { turn_only, ..Ending::new(outcome, Witness::Parent) }));
            out.header = header;
        }
        Some(match (outcome, turn_only, report.get("result").str()) {
            (Status::Failed, ..) => format!("{name} failed"),
            (_, true, Some(result)) => format!("{name} is idle: {result}"),
            (_, true, None) => format!("{name} is idle"),
            (_, false, _) => format!("{name} has shut down"),
        })
    }
}
