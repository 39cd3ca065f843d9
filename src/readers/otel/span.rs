//! One span, in any of the spellings that exporters use, and what kind of work it stands for.

use super::attributes::Attributes;
use crate::event::{Actor, Text, When, Who};
use crate::hash::Key;
use crate::scan::Value;
use base64::prelude::{BASE64_STANDARD, Engine};

const TRACE_ID_BYTES: usize = 16;
const SPAN_ID_BYTES: usize = 8;

/// The endings of the error types with which runtimes cancel work.
const CANCELLATIONS: [&str; 6] =
    ["CancelledError", "KeyboardInterrupt", "AbortError", "OperationCanceledException", "cancelled", "aborted"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Agent,
    ModelCall,
    Tool,
    /// Other work of an agent framework: a chain, a turn, a guardrail.
    Step,
    /// Nothing says that it concerns an agent: an HTTP request, for one.
    Other,
}

pub(super) struct Span<'a> {
    record: Value<'a>,
    pub trace: &'a str,
    /// `TRACE-SPAN`, as in a `traceparent`, since a span's own id is unique only in its trace.
    pub id: &'a str,
    pub parent: Option<&'a str>,
    /// The session that it names, else its trace. Only a root has the last word on that.
    pub session: &'a str,
    pub name: &'a str,
    pub kind: Kind,
    pub start: When,
    pub end: When,
    pub attributes: Attributes<'a>,
}

pub(super) struct Failure<'a> {
    pub is_cancellation: bool,
    pub message: Option<Text<'a>>,
}

impl<'a> Span<'a> {
    pub fn new(record: Value<'a>) -> Option<Self> {
        let first = |keys: [&str; 3]| keys.iter().fold(record.missing(), |found, key| found.or(record.get(key)));
        let ids = record.get("context").or(record);
        let trace = record.keep(hex_id(ids.get("traceId").or(ids.get("trace_id")), TRACE_ID_BYTES)?);
        let in_trace = |id| hex_id(id, SPAN_ID_BYTES).map(|id| record.keep(format!("{trace}-{id}")));
        let attributes = Attributes::of(record);
        let is_dated = !super::export::has_stand_in_times(&attributes);
        // Protobuf cannot tell a time of zero from none.
        let when = |time: Value| time.time().filter(|&time| time > 0 && is_dated).map_or(When::Timeless, When::Stated);
        // pydantic-ai gives each subagent a conversation of its own.
        let session = attributes.first(&["session.id", "pydantic_ai.root_conversation_id", "gen_ai.conversation.id"]);
        Some(Self {
            record,
            trace,
            id: in_trace(ids.get("spanId").or(ids.get("span_id")))?,
            parent: in_trace(first(["parentSpanId", "parent_span_id", "parent_id"])),
            session: session.str().unwrap_or(trace),
            name: record.get("name").str().unwrap_or("unknown"),
            kind: kind_of(&attributes),
            start: when(first(["startTimeUnixNano", "start_time_unix_nano", "start_time"])),
            end: when(first(["endTimeUnixNano", "end_time_unix_nano", "end_time"])),
            attributes,
        })
    }

