//! What can be asked of a model. Each read reflects all input so far, and an unknown id gives nothing.

use super::Swarm;
use crate::collections::{distinct, sort_by_key};
use crate::derive::Scene;
use crate::identity::{MAIN, Seat, SessionId};
use crate::isolation::{FilteredContext, RECENT_HISTORY, filter_context};
use crate::options::{Paging, UsageQuery};
use crate::query::{ItemLimits, Layout, UsageTable};
use crate::scan::{lower_case, with_json};
use crate::view::{
    Agent, AgentResult, CallRecords, Dispatch, Entry, FileActivity, Item, Lane, Millis, Page, Period, Segment,
    Snapshot, Span, Timing, UsageRow,
};
use std::ops::RangeInclusive;

/// The entries that one page of a search looks through.
const SEARCH_STEP: usize = 10_000;
/// The entries that one answer gives in all, for spans whose entries are known only by their time.
const WINDOW_ITEMS: usize = 20_000;

impl Swarm {
    pub(super) fn shows(&self, session: SessionId) -> bool {
        self.only.as_ref().is_none_or(|only| **only == *self.known.identity.roster[session].id)
    }

    pub(super) fn session_ids(&self) -> impl Iterator<Item = SessionId> {
        self.known.identity.roster.sessions().filter(|&session| self.shows(session))
    }

    /// An agent by its id in the model, or else by its producer's.
    pub(super) fn locate(&mut self, id: &str) -> Option<Seat> {
        self.refresh();
        let exists = |seat: &Seat| self.shows(seat.session) && self.scene(seat.session).state(seat.agent).exists();
        self.known.identity.roster.seats_named(id).find(exists)
    }

    fn locate_session(&mut self, id: &str) -> Option<SessionId> {
        self.refresh();
        self.known.identity.roster.session(id).filter(|&session| self.shows(session))
    }

    fn laid_out(&mut self, id: SessionId) -> (Scene<'_>, &Layout) {
        let super::Session { derived, layout, .. } = &mut self.sessions[id];
        let scene = self.known.evidence().scene(id, derived);
        let layout = layout.get_or_insert_with(|| Box::new(Layout::new(&scene)));
        layout.update(&scene);
        (scene, layout)
    }

    /// Every row. To follow a model that changes, `take_patch` is cheaper.
    pub fn snapshot(&mut self) -> Snapshot {
        self.refresh();
        let (mut sessions, mut agents, mut dispatches) = (Vec::new(), Vec::new(), Vec::new());
        for id in self.session_ids() {
            let (scene, session) = (self.scene(id), &self.sessions[id]);
            sessions.extend(scene.exists().then(|| scene.session_row(session.revision)));
            for agent in scene.agents() {
                let row = session.announcer.row(&scene, agent);
                dispatches.extend(scene.is_solo(agent).then(|| Dispatch::solo(&row)));
                agents.push(row);
            }
            dispatches.extend(scene.workflows().map(|workflow| scene.workflow_row(workflow)));
        }
        let order = |started_at: Option<Millis>, id: &str| (started_at.unwrap_or(Millis::MAX), id.to_owned());
        sessions.sort_by_cached_key(|row| order(row.started_at, &row.id));
        agents.sort_by_cached_key(|row| order(row.started_at, &row.id));
        dispatches.sort_by_cached_key(|row| order(row.started_at, &row.id));
        Snapshot { sessions, agents, dispatches, diagnostics: self.diagnostics.rows().to_vec() }
    }

    /// One agent's row.
    pub fn agent(&mut self, id: &str) -> Option<Agent> {
        self.locate(id).map(|seat| self.sessions[seat.session].announcer.row(&self.scene(seat.session), seat.agent))
    }

    /// The `id` of the agent that this id or producer's id stands for.
    pub fn agent_id(&mut self, id: &str) -> Option<&str> {
        self.locate(id).map(|seat| &*self.known.identity.roster[seat].id)
    }

