//! For tests of readers: records in, and one readable line out for each event.
//!
//! A line is `SESSION/AGENT: Fact field=value flag`, without the fields that are empty. A main agent is `SESSION` alone.

#![allow(dead_code, reason = "each reader's tests use what they need")]

use crate::event::{Actor, CostScope, Directive, Ending, Fact, Header, Profile, Role, Sink, Text, Usage, When, Who};
use crate::readers::{Format, Readers};
use crate::scan::{Value, with_json};
use crate::view::DiagnosticCode;
pub(in crate::readers) use serde_json::json;
use std::fmt::Debug;
use std::sync::Arc;

pub(in crate::readers) struct Event {
    pub header: Header,
    pub line: String,
    /// What a viewer finds in the record for the entry that the event makes.
    pub whole_text: Option<String>,
}

pub(in crate::readers) struct Events(pub Vec<Event>);

impl Events {
    pub fn lines(&self) -> Vec<&str> {
        self.0.iter().map(|event| event.line.as_str()).collect()
    }

    /// The lines of the facts with these names, such as `["ToolStart", "End"]`.
    pub fn only(&self, names: &[&str]) -> Vec<&str> {
        let is_wanted = |line: &&str| line.split(' ').nth(1).is_some_and(|name| names.contains(&name));
        self.lines().into_iter().filter(is_wanted).collect()
    }

    /// Each line after its time, which is `-` when missing and `~` when timeless.
    pub fn timed(&self) -> Vec<String> {
        let timed = |Event { header, line, .. }: &Event| match header.when {
            When::Stated(time) => format!("{time} {line}"),
            When::Missing => format!("- {line}"),
            When::Timeless => format!("~ {line}"),
        };
        self.0.iter().map(timed).collect()
    }

    pub fn whole_texts(&self) -> Vec<&str> {
        self.0.iter().filter_map(|event| event.whole_text.as_deref()).collect()
    }
}

/// Reads the records as one source, with no format named. One that no reader claims gives the line `unclaimed`.
pub(in crate::readers) fn read(source: &str, records: &[serde_json::Value]) -> Events {
    read_as(None, source, records)
}

pub(in crate::readers) fn read_as(format: Option<Format>, source: &str, records: &[serde_json::Value]) -> Events {
    let (mut readers, mut events) = (Readers::new(Arc::new(source.into())), Vec::new());
    for record in records {
        with_json(record.to_string().as_bytes(), |record| {
            let mut sink = Recorder { record, events: &mut events };
            if !readers.read(format, record, &mut sink) {
                sink.note("unclaimed".into());
            }
        })
        .expect("a record is JSON");
    }
    Events(events)
}

struct Recorder<'a> {
    record: Value<'a>,
    events: &'a mut Vec<Event>,
}

impl Recorder<'_> {
    fn note(&mut self, line: String) {
        self.events.push(Event { header: Header::default(), line, whole_text: None });
    }
}

impl Sink for Recorder<'_> {
    fn event(&mut self, header: &Header, who: Who, fact: Fact) {
        let text = match &fact {
            Fact::Message { text, .. } => Some(text),
            Fact::ToolStart(start) => Some(&start.input),
            Fact::ToolEnd(end) => Some(&end.output),
            _ => None,
        };
        let whole_text = text.and_then(|text| self.record.text_at(text.part()));
        let line = format!("{}: {}", who_name(who), fact_line(fact).0);
        self.events.push(Event { header: header.clone(), line, whole_text });
    }

    fn directive(&mut self, directive: Directive) {
        self.note(match directive {
            Directive::Own(owner) => format!("directive: Own {owner}"),
            Directive::Prune(owner) => format!("directive: Prune {owner}"),
            Directive::Backfill { owner, done } => format!("directive: Backfill {owner} done={done}"),
        });
    }

    fn problem(&mut self, code: DiagnosticCode, message: &str) {
        self.note(format!("problem: {code:?} {message}"));
    }
}

fn who_name(who: Who) -> String {
    let session = who.session.unwrap_or("?");
    if who.agent == Actor::Main { session.into() } else { format!("{session}/{}", actor_name(who.agent)) }
}

fn actor_name(actor: Actor) -> String {
    match actor {
        Actor::Main => "main".into(),
        Actor::Id(id) => id.into(),
        Actor::Global(id) => format!("global({id})"),
        Actor::OfCall(call) => format!("of({call})"),
        Actor::Named(name) => format!("named({name})"),
        Actor::Part(part) => format!("part({part})"),
    }
}

struct Line(String);

impl Line {
    fn new(name: &str) -> Self {
        Self(name.into())
    }

    fn word(self, word: impl Debug) -> Self {
        Self(format!("{} {word:?}", self.0))
    }

    fn field(self, name: &str, value: Option<impl ToString>) -> Self {
        value.map_or(Self(self.0.clone()), |value| Self(format!("{} {name}={}", self.0, value.to_string())))
    }

    fn count(self, name: &str, count: u32) -> Self {
        self.field(name, Some(count).filter(|&count| count > 0))
    }

    fn text(self, name: &str, text: Option<Text>) -> Self {
        let text = text.map(|text| text.take(usize::MAX).text).filter(|text| !text.is_empty());
        self.field(name, text.map(|text| format!("{text:?}")))
    }

    fn flag(self, name: &str, is_set: bool) -> Self {
        if is_set { Self(format!("{} {name}", self.0)) } else { self }
    }
}

