//! The `assistant` and `user` lines that transcripts and the stream share.

use super::notification::is_notification;
use super::prompt::{Task, UserText};
use super::results::{CallResult, Children};
use super::tools::{Call, Tool};
use super::usage::{self, Counted, Replies};
use super::{team, turn_end};
use crate::event::{Actor, Cause, Channel, Ending, Fact, Profile, Role, Text, ToolEnd, Who, Witness};
use crate::hash::{Key, KeyMap, KeySet, fingerprint};
use crate::readers::Out;
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Status, ToolStatus};

const INTERRUPTED: &str = "[Request interrupted by user";
const REJECTED: &str = "The user doesn't want to ";
const SHUT_DOWN: &str = "killed while Claude Code was shutting down";
const SENT_BACK: &str = "Stop hook feedback:";

/// A line, with what its envelope says of it.
pub(super) struct Line<'a> {
    pub who: Who<'a>,
    pub record: Value<'a>,
    pub message: Value<'a>,
    /// A tool's result as data.
    pub tool_data: Value<'a>,
    /// The client wrote it in place of the model's reply, because the API failed.
    pub api_error: bool,
    /// The first line of its agent.
    pub opens: bool,
    /// Its client leaves `stop_reason` empty on some last replies.
    pub may_hide_end: bool,
}

#[derive(Default)]
pub(super) struct Messages {
    pub children: Children,
    /// The main agent has called a tool, and has not ended its turn since.
    pub is_mid_turn: bool,
    /// The open calls whose results tell more than how they went.
    calls: KeyMap<OpenCall>,
    replies: Replies,
    /// The reports that subagents have handed back in their current runs, which outrank any closing remark.
    reports: KeyMap<String>,
    teammates: KeySet,
    /// The teammates that have agreed to shut down.
    shut_down: KeySet,
}

struct OpenCall {
    tool: Tool,
    /// The call says that it does not run in the background.
    waits: bool,
    report: Option<String>,
}

fn agent_key(who: Who) -> Key {
    let session = Key::of(who.session.unwrap_or_default());
    if let Actor::Id(id) | Actor::OfCall(id) = who.agent { session.and(id) } else { session }
}

impl Messages {
    /// Whether nothing is under way that a later message could be the end of.
    pub fn is_at_rest(&self) -> bool {
        let has_team = !self.teammates.is_empty() || !self.children.team.is_empty();
        !self.is_mid_turn
            && self.calls.is_empty()
            && self.reports.is_empty()
            && self.children.background.running.is_empty()
            && !has_team
    }

    pub fn assistant(&mut self, line: &Line, out: &mut Out) {
        fields!(line.message, id = "id", model = "model", content = "content", stop = "stop_reason", counts = "usage");
        let who = line.who;
        if line.api_error {
            out.say(who, EntryKind::Error, Text::of(content));
            return self.end(who, Ending::new(Status::Failed, Witness::Itself).saying(Text::given(content)), out);
        }
        if model.is("<synthetic>") {
            return out.say(who, EntryKind::Notice, Text::of(content));
        }
        let is_news = counts.is_object() && self.replies.is_new(id, counts, stop.is_some(), out.header.channel);
        if is_news {
            let counted = if stop.is_some() { Counted::AtEnd } else { Counted::Early };
            usage::tell(who, id.str(), model.str(), counts, counted, out);
        }
        let (mut said, mut called) = (content.is_string(), false);
        if said {
            out.say(who, EntryKind::Text, Text::of(content));
        }
        for block in content.items() {
            fields!(block, kind = "type", id = "id", name = "name", input = "input");
            if kind.is("tool_use") {
                called = true;
                self.call(who, Call::new(id, name, input), out);
            } else if kind.is("thinking") && block.get("thinking").str().is_some() {
                out.think(who, block.get("thinking"));
            } else if kind.is("text") && block.get("text").is_string() && !std::mem::replace(&mut said, true) {
                out.say(who, EntryKind::Text, Text::of(content));
            }
        }
        let witness = match stop.tag() {
            _ if !said && !called && !is_news => return out.emit(who, Fact::Alive),
            _ if !said || called => return,
            b"end_turn" | b"stop_sequence" => Witness::Itself,
            b"" if line.may_hide_end => Witness::Guess,
            _ => return,
        };
        let ending = match (!self.reports.is_empty()).then(|| self.reports.get(&agent_key(who))).flatten() {
            Some(report) => turn_end(witness).saying(Some(Text::derived(report.clone(), content))),
            None => {
                let reply = id.is_string().then(|| fingerprint(0, id.tag()));
                Ending { reply, ..turn_end(witness).saying(Text::given(content)) }
            }
        };
        self.end(who, ending, out);
    }

    pub fn end(&mut self, who: Who, mut ending: Ending, out: &mut Out) {
        self.is_mid_turn &= who.agent != Actor::Main;
        ending.turn_only &= self.shut_down.is_empty() || !self.shut_down.contains(&agent_key(who));
        out.emit(who, Fact::End(ending));
    }

