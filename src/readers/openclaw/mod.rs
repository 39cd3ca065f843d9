//! OpenClaw's agent events, bare or in gateway frames. An agent is a session key; a run is one piece of its work.

mod outcome;
mod runs;

use self::runs::{Run, Runs};
use crate::event::{Actor, Cause, Ending, Fact, Profile, Role, Spawn, Text, ToolEnd, ToolStart, WaitKind, Who};
use crate::hash::{Key, KeyMap, KeySet, fingerprint};
use crate::readers::{Out, Reader};
use crate::scan::Value;
use crate::view::{DiagnosticCode, EntryKind, Status, ToolStatus};

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<OpenClaw>::default()
}

#[derive(Default)]
struct OpenClaw {
    runs: Runs,
    /// The spawned sessions whose keys do not show that they are.
    spawned: KeySet,
    /// For each tool call id, the run that used it first.
    callers: KeyMap<Key>,
}

impl Reader for OpenClaw {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        let event = match record.get("event").tag() {
            _ if !record.get("type").is("event") => record,
            b"agent" | b"session.tool" => record.get("payload"),
            b"sessions.changed" => return self.session_changed(record.get("payload"), out),
            _ => return false,
        };
        let (run, stream) = (event.get("runId"), event.get("stream"));
        let is_framed = event.part() != record.part();
        if !stream.is_string() || !event.get("data").is_object() {
            return false;
        }
        let Some(run_id) = run.str() else {
            let ours = is_framed || run.is_present() || event.get("sessionKey").is_some();
            if ours {
                out.missing_id("an OpenClaw event has no runId");
            }
            return ours;
        };
        out.header.when = event.get("ts").time().into();
        // Each recipient gets the event in a frame of its own, and some get it with parts removed.
        if event.get("seq").is_some() {
            let parts = [run, stream, event.get("seq"), event.get("ts")];
            out.header.record_id = Some(parts.iter().fold(0, |seed, part| fingerprint(seed, part.raw())));
        }
        self.event(run_id, event, out);
        true
    }
}

impl OpenClaw {
    fn event(&mut self, run_id: &str, event: Value, out: &mut Out) {
        let (stream, data) = (event.get("stream").tag(), event.get("data"));
        if stream == b"error" && data.get("reason").is("seq gap") {
            return out.sink.problem(DiagnosticCode::Gap, "the OpenClaw gateway missed some events of a run");
        }
        let run = self.runs.get(run_id);
        if run.key.is_none() {
            run.key = event.get("sessionKey").str().map(Into::into);
        }
        let key = run.key.clone();
        // The run in which a requester hears of its child's end. It is named after the child, but is not its.
        if key.is_none() && run_id.starts_with("announce:") {
            return;
        }
        let requester = event.get("spawnedBy").str();
        if let Some(key) = key.as_ref().filter(|_| requester.is_some()) {
            self.mark_spawned(key);
        }
        let who = key.as_deref().map_or(Who::global(run_id), |key| self.identify(key));
        let requester = requester.map(|key| self.identify(key));
        let run = self.runs.get(run_id);
        if who.agent != Actor::Main {
            if std::mem::replace(&mut run.keyless, key.is_none()) && key.is_some() {
                out.emit(who, Fact::SameAs(run_id));
            }
            let role = event.get("isHeartbeat").is_true().then_some(Role::Internal);
            let profile = Profile { agent_type: event.get("agentId").str(), role, ..Profile::default() };
            describe(who, requester, profile, out);
        }
        match (stream, data.get("phase").tag()) {
            (b"lifecycle", b"start") => {
                let is_new = run.first_start.is_none();
                start(who, run, data, out);
                if is_new {
                    self.runs.take_over(run_id, out.time());
                }
            }
            (b"lifecycle", b"end" | b"error") => end(who, run, data, out),
            (b"tool", b"start") => {
                run.reply.finish(who, event, out);
                out.emit(who, tool_start(self.call_id(run_id, data), data));
            }
            (b"tool", b"result") => self.tool_result(who, run_id, data, out),
            (b"assistant", _) => {
                run.reply.extend(who, event, out);
                out.emit(who, Fact::Resume);
            }
            (b"error", _) => out.say(who, EntryKind::Error, Text::of(data.get("error").or(data))),
            (b"compaction", b"end") => out.say(who, EntryKind::Notice, Text::derived(super::COMPACTED, data)),
            (b"approval", b"requested") if data.get("status").is("pending") => {
                out.emit(who, Fact::Wait { kind: WaitKind::Permission, tool: None, call: None });
            }
            (b"approval", b"resolved") => out.emit(who, Fact::Resume),
            _ => out.emit(who, Fact::Alive),
        }
    }

