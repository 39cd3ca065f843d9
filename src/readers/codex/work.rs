//! What a thread's own records in its rollout say that it did.

use super::children::{Activity, Children};
use super::held_start::{HeldStart, Step, is_users_command};
use super::tokens::Tokens;
use super::tools::Calls;
use super::{identify, name_session, say_compacted, say_prompt};
use crate::event::{Actor, Cause, Ending, Fact, Profile, SessionInfo, Text, Who, Witness};
use crate::hash::Key;
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{EntryKind, Status};

const SHELL_OUTPUT: &str = "<user_shell_command>";
/// The share of its context from which a thread may be compacted.
const NEARLY_FULL: f64 = 0.8;

#[derive(Default)]
pub(super) struct Work {
    has_started: bool,
    open_turn: Option<Key>,
    start: HeldStart,
    /// Its next turn may begin with a compaction, during which nothing is written.
    is_nearly_full: bool,
    /// For a guardian, the thread whose requests it judges in the user's place.
    judged: Option<String>,
    /// Older clients tell of a failed turn in a record before its end.
    has_error: bool,
    /// A guardian judges its requests.
    auto_review: bool,
    calls: Calls,
    children: Children,
    tokens: Tokens,
}

impl Work {
    /// `continues` is for a thread that worked in an earlier file, and `has_history` for one that starts with a total.
    pub fn new(continues: bool, has_history: bool) -> Self {
        Self { has_started: continues, tokens: Tokens::new(has_history), ..Self::default() }
    }

    pub fn judging(self, thread: Option<&str>) -> Self {
        Self { judged: thread.map(Into::into), ..self }
    }

    /// Takes note of a record that was copied from another thread.
    pub fn inherit(&mut self, payload: Value) {
        self.tokens.inherit(payload.get("info").get("total_token_usage"));
        if payload.get("type").is("thread_settings_applied") {
            self.tokens.set_speed(payload.get("thread_settings"));
        }
    }

    pub fn read(&mut self, who: Who, thread: &str, record: Value, kind: &[u8], payload: Value, out: &mut Out) {
        if self.start.is_held() && self.start.absorbs(step_of(payload), who, out) {
            self.open_turn.take_if(|_| !self.start.is_held());
            return;
        }
        match kind {
            b"response_item" => self.item(who, record, payload, out),
            b"event_msg" if payload.get("type").is("token_count") => {
                let info = payload.get("info");
                let used = info.get("last_token_usage").get("total_tokens").number();
                if let Some((used, window)) = used.zip(info.get("model_context_window").number()) {
                    self.is_nearly_full = used > window * NEARLY_FULL;
                }
                self.tokens.count(who, thread, info, out);
            }
            b"event_msg" => self.event(who, payload, out),
            b"token_usage_record" => self.tokens.record(who, payload, out),
            b"compacted" => say_compacted(who, payload, out),
            b"turn_context" => self.context(who, payload, out),
            _ => {}
        }
    }

    fn context(&mut self, who: Who, context: Value, out: &mut Out) {
        let model = context.get("model").str();
        self.tokens.model = model.map(Into::into);
        out.emit(who, Fact::Describe(Profile { model, ..Profile::default() }));
        if who.agent == Actor::Main {
            let permission_mode = context.get("approval_policy").str();
            out.emit(who, Fact::Session(SessionInfo { permission_mode, ..SessionInfo::default() }));
        }
        self.auto_review = matches!(context.get("approvals_reviewer").tag(), b"auto_review" | b"guardian_subagent");
    }

