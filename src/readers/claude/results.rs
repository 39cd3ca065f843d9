//! What the results of calls tell of subagents, workflows and background commands.

use super::markup::element;
use super::notification::BackgroundAgents;
use super::team::Team;
use super::tools::Tool;
use super::{cut_off, outcome};
use crate::event::{Actor, Cause, Ending, Fact, Profile, Text, Who, Witness, WorkflowId, WorkflowInfo};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{Status, ToolStatus};

const CUT_SHORT: &str = "Agent terminated early due to an API error";
const AT_LIMIT: &str = "NOTE: this agent stopped at its ";

/// A call's result: as data where the source has that, and as the text that the model was given.
pub(super) struct CallResult<'a> {
    pub tool: Tool,
    pub call: Option<&'a str>,
    pub status: ToolStatus,
    pub data: Value<'a>,
    pub text: Value<'a>,
    /// The call asked to wait for its subagent, so its text is likely that agent's own.
    pub waited: bool,
}

impl<'a> CallResult<'a> {
    /// The id of the command that the call left running, if its end will wake the caller.
    pub fn background_task(&self) -> Option<&'a str> {
        let Self { data, text, .. } = *self;
        let ends_with_caller = || data.get("backgroundEndsWithFinalResponse").or(data.get("endsWithFinalResponse"));
        match self.tool {
            Tool::Shell | Tool::Monitor if self.status != ToolStatus::Ok || ends_with_caller().is_true() => None,
            Tool::Shell if data.is_object() => data.get("backgroundTaskId").str(),
            Tool::Monitor if data.is_object() => data.get("taskId").str(),
            Tool::Shell | Tool::Monitor => {
                let text = text.keep(text.text(128).text);
                let openings = ["Command running in background with ID: ", "Monitor started (task "];
                openings.iter().find_map(|opening| leading_id(text.strip_prefix(opening)?))
            }
            _ => None,
        }
    }
}

fn leading_id(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next().filter(|id| !id.is_empty())
}

/// The agents that one source has seen started.
#[derive(Default)]
pub(super) struct Children {
    pub background: BackgroundAgents,
    pub team: Team,
}

impl Children {
    pub fn read_result(&mut self, who: Who, result: &CallResult, out: &mut Out) {
        let CallResult { call, data, status, .. } = *result;
        match result.tool {
            Tool::Spawn if data.get("status").is("teammate_spawned") => self.team.spawned(who, call, data, out),
            Tool::Spawn => match data.get("agentId").str() {
                Some(agent) => self.spawned(who, agent, call, data, out),
                None => spawn_text(who, result, out),
            },
            Tool::Workflow => {
                let id = WorkflowId { run: data.get("runId").str(), task: data.get("taskId").str() };
                let info = WorkflowInfo { id, call, name: data.get("workflowName").str(), ..WorkflowInfo::default() };
                out.emit(who.other(Actor::Main), Fact::Workflow(info));
            }
            Tool::Send => {
                if let Some(agent) = data.get("resumedAgentId").str() {
                    self.background.running.insert(agent.to_owned());
                    out.emit(who.other(Actor::Id(agent)), Fact::Start { cause: Cause::Continuation, call });
                }
            }
            Tool::Stop if status == ToolStatus::Ok => {
                // Without its data, the result is the same as text.
                let reported = if data.is_object() { data } else { result.text.strings().next().unwrap_or(data) };
                reported.embedded(|data| {
                    if let Some(task) = data.get("task_id").or(data.get("shell_id")).str() {
                        self.background.end(who, task, Ending::new(Status::Stopped, Witness::Parent), out);
                    }
                });
            }
            Tool::Output if status == ToolStatus::Ok => self.fetched(who, result, out),
            Tool::Shell | Tool::Monitor if who.agent != Actor::Main => {
                if let Some(task) = result.background_task() {
                    out.emit(who, Fact::Background { task, running: true });
                }
            }
            _ => {}
        }
    }

    fn spawned(&mut self, who: Who, agent: &str, call: Option<&str>, data: Value, out: &mut Out) {
        let (child, status) = (who.other(Actor::Id(agent)), data.get("status"));
        let background = status.is("async_launched") || data.get("isAsync").or(data.get("background")).is_true();
        let profile = Profile {
            name: data.get("description").or(data.get("commandName")).str(),
            agent_type: data.get("agentType").str(),
            model: data.get("resolvedModel").str(),
            task: Text::given(data.get("prompt")),
            call,
            background,
            ..Profile::default()
        };
        out.emit(child, Fact::Describe(profile));
        if background {
            self.background.running.insert(agent.to_owned());
            return;
        }
        let told = match status.tag() {
            b"forked" if data.get("success").bool() == Some(false) => Some(Status::Failed),
            b"forked" | b"" => Some(Status::Completed),
            status => outcome(status),
        };
        let Some(told) = told else { return };

        // One that fails or is cut off after some work is reported as completed, with a note in a block of its own.
        let content = data.get("content").or(data.get("result"));
        let mut blocks = content.strings();
        let (first, last) = (blocks.next(), blocks.last());
        let has_note = last.is_some() || data.get("harnessNoteCount").count().is_some_and(|count| count > 0);
        let note = |opening: &str| first.filter(|first| has_note && first.text(opening.len()).text == opening);
        let ending = if let Some(note) = note(CUT_SHORT) {
            Ending::new(Status::Failed, Witness::Parent).saying(Text::given(note))
        } else if let Some(note) = note(AT_LIMIT) {
            Ending { result: last.map(Text::of), error: Text::given(note), ..cut_off() }
        } else {
            Ending::new(told, Witness::Parent).saying(Text::given(content))
        };
        out.emit(child, Fact::End(Ending { call, ..ending }));
    }

    /// Reads the state of a task that was asked for, in each form that it has had.
    fn fetched(&mut self, who: Who, result: &CallResult, out: &mut Out) {
        let (data, task) = (result.data, result.data.get("task"));
        let listed = data.get("agents").members().map(|state| (state.key(), state));
        for (id, state) in task.get("task_id").str().map(|id| (id, task)).into_iter().chain(listed) {
            if let Some(told) = outcome(state.get("status").tag()) {
                let said = match told {
                    Status::Completed => state.get("result").or(state.get("output")),
                    _ => state.get("error"),
                };
                self.background.end(who, id, Ending::new(told, Witness::Parent).saying(Text::given(said)), out);
            }
        }
        if !data.is_object() {
            let text = result.text.text(512).text;
            let head = text.split("<output>").next().unwrap_or_default();
            let told = element(head, "status").and_then(|status| outcome(status.as_bytes()));
            if let Some((id, told)) = element(head, "task_id").zip(told) {
                self.background.end(who, id, Ending::new(told, Witness::Parent), out);
            }
        }
    }
}

/// A failure, and any result in a subagent's own transcript, names the child only in the client's wording.
fn spawn_text(who: Who, result: &CallResult, out: &mut Out) {
    let text = result.text.text(4096).text;
    let background = result.status == ToolStatus::Ok && text.starts_with("Async agent launched");
    let after = match result.status {
        ToolStatus::Error if text.starts_with(CUT_SHORT) => text.rsplit_once("SendMessage with to: '"),
        _ => text.split_once("agentId: ").filter(|_| background && !result.data.is_object()),
    };
    if let Some(id) = after.and_then(|(_, rest)| leading_id(rest)) {
        let profile =
            Profile { call: result.call, background, with_end: background && result.waited, ..Profile::default() };
        out.emit(who.other(Actor::Id(id)), Fact::Describe(profile));
    }
}
