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
        let mut parts = path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        let file = parts.next().unwrap_or_default();
        let agent = file.strip_prefix("agent-").and_then(|rest| rest.split('.').next());
        let (session, run, model_calls) = match [parts.next(), parts.next(), parts.next(), parts.next()] {
            [Some("subagents" | "workflows"), session, ..] => (session, None, false),
            [Some("model-calls"), ..] => (None, None, true),
            [run, Some("workflows"), Some("subagents"), session] => (session, run, false),
            [Some(run), ..] if run.starts_with("wf_") => (None, Some(run), false),
            _ => (None, None, false),
        };
        Self { session: session.map(Into::into), run: run.map(Into::into), agent: agent.map(Into::into), model_calls }
    }
}
