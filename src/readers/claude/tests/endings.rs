use super::*;

fn notification(task: &str, summary: &str) -> String {
    format!(
        "<task-notification><task-id>{task}</task-id><status>completed</status><summary>{summary}</summary></task-notification>"
    )
}

fn queued(text: &str) -> Value {
    json!({"type": "queue-operation", "operation": "enqueue", "content": text})
}

#[test]
fn older_wordings_end_a_background_agent() {
    let older = "<agent-notification>\n<agent-id>a1</agent-id>\n<status>completed</status>\n</agent-notification>";
    let text = "<task_id>a1</task_id>\n<status>completed</status>\n<output><status>failed</status></output>";
    for line in [
        queued(older),
        data("t1", json!({"task": {"task_id": "a1", "status": "completed"}})),
        data("t1", json!({"agents": {"a1": {"status": "completed"}, "a2": {"status": "running"}}})),
        result("t1", text),
    ] {
        assert_eq!(
            main_file(&[call("t1", "TaskOutput", json!({})), line]).only(&["End"]),
            ["s/a1: End Completed Parent"]
        );
    }
}

#[test]
fn an_agent_that_reaches_its_limit_is_stopped() {
    let note = "NOTE: this agent stopped at its 2-turn limit.";
    let told = |texts: &[&str]| {
        let receipt = json!({"status": "completed", "agentId": "a1", "content": blocks(texts)});
        main_file(&[call("t1", "Agent", json!({})), data("t1", receipt)]).only(&["End"]).concat()
    };
    assert_eq!(
        told(&[note, "Four"]),
        format!(r#"s/a1: End Stopped Runtime reason=LimitReached result="Four" error={note:?} call=t1"#)
    );
    assert!(told(&[note]).starts_with("s/a1: End Completed"), "its own words are only text");

    for (summary, outcome) in [
        ("Agent \"Count\" stopped at its 2-turn limit (partial result)", "Stopped"),
        ("Agent \"Why \" stopped at its 2-turn limit\" finished", "Completed"),
    ] {
        let events = main_file(&[queued(&notification("a1", summary))]);
        assert!(events.only(&["End"])[0].starts_with(&format!("s/a1: End {outcome}")), "{summary}");
    }
}

#[test]
fn escape_interrupts_a_subagents_call_but_a_denial_fails_it() {
    let rejected = error("t1", "The user doesn't want to proceed with this tool use.");
    let denied = with(rejected.clone(), json!({"toolDenialKind": "user-rejected"}));
    for (tool, line, status) in
        [("Task", &rejected, "Interrupted"), ("Task", &denied, "Error"), ("Bash", &rejected, "Error")]
    {
        let events = main_file(&[call("t1", tool, json!({})), line.clone()]);
        assert!(events.only(&["ToolEnd"])[0].starts_with(&format!("s: ToolEnd {status}")), "{tool} {line}");
    }
}

#[test]
fn a_command_that_the_client_killed_as_it_exited_stops_its_agent() {
    let note = "This command was cut off: it was killed while Claude Code was shutting down.";
    let noted = with(error("t1", note), json!({"toolResultForClaude": [note]}));
    assert_eq!(agent_file(&[user("Go"), noted]).only(&["End"]), ["s/a1: End Stopped Itself"]);
    assert_eq!(agent_file(&[user("Go"), error("t1", note)]).only(&["End"]), [""; 0]);
}

#[test]
fn a_sidecar_tells_of_a_stop_by_the_user() {
    assert_eq!(sidecar("a1", json!({"stoppedByUser": true})).only(&["End"]), ["s/a1: End Stopped Metadata"]);
}

#[test]
fn a_report_that_was_handed_back_is_the_result_whatever_is_said_after() {
    let handback = call("t1", "SubagentHandback", json!({"message": "Four"}));
    let lines =
        [user("Count"), handback.clone(), result("t1", "Delivered"), reply("Sent."), user("Again"), reply("Five")];
    let ending = |result| format!("s/a1: End Completed Itself result={result:?} turn_only");
    assert_eq!(agent_file(&lines).only(&["End"]), ["Four", "Four", "Five"].map(ending));
    assert_eq!(agent_file(&[user("Count"), handback, error("t1", "Denied")]).only(&["End"]), [""; 0]);
}

#[test]
fn a_subagent_is_woken_by_the_end_of_its_background_command() {
    let woken = format!("[SYSTEM NOTIFICATION - NOT USER INPUT]\nWarnings.\n\n{}", notification("b1", "Done"));
    let woken = with(user(woken), json!({"isMeta": true, "origin": {"kind": "task-notification"}}));
    let command = call("t1", "Bash", json!({"run_in_background": true}));
    for receipt in
        [data("t1", json!({"backgroundTaskId": "b1"})), result("t1", "Command running in background with ID: b1.")]
    {
        assert_eq!(
            agent_file(&[user("Go"), command.clone(), receipt, woken.clone()]).only(&["Background", "Start"])[1..],
            [
                "s/a1: Background task=b1 running=true",
                "s/a1: Start Continuation",
                "s/a1: Background task=b1 running=false"
            ]
        );
    }
}

#[test]
fn a_command_that_will_wake_nobody_is_no_background_work() {
    for receipt in [
        data("t1", json!({"backgroundTaskId": "b1", "backgroundEndsWithFinalResponse": true})),
        result("t1", "Command running in background with ID: b1."),
    ] {
        assert_eq!(agent_file(&[user("Go"), call("t1", "Bash", json!({})), receipt]).only(&["Background"]), [""; 0]);
    }
}

#[test]
fn a_parent_that_is_told_of_a_wait_is_not_told_of_an_end() {
    let waiting = notification("a1", "Agent \"Test\" is waiting on its own background work");
    let events = main_file(&[queued(&waiting), user(waiting), queued(&notification("a1", "Agent \"Test\" finished"))]);
    assert_eq!(
        events.only(&["End"]),
        ["s/a1: End Completed Parent reason=Yielded turn_only", "s/a1: End Completed Parent"]
    );
}

#[test]
fn only_an_id_that_is_unique_makes_one_agent_across_sessions() {
    assert_eq!(sidecar(AGENT, json!({})).only(&["Token"]).len(), 1);
    assert_eq!(chain(json!({"agentId": AGENT}), &[user("Go"), reply("Done")]).only(&["Token"]).len(), 1);
    assert_eq!(sidecar("a123456", json!({})).only(&["Token"]).len(), 0);
}

#[test]
fn a_terminal_client_has_exited_only_when_it_closes_a_session_twice() {
    let closed = json!({"type": "cost-state", "timestamp": null});
    let read = |entrypoint, lines: &[Value]| {
        chain(json!({"entrypoint": entrypoint}), lines).only(&["SessionEnd", "SessionReplaced"]).join(", ")
    };
    assert_eq!(read("sdk-cli", &[user("Go"), closed.clone()]), "s: SessionEnd");
    assert_eq!(read("cli", &[user("Go"), closed.clone(), closed.clone()]), "s: SessionReplaced, s: SessionEnd");
    assert_eq!(
        read("cli", &[user("Go"), closed.clone(), user("Back"), closed]),
        "s: SessionReplaced, s: SessionReplaced"
    );
}

#[test]
fn a_move_to_the_background_starts_the_running_agents_again() {
    let launched = |id, agent| data(id, json!({"status": "async_launched", "agentId": agent}));
    let moved = json!({"type": "continued-in", "continuedInSessionId": "next"});
    let lines = [
        launched("t1", "a1"),
        launched("t2", "a2"),
        queued(&notification("a1", "Done")),
        moved,
        json!({"type": "cost-state"}),
    ];
    assert_eq!(
        main_file(&lines).only(&["Start", "SessionEnd", "SessionReplaced"]),
        ["s: SessionReplaced", "s/a2: Start Move", "s: SessionReplaced"]
    );
}

#[test]
fn the_end_of_a_copied_turn_is_a_copy_too() {
    let over = json!({"type": "system", "subtype": "turn_duration"});
    let request = json!({"type": "api-request", "uuid": null});
    let events = main_file(&[with(reply("Hello"), json!({"requestSessionId": "origin"})), over.clone(), request, over]);
    let ends = events.0.iter().filter(|event| event.line.contains("End Completed Runtime"));
    assert_eq!(ends.map(|end| end.header.copied_from.as_deref()).collect::<Vec<_>>(), [Some("origin"), None]);
}
