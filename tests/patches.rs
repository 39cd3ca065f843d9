//! Seeded property tests of the whole core: chunking makes no difference, and patches add up to the snapshot.

#[path = "support/mirror.rs"]
mod mirror;

use fastrand::Rng;
use mirror::Mirror;
use serde_json::json;
use swarmlens::{Feed, Options, ParentState, Swarm};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

const START: i64 = 1_800_000_000_000;

/// A record drawn from few ids, so that links, retries, copies, cycles and strays all come up.
fn record(rng: &mut Rng, time: i64) -> (String, String) {
    let session = format!("s{}", rng.u8(..2));
    let [agent, other] = [(); 2].map(|()| format!("a{}", rng.u8(..6)));
    let (call, reply) = (format!("t{}", rng.u8(..12)), rng.u8(..40));
    let tool = ["Agent", "Agent", "Read", "Workflow", "TaskStop"][rng.usize(..5)];
    let response = json!({ "agentId": rng.bool().then_some(&other), "runId": "wf_1", "taskId": "w", "task_id": (["w", &other][rng.usize(..2)]) });
    let own = rng.bool().then_some(&agent);
    let hook = |name: &str| {
        let payload = json!({ "hook_event_name": name, "session_id": session, "agent_id": own, "tool_use_id": call,
            "tool_name": tool, "tool_input": { "prompt": other }, "tool_response": response, "prompt": "go" });
        ("hooks".to_owned(), json!({ "received_at": time, "payload": payload }))
    };
    let line = |kind: &str, message| {
        let line = json!({ "type": kind, "sessionId": session, "agentId": own, "uuid": format!("u{reply}"),
            "timestamp": START + i64::from(reply) * 1_000, "message": message });
        (format!("{session}.jsonl"), line)
    };
    let usage = json!({ "input_tokens": rng.u8(..), "output_tokens": rng.u8(..) });
    let journal = format!("{session}/subagents/workflows/wf_1/journal.jsonl");
    let names = [
        "SubagentStart",
        "SubagentStop",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "StopFailure",
        "SessionEnd",
        "PermissionRequest",
        "PostToolUseFailure",
    ];
    let (source, record) = match rng.u8(..15) {
        0..6 => hook(names[rng.usize(..names.len())]),
        6 => line("user", json!({ "content": other })),
        7 => {
            line("user", json!({ "content": [{ "type": "tool_result", "tool_use_id": call, "is_error": rng.bool() }] }))
        }
        8 => {
            line("assistant", json!({ "id": reply, "usage": usage, "stop_reason": "end_turn", "content": "done é😀" }))
        }
        9 => line(
            "assistant",
            json!({ "id": reply, "usage": usage, "content": [{ "type": "tool_use", "id": call, "name": tool }] }),
        ),
        10 => (journal, json!({ "type": (["started", "result", "failed"][rng.usize(..3)]), "agentId": agent })),
        11 | 12 => {
            let kind = ["started", "completed", "validated"][rng.usize(..3)];
            let data = json!({ "parent_execution_id": other, "depth": rng.u8(1..4), "passed": rng.bool() });
            let event = json!({ "type": format!("execution.subagent.{kind}"), "aggregate_id": agent, "data": data });
            ("executions".to_owned(), event)
        }
        13 => {
            let data = json!({ "phase": (["start", "end", "error"][rng.usize(..3)]) });
            let key = own.map(|_| format!("agent:main:subagent:{other}"));
            let event = json!({ "runId": agent, "stream": "lifecycle", "ts": time, "sessionKey": key, "data": data });
            ("gateway".to_owned(), event)
        }
        _ => (
            format!("agent-{agent}.meta.json"),
            json!({ "agentType": "Plan", "parentAgentId": other, "finished": rng.bool() }),
        ),
    };
    (source, format!("{record}\n"))
}

