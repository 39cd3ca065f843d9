//! The JSON-RPC lines that `codex app-server` writes. All threads share them, each under its own `threadId`.

use super::children::{Action, Activity};
use super::held_start::{HeldStart, Step, is_users_command};
use super::items::Items;
use super::requests::Requests;
use super::thread::Meta;
use super::tokens::Tokens;
use super::{identify, name_session};
use crate::event::{Actor, Cause, Ending, Fact, Profile, SessionInfo, Text, When, Who, Witness};
use crate::hash::{Key, KeyMap};
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Millis, Status};

/// The methods that concern a thread begin with one of these.
const TOPICS: [&str; 7] = ["thread/", "turn/", "item/", "serverRequest/", "mcpServer/elicitation/", "model/", "error"];

/// Text streams in many small parts, and one sign of life in this time is enough.
const HEARTBEAT_MS: Millis = 1_000;

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<AppServer>::default()
}

#[derive(Default)]
struct AppServer {
    threads: KeyMap<Thread>,
    /// When the latest notification was sent.
    clock: Option<Millis>,
}

#[derive(Default)]
struct Thread {
    /// The top thread. None for a child that is not yet linked.
    session: Option<String>,
    /// It was spawned in this stream, and has had no turn.
    is_new: bool,
    is_in_turn: bool,
    /// It was opened in this stream and has had no turn, so any usage is from before.
    is_fresh: bool,
    heard_at: Option<Millis>,
    start: HeldStart,
    items: Items,
    requests: Requests,
    tokens: Tokens,
}

impl Reader for AppServer {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, method = "method", params = "params", result = "result", emitted = "emittedAtMs");
        out.header.echo = true;
        // The answer to starting, resuming or forking a thread. Those that only read one have no settings.
        if result.get("approvalPolicy").is_some() {
            return self.open(result.get("thread"), result, out);
        }
        if !TOPICS.iter().any(|topic| method.tag().starts_with(topic.as_bytes())) {
            return false;
        }
        out.date(emitted);
        self.clock = emitted.time().or(self.clock);
        if method.is("thread/started") {
            return self.open(params.get("thread"), params.get("thread"), out);
        }
        let Some(id) = params.get("threadId").str() else { return false };
        let is_request = record.get("id").is_some();
        let is_question = [b"requestApproval".as_slice(), b"requestUserInput", b"elicitation/request"]
            .iter()
            .any(|ending| method.tag().ends_with(ending));
        // Any other request is the host's own, or needs no person.
        if is_request && !is_question {
            return true;
        }
        if self.meet(id, method.tag(), params) {
            self.tell(id, record, is_request, out);
        }
        true
    }
}

impl AppServer {
    fn open(&mut self, fields: Value, settings: Value, out: &mut Out) -> bool {
        let Some(meta) = Meta::of(fields) else { return false };
        let thread = self.threads.entry(Key::of(meta.id)).or_default();
        thread.session = meta.session().map(Into::into).or(thread.session.take());
        thread.is_in_turn |= fields.get("status").get("type").is("active");
        thread.is_fresh = !thread.is_in_turn;
        meta.describe(out);
        let who = identify(meta.id, meta.session());
        thread.configure(who, settings, out);
        if thread.is_fresh && who.agent == Actor::Main {
            out.emit(who, Fact::AtPrompt);
        }
        true
    }

    /// Returns whether the thread is known, after making it so if this message shows it at work. A child gets no
    /// `thread/started`, and may be heard from before the item that links it.
    fn meet(&mut self, id: &str, method: &[u8], params: Value) -> bool {
        if self.threads.contains_key(&Key::of(id)) {
            return true;
        }
        if method.starts_with(b"thread/") {
            return false;
        }
        let turn = params.get("turn");
        let is_child = match turn.get("rootTurnId").str() {
            Some(root) => !turn.get("id").is(root),
            None => self.threads.values().any(Thread::is_spawning),
        };
        let session = (!is_child).then(|| id.into());
        self.threads.insert(Key::of(id), Thread { session, is_new: is_child, ..Thread::default() });
        true
    }

    fn tell(&mut self, id: &str, record: Value, is_request: bool, out: &mut Out) {
        let (method, params) = (record.get("method").tag(), record.get("params"));
        let Some(thread) = self.threads.get_mut(&Key::of(id)) else { return };
        let session = thread.session.clone();
        let who = identify(id, session.as_deref());
        let step = match method {
            b"turn/completed" => Step::TurnEnd,
            b"item/commandExecution/outputDelta" => Step::Shell,
            _ if is_users_command(params.get("item")) => Step::Shell,
            _ => Step::Work,
        };
        if !method.starts_with(b"thread/") && thread.start.absorbs(step, who, out) {
            thread.is_in_turn = thread.start.is_held();
            return;
        }
        if is_request {
            // A request has no time of its own, but follows at once on the status that announces it.
            let announced = self.clock.filter(|_| thread.requests.is_flagged());
            out.header.when = announced.max(params.get("startedAtMs").time()).map_or(out.header.when, When::Stated);
            return thread.requests.ask(who, record, thread.items.open_calls(), out);
        }
        thread.notification(who, id, method, params, out);
        let spawn = Activity::of(params.get("item")).filter(|activity| activity.action == Action::Spawn);
        if let Some(child) = spawn.and_then(|spawn| spawn.thread).filter(|&child| child != id) {
            let tokens = thread.tokens.of_child(params.get("item").get("model"));
            let spawned = Thread { tokens, is_new: true, ..Thread::default() };
            self.threads.entry(Key::of(child)).or_insert(spawned).session = session;
        }
    }
}

