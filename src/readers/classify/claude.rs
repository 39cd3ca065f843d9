//! Claude Code's folders: `projects/<project>/<session>.jsonl`, the session's folder beside it, and `sessions/<pid>.json`.

use super::{FilePath, FileRole, Layout, Owner, Process, Store, is_uuid};
use crate::scan::Value;

pub(super) const STORE: Store = Store { producer: "claude-code", layout, owner, first_needed: session_folder };

/// Finds `<session>` in `<session>/subagents/[workflows/<run>/]<file>` or `<session>/workflows/<file>`, or in the start
/// of such a path.
fn session_folder(segments: &[&str]) -> Option<usize> {
    let among_last =
        |count, name| segments.iter().rposition(|it| *it == name).filter(|index| index + count >= segments.len());
    among_last(4, "subagents").or_else(|| among_last(2, "workflows"))?.checked_sub(1)
}

fn layout(path: &FilePath) -> Option<Layout> {
    let (name, stem, segments) = (path.name(), path.stem(), path.segments());
    let session = session_folder(segments);
    let in_session = |role| Layout {
        role,
        session: session.map(|index| segments[index].into()),
        project: session.map_or(path.folder(0), |index| segments[..index].last().copied()).map(Into::into),
        ..Layout::default()
    };
    let is_agents = name.starts_with("agent-");
    let is_run_file = path.folder(0) == Some("workflows") && name.starts_with("wf_") && path.has_extension("json");
    if is_agents && let Some(agent) = name.strip_suffix(".meta.json") {
        Some(Layout { partner: Some(format!("{agent}.jsonl")), ..in_session(FileRole::Sidecar) })
    } else if is_agents && path.has_extension("jsonl") {
        Some(Layout { partner: Some(format!("{stem}.meta.json")), ..in_session(FileRole::Agent) })
    } else if session.is_some() && (name == "journal.jsonl" || is_run_file) {
        Some(in_session(FileRole::Journal))
    } else if is_uuid(stem) && path.has_extension("jsonl") {
        Some(Layout { id: Some(stem.into()), session: Some(stem.into()), ..in_session(FileRole::Main) })
    } else if path.folder(0) == Some("sessions") && path.has_extension("json") && stem.parse::<u32>().is_ok() {
        Some(Layout { role: FileRole::State, ..Layout::default() })
    } else {
        None
    }
}

/// Reads a state file, or a subagent's transcript of version 2.0, which lies beside the main one.
fn owner(layout: &Layout, record: Value) -> Option<Owner> {
    let session = record.get("sessionId").str()?.into();
    let text = |key| record.get(key).str().map(Into::into);
    let pid = record.get("pid").count().filter(|&pid| pid > 0 && layout.role == FileRole::State);
    let process = pid.map(|pid| Process { pid, start: text("procStart"), domain: text("pidDomain") });
    Some(Owner { session: Some(session), process, ..Owner::default() })
}
