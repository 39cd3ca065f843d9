//! `sessions/<pid>.json`, in which a running client says what it is doing, and a watcher's word on its process.

use crate::event::{Channel, ClientState, Fact, SessionInfo, WaitKind, Who};
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};

pub(in crate::readers) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::new(LiveState)
}

struct LiveState;

impl Reader for LiveState {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        fields!(record, process = "swarmlensProcess", pid = "pid", started = "startedAt", session = "sessionId");
        let is_state = pid.is_some() && started.is_some() && session.is_present() && !record.get("type").is_present();
        if !is_state && !process.is_written(b"1") {
            return false;
        }
        let Some(main) = session.str().map(Who::main) else {
            out.missing_id("a client's state has no sessionId");
            return true;
        };
        out.header.channel = Channel::Record;
        if is_state {
            state(main, record, out);
        } else if let Some(alive) = record.get("alive").bool() {
            out.date(record.get("at"));
            out.emit(main, Fact::Process { alive });
        }
        true
    }
}

fn state(main: Who, record: Value, out: &mut Out) {
    fields!(record, status = "status", prompt = "waitingFor", changed = "statusUpdatedAt", updated = "updatedAt");
    let state = match (status.tag(), prompt.tag()) {
        (b"busy", _) => Some(ClientState::Busy),
        (b"idle" | b"shell", _) => Some(ClientState::Idle),
        // A menu that the user opened blocks no agent, and hides whether any works.
        (b"waiting", b"dialog open") => None,
        (b"waiting", b"input needed") => Some(ClientState::Waiting(WaitKind::Question)),
        (b"waiting", _) => Some(ClientState::Waiting(WaitKind::Permission)),
        _ => None,
    };
    // After `/clear` the status can be older than the session, so only a wait is dated by when it began.
    let time = if matches!(state, Some(ClientState::Waiting(_))) { changed.or(updated) } else { updated.or(changed) };
    out.date(time.or(record.get("startedAt")));
    out.emit(main, Fact::Session(SessionInfo { cwd: record.get("cwd").str(), ..SessionInfo::default() }));
    if let Some(state) = state {
        out.emit(main, Fact::Client(state));
    }
}
