//! What the app server asks of its host and waits for: approvals, questions and elicitations.

use super::QUESTION_TOOL;
use super::items::OpenCall;
use crate::event::{Fact, Text, ToolEnd, ToolStart, WaitKind, Who};
use crate::hash::Key;
use crate::readers::Out;
use crate::scan::Value;
use crate::view::ToolStatus;

/// The unanswered requests of one thread.
#[derive(Default)]
pub(super) struct Requests {
    pending: Vec<Request>,
    /// The thread's status says that it waits.
    flagged: bool,
    /// The host passes requests on, so the status need not stand in for them.
    are_passed_on: bool,
}

struct Request {
    id: Key,
    call: Option<String>,
    /// A question is no item, so its request and its answer are all that is seen of its call.
    is_call: bool,
}

impl Requests {
    pub fn is_flagged(&self) -> bool {
        self.flagged
    }

    pub fn end_turn(&mut self) {
        self.pending.clear();
        self.flagged = false;
    }

    pub fn ask(&mut self, who: Who, request: Value, open: &[OpenCall], out: &mut Out) {
        let (method, params) = (request.get("method").tag(), request.get("params"));
        self.are_passed_on = true;
        let is_call = method == b"item/tool/requestUserInput";
        // An elicitation names only its server. The client asks for leave to call an MCP tool in the same way.
        let server = params.get("serverName").str().map(|server| super::mcp_tool(server, ""));
        let is_question = is_call || (server.is_some() && !params.get("_meta").get("codex_approval_kind").is_some());
        let of_server = server.and_then(|prefix| open.iter().rfind(|call| call.tool.starts_with(&prefix)));
        let call = params.get("itemId").str().or(of_server.map(|call| call.id.as_str()));
        let tool = open.iter().find(|open| Some(open.id.as_str()) == call).map(|open| open.tool.as_str());
        let is_call = is_call && tool.is_none();
        if is_call {
            let questions = params.get("questions");
            let first = questions.items().find_map(|first| first.get("question").str());
            let input = Text::derived(first.unwrap_or_default(), questions);
            let start = ToolStart { id: call, name: QUESTION_TOOL, input, spawn: None, implied: false };
            out.emit(who, Fact::ToolStart(start));
        }
        // The thread waits even for a question whose `isBlocking` is false.
        let kind = if is_question { WaitKind::Question } else { WaitKind::Permission };
        out.emit(who, Fact::Wait { kind, tool: tool.or(is_call.then_some(QUESTION_TOOL)), call });
        self.pending.push(Request { id: Key::of(request.get("id").raw()), call: call.map(Into::into), is_call });
    }

    pub fn resolve(&mut self, who: Who, id: Value, out: &mut Out) {
        let Some(index) = self.pending.iter().position(|request| request.id == Key::of(id.raw())) else { return };
        let Request { call, is_call, .. } = self.pending.remove(index);
        match call.as_deref() {
            Some(call) if is_call => {
                let (status, output) = (ToolStatus::Ok, Text::of(id.missing()));
                out.emit(who, Fact::ToolEnd(ToolEnd { id: Some(call), name: None, status, output, implied: true }));
            }
            Some(call) if self.pending.iter().all(|other| other.call.as_deref() != Some(call)) => {
                out.emit(who, Fact::Answered(call));
            }
            None if self.pending.is_empty() => out.emit(who, Fact::Resume),
            _ => {}
        }
    }

    /// Reads the flags of a thread's status, which come before a request and clear after its answer.
    pub fn flag(&mut self, who: Who, flags: Value, open: &[OpenCall], out: &mut Out) {
        let has = |flag| flags.items().any(|item| item.is(flag));
        let (asks, needs_approval) = (has("waitingOnUserInput"), has("waitingOnApproval"));
        let was_flagged = std::mem::replace(&mut self.flagged, asks || needs_approval);
        if was_flagged && !self.flagged {
            out.emit(who, Fact::Resume);
        } else if self.flagged && !was_flagged && !self.are_passed_on {
            let (kind, tool, call) = match open {
                _ if asks => (WaitKind::Question, Some(QUESTION_TOOL), None),
                [only] => (WaitKind::Permission, Some(only.tool.as_str()), Some(only.id.as_str())),
                _ => (WaitKind::Permission, None, None),
            };
            out.emit(who, Fact::Wait { kind, tool, call });
        }
    }
}
