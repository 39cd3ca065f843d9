use crate::event::Channel;
use crate::readers::shared::testing::{Events, json, read};
use serde_json::Value;

fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data, "id": "e", "parentId": "first", "timestamp": 5})
}

fn own(kind: &str, data: Value) -> Value {
    let mut event = event(kind, data);
    event["agentId"] = json!("a");
    event
}

fn in_file(events: &[Value]) -> Events {
    read("events.jsonl", &[&[event("session.start", json!({"sessionId": "s"}))], events].concat())
}

fn started() -> Value {
    let data =
        json!({"toolCallId": "c", "agentName": "explore", "agentDescription": "Look", "executionMode": "background"});
    own("subagent.started", data)
}

fn answers(text: &str) -> Vec<Value> {
    vec![own("assistant.message", json!({"content": text, "toolRequests": []})), own("assistant.turn_end", json!({}))]
}

fn call(tool: &str, arguments: Value) -> Value {
    event("tool.execution_start", json!({"toolCallId": "c", "toolName": tool, "arguments": arguments}))
}

#[test]
fn a_subagent_ends_with_its_answer_and_a_message_continues_it() {
    let more = vec![own("subagent.completed", json!({})), own("user.message", json!({"content": "More"}))];
    let torn_down = vec![own("subagent.completed", json!({"cancelled": true}))];
    let events = in_file(&[vec![started()], answers("One"), more, answers("Two"), torn_down].concat());
    let expected = [
        "s/global(a): Start Start",
        r#"s/global(a): End Completed Itself result="One""#,
        "s/global(a): Start Continuation",
        r#"s/global(a): End Completed Itself result="Two""#,
    ];
    assert_eq!(events.only(&["Start", "End"]), expected);
    assert!(events.lines().contains(&"s/global(a): Describe name=Look type=explore call=c background"));
}

