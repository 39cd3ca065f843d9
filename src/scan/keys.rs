//! The keys that a reader wants of an object, in a table that is laid out at compile time.

use super::lanes::Lanes;

/// How many bytes must be readable from the start of a key that is looked up. A wanted key is shorter.
const READ_AHEAD: usize = 32;
const SLOTS: usize = 32;

#[derive(Clone, Copy)]
struct Slot {
    /// A key with its closing quote, and a bit for each of those bytes.
    text: [u8; READ_AHEAD],
    bytes: u32,
    /// Counted from one. An empty slot has zero.
    place: u32,
}

pub(crate) struct Keys {
    /// Chosen so that no two of the keys share a slot.
    multiplier: u32,
    slots: [Slot; SLOTS],
}

const fn slot_of(key: &[u8; READ_AHEAD], len: usize, multiplier: u32) -> usize {
    let [a, b, c, d, ..] = *key;
    let traits = u32::from_le_bytes([a, b, c, d]) & 0xFFFF | (len as u32) << 16;
    (traits.wrapping_mul(multiplier) >> (u32::BITS - SLOTS.ilog2())) as usize
}

impl Keys {
    /// Fails to compile for two keys that have the same length and the same first two bytes.
    pub const fn new(keys: &[&str]) -> Self {
        let empty = [Slot { text: [0; _], bytes: 0, place: 0 }; SLOTS];
        let mut table = Self { multiplier: 0x9E37_79B9, slots: empty };
        let (mut place, mut tries) = (0, 0);
        while place < keys.len() {
            let (key, mut text) = (keys[place].as_bytes(), [0; _]);
            assert!(!key.is_empty() && tries < 2_000);
            text.split_at_mut(key.len()).0.copy_from_slice(key);
            text[key.len()] = b'"';
            let slot = &mut table.slots[slot_of(&text, key.len(), table.multiplier)];
            if slot.place == 0 {
                place += 1;
                *slot = Slot { text, bytes: u32::MAX >> (READ_AHEAD - 1 - key.len()), place: place as u32 };
            } else {
                (table.multiplier, table.slots) = (table.multiplier.wrapping_mul(0x2C92_77B5) ^ 0xAC56_4B04, empty);
                (place, tries) = (0, tries + 1);
            }
        }
        table
    }

    /// The place of a key among these, counted from one, given its length and the bytes from its start. Zero for any
    /// other key.
    pub(super) fn place(&self, key: &[u8; READ_AHEAD], len: usize) -> usize {
        let slot = &self.slots[slot_of(key, len, self.multiplier)];
        let low = Lanes::at::<0, _>(key).equal(Lanes::at::<0, _>(&slot.text));
        let equal = low.bits_with(Lanes::at::<16, _>(key).equal(Lanes::at::<16, _>(&slot.text)));
        std::hint::select_unpredictable(slot.bytes & !equal == 0, slot.place as usize, 0)
    }
}
