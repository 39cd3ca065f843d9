//! Tokens and cost over a range of time, in groups.

use crate::collections::distinct;
use crate::derive::Scene;
use crate::facts::{Count, Tally};
use crate::identity::{AgentId, MAIN};
use crate::options::{Grouping, UsageQuery};
use crate::prices::{DAY_MS, ModelId};
use crate::view::{Millis, Status, UsageKey, UsageRow};
use std::collections::BTreeMap;

/// Days since 1970, in some time zone.
type Day = i64;

/// A value for each of the query's groupings. They are ordered by it, with the unknown first.
type Group<'a> = Vec<(Option<Day>, Option<&'a str>)>;

#[derive(Default)]
struct Sums {
    tally: Tally,
    agents: u64,
    failed: u64,
}

/// Adds up sessions, one after another.
pub(crate) struct UsageTable<'a> {
    query: &'a UsageQuery<'a>,
    groups: BTreeMap<Group<'a>, Sums>,
}

impl UsageQuery<'_> {
    /// What has no time comes before every instant.
    fn covers(&self, time: Option<Millis>) -> bool {
        self.from.is_none_or(|from| time >= Some(from)) && self.to.is_none_or(|to| time < Some(to))
    }

    fn day_of(&self, time: Option<Millis>) -> Option<Day> {
        let time = time.filter(|_| self.group_by.contains(&Grouping::Day))?;
        let current = self.utc_offsets.partition_point(|&(from, _)| from <= time).saturating_sub(1);
        Some(time.saturating_add(self.utc_offsets.get(current).map_or(0, |&(_, offset)| offset)).div_euclid(DAY_MS))
    }
}

impl<'a> UsageTable<'a> {
    pub fn new(query: &'a UsageQuery<'a>) -> Self {
        Self { query, groups: BTreeMap::new() }
    }

    pub fn add(&mut self, scene: Scene<'a>) {
        let has_shared = scene.facts.usage.shared.has_replies();
        for agent in scene.agents() {
            let mut groups = self.add_replies(scene, agent);
            let started_at = scene.started_at(agent);
            if !scene.facts.usage.of(agent).has_replies() && self.query.covers(started_at) {
                let group = self.group(scene, Some(agent), self.query.day_of(started_at), scene.model(agent));
                let is_uncounted = !has_shared && scene.is_uncounted(agent);
                self.groups.entry(group.clone()).or_default().tally[Count::Uncounted] += i64::from(is_uncounted);
                groups.push(group);
            }
            for group in distinct(groups).into_iter().filter(|_| !scene.state(agent).internal) {
                let sums = self.groups.entry(group).or_default();
                sums.agents += 1;
                sums.failed += u64::from(scene.state(agent).status() == Status::Failed);
            }
        }
    }

    /// Returns the groups in which the agent has replies of its own.
    fn add_replies(&mut self, scene: Scene<'a>, agent: AgentId) -> Vec<Group<'a>> {
        let (query, prices, started_at) = (self.query, scene.evidence.prices, scene.started_at(agent));
        let mut tallies = BTreeMap::<(Option<Day>, Option<ModelId>, bool), Tally>::new();
        for reply in scene.facts.usage.replies_of(agent) {
            let time = reply.stamp.at().or(started_at);
            if query.covers(time) {
                reply.count_in(
                    tallies.entry((query.day_of(time), reply.model, reply.is_shared())).or_default(),
                    prices,
                    1,
                );
            }
        }
        let mut groups = Vec::new();
        for ((day, model, is_shared), mut tally) in tallies {
            tally[Count::Damaged] = scene.is_damaged(agent).into();
            let group = self.group(scene, (!is_shared).then_some(agent), day, model.map(|model| prices.name(model)));
            groups.extend((!is_shared).then(|| group.clone()));
            self.groups.entry(group).or_default().tally.add(&scene.with_share(model, tally), 1);
        }
        groups
    }

    fn group(&self, scene: Scene<'a>, agent: Option<AgentId>, day: Option<Day>, model: Option<&'a str>) -> Group<'a> {
        let kind = |agent| match agent {
            MAIN => Some("main"),
            _ => scene.agent_type(agent).or(scene.state(agent).internal.then_some("internal")),
        };
        let value = |grouping: &Grouping| match grouping {
            Grouping::Day => (day, None),
            Grouping::Project => (None, scene.facts.cwd.text()),
            Grouping::Session => (None, Some(&*scene.entry.id)),
            Grouping::Model => (None, model),
            Grouping::Type => (None, agent.and_then(kind)),
            Grouping::Producer => (None, scene.producer()),
        };
        self.query.group_by.iter().map(value).collect()
    }

    pub fn rows(self) -> Vec<UsageRow> {
        let row = |(group, Sums { tally, agents, failed }): (Group, Sums)| {
            let mut key = UsageKey::default();
            for (grouping, (day, text)) in self.query.group_by.iter().zip(group) {
                *match grouping {
                    Grouping::Day => &mut key.day,
                    Grouping::Project => &mut key.project,
                    Grouping::Session => &mut key.session,
                    Grouping::Model => &mut key.model,
                    Grouping::Type => &mut key.agent_type,
                    Grouping::Producer => &mut key.producer,
                } = Some(day.and_then(date_of).or(super::owned(text)));
            }
            UsageRow { key, tokens: tally.tokens(), cost: tally.cost(), agents, failed }
        };
        self.groups.into_iter().map(row).collect()
    }
}

fn date_of(day: Day) -> Option<String> {
    let (year, month, day) = time::UtcDateTime::from_unix_timestamp(day.checked_mul(86_400)?).ok()?.to_calendar_date();
    Some(format!("{year:04}-{:02}-{day:02}", month as u8))
}

impl Scene<'_> {
    /// The days in UTC that `UsageTable` can date anything to, with repeats.
    pub fn usage_days(&self) -> Vec<Day> {
        let mut days = Vec::new();
        for agent in self.agents() {
            let times = self.facts.usage.replies_of(agent).iter().map(|reply| reply.stamp.at());
            for day in times.chain([self.started_at(agent)]).flatten().map(|time| time.div_euclid(DAY_MS)) {
                days.extend((days.last() != Some(&day)).then_some(day));
            }
        }
        days
    }
}
