//! The files that a session's agents read and changed, and where they changed one at the same time.

use crate::collections::{distinct, sort_by_key};
use crate::derive::Scene;
use crate::event::Content;
use crate::identity::AgentId;
use crate::journal::Told;
use crate::view::{FileAction, FileActivity, FileConflict, FileUse, Millis, ToolStatus};
use std::collections::{BTreeMap, BTreeSet};

/// What one call did to one file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use<'a> {
    at: Option<Millis>,
    call: &'a str,
    action: FileAction,
    agent: AgentId,
    failed: bool,
}

/// One run of an agent, with the times at which it changed a file or tried to.
struct Writer {
    agent: AgentId,
    run: (Millis, Millis),
    changes: Vec<Millis>,
    has_succeeded: bool,
}

impl<'a> Scene<'a> {
    pub fn files(&self) -> Vec<FileActivity> {
        let mut by_path = BTreeMap::<String, BTreeSet<Use>>::new();
        for told in self.agents().flat_map(|agent| self.file_events(agent)) {
            if let Some(used) = self.file_use(told) {
                let uses = by_path.entry(resolve(self.facts.cwd.text(), told.preview())).or_default();
                // One record may say that it happened, though its call went on to fail.
                uses.remove(&Use { failed: true, ..used });
                if !uses.contains(&Use { failed: false, ..used }) {
                    uses.insert(used);
                }
            }
        }
        let row = |used: &Use| FileUse {
            agent_ref: self.id(used.agent).to_owned(),
            action: used.action,
            at: used.at,
            failed: used.failed,
            tool_use_id: used.call.to_owned(),
        };
        let file = |(path, uses): (String, BTreeSet<Use>)| FileActivity {
            path,
            uses: uses.iter().map(row).collect(),
            conflicts: self.conflicts(&uses),
        };
        by_path.into_iter().map(file).collect()
    }

    pub(super) fn file_events(&self, agent: AgentId) -> impl Iterator<Item = Told<'a>> + use<'a> {
        let journal = self.journal();
        self.known(agent).files.iter().map(|&event| journal.get(event))
    }

    /// It goes by its call, so every source's word on it comes to the same. An echo has no call once a fuller source tells.
    fn file_use(&self, told: Told<'a>) -> Option<Use<'a>> {
        let Content::File { action, done, .. } = told.event.content else { return None };
        let call = self.facts.calls.get(told.event.key)?;
        let first = call.start.or(call.end)?;
        let failed = !done && !matches!(self.call_status(call), ToolStatus::Ok | ToolStatus::Running);
        let at = self.journal().stamp(first.event).at();
        (!failed || action != FileAction::Read).then_some(Use {
            at,
            call: told.call_id()?,
            action,
            agent: first.agent,
            failed,
        })
    }

    fn writers(&self, uses: &BTreeSet<Use>) -> Vec<Writer> {
        let mut changes = BTreeMap::<AgentId, Vec<(Millis, bool)>>::new();
        for used in uses.iter().filter(|used| used.action != FileAction::Read) {
            changes.entry(used.agent).or_default().extend(used.at.map(|at| (at, used.failed)));
        }
        let mut writers = Vec::new();
        for (&agent, all) in changes.iter().filter(|_| changes.len() > 1) {
            for span in self.lane_spans(agent) {
                let run = (span.start, span.end.unwrap_or(Millis::MAX));
                let own = &all[all.partition_point(|&(at, _)| at < run.0)..all.partition_point(|&(at, _)| at <= run.1)];
                let (changes, has_succeeded) =
                    (own.iter().map(|&(at, _)| at).collect(), own.iter().any(|&(_, failed)| !failed));
                writers.extend((!own.is_empty()).then_some(Writer { agent, run, changes, has_succeeded }));
            }
        }
        sort_by_key(&mut writers, |writer| (writer.run, self.id(writer.agent)));
        writers
    }

    /// An agent always runs at the same time as those below it, so its change must fall within their run.
    fn collide(&self, a: &Writer, b: &Writer) -> bool {
        let is_above = |a: &Writer, b: &Writer| self.derived.tree.ancestors(b.agent).any(|above| above == a.agent);
        match [(a, b), (b, a)].into_iter().find(|(a, b)| is_above(a, b)) {
            Some((above, below)) => above.changes.iter().any(|&at| below.run.0 < at && at < below.run.1),
            None => a.agent != b.agent,
        }
    }

    /// Writers that collide, directly or through others, are one conflict. Clients often refuse the second writer,
    /// so it is enough that one succeeded.
    fn conflicts(&self, uses: &BTreeSet<Use>) -> Vec<FileConflict> {
        let writers = self.writers(uses);
        let (mut conflicts, mut is_placed) = (Vec::new(), vec![false; writers.len()]);
        for first in 0..writers.len() {
            if std::mem::replace(&mut is_placed[first], true) {
                continue;
            }
            let (mut members, mut next) = (vec![&writers[first]], 0);
            while let Some(&member) = members.get(next) {
                let later = writers.iter().zip(&mut is_placed).skip(first);
                for (other, is_placed) in later.take_while(|(other, _)| other.run.0 < member.run.1) {
                    if !*is_placed && member.run.0 < other.run.1 && self.collide(member, other) {
                        *is_placed = true;
                        members.push(other);
                    }
                }
                next += 1;
            }
            let agent_refs = distinct(members.iter().map(|member| self.id(member.agent).to_owned()).collect());
            let conflict = FileConflict { agent_refs };
            let is_real = members.len() > 1 && members.iter().any(|member| member.has_succeeded);
            conflicts.extend((is_real && !conflicts.contains(&conflict)).then_some(conflict));
        }
        conflicts
    }
}

/// One spelling for a path: absolute if the folder is known, with no `.` or `..`.
pub(super) fn resolve(folder: Option<&str>, path: &str) -> String {
    let is_windows = |path: &str| path.starts_with("\\\\") || matches!(path.as_bytes(), [_, b':', b'\\' | b'/', ..]);
    let whole = match folder.filter(|_| !is_windows(path) && !path.starts_with(['/', '~']) && !path.contains("://")) {
        Some(folder) => format!("{folder}/{path}"),
        None if path.contains("://") => return path.to_owned(),
        None => path.to_owned(),
    };
    let separators: &[char] = if is_windows(&whole) { &['\\', '/'] } else { &['/'] };
    let rest = whole.trim_start_matches(separators);
    let mut names = Vec::new();
    for name in rest.split(separators).filter(|name| !matches!(*name, "" | ".")) {
        if name != ".." || names.pop_if(|last| *last != "..").is_none() {
            names.push(name);
        }
    }
    [&whole[..whole.len() - rest.len()], &names.join(if is_windows(&whole) { "\\" } else { "/" })].concat()
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn a_file_has_one_spelling() {
        for (folder, path, expected) in [
            (Some("/w/"), "./src//a.rs", "/w/src/a.rs"),
            (Some("/w/app"), "../b.rs", "/w/b.rs"),
            (Some("/w"), "/etc/./hosts", "/etc/hosts"),
            (Some("C:\\w"), "src/a.rs", "C:\\w\\src\\a.rs"),
            (Some("C:\\w"), "C:/w/src/a.rs", "C:\\w\\src\\a.rs"),
            (Some("/w"), "https://example.org/a", "https://example.org/a"),
            (None, "../../a", "../../a"),
        ] {
            assert_eq!(resolve(folder, path), expected);
        }
    }
}
