//! A saved model opens as the same model, and nothing that claims to be one does harm.

use super::records::{Record, START, records};
use super::{assert_same, contents, read_shuffled, seeds};
use crate::saved::with_header;
use crate::{Feed, Options, RestoreError, SaveOptions, Swarm};

const LATER: i64 = START + 100_000_000;

fn restored(bytes: &[u8]) -> Result<Swarm, RestoreError> {
    Swarm::restore(bytes, Options::default(), LATER)
}

fn some_model() -> Swarm {
    let mut rng = fastrand::Rng::with_seed(1);
    read_shuffled(&records(&mut rng, 40), LATER, &mut rng)
}

#[test]
fn a_restored_model_is_the_one_that_was_saved_and_saves_the_same() {
    for (seed, mut rng) in seeds() {
        let mut swarm = read_shuffled(&records(&mut rng, 60), LATER, &mut rng);
        _ = (swarm.rename("a1", "renamed", LATER), swarm.retire("a2"));
        let bytes = swarm.save(SaveOptions::default());
        let mut again = restored(&bytes).unwrap();
        assert_same(&contents(&mut again), &contents(&mut swarm), seed);
        assert!(again.save(SaveOptions::default()) == bytes, "seed {seed}");
    }
}

#[test]
fn a_saved_model_is_read_as_a_source_in_any_chunking_and_counts_once() {
    let mut swarm = some_model();
    swarm.ingest(b"{\"type\":\"summary\",\"leafUuid\":\"u\"}\nnoise\nnoise\n", Feed::history("noisy"), LATER).unwrap();
    assert!(swarm.snapshot().diagnostics.iter().any(|row| row.source == "noisy" && row.count == 2));
    let bytes = swarm.save(SaveOptions::default());
    for len in [1, 5, usize::MAX] {
        let mut reader = Swarm::default();
        for source in ["one", "again"] {
            bytes.chunks(len).for_each(|chunk| reader.ingest(chunk, Feed::history(source), LATER).unwrap());
        }
        assert_same(&contents(&mut reader), &contents(&mut swarm), len as u64);
        assert_eq!(reader.snapshot().diagnostics, swarm.snapshot().diagnostics);
    }
}

#[test]
fn the_diagnostics_of_two_saved_models_add_up() {
    let mut reader = Swarm::default();
    for (session, noise) in [("a", 3), ("b", 2), ("a", 3)] {
        let log = format!(r#"{{"hook_event_name":"Stop","session_id":"{session}"}}"#) + &"\nnoise".repeat(noise);
        let mut swarm = Swarm::default();
        swarm.ingest(format!("{log}\n").as_bytes(), Feed::history("input"), LATER).unwrap();
        reader.ingest(&swarm.save(SaveOptions::default()), Feed::history("saved"), LATER).unwrap();
        reader.end("saved", LATER);
    }
    assert_eq!(reader.snapshot().diagnostics.iter().map(|row| row.count).collect::<Vec<_>>(), [5]);
}

#[test]
fn a_model_that_is_full_of_one_long_path_saves_within_its_limit() {
    let limit = 1 << 20;
    let (mut swarm, path) = (Swarm::new(Options { max_memory_bytes: limit, ..Options::default() }), "x".repeat(20_000));
    let is_full = (0..1_000).any(|call| {
        let hook = serde_json::json!({
            "hook_event_name": "PreToolUse", "session_id": "s",
            "tool_name": "Read", "tool_use_id": format!("t{call}"), "tool_input": { "file_path": path },
        });
        swarm.ingest(format!("{hook}\n").as_bytes(), Feed::history("hooks"), LATER).is_err()
    });
    assert!(is_full && swarm.save(SaveOptions::default()).len() < limit + path.len());
}

#[test]
fn a_source_that_is_replaced_leaves_nothing_of_its_old_self() {
    for (seed, mut rng) in seeds() {
        let mut all = records(&mut rng, 60);
        all.retain(|record| record.time.is_some());
        let mut swarm = read_shuffled(&all, LATER, &mut rng);
        all.retain(|record| record.source != "s0.jsonl" || rng.bool());
        let rewritten = all.iter().filter(|record| record.source == "s0.jsonl").map(|Record { line, .. }| &**line);
        let feed = Feed { offset: Some(0), replaces: true, ..Feed::history("s0.jsonl") };
        swarm.ingest(rewritten.collect::<String>().as_bytes(), feed, LATER).unwrap();
        swarm.end("s0.jsonl", LATER);
        assert_same(&contents(&mut swarm), &contents(&mut read_shuffled(&all, LATER, &mut rng)), seed);
    }
}

#[test]
fn what_is_wrong_with_a_file_is_named() {
    let bytes = some_model().save(SaveOptions::default());
    let changed = |at: usize, byte: u8| restored(&[&bytes[..at], &[byte], &bytes[at + 1..]].concat()).err();
    assert!((1..bytes.len()).all(|len| restored(&bytes[..len]).err() == Some(RestoreError::Cut)));
    assert!((20..bytes.len()).all(|at| changed(at, !bytes[at]) == Some(RestoreError::Damaged)));
    assert_eq!([changed(0, b'{'), changed(8, 2)], [Some(RestoreError::NotSaved), Some(RestoreError::Newer(2))]);
    let small = Options { max_memory_bytes: 1_000, ..Options::default() };
    assert_eq!(Swarm::restore(&bytes, small, LATER).err(), Some(RestoreError::TooLarge));
}

#[test]
fn changes_that_pass_the_checksum_are_refused_or_give_a_model_that_can_be_read() {
    let (bytes, mut opened) = (some_model().save(SaveOptions::default()), 0);
    for (_, mut rng) in seeds() {
        for _ in 0..10 {
            let mut changed = bytes.clone();
            changed[rng.usize(..bytes.len())] = rng.u8(..8);
            opened += restored(&with_header(&changed)).map(|mut swarm| contents(&mut swarm)).iter().count();
        }
    }
    assert!(opened > 0);
}
