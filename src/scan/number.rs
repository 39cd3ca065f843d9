//! Numbers and times as producers write them.

use crate::view::Millis;

/// The year 2200. A later time is taken for a mistake.
pub(crate) const MAX_TIME: Millis = 7_258_118_400_000;

/// Reads a JSON number to about 18 digits. The standard parser's tables would add a tenth to the wasm.
pub(super) fn number(raw: &[u8]) -> Option<f64> {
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
pub(crate) fn epoch_millis(value: f64) -> Option<Millis> {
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
    let parser = jiff::fmt::temporal::DateTimeParser::new();
    let parse = |text: &[u8]| parser.parse_timestamp(text).ok();
    let millis = parse(text).or_else(|| parse(&[text, b"Z"].concat()))?.as_millisecond();
    (0..MAX_TIME).contains(&millis).then_some(millis)
}
