use super::*;

fn facts(hooks: &[Value], names: &[&str]) -> Vec<String> {
    read("hooks", hooks).only(names).into_iter().map(Into::into).collect()
}

fn request(name: &str, input: Value) -> Value {
    hook("PermissionRequest", json!({"tool_name": name, "tool_input": input}))
}

#[test]
fn a_permission_belongs_to_the_open_call_with_its_input() {
    let bash = |id, command| hook("PreToolUse", tool(id, "Bash", json!({"command": command})));
    let asks = |command| request("Bash", json!({"command": command}));
    assert_eq!(
        facts(&[bash("t1", "rm"), bash("t2", "ls"), asks("rm"), asks("rewritten"), asks("unseen")], &["Wait"]),
        [
            "s: Wait Permission tool=Bash call=t1",
            "s: Wait Permission tool=Bash call=t2",
            "s: Wait Permission tool=Bash"
        ]
    );
}

#[test]
fn only_the_call_that_asked_is_taken_for_denied() {
    let calls = ["rm", "ls"].map(|command| tool(command, "Bash", json!({"command": command})));
    let hooks = [
        hook("PreToolUse", calls[0].clone()),
        hook("PreToolUse", calls[1].clone()),
        request("Bash", json!({"command": "rm"})),
        hook("PostToolBatch", json!({"tool_calls": [calls[1], calls[0]]})),
    ];
    assert_eq!(
        facts(&hooks, &["ToolEnd"]),
        ["s: ToolEnd Ok id=ls name=Bash implied", "s: ToolEnd Error id=rm name=Bash implied"]
    );
}

#[test]
fn the_request_of_a_question_is_no_permission() {
    let hooks = [hook("PreToolUse", tool("t1", "AskUserQuestion", json!({}))), request("AskUserQuestion", json!({}))];
    assert_eq!(facts(&hooks, &["Wait", "Notice"]), ["s: Wait Question tool=AskUserQuestion call=t1"; 2]);
}

#[test]
fn an_elicitation_belongs_to_the_call_to_its_server() {
    let server = json!({"mcp_server_name": "my shop"});
    let hooks = [
        agent_hook("PreToolUse", tool("t1", "mcp__my_shop__order", json!({}))),
        hook("Elicitation", server.clone()),
        hook("Notification", json!({"notification_type": "elicitation_dialog"})),
        hook("ElicitationResult", server),
    ];
    assert_eq!(
        facts(&hooks, &["Wait", "Answered"]),
        ["s/a1: Wait Question tool=mcp__my_shop__order call=t1", "s/a1: Answered call=t1"]
    );
}

#[test]
fn a_notification_tells_what_no_other_hook_has() {
    for (fields, fact) in [
        (json!({"notification_type": "permission_prompt"}), "s: Wait Permission"),
        (json!({"message": "Claude needs your permission to use Bash"}), "s: Wait Permission"),
        (json!({"notification_type": "elicitation_dialog"}), "s: Wait Question"),
        (json!({"notification_type": "idle_prompt"}), "s: AtPrompt"),
    ] {
        assert_eq!(facts(&[hook("Notification", fields)], &["Wait", "AtPrompt"]), [fact]);
    }
}

#[test]
fn only_a_new_prompt_id_is_a_new_turn_for_certain() {
    let prompts = ["p1", "p1", "p2"].map(|id| hook("UserPromptSubmit", json!({"prompt": "Go", "prompt_id": id})));
    assert_eq!(facts(&prompts, &["Start"]), ["s: Start Start", "s: Start Start", "s: Start Attempt"]);
}

#[test]
fn an_interrupt_ends_the_turn() {
    assert_eq!(facts(&[hook("Interrupt", json!({}))], &["End"]), ["s: End Stopped Runtime"]);
}

#[test]
fn an_agent_that_leaves_the_list_without_a_stop_was_stopped() {
    let stop = |ids: &[&str]| {
        let tasks: Vec<_> = ids.iter().map(|id| json!({"id": id, "type": "subagent"})).collect();
        hook("Stop", json!({"background_tasks": tasks}))
    };
    let elsewhere = with(stop(&[]), json!({"session_id": "other"}));
    let hooks = [
        stop(&["a1", "a2", "a3"]),
        agent_hook("SubagentStop", json!({})),
        elsewhere,
        hook("Stop", json!({})),
        stop(&["a3"]),
    ];
    let of_subagents: Vec<_> = facts(&hooks, &["End"]).into_iter().filter(|line| line.starts_with("s/")).collect();
    assert_eq!(of_subagents, ["s/a1: End Completed Runtime turn_only", "s/a2: End Stopped Metadata"]);
}

#[test]
fn a_subagent_waits_while_its_command_is_listed() {
    let receipt = with(tool("t1", "Bash", json!({})), json!({"tool_response": {"backgroundTaskId": "b1"}}));
    let stop = |tasks| agent_hook("SubagentStop", json!({"background_tasks": tasks}));
    let hooks = [
        agent_hook("PostToolUse", receipt),
        stop(json!([{"id": "b1"}])),
        agent_hook("SubagentStart", json!({})),
        stop(json!([])),
    ];
    assert_eq!(
        facts(&hooks, &["Background", "Start", "End"]),
        [
            "s/a1: Background task=b1 running=true",
            "s/a1: End Completed Runtime turn_only",
            "s/a1: Start Continuation",
            "s/a1: Background task=b1 running=false",
            "s/a1: End Completed Runtime turn_only",
        ]
    );
}

#[test]
fn an_agent_goes_on_under_the_session_that_replaces_its_own() {
    let works = |session| agent_hook("PostToolBatch", json!({"agent_id": AGENT, "session_id": session}));
    let hooks = [works("s"), works("s"), hook("SessionEnd", json!({"reason": "clear"})), works("next")];
    assert_eq!(
        facts(&hooks, &["Token", "SessionEnd", "SessionReplaced"]),
        [format!("s/{AGENT}: Token"), "s: SessionReplaced".into(), format!("next/{AGENT}: Token")]
    );
}

#[test]
fn a_handback_ends_its_agent_with_the_report() {
    let handback = agent_hook("PostToolUse", tool("t1", "SubagentHandback", json!({"message": "Four"})));
    assert_eq!(facts(&[handback], &["End"]), [r#"s/a1: End Completed Itself result="Four" turn_only"#]);
}

#[test]
fn a_context_limit_is_told_when_it_changes() {
    let hooks = [5, 5, 7].map(|size| hook("Stop", json!({"context_window": {"context_window_size": size}})));
    assert_eq!(facts(&hooks, &["ContextLimit"]), ["s: ContextLimit 5", "s: ContextLimit 7"]);
}
