//! Tool calls. A call begins when its arguments are whole, and ends with its result, which has no flag for an error.

use super::{key_of, tanstack};
use crate::event::{Actor, Fact, Text, ToolEnd, ToolStart, When, Who};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;
use crate::scan::{Value, with_json};
use crate::view::ToolStatus;

/// The arguments in which tools that start a subagent take its task, the likeliest first.
const TASK_KEYS: [&str; 7] = ["prompt", "task", "description", "message", "query", "input", "request"];
/// How many results are held for a thread that has not been named yet, and how much of each.
const MAX_HELD: usize = 1_000;
const MAX_HELD_BYTES: usize = 4_096;

#[derive(Default)]
pub(super) struct Calls {
    open: KeyMap<Call>,
    held: Vec<HeldResult>,
}

pub(super) struct Call {
    pub id: String,
    pub tool: String,
    pub caller: Key,
    /// What it asks for, should it turn out to start a subagent.
    pub task: Option<String>,
    pub has_subagent: bool,
    has_failed: bool,
}

/// TanStack AI sends the results that an approval led to before it says which thread the run is of.
struct HeldResult {
    call: String,
    status: ToolStatus,
    output: String,
    when: When,
}

impl Calls {
    pub fn start(&mut self, who: Who, id: &str, tool: &str, arguments: &str, record: Value, out: &mut Out) {
        let task_in = |input: Value| {
            let task = TASK_KEYS.iter().map(|key| input.get(key)).find(|task| task.is_string());
            task.map(|task| task.text(usize::MAX).text)
        };
        // A resumed run of LangGraph sends its open calls again.
        self.open.entry(Key::of(id)).or_insert_with(|| Call {
            id: id.into(),
            tool: tool.into(),
            caller: key_of(who),
            task: with_json(arguments.as_bytes(), task_in).flatten(),
            has_subagent: false,
            has_failed: false,
        });
        let mut start = |input: Text<'_>| {
            out.emit(who, Fact::ToolStart(ToolStart { id: Some(id), name: tool, input, spawn: None, implied: false }));
        };
        match tanstack(record).get("args") {
            whole if whole.is_some() && record.get("toolCallId").str() == Some(id) => {
                whole.embedded(|input| start(Text::arguments(input)));
            }
            _ => start(Text::derived(arguments, record.missing())),
        }
    }

    pub fn end(&mut self, who: Who, record: Value, out: &mut Out) {
        let Some(id) = record.get("toolCallId").str() else {
            return out.missing_id("an AG-UI tool result has no toolCallId");
        };
        let has_failed = self.open.remove(&Key::of(id)).is_some_and(|call| call.has_failed);
        let status = match tanstack(record).get("toolResultOutcome").tag() {
            b"cancelled" => ToolStatus::Interrupted,
            b"denied" => ToolStatus::Error,
            _ if has_failed || tanstack(record).get("state").is("output-error") => ToolStatus::Error,
            _ => ToolStatus::Ok,
        };
        let output = Text::of(record.get("content"));
        if who.session.is_some() || who.agent != Actor::Main {
            out.emit(who, Fact::ToolEnd(ToolEnd { id: Some(id), name: None, status, output, implied: false }));
        } else if self.held.len() < MAX_HELD {
            let output = output.take(MAX_HELD_BYTES);
            if output.cut {
                out.limit("an AG-UI tool result that came before its RUN_STARTED was cut at 4 KiB");
            }
            let output = output.text;
            self.held.push(HeldResult { call: id.into(), status, output, when: out.header.when });
        } else {
            out.limit("over 1,000 AG-UI tool results came before any RUN_STARTED, and this one was dropped");
        }
    }

    /// A frontend runs its own tools, and sends their results with its next request.
    pub fn end_by_message(&mut self, main: Who, message: Value, out: &mut Out) {
        let Some(id) = message.get("toolCallId").str() else { return };
        self.open.remove(&Key::of(id));
        let error = message.get("error");
        let status = if error.is_some() { ToolStatus::Error } else { ToolStatus::Ok };
        let output = Text::of(error.or(message.get("content")));
        out.emit(main, Fact::ToolEnd(ToolEnd { id: Some(id), name: None, status, output, implied: true }));
    }

    /// Emits the results that were held, now that `record` has named their thread.
    pub fn release(&mut self, main: Who, record: Value, out: &mut Out) {
        let header = out.header.clone();
        for HeldResult { call, status, output, when } in std::mem::take(&mut self.held) {
            (out.header.when, out.header.looks_back) = (when, true);
            let output = Text::derived(output.as_str(), record.missing());
            out.emit(main, Fact::ToolEnd(ToolEnd { id: Some(&call), name: None, status, output, implied: false }));
        }
        out.header = header;
    }

    /// LangGraph tells of a failure only in its own event, which comes before the result.
    pub fn note_raw(&mut self, event: Value) {
        let output = event.get("data").get("output");
        if event.get("event").is("on_tool_end")
            && output.get("status").is("error")
            && let Some(call) = output.get("tool_call_id").str().and_then(|id| self.get_mut(id))
        {
            call.has_failed = true;
        }
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Call> {
        self.open.get_mut(&Key::of(id))
    }

    pub fn tool_of(&self, id: &str) -> Option<&str> {
        self.open.get(&Key::of(id)).map(|call| call.tool.as_str())
    }

    /// An agent's calls that have no result and have started no subagent.
    pub fn unanswered(&self, agent: Key) -> impl Iterator<Item = &Call> {
        self.open.values().filter(move |call| call.caller == agent && !call.has_subagent)
    }
}
