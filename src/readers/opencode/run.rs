//! `opencode run --format json`: the finished parts of one session, without their messages.

use super::session::Sessions;
use crate::event::Cause;
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Run>::default()
}

#[derive(Default)]
struct Run {
    sessions: Sessions,
}

impl Reader for Run {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, kind = "type", session = "sessionID", part = "part", error = "error", timestamp = "timestamp");
        let is_ours = kind.is_string() && timestamp.is_some() && (part.is_object() || error.is_some());
        let Some(id) = session.str().filter(|_| is_ours) else { return false };
        out.date(timestamp);
        if part.is_object() {
            self.sessions.part(id, part, out);
        }
        let (who, session) = self.sessions.get(id, record);
        match kind.tag() {
            b"step_start" => out.start(who, Cause::Start),
            b"step_finish" | b"error" => session.end_reply(who, part.get("reason"), error, out),
            _ => {}
        }
        true
    }
}
