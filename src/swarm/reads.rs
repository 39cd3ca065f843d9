//! What can be asked of a model. Each read reflects all input so far, and an unknown id gives nothing.

use super::Swarm;
use super::context::SessionKey;
use super::isolation::{FilteredContext, RECENT_HISTORY, filter_context};
use super::options::Paging;
use super::placement::By;
use super::session::ItemLimits;
use super::stamp::sort_by_key;
use crate::scan::with_json;
use crate::view::{Agent, AgentResult, Entry, Item, Lane, Millis, Page, Period, Segment, Snapshot, Span};
use std::ops::RangeInclusive;

/// The entries that one page of a search looks through.
const SEARCH_STEP: usize = 10_000;
/// The entries that one answer gives in all, for spans whose entries are known only by their time.
const WINDOW_ITEMS: usize = 20_000;

impl Swarm {
    /// An agent by its id in the model, or else by its producer's.
    pub(super) fn locate(&mut self, id: &str) -> Option<(SessionKey, usize)> {
        self.refresh();
        let found = [By::Id, By::SessionId, By::Key].into_iter().filter_map(|by| self.directory.get(by, id));
        found.into_iter().find(|&(key, agent)| self.sessions[key].agents[agent].exists)
    }

    fn locate_session(&mut self, id: &str) -> Option<SessionKey> {
        self.refresh();
        self.directory.get(By::SessionId, id).map(|(key, _)| key)
    }

    /// Every row. To follow a model that changes, `take_patch` is cheaper.
    pub fn snapshot(&mut self) -> Snapshot {
        self.refresh();
        let diagnostics = self.cx.diagnostics.rows();
        let mut snapshot = Snapshot { sessions: Vec::new(), agents: Vec::new(), dispatches: Vec::new(), diagnostics };
        for (key, session) in &self.sessions {
            session.add_rows(&mut snapshot, self.forked_from(key), &self.cx);
        }
        let order = |started_at: Option<Millis>, id: &str| (started_at.unwrap_or(Millis::MAX), id.to_owned());
        snapshot.sessions.sort_by_cached_key(|row| order(row.started_at, &row.id));
        snapshot.agents.sort_by_cached_key(|row| order(row.started_at, &row.id));
        snapshot.dispatches.sort_by_cached_key(|row| order(row.started_at, &row.id));
        snapshot
    }

    /// One agent's row.
    pub fn agent(&mut self, id: &str) -> Option<Agent> {
        self.locate(id).map(|(key, agent)| self.sessions[key].agent_row(agent, &self.cx))
    }

    /// The `id` of the agent that this id or producer's id stands for.
    pub fn agent_id(&mut self, id: &str) -> Option<&str> {
        self.locate(id).map(|(key, agent)| &*self.sessions[key].agents[agent].id)
    }

    /// An agent's whole result.
    pub fn result(&mut self, id: &str) -> Option<AgentResult> {
        let (key, agent) = self.locate(id)?;
        self.sessions[key].result(agent).map(|result| AgentResult::clone(&result))
    }

    /// An agent's entries.
    pub fn history(&mut self, id: &str, paging: Paging) -> Option<Page<Entry>> {
        self.locate(id).map(|(key, agent)| self.sessions[key].history(agent, paging, &self.cx))
    }

    /// A session's feed, with the first `item_limit` entries of each segment.
    pub fn segments(&mut self, session_id: &str, paging: Paging, item_limit: usize) -> Option<Page<Segment>> {
        let limits = &mut ItemLimits { each: item_limit, windows: WINDOW_ITEMS };
        self.locate_session(session_id).map(|key| self.sessions[key].segments(paging, limits, &self.cx))
    }

    /// The rows of one segment. The limit counts entries.
    pub fn segment_items(&mut self, segment_id: &str, paging: Paging) -> Option<Page<Item>> {
        let (id, suffix) = segment_id.rsplit_once('#')?;
        let (key, agent) = self.locate(id)?;
        self.sessions[key].segment_items(agent, suffix, paging, &self.cx)
    }

