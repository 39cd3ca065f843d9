//! A cursor over an indexed record. Nothing is decoded until it is pulled, and keys may come in any order.

use super::bytes::{plain_text, same, span};
use super::index::{Index, Node, ROOT};
use super::number;
use super::text::{Clip, Clipped, Draft, Limit};
use crate::view::Millis;
use elsa::FrozenVec;
use std::cell::Cell;

/// Enough for the number of any value of one record.
const NODE_BITS: u32 = 21;
/// A part in embedded JSON is two numbers, of which one must fit these bits. The top bit says that it is the inner one.
const SHORT_BITS: u32 = 10;
const INNER_IS_SHORT: u32 = 1 << (NODE_BITS + SHORT_BITS);

/// Something wrong with a value that was pulled. The record is kept, and the flaw becomes a diagnostic.
#[derive(Clone, Copy)]
pub(crate) enum Flaw {
    Text = 1,
    Time = 2,
    Count = 4,
}

pub(super) struct Document<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) nodes: &'a [Node],
    flaws: Cell<u8>,
    kept: FrozenVec<String>,
    /// For JSON inside a string, that string's part of the outer record.
    outer_part: Option<u32>,
}

impl<'a> Document<'a> {
    pub fn new(bytes: &'a [u8], nodes: &'a [Node]) -> Self {
        Self { bytes, nodes, flaws: Cell::new(0), kept: FrozenVec::new(), outer_part: None }
    }

    pub fn root(&'a self) -> Value<'a> {
        Value { document: self, node: &self.nodes[ROOT as usize] }
    }
}

/// Calls `read` on the JSON value that is the whole of `text`, if it is one.
pub(crate) fn with_json<T>(text: &[u8], read: impl FnOnce(Value) -> T) -> Option<T> {
    with_document(text, None, read)
}

fn with_document<T>(text: &[u8], outer_part: Option<u32>, read: impl FnOnce(Value) -> T) -> Option<T> {
    let mut index = Index::new();
    let found = index.read(text, true).ok()?;
    text[found.len..]
        .iter()
        .all(|byte| b" \t\r\n".contains(byte))
        .then(|| read(Document { outer_part, ..Document::new(text, found.nodes) }.root()))
}

/// A value in a record, or the absence of one: pulling from the wrong kind of value gives nothing, never an error.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub(super) document: &'a Document<'a>,
    pub(super) node: &'a Node,
}

impl<'a> Value<'a> {
    fn at(self, node: u32) -> Self {
        Self { node: &self.document.nodes[node as usize], ..self }
    }

