//! Claude Code's `--output-format stream-json`, which is also what the Agent SDK yields.

use super::message::{Line, Messages};
use super::tools::Tool;
use super::usage::{self, Counted};
use super::{compacted, cut_off, outcome, retry_notice, workflow};
use crate::event::{
    Actor, Cause, Ending, Fact, Profile, SessionInfo, Text, WaitKind, When, Who, Witness, WorkflowId, WorkflowInfo,
};
use crate::hash::{Key, KeyMap, KeySet, fingerprint};
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Status};

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Stream>::default()
}

#[derive(Default)]
struct Stream {
    messages: Messages,
    /// Control messages name no session.
    session: Option<String>,
    /// The subagents that have been started. Another start of one is a continuation.
    started: KeySet,
    /// The id of the reply that is being streamed in parts, with the call that its agent works for.
    partial: Option<(String, Vec<u8>)>,
    /// The main agent's model.
    model: Option<String>,
    /// The requests to the host that have had no answer in this source.
    requests: KeyMap<Request>,
}

struct Request {
    agent: Option<String>,
    call: Option<String>,
}

impl Reader for Stream {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(
            record,
            kind = "type",
            session = "session_id",
            agent = "agent_id",
            call = "parent_tool_use_id",
            uuid = "uuid",
            timestamp = "timestamp",
            written = "written_at",
            message = "message",
        );
        let kind = kind.tag();
        if matches!(kind, b"control_request" | b"control_response" | b"control_cancel_request") {
            self.control(record, out);
            return record.get("request").or(record.get("response")).is_object() || kind == b"control_cancel_request";
        }
        let known = matches!(
            kind,
            b"assistant" | b"user" | b"system" | b"result" | b"stream_event" | b"tool_progress" | b"rate_limit_event"
        );
        let Some(session) = session.str().filter(|_| known && !record.get("sessionId").is_some()) else { return false };
        if self.session.as_deref() != Some(session) {
            self.session = Some(session.to_owned());
        }
        out.header.when = timestamp.or(written).time().into();
        out.header.record_id = uuid.is_some().then(|| fingerprint(0, uuid.tag()));
        let (agent_id, call_id) = (agent.or(record.get("subagent_retry").get("agent_id")).str(), call.str());
        let actor = agent_id.map(Actor::Id).or(call_id.map(Actor::OfCall));
        let who = Who::main(session).other(actor.unwrap_or(Actor::Main));

        match kind {
            b"assistant" | b"user" => {
                if who.agent != Actor::Main {
                    let (name, call) = (record.get("task_description").str(), call_id);
                    out.emit(
                        who,
                        Fact::Describe(Profile { name, call, ..workflow::typed(record.get("subagent_type")) }),
                    );
                }
                let (tool_data, api_error) = (record.get("tool_use_result"), record.get("error").is_some());
                let line = Line { who, record, message, tool_data, api_error, opens: false, may_hide_end: false };
                if kind == b"user" { self.messages.user(&line, out) } else { self.messages.assistant(&line, out) }
            }
            b"system" => self.system(who, record, out),
            b"result" => self.turn_over(who.other(Actor::Main), record, out),
            b"stream_event" => self.partial(who, call, record.get("event"), out),
            b"tool_progress" if record.get("subagent_retry").is_object() => {
                let retry = record.get("subagent_retry");
                let text = Text::derived(retry_notice(retry.get("attempt"), retry.get("max_retries")), retry);
                out.emit(who, Fact::Message { kind: EntryKind::Notice, text });
            }
            // A heartbeat gives its own call as the parent, and that is no subagent.
            b"tool_progress" if !record.get("tool_name").is("Agent") && !matches!(who.agent, Actor::OfCall(_)) => {
                out.emit(who, answered(record));
            }
            _ => {}
        }
        true
    }
}

impl Stream {
    fn system(&mut self, who: Who, record: Value, out: &mut Out) {
        let notice = |text| Fact::Message { kind: EntryKind::Notice, text };
        match record.get("subtype").tag() {
            b"init" => {
                let (cwd, permission_mode) = (record.get("cwd").str(), record.get("permissionMode").str());
                out.emit(who, Fact::Session(SessionInfo { cwd, permission_mode, title: None }));
                out.emit(who, Fact::Describe(Profile { model: record.get("model").str(), ..Profile::default() }));
                out.start(who, Cause::Start);
                self.model = record.get("model").str().map(Into::into);
            }
            b"api_retry" => {
                out.emit(
                    who,
                    notice(Text::derived(retry_notice(record.get("attempt"), record.get("max_retries")), record)),
                );
            }
            b"compact_boundary" => compacted(who, record, out),
            b"permission_denied" => out.emit(who, answered(record)),
            subtype if subtype.starts_with(b"task_") => match record.get("task_id").str() {
                Some(task) => self.task(who.other(Actor::Main), subtype, task, record, out),
                None => out.missing_id("a task record has no task_id"),
            },
            _ => {}
        }
    }

