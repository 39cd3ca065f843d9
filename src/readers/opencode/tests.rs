use crate::readers::shared::testing::{Events, json, read};
use serde_json::Value;

const T: i64 = 1_800_000_000_000;

fn event(kind: &str, session: &str, mut properties: Value) -> Value {
    properties["sessionID"] = json!(session);
    json!({"type": kind, "properties": properties})
}

fn info(id: &str, parent: Option<&str>) -> Value {
    let title = if parent.is_some() { "Weed (@general subagent)" } else { "New session - 2027" };
    json!({"id": id, "projectID": "p", "parentID": parent, "title": title, "directory": "/w", "time": {"created": T}})
}

fn created(id: &str, parent: Option<&str>) -> Value {
    event("session.created", id, json!({"info": info(id, parent)}))
}

fn message(session: &str, id: &str, mut info: Value) -> Value {
    (info["id"], info["sessionID"]) = (json!(id), json!(session));
    event("message.updated", session, json!({"info": info}))
}

fn reply(session: &str, id: &str) -> Value {
    message(session, id, json!({"role": "assistant", "modelID": "big", "time": {"created": T}}))
}

fn reply_ends(session: &str, id: &str, mut how: Value) -> Value {
    (how["role"], how["time"]) = (json!("assistant"), json!({"created": T, "completed": T + 9}));
    message(session, id, how)
}

fn part(session: &str, mut part: Value) -> Value {
    part["messageID"] = json!("m");
    event("message.part.updated", session, json!({"part": part, "time": T + 5}))
}

fn prompt(session: &str, text: &str) -> Value {
    part(session, json!({"id": text, "type": "text", "text": text}))
}

fn text(session: &str, text: &str) -> Value {
    part(session, json!({"id": text, "type": "text", "text": text, "time": {"start": T, "end": T + 4}}))
}

fn tool(session: &str, name: &str, state: Value) -> Value {
    part(session, json!({"type": "tool", "tool": name, "callID": "call_9XyZ", "state": state}))
}

fn task(mut state: Value) -> Value {
    state["metadata"]["sessionId"] = json!("a");
    tool("s", "task", state)
}

fn with_child(events: &[Value]) -> Events {
    read("events", &[&[created("s", None), created("a", Some("s"))], events].concat())
}

#[test]
fn a_session_with_a_parent_is_a_subagent_of_the_top_one() {
    let expected = [
        "s: Session cwd=/w",
        "s/global(a): Describe name=Weed type=general",
        "s/global(b): Describe name=Weed type=general parent=global(a)",
    ];
    assert_eq!(
        with_child(&[created("b", Some("a")), created("b", Some("a"))]).only(&["Session", "Describe"]),
        expected
    );
}

#[test]
fn a_last_reply_ends_a_run_once_and_another_prompt_continues_it() {
    let ends = || reply_ends("a", "m", json!({"finish": "stop"}));
    let idle = event("session.idle", "a", json!({}));
    let events =
        with_child(&[prompt("a", "Go"), reply("a", "m"), text("a", "Done"), ends(), ends(), idle, prompt("a", "More")]);
    let expected = [
        "s/global(a): Start Start",
        r#"s/global(a): End Completed Itself result="Done""#,
        "s/global(a): Start Continuation",
    ];
    assert_eq!(events.only(&["Start", "End"]), expected);
}

#[test]
fn a_reply_with_calls_or_an_overflow_ends_nothing() {
    let call = tool("a", "glob", json!({"status": "pending"}));
    let overflow = json!({"error": {"name": "ContextOverflowError"}, "finish": "error"});
    let events = with_child(&[
        reply("a", "m"),
        call,
        reply_ends("a", "m", json!({"finish": "stop"})),
        reply_ends("a", "n", overflow),
    ]);
    assert_eq!(events.only(&["End", "ToolStart"]), [""; 0]);
}

