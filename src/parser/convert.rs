//! Copies out of a reader's facts what the journal keeps of them.

use crate::event::{
    Address, Counts, Description, Info, Profile, Said, SessionInfo, Shown, Spawn, SpawnRequest, Task, Text, Usage,
    UsageScope, Who, WorkflowId, WorkflowInfo, WorkflowName, WorkflowReport,
};
use crate::hash::Key;
use crate::scan::Clip;
use crate::view::AgentResult;
use std::sync::Arc;

const ELLIPSIS: char = '…';

/// A preview's worth of a name, unless it is blank.
fn label(text: Option<&str>) -> Option<Arc<str>> {
    text.map(str::trim).filter(|text| !text.is_empty()).map(|text| Clip::start_of(text).into())
}

fn task(text: Text) -> Task {
    let Clip { text: preview, cut: truncated } = text.preview();
    Task { preview: preview.into(), shown: Shown { part: text.part(), truncated }, whole: Key(text.fingerprint()) }
}

fn workflow_name(id: WorkflowId) -> WorkflowName {
    WorkflowName { run: id.run.map(Arc::from), task: id.task.map(Arc::from) }
}

pub(super) fn info(info: &SessionInfo) -> Info {
    Info { title: label(info.title), cwd: info.cwd.map(Arc::from), permission_mode: label(info.permission_mode) }
}

pub(super) fn description(who: Who, profile: &Profile) -> Description {
    Description {
        name: label(profile.name),
        fallback_name: label(profile.fallback_name),
        agent_type: label(profile.agent_type),
        model: label(profile.model),
        task: profile.task.map(task),
        parent: profile.parent.map(|agent| Address::of(Who { agent, ..who })),
        call: profile.call.map(Arc::from),
        workflow: workflow_name(profile.workflow.unwrap_or_default()),
        phase: label(profile.phase),
        background: profile.background,
        role: profile.role,
    }
}

pub(super) fn spawn_request(spawn: &Spawn) -> SpawnRequest {
    let (name, agent_type) = (label(spawn.name), label(spawn.agent_type));
    SpawnRequest { name, agent_type, task: spawn.task.map(task), background: spawn.background }
}

pub(super) fn workflow_report(info: &WorkflowInfo, error: Option<String>) -> WorkflowReport {
    WorkflowReport {
        id: workflow_name(info.id),
        name: label(info.name),
        call: info.call.map(Arc::from),
        started_at: info.started_at,
        phases: info.phases.iter().filter_map(|&phase| label(Some(phase))).collect(),
        member_count: info.member_count.unwrap_or(0),
        members_done: info.members_done.unwrap_or(0),
        outcome: info.outcome,
        error: error.map(Arc::from),
    }
}

pub(super) fn counts(usage: &Usage) -> Counts {
    Counts {
        tokens: [usage.input, usage.output, usage.cache_read, usage.cache_write, usage.cache_write_1h],
        exact: usage.exact,
        fast: usage.fast,
        scope: match (usage.shared, usage.aside) {
            (true, _) => UsageScope::Shared,
            (_, true) => UsageScope::Aside,
            _ => UsageScope::Own,
        },
    }
}

/// The texts of an ending. `earlier` is the result so far, when this one is a further part of the same reply.
pub(super) fn said(result: Option<Text>, error: Option<String>, earlier: Option<&str>, limit: usize) -> Option<Said> {
    let result = result.and_then(|text| whole_result(text.take(limit), text.is_structured(), earlier, limit));
    let error = error.filter(|text| !text.is_empty());
    (result.is_some() || error.is_some()).then_some(Said { result, error })
}

fn whole_result(mut clip: Clip, structured: bool, earlier: Option<&str>, limit: usize) -> Option<AgentResult> {
    if let Some(earlier) = earlier {
        let joined =
            if earlier.ends_with(&clip.text) { earlier.to_owned() } else { format!("{earlier}\n{}", clip.text) };
        let whole = Clip::of(&joined, limit);
        clip = Clip { cut: clip.cut || whole.cut, ..whole };
    }
    if clip.cut {
        clip.text = Clip::of(&clip.text, limit.saturating_sub(ELLIPSIS.len_utf8())).text;
        clip.text.push(ELLIPSIS);
        clip.text.shrink_to_fit();
    }
    let result = AgentResult { structured: structured && !clip.cut, truncated: clip.cut, text: clip.text };
    Some(result).filter(|result| !result.text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_reply_are_joined_within_the_limit() {
        for (earlier, part, limit, expected) in [
            (None, "One", 20, Some(("One", false))),
            (None, "", 20, None),
            (Some("One"), "Two", 20, Some(("One\nTwo", false))),
            (Some("One\nTwo"), "Two", 20, Some(("One\nTwo", false))),
            (Some("One"), "Three", 8, Some(("One\nT…", true))),
            (None, "éééé", 7, Some(("éé…", true))),
        ] {
            let result = whole_result(Clip::of(part, limit), false, earlier, limit);
            assert_eq!(result.as_ref().map(|result| (&*result.text, result.truncated)), expected);
        }
    }
}
