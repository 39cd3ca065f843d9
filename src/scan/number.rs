//! Numbers and times as producers write them.

use super::bytes::block;
use crate::view::Millis;
use std::cell::Cell;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

/// The year 2200. A later time is taken for a mistake.
const MAX_TIME: Millis = 7_258_118_400_000;

/// Reads a JSON number to about 18 digits. The standard parser's tables would add a tenth to the wasm.
pub(super) fn number(raw: &[u8]) -> Option<f64> {
    let (mut whole, mut at) = (0_u32, 0);
    while at < raw.len() && at < 9 && raw[at].is_ascii_digit() {
        (whole, at) = (whole * 10 + u32::from(raw[at] - b'0'), at + 1);
    }
    if at == raw.len() && at > 0 {
        return Some(whole.into());
    }
    let (sign, raw) = raw.strip_prefix(b"-").map_or((1.0, raw), |rest| (-1.0, rest));
    let split = raw.iter().position(|byte| byte | 0x20 == b'e');
    let mut exponent: i32 = match split {
        Some(at) => std::str::from_utf8(&raw[at + 1..]).ok()?.parse::<i32>().ok()?.clamp(-400, 400),
        None => 0,
    };
    let digits = &raw[..split.unwrap_or(raw.len())];
    if !digits.first()?.is_ascii_digit() || !digits.last()?.is_ascii_digit() {
        return None;
    }
    let (mut mantissa, mut in_fraction) = (0_u64, false);
    for &byte in digits {
        match byte {
            b'.' if !in_fraction => in_fraction = true,
            b'0'..=b'9' if mantissa < u64::MAX / 100 => {
                mantissa = mantissa * 10 + u64::from(byte - b'0');
                exponent -= i32::from(in_fraction);
            }
            b'0'..=b'9' => exponent += i32::from(!in_fraction),
            _ => return None,
        }
    }
    let scale = (0..exponent.abs().min(400)).fold(1.0, |scale, _| scale * 10.0);
    Some(sign * if exponent < 0 || mantissa == 0 { mantissa as f64 / scale } else { mantissa as f64 * scale })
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
        Some(&[ref minute @ .., b':', s1 @ b'0'..=b'5', s2, b'.', m1, m2, m3, b'Z']) if text.len() == 24 => {
            let digit = |digit: u8, worth: Millis| digit.is_ascii_digit().then(|| Millis::from(digit - b'0') * worth);
            minute_start(minute)?
                + digit(s1, 10_000)?
                + digit(s2, 1_000)?
                + digit(m1, 100)?
                + digit(m2, 10)?
                + digit(m3, 1)?
        }
        _ => date_time(text)?,
    };
    (0..MAX_TIME).contains(&millis).then_some(millis)
}

/// Records come many to a minute, so the last one that was parsed is remembered.
fn minute_start(minute: &[u8; 16]) -> Option<Millis> {
    thread_local!(static LAST: Cell<(u128, Option<Millis>)> = const { Cell::new((0, None)) });
    let key = u128::from_ne_bytes(*minute);
    if LAST.get().0 != key {
        LAST.set((key, date_time(&[&minute[..], b":00Z"].concat())));
    }
    LAST.get().1
}

#[inline(never)]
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
