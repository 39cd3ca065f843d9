//! The files that a thread's patches change. It reads files with shell commands, which are not looked into.

use crate::event::{Fact, FileAction, FileUse, Text, Who};
use crate::readers::Out;
use crate::readers::shared::patch::{self, Change};
use crate::scan::Value;

pub(super) const PATCH_TOOL: &str = "apply_patch";

/// The changes that a call asks for. The patch is its whole input, or its one argument.
pub(super) fn requested<'a>(tool: &str, input: Value<'a>) -> Vec<Change<'a>> {
    let text = input.get("input").or(input.get("command")).or(input);
    if tool == PATCH_TOOL { patch::changes(text.str().unwrap_or_default()) } else { Vec::new() }
}

/// Emits the `changes` of an item or an event: a map by path in a rollout, and a list elsewhere.
pub(super) fn report(who: Who, call: &str, changes: Value, done: bool, out: &mut Out) {
    let by_path = changes.members().map(|change| (Some(change.key()), change));
    for (path, change) in by_path.chain(changes.items().map(|change| (change.get("path").str(), change))) {
        let Some(path) = path else { continue };
        let kind = change.get("kind").or(change);
        let text = Text::given(change.get("content").or(change.get("unified_diff")).or(change.get("diff")));
        let file = |path, action| FileUse { done, ..FileUse::new(call, path, action) };
        let file = match (kind.get("type").or(kind).tag(), kind.get("move_path").str()) {
            (b"add", _) => FileUse { new: text, ..file(path, FileAction::Write) },
            (b"delete", _) => FileUse { old: text, ..file(path, FileAction::Delete) },
            (_, None) => FileUse { diff: text, ..file(path, FileAction::Edit) },
            (_, Some(target)) => {
                out.emit(who, Fact::File(file(path, FileAction::Delete)));
                FileUse { diff: text, ..file(target, FileAction::Write) }
            }
        };
        out.emit(who, Fact::File(file));
    }
}
