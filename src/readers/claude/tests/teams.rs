use super::*;

fn mail(from: &str, body: &str) -> String {
    format!("<teammate-message teammate_id=\"{from}\" summary=\"a > b\">\n{body}\n</teammate-message>")
}

fn spawned(more: Value) -> [Value; 2] {
    [call("t1", "Agent", json!({})), data("t1", with(json!({"status": "teammate_spawned", "name": "ana"}), more))]
}

#[test]
fn a_teammates_receipt_names_it_and_ends_nothing() {
    let in_pane = json!({"agent_id": "ana@shop", "tmux_pane_id": "%3"});
    for (receipt, who) in [(json!({"agentId": "a1"}), "s/a1"), (in_pane, "s/global(ana@shop)")] {
        let expected = format!("{who}: Describe fallback_name=ana call=t1 role=Teammate background");
        assert_eq!(main_file(&spawned(receipt)).only(&["Describe", "End"]), [expected]);
    }
    let in_process = json!({"agent_id": "ana@shop", "tmux_pane_id": "in-process"});
    assert_eq!(main_file(&spawned(in_process)).only(&["Describe", "End"]), [""; 0]);
}

#[test]
fn a_teammates_sidecar_has_its_name_for_a_type() {
    let record =
        json!({"agentType": "ana", "name": "ana", "taskKind": "in_process_teammate", "spawnedAgentType": "Plan"});
    assert_eq!(sidecar("a1", record).lines(), ["s/a1: Describe fallback_name=ana type=Plan role=Teammate background"]);
}

#[test]
fn a_teammate_works_turn_by_turn_until_it_agrees_to_shut_down() {
    let answer =
        |id, approve| call(id, "SendMessage", json!({"message": {"type": "shutdown_response", "approve": approve}}));
    let lines = [
        user(mail("team-lead", "Count")),
        user("[Request interrupted by user]"),
        user(mail("team-lead", "Stop")),
        answer("t1", false),
        answer("t2", true),
        reply("Bye"),
    ];
    assert_eq!(
        agent_file(&lines).only(&["Describe", "Start", "Prompt", "End", "ToolEnd"])[1..],
        [
            "s/a1: Start Start",
            "s/a1: Describe name=a > b role=Teammate background",
            r#"s/a1: Prompt "Count""#,
            "s/a1: End Stopped Itself turn_only",
            "s/a1: Start Continuation",
            r#"s/a1: Prompt "Stop""#,
            "s/a1: ToolEnd Ok id=t2 implied",
            "s/a1: End Completed Itself",
            r#"s/a1: End Completed Itself result="Bye""#,
        ]
    );
}

#[test]
fn a_lead_learns_from_its_mail_that_a_teammate_is_idle_or_gone() {
    let told = |from, report: Value| {
        let text = format!("Another Claude session sent a message:\n{}\n\nA warning.", mail(from, &report.to_string()));
        let events = main_file(&[&spawned(json!({"agentId": "a1"}))[..], &[user(text)]].concat());
        events.timed()[4..].to_vec()
    };
    assert_eq!(
        told("ana", json!({"type": "idle_notification", "timestamp": 2, "result": "Four"})),
        ["2 s/a1: End Completed Parent turn_only", "3 s: Start Start", r#"3 s: Notice "ana is idle: Four""#]
    );
    assert_eq!(told("ana", json!({"type": "shutdown_approved"}))[0], "3 s/a1: End Completed Parent");
    let terminated = json!({"type": "teammate_terminated", "message": "ana has shut down."});
    assert_eq!(told("system", terminated.clone())[0], "3 s/a1: End Completed Parent");
    assert_eq!(told("ben", terminated)[0], "3 s: Start Start", "no teammate speaks for another");
}

#[test]
fn a_session_in_a_pane_of_its_own_is_its_leads_teammate() {
    let events = chain(json!({"teamName": "shop", "agentName": "ana"}), &[user(mail("team-lead", "Count"))]);
    assert_eq!(
        events.lines()[1..],
        [
            "s: PartOf owner=?/global(ana@shop)",
            "s: Describe fallback_name=ana role=Teammate background",
            "s: Start Continuation",
            r#"s: Prompt "Count""#,
        ]
    );
    assert_eq!(chain(json!({"teamName": "shop", "agentName": "team-lead"}), &[user("Go")]).only(&["PartOf"]), [""; 0]);
}

#[test]
fn hooks_alone_tell_a_teammate() {
    let start = hook("SubagentStart", json!({"agent_id": "aana-b-0123456789abcdef", "agent_type": "ana-b"}));
    assert_eq!(
        read("hooks", &[start]).only(&["Describe", "Start"]),
        [
            "s/aana-b-0123456789abcdef: Describe fallback_name=ana-b role=Teammate background",
            "s/aana-b-0123456789abcdef: Start Continuation"
        ]
    );
    let idle = hook("TeammateIdle", json!({"teammate_name": "ana", "team_name": "shop"}));
    assert_eq!(read("hooks", &[idle]).only(&["PartOf"]), ["s: PartOf owner=?/global(ana@shop)"]);
}

#[test]
fn the_stop_that_follows_a_shutdown_is_no_end_of_a_mere_turn() {
    let answer = tool("t1", "SendMessage", json!({"type": "shutdown_response", "approve": true}));
    let events = read("hooks", &[agent_hook("PostToolUse", answer), agent_hook("SubagentStop", json!({}))]);
    assert_eq!(events.only(&["End"]), ["s/a1: End Completed Itself", "s/a1: End Completed Runtime"]);
}
