//! What one stream keeps of what it is told.

use super::*;
use crate::event::{Lengths, Naming, Outcome, Place, Shown, Witness};
use crate::view::{Reason, Status};

const STREAM: StreamId = StreamId(0);

fn append(journal: &mut Journal, stamp: Stamp, key: u64, content: Content, words: Words) -> Option<EventId> {
    let delivery = Delivery { source: "log".into(), producer: "", arrived: 0, heard: None };
    journal.open(&Address::new(Some("s"), Naming::Id, Some("a")));
    journal.append(STREAM, Event::new(stamp, Place::default(), Key(key), content), words, &delivery)
}

fn call(journal: &mut Journal, stamp: Stamp, key: u64, preview: &str) -> Option<EventId> {
    let lengths = Lengths { id: 1, tool: 4 };
    let content = Content::ToolStart { lengths, shown: Shown::default(), implied: false, spawn: None };
    append(journal, stamp, key, content, Words(["t", "Read", preview]))
}

fn end(journal: &mut Journal, time: Millis, witness: Witness, text: &str) -> EventId {
    let (status, reason) = (Status::Completed, Reason::FinalMessage);
    let outcome = Outcome { status, reason, witness, turn_only: false, timeless: false };
    let result = Some(AgentResult { text: text.to_owned(), structured: false, truncated: false });
    let content = Content::End { outcome, said: Some(Arc::new(Said { result, error: None })), part: 1 };
    append(journal, Stamp::stated(time), 0, content, Words::default()).unwrap()
}

#[test]
fn an_event_is_kept_once_however_far_out_of_order_it_comes_again() {
    for seed in 0..200 {
        let (mut random, mut journal, mut told) = (fastrand::Rng::with_seed(seed), Journal::default(), Vec::new());
        let disorder = [1, 5, 40, 200][random.usize(..4)];
        for step in 0..200 {
            let (time, key) = ((random.u8(..50) > 0).then(|| step / 2 - random.i64(0..disorder)), random.u64(..3));
            let is_kept = call(&mut journal, time.map_or(Stamp::default(), Stamp::stated), key, "").is_some();
            assert_eq!(is_kept, !told.contains(&(time, key)), "seed {seed}, step {step}");
            told.push((time, key));
            if random.u8(..30) == 0 {
                journal.trim(STREAM);
            }
        }
    }
}

#[test]
fn a_result_is_kept_once_for_a_parent_and_a_child_that_are_read_apart() {
    let (mut journal, text) = (Journal::default(), "x".repeat(5_000));
    let told_to_parent = end(&mut journal, 100, Witness::Parent, &text);
    for time in 0..40 {
        call(&mut journal, Stamp::stated(2 * time), 0, "");
        end(&mut journal, 2 * time + 1, Witness::Guess, "Not yet");
    }
    let own = end(&mut journal, 99, Witness::Itself, &text);
    assert!(std::ptr::eq(journal.get(told_to_parent).said().unwrap(), journal.get(own).said().unwrap()));
}

#[test]
fn a_reply_that_work_follows_keeps_a_preview_of_its_result() {
    let (mut journal, text) = (Journal::default(), "x".repeat(300));
    let ends =
        [(1, Witness::Guess), (2, Witness::Itself)].map(|(time, witness)| end(&mut journal, time, witness, &text));
    call(&mut journal, Stamp::stated(3), 0, "");
    assert_eq!(ends.map(|end| journal.get(end).result().unwrap().text.clone()), [format!("{}…", &text[..200]), text]);
}

#[test]
fn dropping_a_preview_leaves_its_call_and_an_equal_preview_of_another() {
    let (mut journal, preview) = (Journal::default(), |number: i64| (number % 60).to_string().repeat(50));
    let calls: Vec<_> =
        (0..100).filter_map(|time| call(&mut journal, Stamp::stated(time), 0, &preview(time))).collect();
    let before = journal.bytes();
    journal.drop_previews(&calls[..70]);
    for (number, &event) in (0..).zip(&calls) {
        let kept = if number < 70 { String::new() } else { preview(number) };
        assert_eq!(journal.get(event).words().0, ["t", "Read", &kept]);
    }
    assert_eq!(before - journal.bytes(), (0..70).map(|number| preview(number).len()).sum::<usize>());
}
