//! The events of `opencode serve`, which are of all its sessions. `/global/event` has each in a `payload`.

use super::session::Sessions;
use super::tools::{call_id, wait_of};
use crate::event::{Actor, Fact, Text, WaitKind, When, Who};
use crate::hash::{Key, KeyMap};
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Millis};

const FAMILIES: [&str; 5] = ["message.", "session.", "permission.", "question.", "server."];
/// An event's id begins with this many bits of its time.
const ID_TIME_BITS: u32 = 36;
/// How long before and after the last stated time an id's time is believed.
const BELIEVED_MS: std::ops::Range<Millis> = -60_000..30 * 86_400_000;

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Events>::default()
}

#[derive(Default)]
struct Events {
    sessions: Sessions,
    /// The call that each open request for a permission or an answer belongs to.
    requests: KeyMap<String>,
    last_stated: Option<Millis>,
}

impl Reader for Events {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record.get("payload").or(record), id = "id", kind = "type", properties = "properties");
        let kind = kind.tag();
        let is_wrapped = record.get("received_at").or(record.get("ts")).is_some();
        if !properties.is_object() || is_wrapped || !FAMILIES.iter().any(|family| kind.starts_with(family.as_bytes())) {
            return false;
        }
        fields!(properties, session = "sessionID", info = "info", part = "part", time = "time");
        let own = if info.is_some() { info.get("time") } else { time };
        let stated = own.get("completed").or(own.get("updated")).or(own.get("created"));
        out.date(if own.is_object() { stated } else { own });
        self.last_stated = self.last_stated.max(out.time());
        if let Some(time) = self.last_stated.filter(|_| out.time().is_none()).and_then(|near| time_in_id(id, near)) {
            out.header.when = When::Stated(time);
        }
        match (kind, session.or(info.get("sessionID")).or(part.get("sessionID")).str()) {
            (b"session.created" | b"session.updated", _) => {
                self.sessions.describe(info, kind == b"session.created", out)
            }
            (b"message.part.updated", Some(session)) => self.sessions.part(session, part, out),
            (b"message.updated" | b"message.part.updated", None) => {
                out.missing_id("an opencode event has no sessionID")
            }
            (_, Some(session)) => self.read_other(kind, session, properties, out),
            (_, None) => {}
        }
        true
    }
}

/// Events of status and permission state no time, but `evt_` is followed by the low bits of one, in hexadecimal.
fn time_in_id(id: Value, near: Millis) -> Option<Millis> {
    let digits = id.str()?.strip_prefix("evt_")?.get(..ID_TIME_BITS as usize / 4)?;
    let earliest = near + BELIEVED_MS.start;
    let time = earliest + (Millis::from_str_radix(digits, 16).ok()? - earliest).rem_euclid(1 << ID_TIME_BITS);
    BELIEVED_MS.contains(&(time - near)).then_some(time)
}

impl Events {
    fn read_other(&mut self, kind: &[u8], session: &str, properties: Value, out: &mut Out) {
        let (who, session) = self.sessions.get(session, properties);
        let status = properties.get("status");
        match kind {
            b"message.updated" => {
                session.open_message(who, properties.get("info"), out);
                session.close_message(who, properties.get("info"), out);
            }
            b"session.error" => session.note_error(properties.get("error")),
            b"session.idle" => session.go_idle(who, properties, out),
            b"session.status" if status.get("type").is("idle") => session.go_idle(who, properties, out),
            b"session.status" if status.get("type").is("retry") => retry_notice(who, status, out),
            b"session.deleted"
                if who.agent == Actor::Main && properties.get("info").get("parentID").str().is_none() =>
            {
                out.emit(who, Fact::SessionEnd);
            }
            b"permission.asked" | b"permission.updated" | b"question.asked" => {
                let call = call_id(properties.get("tool").or(properties));
                let tool = call.and_then(|call| session.calls.tool_of(call));
                let kind = match kind {
                    b"question.asked" => tool.and_then(wait_of).unwrap_or(WaitKind::Question),
                    _ => WaitKind::Permission,
                };
                if let Some(call) = call {
                    self.requests.insert(Key::of(properties.get("id").raw()), call.into());
                }
                out.emit(who, Fact::Wait { kind, tool: tool.or(properties.get("permission").str()), call });
            }
            b"permission.replied" | b"question.replied" | b"question.rejected" => {
                let request = properties.get("requestID").or(properties.get("permissionID"));
                let call = self.requests.remove(&Key::of(request.raw()));
                out.emit(who, call.as_deref().map_or(Fact::Resume, Fact::Answered));
            }
            _ => {}
        }
    }
}

fn retry_notice(who: Who, status: Value, out: &mut Out) {
    let (message, attempt) = (status.get("message"), status.get("attempt").count().unwrap_or(1));
    let text = format!("{}; retry {attempt}", message.str().unwrap_or("API error"));
    out.say(who, EntryKind::Notice, Text::derived(text, message));
}
