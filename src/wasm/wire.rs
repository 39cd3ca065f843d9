//! Writes answers as JSON text, which for rows of this size is faster than building objects one field at a time.

use serde::Serialize;
use std::io::{Result, Write};

/// `packed` writes each object as the array of its values, which is less than half as much to write and to parse.
pub(super) fn json_bytes(value: &impl Serialize, packed: bool) -> Vec<u8> {
    let mut out = Output(Vec::with_capacity(4_096));
    let written = value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Wire { packed, muted: false }));
    written.map(|()| out.0).unwrap_or_default()
}

/// Most writes are one byte of punctuation, for which a bulk copy costs many times a store.
struct Output(Vec<u8>);

impl Write for Output {
    fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        match *bytes {
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

struct Wire {
    packed: bool,
    /// Within a key that is left out.
    muted: bool,
}

impl Wire {
    fn write<W: ?Sized + Write>(&self, writer: &mut W, bytes: &[u8]) -> Result<()> {
        if self.muted { Ok(()) } else { writer.write_all(bytes) }
    }
}

impl serde_json::ser::Formatter for Wire {
    fn begin_object<W: ?Sized + Write>(&mut self, writer: &mut W) -> Result<()> {
        writer.write_all(if self.packed { b"[" } else { b"{" })
    }

    fn end_object<W: ?Sized + Write>(&mut self, writer: &mut W) -> Result<()> {
        writer.write_all(if self.packed { b"]" } else { b"}" })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, writer: &mut W, first: bool) -> Result<()> {
        self.muted = self.packed;
        if first { Ok(()) } else { writer.write_all(b",") }
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, writer: &mut W) -> Result<()> {
        if std::mem::take(&mut self.muted) { Ok(()) } else { writer.write_all(b":") }
    }

    fn begin_string<W: ?Sized + Write>(&mut self, writer: &mut W) -> Result<()> {
        self.write(writer, b"\"")
    }

    fn end_string<W: ?Sized + Write>(&mut self, writer: &mut W) -> Result<()> {
        self.write(writer, b"\"")
    }

    /// One character beyond ASCII makes JavaScript decode and parse the whole answer on its slow path.
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, text: &str) -> Result<()> {
        if self.muted || text.is_ascii() {
            return self.write(writer, text.as_bytes());
        }
        text.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte @ ..0x80) => writer.write_all(&[byte]),
            _ => {
                let [a, b, c, d] = [12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 15)]);
                writer.write_all(&[b'\\', b'u', a, b, c, d])
            }
        })
    }
}