    /// Some model providers number their calls afresh in each run. An id that another run has used gets a prefix.
    fn call_id<'a>(&mut self, run_id: &str, data: Value<'a>) -> Option<&'a str> {
        let (id, run) = (data.get("toolCallId").str()?, Key::of(run_id));
        let is_first = *self.callers.entry(Key::of(id)).or_insert(run) == run;
        Some(if is_first { id } else { data.keep([run_id, "/", id].concat()) })
    }

    fn tool_result(&mut self, who: Who, run_id: &str, data: Value, out: &mut Out) {
        let (id, name, result) = (self.call_id(run_id, data), data.get("name"), data.get("result"));
        let mut failed = data.get("isError").is_true();
        if name.is("sessions_spawn") {
            let text = result.get("content").strings().next().unwrap_or(result);
            result.get("details").or(text).embedded(|receipt| {
                failed |= matches!(receipt.get("status").tag(), b"forbidden" | b"error");
                let Some(key) = receipt.get("childSessionKey").str() else { return };
                if receipt.get("status").is("accepted") {
                    self.accept(who, key, id, receipt.get("runId"), out);
                }
            });
        }
        let status = if failed { ToolStatus::Error } else { ToolStatus::Ok };
        let output = Text::of(result.get("content").or(result).or(data.get("meta")));
        out.emit(who, Fact::ToolEnd(ToolEnd { id, name: name.str(), status, output, implied: false }));
    }

    fn accept(&mut self, requester: Who, key: &str, call: Option<&str>, run_id: Value, out: &mut Out) {
        self.mark_spawned(key);
        describe(Who::global(key), Some(requester), Profile { call, ..Profile::default() }, out);
        if let Some(run_id) = run_id.str() {
            // Its events may have come, or may yet come through another source, without the key.
            out.emit(Who::global(key), Fact::SameAs(run_id));
            self.runs.get(run_id).key = Some(key.into());
        }
    }

    fn session_changed(&mut self, change: Value, out: &mut Out) -> bool {
        let Some(key) = change.get("sessionKey").str() else { return false };
        let (who, parent) = (self.identify(key), change.get("parentSessionKey").or(change.get("spawnedBy")).str());
        if change.get("reason").is("create") && who.agent != Actor::Main {
            out.header.when = change.get("ts").time().into();
            let profile = Profile { name: change.get("label").str(), ..Profile::default() };
            describe(who, parent.map(|key| self.identify(key)), profile, out);
        }
        true
    }

    fn mark_spawned(&mut self, key: &str) {
        if !names_a_subagent(key) {
            self.spawned.insert(Key::of(key));
        }
    }

    fn identify<'a>(&self, key: &'a str) -> Who<'a> {
        let is_child = names_a_subagent(key) || self.spawned.contains(&Key::of(key));
        if is_child { Who::global(key) } else { Who::main(key) }
    }
}

/// A key is `[agent:<agent>:]<kind>:<rest>`. It tells neither a subagent's parent nor its depth.
fn names_a_subagent(key: &str) -> bool {
    let kind = key.split(':').nth(if key.starts_with("agent:") { 2 } else { 0 });
    matches!(kind, Some("subagent" | "acp"))
}

fn describe<'a>(who: Who, requester: Option<Who<'a>>, profile: Profile<'a>, out: &mut Out) {
    let parent = requester.map(|requester| requester.agent);
    let session = requester.and_then(|requester| requester.session);
    out.emit(Who { session, agent: who.agent }, Fact::Describe(Profile { parent, background: true, ..profile }));
}

fn start(who: Who, run: &mut Run, data: Value, out: &mut Out) {
    run.reply.finish(who, data, out);
    run.outcome = None;
    let id = out.header.record_id.unwrap_or_else(|| fingerprint(0, data.raw()));
    let cause = match *run.first_start.get_or_insert(id) == id {
        _ if who.agent == Actor::Main => Cause::Start,
        true => Cause::Continuation,
        false => Cause::Attempt,
    };
    out.date(data.get("startedAt"));
    out.start(who, cause);
    out.emit(who, Fact::Resume);
}

fn end(who: Who, run: &mut Run, data: Value, out: &mut Out) {
    let result = run.reply.finish(who, data, out);
    out.date(data.get("endedAt"));
    let (ending, error) = (outcome::ending(data), Text::given(data.get("error")));
    let earlier = run.outcome.replace(ending.outcome);
    // Steering a child starts a new run, which the old one's end can trail.
    if run.replaced_at.is_some() && out.time() >= run.replaced_at {
        return;
    }
    if data.get("yielded").is_true() {
        // OpenClaw holds a bad ending back, and drops it if the run goes on to yield.
        if earlier.is_some_and(|outcome| outcome != Status::Completed) {
            out.start(who, Cause::Start);
        }
        return out.emit(who, Fact::Wait { kind: WaitKind::Yield, tool: None, call: None });
    }
    if let Some(error) = error {
        out.say(who, EntryKind::Error, error);
    }
    out.emit(who, Fact::End(Ending { result, error, ..ending }));
}

fn tool_start<'a>(id: Option<&'a str>, data: Value<'a>) -> Fact<'a> {
    let (name, args) = (data.get("name"), data.get("args"));
    let spawn = name.is("sessions_spawn").then(|| Spawn {
        name: args.get("label").str(),
        agent_type: args.get("agentId").str(),
        task: Text::given(args.get("task")),
        background: true,
    });
    Fact::ToolStart(ToolStart { id, spawn, ..super::tool_start(data.missing(), name, args) })
}
