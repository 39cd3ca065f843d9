//! Adds one event to the facts. Nothing is decided here.

use super::clock::Sign;
use super::{Birth, End, Facts, Half, Mark, MarkKind, Reply, Seen, Wait};
use crate::collections::push_sparingly;
use crate::event::{Cause, Content, Counts, HostSaid, Naming, Outcome, Stamp, Standing, UsageScope, Witness};
use crate::hash::Key;
use crate::identity::{AgentId, MAIN, Placement};
use crate::journal::{Journal, Told};
use crate::prices::Prices;
use crate::view::{EntryKind, Status};

/// What folding reads.
#[derive(Clone, Copy)]
pub(crate) struct Folding<'a> {
    pub journal: &'a Journal,
    pub prices: &'a Prices,
}

impl Facts {
    /// Returns whether the event added an entry.
    pub fn fold(&mut self, told: Told, placement: Placement, folding: Folding) -> bool {
        let (agent, content, journal) = (placement.seat.agent, &told.event.content, folding.journal);
        let stamp = told.event.stamp.copied_if(placement.is_copy);
        let (seen, entry) =
            (Seen { event: told.id, stamp }, Half { event: told.id, agent, is_copy: placement.is_copy });
        self.changes.agents.add(agent);
        self.note_existence(agent, told, stamp);
        let facts = &mut self.agents[agent];
        facts.uncounted += 1;
        if facts.birth.is_some() || agent == MAIN {
            self.changes.events += u64::from(std::mem::take(&mut facts.uncounted));
        }
        let (mut sign, mut is_entry) =
            (Some(if content.is_work(stamp.channel) { Sign::Work } else { Sign::Life }), false);
        match content {
            Content::Message { blank: true, .. } | Content::Alive => {}
            Content::Message { kind: EntryKind::Thinking, .. } => self.agents[agent].rare_mut().thoughts.push(told.id),
            Content::Message { kind, whole, .. } => {
                if *kind == EntryKind::Prompt {
                    self.agents[agent].profile.learn_prompt(told, stamp, *whole);
                    if agent == MAIN {
                        stamp.keep_latest(&mut self.turns.prompted);
                    }
                }
                is_entry = self.admit(agent, told, folding) && self.add_note(entry, journal);
            }
            Content::ToolStart { .. } => is_entry = self.admit(agent, told, folding) && self.add_half(entry, journal),
            Content::ToolEnd { .. } => {
                is_entry = self.admit(agent, told, folding) && self.add_half(entry, journal);
                sign = Some(Sign::Result);
            }
            Content::Usage(_) => self.spend(agent, told, stamp, folding),
            Content::Cost { .. } | Content::CostSoFar(_) => {
                self.spend(agent, told, stamp, folding);
                sign = None;
            }
            Content::Start(cause) => sign = Some(self.start(agent, *cause, told, seen)),
            Content::End { outcome, .. } => {
                self.end(agent, End::new(*outcome, told.result().as_deref(), told.error().is_some()), told, seen);
                self.agents[agent].pairing_guessed |= placement.guessed;
                sign = Some(Sign::Mention);
            }
            Content::Describe { .. } | Content::Mention { .. } | Content::Validated { .. } => {
                self.describe(agent, told, seen);
                sign = Some(Sign::Mention);
            }
            Content::Wait { .. } | Content::Answered | Content::Resume => self.wait(agent, told, seen),
            Content::AtPrompt => _ = stamp.keep_latest(&mut self.turns.at_prompt),
            _ => sign = self.fold_circumstance(agent, told, seen),
        }
        if let Some(sign) = sign {
            self.note_sign(agent, sign, told, seen);
            let facts = &mut self.agents[agent];
            match placement.is_visit {
                true => seen.keep_latest(&mut facts.rare_mut().visit),
                false => facts.last_at_home = facts.last_at_home.max(stamp.firm()),
            }
        }
        is_entry
    }

    fn spend(&mut self, agent: AgentId, told: Told, stamp: Stamp, folding: Folding) {
        let model = told.text().and_then(|name| folding.prices.find(name));
        let reply = match (&told.event.content, model) {
            (&Content::Usage(counts), _) => {
                if counts.scope == UsageScope::Own {
                    self.agents[agent].model.offer(model.as_ref(), Standing::by_time(stamp));
                }
                Reply::new(told.event.key, stamp, model, counts)
            }
            (&Content::Cost { nano_usd, reply }, _) => {
                Reply { stated_nano_usd: nano_usd, ..Reply::new(reply, stamp, model, Counts::default()) }
            }
            (&Content::CostSoFar(total), Some(model)) if agent == MAIN => return self.usage.state_total(model, total),
            _ => return,
        };
        if let Some(rival) =
            self.admit(agent, told, folding).then(|| self.usage.add(agent, reply, folding.prices)).flatten()
        {
            self.entangle(agent, rival);
        }
    }

    fn note_existence(&mut self, agent: AgentId, told: Told, stamp: Stamp) {
        let (facts, content, address) = (&mut self.agents[agent], &told.event.content, told.address());
        facts.live |= stamp.live && !matches!(content, Content::Host { .. } | Content::Process { .. });
        let ends_turn = agent == MAIN && matches!(content, Content::End { .. });
        if !content.proves() && !ends_turn {
            return;
        }
        if facts.birth.is_none_or(|birth| stamp.seq < birth.seq) {
            facts.birth = Some(Birth { seq: stamp.seq, live_at: stamp.live.then(|| told.delivery().arrived) });
        }
        facts.channel = facts.channel.max(Some(stamp.channel));
        facts.has_own_proof |= address.naming != Naming::OfCall || !stamp.is_echo();
        if address.naming == Naming::OfCall {
            facts.profile.call.offer(address.name.as_ref(), Standing::earliest(stamp));
        }
        if facts.producer.would_take(Standing::earliest(stamp)) {
            facts.producer.offer(Some(&told.delivery().producer), Standing::earliest(stamp));
        }
    }

