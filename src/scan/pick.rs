//! Takes several members of an object in one pass.

use super::bytes::block;
use super::cursor::{Children, Document, Value};
use super::index::Node;
use super::keys::Keys;

/// Binds each name to a member of an object, in one pass over it: `fields!(record, kind = "type", id = "id")`.
macro_rules! fields {
    ($object:expr, $($name:ident = $key:literal),+ $(,)?) => {
        let object: $crate::scan::Value = $object;
        let mut found = [$crate::scan::Found::NOTHING; [$($key),+].len() + 1];
        object.pick(const { &$crate::scan::Keys::new(&[$($key),+]) }, &mut found);
        let [_, $($name),+] = found;
        $(let $name = object.beside($name);)+
    };
}
pub(crate) use fields;

/// What `pick` found for one key.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a>(&'a Node);

impl Found<'_> {
    pub const NOTHING: Self = Self(&Node::MISSING);
}

impl<'a> Value<'a> {
    /// Fills each of `found` but the first with the member that has the next key. The first takes the other members.
    pub fn pick(self, wanted: &Keys, found: &mut [Found<'a>]) {
        let Document { bytes, nodes, .. } = *self.document;
        let (mut next, end) =
            (self.node.index as usize + 1, if self.is_object() { self.node.next as usize } else { 0 });
        let nodes = if end <= nodes.len() { &nodes[..end] } else { &[] };
        while next < nodes.len() {
            let member = &nodes[next];
            let Some(key) = block(bytes, member.key_start as usize) else { break };
            found[wanted.place(key, (member.key_end - member.key_start) as usize)] = Found(member);
            next = member.next as usize;
        }
        if next < nodes.len() {
            Children { parent: self, next: next as u32 }.pick_at_the_end(wanted, found);
        }
    }

    /// A value of the same record.
    pub fn beside(self, found: Found<'a>) -> Self {
        Self { node: found.0, ..self }
    }
}

impl<'a> Children<'a> {
    /// Goes on with `pick` where too few bytes are left to read ahead.
    fn pick_at_the_end(self, wanted: &Keys, found: &mut [Found<'a>]) {
        for member in self {
            let (key, mut padded) = (member.raw_key(), [b'"'; _]);
            padded.iter_mut().zip(key).for_each(|(slot, byte)| *slot = *byte);
            found[wanted.place(&padded, key.len())] = Found(member.node);
        }
    }
}
