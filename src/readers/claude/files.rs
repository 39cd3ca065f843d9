//! The files beside a session's transcripts: sidecars, its title, workflow journals and run files. None is dated.

use super::path::Ids;
use super::{outcome, team, tell_identity, turn_end, workflow};
use crate::event::{Actor, Ending, Fact, Profile, SessionInfo, Text, When, Who, Witness, WorkflowId, WorkflowInfo};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::Status;

pub(super) fn read(ids: &Ids, record: Value, out: &mut Out) -> bool {
    out.header.when = When::Timeless;
    let main = Who { session: ids.session.as_deref(), agent: Actor::Main };
    let kind = record.get("type");
    if kind.is_present() {
        journal(ids, main, kind.tag(), record, out)
    } else if record.get("runId").is_string() && record.get("workflowName").or(record.get("script")).is_some() {
        run_file(main, record, out)
    } else if let (Some(_), title @ Some(_)) = (main.session, record.get("customTitle").str()) {
        out.emit(main, Fact::Session(SessionInfo { title, ..SessionInfo::default() }));
        true
    } else {
        record.get("agentType").is_string() && sidecar(ids, main, record, out)
    }
}

fn sidecar(ids: &Ids, main: Who, record: Value, out: &mut Out) -> bool {
    let Some(agent) = ids.agent.as_deref() else { return false };
    let who = main.other(Actor::Id(agent));
    let (parent, call) = (record.get("parentAgentId").str(), record.get("toolUseId").str());
    let is_teammate = record.get("taskKind").is("in_process_teammate");
    // A teammate's `agentType` is its name.
    let typed = if is_teammate {
        Profile { agent_type: record.get("spawnedAgentType").str(), ..team::teammate() }
    } else {
        workflow::typed(record.get("agentType"))
    };
    let profile = Profile {
        name: record.get("description").str(),
        fallback_name: record.get("name").str(),
        model: record.get("model").str(),
        parent: parent.map(Actor::Id),
        call,
        background: is_teammate || record.get("requestShape").is("background"),
        workflow: ids.run.as_deref().map(WorkflowId::run),
        phase: record.get("workflowPhase").str(),
        ..typed
    };
    tell_identity(who, agent, out);
    out.emit(who, Fact::Describe(profile));
    if record.get("stoppedByUser").is_true() {
        out.emit(who, Fact::End(Ending::new(Status::Stopped, Witness::Metadata)));
    } else if record.get("finished").is_true() {
        out.emit(who, Fact::End(turn_end(Witness::Metadata)));
    }
    true
}

fn journal(ids: &Ids, main: Who, kind: &[u8], record: Value, out: &mut Out) -> bool {
    let run = ids.run.as_deref().map(WorkflowId::run);
    let ending = match kind {
        b"launched" if run.is_some() || record.get("inputSha256").is_some() => None,
        _ if !record.get("agentId").is_present() || !(run.is_some() || record.get("key").is_some()) => return false,
        b"started" => None,
        b"result" => Some(Ending::new(Status::Completed, Witness::Runtime).saying(Text::result(record.get("result")))),
        b"failed" => Some(Ending::new(Status::Failed, Witness::Runtime).saying(Text::given(record.get("error")))),
        _ => return false,
    };
    if let Some(id) = run {
        out.emit(main, Fact::Workflow(WorkflowInfo { id, ..WorkflowInfo::default() }));
    }
    match record.get("agentId").str() {
        Some(agent) => {
            let who = main.other(Actor::Id(agent));
            let (name, phase) = (record.get("label").str(), record.get("phase").str());
            out.emit(who, Fact::Describe(Profile { name, phase, workflow: run, ..workflow::member() }));
            if let Some(ending) = ending {
                out.emit(who, Fact::End(ending));
            }
        }
        None if kind == b"launched" => {}
        None => out.missing_id("a workflow journal record has no agentId"),
    }
    true
}

fn run_file(main: Who, record: Value, out: &mut Out) -> bool {
    let (run, task) = (record.get("runId").str(), record.get("taskId").str());
    let id = WorkflowId { run, task };
    workflow::progress(main, id, record.get("workflowProgress"), out);
    out.header.when = record.get("timestamp").time().map_or(When::Timeless, When::Stated);
    let info = WorkflowInfo {
        id,
        name: record.get("workflowName").str(),
        started_at: record.get("startTime").time(),
        phases: record.get("phases").items().filter_map(|phase| phase.get("title").str()).collect(),
        outcome: outcome(record.get("status").tag()),
        error: Text::given(record.get("error")),
        ..WorkflowInfo::default()
    };
    out.emit(main, Fact::Workflow(info));
    true
}
