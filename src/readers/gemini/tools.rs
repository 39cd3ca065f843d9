//! What the calls of Gemini CLI's tools tell, in any of its formats.

use crate::event::{Ending, Fact, Profile, Spawn, Text, ToolStart, WaitKind, Who, Witness};
use crate::readers::Out;
use crate::readers::shared::editing::FileTools;
use crate::scan::Value;
use crate::view::{Reason, Status};

const FILE_TOOLS: FileTools = FileTools {
    read: "read_file",
    write: "write_file",
    edit: "replace",
    path: "file_path",
    content: "content",
    old: "old_string",
    new: "new_string",
};

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    pub input: Value<'a>,
}

impl<'a> Call<'a> {
    pub fn starts_subagent(self) -> bool {
        matches!(self.tool, "invoke_agent" | "delegate_to_agent")
    }

    /// What the call tells of the subagent that it starts.
    pub fn profile(self) -> Profile<'a> {
        let task = self.input.get("prompt").or(self.input.get("objective"));
        let agent_type = self.input.get("agent_name").str();
        Profile { agent_type, task: Text::given(task), call: Some(self.id), ..Profile::default() }
    }

    /// With `links`, the call's result is also the ending of a subagent that is found to be its own.
    pub fn start(self, who: Who, links: bool, out: &mut Out) {
        let Profile { agent_type, task, .. } = self.profile();
        let spawn = (links && self.starts_subagent()).then(|| Spawn { agent_type, task, ..Spawn::default() });
        let (id, input) = (Some(self.id), Text::arguments(self.input));
        out.emit(who, Fact::ToolStart(ToolStart { id, name: self.tool, input, spawn, implied: false }));
        FILE_TOOLS.tell(who, self.id, self.tool, self.input, out);
    }

    /// What the tool asks of a person.
    pub fn wait(self) -> Option<WaitKind> {
        match self.tool {
            "ask_user" => Some(WaitKind::Question),
            "exit_plan_mode" => Some(WaitKind::Plan),
            _ => None,
        }
    }
}

/// A command that exits with another status than zero is a call that succeeded. The client says so after its output.
pub(super) fn command_failed(tool: &str, output: Value) -> bool {
    let is_clients = |line: &&str| {
        ["Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "</"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    let text = output.str().filter(|_| tool == "run_shell_command").unwrap_or_default();
    let mut codes = text.lines().rev().take_while(is_clients).filter_map(|line| line.strip_prefix("Exit Code: "));
    codes.next().is_some_and(|code| code.parse::<i64>().is_ok_and(|code| code != 0))
}

/// How a subagent ended, by what its parent's model was given. The call succeeds even when the subagent fails.
pub(super) fn told_ending(output: Value) -> Option<Ending> {
    let output = output.strings().next()?;
    let (_, report) = output.str()?.strip_prefix("Subagent '")?.split_once("' ")?;
    let (reason, said) = match report.strip_prefix("failed. Error: ") {
        Some(error) => ("ERROR", error),
        None => report.strip_prefix("finished.\nTermination Reason: ")?.split_once("\nResult:\n")?,
    };
    let ending = |outcome| Ending::new(outcome, Witness::Parent).saying(Some(Text::derived(said, output)));
    Some(match reason {
        "GOAL" => ending(Status::Completed),
        "TIMEOUT" => Ending { reason: Reason::TimedOut, ..ending(Status::Stopped) },
        "MAX_TURNS" | "ABORTED" => ending(Status::Stopped),
        _ => ending(Status::Failed),
    })
}
