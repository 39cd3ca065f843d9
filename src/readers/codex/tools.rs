//! Tool calls. Their outputs have no flag for an error, so it is read from the events and the client's own words.

use super::children::Children;
use super::files::{self, PATCH_TOOL};
use super::{QUESTION_TOOL, mcp_tool, readable};
use crate::event::{Fact, Spawn, Text, ToolEnd, ToolStart, WaitKind, Who};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;
use crate::readers::shared::patch;
use crate::scan::Value;
use crate::view::{Millis, ToolStatus};

/// How the client begins the output of a call that did not work.
const REFUSALS: [&str; 7] = [
    "Script failed",
    "exec_command failed",
    "write_stdin failed",
    "apply_patch verification failed",
    "failed to parse function arguments",
    "unsupported call",
    "unsupported custom tool call",
];

#[derive(Default)]
pub(super) struct Calls {
    open: KeyMap<Call>,
    open_scripts: u32,
    /// The script that is running, and since when, unless it has overlapped another.
    only_script: Option<(Key, Millis)>,
    /// The id of the script that began last.
    latest_script: Option<String>,
}

#[derive(Default)]
struct Call {
    tool: Tool,
    failed: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tool {
    Spawn,
    FollowUp,
    Patch,
    /// JavaScript that calls other tools, whose events have ids of their own.
    Script,
    #[default]
    Other,
}

impl Calls {
    pub fn start(&mut self, who: Who, item: Value, auto_review: bool, out: &mut Out) {
        let (call, name) = (item.get("call_id"), item.get("name"));
        let (id, key) = (call.or(item.get("id")).str(), Key::of(call.tag()));
        let tool = match name.tag() {
            b"spawn_agent" => Tool::Spawn,
            b"followup_task" => Tool::FollowUp,
            b"exec" => Tool::Script,
            _ if name.is(PATCH_TOOL) => Tool::Patch,
            _ => Tool::Other,
        };
        if call.is_some() && self.open.insert(key, Call { tool, failed: false }).is_none() && tool == Tool::Script {
            self.open_scripts += 1;
            self.latest_script = id.map(Into::into);
            self.only_script = (self.open_scripts == 1).then_some((key, out.time().unwrap_or(0)));
        }
        // The service's own tools have no name: a `web_search_call` is a call of `web_search`.
        let kind = item.get("type").str().unwrap_or_default();
        let name = name.str().unwrap_or(kind.strip_suffix("_call").unwrap_or_default());
        let server = item.get("namespace").str().and_then(|namespace| namespace.strip_prefix("mcp__"));
        let name = server.map_or(name, |server| item.keep(mcp_tool(server.trim_end_matches('_'), name)));
        item.get("arguments").or(item.get("input")).or(item.get("action")).embedded(|input| {
            emit_start(who, id, name, input, false, out);
        });
        if let Some(kind) = asks_for(name).filter(|&kind| kind == WaitKind::Question || !auto_review) {
            out.emit(who, Fact::Wait { kind, tool: Some(name), call: id });
        }
        if !call.is_some() {
            let status = if item.get("status").is("failed") { ToolStatus::Error } else { ToolStatus::Ok };
            let output = Text::of(item.get("status"));
            out.emit(who, Fact::ToolEnd(ToolEnd { id, name: Some(name), status, output, implied: false }));
        }
    }

    pub fn end(&mut self, who: Who, item: Value, children: &mut Children, out: &mut Out) {
        let (call, output) = (item.get("call_id"), item.get("output").or(item.get("tools")));
        let Some(id) = call.str() else { return out.missing_id("a Codex tool output has no call_id") };
        let Call { tool, failed } = self.open.remove(&Key::of(call.tag())).unwrap_or_default();
        if tool == Tool::Script {
            (self.open_scripts, self.only_script) = (self.open_scripts.saturating_sub(1), None);
        }
        let head = output.text(200).text;
        let mut failed = failed || tells_of_failure(&head);
        if tool == Tool::Spawn {
            output.embedded(|receipt| {
                failed |= !receipt.is_object();
                if let Some(child) = receipt.get("agent_id").str() {
                    children.link(who, child, None, Some(id), out);
                }
            });
        } else if head.starts_with("{\"output\":") {
            failed |= output.embedded(|shell| is_failing_code(shell.get("metadata").get("exit_code")));
        }
        let status = match () {
            () if was_aborted(&head) => ToolStatus::Interrupted,
            () if failed => ToolStatus::Error,
            () => ToolStatus::Ok,
        };
        let end = ToolEnd { id: Some(id), name: None, status, output: Text::of(output), implied: false };
        out.emit(who, Fact::ToolEnd(end));
    }

