//! A session on the clock: each agent's spans and calls, and the periods in which anything happened.

use super::items::overall;
use super::owned;
use super::segments::SpanRef;
use crate::derive::Scene;
use crate::event::Content;
use crate::facts::Busy;
use crate::identity::{AgentId, MAIN};
use crate::view::{Lane, LaneCall, LaneSpan, Millis, Period, SpanCause, Status, ToolStatus};
use std::ops::RangeInclusive;

impl Scene<'_> {
    pub fn periods(&self) -> Vec<Period> {
        let stretches = |agent| {
            let open = self.open_calls(agent).last().filter(|_| self.state(agent).status() == Status::Running);
            let running_since = open.and_then(|(_, call)| self.journal().stamp(call.start?.event).firm());
            let running = running_since.map(|start| (start, start.max(self.evidence.now)));
            self.known(agent).busy.stretches().chain(self.facts.calls.of(agent).long_stretches()).chain(running)
        };
        Busy::periods(self.agents().flat_map(stretches).collect())
    }

    pub fn lane(&self, agent: AgentId, range: RangeInclusive<Millis>, resolution: Millis) -> Lane {
        Lane { spans: self.lane_spans(agent).collect(), calls: self.lane_calls(agent, range, resolution) }
    }

    pub(super) fn lane_spans(&self, agent: AgentId) -> impl Iterator<Item = LaneSpan> {
        (0..=self.state(agent).spans.last()).filter_map(move |span| self.lane_span(SpanRef { agent, span }))
    }

    fn lane_span(&self, at: SpanRef) -> Option<LaneSpan> {
        let (spans, start) = (&self.state(at.agent).spans, self.span_start_time(at)?);
        let (status, stop) = (self.span_status(at), self.span_end(at));
        let stopped = stop.and_then(|stop| stop.stop.stamp.firm());
        let end = if at.span < spans.last() {
            stopped.or(self.span_start_time(SpanRef { span: at.span + 1, ..at })).or(Some(start))
        } else {
            (!status.is_active()).then(|| self.ended_at(at.agent, stop)).flatten()
        };
        Some(LaneSpan {
            start,
            end: end.map(|end| end.max(start)),
            cause: if at.agent == MAIN { SpanCause::Spawn } else { spans.list[at.span].cause },
            status,
            inferred: end.is_some() && (status == Status::Abandoned || stopped.is_none()),
        })
    }

    fn lane_calls(&self, agent: AgentId, range: RangeInclusive<Millis>, resolution: Millis) -> Vec<LaneCall> {
        let (journal, shown, mut calls) = (self.journal(), self.shown(agent), Vec::<LaneCall>::new());
        let oldest_open =
            self.open_calls(agent).last().and_then(|(_, call)| Some(journal.stamp(call.start?.event).time));
        let from =
            range.start().saturating_sub(self.facts.calls.of(agent).longest()).min(oldest_open.unwrap_or(Millis::MAX));
        // One entry further back, for a call that was cut short: it lasts until the entry after it.
        let first = self.position(agent, (from, 0)).saturating_sub(1).max(shown.start);
        for (told, position) in self.lines(agent, first..shown.end).zip(first..) {
            let stamp = told.event.stamp;
            if stamp.time > *range.end() {
                break;
            }
            let (Content::ToolStart { .. }, Some((_, call)), Some(start)) =
                (&told.event.content, self.call_of(told), stamp.at())
            else {
                continue;
            };
            let status = self.call_status(call);
            let cut_short = || {
                self.line(agent, position + 1).map(|next| next.event.stamp.time).or(self
                    .known(agent)
                    .clock
                    .active
                    .last())
            };
            let end = call
                .end
                .map_or_else(cut_short, |end| journal.stamp(end.event).at())
                .map_or(start, |end| end.max(start));
            let end = (status != ToolStatus::Running).then_some(end);
            if end.is_some_and(|end| end < *range.start()) {
                continue;
            }
            match calls.last_mut().filter(|last| start - last.start < resolution && resolution > 0) {
                Some(last) => {
                    last.end = last.end.zip(end).map(|(a, b)| a.max(b));
                    (last.status, last.count) = (overall(last.status, status), last.count + 1);
                }
                None => calls.push(LaneCall {
                    id: owned(call.id(journal)),
                    name: owned(call.tool(journal)).unwrap_or_default(),
                    preview: told.preview().to_owned(),
                    start,
                    end,
                    status,
                    count: 1,
                }),
            }
        }
        calls
    }
}
