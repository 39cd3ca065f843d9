use super::{CALLS, LIFE, WAITS};
use crate::readers::shared::testing::{Events, json, read, with};
use serde_json::Value as Json;

fn note(method: &str, thread: &str, params: Json) -> Json {
    json!({"method": method, "params": with(json!({"threadId": thread}), params), "emittedAtMs": 5})
}

fn request(id: u32, method: &str, params: Json) -> Json {
    json!({"id": id, "method": method, "params": with(json!({"threadId": "top"}), params)})
}

fn resolved(id: u32) -> Json {
    note("serverRequest/resolved", "top", json!({"requestId": id}))
}

fn status(flags: &[&str]) -> Json {
    note("thread/status/changed", "top", json!({"status": {"type": "active", "activeFlags": flags}}))
}

fn started(item: Json) -> Json {
    note("item/started", "top", json!({"item": item}))
}

fn completed(item: Json) -> Json {
    note("item/completed", "top", json!({"item": item}))
}

fn command(id: &str) -> Json {
    json!({"type": "commandExecution", "id": id, "command": "make"})
}

fn turn(thread: &str, id: &str) -> Json {
    note("turn/started", thread, json!({"turn": {"id": id, "rootTurnId": "t1"}}))
}

fn usage(thread: &str, total: u32) -> Json {
    let last = json!({"inputTokens": 10, "cachedInputTokens": 4, "outputTokens": 2});
    note("thread/tokenUsage/updated", thread, json!({"tokenUsage": {"last": last, "total": {"inputTokens": total}}}))
}

fn opened() -> Json {
    json!({"id": 1, "result": {"thread": {"id": "top"}, "model": "m", "approvalPolicy": "never", "serviceTier": "fast"}})
}

fn spawned() -> Json {
    completed(
        json!({"type": "subAgentActivity", "id": "c1", "kind": "started", "agentThreadId": "kid", "agentPath": "/r/a"}),
    )
}

/// The events of records in the first turn of a top thread.
fn in_turn(records: &[Json]) -> Events {
    read("server", &[&[opened(), turn("top", "t1")], records].concat())
}

/// Each reply's usage without its id, which is a fingerprint.
fn replies(events: &Events) -> Vec<String> {
    let without_id = |line: &str| line.split(' ').filter(|word| !word.starts_with("id=")).collect::<Vec<_>>().join(" ");
    events.only(&["Usage"]).into_iter().map(without_id).collect()
}

#[test]
fn each_approval_is_a_wait_of_its_own_call() {
    let ask = |id, call| request(id, "item/commandExecution/requestApproval", json!({"itemId": call}));
    let events = in_turn(&[started(command("a")), started(command("b")), ask(0, "a"), ask(1, "b"), resolved(1)]);
    let expected = [
        "top: Wait Permission tool=exec_command call=a",
        "top: Wait Permission tool=exec_command call=b",
        "top: Answered call=b",
    ];
    assert_eq!(events.only(&WAITS), expected);
}

