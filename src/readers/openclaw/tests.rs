use crate::event::Channel;
use crate::readers::shared::testing::{json, read, with};
use serde_json::Value as Json;

const CALLS: [&str; 2] = ["ToolStart", "ToolEnd"];

fn event(stream: &str, data: Json) -> Json {
    json!({"runId": "r1", "sessionKey": "top", "stream": stream, "data": data})
}

fn frame(name: &str, payload: Json) -> Json {
    json!({"type": "event", "event": name, "payload": payload})
}

fn tool(phase: &str, id: &str, name: &str, fields: Json) -> Json {
    event("tool", with(json!({"phase": phase, "toolCallId": id, "name": name}), fields))
}

fn item(phase: &str, id: &str, name: &str, fields: Json) -> Json {
    event("item", with(json!({"kind": "tool", "phase": phase, "toolCallId": id, "name": name}), fields))
}

fn of_child(event: Json) -> Json {
    with(event, json!({"sessionKey": "subagent:a", "spawnedBy": "top", "agentId": "main"}))
}

fn task(fields: Json) -> Json {
    let ids = json!({"runtime": "subagent", "sessionKey": "top", "childSessionKey": "subagent:a", "runId": "r1"});
    frame("task", json!({"task": with(with(ids, json!({"title": "Tides", "createdAt": 1, "endedAt": 9})), fields)}))
}

fn message(fields: Json) -> Json {
    frame("session.message", json!({"sessionKey": "top", "messageId": "m1", "contextTokens": 900, "message": fields}))
}

#[test]
fn a_passive_client_gets_calls_from_items() {
    let start = item("start", "c", "read", json!({"meta": "from a.txt"}));
    let end = item("end", "c", "read", json!({"status": "failed", "error": "No such file"}));
    let others = [
        event("item", json!({"kind": "preamble", "phase": "end"})),
        item("start", "c", "read", json!({"kind": "command"})),
    ];
    let expected = [
        r#"top: ToolStart read id=c input="from a.txt""#,
        r#"top: ToolEnd Error id=c name=read output="No such file""#,
    ];
    assert_eq!(read("frames", &[[start, end], others].concat()).only(&CALLS), expected);
}

#[test]
fn the_summary_of_a_calls_input_is_not_its_output() {
    let end = item("end", "c", "read", json!({"status": "completed", "meta": "from a.txt"}));
    assert_eq!(read("frames", &[end]).only(&CALLS), ["top: ToolEnd Ok id=c name=read"]);
}

#[test]
fn a_call_with_its_arguments_outranks_its_item() {
    let events = read("frames", &[item("start", "c", "exec", json!({})), tool("start", "c", "exec", json!({}))]);
    let channels: Vec<_> = events.0.iter().map(|event| event.header.channel).collect();
    assert_eq!(channels, [Channel::Stream, Channel::Record]);
}

#[test]
fn a_wrapped_call_is_one_call_under_its_own_name() {
    type Make = fn(&str, &str, &str, Json) -> Json;
    let inner = "tool_search_code:call_1_fc:web_fetch:1";
    let expected =
        [format!("top: ToolStart web_fetch id={inner}"), format!("top: ToolEnd Ok id={inner} name=web_fetch")];
    let forms: [(Make, _, _); 2] =
        [(tool, "result", json!({"parentToolCallId": "call_1|fc"})), (item, "end", json!({}))];
    for (make, end, link) in forms {
        let records = [
            make("start", "call_1|fc", "tool_call", json!({})),
            make("start", inner, "web_fetch", link.clone()),
            make(end, inner, "web_fetch", link),
            make(end, "call_1|fc", "tool_call", json!({})),
        ];
        assert_eq!(read("frames", &records).only(&CALLS), expected);
    }
}

#[test]
fn a_wrapper_that_ran_nothing_is_a_call_itself() {
    let records =
        [tool("start", "c", "tool_call", json!({})), tool("result", "c", "tool_call", json!({"isError": true}))];
    let expected = ["top: ToolStart tool_call id=c implied", "top: ToolEnd Error id=c name=tool_call"];
    assert_eq!(read("frames", &records).only(&CALLS), expected);
}

#[test]
fn tells_the_files_that_calls_read_and_change() {
    let edits = json!([{"oldText": "x", "newText": "y"}, {"oldText": "z", "newText": ""}]);
    let calls = [
        ("read", json!({"path": "a"})),
        ("write", json!({"path": "b", "content": "one"})),
        ("edit", json!({"path": "c", "edits": edits})),
        ("edit", json!({"file_path": "d", "old_string": "x", "new_string": "y"})),
        ("apply_patch", json!({"input": "*** Begin Patch\n*** Delete File: e\n*** End Patch"})),
        ("browser", json!({"path": "f"})),
    ];
    let expected = [
        r#"top: File Read "a" call=c"#,
        r#"top: File Write "b" call=c new="one""#,
        r#"top: File Edit "c" call=c old="x" new="y""#,
        r#"top: File Edit "c" call=c old="z""#,
        r#"top: File Edit "d" call=c old="x" new="y""#,
        r#"top: File Delete "e" call=c"#,
    ];
    let records = calls.map(|(name, args)| tool("start", "c", name, json!({"args": args})));
    assert_eq!(read("frames", &records).only(&["File"]), expected);
}

