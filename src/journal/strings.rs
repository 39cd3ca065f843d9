//! The strings of one stream's events. Ids, tools, models and paths come again and again, and are kept once.

use crate::collections::{List, position};
use crate::event::Lengths;
use crate::scan::is_same;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

position!(
    /// The default is the empty string.
    StringId
);

/// An event's strings: the id and the tool of its call, if it has one, and then the rest of its text.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Words<'a>(pub [&'a str; 3]);

impl<'a> Words<'a> {
    /// The words of an event that has no call.
    pub fn plain(text: &'a str) -> Self {
        Self(["", "", text])
    }

    /// Takes apart strings that lie end to end. Gives nothing if the lengths do not fit the text.
    pub fn split(text: &'a str, lengths: Lengths) -> Option<Self> {
        let (id, rest) = text.split_at_checked(lengths.id as usize)?;
        let (tool, rest) = rest.split_at_checked(lengths.tool.into())?;
        Some(Self([id, tool, rest]))
    }

    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.len()).sum()
    }
}

const RECENT_SLOTS: usize = 1_024;

/// Where a string may have been put lately. One serves all streams, so a hint can be wrong, and is checked.
#[derive(Clone)]
pub(super) struct Recent(Box<[StringId; RECENT_SLOTS]>);

impl Default for Recent {
    fn default() -> Self {
        Self(Box::new([StringId::default(); _]))
    }
}

#[derive(Clone, Default)]
pub(super) struct Strings {
    /// All of them, end to end.
    text: String,
    /// Where each but the empty one ends.
    ends: Vec<u32>,
}

impl Strings {
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    /// Empty for an id that it has not given.
    pub fn get(&self, StringId(number): StringId) -> &str {
        let end_of = |number: u32| Some(*self.ends.get(number.checked_sub(1)? as usize)? as usize);
        end_of(number).map_or("", |end| &self.text[end_of(number - 1).unwrap_or(0)..end])
    }

    /// A string that `recent` no longer knows of is added again, which costs only its room.
    pub fn add(&mut self, string: &str, recent: &mut Recent) -> StringId {
        if string.is_empty() {
            return StringId::default();
        }
        let hint = &mut recent.0[FxBuildHasher.hash_one(string) as usize % RECENT_SLOTS];
        if !is_same(self.get(*hint), string) {
            *hint = self.push(string);
        }
        *hint
    }

    fn push(&mut self, string: &str) -> StringId {
        self.reserve(1, string.len());
        self.text.push_str(string);
        self.ends.push(self.text.len() as u32);
        StringId(self.ends.len() as u32)
    }

    pub fn reserve(&mut self, strings: usize, bytes: usize) {
        crate::collections::reserve_sparingly(&mut self.ends, strings);
        if self.text.capacity() - self.text.len() < bytes {
            self.text.reserve_exact(bytes.max(self.text.len() / 4));
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.ends.shrink_to_fit();
    }

    /// Keeps only the strings that are in use, and gives those who use them their new ids.
    pub fn keep_only<'a>(&mut self, used: impl Iterator<Item = &'a mut StringId>) {
        let (old, mut new_ids) = (std::mem::take(self), List::<StringId, Option<StringId>>::default());
        new_ids.grow_to(old.ends.len() + 1);
        for id in used.filter(|id| **id != StringId::default()) {
            *id = *new_ids[*id].get_or_insert_with(|| self.push(old.get(*id)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_comes_again_is_kept_once() {
        let (mut strings, mut recent) = (Strings::default(), Recent::default());
        let words = ["Read", "", "é", "Read", "Rea"];
        let ids = words.map(|word| strings.add(word, &mut recent));
        assert_eq!((ids.map(|id| strings.get(id)), &*strings.text), (words, "ReadéRea"));
    }

    #[test]
    fn a_hint_from_another_stream_is_not_believed() {
        let (mut streams, mut recent) = ([Strings::default(), Strings::default()], Recent::default());
        for (stream, word) in [(0, "a"), (0, "b"), (1, "b"), (1, "c"), (0, "c"), (1, "a")] {
            let id = streams[stream].add(word, &mut recent);
            assert_eq!(streams[stream].get(id), word);
        }
    }

    #[test]
    fn strings_that_are_no_longer_used_go() {
        let (mut strings, mut recent) = (Strings::default(), Recent::default());
        let [_, b, _, d] = ["a", "b", "c", "d"].map(|word| strings.add(word, &mut recent));
        let mut used = [d, StringId::default(), b, d];
        strings.keep_only(used.iter_mut());
        assert_eq!((used.map(|id| strings.get(id)), &*strings.text), (["d", "", "b", "d"], "db"));
    }
}
