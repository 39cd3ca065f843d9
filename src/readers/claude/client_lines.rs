//! The lines of a transcript that are no messages: `system` lines, attachments and the client's bookkeeping.

use super::message::{Line, Messages};
use super::notification::is_notification;
use super::prompt::UserText;
use super::{compacted, cut_off, is_unique, outcome, retry_notice, tell_identity, turn_end, usage};
use crate::event::{Actor, Cause, Ending, Fact, SessionInfo, Text, When, Who, Witness};
use crate::readers::{Out, ReaderMemory};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Millis, Status};

/// The records of a transcript that have no `uuid`, and tell something.
pub(super) fn is_bookkeeping(kind: &[u8]) -> bool {
    matches!(
        kind,
        b"api-request"
            | b"queue-operation"
            | b"call-started"
            | b"continued-in"
            | b"cost-state"
            | b"ai-title"
            | b"custom-title"
            | b"permission-mode"
            | b"system"
    )
}

/// The records of a transcript that tell nothing of its agents. Together they are a good part of its lines.
pub(super) fn is_silent(kind: &[u8], data: Value) -> bool {
    match kind {
        b"last-prompt" | b"mode" | b"tools-used" | b"atis-latch" | b"agent-name" | b"declined-call" => true,
        // A hook's progress comes with the call or the stop that set it off.
        b"progress" => data.get("type").is("hook_progress"),
        _ => kind.starts_with(b"api-request-"),
    }
}

pub(super) fn tell_permission_mode(who: Who, record: Value, out: &mut Out) {
    if who.agent == Actor::Main
        && let permission_mode @ Some(_) = record.get("permissionMode").str()
    {
        out.emit(who, Fact::Session(SessionInfo { permission_mode, ..SessionInfo::default() }));
    }
}

#[derive(Default)]
pub(super) struct ClientLines {
    pub memory: ReaderMemory,
    /// The latest time of a line that was copied from another session.
    pub latest_copy: Option<Millis>,
    /// What the latest time was at the last `cost-state`.
    closed_after: Option<Option<Millis>>,
    /// The session went on in another process, and has not been resumed since.
    has_moved: bool,
}

impl ClientLines {
    /// Whether the session has neither been closed nor moved, which changes what later lines mean.
    pub fn is_at_rest(&self) -> bool {
        self.closed_after.is_none() && !self.has_moved && self.latest_copy.is_none()
    }

    pub fn read(&mut self, kind: &[u8], line: &Line, messages: &mut Messages, out: &mut Out) {
        let Line { who, record, .. } = *line;
        match kind {
            b"system" => return system(who, record, messages, out),
            b"attachment" => return attachment(who, record.get("attachment"), messages, out),
            _ => {}
        }
        // Most of the rest have no time of their own, and belong after the records before them.
        if out.header.when == When::Missing {
            out.header.when = self.memory.latest.map_or(When::Timeless, When::Stated);
        }
        match kind {
            b"queue-operation" => {
                let content = record.get("content");
                if record.get("operation").is("enqueue") && is_notification(content) {
                    messages.children.background.notified(who, content, false, out);
                }
            }
            b"api-request" => {
                self.has_moved = false;
                out.emit(who, Fact::Alive);
            }
            // A call starts only once it has been let through.
            b"call-started" => out.emit(who, record.get("toolUseId").str().map_or(Fact::Alive, Fact::Answered)),
            b"cost-state" if who.agent == Actor::Main => self.closed(who, record, out),
            // The client has interrupted its background agents, only for the next process to start them again.
            b"continued-in" if who.agent == Actor::Main => {
                self.has_moved = true;
                out.emit(who, Fact::SessionReplaced);
                let next = record.get("continuedInSessionId").str().map(Who::main);
                for agent in &messages.children.background.running {
                    let moved = next.filter(|_| is_unique(agent)).unwrap_or(who).other(Actor::Id(agent));
                    [who.other(moved.agent), moved].into_iter().for_each(|who| tell_identity(who, agent, out));
                    out.start(moved, Cause::Move);
                }
            }
            b"ai-title" | b"custom-title" => {
                if let title @ Some(_) = record.get("customTitle").or(record.get("aiTitle")).str() {
                    out.emit(who.other(Actor::Main), Fact::Session(SessionInfo { title, ..SessionInfo::default() }));
                }
            }
            b"permission-mode" => tell_permission_mode(who, record, out),
            _ => {}
        }
    }

