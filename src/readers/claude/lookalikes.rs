//! Other clients' records, which borrow Claude Code's field names and some of its event names, but not their meanings.

use super::path::parts_from_the_end;
use crate::scan::{Value, fields};

const OTHER_HOMES: [&str; 6] = [".codex", ".copilot", ".cursor", ".factory", ".gemini", ".qwen"];

pub(super) fn is_foreign_hook(name: &[u8], payload: Value) -> bool {
    fields!(payload, path = "transcript_path", turn = "turn_id", timestamp = "timestamp", cursor = "cursor_version");
    let mut parts = parts_from_the_end(path.str().unwrap_or_default());
    let (file, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());

    // Codex gives null for a thread that it does not store. Claude Code has a `turn_id` too, beside its path.
    let is_codex = file.starts_with("rollout-") || (!path.is_some() && (path.is_present() || turn.is_some()));
    // Gemini CLI dates its hooks, and gives an empty path for a chat that it does not store. Qwen Code is its fork.
    let is_gemini = name.starts_with(b"Before")
        || name.starts_with(b"After")
        || name == b"PreCompress"
        || folder == "chats"
        || (path.is("") && path.is_string() && timestamp.is_some());
    let is_in_other_home = [folder].into_iter().chain(parts.take(3)).any(|part| OTHER_HOMES.contains(&part));
    is_codex || is_gemini || is_in_other_home || cursor.is_some()
}

/// Qwen Code has the envelope of a transcript's lines, but for `isSidechain`, around Gemini's messages.
pub(super) fn is_foreign_line(kind: &[u8], record: Value) -> bool {
    kind == b"tool_result"
        || record.get("message").get("parts").is_present()
        || record.get("systemPayload").is_present()
}

#[cfg(test)]
mod tests {
    use super::is_foreign_hook;
    use crate::readers::shared::testing::json;
    use crate::scan::with_json;

    fn is_foreign(name: &str, payload: serde_json::Value) -> bool {
        with_json(payload.to_string().as_bytes(), |payload| is_foreign_hook(name.as_bytes(), payload)).unwrap()
    }

    #[test]
    fn tells_other_clients_hooks() {
        assert!(is_foreign("Stop", json!({"transcript_path": "C:\\codex\\rollout-2026-01-01T00-00-00-t.jsonl"})));
        assert!(is_foreign("SessionStart", json!({"transcript_path": null})));
        assert!(is_foreign("PreToolUse", json!({"turn_id": "t"})));
        assert!(is_foreign("BeforeTool", json!({})));
        assert!(is_foreign("SessionEnd", json!({"transcript_path": "/g/tmp/shop/chats/session-1.jsonl"})));
        assert!(is_foreign("SessionEnd", json!({"transcript_path": "", "timestamp": "2026-01-01T00:00:00Z"})));
        assert!(is_foreign("Stop", json!({"transcript_path": "/home/a/.factory/sessions/shop/s.jsonl"})));
        assert!(is_foreign("stop", json!({"cursor_version": "2.0"})));
    }

    #[test]
    fn keeps_claude_codes_own() {
        assert!(!is_foreign("Stop", json!({})));
        assert!(!is_foreign("Stop", json!({"timestamp": 5})));
        assert!(!is_foreign("MessageDisplay", json!({"transcript_path": "/p/-rollout-x/s.jsonl", "turn_id": "t"})));
    }
}
