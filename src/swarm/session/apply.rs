//! Adds the facts of one event to an agent's evidence. Nothing is decided here.

use super::agent::{Judged, JudgedSpan, Wait, keep_first};
use super::calls::{Added, Report};
use super::log::{NONE, Stored};
use super::profile::{Task, earliest};
use super::usage::Reply;
use super::{MAIN, Session};
use crate::event::{Channel, Ending, Fact, Profile, Text, ToolEnd, ToolStart, Usage, Witness};
use crate::hash::{fingerprint, mix};
use crate::scan::Clip;
use crate::swarm::context::Context;
use crate::swarm::evidence::{Evidence, Origin};
use crate::view::{EntryKind, Millis, Reason, Status, ToolStatus, Validation};

/// What an event shows of its agent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    /// Another spoke of it.
    Mention,
    /// It is still there.
    Life,
    Start,
    /// It did something new.
    Work,
    Result,
}

impl Sign {
    pub fn of(entry: &Stored, implied: bool) -> Self {
        match entry.kind {
            EntryKind::ToolResult => Self::Result,
            EntryKind::ToolCall if !implied => Self::Work,
            EntryKind::Prompt => Self::Work,
            // Hooks show a reply a moment after the record that ends its turn.
            EntryKind::Text if entry.origin.channel != Channel::Hook => Self::Work,
            _ => Self::Life,
        }
    }
}

impl Session {
    /// Says whether the event was news.
    pub fn apply(&mut self, agent: usize, fact: Fact, evidence: &Evidence, cx: &mut Context) -> bool {
        let (origin, stamp) = (evidence.origin, evidence.origin.stamp);
        let proves_agent = match fact {
            Fact::End(_) | Fact::Describe(Profile { with_end: true, .. }) => agent == MAIN,
            Fact::Workflow(_) => false,
            _ => true,
        };
        let appeared = proves_agent && !self.agents[agent].exists && self.bring_about(agent, stamp.live, cx.now);
        let (news, sign) = match fact {
            Fact::Session(info) => (self.learn_info(&info, origin), None),
            Fact::SessionStart | Fact::SessionEnd => {
                (self.session_boundary(matches!(fact, Fact::SessionEnd), origin), Some(Sign::Mention))
            }
            Fact::Describe(profile) => {
                let news = self.agents[agent].described.learn(&profile, origin);
                if news {
                    self.bytes += 200;
                    self.relinked(agent);
                }
                (news, Some(Sign::Mention))
            }
            Fact::SameAs(_) => (false, None),
            Fact::Start { cause, call } => {
                let news = self.add_start(agent, cause, call, evidence);
                (news, news.then_some(Sign::Start))
            }
            Fact::End(ending) => (self.add_end(agent, ending, evidence, cx), Some(Sign::Mention)),
            Fact::Message { kind, text } => self.message(agent, kind, &text, evidence, cx),
            Fact::ToolStart(start) => self.tool_start(agent, start, evidence, cx),
            Fact::ToolEnd(end) => self.tool_end(agent, end, evidence, cx),
            Fact::Usage(usage) => (self.usage(agent, &usage, evidence, cx), Some(Sign::Life)),
            Fact::SessionReplaced
            | Fact::Client(_)
            | Fact::Process { .. }
            | Fact::AtPrompt
            | Fact::Token(_)
            | Fact::PartOf { .. }
            | Fact::Background { .. }
            | Fact::File(_)
            | Fact::Compacted
            | Fact::ContextLimit(_)
            | Fact::Cost(_) => (false, None),
            Fact::Wait { kind, tool, .. } => {
                let reason =
                    if kind == crate::event::WaitKind::Yield { Reason::Yielded } else { Reason::PermissionRequested };
                let wait = &mut self.agents[agent].wait;
                let news = stamp.keep_latest(&mut wait.as_ref().map(|wait| wait.since));
                if news {
                    *wait = Some(Wait { since: stamp, reason, tool: tool.map(Into::into) });
                }
                (news, Some(Sign::Life))
            }
            Fact::Resume | Fact::Answered(_) => {
                (stamp.keep_latest(&mut self.agents[agent].clock.resumed), Some(Sign::Life))
            }
            Fact::Alive => (self.agents[agent].clock.last.is_none_or(|last| stamp.time > last.time), Some(Sign::Life)),
            Fact::Validated { passed, message } => (self.validated(agent, passed, message, evidence, cx), None),
            Fact::Workflow(info) => (self.learn_workflow(&info, evidence, cx), None),
        };
        let news = news || appeared;
        if let Some(sign) = sign.filter(|_| news || stamp.firm().is_some()) {
            self.touch(agent, sign, origin, evidence.heard.filter(|_| news || !stamp.live), news);
        }
        let state = &mut self.agents[agent];
        state.original |= proves_agent && !evidence.copyable;
        if news {
            state.live |= stamp.live;
            self.stirred_live |= stamp.live;
            self.revision += u64::from(state.exists);
        }
        news
    }

