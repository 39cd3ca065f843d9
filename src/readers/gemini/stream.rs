//! `--output-format stream-json`. It has the main agent alone, so a subagent is no more than the call that started it.

use super::tools::Call;
use crate::event::{Actor, Cause, Ending, Fact, Profile, Role, Text, ToolEnd, Usage, When, Who, Witness};
use crate::readers::shared::deltas::Deltas;
use crate::readers::{Out, Reader, usage_with_cache_in_input};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Status, ToolStatus};
use std::collections::BTreeSet;

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Stream>::default()
}

#[derive(Default)]
struct Stream {
    /// Only the first line names it.
    session: Option<String>,
    run: Run,
}

#[derive(Default)]
struct Run {
    /// The reply that is being streamed, and when its latest piece came.
    reply: Option<(Deltas, When)>,
    /// The open calls that have started a subagent.
    spawning: BTreeSet<String>,
    has_subagents: bool,
}

impl Reader for Stream {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, kind = "type", session = "session_id", timestamp = "timestamp", call = "tool_id");
        let kind = kind.tag();
        let has = |key| record.get(key).is_some();
        let is_ours = match kind {
            b"init" => session.is_string() && has("model"),
            b"tool_use" | b"tool_result" => call.is_some(),
            _ if self.session.is_none() || session.is_some() => false,
            b"message" => has("role") && has("content"),
            b"error" => has("severity"),
            b"result" => has("status"),
            _ => false,
        };
        if !is_ours || !timestamp.is_some() {
            return false;
        }
        out.date(timestamp);
        // The stored chat has the same under other ids.
        out.header.echo = true;
        if kind == b"init" {
            *self = Self { session: session.str().map(Into::into), run: Run::default() };
        }
        match &self.session {
            Some(session) => self.run.read(kind, Who::main(session), record, out),
            None => out.missing_id("a Gemini event has no init with a session_id before it"),
        }
        true
    }
}

impl Run {
    fn read(&mut self, kind: &[u8], main: Who, record: Value, out: &mut Out) {
        if kind == b"message" && record.get("role").is("assistant") {
            let is_first = self.reply.is_none();
            let (text, when) = self.reply.get_or_insert_default();
            *when = out.header.when;
            if text.push(record.get("content"), out) || is_first {
                out.emit(main, Fact::Alive);
            }
            return;
        }
        let reply = self.reply.take();
        if let Some((text, when)) = &reply {
            let now = std::mem::replace(&mut out.header.when, *when);
            out.say(main, EntryKind::Text, text.text(record));
            out.header.when = now;
        }
        let (id, error) = (record.get("tool_id").str().unwrap_or_default(), record.get("error").get("message"));
        let (child, has_failed) = (main.other(Actor::OfCall(id)), record.get("status").is("error"));
        let failed = |witness| Ending::new(Status::Failed, witness).saying(Text::given(error));
        match kind {
            b"init" => {
                out.emit(main, Fact::Describe(Profile { model: record.get("model").str(), ..Profile::default() }));
                out.emit(main, Fact::SessionStart);
            }
            b"message" => out.say(main, EntryKind::Prompt, Text::of(record.get("content"))),
            b"tool_use" => {
                let call = Call {
                    id,
                    tool: record.get("tool_name").str().unwrap_or("unknown"),
                    input: record.get("parameters"),
                };
                call.start(main, false, out);
                if call.starts_subagent() {
                    self.has_subagents = true;
                    self.spawning.insert(id.into());
                    out.emit(child, Fact::Describe(call.profile()));
                    out.start(child, Cause::Start);
                }
            }
            b"tool_result" => {
                // The call of a subagent that failed is a success too.
                if self.spawning.remove(id) {
                    // The call was refused, so what was taken for its subagent never ran.
                    if matches!(
                        record.get("error").get("type").tag(),
                        b"invalid_tool_params" | b"tool_not_registered" | b"policy_violation"
                    ) {
                        out.emit(child, Fact::Describe(Profile { role: Some(Role::Internal), ..Profile::default() }));
                    }
                    let over = Ending::new(Status::Completed, Witness::Metadata);
                    out.emit(child, Fact::End(if has_failed { failed(Witness::Parent) } else { over }));
                }
                let status = if has_failed { ToolStatus::Error } else { ToolStatus::Ok };
                let output = Text::of(error.or(record.get("output")));
                out.emit(main, Fact::ToolEnd(ToolEnd { id: Some(id), name: None, status, output, implied: false }));
            }
            b"error" => {
                let kind = if record.get("severity").is("error") { EntryKind::Error } else { EntryKind::Notice };
                out.say(main, kind, Text::of(record.get("message")));
            }
            _ => {
                self.count(main, record.get("stats"), out);
                let answer = reply.as_ref().map(|(text, _)| text.text(record));
                let ending = match record.get("error").get("type").tag() {
                    b"FatalCancellationError" | b"FatalTurnLimitedError" => {
                        Ending::new(Status::Stopped, Witness::Runtime)
                    }
                    _ if has_failed => failed(Witness::Runtime),
                    _ => Ending::new(Status::Completed, Witness::Runtime).saying(answer),
                };
                for call in self.spawning.iter().filter(|_| ending.outcome == Status::Stopped) {
                    out.emit(main.other(Actor::OfCall(call)), Fact::End(Ending::new(Status::Stopped, Witness::Parent)));
                }
                out.emit(main, Fact::End(ending));
                out.emit(main, Fact::SessionEnd);
            }
        }
    }

    /// The totals are of all agents. Thoughts are only in `total_tokens`.
    fn count(&self, main: Who, stats: Value, out: &mut Out) {
        let by_model = stats.get("models").members().map(|counts| (Some(counts.key()), counts));
        let whole = (stats.is_object() && !stats.get("models").is_object()).then_some((None, stats));
        for (model, counts) in by_model.chain(whole) {
            fields!(
                counts,
                total = "total_tokens",
                input = "input_tokens",
                output = "output_tokens",
                cached = "cached"
            );
            let usage = usage_with_cache_in_input([input, output, cached, counts.missing()]);
            let output = usage.output.max(total.count().unwrap_or(0).saturating_sub(input.count().unwrap_or(u32::MAX)));
            let id = format!(
                "{}:{}:{}",
                main.session.unwrap_or_default(),
                out.time().unwrap_or(0),
                model.unwrap_or_default()
            );
            let usage = Usage { id: Some(&id), model, output, shared: self.has_subagents, aside: true, ..usage };
            out.emit(main, Fact::Usage(usage));
        }
    }
}
