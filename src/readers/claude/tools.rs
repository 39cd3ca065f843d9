//! The tools that start, continue and stop subagents, and what their results tell.

use super::notification::end_task;
use crate::event::{
    Actor, Cause, Ending, Fact, Profile, Spawn, Text, ToolStart, Who, Witness, WorkflowId, WorkflowInfo,
};
use crate::readers::Out;
use crate::scan::{Value, fields};
use crate::view::{Status, ToolStatus};

const CUT_SHORT: &str = "Agent terminated early due to an API error";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Spawn,
    Workflow,
    Send,
    Stop,
    Other,
}

impl Tool {
    pub fn named(name: Value) -> Self {
        match name.tag() {
            b"Agent" | b"Task" => Self::Spawn,
            b"Workflow" => Self::Workflow,
            b"SendMessage" => Self::Send,
            b"TaskStop" | b"KillShell" => Self::Stop,
            _ => Self::Other,
        }
    }

    /// The tool that a structured result is from, for when its call was not seen.
    pub fn by_result(data: Value) -> Self {
        fields!(data, agent = "agentId", run = "runId", resumed = "resumedAgentId", status = "status");
        let is_launch = status.is("async_launched");
        // Any tool may have an `agentId` among its data.
        let is_of_agent = || {
            let marks = ["prompt", "totalDurationMs", "isAsync"];
            is_launch || status.is("forked") || marks.iter().any(|key| data.get(key).is_some())
        };
        match () {
            () if resumed.is_some() => Self::Send,
            () if run.is_some() && is_launch => Self::Workflow,
            () if agent.is_some() && is_of_agent() => Self::Spawn,
            () => Self::Other,
        }
    }
}

pub(super) fn start<'a>(id: Value<'a>, name: Value<'a>, input: Value<'a>, implied: bool) -> Fact<'a> {
    let spawn = (Tool::named(name) == Tool::Spawn).then(|| Spawn {
        name: input.get("description").str(),
        agent_type: input.get("subagent_type").str(),
        task: Text::given(input.get("prompt")),
        background: input.get("run_in_background").is_true(),
    });
    let name = name.str().unwrap_or("unknown");
    Fact::ToolStart(ToolStart { id: id.str(), name, input: Text::arguments(input), spawn, implied })
}

/// A call's result: as data where the source has that, and as the text that the model was given.
pub(super) struct Outcome<'a> {
    pub call: Option<&'a str>,
    pub status: ToolStatus,
    pub data: Value<'a>,
    pub text: Value<'a>,
    /// The call asked to wait for its subagent, so its text is likely that agent's own.
    pub waited: bool,
}

pub(super) fn result(who: Who, tool: Tool, outcome: &Outcome, out: &mut Out) {
    let Outcome { call, data, .. } = *outcome;
    match tool {
        Tool::Spawn => spawn_result(who, outcome, out),
        Tool::Workflow => {
            let (run, task) = (data.get("runId").str(), data.get("taskId").str());
            let id = WorkflowId { run, task };
            let info = WorkflowInfo { id, call, name: data.get("workflowName").str(), ..WorkflowInfo::default() };
            out.emit(who.other(Actor::Main), Fact::Workflow(info));
        }
        Tool::Send => {
            if let Some(agent) = data.get("resumedAgentId").str() {
                out.emit(who.other(Actor::Id(agent)), Fact::Start { cause: Cause::Continuation, call });
            }
        }
        Tool::Stop => {
            if let Some(task) = data.get("task_id").str().filter(|_| outcome.status == ToolStatus::Ok) {
                end_task(who, task, Ending::new(Status::Stopped, Witness::Parent), out);
            }
        }
        Tool::Other => {}
    }
}

fn spawn_result(who: Who, outcome: &Outcome, out: &mut Out) {
    let Outcome { call, data, .. } = *outcome;
    let Some(agent) = data.get("agentId").str() else { return spawn_text(who, outcome, out) };
    let child = who.other(Actor::Id(agent));
    let background = data.get("status").is("async_launched") || data.get("isAsync").is_true();
    let profile = Profile {
        name: data.get("description").str(),
        agent_type: data.get("agentType").str(),
        model: data.get("resolvedModel").str(),
        task: Text::given(data.get("prompt")),
        call,
        background,
        ..Profile::default()
    };
    out.emit(child, Fact::Describe(profile));
    let told =
        if data.get("status").is_some() { super::outcome(data.get("status").tag()) } else { Some(Status::Completed) };
    let Some(told) = told.filter(|_| !background) else { return };

    // A subagent that fails after writing some text is reported as completed, with the error as a block of its own.
    let content = data.get("content");
    let mut blocks = content.strings();
    let ending = match (blocks.next(), blocks.next()) {
        (Some(first), Some(_)) if first.text(CUT_SHORT.len()).text == CUT_SHORT => {
            Ending::new(Status::Failed, Witness::Parent).saying(Text::given(first))
        }
        _ => Ending::new(told, Witness::Parent).saying(Text::given(content)),
    };
    out.emit(child, Fact::End(Ending { call, ..ending }));
}

/// A failure, and any result in a subagent's own transcript, names the child only in the client's wording.
fn spawn_text(who: Who, outcome: &Outcome, out: &mut Out) {
    let text = outcome.text.text(4096).text;
    let background = outcome.status == ToolStatus::Ok && text.starts_with("Async agent launched");
    let after = match outcome.status {
        ToolStatus::Error if text.starts_with(CUT_SHORT) => text.rsplit_once("SendMessage with to: '"),
        _ => text.split_once("agentId: ").filter(|_| background && !outcome.data.is_object()),
    };
    let id =
        after.and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next());
    if let Some(id) = id.filter(|id| !id.is_empty()) {
        let profile =
            Profile { call: outcome.call, background, with_end: background && outcome.waited, ..Profile::default() };
        out.emit(who.other(Actor::Id(id)), Fact::Describe(profile));
    }
}
