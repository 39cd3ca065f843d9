//! Who a thread is, by its description or by the name of its file.

use super::{children, either, identify};
use crate::event::{Fact, Profile, Role, SessionInfo};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::Millis;

/// A rollout's `session_meta`, or the app server's `thread`.
#[derive(Clone, Copy)]
pub(super) struct Meta<'a> {
    pub id: &'a str,
    fields: Value<'a>,
    /// Why a subagent was started: a word, or an object with one key.
    origin: Value<'a>,
}

impl<'a> Meta<'a> {
    pub fn of(fields: Value<'a>) -> Option<Self> {
        Some(Self { id: fields.get("id").str()?, fields, origin: either(fields.get("source"), "subagent", "subAgent") })
    }

    fn spawn(self) -> Value<'a> {
        self.origin.get("thread_spawn")
    }

    fn told(self, snake_case: &str, camel_case: &str) -> Value<'a> {
        either(self.fields, snake_case, camel_case).or(self.spawn().get(snake_case))
    }

    pub fn parent(self) -> Option<&'a str> {
        self.told("parent_thread_id", "parentThreadId").str().filter(|_| self.origin.is_some())
    }

    /// For a guardian, the thread whose requests it judges.
    pub fn judged(self) -> Option<&'a str> {
        self.parent().filter(|_| self.origin.get("other").is("guardian"))
    }

    pub fn path(self) -> Value<'a> {
        self.told("agent_path", "agentPath")
    }

    /// The top thread. Older clients do not tell it to a grandchild.
    pub fn session(self) -> Option<&'a str> {
        let Some(parent) = self.parent() else { return Some(self.id) };
        let top = either(self.fields, "session_id", "sessionId").str().filter(|top| *top != self.id);
        top.or_else(|| (self.spawn().get("depth").count() <= Some(1)).then_some(parent))
    }

    pub fn describe(self, out: &mut Out) {
        let session = self.session();
        let who = identify(self.id, session);
        let Some(parent) = self.parent() else {
            let (title, cwd) = (self.fields.get("name").str(), self.fields.get("cwd").str());
            return out.emit(who, Fact::Session(SessionInfo { title, cwd, ..SessionInfo::default() }));
        };
        let role = self.told("agent_role", "agentRole").or(self.spawn().get("agent_type"));
        let agent_type = role.or(self.origin.get("other")).or(self.origin).str();
        let mut profile = Profile {
            agent_type,
            parent: Some(identify(parent, session).agent),
            ..children::profile(self.path().str())
        };
        // The prompt of a helper that the client runs for itself is the client's own text.
        if !self.spawn().is_some() && !self.origin.is("review") {
            (profile.role, profile.name) = (Some(Role::Internal), agent_type);
        }
        out.emit(who, Fact::Describe(profile));
    }
}

/// What a file named `rollout-<time>-<thread>.jsonl` says of itself.
#[derive(Debug, PartialEq)]
pub(super) struct FileName {
    pub thread: String,
    /// The thread was reverted, and goes on in this file, whose name ends in `_<another id>`.
    pub continues: bool,
}

impl FileName {
    pub fn of(path: &str) -> Option<Self> {
        let stem = rollout_stem(path)?;
        let (first, continues) = stem.split_once('_').map_or((stem, false), |(first, _)| (first, true));
        let thread = first.get(first.len().checked_sub(36)?..)?;
        let is_uuid = thread.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        is_uuid.then(|| Self { thread: thread.into(), continues })
    }
}

/// What follows `rollout-` in the name of a rollout's file, up to its extension.
pub(super) fn rollout_stem(path: &str) -> Option<&str> {
    path.rsplit(['/', '\\']).next()?.strip_prefix("rollout-")?.split('.').next()
}

/// When a version 7 UUID was made. Threads and turns have such ids.
pub(super) fn minted_at(id: &str) -> Option<Millis> {
    let (high, low) = (id.get(..8)?, id.get(9..13)?);
    let part = |digits| Millis::from_str_radix(digits, 16).ok();
    (id.len() == 36 && id.get(13..15) == Some("-7")).then(|| Some(part(high)? << 16 | part(low)?))?
}

#[cfg(test)]
mod tests {
    use super::*;

    const THREAD: &str = "019a0000-0001-7000-8000-000000000001";

    #[test]
    fn a_file_names_its_thread() {
        let named = |continues| Some(FileName { thread: THREAD.into(), continues });
        let cases = [
            (format!("sessions/2026/05/04/rollout-2026-05-04T09-00-00-{THREAD}.jsonl"), named(false)),
            (format!(r"C:\codex\archived_sessions\rollout-2026-05-04T09-00-00-{THREAD}.jsonl"), named(false)),
            (format!("rollout-2026-05-04T09-00-00-{THREAD}_019a0000-0002-7000-8000-000000000002.jsonl"), named(true)),
            (format!("{THREAD}.jsonl"), None),
            ("rollout-of-the-new-release-to-all-regions-éé.jsonl".into(), None),
        ];
        for (path, expected) in cases {
            assert_eq!(FileName::of(&path), expected, "{path}");
        }
    }

    #[test]
    fn only_a_version_7_uuid_has_a_time() {
        assert_eq!(minted_at(THREAD), Some(0x019a_0000_0001));
        assert_eq!(minted_at("019a0000-0001-4000-8000-000000000001"), None);
        assert_eq!(minted_at("7"), None);
    }
}
