//! The files under `chats`, one for each agent. A message is appended again, whole, each time that it changes.

use super::tools::{Call, command_failed, told_ending};
use crate::event::{
    Actor, Cause, Channel, Ending, Fact, Profile, SessionInfo, Text, ToolEnd, Usage, WaitKind, When, Who, Witness,
};
use crate::hash::{Key, KeySet};
use crate::readers::{COMPACTED, Out, Reader, usage_with_cache_in_input};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Status, ToolStatus};

/// How the messages begin that the client gives the model in the user's name.
const INJECTED: [&str; 3] = ["<session_context>", "<hook_context>", "System: "];
/// Ends the summary that takes the place of a compacted conversation.
const SUMMARY_END: &str = "</state_snapshot>";
const UUID_LEN: usize = 36;

pub(in crate::readers) fn reader(source: &str) -> Box<dyn Reader> {
    // Only its path, `chats/<session>/<agent>.jsonl`, names a subagent's session.
    let mut folders = source.rsplit(['/', '\\']).skip(1);
    let is_uuid = |name: &str| name.len() == UUID_LEN && name.matches('-').count() == 4;
    let folder = folders.next().filter(|folder| folders.next() == Some("chats") || is_uuid(folder));
    Box::new(Chat { folder: folder.map(Into::into), owner: None, told: Told::default() })
}

struct Chat {
    folder: Option<String>,
    /// The id in the file's first record, and whether it is a subagent's.
    owner: Option<(String, bool)>,
    told: Told,
}

/// What has been read of the messages, so that each repeat adds only what is new.
#[derive(Default)]
struct Told(KeySet);

impl Reader for Chat {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, id = "sessionId", project = "projectHash", kind = "type", set = "$set", messages = "messages");
        out.header.channel = Channel::Record;
        let opened = id.str().filter(|_| project.is_some() && !kind.is_present());
        if let Some(id) = opened {
            (self.owner, self.told) = (Some((id.into(), record.get("kind").is("subagent"))), Told::default());
        }
        let is_message = matches!(kind.tag(), b"user" | b"gemini" | b"info" | b"error" | b"warning")
            && ["id", "timestamp", "content"].iter().all(|key| record.get(key).is_present());
        let who = match &self.owner {
            Some((id, true)) => Who { session: self.folder.as_deref(), agent: Actor::Global(id) },
            Some((id, false)) => Who::main(id),
            None if is_message && kind.is("gemini") => {
                out.missing_id("a Gemini message has no record with a sessionId before it");
                return true;
            }
            None => return false,
        };
        if opened.is_some() {
            open(who, record, out);
            // Older versions keep a chat as one record.
            messages.items().for_each(|message| self.told.message(who, message, out));
        } else if is_message {
            self.told.message(who, record, out);
        } else if set.is_object() {
            self.told.update(who, set, out);
        }
        opened.is_some() || is_message || set.is_object() || record.get("$rewindTo").is_some()
    }
}

fn open(who: Who, record: Value, out: &mut Out) {
    out.date(record.get("startTime"));
    if who.agent == Actor::Main {
        out.emit(who, Fact::Session(SessionInfo { title: record.get("summary").str(), ..SessionInfo::default() }));
        return out.emit(who, Fact::SessionStart);
    }
    out.start(who, Cause::Start);
    let cwd = record.get("directories").items().next().and_then(Value::str);
    if cwd.is_some() && who.session.is_some() {
        out.emit(who.other(Actor::Main), Fact::Session(SessionInfo { cwd, ..SessionInfo::default() }));
    }
}

impl Told {
    fn is_new(&mut self, what: &str, id: Value) -> bool {
        self.0.insert(Key::of(what).and(id.raw()))
    }

    fn update(&mut self, who: Who, set: Value, out: &mut Out) {
        if let Some(title) = set.get("summary").str().filter(|_| who.agent == Actor::Main) {
            out.header.when = When::Timeless;
            out.emit(who, Fact::Session(SessionInfo { title: Some(title), ..SessionInfo::default() }));
        }
        // The history was rewritten. What it keeps has been read, if under other ids.
        for message in set.get("messages").items().filter(|message| message.get("type").is("user")) {
            if is_summary(message.get("content")) {
                self.message(who, message, out);
            }
        }
    }

