//! Spans, segments, dispatches and statuses, through the binding in a real browser.
#![cfg(target_arch = "wasm32")]

use serde_json::{Value, json};
use swarmlens::wasm::Core;
use wasm_bindgen::JsValue;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

const JOURNAL: &str = "s/subagents/workflows/wf_1/journal.jsonl";

struct Model {
    core: Core,
    now: f64,
}

impl Model {
    fn new(options: Value) -> Self {
        Self { core: Core::new(js(options)).unwrap(), now: 0.0 }
    }

    /// Feeds a live record, a second after the last.
    fn feed(&mut self, source: &str, record: Value) {
        self.now += 1_000.0;
        let bytes = record.to_string().into_bytes();
        assert!(self.core.ingest(&bytes, js(json!({ "source": source, "live": true })), self.now).unwrap());
    }

    fn hook(&mut self, name: &str, agent: Option<&str>, tool: Option<(&str, &str)>) {
        let (id, tool) = tool.unzip();
        let hook = json!({ "hook_event_name": name, "session_id": "s", "agent_id": agent, "tool_use_id": id, "tool_name": tool });
        self.feed("hooks", hook);
    }

    fn call(&mut self, agent: Option<&str>, id: &str, tool: &str) {
        self.hook("PreToolUse", agent, Some((id, tool)));
        self.hook("PostToolUse", agent, Some((id, tool)));
    }

    fn wait(&mut self, millis: f64) {
        self.now += millis;
        self.core.advance(self.now);
    }

    /// Some fields of a row that has changed since the last call.
    fn changed(&mut self, table: &str, id: &str, fields: &[&str]) -> Value {
        let patch = serde_json::from_slice::<Value>(&self.core.take_patch(false).unwrap()).unwrap();
        let rows = patch[0][table]["changed"].as_array().unwrap();
        pick(rows.iter().find(|row| row["id"] == id).unwrap(), fields)
    }
}

