use super::{CALLS, LIFE, PATCH, PATCHED, WAITS};
use crate::readers::shared::testing::{Events, json, read, with};
use serde_json::Value as Json;

/// Version 7 ids, from the oldest to the newest.
const PARENT: &str = "019a0000-0001-7000-8000-000000000001";
const PARENT_TURN: &str = "019a0000-0002-7000-8000-000000000002";
const CHILD: &str = "019a0000-0003-7000-8000-000000000003";
const CHILD_TURN: &str = "019a0000-0004-7000-8000-000000000004";

fn line(kind: &str, payload: Json) -> Json {
    json!({"timestamp": 1000, "type": kind, "payload": payload})
}

fn event(kind: &str, fields: Json) -> Json {
    line("event_msg", with(json!({"type": kind}), fields))
}

fn item(kind: &str, fields: Json) -> Json {
    event("item_completed", json!({"item": with(json!({"type": kind}), fields)}))
}

fn call(id: &str, name: &str, input: &str) -> Json {
    line("response_item", json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input}))
}

fn output(id: &str, text: &str) -> Json {
    line("response_item", json!({"type": "custom_tool_call_output", "call_id": id, "output": text}))
}

fn turn(id: &str) -> Json {
    event("task_started", json!({"turn_id": id}))
}

fn counts(input: u32, output: u32) -> Json {
    json!({"input_tokens": input, "output_tokens": output})
}

fn subagent(source: Json) -> Json {
    line(
        "session_meta",
        json!({"id": "kid", "session_id": "top", "parent_thread_id": "top", "source": {"subagent": source}}),
    )
}

/// The events of records that follow the first line of a top thread.
fn of_top(records: &[Json]) -> Events {
    read("log", &[&[line("session_meta", json!({"id": "top"}))], records].concat())
}

fn numbered(first: usize, records: &[Json]) -> Vec<Json> {
    records.iter().zip(first..).map(|(record, ordinal)| with(record.clone(), json!({"ordinal": ordinal}))).collect()
}

fn file_of(thread: &str) -> String {
    format!("sessions/rollout-2026-05-04T09-00-00-{thread}.jsonl")
}

fn short(lines: Vec<&str>) -> Vec<String> {
    lines.iter().map(|line| line.replace(PARENT, "parent").replace(CHILD, "child")).collect()
}

#[test]
fn a_question_is_a_wait_of_its_call() {
    let events = of_top(&[call("c1", "request_user_input", "{}"), call("c2", "exec_command", "{}")]);
    assert_eq!(events.only(&WAITS), ["top: Wait Question tool=request_user_input call=c1"]);
}

#[test]
fn a_request_for_permissions_waits_only_where_a_person_judges_it() {
    let asks = |reviewer| {
        of_top(&[line("turn_context", json!({"approvals_reviewer": reviewer})), call("c1", "request_permissions", "")])
    };
    assert_eq!(asks("user").only(&WAITS), ["top: Wait Permission tool=request_permissions call=c1"]);
    assert_eq!(asks("auto_review").only(&WAITS), [""; 0]);
}