impl Thread {
    fn is_spawning(&self) -> bool {
        self.items.open_calls().iter().any(|call| call.tool == "spawn_agent")
    }

    fn notification(&mut self, who: Who, id: &str, method: &[u8], params: Value, out: &mut Out) {
        match method {
            b"turn/started" => {
                let is_first = std::mem::take(&mut self.is_new);
                (self.is_in_turn, self.is_fresh) = (true, false);
                if who.agent == Actor::Main {
                    self.start = HeldStart::Since(out.header.when);
                } else {
                    out.start(who, if is_first { Cause::Start } else { Cause::Continuation });
                }
            }
            b"turn/completed" => self.complete(who, params.get("turn"), out),
            b"item/started" | b"item/completed" => self.item(who, id, method, params, out),
            b"thread/status/changed" => {
                self.requests.flag(who, params.get("status").get("activeFlags"), self.items.open_calls(), out);
            }
            b"serverRequest/resolved" => self.requests.resolve(who, params.get("requestId"), out),
            // A hook tells of a request that goes to a guardian as if a person were asked.
            b"item/autoApprovalReview/started" | b"item/autoApprovalReview/completed" => {
                out.emit(who, params.get("targetItemId").str().map_or(Fact::Resume, Fact::Answered));
            }
            b"thread/tokenUsage/updated" if self.is_fresh => self.tokens.inherit(params.get("tokenUsage").get("total")),
            b"thread/tokenUsage/updated" => self.tokens.count(who, id, params.get("tokenUsage"), out),
            b"thread/settings/updated" => self.configure(who, params.get("threadSettings"), out),
            b"model/rerouted" => self.use_model(who, params.get("toModel"), out),
            b"thread/name/updated" => name_session(who, params.get("threadName"), out),
            b"thread/closed" if who.agent == Actor::Main => out.emit(who, Fact::SessionEnd),
            // An error that is final comes again with the end of the turn.
            b"error" => self.heartbeat(who, out),
            _ if method.starts_with(b"item/") => self.heartbeat(who, out),
            _ => {}
        }
    }

    fn item(&mut self, who: Who, thread: &str, method: &[u8], params: Value, out: &mut Out) {
        let item = params.get("item");
        let Some(id) = item.get("id").str() else { return out.missing_id("a Codex item has no id") };
        out.header.record_id = Some(Key::of(thread).and(method).and(id).0);
        // A notification can be sent well after what it tells of.
        out.header.looks_back = true;
        if method == b"item/started" {
            out.date(params.get("startedAtMs"));
            self.items.start(who, id, item, out);
        } else {
            out.date(params.get("completedAtMs"));
            self.items.complete(who, id, item, out);
        }
    }

    fn complete(&mut self, who: Who, turn: Value, out: &mut Out) {
        self.is_in_turn = false;
        self.requests.end_turn();
        let last_reply = self.items.end_turn().map(|text| Text::derived(text, turn.missing()));
        let restated = turn.get("items").items().filter(|item| item.get("type").is("agentMessage")).last();
        let error = Text::given(turn.get("error").get("message"));
        let (outcome, said) = match turn.get("status").tag() {
            b"interrupted" => (Status::Stopped, None),
            b"failed" => (Status::Failed, error),
            _ => (Status::Completed, restated.map(|item| Text::of(item.get("text"))).or(last_reply)),
        };
        if let Some(error) = error {
            out.say(who, EntryKind::Error, error);
        }
        out.emit(who, Fact::End(Ending::new(outcome, Witness::Itself).saying(said)));
    }

    fn heartbeat(&mut self, who: Who, out: &mut Out) {
        let is_recent =
            out.time().zip(self.heard_at).is_some_and(|(now, then)| (0..HEARTBEAT_MS).contains(&(now - then)));
        if !is_recent {
            self.heard_at = out.time();
            out.emit(who, Fact::Alive);
        }
    }

    fn configure(&mut self, who: Who, settings: Value, out: &mut Out) {
        self.use_model(who, settings.get("model"), out);
        if let Some(mode) = settings.get("approvalPolicy").str().filter(|_| who.agent == Actor::Main) {
            out.emit(who, Fact::Session(SessionInfo { permission_mode: Some(mode), ..SessionInfo::default() }));
        }
        if settings.get("approvalPolicy").is_some() {
            self.tokens.set_speed(settings);
        }
    }

    fn use_model(&mut self, who: Who, model: Value, out: &mut Out) {
        if let Some(model) = model.str() {
            self.tokens.model = Some(model.into());
            out.emit(who, Fact::Describe(Profile { model: Some(model), ..Profile::default() }));
        }
    }
}
