//! The items of a turn, as the app server sends them in camel case and `codex exec --json` in snake case.

use super::children::{Activity, Children};
use super::files::{self, PATCH_TOOL};
use super::held_start::is_users_command;
use super::{either, mcp_tool, readable, say_compacted, say_prompt};
use crate::event::{Actor, Cause, Fact, Spawn, Text, ToolEnd, ToolStart, Who};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{EntryKind, ToolStatus};

/// What must be remembered of one thread's items.
#[derive(Default)]
pub(super) struct Items {
    /// Oldest first.
    open: Vec<OpenCall>,
    last_reply: Option<String>,
    children: Children,
}

pub(super) struct OpenCall {
    pub id: String,
    pub tool: String,
}

impl Items {
    pub fn open_calls(&self) -> &[OpenCall] {
        &self.open
    }

    /// Forgets the turn, and gives its last reply.
    pub fn end_turn(&mut self) -> Option<String> {
        self.open.clear();
        self.last_reply.take()
    }

    pub fn start(&mut self, who: Who, id: &str, item: Value, out: &mut Out) {
        match tool_of(item) {
            Some(tool) => {
                emit_start(who, id, tool, item, false, out);
                self.open.push(OpenCall { id: id.into(), tool: tool.into() });
            }
            None if item.get("type").is("enteredReviewMode") && who.agent == Actor::Main => {
                out.start(who, Cause::Start)
            }
            None => out.emit(who, Fact::Alive),
        }
    }

    pub fn complete(&mut self, who: Who, id: &str, item: Value, out: &mut Out) {
        let text = item.get("text");
        match item.get("type").tag() {
            b"userMessage" => say_prompt(who, item.get("content"), out),
            b"agentMessage" | b"agent_message" | b"plan" => {
                self.last_reply = text.str().map(Into::into);
                out.say(who, EntryKind::Text, Text::of(text));
            }
            b"contextCompaction" => say_compacted(who, item, out),
            b"error" => out.say(who, EntryKind::Notice, Text::of(item.get("message"))),
            b"reasoning" => out.think(who, text.or(item.get("summary"))),
            _ => {}
        }
        if let Some(tool) = tool_of(item) {
            match self.open.iter().rposition(|call| call.id == id) {
                Some(index) => drop(self.open.remove(index)),
                None => emit_start(who, id, tool, item, true, out),
            }
            out.emit(who, tool_end(id, tool, item));
        }
        if let Some(activity) = Activity::of(item) {
            self.children.act(who, Activity { call: Some(id), ..activity }, item.get("startedAtMs"), out);
        }
    }
}

/// The tool that an item is a call of, named as the model calls it.
fn tool_of(item: Value<'_>) -> Option<&str> {
    let tool = item.get("tool");
    Some(match item.get("type").tag() {
        // The user's own command, typed after `!`.
        b"commandExecution" if is_users_command(item) => return None,
        b"commandExecution" | b"command_execution" => "exec_command",
        b"fileChange" | b"file_change" => PATCH_TOOL,
        b"mcpToolCall" | b"mcp_tool_call" => item.keep(mcp_tool(item.get("server").str()?, tool.str()?)),
        b"dynamicToolCall" => tool.str()?,
        b"webSearch" | b"web_search" => "web_search",
        b"imageView" => "view_image",
        b"imageGeneration" => "image_generation",
        b"sleep" => "sleep",
        b"collabAgentToolCall" | b"collab_tool_call" => match tool.tag() {
            b"wait" => "wait_agent",
            b"spawnAgent" => "spawn_agent",
            b"sendInput" => "send_input",
            b"resumeAgent" => "resume_agent",
            b"closeAgent" => "close_agent",
            b"sendMessage" => "send_message",
            b"followupTask" => "followup_task",
            b"interruptAgent" => "interrupt_agent",
            b"listAgents" => "list_agents",
            _ => tool.str()?,
        },
        b"subAgentActivity" => match item.get("kind").tag() {
            b"started" => "spawn_agent",
            b"interacted" => "send_message",
            b"interrupted" => "interrupt_agent",
            _ => return None,
        },
        _ => return None,
    })
}

fn emit_start(who: Who, id: &str, name: &str, item: Value, implied: bool, out: &mut Out) {
    let (changes, path) = (item.get("changes"), item.get("agentPath"));
    let input = if changes.is_array() {
        let files: Vec<_> = changes.items().filter_map(|change| change.get("path").str()).collect();
        Text::derived(files.join(", "), changes)
    } else if item.get("arguments").is_some() {
        Text::arguments(item.get("arguments"))
    } else {
        let telling = ["command", "query", "path", "prompt", "agentPath"].map(|key| item.get(key));
        Text::of(telling.into_iter().find(|value| value.is_string()).unwrap_or(item.missing()))
    };
    let spawn = (name == "spawn_agent").then(|| Spawn {
        name: path.str().and_then(|path| path.rsplit('/').next()),
        task: readable(item.get("prompt")),
        background: true,
        ..Spawn::default()
    });
    out.emit(who, Fact::ToolStart(ToolStart { id: Some(id), name, input, spawn, implied }));
    files::report(who, id, changes, false, out);
}

fn tool_end<'a>(id: &'a str, name: &'a str, item: Value<'a>) -> Fact<'a> {
    let (result, error) = (item.get("result"), item.get("error"));
    let failed = error.is_some()
        || item.get("success").bool() == Some(false)
        || either(item, "exit_code", "exitCode").number().is_some_and(|code| code != 0.0);
    let status = match item.get("status").tag() {
        b"interrupted" => ToolStatus::Interrupted,
        b"failed" | b"declined" => ToolStatus::Error,
        _ if failed => ToolStatus::Error,
        _ => ToolStatus::Ok,
    };
    let output = (either(item, "aggregated_output", "aggregatedOutput").or(error.get("message")))
        .or(result.get("content"))
        .or(item.get("contentItems"))
        .or(item.get("status"));
    Fact::ToolEnd(ToolEnd { id: Some(id), name: Some(name), status, output: Text::of(output), implied: false })
}
