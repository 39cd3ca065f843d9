//! OpenClaw's agent events, bare or in gateway frames. An agent is a session key; a run is one piece of its work.

mod calls;
mod messages;
mod outcome;
mod runs;

use self::calls::{Accepted, Calls};
use self::runs::{Run, Runs};
use crate::event::{Actor, Cause, Ending, Fact, Profile, Role, Text, Usage, WaitKind, Who};
use crate::hash::{Key, KeySet, fingerprint};
use crate::readers::{Out, Reader};
use crate::scan::Value;
use crate::view::{DiagnosticCode, EntryKind, Status};

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<OpenClaw>::default()
}

#[derive(Default)]
struct OpenClaw {
    runs: Runs,
    /// The spawned sessions whose keys do not show that they are.
    spawned: KeySet,
    calls: Calls,
}

impl Reader for OpenClaw {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        let event = match record.get("event").tag() {
            _ if !record.get("type").is("event") => record,
            b"agent" | b"session.tool" => record.get("payload"),
            b"sessions.changed" => return self.session_changed(record.get("payload"), out),
            b"session.message" => return self.message(record.get("payload"), out),
            b"task" => return self.task(record.get("payload").get("task"), out),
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
            let profile = Profile { agent_type: agent_type(event), role, ..Profile::default() };
            describe(who, requester, profile, out);
        }
        let is_call = stream == b"tool" || (stream == b"item" && data.get("kind").is("tool"));
        match (stream, data.get("phase").tag()) {
            (b"lifecycle", b"start") => {
                let is_new = run.first_start.is_none();
                start(who, run, data, out);
                if is_new {
                    self.runs.take_over(run_id, out.time());
                }
            }
            (b"lifecycle", b"end" | b"error") => end(who, run, data, out),
            (b"lifecycle", b"model") if data.get("model").is_string() => {
                out.emit(who, Fact::Describe(Profile { model: data.get("model").str(), ..Profile::default() }));
                out.emit(who, Fact::Alive);
            }
            (_, b"start") if is_call => {
                run.reply.finish(who, event, out);
                self.calls.start(who, run_id, event, out);
            }
            (_, b"result" | b"end") if is_call => {
                if let Some(Accepted { key, run, call }) = self.calls.end(who, run_id, event, out) {
                    self.link(Some(who), key, run, Profile { call, ..Profile::default() }, out);
                }
            }
            (b"assistant", _) => {
                run.reply.extend(who, event, out);
                out.emit(who, Fact::Resume);
            }
            // The run's running total, which is all that a passive client learns of its tokens.
            (b"usage", _) if data.get("outputTokens").is_some() => {
                let output = data.get("outputTokens").count().unwrap_or(0);
                out.header.echo = true;
                out.emit(who, Fact::Usage(Usage { id: Some(run_id), output, aside: true, ..Usage::default() }));
            }
            (b"error", _) => out.say(who, EntryKind::Error, Text::of(data.get("error").or(data))),
            (b"compaction", b"end") if data.get("completed").bool() != Some(false) => {
                out.say(who, EntryKind::Notice, Text::derived(super::COMPACTED, data));
                out.emit(who, Fact::Compacted);
            }
            _ => out.emit(who, self.approval(run_id, stream, data).unwrap_or(Fact::Alive)),
        }
    }

    /// A command may wait for its approval, or return at once and be run later. Other tools' approvals name no call.
    fn approval<'a>(&mut self, run_id: &str, stream: &[u8], data: Value<'a>) -> Option<Fact<'a>> {
        let wait = |call| Fact::Wait { kind: WaitKind::Permission, tool: None, call };
        Some(match (stream, data.get("phase").or(data.get("approval").get("state")).tag()) {
            (b"lifecycle", b"waiting-approval") => wait(self.calls.id(run_id, data)),
            (b"lifecycle", b"approval-resolved") => self.calls.id(run_id, data).map_or(Fact::Resume, Fact::Answered),
            (b"approval", b"requested") if data.get("status").is("pending") => wait(None),
            (b"execution", b"pending") => wait(None),
            (b"approval" | b"execution", b"resolved") => Fact::Resume,
            _ => return None,
        })
    }

    fn link<'a>(
        &mut self,
        requester: Option<Who<'a>>,
        key: &str,
        run_id: Option<&str>,
        profile: Profile<'a>,
        out: &mut Out,
    ) {
        self.mark_spawned(key);
        describe(Who::global(key), requester, profile, out);
        if let Some(run_id) = run_id {
            // Its events may have come, or may yet come through another source, without the key.
            out.emit(Who::global(key), Fact::SameAs(run_id));
            self.runs.get(run_id).key = Some(key.into());
        }
    }

    /// The gateway's record of a child's run, which is sent whole on each change. It alone tells of a run that was
    /// cancelled before it began, or lost.
    fn task(&mut self, task: Value, out: &mut Out) -> bool {
        if !task.get("runtime").is_string() {
            return false;
        }
        let is_child = matches!(task.get("runtime").tag(), b"subagent" | b"acp");
        let Some((key, run_id)) = task.get("childSessionKey").str().zip(task.get("runId").str()).filter(|_| is_child)
        else {
            return true;
        };
        out.header.looks_back = true;
        if !std::mem::replace(&mut self.runs.get(run_id).has_task, true) {
            out.date(task.get("createdAt"));
            let requester = task.get("sessionKey").str().map(|key| self.identify(key));
            self.link(
                requester,
                key,
                Some(run_id),
                Profile { name: task.get("title").str(), ..Profile::default() },
                out,
            );
        }
        let run = self.runs.get(run_id);
        if let Some(ending) = outcome::of_task(task).filter(|_| run.outcome.is_none() && run.replaced_at.is_none()) {
            run.outcome = Some(ending.outcome);
            out.date(task.get("endedAt").or(task.get("updatedAt")));
            out.emit(Who::global(key), Fact::End(ending));
        }
        true
    }

    fn message(&mut self, frame: Value, out: &mut Out) -> bool {
        let Some(key) = frame.get("sessionKey").str() else { return false };
        if frame.get("spawnedBy").is_string() {
            self.mark_spawned(key);
        }
        messages::read(self.identify(key), key, frame, out);
        true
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

/// The configured agent that a child runs as, if that is not simply its requester's.
fn agent_type(event: Value<'_>) -> Option<&str> {
    let requester = event.get("spawnedBy").str().and_then(|key| key.strip_prefix("agent:")?.split(':').next());
    event.get("agentId").str().filter(|&agent| agent != requester.unwrap_or("main"))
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
    // The final reply is restated for clients that were sent no text, but is cut when it is long.
    let result = run.reply.finish(who, data, out).or(Text::given(data.get("terminalReply").get("text")));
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

#[cfg(test)]
mod tests;
