//! The `assistant` and `user` lines that transcripts and the stream share.

use super::notification;
use super::tools::{self, Outcome, Tool};
use crate::event::{Actor, Cause, Channel, Ending, Fact, Profile, Role, Text, ToolEnd, Usage, Who, Witness};
use crate::hash::{Key, KeyMap, fingerprint};
use crate::readers::Out;
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Status, ToolStatus};

const INTERRUPTED: &str = "[Request interrupted by user";
const WORKFLOW_PREAMBLE: &str = "[Workflow harness";
/// How the client's own remarks begin when it writes them in the user's name.
const REMARKS: [&str; 5] = ["<command-", "<local-command-", "<bash-", "<system-reminder>", "Caveat: "];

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
    /// The open calls whose results tell of subagents.
    calls: KeyMap<OpenCall>,
    /// What the usage that was last told came from. Each line of a reply repeats it.
    told: ([Vec<u8>; 2], bool, Channel),
}

#[derive(Clone, Copy)]
struct OpenCall {
    tool: Tool,
    /// The call says that it does not run in the background.
    waits: bool,
}

impl Messages {
    pub fn assistant(&mut self, line: &Line, out: &mut Out) {
        fields!(line.message, id = "id", model = "model", content = "content", stop = "stop_reason", counts = "usage");
        let who = line.who;
        if line.api_error {
            out.emit(who, Fact::Message { kind: EntryKind::Error, text: Text::of(content) });
            return out.emit(who, Fact::End(Ending::new(Status::Failed, Witness::Itself).saying(Text::given(content))));
        }
        if model.is("<synthetic>") {
            return out.emit(who, Fact::Message { kind: EntryKind::Notice, text: Text::of(content) });
        }
        let is_news = counts.is_object() && self.is_new_usage(id, counts, stop.is_some(), out.header.channel);
        if is_news {
            out.emit(
                who,
                Fact::Usage(Usage { id: id.str(), model: model.str(), ..usage(counts, stop.is_some(), false) }),
            );
        }
        let (mut said, mut called) = (content.is_string(), false);
        let text = || Fact::Message { kind: EntryKind::Text, text: Text::of(content) };
        if said {
            out.emit(who, text());
        }
        for block in content.items() {
            fields!(block, kind = "type", id = "id", name = "name", input = "input");
            if kind.is("tool_use") {
                called = true;
                let tool = Tool::named(name);
                if tool != Tool::Other {
                    let waits = input.get("run_in_background").bool() == Some(false);
                    self.calls.insert(Key::of(id.tag()), OpenCall { tool, waits });
                }
                out.emit(who, tools::start(id, name, input, false));
            } else if kind.is("text") && block.get("text").is_string() && !std::mem::replace(&mut said, true) {
                out.emit(who, text());
            }
        }
        let witness = match stop.tag() {
            _ if !said && !called && !is_news => return out.emit(who, Fact::Alive),
            _ if !said || called => return,
            b"end_turn" | b"stop_sequence" => Witness::Itself,
            b"" if line.may_hide_end => Witness::Guess,
            _ => return,
        };
        let reply = id.is_string().then(|| fingerprint(0, id.tag()));
        out.emit(
            who,
            Fact::End(Ending { reply, ..Ending::new(Status::Completed, witness).saying(Text::given(content)) }),
        );
    }

    fn is_new_usage(&mut self, id: Value, counts: Value, is_final: bool, channel: Channel) -> bool {
        let ([known_id, known_counts], was_final, known_channel) = &mut self.told;
        let is_known = (*was_final, *known_channel) == (is_final, channel) && id.is_string() && id.is_written(known_id);
        if is_known && counts.is_written(known_counts) {
            return false;
        }
        (*was_final, *known_channel) = (is_final, channel);
        for (known, value) in [(known_id, id), (known_counts, counts)] {
            known.clear();
            known.extend_from_slice(if value.raw().len() < 2_000 { value.raw() } else { b"" });
        }
        true
    }

    pub fn user(&mut self, line: &Line, out: &mut Out) {
        let content = line.message.get("content");
        let mut has_results = false;
        for block in content.items().filter(|block| block.get("type").is("tool_result")) {
            // The data belongs to the line's first result.
            let data = if std::mem::replace(&mut has_results, true) { block.missing() } else { line.tool_data };
            self.tool_result(line, block, data, out);
        }
        if !has_results && content.is_some() {
            user_text(line, content, out);
        }
    }

