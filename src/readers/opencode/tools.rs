//! Tool calls, and the subagents that `task` starts.

use super::session::date_back;
use crate::event::{Actor, Cause, Ending, Fact, Profile, Spawn, Text, ToolEnd, ToolStart, WaitKind, Who, Witness};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;
use crate::readers::shared::editing::FileTools;
use crate::scan::{Value, fields};
use crate::view::{Status, ToolStatus};

const FILE_TOOLS: FileTools = FileTools {
    read: "read",
    write: "write",
    edit: "edit",
    path: "filePath",
    content: "content",
    old: "oldString",
    new: "newString",
};
/// A provider's id for a call that is shorter than this is likely a counter, such as `call_0`.
const MIN_RANDOM_ID: usize = 9;

/// The tools of a session's running calls.
#[derive(Default)]
pub(super) struct Calls(KeyMap<String>);

/// The id of the call that a part or a request names. Some providers number calls, in each session anew.
pub(super) fn call_id(of: Value<'_>) -> Option<&str> {
    let id = of.get("callID").str()?;
    let is_counter = id.len() < MIN_RANDOM_ID || id.contains(':');
    Some(match of.get("messageID").str() {
        Some(message) if is_counter => of.keep(format!("{message}/{id}")),
        _ => id,
    })
}

/// What a tool asks of a person.
pub(super) fn wait_of(tool: &str) -> Option<WaitKind> {
    match tool {
        "question" => Some(WaitKind::Question),
        "plan_exit" => Some(WaitKind::Plan),
        _ => None,
    }
}

impl Calls {
    pub fn tool_of(&self, call: &str) -> Option<&str> {
        self.0.get(&Key::of(call)).map(String::as_str)
    }

    /// Returns the session that the call has started.
    pub fn read<'a>(&mut self, who: Who, part: Value<'a>, out: &mut Out) -> Option<&'a str> {
        let (tool, state) = (part.get("tool").str().unwrap_or("unknown"), part.get("state"));
        fields!(state, status = "status", input = "input", about = "metadata", time = "time");
        let Some(call) = call_id(part) else {
            out.missing_id("an opencode tool part has no callID");
            return None;
        };
        let is_over = match status.tag() {
            b"completed" | b"error" => true,
            b"running" => false,
            _ => return None,
        };
        let is_new =
            if is_over { self.0.remove(&Key::of(call)) } else { self.0.insert(Key::of(call), tool.into()) }.is_none();
        let child = about.get("sessionId").str().filter(|_| tool == "task");
        let task = child.map(|id| Task { child: who.other(Actor::Global(id)), id, call, state });

        let header = out.header.clone();
        date_back(time.get("start"), out);
        if is_new {
            start(who, call, tool, input, out);
            if let Some(kind) = wait_of(tool).filter(|_| !is_over) {
                out.emit(who, Fact::Wait { kind, tool: Some(tool), call: Some(call) });
            }
        }
        out.header.record_id = Some(Key::of(call).0);
        if let Some(task) = &task {
            task.describe(is_new && is_over, out);
        }
        if is_over {
            out.date(time.get("end"));
            let (status, output) = (status_of(state), state.get("error").or(state.get("output")));
            if let Some(task) = &task {
                task.end(status, output, out);
            }
            let (id, name, output) = (Some(call), Some(tool), Text::of(output));
            out.emit(who, Fact::ToolEnd(ToolEnd { id, name, status, output, implied: false }));
        }
        out.header = header;
        child
    }
}

fn start(who: Who, call: &str, tool: &str, input: Value, out: &mut Out) {
    let spawn = (tool == "task" && input.get("task_id").str().is_none()).then(|| Spawn {
        name: input.get("description").str(),
        agent_type: input.get("subagent_type").str(),
        task: Text::given(input.get("prompt")),
        background: input.get("background").is_true(),
    });
    let start = ToolStart { id: Some(call), name: tool, input: Text::arguments(input), spawn, implied: false };
    out.emit(who, Fact::ToolStart(start));
    FILE_TOOLS.tell(who, call, tool, input, out);
}

fn status_of(state: Value) -> ToolStatus {
    let (error, about) = (state.get("error"), state.get("metadata"));
    // A command that was killed has null for its exit status.
    let exit = about.get("exit");
    match () {
        () if about.get("interrupted").is_true() || (exit.is_present() && !exit.is_some()) => ToolStatus::Interrupted,
        () if error.is("Task cancelled") || error.is("Tool execution aborted") => ToolStatus::Interrupted,
        () if state.get("status").is("error") || exit.number().is_some_and(|code| code != 0.0) => ToolStatus::Error,
        () => ToolStatus::Ok,
    }
}

/// A call of `task` that has named its session.
struct Task<'a> {
    child: Who<'a>,
    id: &'a str,
    call: &'a str,
    state: Value<'a>,
}

impl Task<'_> {
    fn is_in_background(&self) -> bool {
        self.state.get("metadata").get("background").is_true()
    }

    /// `is_past` says that the source did not show the call running, so it may not hold the subagent's own start.
    fn describe(&self, is_past: bool, out: &mut Out) {
        let (input, background) = (self.state.get("input"), self.is_in_background());
        // A `task_id` that opencode does not know gets a new session.
        let continues = input.get("task_id").str() == Some(self.id);
        let first = || Profile {
            name: input.get("description").str(),
            agent_type: input.get("subagent_type").str(),
            model: self.state.get("metadata").get("model").get("modelID").str(),
            task: Text::given(input.get("prompt")),
            call: Some(self.call),
            ..Profile::default()
        };
        out.emit(
            self.child,
            Fact::Describe(Profile { background, ..if continues { Profile::default() } else { first() } }),
        );
        if continues || is_past {
            let cause = if continues { Cause::Continuation } else { Cause::Start };
            out.emit(self.child, Fact::Start { cause, call: Some(self.call) });
        }
    }

    fn end(&self, status: ToolStatus, output: Value, out: &mut Out) {
        let text = output.str().unwrap_or_default();
        let (outcome, said) = match status {
            ToolStatus::Interrupted => (Status::Stopped, None),
            ToolStatus::Error => {
                let own_words = text.strip_prefix("Subagent failed (task_id: ").and_then(|rest| rest.split_once("): "));
                (Status::Failed, Some(own_words.map_or(text, |(_, error)| error)))
            }
            _ if self.is_in_background() => return,
            _ => (Status::Completed, Some(enclosed(text, "task_result").unwrap_or(text))),
        };
        let ending = Ending::new(outcome, Witness::Parent).saying(said.map(|said| Text::derived(said, output)));
        out.emit(self.child, Fact::End(Ending { call: Some(self.call), ..ending }));
    }
}

fn enclosed<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>\n"))?.1.rsplit_once(&format!("\n</{tag}>"))?.0)
}

/// Reads the message in which opencode tells a session that its background task has ended.
pub(super) fn read_notification(who: Who, message: Value, out: &mut Out) {
    let text = message.str().unwrap_or_default();
    let Some((id, state)) = text.strip_prefix("<task id=\"").and_then(|rest| rest.split_once("\" state=\"")) else {
        return;
    };
    let (outcome, tag) = match state.split('"').next() {
        Some("completed") => (Status::Completed, "task_result"),
        Some("error") => (Status::Failed, "task_error"),
        _ => return,
    };
    let said = enclosed(text, tag).map(|said| Text::derived(said, message));
    out.emit(who.other(Actor::Global(id)), Fact::End(Ending::new(outcome, Witness::Parent).saying(said)));
    out.start(who, if who.agent == Actor::Main { Cause::Start } else { Cause::Continuation });
}
