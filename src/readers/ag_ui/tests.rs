use crate::readers::shared::testing::{Events, json, read};
use serde_json::Value;

fn event(kind: &str, mut fields: Value) -> Value {
    fields["type"] = json!(kind);
    fields
}

fn by(agent: &str, mut events: Vec<Value>) -> Vec<Value> {
    events.iter_mut().for_each(|event| event["subagentRunId"] = json!(agent));
    events
}

fn one(kind: &str, fields: Value) -> Vec<Value> {
    vec![event(kind, fields)]
}

fn run_started() -> Vec<Value> {
    one("RUN_STARTED", json!({"threadId": "t", "runId": "r"}))
}

fn run_finished(mut fields: Value) -> Vec<Value> {
    (fields["threadId"], fields["runId"]) = (json!("t"), json!("r"));
    one("RUN_FINISHED", fields)
}

fn call(id: &str, tool: &str, arguments: Value) -> Vec<Value> {
    let arguments = arguments.to_string();
    let piece = |delta| event("TOOL_CALL_ARGS", json!({"toolCallId": id, "delta": delta}));
    let start = event("TOOL_CALL_START", json!({"toolCallId": id, "toolCallName": tool}));
    vec![start, piece(&arguments[..1]), piece(&arguments[1..]), event("TOOL_CALL_END", json!({"toolCallId": id}))]
}

fn result(id: &str, metadata: Value) -> Vec<Value> {
    one("TOOL_CALL_RESULT", json!({"toolCallId": id, "content": "out", "metadata": {"tanstack": metadata}}))
}

fn say(id: &str, text: &str) -> Vec<Value> {
    let piece = |delta| event("TEXT_MESSAGE_CONTENT", json!({"messageId": id, "delta": delta}));
    let edge = |kind| event(kind, json!({"messageId": id}));
    vec![edge("TEXT_MESSAGE_START"), piece(&text[..1]), piece(&text[1..]), edge("TEXT_MESSAGE_END")]
}

fn started(agent: &str, call: &str) -> Vec<Value> {
    by(agent, one("SUBAGENT_STARTED", json!({"name": "cook", "description": "Cooks.", "parentToolCallId": call})))
}

fn finished(agent: &str, fields: Value) -> Vec<Value> {
    by(agent, one("SUBAGENT_FINISHED", fields))
}

fn suspended(agent: &str, interrupts: &[&str]) -> Vec<Value> {
    finished(agent, json!({"outcome": {"type": "suspended", "interruptIds": interrupts}}))
}

fn in_run(parts: &[Vec<Value>]) -> Events {
    read("response", &[run_started(), parts.concat()].concat())
}

#[test]
fn a_subagent_gets_its_task_from_its_call_and_its_result_from_its_last_text() {
    let events = in_run(&[
        call("c", "cook", json!({"prompt": "Boil it"})),
        started("a", "c"),
        by("a", [say("m1", "First."), call("d", "stir", json!({})), say("m2", "Boiled.")].concat()),
        finished("a", json!({})),
    ]);
    let expected = [
        r#"t/a: Describe fallback_name=Cooks. type=cook task="Boil it" call=c"#,
        r#"t/a: End Completed Runtime result="Boiled.""#,
    ];
    assert_eq!(events.only(&["Describe", "End"]), expected);
}