    pub fn note_teammate(&mut self, who: Who) {
        self.teammates.insert(agent_key(who));
    }

    pub fn is_teammate(&self, who: Who) -> bool {
        self.teammates.contains(&agent_key(who))
    }

    fn is_lead(&self, who: Who) -> bool {
        who.agent == Actor::Main && !self.is_teammate(who)
    }

    pub fn shuts_down(&mut self, who: Who, out: &mut Out) {
        self.shut_down.insert(agent_key(who));
        self.end(who, Ending::new(Status::Completed, Witness::Itself), out);
    }

    /// Esc stops a subagent for good, but only the turn of a teammate.
    pub fn interrupted(&mut self, who: Who, witness: Witness, out: &mut Out) {
        let turn_only = self.is_teammate(who);
        self.end(who, Ending { turn_only, ..Ending::new(Status::Stopped, witness) }, out);
    }

    fn call(&mut self, who: Who, call: Call, out: &mut Out) {
        let Call { tool, id, input, .. } = call;
        self.is_mid_turn |= who.agent == Actor::Main;
        call.start(who, false, out);
        let in_background = || input.get("run_in_background").bool();
        match tool {
            Tool::Other | Tool::File(_) | Tool::Ask(_) => {}
            // Any command may print what the receipt of a background one says.
            Tool::Shell if who.agent == Actor::Main || in_background() != Some(true) => {}
            // The client exits without writing the result of this call.
            Tool::Send if team::approves_shutdown(input) => {
                let output = Text::derived("", input);
                let end = ToolEnd { id: id.str(), name: None, status: ToolStatus::Ok, output, implied: true };
                out.emit(who, Fact::ToolEnd(end));
                self.shuts_down(who, out);
            }
            _ => {
                let report = (tool == Tool::Handback).then(|| input.get("message").str().map(str::to_owned)).flatten();
                self.calls.insert(Key::of(id.tag()), OpenCall { tool, waits: in_background() == Some(false), report });
            }
        }
    }

    pub fn user(&mut self, line: &Line, out: &mut Out) {
        let content = line.message.get("content");
        let mut has_results = false;
        for block in content.items().filter(|block| block.get("type").is("tool_result")) {
            // The data belongs to the line's first result.
            let data = if std::mem::replace(&mut has_results, true) { block.missing() } else { line.tool_data };
            self.tool_result(line, block, data, out);
        }
        match () {
            () if has_results || !content.is_some() => {}
            () if line.opens && line.who.agent != Actor::Main => self.task(line.who, content, out),
            () => self.user_text(line, content, out),
        }
    }

    fn tool_result(&mut self, line: &Line, block: Value, data: Value, out: &mut Out) {
        fields!(block, id = "tool_use_id", text = "content", is_error = "is_error");
        let who = line.who;
        let tracked = (!self.calls.is_empty()).then(|| self.calls.remove(&Key::of(id.tag()))).flatten();
        let OpenCall { tool, waits, report } =
            tracked.unwrap_or_else(|| OpenCall { tool: Tool::by_result(data), waits: false, report: None });
        let was_killed = is_error.is_true() && was_killed_at_exit(line.record);
        let status = match is_error.is_true() {
            true if was_killed || was_interrupted(line.record, tool, id, text) => ToolStatus::Interrupted,
            true => ToolStatus::Error,
            false => ToolStatus::Ok,
        };
        let id = id.str();
        if tool != Tool::Other {
            self.children.read_result(who, &CallResult { tool, call: id, status, data, text, waited: waits }, out);
        }
        // The text of a subagent's result is wrapped in notes for the model.
        let output = Text::of(if tool == Tool::Spawn { data.get("content").or(text) } else { text });
        out.emit(who, Fact::ToolEnd(ToolEnd { id, name: None, status, output, implied: false }));
        if who.agent == Actor::Main {
            return;
        }
        if let Some(report) = report.filter(|_| status == ToolStatus::Ok) {
            self.end(who, turn_end(Witness::Itself).saying(Some(Text::derived(report.clone(), text))), out);
            self.reports.insert(agent_key(who), report);
        } else if was_killed {
            self.end(who, Ending::new(Status::Stopped, Witness::Itself), out);
        } else if line.record.get("toolEndsTurn").is_true() {
            self.end(who, turn_end(Witness::Itself), out);
        }
    }

    /// Reads the first prompt of a subagent.
    pub fn task(&mut self, who: Who, content: Value, out: &mut Out) {
        let Task { text, name, is_teammates } = Task::of(content);
        out.start(who, Cause::Start);
        if is_teammates {
            self.note_teammate(who);
            out.emit(who, Fact::Describe(Profile { name, ..team::teammate() }));
        } else if name.is_some() {
            out.emit(who, Fact::Describe(Profile { name, ..Profile::default() }));
        } else if content.is("Warmup") {
            out.emit(who, Fact::Describe(Profile { role: Some(Role::Internal), ..Profile::default() }));
        }
        out.say(who, EntryKind::Prompt, text);
    }

