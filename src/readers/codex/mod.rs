//! Codex's rollouts: one file for each thread, in which only the first record says whose it is.

mod children;
mod fork;
mod tokens;
mod tools;

use self::children::Children;
use self::fork::Inheritance;
use self::tokens::Tokens;
use self::tools::Calls;
use crate::event::{Actor, Cause, Channel, Ending, Fact, Profile, Role, SessionInfo, Text, Who, Witness};
use crate::hash::fingerprint;
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Status};

const RECORD_TYPES: [&str; 8] = [
    "response_item",
    "event_msg",
    "token_usage_record",
    "turn_context",
    "session_meta",
    "compacted",
    "world_state",
    "inter_agent_communication_metadata",
];

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Rollout>::default()
}

#[derive(Default)]
struct Rollout {
    thread: Option<Thread>,
}

struct Thread {
    id: String,
    /// The top thread. Older clients do not tell it to a grandchild.
    session: Option<String>,
    /// The fingerprint of its first record, by which the file is known when it is delivered again.
    opening: u64,
    inheritance: Inheritance,
    work: Work,
}

/// What must be remembered of a thread's own records.
#[derive(Default)]
struct Work {
    has_started: bool,
    /// Older clients tell of a failed turn in a record before its end.
    has_error: bool,
    calls: Calls,
    children: Children,
    tokens: Tokens,
}

impl Reader for Rollout {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, kind = "type", payload = "payload", timestamp = "timestamp");
        let kind = kind.tag();
        if !payload.is_object() || !RECORD_TYPES.iter().any(|known| known.as_bytes() == kind) {
            return false;
        }
        out.header.channel = Channel::Record;
        out.header.when = timestamp.time().into();
        if kind == b"session_meta" && !self.thread.as_mut().is_some_and(|thread| thread.holds(record, payload)) {
            self.thread = Thread::open(record, payload, out);
        }
        match &mut self.thread {
            Some(thread) => thread.read(kind, record, payload, out),
            None => out.missing_id("a Codex record has no session_meta with a thread id before it"),
        }
        true
    }
}

impl Thread {
    fn open(record: Value, meta: Value, out: &mut Out) -> Option<Self> {
        let id = meta.get("id").str()?;
        let origin = meta.get("source").get("subagent");
        let spawn = origin.get("thread_spawn");
        let told = |key| meta.get(key).or(spawn.get(key));
        let parent = told("parent_thread_id").str().filter(|_| origin.is_some());
        let session = match &parent {
            None => Some(id),
            Some(parent) => {
                let top = meta.get("session_id").str().filter(|top| *top != id);
                top.or_else(|| (spawn.get("depth").count() <= Some(1)).then_some(*parent))
            }
        };
        let who = identify(id, session);
        let path = told("agent_path").str();
        if parent.is_some() {
            let profile = Profile {
                agent_type: told("agent_role").or(origin.get("other")).or(origin).str(),
                parent: parent.map(|parent| identify(parent, session).agent),
                role: (!spawn.is_some() && !origin.is("review")).then_some(Role::Internal),
                ..children::profile(path)
            };
            out.emit(who, Fact::Describe(profile));
        } else {
            out.emit(who, Fact::Session(SessionInfo { cwd: meta.get("cwd").str(), ..SessionInfo::default() }));
        }
        Some(Self {
            opening: fingerprint(0, record.raw()),
            inheritance: Inheritance::new(record, meta, told("agent_path")),
            work: Work { tokens: Tokens::new(meta.get("forked_from_id").is_some()), ..Work::default() },
            session: session.map(Into::into),
            id: id.into(),
        })
    }

    /// Whether a later `session_meta` is part of this file, and not the start of one that was joined to it.
    fn holds(&mut self, record: Value, meta: Value) -> bool {
        if record.get("ordinal").count() == Some(0) || fingerprint(0, record.raw()) == self.opening {
            return false;
        }
        meta.get("id").is(&self.id) || self.inheritance.takes_ancestor(&self.id, meta.get("id"))
    }

