//! Writes and reads the journal's streams. An event's time, number and offset are written as steps from the one before.

use super::wire::{Reader, Writer, exact};
use crate::event::{Address, Content, Naming, Place, Repeat, Stamp};
use crate::hash::Key;
use crate::journal::{Copyable, Delivery, Event, Journal, Stream, Words, source_tag};
use crate::readers::Format;
use std::sync::Arc;

pub(super) fn write(stream: &Stream, out: &mut Writer) {
    out.put(&stream.address);
    out.put(&stream.owners);
    out.put(&u64::from(stream.len()));
    let words = (0..stream.len()).flat_map(|index| stream.words(index).0);
    out.put(&words.clone().map(|word| word.len() as u64).sum::<u64>());
    words.for_each(|word| out.bytes.extend_from_slice(word.as_bytes()));
    let (mut before, mut delivery) = ([0; 3], None);
    for index in 0..stream.len() {
        let (Event { stamp, place, key, content, .. }, own) = (stream.event(index), stream.delivery(index));
        let is_new = !delivery.replace(own).is_some_and(|known| std::ptr::eq(known, own));
        out.put(&is_new);
        if is_new {
            out.put(&own.source);
            out.put(&Arc::<str>::from(own.producer));
            out.put(&own.arrived);
        }
        for (before, number) in before.iter_mut().zip([stamp.time, stamp.seq.into(), place.offset as i64]) {
            out.put(&number.saturating_sub(std::mem::replace(before, number)));
        }
        [stamp.setback, place.len, stream.words(index).len() as u32].iter().for_each(|number| out.put(number));
        out.put(&stamp.grade);
        out.put(&stamp.channel);
        out.put(&stamp.repeat);
        out.put(&Some(*key).filter(|&key| key != Key::default()));
        out.put(content);
    }
    out.put(&(stream.copyables.len() as u64));
    let mut before = 0;
    for &Copyable { time, key, source } in &stream.copyables {
        out.put(&time.saturating_sub(std::mem::replace(&mut before, time)));
        out.put(&key);
        out.put(&source);
    }
}

pub(super) fn read(from: &mut Reader, journal: &mut Journal) -> Option<()> {
    let address: Address = from.take()?;
    if address.name.is_none() != matches!(address.naming, Naming::Session | Naming::Main)
        || journal.find(address.key()).is_some()
    {
        return None;
    }
    let (id, owners) = (journal.open(&address), from.take::<Vec<Arc<str>>>()?);
    for owner in &owners {
        journal.add_owner(id, owner);
    }
    let (count, mut texts) = (from.len()?, from.text()?);
    journal.reserve(id, count, texts.len());
    let (mut numbers, mut delivered) = ([0; 3], None);
    for _ in 0..count {
        if from.take()? {
            let delivery = read_delivery(from)?;
            delivered = Some((source_tag(&delivery.source), delivery));
        }
        for number in &mut numbers {
            *number = exact(*number + from.take::<i64>()?)?;
        }
        let ([time, seq, offset], (source, delivery)) = (numbers, delivered.as_ref()?);
        let (setback, place) = (from.take()?, Place { offset: offset.try_into().ok()?, len: from.take()? });
        let text;
        (text, texts) = texts.split_at_checked(from.take::<u32>()? as usize)?;
        let (grade, channel, repeat) =
            (from.take()?, from.take()?, from.take().filter(|&repeat| repeat != Repeat::Copy)?);
        let stamp =
            Stamp { time, setback, seq: seq.try_into().ok()?, source: *source, grade, channel, live: false, repeat };
        let (key, content) = (from.take::<Option<Key>>()?.unwrap_or_default(), from.take::<Content>()?);
        let words = Words::split(text, content.lengths())?;
        journal.put_back(id, Event::new(stamp, place, key, content), words, delivery);
    }
    let mut time = 0;
    for _ in 0..from.len()? {
        time = exact(time + from.take::<i64>()?)?;
        journal.note_copyable(id, Copyable { time, key: from.take()?, source: from.take()? });
    }
    journal.trim(id);
    Some(())
}

fn read_delivery(from: &mut Reader) -> Option<Delivery> {
    let (source, producer) = (from.take()?, from.take::<Arc<str>>()?);
    let known = Format::names().filter_map(Format::named).map(Format::producer).find(|known| **known == *producer);
    Some(Delivery { source, producer: known.unwrap_or_default(), arrived: from.take()?, heard: None })
}
