use super::FileRole::{Agent, Index, Journal, Main, Plain, Sidecar, State};
use super::*;
use serde_json::json;

const A: &str = "11111111-1111-4111-8111-111111111111";
const B: &str = "22222222-2222-4222-8222-222222222222";
const HOOK: &str = r#"{"hook_event_name":"SubagentStart","session_id":"s","agent_id":"a","cwd":"/shop"}"#;

fn rollout(thread: &str) -> String {
    format!("sessions/2026/03/01/rollout-2026-03-01T14-00-00-{thread}.jsonl")
}

#[test]
fn a_path_gives_the_role_and_the_session() {
    for (path, role, session) in [
        (format!("/p/shop/{A}.jsonl"), Main, Some(A)),
        (format!(r"C:\p\shop\{A}.jsonl"), Main, Some(A)),
        (format!("/p/shop/{A}/subagents/agent-a1.jsonl"), Agent, Some(A)),
        (format!("/p/shop/{A}/subagents/agent-a1.meta.json"), Sidecar, Some(A)),
        (format!("/p/shop/{A}/subagents/workflows/wf_1/agent-a1.jsonl"), Agent, Some(A)),
        (format!("/p/shop/{A}/subagents/workflows/wf_1/journal.jsonl"), Journal, Some(A)),
        (format!("/p/shop/{A}/workflows/wf_1.json"), Journal, Some(A)),
        ("/p/shop/agent-a1.jsonl".into(), Agent, None),
        ("/home/.claude/sessions/18.json".into(), State, None),
        (rollout(A), Agent, None),
        (rollout(A) + ".zst", Agent, None),
        ("/home/.codex/session_index.jsonl".into(), Index, None),
        (format!("/g/tmp/shop/chats/{A}/{B}.jsonl"), Agent, Some(A)),
        ("/g/tmp/shop/chats/session-2026-12-25T16-45-11111111.jsonl".into(), Main, None),
        (format!("/c/session-state/{A}/events.jsonl"), Main, Some(A)),
        ("/logs/events.jsonl".into(), Plain, Some("events")),
        ("/shop/.github/workflows/keys.json".into(), Plain, Some("keys")),
        (format!("/home/.claude/todos/{A}.json"), Plain, Some(A)),
        ("/logs/journal.jsonl".into(), Plain, Some("journal")),
        ("/logs/rollout-é.jsonl".into(), Plain, Some("rollout-é")),
        (String::new(), Plain, Some("")),
    ] {
        let layout = layout_of(&path);
        assert_eq!((layout.role, layout.session.as_deref()), (role, session), "{path}");
    }
}

#[test]
fn every_file_of_a_session_has_its_project() {
    for below in [".jsonl", "/subagents/agent-a1.jsonl", "/workflows/wf_1.json"] {
        assert_eq!(layout_of(&format!("/p/shop/{A}{below}")).project.as_deref(), Some("shop"));
    }
}

#[test]
fn a_sidecar_and_its_transcript_name_each_other() {
    assert_eq!(layout_of("s/subagents/agent-a1.jsonl.zst").partner.as_deref(), Some("agent-a1.meta.json"));
    assert_eq!(layout_of("s/subagents/agent-a1.meta.json").partner.as_deref(), Some("agent-a1.jsonl"));
}

#[test]
fn a_reverted_thread_keeps_its_id() {
    assert_eq!(layout_of(&rollout(&format!("{A}_{B}"))).id.as_deref(), Some(A));
}

#[test]
fn a_name_keeps_the_folders_that_hold_ids() {
    for (path, needed) in [
        ("/p/shop", 1),
        ("/p/shop/s/subagents", 2),
        ("/p/shop/s/subagents/agent-a.jsonl", 3),
        ("/p/shop/s/subagents/workflows/wf_1/agent-a.jsonl", 5),
        ("/p/shop/s/workflows/wf_1.json", 3),
        ("/subagents/far/below/it/all", 1),
        ("/subagents", 1),
        (&format!("/g/chats/{A}/{B}.jsonl"), 3),
        (&format!("/g/chats/{A}"), 2),
        (&format!("/c/session-state/{A}/events.jsonl"), 2),
    ] {
        assert_eq!(segments_needed(path), needed, "{path}");
    }
}

