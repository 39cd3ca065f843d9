//! A tool call, or a handoff, which the model asks for as one.

use super::span::Span;
use super::{agent, at, attributes, tell_part};
use crate::event::{Fact, Text, ToolEnd, ToolStart};
use crate::readers::Out;
use crate::view::ToolStatus;

const INPUTS: &[&str] = &[
    "gen_ai.tool.call.arguments",
    "tool_arguments",
    "gcp.vertex.agent.tool_call_args",
    "input.value",
    "traceloop.entity.input",
    "gen_ai.handoff.to_agent",
];
const OUTPUTS: &[&str] = &[
    "gen_ai.tool.call.result",
    "tool_response",
    "gcp.vertex.agent.tool_response",
    "output.value",
    "traceloop.entity.output",
];

pub(super) fn read(span: &Span, out: &mut Out) {
    start(span, out);
    end(span, status(span), out);
}

pub(super) fn start(span: &Span, out: &mut Out) {
    tell_part(span, Some(call_id(span)), out);
    agent::describe_owner(span, out);
    let mut tell = |input: Text| {
        let start = ToolStart { id: Some(call_id(span)), name: name(span), input, spawn: None, implied: false };
        out.emit(span.owner(), Fact::ToolStart(start));
    };
    let input = span.attributes.first(INPUTS);
    if input.is_string() { input.embedded(|input| tell(Text::arguments(input))) } else { tell(attributes::text(input)) }
}

pub(super) fn end(span: &Span, status: ToolStatus, out: &mut Out) {
    let result = span.attributes.first(OUTPUTS);
    let error = span.failure().and_then(|failure| failure.message).filter(|_| !result.is_some());
    let output = error.unwrap_or_else(|| attributes::text(result));
    let end = ToolEnd { id: Some(call_id(span)), name: Some(name(span)), status, output, implied: false };
    at(span.end, out).emit(span.owner(), Fact::ToolEnd(end));
}

pub(super) fn status(span: &Span) -> ToolStatus {
    match span.failure() {
        None => ToolStatus::Ok,
        Some(failure) if failure.is_cancellation => ToolStatus::Interrupted,
        Some(_) => ToolStatus::Error,
    }
}

fn call_id<'a>(span: &Span<'a>) -> &'a str {
    span.attributes.first(&["gen_ai.tool.call.id", "tool_call.id", "tool.id"]).str().unwrap_or(span.id)
}

fn name<'a>(span: &Span<'a>) -> &'a str {
    let stated = span.attributes.first(&["gen_ai.tool.name", "tool.name", "traceloop.entity.name"]).str();
    let handoff = span.get("gen_ai.operation.name").is("agent_handoff").then_some("handoff");
    stated.or(handoff).or(span.subject()).unwrap_or(span.name)
}
