use super::{CALLS, LIFE, PATCH, PATCHED, WAITS};
use crate::readers::shared::testing::{json, read, with};
use serde_json::Value as Json;

fn hook(name: &str, fields: Json) -> Json {
    let path = "/codex/rollout-2026-05-04T09-00-00-top.jsonl";
    with(json!({"hook_event_name": name, "session_id": "top", "turn_id": "t1", "transcript_path": path}), fields)
}

fn of_child(name: &str, id: &str, turn: &str) -> Json {
    hook(name, json!({"agent_id": id, "agent_type": "default", "turn_id": turn}))
}

fn before(id: &str, tool: &str, input: Json) -> Json {
    hook("PreToolUse", json!({"tool_use_id": id, "tool_name": tool, "tool_input": input}))
}

/// Both hooks of a call, whose result is JSON in a string.
fn call(id: &str, tool: &str, input: Json, result: Json) -> [Json; 2] {
    let before = before(id, tool, input);
    [before.clone(), with(before, json!({"hook_event_name": "PostToolUse", "tool_response": result.to_string()}))]
}

fn spawn(id: &str, name: &str) -> [Json; 2] {
    call(id, "collaborationspawn_agent", json!({"task_name": name}), json!({"task_name": format!("/root/{name}")}))
}

fn ask(command: &str) -> Json {
    hook("PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": command, "description": "May I?"}}))
}

#[test]
fn the_transcript_tells_whose_a_hook_is() {
    let cases = [
        (json!(r"C:\codex\rollout-2026-05-04T09-00-00-top.jsonl"), "codex"),
        (json!(null), "codex"),
        (json!("/claude/projects/-rollout-plans/top.jsonl"), "claude-code"),
    ];
    for (path, producer) in cases {
        let events = read("hooks", &[hook("Stop", json!({"transcript_path": path}))]);
        assert_eq!(events.0[0].header.format.producer(), producer, "{path}");
    }
}

#[test]
fn tools_have_the_names_that_a_rollout_gives_them() {
    let tools = ["Bash", "collaborationwait_agent", "multi_agent_v1close_agent", "mcp__docs__find"];
    let events = read("hooks", &tools.map(|tool| before("c", tool, json!(null))));
    let names = ["exec_command", "wait_agent", "close_agent", "mcp__docs__find"];
    assert_eq!(events.only(&CALLS), names.map(|name| format!("top: ToolStart {name} id=c")));
    assert!(events.0.iter().all(|event| event.header.echo));
}

#[test]
fn a_request_for_permission_belongs_to_the_call_with_its_command() {
    let [start, end] = call("c1", "Bash", json!({"command": "make"}), json!("done"));
    let events = read("hooks", &[start, before("c2", "Bash", json!({"command": "ls"})), ask("make"), end]);
    assert_eq!(events.only(&WAITS), ["top: Wait Permission tool=exec_command call=c1", "top: Answered call=c1"]);
}

#[test]
fn a_question_is_a_wait() {
    let events = read("hooks", &[before("c1", "request_user_input", json!({}))]);
    assert_eq!(events.only(&WAITS), ["top: Wait Question tool=request_user_input call=c1"]);
}

#[test]
fn a_new_turn_ends_the_wait_of_one_that_failed() {
    let next = hook("UserPromptSubmit", json!({"turn_id": "t2", "prompt": "Again"}));
    let events = read("hooks", &[before("c1", "Bash", json!({"command": "make"})), ask("make"), next]);
    assert_eq!(events.only(&WAITS).last(), Some(&"top: Resume"));
}

#[test]
fn children_pair_with_their_calls_in_whatever_order_they_start() {
    let starts = [of_child("SubagentStart", "id2", "t3"), of_child("SubagentStart", "id1", "t2")];
    let events = read("hooks", &[spawn("c1", "apples"), spawn("c2", "pears"), starts].concat());
    let links: Vec<_> = events.lines().into_iter().filter(|line| line.contains("call=")).collect();
    let expected = [
        "top/global(id1): Describe name=apples call=c1 background",
        "top/global(id2): Describe name=pears call=c2 background",
    ];
    assert_eq!(links, expected);
}

