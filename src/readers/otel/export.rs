//! The spans of our own export (pkg-template/export/otlp.ts), which state the ids and statuses of the model.

use super::attributes::Attributes;
use super::span::{Kind, Span};
use super::{agent, at, model_call, tell_part, tool};
use crate::event::{
    Actor, Cause, Ending, Fact, Profile, Role, Usage, WaitKind, When, Who, Witness, WorkflowId, WorkflowInfo,
};
use crate::readers::Out;
use crate::view::{Reason, Status, ToolStatus};

/// Returns whether the span is of our export.
pub(super) fn read(span: &Span, out: &mut Out) -> bool {
    let status = span.get("swarmlens.status").tag();
    match span.kind {
        _ if status.is_empty() => return false,
        Kind::Agent => read_agent(span, status, out),
        Kind::Tool => read_call(span, status, out),
        _ => read_workflow(span, status, out),
    }
    true
}

/// OTLP needs times, so the export makes some up for an agent that has none, or no evidence of its own.
pub(super) fn has_stand_in_times(attributes: &Attributes) -> bool {
    attributes.get("swarmlens.undated").is_true() || attributes.get("swarmlens.status").is("unknown")
}

/// The producer's id for the run, which ends the model's.
fn workflow_of<'a>(span: &Span<'a>) -> Option<WorkflowId<'a>> {
    span.get("swarmlens.workflow.id").str()?.rsplit('/').next().map(WorkflowId::run)
}

fn outcome(status: &[u8]) -> Option<Status> {
    match status {
        b"completed" => Some(Status::Completed),
        b"failed" => Some(Status::Failed),
        b"stopped" => Some(Status::Stopped),
        b"abandoned" => Some(Status::Abandoned),
        _ => None,
    }
}

fn read_agent(span: &Span, status: &[u8], out: &mut Out) {
    let kind = span.get("swarmlens.agent.kind");
    let id = span.attributes.first(&["swarmlens.agent.id", "gen_ai.agent.id"]).str().unwrap_or(span.id);
    let who = span.main().other(if kind.is("main") { Actor::Main } else { Actor::Id(id) });
    agent::describe(span, who, profile(span, status), out);
    if status != b"unknown" {
        out.start(who, Cause::Start);
    }
    at(span.end, out);
    if let Some(total) = model_call::usage(span) {
        let exact = total.exact && span.get("swarmlens.usage.exact").is_true();
        model_call::tell_usage(who, Usage { exact, aside: true, ..total }, false, out);
    }
    tell_status(span, who, status, out);
}

fn profile<'a>(span: &Span<'a>, status: &[u8]) -> Profile<'a> {
    let kind = span.get("swarmlens.agent.kind");
    let workflow = workflow_of(span);
    let role = match kind.tag() {
        b"main" => None,
        b"internal" => Some(Role::Internal),
        _ if workflow.is_some() => Some(Role::Member),
        _ => (kind.is("teammate") || status == b"idle").then_some(Role::Teammate),
    };
    // An agent with no type goes by its kind.
    let name = span.get("gen_ai.agent.name").str().filter(|&name| !kind.is(name));
    let agent_type = span.get("swarmlens.agent.type").str().or(name);
    Profile {
        name: span.get("gen_ai.agent.description").str(),
        agent_type,
        model: span.model(),
        parent: span.parent.filter(|_| workflow.is_none()).map(Actor::Part),
        background: span.get("swarmlens.agent.background").is_true(),
        role,
        workflow,
        phase: span.get("swarmlens.agent.phase").str(),
        ..Profile::default()
    }
}

fn tell_status(span: &Span, who: Who, status: &[u8], out: &mut Out) {
    let reason = span.get("swarmlens.reason");
    match (outcome(status), status) {
        // An end of its turn would make it idle. Its silence makes it abandoned again.
        (Some(Status::Abandoned), _) if who.agent == Actor::Main && reason.is("silent") => out.emit(who, Fact::Alive),
        (Some(outcome), _) => {
            let usual = Ending { error: agent::ending(span).error, ..Ending::new(outcome, Witness::Runtime) };
            let reason = match reason.tag() {
                b"timed-out" => Reason::TimedOut,
                b"limit-reached" => Reason::LimitReached,
                b"rejected" => Reason::Rejected,
                b"silent" => Reason::Silent,
                b"parent-ended" => Reason::ParentEnded,
                b"workflow-ended" => Reason::WorkflowEnded,
                b"session-ended" => Reason::SessionEnded,
                _ => usual.reason,
            };
            agent::end(span, who, Ending { reason, ..usual }, out);
            // Only a failure outlasts a main agent's turn while its session is open.
            if who.agent == Actor::Main && outcome != Status::Failed {
                out.emit(who, Fact::SessionEnd);
            }
        }
        (_, b"idle") => {
            agent::end(span, who, Ending { turn_only: true, ..Ending::new(Status::Completed, Witness::Runtime) }, out);
        }
        (_, b"waiting") => {
            let kind = match reason.tag() {
                b"yielded" => WaitKind::Yield,
                b"question-asked" => WaitKind::Question,
                b"plan-proposed" => WaitKind::Plan,
                _ => WaitKind::Permission,
            };
            out.emit(who, Fact::Wait { kind, tool: None, call: span.get("swarmlens.agent.waiting_call_id").str() });
        }
        (_, b"unknown") => {}
        _ => out.emit(who, Fact::Alive),
    }
}

fn read_call(span: &Span, status: &[u8], out: &mut Out) {
    tool::start(span, out);
    match status {
        b"running" => {}
        b"interrupted" => tool::end(span, ToolStatus::Interrupted, out),
        _ => tool::end(span, tool::status(span), out),
    }
}

fn read_workflow(span: &Span, status: &[u8], out: &mut Out) {
    tell_part(span, None, out);
    let info = WorkflowInfo {
        id: workflow_of(span).unwrap_or(WorkflowId::run(span.id)),
        call: span.get("swarmlens.workflow.call_id").str(),
        name: span.get("gen_ai.workflow.name").str(),
        started_at: if let When::Stated(time) = span.start { Some(time) } else { None },
        member_count: span.get("swarmlens.workflow.members").count(),
        members_done: span.get("swarmlens.workflow.members_done").count(),
        outcome: outcome(status),
        ..WorkflowInfo::default()
    };
    at(span.end, out).emit(span.main(), Fact::Workflow(info));
}