    fn task(&mut self, main: Who, subtype: &[u8], task: &str, record: Value, out: &mut Out) {
        let (who, call) = (main.other(Actor::Id(task)), record.get("tool_use_id").str());
        let (call, id) = (call, WorkflowId { run: None, task: Some(task) });
        let (kind, key) = (record.get("task_type"), Key::of(task));
        match subtype {
            b"task_started" if kind.is("local_workflow") => {
                let name = record.get("workflow_name").str();
                out.emit(main, Fact::Workflow(WorkflowInfo { id, call, name, ..WorkflowInfo::default() }));
            }
            b"task_started" if kind.tag().ends_with(b"_agent") || record.get("subagent_type").is_some() => {
                let parent = record.get("parent_task_id").str();
                let profile = Profile {
                    name: record.get("description").str(),
                    task: Text::given(record.get("prompt")),
                    parent: parent.map(Actor::Id),
                    call,
                    background: record.get("is_backgrounded").is_true(),
                    ..workflow::typed(record.get("subagent_type"))
                };
                out.emit(who, Fact::Describe(profile));
                let cause = if self.started.insert(key) { Cause::Start } else { Cause::Continuation };
                out.emit(who, Fact::Start { cause, call });
            }
            b"task_progress" => {
                workflow::progress(main, id, record.get("workflow_progress"), out);
                if self.started.contains(&key) || record.get("subagent_type").is_some() {
                    out.emit(who, Fact::Alive);
                }
            }
            b"task_updated" => {
                let patch = record.get("patch");
                if patch.get("is_backgrounded").is_true() && self.started.contains(&key) {
                    out.emit(who, Fact::Describe(Profile { background: true, ..Profile::default() }));
                }
                if let Some(outcome) = outcome(patch.get("status").tag()) {
                    if out.header.when != When::Missing {
                        out.header.when = patch.get("end_time").time().map_or(out.header.when, When::Stated);
                    }
                    let error = Text::given(patch.get("error"));
                    let ending = Ending { error, ..Ending::new(outcome, Witness::Runtime) };
                    self.messages.children.background.end(main, task, ending, out);
                }
            }
            b"task_notification" => {
                if let Some(outcome) = outcome(record.get("status").tag()) {
                    // The summary of a stopped task is only its description.
                    let summary = Text::given(record.get("summary")).filter(|_| outcome != Status::Stopped);
                    let ending = Ending { call, ..Ending::new(outcome, Witness::Parent).saying(summary) };
                    self.messages.children.background.end(main, task, ending, out);
                }
            }
            _ => {}
        }
    }

    /// With partial messages, the stream does carry a reply's final counts.
    fn partial(&mut self, who: Who, call: Value, event: Value, out: &mut Out) {
        if event.get("type").is("message_start") {
            self.partial = event.get("message").get("id").str().map(|id| (id.to_owned(), call.raw().to_vec()));
        } else if event.get("type").is("message_delta")
            && event.get("usage").is_object()
            && let Some((id, _)) = self.partial.take_if(|(_, owner)| owner == call.raw())
        {
            usage::tell(who, Some(&id), None, event.get("usage"), Counted::AsDelta, out);
        }
    }

    fn turn_over(&self, main: Who, record: Value, out: &mut Out) {
        let by_model = record.get("modelUsage");
        usage::tell_costs(main, by_model, out);
        let own = by_model.members().find(|totals| self.model.as_deref() == Some(totals.key()));
        if let Some(limit) = own.and_then(|totals| totals.get("contextWindow").count()) {
            out.emit(main, Fact::ContextLimit(limit));
        }
        out.emit(main, Fact::End(turn_result(record)));
    }

    /// Reads a request that the client puts to its host, and the answer to it or its withdrawal.
    fn control(&mut self, record: Value, out: &mut Out) {
        let Some(main) = self.session.as_deref().map(Who::main) else { return };
        let request = record.get("request");
        let key = Key::of(record.get("request_id").or(record.get("response").get("request_id")).tag());
        let kind = match request.get("subtype").tag() {
            b"can_use_tool" => Tool::named(request.get("tool_name")).wait_kind(),
            b"elicitation" => WaitKind::Question,
            _ => {
                if let Some(Request { agent, call }) = self.requests.remove(&key) {
                    let who = main.other(agent.as_deref().map_or(Actor::Main, Actor::Id));
                    out.emit(who, call.as_deref().map_or(Fact::Resume, Fact::Answered));
                }
                return;
            }
        };
        let (agent, call) = (request.get("agent_id").str(), request.get("tool_use_id").str());
        self.requests.insert(key, Request { agent: agent.map(Into::into), call: call.map(Into::into) });
        let who = main.other(agent.map_or(Actor::Main, Actor::Id));
        out.emit(who, Fact::Wait { kind, tool: request.get("tool_name").str(), call });
    }
}

fn answered(record: Value) -> Fact {
    record.get("tool_use_id").str().map_or(Fact::Resume, Fact::Answered)
}

/// A failed turn can have the subtype `success`, so the reason and the flag decide.
fn turn_result(record: Value) -> Ending {
    if matches!(record.get("subtype").tag(), b"error_max_turns" | b"error_max_budget_usd") {
        return cut_off().saying(Text::given(record.get("errors")));
    }
    let outcome = if record.get("terminal_reason").tag().starts_with(b"aborted") {
        Status::Stopped
    } else if record.get("is_error").is_true() || record.get("subtype").tag().starts_with(b"error") {
        Status::Failed
    } else {
        Status::Completed
    };
    let text = Text::given(record.get("result").or(record.get("errors"))).filter(|_| outcome != Status::Stopped);
    Ending::new(outcome, Witness::Runtime).saying(Text::result(record.get("structured_output")).or(text))
}
