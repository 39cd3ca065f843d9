//! The ids that a path in Claude Code's folders carries.

/// What `<session>/subagents/workflows/<run>/agent-<id>.meta.json`, or any other file of a session, is about.
#[derive(Default)]
pub(super) struct Ids {
    pub session: Option<String>,
    pub run: Option<String>,
    pub agent: Option<String>,
    /// The log of the client's own model calls, which looks like an agent's transcript but is none.
    pub model_calls: bool,
}

impl Ids {
    pub fn of(path: &str) -> Self {
        let mut parts = parts_from_the_end(path).filter(|part| !matches!(*part, "" | "."));
        let file = parts.next().unwrap_or_default();
        let agent = file.strip_prefix("agent-").and_then(|rest| rest.split('.').next());
        let (session, run, model_calls) = match [parts.next(), parts.next(), parts.next(), parts.next()] {
            [Some("subagents" | "workflows"), session, ..] => (session, None, false),
            [session, ..] if file == "custom-title.json" => (session, None, false),
            [Some("model-calls"), ..] => (None, None, true),
            [run, Some("workflows"), Some("subagents"), session] => (session, run, false),
            [Some(run), ..] if run.starts_with("wf_") => (None, Some(run), false),
            _ => (None, None, false),
        };
        Self { session: session.map(Into::into), run: run.map(Into::into), agent: agent.map(Into::into), model_calls }
    }
}

pub(super) fn parts_from_the_end(path: &str) -> impl Iterator<Item = &str> {
    let mut end = path.len();
    path.as_bytes().rsplit(|byte| matches!(byte, b'/' | b'\\')).map(move |part| {
        let start = end - part.len();
        &path[start..std::mem::replace(&mut end, start.saturating_sub(1))]
    })
}
