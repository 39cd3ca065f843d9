//! The keys that a reader wants of an object, in a table that is laid out at compile time.

use super::bytes::block;
use super::lanes::Lanes;

/// The longest key, and how many bytes must be readable from the start of one that is looked up.
const READ_AHEAD: usize = 32;
const SLOTS: usize = 32;

#[derive(Clone, Copy)]
#[repr(align(4))]
struct Slot {
    /// Of its key in `text`. An empty slot has none.
    start: u8,
    len: u8,
    place: u8,
}

pub(crate) struct Keys {
    count: usize,
    /// Chosen so that no two of the keys share a slot.
    multiplier: u32,
    slots: [Slot; SLOTS],
    /// The keys, back to back.
    text: [u8; 256 + READ_AHEAD],
}

#[inline(always)]
const fn slot_of(key: &[u8; READ_AHEAD], len: usize, multiplier: u32) -> usize {
    let traits = key[0] as u32 | (key[len.wrapping_sub(2) % READ_AHEAD] as u32) << 8 | (len as u32) << 16;
    (traits.wrapping_mul(multiplier) >> (u32::BITS - SLOTS.ilog2())) as usize
}

impl Keys {
    /// Fails to compile for two keys that have the same length, first byte and last byte but one.
    pub const fn new(keys: &[&str]) -> Self {
        let empty = [Slot { start: 0, len: 0, place: keys.len() as u8 }; SLOTS];
        let mut table = Self { count: keys.len(), multiplier: 0x9E37_79B9, slots: empty, text: [0; _] };
        let (mut place, mut start, mut tries) = (0, 0, 0);
        while place < keys.len() {
            let key = keys[place].as_bytes();
            assert!(2 <= key.len() && key.len() <= READ_AHEAD && start < 256 && tries < 2_000);
            let room = table.text.split_at_mut(start).1;
            room.split_at_mut(key.len()).0.copy_from_slice(key);
            let slot = &mut table.slots[slot_of(room.first_chunk().unwrap(), key.len(), table.multiplier)];
            if slot.len == 0 {
                *slot = Slot { start: start as u8, len: key.len() as u8, place: place as u8 };
                (place, start) = (place + 1, start + key.len());
            } else {
                (table.multiplier, table.slots) = (table.multiplier.wrapping_mul(0x2C92_77B5) ^ 0xAC56_4B04, empty);
                (place, start, tries) = (0, 0, tries + 1);
            }
        }
        table
    }

    /// The place of a key among these, given its length and the bytes from its start. For any other key, their count.
    #[inline(always)]
    pub(super) fn place(&self, key: &[u8; READ_AHEAD], len: usize) -> usize {
        let slot = self.slots[slot_of(key, len, self.multiplier)];
        let Some(wanted) = block::<READ_AHEAD>(&self.text, slot.start as usize) else { return self.count };
        let low = Lanes::at::<0, _>(key).equal(Lanes::at::<0, _>(wanted));
        let equal = low.bits_with(Lanes::at::<16, _>(key).equal(Lanes::at::<16, _>(wanted)));
        let is_it = (!equal).trailing_zeros() as usize >= len;
        std::hint::select_unpredictable(is_it & (slot.len as usize == len), slot.place as usize, self.count)
    }
}
