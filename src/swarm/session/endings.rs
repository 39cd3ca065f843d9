//! Collects an agent's starts and ends.

use super::apply::Sign;
use super::{MAIN, Session};
use crate::event::{Cause, Ending, Text, Witness};
use crate::hash::{fingerprint, mix};
use crate::scan::Clip;
use crate::swarm::context::Context;
use crate::swarm::evidence::{Evidence, Origin};
use crate::swarm::spans::{End, Mark, MarkKind};
use crate::swarm::stamp::Stamp;
use crate::swarm::status::Verdict;
use crate::view::{AgentResult, DiagnosticCode};
use std::sync::Arc;

pub(super) const MAX_ERROR_BYTES: usize = 2_000;
/// How many ends of its latest turn a main agent keeps, and how many marks are searched for a result to share.
const RECENT_MARKS: usize = 8;

impl Session {
    fn is_new_mark(&mut self, agent: usize, kind: u64, evidence: &Evidence) -> bool {
        let of_agent = fingerprint(evidence.identity(), &self.agents[agent].key);
        self.is_new(mix(of_agent, kind << 8 | evidence.origin.channel as u64))
    }

    pub(super) fn add_start(&mut self, agent: usize, cause: Cause, call: Option<&str>, evidence: &Evidence) -> bool {
        if !self.is_new_mark(agent, 0, evidence) {
            return false;
        }
        let state = &mut self.agents[agent];
        evidence.origin.stamp.keep_latest(&mut state.clock.resumed);
        if agent != MAIN {
            let call = call.map(|call| fingerprint(0, call));
            super::push_sparingly(
                &mut state.spans.marks,
                Mark { origin: evidence.origin.clone(), call, kind: MarkKind::Start(cause) },
            );
            self.bytes += 2 * size_of::<Mark>();
        }
        true
    }

    pub(super) fn add_end(&mut self, agent: usize, ending: Ending, evidence: &Evidence, cx: &mut Context) -> bool {
        let (origin, stamp) = (evidence.origin, evidence.origin.stamp);
        let is_guess = ending.witness == Witness::Guess;
        let is_outdated = |known: &Mark| known.origin.stamp.is_after(stamp);
        if (is_guess && self.agents[agent].spans.maybe_last.as_ref().is_some_and(is_outdated))
            || !self.is_new_mark(agent, 1 + ending.outcome as u64 + 16 * ending.reason as u64, evidence)
        {
            return false;
        }
        let reply = ending.reply.map_or(0, |reply| reply as u32);
        let end = End {
            verdict: Verdict {
                status: ending.outcome,
                reason: ending.reason,
                inferred: ending.witness <= Witness::Metadata,
            },
            witness: ending.witness,
            timeless: evidence.timeless,
            result: ending.result.as_ref().and_then(|text| self.keep_result(agent, text, reply, evidence, cx)),
            error: ending.error.as_ref().map(|text| text.take(MAX_ERROR_BYTES).text).filter(|text| !text.is_empty()),
            part: ending.result.or(ending.error).map_or(1, |text| text.part()),
            reply,
        };
        let size =
            end.result.as_ref().map_or(0, |result| result.text.len()) + end.error.as_ref().map_or(0, String::len);
        let mark = Mark {
            origin: origin.clone(),
            call: ending.call.map(|call| fingerprint(0, call)),
            kind: MarkKind::End(end),
        };
        let state = &mut self.agents[agent];
        if is_guess {
            state.spans.maybe_last = Some(mark);
            return true;
        }
        if stamp.live {
            state.clock.end_heard = Some(cx.now);
        }
        let marks = &mut state.spans.marks;
        if agent == MAIN {
            stamp.keep_latest(&mut state.clock.turn_end);
            marks.insert(marks.partition_point(|known| known.origin.stamp.key() <= stamp.key()), mark);
            // Only the ends of its latest turn can decide anything, and each may hold a result.
            let is_past = |mark: &&Mark| state.clock.last_work.is_some_and(|work| work.is_after(mark.origin.stamp));
            marks.drain(..marks.len().saturating_sub(RECENT_MARKS).max(marks.iter().take_while(is_past).count()));
            return true;
        }
        super::push_sparingly(marks, mark);
        self.bytes += 2 * size_of::<Mark>() + size;
        if let (Some(duration), Some(end), None) = (ending.duration, stamp.firm(), &state.clock.first) {
            let stamp = Stamp { time: end - duration.clamp(0, end.max(0)), ..stamp };
            self.touch(agent, Sign::Life, &Origin { stamp, ..origin.clone() }, None, true);
        }
        if self.agents[agent].guessed_call.is_some() {
            self.relinked(agent);
        }
        true
    }

    /// Several witnesses usually give the same result, and share one copy of it.
    fn keep_result(
        &self,
        agent: usize,
        text: &Text,
        reply: u32,
        evidence: &Evidence,
        cx: &mut Context,
    ) -> Option<Arc<AgentResult>> {
        const ELLIPSIS: char = '…';
        let limit = cx.options.max_result_bytes;
        let spans = &self.agents[agent].spans;
        let recent = || spans.marks.iter().rev().take(RECENT_MARKS).chain(&spans.maybe_last);
        let mut clip = text.take(limit);
        let is_earlier_part = |mark: &&Mark| {
            let (own, other) = (evidence.origin, &mark.origin);
            mark.end().is_some_and(|end| reply != 0 && end.reply == reply)
                && other.channel == own.channel
                && !other.stamp.is_after(own.stamp)
        };
        if let Some(earlier) = recent().find(is_earlier_part).and_then(|mark| mark.end()?.result.as_ref()) {
            let rest = if earlier.text.ends_with(&clip.text) { ["", ""] } else { ["\n", &clip.text] };
            let whole = Clip::of(&[&earlier.text, rest[0], rest[1]].concat(), limit);
            clip = Clip { cut: clip.cut || whole.cut, ..whole };
        }
        if clip.cut {
            clip.text = Clip::of(&clip.text, limit.saturating_sub(ELLIPSIS.len_utf8())).text;
            clip.text.push(ELLIPSIS);
        }
        clip.text.shrink_to_fit();
        let result =
            AgentResult { structured: text.is_structured() && !clip.cut, truncated: clip.cut, text: clip.text };
        if let Some(same) = recent().filter_map(|mark| mark.end()?.result.as_ref()).find(|known| ***known == result) {
            return Some(same.clone());
        }
        if result.truncated {
            let message = format!("a result is longer than {limit} bytes, and only its start is kept");
            cx.diagnostics.add(DiagnosticCode::ResultCut, &evidence.origin.place.source, evidence.line, &message, 1);
        }
        (!result.text.is_empty()).then(|| Arc::new(result))
    }
}