    fn tool_result(&mut self, line: &Line, block: Value, data: Value, out: &mut Out) {
        fields!(block, id = "tool_use_id", text = "content", is_error = "is_error");
        let was_cut = |notes: Value, ended, denied| {
            notes.get(ended).is("stopped_during_run") || notes.get(denied).is("interrupted")
        };
        let interrupted = || {
            let mut streamed =
                line.record.get("tool_result_meta").items().filter(|meta| meta.get("id").tag() == id.tag());
            was_cut(line.record, "toolCallEnded", "toolDenialKind")
                || streamed.any(|meta| was_cut(meta, "call_ended", "non_execution_kind"))
                || text.text(INTERRUPTED.len()).text == INTERRUPTED
        };
        let status = match is_error.is_true() {
            true if interrupted() => ToolStatus::Interrupted,
            true => ToolStatus::Error,
            false => ToolStatus::Ok,
        };
        let tracked = (!self.calls.is_empty()).then(|| self.calls.remove(&Key::of(id.tag()))).flatten();
        let tool = tracked.map_or_else(|| Tool::by_result(data), |call| call.tool);
        let waited = tracked.is_some_and(|call| call.waits);
        let id = id.str();
        tools::result(line.who, tool, &Outcome { call: id, status, data, text, waited }, out);
        // The text of a subagent's result is wrapped in notes for the model.
        let output = Text::of(if tool == Tool::Spawn { data.get("content").or(text) } else { text });
        out.emit(line.who, Fact::ToolEnd(ToolEnd { id, name: None, status, output, implied: false }));
        if line.who.agent != Actor::Main && line.record.get("toolEndsTurn").is_true() {
            out.emit(line.who, Fact::End(Ending::new(Status::Completed, Witness::Itself)));
        }
    }
}

/// A `delta` may leave out the counts that did not change.
pub(super) fn usage<'a>(counts: Value, is_final: bool, delta: bool) -> Usage<'a> {
    fields!(
        counts,
        input = "input_tokens",
        output = "output_tokens",
        read = "cache_read_input_tokens",
        write = "cache_creation_input_tokens",
        writes = "cache_creation",
    );
    let mut exact = is_final && (delta || (input.is_some() && output.is_some()));
    let mut count = |value: Value| {
        let count = value.count();
        exact &= count.is_some() || !value.is_some();
        count.unwrap_or(0)
    };
    let [input, output, cache_read, cache_write] = [input, output, read, write].map(&mut count);
    let cache_write_1h = count(writes.get("ephemeral_1h_input_tokens"));
    Usage { input, output, cache_read, cache_write, cache_write_1h, exact, ..Usage::default() }
}

fn user_text(line: &Line, content: Value, out: &mut Out) {
    fields!(line.record, origin = "origin", meta = "isMeta", summary = "isCompactSummary", synthetic = "isSynthetic");
    let (who, origin, text) = (line.who, origin.get("kind"), Text::of(content));
    let is_subagent = who.agent != Actor::Main;
    let start = |cause| Fact::Start { cause, call: None };
    let opening = content.text(INTERRUPTED.len()).text;

    // A subagent's task is written by another agent, so whatever it looks like, it is only a task.
    if is_subagent && line.opens {
        out.emit(who, start(Cause::Start));
        if opening == "Warmup" && !line.message.get("content").is_array() {
            out.emit(who, Fact::Describe(Profile { role: Some(Role::Internal), ..Profile::default() }));
        }
        let text = if opening.starts_with(WORKFLOW_PREAMBLE) { member_task(content) } else { text };
        return out.emit(who, Fact::Message { kind: EntryKind::Prompt, text });
    }
    // Outside its own transcript, nothing tells its task from its other lines.
    let may_be_task = is_subagent && out.header.channel != Channel::Record;
    let from_client =
        origin.is("task-notification") || !(may_be_task || origin.is_some() || line.record.get("turnOrigin").is_some());
    if from_client && notification::read(who, content, true, out) {
        return;
    }
    let is_bare = || matches!(content.text(64).text.strip_prefix(INTERRUPTED), Some("]" | " for tool use]"));
    if opening == INTERRUPTED && (!may_be_task || is_bare()) {
        out.emit(who, Fact::Message { kind: EntryKind::Notice, text });
        out.emit(who, Fact::End(Ending::new(Status::Stopped, Witness::Itself)));
    } else if summary.is_true() || synthetic.is_true() || (meta.is_true() && !origin.is("coordinator")) {
        // Context for the model, which nobody said.
    } else if REMARKS.iter().any(|remark| opening.starts_with(remark)) && content.strings().nth(1).is_none() {
        out.emit(who, Fact::Message { kind: EntryKind::Notice, text });
    } else {
        // The stream shows a subagent's task as a line like any other, and tells its starts in lines of their own.
        if is_subagent && !may_be_task {
            out.emit(who, start(Cause::Continuation));
        }
        out.emit(who, Fact::Message { kind: EntryKind::Prompt, text });
    }
}

/// A workflow member's task is indented below a line of preamble.
fn member_task(content: Value) -> Text {
    let whole = content.text(usize::MAX).text;
    match whole.split_once("\n  ") {
        Some((_, task)) => Text::derived(task.replace("\n  ", "\n"), content),
        None => Text::of(content),
    }
}