#[test]
fn a_refused_command_in_a_script_answers_its_wait_and_fails_the_script() {
    let refused = item("CommandExecution", json!({"id": "exec-1", "status": "declined"}));
    let events = of_top(&[call("c1", "exec", "run()"), refused, output("c1", "Script completed")]);
    assert_eq!(events.only(&WAITS), ["top: Answered call=exec-1"]);
    assert_eq!(events.only(&["ToolEnd"]), [r#"top: ToolEnd Error id=c1 output="Script completed""#]);
}

#[test]
fn a_call_is_interrupted_only_by_the_clients_own_words() {
    let cases = [
        ("aborted by user after 3.1s", "Interrupted"),
        ("Wall time: 3.1 seconds\naborted by user", "Interrupted"),
        ("Wall time: 3.1 seconds\nProcess exited with code 0\nOutput:\naborted by user", "Ok"),
        ("aborted transactions: 0", "Ok"),
    ];
    for (text, status) in cases {
        let events = of_top(&[output("c1", text)]);
        assert_eq!(events.only(&CALLS), [format!("top: ToolEnd {status} id=c1 output={text:?}")]);
    }
}

#[test]
fn a_patch_shows_as_its_files_and_tells_each_once() {
    let applied = item("FileChange", json!({"id": "c1", "changes": {"/w/b.rs": {"type": "delete"}}}));
    for input in [PATCH.into(), json!({"input": PATCH}).to_string()] {
        let events = of_top(&[call("c1", "apply_patch", &input), applied.clone()]);
        assert_eq!(events.only(&CALLS), [r#"top: ToolStart apply_patch id=c1 input="src/a.rs, b.rs""#]);
        assert_eq!(events.only(&["File"]), PATCHED);
        assert_eq!(events.whole_texts(), [input]);
    }
}

#[test]
fn a_patch_in_a_script_is_the_scripts_once_it_is_applied() {
    let changes = json!({
        "/w/a": {"type": "add", "content": "one"},
        "/w/b": {"type": "update", "unified_diff": "+two", "move_path": "/w/c"},
    });
    let applied = |status| item("FileChange", json!({"id": "exec-1", "status": status, "changes": changes}));
    let expected = [
        r#"top: File Write "/w/a" call=c1 new="one" done"#,
        r#"top: File Delete "/w/b" call=c1 done"#,
        r#"top: File Write "/w/c" call=c1 diff="+two" done"#,
    ];
    assert_eq!(of_top(&[call("c1", "exec", PATCH), applied("completed")]).only(&["File"]), expected);
    assert_eq!(of_top(&[call("c1", "exec", PATCH), applied("failed")]).only(&["File"]), [""; 0]);
}

#[test]
fn each_reply_has_its_own_model_and_speed() {
    let reply = |id| line("token_usage_record", json!({"response_id": id, "usage": counts(9, 2)}));
    let model = |name| line("turn_context", json!({"model": name}));
    let tier = |name| event("thread_settings_applied", json!({"thread_settings": {"service_tier": name}}));
    let events = of_top(&[model("a"), tier("priority"), reply("r1"), model("b"), tier("default"), reply("r2")]);
    let expected = ["top: Usage id=r1 model=a input=9 output=2 fast", "top: Usage id=r2 model=b input=9 output=2"];
    assert_eq!(events.only(&["Usage"]), expected);
}

#[test]
fn tells_the_context_limit_when_it_changes_and_each_compaction_once() {
    let turn = |limit| event("task_started", json!({"model_context_window": limit}));
    let compaction = [line("compacted", json!({})), item("ContextCompaction", json!({"id": "i"}))];
    let events = of_top(&[&[turn(100), turn(100), turn(200)], &compaction[..]].concat());
    let expected = ["top: ContextLimit 100", "top: ContextLimit 200", "top: Compacted"];
    assert_eq!(events.only(&["ContextLimit", "Compacted"]), expected);
}

#[test]
fn a_prompt_is_what_the_user_typed() {
    let prompts = [
        "<environment_context>/w</environment_context>",
        "# Context from my IDE setup:\n\n## Active file: /w/a.rs\n\n## My request for Codex:\nMend it.\n",
        "# Plan\nMend it.",
    ];
    let events = of_top(&prompts.map(|text| event("user_message", json!({"message": text}))));
    assert_eq!(events.only(&["Prompt"]), [r#"top: Prompt "Mend it.""#, r##"top: Prompt "# Plan\nMend it.""##]);
}

#[test]
fn a_name_from_the_index_does_not_date_its_thread() {
    let name = json!({"id": "top", "thread_name": "Stocktaking", "updated_at": "2026-05-04T09:00:00Z"});
    assert_eq!(read("session_index.jsonl", &[name]).timed(), ["~ top: Session title=Stocktaking"]);
}

#[test]
fn a_turn_after_one_that_never_ended_replaces_it() {
    let events = of_top(&[turn("1"), turn("2"), event("task_complete", json!({})), turn("3")]);
    let expected = ["top: Start Start", "top: Start Attempt", "top: End Completed Itself", "top: Start Start"];
    assert_eq!(events.only(&LIFE), expected);
}

#[test]
fn a_reviewer_is_a_subagent_and_a_guardian_is_internal() {
    let described = |source| read("log", &[subagent(source)]).lines().join("\n");
    assert_eq!(described(json!("review")), "top/global(kid): Describe type=review parent=main background");
    assert_eq!(
        described(json!({"other": "guardian"})),
        "top/global(kid): Describe name=guardian type=guardian parent=main role=Internal background"
    );
}

#[test]
fn a_guardian_at_work_shows_that_no_person_is_asked() {
    assert_eq!(read("log", &[subagent(json!({"other": "guardian"})), turn("1")]).only(&WAITS), ["top: Resume"]);
}

#[test]
fn a_reverted_thread_does_not_count_the_total_that_it_goes_on_from() {
    let count =
        |total| event("token_count", json!({"info": {"last_token_usage": counts(5, 1), "total_token_usage": total}}));
    let meta = line("session_meta", json!({"id": "top", "history_base": {"thread_id": "top"}}));
    let events = read("log", &[meta, count(counts(5, 1)), turn("2"), call("c1", "exec", ""), count(counts(10, 2))]);
    assert_eq!(events.only(&["Usage"]).len(), 1);
}

#[test]
fn a_top_thread_with_no_first_line_is_known_by_its_file() {
    let start = event("task_started", json!({"turn_id": PARENT_TURN, "root_turn_id": PARENT_TURN}));
    assert_eq!(short(read(&file_of(PARENT), &[start]).lines()), ["parent: Start Start"]);
}

#[test]
fn a_child_with_no_first_line_makes_no_session_of_its_own() {
    let start = event("task_started", json!({"turn_id": CHILD_TURN, "root_turn_id": PARENT_TURN}));
    let usage = line("token_usage_record", json!({"session_id": PARENT, "response_id": "r", "usage": counts(9, 2)}));
    let expected = ["?/global(child): Start Start", "parent/global(child): Usage id=r input=9 output=2"];
    assert_eq!(short(read(&file_of(CHILD), &[start, usage]).only(&["Start", "Usage"])), expected);
}

#[test]
fn a_fork_with_no_first_line_is_not_taken_for_the_thread_that_it_copies() {
    let copy = [line("session_meta", json!({"id": PARENT})), turn(PARENT_TURN), call("c1", "copied", "")];
    let start = event("task_started", json!({"turn_id": CHILD_TURN, "root_turn_id": PARENT_TURN}));
    let records = [&copy[..], &[start, call("c2", "own", "")]].concat();
    for records in [numbered(1, &records), records] {
        assert_eq!(short(read(&file_of(CHILD), &records).only(&CALLS)), ["?/global(child): ToolStart own id=c2"]);
    }
}

#[test]
fn a_joined_file_with_no_first_line_is_not_taken_for_the_one_before_it() {
    let first = numbered(0, &[line("session_meta", json!({"id": "top"})), turn("1"), turn("1")]);
    let usage = line("token_usage_record", json!({"thread_id": "kid", "session_id": "top", "usage": counts(9, 2)}));
    let second = numbered(1, &[call("c1", "lost", ""), usage, call("c2", "found", "")]);
    let expected = [
        "problem: MissingId a Codex record has no session_meta with a thread id before it",
        "top/global(kid): ToolStart found id=c2",
    ];
    assert_eq!(read("log", &[first, second].concat()).only(&["MissingId", "ToolStart"]), expected);
}
