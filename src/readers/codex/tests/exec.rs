use super::LIFE;
use crate::readers::shared::testing::{Events, json, read};
use serde_json::Value as Json;

fn opening() -> [Json; 2] {
    [json!({"type": "thread.started", "thread_id": "top"}), json!({"type": "turn.started"})]
}

fn in_turn(records: &[Json]) -> Events {
    read("stdout", &[&opening(), records].concat())
}

fn completed(item: Json) -> Json {
    json!({"type": "item.completed", "item": item})
}

#[test]
fn a_turn_ends_with_its_last_reply_and_the_threads_total() {
    let usage = json!({"input_tokens": 10, "cached_input_tokens": 4, "output_tokens": 2});
    let reply = completed(json!({"id": "item_0", "type": "agent_message", "text": "Twelve."}));
    let events = in_turn(&[reply, json!({"type": "turn.completed", "usage": usage})]);
    let expected =
        ["top: Usage id=top input=6 output=2 cache_read=4 aside", r#"top: End Completed Itself result="Twelve.""#];
    assert_eq!(events.only(&["Usage", "End"]), expected);
}

#[test]
fn only_a_failed_turn_is_a_failure() {
    let failed = json!({"type": "turn.failed", "error": {"message": "No quota"}});
    let events = in_turn(&[json!({"type": "error", "message": "Reconnecting"}), failed]);
    assert_eq!(events.only(&LIFE), ["top: Start Start", r#"top: End Failed Itself error="No quota""#]);
}

#[test]
fn the_first_items_of_two_runs_are_two_calls() {
    let run =
        [&opening()[..], &[completed(json!({"id": "item_0", "type": "command_execution", "command": "ls"}))]].concat();
    let events = read("stdout", &[run.clone(), run].concat());
    let calls = events.only(&["ToolStart"]);
    assert_eq!(calls.len(), 2);
    assert_ne!(calls[0], calls[1]);
}

#[test]
fn a_child_ends_by_the_state_that_its_parent_is_told() {
    let cases = [
        ("wait", json!({"status": "errored", "message": "No quota"}), r#"Failed Parent error="No quota""#),
        ("close_agent", json!({"status": "completed", "message": "Twelve."}), r#"Completed Parent result="Twelve.""#),
        ("close_agent", json!({"status": "running", "message": null}), "Stopped Parent"),
    ];
    for (tool, state, ending) in cases {
        let item = json!({"type": "collab_tool_call", "tool": tool, "receiver_thread_ids": ["kid"], "agents_states": {"kid": state}});
        assert_eq!(in_turn(&[completed(item)]).only(&["End"]), [format!("top/global(kid): End {ending}")]);
    }
}

#[test]
fn a_line_before_the_thread_is_named_is_refused() {
    let events = read("stdout", &[json!({"type": "error", "message": "Anyone's"}), json!({"type": "turn.started"})]);
    let refusal = "problem: MissingId a line of codex exec has no thread.started with a thread id before it";
    assert_eq!(events.lines(), ["unclaimed", refusal]);
}
