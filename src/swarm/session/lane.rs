//! A session on the clock: each agent's spans and calls, and the periods in which anything happened.

use super::items::overall;
use super::rows::owned;
use super::segments::SpanRef;
use super::{MAIN, Session};
use crate::swarm::context::Context;
use crate::swarm::stamp::sort_by_key;
use crate::view::{EntryKind, Lane, LaneCall, LaneSpan, Millis, Period, SpanCause, Status, ToolStatus};
use std::ops::RangeInclusive;

/// The longest silence within a period. It is also the length of the stretches in `Session::busy`.
const GAP_MS: Millis = 60_000;

impl Session {
    /// Each stretch holds its first and last activity, as 16-bit offsets from its start.
    pub(super) fn note_busy(&mut self, time: Millis) {
        if std::mem::replace(&mut self.last_busy, time) == time && !self.busy.is_empty() {
            return;
        }
        let offset = time.rem_euclid(GAP_MS) as u32;
        let known = self.busy.or_insert(time.div_euclid(GAP_MS) as u64, offset << 16 | offset);
        *known = (*known >> 16).min(offset) << 16 | (*known & 0xFFFF).max(offset);
    }

    pub(super) fn forget_busy(&mut self, until: Millis) {
        let until = until.div_euclid(GAP_MS);
        self.busy.retain(|stretch, _| stretch as Millis >= until);
    }

    pub fn periods(&self) -> Vec<Period> {
        let mut stretches: Vec<_> =
            self.busy.iter().map(|(stretch, offsets)| (stretch as Millis * GAP_MS, offsets)).collect();
        sort_by_key(&mut stretches, |stretch| stretch);
        let mut periods: Vec<Period> = Vec::new();
        for (base, offsets) in stretches {
            let (start, end) = (base + Millis::from(offsets >> 16), base + Millis::from(offsets & 0xFFFF));
            match periods.last_mut() {
                Some(period) if start - period.end <= GAP_MS => period.end = end,
                _ => periods.push(Period { start, end }),
            }
        }
        periods
    }

    pub fn lane(&mut self, agent: usize, range: RangeInclusive<Millis>, resolution: Millis, cx: &Context) -> Lane {
        self.settle_log(agent, cx.options.history_limit);
        let spans = (0..=self.agents[agent].spans.last()).filter_map(|span| self.lane_span(SpanRef { agent, span }));
        Lane { spans: spans.collect(), calls: self.lane_calls(agent, range, resolution) }
    }

    fn lane_span(&self, at: SpanRef) -> Option<LaneSpan> {
        let (state, start) = (&self.agents[at.agent], self.span_start_time(at)?);
        let (status, stop) = (self.span_status(at), self.span_end(at));
        let stopped = stop.as_ref().and_then(|stop| stop.stop.origin.stamp.firm());
        let end = if at.span < state.spans.last() {
            stopped.or(self.span_start_time(SpanRef { span: at.span + 1, ..at })).or(Some(start))
        } else {
            (!status.is_active()).then(|| self.ended_at(at.agent, stop.as_ref())).flatten()
        };
        Some(LaneSpan {
            start,
            end: end.map(|end| end.max(start)),
            cause: if at.agent == MAIN { SpanCause::Spawn } else { state.spans.list[at.span].cause },
            status,
            inferred: end.is_some() && (status == Status::Abandoned || stopped.is_none()),
        })
    }

    fn lane_calls(&self, agent: usize, range: RangeInclusive<Millis>, resolution: Millis) -> Vec<LaneCall> {
        let (state, mut calls) = (&self.agents[agent], Vec::<LaneCall>::new());
        let order = &state.log.order;
        let oldest_open =
            self.open_calls(agent).filter_map(|call| call.start).filter(|&start| !self.is_left_behind(start)).last();
        let from = range
            .start()
            .saturating_sub(state.longest_call)
            .min(oldest_open.map_or(Millis::MAX, |start| start.stamp.time));
        // One entry further back, for a call that was cut short: it lasts until the entry after it.
        let first = order.partition_point(|&index| self.entry(index).origin.stamp.time < from).saturating_sub(1);
        for (position, entry) in order.iter().map(|&index| self.entry(index)).enumerate().skip(first) {
            if entry.origin.stamp.time > *range.end() {
                break;
            }
            let (Some(call), Some(start), EntryKind::ToolCall) =
                (self.call_of(entry), entry.origin.stamp.at(), entry.kind)
            else {
                continue;
            };
            let status = self.call_status(call);
            let cut_short = || {
                order.get(position + 1).map(|&next| self.entry(next).origin.stamp.time).or(state.clock.active.last())
            };
            let end = call.end.map_or_else(cut_short, |end| end.stamp.at()).map_or(start, |end| end.max(start));
            let end = (status != ToolStatus::Running).then_some(end);
            if end.is_some_and(|end| end < *range.start()) {
                continue;
            }
            match calls.last_mut().filter(|last| start - last.start < resolution) {
                Some(last) => {
                    last.end = last.end.zip(end).map(|(a, b)| a.max(b));
                    (last.status, last.count) = (overall(last.status, status), last.count + 1);
                }
                None => calls.push(LaneCall {
                    id: owned(call.id.as_deref()),
                    name: owned(call.name()).unwrap_or_default(),
                    preview: entry.preview.to_string(),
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
