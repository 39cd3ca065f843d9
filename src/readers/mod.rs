//! One module for each format: records in, neutral events out. Only these know a producer.

mod ag_ui;
mod agentmux;
mod arawn;
pub(crate) mod classify;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod openclaw;
mod opencode;
mod otel;
mod ouroboros;
mod shared;
mod swarmlens;

pub(crate) use otel::Framing;
pub use otel::otlp_to_json;

use crate::event::{Actor, Cause, Directive, Fact, Header, Sink, Text, ToolStart, Usage, When, Who};
use crate::scan::Value;
use crate::view::{DiagnosticCode, EntryKind, Millis};
use shared::wrapper::Wrapper;
use std::sync::Arc;

const COMPACTED: &str = "Conversation compacted";

/// Reads one format from one source, and keeps what it must remember between records.
trait Reader: Send {
    /// Says whether the record is of this format. No two formats claim one record, and a reader emits nothing for a
    /// record that it does not claim.
    fn read(&mut self, record: Value, out: &mut Out) -> bool;

    /// Whether a new reader that is given the `memory` would make the same of the records that follow as this one.
    fn can_resume(&self) -> bool {
        false
    }

    /// The part of what it remembers that outlasts it, if it has one.
    fn memory(&mut self) -> Option<&mut ReaderMemory> {
        None
    }
}

/// What a reader takes over when it goes on with a source that another one began. It is saved with the model.
#[derive(Clone, Copy, Default)]
pub(crate) struct ReaderMemory {
    /// The latest time of any record.
    pub latest: Option<crate::view::Millis>,
    /// The client runs in a terminal, where one process can go through several sessions.
    pub is_interactive: bool,
}

/// Makes a reader for the source with this name, which for a file is its path.
type NewReader = fn(&str) -> Box<dyn Reader>;

/// Each format's name, its producer and its reader.
const FORMATS: &[(&str, &str, NewReader)] = &[
    ("claude-transcript", "claude-code", claude::transcript::reader),
    ("claude-hooks", "claude-code", claude::hooks::reader),
    ("claude-stream-json", "claude-code", claude::stream::reader),
    ("claude-live-state", "claude-code", claude::live_state::reader),
    ("codex-rollout", "codex", codex::rollout::reader),
    ("codex-hooks", "codex", codex::hooks::reader),
    ("codex-app-server", "codex", codex::app_server::reader),
    ("codex-exec", "codex", codex::exec::reader),
    ("ag-ui", "ag-ui", ag_ui::reader),
    ("opencode-events", "opencode", opencode::events::reader),
    ("opencode-run", "opencode", opencode::run::reader),
    ("opencode-export", "opencode", opencode::export::reader),
    ("gemini-chat", "gemini-cli", gemini::chat::reader),
    ("gemini-stream-json", "gemini-cli", gemini::stream::reader),
    ("gemini-hooks", "gemini-cli", gemini::hooks::reader),
    ("copilot-events", "copilot-cli", copilot::reader),
    ("openclaw", "openclaw", openclaw::reader),
    ("otlp", "opentelemetry", otel::reader),
    ("arawn", "arawn", arawn::reader),
    ("ouroboros", "ouroboros", ouroboros::reader),
    ("agentmux", "agentmux", agentmux::reader),
    ("swarmlens", "swarmlens", swarmlens::reader),
];

/// An input format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format(usize);

/// A format as it passes between the threads of one build.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Format")]
pub(crate) struct FormatIndex(usize);

impl Format {
    /// The format with this name, such as `claude-hooks`.
    pub fn named(name: &str) -> Option<Self> {
        Self::names().position(|known| known == name).map(Self)
    }

    /// The names of all formats.
    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|&(name, ..)| name)
    }

    /// The name of this format.
    pub fn name(self) -> &'static str {
        FORMATS[self.0].0
    }

    /// The program or standard that writes this format, such as `claude-code`.
    pub fn producer(self) -> &'static str {
        FORMATS[self.0].1
    }
}

/// Whether a producer's tool does nothing but wait for subagents or background work.
pub(crate) fn awaits_agents(producer: &str, tool: &str) -> bool {
    matches!(
        (producer, tool),
        ("claude-code", "TaskOutput" | "AgentOutputTool")
            | ("codex", "wait" | "wait_agent")
            | ("copilot-cli", "read_agent")
            | ("openclaw", "sessions_yield")
    )
}

/// Where a reader puts its events.
struct Out<'s> {
    header: Header,
    sink: &'s mut dyn Sink,
}

impl Out<'_> {
    fn emit(&mut self, who: Who, fact: Fact) {
        self.sink.event(&self.header, who, fact);
    }

    fn say(&mut self, who: Who, kind: EntryKind, text: Text) {
        self.emit(who, Fact::Message { kind, text });
    }

    /// Thinking that the producer withholds still shows that its agent is there.
    fn think(&mut self, who: Who, text: Value) {
        match Text::given(text).filter(|text| !text.take(size_of::<char>()).text.is_empty()) {
            Some(text) => self.say(who, EntryKind::Thinking, text),
            None => self.emit(who, Fact::Alive),
        }
    }

    fn start(&mut self, who: Who, cause: Cause) {
        self.emit(who, Fact::Start { cause, call: None });
    }

    /// Dates what follows by this value, if it is a time.
    fn date(&mut self, time: Value) {
        self.header.when = time.time().map_or(self.header.when, When::Stated);
    }

    fn time(&self) -> Option<Millis> {
        if let When::Stated(time) = self.header.when { Some(time) } else { None }
    }

    fn direct(&mut self, directive: Directive) {
        self.sink.directive(directive);
    }

    /// Refuses a record that lacks an id.
    fn missing_id(&mut self, message: &str) {
        self.sink.problem(DiagnosticCode::MissingId, message);
    }

    /// Tells that a reader has had to let go of something that it keeps between records.
    fn limit(&mut self, message: &str) {
        self.sink.problem(DiagnosticCode::ReaderLimit, message);
    }
}

