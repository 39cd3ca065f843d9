//! What a thread tells of other threads, in both multi-agent dialects: v1 names them by id, v2 by path.

use super::{either, readable};
use crate::event::{Actor, Cause, Ending, Fact, Profile, Text, When, Who, Witness};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;
use crate::scan::{Value, with_json};
use crate::view::{EntryKind, Status};

#[derive(Default)]
pub(super) struct Children {
    /// Indexes into `all`, by id and by path.
    index: KeyMap<usize>,
    all: Vec<Child>,
}

struct Child {
    id: String,
    follow_ups: u32,
    reports: u32,
}

/// A child goes by the last part of its path, which its parent chose. Its nickname is generated.
pub(super) fn profile(path: Option<&str>) -> Profile<'_> {
    let name = path.and_then(|path| path.rsplit('/').next());
    Profile { name, background: true, ..Profile::default() }
}

/// Something that a thread did to another, or learned of it, in any of the spellings.
#[derive(Clone, Copy)]
pub(super) struct Activity<'a> {
    pub action: Action,
    pub call: Option<&'a str>,
    pub thread: Option<&'a str>,
    pub fields: Value<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Spawn,
    /// It sent something, which is a task only if the call was a follow-up.
    Message,
    Task,
    Wait,
    Close,
    Ended(Status),
}

impl<'a> Activity<'a> {
    pub fn of(fields: Value<'a>) -> Option<Self> {
        let word = match fields.get("type").tag() {
            b"SubAgentActivity" | b"sub_agent_activity" | b"subAgentActivity" => fields.get("kind").tag(),
            b"CollabAgentToolCall" | b"collabAgentToolCall" | b"collab_tool_call" => fields.get("tool").tag(),
            kind => kind.strip_prefix(b"collab_")?,
        };
        let is_refused = matches!(fields.get("status").tag(), b"failed" | b"not_found");
        let action = match word {
            b"started" | b"spawn_agent" | b"spawnAgent" | b"agent_spawn_end" => Action::Spawn,
            b"send_input" | b"sendInput" | b"agent_interaction_end" if !is_refused => Action::Task,
            b"interacted" => Action::Message,
            b"wait" | b"waiting_end" => Action::Wait,
            b"close_agent" | b"closeAgent" | b"close_end" => Action::Close,
            b"completed" => Action::Ended(Status::Completed),
            b"interrupted" => Action::Ended(Status::Stopped),
            _ => return None,
        };
        let call = fields.get("call_id").or(fields.get("event_id")).or(fields.get("id")).str();
        let receiver = either(fields, "receiver_thread_ids", "receiverThreadIds").items().next();
        let thread = (either(fields, "agent_thread_id", "agentThreadId").or(fields.get("new_thread_id")))
            .or(fields.get("receiver_thread_id"))
            .or(receiver.unwrap_or(fields.missing()));
        Some(Self { action, call, thread: thread.str(), fields })
    }

    pub fn following_up(self, is_follow_up: bool) -> Self {
        if is_follow_up && self.action == Action::Message { Self { action: Action::Task, ..self } } else { self }
    }
}

impl Children {
    /// A start is dated by `began`, its call's, so that it cannot come after the end of a short turn.
    pub fn act(&mut self, who: Who, activity: Activity, began: Value, out: &mut Out) {
        let Activity { action, call, thread, fields } = activity;
        let states = either(fields, "agents_states", "agentsStates").or(fields.get("statuses"));
        match (action, thread) {
            (Action::Wait, _) => states.members().for_each(|state| end(who, state.key(), ending(state), out)),
            (Action::Spawn, Some(id)) => {
                self.link(who, id, either(fields, "agent_path", "agentPath").str(), call, out);
                let profile = Profile { model: fields.get("model").str(), ..Profile::default() };
                out.emit(who.other(Actor::Global(id)), Fact::Describe(profile));
                out.date(began);
                out.start(other(who, id), Cause::Start);
            }
            (Action::Task, Some(id)) => {
                if let Some(child) = self.find(id) {
                    child.follow_ups = child.follow_ups.saturating_add(1);
                }
                out.date(began);
                out.start(other(who, id), Cause::Continuation);
            }
            (Action::Close, Some(id)) => end(who, id, closing(states.get(id).or(fields.get("status"))), out),
            (Action::Ended(outcome), Some(id)) => end(who, id, Some(Ending::new(outcome, Witness::Parent)), out),
            (Action::Message, _) | (_, None) => {}
        }
    }

