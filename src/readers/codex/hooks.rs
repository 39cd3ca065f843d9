//! Codex's hook payloads. They have the event and field names of Claude Code's, but not all of its meanings.

use super::children::{self, closing, ending};
use super::spawns::Spawns;
use super::thread::rollout_stem;
use super::tools::{asks_for, emit_start};
use super::{identify, say_compacted, say_prompt};
use crate::event::{
    Actor, Cause, Channel, Ending, Fact, Profile, SessionInfo, Text, ToolEnd, WaitKind, When, Who, Witness,
};
use crate::hash::{Key, KeyMap, KeySet};
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Status, ToolStatus};

/// The namespaces of the multi-agent tools, which a hook joins to the tool's name with nothing between.
const NAMESPACES: [&str; 2] = ["collaboration", "multi_agent_v1"];

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Hooks>::default()
}

/// Whether a hook payload is Codex's. Its transcript is a rollout, or null for a thread that is not saved.
fn is_hook(payload: Value) -> bool {
    fields!(
        payload,
        name = "hook_event_name",
        transcript = "transcript_path",
        turn = "turn_id",
        cursor = "cursor_version"
    );
    let is_unsaved = !transcript.is_some() && (transcript.is_present() || turn.is_some());
    name.is_string() && !cursor.is_some() && (is_unsaved || transcript.str().and_then(rollout_stem).is_some())
}

#[derive(Default)]
struct Hooks {
    sessions: KeyMap<Session>,
}

#[derive(Default)]
struct Session {
    threads: KeyMap<Thread>,
    /// The turns that have been heard of. A command can return after its own has ended.
    turns: KeySet,
    /// The calls of all its threads that have not returned, oldest first. One that is refused never does.
    open: Vec<Call>,
    spawns: Spawns,
}

#[derive(Default)]
struct Thread {
    turns: u32,
    model: Option<Key>,
}

struct Call {
    thread: Key,
    id: String,
    tool: String,
    /// A request for permission has no call id, so it is matched by this.
    command: Key,
    has_asked: bool,
    began: When,
    /// How many turns the child that it addresses had had when it began.
    target_turns: Option<u32>,
}

/// One payload.
#[derive(Clone, Copy)]
struct Hook<'a> {
    fields: Value<'a>,
    who: Who<'a>,
    session: &'a str,
    thread: &'a str,
}

impl<'a> Hook<'a> {
    /// The tool as a rollout names it.
    fn tool(self) -> &'a str {
        match self.fields.get("tool_name").str().unwrap_or("unknown") {
            "Bash" => "exec_command",
            name => NAMESPACES.iter().find_map(|namespace| name.strip_prefix(namespace)).unwrap_or(name),
        }
    }

    fn input(self) -> Value<'a> {
        self.fields.get("tool_input")
    }

    fn command(self) -> Key {
        Key::of(self.input().get("command").or(self.input()).raw())
    }
}

impl Reader for Hooks {
    fn read(&mut self, fields: Value, out: &mut Out) -> bool {
        if !is_hook(fields) {
            return false;
        }
        let (name, agent) = (fields.get("hook_event_name").tag(), fields.get("agent_id").str());
        let Some(session) =
            fields.get("session_id").str().filter(|_| agent.is_some() || !name.starts_with(b"Subagent"))
        else {
            out.missing_id("a Codex hook has no session_id, or no agent_id for a subagent");
            return true;
        };
        (out.header.channel, out.header.echo) = (Channel::Hook, true);
        let thread = agent.unwrap_or(session);
        let hook = Hook { fields, who: identify(thread, Some(session)), session, thread };
        if name == b"SessionEnd" && agent.is_none() {
            self.sessions.remove(&Key::of(session));
            out.emit(hook.who, Fact::SessionEnd);
        } else {
            self.sessions.entry(Key::of(session)).or_default().read(name, hook, out);
        }
        true
    }
}

