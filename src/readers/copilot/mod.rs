//! GitHub Copilot CLI. Its files, its JSON output and its SDK have the same events, of a session and all its subagents.

mod agent;
#[cfg(test)]
mod tests;
mod tokens;
mod tools;

use self::agent::Agent;
use self::tokens::Tokens;
use self::tools::Calls;
use crate::event::{Actor, Channel, Fact, Profile, SessionInfo, Text, Who};
use crate::hash::{Key, KeyMap};
use crate::readers::{COMPACTED, Out, Reader};
use crate::scan::{Value, fields};
use crate::view::EntryKind;

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Events>::default()
}

#[derive(Default)]
struct Events {
    session: Option<Session>,
}

struct Session {
    id: String,
    /// A file names its session in its first line. A stream does so in its last, and goes by an event's id until then.
    is_named: bool,
    work: Work,
}

#[derive(Default)]
struct Work {
    agents: KeyMap<Agent>,
    calls: Calls,
    tokens: Tokens,
}

impl Reader for Events {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, kind = "type", data = "data", id = "id", previous = "parentId", timestamp = "timestamp");
        if kind.is("result") && record.get("exitCode").is_some() {
            out.date(timestamp);
            return record.get("sessionId").str().is_some_and(|id| self.finish(id, out));
        }
        let kind = kind.tag();
        let is_ours = data.is_object() && previous.is_present() && timestamp.is_some();
        let Some(id) = id.str().filter(|_| is_ours && (kind.contains(&b'.') || kind == b"abort")) else { return false };
        out.date(timestamp);
        out.header.record_id = Some(Key::of(id).0);
        if let Some(id) = data.get("sessionId").str().filter(|_| kind == b"session.start") {
            self.session = Some(Session { id: id.into(), is_named: true, work: Work::default() });
        }
        let session = self.session.get_or_insert_with(|| Session {
            id: previous.str().unwrap_or(id).into(),
            is_named: false,
            work: Work::default(),
        });
        out.header.channel = if session.is_named { Channel::Record } else { Channel::Stream };
        // Older versions know a subagent only by the call that started it.
        let call = data.get(if kind.starts_with(b"subagent.") { "toolCallId" } else { "parentToolCallId" });
        let agent = record.get("agentId").str().map(Actor::Global).or(call.str().map(Actor::OfCall));
        session.work.read(kind, Who::main(&session.id).other(agent.unwrap_or(Actor::Main)), data, out);
        true
    }
}

impl Events {
    /// Reads the last line of a stream.
    fn finish(&mut self, id: &str, out: &mut Out) -> bool {
        if let Some(session) = self.session.take().filter(|session| !session.is_named) {
            out.emit(Who::main(&session.id), Fact::PartOf { owner: Who::main(id), call: None });
        }
        out.emit(Who::main(id), Fact::SessionEnd);
        true
    }
}

fn key_of(who: Who) -> Key {
    match who.agent {
        Actor::Global(id) | Actor::OfCall(id) => Key::of(id),
        _ => Key::default(),
    }
}

impl Work {
    fn read(&mut self, kind: &[u8], who: Who, data: Value, out: &mut Out) {
        let is_main = who.agent == Actor::Main;
        let model = |key| Fact::Describe(Profile { model: data.get(key).str(), ..Profile::default() });
        match kind {
            b"session.start" | b"session.resume" if is_main => {
                let cwd = data.get("context").get("cwd").str();
                out.emit(who, Fact::Session(SessionInfo { cwd, ..SessionInfo::default() }));
                out.emit(who, model("selectedModel"));
                out.emit(who, Fact::SessionStart);
            }
            b"session.title_changed" if is_main => {
                out.emit(who, Fact::Session(SessionInfo { title: data.get("title").str(), ..SessionInfo::default() }));
            }
            b"session.shutdown" if is_main => {
                self.tokens.read_totals(who, data, out);
                out.emit(who, Fact::SessionEnd);
            }
            b"session.model_change" => out.emit(who, model("newModel")),
            b"session.compaction_complete" if data.get("success").is_true() => {
                out.say(who, EntryKind::Notice, Text::derived(COMPACTED, data.get("summaryContent")));
                out.emit(who, Fact::Compacted);
            }
            b"session.usage_record" | b"assistant.usage" => {
                self.tokens.read_reply(who, data.get("usage").or(data), out)
            }
            b"tool.execution_start" => self.calls.start(who, data, out),
            b"tool.execution_complete" => self.calls.end(who, data, out),
            _ if kind.ends_with(b".requested") => self.calls.ask(kind, who, data, out),
            _ if kind.ends_with(b".completed") && data.get("requestId").is_some() => self.calls.answer(who, data, out),
            _ => {
                if kind == b"assistant.message" {
                    self.calls.note_requests(data);
                }
                self.agents.entry(key_of(who)).or_default().read(kind, who, data, out);
            }
        }
    }
}
