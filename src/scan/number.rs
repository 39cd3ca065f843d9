//! Numbers and times as producers write them.

use super::bytes::block;
use crate::view::Millis;
use std::cell::Cell;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

/// The year 2200. A later time is taken for a mistake.
const MAX_TIME: Millis = 7_258_118_400_000;

/// Reads one to nine digits.
pub(super) fn digits(raw: &[u8]) -> Option<u32> {
    let (mut whole, mut at) = (0, 0);
    while at < raw.len() && at < 9 && raw[at].wrapping_sub(b'0') < 10 {
        (whole, at) = (whole * 10 + u32::from(raw[at] - b'0'), at + 1);
    }
    if at == raw.len() && at > 0 { Some(whole) } else { None }
}

/// Reads a number that begins and ends with a digit, which rules out `inf`, `NaN`, `+1` and `1.`.
pub(super) fn number(raw: &[u8]) -> Option<f64> {
    let unsigned = raw.strip_prefix(b"-").unwrap_or(raw);
    if !unsigned.first()?.is_ascii_digit() || !unsigned.last()?.is_ascii_digit() {
        return None;
    }
    std::str::from_utf8(raw).ok()?.parse().ok()
}

/// Tells the unit of an epoch time by its size. One too small for seconds since 1973 is from a made-up clock, in ms.
fn epoch_millis(value: f64) -> Option<Millis> {
    let millis = match value {
        1e8..1e11 => value * 1e3,
        1e14..1e17 => value / 1e3,
        1e17.. => value / 1e6,
        _ => value,
    };
    // The nudge keeps 1.001 s from becoming 1,000.999… ms and then 1,000.
    (0.0..MAX_TIME as f64).contains(&millis).then_some((millis + 0.0005) as Millis)
}

/// Reads RFC 3339, the same with a space or with no zone (UTC), or an epoch time.
pub(super) fn time(text: &[u8]) -> Option<Millis> {
    if text.get(4) != Some(&b'-') {
        return epoch_millis(number(text)?);
    }
    let millis = match block::<24>(text, 0) {
        Some(usual) if text.len() == 24 => usual_time(usual).or_else(|| date_time(text))?,
        _ => date_time(text)?,
    };
    (0..MAX_TIME).contains(&millis).then_some(millis)
}

/// Reads `yyyy-mm-ddThh:mm:ss.fffZ`. Records come many to a day, so the last day that was parsed is remembered.
fn usual_time(text: &[u8; 24]) -> Option<Millis> {
    type Day = (u64, [u8; 2]);
    thread_local!(static LAST: Cell<(Day, Option<Millis>)> = const { Cell::new(((0, [0; 2]), None)) });
    let [month @ .., d1, d2, b'T', h1, h2, b':', m1, m2, b':', s1, s2, b'.', f1, f2, f3, b'Z'] = *text else {
        return None;
    };
    let day = (u64::from_ne_bytes(month), [d1, d2]);
    let (last_day, mut start) = LAST.get();
    if last_day != day {
        start = date_time(&[&text[..10], b"T00:00:00Z"].concat());
        LAST.set((day, start));
    }
    let pair = |high: u8, low: u8| {
        let (high, low) = (u32::from(high.wrapping_sub(b'0')), u32::from(low.wrapping_sub(b'0')));
        if high < 10 && low < 10 { 10 * high + low } else { 60_000 }
    };
    let (hours, minutes) = (pair(h1, h2), pair(m1, m2));
    let millis = 1_000 * pair(s1, s2) + 10 * pair(f1, f2) + pair(b'0', f3);
    let is_in_range = hours < 24 && minutes < 60 && millis < 60_000;
    Some(start.filter(|_| is_in_range)? + Millis::from((hours * 60 + minutes) * 60_000 + millis))
}

fn date_time(text: &[u8]) -> Option<Millis> {
    let text = std::str::from_utf8(text).ok()?;
    let parse = |text: &str| OffsetDateTime::parse(text, &Rfc3339).ok();
    let time = parse(text).or_else(|| parse(&with_full_zone(text)))?;
    Some(time.unix_timestamp() * 1_000 + Millis::from(time.millisecond()))
}

/// Rewrites the endings that databases and `date` give: no zone, ` UTC`, `+0100` or `+01`.
fn with_full_zone(text: &str) -> String {
    let text = text.strip_suffix("UTC").unwrap_or(text);
    let sign = text.bytes().rposition(|byte| matches!(byte, b'+' | b'-')).filter(|&sign| sign > "yyyy-mm-dd".len());
    let (time, zone) = text.split_at_checked(sign.unwrap_or(text.len())).unwrap_or_default();
    let (hours, minutes) = match zone.split_at_checked(3) {
        Some((hours, "")) => (hours, "00"),
        Some((hours, minutes)) => (hours, minutes.strip_prefix(':').unwrap_or(minutes)),
        None if zone.is_empty() => ("+00", "00"),
        None => (zone, ""),
    };
    [time.trim_ascii_end(), hours, ":", minutes].concat()
}
