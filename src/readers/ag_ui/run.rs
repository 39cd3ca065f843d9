//! What the events of a run tell, and what must be remembered between them.

use super::calls::Calls;
use super::drafts::{Body, Draft, Drafts};
use super::subagents::Subagents;
use super::tokens::Tokens;
use super::{actor, key_of, tanstack};
use crate::event::{Actor, Cause, Ending, Fact, Profile, Text, WaitKind, When, Who, Witness};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{EntryKind, Millis, Status};

#[derive(Default)]
pub(super) struct Run {
    id: String,
    started_at: Option<Millis>,
    /// The time of the last event that had one.
    pub previous: Option<Millis>,
    drafts: Drafts,
    pub calls: Calls,
    subagents: Subagents,
    tokens: Tokens,
    /// What each agent has said since its last call. The main agent's key is that of the empty id.
    answers: KeyMap<String>,
    /// The id of the prompt that was last read. Every snapshot repeats it.
    prompt: Key,
    /// What LangGraph stopped the main agent to ask. By default the run's end does not say.
    asked: Option<(WaitKind, Option<String>)>,
}

/// How an error ends an agent or a run. Being aborted is sent as an error too.
fn error_ending(record: Value) -> Ending {
    let (message, code) = (record.get("message"), record.get("code"));
    let stops = ["abort", "aborted", "cancelled", "canceled"];
    let is_stop = stops.iter().any(|stop| code.tag().eq_ignore_ascii_case(stop.as_bytes()));
    if is_stop || (message.is("Stopped") && !code.is_some()) {
        Ending::new(Status::Stopped, Witness::Runtime)
    } else {
        Ending::new(Status::Failed, Witness::Runtime).saying(Text::given(message))
    }
}

impl Run {
    pub fn read(&mut self, kind: &[u8], who: Who, record: Value, out: &mut Out) {
        match kind {
            b"RUN_STARTED" => {
                (self.id, self.started_at) = (record.get("runId").str().unwrap_or_default().into(), out.time());
                out.start(who, Cause::Start);
                out.emit(who, Fact::Resume);
                self.note_model(who, record, out);
                self.read_input(who, record.get("input"), out);
            }
            b"RUN_FINISHED" | b"RUN_ERROR" => self.finish(kind, who.other(Actor::Main), record, out),
            b"SUBAGENT_STARTED" | b"SUBAGENT_FINISHED" | b"SUBAGENT_ERROR" => self.subagent(kind, who, record, out),
            b"TEXT_MESSAGE_START" | b"TEXT_MESSAGE_CONTENT" | b"TEXT_MESSAGE_CHUNK" => {
                let body = match record.get("role").tag() {
                    b"user" => Body::Message(EntryKind::Prompt),
                    b"system" | b"developer" => Body::Message(EntryKind::Notice),
                    _ => Body::Message(EntryKind::Text),
                };
                self.stream(kind, who, record.get("messageId").str(), body, record, out);
            }
            b"TOOL_CALL_START" | b"TOOL_CALL_ARGS" | b"TOOL_CALL_CHUNK" => {
                let tool = record.get("toolCallName").str().unwrap_or("unknown");
                self.stream(kind, who, record.get("toolCallId").str(), Body::Call(tool.into()), record, out);
            }
            b"TEXT_MESSAGE_END" => {
                self.close(who, record, out, &|draft| {
                    !draft.is_call() && record.get("messageId").str() == Some(&draft.id)
                });
            }
            b"TOOL_CALL_END" | b"TOOL_CALL_RESULT" => {
                let call = record.get("toolCallId").str();
                self.close(who, record, out, &|draft| draft.is_call() && call == Some(&draft.id));
                if kind == b"TOOL_CALL_RESULT" {
                    self.calls.end(who, record, out);
                }
            }
            b"MESSAGES_SNAPSHOT" => self.read_snapshot(who, record.get("messages"), out),
            b"RAW" => {
                self.calls.note_raw(record.get("event"));
                self.tokens.read_raw(who, record.get("event"), out);
            }
            b"CUSTOM" if record.get("name").is("on_interrupt") && who.agent == Actor::Main => {
                self.asked = Some(record.get("value").embedded(|value| {
                    let tool = value.get("action_requests").items().find_map(|request| request.get("name").str());
                    (if tool.is_some() { WaitKind::Permission } else { WaitKind::Question }, tool.map(Into::into))
                }));
            }
            b"REASONING_START" | b"THINKING_START" | b"STEP_STARTED" => out.emit(who, Fact::Alive),
            _ => {}
        }
    }

