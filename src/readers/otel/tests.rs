use crate::readers::shared::testing::{Events, json, read};
use serde_json::Value as Json;

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const T0: u64 = 1_800_000_000_000;

fn any_value(value: &Json) -> Json {
    match value {
        Json::Bool(_) => json!({"boolValue": value}),
        Json::Number(number) if number.is_f64() => json!({"doubleValue": value}),
        Json::Number(number) => json!({"intValue": number.to_string()}),
        Json::Array(items) => json!({"arrayValue": {"values": items.iter().map(any_value).collect::<Json>()}}),
        Json::Object(_) => json!({"kvlistValue": {"values": key_values(value)}}),
        _ => json!({"stringValue": value}),
    }
}

fn key_values(map: &Json) -> Json {
    map.as_object().unwrap().iter().map(|(key, value)| json!({"key": key, "value": any_value(value)})).collect()
}

/// It runs from `id` to 100 + `id` ms after `T0`. A parent of 0 is none.
fn span(id: u64, parent: u64, name: &str, attributes: Json) -> Json {
    json!({
        "traceId": TRACE,
        "spanId": format!("{id:016x}"),
        "parentSpanId": if parent == 0 { String::new() } else { format!("{parent:016x}") },
        "name": name,
        "startTimeUnixNano": format!("{}000000", T0 + id),
        "endTimeUnixNano": format!("{}000000", T0 + 100 + id),
        "attributes": key_values(&attributes),
    })
}

/// A span of the GenAI conventions, whose name begins with its operation.
fn gen_ai(id: u64, parent: u64, name: &str, mut attributes: Json) -> Json {
    attributes["gen_ai.operation.name"] = name.split(' ').next().into();
    span(id, parent, name, attributes)
}

fn tokens(input: u32, output: u32) -> Json {
    json!({"gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": output})
}

fn failed(mut span: Json, message: &str) -> Json {
    span["status"] = json!({"code": 2, "message": message});
    span
}

fn request(spans: &[Json]) -> Json {
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
}

fn events(spans: &[Json]) -> Events {
    read("traces", &[request(spans)])
}

/// The trace is `T`, and a span is its number.
fn short(lines: Vec<impl AsRef<str>>) -> Vec<String> {
    let prefix = format!("{TRACE}-000000000000000");
    lines.iter().map(|line| line.as_ref().replace(&prefix, "").replace(TRACE, "T").replace("1800000000", "")).collect()
}

fn only(names: &[&str], spans: &[Json]) -> Vec<String> {
    short(events(spans).only(names))
}

fn message(role: &str, text: &str) -> Json {
    json!({"role": role, "parts": [{"type": "text", "content": text}]})
}

#[test]
fn an_agent_span_is_a_run_of_a_subagent_inside_its_parent() {
    let attributes = json!({
        "gen_ai.agent.id": "agent",
        "gen_ai.input.messages": json!([message("user", "Count"), message("assistant", "Well")]).to_string(),
        "gen_ai.output.messages": json!([message("assistant", "Three")]).to_string(),
    });
    let expected = [
        "002 T/global(2): Describe fallback_name=counter type=counter parent=part(1)",
        "002 T/part(2): PartOf owner=T/global(2)",
        r#"002 T/global(2): Describe task="Count""#,
        "002 T/global(2): Start Start",
        r#"102 T/global(2): End Completed Runtime result="Three""#,
    ];
    assert_eq!(short(events(&[gen_ai(2, 1, "invoke_agent counter", attributes)]).timed()), expected);
}

#[test]
fn a_root_is_a_turn_and_ends_a_session_only_if_it_names_none() {
    let turn = |attributes| only(&["Start", "End", "SessionEnd"], &[gen_ai(1, 0, "invoke_agent", attributes)]);
    assert_eq!(turn(json!({})), ["T: Start Start", "T: End Completed Runtime", "T: SessionEnd"]);
    for key in ["gen_ai.conversation.id", "session.id"] {
        assert_eq!(turn(json!({key: "s"})), ["s: Start Start", "s: End Completed Runtime"]);
    }
}

#[test]
fn a_trace_without_agents_tells_only_its_shape() {
    let spans = [span(2, 1, "SELECT", json!({})), span(1, 0, "GET /", json!({}))];
    assert_eq!(short(events(&spans).lines()), ["T/part(2): PartOf owner=T/part(1)", "T/part(1): PartOf owner=T"]);
    assert_eq!(only(&["End"], &[gen_ai(2, 1, "chat", json!({})), spans[1].clone()]), ["T: End Completed Runtime"]);
}