    /// Ties a child to the call that started it.
    pub fn link(&mut self, who: Who, id: &str, path: Option<&str>, call: Option<&str>, out: &mut Out) {
        if self.find(id).is_none() {
            for name in [id, path.unwrap_or(id)] {
                self.index.insert(Key::of(name), self.all.len());
            }
            self.all.push(Child { id: id.into(), follow_ups: 0, reports: 0 });
        }
        let profile = Profile { parent: Some(who.agent), call, ..profile(path) };
        out.emit(who.other(Actor::Global(id)), Fact::Describe(profile));
    }

    /// A v2 message from another agent: a task, a remark or a child's answer.
    pub fn mail(&mut self, who: Who, mail: Value, out: &mut Out) {
        let content = mail.get("content");
        let whole = content.text(usize::MAX).text;
        let (head, body) = whole.split_once("Payload:\n").unwrap_or(("", &whole));
        let sealed = content.items().find_map(|part| readable(part.get("encrypted_content")));
        let text = if body.is_empty() { sealed } else { Some(Text::derived(body, content)) };
        if let Some(text) = text {
            let is_task = head.starts_with("Message Type: NEW_TASK");
            out.say(who, if is_task { EntryKind::Prompt } else { EntryKind::Notice }, text);
        }
        if head.starts_with("Message Type: FINAL_ANSWER") {
            let ending = match body.strip_prefix("Agent errored: ") {
                Some(error) => {
                    let error = error.rsplit_once("\n\nThis agent's turn failed").map_or(error, |(error, _)| error);
                    Ending::new(Status::Failed, Witness::Parent).saying(Some(Text::derived(error, content)))
                }
                None => Ending::new(Status::Completed, Witness::Parent).saying(text),
            };
            self.report(who, mail.get("author"), Some(ending), out);
        }
    }

    /// The v1 counterpart of a child's answer, which the client writes in the user's name.
    pub fn notification(&mut self, who: Who, content: Value, out: &mut Out) {
        const OPENING: &str = "<subagent_notification>";
        if content.text(OPENING.len()).text != OPENING {
            return;
        }
        let whole = content.text(usize::MAX).text;
        let json = whole[OPENING.len()..].strip_suffix("</subagent_notification>").unwrap_or_default();
        with_json(json.as_bytes().trim_ascii(), |report| {
            let ending = ending(report.get("status")).map(|ending| {
                let said = ending.result.as_ref().or(ending.error.as_ref());
                let said = said.map(|text| Text::derived(text.take(usize::MAX).text, content));
                Ending::new(ending.outcome, Witness::Parent).saying(said)
            });
            self.report(who, report.get("agent_path").or(report.get("agent_id")), ending, out);
        });
    }

    /// A report waits for its parent's next step, by when the child may be on another task. They come in order.
    fn report(&mut self, who: Who, child: Value, ending: Option<Ending>, out: &mut Out) {
        let Some(child) = child.str().and_then(|child| self.find(child)) else { return };
        child.reports = child.reports.saturating_add(1);
        if child.reports == 1 {
            out.header.when = When::Timeless;
        } else if child.reports <= child.follow_ups {
            return;
        }
        end(who, &child.id, ending, out);
    }

    fn find(&mut self, id_or_path: &str) -> Option<&mut Child> {
        self.all.get_mut(*self.index.get(&Key::of(id_or_path))?)
    }
}

/// Another thread of the same session, which for a message may be the top one.
fn other<'a>(who: Who<'a>, thread: &'a str) -> Who<'a> {
    super::identify(thread, who.session)
}

pub(super) fn end(who: Who, thread: &str, ending: Option<Ending>, out: &mut Out) {
    if let Some(ending) = ending {
        out.emit(other(who, thread), Fact::End(ending));
    }
}

/// The word of a state, and its text. A state is a word, `{"completed": "the answer"}` or `{status, message}`.
fn parts(state: Value<'_>) -> (&[u8], Option<Value<'_>>) {
    match state.members().next() {
        _ if state.get("status").is_string() => (state.get("status").tag(), Some(state.get("message"))),
        Some(detail) => (detail.raw_key(), Some(detail)),
        None => (state.tag(), None),
    }
}

/// How a child in this state ended, if it has.
pub(super) fn ending(state: Value) -> Option<Ending> {
    let (word, detail) = parts(state);
    let outcome = match word {
        b"completed" if detail.is_some() => Status::Completed,
        b"errored" => Status::Failed,
        b"interrupted" => Status::Stopped,
        _ => return None,
    };
    Some(Ending::new(outcome, Witness::Parent).saying(detail.and_then(Text::given)))
}

/// How a child ended that was in this state when its parent closed it.
pub(super) fn closing(state: Value) -> Option<Ending> {
    let was_working = matches!(parts(state).0, b"running" | b"pending_init" | b"pendingInit");
    if was_working { Some(Ending::new(Status::Stopped, Witness::Parent)) } else { ending(state) }
}