    /// Makes an agent exist, and says whether it did not before.
    pub fn bring_about(&mut self, agent: usize, live: bool, now: Millis) -> bool {
        if self.agents[agent].exists || (agent == MAIN && self.unplaced) {
            return false;
        }
        let state = &mut self.agents[agent];
        (state.exists, state.born_live) = (true, live.then_some(now));
        if agent != MAIN {
            self.bring_about(MAIN, live, now);
            self.links.unlinked.push(agent);
            self.relinked(agent);
        }
        self.stir_agent(agent);
        true
    }

    /// Notes that an agent gave a sign. If it is not `news`, it can only widen the agent's times.
    pub(super) fn touch(&mut self, agent: usize, sign: Sign, origin: &Origin, heard: Option<Millis>, news: bool) {
        let (state, stamp) = (&mut self.agents[agent], origin.stamp);
        let clock = &mut state.clock;
        let (extent, first, last) = match sign {
            Sign::Mention => (&mut clock.mentioned, &mut clock.first_mention, &mut clock.last_mention),
            _ => (&mut clock.active, &mut clock.first, &mut clock.last),
        };
        extent.add(stamp);
        keep_first(first, origin);
        if news || last.is_none_or(|last| stamp.time > last.time) {
            stamp.keep_latest(last);
        }
        if sign != Sign::Mention || agent != MAIN {
            clock.heard = clock.heard.max(heard);
        }
        if matches!(sign, Sign::Work | Sign::Result) && clock.first_activity.is_none_or(|first| first.is_after(stamp)) {
            clock.first_activity = Some(stamp);
            state.spans.invalidate();
        }
        if sign == Sign::Work || (sign == Sign::Start && agent == MAIN) {
            state.retired &= !stamp.keep_latest(&mut clock.last_work);
        } else if sign == Sign::Start {
            state.retired &= !stamp.closes(clock.last_mention);
        } else if sign == Sign::Result {
            stamp.keep_latest(&mut clock.last_result);
        }
        if let Some(time) = stamp.firm().filter(|_| state.exists) {
            self.note_busy(time);
        }
        self.stir_agent(agent);
    }

    fn session_boundary(&mut self, is_end: bool, origin: &Origin) -> bool {
        let stamp = origin.stamp;
        let slot = if is_end { &mut self.closed } else { &mut self.opened };
        let repeated = slot.is_some_and(|known| known.firm().is_some() && known.time == stamp.time && !stamp.live);
        if repeated || !stamp.keep_latest(slot) {
            return false;
        }
        if is_end {
            self.host_active.take_if(|host| !host.host_closes(Some(stamp)));
        }
        self.stir_open();
        true
    }

    fn message(&mut self, agent: usize, kind: EntryKind, text: &Text, evidence: &Evidence, cx: &mut Context) -> Told {
        let mut note = stored(0, kind, text, evidence);
        note.key = fingerprint(mix(evidence.identity(), kind as u64), &*note.preview);
        let is_task = kind == EntryKind::Prompt && self.agents[agent].described.task.would_take(earliest(&note.origin));
        let sign = Sign::of(&note, false);
        if note.preview.is_empty() {
            return (false, Some(sign));
        }
        let news = self.add_note(agent, note, is_task.then(|| Task::of(text)), cx);
        if is_task && agent != MAIN {
            self.relinked(agent);
        }
        self.count_entry(agent, news && evidence.origin.stamp.live);
        // An echo that is not kept as an entry still shows that a turn began.
        let is_turn = kind == EntryKind::Prompt && evidence.origin.channel == Channel::Hook;
        let news = news || (is_turn && self.is_new(evidence.identity()));
        (news, (news || evidence.origin.channel == Channel::Hook).then_some(if news { sign } else { Sign::Life }))
    }

