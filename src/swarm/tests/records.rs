//! Random records, drawn from so few ids that links, retries, copies, moves, cycles and strays all come up.

use fastrand::Rng;
use serde_json::{Value, json};

pub const START: i64 = 1_800_000_000_000;

#[derive(Clone, Debug)]
pub struct Record {
    pub source: String,
    pub line: String,
    /// None for a record that states no time.
    pub time: Option<i64>,
}

struct Ids {
    session: String,
    agent: String,
    other: String,
    call: String,
    tool: &'static str,
}

/// Each has a time of its own, later than those before, unless it has none or is a copy.
pub fn records(rng: &mut Rng, count: usize) -> Vec<Record> {
    let (mut time, mut records) = (START, Vec::<Record>::new());
    while records.len() < count {
        time += [1, 10, 700, 3_000, 400_000][rng.usize(..5)];
        if rng.u8(..25) == 0 {
            // The one session's transcript so far is copied into the other's.
            let (from, to) = if rng.bool() { ("s0", "s1") } else { ("s1", "s2") };
            let copied = records.iter().filter(|record| record.source == format!("{from}.jsonl"));
            let copy = |record: &Record| Record {
                source: format!("{to}.jsonl"),
                line: record.line.replace(from, to),
                ..*record
            };
            records.extend(copied.map(copy).collect::<Vec<_>>());
        }
        records.push(record(rng, time));
    }
    records
}

fn record(rng: &mut Rng, time: i64) -> Record {
    let [agent, other] = [(); 2].map(|()| format!("a{}", rng.u8(..6)));
    let tool = ["Agent", "Agent", "Read", "Workflow", "TaskStop", "AskUserQuestion", "Bash"][rng.usize(..7)];
    let ids = Ids { session: format!("s{}", rng.u8(..2)), agent, other, call: format!("t{}", rng.u8(..12)), tool };
    let (source, record, time) = match rng.u8(..20) {
        0..7 => ("hooks".to_owned(), json!({ "received_at": time, "payload": hook(rng, &ids) }), Some(time)),
        7..12 => {
            let (source, line) = transcript(rng, &ids, time);
            (source, line, Some(time))
        }
        12 => ("stream".to_owned(), json!({ "received_at": time, "payload": stream(rng, &ids) }), Some(time)),
        13 | 14 => {
            let kind = ["started", "completed", "validated"][rng.usize(..3)];
            let data = json!({ "parent_execution_id": format!("e{}", ids.other), "depth": rng.u8(1..4), "passed": rng.bool() });
            let (kind, id) = (format!("execution.subagent.{kind}"), format!("e{}", ids.agent));
            (
                "executions".to_owned(),
                json!({ "type": kind, "aggregate_id": id, "timestamp": time, "data": data }),
                Some(time),
            )
        }
        15 => {
            let data = json!({ "phase": (["start", "end", "error"][rng.usize(..3)]) });
            let (run, key) =
                (format!("r{}", ids.agent), rng.bool().then(|| format!("agent:main:subagent:{}", ids.agent)));
            (
                "gateway".to_owned(),
                json!({ "runId": run, "stream": "lifecycle", "ts": time, "sessionKey": key, "data": data }),
                Some(time),
            )
        }
        16 => {
            let status = ["busy", "idle", "waiting"][rng.usize(..3)];
            let state = json!({ "pid": 7, "sessionId": ids.session, "startedAt": START, "status": status, "statusUpdatedAt": time, "updatedAt": time });
            ("sessions/7.json".to_owned(), state, Some(time))
        }
        17 => {
            let entry = json!({ "type": (["started", "result", "failed"][rng.usize(..3)]), "agentId": ids.agent });
            (format!("{}/subagents/workflows/wf_1/journal.jsonl", ids.session), entry, None)
        }
        _ => {
            let meta = json!({ "agentType": "Plan", "parentAgentId": ids.other, "finished": rng.bool() });
            (format!("agent-{}.meta.json", ids.agent), meta, None)
        }
    };
    Record { source, line: format!("{record}\n"), time }
}

fn hook(rng: &mut Rng, ids: &Ids) -> Value {
    let names = [
        "SubagentStart",
        "SubagentStart",
        "SubagentStop",
        "PreToolUse",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PermissionRequest",
        "UserPromptSubmit",
        "Stop",
        "StopFailure",
        "SessionEnd",
    ];
    let response = json!({ "agentId": rng.bool().then_some(&ids.other), "runId": "wf_1", "taskId": "w", "task_id": (["w", &ids.other][rng.usize(..2)]) });
    json!({
        "hook_event_name": (names[rng.usize(..names.len())]), "session_id": ids.session, "agent_id": rng.bool().then_some(&ids.agent),
        "tool_use_id": ids.call, "tool_name": ids.tool, "tool_input": { "prompt": ids.other }, "tool_response": response, "prompt": "go",
    })
}

fn transcript(rng: &mut Rng, ids: &Ids, time: i64) -> (String, Value) {
    let (reply, usage) =
        (format!("m{}", rng.u8(..40)), json!({ "input_tokens": rng.u8(..), "output_tokens": rng.u8(..) }));
    let (tool, model) = ([ids.tool, "Write"][usize::from(rng.u8(..4) == 0)], ["m0", "m1"][rng.usize(..2)]);
    let call = json!([{ "type": "tool_use", "id": ids.call, "name": tool, "input": { "prompt": ids.other, "file_path": "a" } }]);
    if rng.u8(..12) == 0 {
        let totals = json!({ model: { "costUSD": rng.u8(..), "outputTokens": rng.u16(..600) } });
        let record = json!({ "type": "result", "subtype": "success", "session_id": ids.session, "modelUsage": totals });
        return ("results".to_owned(), json!({ "received_at": time, "payload": record }));
    }
    let (kind, message) = match rng.u8(..4) {
        0 => ("user", json!({ "content": ids.other })),
        1 => {
            ("user", json!({ "content": [{ "type": "tool_result", "tool_use_id": ids.call, "is_error": rng.bool() }] }))
        }
        2 => (
            "assistant",
            json!({ "id": format!("m{time}"), "model": model, "usage": usage, "stop_reason": "end_turn", "content": "done é😀" }),
        ),
        _ => ("assistant", json!({ "id": reply, "usage": usage, "content": call })),
    };
    let own = rng.bool().then_some(&ids.agent);
    let source =
        own.map_or(format!("{}.jsonl", ids.session), |agent| format!("{}/subagents/agent-{agent}.jsonl", ids.session));
    (
        source,
        json!({ "type": kind, "sessionId": ids.session, "agentId": own, "uuid": format!("u{time}"), "timestamp": time, "message": message }),
    )
}

fn stream(rng: &mut Rng, ids: &Ids) -> Value {
    if rng.bool() {
        let message = json!({ "id": format!("m{}", rng.u8(..40)), "content": [{ "type": "text", "text": ids.other }] });
        return json!({ "type": "assistant", "session_id": ids.session, "parent_tool_use_id": ids.call, "message": message });
    }
    json!({ "type": "system", "subtype": "task_started", "session_id": ids.session, "task_id": ids.agent, "tool_use_id": ids.call, "task_type": "local_agent" })
}
