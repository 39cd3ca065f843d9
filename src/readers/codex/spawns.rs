//! Which child a v2 spawn started, from hooks alone. The call returns only a path, and the child's start has only an id.

use crate::collections::sort;
use crate::event::{Fact, Profile};
use crate::hash::{Key, KeyMap};
use crate::readers::Out;

/// The spawns of one session.
#[derive(Default)]
pub(super) struct Spawns {
    /// The calls that have returned and have no child yet, oldest first.
    returned: Vec<Returned>,
    /// The children that have started and have no call yet.
    started: Vec<String>,
    paths: KeyMap<String>,
    threads_by_path: KeyMap<String>,
}

struct Returned {
    call: String,
    path: String,
}

impl Spawns {
    pub fn call_returned(&mut self, call: &str, path: &str) {
        self.returned.push(Returned { call: call.into(), path: path.into() });
    }

    /// A child that no call can have started was spawned before the hooks were heard.
    pub fn child_started(&mut self, thread: &str, calls_open: usize) {
        if self.started.len() < self.returned.len() + calls_open {
            self.started.push(thread.into());
        }
    }

    /// The child was linked by its id, as under v1.
    pub fn forget(&mut self, thread: &str) {
        self.started.retain(|started| started != thread);
    }

    /// Links the calls to the children once there is one for each. Children can start in any order, but their ids
    /// sort by when they were made. No spawning call may be open.
    pub fn pair(&mut self, session: &str, out: &mut Out) {
        if self.started.len() != self.returned.len() {
            return;
        }
        sort(&mut self.started);
        for (Returned { call, path }, thread) in self.returned.drain(..).zip(self.started.drain(..)) {
            // The parent is left to follow from the call, which a fuller source may correct.
            let profile = Profile { call: Some(&call), ..super::children::profile(Some(&path)) };
            let child = super::identify(&thread, Some(session));
            out.emit(child, Fact::Describe(profile));
            self.threads_by_path.insert(Key::of(&path), thread.clone());
            self.paths.insert(Key::of(&thread), path);
        }
    }

    /// The thread that `caller` means by a path, which may be relative to its own. The top thread's is one name long.
    pub fn find(&self, caller: &str, target: &str) -> Option<&str> {
        let top = || self.paths.values().next().and_then(|path| Some(&path[..=path.get(1..)?.find('/')?]));
        let base = self.paths.get(&Key::of(caller)).map(String::as_str).or_else(top)?;
        let path = if target.starts_with('/') { target.into() } else { format!("{base}/{target}") };
        self.threads_by_path.get(&Key::of(path)).map(String::as_str)
    }
}
