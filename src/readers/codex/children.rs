//! What a thread's file tells of other threads, in both multi-agent dialects: v1 names them by id, v2 by path.

use super::readable;
use super::tools::Calls;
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

impl Children {
    pub fn event(&mut self, who: Who, envelope: Value, event: Value, calls: &Calls, out: &mut Out) {
        let call = event.get("call_id").or(event.get("event_id")).or(event.get("id"));
        let thread = (event.get("agent_thread_id").or(event.get("new_thread_id")).or(event.get("receiver_thread_id")))
            .or(event.get("receiver_thread_ids").items().next().unwrap_or(event.missing()));
        let action = match event.get("type").tag() {
            b"SubAgentActivity" | b"sub_agent_activity" => event.get("kind").tag(),
            b"CollabAgentToolCall" => event.get("tool").tag(),
            kind => kind.strip_prefix(b"collab_").unwrap_or_default(),
        };
        let (states, status) = (event.get("agents_states").or(event.get("statuses")), event.get("status"));
        let is_spawn = matches!(action, b"started" | b"spawn_agent" | b"agent_spawn_end");
        let is_task = matches!(action, b"send_input" | b"agent_interaction_end")
            && !matches!(status.tag(), b"failed" | b"not_found")
            || (action == b"interacted" && calls.is_follow_up(call));
        if matches!(action, b"wait" | b"waiting_end") {
            return states.members().for_each(|state| end(who, state.key(), ending(state), out));
        }
        let Some(id) = thread.str() else { return };
        if is_spawn {
            self.link(who, thread, event.get("agent_path"), call, out);
            let profile = Profile { model: event.get("model").str(), ..Profile::default() };
            out.emit(who.other(Actor::Global(id)), Fact::Describe(profile));
        }
        if is_spawn || is_task {
            if let Some(child) = self.find(thread.tag()).filter(|_| is_task) {
                child.follow_ups = child.follow_ups.saturating_add(1);
            }
            // Dated by the call's start, so that it cannot come after the end of a short turn.
            out.date(envelope.get("started_at_ms"));
            return out.start(other(who, id), if is_task { Cause::Continuation } else { Cause::Start });
        }
        let told = |outcome| Some(Ending::new(outcome, Witness::Parent));
        let ending = match action {
            b"completed" => told(Status::Completed),
            b"interrupted" => told(Status::Stopped),
            // The state is the one from before it was closed.
            b"close_agent" | b"close_end" => match states.get(id).or(status) {
                state if matches!(state.tag(), b"running" | b"pending_init") => told(Status::Stopped),
                state => ending(state),
            },
            _ => None,
        };
        end(who, id, ending, out);
    }

    /// Ties a child to the call that started it.
    pub fn link(&mut self, who: Who, thread: Value, path: Value, call: Value, out: &mut Out) {
        let Some(id) = thread.str() else { return };
        if self.find(thread.tag()).is_none() {
            for key in [thread, path.or(thread)] {
                self.index.insert(Key::of(key.tag()), self.all.len());
            }
            self.all.push(Child { id: id.into(), follow_ups: 0, reports: 0 });
        }
        let (path, call) = (path.str(), call.str());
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
        let Some(child) = self.find(child.tag()) else { return };
        child.reports = child.reports.saturating_add(1);
        if child.reports == 1 {
            out.header.when = When::Timeless;
        } else if child.reports <= child.follow_ups {
            return;
        }
        end(who, &child.id, ending, out);
    }

    fn find(&mut self, id_or_path: &[u8]) -> Option<&mut Child> {
        self.all.get_mut(*self.index.get(&Key::of(id_or_path))?)
    }
}

/// Another thread of the same session, which for a message may be the top one.
fn other<'a>(who: Who<'a>, thread: &'a str) -> Who<'a> {
    super::identify(thread, who.session)
}

fn end(who: Who, thread: &str, ending: Option<Ending>, out: &mut Out) {
    if let Some(ending) = ending {
        out.emit(other(who, thread), Fact::End(ending));
    }
}

/// A state is a word, or an object such as `{"completed": "the answer"}`.
fn ending(state: Value) -> Option<Ending> {
    let detail = state.members().next();
    let outcome = match detail.map_or(state.tag(), Value::raw_key) {
        b"completed" if detail.is_some() => Status::Completed,
        b"errored" => Status::Failed,
        b"interrupted" => Status::Stopped,
        _ => return None,
    };
    Some(Ending::new(outcome, Witness::Parent).saying(detail.and_then(Text::given)))
}
