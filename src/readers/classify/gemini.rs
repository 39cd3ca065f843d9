//! Gemini CLI's folders: `<project>/chats/session-<time>-<start of id>.jsonl`, and `chats/<session>/<agent>.jsonl`.

use super::{FilePath, FileRole, Layout, Owner, Store, is_uuid};
use crate::scan::Value;

pub(super) const STORE: Store = Store { producer: "gemini-cli", layout, owner, first_needed: chats_folder };

/// Finds `chats` in `chats/<session>` or `chats/<session>/<file>`. Only the path names a subagent's session.
fn chats_folder(segments: &[&str]) -> Option<usize> {
    let index = segments.windows(2).rposition(|pair| pair[0] == "chats" && is_uuid(pair[1]))?;
    (index + 3 >= segments.len()).then_some(index)
}

fn layout(path: &FilePath) -> Option<Layout> {
    let folder = |levels| path.folder(levels).map(String::from);
    if !path.has_extension("jsonl") {
        None
    } else if path.folder(0) == Some("chats") && path.name().starts_with("session-") {
        Some(Layout { role: FileRole::Main, project: folder(1), ..Layout::default() })
    } else if path.folder(1) == Some("chats") && path.folder(0).is_some_and(is_uuid) {
        Some(Layout { role: FileRole::Agent, session: folder(0), project: folder(2), ..Layout::default() })
    } else {
        None
    }
}

fn owner(_: &Layout, record: Value) -> Option<Owner> {
    Some(Owner { session: Some(record.get("sessionId").str()?.into()), ..Owner::default() })
}
