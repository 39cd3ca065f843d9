//! An agent's span. At the root of a trace it is one turn of the main agent, and anywhere else a subagent's run.

use super::messages::{INPUT, OUTPUT, with_messages};
use super::nesting::Nesting;
use super::span::Span;
use super::{at, attributes, model_call};
use crate::event::{Actor, Cause, Ending, Fact, Profile, Text, Usage, Who, Witness};
use crate::readers::Out;
use crate::view::Status;

const SESSION_ERROR: &str = "Session error";

pub(super) fn read(span: &Span, nesting: &Nesting, out: &mut Out) {
    // `gen_ai.agent.id` is no use here: it names the configured agent, and is the same for each of its runs.
    let run = span.get("gen_ai.agent.call.id").str().unwrap_or(span.id);
    let who = span.main().other(if span.parent.is_some() { Actor::Global(run) } else { Actor::Main });
    let name = span.attributes.first(&["gen_ai.agent.name", "agent.name", "agent_name"]).str().or(span.subject());
    let parent = span.parent.map(Actor::Part);
    let profile = Profile { fallback_name: name, agent_type: name, model: span.model(), parent, ..Profile::default() };
    describe(span, who, profile, out);
    if span.parent.is_some() {
        out.start(who, Cause::Start);
    }
    // Its total repeats the model calls inside it, and may take in those of its subagents.
    if let Some(total) = model_call::usage(span).filter(|_| !nesting.has_usage_below(span)) {
        model_call::tell_usage(who, Usage { aside: true, ..total }, false, at(span.end, out));
    }
    if span.parent.is_some() {
        end(span, who, ending(span), out);
    }
}

pub(super) fn start_turn(root: &Span, out: &mut Out) {
    at(root.start, out).start(root.main(), Cause::Start);
    out.emit(root.main(), Fact::Describe(Profile { fallback_name: root.subject(), ..Profile::default() }));
}

pub(super) fn end_turn(root: &Span, out: &mut Out) {
    end(root, root.main(), ending(root), out);
    // No later trace can go on with a session that is known only by this one.
    if root.session == root.trace {
        out.emit(root.main(), Fact::SessionEnd);
    }
}

/// Tells that the span is this agent's, with the profile and the task.
pub(super) fn describe(span: &Span, who: Who, profile: Profile, out: &mut Out) {
    at(span.start, out).emit(who, Fact::Describe(profile));
    out.emit(span.as_part(), Fact::PartOf { owner: who, call: None });
    with_messages(span, &INPUT, &mut |input| {
        let task = input.iter().rev().find_map(|message| message.prompt()).map(Text::of);
        if let Some(task) = task.or(Text::given(span.get("input.value"))) {
            out.emit(who, Fact::Describe(Profile { task: Some(task), ..Profile::default() }));
        }
    });
}

/// Tells the type of a subagent that the spans of its work name before its own has come.
pub(super) fn describe_owner(span: &Span, out: &mut Out) {
    if matches!(span.owner().agent, Actor::Global(_)) {
        let name = span.get("gen_ai.agent.name").str();
        out.emit(span.owner(), Fact::Describe(Profile { fallback_name: name, agent_type: name, ..Profile::default() }));
    }
}

/// How the span ended, with its error.
pub(super) fn ending<'a>(span: &Span<'a>) -> Ending<'a> {
    let Some(failure) = span.failure() else { return Ending::new(Status::Completed, Witness::Runtime) };
    let outcome = if failure.is_cancellation { Status::Stopped } else { Status::Failed };
    // Copilot CLI ends every open span so when any one agent fails.
    let is_anyones = failure.message.is_some_and(|message| message.take(SESSION_ERROR.len() + 1).text == SESSION_ERROR);
    let ending = Ending::new(outcome, Witness::Runtime).saying(failure.message);
    if is_anyones { Ending { witness: Witness::Parent, ..ending } } else { ending }
}

/// Tells the ending, with the span's output as the result of an agent that completed.
pub(super) fn end(span: &Span, who: Who, ending: Ending, out: &mut Out) {
    let stated = span.attributes.first(&["final_result", "output.value"]);
    with_messages(span, &OUTPUT, &mut |output| {
        let reply = output.last().and_then(|message| message.texts.last().copied()).map(Text::of);
        let result = reply.or(stated.is_some().then(|| attributes::text(stated)));
        let result = result.filter(|_| ending.outcome == Status::Completed);
        at(span.end, out).emit(who, Fact::End(Ending { result, ..ending }));
    });
}