impl Session {
    fn read(&mut self, name: &[u8], hook: Hook, out: &mut Out) {
        let Hook { fields, who, .. } = hook;
        // An ending alone makes no agent, and a compaction that the user asks for has a turn that no hook ends.
        let is_stop = matches!(name, b"Stop" | b"SubagentStop" | b"Interrupt");
        let begins_turn = matches!(name, b"SubagentStart" | b"UserPromptSubmit" | b"PreToolUse" | b"PermissionRequest")
            || (name == b"SubagentStop" && self.threads.contains_key(&Key::of(hook.thread)));
        if begins_turn {
            self.enter_turn(name, hook, out);
        }
        if !is_stop {
            self.describe(name, hook, out);
        }
        match name {
            b"SessionStart" if fields.get("source").is("resume") && who.agent == Actor::Main => {
                out.emit(who, Fact::SessionStart);
                // It fires inside the first turn, whose start another source may have told already.
                out.start(who, Cause::Start);
            }
            b"UserPromptSubmit" => say_prompt(who, fields.get("prompt"), out),
            b"PreToolUse" => self.call(hook, out),
            b"PermissionRequest" => self.ask(hook, out),
            b"PostToolUse" => self.result(hook, out),
            b"PreCompact" => out.emit(who, Fact::Alive),
            b"PostCompact" => say_compacted(who, fields, out),
            _ if is_stop => self.stop(name, hook, out),
            _ => {}
        }
        if self.open_spawns() == 0 {
            self.spawns.pair(hook.session, out);
        }
    }

    /// A turn that mail or a follow-up begins has no hook of its own, and shows only as a new `turn_id`.
    fn enter_turn(&mut self, name: &[u8], hook: Hook, out: &mut Out) {
        let key = Key::of(hook.thread);
        if !self.turns.insert(key.and(hook.fields.get("turn_id").tag())) {
            return;
        }
        // A turn that fails fires no hook, and may have left a request open.
        if self.open.extract_if(.., |call| call.thread == key).count() > 0 {
            out.emit(hook.who, Fact::Resume);
        }
        let turns = &mut self.threads.entry(key).or_default().turns;
        *turns = turns.saturating_add(1);
        let is_spawn = name == b"SubagentStart" && *turns == 1;
        if is_spawn {
            self.spawns.child_started(hook.thread, self.open_spawns());
        }
        // A start at the very end could come after another source's ending, and make a second run of one.
        if name != b"SubagentStop" {
            let is_first = is_spawn || hook.who.agent == Actor::Main;
            out.start(hook.who, if is_first { Cause::Start } else { Cause::Continuation });
        }
    }

    /// Every hook repeats these, so they are told only when a thread is first heard of or changes its model.
    fn describe(&mut self, name: &[u8], Hook { fields, who, thread, .. }: Hook, out: &mut Out) {
        let model = fields.get("model");
        let known = &mut self.threads.entry(Key::of(thread)).or_default().model;
        if known.replace(Key::of(model.tag())) == Some(Key::of(model.tag())) && name != b"SessionStart" {
            return;
        }
        let agent_type = fields.get("agent_type").str().filter(|&role| role != "default");
        let background = who.agent != Actor::Main;
        out.emit(who, Fact::Describe(Profile { agent_type, model: model.str(), background, ..Profile::default() }));
        if !background {
            out.emit(who, Fact::Session(SessionInfo { cwd: fields.get("cwd").str(), ..SessionInfo::default() }));
        }
    }

    fn open_spawns(&self) -> usize {
        self.open.iter().filter(|call| call.tool == "spawn_agent").count()
    }

    /// The child that a multi-agent call addresses: by its path under v2, and by its id under v1.
    fn target<'a>(&'a self, hook: Hook<'a>) -> Option<&'a str> {
        let target = hook.input().get("target").or(hook.input().get("id")).str()?;
        let by_id = || self.threads.contains_key(&Key::of(target)).then_some(target);
        self.spawns.find(hook.thread, target).or_else(by_id).filter(|&target| target != hook.session)
    }

    fn target_turns(&self, hook: Hook) -> Option<u32> {
        Some(self.threads.get(&Key::of(self.target(hook)?))?.turns)
    }