    /// An agent's whole result.
    pub fn result(&mut self, id: &str) -> Option<AgentResult> {
        let seat = self.locate(id)?;
        self.scene(seat.session).result(seat.agent).map(|result| result.into_owned())
    }

    /// An agent's entries.
    pub fn history(&mut self, id: &str, paging: Paging) -> Option<Page<Entry>> {
        self.locate(id).map(|seat| self.scene(seat.session).history(seat.agent, paging))
    }

    /// What an agent's model thought, where its producer tells. These are not among its entries.
    pub fn thoughts(&mut self, id: &str, paging: Paging) -> Option<Page<Entry>> {
        self.locate(id).map(|seat| self.scene(seat.session).thoughts(seat.agent, paging))
    }

    /// A subagent's attempts and continuations, as `segments` gives them.
    pub fn runs(&mut self, id: &str, paging: Paging, item_limit: usize) -> Option<Page<Segment>> {
        let seat = self.locate(id)?;
        let (scene, layout) = self.laid_out(seat.session);
        Some(scene.runs(layout, seat.agent, paging, &mut ItemLimits { each: item_limit, windows: WINDOW_ITEMS }))
    }

    /// A session's feed, with the first `item_limit` entries of each segment.
    pub fn segments(&mut self, session_id: &str, paging: Paging, item_limit: usize) -> Option<Page<Segment>> {
        let session = self.locate_session(session_id)?;
        let (scene, layout) = self.laid_out(session);
        Some(scene.segments(layout, paging, &mut ItemLimits { each: item_limit, windows: WINDOW_ITEMS }))
    }

    /// The rows of one segment. The limit counts entries.
    pub fn segment_items(&mut self, segment_id: &str, paging: Paging) -> Option<Page<Item>> {
        let (id, suffix) = segment_id.rsplit_once('#')?;
        let seat = self.locate(id)?;
        let (scene, layout) = self.laid_out(seat.session);
        scene.segment_items(layout, seat.agent, suffix, paging)
    }

    /// Every subagent's spans, in time order.
    pub fn all_spans(&mut self) -> Vec<Span> {
        self.refresh();
        in_time_order(self.session_ids().flat_map(|id| self.scene(id).spans()).collect(), |span| span.start_time)
    }

    /// Every session's segments with their rows, in time order.
    pub fn all_segments(&mut self) -> Vec<Segment> {
        self.refresh();
        let (mut segments, paging) = (Vec::new(), Paging { limit: usize::MAX, ..Paging::default() });
        for id in self.session_ids().collect::<Vec<_>>() {
            let (scene, layout) = self.laid_out(id);
            let windows = WINDOW_ITEMS.max(scene.shown(MAIN).len().saturating_mul(2));
            segments.append(&mut scene.segments(layout, paging, &mut ItemLimits { each: usize::MAX, windows }).items);
        }
        in_time_order(segments, |segment| match segment {
            Segment::Parent(parent) => parent.start_time,
            Segment::Subagent(subagent) => subagent.span.start_time,
        })
    }

    /// An agent's spans, and its calls that touch `range`. Those that start within `resolution` of one are merged.
    pub fn lane(&mut self, id: &str, range: RangeInclusive<Millis>, resolution: Millis) -> Option<Lane> {
        self.locate(id).map(|seat| self.scene(seat.session).lane(seat.agent, range, resolution))
    }

    /// The stretches of time in which a session was busy.
    pub fn periods(&mut self, session_id: &str) -> Vec<Period> {
        self.locate_session(session_id).map(|session| self.scene(session).periods()).unwrap_or_default()
    }

    /// Tokens and cost by the time of each reply, with a row for each group that has any reply or agent.
    pub fn usage(&mut self, query: UsageQuery) -> Vec<UsageRow> {
        self.refresh();
        let mut table = UsageTable::new(&query);
        let scenes = self.session_ids().map(|id| self.scene(id));
        scenes
            .filter(|scene| query.session_id.is_none_or(|id| *scene.entry.id == *id))
            .for_each(|scene| table.add(scene));
        table.rows()
    }