#[test]
fn a_reply_that_asks_for_tools_ends_nothing() {
    let reply = event("assistant.message", json!({"content": "Next", "toolRequests": [{"name": "view"}]}));
    assert_eq!(in_file(&[reply, event("assistant.turn_end", json!({}))]).only(&["Text", "End"]), [r#"s: Text "Next""#]);
}

#[test]
fn errors_and_aborts_end_the_agent_that_they_name() {
    for (ending, expected) in [
        (own("session.error", json!({"message": "No"})), r#"s/global(a): End Failed Itself error="No""#),
        (own("subagent.failed", json!({"error": "No"})), r#"s/global(a): End Failed Runtime error="No""#),
        (own("subagent.completed", json!({"cancelled": true})), "s/global(a): End Stopped Runtime"),
        (event("session.error", json!({"message": "No"})), r#"s: End Failed Itself error="No""#),
        (event("abort", json!({"reason": "user_initiated"})), "s: End Stopped Itself"),
    ] {
        assert_eq!(in_file(&[started(), ending]).only(&["End"]), [expected]);
    }
}

#[test]
fn older_versions_know_a_subagent_by_its_call() {
    let events = in_file(&[
        event("subagent.started", json!({"toolCallId": "c", "agentName": "explore", "agentDescription": "Explores."})),
        event("assistant.message", json!({"content": "Hi", "parentToolCallId": "c"})),
        event("subagent.completed", json!({"toolCallId": "c"})),
    ]);
    let expected = ["Describe type=explore call=c", "Start Start", r#"Text "Hi""#, "End Completed Runtime"];
    assert_eq!(events.lines()[3..], expected.map(|line| format!("s/of(c): {line}")));
}

#[test]
fn a_stream_is_named_by_its_last_line() {
    let last = json!({"type": "result", "sessionId": "s", "exitCode": 0});
    let events = read("stdin", &[event("user.message", json!({"content": "Go"})), last]);
    assert_eq!(
        events.lines(),
        ["first: Start Start", r#"first: Prompt "Go""#, "first: PartOf owner=s", "s: SessionEnd"]
    );
    assert_eq!(events.0[0].header.channel, Channel::Stream);
}

#[test]
fn what_the_client_injects_is_no_prompt() {
    let message = |extra: Value| {
        let mut event = event("user.message", extra);
        event["data"]["content"] = json!("Words");
        event
    };
    let events = in_file(&[message(json!({"source": "skill-pdf"})), message(json!({"isAutopilotContinuation": true}))]);
    assert_eq!(events.only(&["Prompt", "Notice"]), [r#"s: Notice "Words""#]);
}

#[test]
fn the_clients_own_fetch_of_a_result_is_no_call() {
    for (model, count) in [(Value::Null, 0), (json!("big"), 2)] {
        let reply = json!({"model": model, "toolRequests": [{"toolCallId": "c", "name": "read_agent"}]});
        let end = event("tool.execution_complete", json!({"toolCallId": "c"}));
        let events = in_file(&[event("assistant.message", reply), call("read_agent", json!({})), end]);
        assert_eq!(events.only(&["ToolStart", "ToolEnd"]).len(), count);
    }
}

#[test]
fn a_call_fails_by_its_flag_or_by_its_commands_status() {
    for (mut data, expected) in [
        (json!({"success": true, "shellExecution": {"exitCode": 0}, "result": {"content": "x"}}), "Ok"),
        (json!({"success": true, "shellExecution": {"exitCode": 1}, "result": {"content": "x"}}), "Error"),
        (json!({"success": false, "error": {"message": "x"}}), "Error"),
    ] {
        data["toolCallId"] = json!("c");
        let events = in_file(&[event("tool.execution_complete", data)]);
        assert_eq!(events.only(&["ToolEnd"]), [format!(r#"s: ToolEnd {expected} id=c output="x""#)]);
    }
}

#[test]
fn a_request_waits_until_it_is_completed_unless_a_hook_answered_it() {
    let ask = |by_hook| json!({"requestId": "r", "permissionRequest": {"toolCallId": "c"}, "resolvedByHook": by_hook});
    let waits = |by_hook| {
        let done = event("permission.completed", json!({"requestId": "r"}));
        in_file(&[call("bash", json!({})), event("permission.requested", ask(by_hook)), done])
    };
    assert_eq!(waits(false).only(&["Wait", "Answered"]), ["s: Wait Permission tool=bash call=c", "s: Answered call=c"]);
    assert_eq!(waits(true).only(&["Wait", "Answered", "Resume"]), [""; 0]);
    assert_eq!(in_file(&[call("ask_user", json!({}))]).only(&["Wait"]), ["s: Wait Question tool=ask_user call=c"]);
}

#[test]
fn files_are_told_once_by_the_call_or_else_by_its_result() {
    let end =
        || event("tool.execution_complete", json!({"toolCallId": "c", "fileEdits": [{"kind": "delete", "path": "b"}]}));
    let edit = json!({"command": "str_replace", "path": "a", "old_str": "x", "new_str": "y"});
    let events = in_file(&[call("str_replace_editor", edit), end(), call("tidy", json!({})), end()]);
    assert_eq!(
        events.only(&["File"]),
        [r#"s: File Edit "a" call=c old="x" new="y""#, r#"s: File Delete "b" call=c done"#]
    );
}

#[test]
fn totals_count_only_where_no_reply_has_usage() {
    let counts = json!({"inputTokens": 9, "outputTokens": 2, "cacheReadTokens": 3, "cacheWriteTokens": 1});
    let shutdown = || event("session.shutdown", json!({"modelMetrics": {"big": {"usage": counts}}}));
    let split = "model=big input=5 output=2 cache_read=3 cache_write=1";
    assert_eq!(in_file(&[shutdown()]).only(&["Usage"]), [format!("s: Usage id=s:big {split} shared")]);

    let mut usage = counts.clone();
    (usage["apiCallId"], usage["model"], usage["maxPromptTokens"]) = (json!("m"), json!("big"), json!(100));
    let events = in_file(&[own("session.usage_record", json!({"usage": usage})), shutdown()]);
    assert_eq!(
        events.only(&["Usage", "ContextLimit"]),
        [&format!("s/global(a): Usage id=m {split}"), "s/global(a): ContextLimit 100"]
    );
}
