//! Announces each run of a subagent once: when it has settled, and the host has judged it.

use super::announce::announce_validation;
use super::{Announcer, Post};
use crate::derive::Scene;
use crate::identity::AgentId;
use crate::view::{
    Agent, Attention, AttentionKind, Millis, Notification, Reason, SpanCause, Status, Validation, ValidationRequest,
};

#[derive(Default)]
pub(super) struct Runs {
    /// How many of its spans need no more announcing.
    spans: usize,
    /// When it was first seen to have ended, if no live word told of that.
    end_noticed: Option<Millis>,
    on_trial: Vec<Trial>,
}

/// A completion that waits for the host's verdict.
struct Trial {
    ticket: u32,
    span: usize,
    /// The agent as it ended.
    row: Agent,
}

impl Announcer {
    pub fn is_settled(&self, scene: &Scene, agent: AgentId) -> bool {
        let (runs, state) = (&self.agents[agent].runs, scene.state(agent));
        let is_announced =
            runs.spans > state.spans.last() && runs.on_trial.iter().all(|trial| trial.span != state.spans.last());
        state.status().has_ended() && (is_announced || !scene.is_subagent(agent) || state.status() == Status::Abandoned)
    }

    /// Whether a child's result may be passed on: it completed, and nothing has rejected it or is about to judge it.
    pub fn is_accepted(&self, scene: &Scene, child: AgentId) -> bool {
        scene.state(child).status() == Status::Completed
            && (!scene.options().ask_for_verdicts || self.is_settled(scene, child))
    }

    /// Gives the time at which its last run settles.
    pub(super) fn announce_runs(
        &mut self,
        scene: &Scene,
        agent: AgentId,
        is_new: bool,
        post: &mut Post,
    ) -> Option<Millis> {
        let (known, state, options, now) =
            (scene.known(agent), scene.state(agent), scene.options(), scene.evidence.now);
        let (last, status, end_heard) = (state.spans.last(), state.status(), scene.end_heard(agent));
        // History can bring an agent whose live end came long before it, and is no news by now.
        let is_stale = end_heard.is_some_and(|heard| heard.saturating_add(options.settle_ms) < now);
        if is_new && is_stale && known.birth.is_some_and(|birth| birth.live_at.is_none()) {
            self.agents[agent].runs.spans = last + 1;
        }
        for span in (self.agents[agent].runs.spans..last)
            .filter(|&span| state.spans.list[span + 1].cause == SpanCause::Continuation)
        {
            if scene.span_conclusion(agent, span).is_some_and(|end| end.live && end.verdict.status != Status::Abandoned)
            {
                self.complete(scene, agent, span, post);
            }
            self.agents[agent].runs.spans = span + 1;
        }
        // The span before the last stays open to this, since a retry can turn out to be a continuation.
        let runs = &mut self.agents[agent].runs;
        let done = runs.spans.max(last.saturating_sub(1));
        runs.spans = done.min(last);
        if !status.has_ended() || status == Status::Abandoned {
            runs.end_noticed = None;
            return None;
        }
        let is_due = done <= last && scene.conclusion(agent).map_or(known.live, |end| end.live);
        if is_due {
            let heard = scene.conclusion(agent).and(end_heard).unwrap_or_else(|| *runs.end_noticed.get_or_insert(now));
            let due =
                heard.saturating_add(if status == Status::Failed { options.error_hold_ms } else { options.settle_ms });
            if due > now {
                return Some(due);
            }
        }
        runs.spans = last + 1;
        if is_due {
            self.complete(scene, agent, last, post);
        }
        None
    }

    fn complete(&mut self, scene: &Scene, agent: AgentId, span: usize, post: &mut Post) {
        let asks = scene.options().ask_for_verdicts;
        if !post.listening && !asks {
            return;
        }
        let (row, result) = scene.row_at_end_of(agent, span);
        if !asks || row.status != Status::Completed {
            return self.announce_completion(scene, agent, row, post);
        }
        post.tickets = post.tickets.wrapping_add(1);
        let (ticket, result) = (post.tickets, result.map(|result| result.into_owned()));
        post.outbox.validation_requests.push(ValidationRequest {
            ticket,
            agent: Agent { settled: false, ..row.clone() },
            result,
        });
        self.agents[agent].runs.on_trial.push(Trial { ticket, span, row });
    }

    fn announce_completion(&mut self, scene: &Scene, agent: AgentId, row: Agent, post: &mut Post) {
        let success = row.status == Status::Completed;
        let notification = Notification::Completed { owners: scene.owners(), agent: row, success };
        match scene.state(agent).workflow {
            Some(workflow) => self.batch(scene, workflow).completed.push(notification),
            None => post.notify(|| notification),
        }
    }

    /// Announces the completion that waited for this verdict, and returns its span.
    pub fn conclude_trial(
        &mut self,
        scene: &Scene,
        agent: AgentId,
        ticket: u32,
        validation: Validation,
        post: &mut Post,
    ) -> Option<usize> {
        let trials = &mut self.agents[agent].runs.on_trial;
        let Trial { span, mut row, .. } = trials.remove(trials.iter().position(|trial| trial.ticket == ticket)?);
        if !validation.passed {
            (row.status, row.reason, row.inferred) = (Status::Failed, Reason::Rejected, false);
            row.error = Some(validation.message.clone());
            row.attention = Some(Attention {
                kind: AttentionKind::Failed,
                since: row.ended_at,
                tool: None,
                tool_use_id: None,
                inferred: false,
            });
        }
        row.validation = Some(validation);
        announce_validation(scene, row.clone(), post);
        self.announce_completion(scene, agent, row, post);
        Some(span)
    }
}