    fn user_text(&mut self, line: &Line, content: Value, out: &mut Out) {
        fields!(
            line.record,
            origin = "origin",
            meta = "isMeta",
            summary = "isCompactSummary",
            synthetic = "isSynthetic"
        );
        let (who, origin) = (line.who, origin.get("kind"));
        let opening = content.text(INTERRUPTED.len()).text;
        // Outside its own transcript, nothing tells a subagent's task from its other lines.
        let may_be_task = who.agent != Actor::Main && out.header.channel != Channel::Record;
        let is_from_client = origin.is("task-notification")
            || !(may_be_task || origin.is_some() || line.record.get("turnOrigin").is_some());
        let is_bare = || matches!(content.text(64).text.strip_prefix(INTERRUPTED), Some("]" | " for tool use]"));

        if is_from_client && is_notification(content) {
            self.begin_turn(who, Cause::Start, out);
            self.children.background.notified(who, content, true, out);
        } else if opening == INTERRUPTED && (!may_be_task || is_bare()) {
            out.say(who, EntryKind::Notice, Text::of(content));
            self.interrupted(who, Witness::Itself, out);
        } else if summary.is_true() || synthetic.is_true() || (meta.is_true() && !origin.is("coordinator")) {
            // Context for the model, which nobody said. Some of it sets the model to work.
            let is_sent_back = who.agent == Actor::Main && opening.starts_with(SENT_BACK);
            if meta.is_true() && (origin.is_some() || is_sent_back) {
                self.begin_turn(who, Cause::Start, out);
            }
        } else if may_be_task {
            out.say(who, EntryKind::Prompt, Task::of(content).text);
        } else {
            self.said(who, content, Cause::Attempt, out);
        }
    }

    /// Reads what was said to an agent. `cause` is how sure it is that a prompt to a main agent begins a turn.
    pub fn said(&mut self, who: Who, content: Value, cause: Cause, out: &mut Out) {
        match UserText::of(content) {
            UserText::Prompt(text) => {
                self.begin_turn(who, cause, out);
                out.say(who, EntryKind::Prompt, text);
            }
            UserText::Mail(mail) if self.is_lead(who) => {
                let text = self.children.team.read_mail(who, mail, out);
                self.begin_turn(who, Cause::Start, out);
                out.say(who, EntryKind::Notice, Text::derived(text, content));
            }
            UserText::Mail(mail) => {
                self.begin_turn(who, Cause::Start, out);
                out.say(who, EntryKind::Prompt, Text::derived(team::bodies(mail), content));
            }
            UserText::Command(typed) => {
                // It is dated when it was typed, and written when it is done.
                out.header.looks_back = true;
                out.emit(who, Fact::Describe(Profile { fallback_name: Some(typed), ..Profile::default() }));
                self.ran_locally(who, Text::derived(typed, content), out);
            }
            UserText::Output(output) => self.ran_locally(who, Text::derived(output, content), out),
            UserText::Context => out.say(who, EntryKind::Notice, Text::of(content)),
        }
    }

    /// Some local commands can be run in the middle of a turn.
    fn ran_locally(&self, who: Who, text: Text, out: &mut Out) {
        out.say(who, EntryKind::Notice, text);
        if who.agent == Actor::Main && !self.is_mid_turn {
            out.emit(who, Fact::AtPrompt);
        }
    }

    /// The stream tells of starts in lines of their own. Only a lead's turn can begin for certain.
    pub fn begin_turn(&mut self, who: Who, cause: Cause, out: &mut Out) {
        if !self.reports.is_empty() {
            self.reports.remove(&agent_key(who));
        }
        if out.header.channel != Channel::Stream {
            out.start(who, if self.is_lead(who) { cause } else { Cause::Continuation });
        }
    }
}

/// Whether the client's own note on an error says that it killed the command as it exited.
fn was_killed_at_exit(record: Value) -> bool {
    record.get("toolResultForClaude").strings().any(|note| note.text(256).text.contains(SHUT_DOWN))
}

fn was_interrupted(record: Value, tool: Tool, id: Value, text: Value) -> bool {
    let was_cut =
        |notes: Value, ended, denied| notes.get(ended).is("stopped_during_run") || notes.get(denied).is("interrupted");
    let mut streamed = record.get("tool_result_meta").items().filter(|meta| meta.get("id").tag() == id.tag());
    let opening = text.text(INTERRUPTED.len()).text;
    // Older clients word Esc as a rejection, and hardly ever ask before they start a subagent.
    let is_escape = tool == Tool::Spawn && opening.starts_with(REJECTED) && !record.get("toolDenialKind").is_some();
    was_cut(record, "toolCallEnded", "toolDenialKind")
        || streamed.any(|meta| was_cut(meta, "call_ended", "non_execution_kind"))
        || opening == INTERRUPTED
        || is_escape
}
