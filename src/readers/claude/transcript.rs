//! Claude Code's transcripts, in every layout: inline sidechains, flat agent files and `subagents/` folders.

use super::client_lines::{ClientLines, is_bookkeeping, is_silent, tell_permission_mode};
use super::message::{Line, Messages};
use super::path::Ids;
use super::{files, lookalikes, team, tell_identity};
use crate::event::{Actor, Channel, Fact, Profile, Role, SessionInfo, When, Who, WorkflowId};
use crate::hash::{Key, KeyMap, fingerprint};
use crate::readers::{Out, Reader, ReaderMemory};
use crate::scan::{Value, fields, is_same};

pub(in crate::readers) fn reader(source: &str) -> Box<dyn Reader> {
    Box::new(Transcript { ids: Ids::of(source), ..Transcript::default() })
}

#[derive(Default)]
struct Transcript {
    ids: Ids,
    messages: Messages,
    inline: InlineChains,
    /// The session and the agent that were last described.
    described: (String, String),
    /// The session that the latest reply was copied from. The results of its calls and the end of its turn
    /// are copies too, but do not say so.
    copied_from: Option<String>,
    client: ClientLines,
    /// The id, as written, of the latest call whose command has shown progress.
    running_command: Vec<u8>,
    /// The agent is a fork, whose lines so far are copies of its parent's.
    is_inheriting: bool,
}

/// The oldest layout gives subagents no ids: each is a chain of records, which goes by the id of its first.
#[derive(Default)]
struct InlineChains {
    chain_of: KeyMap<usize>,
    roots: Vec<String>,
}

impl InlineChains {
    fn agent(&mut self, uuid: Value, parent: Value) -> Option<String> {
        let known = parent.is_some().then(|| self.chain_of.get(&Key::of(parent.tag())).copied()).flatten();
        let chain = match (known, self.roots.len()) {
            (Some(chain), _) => chain,
            // After a damaged record, the rest of its chain stays with the block that it was written in.
            (None, count @ 1..) if parent.is_some() => count - 1,
            (None, count) => {
                self.roots.push(uuid.str()?.to_owned());
                count
            }
        };
        self.chain_of.insert(Key::of(uuid.tag()), chain);
        Some(self.roots[chain].clone())
    }
}

impl Reader for Transcript {
    fn can_resume(&self) -> bool {
        let has_copies = self.is_inheriting || self.copied_from.is_some();
        // A new reader would describe a subagent again, which counts as an event of its session.
        let has_subagents = !self.described.1.is_empty() || !self.inline.roots.is_empty();
        self.messages.is_at_rest() && self.client.is_at_rest() && !has_subagents && !has_copies
    }

    fn memory(&mut self) -> Option<&mut ReaderMemory> {
        Some(&mut self.client.memory)
    }

    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(
            record,
            kind = "type",
            session = "sessionId",
            agent = "agentId",
            sidechain = "isSidechain",
            uuid = "uuid",
            parent = "parentUuid",
            timestamp = "timestamp",
            message = "message",
            tool_data = "toolUseResult",
            data = "data",
            version = "version",
            api_error = "isApiErrorMessage",
            request_session = "requestSessionId",
            forked_from = "forkedFrom",
        );
        out.header.channel = Channel::Record;
        let kind = kind.tag();
        let is_message = matches!(kind, b"user" | b"assistant") && message.is_object();
        if !is_message && kind == b"fork-context-ref" {
            self.is_inheriting = true;
            return true;
        }
        if !is_message && (!session.is_some() || matches!(kind, b"" | b"started" | b"result" | b"failed")) {
            let sessionless = match kind {
                b"summary" => "leafUuid",
                b"file-history-snapshot" => "snapshot",
                _ => return files::read(&self.ids, record, out),
            };
            return record.get(sessionless).is_present();
        }
        if !is_message && is_silent(kind, data) {
            return true;
        }
        // Other producers' events have a type and a session id too.
        if !(is_message || uuid.is_some() || is_bookkeeping(kind)) {
            return false;
        }
        if !sidechain.is_present() && uuid.is_some() && lookalikes::is_foreign_line(kind, record) {
            return false;
        }
        let Some(session) = session.str() else {
            let ours = sidechain.is_present() || parent.is_present();
            if ours {
                out.missing_id("a transcript record has no sessionId");
            }
            return ours;
        };
        if self.ids.model_calls || agent.is("model-calls") {
            return true;
        }

        let time = timestamp.time();
        self.client.memory.latest = self.client.memory.latest.max(time);
        out.header.when = time.into();
        out.header.record_id = uuid.is_some().then(|| fingerprint(0, uuid.tag()));
        let agent_id = match agent.str() {
            None if sidechain.is_true() => match self.ids.agent.clone().or_else(|| self.inline.agent(uuid, parent)) {
                None => return true,
                id => id.map(|id| record.keep(id)),
            },
            id => id,
        };
        let who = Who::main(session).other(agent_id.map_or(Actor::Main, Actor::Id));
        out.header.may_be_copy = !agent.is_some();
        if !agent.is_some() && uuid.is_some() {
            // A resume by a 1.0 client gives each reply that it copies the time of the resume.
            out.header.restamped = kind == b"assistant" && version.tag().starts_with(b"1.");
            let origin = request_session.or(forked_from.get("sessionId")).str().filter(|origin| *origin != session);
            if kind == b"assistant" || origin.is_some() {
                self.copied_from = origin.map(Into::into);
                out.header.copied_from.clone_from(&self.copied_from);
            } else if tool_data.is_present() || (self.copied_from.is_some() && is_turn_end(record)) {
                out.header.copied_from.clone_from(&self.copied_from);
            }
            out.header.replayed = out.header.copied_from.is_some();
            if out.header.replayed {
                self.client.latest_copy = self.client.latest_copy.max(time);
            }
        } else if self.copied_from.is_some() && kind == b"api-request" {
            // No request is ever copied.
            self.copied_from = None;
        }