    /// Every subagent's spans, in time order.
    pub fn all_spans(&mut self) -> Vec<Span> {
        self.refresh();
        let spans = self.sessions.values().flat_map(|session| session.spans()).collect();
        in_time_order(spans, |span| span.start_time)
    }

    /// Every session's segments with their rows, in time order.
    pub fn all_segments(&mut self) -> Vec<Segment> {
        self.refresh();
        let mut segments = Vec::new();
        for session in self.sessions.values_mut() {
            let windows = WINDOW_ITEMS.max(session.log_len(super::session::MAIN).saturating_mul(2));
            let (paging, limits) =
                (Paging { limit: usize::MAX, ..Paging::default() }, &mut ItemLimits { each: usize::MAX, windows });
            segments.append(&mut session.segments(paging, limits, &self.cx).items);
        }
        in_time_order(segments, |segment| match segment {
            Segment::Parent(parent) => parent.start_time,
            Segment::Subagent(subagent) => subagent.span.start_time,
        })
    }

    /// An agent's spans, and its calls that touch `range`. Those that start within `resolution` of one are merged.
    pub fn lane(&mut self, id: &str, range: RangeInclusive<Millis>, resolution: Millis) -> Option<Lane> {
        self.locate(id).map(|(key, agent)| self.sessions[key].lane(agent, range, resolution, &self.cx))
    }

    /// The stretches of time in which a session was busy.
    pub fn periods(&mut self, session_id: &str) -> Vec<Period> {
        self.locate_session(session_id).map(|key| self.sessions[key].periods()).unwrap_or_default()
    }

    /// The ids of the agents whose texts hold every word, ignoring case. A page is a bounded amount of work.
    pub fn search(&mut self, words: &str, session_id: Option<&str>, cursor: Option<&str>) -> Page<String> {
        self.refresh();
        let words = crate::scan::lower_case(words);
        let words: Vec<&str> = words.split_ascii_whitespace().collect();
        let sessions = self.sessions.values().filter(|session| session_id.is_none_or(|id| session.id == id));
        let agents = sessions.flat_map(|session| (0..session.agents.len()).map(move |agent| (session, agent)));
        let (mut items, mut work) = (Vec::new(), 0);
        for (position, (session, agent)) in
            agents.enumerate().skip(cursor.and_then(|cursor| cursor.parse().ok()).unwrap_or(0))
        {
            if work >= SEARCH_STEP {
                return Page { items, next: Some(position.to_string()) };
            }
            work += 10 + session.log_len(agent);
            items.extend(
                (session.agents[agent].exists && session.matches(agent, &words))
                    .then(|| session.agents[agent].id.clone()),
            );
        }
        Page { items, next: None }
    }

    /// What a new child of this agent may see: its task, its last entries, and its accepted children's results.
    pub fn context_for(&mut self, parent_id: &str, task: &str, keywords: &[&str]) -> Option<FilteredContext<Entry>> {
        let (key, agent) = self.locate(parent_id)?;
        let session = &mut self.sessions[key];
        let (facts, history) =
            (session.accepted_results(agent, &self.cx), session.shareable_entries(agent, RECENT_HISTORY, &self.cx));
        Some(filter_context(session.task(agent).unwrap_or_default(), facts, history, task, keywords))
    }
}

/// An item with no time stays after the one before it.
fn in_time_order<T>(items: Vec<T>, time: fn(&T) -> Option<Millis>) -> Vec<T> {
    let latest = |latest: &mut Millis, item: &T| {
        *latest = time(item).unwrap_or(*latest);
        Some(*latest)
    };
    let mut order: Vec<(usize, Millis)> = items.iter().scan(Millis::MIN, latest).enumerate().collect();
    sort_by_key(&mut order, |(_, time)| (time, 0));
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|(position, _)| items[position].take()).collect()
}

/// The whole of the text that an entry previews, given its `part` and its record as UTF-8.
pub fn entry_text(record: &[u8], part: u32) -> Option<String> {
    with_json(record, |record| record.text_at(part))?
}
