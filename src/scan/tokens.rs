//! Finds where keys, strings and scalars end. Strings are nearly all of a transcript's bytes.
//!
//! The `short_` functions know the usual cases and call nothing. What they decline goes to the general ones.

use super::bytes::{block, span};
use super::index::Fault;
use super::lanes::Lanes;

fn stops(lanes: Lanes) -> Lanes {
    lanes.are(b'"').or(lanes.are(b'\n'))
}

/// For a member that opens at `at` with no white space: the index of the quote that closes its key, and of the one
/// that closes its value, if that is a short string. Both come from one look, since each look has to wait for the last.
pub(super) fn short_member(bytes: &[u8], at: usize) -> Option<(usize, Option<usize>)> {
    let text = block::<68>(bytes, at)?;
    let low = stops(Lanes::at::<1, _>(text)).bits_with(stops(Lanes::at::<17, _>(text)));
    let high = stops(Lanes::at::<33, _>(text)).bits_with(stops(Lanes::at::<49, _>(text)));
    let key = low.trailing_zeros() as usize;
    let around = u32::from_le_bytes(*block(text, key)?);
    if text[0] != b'"' || around as u8 == b'\\' || (around >> 8) as u16 != u16::from_le_bytes(*b"\":") || key > 28 {
        return None;
    }
    let (after_key, close) = (low & low.wrapping_sub(1), at + key + 1);
    let value = (u64::from(after_key & after_key.wrapping_sub(1)) | u64::from(high) << 32).trailing_zeros() as usize;
    if (around >> 24) as u8 == b'"' && text[value + 1] == b'"' && text[value] != b'\\' {
        return Some((close, Some(at + value + 1)));
    }
    Some((close, None))
}

/// The end of a literal or of a whole number.
pub(super) fn short_scalar_end(bytes: &[u8], at: usize) -> Option<usize> {
    let text = block::<17>(bytes, at)?;
    if text[0].is_ascii_digit() {
        let lanes = Lanes::at::<0, _>(text);
        let len = (!lanes.below(b'9' + 1).without(lanes.below(b'0')).bits()).trailing_zeros() as usize;
        return (len <= 16 && (text[len] == b',' || text[len] == b'}')).then_some(at + len);
    }
    let word = u32::from_le_bytes(*block(text, 0)?);
    if word == u32::from_le_bytes(*b"null") || word == u32::from_le_bytes(*b"true") {
        return Some(at + 4);
    }
    (word == u32::from_le_bytes(*b"fals") && text[4] == b'e').then_some(at + 5)
}

/// The index of the quote that closes the string which opens at `at`.
///
/// The contents are not validated, but a raw newline is a fault: it is how a record that was cut off shows.
pub(super) fn string_end(bytes: &[u8], mut at: usize) -> Result<usize, Fault> {
    loop {
        at = next_stop(bytes, at + 1);
        if at >= bytes.len() {
            return Err(Fault::Incomplete);
        }
        if bytes[at] == b'\n' {
            return Err(Fault::Malformed);
        }
        if bytes[at - 1] != b'\\' || !is_escaped(&bytes[..at]) {
            return Ok(at);
        }
    }
}

fn is_escaped(before: &[u8]) -> bool {
    before.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

/// Given the lanes one and two bytes back, a quote after exactly one backslash costs no branch.
fn unescaped_stops(lanes: Lanes, one_back: Lanes, two_back: Lanes) -> Lanes {
    lanes.are(b'"').without(one_back.are(b'\\').without(two_back.are(b'\\'))).or(lanes.are(b'\n'))
}

/// The next quote or newline, or else the length. It may pass over quotes that are escaped.
fn next_stop(bytes: &[u8], mut at: usize) -> usize {
    while let Some(text) = block::<66>(bytes, at.wrapping_sub(2)) {
        let a = unescaped_stops(Lanes::at::<2, _>(text), Lanes::at::<1, _>(text), Lanes::at::<0, _>(text));
        let b = unescaped_stops(Lanes::at::<18, _>(text), Lanes::at::<17, _>(text), Lanes::at::<16, _>(text));
        let c = unescaped_stops(Lanes::at::<34, _>(text), Lanes::at::<33, _>(text), Lanes::at::<32, _>(text));
        let d = unescaped_stops(Lanes::at::<50, _>(text), Lanes::at::<49, _>(text), Lanes::at::<48, _>(text));
        if a.or(b).or(c.or(d)).bits() != 0 {
            return at + (u64::from(a.bits_with(b)) | u64::from(c.bits_with(d)) << 32).trailing_zeros() as usize;
        }
        at += 64;
    }
    while at < bytes.len() && bytes[at] != b'"' && bytes[at] != b'\n' {
        at += 1;
    }
    at
}

/// The end of a literal or a number. A number's grammar is checked only if it is read.
pub(super) fn scalar_end(bytes: &[u8], start: usize) -> Result<usize, Fault> {
    let rest = span(bytes, start as u32, bytes.len() as u32);
    if let [b'-' | b'0'..=b'9', ..] = rest {
        let is_of_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        return Ok(start + rest.iter().take_while(is_of_number).count());
    }
    for literal in [&b"null"[..], b"true", b"false"] {
        if rest.iter().zip(literal).all(|(a, b)| a == b) {
            return if rest.len() < literal.len() { Err(Fault::Incomplete) } else { Ok(start + literal.len()) };
        }
    }
    Err(Fault::Malformed)
}
