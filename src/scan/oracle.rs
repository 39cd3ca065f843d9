//! What the property tests and the fuzz targets hold the scanner to.

use super::{Clip, Decoder, Framer, Limit, Loss, Position, Records, Value, fields, with_json};
use serde_json::Value as Json;

/// Panics unless the cursor reads what serde_json reads. Says whether serde_json took the bytes.
///
/// The cursor does not check inside strings or numbers, so it may take more, but never a broken structure.
pub fn agrees_with_serde_json(bytes: &[u8]) -> bool {
    match serde_json::from_slice::<Json>(bytes) {
        Ok(json) => {
            with_json(bytes, |value| compare(value, &json)).expect("the cursor refused valid JSON");
            true
        }
        Err(error) => {
            let is_structural =
                ["expected `", "key must", "trailing", "EOF while parsing a list", "EOF while parsing an"];
            let is_structural = is_structural.iter().any(|start| error.to_string().starts_with(start));
            // A stray sign or exponent ends a number for serde_json, and is part of one for the cursor.
            let in_number = bytes.windows(2).any(|pair| pair[0].is_ascii_digit() && b"-+.eE".contains(&pair[1]));
            let has_sse_prefix = bytes.windows(2).any(|pair| pair == b"\nd");
            let taken = with_json(bytes, |value| drop(value.text(usize::MAX))).is_some();
            assert!(!taken || !is_structural || in_number || has_sse_prefix, "the cursor took broken JSON: {error}");
            false
        }
    }
}

fn compare(value: Value, json: &Json) {
    let compact = value.json(usize::MAX);
    assert_eq!(serde_json::from_str::<Json>(&compact).ok().as_ref(), Some(json), "{compact}");
    match json {
        Json::Null => assert!(value.is_present() && !value.is_some()),
        Json::Bool(flag) => assert_eq!(value.bool(), Some(*flag)),
        Json::Number(number) => {
            let (read, wanted) = (value.number(), number.as_f64().unwrap());
            // Only numbers of a size that a time or a count could have need to be close.
            if (1e-100..1e100).contains(&wanted.abs()) && value.raw().len() < 100 {
                assert!((read.unwrap() / wanted - 1.0).abs() < 1e-12, "{read:?} is not {wanted}");
            }
        }
        Json::String(text) => {
            assert!(value.is_string());
            assert_eq!(value.str().unwrap_or_default(), text);
            for most in [0, 1, 7, 33, usize::MAX] {
                assert_eq!(value.text(most), Clip::of(text, most));
            }
            let preview: String = text.chars().take(200).collect();
            assert_eq!(
                Clip::written(|out| value.write_text(Limit::Preview, out)),
                Clip { cut: preview != *text, text: preview }
            );
        }
        Json::Array(items) => {
            assert!(value.is_array() && value.items().count() == items.len());
            value.items().zip(items).for_each(|(value, json)| compare(value, json));
        }
        Json::Object(members) => {
            // Of two members with one key, serde_json keeps the last.
            let read: std::collections::BTreeMap<_, _> = value.members().map(|member| (member.key(), member)).collect();
            assert!(value.is_object() && read.len() == members.len());
            members.iter().for_each(|(key, json)| compare(read[key.as_str()], json));
            fields!(value, short = "id", usual = "type", long = "cache_creation_input_tokens");
            for (key, picked) in [("id", short), ("type", usual), ("cache_creation_input_tokens", long)] {
                let last = value.members().filter(|member| member.raw_key() == key.as_bytes()).last();
                assert_eq!(picked.part(), last.map_or(0, Value::part));
            }
        }
    }
}

/// All that a framer reported. A record is of a known kind if it has the key `known`.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Log {
    pub records: Vec<(Position, u64)>,
    pub losses: Vec<(Loss, Position)>,
}

impl Records for Log {
    fn record(&mut self, record: Value, at: Position, len: u64) -> bool {
        let known = record.get("known").is_present();
        self.records.extend(known.then_some((at, len)));
        known
    }

    fn loss(&mut self, loss: Loss, at: Position) {
        self.losses.push((loss, at));
    }
}

pub(crate) fn frame(bytes: &[u8], chunk_len: usize, max_record_bytes: usize) -> Log {
    let (mut decoder, mut framer, mut log) = (Decoder::default(), Framer::new(0, max_record_bytes), Log::default());
    for (chunk, last) in bytes.chunks(chunk_len).map(|chunk| (chunk, false)).chain([(&[][..], true)]) {
        decoder.push(chunk, last, &mut |text, utf16| framer.push(text, utf16, &mut log));
    }
    framer.finish(&mut log);
    log
}

/// Panics unless the bytes are framed the same whole as in small chunks.
#[cfg(fuzzing)]
pub fn frames_the_same_in_chunks(bytes: &[u8]) {
    let (chunk_len, limit) = (1 + bytes.len() % 7, if bytes.len() % 2 == 0 { 40 } else { usize::MAX });
    assert_eq!(frame(bytes, chunk_len, limit), frame(bytes, usize::MAX, limit));
}
