//! One pass over a JSON value, which checks its structure and notes where each value in it lies.

use super::tokens::{scalar_end, short_member, short_scalar_end, string_end};
use std::cell::Cell;

const MAX_DEPTH: u32 = 256;
/// Bounds the index at 56 MB, whatever the record holds.
pub(crate) const MAX_VALUES: usize = 2_000_000;
/// Room for more nodes than this is given back after use.
const KEPT_VALUES: usize = 4_096;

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

pub(super) struct Indexed<'a> {
    pub len: usize,
    pub nodes: &'a [Node],
    pub newlines: u64,
}

thread_local!(static SPARE: Cell<Vec<Node>> = const { Cell::new(Vec::new()) });

/// Room for the nodes of one record at a time. It is passed on to the next user, so idle sources hold none.
pub(super) struct Index(Vec<Node>);

impl Index {
    pub fn new() -> Self {
        Self(SPARE.take())
    }

    /// Indexes the value at the start of `bytes`. With `sse`, its later lines may begin with `data:`.
    pub fn read(&mut self, bytes: &[u8], sse: bool) -> Result<Indexed<'_>, Fault> {
        let bytes = &bytes[..bytes.len().min(i32::MAX as usize)];
        loop {
            let mut spaces = Spaces { newlines: 0, sse };
            match index(bytes, &mut self.0, &mut spaces) {
                Ok((len, nodes)) => return Ok(Indexed { len, nodes: &self.0[..nodes], newlines: spaces.newlines }),
                Err(Fault::TooManyValues) if self.0.len() <= MAX_VALUES => {
                    self.0 = vec![Node::MISSING; (4 * self.0.len()).clamp(64, MAX_VALUES + 1)];
                }
                Err(fault) => return Err(fault),
            }
        }
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        if self.0.len() <= KEPT_VALUES {
            SPARE.set(std::mem::take(&mut self.0));
        }
    }
}

/// Passes the white space between tokens.
struct Spaces {
    newlines: u64,
    sse: bool,
}

impl Spaces {
    /// The index of the first byte at or after `at` that is not white space.
    fn skip(&mut self, bytes: &[u8], mut at: usize) -> Result<usize, Fault> {
        while let Some(&byte @ (b' ' | b'\t' | b'\r' | b'\n')) = bytes.get(at) {
            at += 1;
            if byte == b'\n' {
                self.newlines += 1;
                if self.sse && bytes[at..].iter().zip(b"data:").all(|(a, b)| a == b) {
                    at += 5;
                }
            }
        }
        if at < bytes.len() { Ok(at) } else { Err(Fault::Incomplete) }
    }

    /// The next token's first byte, and its index.
    #[inline(always)]
    fn token(&mut self, bytes: &[u8], at: usize) -> Result<(u8, usize), Fault> {
        if at < bytes.len() && bytes[at] > b' ' {
            return Ok((bytes[at], at));
        }
        let at = self.skip(bytes, at)?;
        Ok((bytes[at], at))
    }

    /// Notes a member's key in its node, and gives the index after its colon.
    fn key(&mut self, bytes: &[u8], at: usize, node: &mut Node) -> Result<usize, Fault> {
        let (b'"', open) = self.token(bytes, at)? else { return Err(Fault::Malformed) };
        let close = string_end(bytes, open)?;
        (node.key_start, node.key_end) = (open as u32 + 1, close as u32);
        let (b':', colon) = self.token(bytes, close + 1)? else { return Err(Fault::Malformed) };
        Ok(colon + 1)
    }
}

/// Gives the value's length and the number of nodes used.
///
/// While a container is open, its `next` holds the container around it, and its `end` holds its depth.
fn index(bytes: &[u8], nodes: &mut [Node], spaces: &mut Spaces) -> Result<(usize, usize), Fault> {
    let (mut at, mut len, mut open, mut closer) = (0, ROOT as usize, 0, 0);
    'values: loop {
        if len >= nodes.len() {
            return Err(Fault::TooManyValues);
        }
        let node = &mut nodes[len];
        (node.index, node.next, len) = (len as u32, len as u32 + 1, len + 1);
        'value: {
            if closer != b'}' {
                (node.key_start, node.key_end) = (0, 0);
            } else if let Some((key, value)) = short_member(bytes, at) {
                (node.key_start, node.key_end, at) = (at as u32 + 1, key as u32, key + 2);
                if let Some(close) = value {
                    (node.first, node.start, node.end, at) = (b'"', at as u32, close as u32 + 1, close + 1);
                    break 'value;
                }
            } else {
                at = spaces.key(bytes, at, node)?;
            }
            let (first, start) = spaces.token(bytes, at)?;
            (node.first, node.start) = (first, start as u32);
            if first == b'"' {
                at = string_end(bytes, start)? + 1;
                node.end = at as u32;
            } else if first | 0x20 != b'{' {
                at = if let Some(end) = short_scalar_end(bytes, start) { end } else { scalar_end(bytes, start)? };
                node.end = at as u32;
            } else {
                let depth = nodes[open].end + 1;
                if depth > MAX_DEPTH {
                    return Err(Fault::TooDeep);
                }
                (nodes[len - 1].end, nodes[len - 1].next) = (depth, open as u32);
                (open, closer) = (len - 1, first + 2);
                let byte;
                (byte, at) = spaces.token(bytes, start + 1)?;
                if byte != closer {
                    continue 'values;
                }
            }
        }
        if at < bytes.len() && bytes[at] == b',' && open != 0 {
            at += 1;
            continue;
        }
        loop {
            if open == 0 {
                return Ok((at, len));
            }
            let (byte, mark) = spaces.token(bytes, at)?;
            at = mark + 1;
            if byte == b',' {
                break;
            }
            if byte != closer {
                return Err(Fault::Malformed);
            }
            let node = &mut nodes[open];
            (open, node.end, node.next) = (node.next as usize, at as u32, len as u32);
            // `[` and `{` are each two before their closers.
            closer = nodes[open].first + 2;
        }
    }
}
