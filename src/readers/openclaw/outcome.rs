//! How an OpenClaw run ended. The phase alone does not tell: an `end` can be a timeout, a cancellation or a failure.

use crate::event::{Ending, Text, Witness};
use crate::scan::Value;
use crate::view::{Reason, Status};

/// Applies OpenClaw's own precedence to the data of an `end` or `error` event.
pub(super) fn ending<'a>(data: Value) -> Ending<'a> {
    let (stop, status, liveness) = (data.get("stopReason").tag(), data.get("status").tag(), data.get("livenessState"));
    let (aborted, timeout_phase) = (data.get("aborted").is_true(), data.get("timeoutPhase").tag());
    let cancelling = matches!(status, b"aborted" | b"cancelled" | b"canceled" | b"superseded");

    let timed_out = stop == b"timeout" || !timeout_phase.is_empty() || matches!(status, b"timeout" | b"timed_out");
    let cancelled = aborted || cancelling;
    let failed = data.get("phase").is("error") || matches!(status, b"error" | b"failed") || stop == b"error";

    // The run speaks for itself, so that of two endings the later one stands.
    let ended = |outcome| Ending { witness: Witness::Itself, ..Ending::new(outcome, Witness::Runtime) };
    let timeout = Ending { reason: Reason::TimedOut, ..ended(Status::Stopped) };
    ended(match () {
        () if matches!(timeout_phase, b"preflight" | b"provider" | b"tool_execution" | b"post_turn") => return timeout,
        () if timed_out && data.get("providerStarted").is_true() && stop != b"restart" => return timeout,
        () if matches!(stop, b"superseded" | b"aborted" | b"restart") => Status::Stopped,
        () if aborted && stop.is_empty() && !timed_out => Status::Stopped,
        () if liveness.is("blocked") => Status::Failed,
        () if matches!(stop, b"rpc" | b"stop") && (timed_out || cancelled || failed) => Status::Stopped,
        () if cancelling && !timed_out => Status::Stopped,
        () if liveness.is("abandoned") => Status::Failed,
        () if timed_out => return timeout,
        () if cancelled || failed => Status::Failed,
        () => Status::Completed,
    })
}

/// How the gateway's record of a task says that it ended, if it has.
pub(super) fn of_task(task: Value) -> Option<Ending> {
    let ended = |outcome| Ending { error: Text::given(task.get("error")), ..Ending::new(outcome, Witness::Runtime) };
    Some(match task.get("status").tag() {
        b"completed" => ended(Status::Completed),
        b"failed" => ended(Status::Failed),
        b"timed_out" => Ending { reason: Reason::TimedOut, ..ended(Status::Stopped) },
        b"cancelled" => ended(Status::Stopped),
        _ => return None,
    })
}