#[test]
fn questions_and_approvals_are_waits() {
    let approval = |phase| event("lifecycle", json!({"phase": phase, "toolCallId": "c"}));
    let unnamed = |state| event("execution", json!({"approval": {"id": "x", "state": state}}));
    let question = item("start", "q", "ask_user", json!({}));
    let records = [
        question,
        approval("waiting-approval"),
        approval("approval-resolved"),
        unnamed("pending"),
        unnamed("resolved"),
    ];
    let expected = [
        "top: Wait Question tool=ask_user call=q",
        "top: Wait Permission call=c",
        "top: Answered call=c",
        "top: Wait Permission",
        "top: Resume",
    ];
    assert_eq!(read("frames", &records).only(&["Wait", "Answered", "Resume"]), expected);
}

#[test]
fn a_reply_tells_its_usage_at_the_time_that_it_was_stored() {
    let usage = json!({"input": 5, "output": 7, "cacheRead": 20, "cacheWrite": 3, "cost": {"total": 0.25}});
    let times = json!({"timestamp": 1, "__openclaw": {"recordTimestampMs": 8}});
    let reply = message(with(json!({"role": "assistant", "model": "m", "responseId": "x", "usage": usage}), times));
    let expected = [
        "8 top: Usage id=x model=m input=5 output=7 cache_read=20 cache_write=3",
        "8 top: Cost 0.25 model=m reply=x",
        "8 top: ContextLimit 900",
    ];
    assert_eq!(read("frames", &[reply]).timed(), expected);
}

#[test]
fn a_runs_total_of_output_gives_way_to_its_replies() {
    let events = read("frames", &[event("usage", json!({"outputTokens": 40}))]);
    assert_eq!(events.lines(), ["top: Usage id=r1 output=40 inexact aside"]);
    assert!(events.0[0].header.echo);
}

#[test]
fn the_message_of_a_yield_is_no_reply_and_no_failure() {
    let usage = json!({"input": 0, "output": 0});
    let aborted = message(json!({"role": "assistant", "errorMessage": "Agent run aborted", "usage": usage}));
    assert_eq!(read("frames", &[aborted]).lines(), [""; 0]);
}

#[test]
fn a_prompt_is_what_was_asked_without_the_gateways_words() {
    let wrapped = "[Subagent Context] You are a subagent.\n\n[Subagent Task]\n\nRead it.\n\nBegin. Go to the end.";
    let report = json!({"role": "user", "content": "Tides is done.", "provenance": {"kind": "inter_session"}});
    let events = read("frames", &[message(json!({"role": "user", "content": wrapped})), message(report)]);
    assert_eq!(events.lines(), [r#"top: Prompt "Read it.""#, r#"top: Notice "Tides is done.""#]);
}

#[test]
fn a_task_names_and_links_its_child_once_and_may_end_it() {
    let records = ["queued", "running", "cancelled", "cancelled"].map(|status| task(json!({"status": status})));
    let expected = [
        "1 top/global(subagent:a): Describe name=Tides parent=main background",
        "1 ?/global(subagent:a): SameAs id=r1",
        "9 ?/global(subagent:a): End Stopped Runtime",
    ];
    assert_eq!(read("frames", &records).timed(), expected);
}

#[test]
fn a_task_adds_nothing_to_an_ending_that_the_run_told() {
    let end = of_child(event("lifecycle", json!({"phase": "end", "terminalReply": {"text": "High at six."}})));
    let events = read("frames", &[end, task(json!({"status": "completed"}))]);
    assert_eq!(
        events.only(&["End"]),
        [r#"?/global(subagent:a): End Completed Itself reason=EndReported result="High at six.""#]
    );
}

#[test]
fn a_scheduled_task_is_no_child() {
    assert_eq!(read("frames", &[task(json!({"runtime": "cron", "status": "running"}))]).lines(), [""; 0]);
}

#[test]
fn a_child_has_a_type_only_when_it_runs_as_another_agent() {
    let described = |agent| {
        let record =
            with(of_child(event("thinking", json!({}))), json!({"spawnedBy": "agent:home:main", "agentId": agent}));
        read("frames", &[record]).only(&["Describe"]).concat()
    };
    assert!(described("coder").contains("type=coder"));
    assert!(!described("home").contains("type="));
}

#[test]
fn only_a_compaction_that_completed_counts() {
    let records = [false, true].map(|completed| event("compaction", json!({"phase": "end", "completed": completed})));
    assert_eq!(read("frames", &records).only(&["Compacted"]), ["top: Compacted"]);
}
