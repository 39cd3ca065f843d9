//! Seeded property tests. In a browser they cover the SIMD path, and natively the scalar one.

use super::Clip;
use super::oracle::{Log, agrees_with_serde_json, frame};
use super::{Limit, Loss, with_json};
use fastrand::Rng;
use serde_json::{Value as Json, json};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// Mostly quotes and backslashes, in runs long enough to straddle the SIMD blocks.
fn text(rng: &mut Rng) -> String {
    const PIECES: [&str; 12] = ["\"", "\\", "\\\\", "\\\"", "\n", "\u{1}", "é", "😀", "{", "}", "plain text ", "/"];
    let pieces = if rng.bool() { rng.usize(..6) } else { rng.usize(..90) };
    (0..pieces).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn value(rng: &mut Rng, depth: u32) -> Json {
    match rng.u8(..if depth < 4 { 8 } else { 6 }) {
        0 => Json::Null,
        1 => rng.bool().into(),
        2 => rng.i64(-4_000_000_000_000..4_000_000_000_000).into(),
        3 => (f64::from(rng.i32(..)) / 64.0 * [1.0, 1e-20, 1e30][rng.usize(..3)]).into(),
        4 | 5 => text(rng).into(),
        6 => (0..rng.usize(..5)).map(|_| value(rng, depth + 1)).collect(),
        _ => object(rng, depth + 1),
    }
}

fn object(rng: &mut Rng, depth: u32) -> Json {
    const KEYS: [&str; 7] =
        ["id", "ids", "type", "tape", "typo", "cache_creation_input_tokens", "cache_creation_input_takens"];
    let key = |rng: &mut Rng| if rng.bool() { text(rng) } else { KEYS[rng.usize(..KEYS.len())].to_owned() };
    (0..rng.usize(..6)).map(|_| (key(rng), value(rng, depth))).collect()
}

/// Compact or pretty, and with or without `\u` escapes.
fn written(rng: &mut Rng, json: &Json) -> String {
    let text = if rng.bool() { format!("{json:#}") } else { json.to_string() };
    if rng.bool() { text.replace('é', "\\u00E9").replace('😀', "\\ud83d\\ude00").replace('/', "\\/") } else { text }
}

fn damage(rng: &mut Rng, bytes: &mut Vec<u8>) {
    const BYTES: &[u8] = b"\"\\{}[],:\n\r\0 du0\xFF\xEF";
    for _ in 0..rng.usize(1..4) {
        let (at, byte) = (rng.usize(..=bytes.len()), BYTES[rng.usize(..BYTES.len())]);
        let end = (at + rng.usize(..30)).min(bytes.len());
        bytes.splice(at..if rng.bool() { at } else { end }, rng.bool().then_some(byte));
    }
}

#[test]
fn the_cursor_reads_what_serde_json_reads() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2_000 {
        let json = object(&mut rng, 0);
        let text = written(&mut rng, &json);
        assert!(agrees_with_serde_json(text.as_bytes()), "serde_json refused {text}");
    }
}

#[test]
fn the_cursor_agrees_with_serde_json_on_damaged_records() {
    let mut rng = Rng::with_seed(2);
    let still_valid = (0..4_000).filter(|_| {
        let json = object(&mut rng, 0);
        let mut bytes = written(&mut rng, &json).into_bytes();
        damage(&mut rng, &mut bytes);
        agrees_with_serde_json(&bytes)
    });
    assert!((200..3_800).contains(&still_valid.count()), "both valid and invalid records are tried");
}

#[test]
fn a_quote_ends_a_string_only_after_an_even_run_of_backslashes_at_any_alignment() {
    for padding in 0..100 {
        for backslashes in 0..6 {
            let contents = format!("{}{}\"{}", "x".repeat(padding), "\\".repeat(backslashes), "y".repeat(padding % 40));
            let record = json!({ "a": contents, "b": "\\".repeat(backslashes), "c": "z".repeat(50) }).to_string();
            assert!(agrees_with_serde_json(record.as_bytes()));
        }
    }
}