    fn message(&mut self, who: Who, message: Value, out: &mut Out) {
        fields!(message, id = "id", kind = "type", content = "content", timestamp = "timestamp", model = "model");
        let is_repeat = !self.is_new("message", id);
        out.date(timestamp);
        (out.header.record_id, out.header.looks_back) = (Some(Key::of(id.raw()).0), is_repeat);
        let has_text = content.strings().any(|text| text.str().is_some());
        let is_news = has_text && self.is_new("text", id);
        match kind.tag() {
            b"user" if is_news => user_message(who, message, out),
            b"gemini" => {
                // One with no model is the client's own, or is copied from before a compaction.
                let has_calls = message.get("toolCalls").items().next().is_some();
                if is_news && (model.is_some() || has_calls) {
                    message.get("thoughts").items().for_each(|thought| out.think(who, thought.get("description")));
                    out.say(who, EntryKind::Text, Text::of(content));
                    // A reply is written before its calls are, so nothing marks the last of a turn.
                    if who.agent == Actor::Main && !has_calls {
                        let ending = Ending::new(Status::Completed, Witness::Guess);
                        out.emit(who, Fact::End(ending.saying(Text::given(content))));
                    }
                }
                if message.get("tokens").is_object() && self.is_new("tokens", id) {
                    out.emit(
                        who,
                        Fact::Usage(Usage { id: id.str(), model: model.str(), ..usage(message.get("tokens")) }),
                    );
                }
                message.get("toolCalls").items().for_each(|call| self.call(who, call, timestamp, out));
            }
            _ if is_news => notice(who, kind.is("error"), content, out),
            _ => {}
        }
    }

    /// A call's own time is that of its latest change.
    fn call(&mut self, who: Who, record: Value, replied: Value, out: &mut Out) {
        fields!(record, id = "id", tool = "name", input = "args", status = "status", timestamp = "timestamp");
        let Some(call_id) = id.str() else { return out.missing_id("a Gemini tool call has no id") };
        let call = Call { id: call_id, tool: tool.str().unwrap_or("unknown"), input };
        let ended = match status.tag() {
            b"success" => Some(ToolStatus::Ok),
            b"error" => Some(ToolStatus::Error),
            b"cancelled" => Some(ToolStatus::Interrupted),
            _ => None,
        };
        out.header.record_id = Some(Key::of(call_id).0);
        if self.is_new("call", id) {
            out.date(if ended.is_some() { replied } else { timestamp });
            call.start(who, true, out);
        }
        out.date(timestamp);
        let wait = call.wait().or(status.is("awaiting_approval").then_some(WaitKind::Permission));
        match (ended, wait) {
            (Some(status), _) if self.is_new("result", id) => end_call(who, call, status, record, out),
            (None, Some(kind)) => out.emit(who, Fact::Wait { kind, tool: Some(call.tool), call: Some(call_id) }),
            _ => {}
        }
    }
}

/// `input` includes what was cached, and neither it nor `output` includes the other two counts.
fn usage<'a>(tokens: Value) -> Usage<'a> {
    let usage =
        usage_with_cache_in_input([tokens.get("input"), tokens.get("output"), tokens.get("cached"), tokens.missing()]);
    let plus = |count: u32, key| count.saturating_add(tokens.get(key).count().unwrap_or(0));
    Usage { input: plus(usage.input, "tool"), output: plus(usage.output, "thoughts"), ..usage }
}

fn is_summary(content: Value) -> bool {
    content.strings().last().and_then(Value::str).is_some_and(|text| text.trim_end().ends_with(SUMMARY_END))
}

