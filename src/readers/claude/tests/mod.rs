//! Records in the client's shapes, and the facts that each must lead to.

mod endings;
mod hooks;
mod live_state;
mod prompts;
mod spending;
mod stream;
mod teams;

use crate::readers::shared::testing::{Events, json, read};
use serde_json::Value;

/// An id of the kind that is unique everywhere.
const AGENT: &str = "a0123456789abcdef";

fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"content": content.into()}})
}

fn blocks(texts: &[&str]) -> Value {
    texts.iter().map(|text| json!({"type": "text", "text": text})).collect()
}

fn reply(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": blocks(&[text]), "stop_reason": "end_turn"}})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    json!({"type": "assistant", "message": {"content": [block], "stop_reason": "tool_use"}})
}

fn result(id: &str, text: &str) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": text}]))
}

fn error(id: &str, text: &str) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": true}]))
}

fn data(id: &str, data: Value) -> Value {
    with(result(id, "ok"), json!({"toolUseResult": data}))
}

/// Reads lines as one chain of session `s`, with the times 1, 2, 3 and so on.
fn chain(common: Value, lines: &[Value]) -> Events {
    let line = |(index, line): (usize, &Value)| {
        let parent = index.checked_sub(1).map(|parent| format!("u{parent}"));
        let envelope =
            json!({"sessionId": "s", "uuid": format!("u{index}"), "parentUuid": parent, "timestamp": index + 1});
        with(with(envelope, common.clone()), line.clone())
    };
    read("s.jsonl", &lines.iter().enumerate().map(line).collect::<Vec<_>>())
}

fn main_file(lines: &[Value]) -> Events {
    chain(json!({"isSidechain": false}), lines)
}

fn agent_file(lines: &[Value]) -> Events {
    chain(json!({"isSidechain": true, "agentId": "a1"}), lines)
}

fn sidecar(agent: &str, record: Value) -> Events {
    read(&format!("s/subagents/agent-{agent}.meta.json"), &[with(json!({"agentType": "Explore"}), record)])
}

fn hook(name: &str, fields: Value) -> Value {
    with(json!({"hook_event_name": name, "session_id": "s"}), fields)
}

fn agent_hook(name: &str, fields: Value) -> Value {
    hook(name, with(json!({"agent_id": "a1", "agent_type": "Explore"}), fields))
}

fn tool(id: &str, name: &str, input: Value) -> Value {
    json!({"tool_use_id": id, "tool_name": name, "tool_input": input})
}
