//! Claude Code's own spans, whose ids are those of its transcripts.
//!
//! A subagent has no span. Its work names it, and lies inside the `tool.execution` of the call that started it.

use super::span::Span;
use super::{agent, at, tool};
use crate::event::{
    Actor, Cause, CostScope, Ending, Fact, FileAction, FileUse, Profile, Role, StatedCost, Text, ToolEnd, ToolStart,
    Usage, WaitKind, Who, Witness, WorkflowId, WorkflowInfo,
};
use crate::readers::Out;
use crate::view::{EntryKind, Status, ToolStatus};

/// Returns whether the span is Claude Code's.
pub(super) fn read(span: &Span, out: &mut Out) -> bool {
    let Some(kind) = span.name.strip_prefix("claude_code.") else { return false };
    let who = agent_of(span).unwrap_or(if kind.starts_with("tool.") { span.in_parent() } else { span.main() });
    // The stages of a call have its id only in later versions. Their parent is the call.
    let stated = span.attributes.first(&["tool_use_id", "gen_ai.tool.call.id"]).str();
    let call = match kind {
        "tool" => stated.or(Some(span.id)),
        "tool.execution" | "tool.blocked_on_user" => stated,
        _ => None,
    };
    at(span.start, out).emit(span.as_part(), Fact::PartOf { owner: who, call });
    match (kind, call) {
        ("interaction", _) => read_turn(span, out),
        ("llm_request", _) => read_request(span, who, out),
        ("tool", Some(call)) => read_call(span, who, call, out),
        ("tool.blocked_on_user", Some(call)) => read_permission(span, who, call, out),
        ("tool.execution", Some(call)) => read_execution(span, who, call, out),
        _ => {}
    }
    true
}

/// A subagent's conversation has the subagent's id.
fn agent_of<'a>(span: &Span<'a>) -> Option<Who<'a>> {
    let id = span.attributes.first(&["agent_id", "gen_ai.conversation.id"]).str()?;
    let is_main = id == span.session && !span.get("agent_id").is_some();
    Some(span.main().other(if is_main { Actor::Main } else { Actor::Id(id) }))
}

fn read_turn(span: &Span, out: &mut Out) {
    out.start(span.main(), Cause::Attempt);
    let prompt = span.get("user_prompt");
    if prompt.str().is_some_and(|prompt| prompt != "<REDACTED>") {
        out.say(span.main(), EntryKind::Prompt, Text::of(prompt));
    }
    at(span.end, out).emit(span.main(), Fact::End(agent::ending(span)));
}

fn read_request(span: &Span, who: Who, out: &mut Out) {
    // The client also asks a model for itself: for a title, or to digest a fetched page.
    let source = span.attributes.first(&["query_source_safe", "query_source"]).str();
    let is_own =
        source.is_none_or(|source| ["agent", "sdk", "repl_main_thread"].iter().any(|own| source.starts_with(own)));
    let is_subagents = is_own && who.agent != Actor::Main;
    if is_subagents {
        describe_subagent(span, who, source, out);
    }
    out.emit(who, Fact::Alive);
    at(span.end, out);
    tell_usage(span, who, is_own, out);
    let ending = match span.failure() {
        Some(_) => Ending { witness: Witness::Itself, ..agent::ending(span) },
        None if span.get("stop_reason").is("end_turn") => Ending::new(Status::Completed, Witness::Itself),
        None => return,
    };
    if is_subagents {
        out.emit(who, Fact::End(Ending { turn_only: ending.outcome == Status::Completed, ..ending }));
    }
}

fn describe_subagent(span: &Span, who: Who, source: Option<&str>, out: &mut Out) {
    // As in `agent.builtin.Explore`. A type of the user's own is withheld, as `agent.custom`.
    let agent_type = source.and_then(|source| source.splitn(3, ['.', ':']).nth(2));
    let workflow = span.get("workflow.run_id").str().map(WorkflowId::run);
    if let Some(id) = workflow {
        let info = WorkflowInfo { id, name: span.get("workflow.name").str(), ..WorkflowInfo::default() };
        out.emit(span.main(), Fact::Workflow(info));
    }
    let profile = Profile {
        agent_type,
        fallback_name: agent_type,
        parent: span.parent.map(Actor::Part),
        role: workflow.map(|_| Role::Member),
        workflow,
        ..Profile::default()
    };
    out.emit(who, Fact::Describe(profile));
    // The stage that it runs in does not name it, and tells of its failure under the stage's own id.
    if let Some(stage) = span.parent.filter(|_| workflow.is_none()) {
        out.emit(who, Fact::SameAs(stage));
    }
}