    /// What the model was given or gave. Prompts are read from the events, since here they are mixed with context.
    fn item(&mut self, who: Who, record: Value, item: Value, out: &mut Out) {
        let (kind, role, content) = (item.get("type").tag(), item.get("role"), item.get("content"));
        match kind {
            b"message" if role.is("assistant") => out.say(who, EntryKind::Text, Text::of(content)),
            b"reasoning" => out.think(who, item.get("summary")),
            _ if kind.ends_with(b"_call") => self.calls.start(who, item, self.auto_review, out),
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
            b"task_started" | b"turn_started" => self.begin(who, event, out),
            // A review is a turn of the thread that asks for it, though that may write no start of its own.
            b"entered_review_mode" | b"EnteredReviewMode" if who.agent == Actor::Main => out.start(who, Cause::Start),
            b"task_complete" | b"turn_complete" => self.complete(who, event, out),
            b"turn_aborted" => self.end(who, Ending::new(Status::Stopped, Witness::Itself), out),
            b"thread_settings_applied" => self.tokens.set_speed(event.get("thread_settings")),
            b"error" => {
                self.has_error = true;
                out.say(who, EntryKind::Error, Text::of(event.get("message")));
            }
            b"user_message" | b"UserMessage" => say_prompt(who, event.get("message").or(event.get("content")), out),
            b"thread_name_updated" => name_session(who, event.get("thread_name"), out),
            _ => {
                self.calls.note_outcome(who, envelope, event, out);
                if let Some(activity) = Activity::of(event) {
                    let is_follow_up = self.calls.is_follow_up(activity.call);
                    self.children.act(who, activity.following_up(is_follow_up), envelope.get("started_at_ms"), out);
                }
            }
        }
    }

    fn begin(&mut self, who: Who, event: Value, out: &mut Out) {
        let turn = Key::of(event.get("turn_id").tag());
        // The client was killed in the last turn, and the thread has been resumed.
        let was_cut_off = self.open_turn.replace(turn).is_some_and(|open| open != turn);
        let cause = match (who.agent, std::mem::replace(&mut self.has_started, true)) {
            (Actor::Main, _) if was_cut_off => Cause::Attempt,
            (Actor::Main, _) | (_, false) => Cause::Start,
            (_, true) => Cause::Continuation,
        };
        // A compaction that the user asks for has no attribution, and writes nothing more until it is done.
        let may_be_shell = who.agent == Actor::Main && event.get("turn_attribution").is_some();
        if may_be_shell && !was_cut_off && !self.is_nearly_full {
            self.start = HeldStart::Since(out.header.when);
        } else {
            out.start(who, cause);
        }
        if was_cut_off {
            out.emit(who, Fact::Resume);
        }
        self.has_error = false;
        self.calls = Calls::default();
        self.tokens.begin_turn();
        self.tokens.limit(who, event.get("model_context_window"), out);
        self.release_judged(who, out);
    }

    fn end(&mut self, who: Who, ending: Ending, out: &mut Out) {
        self.open_turn = None;
        out.emit(who, Fact::End(ending));
        self.release_judged(who, out);
    }

    /// A hook tells of a request that goes to a guardian as if a person were asked.
    fn release_judged(&self, guardian: Who, out: &mut Out) {
        if let Some(thread) = &self.judged {
            out.emit(identify(thread, guardian.session), Fact::Resume);
        }
    }

    fn complete(&mut self, who: Who, event: Value, out: &mut Out) {
        let (error, answer) = (event.get("error"), event.get("last_agent_message"));
        let failed = error.is_some() || (self.has_error && !answer.is_some());
        let error = Text::given(error.get("message").or(error));
        if let Some(text) = error.filter(|_| !self.has_error) {
            out.say(who, EntryKind::Error, text);
        }
        let ending = Ending::new(if failed { Status::Failed } else { Status::Completed }, Witness::Itself);
        self.end(who, Ending { result: Text::given(answer), error, ..ending }, out);
    }
}

fn step_of(payload: Value) -> Step {
    match payload.get("type").tag() {
        b"task_complete" | b"turn_complete" | b"turn_aborted" => Step::TurnEnd,
        b"message" if payload.get("content").text(SHELL_OUTPUT.len()).text == SHELL_OUTPUT => Step::Shell,
        _ if is_users_command(payload.get("item")) => Step::Shell,
        _ => Step::Work,
    }
}