    /// Its JSON text. Empty when it is absent.
    pub fn raw(self) -> &'a [u8] {
        span(self.document.bytes, self.node.start, self.node.end)
    }

    /// Whether this is its JSON text.
    pub fn is_written(self, json: &[u8]) -> bool {
        self.raw().len() == json.len() && same(self.raw(), json)
    }

    /// Its key as written, if it is a member of an object.
    pub fn raw_key(self) -> &'a [u8] {
        span(self.document.bytes, self.node.key_start, self.node.key_end)
    }

    pub fn key(self) -> &'a str {
        self.decode(self.raw_key())
    }

    pub fn missing(self) -> Self {
        Self { node: &Node::MISSING, ..self }
    }

    /// Identifies it within its record, for `text_at`.
    pub fn part(self) -> u32 {
        match self.document.outer_part {
            None => self.node.index,
            Some(outer) if outer < 1 << SHORT_BITS => outer << NODE_BITS | self.node.index,
            Some(outer) if outer < 1 << NODE_BITS && self.node.index < 1 << SHORT_BITS => {
                INNER_IS_SHORT | outer << SHORT_BITS | self.node.index
            }
            Some(outer) => outer,
        }
    }

    /// The text of the value with this `part`, which may lie in JSON that is embedded in a string.
    pub fn text_at(self, part: u32) -> Option<String> {
        let text = |value: Value, node| {
            Some(value.at_node(node))
                .filter(|value| value.is_present() || node == 0)
                .map(|value| value.text(usize::MAX).text)
        };
        let inner_bits = if part & INNER_IS_SHORT == 0 { NODE_BITS } else { SHORT_BITS };
        match (part & !INNER_IS_SHORT) >> inner_bits {
            0 => text(self, part),
            outer => self.at_node(outer).embedded(|inner| text(inner, part % (1 << inner_bits))),
        }
    }

    fn at_node(self, part: u32) -> Self {
        if (part as usize) < self.document.nodes.len() { self.at(part) } else { self.missing() }
    }

    pub fn has_any_flaw(self) -> bool {
        self.document.flaws.get() != 0
    }

    pub fn has_flaw(self, flaw: Flaw) -> bool {
        self.document.flaws.get() & flaw as u8 != 0
    }

    fn flag(self, flaw: Flaw) {
        self.document.flaws.set(self.document.flaws.get() | flaw as u8);
    }

    fn starts_with(self, byte: u8) -> bool {
        self.node.first == byte
    }

    /// Whether its key is there, even with null.
    pub fn is_present(self) -> bool {
        !self.starts_with(0)
    }

    /// Whether it is neither absent nor null.
    pub fn is_some(self) -> bool {
        self.is_present() && !self.starts_with(b'n')
    }

    pub fn is_true(self) -> bool {
        self.starts_with(b't')
    }

    pub fn is_string(self) -> bool {
        self.starts_with(b'"')
    }

    pub fn is_object(self) -> bool {
        self.starts_with(b'{')
    }

    pub fn is_array(self) -> bool {
        self.starts_with(b'[')
    }

    pub fn bool(self) -> Option<bool> {
        (self.is_true() || self.starts_with(b'f')).then(|| self.is_true())
    }

    /// Itself, or `other` when it is absent or null.
    pub fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    /// An object's members.
    pub fn members(self) -> Children<'a> {
        Children { parent: self, next: if self.is_object() { self.node.index + 1 } else { u32::MAX } }
    }

    /// An array's items.
    pub fn items(self) -> Children<'a> {
        Children { parent: self, next: if self.is_array() { self.node.index + 1 } else { u32::MAX } }
    }

    pub fn get(self, key: &str) -> Self {
        let (mut next, end) = (self.node.index + 1, if self.is_object() { self.node.next } else { 0 });
        while next < end {
            let member = self.at(next);
            let Node { key_start, key_end, .. } = *member.node;
            if (key_end - key_start) as usize == key.len() && same(member.raw_key(), key.as_bytes()) {
                return member;
            }
            next = member.node.next;
        }
        self.missing()
    }

    /// A string's contents as written, and empty for any other value. For matching plain words, such as a type.
    pub fn tag(self) -> &'a [u8] {
        if self.is_string() { span(self.document.bytes, self.node.start + 1, self.node.end - 1) } else { b"" }
    }

    /// Whether it is this string, which must need no escapes.
    #[inline]
    pub fn is(self, word: &str) -> bool {
        let Node { start, end, .. } = *self.node;
        (end - start) as usize == word.len() + 2
            && self.is_string()
            && same(span(self.document.bytes, start + 1, end - 1), word.as_bytes())
    }

    fn decode(self, raw: &'a [u8]) -> &'a str {
        match plain_text(raw) {
            Some(text) => text,
            None => {
                let mut text = String::new();
                self.draft(Limit::Bytes(usize::MAX), &mut text, &|draft| draft.unescape(raw));
                self.keep(text)
            }
        }
    }

    /// Keeps a text for as long as the record, so that events can borrow it like any other.
    pub fn keep(self, text: String) -> &'a str {
        self.document.kept.push_get(text)
    }

    /// Returns whether the text was cut.
    fn draft(self, limit: Limit, out: &mut String, write: &dyn Fn(&mut Draft)) -> bool {
        let Clipped { cut, repaired } = Draft::clip(limit, write, out);
        if repaired {
            self.flag(Flaw::Text);
        }
        cut
    }

    /// A string that is not empty, or a number as written. For ids and names.
    pub fn str(self) -> Option<&'a str> {
        let quote = u32::from(self.is_string());
        let raw = span(self.document.bytes, self.node.start + quote, self.node.end - quote);
        if raw.is_empty() || !(self.is_string() || self.node.first.is_ascii_digit()) {
            return None;
        }
        Some(self.decode(raw))
    }

    /// The strings that a person would read in it: itself, or the `text` of each content block.
    pub fn strings(self) -> impl Iterator<Item = Self> + use<'a> {
        std::iter::once(self).chain(self.items().map(Self::own_text)).filter(|value| value.is_string())
    }

    fn own_text(self) -> Self {
        if self.is_string() { self } else { self.get("text") }
    }

    /// Adds its `strings` on lines of their own; failing that, its JSON text. Returns whether there was more.
    pub fn write_text(self, limit: Limit, out: &mut String) -> bool {
        self.draft(limit, out, &|draft| {
            if self.is_string() {
                return draft.unescape(self.tag());
            }
            let mut is_first = true;
            for string in self.items().map(Self::own_text).filter(|string| string.is_string()) {
                if !std::mem::take(&mut is_first) {
                    draft.unescape(b"\n");
                }
                draft.unescape(string.tag());
                if draft.is_full() {
                    return;
                }
            }
            if is_first && self.is_some() && self.raw() != b"[]" {
                draft.compact(self.raw());
            }
        })
    }

    pub fn text(self, max_bytes: usize) -> Clip {
        Clip::written(|out| self.write_text(Limit::Bytes(max_bytes), out))
    }

    /// As `write_text`, for its JSON text with no white space between tokens, so that formatting makes no difference.
    pub fn write_json(self, limit: Limit, out: &mut String) -> bool {
        self.draft(limit, out, &|draft| draft.compact(self.raw()))
    }

    pub fn json(self, max_bytes: usize) -> String {
        Clip::written(|out| self.write_json(Limit::Bytes(max_bytes), out)).text
    }

    /// A number, or a string that holds one.
    pub fn number(self) -> Option<f64> {
        number::number(if self.is_string() { self.tag() } else { self.raw() })
    }

    /// A whole number that fits 32 bits. Anything else that is not null is a flaw.
    pub fn count(self) -> Option<u32> {
        if !self.is_some() {
            return None;
        }
        if let Some(count) = number::digits(span(self.document.bytes, self.node.start, self.node.end)) {
            return Some(count);
        }
        let count = self.number().filter(|&number| number == f64::from(number as u32));
        if count.is_none() {
            self.flag(Flaw::Count);
        }
        count.map(|count| count as u32)
    }

    /// A time in any of the usual forms. Anything else that is not null is a flaw.
    pub fn time(self) -> Option<Millis> {
        if !self.is_some() {
            return None;
        }
        let time = number::time(if self.is_string() { self.tag() } else { self.raw() })
            .or_else(|| number::time(self.str()?.trim().as_bytes()));
        if time.is_none() {
            self.flag(Flaw::Time);
        }
        time
    }

    /// Calls `read` on the JSON inside a string, or else on the value itself.
    pub fn embedded<T>(self, mut read: impl FnMut(Value) -> T) -> T {
        let text = self.str().filter(|_| self.is_string());
        let inner = text.and_then(|text| {
            with_document(text.as_bytes(), Some(self.part()), |inner| {
                let outcome = read(inner);
                self.document.flaws.set(self.document.flaws.get() | inner.document.flaws.get());
                outcome
            })
        });
        inner.unwrap_or_else(|| read(self))
    }
}

/// The members of an object, or the items of an array.
pub(crate) struct Children<'a> {
    pub(super) parent: Value<'a>,
    pub(super) next: u32,
}

impl<'a> Iterator for Children<'a> {
    type Item = Value<'a>;

    fn next(&mut self) -> Option<Value<'a>> {
        if self.next >= self.parent.node.next {
            return None;
        }
        let child = self.parent.at(self.next);
        self.next = child.node.next;
        Some(child)
    }
}