    fn tool_start(&mut self, agent: usize, start: ToolStart, evidence: &Evidence, cx: &mut Context) -> Told {
        let key =
            start.id.as_ref().map_or_else(|| fingerprint(evidence.identity(), start.name), |id| fingerprint(0, id));
        if start.id.is_none() {
            self.adopt_unnamed_result(agent, key, start.name, evidence.origin.stamp);
        }
        if let Some(spawn) = &start.spawn {
            self.add_spawn(key, spawn);
        }
        let entry = stored(mix(key, 0), EntryKind::ToolCall, &start.input, evidence);
        let (id, name) = (start.id, Some(start.name));
        self.report(agent, Report { key, id, name, status: ToolStatus::Running, implied: start.implied, entry }, cx)
    }

    fn tool_end(&mut self, agent: usize, end: ToolEnd, evidence: &Evidence, cx: &mut Context) -> Told {
        let (id, name) = (end.id, end.name);
        let key = match id {
            Some(id) => fingerprint(0, id),
            None if !self.is_new(mix(evidence.identity(), 1)) => return (false, None),
            None => self.unnamed_open_call(agent, name).unwrap_or_else(|| evidence.identity()),
        };
        let entry = stored(mix(key, 1), EntryKind::ToolResult, &end.output, evidence);
        self.report(agent, Report { key, id, name, status: end.status, implied: end.implied, entry }, cx)
    }

    fn report(&mut self, agent: usize, report: Report, cx: &mut Context) -> Told {
        let (key, sign, live) = (report.key, Sign::of(&report.entry, report.implied), report.entry.origin.stamp.live);
        let added = self.add_half(agent, report, cx);
        if added == Added::Nothing {
            return (false, None);
        }
        self.count_entry(agent, added == Added::Half && live);
        self.call_changed(key, (live && sign == Sign::Result).then_some(cx.now));
        (true, Some(sign))
    }

    fn count_entry(&mut self, agent: usize, is_new_and_live: bool) {
        self.agents[agent].announced.new_entries += u64::from(is_new_and_live);
    }

    fn usage(&mut self, agent: usize, usage: &Usage, evidence: &Evidence, cx: &mut Context) -> bool {
        let key = usage.id.as_ref().map_or_else(|| evidence.identity(), |id| fingerprint(0, id));
        let reply = Reply {
            time: evidence.origin.stamp.time,
            agent: agent as u32,
            model: usage.model.filter(|model| model.len() <= 200).map(|model| cx.prices.model(model)),
            counts: [usage.input, usage.output, usage.cache_read, usage.cache_write, usage.cache_write_1h],
            exact: usage.exact,
            channel: evidence.origin.channel as u8,
        };
        self.add_reply(key, reply)
    }

    fn validated(&mut self, agent: usize, passed: bool, message: Text, evidence: &Evidence, cx: &mut Context) -> bool {
        let stamp = evidence.origin.stamp;
        let is_outdated = |known: &Judged| matches!(known.span, JudgedSpan::At(known) if known.is_after(stamp));
        if self.agents[agent].judged.as_ref().is_some_and(is_outdated) || !self.is_new(mix(evidence.identity(), 2)) {
            return false;
        }
        let validation = Validation { passed, message: message.take(super::endings::MAX_ERROR_BYTES).text };
        let state = &mut self.agents[agent];
        state.judged = Some(Judged { validation, span: JudgedSpan::At(stamp) });
        state.announced.validation_due |= stamp.live;
        if !passed {
            let ending = Ending { reason: Reason::Rejected, ..Ending::new(Status::Failed, Witness::Runtime) };
            self.add_end(agent, ending.saying(Some(message)), evidence, cx);
        }
        self.touch(agent, Sign::Mention, evidence.origin, evidence.heard, true);
        true
    }
}

/// Whether an event was news, and what it shows of its agent.
type Told = (bool, Option<Sign>);

fn stored(key: u64, kind: EntryKind, text: &Text, evidence: &Evidence) -> Stored {
    let Clip { text: preview, cut: truncated } = text.preview();
    let (origin, part) = (evidence.origin.clone(), text.part());
    Stored {
        key,
        origin,
        kind,
        preview: preview.into(),
        truncated,
        part,
        call: NONE,
        calls_before: 0,
        withdrawn: false,
    }
}
