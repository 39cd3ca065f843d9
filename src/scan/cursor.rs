//! A cursor over an indexed record. Nothing is decoded until it is pulled, and keys may come in any order.

use super::index::{MISSING, Node, ROOT, index};
use super::number;
use super::text::{Clip, clip_bytes, unescape};
use crate::view::Millis;
use std::borrow::Cow;
use std::cell::Cell;

/// Something wrong with a value that was pulled. The record is kept, and the flaw becomes a diagnostic.
#[derive(Clone, Copy)]
pub(crate) enum Flaw {
    Text = 1,
    Time = 2,
    Count = 4,
}

pub(super) struct Document<'a> {
    bytes: &'a [u8],
    nodes: &'a [Node],
    flaws: Cell<u8>,
    /// For JSON inside a string, that string's part of the outer record.
    outer_part: Option<u32>,
}

impl<'a> Document<'a> {
    pub fn new(bytes: &'a [u8], nodes: &'a [Node]) -> Self {
        Self { bytes, nodes, flaws: Cell::new(0), outer_part: None }
    }

    pub fn root(&'a self) -> Value<'a> {
        Value { document: self, node: ROOT }
    }
}

/// Calls `read` on the JSON value that is the whole of `text`, if it is one.
pub(crate) fn with_json<T>(text: &[u8], read: impl FnOnce(Value) -> T) -> Option<T> {
    with_document(text, None, read)
}

fn with_document<T>(text: &[u8], outer_part: Option<u32>, read: impl FnOnce(Value) -> T) -> Option<T> {
    let mut nodes = Vec::new();
    let len = index(text, &mut nodes, true).ok()?.len;
    text[len..].trim_ascii().is_empty().then(|| read(Document { outer_part, ..Document::new(text, &nodes) }.root()))
}

/// Binds each name to a member of an object, in one pass over it: `fields!(record, kind = "type", id = "id")`.
macro_rules! fields {
    ($object:expr, $($name:ident = $key:literal),+ $(,)?) => {
        let object: $crate::scan::Value = $object;
        $(let mut $name = object.missing();)+
        for member in object.members() {
            let key = member.raw_key();
            $(if key == $key.as_bytes() { $name = member; continue; })+
        }
    };
}
pub(crate) use fields;

/// A value in a record, or the absence of one: pulling from the wrong kind of value gives nothing, never an error.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    document: &'a Document<'a>,
    node: u32,
}

