//! Claude Code's hook payloads: bare, in a recorder's `{received_at | ts, payload}` wrapper, or as dashboard rows.

use super::path::Ids;
use super::tools::{self, Outcome, Tool};
use super::{lookalikes, notification, workflow};
use crate::event::{
    Actor, Cause, Channel, Ending, Fact, Profile, SessionInfo, Text, ToolEnd, WaitKind, When, Who, Witness, WorkflowId,
    WorkflowInfo,
};
use crate::hash::{Key, KeySet};
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Status, ToolStatus};

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Hooks>::default()
}

#[derive(Default)]
struct Hooks {
    /// The tools that asked for a permission and have not run, by agent.
    unanswered: KeySet,
    /// Whether this client sends `PermissionRequest`, which unlike `Notification` names the agent.
    names_requests: bool,
    /// The agents that have been sent a message. The next start of one is a continuation, not a retry.
    addressed: KeySet,
}

/// A payload, and the row around it, either of which may hold a field.
#[derive(Clone, Copy)]
struct Hook<'a> {
    payload: Value<'a>,
    row: Value<'a>,
    who: Who<'a>,
}

impl<'a> Hook<'a> {
    fn get(self, key: &str) -> Value<'a> {
        match self.payload.get(key) {
            value if value.is_some() => value,
            _ => self.row.get(key),
        }
    }

    fn permission_key(self, tool: Value) -> Key {
        Key::of(self.get("session_id").tag()).and(self.get("agent_id").tag()).and(tool.tag())
    }
}

impl Reader for Hooks {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(
            record,
            payload = "payload",
            received = "received_at",
            ts = "ts",
            inserted = "inserted_at",
            timestamp = "timestamp",
        );
        let time = received.or(ts).or(inserted).or(timestamp);
        let mut read = |payload: Value<'_>| {
            let hook = Hook { payload, row: record, who: Who::main("") };
            let name = hook.get("hook_event_name").or(hook.get("hook_event_type"));
            let is_ours = name.is_string() && !lookalikes::is_foreign_hook(name.tag(), payload);
            if is_ours {
                out.header.channel = Channel::Hook;
                out.header.when = time.or(payload.get("timestamp")).time().into();
                self.identify(name.tag(), hook, out);
            }
            is_ours
        };
        if payload.is_some() { payload.embedded(read) } else { read(record) }
    }
}

impl Hooks {
    fn identify(&mut self, name: &[u8], hook: Hook, out: &mut Out) {
        let Some(session) = hook.get("session_id").str() else { return out.missing_id("a hook has no session_id") };
        let agent = hook.get("agent_id").str().filter(|agent| !agent.trim().is_empty());
        if agent.is_none() && matches!(name, b"SubagentStart" | b"SubagentStop") {
            return out.missing_id("a SubagentStart or SubagentStop has no agent_id");
        }
        let who = Who::main(session).other(agent.map_or(Actor::Main, Actor::Id));
        let hook = Hook { who, ..hook };
        if name != b"SubagentStop" {
            let permission_mode = hook.get("permission_mode").str().filter(|_| agent.is_none());
            let info = SessionInfo { cwd: hook.get("cwd").str(), permission_mode, title: None };
            out.emit(who.other(Actor::Main), Fact::Session(info));
        }
        // A compaction helper's only trace is its stop, and a failure alone is no more than that.
        let with_end = matches!(name, b"SubagentStop" | b"StopFailure");
        let profile = Profile { model: hook.get("model").str(), with_end, ..workflow::typed(hook.get("agent_type")) };
        out.emit(who, Fact::Describe(profile));
        self.dispatch(name, hook, out);
    }

