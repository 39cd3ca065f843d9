//! From bytes to records: encodings, framing, and a cursor that decodes only the values that are pulled from it.

mod bytes;
mod cursor;
mod encoding;
mod framer;
mod index;
mod number;
#[cfg(any(test, fuzzing))]
pub(crate) mod oracle;
mod probe;
mod strings;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use bytes::is_same;
pub(crate) use cursor::{Flaw, Keys, Value, fields, with_json};
pub(crate) use encoding::Decoder;
pub(crate) use framer::{Framer, Loss, Position, Records};
pub(crate) use text::{Clip, lower_case};