#[test]
fn a_follow_up_and_an_interruption_reach_a_child_by_its_path() {
    let first_run = [of_child("SubagentStart", "kid", "t2"), of_child("SubagentStop", "kid", "t2")];
    let follow_up = call("c2", "collaborationfollowup_task", json!({"target": "apples"}), json!({}));
    let target = json!({"target": "/root/apples"});
    let stop = call("c3", "collaborationinterrupt_agent", target, json!({"previous_status": "running"}));
    let events = read("hooks", &[spawn("c1", "apples"), first_run, follow_up, stop].concat());
    let expected = ["Start Start", "End Completed Runtime", "Start Continuation", "End Stopped Parent"];
    assert_eq!(events.only(&LIFE)[1..], expected.map(|fact| format!("top/global(kid): {fact}")));
}

#[test]
fn a_follow_up_that_returns_late_does_not_reopen_its_child() {
    let [asked, returned] = call("c1", "multi_agent_v1send_input", json!({"target": "kid"}), json!({}));
    let run = |name, turn| [of_child(name, "kid", turn), of_child("SubagentStop", "kid", turn)];
    let records = [&run("SubagentStart", "t2")[..], &[asked], &run("UserPromptSubmit", "t3"), &[returned]].concat();
    assert_eq!(read("hooks", &records).only(&LIFE).last(), Some(&"top/global(kid): End Completed Runtime"));
}

#[test]
fn a_follow_up_begins_when_it_was_asked_for() {
    let [asked, returned] = call("c1", "multi_agent_v1send_input", json!({"target": "kid"}), json!({}));
    let records = [(1, of_child("SubagentStart", "kid", "t2")), (5, asked), (9, returned)];
    let events = read("hooks", &records.map(|(time, payload)| json!({"received_at": time, "payload": payload})));
    assert_eq!(events.timed().last().unwrap(), "5 top/global(kid): Start Continuation");
}

#[test]
fn a_failure_is_told_by_a_wait_for_the_child() {
    let wait = call("c1", "multi_agent_v1wait_agent", json!({}), json!({"status": {"kid": {"errored": "No quota"}}}));
    assert_eq!(read("hooks", &wait).only(&["End"]), [r#"top/global(kid): End Failed Parent error="No quota""#]);
}

#[test]
fn a_stop_alone_is_only_an_ending() {
    let stop = with(of_child("SubagentStop", "kid", "t2"), json!({"last_assistant_message": "Done"}));
    assert_eq!(read("hooks", &[stop]).lines(), [r#"top/global(kid): End Completed Runtime result="Done""#]);
}

#[test]
fn an_interruption_stops_the_turn() {
    assert_eq!(read("hooks", &[hook("Interrupt", json!({}))]).lines(), ["top: End Stopped Runtime"]);
}

#[test]
fn a_compaction_begins_no_turn() {
    let events = read("hooks", &[hook("PreCompact", json!({})), hook("PostCompact", json!({}))]);
    assert_eq!(events.only(&["Start", "Compacted"]), ["top: Compacted"]);
}

#[test]
fn a_patch_tells_its_files() {
    assert_eq!(read("hooks", &[before("c1", "apply_patch", json!({"command": PATCH}))]).only(&["File"]), PATCHED);
}

#[test]
fn a_hook_without_its_ids_is_refused() {
    for payload in [hook("SubagentStart", json!({"agent_id": ""})), hook("Stop", json!({"session_id": null}))] {
        let expected = "problem: MissingId a Codex hook has no session_id, or no agent_id for a subagent";
        assert_eq!(read("hooks", &[payload]).lines(), [expected]);
    }
}