fn js(value: Value) -> JsValue {
    js_sys::JSON::parse(&value.to_string()).unwrap()
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

fn pick(row: &Value, fields: &[&str]) -> Value {
    fields.iter().map(|&field| row[field].clone()).collect()
}

fn pick_each(rows: &Value, fields: &[&str]) -> Value {
    rows.as_array().unwrap().iter().map(|row| pick(row, fields)).collect()
}

#[wasm_bindgen_test]
fn spans_pair_by_agent_and_an_orphan_stop_makes_none() {
    let mut model = Model::new(json!({}));
    for (name, agent) in
        [("Start", "a"), ("Start", "b"), ("Stop", "a"), ("Stop", "orphan"), ("Stop", "a"), ("Start", "a")]
    {
        model.hook(&format!("Subagent{name}"), Some(agent), None);
    }
    let spans = pick_each(&parse(&model.core.all_spans()), &["agentId", "startTime", "endTime", "cause"]);
    assert_eq!(spans, json!([["a", 1000, 3000, "spawn"], ["b", 2000, null, "spawn"], ["a", 6000, null, "retry"]]));
}

#[wasm_bindgen_test]
fn segments_split_at_a_span_and_chain_their_calls() {
    let mut model = Model::new(json!({}));
    model.call(None, "t1", "Bash");
    model.hook("SubagentStart", Some("a"), None);
    for (id, tool) in [("t2", "Edit"), ("t3", "Read"), ("t4", "Read")] {
        model.call(Some("a"), id, tool);
    }
    model.hook("SubagentStop", Some("a"), None);
    model.call(None, "t5", "Bash");
    let segments = &parse(&model.core.segments("s", js(json!({ "limit": 10 })), 200.0).unwrap().unwrap())["items"];
    assert_eq!(pick_each(segments, &["type", "toolCount"]), json!([["parent", 1], ["subagent", 3], ["parent", 1]]));
    let chains = pick_each(&segments[1]["items"], &["summary", "status", "durationMs"]);
    assert_eq!(chains, json!([["Read x2, Edit", "ok", 3000]]));
}

#[wasm_bindgen_test]
fn events_that_name_no_agent_belong_to_every_span_that_covers_them() {
    let mut model = Model::new(json!({}));
    model.hook("SubagentStart", Some("a"), None);
    model.hook("SubagentStart", Some("b"), None);
    model.call(None, "t1", "Read");
    model.hook("SubagentStop", Some("a"), None);
    model.call(None, "t2", "Read");
    let segments = pick_each(&parse(&model.core.all_segments()), &["agentId", "attribution", "toolCount"]);
    assert_eq!(segments, json!([["a", "window", 1], ["b", "window", 2]]));
    assert_eq!(model.changed("sessions", "s", &["toolCount"]), json!([2]));
}

#[wasm_bindgen_test]
fn a_workflow_with_equal_counts_completes_only_once_it_is_quiet() {
    let mut model = Model::new(json!({ "quietMs": 10_000 }));
    for (kind, agent) in [("started", "a"), ("started", "b"), ("result", "a"), ("failed", "b")] {
        model.feed(JOURNAL, json!({ "type": kind, "key": agent, "agentId": agent }));
    }
    model.wait(10_000.0);
    let fields = ["status", "memberCount", "membersDone", "membersFailed"];
    assert_eq!(model.changed("dispatches", "workflow:s/wf_1", &fields), json!(["running", 2, 2, 1]));
    model.wait(1.0);
    assert_eq!(model.changed("dispatches", "workflow:s/wf_1", &fields), json!(["completed", 2, 2, 1]));
}

#[wasm_bindgen_test]
fn silence_stalls_then_abandons_and_new_evidence_revives() {
    let mut model = Model::new(json!({}));
    let fields = ["status", "reason", "endedAt"];
    model.hook("SubagentStart", Some("a"), None);
    assert_eq!(model.changed("agents", "s/a", &fields), json!(["running", "working", null]));
    model.wait(300_000.0);
    assert_eq!(model.changed("agents", "s/a", &fields), json!(["stalled", "silent", null]));
    model.wait(1_500_000.0);
    assert_eq!(model.changed("agents", "s/a", &fields), json!(["abandoned", "silent", 1000]));
    model.hook("PreToolUse", Some("a"), Some(("t1", "Bash")));
    assert_eq!(model.changed("agents", "s/a", &fields), json!(["running", "tool-running", null]));
}

#[wasm_bindgen_test]
fn the_end_of_a_turn_abandons_an_open_child_and_its_solo_dispatch() {
    let mut model = Model::new(json!({}));
    model.hook("SubagentStart", Some("a"), None);
    model.hook("Stop", None, None);
    assert_eq!(model.changed("dispatches", "solo:s/a", &["kind", "status"]), json!(["solo", "abandoned"]));
}

#[wasm_bindgen_test]
fn a_cost_crosses_the_boundary_to_the_nano_dollar() {
    let mut model = Model::new(json!({}));
    let message =
        json!({ "id": "m", "model": "m1", "content": [], "usage": { "input_tokens": 7, "output_tokens": 1_000_001 } });
    model.feed("s.jsonl", json!({ "type": "assistant", "sessionId": "s", "message": message }));
    model.core.set_price("m1", js(json!({ "price": { "input": 0.003, "output": 15 }, "variants": [] }))).unwrap();
    assert_eq!(model.changed("agents", "s", &["cost"])[0]["usd"], json!(15.000015021));
}

#[wasm_bindgen_test]
fn an_argument_of_the_wrong_shape_is_refused_and_the_model_goes_on() {
    let mut model = Model::new(json!({}));
    let refusal = JsValue::from(model.core.history("s", js(json!({ "limit": "ten" }))).unwrap_err());
    assert_eq!(js_sys::Reflect::get(&refusal, &"code".into()).unwrap(), "invalid-argument");
    model.hook("SubagentStart", Some("a"), None);
    assert_eq!(model.changed("agents", "s/a", &["status"]), json!(["running"]));
}
