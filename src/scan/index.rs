//! One pass over a JSON value, which checks its structure and notes where each value in it lies.

use super::bytes::span;
use super::strings::{Window, string_end};

const MAX_DEPTH: u32 = 256;
/// Bounds the index at 56 MB, whatever the record holds.
const MAX_VALUES: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    /// Valid so far, but the bytes ran out.
    Incomplete,
    Malformed,
    TooDeep,
    TooManyValues,
}

/// One value. Nodes are in document order, so a container's children follow it.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// Its first byte, which tells its kind.
    pub first: u8,
    pub index: u32,
    pub key_start: u32,
    pub key_end: u32,
    pub start: u32,
    pub end: u32,
    /// The index of the first node that is not inside this one.
    pub next: u32,
}

impl Node {
    /// Stands for an absent value. It has no bytes, and comes before the root.
    pub const MISSING: Self = Self { first: 0, index: 0, key_start: 0, key_end: 0, start: 0, end: 0, next: 0 };
}

pub(super) const ROOT: u32 = 1;

pub(super) struct Indexed {
    pub len: usize,
    pub nodes: usize,
    pub newlines: u64,
}

/// Indexes the value at the start of `bytes` into `nodes`. With `sse`, its later lines may begin with `data:`.
pub(super) fn index(bytes: &[u8], nodes: &mut Vec<Node>, sse: bool) -> Result<Indexed, Fault> {
    let bytes = &bytes[..bytes.len().min(i32::MAX as usize)];
    let mut indexer = Indexer { nodes, len: ROOT as usize, newlines: 0, sse, window: Window::default() };
    let len = indexer.value(bytes, 0, (0, 0), 0)?;
    Ok(Indexed { len, nodes: indexer.len, newlines: indexer.newlines })
}

struct Indexer<'a> {
    /// Room for nodes, of which the first `len` are this value's.
    nodes: &'a mut Vec<Node>,
    len: usize,
    newlines: u64,
    sse: bool,
    window: Window,
}

impl Indexer<'_> {
    /// The first byte at or after `at` that is not white space, and its index.
    #[inline(always)]
    fn token(&mut self, bytes: &[u8], at: usize) -> Result<(u8, usize), Fault> {
        if at < bytes.len() && bytes[at] > b' ' {
            return Ok((bytes[at], at));
        }
        let at = self.skip_space(bytes, at);
        if at < bytes.len() { Ok((bytes[at], at)) } else { Err(Fault::Incomplete) }
    }

    #[inline(never)]
    fn grow(&mut self) -> Result<(), Fault> {
        if self.len > MAX_VALUES {
            return Err(Fault::TooManyValues);
        }
        self.nodes.resize((2 * self.len).clamp(64, MAX_VALUES + 1), Node::MISSING);
        Ok(())
    }

    #[inline(never)]
    fn skip_space(&mut self, bytes: &[u8], mut at: usize) -> usize {
        while let Some(&byte @ (b' ' | b'\t' | b'\r' | b'\n')) = bytes.get(at) {
            at += 1;
            if byte == b'\n' {
                self.newlines += 1;
                if self.sse && bytes[at..].iter().zip(b"data:").all(|(a, b)| a == b) {
                    at += 5;
                }
            }
        }
        at
    }

    #[inline(always)]
    fn value(&mut self, bytes: &[u8], at: usize, key: (usize, usize), depth: u32) -> Result<usize, Fault> {
        let (first, start) = self.token(bytes, at)?;
        let own = self.len;
        if own >= self.nodes.len() {
            self.grow()?;
        }
        self.len += 1;
        let end = match first {
            b'"' => string_end(bytes, start + 1, &mut self.window)? + 1,
            b'{' | b'[' => 0,
            _ => scalar_end(bytes, start)?,
        };
        let (index, key_start, key_end) = (own as u32, key.0 as u32, key.1 as u32);
        self.nodes.as_mut_slice()[own] =
            Node { first, index, key_start, key_end, start: start as u32, end: end as u32, next: index + 1 };
        if end != 0 {
            return Ok(end);
        }
        let end = self.container(bytes, start, depth + 1)?;
        let node = &mut self.nodes.as_mut_slice()[own];
        (node.end, node.next) = (end as u32, self.len as u32);
        Ok(end)
    }

    fn container(&mut self, bytes: &[u8], open: usize, depth: u32) -> Result<usize, Fault> {
        if depth > MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        let is_object = bytes[open] == b'{';
        let close = if is_object { b'}' } else { b']' };
        let (mut byte, mut at) = self.token(bytes, open + 1)?;
        if byte == close {
            return Ok(at + 1);
        }
        loop {
            let mut key = (0, 0);
            if is_object {
                if byte != b'"' {
                    return Err(Fault::Malformed);
                }
                key = (at + 1, string_end(bytes, at + 1, &mut self.window)?);
                (byte, at) = self.token(bytes, key.1 + 1)?;
                if byte != b':' {
                    return Err(Fault::Malformed);
                }
                at += 1;
            }
            let end = self.value(bytes, at, key, depth)?;
            (byte, at) = self.token(bytes, end)?;
            if byte != b',' {
                return if byte == close { Ok(at + 1) } else { Err(Fault::Malformed) };
            }
            (byte, at) = self.token(bytes, at + 1)?;
        }
    }
}

/// The end of a literal or a number. A number's grammar is checked only if it is read.
#[inline(never)]
fn scalar_end(bytes: &[u8], start: usize) -> Result<usize, Fault> {
    let mut end = start;
    if matches!(bytes[start], b'-' | b'0'..=b'9') {
        while end < bytes.len() && matches!(bytes[end], b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E') {
            end += 1;
        }
        return Ok(end);
    }
    let rest = span(bytes, start as u32, bytes.len() as u32);
    if matches!(rest, [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..]) {
        Ok(start + 4)
    } else if matches!(rest, [b'f', b'a', b'l', b's', b'e', ..]) {
        Ok(start + 5)
    } else if [&b"null"[..], b"true", b"false"].iter().any(|literal| literal.starts_with(rest)) {
        Err(Fault::Incomplete)
    } else {
        Err(Fault::Malformed)
    }
}