impl<'a> Value<'a> {
    #[inline]
    fn node(self) -> &'a Node {
        &self.document.nodes[self.node as usize]
    }

    /// Its JSON text. Empty when it is absent.
    #[inline]
    pub fn raw(self) -> &'a [u8] {
        &self.document.bytes[self.node().start as usize..self.node().end as usize]
    }

    /// Its key as written, if it is a member of an object.
    #[inline]
    pub fn raw_key(self) -> &'a [u8] {
        &self.document.bytes[self.node().key_start as usize..self.node().key_end as usize]
    }

    pub fn key(self) -> Cow<'a, str> {
        self.decode(self.raw_key())
    }

    pub fn missing(self) -> Self {
        Self { node: MISSING, ..self }
    }

    /// Identifies it within its record, for `at_part`.
    pub fn part(self) -> u32 {
        self.document.outer_part.unwrap_or(self.node)
    }

    pub fn at_part(self, part: u32) -> Self {
        if (part as usize) < self.document.nodes.len() { Self { node: part, ..self } } else { self.missing() }
    }

    pub fn has_flaw(self, flaw: Flaw) -> bool {
        self.document.flaws.get() & flaw as u8 != 0
    }

    fn flag(self, flaw: Flaw) {
        self.document.flaws.set(self.document.flaws.get() | flaw as u8);
    }

    fn starts_with(self, byte: u8) -> bool {
        self.raw().first() == Some(&byte)
    }

    /// Whether its key is there, even with null.
    pub fn is_present(self) -> bool {
        self.node != MISSING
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

    #[inline]
    fn children(self, wanted: bool) -> impl Iterator<Item = Self> + use<'a> {
        let (mut node, end) = (self.node + 1, if wanted { self.node().next } else { 0 });
        std::iter::from_fn(move || {
            let child = (node < end).then_some(Self { node, ..self })?;
            node = child.node().next;
            Some(child)
        })
    }

    /// An object's members.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = Self> + use<'a> {
        self.children(self.is_object())
    }

    /// An array's items.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        self.children(self.is_array())
    }

    #[inline(never)]
    pub fn get(self, key: &str) -> Self {
        self.members().find(|member| member.raw_key() == key.as_bytes()).unwrap_or(self.missing())
    }

    /// A string's contents as written, and empty for any other value. For matching plain words, such as a type.
    pub fn tag(self) -> &'a [u8] {
        match self.raw() {
            [b'"', contents @ .., _] => contents,
            _ => b"",
        }
    }

    /// Whether it is this string, which must need no escapes.
    #[inline(never)]
    pub fn is(self, word: &str) -> bool {
        self.is_string() && self.tag() == word.as_bytes()
    }

    fn decode(self, raw: &'a [u8]) -> Cow<'a, str> {
        match std::str::from_utf8(raw) {
            Ok(text) if memchr::memchr(b'\\', raw).is_none() => Cow::Borrowed(text),
            _ => {
                let mut bytes = Vec::new();
                unescape(raw, &mut bytes, usize::MAX);
                Cow::Owned(self.finish(bytes, usize::MAX).text)
            }
        }
    }

    fn finish(self, bytes: Vec<u8>, max_bytes: usize) -> Clip {
        let (clip, repaired) = clip_bytes(bytes, max_bytes);
        if repaired {
            self.flag(Flaw::Text);
        }
        clip
    }

    /// A string that is not empty, or a number as written. For ids and names.
    #[inline(never)]
    pub fn str(self) -> Option<Cow<'a, str>> {
        let raw = if matches!(self.raw(), [b'0'..=b'9', ..]) { self.raw() } else { self.tag() };
        (!raw.is_empty()).then(|| self.decode(raw))
    }

    /// The strings that a person would read in it: itself, or the `text` of each content block.
    pub fn strings(self) -> impl Iterator<Item = Self> + use<'a> {
        let blocks = self.items().map(|block| if block.is_string() { block } else { block.get("text") });
        std::iter::once(self).chain(blocks).filter(|value| value.is_string())
    }

    /// Its `strings` on lines of their own; failing that, its JSON text.
    pub fn text(self, max_bytes: usize) -> Clip {
        if self.is_some() && self.strings().next().is_none() && self.raw() != b"[]" {
            return self.json(max_bytes);
        }
        let mut bytes = Vec::new();
        for (number, string) in self.strings().enumerate() {
            if bytes.len() > max_bytes {
                break;
            }
            if number > 0 {
                bytes.push(b'\n');
            }
            unescape(string.tag(), &mut bytes, max_bytes);
        }
        self.finish(bytes, max_bytes)
    }

    /// Its JSON text without the white space between tokens, so that formatting makes no difference.
    pub fn json(self, max_bytes: usize) -> Clip {
        let (mut bytes, mut in_string, mut escaped) = (Vec::new(), false, false);
        for &byte in self.raw() {
            if bytes.len() > max_bytes {
                break;
            }
            in_string ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            if in_string || !byte.is_ascii_whitespace() {
                bytes.push(byte);
            }
        }
        self.finish(bytes, max_bytes)
    }

    /// A number, or a string that holds one.
    pub fn number(self) -> Option<f64> {
        number::number(if self.is_string() { self.tag() } else { self.raw() })
    }

    /// A whole number that fits 32 bits. Anything else that is not null is a flaw.
    #[inline(never)]
    pub fn count(self) -> Option<u32> {
        let count = self.number().filter(|&number| number == f64::from(number as u32));
        if count.is_none() && self.is_some() {
            self.flag(Flaw::Count);
        }
        count.map(|count| count as u32)
    }

    /// A time in any of the usual forms. Anything else that is not null is a flaw.
    #[inline(never)]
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
        let text = self.is_string().then(|| self.decode(self.tag()));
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
