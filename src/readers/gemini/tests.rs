use crate::readers::shared::testing::{Events, json, read};
use serde_json::Value;

fn header(id: &str, kind: &str) -> Value {
    json!({"sessionId": id, "projectHash": "p", "startTime": 1, "kind": kind})
}

fn message(id: &str, kind: &str, content: Value) -> Value {
    json!({"id": id, "timestamp": 2, "type": kind, "content": content})
}

fn reply(text: &str, calls: Value) -> Value {
    let mut reply = message("m", "gemini", json!(text));
    (reply["model"], reply["toolCalls"]) = (json!("big"), calls);
    reply
}

fn call(tool: &str, args: Value, status: &str, output: &str) -> Value {
    let result = json!([
        {"functionResponse": {"id": "other", "response": {"output": "A sibling's"}}},
        {"functionResponse": {"id": "c", "response": {"output": output}}},
    ]);
    json!({"id": "c", "name": tool, "args": args, "status": status, "timestamp": 7, "result": result})
}

fn in_main(records: &[Value]) -> Events {
    read("chats/session-1.jsonl", &[&[header("s", "main")], records].concat())
}

fn in_subagent(records: &[Value]) -> Events {
    read("tmp\\shop\\chats\\s\\a.jsonl", &[&[header("a", "subagent")], records].concat())
}

fn finished(reason: &str) -> String {
    format!("Subagent 'cook' finished.\nTermination Reason: {reason}\nResult:\nWords")
}

#[test]
fn only_a_folder_of_a_session_names_a_subagents_session() {
    let uuid = "0e7c1313-0000-4000-8000-000000000000";
    for (folder, session) in [("chats/s", "s"), (uuid, uuid), ("Downloads", "?"), ("shop/chats", "?")] {
        let events = read(&format!("{folder}/a.jsonl"), &[header("a", "subagent")]);
        assert_eq!(events.lines(), [format!("{session}/global(a): Start Start")]);
    }
}

#[test]
fn a_message_that_is_written_again_adds_only_what_is_new() {
    let mut first = reply("Look", Value::Null);
    first["tokens"] = json!({"input": 9, "output": 2, "cached": 4, "thoughts": 3, "tool": 1});
    let with = |status| {
        let mut again = first.clone();
        again["toolCalls"] = json!([call("read_file", json!({"file_path": "f"}), status, "x")]);
        again
    };
    let expected = [
        r#"2 s/global(a): Text "Look""#,
        "2 s/global(a): Usage id=m model=big input=6 output=5 cache_read=4",
        r#"7 s/global(a): ToolStart read_file id=c input="f""#,
        r#"7 s/global(a): File Read "f" call=c"#,
        r#"7 s/global(a): ToolEnd Ok id=c name=read_file output="x""#,
    ];
    assert_eq!(
        in_subagent(&[first.clone(), with("scheduled"), with("success"), with("success")]).timed()[1..],
        expected
    );
}