        let opens = parent.is_present() && !parent.is_some();
        if uuid.is_some() && kind != b"progress" {
            self.describe(who, record, opens && kind == b"assistant" && !self.is_inheriting, out);
        }
        let may_hide_end = kind == b"assistant" && writes_provisional_lines(version);
        let line = Line { who, record, message, tool_data, api_error: api_error.is_true(), opens, may_hide_end };
        match kind {
            b"assistant" if self.is_inheriting => {}
            b"assistant" => self.messages.assistant(&line, out),
            // Its task comes after the results that close its parent's calls.
            b"user" if std::mem::take(&mut self.is_inheriting) => {
                let content = message.get("content");
                self.messages.task(who, content.strings().last().unwrap_or(content), out);
            }
            b"user" => {
                if !tool_data.is_present() {
                    tell_permission_mode(who, record, out);
                }
                self.messages.user(&line, out);
            }
            b"progress" => self.progress(who, record, data, out),
            _ => self.client.read(kind, &line, &mut self.messages, out),
        }
        true
    }
}

impl Transcript {
    fn describe(&mut self, who: Who, record: Value, unprompted: bool, out: &mut Out) {
        let agent = if let Actor::Id(agent) = who.agent { agent } else { "" };
        let session = who.session.unwrap_or_default();
        if is_same(&self.described.0, session) && is_same(&self.described.1, agent) {
            return;
        }
        self.described = (session.to_owned(), agent.to_owned());
        let info = SessionInfo { cwd: record.get("cwd").str(), ..SessionInfo::default() };
        out.emit(who.other(Actor::Main), Fact::Session(info));
        if who.agent == Actor::Main {
            self.client.memory.is_interactive = record.get("entrypoint").is("cli");
            if team::join_from_pane(who, record.get("agentName"), record.get("teamName"), out) {
                self.messages.note_teammate(who);
            }
        } else {
            tell_identity(who, agent, out);
            let internal = ["acompact-", "aprompt_suggestion-"].iter().any(|prefix| agent.starts_with(prefix));
            let role = if internal { Some(Role::Internal) } else { unprompted.then_some(Role::Unprompted) };
            let workflow = self.ids.run.as_deref().map(WorkflowId::run);
            out.emit(who, Fact::Describe(Profile { role, workflow, ..Profile::default() }));
        }
    }

    fn progress(&mut self, who: Who, record: Value, data: Value, out: &mut Out) {
        fields!(data, kind = "type", agent = "agentId", copy = "message");
        let Some(agent) = agent.str().filter(|_| kind.is("agent_progress")) else {
            // A command that has begun to run was let through. It says so again every second.
            let call = record.get("parentToolUseID");
            if !kind.is("bash_progress") || (call.is_some() && call.is_written(&self.running_command)) {
                return out.emit(who, Fact::Alive);
            }
            call.raw().clone_into(&mut self.running_command);
            return out.emit(who, call.str().map_or(Fact::Resume, Fact::Answered));
        };
        let child = who.other(Actor::Id(agent));
        let call = record.get("parentToolUseID").str();
        out.emit(child, Fact::Describe(Profile { call, ..Profile::default() }));

        // The record inside is one of the child's own, which its file may or may not also deliver.
        fields!(copy, kind = "type", uuid = "uuid", timestamp = "timestamp", message = "message");
        out.header.channel = Channel::Stream;
        out.header.when = timestamp.time().map_or(out.header.when, When::Stated);
        out.header.record_id = uuid.is_some().then(|| fingerprint(0, uuid.tag()));
        let tool_data = copy.get("toolUseResult");
        let line =
            Line { who: child, record: copy, message, tool_data, api_error: false, opens: false, may_hide_end: false };
        match kind.tag() {
            b"assistant" => self.messages.assistant(&line, out),
            b"user" => self.messages.user(&line, out),
            _ => {}
        }
    }
}

fn is_turn_end(record: Value) -> bool {
    matches!(record.get("subtype").tag(), b"stop_hook_summary" | b"turn_duration")
}

/// Clients up to 2.1.2xx write a reply's lines before it is over, so its last may lack a `stop_reason`.
fn writes_provisional_lines(version: Value) -> bool {
    match version.tag() {
        [b'2', b'.', b'1', b'.', patch @ ..] => patch.len() < 3 || (patch.len() == 3 && patch[0] < b'3'),
        version => version.starts_with(b"1.") || version.starts_with(b"2.0."),
    }
}
