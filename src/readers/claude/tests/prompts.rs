use super::*;

const TURN: &[&str] = &["Start", "Prompt", "Notice", "AtPrompt", "End"];

#[test]
fn a_prompt_is_what_the_person_typed_without_injected_context() {
    let opened = "<ide_opened_file>The user opened /home/a/cart.js</ide_opened_file>";
    for content in [
        json!("Fix it"),
        blocks(&[opened, "Fix it"]),
        blocks(&["Fix it", "<system-reminder>Be brief</system-reminder>"]),
        json!(format!("<system-reminder>\nBe brief\n</system-reminder>\n{opened}\nFix it")),
    ] {
        assert_eq!(main_file(&[user(content)]).only(TURN), ["s: Start Attempt", r#"s: Prompt "Fix it""#]);
    }
}

#[test]
fn a_persons_own_markup_stays_in_the_prompt() {
    for text in ["<div>Why is this red?</div>", "<system-reminder> is what?", "Caveat: I am new here"] {
        assert_eq!(main_file(&[user(text)]).only(&["Prompt"]), [format!("s: Prompt {text:?}")]);
    }
}

#[test]
fn a_prompt_with_no_words_does_not_show_its_data() {
    let image = json!([{"type": "image", "source": {"data": "AAAA"}}]);
    assert_eq!(main_file(&[user(image)]).only(&["Prompt"]), [r#"s: Prompt "[image]""#]);
}

#[test]
fn context_alone_begins_no_turn() {
    let events = main_file(&[user("<ide_selection>cart.js</ide_selection>")]);
    assert_eq!(events.only(&["Start", "Prompt"]), [""; 0]);
}

#[test]
fn a_skill_begins_a_turn_and_shows_as_it_was_typed() {
    let typed = "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>42</command-args>";
    let events = main_file(&[user(typed), with(user("Review it well"), json!({"isMeta": true}))]);
    assert_eq!(events.only(TURN), ["s: Start Attempt", r#"s: Prompt "/review 42""#]);
}

#[test]
fn a_local_command_or_a_shell_escape_begins_no_turn() {
    let model = "<command-name>/model</command-name>\n <command-message>model</command-message>\n <command-args></command-args>";
    for (line, shown) in [
        (user(model), "/model"),
        (json!({"type": "system", "subtype": "local_command", "content": model}), "/model"),
        (user("<local-command-stdout>Set</local-command-stdout>"), "Set"),
        (user("<bash-input>ls</bash-input>"), "!ls"),
        (user("<bash-stdout></bash-stdout><bash-stderr>No</bash-stderr>"), "No"),
    ] {
        assert_eq!(main_file(&[line]).only(TURN), [format!("s: Notice {shown:?}"), "s: AtPrompt".into()]);
    }
    assert_eq!(main_file(&[user(model)]).only(&["Describe"]), ["s: Describe fallback_name=/model"]);
}

#[test]
fn a_local_command_in_mid_turn_does_not_end_the_turn() {
    let events = main_file(&[call("t1", "Bash", json!({})), user("<command-name>/cost</command-name>")]);
    assert_eq!(events.only(&["AtPrompt"]), [""; 0]);
}

#[test]
fn what_the_client_sends_the_model_begins_a_turn_without_a_prompt() {
    for line in [
        user("<task-notification><task-id>b1</task-id></task-notification>"),
        with(user("Stop hook feedback:\nRun the tests"), json!({"isMeta": true})),
        with(user("Go on"), json!({"isMeta": true, "origin": {"kind": "auto-continuation"}})),
    ] {
        assert_eq!(main_file(&[line]).only(TURN), ["s: Start Start"]);
    }
}

#[test]
fn stop_hooks_end_the_turn_unless_one_sends_the_model_back() {
    for (more, ends) in [
        (json!({"hookErrors": []}), true),
        (json!({"hookErrors": ["Tests fail"]}), false),
        (json!({"hookErrors": ["No such file"], "failedHookErrorIndexes": [0]}), true),
        (json!({"hookAdditionalContext": ["One more thing"]}), false),
        (json!({"hookErrors": ["Enough"], "preventedContinuation": true}), true),
    ] {
        let summary = with(json!({"type": "system", "subtype": "stop_hook_summary"}), more);
        assert_eq!(main_file(std::slice::from_ref(&summary)).only(&["End"]).len(), usize::from(ends), "{summary}");
    }
}

#[test]
fn a_question_or_a_plan_is_a_wait_that_belongs_to_its_call() {
    let started = json!({"type": "call-started", "toolUseId": "t2"});
    let events = main_file(&[call("t1", "AskUserQuestion", json!({})), call("t2", "ExitPlanMode", json!({})), started]);
    assert_eq!(
        events.only(&["Wait", "Answered"]),
        [
            "s: Wait Question tool=AskUserQuestion call=t1",
            "s: Wait Plan tool=ExitPlanMode call=t2",
            "s: Answered call=t2"
        ]
    );
}

#[test]
fn a_forked_skill_is_named_after_the_skill_and_not_its_path() {
    for folder in ["/w/.claude/skills/tally", r"C:\w\skills\tally\"] {
        let events = agent_file(&[user(format!("Base directory for this skill: {folder}\n\nCount"))]);
        assert_eq!(events.only(&["Describe", "Prompt"])[1..], ["s/a1: Describe name=tally", r#"s/a1: Prompt "Count""#]);
    }
}

#[test]
fn a_task_that_looks_like_a_command_is_only_a_task() {
    let task = "<command-name>/clear</command-name>";
    assert_eq!(agent_file(&[user(task)]).only(TURN), ["s/a1: Start Start".into(), format!("s/a1: Prompt {task:?}")]);
}

#[test]
fn a_fork_has_its_directive_for_a_task_and_none_of_its_parents_reply() {
    let directive = json!([
        {"type": "tool_result", "tool_use_id": "t1", "content": "Started"},
        {"type": "text", "text": "<fork-boilerplate>Rules</fork-boilerplate>\n\nYour directive: Look again"},
    ]);
    let events = agent_file(&[json!({"type": "fork-context-ref"}), call("t1", "Agent", json!({})), user(directive)]);
    assert_eq!(events.lines(), ["s: Session", "s/a1: Describe", "s/a1: Start Start", r#"s/a1: Prompt "Look again""#]);
}

#[test]
fn another_clients_transcript_is_not_claimed() {
    let envelope = json!({"uuid": "u", "parentUuid": null, "sessionId": "s", "timestamp": 1});
    for line in [
        json!({"type": "user", "message": {"role": "user", "parts": [{"text": "Hello"}]}}),
        json!({"type": "system", "subtype": "ui_telemetry", "systemPayload": {}}),
    ] {
        assert_eq!(read("s.jsonl", &[with(envelope.clone(), line)]).lines(), ["unclaimed"]);
    }
}

#[test]
fn a_title_in_a_file_of_its_own_is_of_the_session_whose_folder_it_is_in() {
    let events = read("shop/s/custom-title.json", &[json!({"customTitle": "Stocktaking", "by": "auto"})]);
    assert_eq!(events.timed(), ["~ s: Session title=Stocktaking"]);
}

#[test]
fn what_is_written_after_its_time_is_no_step_back_of_the_clock() {
    let queued = json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And the tax"}});
    for (line, looks_back) in
        [(user("<command-name>/compact</command-name>"), true), (queued, true), (user("Go"), false)]
    {
        assert_eq!(main_file(&[line]).0.last().unwrap().header.looks_back, looks_back);
    }
}
