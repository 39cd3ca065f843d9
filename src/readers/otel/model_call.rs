//! A request to a model: its usage, and what was asked and answered.

use super::messages::{self, INPUT, OUTPUT, with_messages};
use super::nesting::{Nesting, Topic};
use super::span::{self, Span};
use super::{agent, at, tell_part};
use crate::event::{Channel, Ending, Fact, Profile, Text, Usage, Who, Witness};
use crate::readers::Out;
use crate::view::{EntryKind, Status};

const INPUT_TOKENS: &[&str] = &["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"];
const OUTPUT_TOKENS: &[&str] =
    &["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"];
const CACHE_READS: &[&str] = &[
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "gen_ai.usage.details.cache_read_tokens",
    "llm.token_count.prompt_details.cache_read",
];
const CACHE_WRITES: &[&str] = &[
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_write.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "gen_ai.usage.cache_write_input_tokens",
    "gen_ai.usage.details.cache_write_tokens",
    "llm.token_count.prompt_details.cache_write",
];

pub(super) fn read(span: &Span, nesting: &mut Nesting, out: &mut Out) {
    let who = span.owner();
    tell_part(span, None, out);
    agent::describe_owner(span, out);
    out.emit(who, Fact::Alive);
    if messages::has_any(span) && nesting.claim(span, Topic::Messages) {
        tell_messages(span, out);
    }
    at(span.end, out);
    if let Some(limit) = span.event("github.copilot.session.usage_info").get("github.copilot.token_limit").count() {
        out.emit(who, Fact::ContextLimit(limit));
    }
    if let Some(usage) = usage(span).filter(|_| nesting.claim(span, Topic::Usage)) {
        // A span that names a model but no operation is often a framework's layer around the real call.
        let is_certain = span::operations(&span.attributes).next().is_some();
        tell_usage(who, Usage { id: Some(reply_id(span)), ..usage }, is_certain, out);
    }
    let error = span.failure().and_then(|failure| failure.message);
    if let Some(error) = error.filter(|_| nesting.claim(span, Topic::Error)) {
        out.say(who, EntryKind::Notice, error);
    }
}

/// Usage that is not certain to be stated nowhere else counts only for an agent that has no other.
pub(super) fn tell_usage(who: Who, usage: Usage, is_certain: bool, out: &mut Out) {
    let header = out.header.clone();
    (out.header.channel, out.header.echo) = if is_certain { (Channel::Record, false) } else { (Channel::Stream, true) };
    out.emit(who, Fact::Usage(usage));
    out.header = header;
}

/// The usage that a span states, under the span's own id.
pub(super) fn usage<'a>(span: &Span<'a>) -> Option<Usage<'a>> {
    let stated = [INPUT_TOKENS, OUTPUT_TOKENS, CACHE_READS, CACHE_WRITES].map(|keys| span.attributes.first(keys));
    if !stated[0].or(stated[1]).is_some() {
        return None;
    }
    let is_embedding = span::operations(&span.attributes).any(|name| name.to_ascii_lowercase().starts_with(b"embed"));
    let is_whole = stated[0].is_some() && (stated[1].is_some() || is_embedding);
    let [input, output, cache_read, cache_write] = stated.map(|count| count.count().unwrap_or(0));
    let one_hour = span.get("anthropic.usage.cache_creation.ephemeral_1h_input_tokens").count();
    Some(Usage {
        id: Some(span.id),
        model: span.model(),
        // The conventions count the cache as input. A smaller input shows that this emitter does not.
        input: input.checked_sub(cache_read.saturating_add(cache_write)).unwrap_or(input),
        output,
        cache_read,
        cache_write,
        cache_write_1h: one_hour.unwrap_or(0).min(cache_write),
        exact: is_whole && stated.iter().all(|count| !count.is_some() || count.count().is_some()),
        aside: is_embedding,
        ..Usage::default()
    })
}

/// The provider's id, which every layer that reports the reply shares. OpenInference has it only in the reply's body.
fn reply_id<'a>(span: &Span<'a>) -> &'a str {
    let body = span.get("output.value");
    let in_body = || body.embedded(|body| body.get("id").str().map(String::from)).map(|id| body.keep(id));
    span.get("gen_ai.response.id").str().or_else(in_body).unwrap_or(span.id)
}

fn tell_messages(span: &Span, out: &mut Out) {
    let who = span.owner();
    with_messages(span, &INPUT, &mut |input| {
        let Some(prompt) = input.last().and_then(|last| last.prompt()).map(Text::of) else { return };
        if !input.iter().any(|message| message.is_reply()) {
            out.emit(who, Fact::Describe(Profile { task: Some(prompt), ..Profile::default() }));
        }
        // A request that failed is sent again with the same prompt.
        if span.failure().is_none() {
            out.say(who, EntryKind::Prompt, prompt);
        }
    });
    with_messages(span, &OUTPUT, &mut |output| {
        for &text in output.iter().flat_map(|message| &message.texts) {
            at(span.end, out).say(who, EntryKind::Text, Text::of(text));
        }
        // Many agent spans have no output, and this is then the result.
        let answer = output.last().and_then(|last| last.texts.last().copied());
        if let Some(answer) = answer.filter(|_| !output.iter().any(|message| message.calls_tools)) {
            out.emit(who, Fact::End(Ending::new(Status::Completed, Witness::Guess).saying(Some(Text::of(answer)))));
        }
    });
}
