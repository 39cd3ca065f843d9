//! Tool calls. Their outputs have no flag for an error, so it is read from the events and the client's own words.

use super::children::Children;
use super::readable;
use crate::event::{Fact, Spawn, Text, ToolEnd, ToolStart, Who};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;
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
    /// JavaScript that calls other tools, whose events have ids of their own.
    Script,
    #[default]
    Other,
}

impl Calls {
    pub fn start(&mut self, who: Who, item: Value, out: &mut Out) {
        let (call, name) = (item.get("call_id"), item.get("name"));
        let (id, key) = (call.or(item.get("id")).str(), Key::of(call.tag()));
        let tool = match name.tag() {
            b"spawn_agent" => Tool::Spawn,
            b"followup_task" => Tool::FollowUp,
            b"exec" => Tool::Script,
            _ => Tool::Other,
        };
        if call.is_some() && self.open.insert(key, Call { tool, failed: false }).is_none() && tool == Tool::Script {
            self.open_scripts += 1;
            self.only_script = (self.open_scripts == 1).then_some((key, out.time().unwrap_or(0)));
        }
        // The service's own tools have no name: a `web_search_call` is a call of `web_search`.
        let kind = item.get("type").str().unwrap_or_default();
        let name = name.str().unwrap_or(kind.strip_suffix("_call").unwrap_or_default());
        item.get("arguments").or(item.get("input")).or(item.get("action")).embedded(|input| {
            let spawn = (tool == Tool::Spawn).then(|| Spawn {
                name: input.get("task_name").str(),
                agent_type: input.get("agent_type").str(),
                task: readable(input.get("message")),
                background: true,
            });
            let input = Text::arguments(input);
            out.emit(who, Fact::ToolStart(ToolStart { id, name, input, spawn, implied: false }));
        });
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
                children.link(who, receipt.get("agent_id"), receipt.missing(), call, out);
            });
        } else if head.starts_with("{\"output\":") {
            failed |= output.embedded(|shell| is_failing_code(shell.get("metadata").get("exit_code")));
        }
        let status = match () {
            () if head == "aborted" || head.starts_with("aborted by user") => ToolStatus::Interrupted,
            () if failed => ToolStatus::Error,
            () => ToolStatus::Ok,
        };
        let end = ToolEnd { id: Some(id), name: None, status, output: Text::of(output), implied: false };
        out.emit(who, Fact::ToolEnd(end));
    }

    /// Marks the open call that a failed command, patch or MCP call belongs to, if that can be told.
    pub fn note_failure(&mut self, envelope: Value, event: Value) {
        let failed = matches!(event.get("status").tag(), b"failed" | b"declined")
            || is_failing_code(event.get("exit_code"))
            || event.get("success").bool() == Some(false)
            || event.get("result").get("Err").is_some();
        if !failed {
            return;
        }
        let mut key = Key::of(event.get("call_id").or(event.get("id")).tag());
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

    pub fn is_follow_up(&self, call: Value) -> bool {
        self.open.get(&Key::of(call.tag())).is_some_and(|call| call.tool == Tool::FollowUp)
    }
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
