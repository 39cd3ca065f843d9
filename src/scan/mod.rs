//! From bytes to records: encodings, framing, and a cursor that decodes only the values that are pulled from it.

mod bytes;
mod cursor;
mod encoding;
mod framer;
mod index;
mod keys;
mod lanes;
mod number;
#[cfg(any(test, fuzzing))]
pub(crate) mod oracle;
mod pick;
mod probe;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

pub(crate) use bytes::is_same;
pub(crate) use cursor::{Flaw, Value, with_json};
pub(crate) use encoding::Decoder;
pub(crate) use framer::{Framer, Loss, Position, Records};
pub(crate) use index::MAX_VALUES;
pub(crate) use keys::Keys;
pub(crate) use pick::{Found, fields};
pub(crate) use text::{Clip, Limit, lower_case};