    /// The days since 1970, in UTC, for which `usage` needs a time zone's offsets.
    pub fn usage_days(&mut self) -> Vec<i64> {
        self.refresh();
        distinct(self.session_ids().flat_map(|id| self.scene(id).usage_days()).collect())
    }

    /// Where an agent's time went. There is no answer for one that has no times.
    pub fn timing(&mut self, id: &str) -> Option<Timing> {
        self.locate(id).and_then(|seat| self.scene(seat.session).timing(seat.agent))
    }

    /// The files that a session's agents read and changed, in the order of their paths.
    pub fn files(&mut self, session_id: &str) -> Vec<FileActivity> {
        self.locate_session(session_id).map(|session| self.scene(session).files()).unwrap_or_default()
    }

    /// The records of the tool call that an agent's entry is part of, to be given to [`read_call`](crate::read_call).
    pub fn call_records(&mut self, agent_ref: &str, entry_id: &str) -> Option<CallRecords> {
        self.locate(agent_ref).and_then(|seat| self.scene(seat.session).call_records(seat.agent, entry_id))
    }

    /// The ids of the agents whose texts hold every word, ignoring case. A page is a bounded amount of work.
    pub fn search(&mut self, words: &str, session_id: Option<&str>, cursor: Option<&str>) -> Page<String> {
        self.refresh();
        let (words, skipped) = (lower_case(words), cursor.and_then(|cursor| cursor.parse().ok()).unwrap_or(0));
        let words: Vec<&str> = words.split_ascii_whitespace().collect();
        let scenes = self
            .session_ids()
            .map(|id| self.scene(id))
            .filter(|scene| session_id.is_none_or(|id| *scene.entry.id == *id));
        let agents = scenes.flat_map(|scene| scene.derived.agents.positions().map(move |agent| (scene, agent)));
        let (mut items, mut work) = (Vec::new(), 0);
        for (position, (scene, agent)) in agents.enumerate().skip(skipped) {
            if work >= SEARCH_STEP {
                return Page { items, next: Some(position.to_string()) };
            }
            work += 10 + scene.shown(agent).len();
            items.extend(
                (scene.state(agent).exists() && scene.matches(agent, &words)).then(|| scene.id(agent).to_owned()),
            );
        }
        Page { items, next: None }
    }

    /// What a new child of this agent may see: its task, its last entries, and its accepted children's results.
    pub fn context_for(&mut self, parent_id: &str, task: &str, keywords: &[&str]) -> Option<FilteredContext<Entry>> {
        let Seat { session, agent } = self.locate(parent_id)?;
        let scene = self.scene(session);
        let is_accepted = |child| self.sessions[session].announcer.is_accepted(&scene, child);
        let (facts, history) =
            (scene.accepted_results(agent, is_accepted), scene.shareable_entries(agent, RECENT_HISTORY, is_accepted));
        Some(filter_context(scene.task_preview(agent).unwrap_or_default(), facts, history, task, keywords))
    }
}

/// An item with no time stays after the one before it.
fn in_time_order<T>(items: Vec<T>, time: fn(&T) -> Option<Millis>) -> Vec<T> {
    let dated = |latest: &mut Millis, item: T| {
        *latest = time(&item).unwrap_or(*latest);
        Some((*latest, item))
    };
    let mut items: Vec<_> = items.into_iter().scan(Millis::MIN, dated).collect();
    sort_by_key(&mut items, |&(time, _)| time);
    items.into_iter().map(|(_, item)| item).collect()
}

/// The whole of the text that an entry previews, given its `part` and its record as UTF-8.
pub fn entry_text(record: &[u8], part: u32) -> Option<String> {
    with_json(record, |record| record.text_at(part))?
}