impl<'a> Who<'a> {
    fn main(session: &'a str) -> Self {
        Self { session: Some(session), agent: Actor::Main }
    }

    /// A subagent whose session this record does not tell.
    fn global(id: &'a str) -> Self {
        Self { session: None, agent: Actor::Global(id) }
    }

    /// Another agent of the same session.
    fn other(self, agent: Actor<'a>) -> Self {
        Self { agent, ..self }
    }
}

fn tool_start<'a>(id: Value<'a>, name: Value<'a>, input: Value<'a>) -> ToolStart<'a> {
    let name = name.str().unwrap_or("unknown");
    ToolStart { id: id.str(), name, input: Text::arguments(input), spawn: None, implied: false }
}

/// Reads the counts under the keys for input, output, cache reads and cache writes. They are inexact if one is
/// bad, or if either of the first two is missing.
fn usage<'a>(counts: Value, keys: [&str; 4]) -> Usage<'a> {
    usage_of(keys.map(|key| counts.get(key)))
}

/// The same for counts that are not members of one object.
fn usage_of<'a>(counts: [Value; 4]) -> Usage<'a> {
    let mut exact = counts[..2].iter().all(|count| count.is_some());
    let [input, output, cache_read, cache_write] = counts.map(|value| {
        let count = value.count();
        exact &= count.is_some() || !value.is_some();
        count.unwrap_or(0)
    });
    Usage { input, output, cache_read, cache_write, exact, ..Usage::default() }
}

/// The same where the count of input includes what was read from the cache and written to it.
fn usage_with_cache_in_input<'a>(counts: [Value; 4]) -> Usage<'a> {
    let usage = usage_of(counts);
    Usage { input: usage.input.saturating_sub(usage.cache_read.saturating_add(usage.cache_write)), ..usage }
}

/// The readers of one source. Each record goes to the one that claims it, as it is or else out of its wrapper.
pub(crate) struct Readers {
    source: Arc<String>,
    readers: [Option<Box<dyn Reader>>; FORMATS.len()],
    /// The format of the last record that was claimed, which the next one most likely shares.
    latest: Format,
    latest_was_wrapped: bool,
    /// Which readers have claimed a record.
    has_claimed: [bool; FORMATS.len()],
    /// What a reader begins with.
    inherited: ReaderMemory,
}

impl Readers {
    pub fn new(source: Arc<String>) -> Self {
        Self {
            source,
            readers: [const { None }; _],
            latest: Format::default(),
            latest_was_wrapped: false,
            has_claimed: [false; _],
            inherited: ReaderMemory::default(),
        }
    }

    pub fn read(&mut self, format: Option<Format>, record: Value, sink: &mut dyn Sink) -> bool {
        if self.latest_was_wrapped && self.unwrap(format.or(Some(self.latest)), record, sink) {
            return true;
        }
        let claimed_as_is = self.offer(format, record, When::Missing, sink);
        self.latest_was_wrapped = !claimed_as_is && self.unwrap(format, record, sink);
        claimed_as_is || self.latest_was_wrapped
    }

    /// Whether the records that follow can be read without those so far.
    pub fn can_resume(&self) -> bool {
        let mut in_use =
            self.readers.iter().zip(self.has_claimed).filter_map(|(reader, used)| reader.as_ref().filter(|_| used));
        self.has_claimed.contains(&true) && in_use.all(|reader| reader.can_resume())
    }

    pub fn memory(&mut self) -> ReaderMemory {
        self.readers.iter_mut().flatten().find_map(|reader| reader.memory().copied()).unwrap_or(self.inherited)
    }

    /// Takes over from the readers of the records before. It comes before the first `read`.
    pub fn follow(&mut self, memory: ReaderMemory) {
        self.inherited = memory;
    }

    fn unwrap(&mut self, format: Option<Format>, record: Value, sink: &mut dyn Sink) -> bool {
        Wrapper::of(record)
            .is_some_and(|wrapper| wrapper.open(sink, |payload, when, sink| self.offer(format, payload, when, sink)))
    }

    /// Offers a record to the reader of `format`, or without one to each reader in turn.
    fn offer(&mut self, format: Option<Format>, record: Value, when: When, sink: &mut dyn Sink) -> bool {
        let (Format(first), tries) = format.map_or((self.latest, FORMATS.len()), |format| (format, 1));
        (first..first + tries).map(|index| index % FORMATS.len()).any(|index| {
            let reader = self.readers[index].get_or_insert_with(|| {
                let mut reader = FORMATS[index].2(&self.source);
                if let Some(memory) = reader.memory() {
                    *memory = self.inherited;
                }
                reader
            });
            let header = Header { format: Format(index), when, ..Header::default() };
            let claimed = reader.read(record, &mut Out { header, sink });
            if claimed {
                (self.latest, self.has_claimed[index]) = (Format(index), true);
            }
            claimed
        })
    }
}
