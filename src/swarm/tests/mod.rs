//! Seeded properties of the whole model. `SEEDS` in the environment sets how many inputs are tried, and `FIRST_SEED` where to begin.

mod records;
mod saving;

use super::{Known, Swarm};
use crate::view::{Millis, Segment};
use crate::{Feed, Grouping, Options, ParentState, Price, UsageQuery};
use fastrand::Rng;
use records::{Record, START, records};
use serde_json::{Value, json};

fn seeds() -> impl Iterator<Item = (u64, Rng)> {
    let number = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    (number("FIRST_SEED", 0)..number("SEEDS", 40)).map(|seed| (seed, Rng::with_seed(seed)))
}

/// All that a model shows of what happened. What it has told its host, and when, is left out.
fn contents(swarm: &mut Swarm) -> Value {
    let mut snapshot = swarm.snapshot();
    snapshot.sessions.iter_mut().for_each(|session| (session.revision, session.backfilling) = (0, false));
    snapshot.agents.iter_mut().for_each(|agent| agent.settled = false);
    let periods: Vec<_> = snapshot.sessions.iter().map(|session| swarm.periods(&session.id)).collect();
    let feed =
        |id: &str, swarm: &mut Swarm| -> Vec<Segment> { swarm.segments(id, Default::default(), 200).unwrap().items };
    let segments: Vec<_> = snapshot.sessions.iter().map(|session| feed(&session.id, swarm)).collect();
    let timings: Vec<_> = snapshot.agents.iter().map(|agent| swarm.timing(&agent.id)).collect();
    let files: Vec<_> = snapshot.sessions.iter().map(|session| swarm.files(&session.id)).collect();
    let usage = swarm
        .usage(UsageQuery { group_by: &[Grouping::Day, Grouping::Session, Grouping::Type], ..UsageQuery::default() });
    json!({ "timings": timings, "files": files, "usage": usage, "agents": snapshot.agents, "sessions": snapshot.sessions, "dispatches": snapshot.dispatches, "periods": periods, "segments": segments })
}

/// The first place at which two values differ.
fn difference(a: &Value, b: &Value) -> Option<String> {
    let inner = match (a, b) {
        _ if a == b => return None,
        (Value::Object(a), Value::Object(b)) => {
            a.iter().find_map(|(key, own)| Some(format!(".{key}{}", difference(own, b.get(key)?)?)))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.iter().zip(b).find_map(|(own, other)| Some(format!("[{}]{}", own["id"], difference(own, other)?)))
        }
        _ => None,
    };
    inner.or(Some(format!(": {a} against {b}")))
}

fn assert_same(a: &Value, b: &Value, seed: u64) {
    assert_eq!(difference(a, b), None, "seed {seed}");
}

/// A model that has the same journal, and has derived nothing from it.
fn from_nothing(swarm: &Swarm) -> Swarm {
    let Known { journal, prices, options, now, .. } = &swarm.known;
    let known = Known {
        journal: journal.clone(),
        prices: prices.clone(),
        losses: swarm.known.losses.clone(),
        options: options.clone(),
        now: *now,
        ..Known::default()
    };
    let mut fresh = Swarm { known, ..Swarm::default() };
    fresh.unfolded.streams.extend(fresh.known.journal.ids());
    fresh
}

/// Reads each source's records in their order, in pieces, and the sources in any interleaving.
fn read_shuffled(records: &[Record], now: Millis, rng: &mut Rng) -> Swarm {
    let mut sources = std::collections::BTreeMap::<&str, Vec<u8>>::new();
    records.iter().for_each(|record| sources.entry(&record.source).or_default().extend(record.line.bytes()));
    let (mut swarm, mut unread): (_, Vec<_>) =
        (Swarm::default(), sources.iter().map(|(&source, bytes)| (source, &bytes[..])).collect());
    while !unread.is_empty() {
        let next = rng.usize(..unread.len());
        let (source, bytes) = unread[next];
        let (chunk, rest) = bytes.split_at(rng.usize(1..=bytes.len().min(1_500)));
        swarm.ingest(chunk, Feed::history(source), now).unwrap();
        unread[next].1 = rest;
        if rest.is_empty() {
            swarm.end(unread.swap_remove(next).0, now);
        }
        if rng.bool() {
            swarm.refresh();
        }
    }
    swarm
}

