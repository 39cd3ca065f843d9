//! The format for hosts with a runtime of their own: `SwarmEvent` in pkg-template/model/event.ts.

use crate::event::{
    Actor, Cause, Ending, Fact, Profile, Role, Text, ToolEnd, Usage, Who, Witness, WorkflowId, WorkflowInfo,
};
use crate::hash::fingerprint;
use crate::readers::{Out, Reader};
use crate::scan::Value;
use crate::view::{DiagnosticCode, EntryKind, Status, ToolStatus};

const TYPES: [&str; 8] =
    ["agent.start", "agent.end", "agent.validated", "tool.start", "tool.end", "message", "usage", "turn.end"];

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::new(SwarmEvents)
}

struct SwarmEvents;

/// Why an event was refused.
type Refusal = (DiagnosticCode, &'static str);

impl Reader for SwarmEvents {
    fn read(&mut self, event: Value, out: &mut Out) -> bool {
        let is_ours = event.get("swarmlensEvent").is_present() && TYPES.iter().any(|kind| event.get("type").is(kind));
        if is_ours && let Err((code, message)) = read(event, out) {
            out.sink.problem(code, message);
        }
        is_ours
    }

    fn can_resume(&self) -> bool {
        true
    }
}

fn read(event: Value, out: &mut Out) -> Result<(), Refusal> {
    let broken = |message| Err((DiagnosticCode::BrokenRecord, message));
    let missing = |message| (DiagnosticCode::MissingId, message);
    if event.get("swarmlensEvent").count() != Some(1) {
        return broken("a SwarmEvent is not of version 1");
    }
    let kind = event.get("type").tag();
    let session = event.get("sessionId").str().ok_or(missing("a SwarmEvent has no sessionId"))?;
    let agent = event.get("agentId").str().filter(|agent| *agent != session && kind != b"turn.end");
    if agent.is_none() && kind.starts_with(b"agent.") {
        return Err(missing("a SwarmEvent about a subagent has no agentId of its own"));
    }
    let call = event.get("toolUseId");
    if call.str().is_none() && kind.starts_with(b"tool.") {
        return Err(missing("a SwarmEvent about a tool has no toolUseId"));
    }
    let who = Who::main(session).other(agent.map_or(Actor::Main, Actor::Id));
    out.header.when = event.get("at").time().into();
    out.header.record_id = event.get("id").str().map(|id| fingerprint(fingerprint(0, session), id));
    let (status, error) = (event.get("status").tag(), Text::given(event.get("error")));
    match kind {
        b"agent.start" => start(who, event, out),
        b"agent.end" | b"turn.end" => {
            let outcome = match status {
                b"" if error.is_some() => Status::Failed,
                b"" | b"completed" => Status::Completed,
                b"failed" => Status::Failed,
                b"stopped" => Status::Stopped,
                _ => return broken("a SwarmEvent's status is not completed, failed or stopped"),
            };
            let result = Text::result(event.get("result"));
            out.emit(who, Fact::End(Ending { result, error, ..Ending::new(outcome, Witness::Runtime) }));
        }
        b"agent.validated" => {
            let Some(passed) = event.get("passed").bool() else { return broken("a SwarmEvent's passed is no boolean") };
            out.emit(who, Fact::Validated { passed, message: Text::of(event.get("message")) });
        }
        b"tool.start" => out.emit(who, Fact::ToolStart(super::tool_start(call, event.get("name"), event.get("input")))),
        b"tool.end" => {
            let status = match status {
                b"" | b"ok" => ToolStatus::Ok,
                b"error" => ToolStatus::Error,
                b"interrupted" => ToolStatus::Interrupted,
                _ => return broken("a SwarmEvent's status is not ok, error or interrupted"),
            };
            let output = Text::of(event.get("output"));
            out.emit(who, Fact::ToolEnd(ToolEnd { id: call.str(), name: None, status, output, implied: false }));
        }
        b"message" => {
            let kind = match event.get("role").tag() {
                b"user" => EntryKind::Prompt,
                b"assistant" => EntryKind::Text,
                _ => EntryKind::Notice,
            };
            out.say(who, kind, Text::of(event.get("text")));
        }
        b"usage" => {
            let counts = super::usage(event.get("tokens"), ["input", "output", "cacheRead", "cacheWrite"]);
            if !event.get("tokens").is_object() {
                return broken("a usage SwarmEvent has no tokens");
            }
            out.emit(
                who,
                Fact::Usage(Usage { id: event.get("messageId").str(), model: event.get("model").str(), ..counts }),
            );
        }
        _ => {}
    }
    Ok(())
}

fn start(who: Who, event: Value, out: &mut Out) {
    let (parent, call, run) = (event.get("parentId").str(), event.get("toolUseId").str(), event.get("workflow"));
    let run_id = run.get("id").str();
    let workflow = run_id.map(WorkflowId::run);
    if let Some(id) = workflow {
        let info = WorkflowInfo { id, name: run.get("name").str(), ..WorkflowInfo::default() };
        out.emit(who.other(Actor::Main), Fact::Workflow(info));
    }
    let continues = event.get("continuation").is_true();
    let profile = Profile {
        name: event.get("name").str(),
        agent_type: event.get("agentType").str(),
        model: event.get("model").str(),
        task: Text::given(event.get("task")).filter(|_| !continues),
        parent: parent.filter(|&parent| Some(parent) != who.session).map(Actor::Id),
        call: call.filter(|_| !continues),
        background: event.get("background").is_true(),
        role: workflow.map(|_| Role::Member),
        workflow,
        phase: run.get("phase").str(),
        ..Profile::default()
    };
    out.emit(who, Fact::Describe(profile));
    out.start(who, if continues { Cause::Continuation } else { Cause::Start });
}

#[cfg(test)]
mod tests {
    use crate::readers::shared::testing::{Events, json, read, with};

    fn read_one(kind: &str, fields: serde_json::Value) -> Events {
        read("log", &[with(json!({"swarmlensEvent": 1, "type": kind, "sessionId": "s", "agentId": "a"}), fields)])
    }

    #[test]
    fn an_end_with_no_status_fails_only_with_an_error() {
        assert_eq!(
            read_one("agent.end", json!({"result": [1]})).lines(),
            [r#"s/a: End Completed Runtime result="[1]""#]
        );
        assert_eq!(read_one("agent.end", json!({"error": "No"})).lines(), [r#"s/a: End Failed Runtime error="No""#]);
    }

    #[test]
    fn a_turn_is_always_the_main_agents() {
        assert_eq!(read_one("turn.end", json!({})).lines(), ["s: End Completed Runtime"]);
    }

    #[test]
    fn a_continuation_keeps_the_first_task_and_call() {
        let events = read_one("agent.start", json!({"continuation": true, "task": "More", "toolUseId": "c2"}));
        assert_eq!(events.lines(), ["s/a: Describe", "s/a: Start Continuation"]);
    }

    #[test]
    fn a_bad_event_gives_one_problem_and_nothing_else() {
        let cases = [
            ("message", json!({"swarmlensEvent": 2}), "BrokenRecord"),
            ("message", json!({"sessionId": ""}), "MissingId"),
            ("agent.start", json!({"agentId": "s"}), "MissingId"),
            ("agent.end", json!({"status": "done"}), "BrokenRecord"),
            ("agent.validated", json!({"passed": "yes"}), "BrokenRecord"),
            ("tool.start", json!({"name": "fetch"}), "MissingId"),
            ("tool.end", json!({"toolUseId": "c", "status": "fine"}), "BrokenRecord"),
            ("usage", json!({"tokens": 5}), "BrokenRecord"),
        ];
        for (kind, fields, code) in cases {
            let events = read_one(kind, fields);
            assert_eq!((events.lines().len(), events.only(&[code]).len()), (1, 1), "{:?}", events.lines());
        }
    }
}
