//! Codex's folders: `rollout-<time>-<thread>.jsonl` under `sessions` or `archived_sessions`, and an index of names.

use super::{FilePath, FileRole, Layout, Owner, Store, is_uuid};
use crate::scan::Value;

pub(super) const STORE: Store = Store { producer: "codex", layout, owner, first_needed: |_| None };

const UUID_LEN: usize = 36;

fn layout(path: &FilePath) -> Option<Layout> {
    if path.name() == "session_index.jsonl" {
        return Some(Layout { role: FileRole::Index, ..Layout::default() });
    }
    // A thread that was reverted goes on in `rollout-<time>-<thread>_<another id>.jsonl`.
    let stem = path.stem().strip_prefix("rollout-").filter(|_| path.has_extension("jsonl"))?.split('_').next()?;
    let thread = stem.get(stem.len().checked_sub(UUID_LEN)?..).filter(|end| is_uuid(end))?;
    Some(Layout { role: FileRole::Agent, id: Some(thread.into()), ..Layout::default() })
}

fn owner(layout: &Layout, record: Value) -> Option<Owner> {
    let (thread, meta) = (layout.id.as_deref()?, record.get("payload"));
    if !record.get("type").is("session_meta") {
        return Some(Owner { session: Some(thread.into()), ..Owner::default() });
    }
    let origin = meta.get("source").get("subagent");
    let told = meta.get("parent_thread_id").or(origin.get("thread_spawn").get("parent_thread_id"));
    // A fork's own first line is followed by a copy of its parent's, which is found here when the first is broken.
    let copied_from = meta.get("id").str().filter(|id| *id != thread);
    let parent = copied_from.or(told.str().filter(|_| origin.is_some()));
    let top = meta.get("session_id").str().filter(|top| *top != thread);
    Some(Owner {
        session: if parent.is_some() { top } else { Some(thread) }.map(Into::into),
        parent: parent.map(Into::into),
        project: meta.get("cwd").str().map(Into::into),
        process: None,
    })
}
