//! The values that a saved model is written in. docs/saved-models.md describes each.

use crate::hash::Key;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Writer {
    pub bytes: Vec<u8>,
    /// The number of each name that has been written.
    names: FxHashMap<Arc<str>, u64>,
}

pub(super) struct Reader<'a> {
    pub rest: &'a [u8],
    names: Vec<Arc<str>>,
}

/// Reading gives `None` for bytes that no writer can have written.
pub(super) trait Field: Sized {
    fn write(&self, out: &mut Writer);
    fn read(from: &mut Reader) -> Option<Self>;
}

impl Writer {
    pub fn put(&mut self, field: &impl Field) {
        field.write(self);
    }

    pub fn text(&mut self, text: &str) {
        self.put(&(text.len() as u64));
        self.bytes.extend_from_slice(text.as_bytes());
    }
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, names: Vec::new() }
    }

    pub fn take<T: Field>(&mut self) -> Option<T> {
        T::read(self)
    }

    /// The length of a list or a text, each item of which takes at least a byte.
    pub fn len(&mut self) -> Option<usize> {
        usize::try_from(self.take::<u64>()?).ok().filter(|&len| len <= self.rest.len())
    }

    pub fn text(&mut self) -> Option<&'a str> {
        let len = self.len()?;
        str::from_utf8(self.rest.split_off(..len)?).ok()
    }
}

const INFALLIBLE: &str = "a Vec takes all that is written to it";

impl Field for u64 {
    fn write(&self, out: &mut Writer) {
        leb128::write::unsigned(&mut out.bytes, *self).expect(INFALLIBLE);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        leb128::read::unsigned(&mut from.rest).ok()
    }
}

/// Times, offsets and their differences. They are within what JavaScript holds exactly, so no sum of them overflows.
impl Field for i64 {
    fn write(&self, out: &mut Writer) {
        leb128::write::signed(&mut out.bytes, *self.clamp(&-MAX_EXACT, &MAX_EXACT)).expect(INFALLIBLE);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        leb128::read::signed(&mut from.rest).ok().and_then(exact)
    }
}

const MAX_EXACT: i64 = 1 << 54;

pub(super) fn exact(number: i64) -> Option<i64> {
    (-MAX_EXACT..=MAX_EXACT).contains(&number).then_some(number)
}

macro_rules! narrow_numbers {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn write(&self, out: &mut Writer) {
                out.put(&u64::from(*self));
            }

            fn read(from: &mut Reader) -> Option<Self> {
                from.take::<u64>()?.try_into().ok()
            }
        }
    )*};
}
narrow_numbers!(u16, u32);

impl Field for bool {
    fn write(&self, out: &mut Writer) {
        out.bytes.push((*self).into());
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.rest.split_off_first().filter(|&&byte| byte < 2).map(|&byte| byte == 1)
    }
}

impl Field for Key {
    fn write(&self, out: &mut Writer) {
        out.bytes.extend_from_slice(&{ self.0 }.to_le_bytes());
    }

    fn read(from: &mut Reader) -> Option<Self> {
        Some(Self(u64::from_le_bytes(from.rest.split_off(..8)?.try_into().ok()?)))
    }
}

impl Field for String {
    fn write(&self, out: &mut Writer) {
        out.text(self);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.text().map(str::to_owned)
    }
}

/// A name is written out once, after a zero, and from then on as its number from 1.
impl Field for Arc<str> {
    fn write(&self, out: &mut Writer) {
        let number = out.names.get(self).copied();
        out.put(&number.unwrap_or(0));
        if number.is_none() {
            out.names.insert(self.clone(), out.names.len() as u64 + 1);
            out.text(self);
        }
    }

    fn read(from: &mut Reader) -> Option<Self> {
        if let Some(index) = usize::try_from(from.take::<u64>()?).ok()?.checked_sub(1) {
            return from.names.get(index).cloned();
        }
        let name = Self::from(from.text()?);
        from.names.push(name.clone());
        Some(name)
    }
}

impl<T: Field> Field for Arc<T> {
    fn write(&self, out: &mut Writer) {
        T::write(self, out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.take().map(Self::new)
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self, out: &mut Writer) {
        out.put(&self.is_some());
        self.iter().for_each(|value| out.put(value));
    }

    fn read(from: &mut Reader) -> Option<Self> {
        Some(if from.take()? { Some(from.take()?) } else { None })
    }
}

impl<T: Field> Field for Vec<T> {
    fn write(&self, out: &mut Writer) {
        out.put(&(self.len() as u64));
        self.iter().for_each(|item| out.put(item));
    }

    fn read(from: &mut Reader) -> Option<Self> {
        (0..from.len()?).map(|_| from.take()).collect()
    }
}

impl Field for [u32; 5] {
    fn write(&self, out: &mut Writer) {
        self.iter().for_each(|count| out.put(count));
    }

    fn read(from: &mut Reader) -> Option<Self> {
        Some([from.take()?, from.take()?, from.take()?, from.take()?, from.take()?])
    }
}

/// A struct is written as these fields, in this order.
macro_rules! record {
    ($type:ident { $($field:ident),* $(,)? }) => {
        impl $crate::saved::wire::Field for $type {
            fn write(&self, out: &mut $crate::saved::wire::Writer) {
                let Self { $($field),* } = self;
                $(out.put($field);)*
            }

            fn read(from: &mut $crate::saved::wire::Reader) -> Option<Self> {
                Some(Self { $($field: from.take()?),* })
            }
        }
    };
}
pub(super) use record;

/// An enum is written as its variant's code, and then the variant's fields.
macro_rules! variants {
    ($type:ident { $($code:literal => $variant:ident $(($only:ident))? $({ $($field:ident),* })?),* $(,)? }) => {
        impl $crate::saved::wire::Field for $type {
            fn write(&self, out: &mut $crate::saved::wire::Writer) {
                match self {
                    $(Self::$variant $(($only))? $({ $($field),* })? => {
                        out.bytes.push($code);
                        $(out.put($only);)?
                        $($(out.put($field);)*)?
                    })*
                }
            }

            fn read(from: &mut $crate::saved::wire::Reader) -> Option<Self> {
                Some(match from.rest.split_off_first()? {
                    $($code => Self::$variant $(({ let $only = from.take()?; $only }))? $({ $($field: from.take()?),* })?,)*
                    _ => return None,
                })
            }
        }
    };
}
pub(super) use variants;