#[test]
fn applied_patches_equal_a_fresh_snapshot_at_every_step() {
    let mut most_agents = 0;
    for seed in 0..200 {
        let (mut rng, mut now) = (Rng::with_seed(seed), START);
        let (mut swarm, mut mirror) = (Swarm::new(Options::default()), Mirror::default());
        for _ in 0..80 {
            now += [0, 10, 2_000, 400_000][rng.usize(..4)];
            let owner = ["left", "right"][rng.usize(..2)];
            match rng.u8(..30) {
                0 => drop(swarm.prune(owner)),
                1 => swarm.advance(now),
                2 => swarm.set_parent_state("s0", [ParentState::Active, ParentState::Idle][rng.usize(..2)], now),
                3 => drop((swarm.rename("a1", "renamed", now), swarm.retire("a2"))),
                4 => swarm.end("s0.jsonl", now),
                _ => {
                    let (source, record) = record(&mut rng, now);
                    let mut feed = if rng.bool() { Feed::live(&source) } else { Feed::history(&source) };
                    feed.owner = Some(owner);
                    swarm.ingest(record.as_bytes(), feed, now).unwrap();
                }
            }
            if rng.u8(..3) > 0 {
                most_agents = most_agents.max(mirror.check(&mut swarm).agents.len());
            }
        }
    }
    assert!(most_agents > 10);
}

#[test]
fn any_chunking_gives_the_same_model() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let stream: String = (0..60).map(|step| record(&mut rng, START + step * 500).1).collect();
        let read = |chunk_len: usize| {
            let mut swarm = Swarm::new(Options::default());
            for chunk in stream.as_bytes().chunks(chunk_len) {
                swarm.ingest(chunk, Feed::history("all"), START + 60_000).unwrap();
            }
            swarm.end("all", START + 60_000);
            (swarm.snapshot(), swarm.all_segments())
        };
        let whole = read(usize::MAX);
        assert!(whole.0.agents.len() > 2);
        for chunk_len in [1, rng.usize(2..50), rng.usize(50..2_000)] {
            assert_eq!(read(chunk_len), whole, "seed {seed}, in chunks of {chunk_len}");
        }
    }
}

#[test]
fn segments_that_were_read_on_the_way_end_as_if_they_never_were() {
    for seed in 0..100 {
        let (mut rng, mut swarms) = (Rng::with_seed(seed), [(); 2].map(|()| Swarm::new(Options::default())));
        for step in 0..60 {
            let (source, record) = record(&mut rng, START + step * 500);
            for swarm in &mut swarms {
                swarm.ingest(record.as_bytes(), Feed::live(&source), START + step * 500).unwrap();
                swarm.refresh();
            }
            swarms[0].all_segments();
        }
        assert_eq!(swarms[0].all_segments(), swarms[1].all_segments(), "seed {seed}");
    }
}

#[test]
fn of_two_agents_that_claim_one_earlier_id_only_one_keeps_it() {
    for requester in ["agent:main:main", "agent:other:main"] {
        let (mut swarm, mut mirror) = (Swarm::default(), Mirror::default());
        let start = json!({ "runId": "r1", "seq": 1, "stream": "lifecycle", "ts": 1e12, "data": { "phase": "start" } });
        for (key, requester) in [("agent:main:subagent:a", "agent:main:main"), ("agent:main:subagent:b", requester)] {
            let end = json!({
                "runId": "r1", "seq": 2, "stream": "lifecycle", "ts": 1e12 + 1.0, "data": { "phase": "end" },
                "sessionKey": key, "spawnedBy": requester,
            });
            for line in [&start, &end] {
                swarm.ingest(format!("{line}\n").as_bytes(), Feed::live(key), 1_000_000_000_000).unwrap();
                mirror.check(&mut swarm);
            }
        }
        let ids = ["a", "b"].map(|name| swarm.agent(&format!("agent:main:subagent:{name}")).unwrap().id);
        assert_eq!(ids, ["/r1", "/agent:main:subagent:b"], "{requester}");
    }
}
