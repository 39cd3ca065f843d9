//! What the hooks of one source have told of each agent that is at work, which later hooks leave out.

use crate::collections::sort_by;
use crate::event::{Actor, Who};
use crate::hash::{Key, KeyMap};
use crate::scan::Value;

#[derive(Default)]
pub(super) struct Agents(KeyMap<Agent>);

#[derive(Default)]
pub(super) struct Agent {
    /// The session of its latest hook.
    pub session: Key,
    /// Empty for a main agent.
    pub id: String,
    /// The `prompt_id` of a main agent's turn.
    pub turn: Option<Key>,
    pub context_limit: Option<u32>,
    /// The last `Stop` listed it, and so will the next if it still runs.
    pub is_listed: bool,
    /// The commands that it left running.
    pub tasks: Vec<String>,
    pub calls: OpenCalls,
}

/// An agent whose id is unique keeps its state when it goes on under another session.
fn key(who: Who) -> Key {
    match who.agent {
        Actor::Id(id) if super::is_unique(id) => Key::of(id),
        Actor::Id(id) => session_key(who).and(id),
        _ => session_key(who),
    }
}

pub(super) fn session_key(who: Who) -> Key {
    Key::of(who.session.unwrap_or_default())
}

impl Agents {
    pub fn get(&mut self, who: Who) -> &mut Agent {
        let id = if let Actor::Id(id) = who.agent { id } else { "" };
        self.0.entry(key(who)).or_insert_with(|| Agent { id: id.to_owned(), ..Agent::default() })
    }

    /// The agents of a session, in the order of their ids.
    pub fn of_session(&mut self, who: Who) -> Vec<&mut Agent> {
        let session = session_key(who);
        let mut agents: Vec<_> = self.0.values_mut().filter(|agent| agent.session == session).collect();
        sort_by(&mut agents, |a, b| a.id.cmp(&b.id));
        agents
    }

    pub fn forget(&mut self, who: Who) {
        self.0.remove(&key(who));
    }

    pub fn forget_session(&mut self, who: Who) {
        let session = session_key(who);
        self.0.retain(|_, agent| agent.session != session);
    }
}

/// The calls of one agent that have begun and not ended, oldest first.
#[derive(Default)]
pub(super) struct OpenCalls(Vec<OpenCall>);

pub(super) struct OpenCall {
    /// Unknown for a call that only its request for a permission has shown.
    pub id: Option<String>,
    pub tool: String,
    input: Key,
    has_asked: bool,
}

fn input_key(input: Value) -> Key {
    Key::of(input.json(4096))
}

impl OpenCalls {
    pub fn open(&mut self, id: Option<&str>, tool: &str, input: Value) {
        self.0.push(OpenCall { id: id.map(Into::into), tool: tool.into(), input: input_key(input), has_asked: false });
    }

    /// The id of the call that a request for a permission is about. The request has only its tool and its input, which
    /// another hook may have rewritten.
    pub fn ask(&mut self, tool: &str, input: Value) -> Option<&str> {
        let (key, may_ask) = (input_key(input), |call: &OpenCall| call.tool == tool && !call.has_asked);
        let same = self.0.iter().position(|call| may_ask(call) && call.input == key);
        let index = same.or_else(|| self.0.iter().rposition(may_ask)).unwrap_or_else(|| {
            self.open(None, tool, input);
            self.0.len() - 1
        });
        self.0[index].has_asked = true;
        self.0[index].id.as_deref()
    }

    /// Returns whether the call was open and had asked for a permission.
    pub fn close(&mut self, id: Option<&str>, tool: &str) -> bool {
        let by_id = self.0.iter().position(|call| id.is_some() && call.id.as_deref() == id);
        let index = by_id.or_else(|| self.0.iter().position(|call| call.id.is_none() && call.tool == tool));
        index.is_some_and(|index| self.0.remove(index).has_asked)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The oldest call to a tool of this MCP server. Tool names spell the server's with `_` for any odd character.
    pub fn to_server(&self, server: &str) -> Option<&OpenCall> {
        let prefix = format!("mcp__{}__", server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"));
        self.0.iter().find(|call| call.tool.starts_with(&prefix))
    }
}
