//! `opencode export`: one session with all its messages. The server lists a session's messages in the same shape.

use super::session::Sessions;
use crate::event::Channel;
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Export>::default()
}

#[derive(Default)]
struct Export {
    sessions: Sessions,
}

impl Reader for Export {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, info = "info", messages = "messages", parts = "parts");
        (out.header.channel, out.header.looks_back) = (Channel::Record, true);
        if messages.is_array() && info.get("projectID").is_some() && info.get("time").is_object() {
            out.date(info.get("time").get("created"));
            self.sessions.describe(info, true, out);
            messages.items().for_each(|message| self.message(message, out));
        } else if parts.is_array() && info.get("sessionID").is_some() && info.get("role").is_some() {
            self.message(record, out);
        } else {
            return false;
        }
        true
    }
}

impl Export {
    fn message(&mut self, message: Value, out: &mut Out) {
        let info = message.get("info");
        let Some(id) = info.get("sessionID").str() else {
            return out.missing_id("an opencode message has no sessionID");
        };
        let (created, completed) = (info.get("time").get("created"), info.get("time").get("completed"));
        out.date(created);
        let (who, session) = self.sessions.get(id, info);
        session.open_message(who, info, out);
        for part in message.get("parts").items() {
            out.date(if part.get("type").is("step-finish") { completed.or(created) } else { created });
            self.sessions.part(id, part, out);
        }
        self.sessions.get(id, info).1.close_message(who, info, out);
    }
}