#[test]
fn rows_that_followed_each_change_equal_a_fold_from_nothing() {
    let mut most_agents = 0;
    for (seed, mut rng) in seeds() {
        let (mut swarm, mut now, mut records) = (Swarm::default(), START, records(&mut rng, 80));
        if rng.bool() {
            rng.shuffle(&mut records);
        }
        for Record { source, line, time } in records {
            now = now.max(time.unwrap_or(now));
            match rng.u8(..30) {
                0 => _ = swarm.prune("pane"),
                1 => swarm.set_parent_state("s0", [ParentState::Active, ParentState::Idle][rng.usize(..2)], now),
                3 => swarm.set_price("m0", Price::new(rng.u8(..).into(), 1.0)),
                2 => _ = (swarm.rename("a1", "renamed", now), swarm.retire("a2")),
                _ => {}
            }
            let (live, owner) = (rng.bool(), source.starts_with("s1").then_some("pane"));
            swarm.ingest(line.as_bytes(), Feed { live, owner, ..Feed::live(&source) }, now).unwrap();
            swarm.end(&source, now);
            if rng.u8(..4) == 0 {
                swarm.advance(now);
                assert_same(&contents(&mut swarm), &contents(&mut from_nothing(&swarm)), seed);
            }
        }
        most_agents = most_agents.max(swarm.snapshot().agents.len());
    }
    assert!(most_agents > 15);
}

#[test]
fn history_gives_the_same_model_in_any_order_and_chunking() {
    for (seed, mut rng) in seeds() {
        let mut records = records(&mut rng, 60);
        // Between sources that have no times, only the order of reading can decide.
        records.retain(|record| record.time.is_some());
        let now = records.iter().filter_map(|record| record.time).max().unwrap() + rng.i64(0..3_000_000);
        let [first, second] = [(); 2].map(|()| contents(&mut read_shuffled(&records, now, &mut rng)));
        assert_same(&first, &second, seed);
    }
}

#[test]
fn the_past_is_what_reading_only_up_to_then_gives() {
    for (seed, mut rng) in seeds() {
        let mut records = records(&mut rng, 60);
        records.retain(|record| record.time.is_some());
        records.sort_by_key(|record| record.time);
        let end = records[records.len() - 1].time.unwrap();
        let mut whole = read_shuffled(&records, end, &mut rng);
        let time = records[rng.usize(..records.len())].time.unwrap() + rng.i64(0..2);
        records.retain(|record| record.time <= Some(time));
        let mut until_then = read_shuffled(&records, time, &mut rng);
        assert_same(&contents(&mut whole.at(time, None)), &contents(&mut until_then), seed);

        let mut of_session = until_then.snapshot().agents;
        of_session.retain(|agent| agent.session_id == "s1");
        assert_same(&json!(whole.at(time, Some("s1")).snapshot().agents), &json!(of_session), seed);
    }
}

#[test]
fn the_parts_of_a_timing_and_its_critical_path_add_up_to_its_duration() {
    for (seed, mut rng) in seeds() {
        let mut swarm = read_shuffled(&records(&mut rng, 60), START, &mut rng);
        for timing in swarm.snapshot().agents.iter().filter_map(|agent| swarm.timing(&agent.id)) {
            let parts = [timing.model_ms, timing.tools_ms, timing.children_ms, timing.waiting_ms, timing.idle_ms];
            let reached =
                timing.critical_path.iter().try_fold(timing.start, |at, step| (step.start == at).then_some(step.end));
            assert_eq!((parts.iter().sum(), reached), (timing.duration_ms, Some(timing.end)), "seed {seed}");
        }
    }
}

#[test]
fn a_model_that_is_pruned_of_everything_holds_nothing() {
    for (seed, mut rng) in seeds() {
        let mut swarm = Swarm::new(Options { history_limit: 2, ..Options::default() });
        for Record { source, line, .. } in records(&mut rng, 60) {
            swarm
                .ingest(line.as_bytes(), Feed { owner: Some("pane"), live: rng.bool(), ..Feed::live(&source) }, START)
                .unwrap();
        }
        assert!(swarm.prune("pane"));
        let left =
            (swarm.known.journal.bytes(), swarm.sources.bytes, swarm.session_ids().count(), swarm.next_deadline());
        assert_eq!(left, (0, 0, 0, None), "seed {seed}");
    }
}
