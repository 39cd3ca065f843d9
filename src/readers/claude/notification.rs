//! The `<task-notification>` text by which an agent learns that a background task ended, and its older forms.

use super::markup::{element, unescape};
use super::outcome;
use crate::event::{Actor, Ending, Fact, Text, Who, Witness, WorkflowId, WorkflowInfo};
use crate::hash::{Key, KeySet};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{EntryKind, Reason, Status};
use std::collections::BTreeSet;

/// The opening tag, the closing tag and the name of the element that holds the task's id.
const FORMS: [(&str, &str, &str); 3] = [
    ("<task-notification>", "</task-notification>", "task-id"),
    ("<agent-notification>", "</agent-notification>", "agent-id"),
    ("<bash-notification>", "</bash-notification>", "shell-id"),
];
/// Begins a paragraph of warnings that may come first.
const PREAMBLE: &str = "[SYSTEM NOTIFICATION";

pub(super) fn is_notification(content: Value) -> bool {
    let opening = content.text(PREAMBLE.len()).text;
    opening == PREAMBLE || FORMS.iter().any(|(tag, ..)| opening.starts_with(tag))
}

/// Whether the summary of an agent's task says that it has only ended a turn.
fn says_waiting(summary: &str) -> bool {
    summary.starts_with("Agent \"") && summary.ends_with("\" is waiting on its own background work")
}

/// An agent that was cut off at its limit is reported as completed, and only its summary says otherwise.
fn says_cut_off(summary: &str) -> bool {
    summary.starts_with("Agent \"")
        && summary.rsplit_once('"').is_some_and(|(_, end)| end.starts_with(" stopped at its "))
}

/// The background agents that one source has told of.
#[derive(Default)]
pub(super) struct BackgroundAgents {
    /// Those that were launched, and of whose end nothing has been told.
    pub running: BTreeSet<String>,
    /// Those that were last said to wait for their own background work.
    waiting: KeySet,
}

impl BackgroundAgents {
    /// Reads a text for which `is_notification` holds. With `show`, each notification in it is an entry.
    pub fn notified(&mut self, who: Who, content: Value, show: bool, out: &mut Out) {
        for block in content.strings() {
            let whole = block.text(usize::MAX).text;
            let start = if whole.starts_with(PREAMBLE) { whole.find("\n<").unwrap_or(0) } else { 0 };
            let mut rest = &whole[start..];
            while let Some((body, closing, id)) =
                FORMS.iter().find_map(|&(tag, closing, id)| Some((rest.trim_start().strip_prefix(tag)?, closing, id)))
            {
                // Older clients do not escape the result, so only the tags before it are the client's own.
                let (head, result) = match body.split_once("<result>") {
                    Some((head, tail)) if !head.contains(closing) => (head, tail.rsplit_once("</result>")),
                    _ => (body.split(closing).next().unwrap_or_default(), None),
                };
                rest = result.map_or(body, |(_, after)| after).split_once(closing).map_or("", |(_, after)| after);
                let summary = element(head, "summary").map(|summary| block.keep(unescape(summary)));
                if let Some(summary) = summary.filter(|_| show) {
                    out.say(who, EntryKind::Notice, Text::derived(summary, block));
                }
                let told = element(head, "status").and_then(|status| outcome(status.as_bytes()));
                let (Some(task), Some(told)) = (element(head, id), told) else { continue };
                let is_cut_off = summary.is_some_and(says_cut_off);
                let ending = Ending {
                    result: result.map(|(result, _)| Text::derived(unescape(result), block)),
                    error: summary.filter(|_| told == Status::Failed || is_cut_off).map(|it| Text::derived(it, block)),
                    call: element(head, "tool-use-id"),
                    ..if is_cut_off { super::cut_off() } else { Ending::new(told, Witness::Parent) }
                };
                if summary.is_some_and(says_waiting) {
                    // A copy that is shown was queued earlier, and its agent may have woken since.
                    if self.waiting.insert(Key::of(task)) || !show {
                        let pause = Ending { reason: Reason::Yielded, turn_only: true, ..ending };
                        out.emit(who.other(Actor::Id(task)), Fact::End(pause));
                    }
                    continue;
                }
                self.end(who, task, ending, out);
            }
        }
    }

    /// Ends the agent, the workflow or the command with this task id, of which `who` was told.
    pub fn end(&mut self, who: Who, task: &str, ending: Ending, out: &mut Out) {
        let agent = who.other(Actor::Id(task));
        let id = WorkflowId { run: None, task: Some(task) };
        let info = WorkflowInfo { id, outcome: Some(ending.outcome), error: ending.error, ..WorkflowInfo::default() };
        self.waiting.remove(&Key::of(task));
        self.running.remove(task);
        out.emit(agent, Fact::End(ending));
        out.emit(who.other(Actor::Main), Fact::Workflow(info));
        if who.agent != Actor::Main {
            out.emit(who, Fact::Background { task, running: false });
        }
    }
}
