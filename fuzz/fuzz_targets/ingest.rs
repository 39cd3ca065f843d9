//! Any bytes, with small limits and a moving clock: nothing panics, and patches add up to the snapshot.
#![no_main]

#[path = "../../tests/support/mirror.rs"]
mod mirror;

use swarmlens::{Feed, Options, Paging, SaveOptions, Swarm};

const SOURCES: [&str; 4] =
    ["s.jsonl", "s/subagents/agent-a.meta.json", "s/subagents/workflows/wf_1/journal.jsonl", "agent-b.meta.json"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = Options::default();
    (options.history_limit, options.max_result_bytes, options.ask_for_names) = (4, 16, true);
    let (mut swarm, mut mirror, mut now) = (Swarm::new(options), mirror::Mirror::default(), 1_800_000_000_000);
    swarm.set_listening(true);
    // A line's length picks how it is fed, so that ordinary logs are good seeds.
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let (choice, source) = (line.len(), SOURCES[line.len() % 4]);
        let mut feed = if choice % 3 == 0 { Feed::history(source) } else { Feed::live(source) };
        feed.owner = Some(if choice % 7 == 0 { "left" } else { "right" });
        now += [1, 1_000, 1, 4_000, 2_000_000][choice % 5];
        swarm.ingest(line, feed, now).unwrap();
        match choice % 23 {
            0 => drop(swarm.prune("left")),
            1 => swarm.end(source, now),
            2..8 => drop(mirror.check(&mut swarm)),
            _ => {}
        }
    }
    SOURCES.iter().for_each(|source| swarm.end(source, now));
    for agent in mirror.check(&mut swarm).agents {
        assert!(swarm.history(&agent.id, Paging::default()).is_some());
        swarm.lane(&agent.id, i64::MIN..=i64::MAX, 10);
        swarm.timing(&agent.id);
        swarm.files(&agent.session_id);
        swarm.context_for(&agent.id, "task", &[]);
    }
    swarm.all_segments();
    swarm.take_outbox();
    swarm.at(now - 3_000, None).all_segments();
    Swarm::restore(&swarm.save(SaveOptions::default()), Options::default(), now).unwrap().snapshot();
});