fn fact_line(fact: Fact) -> Line {
    match fact {
        Fact::Session(info) => Line::new("Session")
            .field("title", info.title)
            .field("cwd", info.cwd)
            .field("permission_mode", info.permission_mode),
        Fact::SessionStart => Line::new("SessionStart"),
        Fact::SessionEnd => Line::new("SessionEnd"),
        Fact::SessionReplaced => Line::new("SessionReplaced"),
        Fact::Client(state) => Line::new("Client").word(state),
        Fact::Process { alive } => Line::new("Process").field("alive", Some(alive)),
        Fact::AtPrompt => Line::new("AtPrompt"),
        Fact::Describe(profile) => profile_line(profile),
        Fact::SameAs(id) => Line::new("SameAs").field("id", Some(id)),
        Fact::Token(_) => Line::new("Token"),
        Fact::PartOf { owner, call } => Line::new("PartOf").field("owner", Some(who_name(owner))).field("call", call),
        Fact::Start { cause, call } => Line::new("Start").word(cause).field("call", call),
        Fact::End(ending) => ending_line(ending),
        Fact::Message { kind, text } => Line(format!("{kind:?}")).word(text.take(usize::MAX).text),
        Fact::ToolStart(start) => {
            let line = Line(format!("ToolStart {}", start.name)).field("id", start.id).text("input", Some(start.input));
            let line = line.flag("implied", start.implied).flag("spawn", start.spawn.is_some());
            let spawn = start.spawn.unwrap_or_default();
            let line = line.field("name", spawn.name).field("type", spawn.agent_type).text("task", spawn.task);
            line.flag("background", spawn.background)
        }
        Fact::ToolEnd(end) => {
            let line = Line::new("ToolEnd").word(end.status).field("id", end.id).field("name", end.name);
            line.text("output", Some(end.output)).flag("implied", end.implied)
        }
        Fact::File(file) => {
            let line = Line::new("File").word(file.action).word(file.path).field("call", Some(file.call));
            line.text("old", file.old).text("new", file.new).text("diff", file.diff).flag("done", file.done)
        }
        Fact::Usage(usage) => usage_line(usage),
        Fact::Wait { kind, tool, call } => Line::new("Wait").word(kind).field("tool", tool).field("call", call),
        Fact::Answered(call) => Line::new("Answered").field("call", Some(call)),
        Fact::Resume => Line::new("Resume"),
        Fact::Background { task, running } => {
            Line::new("Background").field("task", Some(task)).field("running", Some(running))
        }
        Fact::Compacted => Line::new("Compacted"),
        Fact::ContextLimit(tokens) => Line::new("ContextLimit").word(tokens),
        Fact::Cost(cost) => {
            let reply = if let CostScope::Reply(id) = cost.scope { Some(id) } else { None };
            Line::new("Cost").word(cost.usd).field("model", cost.model).field("reply", reply)
        }
        Fact::Alive => Line::new("Alive"),
        Fact::Validated { passed, message } => {
            Line::new("Validated").field("passed", Some(passed)).text("message", Some(message))
        }
        Fact::Workflow(info) => Line::new("Workflow")
            .field("run", info.id.run)
            .field("task", info.id.task)
            .field("name", info.name)
            .field("call", info.call)
            .field("started_at", info.started_at)
            .field("phases", Some(info.phases.join(",")).filter(|phases| !phases.is_empty()))
            .field("member_count", info.member_count)
            .field("members_done", info.members_done)
            .field("outcome", info.outcome.map(|outcome| format!("{outcome:?}"))),
    }
}

fn profile_line(profile: Profile) -> Line {
    let role = profile.role.map(|role| match role {
        Role::Unprompted => "Unprompted",
        Role::Teammate => "Teammate",
        Role::Member => "Member",
        Role::Internal => "Internal",
    });
    Line::new("Describe")
        .field("name", profile.name)
        .field("fallback_name", profile.fallback_name)
        .field("type", profile.agent_type)
        .field("model", profile.model)
        .text("task", profile.task)
        .field("parent", profile.parent.map(actor_name))
        .field("call", profile.call)
        .field("role", role)
        .field("workflow", profile.workflow.and_then(|id| id.run.or(id.task)))
        .field("phase", profile.phase)
        .flag("background", profile.background)
        .flag("with_end", profile.with_end)
}

/// The reason is shown only where it is not the usual one for the outcome and the witness.
fn ending_line(ending: Ending) -> Line {
    let is_unusual = ending.reason != Ending::new(ending.outcome, ending.witness).reason;
    Line::new("End")
        .word(ending.outcome)
        .word(ending.witness)
        .field("reason", is_unusual.then(|| format!("{:?}", ending.reason)))
        .text("result", ending.result)
        .text("error", ending.error)
        .field("call", ending.call)
        .field("duration", ending.duration)
        .flag("turn_only", ending.turn_only)
}

fn usage_line(usage: Usage) -> Line {
    Line::new("Usage")
        .field("id", usage.id)
        .field("model", usage.model)
        .count("input", usage.input)
        .count("output", usage.output)
        .count("cache_read", usage.cache_read)
        .count("cache_write", usage.cache_write)
        .count("cache_write_1h", usage.cache_write_1h)
        .flag("inexact", !usage.exact)
        .flag("fast", usage.fast)
        .flag("shared", usage.shared)
        .flag("aside", usage.aside)
}

/// An object with the members of both, for building records.
pub(in crate::readers) fn with(mut base: serde_json::Value, more: serde_json::Value) -> serde_json::Value {
    if let (Some(base), serde_json::Value::Object(more)) = (base.as_object_mut(), more) {
        base.extend(more);
    }
    base
}