    /// Adds an event's delta to the text or the arguments that it is a piece of.
    fn stream(&mut self, kind: &[u8], who: Who, id: Option<&str>, body: Body, record: Value, out: &mut Out) {
        let is_chunk = kind.ends_with(b"_CHUNK");
        if self.drafts.find(who, id, &body).is_none() {
            let Some(id) = id.or((is_chunk && !body.is_call()).then_some("")) else {
                return out.missing_id("an AG-UI event has no messageId or toolCallId");
            };
            // Chunks have no event that ends them, and the text that leads to a call can be ended after that call.
            let is_over = |draft: &Draft| draft.is_chunked || (body.is_call() && !draft.is_call());
            self.close(who, record, out, &|draft| draft.is_by(who) && is_over(draft));
            if let Some(oldest) = self.drafts.open(who, id, body.clone(), is_chunk) {
                out.limit("over 1,000 AG-UI messages and calls are being streamed at once, and the oldest was ended");
                self.publish(oldest, who, record, out);
            }
            self.note_model(who, record, out);
            out.emit(who, Fact::Alive);
        }
        if let Some(draft) = self.drafts.find(who, id, &body)
            && draft.text.push(record.get("delta"), out)
        {
            out.emit(who.other(actor(draft.agent.as_deref())), Fact::Alive);
        }
    }

    fn close(&mut self, who: Who, record: Value, out: &mut Out, is_over: &dyn Fn(&Draft) -> bool) {
        for draft in self.drafts.take(is_over) {
            self.publish(draft, who, record, out);
        }
    }

    fn publish(&mut self, draft: Draft, who: Who, record: Value, out: &mut Out) {
        let who = who.other(actor(draft.agent.as_deref()));
        match &draft.body {
            Body::Call(tool) => {
                self.answers.remove(&key_of(who));
                self.calls.start(who, &draft.id, tool, draft.text.as_str(), record, out);
            }
            Body::Message(_) if draft.text.as_str().trim().is_empty() => {}
            &Body::Message(kind) => {
                let scope = if kind == EntryKind::Prompt { "" } else { &self.id };
                out.header.record_id = Some(Key::of(scope).and(&draft.id).0);
                out.say(who, kind, draft.text.text(record));
                out.header.record_id = None;
                match kind {
                    EntryKind::Text => drop(self.answers.insert(key_of(who), draft.text.into_string())),
                    EntryKind::Prompt => self.prompt = Key::of("").and(&draft.id),
                    _ => {}
                }
            }
        }
    }

    fn note_model(&mut self, who: Who, record: Value, out: &mut Out) {
        if let Some(model) = tanstack(record).get("model").str()
            && self.tokens.note_model(key_of(who), model)
        {
            out.emit(who, Fact::Describe(Profile { model: Some(model), ..Profile::default() }));
        }
    }

    fn subagent(&mut self, kind: &[u8], who: Who, record: Value, out: &mut Out) {
        if who.agent == Actor::Main {
            return out.missing_id("an AG-UI subagent event has no subagentRunId");
        }
        let call = record.get("parentToolCallId").str();
        self.close(who, record, out, &|draft| draft.is_by(who) || (draft.is_chunked && call == Some(&draft.id)));
        let answer = self.answers.remove(&key_of(who));
        match kind {
            b"SUBAGENT_STARTED" => self.subagents.start(who, record, &mut self.calls, out),
            b"SUBAGENT_FINISHED" => self.subagents.finish(who, record, answer.as_deref(), &self.calls, out),
            _ => self.subagents.end(who, error_ending(record), out),
        }
    }

    /// Reads what a run's request adds to the conversation: all after the last reply.
    pub fn read_input(&mut self, main: Who, input: Value, out: &mut Out) {
        let messages = || input.get("messages").items().filter(|message| !message.get("subagentRunId").is_some());
        let last_reply = messages().enumerate().filter(|(_, message)| message.get("role").is("assistant")).last();
        for message in messages().skip(last_reply.map_or(0, |(index, _)| index + 1)) {
            match message.get("role").tag() {
                b"user" => self.read_prompt(main, message, out),
                b"tool" => self.calls.end_by_message(main, message, out),
                _ => {}
            }
        }
    }