    fn call(&mut self, hook: Hook, out: &mut Out) {
        let Some(id) = hook.fields.get("tool_use_id").str() else {
            return out.missing_id("a Codex tool hook has no tool_use_id");
        };
        emit_start(hook.who, Some(id), hook.tool(), hook.input(), false, out);
        if asks_for(hook.tool()) == Some(WaitKind::Question) {
            out.emit(hook.who, Fact::Wait { kind: WaitKind::Question, tool: Some(hook.tool()), call: Some(id) });
        }
        self.open.push(Call {
            thread: Key::of(hook.thread),
            id: id.into(),
            tool: hook.tool().into(),
            command: hook.command(),
            has_asked: false,
            began: out.header.when,
            target_turns: self.target_turns(hook),
        });
    }

    fn ask(&mut self, hook: Hook, out: &mut Out) {
        let (thread, tool, command) = (Key::of(hook.thread), hook.tool(), hook.command());
        let calls = self.open.iter_mut().filter(|call| call.thread == thread && call.tool == tool);
        let call = calls.max_by_key(|call| (call.command == command, !call.has_asked)).map(|call| {
            call.has_asked = true;
            call.id.as_str()
        });
        out.emit(hook.who, Fact::Wait { kind: WaitKind::Permission, tool: Some(tool), call });
    }

    fn result(&mut self, hook: Hook, out: &mut Out) {
        let (who, response) = (hook.who, hook.fields.get("tool_response"));
        let Some(id) = hook.fields.get("tool_use_id").str() else {
            return out.missing_id("a Codex tool hook has no tool_use_id");
        };
        let call = self.open.iter().rposition(|call| call.id == id).map(|index| self.open.remove(index));
        if call.is_none() {
            emit_start(who, Some(id), hook.tool(), hook.input(), true, out);
        }
        if call.as_ref().is_some_and(|call| call.has_asked) {
            out.emit(who, Fact::Answered(id));
        }
        // A command's exit code is not told.
        let status = if response.get("isError").is_true() { ToolStatus::Error } else { ToolStatus::Ok };
        let output = Text::of(response.get("content").or(response));
        out.emit(who, Fact::ToolEnd(ToolEnd { id: Some(id), name: Some(hook.tool()), status, output, implied: true }));
        match hook.tool() {
            "spawn_agent" => response.embedded(|receipt| self.spawned(hook, id, receipt, out)),
            "wait_agent" => response.embedded(|report| {
                for state in report.get("status").members() {
                    children::end(who, state.key(), ending(state), out);
                }
            }),
            "close_agent" | "interrupt_agent" => response.embedded(|report| {
                if let Some(child) = self.target(hook) {
                    children::end(who, child, closing(report.get("previous_status").or(report.get("status"))), out);
                }
            }),
            // A child that was quick has been heard from already, and may even be done.
            "followup_task" | "send_input" => {
                let call = call.filter(|call| call.target_turns == self.target_turns(hook));
                if let Some((call, child)) = call.zip(self.target(hook)) {
                    (out.header.when, out.header.looks_back) = (call.began, true);
                    out.start(who.other(Actor::Global(child)), Cause::Continuation);
                }
            }
            _ => {}
        }
    }

    fn spawned(&mut self, hook: Hook, call: &str, receipt: Value, out: &mut Out) {
        if let Some(child) = receipt.get("agent_id").str() {
            self.spawns.forget(child);
            let profile = Profile { parent: Some(hook.who.agent), call: Some(call), ..children::profile(None) };
            out.emit(hook.who.other(Actor::Global(child)), Fact::Describe(profile));
        } else if let Some(path) = receipt.get("task_name").str() {
            self.spawns.call_returned(call, path);
        }
    }

    fn stop(&mut self, name: &[u8], Hook { fields, who, thread, .. }: Hook, out: &mut Out) {
        self.open.retain(|call| call.thread != Key::of(thread));
        let answer = Text::given(fields.get("last_assistant_message"));
        let is_known = who.agent == Actor::Main || self.threads.contains_key(&Key::of(thread));
        if let Some(answer) = answer.filter(|_| is_known) {
            out.say(who, EntryKind::Text, answer);
        }
        let outcome = if name == b"Interrupt" { Status::Stopped } else { Status::Completed };
        out.emit(who, Fact::End(Ending::new(outcome, Witness::Runtime).saying(answer)));
    }
}
