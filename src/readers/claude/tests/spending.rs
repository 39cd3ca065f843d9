use super::*;

fn used(usage: Value) -> Vec<String> {
    let message = json!({"id": "m", "model": "sonnet", "content": [], "stop_reason": "end_turn", "usage": usage});
    main_file(&[json!({"type": "assistant", "message": message})])
        .only(&["Usage"])
        .into_iter()
        .map(Into::into)
        .collect()
}

#[test]
fn a_reply_tells_its_speed() {
    let counts = |speed| json!({"input_tokens": 1, "output_tokens": 2, "speed": speed});
    assert_eq!(used(counts("fast")), ["s: Usage id=m model=sonnet input=1 output=2 fast"]);
    assert_eq!(used(counts("standard")), ["s: Usage id=m model=sonnet input=1 output=2"]);
}

#[test]
fn an_advisors_tokens_count_under_its_own_model() {
    let own = json!({"type": "message", "input_tokens": 5, "output_tokens": 1});
    let advice = json!({"type": "advisor_message", "model": "opus", "input_tokens": 90, "output_tokens": 9});
    assert_eq!(
        used(json!({"input_tokens": 10, "output_tokens": 2, "iterations": [own, advice, own]})),
        ["s: Usage id=m/1 model=opus input=90 output=9 aside", "s: Usage id=m model=sonnet input=10 output=2 aside"]
    );
    assert_eq!(
        used(json!({"input_tokens": 5, "output_tokens": 1, "iterations": [own]})),
        ["s: Usage id=m model=sonnet input=5 output=1"]
    );
}

#[test]
fn a_stated_cost_is_told_unless_it_is_a_guess_or_includes_an_origins() {
    let copied = with(reply("Hello"), json!({"requestSessionId": "origin", "timestamp": 5}));
    let costs = |more| {
        let closed = json!({"type": "cost-state", "startTime": 6, "modelUsage": {"opus[1m]": {"costUSD": 0.5}}});
        main_file(&[copied.clone(), with(closed, more)]).only(&["Cost"]).concat()
    };
    assert_eq!(costs(json!({})), "s: Cost 0.5 model=opus");
    assert_eq!(costs(json!({"hasUnknownModelCost": true})), "");
    assert_eq!(costs(json!({"startTime": 4})), "");
}

#[test]
fn a_compaction_is_told() {
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});
    assert_eq!(agent_file(&[boundary]).only(&["Compacted"]), ["s/a1: Compacted"]);
    assert_eq!(read("hooks", &[agent_hook("PostCompact", json!({}))]).only(&["Compacted"]), ["s/a1: Compacted"]);
}

#[test]
fn the_file_tools_tell_their_files_and_edits() {
    let edit = |old, new| json!({"old_string": old, "new_string": new});
    let file = |more| with(json!({"file_path": "/w/a"}), more);
    let events = main_file(&[
        call("t1", "Read", file(json!({}))),
        call("t2", "Write", file(json!({"content": "x"}))),
        call("t3", "Edit", file(edit("x", "y"))),
        call("t4", "MultiEdit", file(json!({"edits": [edit("y", "z"), edit("z", "w")]}))),
        call("t5", "NotebookEdit", json!({"notebook_path": "/w/n", "new_source": "1"})),
        call("t6", "Grep", file(json!({}))),
    ]);
    assert_eq!(
        events.only(&["File"]),
        [
            r#"s: File Read "/w/a" call=t1"#,
            r#"s: File Write "/w/a" call=t2 new="x""#,
            r#"s: File Edit "/w/a" call=t3 old="x" new="y""#,
            r#"s: File Edit "/w/a" call=t4 old="y" new="z""#,
            r#"s: File Edit "/w/a" call=t4 old="z" new="w""#,
            r#"s: File Edit "/w/n" call=t5 new="1""#,
        ]
    );
}
