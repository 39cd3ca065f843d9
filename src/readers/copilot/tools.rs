//! Tool calls, and the requests by which they wait for a person.

use crate::event::{Fact, FileAction, FileUse, Spawn, Text, ToolEnd, ToolStart, WaitKind, Who};
use crate::hash::{Key, KeyMap, KeySet};
use crate::readers::Out;
use crate::readers::shared::editing::FileTools;
use crate::scan::{Value, fields};
use crate::view::ToolStatus;

const FILE_TOOLS: FileTools = FileTools {
    read: "view",
    write: "create",
    edit: "edit",
    path: "path",
    content: "file_text",
    old: "old_str",
    new: "new_str",
};

#[derive(Default)]
pub(super) struct Calls {
    open: KeyMap<Call>,
    /// The calls by which the client itself fetches a background agent's result. No model made them.
    clients_own: KeySet,
    /// The open requests, each with its call if it names one.
    requests: KeyMap<Option<String>>,
}

struct Call {
    tool: String,
    has_files: bool,
}

fn wait_of(tool: &str) -> Option<WaitKind> {
    match tool {
        "ask_user" => Some(WaitKind::Question),
        "exit_plan_mode" => Some(WaitKind::Plan),
        _ => None,
    }
}

impl Calls {
    pub fn note_requests(&mut self, reply: Value) {
        if !reply.get("model").is_some() && !reply.get("apiCallId").is_some() && !reply.get("interactionId").is_some() {
            let fetches = reply.get("toolRequests").items().filter(|request| request.get("name").is("read_agent"));
            self.clients_own.extend(fetches.filter_map(|request| request.get("toolCallId").str().map(Key::of)));
        }
    }

    pub fn start(&mut self, who: Who, data: Value, out: &mut Out) {
        fields!(data, id = "toolCallId", tool = "toolName", input = "arguments");
        let Some(id) = id.str() else { return out.missing_id("a Copilot tool call has no toolCallId") };
        if self.clients_own.contains(&Key::of(id)) {
            return;
        }
        let tool = tool.str().unwrap_or("unknown");
        let spawn = (tool == "task").then(|| Spawn {
            name: input.get("description").or(input.get("name")).str(),
            agent_type: input.get("agent_type").str(),
            task: Text::given(input.get("prompt")),
            background: input.get("mode").is("background"),
        });
        let start = ToolStart { id: Some(id), name: tool, input: Text::arguments(input), spawn, implied: false };
        out.emit(who, Fact::ToolStart(start));
        // Some models get the three file tools as the commands of one.
        let file_tool = match (tool, input.get("command").str()) {
            ("str_replace_editor", Some("str_replace" | "insert")) => FILE_TOOLS.edit,
            ("str_replace_editor", Some(command)) => command,
            _ => tool,
        };
        let has_files = FILE_TOOLS.tell(who, id, file_tool, input, out);
        self.open.insert(Key::of(id), Call { tool: tool.into(), has_files });
        if let Some(kind) = wait_of(tool) {
            out.emit(who, Fact::Wait { kind, tool: Some(tool), call: Some(id) });
        }
    }

    pub fn end(&mut self, who: Who, data: Value, out: &mut Out) {
        let Some(id) = data.get("toolCallId").str() else {
            return out.missing_id("a Copilot tool result has no toolCallId");
        };
        if self.clients_own.remove(&Key::of(id)) {
            return;
        }
        let has_files = self.open.remove(&Key::of(id)).is_some_and(|call| call.has_files);
        for edit in data.get("fileEdits").items().filter(|_| !has_files) {
            let action = match edit.get("kind").tag() {
                b"create" => FileAction::Write,
                b"delete" => FileAction::Delete,
                _ => FileAction::Edit,
            };
            if let Some(path) = edit.get("path").str() {
                out.emit(who, Fact::File(FileUse { done: true, ..FileUse::new(id, path, action) }));
            }
        }
        let (error, exit) = (data.get("error"), data.get("shellExecution").get("exitCode"));
        let has_failed = data.get("success").bool() == Some(false) || exit.number().is_some_and(|code| code != 0.0);
        let status = if has_failed { ToolStatus::Error } else { ToolStatus::Ok };
        let output = Text::of(error.get("message").or(data.get("result").get("content")));
        out.emit(who, Fact::ToolEnd(ToolEnd { id: Some(id), name: None, status, output, implied: false }));
    }

    pub fn ask(&mut self, event: &[u8], who: Who, data: Value, out: &mut Out) {
        let kind = match event {
            b"permission.requested" if !data.get("resolvedByHook").is_true() => WaitKind::Permission,
            b"user_input.requested" | b"elicitation.requested" => WaitKind::Question,
            b"exit_plan_mode.requested" => WaitKind::Plan,
            _ => return,
        };
        let call = data.get("permissionRequest").or(data).get("toolCallId").str();
        let tool = call.and_then(|call| self.open.get(&Key::of(call))).map(|call| call.tool.as_str());
        self.requests.insert(Key::of(data.get("requestId").raw()), call.map(Into::into));
        out.emit(who, Fact::Wait { kind, tool, call });
    }

    pub fn answer(&mut self, who: Who, data: Value, out: &mut Out) {
        if let Some(call) = self.requests.remove(&Key::of(data.get("requestId").raw())) {
            out.emit(who, call.as_deref().map_or(Fact::Resume, Fact::Answered));
        }
    }
}