#[test]
fn a_question_is_a_call_that_waits_until_it_is_answered() {
    let params = json!({"itemId": "q", "isBlocking": false, "questions": [{"question": "Which shed?"}]});
    let events = in_turn(&[request(7, "item/tool/requestUserInput", params), resolved(7)]);
    let expected = [
        r#"top: ToolStart request_user_input id=q input="Which shed?""#,
        "top: Wait Question tool=request_user_input call=q",
        "top: ToolEnd Ok id=q implied",
    ];
    assert_eq!(events.only(&["ToolStart", "Wait", "ToolEnd"]), expected);
    assert_eq!(events.whole_texts()[0], r#"[{"question":"Which shed?"}]"#);
}

#[test]
fn an_elicitation_belongs_to_the_open_call_of_its_server() {
    let mcp = |id, server| started(json!({"type": "mcpToolCall", "id": id, "server": server, "tool": "find"}));
    for (meta, kind) in [(json!(null), "Question"), (json!({"codex_approval_kind": "mcp_tool_call"}), "Permission")] {
        let ask = request(0, "mcpServer/elicitation/request", json!({"serverName": "docs", "_meta": meta}));
        let events = in_turn(&[mcp("a", "docs"), mcp("b", "maps"), ask]);
        assert_eq!(events.only(&WAITS), [format!("top: Wait {kind} tool=mcp__docs__find call=a")]);
    }
}

#[test]
fn the_status_stands_in_for_a_request_that_is_not_passed_on() {
    let events = in_turn(&[started(command("a")), status(&["waitingOnApproval"]), status(&[])]);
    assert_eq!(events.only(&WAITS), ["top: Wait Permission tool=exec_command call=a", "top: Resume"]);
}

#[test]
fn the_hosts_own_requests_tell_nothing() {
    assert_eq!(read("server", &[request(1, "turn/start", json!({"input": []}))]).lines(), [""; 0]);
}

#[test]
fn a_turn_ends_as_its_status_says() {
    let cases = [
        (json!({"status": "completed"}), r#"Completed Itself result="Twelve.""#),
        (json!({"status": "interrupted"}), "Stopped Itself"),
        (json!({"status": "failed", "error": {"message": "No quota"}}), r#"Failed Itself error="No quota""#),
    ];
    for (turn, ending) in cases {
        let reply = completed(json!({"type": "agentMessage", "id": "m", "text": "Twelve."}));
        let retried = note("error", "top", json!({"willRetry": true, "error": {"message": "Busy"}}));
        let events = in_turn(&[retried, reply, note("turn/completed", "top", json!({"turn": turn}))]);
        assert_eq!(events.only(&["End"]), [format!("top: End {ending}")]);
    }
}

#[test]
fn a_child_that_is_heard_before_its_link_is_no_session() {
    let idle = note("thread/status/changed", "kid", json!({"status": {"type": "idle"}}));
    let prompt = started(json!({"type": "userMessage", "id": "m1"}));
    let events = in_turn(&[prompt, idle, turn("kid", "t2"), spawned(), turn("kid", "t3")]);
    let expected =
        ["?/global(kid): Start Start", "top/global(kid): Start Start", "top/global(kid): Start Continuation"];
    assert_eq!(events.only(&LIFE)[1..], expected);
}

#[test]
fn a_total_that_is_repeated_or_restored_is_no_reply() {
    let events = read(
        "server",
        &[opened(), usage("top", 10), turn("top", "t1"), usage("top", 10), usage("top", 20), usage("top", 20)],
    );
    assert_eq!(replies(&events), ["top: Usage model=m input=6 output=2 cache_read=4 fast"]);
}

#[test]
fn a_child_has_its_parents_model_and_speed() {
    let expected = "top/global(kid): Usage model=m input=6 output=2 cache_read=4 fast";
    assert_eq!(replies(&in_turn(&[spawned(), usage("kid", 10)])), [expected]);
}

#[test]
fn a_command_fails_by_its_code_and_the_users_own_is_no_call() {
    let own = completed(with(command("b"), json!({"source": "userShell"})));
    let events = in_turn(&[completed(with(command("a"), json!({"exitCode": 2, "aggregatedOutput": "No rule"}))), own]);
    let expected = [
        r#"top: ToolStart exec_command id=a input="make" implied"#,
        r#"top: ToolEnd Error id=a name=exec_command output="No rule""#,
    ];
    assert_eq!(events.only(&CALLS), expected);
}

#[test]
fn a_patch_tells_its_files() {
    let changes = json!([
        {"path": "/w/a", "kind": {"type": "add"}, "diff": "one"},
        {"path": "/w/b", "kind": {"type": "update", "move_path": null}, "diff": "+two"},
    ]);
    let events = in_turn(&[started(json!({"type": "fileChange", "id": "p", "changes": changes}))]);
    let expected = [r#"top: File Write "/w/a" call=p new="one""#, r#"top: File Edit "/w/b" call=p diff="+two""#];
    assert_eq!(events.only(&["File"]), expected);
}

#[test]
fn a_thread_is_named_and_closed() {
    let events = in_turn(&[
        note("thread/name/updated", "top", json!({"threadName": "Sheds"})),
        note("thread/closed", "top", json!({})),
    ]);
    assert!(events.lines().ends_with(&["top: Session title=Sheds", "top: SessionEnd"]));
}

#[test]
fn a_thread_that_is_only_listed_or_archived_is_not_shown() {
    let listed = json!({"id": 2, "result": {"thread": {"id": "old"}}});
    assert_eq!(read("server", &[listed, note("thread/archived", "old", json!({}))]).lines(), ["unclaimed"]);
}