    /// A terminal client writes `cost-state` once when it leaves a session for another, and twice when it exits.
    fn closed(&mut self, main: Who, record: Value, out: &mut Out) {
        fields!(record, started = "startTime", duration = "totalDuration", unpriced = "hasUnknownModelCost");
        let started = started.time();
        // The duration leaves out any pause before a resume, so their sum is never too late.
        let ended = started.zip(duration.number()).map(|(started, duration)| started.saturating_add(duration as i64));
        out.header.when = self.memory.latest.max(ended).map_or(out.header.when, When::Stated);
        // A fork that was made on the command line goes on counting from its origin's total.
        let is_inherited = started.is_some() && started <= self.latest_copy;
        if !is_inherited && !unpriced.is_true() {
            usage::tell_costs(main, record.get("modelUsage"), out);
        }
        let is_repeat = self.closed_after.replace(self.memory.latest) == Some(self.memory.latest);
        let goes_on = self.has_moved || (self.memory.is_interactive && !is_repeat);
        out.emit(main, if goes_on { Fact::SessionReplaced } else { Fact::SessionEnd });
    }
}

fn system(who: Who, record: Value, messages: &mut Messages, out: &mut Out) {
    let is_main = who.agent == Actor::Main;
    match record.get("subtype").tag() {
        b"turn_duration" if is_main => messages.end(who, turn_end(Witness::Runtime), out),
        b"stop_hook_summary" if is_main && lets_turn_end(record) => messages.end(who, turn_end(Witness::Runtime), out),
        // The client sums a session up when its user has been away from the prompt.
        b"away_summary" if is_main => out.emit(who, Fact::AtPrompt),
        b"local_command" => {
            let content = record.get("content");
            if matches!(UserText::of(content), UserText::Command(_) | UserText::Output(_)) {
                messages.said(who, content, Cause::Start, out);
            }
        }
        b"api_error" => {
            let text = retry_notice(record.get("retryAttempt"), record.get("maxRetries"));
            out.say(who, EntryKind::Notice, Text::derived(text, record));
        }
        b"compact_boundary" => compacted(who, record, out),
        _ => {}
    }
}

/// A stop hook that blocks, or adds context, sends the model back to work. One that merely fails does not.
fn lets_turn_end(summary: Value) -> bool {
    let count = |key| summary.get(key).items().count();
    let is_sent_back = count("hookErrors") > count("failedHookErrorIndexes") || count("hookAdditionalContext") > 0;
    !is_sent_back || summary.get("preventedContinuation").is_true()
}

fn attachment(who: Who, attachment: Value, messages: &mut Messages, out: &mut Out) {
    match attachment.get("type").tag() {
        b"queued_command" => {
            // It is dated by when it was queued.
            out.header.looks_back = true;
            let prompt = attachment.get("prompt");
            if !attachment.get("commandMode").is("prompt") && is_notification(prompt) {
                messages.children.background.notified(who, prompt, true, out);
            } else {
                messages.said(who, prompt, Cause::Start, out);
            }
        }
        b"task_status" => {
            if let Some((task, told)) = attachment.get("taskId").str().zip(outcome(attachment.get("status").tag())) {
                messages.children.background.end(who, task, Ending::new(told, Witness::Metadata), out);
            }
        }
        b"structured_output" => {
            let result = Text::result(attachment.get("data"));
            messages.end(who, Ending::new(Status::Completed, Witness::Itself).saying(result), out);
        }
        b"max_turns_reached" => messages.end(who, cut_off(), out),
        _ => {}
    }
}
