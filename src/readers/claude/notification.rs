//! The `<task-notification>` text by which a parent learns that a background task ended.

use super::outcome;
use crate::event::{Actor, Ending, Fact, Text, Who, Witness, WorkflowId, WorkflowInfo};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{EntryKind, Status};

pub(super) const OPENING: &str = "<task-notification>";

/// Reads the notifications in a text that the client wrote, and says whether it was one. With `show`, each is an entry.
pub(super) fn read(who: Who, content: Value, show: bool, out: &mut Out) -> bool {
    if content.text(OPENING.len()).text != OPENING {
        return false;
    }
    content.strings().for_each(|block| read_block(who, block, show, out));
    true
}

fn read_block(who: Who, content: Value, show: bool, out: &mut Out) {
    let whole = content.text(usize::MAX).text;
    let mut rest = whole.as_str();
    while let Some(body) = rest.trim_start().strip_prefix(OPENING) {
        // Older clients do not escape the result, so only the tags before it are the client's own.
        let (head, result) = match body.split_once("<result>") {
            Some((head, tail)) if !head.contains(CLOSING) => (head, tail.rsplit_once("</result>")),
            _ => (body.split(CLOSING).next().unwrap_or_default(), None),
        };
        rest = result.map_or(body, |(_, after)| after).split_once(CLOSING).map_or("", |(_, after)| after);
        let summary = element(head, "summary").map(|summary| Text::derived(unescape(summary), content));
        if let Some(text) = summary.filter(|_| show) {
            out.emit(who, Fact::Message { kind: EntryKind::Notice, text });
        }
        let outcome = element(head, "status").and_then(|status| outcome(status.as_bytes()));
        let (Some(task), Some(outcome)) = (element(head, "task-id"), outcome) else { continue };
        let ending = Ending {
            result: result.map(|(result, _)| Text::derived(unescape(result), content)),
            error: summary.filter(|_| outcome == Status::Failed),
            call: element(head, "tool-use-id"),
            ..Ending::new(outcome, Witness::Parent)
        };
        end_task(who, task, ending, out);
    }
}

const CLOSING: &str = "</task-notification>";

/// Ends the agent or the workflow with this task id. If it is neither, such as a shell command, nothing comes of it.
pub(super) fn end_task(who: Who, task: &str, ending: Ending, out: &mut Out) {
    let id = WorkflowId { run: None, task: Some(task) };
    let info = WorkflowInfo { id, outcome: Some(ending.outcome), ..WorkflowInfo::default() };
    out.emit(who.other(Actor::Id(task)), Fact::End(ending));
    out.emit(who.other(Actor::Main), Fact::Workflow(info));
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&*format!("<{name}>"))?;
    Some(rest.split_once(&*format!("</{name}>"))?.0.trim()).filter(|contents| !contents.is_empty())
}

fn unescape(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