#[test]
fn an_error_fails_an_agent_and_a_cancellation_stops_it() {
    let ending = |kind: &str, message| {
        only(&["End"], &[failed(gen_ai(2, 1, "invoke_agent", json!({"error.type": kind})), message)])
    };
    assert_eq!(ending("ValueError", "No"), [r#"T/global(2): End Failed Runtime error="No""#]);
    assert_eq!(
        ending("asyncio.CancelledError", ""),
        [r#"T/global(2): End Stopped Runtime error="asyncio.CancelledError""#]
    );
}

#[test]
fn a_tool_span_is_a_call_of_its_parents_owner() {
    let attributes = json!({"gen_ai.tool.call.id": "c", "gen_ai.tool.call.arguments": r#"{"path":"a.txt"}"#});
    let expected = [
        "003 T/part(3): PartOf owner=T/part(2) call=c",
        r#"003 T/part(2): ToolStart read id=c input="a.txt""#,
        r#"103 T/part(2): ToolEnd Error id=c name=read output="Gone""#,
    ];
    assert_eq!(short(events(&[failed(gen_ai(3, 2, "execute_tool read", attributes), "Gone")]).timed()), expected);
}

#[test]
fn structured_attributes_read_as_plain_json() {
    let call = gen_ai(3, 2, "execute_tool sum", json!({"gen_ai.tool.call.arguments": {"of": [1, 2.5, "x", true]}}));
    assert_eq!(only(&["ToolStart"], &[call]), [r#"T/part(2): ToolStart sum id=3 input="{\"of\":[1,2.5,\"x\",true]}""#]);
    let reply = gen_ai(3, 2, "chat", json!({"gen_ai.output.messages": [message("assistant", "Hi")]}));
    assert_eq!(events(&[reply]).whole_texts(), ["Hi"]);
}

#[test]
fn a_message_is_found_again_far_into_a_large_request() {
    let output = json!({"gen_ai.output.messages": json!([message("assistant", "Hi")]).to_string()});
    let spans: Vec<_> = (2..400).map(|id| gen_ai(id, 1, "chat", output.clone())).collect();
    assert_eq!(events(&spans).whole_texts(), ["Hi"; 398]);
}

#[test]
fn input_tokens_leave_out_the_cache_under_each_of_its_names() {
    for (read, write) in [
        ("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_creation.input_tokens"),
        ("gen_ai.usage.cache_read_input_tokens", "gen_ai.usage.cache_write.input_tokens"),
        ("llm.token_count.prompt_details.cache_read", "llm.token_count.prompt_details.cache_write"),
    ] {
        for (stated, input) in [(100, 10), (7, 7)] {
            let mut attributes = tokens(stated, 5);
            (attributes[read], attributes[write]) = (json!(60), json!(30));
            let expected = format!("T/part(1): Usage id=2 input={input} output=5 cache_read=60 cache_write=30");
            assert_eq!(only(&["Usage"], &[gen_ai(2, 1, "chat", attributes)]), [expected]);
        }
    }
}

#[test]
fn a_missing_or_bad_count_makes_usage_inexact() {
    for output in [json!({}), json!({"gen_ai.usage.output_tokens": -1})] {
        let mut attributes = output;
        attributes["gen_ai.usage.input_tokens"] = json!(9);
        assert_eq!(only(&["Usage"], &[gen_ai(2, 1, "chat", attributes)]), ["T/part(1): Usage id=2 input=9 inexact"]);
    }
}

#[test]
fn a_reply_that_three_layers_state_counts_once_however_they_are_sent() {
    let layers = [4, 3, 2].map(|id| gen_ai(id, id - 1, "chat", tokens(9, 5)));
    let reversed: Vec<_> = layers.iter().rev().cloned().collect();
    for spans in [&layers[..], &reversed] {
        for batch_len in 1..=3 {
            let requests: Vec<_> = spans.chunks(batch_len).map(request).collect();
            assert_eq!(read("traces", &requests).only(&["Usage"]).len(), 1, "batches of {batch_len}");
        }
    }
}

#[test]
fn replies_with_equal_counts_side_by_side_or_through_a_tool_all_count() {
    let chat = |id, parent| gen_ai(id, parent, "chat", tokens(9, 5));
    let spans = [chat(2, 1), chat(3, 1), gen_ai(4, 3, "execute_tool ask", json!({})), chat(5, 4)];
    assert_eq!(only(&["Usage"], &spans).len(), 3);
}

#[test]
fn an_agents_total_counts_only_without_model_calls_below_it() {
    let agent = gen_ai(2, 1, "invoke_agent", tokens(9, 5));
    let below = [request(&[gen_ai(4, 3, "chat", tokens(9, 5))]), request(&[span(3, 2, "turn", json!({}))])];
    let all = read("traces", &[&below[..], &[request(std::slice::from_ref(&agent))]].concat());
    assert_eq!(short(all.only(&["Usage"])), ["T/part(3): Usage id=4 input=9 output=5"]);

    // The model calls may be in another source, and the total then gives way in the model.
    let alone = events(&[agent]);
    let echoes: Vec<_> = alone.0.iter().filter(|event| event.header.echo).map(|event| &event.line).collect();
    assert_eq!(short(echoes), ["T/global(2): Usage id=2 input=9 output=5 aside"]);
}

#[test]
fn openinference_gives_messages_usage_and_the_replys_id() {
    let attributes = json!({
        "openinference.span.kind": "LLM",
        "llm.model_name": "gpt-5",
        "llm.token_count.prompt": 9,
        "llm.token_count.completion": 5,
        "llm.input_messages.0.message.role": "system",
        "llm.input_messages.0.message.content": "Be brief",
        "llm.input_messages.1.message.role": "user",
        "llm.input_messages.1.message.content": "Count",
        "llm.output_messages.0.message.content": "Three",
        "llm.output_messages.0.message.contents.0.message_content.text": "Three",
        "output.value": r#"{"id":"resp_1"}"#,
    });
    let expected = [
        r#"T/part(1): Describe task="Count""#,
        r#"T/part(1): Prompt "Count""#,
        r#"T/part(1): Text "Three""#,
        "T/part(1): Usage id=resp_1 model=gpt-5 input=9 output=5",
    ];
    assert_eq!(only(&["Describe", "Prompt", "Text", "Usage"], &[span(2, 1, "response", attributes)]), expected);
}

#[test]
fn a_reply_that_calls_no_tool_may_be_the_result() {
    let ends = |attributes| only(&["End"], &[gen_ai(2, 1, "chat", attributes)]);
    let mut reply = message("assistant", "Three");
    assert_eq!(ends(json!({"gen_ai.output.messages": [reply]})), [r#"T/part(1): End Completed Guess result="Three""#]);
    reply["parts"].as_array_mut().unwrap().push(json!({"type": "tool_call", "name": "count"}));
    assert!(ends(json!({"gen_ai.output.messages": [reply]})).is_empty());
    assert!(
        ends(json!({"gen_ai.completion.0.content": "Well", "gen_ai.completion.0.tool_calls.0.id": "c"})).is_empty()
    );
}

#[test]
fn a_pydantic_subagent_is_known_before_its_own_span_comes() {
    let attributes = json!({
        "gen_ai.conversation.id": "own",
        "pydantic_ai.root_conversation_id": "s",
        "gen_ai.agent.call.id": "run",
        "gen_ai.agent.name": "writer",
    });
    let expected = ["s/global(run): Describe fallback_name=writer type=writer", "s/global(run): ToolStart read id=3"];
    assert_eq!(only(&["Describe", "ToolStart"], &[gen_ai(3, 2, "execute_tool read", attributes)]), expected);
}

#[test]
fn every_spelling_of_a_span_reads_the_same() {
    let usual = failed(gen_ai(2, 1, "invoke_agent a", json!({})), "No");
    let mut base64 = usual.clone();
    base64["traceId"] = json!("S/kvNXezTaajzpKdDg5HNg==");
    (base64["spanId"], base64["parentSpanId"]) = (json!("AAAAAAAAAAI="), json!("AAAAAAAAAAE="));
    base64["status"]["code"] = json!("STATUS_CODE_ERROR");
    let mut tempo = usual.clone();
    (tempo["traceId"], tempo["spanId"]) = (json!(TRACE.to_uppercase()), json!("2"));
    let console = json!({
        "name": "invoke_agent a",
        "context": {"trace_id": format!("0x{TRACE}"), "span_id": "0x0000000000000002"},
        "parent_id": "0x0000000000000001",
        "start_time": "2027-01-15T08:00:00.002000Z",
        "end_time": "2027-01-15T08:00:00.102000Z",
        "status": {"status_code": "ERROR", "description": "No"},
        "attributes": {"gen_ai.operation.name": "invoke_agent"},
    });
    let tempo = json!({"batches": [{"instrumentationLibrarySpans": [{"spans": [tempo]}]}]});
    for record in [request(&[base64]), tempo, console] {
        assert_eq!(read("traces", &[record]).timed(), events(std::slice::from_ref(&usual)).timed());
    }
}

#[test]
fn a_span_without_an_id_is_refused_and_the_others_are_read() {
    let lines = short(events(&[span(0, 1, "zeros", json!({})), json!(7), span(2, 1, "fine", json!({}))]).lines());
    let refusal = "problem: MissingId a span has no valid trace id or span id";
    assert_eq!(lines, [refusal, "T/part(2): PartOf owner=T/part(1)"]);
}

#[test]
fn logs_and_metrics_are_not_claimed() {
    let log = json!({"trace_id": TRACE, "span_id": "02", "attributes": {}, "body": "Hello"});
    for record in [json!({"resourceLogs": []}), json!({"resourceMetrics": []}), json!({"batches": [{"id": 1}]}), log] {
        assert_eq!(read("other", &[record]).lines(), ["unclaimed"]);
    }
}

fn claude(id: u64, parent: u64, kind: &str, mut attributes: Json) -> Json {
    attributes["session.id"] = json!("s");
    span(id, parent, &format!("claude_code.{kind}"), attributes)
}

#[test]
fn claude_codes_subagent_is_known_by_its_requests_and_ends_with_its_last() {
    let attributes = json!({
        "agent_id": "a1",
        "query_source_safe": "agent.builtin.Explore",
        "gen_ai.response.id": "msg_1",
        "gen_ai.usage.input_tokens": 104,
        "input_tokens": 4,
        "output_tokens": 5,
        "cache_read_tokens": 100,
        "cache_creation_tokens": 0,
        "cost_usd": 0.5,
        "stop_reason": "end_turn",
    });
    let expected = [
        "s/a1: Describe fallback_name=Explore type=Explore parent=part(3)",
        "s/a1: Usage id=msg_1 input=4 output=5 cache_read=100",
        "s/a1: Cost 0.5 reply=msg_1",
        "s/a1: End Completed Itself turn_only",
    ];
    assert_eq!(only(&["Describe", "Usage", "Cost", "End"], &[claude(4, 3, "llm_request", attributes)]), expected);
}

#[test]
fn a_request_that_claude_code_makes_for_itself_ends_nobody() {
    let attributes = json!({"agent_id": "a1", "query_source_safe": "web_fetch_apply", "stop_reason": "end_turn"});
    assert!(only(&["Describe", "End"], &[claude(4, 3, "llm_request", attributes)]).is_empty());
}

#[test]
fn claude_codes_call_fails_by_its_stages() {
    let call = json!({"tool_use_id": "c", "tool_name": "Agent", "gen_ai.conversation.id": "a1"});
    let spans = [failed(claude(3, 2, "tool.execution", call.clone()), "Broke"), claude(2, 1, "tool", call)];
    let expected = [
        r#"s/a1: ToolEnd Error id=c output="Broke""#,
        r#"s/global(3): End Failed Parent reason=Error error="Broke""#,
        "s/a1: ToolEnd Ok id=c implied",
    ];
    assert_eq!(only(&["ToolEnd", "End"], &spans), expected);
}

#[test]
fn claude_code_waited_only_where_a_person_decided() {
    let stage = |decision: &str, source: &str| {
        let attributes = json!({"tool_use_id": "c", "decision": decision, "source": source});
        only(&["Wait", "Answered", "ToolEnd"], &[claude(3, 2, "tool.blocked_on_user", attributes)])
    };
    assert!(stage("accept", "config").is_empty());
    let refused = r#"s/part(2): ToolEnd Error id=c output="user_reject""#;
    assert_eq!(
        stage("reject", "user_reject"),
        ["s/part(2): Wait Permission call=c", "s/part(2): Answered call=c", refused]
    );
}

#[test]
fn our_export_keeps_the_models_ids_and_statuses() {
    let agent = |status: &str, reason: &str| {
        let attributes = json!({
            "gen_ai.conversation.id": "s",
            "gen_ai.agent.id": "a1",
            "swarmlens.agent.kind": "subagent",
            "swarmlens.status": status,
            "swarmlens.reason": reason,
        });
        only(&["End", "Wait", "Alive"], &[gen_ai(2, 1, "invoke_agent subagent", attributes)])
    };
    assert_eq!(agent("stopped", "timed-out"), ["s/a1: End Stopped Runtime reason=TimedOut"]);
    assert_eq!(agent("abandoned", "silent"), ["s/a1: End Abandoned Runtime reason=Silent"]);
    assert_eq!(agent("waiting", "yielded"), ["s/a1: Wait Yield"]);
    assert_eq!(agent("running", "working"), ["s/a1: Alive"]);
}

#[test]
fn a_total_that_comes_after_its_calls_are_forgotten_is_told() {
    let request = |spans: Vec<Json>| json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]});
    let others =
        |from: u64| request((from..from + 8_200).map(|id| gen_ai(id, id + 50_000, "chat", tokens(1, 1))).collect());
    let alone = |id, parent, name| request(vec![gen_ai(id, parent, name, tokens(5, 5))]);
    let requests = [
        alone(3, 2, "chat"),
        others(1_000),
        others(10_000),
        alone(2, 1, "invoke_agent"),
        alone(30_000, 1, "invoke_agent"),
    ];
    assert_eq!(read("traces", &requests).only(&["ReaderLimit"]).len(), 1);
}