#[test]
fn framing_does_not_depend_on_where_the_stream_is_cut() {
    let mut rng = Rng::with_seed(3);
    for round in 0..600 {
        let mut stream = String::new();
        for _ in 0..rng.usize(1..6) {
            let record = json!({ "known": object(&mut rng, 1) });
            stream += ["", "data: ", "[", "noise\n", "\u{FEFF}", "\0\0"][rng.usize(..6)];
            stream += &written(&mut rng, &record);
            stream += ["\n", "\r\n", "", ",", "\n\n"][rng.usize(..5)];
        }
        let mut bytes = match round % 5 {
            0 => "\u{FEFF}".encode_utf16().chain(stream.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
            _ => stream.into_bytes(),
        };
        if round % 2 == 0 {
            damage(&mut rng, &mut bytes);
        }
        let limit = if round % 3 == 0 { 300 } else { usize::MAX };
        let whole = frame(&bytes, usize::MAX, limit);
        assert!(round % 2 == 0 || !whole.records.is_empty() || !whole.losses.is_empty());
        for chunk in [1, rng.usize(2..9), rng.usize(9..400)] {
            assert_eq!(frame(&bytes, chunk, limit), whole, "in chunks of {chunk}: {}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_record_cut_at_any_byte_costs_only_itself() {
    let first = r#"{"known":{"text":"a \"quoted\" {brace}","list":[1,{"b":null}],"n":-12.5}}"#;
    let next = r#"{"known":"next"}"#;
    for cut in 1..first.len() {
        for separator in ["", "\n"] {
            let stream = format!("{}{separator}{next}\n{next}\n", &first[..cut]);
            let Log { records, losses } = frame(stream.as_bytes(), usize::MAX, usize::MAX);
            let offsets: Vec<_> = records.iter().map(|(at, _)| at.offset as usize).collect();
            assert_eq!(offsets, [cut + separator.len(), stream.len() - next.len() - 1], "{stream}");
            assert_eq!(losses.iter().map(|(loss, at)| (*loss, at.offset)).collect::<Vec<_>>(), [(Loss::Broken, 0)]);
        }
    }
}

#[test]
fn a_preview_is_200_whole_characters() {
    for character in ["x", "é", "😀", "\\n", "\\ud83d\\ude00"] {
        for (count, cut) in [(199, false), (200, false), (201, true)] {
            let record = format!("\"{}\"", character.repeat(count));
            let clip =
                with_json(record.as_bytes(), |text| Clip::written(|out| text.write_text(Limit::Preview, out))).unwrap();
            assert_eq!((clip.text.chars().count(), clip.cut), (count.min(200), cut), "{character} x{count}");
            assert!(!clip.text.contains('\u{FFFD}'));
        }
    }
}

#[test]
fn every_usual_spelling_of_a_time_is_the_same_instant() {
    let time = |text: &str| with_json(text.as_bytes(), |value| value.time()).unwrap();
    for text in [
        r#""2026-03-01T12:00:00.250Z""#,
        r#""2026-03-01T12:00:00.250999+00:00""#,
        r#""2026-03-01T14:30:00.250+02:30""#,
        r#""2026-03-01T07:00:00.250-0500""#,
        r#""2026-03-01 13:00:00.25+01""#,
        r#""2026-03-01 12:00:00.250""#,
        r#""2026-03-01 12:00:00.250 UTC""#,
        "1772366400.25",
        "1772366400250",
        "1.77236640025e12",
        "1772366400250000",
        r#""1772366400250""#,
    ] {
        assert_eq!(time(text), Some(1_772_366_400_250), "{text}");
    }
    for text in [r#""yesterday""#, r#""2026-02-30T00:00:00Z""#, r#""9999-01-01T00:00:00Z""#, "-1", "1e300", "true"] {
        assert_eq!(time(text), None, "{text}");
    }
}