    fn dispatch(&mut self, name: &[u8], hook: Hook, out: &mut Out) {
        let who = hook.who;
        let notice = |text| Fact::Message { kind: EntryKind::Notice, text };
        let said = || Text::given(hook.get("last_assistant_message"));
        match name {
            b"SessionStart" if who.agent == Actor::Main && !hook.get("source").is("compact") => {
                out.emit(who, Fact::SessionStart);
            }
            b"SessionEnd" => out.emit(who.other(Actor::Main), Fact::SessionEnd),
            b"UserPromptSubmit" => {
                let prompt = hook.get("prompt");
                if notification::read(who, prompt, false, out) {
                    out.emit(who.other(Actor::Main), Fact::Start { cause: Cause::Start, call: None });
                } else {
                    out.emit(who, Fact::Message { kind: EntryKind::Prompt, text: Text::of(prompt) });
                }
            }
            b"MessageDisplay" if hook.get("delta").is_string() => {
                out.emit(who, Fact::Message { kind: EntryKind::Text, text: Text::of(hook.get("delta")) });
            }
            b"PreToolUse" => {
                if Tool::named(hook.get("tool_name")) == Tool::Send {
                    self.addressed.insert(Key::of(hook.get("tool_input").get("to").tag()));
                }
                out.emit(
                    who,
                    tools::start(hook.get("tool_use_id"), hook.get("tool_name"), hook.get("tool_input"), false),
                );
            }
            b"PostToolUse" => self.tool_end(hook, ToolStatus::Ok, out),
            b"PostToolUseFailure" if hook.get("is_interrupt").is_true() => {
                self.tool_end(hook, ToolStatus::Interrupted, out)
            }
            b"PostToolUseFailure" => self.tool_end(hook, ToolStatus::Error, out),
            b"PostToolBatch" => hook.get("tool_calls").items().for_each(|call| self.batch_item(hook, call, out)),
            b"PermissionRequest" => {
                self.names_requests = true;
                self.unanswered.insert(hook.permission_key(hook.get("tool_name")));
                let tool = hook.get("tool_name").str();
                let text = format!("Permission requested for {}", tool.unwrap_or("a tool"));
                out.emit(who, notice(Text::derived(text, hook.get("tool_input"))));
                out.emit(who, Fact::Wait { kind: WaitKind::Permission, tool, call: None });
            }
            b"Notification" => {
                out.emit(who, notice(Text::of(hook.get("message"))));
                if hook.get("notification_type").is("permission_prompt") && !self.names_requests {
                    out.emit(who, Fact::Wait { kind: WaitKind::Permission, tool: None, call: None });
                }
            }
            b"SubagentStart" => {
                let is_addressed = self.addressed.remove(&Key::of(hook.get("agent_id").tag()));
                out.start(who, if is_addressed { Cause::Continuation } else { Cause::Start });
            }
            b"SubagentStop" => {
                if let Some(run) = hook.get("agent_transcript_path").str().and_then(|path| Ids::of(path).run) {
                    let workflow = Some(WorkflowId::run(&run));
                    out.emit(who, Fact::Describe(Profile { workflow, with_end: true, ..workflow::member() }));
                }
                out.emit(who, Fact::End(Ending::new(Status::Completed, Witness::Runtime).saying(said())));
            }
            b"Stop" => {
                hook.get("background_tasks").items().for_each(|task| background_task(who, task, out));
                out.emit(who, Fact::End(Ending::new(Status::Completed, Witness::Runtime).saying(said())));
            }
            b"StopFailure" => {
                let error = said().or(Text::given(hook.get("error")));
                out.emit(who, Fact::End(Ending::new(Status::Failed, Witness::Runtime).saying(error)));
            }
            _ => out.emit(who, Fact::Alive),
        }
    }

    fn tool_end(&mut self, hook: Hook, status: ToolStatus, out: &mut Out) {
        let (id, name, input) = (hook.get("tool_use_id"), hook.get("tool_name"), hook.get("tool_input"));
        let (data, error, tool) = (hook.get("tool_response"), hook.get("error"), Tool::named(name));
        if !self.unanswered.is_empty() {
            self.unanswered.remove(&hook.permission_key(name));
        }
        if id.is_some() {
            let ended = out.header.when;
            if let (When::Stated(time), Some(duration)) = (ended, hook.get("duration_ms").number()) {
                out.header.when = When::Stated(time - (duration as i64).clamp(0, time));
            }
            out.emit(hook.who, tools::start(id, name, input, true));
            out.header.when = ended;
        }
        let id = id.str();
        tools::result(hook.who, tool, &Outcome { call: id, status, data, text: error.or(data), waited: false }, out);
        let shown = error.or(data.get("content")).or(data.get("stdout")).or(data.get("file").get("content")).or(data);
        out.emit(
            hook.who,
            Fact::ToolEnd(ToolEnd { id, name: name.str(), status, output: Text::of(shown), implied: false }),
        );
        if name.is("StructuredOutput") && status == ToolStatus::Ok && hook.who.agent != Actor::Main {
            out.emit(hook.who, Fact::End(Ending::new(Status::Completed, Witness::Itself).saying(Text::result(input))));
        }
    }

    /// A call that was denied or invalid is closed by its batch alone, which has no flag for an error.
    fn batch_item(&mut self, hook: Hook, call: Value, out: &mut Out) {
        const ERROR: &str = "<tool_use_error>";
        fields!(call, id = "tool_use_id", name = "tool_name", input = "tool_input", response = "tool_response");
        if !id.is_some() {
            return;
        }
        let denied = self.unanswered.remove(&hook.permission_key(name));
        let status =
            if denied || response.text(ERROR.len()).text == ERROR { ToolStatus::Error } else { ToolStatus::Ok };
        out.emit(hook.who, tools::start(id, name, input, true));
        let end = ToolEnd { id: id.str(), name: name.str(), status, output: Text::of(response), implied: true };
        out.emit(hook.who, Fact::ToolEnd(end));
    }
}

fn background_task(main: Who, task: Value, out: &mut Out) {
    let Some(id) = task.get("id").str() else { return };
    if task.get("type").is("workflow") {
        let id = WorkflowId { run: None, task: Some(id) };
        out.emit(main, Fact::Workflow(WorkflowInfo { id, name: task.get("name").str(), ..WorkflowInfo::default() }));
    } else if task.get("type").is("subagent") || task.get("agent_type").is_some() {
        let name = task.get("description").str();
        let profile = Profile { name, background: true, ..workflow::typed(task.get("agent_type")) };
        out.emit(main.other(Actor::Id(id)), Fact::Describe(profile));
    }
}
