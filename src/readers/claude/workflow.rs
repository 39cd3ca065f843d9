//! Workflow members, and the progress lists that run files and the stream both carry.

use super::outcome;
use crate::event::{Actor, Ending, Fact, Profile, Role, Text, When, Who, Witness, WorkflowId, WorkflowInfo};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::Status;

pub(super) fn member<'a>() -> Profile<'a> {
    Profile { role: Some(Role::Member), ..Profile::default() }
}

/// What an agent's type alone tells.
pub(super) fn typed(agent_type: Value) -> Profile {
    let role = agent_type.is("workflow-subagent").then_some(Role::Member);
    Profile { agent_type: agent_type.str(), role, ..Profile::default() }
}

/// Reads a list of phases and members. A member that is still queued has no id, and may never run.
pub(super) fn progress(main: Who, id: WorkflowId, list: Value, out: &mut Out) {
    if !list.is_array() {
        return;
    }
    let of_type = |kind| list.items().filter(move |item| item.get("type").is(kind));
    let members = of_type("workflow_agent").filter(|item| item.get("agentId").is_some());
    let info = WorkflowInfo {
        id,
        phases: of_type("workflow_phase").filter_map(|phase| phase.get("title").str()).collect(),
        member_count: u32::try_from(members.count()).ok(),
        ..WorkflowInfo::default()
    };
    out.emit(main, Fact::Workflow(info));

    let header = out.header.clone();
    for item in of_type("workflow_agent") {
        let Some(agent) = item.get("agentId").str() else { continue };
        let who = main.other(Actor::Id(agent));
        // Every list repeats every member, so an item is known by its own times and not by the list's.
        let started = item.get("startedAt").time();
        out.header.when = started.map_or(When::Timeless, When::Stated);
        let profile = Profile {
            name: item.get("label").str(),
            model: item.get("model").str(),
            task: Text::given(item.get("promptPreview")),
            workflow: Some(id),
            phase: item.get("phaseTitle").str(),
            ..member()
        };
        out.emit(who, Fact::Describe(profile));
        out.header.record_id = Some(crate::hash::fingerprint(0, item.get("state").tag()));
        let progressed = item.get("lastProgressAt").time();
        out.header.when = progressed.map_or(header.when, When::Stated);
        match outcome(item.get("state").tag()) {
            Some(outcome) => {
                // A preview is a poor result, so it comes from the witness that any other one outranks.
                let (witness, text) = match outcome {
                    Status::Completed => (Witness::Parent, "resultPreview"),
                    _ => (Witness::Runtime, "error"),
                };
                out.emit(who, Fact::End(Ending::new(outcome, witness).saying(Text::given(item.get(text)))));
            }
            None if progressed.is_some() => out.emit(who, Fact::Alive),
            None => {}
        }
    }
    out.header = header;
}