#[test]
fn going_idle_ends_a_turn_that_no_message_has_ended() {
    let error = |name| event("session.error", "a", json!({"error": {"name": name, "data": {"message": "No"}}}));
    for (before, expected) in [
        (vec![], "End Completed Metadata"),
        (vec![error("MessageAbortedError")], "End Stopped Itself"),
        (vec![error("APIError")], r#"End Failed Itself error="No""#),
        (vec![error("UnknownError"), reply("a", "n")], "End Completed Metadata"),
    ] {
        let idle = || vec![event("session.status", "a", json!({"status": {"type": "idle"}}))];
        let events = with_child(&[vec![reply("a", "m")], before, idle(), idle()].concat());
        assert_eq!(events.only(&["End"]), [format!("s/global(a): {expected}")]);
    }
}

#[test]
fn a_summary_is_a_compaction_and_no_answer() {
    let summary = json!({"role": "assistant", "summary": true});
    let ends = reply_ends("a", "m", json!({"summary": true, "finish": "stop"}));
    let events = with_child(&[message("a", "m", summary), text("a", "So far"), ends]);
    assert_eq!(events.only(&["Text", "End", "Compacted"]), ["s/global(a): Compacted"]);
}

#[test]
fn usage_is_read_from_steps_with_reasoning_counted_once() {
    for (total, output) in [(json!(15), 7), (json!(10), 2), (Value::Null, 7)] {
        let tokens = json!({"total": total, "input": 1, "output": 2, "reasoning": 5, "cache": {"read": 3, "write": 4}});
        let step = part("s", json!({"id": "p", "type": "step-finish", "tokens": tokens, "cost": 0.5}));
        let events = with_child(&[reply("s", "m"), step, reply_ends("s", "m", json!({"tokens": tokens}))]);
        let usage = format!("s: Usage id=p model=big input=1 output={output} cache_read=3 cache_write=4");
        assert_eq!(events.only(&["Usage", "Cost"]), [&usage, "s: Cost 0.5 model=big reply=p"]);
    }
}

#[test]
fn a_call_ends_by_its_status_and_its_commands() {
    for (state, expected) in [
        (json!({"status": "completed", "metadata": {"exit": 0}}), "Ok"),
        (json!({"status": "completed", "metadata": {"exit": 2}}), "Error"),
        (json!({"status": "completed", "metadata": {"exit": null}}), "Interrupted"),
        (json!({"status": "error"}), "Error"),
        (json!({"status": "error", "metadata": {"interrupted": true}}), "Interrupted"),
    ] {
        let running = || tool("s", "bash", json!({"status": "running"}));
        let events = with_child(&[running(), running(), tool("s", "bash", state)]);
        let end = format!("s: ToolEnd {expected} id=call_9XyZ name=bash");
        assert_eq!(events.only(&["ToolStart", "ToolEnd"]), ["s: ToolStart bash id=call_9XyZ", &end]);
    }
}

#[test]
fn a_call_that_its_provider_only_numbers_goes_by_its_message_too() {
    let call = part(
        "s",
        json!({"type": "tool", "tool": "glob", "callID": "functions.glob:0", "state": {"status": "running"}}),
    );
    assert_eq!(with_child(&[call]).only(&["ToolStart"]), ["s: ToolStart glob id=m/functions.glob:0"]);
}

#[test]
fn a_task_tells_how_its_subagent_ended() {
    let output = "<task id=\"a\" state=\"completed\">\n<task_result>\nDone\n</task_result>\n</task>";
    for (state, expected) in [
        (json!({"status": "completed", "output": output}), r#"Completed Parent result="Done""#),
        (json!({"status": "error", "error": "Subagent failed (task_id: a): No"}), r#"Failed Parent error="No""#),
        (json!({"status": "error", "error": "Task cancelled"}), "Stopped Parent"),
    ] {
        assert_eq!(with_child(&[task(state)]).only(&["End"]), [format!("s/global(a): End {expected} call=call_9XyZ")]);
    }
}

#[test]
fn a_task_with_the_id_of_its_session_continues_it() {
    let events = with_child(&[task(json!({"status": "running", "input": {"task_id": "a", "prompt": "More"}}))]);
    let expected = [r#"s: ToolStart task id=call_9XyZ input="More""#, "s/global(a): Start Continuation call=call_9XyZ"];
    assert_eq!(events.only(&["ToolStart", "Start"]), expected);
}

#[test]
fn a_background_task_is_ended_by_its_notification_and_not_by_typed_text() {
    let words = "<task id=\"a\" state=\"error\">\n<task_error>\nNo\n</task_error>\n</task>";
    let receipt = task(json!({"status": "completed", "metadata": {"background": true}}));
    assert_eq!(with_child(&[receipt, prompt("s", words)]).only(&["End"]), [""; 0]);
    let notification = part("s", json!({"type": "text", "synthetic": true, "text": words}));
    assert_eq!(with_child(&[notification]).only(&["End", "Prompt"]), [r#"s/global(a): End Failed Parent error="No""#]);
}

#[test]
fn a_request_makes_its_call_wait_until_it_is_answered() {
    for (name, family, kind) in [("bash", "permission", "Permission"), ("plan_exit", "question", "Plan")] {
        let events = with_child(&[
            tool("a", name, json!({"status": "running"})),
            event(&format!("{family}.asked"), "a", json!({"id": "r", "tool": {"callID": "call_9XyZ"}})),
            event(&format!("{family}.replied"), "a", json!({"requestID": "r"})),
        ]);
        let wait = format!("s/global(a): Wait {kind} tool={name} call=call_9XyZ");
        assert!(events.lines().ends_with(&[&wait, "s/global(a): Answered call=call_9XyZ"]), "{:?}", events.lines());
    }
}

#[test]
fn an_event_with_no_time_is_dated_by_its_id_if_that_is_near() {
    for (offset, expected) in [(7_000, (T + 7_000).to_string()), (-5, (T - 5).to_string()), (-600_000, "-".into())] {
        let mut asked = event("question.asked", "s", json!({}));
        asked["id"] = json!(format!("evt_{:09x}001abc", (T + offset) % (1 << 36)));
        assert_eq!(with_child(&[asked]).timed().last().unwrap(), &format!("{expected} s: Wait Question"));
    }
}

#[test]
fn the_global_stream_and_a_recorders_wrapper_are_read() {
    let asked = event("question.asked", "s", json!({}));
    let records = [json!({"directory": "/w", "payload": asked}), json!({"received_at": 5, "payload": asked})];
    assert_eq!(read("events", &records).timed(), ["- s: Wait Question", "5 s: Wait Question"]);
}

#[test]
fn editing_tools_tell_their_files() {
    let call = |name, input| tool("s", name, json!({"status": "completed", "input": input}));
    let events = with_child(&[
        call("read", json!({"filePath": "a"})),
        call("write", json!({"filePath": "b", "content": "x"})),
        call("edit", json!({"filePath": "c", "oldString": "x", "newString": "y"})),
        call("apply_patch", json!({"patchText": "*** Begin Patch\n*** Delete File: d\n*** End Patch"})),
        call("lsp", json!({"filePath": "e"})),
    ]);
    let expected = [
        r#"s: File Read "a" call=call_9XyZ"#,
        r#"s: File Write "b" call=call_9XyZ new="x""#,
        r#"s: File Edit "c" call=call_9XyZ old="x" new="y""#,
        r#"s: File Delete "d" call=call_9XyZ"#,
    ];
    assert_eq!(events.only(&["File"]), expected);
}

#[test]
fn an_export_leaves_out_the_messages_that_a_fork_copied() {
    let said = |id: &str, at: i64| {
        let info = json!({"id": id, "sessionID": "s", "role": "user", "time": {"created": at}});
        json!({"info": info, "parts": [{"id": id, "messageID": id, "type": "text", "text": id}]})
    };
    let export = json!({"info": info("s", None), "messages": [said("Copied", T - 1), said("Own", T + 1)]});
    let events = read("export.json", &[export]);
    assert_eq!((events.only(&["Prompt"]), events.whole_texts()), (vec![r#"s: Prompt "Own""#], vec!["Own"]));
}

#[test]
fn a_run_ends_with_its_last_step_or_an_error() {
    let line = |kind, part| json!({"type": kind, "timestamp": T, "sessionID": "s", "part": part});
    let step = |reason| line("step_finish", json!({"type": "step-finish", "reason": reason}));
    let answer = line("text", json!({"type": "text", "text": "Done", "time": {"end": T}}));
    let error = json!({"type": "error", "timestamp": T, "sessionID": "s", "error": {"name": "APIError"}});
    let expected = [r#"s: End Completed Itself result="Done""#, r#"s: End Failed Itself error="APIError""#];
    assert_eq!(read("run", &[step("tool-calls"), answer, step("stop"), error]).only(&["End"]), expected);
}
