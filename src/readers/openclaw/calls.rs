//! Tool calls. Every client gets each as an `item`, and a subscriber gets it again as a `tool`, with arguments and result.

use crate::event::{Channel, Fact, FileAction, FileUse, Spawn, Text, ToolEnd, ToolStart, WaitKind, Who};
use crate::hash::{Key, KeyMap, KeySet};
use crate::readers::Out;
use crate::readers::shared::patch;
use crate::scan::Value;
use crate::view::ToolStatus;

const SPAWN: &str = "sessions_spawn";

/// The tool that only calls another from the catalogue, which is then told as a call of its own.
const WRAPPER: &str = "tool_call";

#[derive(Default)]
pub(super) struct Calls {
    /// For each call id, the run that used it first.
    callers: KeyMap<Key>,
    /// The calls that another ran inside, by `wrapper_key`.
    wrappers: KeySet,
}

/// A child that a call has started.
pub(super) struct Accepted<'a> {
    pub key: &'a str,
    pub run: Option<&'a str>,
    pub call: Option<&'a str>,
}

impl Calls {
    pub fn start(&mut self, who: Who, run: &str, event: Value, out: &mut Out) {
        let data = event.get("data");
        self.note_wrapper(run, data);
        if data.get("name").is(WRAPPER) {
            return out.emit(who, Fact::Alive);
        }
        out.header.channel = channel_of(event);
        let (id, name, args) = (self.id(run, data), data.get("name").str().unwrap_or("unknown"), data.get("args"));
        let spawn = (name == SPAWN && args.is_some()).then(|| Spawn {
            name: args.get("label").str(),
            agent_type: args.get("agentId").str(),
            task: Text::given(args.get("task")),
            background: true,
        });
        let changes = patch::changes(args.get("input").str().filter(|_| name == "apply_patch").unwrap_or_default());
        let input = patch::summary(&changes, args).unwrap_or_else(|| Text::arguments(args.or(data.get("meta"))));
        out.emit(who, Fact::ToolStart(ToolStart { id, name, input, spawn, implied: false }));
        if let Some(call) = id {
            changes.iter().for_each(|change| change.emit(who, call, args, out));
            use_file(who, call, name, args, out);
        }
        if name == "ask_user" {
            out.emit(who, Fact::Wait { kind: WaitKind::Question, tool: Some(name), call: id });
        }
    }

    /// Returns the child, if the result is the receipt of a spawn.
    pub fn end<'a>(&mut self, who: Who, run: &str, event: Value<'a>, out: &mut Out) -> Option<Accepted<'a>> {
        let data = event.get("data");
        let (name, result) = (data.get("name"), data.get("result"));
        self.note_wrapper(run, data);
        if name.is(WRAPPER) && self.wrappers.contains(&wrapper_key(run, data.get("toolCallId").tag())) {
            out.emit(who, Fact::Alive);
            return None;
        }
        out.header.channel = channel_of(event);
        let id = self.id(run, data);
        // Nothing ran inside it, as when it asks for a tool that does not exist.
        if name.is(WRAPPER) {
            let input = Text::of(data.get("meta"));
            out.emit(who, Fact::ToolStart(ToolStart { id, name: WRAPPER, input, spawn: None, implied: true }));
        }
        let mut failed = data.get("isError").is_true() || data.get("status").is("failed");
        let receipt = result.get("details").or(result.get("content").strings().next().unwrap_or(result));
        let accepted = name.is(SPAWN).then_some(receipt).and_then(|receipt| {
            receipt.embedded(|receipt| {
                failed |= matches!(receipt.get("status").tag(), b"forbidden" | b"error");
                let kept = |field| receipt.get(field).str().map(|text| data.keep(text.into()));
                let key = kept("childSessionKey").filter(|_| receipt.get("status").is("accepted"))?;
                Some(Accepted { key, run: kept("runId"), call: id })
            })
        });
        let status = if failed { ToolStatus::Error } else { ToolStatus::Ok };
        let output = Text::of(result.get("content").or(result).or(data.get("error")));
        out.emit(who, Fact::ToolEnd(ToolEnd { id, name: name.str(), status, output, implied: false }));
        accepted
    }

    /// Some model providers number their calls afresh in each run. An id that another run has used gets a prefix.
    pub fn id<'a>(&mut self, run: &str, data: Value<'a>) -> Option<&'a str> {
        let id = data.get("toolCallId").str()?;
        let is_first = *self.callers.entry(Key::of(id)).or_insert(Key::of(run)) == Key::of(run);
        Some(if is_first { id } else { data.keep([run, "/", id].concat()) })
    }

    /// An item does not name the call that it runs in, but its id is `tool_search_code:<that call>:<tool>:<number>`.
    fn note_wrapper(&mut self, run: &str, data: Value) {
        let in_id = || {
            let rest = data.get("toolCallId").str()?.strip_prefix("tool_search_code:")?;
            rest.rsplit_once(':')?.0.strip_suffix(data.get("name").str()?)
        };
        if let Some(wrapper) = data.get("parentToolCallId").str().or_else(in_id) {
            self.wrappers.insert(wrapper_key(run, wrapper.as_bytes()));
        }
    }
}

/// The same for an id and for its form inside another, where its punctuation is replaced and its length limited.
fn wrapper_key(run: &str, id: &[u8]) -> Key {
    let letters: Vec<_> = id.iter().copied().filter(u8::is_ascii_alphanumeric).take(64).collect();
    Key::of(run).and(letters)
}

/// A `tool` event holds what the session's transcript does, and outranks the `item` that sums it up.
fn channel_of(event: Value) -> Channel {
    if event.get("stream").is("tool") { Channel::Record } else { Channel::Stream }
}

fn use_file(who: Who, call: &str, tool: &str, args: Value, out: &mut Out) {
    let Some(path) = args.get("path").or(args.get("file_path")).str() else { return };
    let file = |action| FileUse::new(call, path, action);
    match tool {
        "read" => out.emit(who, Fact::File(file(FileAction::Read))),
        "write" => {
            out.emit(who, Fact::File(FileUse { new: Text::given(args.get("content")), ..file(FileAction::Write) }))
        }
        "edit" => {
            let edits = args.get("edits");
            for edit in edits.items().chain((!edits.is_array()).then_some(args)) {
                let old = Text::given(edit.get("oldText").or(edit.get("old_string")));
                let new = Text::given(edit.get("newText").or(edit.get("new_string")));
                out.emit(who, Fact::File(FileUse { old, new, ..file(FileAction::Edit) }));
            }
        }
        _ => {}
    }
}
