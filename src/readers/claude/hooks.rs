//! Claude Code's hook payloads: bare, in a recorder's `{received_at | ts, payload}` wrapper, or as dashboard rows.

use super::hook_agents::{Agents, session_key};
use super::message::Messages;
use super::notification::is_notification;
use super::path::Ids;
use super::results::CallResult;
use super::tools::{Call, Tool};
use super::{lookalikes, team, tell_identity, turn_end, workflow};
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
    agents: Agents,
    messages: Messages,
    /// Whether this client sends `PermissionRequest` and `Elicitation`, which say more than the `Notification` of each.
    names_requests: bool,
    names_elicitations: bool,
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

    fn call(self) -> Call<'a> {
        Call::new(self.get("tool_use_id"), self.get("tool_name"), self.get("tool_input"))
    }

    fn said(self) -> Option<Text<'a>> {
        Text::given(self.get("last_assistant_message"))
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
        self.describe(name, hook, out);
        // A subagent's `prompt_id` may be a step ahead of its main agent's hooks.
        let turn = hook.get("prompt_id").str().filter(|_| agent.is_none()).map(Key::of);
        let last_turn = turn.and_then(|turn| self.agents.get(who).turn.replace(turn));
        if name == b"UserPromptSubmit" {
            self.prompt(hook, last_turn.is_some() && last_turn != turn, out);
        } else {
            self.dispatch(name, hook, out);
        }
    }

    fn describe(&mut self, name: &[u8], hook: Hook, out: &mut Out) {
        let (who, agent_type) = (hook.who, hook.get("agent_type"));
        if name != b"SubagentStop" {
            let permission_mode = hook.get("permission_mode").str().filter(|_| who.agent == Actor::Main);
            let info =
                SessionInfo { cwd: hook.get("cwd").str(), permission_mode, title: hook.get("session_title").str() };
            out.emit(who.other(Actor::Main), Fact::Session(info));
        }
        // A compaction helper's only trace is its stop, and a failure alone is no more than that.
        let with_end = matches!(name, b"SubagentStop" | b"StopFailure");
        let is_stray = with_end && who.agent != Actor::Main && agent_type.str().is_none();
        let typed = match (who.agent, agent_type.str()) {
            (Actor::Id(id), Some(name)) if team::is_named(id, name) => {
                self.messages.note_teammate(who);
                Profile { fallback_name: Some(name), ..team::teammate() }
            }
            _ => workflow::typed(agent_type),
        };
        if !is_stray {
            self.place(who, out);
        }
        out.emit(who, Fact::Describe(Profile { model: hook.get("model").str(), with_end, ..typed }));
        let limit = hook.get("context_window").get("context_window_size").count().filter(|_| !with_end);
        if let Some(limit) = limit.filter(|&limit| self.agents.get(who).context_limit.replace(limit) != Some(limit)) {
            out.emit(who, Fact::ContextLimit(limit));
        }
    }

    /// Notes the session that an agent is in now.
    fn place(&mut self, who: Who, out: &mut Out) {
        let session = session_key(who);
        if std::mem::replace(&mut self.agents.get(who).session, session) != session
            && let Actor::Id(id) = who.agent
        {
            tell_identity(who, id, out);
        }
    }

    /// A message that is typed in mid-turn has the running turn's `prompt_id`, so only a new one is a new turn.
    fn prompt(&mut self, hook: Hook, is_new_turn: bool, out: &mut Out) {
        let (who, prompt) = (hook.who, hook.get("prompt"));
        let cause = if is_new_turn { Cause::Attempt } else { Cause::Start };
        if is_new_turn {
            self.agents.get(who).calls.clear();
        }
        if is_notification(prompt) {
            self.messages.children.background.notified(who, prompt, false, out);
            self.messages.begin_turn(who.other(Actor::Main), cause, out);
        } else {
            self.messages.said(who, prompt, cause, out);
        }
    }

    fn dispatch(&mut self, name: &[u8], hook: Hook, out: &mut Out) {
        let who = hook.who;
        match name {
            b"SessionStart" if who.agent == Actor::Main && !hook.get("source").is("compact") => {
                out.emit(who, Fact::SessionStart);
            }
            // The process goes on, under another session.
            b"SessionEnd" if matches!(hook.get("reason").tag(), b"clear" | b"resume") => {
                self.agents.forget(who);
                out.emit(who.other(Actor::Main), Fact::SessionReplaced);
            }
            b"SessionEnd" => {
                self.agents.forget_session(who);
                out.emit(who.other(Actor::Main), Fact::SessionEnd);
            }
            b"MessageDisplay" if hook.get("delta").is_string() => {
                out.say(who, EntryKind::Text, Text::of(hook.get("delta")));
            }
            b"PreToolUse" => self.tool_start(hook, out),
            b"PostToolUse" => self.tool_end(hook, ToolStatus::Ok, out),
            b"PostToolUseFailure" if hook.get("is_interrupt").is_true() => {
                self.tool_end(hook, ToolStatus::Interrupted, out);
            }
            b"PostToolUseFailure" | b"PermissionDenied" => self.tool_end(hook, ToolStatus::Error, out),
            b"PostToolBatch" => hook.get("tool_calls").items().for_each(|call| self.batch_item(who, call, out)),
            b"PermissionRequest" => self.permission_request(hook, out),
            b"Elicitation" | b"ElicitationResult" => self.elicitation(hook, name == b"Elicitation", out),
            b"Notification" => self.notification(hook, out),
            b"SubagentStart" => {
                let is_addressed = self.addressed.remove(&Key::of(hook.get("agent_id").tag()));
                let is_woken = !self.agents.get(who).tasks.is_empty() || self.messages.is_teammate(who);
                out.start(who, if is_addressed || is_woken { Cause::Continuation } else { Cause::Start });
            }
            b"SubagentStop" => self.subagent_stop(hook, out),
            b"Stop" => {
                self.agents.get(who).calls.clear();
                self.background_tasks(who, hook.get("background_tasks"), out);
                self.messages.end(who, turn_end(Witness::Runtime).saying(hook.said()), out);
            }
            b"StopFailure" => {
                self.agents.forget(who);
                let error = hook.said().or(Text::given(hook.get("error")));
                out.emit(who, Fact::End(Ending::new(Status::Failed, Witness::Runtime).saying(error)));
            }
            b"Interrupt" => {
                self.agents.get(who).calls.clear();
                self.messages.interrupted(who, Witness::Runtime, out);
            }
            b"TeammateIdle" => {
                if who.agent != Actor::Main {
                    out.emit(who, Fact::Describe(team::teammate()));
                    self.messages.note_teammate(who);
                } else if team::join_from_pane(who, hook.get("teammate_name"), hook.get("team_name"), out) {
                    self.messages.note_teammate(who);
                }
            }
            b"PostCompact" => out.emit(who, Fact::Compacted),
            _ => out.emit(who, Fact::Alive),
        }
    }

    fn subagent_stop(&mut self, hook: Hook, out: &mut Out) {
        let who = hook.who;
        if let Some(run) = hook.get("agent_transcript_path").str().and_then(|path| Ids::of(path).run) {
            let workflow = Some(WorkflowId::run(&run));
            out.emit(who, Fact::Describe(Profile { workflow, with_end: true, ..workflow::member() }));
        }
        // No hook tells of the end of a command, but the list of all that still run does.
        let (agent, listed) = (self.agents.get(who), hook.get("background_tasks"));
        let is_over = |task: &mut String| !listed.items().any(|item| item.get("id").str() == Some(task));
        for task in agent.tasks.extract_if(.., is_over) {
            out.emit(who, Fact::Background { task: &task, running: false });
        }
        agent.is_listed = false;
        if agent.tasks.is_empty() {
            self.agents.forget(who);
        }
        self.messages.end(who, turn_end(Witness::Runtime).saying(hook.said()), out);
    }

    /// A background agent that is stopped fires no hook, and is only missing from the next list.
    fn background_tasks(&mut self, main: Who, tasks: Value, out: &mut Out) {
        if !tasks.is_array() {
            return;
        }
        let listed: KeySet = tasks.items().map(|task| Key::of(task.get("id").tag())).collect();
        let expected = self.agents.of_session(main).into_iter().filter(|agent| agent.is_listed);
        let missing: Vec<_> =
            expected.filter(|agent| !listed.contains(&Key::of(&agent.id))).map(|agent| agent.id.clone()).collect();
        for id in &missing {
            let who = main.other(Actor::Id(id));
            self.agents.forget(who);
            out.emit(who, Fact::End(Ending::new(Status::Stopped, Witness::Metadata)));
        }
        for task in tasks.items() {
            fields!(task, id = "id", kind = "type", agent_type = "agent_type", name = "name", about = "description");
            let Some(id) = id.str() else { continue };
            if kind.is("workflow") {
                let id = WorkflowId { run: None, task: Some(id) };
                out.emit(main, Fact::Workflow(WorkflowInfo { id, name: name.str(), ..WorkflowInfo::default() }));
            } else if kind.is("subagent") || agent_type.is_some() {
                let who = main.other(Actor::Id(id));
                self.place(who, out);
                self.agents.get(who).is_listed = true;
                out.emit(
                    who,
                    Fact::Describe(Profile { name: about.str(), background: true, ..workflow::typed(agent_type) }),
                );
            }
        }
    }

    fn permission_request(&mut self, hook: Hook, out: &mut Out) {
        self.names_requests = true;
        let Call { tool, name, input, .. } = hook.call();
        let (kind, name) = (tool.wait_kind(), name.str());
        if kind == WaitKind::Permission {
            let text = format!("Permission requested for {}", name.unwrap_or("a tool"));
            out.say(hook.who, EntryKind::Notice, Text::derived(text, input));
        }
        let call = self.agents.get(hook.who).calls.ask(name.unwrap_or_default(), input);
        out.emit(hook.who, Fact::Wait { kind, tool: name, call });
    }

    /// An MCP server asks in the course of a call to one of its tools, but the hook names only the server.
    fn elicitation(&mut self, hook: Hook, is_request: bool, out: &mut Out) {
        self.names_elicitations = true;
        let (server, named) = (hook.get("mcp_server_name").str().unwrap_or_default(), hook.get("agent_id").str());
        let agents = self.agents.of_session(hook.who);
        let mut callers = agents.iter().filter(|agent| named.is_none_or(|named| named == agent.id));
        let (who, open) = match callers.find_map(|agent| Some((agent.id.as_str(), agent.calls.to_server(server)?))) {
            Some(("", open)) => (hook.who.other(Actor::Main), Some(open)),
            Some((id, open)) => (hook.who.other(Actor::Id(id)), Some(open)),
            None => (hook.who, None),
        };
        let (tool, call) = (open.map(|open| open.tool.as_str()), open.and_then(|open| open.id.as_deref()));
        if is_request {
            out.say(who, EntryKind::Notice, Text::of(hook.get("message")));
            out.emit(who, Fact::Wait { kind: WaitKind::Question, tool, call });
        } else {
            out.emit(who, call.map_or(Fact::Resume, Fact::Answered));
        }
    }

    /// Older clients give a notification no type, and only its words tell of a permission.
    fn notification(&self, hook: Hook, out: &mut Out) {
        let (who, kind, message) = (hook.who, hook.get("notification_type"), hook.get("message"));
        const ASKS: &str = "Claude needs your permission";
        let asks = kind.is("permission_prompt") || (!kind.is_some() && message.text(ASKS.len()).text == ASKS);
        let wait = |kind| Fact::Wait { kind, tool: None, call: None };
        out.say(who, EntryKind::Notice, Text::of(message));
        if asks && !self.names_requests {
            out.emit(who, wait(WaitKind::Permission));
        } else if kind.is("elicitation_dialog") && !self.names_elicitations {
            out.emit(who, wait(WaitKind::Question));
        } else if kind.is("idle_prompt") && who.agent == Actor::Main {
            out.emit(who, Fact::AtPrompt);
        }
    }

    fn tool_start(&mut self, hook: Hook, out: &mut Out) {
        let call = hook.call();
        if call.tool == Tool::Send {
            self.addressed.insert(Key::of(call.input.get("to").tag()));
        }
        self.agents.get(hook.who).calls.open(call.id.str(), call.name.str().unwrap_or_default(), call.input);
        call.start(hook.who, false, out);
    }

    fn tool_end(&mut self, hook: Hook, status: ToolStatus, out: &mut Out) {
        let (who, call) = (hook.who, hook.call());
        let (id, name, tool) = (call.id.str(), call.name.str(), call.tool);
        let (data, error) = (hook.get("tool_response"), hook.get("error").or(hook.get("reason")));
        self.agents.get(who).calls.close(id, name.unwrap_or_default());
        if id.is_some() {
            let ended = out.header.when;
            if let (When::Stated(time), Some(duration)) = (ended, hook.get("duration_ms").number()) {
                out.header.when = When::Stated(time - (duration as i64).clamp(0, time));
            }
            call.start(who, true, out);
            out.header.when = ended;
        }
        // A skill that runs in a subagent has the result of a call that starts one.
        let tool = if call.name.is("Skill") { Tool::by_result(data) } else { tool };
        let result = CallResult { tool, call: id, status, data, text: error.or(data), waited: false };
        self.messages.children.read_result(who, &result, out);
        if let Some(task) = result.background_task().filter(|_| who.agent != Actor::Main) {
            self.agents.get(who).tasks.push(task.to_owned());
        }
        let shown = error.or(data.get("content")).or(data.get("stdout")).or(data.get("file").get("content")).or(data);
        out.emit(who, Fact::ToolEnd(ToolEnd { id, name, status, output: Text::of(shown), implied: false }));
        match tool {
            _ if status != ToolStatus::Ok => {}
            Tool::Send if team::approves_shutdown(call.input) => self.messages.shuts_down(who, out),
            _ if who.agent == Actor::Main => {}
            Tool::Handback => {
                self.messages.end(who, turn_end(Witness::Itself).saying(Text::given(call.input.get("message"))), out);
            }
            _ if call.name.is("StructuredOutput") => {
                out.emit(
                    who,
                    Fact::End(Ending::new(Status::Completed, Witness::Itself).saying(Text::result(call.input))),
                );
            }
            _ => {}
        }
    }

    /// A call that was denied or invalid is closed by its batch alone, which has no flag for an error.
    fn batch_item(&mut self, who: Who, call: Value, out: &mut Out) {
        const ERROR: &str = "<tool_use_error>";
        fields!(call, id = "tool_use_id", name = "tool_name", input = "tool_input", response = "tool_response");
        if !id.is_some() {
            return;
        }
        let denied = self.agents.get(who).calls.close(id.str(), name.str().unwrap_or_default());
        let status =
            if denied || response.text(ERROR.len()).text == ERROR { ToolStatus::Error } else { ToolStatus::Ok };
        Call::new(id, name, input).start(who, true, out);
        let end = ToolEnd { id: id.str(), name: name.str(), status, output: Text::of(response), implied: true };
        out.emit(who, Fact::ToolEnd(end));
    }
}
