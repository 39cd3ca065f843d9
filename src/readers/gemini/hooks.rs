//! Gemini CLI's hooks. They have no ids for calls or agents, and a subagent's tools fire as if they were the main agent's.

use super::tools::{Call, command_failed, told_ending};
use crate::event::{
    Actor, Cause, Channel, ClientState, Ending, Fact, SessionInfo, Text, ToolEnd, WaitKind, Who, Witness,
};
use crate::hash::{Key, KeyMap};
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Millis, Status, ToolStatus};

/// How many calls of one session are kept for their results. One that is refused gets none.
const MAX_OPEN: usize = 1_000;

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Hooks>::default()
}

#[derive(Default)]
struct Hooks {
    turns: KeyMap<Turn>,
}

/// A session's turn in progress.
#[derive(Default)]
struct Turn {
    open: Vec<OpenCall>,
    /// When the latest call began, and how many began then. A call's id is made of these.
    latest: (Millis, u64),
    is_waiting: bool,
}

struct OpenCall {
    id: String,
    tool: Key,
    input: u64,
}

impl Reader for Hooks {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, name = "hook_event_name", session = "session_id", timestamp = "timestamp");
        let name = name.tag();
        if !is_ours(name, record) {
            return false;
        }
        let Some(session) = session.str() else {
            out.missing_id("a hook has no session_id");
            return true;
        };
        out.date(timestamp);
        // The stored chats and the stream have the same, and nothing to match it by.
        (out.header.channel, out.header.echo) = (Channel::Hook, true);
        self.turns.entry(Key::of(session)).or_default().read(name, Who::main(session), record, out);
        if matches!(name, b"AfterAgent" | b"SessionEnd") {
            self.turns.remove(&Key::of(session));
        }
        true
    }
}

fn is_ours(name: &[u8], hook: Value) -> bool {
    match name {
        b"BeforeTool" | b"AfterTool" | b"BeforeAgent" | b"AfterAgent" | b"PreCompress" => true,
        b"BeforeModel" | b"AfterModel" | b"BeforeToolSelection" => true,
        // Other clients have these too. The path is empty for a chat that is not stored.
        b"SessionStart" | b"SessionEnd" | b"Notification" => {
            let path = hook.get("transcript_path");
            let mut parts = path.str().unwrap_or_default().rsplit(['/', '\\']);
            let is_chat =
                parts.next().is_some_and(|file| file.starts_with("session-")) && parts.next() == Some("chats");
            is_chat || (path.is("") && hook.get("timestamp").is_some())
        }
        _ => false,
    }
}

impl Turn {
    fn read(&mut self, name: &[u8], main: Who, hook: Value, out: &mut Out) {
        if matches!(name, b"SessionStart" | b"BeforeAgent") {
            out.emit(main, Fact::Session(SessionInfo { cwd: hook.get("cwd").str(), ..SessionInfo::default() }));
        }
        if matches!(name, b"AfterTool" | b"BeforeAgent" | b"AfterAgent" | b"BeforeModel")
            && std::mem::take(&mut self.is_waiting)
        {
            out.emit(main, Fact::Client(ClientState::Busy));
        }
        match name {
            b"SessionStart" => out.emit(main, Fact::SessionStart),
            b"SessionEnd" => out.emit(main, Fact::SessionEnd),
            b"BeforeAgent" => {
                self.open.clear();
                out.start(main, Cause::Attempt);
                out.say(main, EntryKind::Prompt, Text::of(hook.get("prompt")));
            }
            b"AfterAgent" => {
                let answer = hook.get("prompt_response");
                out.say(main, EntryKind::Text, Text::of(answer));
                out.emit(main, Fact::End(Ending::new(Status::Completed, Witness::Runtime).saying(Text::given(answer))));
            }
            b"BeforeTool" => self.start(main, hook, out),
            b"AfterTool" => self.end(main, hook, out),
            b"Notification" if hook.get("notification_type").is("ToolPermission") => {
                let kind = match hook.get("details").get("type").tag() {
                    b"ask_user" => WaitKind::Question,
                    b"exit_plan_mode" => WaitKind::Plan,
                    _ => WaitKind::Permission,
                };
                out.say(main, EntryKind::Notice, Text::of(hook.get("message")));
                self.is_waiting = true;
                out.emit(main, Fact::Client(ClientState::Waiting(kind)));
            }
            b"BeforeModel" => out.emit(main, Fact::Alive),
            _ => {}
        }
    }

    fn start(&mut self, main: Who, hook: Value, out: &mut Out) {
        let (tool, input) = (hook.get("tool_name").str().unwrap_or("unknown"), hook.get("tool_input"));
        let (tool_key, fingerprint) = (Key::of(tool), Text::of(input).fingerprint());
        let time = out.time().unwrap_or(0);
        self.latest = (time, if self.latest.0 == time { self.latest.1 + 1 } else { 1 });
        let id = format!("{tool}-{time}-{}", self.latest.1);
        let call = Call { id: &id, tool, input };
        call.start(main, true, out);
        if call.starts_subagent() {
            out.emit(main.other(Actor::OfCall(&id)), Fact::Describe(call.profile()));
            out.start(main.other(Actor::OfCall(&id)), Cause::Start);
        } else if let Some(kind) = call.wait() {
            out.emit(main, Fact::Wait { kind, tool: Some(tool), call: Some(&id) });
        }
        if self.open.len() == MAX_OPEN {
            out.limit("over 1,000 calls of one Gemini CLI turn are open, and the oldest can get no result");
            self.open.remove(0);
        }
        self.open.push(OpenCall { id, tool: tool_key, input: fingerprint });
    }

    fn end(&mut self, main: Who, hook: Value, out: &mut Out) {
        fields!(hook, tool = "tool_name", input = "tool_input", response = "tool_response");
        let (tool, fingerprint) = (tool.str().unwrap_or("unknown"), Text::of(input).fingerprint());
        // A hook may have changed the arguments in between.
        let of_tool = || self.open.iter().enumerate().filter(|(_, call)| call.tool == Key::of(tool));
        let found = of_tool().find(|(_, call)| call.input == fingerprint).or(of_tool().next()).map(|(index, _)| index);
        // Only this hook may be set up.
        let index = found.unwrap_or_else(|| {
            self.start(main, hook, out);
            self.open.len() - 1
        });
        let id = self.open.remove(index).id;
        let (output, error) = (response.get("llmContent"), response.get("error"));
        if let Some(ending) = told_ending(output).filter(|_| Call { id: &id, tool, input }.starts_subagent()) {
            out.emit(main.other(Actor::OfCall(&id)), Fact::End(ending));
        }
        let status = if error.is_some() || command_failed(tool, output) { ToolStatus::Error } else { ToolStatus::Ok };
        let output = Text::of(error.get("message").or(output));
        out.emit(main, Fact::ToolEnd(ToolEnd { id: Some(&id), name: Some(tool), status, output, implied: false }));
    }
}
