use super::*;

fn stream(lines: &[Value]) -> Events {
    let init = json!({"type": "system", "subtype": "init", "session_id": "s", "model": "opus"});
    read("stream", &[&[init], lines].concat())
}

fn turn_over(more: Value) -> Value {
    with(json!({"type": "result", "session_id": "s"}), more)
}

#[test]
fn a_request_to_the_host_waits_until_it_is_answered_or_withdrawn() {
    let request = json!({"subtype": "can_use_tool", "tool_name": "Bash", "tool_use_id": "t1", "agent_id": "a1"});
    let events = stream(&[
        json!({"type": "control_request", "request_id": "r1", "request": request}),
        json!({"type": "control_request", "request_id": "r2", "request": {"subtype": "elicitation"}}),
        json!({"type": "control_response", "response": {"request_id": "other"}}),
        json!({"type": "control_response", "response": {"request_id": "r1"}}),
        json!({"type": "control_cancel_request", "request_id": "r2"}),
    ]);
    assert_eq!(
        events.only(&["Wait", "Answered", "Resume"]),
        ["s/a1: Wait Permission tool=Bash call=t1", "s: Wait Question", "s/a1: Answered call=t1", "s: Resume"]
    );
}

#[test]
fn a_result_states_costs_and_the_main_agents_limit() {
    let by_model = json!({
        "haiku": {"costUSD": 0.25, "contextWindow": 2},
        "new": {"costUSD": 9, "costBasis": "unknown"},
        "opus": {"costUSD": 0.5, "contextWindow": 7},
    });
    assert_eq!(
        stream(&[turn_over(json!({"modelUsage": by_model}))]).only(&["Cost", "ContextLimit"]),
        ["s: Cost 0.25 model=haiku", "s: Cost 0.5 model=opus", "s: ContextLimit 7"]
    );
}

#[test]
fn a_turn_that_reaches_a_limit_is_stopped() {
    for (subtype, outcome) in [
        ("error_max_turns", "Stopped Runtime reason=LimitReached"),
        ("error_max_budget_usd", "Stopped Runtime reason=LimitReached"),
        ("error_during_execution", "Failed Runtime"),
    ] {
        let events = stream(&[turn_over(json!({"subtype": subtype, "is_error": true}))]);
        assert_eq!(events.only(&["End"]), [format!("s: End {outcome}")]);
    }
}
