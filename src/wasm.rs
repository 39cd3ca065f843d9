//! The binding to JavaScript. It converts arguments and answers, and decides nothing.
#![allow(missing_docs, reason = "the package's TypeScript is the only caller")]

mod arguments;
mod failure;
mod files;
#[cfg(feature = "heap")]
mod heap;
mod threads;
mod wire;

use crate::view::{DiagnosticCode, Millis};
use crate::{Format, Paging, ParentState, Replay, RestoreError, SaveOptions, Swarm};
use arguments::{
    GivenContextRequest, GivenFeed, GivenOptions, GivenPaging, GivenPrice, GivenRange, GivenRules, GivenUsageQuery,
    read,
};
use failure::Refusal;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wire::json_bytes;

fn json(value: &impl Serialize) -> String {
    String::from_utf8(json_bytes(value, false)).unwrap_or_default()
}

fn borrowed(strings: &[String]) -> Vec<&str> {
    strings.iter().map(String::as_str).collect()
}

/// One page of a list that may not exist.
fn page<T: Serialize>(paging: JsValue, list: impl FnOnce(Paging) -> Option<T>) -> Result<Option<String>, Refusal> {
    Ok(list(read::<GivenPaging>(paging)?.as_paging()).map(|page| json(&page)))
}

#[wasm_bindgen]
pub struct Core(Swarm);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue) -> Result<Self, Refusal> {
        Ok(Self(Swarm::new(read::<GivenOptions>(options)?.0)))
    }

    /// Returns whether all of it was taken.
    pub fn ingest(&mut self, bytes: &[u8], feed: JsValue, now: f64) -> Result<bool, Refusal> {
        Ok(self.0.ingest(bytes, read::<GivenFeed>(feed)?.as_feed(), now as Millis).is_ok())
    }

    pub fn restore(bytes: &[u8], options: JsValue, now: f64) -> Result<Self, Refusal> {
        Swarm::restore(bytes, read::<GivenOptions>(options)?.0, now as Millis).map(Self).map_err(|error| {
            let code = match error {
                RestoreError::TooLarge => "memory-limit",
                RestoreError::Newer(_) => "save-too-new",
                _ => "save-damaged",
            };
            Refusal::new(code, format!("The option restore cannot be read: {error}."))
        })
    }

    pub fn save(&mut self, session_id: Option<String>, include_content: bool) -> Vec<u8> {
        self.0.save(SaveOptions { session_id: session_id.as_deref(), include_content })
    }

    pub fn positions(&self) -> String {
        json(&self.0.positions())
    }

    pub fn end(&mut self, source: &str, now: f64) {
        self.0.end(source, now as Millis);
    }

    pub fn advance(&mut self, now: f64) {
        self.0.advance(now as Millis);
    }

    pub fn next_deadline(&self) -> Option<f64> {
        self.0.next_deadline().map(|deadline| deadline as f64)
    }

    /// As bytes, since the glue decodes strings strictly, which in Node is several times slower.
    pub fn take_patch(&mut self, packed: bool) -> Option<Vec<u8>> {
        self.0.take_changes().map(|changes| json_bytes(&changes, packed))
    }

    pub fn set_listening(&mut self, listening: bool) {
        self.0.set_listening(listening);
    }

    pub fn take_outbox(&mut self) -> Option<String> {
        self.0.take_outbox().map(|outbox| json(&outbox))
    }

    pub fn take_new_models(&mut self) -> Option<Vec<String>> {
        self.0.has_new_models().then(|| self.0.take_new_models())
    }

    pub fn set_price(&mut self, model: &str, price: JsValue) -> Result<(), Refusal> {
        self.0.set_price_list(model, read::<GivenPrice>(price)?.into());
        Ok(())
    }

    pub fn begin_replay(&mut self, owner: Option<String>, is_backfill: bool, now: f64) -> u32 {
        self.0.begin_replay(owner.as_deref(), is_backfill, now as Millis).0
    }

    pub fn end_replay(&mut self, replay: u32, now: f64) {
        self.0.end_replay(Replay(replay), now as Millis);
    }

    pub fn prune(&mut self, owner: &str) -> bool {
        self.0.prune(owner)
    }

    pub fn set_parent_state(&mut self, session_id: &str, active: Option<bool>, now: f64) {
        let state =
            active.map_or(ParentState::Unknown, |active| if active { ParentState::Active } else { ParentState::Idle });
        self.0.set_parent_state(session_id, state, now as Millis);
    }

    pub fn rename(&mut self, id: &str, name: &str, now: f64) -> bool {
        self.0.rename(id, name, now as Millis)
    }

    pub fn offer_name(&mut self, id: &str, name: &str, now: f64) -> bool {
        self.0.offer_name(id, name, now as Millis)
    }

    pub fn name_backlog(&mut self, limit: f64) -> String {
        json(&self.0.name_backlog(limit as usize))
    }

    pub fn retire(&mut self, id: &str) -> bool {
        self.0.retire(id)
    }

    pub fn unretire(&mut self, id: &str) -> bool {
        self.0.unretire(id)
    }

    pub fn at(&mut self, time: f64, session_id: Option<String>) -> Self {
        Self(self.0.at(time.floor() as Millis, session_id.as_deref()))
    }

    pub fn give_verdict(&mut self, id: &str, ticket: u32, rejection: Option<String>, now: f64) {
        self.0.give_verdict(id, ticket, rejection.as_deref(), now as Millis);
    }

    pub fn report(&mut self, code: &str, source: &str, message: &str) {
        let code = match code {
            "cut-short" => return self.0.cut_short(source),
            "unreadable-source" => DiagnosticCode::UnreadableSource,
            "memory-limit" => DiagnosticCode::MemoryLimit,
            "gap" => DiagnosticCode::Gap,
            _ => DiagnosticCode::CallbackFailed,
        };
        self.0.report(code, source, message);
    }

    pub fn agent_id(&mut self, id: &str) -> Option<String> {
        self.0.agent_id(id).map(str::to_owned)
    }

    pub fn result(&mut self, id: &str) -> Option<String> {
        self.0.result(id).map(|result| json(&result))
    }

    pub fn history(&mut self, id: &str, paging: JsValue) -> Result<Option<String>, Refusal> {
        page(paging, |paging| self.0.history(id, paging))
    }

    pub fn thoughts(&mut self, id: &str, paging: JsValue) -> Result<Option<String>, Refusal> {
        page(paging, |paging| self.0.thoughts(id, paging))
    }

    pub fn runs(&mut self, id: &str, paging: JsValue, item_limit: f64) -> Result<Option<String>, Refusal> {
        page(paging, |paging| self.0.runs(id, paging, item_limit as usize))
    }

    pub fn segments(&mut self, id: &str, paging: JsValue, item_limit: f64) -> Result<Option<String>, Refusal> {
        page(paging, |paging| self.0.segments(id, paging, item_limit as usize))
    }

    pub fn segment_items(&mut self, id: &str, paging: JsValue) -> Result<Option<String>, Refusal> {
        page(paging, |paging| self.0.segment_items(id, paging))
    }

    pub fn all_spans(&mut self) -> String {
        json(&self.0.all_spans())
    }

    pub fn all_segments(&mut self) -> String {
        json(&self.0.all_segments())
    }

    pub fn lane(&mut self, id: &str, range: JsValue) -> Result<Option<String>, Refusal> {
        let range: GivenRange = read(range)?;
        Ok(self.0.lane(id, range.times(), range.resolution()).map(|lane| json(&lane)))
    }

    pub fn periods(&mut self, session_id: &str) -> String {
        json(&self.0.periods(session_id))
    }

    pub fn usage(&mut self, query: JsValue) -> Result<String, Refusal> {
        Ok(json(&self.0.usage(read::<GivenUsageQuery>(query)?.as_query())))
    }

    pub fn usage_days(&mut self) -> String {
        json(&self.0.usage_days())
    }

    pub fn timing(&mut self, id: &str) -> Option<String> {
        self.0.timing(id).map(|timing| json(&timing))
    }

    pub fn files(&mut self, session_id: &str) -> String {
        json(&self.0.files(session_id))
    }

    pub fn call_records(&mut self, agent_ref: &str, entry_id: &str) -> Option<String> {
        self.0.call_records(agent_ref, entry_id).map(|records| json(&records))
    }

    pub fn search(&mut self, words: &str, session_id: Option<String>, cursor: Option<String>) -> String {
        json(&self.0.search(words, session_id.as_deref(), cursor.as_deref()))
    }

    pub fn context_for(&mut self, id: &str, request: JsValue) -> Result<Option<String>, Refusal> {
        let request: GivenContextRequest = read(request)?;
        Ok(self.0.context_for(id, &request.task, &request.keywords()).map(|context| json(&context)))
    }
}