fn user_message(who: Who, message: Value, out: &mut Out) {
    let content = message.get("displayContent").or(message.get("content"));
    if is_summary(content) {
        out.say(who, EntryKind::Notice, Text::derived(COMPACTED, content));
        return out.emit(who, Fact::Compacted);
    }
    let is_injected = |text: &Value| INJECTED.iter().any(|start| text.tag().starts_with(start.as_bytes()));
    let is_result = content.items().any(|part| part.get("functionResponse").is_some());
    let Some(first) = content.strings().find(|text| !is_injected(text)).filter(|_| !is_result) else { return };
    if who.agent != Actor::Main {
        return out.say(who, EntryKind::Prompt, task(content.strings().last().unwrap_or(first)));
    }
    let text = Text::of(if content.strings().any(|text| is_injected(&text)) { first } else { content });
    // One of the client's own commands begins no turn. A command that is a prompt has that prompt as its content.
    let command = first.str().and_then(|text| text.strip_prefix('/')?.split_whitespace().next());
    if command.is_some_and(|name| !name.contains('/')) && !message.get("displayContent").is_some() {
        return out.say(who, EntryKind::Notice, text);
    }
    out.say(who, EntryKind::Prompt, text);
}

/// What the parent asked for, which the built-in agents are given inside words of the client's. The project's memory
/// comes before it, as other parts of the message.
fn task(query: Value) -> Text {
    let words = query.str().filter(|words| words.starts_with("Your task is")).unwrap_or_default();
    let asked = ["objective", "question", "task"].iter().find_map(|tag| {
        let (before, rest) = words.split_once(&format!("\n<{tag}>\n"))?;
        Some(rest.rsplit_once(&format!("\n</{tag}>"))?.0).filter(|_| !before.contains('\n'))
    });
    asked.map_or(Text::of(query), |asked| Text::derived(asked, query))
}

fn notice(who: Who, is_error: bool, content: Value, out: &mut Out) {
    out.say(who, if is_error { EntryKind::Error } else { EntryKind::Notice }, Text::of(content));
    if is_error && content.tag().starts_with(b"[API Error") {
        out.emit(who, Fact::End(Ending::new(Status::Failed, Witness::Itself).saying(Text::given(content))));
    } else if content.is("Request cancelled.") {
        out.emit(who, Fact::End(Ending::new(Status::Stopped, Witness::Itself)));
    }
}

fn end_call(who: Who, call: Call, mut status: ToolStatus, record: Value, out: &mut Out) {
    // The result can hold the responses to the other calls of its reply too.
    let responses = || record.get("result").items().map(|part| part.get("functionResponse"));
    let response = responses().find(|it| it.get("id").str() == Some(call.id)).or(responses().next());
    let response = response.map_or(record.missing(), |response| response.get("response"));
    let output = response.get("error").or(response.get("output")).or(record.get("resultDisplay"));
    let child = record.get("agentId").str().map(|id| who.other(Actor::Global(id)));
    let told = told_ending(output).filter(|_| call.starts_subagent() || child.is_some());
    if let Some(child) = child {
        let profile = call.profile();
        let agent_type = profile.agent_type.or(record.get("resultDisplay").get("agentName").str());
        out.emit(child, Fact::Describe(Profile { agent_type, ..profile }));
        if let Some(ending) = told {
            out.emit(child, Fact::End(ending));
        }
    } else if let Some(ending) = told.filter(|ending| ending.outcome != Status::Completed) {
        // With no id to tell it of, only the call can say that its subagent did not succeed.
        status = if ending.outcome == Status::Failed { ToolStatus::Error } else { ToolStatus::Interrupted };
    } else if status == ToolStatus::Ok && command_failed(call.tool, output) {
        status = ToolStatus::Error;
    }
    let (id, name, output) = (Some(call.id), Some(call.tool), Text::of(output));
    out.emit(who, Fact::ToolEnd(ToolEnd { id, name, status, output, implied: false }));
    if call.tool == "complete_task" && status == ToolStatus::Ok && who.agent != Actor::Main {
        // An agent's definition can give its one argument another name.
        let result = call.input.members().next().filter(|_| call.input.members().count() == 1).unwrap_or(call.input);
        out.emit(who, Fact::End(Ending::new(Status::Completed, Witness::Itself).saying(Text::result(result))));
    }
}
