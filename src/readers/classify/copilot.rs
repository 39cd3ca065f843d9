//! Copilot CLI's folders: `session-state/<session>/events.jsonl`, which holds the session's subagents too.

use super::{FilePath, FileRole, Layout, Store, is_uuid};

pub(super) const STORE: Store =
    Store { producer: "copilot-cli", layout, owner: |_, _| None, first_needed: session_folder };

fn session_folder(segments: &[&str]) -> Option<usize> {
    matches!(segments, [.., session, "events.jsonl"] if is_uuid(session)).then(|| segments.len() - 2)
}

fn layout(path: &FilePath) -> Option<Layout> {
    let session = Some(path.segments()[session_folder(path.segments())?].to_owned());
    Some(Layout { role: FileRole::Main, id: session.clone(), session, ..Layout::default() })
}
