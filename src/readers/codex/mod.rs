//! Codex: its rollouts, its hooks, its app server and the output of `codex exec --json`.
//!
//! A thread is an agent, and the top thread is the session. The rollouts hold the most. The other three name calls and
//! replies in ways of their own, so their records are echoes, which count only where no fuller source tells the same.

pub(super) mod app_server;
mod children;
pub(super) mod exec;
mod files;
mod fork;
mod held_start;
pub(super) mod hooks;
mod items;
mod requests;
pub(super) mod rollout;
mod spawns;
mod thread;
mod tokens;
mod tools;
mod work;

use crate::event::{Actor, Fact, SessionInfo, Text, Who};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::EntryKind;

/// The tool with which the model puts questions to the user.
const QUESTION_TOOL: &str = "request_user_input";

/// What an editor or the desktop app writes between the context that it adds and what the user typed.
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];

fn identify<'a>(thread: &'a str, session: Option<&'a str>) -> Who<'a> {
    Who { session, agent: if session == Some(thread) { Actor::Main } else { Actor::Global(thread) } }
}

/// A field that the app server spells in camel case, and the rest in snake case.
fn either<'a>(object: Value<'a>, snake_case: &str, camel_case: &str) -> Value<'a> {
    object.get(snake_case).or(object.get(camel_case))
}

/// A task as the client stores it, unless the service encrypted it.
fn readable(text: Value) -> Option<Text> {
    Text::given(text).filter(|_| !text.tag().starts_with(b"gAAAAA"))
}

/// Emits what the user typed, without what the client put before it. A prompt of only pictures has no text.
fn say_prompt(who: Who, content: Value, out: &mut Out) {
    let head = content.text(32).text;
    let head = head.trim_start();
    if content.strings().next().is_none()
        || head.starts_with("<environment_context>")
        || head.starts_with("<user_instructions>")
    {
        return;
    }
    let whole = if head.starts_with('#') { content.text(usize::MAX).text } else { String::new() };
    let request = REQUEST_HEADINGS.iter().find_map(|heading| whole.rsplit_once(heading));
    let text = request.map_or(Text::of(content), |(_, request)| Text::derived(request.trim(), content));
    out.say(who, EntryKind::Prompt, text);
}

fn say_compacted(who: Who, record: Value, out: &mut Out) {
    out.say(who, EntryKind::Notice, Text::derived(super::COMPACTED, record));
    out.emit(who, Fact::Compacted);
}

fn name_session(who: Who, title: Value, out: &mut Out) {
    if who.agent == Actor::Main && title.str().is_some() {
        out.emit(who, Fact::Session(SessionInfo { title: title.str(), ..SessionInfo::default() }));
    }
}

/// The name that hooks give to a tool of an MCP server.
fn mcp_tool(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

#[cfg(test)]
mod tests;
