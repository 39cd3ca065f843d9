//! The tools that say something about agents, waits or files, and what their calls tell.

use crate::event::{Fact, FileAction, FileUse, Spawn, Text, ToolStart, WaitKind, Who};
use crate::readers::Out;
use crate::scan::{Value, fields};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Spawn,
    Workflow,
    Send,
    Stop,
    /// Fetches the state of a background task.
    Output,
    /// Gives a subagent's report to its parent.
    Handback,
    /// Runs a command, which may go on in the background.
    Shell,
    Monitor,
    /// Its call is open for as long as a person has not answered.
    Ask(WaitKind),
    File(FileAction),
    Other,
}

impl Tool {
    pub fn named(name: Value) -> Self {
        match name.tag() {
            b"Agent" | b"Task" => Self::Spawn,
            b"Workflow" => Self::Workflow,
            b"SendMessage" => Self::Send,
            b"TaskStop" | b"KillShell" | b"KillBash" => Self::Stop,
            b"TaskOutput" | b"AgentOutputTool" => Self::Output,
            b"SubagentHandback" => Self::Handback,
            b"Bash" | b"PowerShell" => Self::Shell,
            b"Monitor" => Self::Monitor,
            b"AskUserQuestion" => Self::Ask(WaitKind::Question),
            b"ExitPlanMode" | b"exit_plan_mode" => Self::Ask(WaitKind::Plan),
            b"Read" | b"NotebookRead" => Self::File(FileAction::Read),
            b"Write" => Self::File(FileAction::Write),
            b"Edit" | b"MultiEdit" | b"NotebookEdit" => Self::File(FileAction::Edit),
            _ => Self::Other,
        }
    }

    /// The tool that a structured result is from, for when its call was not seen or not kept.
    pub fn by_result(data: Value) -> Self {
        fields!(
            data,
            agent = "agentId",
            run = "runId",
            resumed = "resumedAgentId",
            status = "status",
            command = "backgroundTaskId",
        );
        let is_launch = || status.is("async_launched");
        // Any tool may have an `agentId` among its data.
        let is_of_agent = || {
            let marks = ["prompt", "totalDurationMs", "isAsync"];
            is_launch() || status.is("forked") || marks.iter().any(|key| data.get(key).is_some())
        };
        match () {
            () if resumed.is_some() => Self::Send,
            () if command.is_some() => Self::Shell,
            () if run.is_some() && is_launch() => Self::Workflow,
            () if agent.is_some() && is_of_agent() => Self::Spawn,
            () => Self::Other,
        }
    }

    /// What a person is asked for when this tool needs leave to run.
    pub fn wait_kind(self) -> WaitKind {
        if let Self::Ask(kind) = self { kind } else { WaitKind::Permission }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub tool: Tool,
    pub id: Value<'a>,
    pub name: Value<'a>,
    pub input: Value<'a>,
}

impl<'a> Call<'a> {
    pub fn new(id: Value<'a>, name: Value<'a>, input: Value<'a>) -> Self {
        Self { tool: Tool::named(name), id, name, input }
    }

    /// With `implied`, the call is known only from a record of its result.
    pub fn start(self, who: Who, implied: bool, out: &mut Out) {
        let Self { tool, input, .. } = self;
        let spawn = (tool == Tool::Spawn).then(|| Spawn {
            name: input.get("description").str(),
            agent_type: input.get("subagent_type").str(),
            task: Text::given(input.get("prompt")),
            background: input.get("run_in_background").is_true() || input.get("team_name").is_some(),
        });
        let (id, name) = (self.id.str(), self.name.str().unwrap_or("unknown"));
        out.emit(who, Fact::ToolStart(ToolStart { id, name, input: Text::arguments(input), spawn, implied }));
        match (tool, id) {
            (Tool::Ask(kind), call) if !implied => out.emit(who, Fact::Wait { kind, tool: Some(name), call }),
            (Tool::File(action), Some(call)) => tell_files(who, call, action, input, out),
            _ => {}
        }
    }
}

fn tell_files(who: Who, call: &str, action: FileAction, input: Value, out: &mut Out) {
    let path = input.get("file_path");
    let Some(path) = (if path.is_some() { path } else { input.get("notebook_path") }).str() else { return };
    let file = || FileUse::new(call, path, action);
    if action == FileAction::Read {
        return out.emit(who, Fact::File(file()));
    }
    let edits = input.get("edits");
    for edit in edits.items().chain((!edits.is_array()).then_some(input)) {
        fields!(edit, old = "old_string", new = "new_string", content = "content");
        let new = if new.is_some() { new } else { content.or(edit.get("new_source")) };
        out.emit(who, Fact::File(FileUse { old: Text::given(old), new: Text::given(new), ..file() }));
    }
}