#[test]
fn the_pieces_of_siblings_interleave() {
    let (a, b) = (by("a", say("m1", "Left")), by("b", call("c", "stir", json!({"x": 1}))));
    let mixed = a.into_iter().zip(b).flat_map(<[Value; 2]>::from).collect();
    let expected = [r#"t/a: Text "Left""#, r#"t/b: ToolStart stir id=c input="{\"x\":1}""#];
    assert_eq!(in_run(&[mixed]).only(&["Text", "ToolStart"]), expected);
}

#[test]
fn text_that_is_ended_after_its_call_still_comes_before_it() {
    let mut text = say("m", "Look");
    let end = text.split_off(3);
    let events = in_run(&[text, call("c", "look", json!({})), end]);
    assert_eq!(events.only(&["Text", "ToolStart"]), [r#"t: Text "Look""#, r#"t: ToolStart look id=c input="{}""#]);
}

#[test]
fn chunks_end_at_whatever_their_agent_does_next() {
    let events = in_run(&[
        one("TEXT_MESSAGE_CHUNK", json!({"messageId": "m", "delta": "On"})),
        one("TEXT_MESSAGE_CHUNK", json!({"delta": "e"})),
        one("TOOL_CALL_CHUNK", json!({"toolCallId": "c", "toolCallName": "cook", "delta": "{\"task\":"})),
        one("TOOL_CALL_CHUNK", json!({"delta": "\"Fry\"}"})),
        started("a", "c"),
        one("TEXT_MESSAGE_CHUNK", json!({"messageId": "n", "delta": "Two"})),
        run_finished(json!({})),
    ]);
    let expected = [
        r#"t: Text "One""#,
        r#"t: ToolStart cook id=c input="{\"task\":\"Fry\"}""#,
        r#"t/a: Describe fallback_name=Cooks. type=cook task="Fry" call=c"#,
        r#"t: Text "Two""#,
        r#"t: End Completed Runtime result="Two""#,
    ];
    assert_eq!(events.only(&["Text", "ToolStart", "Describe", "End"]), expected);
}

#[test]
fn only_arguments_that_one_event_holds_whole_can_be_read_back() {
    let mut whole = call("d", "look", json!({"path": "a"}));
    whole[3]["metadata"] = json!({"tanstack": {"args": r#"{"path":"a"}"#}});
    assert_eq!(in_run(&[call("c", "look", json!({"path": "b"})), whole]).whole_texts(), ["", r#"{"path":"a"}"#]);
}

#[test]
fn a_failed_call_is_told_by_metadata_or_by_a_raw_event() {
    let output = json!({"status": "error", "tool_call_id": "e"});
    let events = in_run(&[
        result("c", json!({})),
        result("d", json!({"state": "output-error"})),
        call("e", "look", json!({})),
        one("RAW", json!({"event": {"event": "on_tool_end", "data": {"output": output}}})),
        result("e", json!({})),
    ]);
    let expected = [("Ok", "c"), ("Error", "d"), ("Error", "e")];
    assert_eq!(
        events.only(&["ToolEnd"]),
        expected.map(|(how, id)| format!(r#"t: ToolEnd {how} id={id} output="out""#))
    );
}

#[test]
fn an_abort_is_a_stop_and_any_other_error_a_failure() {
    for (kind, fields, expected) in [
        ("SUBAGENT_ERROR", json!({"subagentRunId": "a", "message": "Stopped"}), "t/a: End Stopped Runtime"),
        (
            "SUBAGENT_ERROR",
            json!({"subagentRunId": "a", "message": "Stopped", "code": "E"}),
            r#"t/a: End Failed Runtime error="Stopped""#,
        ),
        ("RUN_ERROR", json!({"message": "Request aborted", "code": "abort"}), "t: End Stopped Runtime"),
        ("RUN_ERROR", json!({"message": "400"}), r#"t: End Failed Runtime error="400""#),
        ("RUN_FINISHED", json!({"runId": "r", "outcome": {"type": "cancelled"}}), "t: End Stopped Runtime"),
    ] {
        assert_eq!(in_run(&[one(kind, fields)]).only(&["End"]), [expected]);
    }
}

#[test]
fn a_cancelled_run_stops_the_subagents_that_are_still_at_work() {
    let cancelled = run_finished(json!({"outcome": {"type": "cancelled"}}));
    let events = in_run(&[started("a", "c"), started("b", "d"), finished("a", json!({})), cancelled]);
    assert_eq!(
        events.only(&["End"]),
        ["t/a: End Completed Runtime", "t/b: End Stopped Parent", "t: End Stopped Runtime"]
    );
}

fn nested_approval() -> Vec<Value> {
    let inner = [by("a", call("d", "task", json!({}))), started("b", "d"), by("b", call("e", "remove", json!({})))];
    [call("c", "task", json!({})), started("a", "c"), inner.concat(), suspended("b", &["i"])].concat()
}

const NESTED_WAITS: [&str; 3] = ["t/b: Wait Permission tool=remove call=e", "t/a: Wait Yield", "t: Wait Yield"];

#[test]
fn the_subagent_that_asks_waits_for_a_person_and_its_ancestors_for_it() {
    let events = in_run(&[nested_approval(), suspended("a", &[]), run_finished(json!({}))]);
    assert_eq!(events.only(&["Wait", "End"]), NESTED_WAITS);
}

#[test]
fn an_empty_success_above_a_suspended_subagent_ends_nothing() {
    let events = in_run(&[nested_approval(), finished("a", json!({})), run_finished(json!({}))]);
    assert_eq!(events.only(&["Wait", "End"]), NESTED_WAITS);

    let resumed = [started("a", "c"), started("b", "d"), suspended("b", &["j"]), finished("a", json!({}))];
    assert_eq!(in_run(&resumed).only(&["Wait", "End"]), ["t/b: Wait Question", "t/a: Wait Yield"]);
}

#[test]
fn a_sibling_of_a_suspended_subagent_may_finish_with_nothing_to_say() {
    let sibling = [call("f", "task", json!({})), started("z", "f")].concat();
    let events = in_run(&[sibling, nested_approval(), finished("z", json!({}))]);
    assert_eq!(events.only(&["End"]), ["t/z: End Completed Runtime"]);
}

#[test]
fn an_interrupt_of_the_main_agent_says_what_it_waits_for() {
    let interrupted = |interrupt| run_finished(json!({"outcome": {"type": "interrupt", "interrupts": [interrupt]}}));
    let custom = |value: Value| one("CUSTOM", json!({"name": "on_interrupt", "value": value.to_string()}));
    for (ending, expected) in [
        (interrupted(json!({"reason": "tool_call", "toolCallId": "c"})), "t: Wait Permission tool=remove call=c"),
        (interrupted(json!({"reason": "input_required"})), "t: Wait Question"),
        ([custom(json!("Which?")), run_finished(json!({}))].concat(), "t: Wait Question"),
        (
            [custom(json!({"action_requests": [{"name": "remove"}]})), interrupted(json!({"reason": "other"}))]
                .concat(),
            "t: Wait Permission tool=remove",
        ),
    ] {
        assert_eq!(in_run(&[call("c", "remove", json!({})), ending]).only(&["Wait", "End"]), [expected]);
    }
}

#[test]
fn a_response_that_resumes_before_it_names_its_thread_loses_nothing() {
    let records = [started("a", "c"), finished("a", json!({"result": 4})), result("c", json!({})), run_started()];
    let expected =
        ["?/a: Resume", r#"?/a: End Completed Runtime result="4""#, r#"t: ToolEnd Ok id=c output="out""#, "t: Resume"];
    assert_eq!(read("response", &records.concat()).only(&["Resume", "End", "ToolEnd"]), expected);
}

#[test]
fn other_events_of_no_thread_are_refused() {
    let events = read("response", &one("RUN_ERROR", json!({"message": "No"})));
    assert_eq!(events.lines(), ["problem: MissingId an AG-UI event has no RUN_STARTED with a threadId before it"]);
}

#[test]
fn a_finish_for_a_reply_with_calls_adds_usage_and_ends_nothing() {
    let finish = |reason, input| {
        let usage =
            json!([{"inputTokens": input, "outputTokens": 2, "cachedInputTokens": 4, "cacheWriteInputTokens": 1}]);
        run_finished(json!({"usage": usage, "metadata": {"tanstack": {"finishReason": reason}}}))
    };
    let expected = [
        "t: Usage id=r:0:5:4:2 input=5 output=2 cache_read=4 cache_write=1 shared",
        "t: Usage id=r:0:15:4:2 input=15 output=2 cache_read=4 cache_write=1 shared",
        "t: End Completed Runtime",
    ];
    assert_eq!(in_run(&[finish("tool_calls", 10), finish("stop", 20)]).only(&["Usage", "End"]), expected);
}

#[test]
fn usage_that_names_no_model_takes_the_only_one_of_its_run() {
    let reply = |agent, model| {
        by(agent, one("TEXT_MESSAGE_START", json!({"messageId": agent, "metadata": {"tanstack": {"model": model}}})))
    };
    let finish = || run_finished(json!({"usage": [{"inputTokens": 1, "outputTokens": 2}]}));
    for (second, model) in [("big", " model=big"), ("small", "")] {
        let events = in_run(&[reply("a", "big"), reply("b", second), finish()]);
        assert_eq!(events.only(&["Usage"]), [format!("t: Usage id=r:0:1:0:2{model} input=1 output=2 shared")]);
    }
}

#[test]
fn raw_events_give_each_agent_its_usage_in_place_of_the_total() {
    let counts = json!({"input_tokens": 9, "output_tokens": 2, "input_token_details": {"cache_read": 4}});
    let output = json!({"usage_metadata": counts, "response_metadata": {"model_name": "big"}});
    let raw = one("RAW", json!({"event": {"event": "on_chat_model_end", "run_id": "m", "data": {"output": output}}}));
    let events = in_run(&[by("a", raw), run_finished(json!({"usage": [{"inputTokens": 9, "outputTokens": 2}]}))]);
    assert_eq!(events.only(&["Usage"]), ["t/a: Usage id=m model=big input=5 output=2 cache_read=4"]);
}

#[test]
fn a_prompt_is_read_once_from_a_request_or_a_snapshot() {
    let messages = json!([
        {"id": "u1", "role": "user", "content": "Old"},
        {"id": "m", "role": "assistant"},
        {"id": "o", "role": "tool", "toolCallId": "c", "content": "", "error": "No"},
        {"id": "u2", "role": "user", "content": "New"},
    ]);
    let request = vec![json!({"threadId": "t", "runId": "r", "messages": messages})];
    let snapshot = || one("MESSAGES_SNAPSHOT", json!({"messages": messages}));
    let events = read("response", &[request, run_started(), snapshot()].concat());
    assert_eq!(
        events.only(&["Prompt", "ToolEnd"]),
        [r#"t: ToolEnd Error id=c output="No" implied"#, r#"t: Prompt "New""#]
    );
    assert_eq!(in_run(&[snapshot(), snapshot()]).only(&["Prompt"]), [r#"t: Prompt "New""#]);
}

#[test]
fn a_finish_is_no_earlier_than_what_came_before_it() {
    let events = in_run(&[one("STEP_STARTED", json!({"timestamp": 9})), run_finished(json!({"timestamp": 5}))]);
    assert_eq!(events.timed().last().unwrap(), "9 t: End Completed Runtime");
}

#[test]
fn each_limit_is_told_once_it_is_passed() {
    let open = |count| (0..count).map(|id| event("TEXT_MESSAGE_START", json!({"messageId": format!("m{id}")})));
    let early =
        |count, bytes| vec![event("TOOL_CALL_RESULT", json!({"toolCallId": "c", "content": "x".repeat(bytes)})); count];
    let long = |bytes| vec![event("TEXT_MESSAGE_CONTENT", json!({"messageId": "m", "delta": "x".repeat(bytes)})); 4];
    let in_run = |events: Vec<Value>| [run_started(), events].concat();
    for (name, within, beyond) in [
        ("streams", in_run(open(1_000).collect()), in_run(open(1_001).collect())),
        ("results", early(1_000, 1), early(1_001, 1)),
        ("a result", early(1, 4_096), early(1, 4_097)),
        ("a text", in_run(long(4 << 20)), in_run(long(6 << 20))),
    ] {
        assert_eq!([within, beyond].map(|events| read("run", &events).only(&["ReaderLimit"]).len()), [0, 1], "{name}");
    }
}