#[wasm_bindgen]
pub fn format_names() -> Vec<String> {
    Format::names().map(str::to_owned).collect()
}

#[wasm_bindgen]
pub fn entry_text(record: &str, part: u32) -> Option<String> {
    crate::entry_text(record.as_bytes(), part)
}

#[wasm_bindgen]
pub fn read_call(id: Option<String>, cwd: Option<String>, sources: Vec<String>, records: Vec<String>) -> String {
    let records: Vec<_> = borrowed(&sources).into_iter().zip(borrowed(&records)).collect();
    json(&crate::read_call(id.as_deref(), cwd.as_deref(), &records))
}

#[wasm_bindgen]
pub fn otlp_to_json(request: &[u8]) -> Option<String> {
    crate::otlp_to_json(request)
}

/// The history is given and answered by position, so that its items need not cross the boundary.
#[wasm_bindgen]
pub fn filter_context(summary: &str, facts: JsValue, history_len: u32, request: JsValue) -> Result<String, Refusal> {
    let request: GivenContextRequest = read(request)?;
    let history = (0..history_len).collect();
    Ok(json(&crate::filter_context(summary, read(facts)?, history, &request.task, &request.keywords())))
}

/// Gives the error, if there is one.
#[wasm_bindgen]
pub fn validate_result(result: &str, rules: JsValue) -> Result<Option<String>, Refusal> {
    Ok(read::<GivenRules>(rules)?.with(|rules| crate::validate_result(result.as_bytes(), rules).err()))
}