#[test]
fn settings_and_credentials_are_no_event_source() {
    for (path, text) in [
        (".claude/.credentials.json", r#"{"claudeAiOauth":{"accessToken":"t"}}"#),
        (".claude/.credentials.json", r#"{"claudeAiOauth":{"accessToken":"t"#),
        (".claude/settings.json", r#"{"hooks":{"Stop":[{"hooks":[{"type":"http"}]}]},"env":{"KEY":"k"}}"#),
        (".claude/history.jsonl", r#"{"display":"my password","timestamp":1,"project":"/shop","sessionId":"s"}"#),
        (".claude/history.jsonl", r#"{"display":"my passw"#),
        (
            ".claude.json",
            r#"{"userID":"u","oauthAccount":{"emailAddress":"e"},"projects":{"/shop":{"lastSessionId":"s"}}}"#,
        ),
        (".gemini/oauth_creds.json", r#"{"access_token":"t","token_type":"Bearer","id_token":"t","expiry_date":1}"#),
        (".copilot/mcp-config.json", r#"{"mcpServers":{"a":{"type":"http","headers":{"Authorization":"t"}}}}"#),
        (".claude/sessions/18.json", r#"{"token":"t"}"#),
        (".codex/auth.json", r#"{"OPENAI_API_KEY":"k","tokens":{"id_token":"t"}}"#),
        (".codex/history.jsonl", r#"{"session_id":"s","ts":1,"text":"my password"}"#),
        (".gemini/settings.json", "// mine\n{\"apiKey\": \"k\"}"),
        (
            ".gemini/tmp/shop/logs.json",
            r#"[{"sessionId":"s","messageId":0,"type":"user","message":"m","timestamp":1}]"#,
        ),
        ("logs/token.json", "sk-123"),
        ("logs/customers.ndjson", "{}\n{\"name\":\"n\"}\n"),
    ] {
        assert_eq!(is_event_source(path, text.as_bytes(), true), Some(false), "{path}: {text}");
    }
}

#[test]
fn a_claimed_record_makes_any_file_a_source() {
    let utf16: Vec<u8> = format!("\u{FEFF}{HOOK}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [HOOK.into(), format!("[{HOOK}]").into(), format!("{{\"hello\":1}}\n{HOOK}\n").into(), utf16] {
        assert_eq!(is_event_source("logs/run.json", &bytes, true), Some(true));
    }
}

#[test]
fn protobuf_is_a_source_only_if_it_holds_traces() {
    assert_eq!(is_event_source("traces/1.pb", b"\x0A\x02\x12\x00", true), Some(true));
    assert_eq!(is_event_source("traces/1.pb", b"\x0A\x7F\x12\x00", false), None);
    assert_eq!(is_event_source("saved_model.pb", b"\x08\x01\x12\x02\x0A\x00", true), Some(false));
}

#[test]
fn a_damaged_transcript_and_a_log_that_begins_are_sources() {
    assert_eq!(is_event_source("s/subagents/agent-a.jsonl", br#"{"other":1}"#, true), Some(true));
    assert_eq!(is_event_source("s/subagents/agent-a.meta.json", b"\0\0\0", true), Some(true));
    assert_eq!(is_event_source("hooks.jsonl", b"", true), Some(true));
}

#[test]
fn more_is_asked_for_until_the_search_is_over() {
    let others = |count| "{\"other\":1}\n".repeat(count);
    assert_eq!(is_event_source("a.jsonl", others(10).as_bytes(), false), None);
    assert_eq!(is_event_source("a.jsonl", others(100_000).as_bytes(), false), Some(false));
    assert_eq!(is_event_source("a.json", format!("{{\"long\":\"{}", "x".repeat(2 << 20)).as_bytes(), false), None);
}

#[test]
fn a_thread_belongs_to_its_top_thread() {
    let spawned = json!({"subagent": {"thread_spawn": {"parent_thread_id": "p"}}});
    for (meta, session, parent) in [
        (json!({"id": A, "session_id": A, "source": "cli"}), Some(A), None),
        (json!({"id": A, "session_id": "top", "source": spawned}), Some("top"), Some("p")),
        (json!({"id": A, "source": spawned}), None, Some("p")),
        (json!({"id": A, "parent_thread_id": "p", "source": {"subagent": "review"}}), None, Some("p")),
        (json!({"id": B, "session_id": B, "source": "cli"}), Some(B), Some(B)),
    ] {
        let line = json!({"type": "session_meta", "payload": meta}).to_string();
        assert_eq!(owner_of(&rollout(A), &line.as_bytes()[..line.len() - 1]), None);
        let owner = owner_of(&rollout(A), line.as_bytes()).unwrap();
        assert_eq!((owner.session.as_deref(), owner.parent.as_deref()), (session, parent), "{line}");
    }
}

#[test]
fn an_agents_text_cannot_pass_for_its_session() {
    let record = json!({"message": {"sessionId": "other"}, "sessionId": "own"}).to_string();
    assert_eq!(owner_of("shop/agent-a.jsonl", record.as_bytes()).unwrap().session.as_deref(), Some("own"));
}

#[test]
fn a_gemini_chat_names_its_session_in_its_first_line() {
    let head = format!("{}\n", json!({"sessionId": A, "projectHash": "h", "kind": "main"}));
    let owner = owner_of("tmp/shop/chats/session-2026-12-25T16-45-11111111.jsonl", head.as_bytes()).unwrap();
    assert_eq!(owner.session.as_deref(), Some(A));
}

#[test]
fn a_state_file_names_its_process() {
    let process = |state: serde_json::Value| owner_of("sessions/18.json", state.to_string().as_bytes())?.process;
    assert_eq!(
        process(json!({"pid": 18, "sessionId": "s", "procStart": "151", "pidDomain": "linux:m"})),
        Some(Process { pid: 18, start: Some("151".into()), domain: Some("linux:m".into()) })
    );
    for pid in [json!(0), json!(-1), json!("x")] {
        assert_eq!(process(json!({"pid": pid, "sessionId": "s"})), None);
    }
}

#[test]
fn sessions_are_summed_up_from_whole_records() {
    let prompt = |text| json!({"swarmlensEvent": 1, "type": "message", "sessionId": "t", "role": "user", "text": text});
    let text = format!("cut\"}}\n{HOOK}\n{}\n{}\n{{\"cut", prompt("Audit the shop"), prompt("Go on"));
    let found = sessions_in("log", text.as_bytes());
    let seen: Vec<_> =
        found.iter().map(|it| (&*it.id, it.producer, it.opening.as_deref(), it.cwd.as_deref())).collect();
    assert_eq!(seen, [("s", "claude-code", None, Some("/shop")), ("t", "swarmlens", Some("Audit the shop"), None)]);
}