#[test]
fn a_subagent_ends_when_it_completes_its_task() {
    for (args, status, expected) in [
        (json!({"result": "Done"}), "success", &[r#"s/global(a): End Completed Itself result="Done""#][..]),
        (json!({"report": {"n": 1}}), "success", &[r#"s/global(a): End Completed Itself result="{\"n\":1}""#]),
        (json!({}), "error", &[]),
    ] {
        let events = in_subagent(&[reply("Bye", json!([call("complete_task", args, status, "")]))]);
        assert_eq!(events.only(&["End"]), expected);
    }
}

#[test]
fn a_call_that_succeeded_tells_how_its_subagent_really_ended() {
    for (output, expected) in [
        (finished("GOAL"), r#"Completed Parent result="Words""#),
        (finished("TIMEOUT"), r#"Stopped Parent reason=TimedOut error="Words""#),
        (finished("MAX_TURNS"), r#"Stopped Parent error="Words""#),
        (finished("ERROR_NO_COMPLETE_TASK_CALL"), r#"Failed Parent error="Words""#),
        ("Subagent 'cook' failed. Error: 400".into(), r#"Failed Parent error="400""#),
    ] {
        let mut call = call("invoke_agent", json!({"agent_name": "cook", "prompt": "Boil"}), "success", &output);
        call["agentId"] = json!("a");
        let expected =
            [r#"s/global(a): Describe type=cook task="Boil" call=c"#, &format!("s/global(a): End {expected}")];
        assert_eq!(in_main(&[reply("", json!([call]))]).only(&["Describe", "End"]), expected);
    }
}

#[test]
fn a_call_fails_for_its_command_or_for_a_subagent_that_it_does_not_name() {
    for (tool, output, expected) in [
        ("invoke_agent", "Subagent 'cook' failed. Error: 400", "Error"),
        ("read_file", "Subagent 'cook' failed. Error: 400", "Ok"),
        ("run_shell_command", "Output: x\nExit Code: 2\nProcess Group PGID: 7", "Error"),
        ("run_shell_command", "Output: a log\nExit Code: 2\nmore of it\nProcess Group PGID: 7", "Ok"),
    ] {
        let events = in_main(&[reply("", json!([call(tool, json!({}), "success", output)]))]);
        assert!(events.only(&["ToolEnd"])[0].starts_with(&format!("s: ToolEnd {expected} ")), "{output}");
    }
}

#[test]
fn only_what_the_user_asked_for_is_a_prompt() {
    let events = in_main(&[
        message("1", "user", json!([{"text": "<session_context>…</session_context>"}])),
        message("2", "user", json!([{"text": "Go"}, {"text": "<hook_context>…</hook_context>"}])),
        message("3", "user", json!([{"functionResponse": {}}, {"text": "A hint"}])),
        message("4", "user", json!("/stats model")),
        message("5", "user", json!("/etc/hosts is odd")),
    ]);
    let expected = [r#"s: Prompt "Go""#, r#"s: Notice "/stats model""#, r#"s: Prompt "/etc/hosts is odd""#];
    assert_eq!(events.only(&["Prompt", "Notice"]), expected);
}

#[test]
fn a_subagents_task_is_without_the_memory_and_the_words_around_it() {
    for query in [
        "Boil\nit",
        "Your task is to look:\n<objective>\nBoil\nit\n</objective>",
        "Your task is:\n<task>\nBoil\nit\n</task>\nFirst…",
    ] {
        let events = in_subagent(&[message("1", "user", json!([{"text": "Our house rules"}, {"text": query}]))]);
        assert_eq!(events.only(&["Prompt"]), [r#"s/global(a): Prompt "Boil\nit""#]);
    }
}

#[test]
fn a_stream_takes_back_the_subagent_of_a_call_that_was_refused() {
    let events = read(
        "stdin",
        &[
            json!({"type": "init", "timestamp": 5, "session_id": "s", "model": "big"}),
            json!({"type": "tool_use", "timestamp": 5, "tool_name": "invoke_agent", "tool_id": "c"}),
            json!({"type": "tool_result", "timestamp": 5, "tool_id": "c", "status": "error", "error": {"type": "invalid_tool_params"}}),
        ],
    );
    assert!(events.lines().contains(&"s/of(c): Describe role=Internal"));
}

#[test]
fn a_stream_that_is_cancelled_stops_its_subagents() {
    let events = read(
        "stdin",
        &[
            json!({"type": "init", "timestamp": 5, "session_id": "s", "model": "big"}),
            json!({"type": "tool_use", "timestamp": 5, "tool_name": "invoke_agent", "tool_id": "c"}),
            json!({"type": "result", "timestamp": 5, "status": "error", "error": {"type": "FatalCancellationError"}}),
        ],
    );
    assert_eq!(events.only(&["End"]), ["s/of(c): End Stopped Parent", "s: End Stopped Runtime"]);
}

#[test]
fn a_turn_ends_with_a_reply_an_error_or_a_cancellation() {
    for (last, expected) in [
        (reply("Done", Value::Null), r#"s: End Completed Guess result="Done""#),
        (message("e", "error", json!("[API Error: 400]")), r#"s: End Failed Itself error="[API Error: 400]""#),
        (message("i", "info", json!("Request cancelled.")), "s: End Stopped Itself"),
    ] {
        assert_eq!(in_main(&[last]).only(&["End"]), [expected]);
    }
}

#[test]
fn a_rewritten_history_tells_only_of_its_compaction() {
    let summary = message("n", "user", json!([{"text": "<state_snapshot>…</state_snapshot>"}]));
    let set = || json!({"$set": {"messages": [summary, message("o", "user", json!("Kept"))]}});
    let events = in_main(&[set(), set(), json!({"$rewindTo": "o"})]);
    assert_eq!(events.only(&["Prompt", "Compacted"]), ["s: Compacted"]);
    assert!(!events.lines().contains(&"unclaimed"));
}

#[test]
fn a_question_waits_for_as_long_as_its_call_is_open() {
    let asks = |status| in_main(&[reply("", json!([call("ask_user", json!({}), status, "")]))]);
    assert_eq!(asks("scheduled").only(&["Wait"]), ["s: Wait Question tool=ask_user call=c"]);
    assert_eq!(asks("success").only(&["Wait"]), [""; 0]);
}

#[test]
fn an_older_chat_is_one_record() {
    let mut chat = header("s", "main");
    chat["messages"] = json!([message("1", "user", json!("Go")), reply("Done", Value::Null)]);
    assert_eq!(read("chats/session-1.json", &[chat]).whole_texts(), ["Go", "Done"]);
}

#[test]
fn a_stream_knows_a_subagent_by_its_call_and_not_how_it_ended() {
    let line = |mut fields: Value| {
        fields["timestamp"] = json!(5);
        fields
    };
    let piece = |text| json!({"type": "message", "role": "assistant", "content": text, "delta": true});
    let counts = json!({"total_tokens": 14, "input_tokens": 9, "output_tokens": 2, "cached": 4});
    let records = [
        json!({"type": "init", "session_id": "s", "model": "big"}),
        json!({"type": "tool_use", "tool_name": "invoke_agent", "tool_id": "c", "parameters": {"prompt": "Boil"}}),
        json!({"type": "tool_result", "tool_id": "c", "status": "success"}),
        piece("Do"),
        piece("ne"),
        json!({"type": "result", "status": "success", "stats": {"models": {"big": counts}}}),
    ];
    let expected = [
        "s/of(c): Start Start",
        "s/of(c): End Completed Metadata",
        r#"s: Text "Done""#,
        "s: Usage id=s:5:big model=big input=5 output=5 cache_read=4 shared aside",
        r#"s: End Completed Runtime result="Done""#,
    ];
    assert_eq!(read("stdin", &records.map(line)).only(&["Start", "End", "Text", "Usage"]), expected);
}

fn hook(name: &str, mut fields: Value) -> Value {
    (fields["hook_event_name"], fields["session_id"], fields["timestamp"]) = (json!(name), json!("s"), json!(5));
    fields
}

#[test]
fn hooks_pair_by_their_arguments_and_twins_in_order() {
    let invoke = |name, prompt, output: &str| {
        let response = json!({"llmContent": [{"text": output}]});
        hook(name, json!({"tool_name": "invoke_agent", "tool_input": {"prompt": prompt}, "tool_response": response}))
    };
    let starts = ["Boil", "Fry", "Boil"].map(|prompt| invoke("BeforeTool", prompt, ""));
    let ends = ["Fry", "Boil", "Boil"].map(|prompt| invoke("AfterTool", prompt, &finished("GOAL")));
    let events = read("hooks", &[starts, ends].concat());
    let agents = |fact| events.only(&[fact]).iter().map(|line| line.split(':').next().unwrap()).collect::<Vec<_>>();
    let started = agents("Start");
    assert_ne!(started[0], started[2]);
    assert_eq!(agents("End"), [started[1], started[0], started[2]]);
}

#[test]
fn a_request_for_permission_waits_until_a_tool_has_run() {
    let asks = hook("Notification", json!({"notification_type": "ToolPermission", "transcript_path": ""}));
    let events =
        read("hooks", &[asks, hook("PreCompress", json!({})), hook("AfterTool", json!({"tool_name": "glob"}))]);
    assert_eq!(events.only(&["Client", "Compacted"]), ["s: Client Waiting(Permission)", "s: Client Busy"]);
}

#[test]
fn a_hook_that_other_clients_have_too_is_told_by_its_path() {
    for (path, producer) in [
        ("/h/.gemini/tmp/shop/chats/session-1.jsonl", Some("gemini-cli")),
        ("/h/.claude/projects/shop/s.jsonl", Some("claude-code")),
        ("/h/.qwen/projects/shop/chats/s.jsonl", None),
    ] {
        let events = read("hooks", &[hook("SessionEnd", json!({"transcript_path": path}))]);
        let claimed = events.0.iter().find(|event| event.line != "unclaimed");
        assert_eq!(claimed.map(|event| event.header.format.producer()), producer);
    }
}

#[test]
fn too_many_open_calls_are_told() {
    let calls = |count| vec![hook("BeforeTool", json!({"tool_name": "glob"})); count];
    assert_eq!([1_000, 1_001].map(|count| read("hooks", &calls(count)).only(&["ReaderLimit"]).len()), [0, 1]);
}
