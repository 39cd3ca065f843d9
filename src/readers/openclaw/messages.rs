//! The messages of a session's transcript, which the gateway sends to subscribers as it stores them.

use crate::event::{Actor, Channel, CostScope, Fact, SessionInfo, StatedCost, Text, Usage, Who};
use crate::hash::Key;
use crate::readers::Out;
use crate::scan::Value;
use crate::view::EntryKind;

/// What the gateway writes around a child's task.
const TASK_OPENING: &str = "\n\n[Subagent Task]\n\n";
const TASK_CLOSING: &str = "\n\nBegin. ";

pub(super) fn read(who: Who, key: &str, frame: Value, out: &mut Out) {
    let (message, id) = (frame.get("message"), frame.get("messageId").str());
    // A reply's own timestamp is when it was asked for.
    out.date(message.get("__openclaw").get("recordTimestampMs").or(message.get("timestamp")));
    (out.header.channel, out.header.looks_back) = (Channel::Record, true);
    out.header.record_id = id.map(|id| Key::of(key).and(id).0);
    match message.get("role").tag() {
        b"user" => prompt(who, frame, out),
        b"assistant" => reply(who, frame, out),
        _ => {}
    }
}

fn prompt(who: Who, frame: Value, out: &mut Out) {
    let message = frame.get("message");
    let content = message.get("content");
    if who.agent == Actor::Main && frame.get("label").is_string() {
        out.emit(who, Fact::Session(SessionInfo { title: frame.get("label").str(), ..SessionInfo::default() }));
    }
    let whole = content.text(usize::MAX).text;
    if let Some((_, task)) = whole.split_once(TASK_OPENING).filter(|(head, _)| head.contains("[Subagent Context]")) {
        let task = task.rsplit_once(TASK_CLOSING).map_or(task, |(task, _)| task);
        out.say(who, EntryKind::Prompt, Text::derived(task, content));
    } else if content.strings().next().is_some() {
        let is_injected = matches!(message.get("provenance").get("kind").tag(), b"inter_session" | b"internal_system");
        out.say(who, if is_injected { EntryKind::Notice } else { EntryKind::Prompt }, Text::of(content));
    }
}

fn reply(who: Who, frame: Value, out: &mut Out) {
    let message = frame.get("message");
    let counts = message.get("usage");
    let usage = crate::readers::usage(counts, ["input", "output", "cacheRead", "cacheWrite"]);
    // The gateway writes a message with no usage for a yield, an abort or an error.
    if [usage.input, usage.output, usage.cache_read, usage.cache_write] == [0; 4] {
        return;
    }
    let id = message.get("responseId").or(frame.get("messageId")).str();
    let model = message.get("responseModel").or(message.get("model")).str();
    out.emit(who, Fact::Usage(Usage { id, model, ..usage }));
    // A model with no configured rates is stated to cost nothing.
    if let Some((id, usd)) = id.zip(counts.get("cost").get("total").number().filter(|&usd| usd > 0.0)) {
        out.emit(who, Fact::Cost(StatedCost { usd, model, scope: CostScope::Reply(id) }));
    }
    if let Some(limit) = frame.get("contextTokens").or(frame.get("session").get("contextTokens")).count() {
        out.emit(who, Fact::ContextLimit(limit));
    }
}
