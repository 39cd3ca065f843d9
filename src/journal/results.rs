//! The whole texts of a stream's endings. Witnesses that say the same share one copy, and a result that later work has
//! passed is cut to a preview.

use super::size;
use super::stream::{Event, Stream};
use crate::collections::push_sparingly;
use crate::event::{Content, Naming, Said, Witness};
use crate::scan::Clip;
use crate::view::AgentResult;
use std::sync::Arc;

/// How far back equal texts are looked for. A miss costs only memory.
const SHARING_REACH: usize = 8;

/// Events go by their index.
#[derive(Clone, Default)]
pub(super) struct Results {
    /// The endings that have whole texts: those that keep them, and those that lose them once work follows.
    lasting: Vec<u32>,
    passing: Vec<u32>,
    latest_work: Option<u32>,
}

impl Stream {
    /// Follows an event that has just been added.
    pub(super) fn note_result(&mut self, index: u32) {
        let Event { stamp, content, .. } = self.event(index);
        if let Content::End { outcome, said: Some(said), .. } = content {
            let is_passing = self.address.naming == Naming::Main || outcome.witness == Witness::Guess;
            let known = self.latest_texts().find(|&known| known == said).cloned();
            match known {
                Some(known) => self.set_said(index, Some(known)),
                None => self.bytes += size::of_said(said),
            }
            push_sparingly(if is_passing { &mut self.results.passing } else { &mut self.results.lasting }, index);
        } else if content.is_work(stamp.channel)
            && stamp.supersedes(self.results.latest_work.map(|work| self.event(work).stamp))
        {
            self.results.latest_work = Some(index);
        } else {
            return;
        }
        self.drop_passed_results();
    }

    /// Whether an ending has the very texts of one just before it, and so is another word on the same end.
    pub fn repeats_texts(&self, end: u32) -> bool {
        let mut earlier = (0..end).rev().take(SHARING_REACH).filter_map(|index| self.said(index));
        self.said(end).is_some_and(|said| earlier.any(|known| Arc::ptr_eq(known, said)))
    }

    fn latest_texts(&self) -> impl Iterator<Item = &Arc<Said>> {
        let lists = [&self.results.lasting, &self.results.passing].into_iter();
        lists.flat_map(|ends| ends.iter().rev().take(SHARING_REACH)).filter_map(|&end| self.said(end))
    }

    pub(super) fn said(&self, end: u32) -> Option<&Arc<Said>> {
        if let Content::End { said, .. } = &self.event(end).content { said.as_ref() } else { None }
    }

    fn set_said(&mut self, end: u32, new: Option<Arc<Said>>) {
        if let Content::End { said, .. } = &mut self.events[end as usize].content {
            *said = new;
        }
    }

    /// A main agent's earlier turns, and replies that were not the last after all, keep only a preview of their result.
    fn drop_passed_results(&mut self) {
        let Some(work) = self.results.latest_work.map(|work| self.event(work).stamp) else { return };
        let mut passing = std::mem::take(&mut self.results.passing);
        passing.retain(|&end| {
            let is_passed = work.is_after(self.event(end).stamp);
            if is_passed {
                self.shorten(end);
            }
            !is_passed
        });
        self.results.passing = passing;
    }

    fn shorten(&mut self, end: u32) {
        let Some(whole) = self.said(end).cloned() else { return };
        let result = whole.result.as_ref().filter(|_| self.reply_beside(end).is_none()).map(|result| {
            let start = Clip::start_of(&result.text);
            as_result(start, start.len() < result.text.len())
        });
        let short = Some(Said { result, error: whole.error.clone() }).filter(|said| *said != Said::default());
        self.bytes += short.as_ref().map_or(0, size::of_said);
        self.set_said(end, short.map(Arc::new));
        self.bytes = self.bytes.saturating_sub(Arc::into_inner(whole).map_or(0, |said| size::of_said(&said)));
    }

    /// The preview of the reply that an ending was read from, which stands in for its result once that has gone.
    pub(super) fn preview_beside(&self, end: u32) -> Option<AgentResult> {
        self.reply_beside(end).map(|(preview, truncated)| as_result(preview, truncated))
    }

    /// That preview, and whether it is cut.
    fn reply_beside(&self, end: u32) -> Option<(&str, bool)> {
        let (before, end) = (end.checked_sub(1)?, self.event(end));
        let Event { content: Content::Message { shown, .. }, place, stamp, .. } = self.event(before) else {
            return None;
        };
        let is_same_text =
            *place == end.place && stamp.source == end.stamp.source && shown.part == end.content.shown().part;
        Some((self.text(before), shown.truncated)).filter(|(text, _)| is_same_text && !text.is_empty())
    }
}

fn as_result(preview: &str, truncated: bool) -> AgentResult {
    AgentResult { text: [preview, if truncated { "…" } else { "" }].concat(), structured: false, truncated }
}
