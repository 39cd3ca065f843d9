//! The binding to JavaScript. It converts arguments and answers, and decides nothing.
#![allow(missing_docs, clippy::too_many_arguments, reason = "the package's TypeScript is the only caller")]

mod wire;

use crate::view::{DiagnosticCode, Millis};
use crate::{Feed, Format, Options, Paging, ParentState, PhaseRules, Price, Replay, Swarm};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wire::json_bytes;

fn json(value: &impl Serialize) -> String {
    String::from_utf8(json_bytes(value, false)).unwrap_or_default()
}

fn borrowed(strings: &[String]) -> Vec<&str> {
    strings.iter().map(String::as_str).collect()
}

fn paging(limit: f64, cursor: &Option<String>, reverse: bool) -> Paging<'_> {
    Paging { limit: limit as usize, cursor: cursor.as_deref(), reverse }
}

#[wasm_bindgen]
pub struct Core(Swarm);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(given: &JsValue) -> Self {
        console_error_panic_hook::set_once();
        // Read by hand: a derived `Deserialize` brings in float formatting, a tenth of the wasm, for its errors.
        let get = |name: &str| js_sys::Reflect::get(given, &name.into()).unwrap_or_default();
        let millis = |name, default: Millis| get(name).as_f64().map_or(default, |value| value as Millis);
        let size = |name, default: usize| get(name).as_f64().map_or(default, |value| value as usize);
        let defaults = Options::default();
        Self(Swarm::new(Options {
            settle_ms: millis("settleMs", defaults.settle_ms),
            error_hold_ms: millis("errorHoldMs", defaults.error_hold_ms),
            quiet_ms: millis("quietMs", defaults.quiet_ms),
            stall_ms: millis("stallMs", defaults.stall_ms),
            abandon_ms: millis("abandonMs", defaults.abandon_ms),
            flush_ms: millis("flushMs", defaults.flush_ms),
            name_grace_ms: millis("nameGraceMs", defaults.name_grace_ms),
            history_limit: size("historyLimit", defaults.history_limit),
            max_result_bytes: size("maxResultBytes", defaults.max_result_bytes),
            max_record_bytes: size("maxRecordBytes", defaults.max_record_bytes),
            max_memory_bytes: size("maxMemoryBytes", defaults.max_memory_bytes),
            ask_for_names: get("askForNames").is_truthy(),
            ask_for_verdicts: get("askForVerdicts").is_truthy(),
        }))
    }

    /// Says whether all of it was taken.
    pub fn ingest(
        &mut self,
        bytes: &[u8],
        source: &str,
        live: bool,
        format: Option<String>,
        owner: Option<String>,
        at: Option<f64>,
        offset: Option<f64>,
        replay: Option<u32>,
        optional: bool,
        now: f64,
    ) -> bool {
        let (format, owner) = (format.as_deref().and_then(Format::named), owner.as_deref());
        let (at, offset) = (at.map(|at| at as Millis), offset.map(|offset| offset as u64));
        let feed = Feed { source, live, format, owner, at, offset, replay: replay.map(Replay), optional };
        self.0.ingest(bytes, feed, now as Millis).is_ok()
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
        self.0.take_patch().map(|patch| json_bytes(&patch, packed))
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

    pub fn set_price(
        &mut self,
        model: &str,
        input: f64,
        output: f64,
        read: Option<f64>,
        write: Option<f64>,
        long: Option<f64>,
    ) {
        self.0.set_price(model, Price { input, output, cache_read: read, cache_write: write, cache_write_1h: long });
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

    pub fn give_verdict(&mut self, id: &str, ticket: u32, rejection: Option<String>, now: f64) {
        self.0.give_verdict(id, ticket, rejection.as_deref(), now as Millis);
    }

    pub fn report(&mut self, code: &str, source: &str, message: &str) {
        let code = match code {
            "unreadable-source" => DiagnosticCode::UnreadableSource,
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

    pub fn history(&mut self, id: &str, limit: f64, cursor: Option<String>, reverse: bool) -> Option<String> {
        self.0.history(id, paging(limit, &cursor, reverse)).map(|page| json(&page))
    }

    pub fn segments(
        &mut self,
        id: &str,
        limit: f64,
        cursor: Option<String>,
        reverse: bool,
        items: f64,
    ) -> Option<String> {
        self.0.segments(id, paging(limit, &cursor, reverse), items as usize).map(|page| json(&page))
    }

    pub fn segment_items(&mut self, id: &str, limit: f64, cursor: Option<String>, reverse: bool) -> Option<String> {
        self.0.segment_items(id, paging(limit, &cursor, reverse)).map(|page| json(&page))
    }

    pub fn all_spans(&mut self) -> String {
        json(&self.0.all_spans())
    }

    pub fn all_segments(&mut self) -> String {
        json(&self.0.all_segments())
    }

    pub fn lane(&mut self, id: &str, from: f64, to: f64, resolution: f64) -> Option<String> {
        self.0.lane(id, from as Millis..=to as Millis, resolution as Millis).map(|lane| json(&lane))
    }

    pub fn periods(&mut self, session_id: &str) -> String {
        json(&self.0.periods(session_id))
    }

    pub fn search(&mut self, words: &str, session_id: Option<String>, cursor: Option<String>) -> String {
        json(&self.0.search(words, session_id.as_deref(), cursor.as_deref()))
    }

    pub fn context_for(&mut self, id: &str, task: &str, keywords: Vec<String>) -> Option<String> {
        self.0.context_for(id, task, &borrowed(&keywords)).map(|context| json(&context))
    }
}

#[wasm_bindgen(unchecked_return_type = "string[]")]
pub fn format_names() -> JsValue {
    serde_wasm_bindgen::to_value(&Format::names().collect::<Vec<_>>()).unwrap_or_default()
}

#[wasm_bindgen]
pub fn entry_text(record: &str, part: u32) -> Option<String> {
    crate::entry_text(record.as_bytes(), part)
}

/// The history is given and answered by position, so that its items need not cross the boundary.
#[wasm_bindgen]
pub fn filter_context(
    summary: &str,
    facts: Vec<String>,
    history_len: u32,
    task: &str,
    keywords: Vec<String>,
) -> String {
    json(&crate::filter_context(summary, facts, (0..history_len).collect(), task, &borrowed(&keywords)))
}

/// Gives the error, if there is one.
#[wasm_bindgen]
pub fn validate_result(result: &str, required: Option<Vec<String>>, decomposed: Option<Vec<String>>) -> Option<String> {
    let (required, decomposed) = (required.as_deref().map(borrowed), decomposed.as_deref().map(borrowed));
    let defaults = PhaseRules::default();
    let rules = PhaseRules {
        required: required.as_deref().unwrap_or(defaults.required),
        when_decomposed: decomposed.as_deref().unwrap_or(defaults.when_decomposed),
    };
    crate::validate_result(result.as_bytes(), rules).err()
}