    /// Reads the end of a command, a patch or an MCP call. A failure goes to its open call, if that can be told.
    pub fn note_outcome(&mut self, who: Who, envelope: Value, event: Value, out: &mut Out) {
        let Some(id) = event.get("call_id").or(event.get("id")).str() else { return };
        let mut key = Key::of(id);
        // Hooks tie a wait to the command inside a script, and are silent if that is refused.
        if self.open_scripts > 0 && event.get("status").is_some() && !self.open.contains_key(&key) {
            out.emit(who, Fact::Answered(id));
        }
        let failed = matches!(event.get("status").tag(), b"failed" | b"declined")
            || is_failing_code(event.get("exit_code"))
            || event.get("success").bool() == Some(false)
            || event.get("result").get("Err").is_some();
        if !failed {
            return self.note_patch(who, id, event, out);
        }
        // A command can outlive its script, and end while the next one runs.
        if let Some((script, since)) = self.only_script
            && !self.open.contains_key(&key)
            && envelope.get("started_at_ms").time().is_none_or(|started| started >= since)
        {
            key = script;
        }
        if let Some(call) = self.open.get_mut(&key) {
            call.failed = true;
        }
    }

    /// A script or a command may apply a patch too, and only the patch's end shows what it changed.
    fn note_patch(&self, who: Who, id: &str, event: Value, out: &mut Out) {
        if !matches!(event.get("type").tag(), b"FileChange" | b"patch_apply_end") {
            return;
        }
        let call = match self.open.get(&Key::of(id)) {
            Some(call) if call.tool == Tool::Patch => return,
            Some(_) => id,
            None => self.latest_script.as_deref().unwrap_or(id),
        };
        files::report(who, call, event.get("changes"), true, out);
    }

    pub fn is_follow_up(&self, call: Option<&str>) -> bool {
        call.and_then(|call| self.open.get(&Key::of(call))).is_some_and(|call| call.tool == Tool::FollowUp)
    }
}

/// Emits the start of a call whose input is as the model gave it.
pub(super) fn emit_start(who: Who, id: Option<&str>, name: &str, input: Value, implied: bool, out: &mut Out) {
    let (spawn, changes) = ((name == "spawn_agent").then(|| spawn_of(input)), files::requested(name, input));
    let shown = patch::summary(&changes, input).unwrap_or_else(|| Text::arguments(input));
    out.emit(who, Fact::ToolStart(ToolStart { id, name, input: shown, spawn, implied }));
    if let Some(call) = id {
        changes.iter().for_each(|change| change.emit(who, call, input, out));
    }
}

fn spawn_of(input: Value) -> Spawn {
    Spawn {
        name: input.get("task_name").str(),
        agent_type: input.get("agent_type").str(),
        task: readable(input.get("message")),
        background: true,
    }
}

/// What an open call of this tool waits for, if its whole purpose is to ask.
pub(super) fn asks_for(tool: &str) -> Option<WaitKind> {
    match tool {
        QUESTION_TOOL => Some(WaitKind::Question),
        "request_permissions" => Some(WaitKind::Permission),
        _ => None,
    }
}

/// The client's words for an aborted call stand alone, or after the time that it took.
fn was_aborted(head: &str) -> bool {
    let words = head.split_once('\n').filter(|_| head.starts_with("Wall time")).map_or(head, |(_, rest)| rest);
    words == "aborted" || words.starts_with("aborted by user")
}

fn is_failing_code(code: Value) -> bool {
    code.number().is_some_and(|code| code != 0.0)
}

/// Only the lines before `Output:` are the client's.
fn tells_of_failure(head: &str) -> bool {
    let is_command = ["Chunk ID: ", "Wall time: ", "Exit code: "].iter().any(|first| head.starts_with(first));
    let mut lines = head.split('\n').take_while(|line| is_command && *line != "Output:");
    let code =
        lines.find_map(|line| line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: ")));
    code.is_some_and(|code| code != "0") || REFUSALS.iter().any(|refusal| head.starts_with(refusal))
}