fn tell_usage(span: &Span, who: Who, is_own: bool, out: &mut Out) {
    // These exclude the cache, unlike the `gen_ai.usage` beside them, and older versions have them too.
    let keys = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_creation_tokens"];
    let counts = keys.map(|key| span.get(key).count());
    if counts[0].or(counts[1]).is_none() {
        return;
    }
    let [input, output, cache_read, cache_write] = counts.map(Option::unwrap_or_default);
    let id = span.get("gen_ai.response.id").str().unwrap_or(span.id);
    let model = span.model().or(span.get("model").str());
    let usage = Usage {
        id: Some(id),
        model,
        input,
        output,
        cache_read,
        cache_write,
        cache_write_1h: if span.get("cache_ttl").is("1h") { cache_write } else { 0 },
        exact: counts.iter().all(Option::is_some),
        fast: span.get("speed").is("fast"),
        aside: !is_own,
        ..Usage::default()
    };
    out.emit(who, Fact::Usage(usage));
    if let Some(usd) = span.get("cost_usd").number() {
        out.emit(who, Fact::Cost(StatedCost { usd, model, scope: CostScope::Reply(id) }));
    }
}

fn start_call(span: &Span, who: Who, call: &str, implied: bool, out: &mut Out) {
    let name = span.attributes.first(&["tool_name", "gen_ai.tool.name"]).str().unwrap_or("unknown");
    let input = Text::of(span.attributes.first(&["full_command", "file_path", "skill_name", "subagent_type"]));
    out.emit(who, Fact::ToolStart(ToolStart { id: Some(call), name, input, spawn: None, implied }));
}

/// The call's own span is never marked as failed: its stages tell how it went.
fn read_call(span: &Span, who: Who, call: &str, out: &mut Out) {
    start_call(span, who, call, false, out);
    let action = match span.get("tool_name").tag() {
        b"Read" => Some(FileAction::Read),
        b"Write" => Some(FileAction::Write),
        b"Edit" => Some(FileAction::Edit),
        _ => None,
    };
    if let (Some(action), Some(path)) = (action, span.get("file_path").str()) {
        out.emit(who, Fact::File(FileUse::new(call, path, action)));
    }
    let output = Text::of(span.event("tool.output").first(&["output", "content", "diff"]));
    let end = ToolEnd { id: Some(call), name: None, status: tool::status(span), output, implied: true };
    at(span.end, out).emit(who, Fact::ToolEnd(end));
}

/// Every call has this stage, even when nobody was asked. It is sent first, so it shows the call while it runs.
fn read_permission(span: &Span, who: Who, call: &str, out: &mut Out) {
    start_call(span, who, call, true, out);
    if span.get("source").tag().starts_with(b"user") {
        out.emit(who, Fact::Wait { kind: WaitKind::Permission, tool: span.get("tool_name").str(), call: Some(call) });
        at(span.end, out).emit(who, Fact::Answered(call));
    }
    let status = match span.get("decision").tag() {
        b"reject" => ToolStatus::Error,
        b"cancelled" => ToolStatus::Interrupted,
        _ => return,
    };
    let end = ToolEnd { id: Some(call), name: None, status, output: Text::of(span.get("source")), implied: false };
    at(span.end, out).emit(who, Fact::ToolEnd(end));
}

fn read_execution(span: &Span, who: Who, call: &str, out: &mut Out) {
    let Some(failure) = span.failure() else { return };
    let output = failure.message.unwrap_or(Text::of(span.get("error")));
    let end = ToolEnd { id: Some(call), name: None, status: tool::status(span), output, implied: false };
    at(span.end, out).emit(who, Fact::ToolEnd(end));
    if matches!(span.get("tool_name").tag(), b"Agent" | b"Task") {
        let ending = Ending { witness: Witness::Parent, ..agent::ending(span) };
        out.emit(who.other(Actor::Global(span.id)), Fact::End(ending));
    }
}
