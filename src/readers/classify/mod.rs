//! What a file is, from its path and its first bytes: the questions that the watcher asks before it sends anything.
//!
//! Each producer that keeps files has a module here that says how they are laid out.

#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, unused_imports, reason = "only the binding calls it"))]

mod claude;
mod codex;
mod contents;
mod copilot;
mod file_path;
mod gemini;
#[cfg(test)]
mod tests;

pub(crate) use contents::{is_event_source, owner_of, sessions_in};

use crate::scan::Value;
use file_path::{FilePath, is_uuid};
use serde::Serialize;

/// How one producer keeps its files.
struct Store {
    pub producer: &'static str,
    /// Claims a path only if its name and folders are enough to say that the producer wrote it.
    pub layout: fn(&FilePath) -> Option<Layout>,
    /// Reads a record of a file whose path does not name its session. Later records are tried while it gives `None`.
    pub owner: fn(&Layout, Value) -> Option<Owner>,
    /// Finds the first segment of a file's or a folder's path that a reader needs in the name of a source.
    pub first_needed: fn(&[&str]) -> Option<usize>,
}

/// The first to claim a path has it. A Gemini subagent's file has a name like that of a main Claude Code transcript.
const STORES: &[Store] = &[gemini::STORE, copilot::STORE, claude::STORE, codex::STORE];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FileRole {
    /// A main agent's transcript.
    Main,
    /// A transcript that is, or may be, a subagent's.
    Agent,
    /// Describes the transcript beside it.
    Sidecar,
    /// A workflow's journal or run file.
    Journal,
    /// What a running client says that it is doing. Its session can change.
    State,
    /// Names many sessions.
    Index,
    /// No producer claims its path.
    #[default]
    Plain,
}

/// What a file's path says about it.
#[derive(Debug, Default, PartialEq, Serialize)]
pub(crate) struct Layout {
    pub role: FileRole,
    pub producer: Option<&'static str>,
    /// The session or thread whose own transcript this can be.
    pub id: Option<String>,
    /// `None` when only its records tell.
    pub session: Option<String>,
    pub project: Option<String>,
    /// The name of the file that a sidecar describes, or of a transcript's sidecar.
    pub partner: Option<String>,
}

/// Whose a file is, by its records.
#[derive(Debug, Default, PartialEq, Serialize)]
pub(crate) struct Owner {
    pub session: Option<String>,
    /// Without `session`: the [`Layout::id`] of a file of the same session.
    pub parent: Option<String>,
    pub project: Option<String>,
    pub process: Option<Process>,
}

/// The process that writes a state file.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Process {
    pub pid: u32,
    /// When it began, in the system's own terms. It tells the process from a later one with the same id.
    pub start: Option<String>,
    /// The machine and namespace in which `pid` means this process.
    pub domain: Option<String>,
}

fn store_and_layout(path: &FilePath) -> Option<(&'static Store, Layout)> {
    STORES.iter().find_map(|store| Some((store, Layout { producer: Some(store.producer), ..(store.layout)(path)? })))
}

pub(crate) fn layout_of(path: &str) -> Layout {
    let path = FilePath::new(path);
    // It may yet be a main transcript, whose session's id has an unusual form.
    let plain = || Layout {
        id: Some(path.stem().into()),
        session: Some(path.stem().into()),
        project: path.folder(0).map(Into::into),
        ..Layout::default()
    };
    store_and_layout(&path).map_or_else(plain, |(_, layout)| layout)
}

/// How many segments at the end of a file's or a folder's path must stay in the names of its sources.
pub(crate) fn segments_needed(path: &str) -> usize {
    let path = FilePath::new(path);
    let segments = path.segments();
    STORES.iter().find_map(|store| (store.first_needed)(segments)).map_or(1, |first| segments.len() - first)
}