    fn read(&mut self, kind: &[u8], record: Value, payload: Value, out: &mut Out) {
        let Self { id, work, .. } = self;
        if self.inheritance.covers(id, record, payload) {
            return work.tokens.inherit(payload);
        }
        let who = identify(id, self.session.as_deref());
        match kind {
            b"response_item" => work.item(who, record, payload, out),
            b"event_msg" if payload.get("type").is("token_count") => work.tokens.count(who, id, payload, out),
            b"event_msg" => work.event(who, payload, out),
            b"token_usage_record" => work.tokens.record(who, payload, out),
            b"compacted" => out.say(who, EntryKind::Notice, Text::derived(super::COMPACTED, payload)),
            b"turn_context" => {
                work.tokens.model = payload.get("model").str().map(Into::into);
                out.emit(who, Fact::Describe(Profile { model: payload.get("model").str(), ..Profile::default() }));
                if who.agent == Actor::Main {
                    let permission_mode = payload.get("approval_policy").str();
                    out.emit(who, Fact::Session(SessionInfo { permission_mode, ..SessionInfo::default() }));
                }
            }
            _ => {}
        }
    }
}

fn identify<'a>(thread: &'a str, session: Option<&'a str>) -> Who<'a> {
    Who { session, agent: if session == Some(thread) { Actor::Main } else { Actor::Global(thread) } }
}

impl Work {
    /// What the model was given or gave. Prompts are read from the events, since here they are mixed with context.
    fn item(&mut self, who: Who, record: Value, item: Value, out: &mut Out) {
        let (kind, role, content) = (item.get("type").tag(), item.get("role"), item.get("content"));
        match kind {
            b"message" if role.is("assistant") => out.say(who, EntryKind::Text, Text::of(content)),
            b"reasoning" => out.emit(who, Fact::Alive),
            _ if kind.ends_with(b"_call") => self.calls.start(who, item, out),
            _ if kind.ends_with(b"_output") => return self.calls.end(who, item, &mut self.children, out),
            b"agent_message" => return self.children.mail(who, item, out),
            b"message" if role.is("user") && !record.get("metadata").get("user_input_order").is_some() => {
                return self.children.notification(who, content, out);
            }
            _ => return,
        }
        self.tokens.saw_reply();
    }

    /// Newer clients wrap in `item_completed` what older ones write as events of their own.
    fn event(&mut self, who: Who, envelope: Value, out: &mut Out) {
        let event = envelope.get("item").or(envelope);
        match event.get("type").tag() {
            b"task_started" | b"turn_started" => {
                let is_later = std::mem::replace(&mut self.has_started, true) && who.agent != Actor::Main;
                out.start(who, if is_later { Cause::Continuation } else { Cause::Start });
                self.has_error = false;
                self.calls = Calls::default();
                self.tokens.begin_turn();
            }
            b"task_complete" | b"turn_complete" => {
                let (error, answer) = (event.get("error"), event.get("last_agent_message"));
                let failed = error.is_some() || (self.has_error && !answer.is_some());
                let error = Text::given(error.get("message").or(error));
                if let Some(text) = error.filter(|_| !self.has_error) {
                    out.say(who, EntryKind::Error, text);
                }
                let ending = Ending::new(if failed { Status::Failed } else { Status::Completed }, Witness::Itself);
                out.emit(who, Fact::End(Ending { result: Text::given(answer), error, ..ending }));
            }
            b"turn_aborted" => out.emit(who, Fact::End(Ending::new(Status::Stopped, Witness::Itself))),
            b"error" => {
                self.has_error = true;
                out.say(who, EntryKind::Error, Text::of(event.get("message")));
            }
            b"user_message" | b"UserMessage" => {
                out.say(who, EntryKind::Prompt, Text::of(event.get("message").or(event.get("content"))));
            }
            b"thread_name_updated" if who.agent == Actor::Main => {
                let title = event.get("thread_name").str();
                out.emit(who, Fact::Session(SessionInfo { title, ..SessionInfo::default() }));
            }
            _ => {
                self.calls.note_failure(envelope, event);
                self.children.event(who, envelope, event, &self.calls, out);
            }
        }
    }
}

/// A task as the client stores it, unless the service encrypted it.
fn readable(text: Value) -> Option<Text> {
    Text::given(text).filter(|_| !text.tag().starts_with(b"gAAAAA"))
}