    /// A snapshot repeats what was streamed, but is often the only place where the prompt is.
    fn read_snapshot(&mut self, main: Who, messages: Value, out: &mut Out) {
        let is_prompt = |message: &Value| message.get("role").is("user") && !message.get("subagentRunId").is_some();
        if let Some(prompt) = messages.items().filter(is_prompt).last() {
            let header = out.header.clone();
            if let Some(time) = self.started_at {
                (out.header.when, out.header.looks_back) = (When::Stated(time), true);
            }
            self.read_prompt(main, prompt, out);
            out.header = header;
        }
    }

    fn read_prompt(&mut self, main: Who, message: Value, out: &mut Out) {
        let id = Key::of("").and(message.get("id").str().unwrap_or_default());
        if std::mem::replace(&mut self.prompt, id) != id {
            out.header.record_id = Some(id.0);
            out.say(main, EntryKind::Prompt, Text::of(message.get("content")));
            out.header.record_id = None;
        }
    }

    fn finish(&mut self, kind: &[u8], main: Who, record: Value, out: &mut Out) {
        // TanStack AI dates it by the end of the reply, and sends it once the reply's calls have returned.
        if out.time().is_some() {
            out.header.when = out.time().max(self.previous).into();
        }
        self.close(main, record, out, &|_| true);
        self.tokens.read_totals(main, record.get("runId").str().unwrap_or(&self.id), record.get("usage"), out);
        let outcome = record.get("outcome");
        // Before 1.0, the outcome was a word.
        let ending = match outcome.get("type").or(outcome).tag() {
            _ if kind == b"RUN_ERROR" => Some(error_ending(record)),
            b"cancelled" => Some(Ending::new(Status::Stopped, Witness::Runtime)),
            b"interrupt" => None,
            _ if self.asked.is_some() || self.subagents.has_suspended() => None,
            // TanStack AI sends one for every reply of the main agent.
            b"" if tanstack(record).get("finishReason").is("tool_calls") => return,
            _ => Some(Ending::new(Status::Completed, Witness::Runtime)),
        };
        let answer = self.answers.remove(&key_of(main));
        match ending {
            Some(ending) => {
                if ending.outcome == Status::Stopped {
                    self.subagents.stop_all(main, out);
                } else if let Some(error) = ending.error {
                    out.say(main, EntryKind::Error, error);
                }
                let said = answer.as_deref().map(|answer| Text::derived(answer, record.missing()));
                let result =
                    Text::result(record.get("result")).or(said).filter(|_| ending.outcome == Status::Completed);
                out.emit(main, Fact::End(Ending { result, ..ending }));
                (self.calls, self.subagents, self.answers) = Default::default();
            }
            None => self.interrupt(main, outcome.get("interrupts"), out),
        }
        (self.asked, self.tokens) = Default::default();
        self.subagents.forget_suspensions();
    }

    /// The run is over, but its turn is not: another run will bring the answers.
    fn interrupt(&self, main: Who, interrupts: Value, out: &mut Out) {
        let mut main_waits = false;
        for interrupt in interrupts.items() {
            let who = main.other(actor(interrupt.get("subagentRunId").str()));
            let (call, reason) = (interrupt.get("toolCallId").str(), interrupt.get("reason"));
            let is_told_better =
                if who.agent == Actor::Main { self.asked.is_some() } else { self.subagents.is_suspended(who) };
            if call.is_some() || !is_told_better {
                let is_approval = (call.is_some() && !reason.is("input_required")) || reason.is("confirmation");
                let kind = if is_approval { WaitKind::Permission } else { WaitKind::Question };
                out.emit(who, Fact::Wait { kind, tool: call.and_then(|call| self.calls.tool_of(call)), call });
                main_waits |= who.agent == Actor::Main;
            }
        }
        if !main_waits {
            let for_children = self.subagents.has_suspended() || interrupts.items().next().is_some();
            let (kind, tool) = match &self.asked {
                Some((kind, tool)) => (*kind, tool.as_deref()),
                None => (if for_children { WaitKind::Yield } else { WaitKind::Question }, None),
            };
            out.emit(main, Fact::Wait { kind, tool, call: None });
        }
    }
}