    pub fn get(&self, key: &str) -> Value<'a> {
        self.attributes.get(key)
    }

    pub fn key(&self) -> Key {
        Key::of(self.id)
    }

    pub fn main(&self) -> Who<'a> {
        Who::main(self.session)
    }

    pub fn as_part(&self) -> Who<'a> {
        self.main().other(Actor::Part(self.id))
    }

    /// Whoever its parent belongs to. A root is the main agent's.
    pub fn in_parent(&self) -> Who<'a> {
        self.main().other(self.parent.map_or(Actor::Main, Actor::Part))
    }

    /// The agent whose work it is. pydantic-ai names a subagent's run on its spans, which shows it while it runs.
    pub fn owner(&self) -> Who<'a> {
        let is_of_subagent = self.get("pydantic_ai.root_conversation_id").is_some() && self.parent.is_some();
        let run = self.get("gen_ai.agent.call.id").str().filter(|_| is_of_subagent);
        run.map_or(self.in_parent(), |run| self.main().other(Actor::Global(run)))
    }

    /// Its name without the operation that the GenAI conventions put first.
    pub fn subject(&self) -> Option<&'a str> {
        let operation = self.get("gen_ai.operation.name").str().unwrap_or_default();
        let subject = self.name.strip_prefix(operation).and_then(|rest| rest.strip_prefix(' '));
        subject.or((self.name != operation).then_some(self.name))
    }

    pub fn model(&self) -> Option<&'a str> {
        model_of(&self.attributes).str()
    }

    /// The attributes of its last event of this name.
    pub fn event(&self, name: &str) -> Attributes<'a> {
        let events = self.record.get("events").or(self.record.get("span_events")).items();
        Attributes::of(events.filter(|event| event.get("name").is(name)).last().unwrap_or(self.record.missing()))
    }

    pub fn failure(&self) -> Option<Failure<'a>> {
        let status = self.record.get("status");
        let code = status.get("code").or(status.get("status_code")).str();
        if !matches!(code, Some("2" | "STATUS_CODE_ERROR" | "ERROR")) {
            return None;
        }
        let exception = self.event("exception");
        let kinds = [self.get("error.type"), self.get("error_class"), exception.get("exception.type")];
        let is_cancellation = |kind: &str| CANCELLATIONS.iter().any(|ending| kind.ends_with(ending));
        let messages = [status.get("message"), status.get("description"), exception.get("exception.message")];
        Some(Failure {
            is_cancellation: kinds.iter().any(|kind| kind.str().is_some_and(is_cancellation)),
            message: messages.into_iter().chain(kinds).find(|message| message.str().is_some()).map(Text::of),
        })
    }
}

fn model_of<'a>(attributes: &Attributes<'a>) -> Value<'a> {
    attributes.first(&["gen_ai.response.model", "gen_ai.request.model", "llm.model_name"])
}

/// What the GenAI conventions, OpenInference or OpenLLMetry call the span's work.
pub(super) fn operations<'a>(attributes: &Attributes<'a>) -> impl Iterator<Item = &'a [u8]> {
    let keys = ["gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind", "llm.request.type"];
    keys.into_iter().map(|key| attributes.get(key).tag()).filter(|operation| !operation.is_empty())
}

fn kind_of(attributes: &Attributes) -> Kind {
    let known = operations(attributes).find_map(|operation| match operation {
        b"invoke_agent" | b"AGENT" | b"agent" => Some(Kind::Agent),
        b"execute_tool" | b"agent_handoff" | b"TOOL" | b"tool" => Some(Kind::Tool),
        b"chat" | b"generate_content" | b"text_completion" | b"completion" | b"LLM" => Some(Kind::ModelCall),
        b"embeddings" | b"embedding" | b"EMBEDDING" => Some(Kind::ModelCall),
        _ => None,
    });
    match known {
        Some(kind) => kind,
        None if operations(attributes).next().is_some() => Kind::Step,
        None if model_of(attributes).is_some() => Kind::ModelCall,
        None => Kind::Other,
    }
}

/// An id of `len` bytes in lower-case hexadecimal. Protobuf's own JSON has base64, and Tempo drops leading zeros.
fn hex_id(id: Value, len: usize) -> Option<String> {
    let text = id.str()?;
    let digits = text.strip_prefix("0x").unwrap_or(text);
    let hex = if digits.len() <= 2 * len && digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        "0".repeat(2 * len - digits.len()) + &digits.to_ascii_lowercase()
    } else {
        super::protobuf::hex(&BASE64_STANDARD.decode(text).ok().filter(|bytes| bytes.len() == len)?)
    };
    // An id of all zeros means none.
    hex.bytes().any(|digit| digit != b'0').then_some(hex)
}