    fn note_sign(&mut self, agent: AgentId, sign: Sign, told: Told, seen: Seen) {
        let facts = &mut self.agents[agent];
        facts.clock.note(sign, seen);
        if sign != Sign::Mention || agent != MAIN {
            facts.clock.heard = facts.clock.heard.max(told.heard(seen.stamp.live));
        }
        seen.stamp.firm().inspect(|&time| facts.busy.add(time, time));
    }

    fn describe(&mut self, agent: AgentId, told: Told, seen: Seen) {
        match &told.event.content {
            Content::Describe { profile, .. } => {
                self.agents[agent].profile.learn(profile, told.id, seen.stamp);
                self.workflows.named(&profile.workflow);
            }
            Content::Validated { .. } => seen.keep_latest(&mut self.agents[agent].rare_mut().validated),
            _ => {}
        }
    }

    fn start(&mut self, agent: AgentId, cause: Cause, told: Told, seen: Seen) -> Sign {
        let facts = &mut self.agents[agent];
        seen.stamp.keep_latest(&mut facts.clock.last_start);
        if agent != MAIN {
            facts.marks.add(Mark { seen, call: told.text().map(Key::of), kind: MarkKind::Start(cause) }, false);
            return Sign::Life;
        }
        if cause == Cause::Attempt {
            seen.stamp.keep_latest(&mut self.turns.began);
        }
        Sign::Work
    }

    fn end(&mut self, agent: AgentId, mut end: End, told: Told, seen: Seen) {
        let (facts, Outcome { status, witness, .. }) = (&mut self.agents[agent], end.outcome);
        // A session that is another's subagent ends its turns as any main agent does.
        end.outcome.turn_only |= told.address().naming == Naming::Main && status != Status::Failed;
        facts.marks.add(Mark { seen, call: told.text().map(Key::of), kind: MarkKind::End(end) }, agent == MAIN);
        if witness == Witness::Guess {
            return;
        }
        if seen.stamp.live {
            facts.clock.end_heard = facts.clock.end_heard.max(Some(told.delivery().arrived));
        }
        if agent == MAIN {
            seen.stamp.keep_latest(&mut self.turns.ended);
            seen.keep_first(&mut self.changes.turn_ended);
        }
    }

    fn wait(&mut self, agent: AgentId, told: Told, seen: Seen) {
        let waits = &mut self.agents[agent].rare_mut().waits;
        match told.event.content {
            Content::Wait { kind, .. } => {
                if let Some(call) = told.call_id() {
                    self.askers.insert(Key::of(call), agent);
                }
                waits.ask(
                    Wait { seen, kind, call: told.call_id().map(Key::of) },
                    told.tool().map_or(Key::default(), Key::of),
                );
            }
            Content::Answered => waits.answer(Key::of(told.text().unwrap_or_default()), seen.stamp),
            _ => waits.resume(seen.stamp),
        }
    }

    /// Folds what is told around an agent: of its session, of a workflow, or by the host.
    fn fold_circumstance(&mut self, agent: AgentId, told: Told, seen: Seen) -> Option<Sign> {
        let (content, stamp) = (&told.event.content, seen.stamp);
        match content {
            Content::Info { info, .. } if agent == MAIN => {
                self.title.offer(info.title.as_ref(), Standing::latest(stamp));
                self.permission_mode.offer(info.permission_mode.as_ref(), Standing::latest(stamp));
                self.cwd.offer(info.cwd.as_ref(), Standing::earliest(stamp));
            }
            Content::Opened
            | Content::Closed { .. }
            | Content::Client(_)
            | Content::Process { .. }
            | Content::Host { said: HostSaid::ParentState(_), .. } => {
                let lifetime = if agent == MAIN {
                    &mut self.lifetime
                } else {
                    self.agents[agent].rare_mut().lifetime.get_or_insert_default()
                };
                lifetime.learn(content, stamp);
                self.changes.lifetime = true;
                return matches!(content, Content::Opened | Content::Closed { .. }).then_some(Sign::Mention);
            }
            Content::Workflow { report, proves } => {
                let heard = told.heard(stamp.live);
                self.changes.workflows.extend(self.workflows.learn(report, *proves, stamp, heard));
                self.entangle(agent, MAIN);
                self.agents[agent].producer.offer(Some(&told.delivery().producer), Standing::earliest(stamp));
            }
            Content::Host { said, workflow: Some(name) } => {
                let workflow = self.workflows.named(name)?;
                self.workflows.host_mut(workflow).learn(*said, told);
                self.changes.workflows.push(workflow);
            }
            Content::Host { said, .. } => self.agents[agent].rare_mut().host.learn(*said, told),
            Content::Lasted(duration) if agent != MAIN => self.agents[agent].clock.note_duration(seen, *duration),
            Content::File { .. } => push_sparingly(&mut self.agents[agent].files, told.id),
            Content::Compacted => self.agents[agent].context.note_compaction(stamp),
            Content::ContextLimit(limit) => {
                _ = self.agents[agent].context.limit.offer(Some(limit), Standing::latest(stamp))
            }
            Content::Background { running } => {
                self.agents[agent].rare_mut().background.learn(Key::of(told.text()?), *running, seen)
            }
            _ => {}
        }
        None
    }
}
